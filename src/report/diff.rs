//! Where two replays part.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use super::{
    json::to_json,
    results::{ResultLog, Source, StepResults},
    rows::{Rows, count},
};
use crate::{
    log::{Header, Record, world_of},
    replay::{Error, Gap, Replay, Report},
    space::{Chunk, Grid},
    stage::{
        Digests, Event, Stage,
        results::{Location, ResultKind},
    },
};

const MAX_LISTED: usize = 1000;
const MAX_SHOWN: usize = 8;

/// One of the two replays.
pub(crate) struct Side<'a> {
    pub title: String,
    pub name: &'a str,
    pub log: &'a [Record],
    /// What its reader left out.
    pub gap: Option<&'a Gap>,
    /// Called for each run. It runs no checks.
    pub replay: &'a dyn Fn() -> Replay,
}

/// Scripts rely on these fields: add to them, and never take one away.
#[derive(Serialize)]
pub(crate) struct Difference {
    format: u32,
    verdict: &'static str,
    /// How many results the first replay has.
    results: u64,
    a: Ending,
    b: Ending,
    parting: Option<Parting>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Ending {
    title: String,
    digest: Option<Digests>,
    /// The message of the crash that ended it.
    crash: Option<String>,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
struct Parting {
    frame: u64,
    stage: Stage,
    what: &'static str,
    a: Option<Moment>,
    b: Option<Moment>,
    /// What differs that has no place, such as an answer.
    result: Option<Pair>,
    chunk_count: usize,
    chunks: Vec<Placed>,
    sample_count: usize,
    samples: Vec<Placed>,
}

#[derive(Serialize)]
struct Moment {
    line: u64,
    op: &'static str,
}

#[derive(Serialize)]
struct Pair {
    a: Option<String>,
    b: Option<String>,
}

/// At a chunk or a cell of the first replay's world.
#[derive(Serialize)]
struct Placed {
    at: [i64; 3],
    #[serde(flatten)]
    results: Pair,
}

impl Side<'_> {
    fn run(
        &self,
        source: Source,
        same_log: bool,
        detail: Option<(usize, ResultKind)>,
    ) -> Result<(ResultLog, Report), Error> {
        let mut results = ResultLog::new(source);
        results.detail = detail;
        let replay = (self.replay)();
        let mut report = replay.run_records(self.name, self.log, &mut |line, event, stages| {
            if let Event::Looked(look) = event {
                results.record_look(look, replay.declaration(), same_log, stages)?;
            }
            results.record(line, event);
            Ok(())
        })?;
        report.end_with(self.gap.cloned());
        if !report.finished {
            results.flush();
        }
        Ok((results, report))
    }
}

/// Compares the results of each stage, step by step. With `same_log`, B is an engine and A the reference.
pub(crate) fn diff(sides: [Side<'_>; 2], same_log: bool) -> Result<Difference, Error> {
    let [a, b] = &sides;
    let runs = match (b.replay)().is_whole() {
        true if same_log => [(b, Source::Beside), (b, Source::Answers)],
        true => [(a, Source::Answers), (b, Source::Answers)],
        false => [(a, Source::Stages), (b, Source::Stages)],
    };
    let (first, second) =
        (runs[0].0.run(runs[0].1, same_log, None)?, runs[1].0.run(runs[1].1, same_log, None)?);
    // Between two logs, a line that has no result is no difference.
    let [ours, theirs] = [&first.0, &second.0].map(|results| {
        results.steps.iter().enumerate().filter(|(_, step)| same_log || !step.results.is_empty())
    });
    let parted = ours.zip_longest(theirs).map(EitherOrBoth::left_and_right).find_map(|pair| {
        let pair: [Option<(usize, &StepResults)>; 2] = pair.into();
        let kinds: BTreeSet<ResultKind> =
            pair.iter().flatten().flat_map(|(_, step)| step.results.keys().copied()).collect();
        let result = |side: usize, what: &ResultKind| pair[side].and_then(|(_, step)| step.results.get(what));
        Some((pair, kinds.into_iter().find(|what| result(0, what) != result(1, what))?))
    });
    let mut parting = None;
    if let Some((pair, what)) = parted {
        let items = |side: usize| {
            let detailed =
                pair[side].map(|(at, _)| runs[side].0.run(runs[side].1, same_log, Some((at, what))));
            detailed.map_or(Ok(BTreeMap::new()), |run| run.map(|(results, _)| results.items))
        };
        let steps = pair.map(|side| side.map(|(_, step)| step));
        parting = Some(describe(steps, what, [items(0)?, items(1)?], &world_of(a.log)));
    }
    let results = first.0.steps.iter().flat_map(|step| step.results.values()).map(|sum| sum.count).sum();
    let finished = first.1.finished && second.1.finished;
    let warnings = first.1.warnings.iter().chain(&second.1.warnings).unique().cloned().collect();
    let [a, b] =
        [(a, first.1, runs[0].1), (b, second.1, runs[1].1)].map(|(side, report, source)| Ending {
            title: side.title.clone(),
            digest: report.digests.filter(|_| !(same_log && report.whole)),
            crash: report.violations.first().filter(|_| source != Source::Beside).map(|crash| {
                format!("at line {}, in {}, {}", crash.line, crash.stage.in_words(), crash.message)
            }),
            gaps: report.gaps,
        });
    let same = parting.is_none() && a.digest == b.digest && a.crash.is_some() == b.crash.is_some();
    let verdict = match (same, finished) {
        (true, true) => "same",
        (true, false) => "incomplete",
        (false, _) => "different",
    };
    Ok(Difference { format: 1, verdict, results, a, b, parting, warnings })
}

fn describe(
    steps: [Option<&StepResults>; 2],
    what: ResultKind,
    [a, b]: [BTreeMap<Location, String>; 2],
    world: &Header,
) -> Parting {
    let grid = Grid::new(world.chunk).expect("the log has been replayed");
    let (mut result, mut chunks, mut samples) = (None, BTreeMap::<Chunk, Pair>::new(), Vec::new());
    for spot in a.keys().merge(b.keys()).dedup().filter(|spot| a.get(spot) != b.get(spot)) {
        let results = Pair { a: a.get(spot).cloned(), b: b.get(spot).cloned() };
        match (spot, spot.cell(world.origin)) {
            (_, None) => result = Some(results),
            (Location::Chunk(_), Some(cell)) => _ = chunks.insert(grid.chunk_of(cell), results),
            (_, Some(cell)) => {
                chunks.entry(grid.chunk_of(cell)).or_insert(Pair { a: None, b: None });
                samples.push(Placed { at: cell.0, results });
            }
        }
    }
    let [a, b] = steps.map(|step| step.map(|step| Moment { line: step.line, op: step.op }));
    let placed = chunks.into_iter().map(|(Chunk(at), results)| Placed { at, results });
    Parting {
        frame: steps.iter().flatten().map(|step| step.frame).min().unwrap_or(0),
        stage: what.describe().0,
        what: what.describe().1,
        a,
        b,
        result,
        chunk_count: placed.len(),
        chunks: placed.take(MAX_LISTED).collect(),
        sample_count: samples.len(),
        samples: samples.into_iter().take(MAX_LISTED).collect(),
    }
}

impl Difference {
    pub(crate) fn is_same(&self) -> bool {
        self.verdict == "same"
    }

    /// Whether they are the same as far as they go, but neither reached the end of its log.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.verdict == "incomplete"
    }

    /// Whether it is the same only for want of anything to compare.
    pub(crate) fn is_empty(&self) -> bool {
        self.is_same() && self.results == 0 && self.a.digest.is_none()
    }

    pub(crate) fn json(&self) -> String {
        to_json(self) + "\n"
    }

    pub(crate) fn text(&self) -> String {
        let mut rows = Rows::default();
        rows.line(match &self.parting {
            Some(Parting { frame, stage, what, .. }) => {
                format!("the replays first differ in frame {frame}, at {}, in the {what}", stage.in_words())
            }
            None if self.is_same() => {
                format!("the replays are the same at every step, in {}", count(self.results, "result"))
            }
            None if self.is_incomplete() => {
                "the replays are the same so far, but stopped before the end".to_owned()
            }
            None => "the replays end differently, though no single step differs".to_owned(),
        });
        let moments = self.parting.as_ref().map(|parting| [&parting.a, &parting.b]);
        for (side, (label, ending)) in [("A", &self.a), ("B", &self.b)].into_iter().enumerate() {
            let at = moments.map(|moments| {
                moments[side].as_ref().map_or(", which has ended".to_owned(), |Moment { line, op }| {
                    format!(", at the `{op}` of line {line}")
                })
            });
            rows.row(label, format!("{}{}", ending.title, at.unwrap_or_default()));
            if let Some(crash) = &ending.crash {
                rows.row("", format!("it crashed {crash}"));
            }
            ending.gaps.iter().for_each(|gap| rows.row("", format!("line {}: {}", gap.line, gap.message)));
        }
        if let Some(parting) = &self.parting {
            let absent = if parting.samples.is_empty() { "none" } else { "unchanged" };
            let said = |result: &Option<String>| {
                result.as_deref().map_or(absent, |text| &text[..text.floor_char_boundary(300)]).to_owned()
            };
            if let Some(Pair { a, b }) = &parting.result {
                rows.row("A gave", said(a));
                rows.row("B gave", said(b));
            }
            for (noun, total, listed) in [
                ("chunk", parting.chunk_count, &parting.chunks),
                ("sample", parting.sample_count, &parting.samples),
            ] {
                if total > 0 {
                    rows.row("differing", count(total as u64, noun));
                }
                for Placed { at, results: Pair { a, b } } in listed.iter().take(MAX_SHOWN) {
                    let both = (a != b).then(|| format!(": A {}; B {}", said(a), said(b)));
                    rows.row("", format!("{at:?}{}", both.unwrap_or_default()));
                }
                if total > MAX_SHOWN {
                    rows.row("", format!("and {} more", total - MAX_SHOWN));
                }
            }
        }
        if let Some((a, b)) = self.a.digest.zip(self.b.digest) {
            let [fields, meshes] = [a.field == b.field, a.mesh == b.mesh]
                .map(|same| if same { "the same" } else { "different" });
            rows.row("finally", format!("the fields are {fields}, and the meshes {meshes}"));
        }
        rows.text
    }
}
