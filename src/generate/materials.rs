//! The edits that a game of cubes makes.

use super::{
    dice::Dice,
    op_generator::{OpGenerator, recall},
};
use crate::{
    log::{AIR, Base, Block, Fill, Kind, MaterialList, MaterialName, Mode, Op},
    space::{Cell, Region},
};

impl OpGenerator {
    /// The materials that an edit may name.
    pub(super) fn material_names(&self) -> Vec<MaterialName> {
        let all =
            self.setup.header().materials.iter().flatten().filter(|_| self.style.declared.has_materials());
        all.map(|material| material.name.as_str().into()).collect()
    }

    /// A material, if the world has any to choose from.
    pub(super) fn material(&self, dice: &mut Dice<'_>) -> Option<MaterialName> {
        let all = self.setup.header().materials.as_ref().filter(|_| self.style.declared.has_materials())?;
        let earlier = recall(&self.edits, dice).and_then(|(edit, _)| (*edit)?.material());
        let at = match dice.under(4) {
            1.. if let Some(favourite) = self.style.favourite.filter(|_| !dice.one_in(4)) => {
                favourite % all.len()
            }
            0 if let Some(name) = earlier.filter(|name| &**name != AIR) => return Some(name),
            1 => all.len() - 1 - dice.index(all.len().min(3)),
            2 => dice.index(all.len().min(4)),
            _ => dice.index(all.len()),
        };
        Some(all[at].name.as_str().into())
    }

    /// In a world of cubes, often one beside an earlier edit, as a player builds and digs.
    fn next_cell(&self, dice: &mut Dice<'_>) -> Cell {
        let builds = self.setup.header().is_cubes() && dice.one_in(2);
        let Some(earlier) = builds.then(|| recall(&self.edits, dice)?.1.cell()).flatten() else {
            return self.cell(dice);
        };
        let mut step = [0; 3];
        step[dice.index(3)] = dice.pick(&[1, -1]);
        if dice.one_in(4) {
            step[dice.index(3)] = dice.pick(&[1, -1]);
        }
        earlier.plus(step)
    }

    pub(super) fn block(&self, dice: &mut Dice<'_>) -> Op {
        let block = Block::new(self.next_cell(dice), !dice.one_in(2));
        Block { material: self.material(dice).filter(|_| block.solid), ..block }.into()
    }

    pub(super) fn fill(&self, dice: &mut Dice<'_>) -> Op {
        let (grid, cell) = (self.setup.grid(), self.next_cell(dice));
        let mut cells = match dice.under(8) {
            0..3 => Region::new(cell, cell.plus(dice.each(|dice| dice.between(0, 3)))),
            3..6 => grid.cells(grid.chunk_of(cell)),
            6 => grid.cells(grid.chunk_of(cell)).grown(dice.between(0, 1), dice.between(0, 1)),
            _ => self.region(dice),
        };
        if dice.one_in(3) {
            // A wall or a floor.
            let axis = dice.index(3);
            (cells.min.0[axis], cells.max.0[axis]) = (cell.0[axis], cell.0[axis]);
        }
        let material = if dice.one_in(3) { Some(AIR.into()) } else { self.material(dice) };
        Fill { material, ..Fill::new(cells.min, cells.max) }.into()
    }

    /// Those of a `base` or a `write`, with materials if the world has any.
    pub(super) fn samples(&self, dice: &mut Dice<'_>) -> Base {
        let plain = self.densities(dice);
        // A game with no `add` may keep one number for each cube, and so no material under its air.
        let declared = &self.style.declared;
        let adds = declared.modes.contains(&Mode::Add)
            && [Kind::Sphere, Kind::Box, Kind::Capsule].into_iter().any(|kind| declared.takes(kind));
        let has_densities = adds || !self.style.cubes;
        let Some(one) = self.material(dice).filter(|_| !dice.one_in(4) || !has_densities) else {
            return plain;
        };
        let (other, odds) = (self.material(dice).unwrap_or(one), dice.pick(&[2, 8]));
        let name = |density: &f64| match dice.one_in(odds) {
            true => &*other,
            false if *density > 0.0 => &*one,
            false => AIR,
        };
        let material: MaterialList = plain.density.iter().map(name).collect();
        if dice.one_in(2) && has_densities {
            plain.material(material)
        } else {
            Base::of_materials(plain.min, plain.size, material)
        }
    }
}
