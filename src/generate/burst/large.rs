//! Bursts of a few large operations.

use std::collections::BTreeSet;

use crate::{
    admit,
    generate::{Kind, dice::Dice, kinds::SIZED, run::Run},
    log::{AIR, Base, Edit, Fill, MaterialList, Op, Shape, View},
    space::{Cell, Region, cast},
};

impl Run<'_> {
    /// Of up to three kinds, since what follows costs as much for one.
    pub(super) fn large_operations(&mut self, dice: &mut Dice<'_>) {
        let kinds = BTreeSet::from_iter((0..3).filter_map(|_| self.allowed(&SIZED, dice)));
        let kinds = kinds.iter().filter(|kind| **kind != Kind::View || kinds.len() == 1 || dice.one_in(2));
        Vec::from_iter(kinds).into_iter().for_each(|kind| self.large_operation(*kind, dice));
    }

    fn large_operation(&mut self, kind: Kind, dice: &mut Dice<'_>) {
        let home = self.op_generator.home;
        let small =
            if kind == Kind::View { Some(View::new(1.0, 1.0).into()) } else { self.sound(kind, home, dice) };
        let Some(small) = small else { return };
        let mut long = [false; 3];
        dice.some_axes().for_each(|axis| long[axis] = true);
        let (writer, sign) = (&*self.op_generator, dice.pick(&[1, -1]));
        let price = |length: i64| match stretched(&small, long, sign * length) {
            Some(op) if self.takes(&op) && admit::op(&op, &writer.camera).is_ok() => {
                // It is to be loaded, with or without `autoload`.
                writer.price(&op).max(admit::bounds(&op).map_or(0.0, |cells| writer.price(&Op::Load(cells))))
            }
            _ => f64::INFINITY,
        };
        let Some(op) = stretched(&small, long, sign * writer.priced_count(price, dice)) else { return };
        let cells = admit::bounds(&op).filter(|_| !writer.setup.header().autoload);
        let load = cells.map(|cells| Op::Load(writer.with_margin(cells)));
        load.into_iter().chain([op]).for_each(|op| self.push(op));
    }

    /// Solid and air by turns, which gives a chunk the most surface that it can have.
    pub(super) fn rough_chunk(&mut self, dice: &mut Dice<'_>) {
        let (own, size) = (self.home_chunk(), self.op_generator.chunk());
        let kind = self
            .allowed(&[Kind::Write, Kind::Base], dice)
            .filter(|_| size == 32 || (size < 32 && !dice.one_in(3)));
        if let Some(kind) = kind {
            // A cube has a dozen vertices of its own, and a smooth cell three.
            let cubes = self.op_generator.setup.header().is_cubes();
            let layers = if cubes { size.min(6000 / (size * size) + 1) } else { size.min(24) };
            let cells = Region::new([0; 3], [size - 1, layers - 1, size - 1]);
            let is_solid = |Cell([x, y, z]): Cell| (x + y + z) % 2 == 0;
            let names = self.op_generator.material_names();
            let samples = if names.is_empty() {
                let density = cells.cells().map(|cell| if is_solid(cell) { 8.0 } else { -8.0 });
                Base::new(own.min, [size, layers, size], density.collect())
            } else {
                // An engine may have a mesh for each material.
                let mut turns = names.iter().take(dice.pick(&[1, names.len()])).cycle();
                let name = |cell| is_solid(cell).then(|| turns.next()).flatten().map_or(AIR, |name| &**name);
                Base::of_materials(
                    own.min,
                    [size, layers, size],
                    cells.cells().map(name).collect::<MaterialList>(),
                )
            };
            self.push(if kind == Kind::Write { Op::Write(samples) } else { Op::Base(samples) });
        } else {
            for level in (1..size).step_by(2) {
                let mut sheet = own;
                sheet.min.0[1] = own.min.0[1].saturating_add(level);
                sheet.max.0[1] = sheet.min.0[1];
                self.make_solid(sheet);
            }
        }
        self.push(Op::Load(self.chunk(own.min)));
    }
}

/// The operation with that length along the `long` axes. A negative one runs the other way, where that differs.
fn stretched(small: &Op, long: [bool; 3], length: i64) -> Option<Op> {
    let (radius, along) = (length.abs() as f64, long.map(|long| if long { length } else { 0 }));
    let span = |from: Cell| Region::from(from).hull(&from.plus(along).into());
    if let Some(mut brush) = small.edit().and_then(|edit| edit.brush()) {
        brush.shape = match brush.shape {
            Shape::Sphere { .. } => Shape::Sphere { radius },
            Shape::Box { half } => {
                Shape::Box { half: [0, 1, 2].map(|axis| if long[axis] { radius } else { half[axis] }) }
            }
            Shape::Capsule { to, .. } if long == [true; 3] => Shape::Capsule { to, radius },
            Shape::Capsule { radius, .. } => Shape::Capsule { to: brush.at.plus(along), radius },
        };
        return Some(Edit::from(brush).into());
    }
    if let Op::Fill(fill) = small {
        let Region { min, max } = span(fill.min);
        return Some(Fill { min, max, ..*fill }.into());
    }
    if let Op::Write(samples) = small {
        let cells = Some(span(samples.min)).filter(|cells| cells.volume() <= 1 << 17)?;
        // Its samples over and over, or one way round its first and last, each in a long run.
        let (count, few) = (cast::index(cells.volume()), samples.density.len());
        let places = || {
            (0..count).map(|at| if length > 0 { at % few } else { usize::from(at > count / 2) * (few - 1) })
        };
        let material = samples.material.as_ref().map(|list| places().filter_map(|at| list.get(at)).collect());
        let (size, density) =
            (cells.extent().map(|side| cast::index(side) as i64), places().map(|at| samples.density[at]));
        return Some(Op::Write(Base { material, ..Base::new(cells.min, size, density.collect()) }));
    }
    Some(View::new(radius, radius).into())
}
