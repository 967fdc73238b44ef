//! A campaign's summary and a shrunk log, for people and for programs.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use super::{
    json::{object, to_json},
    rows::{Rows, count},
    shown,
    text::{self, skipped, stood_in, violation},
};
use crate::{
    campaign::{Finding, Stop, Stored, Summary, Waived},
    check::{Invariant, Violation},
    log::{Encoding, Op, Writer, clipped},
    shrink::{End, Shrunk},
};

/// How much of a log a terminal is shown.
const MAX_LINES: usize = 24;
const MAX_WIDTH: usize = 200;

/// Operations as terse JSON Lines. One that may not stand where it does is left out.
pub fn log(ops: &[Op]) -> String {
    let mut writer = Writer::new(Vec::new(), Encoding::Text).expect("text has no header").terse();
    ops.iter().for_each(|op| _ = writer.write(op));
    String::from_utf8_lossy(writer.output()).into_owned()
}

/// A shrunk log, its violation, and why it is no smaller. `name` is where the log is kept.
pub fn reproducer(shrunk: &Shrunk, name: &str) -> String {
    let mut rows = Rows::default();
    rows.line("");
    for (number, line) in (1..).zip(log(&shrunk.log[..shrunk.log.len().min(MAX_LINES)]).lines()) {
        rows.line(format!("{number:4}  {}", clipped(line, MAX_WIDTH)));
    }
    if let hidden @ 1.. = shrunk.log.len().saturating_sub(MAX_LINES) {
        rows.line(format!("      and {}", count(hidden as u64, "more line")));
    }
    violation(&mut rows, name, &shrunk.violation);
    let why = match shrunk.end {
        End::Minimal => return rows.text,
        End::Costly => "Shrinking stopped early, because replaying every simpler log would take too long.",
        End::Interrupted => "Shrinking was interrupted. `redig shrink` can continue from this log.",
        End::NeedsEngine => {
            "Only the lines after the `saw` were removed. Shrinking further would need the recording engine's\n\
             answers to a shorter log."
        }
        End::Flaky => {
            "The log did not fail in the same way when it was run again, so it was not shrunk. The engine is not\n\
             deterministic, or the failure needs earlier logs."
        }
        End::NeedsEarlierLogs => {
            "This failure needs earlier logs: it passes in a new process of the engine, so the engine keeps state\n\
             across `reset`. The log is saved unshrunk, with the logs that must run first."
        }
    };
    format!("{}\n{why}\n", rows.text)
}

/// One line on how far shrinking has come.
pub(crate) fn shrinking(best: &Shrunk) -> String {
    let Violation { code, stage, .. } = &best.violation;
    let (ops, replays) = (count(best.log.len() as u64, "operation"), count(best.replays, "replay"));
    format!("shrinking {code} by {}: {ops} after {replays}", stage.in_words())
}

/// What a campaign has found and reached, in a few words.
pub(crate) fn standing(summary: &Summary) -> String {
    let reached = summary.situations.values().filter(|runs| **runs > 0).count();
    let findings = count(summary.findings.len() as u64, "finding");
    format!("{findings}, {reached} of {} situations", summary.situations.len())
}

/// In JSON, and in words.
fn status(stored: &Stored) -> (&'static str, &'static str) {
    match stored {
        Stored::Fixed => ("fixed", "fixed"),
        Stored::Fails(_) => ("fails", "still failing"),
        Stored::Waived(_) => ("waived", "waived"),
        Stored::Unjudged(_) => ("unjudged", "not checked"),
    }
}

fn reason(stored: &Stored) -> Option<String> {
    match stored {
        Stored::Fixed => None,
        Stored::Fails(found) => Some(format!(
            "{} by {}, at line {}: {}",
            found.code,
            found.stage.in_words(),
            found.line,
            found.message
        )),
        Stored::Waived(why) | Stored::Unjudged(why) => Some(why.clone()),
    }
}

/// One line on a finding of an earlier campaign.
pub(crate) fn stored(path: &Path, stored: &Stored) -> String {
    let mut rows = Rows::default();
    rows.line([shown(path), status(stored).1.to_owned()].into_iter().chain(reason(stored)).join(": "));
    rows.text
}

/// In JSON, and in words.
fn verdict(summary: &Summary) -> (&'static str, String) {
    if summary.passed() && summary.checks.values().all(|runs| *runs == 0) {
        ("skipped", "no check ran".to_owned())
    } else {
        (summary.verdict().name(), text::verdict(summary.verdict()))
    }
}

fn unchecked(summary: &Summary) -> Vec<Invariant> {
    Invariant::ALL.iter().copied().filter(|check| !summary.checks.contains_key(check)).collect()
}

