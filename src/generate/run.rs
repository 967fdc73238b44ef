//! Operations that belong together, and the steps that such runs share.

use super::{dice::Dice, op_generator::OpGenerator};
use crate::{
    log::{Frame, Op},
    space::{Cell, Region},
};

/// Operations in the making. Each is rolled after those before it have been noted.
pub(super) struct Run<'a> {
    pub op_generator: &'a mut OpGenerator,
    pub allows: &'a dyn Fn(&Op) -> bool,
    pub ops: Vec<Op>,
}

impl Run<'_> {
    /// Passes over one that is ruled out.
    pub(super) fn push(&mut self, op: impl Into<Op>) {
        let op = op.into();
        if self.takes(&op) {
            self.op_generator.note(&op);
            self.ops.push(op);
        }
    }

    pub(super) fn takes(&self, op: &Op) -> bool {
        (self.allows)(op) && self.op_generator.can_send(op)
    }

    /// Leaves the work of the last operation not begun, in flight, or done.
    pub(super) fn some_work(&mut self, dice: &mut Dice<'_>) {
        match dice.under(4) {
            0 => {}
            1 => self.push(Op::Settle),
            _ => {
                let frame = Frame::default().chunks(dice.pick(&[64, 1])).delay(dice.pick(&[2, 1, 0]));
                self.push(if dice.one_in(3) { frame.upload(100) } else { frame })
            }
        }
    }

    pub(super) fn chunk(&self, cell: Cell) -> Region {
        let grid = self.op_generator.setup.grid();
        self.op_generator.with_margin(grid.cells(grid.chunk_of(cell)))
    }

    /// Has the chunks of some cells written out and read back.
    pub(super) fn store(&mut self, cells: Region, dice: &mut Dice<'_>) {
        self.some_work(dice);
        let (reopens, unloads) = dice.pick(&[(true, false), (false, true), (true, true)]);
        if reopens {
            self.push(Op::Reopen);
        }
        if unloads || !(self.allows)(&Op::Reopen) {
            self.push(Op::Unload(cells));
            self.push(Op::Load(self.op_generator.with_margin(cells)));
        }
    }
}
