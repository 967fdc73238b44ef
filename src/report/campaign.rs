//! A campaign's summary and a shrunk log, for people and for programs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{
    json::to_json,
    text::{self, count, finish, skipped, stood_in, violation, wrap},
};
use crate::{
    campaign::{Situation, Stop, Summary, Waived},
    check::{Code, Invariant, Violation},
    log::{Encoding, Op, Writer},
    shrink::{End, Shrunk},
    stage::{Stage, Tolerance},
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
    let (text, hidden) =
        (log(&shrunk.log[..shrunk.log.len().min(MAX_LINES)]), shrunk.log.len().checked_sub(MAX_LINES + 1));
    let listing = text.lines().zip(1..).map(|(line, number)| {
        let shown = &line[..line.floor_char_boundary(MAX_WIDTH)];
        format!("{number:4}  {shown}{}", if shown.len() < line.len() { "..." } else { "" })
    });
    let more = hidden.map(|hidden| format!("      and {}", count(hidden as u64 + 1, "more line")));
    let why = match shrunk.end {
        End::Minimal => "",
        End::Costly => "Its replays cost too much to try every simpler number.",
        End::Interrupted => "Shrinking was interrupted. `redig shrink` can go on from this log.",
        End::NeedsEngine => {
            "It stops here, with only what follows the `saw` cut off: what the recording engine would answer to a\n\
             shorter log, only that engine can say."
        }
        End::Flaky => {
            "It did not fail in the same way when it was run again, so it is kept whole. The engine is not\n\
             deterministic, or the failure needs earlier logs."
        }
        End::NeedsEarlierLogs => {
            "This failure needs earlier logs: it passes in a new process of the engine, so the engine keeps state\n\
             past `reset`. It is kept whole, with the logs that must come first."
        }
    };
    let why = (!why.is_empty()).then_some("").into_iter().chain(why.lines()).map(str::to_owned);
    finish(
        [String::new()]
            .into_iter()
            .chain(listing)
            .chain(more)
            .chain(violation(name, &shrunk.violation))
            .chain(why),
    )
}

/// One line on how far shrinking has come.
pub(crate) fn shrinking(best: &Shrunk) -> String {
    let Violation { code, stage, .. } = &best.violation;
    let (ops, replays) = (count(best.log.len() as u64, "operation"), count(best.replays, "replay"));
    format!("shrinking {code} by the {stage} stage: {ops} after {replays}")
}

/// What a campaign has found and reached, in a few words.
pub(crate) fn standing(summary: &Summary) -> String {
    let reached = summary.situations.values().filter(|runs| **runs > 0).count();
    format!(
        "{}, {reached} of {} situations",
        count(summary.findings.len() as u64, "finding"),
        summary.situations.len()
    )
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
        Stop::Runs => ("runs", "all its runs were made"),
        Stop::Time => ("time", "its time was up"),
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
    let mut lines = vec![format!("campaign: {verdict} ({logs}, {ops}; {})", standing(summary))];
    let mut row = |label: &str, items: Vec<String>| lines.extend(wrap(label, &items));
    row("stopped", vec![stop(summary.stop).1.to_owned()]);
    for finding in &summary.findings {
        let Violation { code, stage, .. } = &finding.shrunk.violation;
        row(
            "failed",
            vec![format!(
                "{code} by the {stage} stage ×{}, first in run {}{}",
                finding.count,
                finding.run,
                if finding.alone { "" } else { ", but not in a new process" }
            )],
        );
    }
    summary.error.iter().for_each(|error| row("error", vec![error.to_string()]));
    for Waived { name, reason, runs } in &summary.waived {
        row("waived", vec![format!("{name} in {}: {reason}", count(*runs, "log"))]);
    }
    if summary.limited > 0 {
        row(
            "limited",
            vec![format!(
                "{} met a limit of replay, and did not pass or fail",
                count(summary.limited, "log")
            )],
        );
    }
    if summary.unfinished > 0 {
        let logs = count(summary.unfinished, "log");
        row("cut", vec![format!("{logs} could not go on past a waived finding, and did not pass or fail")]);
    }
    let situations =
        |reached: bool| summary.situations.iter().filter(move |(_, runs)| (**runs > 0) == reached);
    row("reached", situations(true).map(|(situation, runs)| format!("{situation} ×{runs}")).collect());
    row("missed", situations(false).map(|(situation, _)| situation.to_string()).collect());
    row("lacking", stood_in(&summary.stood_in));
    row("tolerance", text::tolerance(summary.tolerance));
    // What a check leaves out in every log is a gap in the campaign. The rest only differs from log to log.
    for (check, ways) in summary.sampled.iter().filter(|_| summary.findings.is_empty()) {
        let always = ways.iter().filter(|(_, runs)| (1..=**runs).contains(&summary.checks[check]));
        always.for_each(|(how, _)| row("sampled", vec![format!("{check}: {how}")]));
    }
    let idle = summary.checks.iter().filter(|(_, runs)| **runs == 0);
    row(
        "skipped",
        skipped(idle.map(|(check, _)| (*check, summary.skipped.get(check).copied().unwrap_or("no log ran")))),
    );
    row("unchecked", text::unchecked(&unchecked(summary)));
    finish(lines.into_iter())
}

