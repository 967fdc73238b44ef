//! Whether an operation lies within what an engine declares.

use super::Declaration;
use crate::{
    log::{Camera, Capsule, Cuboid, Edit, Header, Kind, Mode, Number, Op, Ray, Sphere},
    space::{Aabb, HexGrid, Region},
};

/// A value as a log spells it.
fn spelt(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_default()
}

/// An edit's bounds, too large by less than a cell on each side.
fn rough_bounds(edit: Edit) -> Aabb {
    let (from, to, half, falloff) = match edit {
        Edit::Sphere(Sphere { at, radius, mode: Mode::Add, .. }) => (at, at, [radius; 3], 0.0),
        Edit::Sphere(Sphere { at, radius, falloff, .. }) => (at, at, [radius; 3], falloff),
        Edit::Box(Cuboid { at, half, falloff, .. }) => (at, at, half, falloff),
        Edit::Capsule(Capsule { at, to, radius, falloff, .. }) => (at, to, [radius; 3], falloff),
        Edit::Block(block) => (block.cell.into(), block.cell.into(), [0.0; 3], 0.0),
    };
    let (ends, reach) =
        (Aabb::new(from, from).union(&Aabb::new(to, to)), half.map(|half| half + falloff + 2.0));
    Aabb::new(ends.min.plus(reach.map(|reach| -reach)), ends.max.plus(reach))
}

/// The box that an operation spans, if it spans one. It is invalid where the operation's numbers are.
fn span(op: &Op) -> Option<Aabb> {
    let cells = |region: Region| Aabb::new(region.min, region.max);
    match op {
        Op::Mark(region) | Op::Load(region) | Op::Unload(region) => Some(cells(*region)),
        Op::Base(base) => Some(Aabb::new(
            base.min,
            cells(base.min.into()).max.plus(base.size.map(|size| size as f64 - 1.0)),
        )),
        _ => op.edit().map(rough_bounds),
    }
}

fn has_bad_number(op: &Op) -> bool {
    let brush =
        |sizes: &[f64], strength: f64| sizes.iter().any(|size| *size <= 0.0) || strength.abs() > 10_000.0;
    let broken = match op {
        Op::Sphere(edit) => brush(&[edit.radius, edit.falloff], edit.strength),
        Op::Capsule(edit) => brush(&[edit.radius, edit.falloff], edit.strength),
        Op::Box(edit) => brush(&edit.half, edit.strength) || edit.falloff <= 0.0,
        Op::Base(base) => {
            base.size.iter().any(|size| *size <= 0) || base.density.iter().any(|value| !value.is_finite())
        }
        Op::Limits(limits) => limits.radius < 0.0 || limits.volume < 0.0,
        Op::Mark(region) | Op::Load(region) | Op::Unload(region) => region.is_empty(),
        Op::Leaf(leaf) => leaf.bounds().is_some_and(|bounds| !bounds.is_valid()),
        Op::Overlap(bounds) => !bounds.is_valid(),
        Op::Ray(Ray { dir, max, .. }) | Op::HexRay(Ray { dir, max, .. }) => *dir == [0.0; 3] || *max <= 0.0,
        Op::Camera(Camera { look, up, fov, size: [width, height], near, far, .. }) => {
            [look, up].contains(&&[0.0; 3])
                || [*fov, 180.0 - fov, *width, *height, *near, far - near].iter().any(|size| *size <= 0.0)
        }
        Op::Tile(tile) => tile.plant.is_some_and(|plant| plant.radius.min(plant.height) <= 0.0),
        _ => false,
    };
    broken
        || op.clone().numbers().iter().any(|number| match number {
            Number::Real(value, _) => !value.is_finite(),
            Number::Coord(_, value) => !value.is_finite(),
            _ => false,
        })
}

impl Declaration {
    /// What a world needs that is not declared, if anything.
    pub(crate) fn lacks_world(&self, world: &Header) -> Option<String> {
        if !self.chunks.contains(&world.chunk) {
            Some(format!("chunks of {} cells", world.chunk))
        } else if !self.terrains.contains(&world.terrain) {
            Some(format!("the terrain {}", spelt(world.terrain)))
        } else {
            self.range
                .filter(|range| world.origin.0.iter().any(|axis| axis.unsigned_abs() > *range))
                .map(beyond)
        }
    }

    /// What an operation needs that is not declared, if anything.
    pub(crate) fn lacks(&self, op: &Op, hexes: &HexGrid) -> Option<String> {
        let kind = Kind::of(op).filter(|kind| *kind != Kind::Settle)?;
        if !self.ops.contains(&kind) {
            return Some(format!("the operation `{}`", op.name()));
        }
        if let Some(mode) = op.edit().and_then(|edit| edit.mode()).filter(|mode| !self.modes.contains(mode)) {
            return Some(format!("the mode {}", spelt(mode)));
        }
        if !self.bad_numbers && has_bad_number(op) {
            return Some(
                "bad numbers: NaN, infinity, a size that is not above zero, or an inverted box".to_owned(),
            );
        }
        let cells = |span: Aabb| span.max.minus(span.min).iter().map(|side| side + 1.0).product::<f64>();
        let too_large =
            |most: &u64| span(op).is_some_and(|span| span.is_valid() && cells(span) > *most as f64);
        if let Some(most) = self.region.filter(too_large) {
            return Some(format!("a region of more than {most} cells"));
        }
        self.range.filter(|range| leaves(op, *range, hexes)).map(beyond)
    }
}

fn beyond(range: u64) -> String {
    format!("a place more than {range} cells from zero")
}

/// NaN and the infinities are bad numbers, and no places.
fn leaves(op: &Op, range: u64, hexes: &HexGrid) -> bool {
    let mut places: Vec<_> =
        op.clone().numbers().iter().filter_map(|number| Some(number.place()?.1)).collect();
    places.extend(
        span(op).filter(Aabb::is_valid).into_iter().flat_map(|span| [span.min.0, span.max.0]).flatten(),
    );
    if let Op::Tile(tile) = op {
        let Some(centre) = hexes.centre(tile.hex) else { return true };
        places.extend(centre.plus([0.0, tile.height, 0.0]).0);
    }
    places
        .iter()
        .any(|place| place.is_finite() && place.cell().is_none_or(|cell| cell.unsigned_abs() > range))
}
