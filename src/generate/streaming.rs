//! Views and tools, and runs of operations that aim at the moments at which engines lose work.

use super::{dice::Dice, edits::opposite, op_generator::OpGenerator, run::Run};
use crate::{
    log::{Camera, Frame, Op, Tool, View},
    space::{Cell, Position, Region},
};

impl Run<'_> {
    /// A few operations that belong together, and a `settle` to show what came of them.
    pub(super) fn moment(&mut self, dice: &mut Dice<'_>) {
        match dice.under(7) {
            0 if (self.allows)(&Op::Crash) => self.crash(dice),
            1 if (self.allows)(&View::new(0.0, 0.0).into()) => self.away_and_back(dice),
            0 | 2 | 3 => self.unload_and_return(dice),
            4 => self.slow_change(dice),
            5 => self.undo_what_is_stored(dice),
            _ => self.late_neighbour(dice),
        }
        self.some_work(dice);
        self.push(Op::Settle);
    }

    /// Gives its place.
    pub(super) fn edit(&mut self, dice: &mut Dice<'_>) -> Cell {
        let op = self.op_generator.op(self.op_generator.edit_kind(dice), dice);
        let place = op.place().and_then(Position::cell).filter(|cell| cell.in_world());
        self.push(op);
        place.unwrap_or(self.op_generator.home)
    }

    /// An edit and some of its work, or several on one spot that each have work in flight. Gives their place.
    fn edits_at_work(&mut self, dice: &mut Dice<'_>) -> Cell {
        let cell = self.edit(dice);
        let mut edit = self.ops.last().and_then(Op::edit);
        for _ in 0..dice.pick(&[0, 0, 1, 2]) {
            self.push(Frame::default().chunks(64).delay(dice.between(2, 6).unsigned_abs()));
            edit = edit.map(opposite);
            self.push(edit.map_or(Op::Mark(cell.into()), Op::from));
        }
        self.some_work(dice);
        cell
    }

    fn unload_and_return(&mut self, dice: &mut Dice<'_>) {
        let cell = self.edits_at_work(dice);
        // What is drawn at the edge of what is loaded may be the neighbour's, so a stray mesh shows only further out.
        let reach = dice.pick(&[0, 4, 8]);
        self.push(Op::Unload(Region::from(cell).grown(reach, reach)));
        self.some_work(dice);
        if reach == 0 || dice.one_in(3) {
            self.push(Op::Load(self.chunk(cell)));
        }
    }

    /// A change to what has settled, and frames that do not finish it.
    fn slow_change(&mut self, dice: &mut Dice<'_>) {
        self.push(Op::Settle);
        self.edit(dice);
        let frame = Frame::default().chunks(dice.pick(&[64, 1]));
        self.push(if dice.one_in(2) { frame.upload(100) } else { frame.delay(1) });
    }

    fn crash(&mut self, dice: &mut Dice<'_>) {
        let mut cell = self.edits_at_work(dice);
        self.push(if dice.one_in(4) { Op::Reopen } else { Op::Save });
        if dice.one_in(2) {
            cell = self.edit(dice);
            self.some_work(dice);
            if dice.one_in(2) {
                self.push(Op::Save);
            }
        }
        self.push(Op::Crash);
        let reach = self.op_generator.chunk().min(4);
        self.push(Op::Load(self.op_generator.with_margin(Region::from(cell).grown(reach, reach))));
    }

    /// An edit is stored, taken back, and stored again.
    fn undo_what_is_stored(&mut self, dice: &mut Dice<'_>) {
        let cell = self.edit(dice);
        self.store(cell.into(), dice);
        self.push(if dice.one_in(4) { Op::Clear } else { Op::Undo });
        self.store(cell.into(), dice);
    }

    /// An edit beside what is not loaded, and then that neighbour, from any side.
    fn late_neighbour(&mut self, dice: &mut Dice<'_>) {
        let (grid, cell) = (
            self.op_generator.setup.grid(),
            self.op_generator.spot(dice).cell().unwrap_or(self.op_generator.home),
        );
        let (axis, is_above) = (dice.index(3), dice.one_in(2));
        let (own, mut near) = (grid.cells(grid.chunk_of(cell)), cell);
        near.0[axis] = if is_above { own.max.0[axis] } else { own.min.0[axis] };
        let mut beyond = near;
        beyond.0[axis] = near.0[axis].saturating_add(if is_above { 1 } else { -1 });
        self.push(Op::Unload(beyond.into()));
        self.push(Op::Load(self.chunk(near)));
        self.some_work(dice);
        if let Op::Block(mut block) = self.op_generator.block(dice) {
            block.cell = if dice.one_in(4) { beyond } else { near };
            self.push(block);
            self.some_work(dice);
        }
        self.push(Op::Load(self.chunk(beyond)));
    }

    /// The camera goes across the radius or jumps, and comes back.
    fn away_and_back(&mut self, dice: &mut Dice<'_>) {
        let (view, home) = (self.op_generator.view(dice), Position::from(self.op_generator.home));
        self.push(Camera::new(home));
        self.push(view);
        self.push(Op::Settle);
        self.edit(dice);
        let (chunk, axis, sign) = (self.op_generator.chunk() as f64, dice.pick(&[0, 2, 1]), dice.sign());
        for _ in 0..dice.pick(&[1, 1, 2]) {
            self.some_work(dice);
            let mut step = [0.0; 3];
            step[axis] = sign * dice.pick(&[view.keep + 2.0 * chunk, chunk, view.radius, 4.0 * view.keep]);
            self.push(Camera::new(home.plus(step)));
            self.some_work(dice);
            if !dice.one_in(4) {
                self.push(Camera::new(home));
            }
        }
    }
}

impl OpGenerator {
    /// With the chunks around it that an engine waits for.
    pub(super) fn with_margin(&self, region: Region) -> Region {
        let reach = i64::from(self.style.declared.margin) * self.chunk();
        if region.is_empty() { region } else { region.grown(reach, reach) }
    }

    /// A radius of under 1.74 chunks need hold no chunk whole.
    pub(super) fn view(&self, dice: &mut Dice<'_>) -> View {
        let (chunk, margin) = (self.chunk() as f64, f64::from(self.style.declared.margin));
        let chunks = match self.chunk() {
            _ if dice.one_in(6) => return View::new(0.0, 0.0),
            ..=8 => dice.pick(&[2.0, 1.75, 2.5]) + 1.75 * margin,
            9..=16 => 1.75,
            _ => 0.25,
        };
        let radius = self.spoil(chunks * chunk, dice);
        View::new(radius.clamp(-1.0, chunks * chunk), chunks * chunk + dice.pick(&[chunk, 0.0, chunk / 2.0]))
    }

    pub(super) fn tool(&self, dice: &mut Dice<'_>) -> Tool {
        let (tools, at) = (&self.style.declared.tools, self.spot(dice).cell().unwrap_or(self.home));
        match tools.get(dice.index(tools.len().max(1))) {
            Some(tool) => Tool::new(&tool.name, at, tool.reach),
            None => Tool::new("tool", at, 1),
        }
    }
}
