//! The report as text for a terminal.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::json::Marking;
use crate::{
    check::{Invariant, Violation, Waived},
    log::printable,
    replay::{Answered, Report, Verdict},
    stage::Tolerance,
};

const WIDTH: usize = 100;

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The verdict on one line, and then what was waived or left out, and any violations.
pub fn brief(report: &Report) -> String {
    finish([headline(report)].into_iter().chain(waived_and_gaps(report)).chain(violations(report)))
}

/// The verdict, what the pipeline did, the first answers, what each check did, and any violations.
pub fn text(report: &Report) -> String {
    let (stats, marking) = (&report.stats, Marking::new(report.stats.counts));
    let mut lines = vec![headline(report)];
    let mut row = |label: &str, items: Vec<String>| lines.extend(wrap(label, &items));
    if !report.whole {
        row("edits", vec![format!("{} applied", stats.applied), format!("{} refused", stats.refused)]);
    }
    if stats.counts.cells > 0 && !report.whole {
        let percent = |fraction: f64, what: &str| format!("{:.1}% {what}", 100.0 * fraction);
        let cells = [
            percent(marking.output_changed_fraction, "of cells output-changed"),
            percent(marking.value_changed_fraction, "value-changed"),
        ];
        row(
            "marking",
            cells.into_iter().chain([percent(marking.dirty_chunks_fraction, "of chunks dirty")]).collect(),
        );
    }
    if let Some(wait) = stats.longest_wait.filter(|_| !report.whole) {
        row(
            "drain",
            vec![
                count(stats.jobs, "job"),
                format!("longest wait {} (chunk {})", count(wait.frames, "frame"), wait.chunk),
            ],
        );
    }
    let none = if report.whole { "none: the engine is whole" } else { "none: the replay stopped early" };
    row("digest", vec![report.digests.map_or(none.to_owned(), |digests| digests.to_string())]);
    for answered in report.answers.iter().take(Report::FIRST_ANSWERS) {
        row(&format!("line {}", answered.line), answer(answered));
    }
    if let more @ 1.. = report.answers.len().saturating_sub(Report::FIRST_ANSWERS) as u64 + report.diverted {
        row("", vec![format!("and {}, which --json lists", count(more, "more answer"))]);
    }
    for (repeated, what) in
        [(Some(true), "still answered so"), (Some(false), "answered otherwise now"), (None, "not compared")]
    {
        let lines = report.saw.iter().filter(|seen| seen.repeated == repeated).collect_vec();
        if let Some(first) = lines.first() {
            let now = first.now.as_ref().map(|now| format!(": {now}")).unwrap_or_default();
            row(
                "saw",
                vec![format!(
                    "{} {what}, first at line {}{now}",
                    count(lines.len() as u64, "line"),
                    first.line
                )],
            );
        }
    }

    let ran = || report.checks.iter().filter(|(_, tally)| tally.skipped.is_none());
    row(
        "held",
        ran()
            .filter(|(_, tally)| tally.violations + tally.waived == 0)
            .map(|(name, tally)| format!("{name} ×{}", tally.runs))
            .collect(),
    );
    row(
        "failed",
        ran()
            .filter(|(_, tally)| tally.violations > 0)
            .map(|(name, tally)| format!("{name} ×{} of {}", tally.violations, tally.runs))
            .collect(),
    );
    finish(lines.into_iter().chain(unjudged(report)).chain(violations(report)))
}

fn waived_and_gaps(report: &Report) -> Vec<String> {
    let waived = report.waived.iter().map(|Waived { name, reason, count, first }| {
        ("waived", format!("{name} ×{count} from line {}: {reason}", first.line))
    });
    let gaps = report.gaps.iter().map(|gap| match gap.line {
        0 => (gap.kind.name(), gap.message.clone()),
        line => (gap.kind.name(), format!("line {line}: {}", gap.message)),
    });
    waived.chain(gaps).flat_map(|(label, text)| wrap(label, &[text])).collect()
}

/// The checks that were not chosen.
pub(crate) fn unchecked(checks: &[Invariant]) -> Vec<String> {
    if checks.len() == Invariant::ALL.len() {
        vec!["every check".to_owned()]
    } else {
        checks.iter().map(Invariant::to_string).collect()
    }
}

/// The rows on all that a replay did not judge.
pub(crate) fn unjudged(report: &Report) -> Vec<String> {
    let mut lines = waived_and_gaps(report);
    let mut row = |label: &str, items: Vec<String>| lines.extend(wrap(label, &items));
    row("lacking", stood_in(&report.stood_in));
    row("tolerance", tolerance(report.tolerance));
    for (name, tally) in report.checks.iter().filter(|(_, tally)| tally.skipped.is_none()) {
        tally.sampled.iter().for_each(|(how, times)| row("sampled", vec![format!("{name} ×{times}: {how}")]));
    }
    row("skipped", skipped(report.checks.iter().filter_map(|(name, tally)| Some((*name, tally.skipped?)))));
    row("unchecked", unchecked(&report.unchecked()));
    lines
}

