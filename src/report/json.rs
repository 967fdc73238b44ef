//! The report as one line of JSON. Scripts rely on these fields: add to them, and never take one away.

use serde::Serialize;

use crate::{
    log::is_obeyed,
    replay::{Answered, Report},
    stage::Counts,
};

/// A JSON object with these fields, in this order. `serde_json::json!` would sort them, and round a position's digits.
macro_rules! object {
    ($($(#[$serde:meta])* $name:ident: $value:expr),* $(,)?) => {{
        #[allow(non_camel_case_types, reason = "each field's type is named after the field")]
        let object = {
            #[derive(serde::Serialize)]
            struct Object<$($name),*> {
                $($(#[$serde])* $name: $name),*
            }
            Object { $($name: $value),* }
        };
        object
    }};
}
pub(crate) use object;

/// Of the cells, those whose output changed and those whose values did; and of the chunks, those that changed.
pub(super) fn fractions(counts: Counts) -> [f64; 3] {
    let Counts { cells, output_changed, value_changed, chunks, chunks_changed, .. } = counts;
    let shares = [(output_changed, cells), (value_changed, cells), (chunks_changed, chunks)];
    shares.map(|(part, whole)| part as f64 / whole.max(1) as f64)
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
    let [output_changed, value_changed, dirty_chunks] = fractions(stats.counts);
    to_json(&object! {
        format: 1,
        log: &report.log,
        verdict: report.verdict().name(),
        ops: report.ops,
        frames: stats.frames,
        edits: object! { applied: stats.applied, refused: stats.refused },
        digest: report.digests,
        marking: object! {
            #[serde(flatten)]
            counts: stats.counts,
            output_changed_fraction: output_changed,
            value_changed_fraction: value_changed,
            dirty_chunks_fraction: dirty_chunks,
        },
        drain: object! { jobs: stats.jobs, longest_wait: stats.longest_wait },
        checks: &report.checks,
        answers: answers,
        violations: &report.violations,
        waived: &report.waived,
        saw: &report.saw,
        stood_in: &report.stood_in,
        tolerance: report.tolerance,
        unchecked: report.unchecked(),
        gaps: &report.gaps,
        earlier_logs: &report.earlier_logs,
        warnings: &report.warnings,
    })
}

/// JSON with no character that a terminal would obey. serde_json escapes only those below the space.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("reports have only string keys");
    if !json.contains(is_obeyed) {
        return json;
    }
    json.chars().map(|c| if is_obeyed(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}
