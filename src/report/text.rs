//! The report as text for a terminal.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{
    json::fractions,
    rows::{Rows, count},
};
use crate::{
    check::{Invariant, Violation, Waived},
    log::{Answer, clipped},
    pipeline::Stats,
    replay::{Answered, Report, Verdict},
    stage::Tolerance,
};

/// The verdict on one line, and then what was waived or left out, and any violations.
pub fn brief(report: &Report) -> String {
    let mut rows = Rows::default();
    rows.line(headline(report));
    waived_and_gaps(&mut rows, report);
    violations(&mut rows, report);
    rows.text
}

/// The verdict, what the pipeline did, the first answers, what each check did, and any violations.
pub fn text(report: &Report) -> String {
    let mut rows = Rows::default();
    rows.line(headline(report));
    if !report.whole {
        work(&mut rows, &report.stats);
    }
    let none = if report.whole && report.finished {
        "none: the engine does not expose the data for a digest"
    } else {
        "none: the replay stopped early"
    };
    rows.row("digest", report.digests.map_or(none.to_owned(), |digests| digests.to_string()));
    for Answered { line, op, answer } in report.answers.iter().take(Report::FIRST_ANSWERS) {
        rows.row(&format!("line {line}"), format!("{op}: {}", in_words(answer)));
    }
    if let more @ 1.. = report.answers.len().saturating_sub(Report::FIRST_ANSWERS) as u64 + report.diverted {
        rows.row("", format!("and {}, which --json lists", count(more, "more answer")));
    }
    for (repeated, what) in [
        (Some(true), "still answered the same"),
        (Some(false), "answered differently now"),
        (None, "not compared"),
    ] {
        let seen = report.saw.iter().filter(|seen| seen.repeated == repeated).collect_vec();
        if let Some(first) = seen.first() {
            let lines = count(seen.len() as u64, "line");
            let now = first.now.as_ref().map(|now| format!(": {now}")).unwrap_or_default();
            rows.row("saw", format!("{lines} {what}, first at line {}{now}", first.line));
        }
    }
    let ran = || report.checks.iter().filter(|(_, tally)| tally.skipped.is_none());
    let held = ran().filter(|(_, tally)| tally.violations + tally.waived == 0);
    rows.list("held", held.map(|(name, tally)| format!("{name} ×{}", tally.runs)));
    let failed = ran().filter(|(_, tally)| tally.violations > 0);
    rows.list(
        "failed",
        failed.map(|(name, tally)| format!("{name} ×{} of {}", tally.violations, tally.runs)),
    );
    rows.text += &unjudged(report);
    violations(&mut rows, report);
    rows.text
}

fn work(rows: &mut Rows, stats: &Stats) {
    rows.row("edits", format!("{} applied, {} refused", stats.applied, stats.refused));
    if stats.counts.cells > 0 {
        let nouns = ["of cells output-changed", "value-changed", "of chunks dirty"];
        let shares = fractions(stats.counts).into_iter().zip(nouns);
        rows.list("marking", shares.map(|(share, what)| format!("{:.1}% {what}", 100.0 * share)));
    }
    if let Some(wait) = stats.longest_wait {
        let longest = format!("longest wait {} (chunk {})", count(wait.frames, "frame"), wait.chunk);
        rows.list("drain", [count(stats.jobs, "job"), longest]);
    }
}

fn waived_and_gaps(rows: &mut Rows, report: &Report) {
    for Waived { name, reason, count, first } in &report.waived {
        rows.row("waived", format!("{name} ×{count} from line {}: {reason}", first.line));
    }
    for gap in &report.gaps {
        match gap.line {
            0 => rows.row(gap.kind.name(), &gap.message),
            line => rows.row(gap.kind.name(), format!("line {line}: {}", gap.message)),
        }
    }
}

/// The checks that were not chosen.
pub(crate) fn unchecked(checks: &[Invariant]) -> Vec<&'static str> {
    if checks.len() == Invariant::ALL.len() {
        return vec!["every check"];
    }
    checks.iter().map(|check| check.name()).collect()
}

/// The rows on all that a replay did not judge.
pub(crate) fn unjudged(report: &Report) -> String {
    let mut rows = Rows::default();
    waived_and_gaps(&mut rows, report);
    rows.list("lacking", stood_in(&report.stood_in));
    rows.list("tolerance", tolerance(report.tolerance));
    for (name, tally) in report.checks.iter().filter(|(_, tally)| tally.skipped.is_none()) {
        tally.sampled.iter().for_each(|(how, times)| rows.row("sampled", format!("{name} ×{times}: {how}")));
    }
    let idle = report.checks.iter().filter_map(|(name, tally)| Some((*name, tally.skipped?)));
    rows.list("skipped", skipped(idle));
    rows.list("unchecked", unchecked(&report.unchecked()));
    rows.text
}

/// A row for each violation, waiver, gap and lacking call: what must be said of a replay whose snapshot is as stored.
pub(super) fn caveats(report: &Report) -> String {
    let mut rows = Rows::default();
    for Violation { invariant, stage, line, message, .. } in &report.violations {
        rows.row("violation", format!("{invariant} by {} at line {line}: {message}", stage.in_words()));
    }
    waived_and_gaps(&mut rows, report);
    rows.list("lacking", stood_in(&report.stood_in));
    rows.text
}

