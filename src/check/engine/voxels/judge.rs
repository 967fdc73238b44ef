//! Holding each look and each probe to the model, in the order of the log.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::blame::{Blame, Cause, Streamed};
use crate::{
    check::{Invariant, common::probes::judge_query, prelude::*, run::Findings},
    oracle::voxels::{UNKNOWN_CELL, Verdict, VoxelModel, Wrong, ground, has_formula},
};

pub(super) enum Entry {
    /// An accepted operation, its own bounds, those of all that it can change, and what it has left if it is a tool.
    Ran {
        op: Box<Op>,
        bounds: Option<Region>,
        changed: Vec<Region>,
        result: Option<Arc<Look>>,
        streamed: Option<Streamed>,
    },
    Looked(Arc<Look>),
    Asked(Box<(Op, Answer)>),
}

pub(super) struct Judge {
    setup: Setup,
    pub model: VoxelModel,
    blame: Blame,
}

impl Judge {
    pub(super) fn new(setup: &Setup, declared: &Declaration) -> Self {
        let blame = Blame::new(setup.grid(), !has_formula(setup));
        Self { setup: setup.clone(), model: VoxelModel::new(setup, declared), blame }
    }

    pub(super) fn take(&mut self, entry: &Entry, out: &mut Findings) -> Called<()> {
        match entry {
            Entry::Ran { op, bounds, changed, result, streamed } => {
                self.model.accept(
                    op,
                    *bounds,
                    changed,
                    result.as_ref().and_then(|look| look.patches.first()),
                );
                self.blame.follow(op, out.at, *bounds, changed, streamed.as_ref());
            }
            _ if self.model.is_lost => {
                out.sampled("logs that change a million cells between a save and a `crash`")
            }
            Entry::Looked(look) => look.patches.iter().for_each(|patch| self.judge_patch(patch, out)),
            Entry::Asked(asked) => self.judge_answer(&asked.0, &asked.1, out)?,
        }
        Ok(())
    }

    /// Gives a finding against `field` to the invariant of the last thing that happened to its cell.
    fn blamed(&mut self, mut finding: Finding, cell: Cell) -> Finding {
        let is_own = !has_formula(&self.setup);
        let is_new = is_own && self.blame.is_new(self.setup.grid().chunk_of(cell));
        let is_bare = is_own && self.model.is_bare(cell);
        let last = self.blame.last(cell, is_bare);
        let order = (Code::GenerationOrder, Code::GenerationOrder.summary());
        let violation = &mut finding.violation;
        let (code, message) = match last.map(|last| last.cause) {
            Some(Cause::Terrain | Cause::Unload) if is_bare => order,
            None | Some(Cause::Reopen | Cause::Crash) if is_bare && is_new => order,
            // Terrain that has replaced an edit would not leave most of its effect.
            Some(Cause::Terrain) if [Code::FieldSample, Code::FieldProbe].contains(&violation.code) => {
                (violation.code, &*violation.message)
            }
            None | Some(Cause::Edit) => (violation.code, &*violation.message),
            Some(Cause::Terrain) => (Code::GenerationEdit, Code::GenerationEdit.summary()),
            Some(Cause::Undo) => (Code::RoundTripUndo, "an `undo` did not restore a cell"),
            Some(Cause::Clear) => (Code::RoundTripClear, "a `clear` did not restore the unedited terrain"),
            Some(Cause::Reopen) => (Code::RoundTripReopen, "a cell changed across a `reopen`"),
            Some(Cause::Unload) => {
                (Code::RoundTripReload, "a cell changed when its chunk was unloaded and loaded again")
            }
            Some(Cause::Crash) => (Code::DurabilityLost, Code::DurabilityLost.summary()),
        };
        violation.message = message.to_owned();
        (violation.code, violation.invariant) = (code, code.invariant());
        if code == Code::GenerationOrder {
            violation.expected += ", as in a fresh instance that loaded from the highest chunk down";
            return finding.symptom(Symptom::Downstream);
        }
        let since = last.map_or("no operation has touched it since it was last read".to_owned(), |last| {
            format!("the last operation to touch it was the `{}` on line {}", last.at.op, last.at.line)
        });
        let is_told = last.is_some() || !self.blame.is_new(self.setup.grid().chunk_of(cell));
        finding
            .detail(if is_told { format!("; {since}") } else { String::new() })
            .symptom(Symptom::Downstream)
    }

