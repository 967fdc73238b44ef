//! The report as one line of JSON. Scripts rely on these fields: add to them, and never take one away.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::{
    check::{Invariant, Seen, Tally, Violation, Waived},
    log::is_obeyed,
    pipeline::Wait,
    replay::{Answered, Gap, Report},
    stage::{Counts, Digests, Tolerance},
};

#[derive(Serialize)]
struct Object<'a> {
    format: u32,
    log: &'a str,
    verdict: &'static str,
    ops: u64,
    frames: u64,
    edits: Edits,
    digest: Option<Digests>,
    marking: Marking,
    drain: Drain,
    checks: &'a BTreeMap<Invariant, Tally>,
    answers: &'a [Answered],
    violations: &'a [Violation],
    waived: &'a [Waived],
    saw: &'a [Seen],
    stood_in: &'a BTreeSet<&'static str>,
    tolerance: Tolerance,
    unchecked: Vec<Invariant>,
    gaps: &'a [Gap],
    earlier_logs: &'a [String],
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Edits {
    applied: u64,
    refused: u64,
}

#[derive(Serialize)]
pub(super) struct Marking {
    #[serde(flatten)]
    counts: Counts,
    pub output_changed_fraction: f64,
    pub value_changed_fraction: f64,
    pub dirty_chunks_fraction: f64,
}

impl Marking {
    pub(super) fn new(counts: Counts) -> Self {
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        Self {
            counts,
            output_changed_fraction: share(counts.output_changed, counts.cells),
            value_changed_fraction: share(counts.value_changed, counts.cells),
            dirty_chunks_fraction: share(counts.chunks_changed, counts.chunks),
        }
    }
}

#[derive(Serialize)]
struct Drain {
    jobs: u64,
    longest_wait: Option<Wait>,
}

/// The report as one JSON object, without a newline.
pub fn json(report: &Report) -> String {
    with_answers(report, &report.answers)
}

/// What stands before the first answer, and what after the last.
pub(crate) fn json_around_answers(report: &Report) -> [String; 2] {
    // No string can hold this, since its quotes would be escaped.
    const OPENING: &str = ",\"answers\":[";
    let mut before = with_answers(report, &[]);
    let after = before.split_off(before.find(OPENING).expect("it was just written") + OPENING.len());
    [before, after]
}

fn with_answers(report: &Report, answers: &[Answered]) -> String {
    let stats = &report.stats;
    let object = Object {
        format: 1,
        log: &report.log,
        verdict: report.verdict().name(),
        ops: report.ops,
        frames: stats.frames,
        edits: Edits { applied: stats.applied, refused: stats.refused },
        digest: report.digests,
        marking: Marking::new(stats.counts),
        drain: Drain { jobs: stats.jobs, longest_wait: stats.longest_wait },
        checks: &report.checks,
        answers,
        violations: &report.violations,
        waived: &report.waived,
        saw: &report.saw,
        stood_in: &report.stood_in,
        tolerance: report.tolerance,
        unchecked: report.unchecked(),
        gaps: &report.gaps,
        earlier_logs: &report.earlier_logs,
        warnings: &report.warnings,
    };
    to_json(&object)
}

/// JSON with no character that a terminal would obey. serde_json escapes only those below the space.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("reports have only string keys");
    if !json.contains(is_obeyed) {
        return json;
    }
    json.chars().map(|c| if is_obeyed(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}
