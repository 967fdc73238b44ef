//! A replay as a short, stable text, and the folders in which those are stored.

pub(crate) mod change;
mod file;
mod naming;
pub(crate) mod store;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    results::{ResultLog, Source, StepResults, Sum},
    text,
};
use crate::{
    log::{Reader, clipped, printable},
    numeric::Hasher,
    replay::{Answered, Error, Gap, GapKind, Replay, Report},
    stage::{Counts, Stage, results::ResultKind},
};

/// A snapshot's first line.
const FORMAT: &str = "redig snapshot, format 1";
/// Each of the first operations is a checkpoint. After those there are eight for each doubling.
const DENSE: u64 = 64;
const MAX_ANSWERS: usize = 256;
const MAX_WIDTH: usize = 240;

/// Replays a log, and gives its snapshot: what each stage gave up to each checkpoint, the answers, and the totals.
///
/// It holds no path, timing or count of checks. The same log gives the same text in every later release, unless a
/// result was wrong or a new check finds a violation.
pub fn snapshot(replay: &Replay, log: Reader<'_>) -> Result<String, Error> {
    take(replay, log).map(|taken| taken.text)
}

struct Taken {
    text: String,
    report: Report,
}

impl Taken {
    /// Whether a stored text has the same results. One from the first release does not say that its log is cut, may name a
    /// waiver as `CHECK:TEXT`, and of a whole engine has no digest and blames a stage.
    fn matches(&self, stored: &str) -> bool {
        let as_now = |row: &str| match (row.split_once(':'), row.rsplit_once(" from line ")) {
            (Some((check, _)), Some((_, line))) if row.starts_with("waived ") => {
                format!("{check} from line {line}")
            }
            _ => match (row.split_once(" by the "), row.rsplit_once(" stage at line ")) {
                (Some((check, _)), Some((_, line))) if self.report.whole && row.starts_with("violation ") => {
                    format!("{check} by the engine at line {line}")
                }
                _ => row.to_owned(),
            },
        };
        let stored = Vec::from_iter(stored.lines().map(as_now));
        let is_new = |row: &str| {
            ["cut ", "digest "]
                .iter()
                .any(|label| row.starts_with(label) && !stored.iter().any(|old| old.starts_with(label)))
        };
        self.text.lines().filter(|row| !is_new(row)).eq(&stored)
    }

    /// What was left unchecked, and is no part of the text.
    fn description(&self) -> Option<String> {
        let Report { checks, stood_in, gaps, .. } = &self.report;
        let skipped = checks
            .iter()
            .filter(|(name, tally)| tally.ruled_out && (self.report.whole || !name.is_of_whole()))
            .map(|(name, _)| name.name());
        let lists = [
            ("unchecked", text::unchecked(&self.report.unchecked())),
            ("skipped", skipped.collect()),
            ("lacking", text::stood_in(stood_in)),
        ];
        let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
        let lists = lists.map(|(label, items)| format!("{label}: {}", items.join(", ")));
        let gaps = gaps.iter().filter(|gap| !has_row(gap, &self.report));
        let gaps = gaps.map(|gap| format!("not judged at line {}: {}", gap.line, gap.message));
        Some(lists.chain(gaps).join("; ")).filter(|text| !text.is_empty())
    }
}

fn take(replay: &Replay, log: Reader<'_>) -> Result<Taken, Error> {
    let mut results = ResultLog::new(if replay.is_whole() { Source::Answers } else { Source::Stages });
    let report = replay.run_reader(log, &mut |line, event| results.record(line, event), None)?;
    results.flush();

    // What a whole engine draws before it has settled may differ from run to run.
    let stable = |answered: &&Answered| {
        let from = results.steps.partition_point(|step| step.line < answered.line);
        results.steps.get(from).is_some_and(|step| !step.results.is_empty())
    };
    let mut answers = report.answers.iter().take(MAX_ANSWERS).filter(stable).peekable();
    let mut rows = vec![FORMAT.to_owned()];
    for steps in results.steps.chunk_by(|a, b| checkpoint(a.ordinal) == checkpoint(b.ordinal)) {
        rows.extend(stages(steps));
        let last = steps[steps.len() - 1].line;
        rows.extend(answers.peeking_take_while(|answered| answered.line <= last).map(answer));
    }
    rows.extend(totals(&report, replay.is_whole()));
    Ok(Taken { text: rows.iter().map(|row| printable(row) + "\n").collect(), report })
}