    fn wrong_cell(&mut self, cell: Cell, wrong: Wrong, [expected, actual]: [String; 2]) -> Finding {
        let code = match wrong {
            Wrong::Solid => Code::FieldSolid,
            Wrong::Material => Code::FieldMaterial,
            Wrong::Density => Code::FieldSample,
        };
        let finding = Finding::new(code, Place::Cell(cell), expected, actual);
        self.blamed(finding.message("a cell does not match the edits"), cell)
    }

    fn judge_patch(&mut self, patch: &Patch, out: &mut Findings) {
        let (grid, is_own) = (self.setup.grid(), !has_formula(&self.setup));
        let (mut findings, mut held, mut free) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        for chunk in grid.chunks(patch.cells) {
            let (mut any, mut all) = (false, true);
            for (cell, at) in patch.places(grid.cells(chunk)) {
                // Near what is not loaded, terrain may not be finished.
                let Some(voxel) = patch.voxel(at).filter(|_| !is_own || patch.inside[at]) else {
                    all = false;
                    continue;
                };
                match self.model.judge(cell, voxel) {
                    Verdict::Right => any = true,
                    Verdict::Free(why) => _ = free.insert(why),
                    Verdict::Wrong(wrong, expected, actual) => {
                        let finding = self.wrong_cell(cell, wrong, [expected, actual]);
                        let first = findings.entry(finding.violation.code).or_insert(finding);
                        first.region = Some(first.region.unwrap_or(cell.into()).hull(&cell.into()));
                    }
                }
            }
            if any {
                held.extend(self.blame.since_seen(chunk).map(|(happening, _)| happening.cause.invariant()));
                held.insert(Invariant::Field);
                if is_own && self.blame.is_new(chunk) {
                    held.insert(Invariant::Generation);
                }
            }
            if all {
                self.blame.see(chunk);
            }
        }
        // Terrain that differs far from any edit explains the cells beside one too.
        let order = findings.remove(&Code::GenerationOrder);
        for finding in order.into_iter().chain(findings.into_values()) {
            held.remove(&finding.violation.invariant);
            out.judge_as(finding.violation.invariant, Some(finding));
        }
        held.into_iter().for_each(|invariant| out.judge_as(invariant, None));
        free.into_iter().for_each(|why| out.sampled(why));
    }

    fn judge_answer(&mut self, op: &Op, answer: &Answer, out: &mut Findings) -> Called<()> {
        let Some(cell) = op.place().and_then(Position::cell) else { return Ok(()) };
        let (palette, is_probe) = (self.setup.palette(), matches!(op, Op::Probe(_)));
        let mut corners =
            Region::from(cell).grown(0, (!is_probe && !self.setup.header().is_cubes()).into()).cells();
        let finding = if corners.all(|corner| self.model.is_plain(corner)) {
            if self.model.is_unknown(cell) {
                return out.skip(UNKNOWN_CELL);
            }
            let finding =
                judge_query(&mut self.model.field, op.operand(), answer, palette, &mut ground(&self.setup))?;
            finding.map(|finding| {
                if is_probe { self.blamed(finding, cell) } else { finding.symptom(Symptom::Downstream) }
            })
        } else {
            let material = answer.material.as_ref().map(|name| palette.number(name).unwrap_or(u16::MAX));
            let solid = answer
                .solid
                .or(answer.density.map(|density| density > 0.0))
                .or(material.map(|number| number != 0));
            let Some(solid) = solid.filter(|_| is_probe) else {
                return out.skip("answers near cells that the edits do not determine");
            };
            match self.model.judge(cell, Voxel { solid, material, density: answer.density }) {
                Verdict::Right => None,
                Verdict::Free(why) => return out.skip(why),
                Verdict::Wrong(wrong, expected, actual) => {
                    Some(self.wrong_cell(cell, wrong, [expected, actual]))
                }
            }
        };
        // An answer cannot tell one terrain from another, unless a fresh instance was read.
        let last = self
            .blame
            .last(cell, false)
            .map(|last| last.cause.invariant())
            .filter(|last| is_probe && *last != Invariant::Generation);
        let invariant = finding.as_ref().map(|finding| finding.violation.invariant);
        if invariant.is_none() && last.is_some_and(|last| last != Invariant::Field) {
            out.judge_as(Invariant::Field, None);
        }
        out.judge_as(invariant.or(last).unwrap_or(Invariant::Field), finding);
        Ok(())
    }
}