/// Says that a log fails only after those.
pub(super) fn after_earlier_logs(names: &[String]) -> String {
    let last = names[names.len().saturating_sub(4)..].join(", ");
    format!(
        "this needs earlier logs: it does not happen in a new process of the engine. This process had run \
         {} ({}{last}), so the engine keeps state across `reset`, or is not deterministic",
        count(names.len() as u64, "log"),
        if names.len() > 4 { "..., " } else { "" }
    )
}

/// As a report's first line has it.
pub(super) fn verdict(verdict: Verdict) -> String {
    if verdict == Verdict::Pass { verdict.name().to_owned() } else { verdict.name().to_uppercase() }
}

/// What an engine has declared that it may be off by.
pub(super) fn tolerance(Tolerance { density, distance, vertex, angle }: Tolerance) -> Vec<String> {
    let named = [("density", density), ("distance", distance), ("vertex", vertex), ("angle", angle)];
    named.iter().filter(|(_, value)| *value > 0.0).map(|(name, value)| format!("{name} {value}")).collect()
}

/// The calls for which the reference stood in.
pub(super) fn stood_in(calls: &BTreeSet<&'static str>) -> Vec<&'static str> {
    calls.iter().copied().chain(calls.first().map(|_| "which the reference answered")).collect()
}

/// The checks that were skipped, with each reason once.
pub(super) fn skipped<'a>(checks: impl Iterator<Item = (Invariant, &'a str)> + Clone) -> Vec<String> {
    let mut items = Vec::new();
    for reason in checks.clone().map(|(_, reason)| reason).unique() {
        items.extend(checks.clone().filter(|(_, own)| *own == reason).map(|(name, _)| name.to_string()));
        if let Some(last) = items.last_mut() {
            *last += &format!(" ({reason})");
        }
    }
    items
}

fn headline(report: &Report) -> String {
    let skipped = report.checks.values().filter(|tally| tally.skipped.is_some()).count() as u64;
    let waived = report.checks.values().filter(|tally| tally.waived > 0).count() as u64;
    let checks = match (report.violations.is_empty(), report.checks.len() as u64 - skipped - waived) {
        (true, 0) if waived == 0 => "no check ran".to_owned(),
        (true, held) => format!("{} held", count(held, "check")),
        (false, _) => count(report.violations.len() as u64, "violation"),
    };
    let unchecked = if report.checks.is_empty() { 0 } else { report.unchecked().len() as u64 };
    let others = [(waived, "waived"), (skipped, "skipped"), (unchecked, "unchecked")];
    let others = others.iter().filter(|(checks, _)| *checks > 0);
    let others = others.map(|(checks, what)| format!(", {checks} {what}")).join("");
    let (ops, frames) = (count(report.ops, "operation"), count(report.stats.frames, "frame"));
    format!("{}: {} ({ops}, {frames}; {checks}{others})", report.log, verdict(report.verdict()))
}

fn in_words(answer: &Answer) -> String {
    let label = answer.label.as_ref().filter(|label| !label.is_empty());
    let parts = [
        answer.refusal().map(|refused| refused.to_string()),
        answer.density.map(|density| format!("density {density:.4}")),
        answer.offset.map(|offset| format!("offset {offset:.4}")),
        answer.hit.map(|hit| match answer.distance {
            _ if !hit => "miss".to_owned(),
            Some(distance) => format!("hit at {distance:.4}"),
            None => "hit".to_owned(),
        }),
        answer.material.as_ref().map(|name| clipped(name, 40)),
        answer.cell.map(|cell| format!("cell {cell}")),
        answer.chunk.map(|chunk| format!("chunk {chunk}")),
        answer.hex.map(|hex| format!("hex {hex}")),
        answer.part.map(|part| format!("{part:?}").to_lowercase()),
        label.map(|label| format!("{:?}", &label[..label.floor_char_boundary(40)])),
        answer.chunks.as_ref().map(|chunks| count(chunks.len() as u64, "chunk")),
        answer.keys.as_ref().map(|keys| count(keys.len() as u64, "key")),
    ];
    parts.into_iter().flatten().join(", ")
}

fn violations(rows: &mut Rows, report: &Report) {
    report.violations.iter().for_each(|found| violation(rows, &report.log, found));
    if !report.earlier_logs.is_empty() {
        rows.row("note", after_earlier_logs(&report.earlier_logs));
    }
}

pub(super) fn violation(rows: &mut Rows, log: &str, found: &Violation) {
    let Violation { invariant, code, stage, line, frame, .. } = found;
    rows.line("");
    rows.line(format!("{invariant} is violated by {}, at {log}:{line}, frame {frame}", stage.in_words()));
    rows.line(format!("  {}", found.message));
    rows.row("place", &found.place);
    rows.row("expected", &found.expected);
    rows.row("actual", &found.actual);
    // The message has a panic's text.
    let facts = found.evidence.facts().filter(|(key, _)| *key != "panic");
    rows.row("code", format!("{code}[{}]", facts.map(|(key, value)| format!("{key}={value}")).join(",")));
    let echoes = found.echoes.iter();
    rows.list(
        "echoes",
        echoes.map(|echo| format!("{} ×{} from line {}", echo.invariant, echo.count, echo.line)),
    );
    for (at, line) in found.stderr.iter().enumerate() {
        rows.row(if at == 0 { "stderr" } else { "" }, line);
    }
}
