//! Runs of operations that take one count or size past a power of two, and then use what they have made.
//!
//! Engines have caps: an array of so many results, a counter of 8 bits, a history of so many steps. A log of thirty
//! small operations meets none of them.

mod after;
mod large;
mod many;
mod scale;

use super::{Kind, dice::Dice, kinds::Burst, run::Run};
use crate::{
    admit,
    log::{Op, View},
    space::{Cell, Region},
};

impl Run<'_> {
    pub(super) fn burst(&mut self, burst: Burst, dice: &mut Dice<'_>) {
        if self.op_generator.has_view() {
            self.push(View::new(0.0, 0.0));
        }
        // So that what follows is counted from nothing pending.
        self.push(Op::Settle);
        let first = self.ops.len();
        match burst {
            Burst::Edits => self.many_edits(dice),
            Burst::Chunks => self.many_chunks(dice),
            Burst::Leaves => self.many_leaves(dice),
            Burst::Repeats => self.many_repeats(dice),
            Burst::Size => self.large_operations(dice),
            Burst::Surface => self.rough_chunk(dice),
        }
        if burst == Burst::Surface && self.op_generator.chunk() > 16 {
            // Every query would meet that whole mesh again.
            self.op_generator.style.looks.clear();
            return;
        }
        self.use_what_was_made(first, dice);
    }

    fn allowed(&self, kinds: &[Kind], dice: &mut Dice<'_>) -> Option<Kind> {
        let allowed = &self.op_generator.style.allowed;
        let kinds = Vec::from_iter(kinds.iter().copied().filter(|kind| allowed.contains(kind)));
        (!kinds.is_empty()).then(|| dice.pick(&kinds))
    }

    /// The chunk at home, which holds the ground if that is near.
    fn home_chunk(&self) -> Region {
        let grid = self.op_generator.setup.grid();
        grid.cells(grid.chunk_of(self.op_generator.home))
    }

    /// An operation of that kind that is not refused for its numbers, moved to `cell`.
    fn sound(&self, kind: Kind, cell: Cell, dice: &mut Dice<'_>) -> Option<Op> {
        (0..8).find_map(|_| {
            let op = self.op_generator.op(kind, dice);
            let op = op.shifted(cell.minus(op.place()?.cell()?));
            admit::bounds(&op).is_some_and(|cells| (1..=8000).contains(&cells.volume())).then_some(op)
        })
    }

    fn make_solid(&mut self, cells: Region) {
        if let Some(op) = self.op_generator.solid_box(cells).into_iter().find(|op| self.takes(op)) {
            self.push(op);
        }
    }
}
