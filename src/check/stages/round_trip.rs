//! `round-trip`: bit for bit, `undo` restores the samples from before its edit, `clear` leaves the terrain,
//! and `reopen` and `unload` then `load` change nothing.
//!
//! It does not judge an undo across a `base` that overlaps the edit, which leaves no earlier state to return
//! to; `field` does. Of many reopens in a long log, some are judged only where the field has changed since the one before.
//! Refunds are `refusal`'s, and the meshes of reloaded chunks are `freshness`'s.
//!
//! Catches `diff-undo-region`, `diff-unload-loses-edits`, `diff-clear-keeps-cache`, `diff-undo-keeps-material` and
//! `diff-reopen-renumbers-materials`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::{check::prelude::*, oracle::field::BLOCKS};

/// The newest edits keep their samples, to name the one that is wrong. Older and larger ones keep hashes.
const DETAILED_EDITS: usize = 64;
const DETAILED_SAMPLES: usize = 1 << 16;
/// What reading a block across a `reopen` takes from the budget. Each block of an edit earns as much.
const BLOCK_COST: usize = 16;

/// The parts of one edit, as they were before it.
#[derive(Default)]
struct Before {
    hashes: BTreeMap<Region, u64>,
    samples: Option<Samples>,
}

/// What the changes of the running operation mean.
#[derive(Default)]
enum Doing {
    #[default]
    Nothing,
    Editing,
    Undoing(Before),
    Clearing,
}

#[derive(Default)]
pub(crate) struct RoundTrip {
    doing: Doing,
    history: Vec<Before>,
    /// A field that gets the bases and never an edit, and how many bases it has.
    unedited: Option<(Box<dyn calls::FieldCalls>, usize)>,
    touched: FxHashSet<Chunk>,
    /// Blocks that must not change: across this `reopen`, and until they are loaded again.
    held: Vec<Samples>,
    away: BTreeMap<Chunk, Samples>,
    budget: ScanBudget,
    /// How many of the active edits, and of the bases, have been through a `reopen`.
    reopened_edits: usize,
    reopened_bases: usize,
    /// The blocks of every edit and base so far, added up.
    reached: usize,
    reopen_budget: ScanBudget,
}

fn read_blocks(blocks: impl Iterator<Item = Chunk>, cx: &mut Context<'_>) -> Called<Vec<Samples>> {
    let blocks = BTreeSet::from_iter(blocks).into_iter();
    blocks.map(|block| cx.stages.field.samples(BLOCKS.cells(block))).collect()
}

/// One finding stands for all the blocks that changed, and reaches them all.
fn judge_unchanged(code: Code, held: &[Samples], cx: &mut Context<'_>) -> Called<()> {
    let mut first: Option<Finding> = None;
    for before in held {
        if let Some(finding) =
            first_difference(code, before, &cx.stages.field.samples(before.region())?, cx.setup.palette())
        {
            let first = first.get_or_insert(finding);
            first.region = first.region.map(|region| region.hull(&before.region()));
        }
    }
    if held.is_empty() { Ok(()) } else { cx.out.conclude(first) }
}

impl RoundTrip {
    fn hold_for_reopen(&mut self, cx: &mut Context<'_>) -> Called<()> {
        let (edits, bases) = (&cx.mirror.edits, &cx.mirror.bases);
        let mut new_edits = &edits[std::mem::replace(&mut self.reopened_edits, edits.len())..];
        let mut new_bases = &bases[std::mem::replace(&mut self.reopened_bases, bases.len())..];
        let is_all_new = (new_edits.len(), new_bases.len()) == (edits.len(), bases.len());
        if is_all_new || self.reopen_budget.spend(BLOCK_COST * self.touched.len() + self.reached / 4) {
            (new_edits, new_bases) = (edits, bases);
        } else {
            cx.out.sampled("reopens that were checked only on what was edited since the previous reopen");
        }
        let reached = new_edits.iter().filter_map(|(_, bounds)| *bounds);
        let reached = reached.chain(new_bases.iter().map(|(_, bounds)| *bounds));
        self.held = read_blocks(reached.flat_map(|bounds| BLOCKS.chunks(bounds)), cx)?;
        Ok(())
    }