/// Scripts rely on these fields: add to them, and never take one away.
#[derive(Serialize)]
struct Object<'a, S, F> {
    format: u32,
    verdict: &'static str,
    #[serde(flatten)]
    settings: S,
    runs: u64,
    limited: u64,
    unfinished: u64,
    ops: u64,
    stopped: &'static str,
    findings: Vec<Found<'a, F>>,
    waived: &'a [Waived],
    situations: &'a BTreeMap<Situation, u64>,
    checks: &'a BTreeMap<Invariant, u64>,
    sampled: &'a BTreeMap<Invariant, BTreeMap<&'static str, u64>>,
    stood_in: &'a BTreeSet<&'static str>,
    skipped: &'a BTreeMap<Invariant, &'static str>,
    tolerance: Tolerance,
    unchecked: Vec<Invariant>,
}

#[derive(Serialize)]
struct Found<'a, F> {
    invariant: Invariant,
    code: Code,
    stage: Stage,
    count: u64,
    run: u64,
    seed: u64,
    ops: u64,
    shrunk_ops: usize,
    confirmed: bool,
    #[serde(flatten)]
    filed: Option<&'a F>,
    violation: &'a Violation,
}

/// The summary as one JSON object, with the fields of `settings`, and of one of `filed` in each finding.
pub(crate) fn campaign_json_with(
    summary: &Summary,
    settings: impl Serialize,
    filed: &[impl Serialize],
) -> String {
    let findings = summary.findings.iter().enumerate().map(|(at, finding)| Found {
        invariant: finding.shrunk.violation.invariant,
        code: finding.shrunk.violation.code,
        stage: finding.shrunk.violation.stage,
        count: finding.count,
        run: finding.run,
        seed: finding.seed,
        ops: finding.ops,
        shrunk_ops: finding.shrunk.log.len(),
        confirmed: finding.alone && finding.shrunk.end != End::Flaky,
        filed: filed.get(at),
        violation: &finding.shrunk.violation,
    });
    let object = Object {
        format: 1,
        verdict: verdict(summary).0,
        settings,
        runs: summary.runs,
        limited: summary.limited,
        unfinished: summary.unfinished,
        tolerance: summary.tolerance,
        unchecked: unchecked(summary),
        ops: summary.ops,
        stopped: stop(summary.stop).0,
        findings: findings.collect(),
        waived: &summary.waived,
        sampled: &summary.sampled,
        stood_in: &summary.stood_in,
        skipped: &summary.skipped,
        situations: &summary.situations,
        checks: &summary.checks,
    };
    to_json(&object)
}