/// In JSON, and in words.
fn stop(stop: Stop) -> (&'static str, &'static str) {
    match stop {
        Stop::Runs => ("runs", "all runs completed"),
        Stop::Time => ("time", "the time limit was reached"),
        Stop::Failure => ("failure", "at the first failure"),
        Stop::Interrupted => ("interrupted", "it was interrupted"),
        Stop::Panicked(_) => ("panic", "a panic outside the stages"),
        Stop::Error => ("error", "the engine could not run a log"),
    }
}

/// The verdict of a campaign, its findings by kind, and what it reached and judged.
pub fn campaign(summary: &Summary) -> String {
    let verdict = verdict(summary).1;
    let (logs, ops) = (count(summary.runs, "log"), count(summary.ops, "operation"));
    let mut rows = Rows::default();
    rows.line(format!("campaign: {verdict} ({logs}, {ops}; {})", standing(summary)));
    rows.row("stopped", stop(summary.stop).1);
    let statuses = summary.stored.iter().map(|(_, stored)| status(stored).1).sorted().dedup_with_count();
    rows.list("stored", statuses.map(|(logs, status)| format!("{logs} {status}")));
    for Finding { count, run, shrunk, alone, .. } in &summary.findings {
        let Violation { code, stage, .. } = &shrunk.violation;
        let caveat = if *alone { "" } else { ", not reproduced in a new process" };
        rows.row("failed", format!("{code} by {} ×{count}, first in run {run}{caveat}", stage.in_words()));
    }
    rows.list("error", &summary.error);
    for Waived { name, reason, runs } in &summary.waived {
        rows.row("waived", format!("{name} in {}: {reason}", count(*runs, "log")));
    }
    for (label, logs, why) in [
        ("limited", summary.limited, "exceeded a replay limit"),
        ("cut", summary.unfinished, "could not continue after a waived violation"),
    ] {
        if logs > 0 {
            rows.row(label, format!("{} {why}, and neither passed nor failed", count(logs, "log")));
        }
    }
    let situations =
        |reached: bool| summary.situations.iter().filter(move |(_, runs)| (**runs > 0) == reached);
    rows.list("reached", situations(true).map(|(situation, runs)| format!("{situation} ×{runs}")));
    rows.list("missed", situations(false).map(|(situation, _)| situation));
    rows.list("lacking", stood_in(&summary.stood_in));
    rows.list("tolerance", text::tolerance(summary.tolerance));
    // What a check leaves out in every log is a gap in the campaign. The rest only differs from log to log.
    for (check, ways) in summary.sampled.iter().filter(|_| summary.findings.is_empty()) {
        let always = ways.iter().filter(|(_, runs)| (1..=**runs).contains(&summary.checks[check]));
        always.for_each(|(how, _)| rows.row("sampled", format!("{check}: {how}")));
    }
    let reason = |check: &Invariant| summary.skipped.get(check).copied().unwrap_or("no log ran");
    let idle = summary.checks.iter().filter(|(_, runs)| **runs == 0);
    rows.list("skipped", skipped(idle.map(|(check, _)| (*check, reason(check)))));
    rows.list("unchecked", text::unchecked(&unchecked(summary)));
    rows.text
}

/// The summary as one JSON object, with the fields of `settings`, and of one of `filed` in each finding. Scripts rely
/// on these fields: add to them, and never take one away.
pub(crate) fn campaign_json(summary: &Summary, settings: impl Serialize, filed: &[impl Serialize]) -> String {
    let findings = summary.findings.iter().enumerate().map(|(at, finding)| {
        let Shrunk { log, violation, end, .. } = &finding.shrunk;
        object! {
            invariant: violation.invariant,
            code: violation.code,
            stage: violation.stage,
            count: finding.count,
            run: finding.run,
            seed: finding.seed,
            ops: finding.ops,
            shrunk_ops: log.len(),
            confirmed: finding.alone && *end != End::Flaky,
            #[serde(flatten)]
            filed: filed.get(at),
            violation: violation,
        }
    });
    let stored = |(path, stored): &(PathBuf, Stored)| {
        let violation = if let Stored::Fails(violation) = stored { Some(violation.clone()) } else { None };
        object! { file: path.display().to_string(), status: status(stored).0, reason: reason(stored), violation: violation }
    };
    to_json(&object! {
        format: 1,
        verdict: verdict(summary).0,
        #[serde(flatten)]
        settings: settings,
        runs: summary.runs,
        limited: summary.limited,
        unfinished: summary.unfinished,
        ops: summary.ops,
        stopped: stop(summary.stop).0,
        findings: Vec::from_iter(findings),
        stored: Vec::from_iter(summary.stored.iter().map(stored)),
        waived: &summary.waived,
        situations: &summary.situations,
        checks: &summary.checks,
        sampled: &summary.sampled,
        stood_in: &summary.stood_in,
        skipped: &summary.skipped,
        tolerance: summary.tolerance,
        unchecked: unchecked(summary),
    })
}