    fn decided(&mut self, op: FieldOp<'_>, cx: &mut Context<'_>) {
        for block in cx.mirror.legal_bounds().into_iter().flat_map(|bounds| BLOCKS.chunks(bounds)) {
            self.touched.insert(block);
            self.reached += 1;
            self.reopen_budget.add(BLOCK_COST);
        }
        self.reopened_edits = self.reopened_edits.min(cx.mirror.edits.len());
        self.budget.add(64);
        self.doing = match op {
            FieldOp::Undo => self.history.pop().map_or(Doing::Nothing, Doing::Undoing),
            FieldOp::Clear => {
                self.history.clear();
                Doing::Clearing
            }
            FieldOp::Base(_) => {
                let (bounds, affordable) = (cx.mirror.legal_bounds(), self.budget.spend(self.history.len()));
                let overlaps =
                    |part: &Region| bounds.is_some_and(|bounds| !part.intersection(&bounds).is_empty());
                // Without the budget to look at each edit, all are forgotten.
                if !affordable {
                    cx.out.sampled(
                        "`base` operations after which the undo of any earlier edit is left to `field`",
                    );
                    self.history.clear();
                }
                for before in self.history.iter_mut().filter(|before| before.hashes.keys().any(overlaps)) {
                    *before = Before::default();
                }
                Doing::Nothing
            }
            FieldOp::Edit(_) => {
                self.history.push(Before::default());
                if let Some(older) = self.history.iter_mut().nth_back(DETAILED_EDITS) {
                    older.samples = None;
                }
                Doing::Editing
            }
            FieldOp::Limits(_) => Doing::Nothing,
        };
    }

    fn compared(&mut self, change: &Change<'_>, cx: &mut Context<'_>) -> Called<()> {
        let region = change.after.region();
        if !self.away.is_empty() {
            BLOCKS.chunks(region).for_each(|block| _ = self.away.remove(&block));
        }
        match (&self.doing, self.history.last_mut()) {
            (Doing::Editing, Some(before)) => {
                before.samples =
                    (change.before.values().len() <= DETAILED_SAMPLES).then(|| change.before.clone());
                before.hashes.insert(region, change.before.fingerprint());
            }
            (Doing::Undoing(before), _) => {
                let Some(&right) = before.hashes.get(&region) else {
                    return cx.out.skip("an undo across a `base` is left to `field`");
                };
                let kept = before.samples.as_ref().filter(|samples| samples.region() == region);
                let exact = kept.and_then(|samples| {
                    first_difference(Code::RoundTripUndo, samples, change.after, cx.setup.palette())
                });
                let [expected, actual] = [right, change.after.fingerprint()]
                    .map(|hash| format!("samples with the hash {hash:016x}"));
                let rough = (expected != actual)
                    .then(|| Finding::new(Code::RoundTripUndo, Place::Region(region), expected, actual));
                cx.out.judge(exact.or(rough));
            }
            (Doing::Clearing, _) => {
                let (field, bases) = match &mut self.unedited {
                    Some(unedited) => unedited,
                    none => none.insert(((cx.engine.field)(cx.setup)?, 0)),
                };
                cx.mirror.bases[*bases..].iter().try_for_each(|(base, _)| field.base(base).map(drop))?;
                *bases = cx.mirror.bases.len();
                cx.out.judge(first_difference(
                    Code::RoundTripClear,
                    &field.samples(region)?,
                    change.after,
                    cx.setup.palette(),
                ));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Check for RoundTrip {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let grid = cx.setup.grid();
        let blocks_of = |chunk: &Chunk| BLOCKS.chunks(grid.cells(*chunk));
        match *event {
            Event::Began(Op::Reopen) => self.hold_for_reopen(cx)?,
            Event::Reopened(Ok(())) => {
                judge_unchanged(Code::RoundTripReopen, &std::mem::take(&mut self.held), cx)?
            }
            Event::Reopened(Err(error)) => {
                let place = Place::Op("reopen");
                cx.out.judge(Some(Finding::new(Code::RoundTripUnreadable, place, "the same field", error)));
            }
            Event::Covered { chunks: Ok(chunks), .. } if cx.out.at.op == "unload" => {
                let leaving = chunks.iter().filter(|chunk| cx.state.loaded.contains(chunk));
                let blocks = leaving.flat_map(blocks_of).filter(|block| self.touched.contains(block));
                self.held = read_blocks(blocks, cx)?;
            }
            Event::Unloaded(_) => {
                judge_unchanged(Code::RoundTripUnload, &self.held, cx)?;
                let held =
                    self.held.drain(..).map(|samples| (BLOCKS.chunk_of(samples.region().min), samples));
                self.away.extend(held);
            }
            Event::Loaded(chunks) if !self.away.is_empty() => {
                let back = chunks.iter().flat_map(blocks_of).filter_map(|block| self.away.remove(&block));
                judge_unchanged(Code::RoundTripReload, &Vec::from_iter(back), cx)?;
            }
            Event::Decided { op, verdict: Ok(()) } => self.decided(op, cx),
            Event::Compared { change, .. } => self.compared(change, cx)?,
            _ => {}
        }
        Ok(())
    }
}
