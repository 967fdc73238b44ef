//! `field`, `round-trip`, `generation` and `durability`, of a whole engine: each cell that it shows, and each `probe` and
//! `evaluate`, holds what the edits put there. A wrong cell is blamed on the last thing that happened to it.
//!
//! Terrain with no formula is learned from a fresh instance. An engine may hold only one world at a time, so that comes
//! after the log, and so does the judging.

mod blame;
mod judge;

use std::collections::BTreeSet;

use self::{
    blame::Streamed,
    judge::{Entry, Judge},
};
use super::{again, streaming};
use crate::{
    check::{Invariant, prelude::*},
    oracle::voxels::has_formula,
};

/// The most cells in the looks that wait to be judged.
const MAX_WAITING: u128 = 1 << 24;
/// Up to so many, a fresh instance loads its chunks one by one, and settles after each.
const FEW_CHUNKS: usize = 128;

#[derive(Default)]
pub(crate) struct Voxels {
    judge: Option<Judge>,
    waiting: Vec<(LogPosition, Entry)>,
    waiting_cells: u128,
    /// Those in which the terrain must be learned.
    chunks: BTreeSet<Chunk>,
    in_view: BTreeSet<Chunk>,
}

fn judge_loaded(look: &Look, cx: &mut Context<'_>) {
    let grid = cx.setup.grid();
    if let Some(cell) =
        look.patches.iter().filter(|_| look.view.is_none()).find_map(|patch| streaming::missing(patch, grid))
    {
        let finding = Finding::new(Code::FieldUnloaded, Place::Cell(cell), "loaded", "not loaded");
        cx.out.judge_as(Invariant::Field, Some(finding.symptom(Symptom::Downstream)));
    }
    if look.is_partial {
        cx.out.sampled(PARTIAL_LOOK);
    }
}

impl Voxels {
    /// The engine is taken to keep what the reference beside it does.
    fn streamed(&mut self, op: &Op, cx: &Context<'_>) -> Option<Streamed> {
        if cx.mirror.whole.view.is_none() {
            self.in_view.clear();
            return None;
        } else if !matches!(op, Op::View(_) | Op::Camera(_)) {
            return None;
        }
        let before = std::mem::replace(&mut self.in_view, cx.state.loaded.iter().copied().collect());
        let (entered, left) = (&self.in_view - &before, &before - &self.in_view);
        Some(Streamed { entered: Vec::from_iter(entered), left: Vec::from_iter(left) })
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn entry(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Option<Entry> {
        let entry = match *event {
            Event::Looked(look) if look.is_settled() => {
                judge_loaded(look, cx);
                Entry::Looked(look.clone())
            }
            Event::Answered { answer, right, .. } if right.refusal().or(answer.refusal()).is_some() => {
                return None;
            }
            Event::Answered { op, answer, .. } if op.class() == Class::FieldQuery => {
                if answer.fields().all(|field| !["density", "offset", "solid", MATERIAL].contains(&field)) {
                    cx.out.sampled(UNANSWERED);
                    return None;
                }
                Entry::Asked((op.clone(), answer.clone()).into())
            }
            Event::Answered { op, .. } if !op.is_query() => {
                let Mirror { changed, look, .. } = cx.mirror;
                let bounds = cx.mirror.legal_bounds();
                let result = look.clone().filter(|look| look.occasion == Occasion::Tool);
                return Some(Entry::Ran {
                    op: op.clone().into(),
                    bounds,
                    changed: changed.clone(),
                    result,
                    streamed: self.streamed(op, cx),
                });
            }
            _ => return None,
        };
        let obstacles = [(cx.mirror.customized, AFTER_CUSTOM), (cx.mirror.whole.is_unknown, AFTER_CRASH)];
        if let Some((_, why)) = obstacles.into_iter().find(|(met, _)| *met) {
            cx.out.sampled(why);
            return None;
        }
        Some(entry)
    }

    fn wait(&mut self, entry: Entry, cx: &mut Context<'_>) {
        if let Entry::Looked(look) = &entry {
            let grid = cx.setup.grid();
            self.waiting_cells += look.patches.iter().map(|patch| patch.read.volume()).sum::<u128>();
            if self.waiting_cells > MAX_WAITING && look.occasion != Occasion::End {
                return cx.out.sampled(
                    "settles in a long log on terrain with no formula, which is checked at \
                         the end of the log",
                );
            }
            for patch in &look.patches {
                self.chunks.extend(
                    grid.chunks(patch.cells)
                        .filter(|chunk| patch.places(grid.cells(*chunk)).any(|(_, at)| patch.inside[at])),
                );
            }
        }
        self.waiting.push((cx.out.at, entry));
    }

    fn learn(&self, judge: &mut Judge, cx: &mut RerunContext<'_>) -> Called<()> {
        let (declared, grid, line) = (cx.engine.declaration(), cx.setup.grid(), cx.out.at.line);
        let Some(end) =
            cx.mirror.end.as_ref().filter(|_| declared.takes(Kind::Load) && !self.chunks.is_empty())
        else {
            return Ok(());
        };
        let margin = i64::from(declared.margin) * grid.size();
        let chunks = BTreeSet::from_iter(
            self.chunks.iter().flat_map(|chunk| grid.chunks(grid.cells(*chunk).grown(margin, margin))),
        );
        let is_few = chunks.len() <= FEW_CHUNKS;
        let loads = again::rows(&chunks, if is_few { 1 } else { 32 }, cx).into_iter().map(Op::Load);
        let log =
            loads.flat_map(|load| [load].into_iter().chain(is_few.then_some(Op::Settle))).chain([Op::Settle]);
        let (how, log) = ("in a fresh instance that only loads", log.map(|op| (line, op)));
        if let Some((_, look)) = again::start(cx.setup, how, log, &end.regions(), cx)? {
            look.patches.iter().for_each(|patch| judge.model.learn(patch));
        }
        Ok(())
    }
}

impl Check for Voxels {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let Some(entry) = self.entry(event, cx) else { return Ok(()) };
        if cx.mirror.shows.voxels && !has_formula(cx.setup) {
            self.wait(entry, cx);
            return Ok(());
        }
        self.judge.get_or_insert_with(|| Judge::new(cx.setup, cx.declared())).take(&entry, cx.out)
    }

    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let mut judge = Judge::new(cx.setup, cx.engine.declaration());
        self.learn(&mut judge, cx)?;
        self.waiting.drain(..).try_for_each(|(at, entry)| {
            cx.out.at = at;
            judge.take(&entry, cx.out)
        })
    }
}
