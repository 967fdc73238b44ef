//! Which samples each step shows.

use crate::{
    admit,
    log::{FieldOp, Op},
    report::page::view_model::Slice,
    space::Region,
};

#[derive(Default)]
pub(super) struct Slices {
    /// The bounds of each active edit, for an `undo` to be shown where it happens.
    active: Vec<Option<Region>>,
    /// The samples that were shown last.
    pub shown: Option<Region>,
    /// Whether they may have changed since.
    pub is_stale: bool,
}

impl Slices {
    /// Follows an operation that the field has accepted.
    pub(super) fn follow(&mut self, op: FieldOp<'_>) {
        op.track(&mut self.active, |edit| admit::edit(&edit.form()).ok().flatten());
        self.is_stale = true;
    }

    /// The bounds of the edit that an operation is about to take back.
    pub(super) fn undone_by(&self, op: &Op) -> Option<Region> {
        self.active.last().copied().flatten().filter(|_| *op == Op::Undo)
    }

    /// The samples that show what an operation changes or reads.
    #[expect(clippy::wildcard_enum_match_arm, reason = "over operations")]
    pub(super) fn of(&self, op: &Op) -> Option<Region> {
        match op {
            Op::Probe(probe) => probe.cell.in_world().then(|| Slice::around(probe.cell, 0)),
            Op::Undo => self.undone_by(op).map(Slice::through),
            Op::Clear | Op::Reopen | Op::Unload(_) | Op::Load(_) | Op::Custom(_) => self.shown,
            _ => admit::bounds(op).filter(|_| op.field_op().is_some()).map(Slice::through),
        }
    }
}