/// A row for each violation, waiver, gap and lacking call: what must be said of a replay whose snapshot is as stored.
pub(super) fn caveats(report: &Report) -> String {
    let failed =
        report.violations.iter().flat_map(|Violation { invariant, stage, line, message, .. }| {
            wrap("violation", &[format!("{invariant} by the {stage} stage at line {line}: {message}")])
        });
    finish(failed.chain(waived_and_gaps(report)).chain(wrap("lacking", &stood_in(&report.stood_in))))
}

/// Says that a log fails only after those.
pub(super) fn after_earlier_logs(names: &[String]) -> String {
    let last = names[names.len().saturating_sub(4)..].join(", ");
    format!(
        "this needs earlier logs: it does not happen in a new process of the engine. This one had served {} ({}{last}), \
         so the engine keeps state past `reset`, or is not deterministic",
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
pub(super) fn stood_in(calls: &BTreeSet<&str>) -> Vec<String> {
    let last = calls.first().map(|_| "which the reference answered");
    calls.iter().copied().chain(last).map(str::to_owned).collect()
}

/// The checks that were skipped, with each reason once.
pub(super) fn skipped<'a>(checks: impl Iterator<Item = (Invariant, &'a str)> + Clone) -> Vec<String> {
    let group = |reason: &str| {
        let mut names =
            checks.clone().filter(|(_, own)| *own == reason).map(|(name, _)| name.to_string()).collect_vec();
        names.last_mut().into_iter().for_each(|last| *last += &format!(" ({reason})"));
        names
    };
    checks.clone().map(|(_, reason)| reason).unique().flat_map(group).collect()
}

pub(super) fn finish(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| printable(&line) + "\n").collect()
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
    let verdict = verdict(report.verdict());
    format!(
        "{}: {verdict} ({}, {}; {checks}{others})",
        report.log,
        count(report.ops, "operation"),
        count(report.stats.frames, "frame")
    )
}

/// Items with commas between, under a label, on as few lines as they fit.
pub(super) fn wrap(label: &str, items: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.chars().count() + item.chars().count() + 3 <= WIDTH => {
                *line += &format!(", {item}")
            }
            Some(line) => {
                line.push(',');
                lines.push(format!("  {:9} {item}", ""));
            }
            None => lines.push(format!("  {label:9} {item}")),
        }
    }
    lines
}

fn answer(Answered { op, answer, .. }: &Answered) -> Vec<String> {
    let parts = [
        answer.refusal().map(|refused| refused.to_string()),
        answer.density.map(|density| format!("density {density:.4}")),
        answer.offset.map(|offset| format!("offset {offset:.4}")),
        answer.hit.map(|hit| match answer.distance {
            _ if !hit => "miss".to_owned(),
            Some(distance) => format!("hit at {distance:.4}"),
            None => "hit".to_owned(),
        }),
        answer.chunk.map(|chunk| format!("chunk {chunk}")),
        answer.hex.map(|hex| format!("hex {hex}")),
        answer.part.map(|part| format!("{part:?}").to_lowercase()),
        answer
            .label
            .as_ref()
            .filter(|label| !label.is_empty())
            .map(|label| format!("{:?}", &label[..label.floor_char_boundary(40)])),
        answer.chunks.as_ref().map(|chunks| count(chunks.len() as u64, "chunk")),
        answer.keys.as_ref().map(|keys| count(keys.len() as u64, "key")),
    ];
    vec![format!("{op}: {}", parts.into_iter().flatten().join(", "))]
}

fn violations(report: &Report) -> impl Iterator<Item = String> {
    let earlier = Some(&report.earlier_logs).filter(|names| !names.is_empty());
    let earlier = earlier.into_iter().flat_map(|names| wrap("note", &[after_earlier_logs(names)]));
    report.violations.iter().flat_map(|found| violation(&report.log, found)).chain(earlier)
}

pub(super) fn violation(log: &str, violation: &Violation) -> impl Iterator<Item = String> + use<> {
    let Violation {
        invariant,
        code,
        stage,
        line,
        frame,
        place,
        message,
        expected,
        actual,
        evidence,
        echoes,
        stderr,
    } = violation;
    // The message has a panic's text.
    let facts = evidence
        .facts()
        .filter(|(key, _)| *key != "panic")
        .map(|(key, value)| format!("{key}={value}"))
        .join(",");
    let echoes: Vec<String> = echoes
        .iter()
        .map(|echo| format!("{} ×{} from line {}", echo.invariant, echo.count, echo.line))
        .collect();
    let lines = [
        String::new(),
        format!("{invariant} is violated by the {stage} stage, at {log}:{line}, frame {frame}"),
        format!("  {message}"),
        format!("  place     {place}"),
        format!("  expected  {expected}"),
        format!("  actual    {actual}"),
        format!("  code      {code}[{facts}]"),
    ];
    let labels = ["stderr"].into_iter().chain(std::iter::repeat(""));
    let stderr = labels.zip(stderr).map(|(label, line)| format!("  {label:9} {line}")).collect_vec();
    lines.into_iter().chain(wrap("echoes", &echoes)).chain(stderr)
}