/// The first operation of those that share a checkpoint. It does not depend on the log's length.
fn checkpoint(ordinal: u64) -> u64 {
    if ordinal < DENSE { ordinal } else { ordinal & (u64::MAX << (ordinal.ilog2() - 3)) }
}

fn row(lines: &str, op: &str, stage: impl std::fmt::Display, rest: &str) -> String {
    format!("{lines:9} {op:8} {stage:6} {rest}")
}

/// A row for each stage that gave anything. Each digest is of these steps alone, so a change shows only where it is.
fn stages(steps: &[StepResults]) -> Vec<String> {
    let (first, last) = (&steps[0], &steps[steps.len() - 1]);
    let (lines, op) = if first.ordinal == last.ordinal {
        (format!("line {}", first.line), first.op)
    } else {
        (format!("lines {}-{}", first.line, last.line), "...")
    };
    let mut by_stage: BTreeMap<Stage, (Hasher, BTreeMap<ResultKind, u64>)> = BTreeMap::new();
    for (step, (what, Sum { count, hash })) in
        steps.iter().flat_map(|step| step.results.iter().map(move |result| (step, result)))
    {
        if *what != ResultKind::OnRay {
            let (digest, counts) = by_stage.entry(what.describe().0).or_default();
            *digest = digest.ints([step.ordinal - first.ordinal, step.frame - first.frame, *hash]);
            *counts.entry(*what).or_default() += count;
        }
    }
    let rows = by_stage.into_iter().map(|(stage, (digest, counts))| {
        let counts = counts.iter().map(|(what, count)| format!("{} {count}", what.describe().1)).join(", ");
        row(&lines, op, stage, &format!("{:016x}  {counts}", digest.finish()))
    });
    rows.collect()
}

fn answer(Answered { line, op, answer }: &Answered) -> String {
    let json = serde_json::to_string(answer).unwrap_or_default().replace(r#""refused":"no","#, "");
    row(&format!("line {line}"), op, "answer", &clipped(&json, MAX_WIDTH))
}

fn totals(report: &Report, whole: bool) -> Vec<String> {
    let (stats, mut rows) = (&report.stats, Vec::new());
    let mut total = |label: &str, text: String| rows.push(format!("{label:9} {text}"));
    total("log", format!("operations {}, answers {}", report.ops, report.answers.len()));
    if !whole {
        let Counts { cells, value_changed, output_changed, sign_changed, swept, chunks, chunks_changed } =
            stats.counts;
        total("edits", format!("applied {}, refused {}", stats.applied, stats.refused));
        total(
            "marking",
            format!(
                "cells {cells}, value changed {value_changed}, output changed {output_changed}, sign changed {sign_changed}, \
             swept {swept}, chunks {chunks}, chunks changed {chunks_changed}"
            ),
        );
        total("drain", format!("frames {}, jobs {}", stats.frames, stats.jobs));
        total("digest", report.digests.map_or("none".to_owned(), |digests| digests.to_string()));
    }
    if let Some(digests) = report.digests.filter(|_| whole) {
        total("digest", digests.to_string());
    }
    total("verdict", report.verdict().name().to_owned());
    for found in &report.violations {
        total(
            "violation",
            format!("{} by {} at line {}", found.invariant, found.stage.in_words(), found.line),
        );
    }
    for waived in &report.waived {
        // The check alone, so that narrowing a waiver changes no snapshot.
        let check = waived.name.split(['.', '[']).next().unwrap_or_default();
        total("waived", format!("{check} from line {}", waived.first.line));
    }
    for gap in report.gaps.iter().filter(|gap| has_row(gap, report)) {
        total(gap.kind.name(), format!("at line {}", gap.line));
    }
    rows
}

/// Whether a gap is a result. A violation has the last word, whatever else was left out.
fn has_row(gap: &Gap, report: &Report) -> bool {
    matches!(gap.kind, GapKind::Cut | GapKind::Salvaged) || (gap.incomplete && report.violations.is_empty())
}
