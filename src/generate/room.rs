//! A closed room whose door opens, for an engine with light or another list that spreads through air.
//!
//! In the open, such a list finds a way round any one block, so an edit seldom changes it far from its own place.

use super::{dice::Dice, run::Run};
use crate::{
    log::{AIR, Block, Fill, Op},
    space::Region,
};

impl Run<'_> {
    /// The room is one cell at a chunk's face, and its door lies in the next chunk.
    pub(super) fn room(&mut self, dice: &mut Dice<'_>) {
        let generator = &*self.op_generator;
        let grid = generator.setup.grid();
        let Some(mut inside) = generator.spot(dice).cell().filter(|cell| cell.in_world()) else { return };
        let (own, axis, step) = (grid.cells(grid.chunk_of(inside)), dice.index(3), dice.pick(&[1, -1]));
        inside.0[axis] = if step > 0 { own.max.0[axis] } else { own.min.0[axis] };
        let mut door = inside;
        door.0[axis] += step;
        let (wall, content) = (generator.material_names().first().copied(), generator.material(dice));
        let around = |reach: i64| Region::from(inside).grown(reach, reach);
        let fill = |cells: Region| Fill::new(cells.min, cells.max);

        self.push(Op::Load(generator.with_margin(around(grid.size() / 2))));
        self.push(Fill { material: Some(AIR.into()), ..fill(around(grid.size() / 2)) });
        self.push(Fill { material: wall, ..fill(around(1)) });
        self.push(Block { material: content, ..Block::new(inside, true) });
        self.push(Op::Settle);
        self.push(Block::new(door, false));
        self.push(Op::Settle);
        if dice.one_in(2) {
            self.push(Block { material: wall, ..Block::new(door, true) });
            self.push(Op::Settle);
        }
    }
}
