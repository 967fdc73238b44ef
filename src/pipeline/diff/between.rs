//! The density between samples.

use super::{DiffLayer, fixed};
use crate::{
    space::{Cell, Coord, Position, Region},
    stage::Probed,
};

impl DiffLayer {
    /// The density at any point, and that less the terrain's. `None` outside the world.
    ///
    /// Flat terrain and brushes have formulas that hold there. What is given only at samples is interpolated from the
    /// eight around the point. In a world of cubes, the whole of a cube has the density of its sample.
    ///
    /// ```
    /// # use redig::{log::Sphere, pipeline::diff::DiffLayer, stage::Setup};
    /// let mut layer = DiffLayer::new(&Setup::default());
    /// layer.apply(Sphere::new([0.5, 0.25, 0.5]).radius(0.5))?;
    /// let centre = layer.evaluate([0.5, 0.25, 0.5].into()).unwrap();
    /// assert_eq!((centre.density, centre.offset), (-9.75, -10.0));
    /// # Ok::<(), redig::log::Refusal>(())
    /// ```
    pub fn evaluate(&self, at: Position) -> Option<Probed> {
        let cell = at.cell().filter(|cell| cell.in_world())?;
        if self.setup.header().is_cubes() {
            return Some(Probed::new(self.density(cell), self.offset(cell)));
        }
        let corners = Vec::from_iter(Region::from(cell).grown(0, 1).cells());
        let weight = |corner: &Cell| -> f64 {
            at.minus((*corner).into()).iter().map(|apart| 1.0 - apart.abs()).product()
        };
        let blend = |values: &[i64]| -> f64 {
            corners.iter().zip(values).map(|(corner, value)| weight(corner) * fixed::to_f64(*value)).sum()
        };

        let flat = |y: Coord| self.tiles.ground.flat_at(y).unwrap_or(0);
        let beyond_flat = |corner: &Cell| self.tiles.probe(*corner).1 - flat(corner.0[1].into());
        let terrain = flat(at.0[1]) + fixed::round(blend(&Vec::from_iter(corners.iter().map(beyond_flat))));

        let mut values = [terrain; 8];
        for number in self.index().edits(self.setup.grid().chunk_of(cell)) {
            let edit = self.history.placed(*number);
            for (value, corner) in values.iter_mut().zip(&corners) {
                if let Some(effect) = edit.formula_between(at, *corner) {
                    *value = effect.map(fixed::round).on(*value);
                }
            }
        }
        let offset = blend(&values.map(|value| value - terrain));
        Some(Probed::new(fixed::to_f64(terrain) + offset, offset))
    }
}
