//! The refusals that depend on an operation alone: `invalid`, `too_large` and `out_of_world`.

use crate::{
    log::{Base, Block, Camera, Capsule, Cuboid, Edit, Limits, Mode, Ray, Refusal, Sphere, Tile},
    space::{Aabb, Cell, Coord, Position, Region, cast},
};

const MAX_STRENGTH: f64 = 10_000.0;
const ONE: i128 = 1 << Coord::FRACTION_BITS;
/// 2^-40 of a cell. Decimals such as 0.1 + 2.9 miss the whole number by less, and must not round outward.
const SNAP: i128 = ONE >> 40;

fn require(valid: bool) -> Result<(), Refusal> {
    if valid { Ok(()) } else { Err(Refusal::Invalid) }
}

fn finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn positive(values: &[f64]) -> bool {
    finite(values) && values.iter().all(|value| *value > 0.0)
}

fn direction(dir: [f64; 3]) -> bool {
    finite(&dir) && dir != [0.0; 3]
}

pub(crate) fn region(region: Region) -> Result<(), Refusal> {
    if region.is_empty() {
        Ok(())
    } else {
        bounded(region.min.0.map(i128::from), region.max.0.map(i128::from)).map(drop)
    }
}

fn bounded(min: [i128; 3], max: [i128; 3]) -> Result<Region, Refusal> {
    let volume = (0..3).map(|axis| (max[axis] - min[axis] + 1).unsigned_abs()).fold(1, u128::saturating_mul);
    let region = Region::new(min.map(cast::saturate), max.map(cast::saturate));
    if volume > Region::MAX_CELLS {
        Err(Refusal::TooLarge)
    } else if region.min.in_world() && region.max.in_world() {
        Ok(region)
    } else {
        Err(Refusal::OutOfWorld)
    }
}

/// An edit's bounds. The samples that it can change lie one cell inside them.
pub(crate) fn edit(edit: &Edit) -> Result<Region, Refusal> {
    let (ends, sizes, strength, falloff) = match *edit {
        Edit::Block(Block { cell, .. }) => {
            return bounded(cell.0.map(|axis| i128::from(axis) - 1), cell.0.map(|axis| i128::from(axis) + 1));
        }
        Edit::Sphere(Sphere { at, radius, strength, falloff, .. }) => {
            ([at, at], [radius; 3], strength, falloff)
        }
        Edit::Box(Cuboid { at, half, strength, falloff, .. }) => ([at, at], half, strength, falloff),
        Edit::Capsule(Capsule { at, to, radius, strength, falloff, .. }) => {
            ([at, to], [radius; 3], strength, falloff)
        }
    };
    require(
        ends.iter().all(|end| end.is_finite())
            && positive(&sizes)
            && positive(&[falloff])
            && strength.abs() <= MAX_STRENGTH,
    )?;
    let falloff = if matches!(edit, Edit::Sphere(Sphere { mode: Mode::Add, .. })) { 0.0 } else { falloff };

    let (mut min, mut max) = ([0; 3], [0; 3]);
    for axis in 0..3 {
        let [a, b] = ends.map(|end| end.0[axis]);
        let (low, high) = span(a.min(b), a.max(b)).ok_or(Refusal::TooLarge)?;
        let fixed = |size: f64| Coord::from(size).fixed().ok_or(Refusal::TooLarge);
        let reach = fixed(sizes[axis])? + fixed(falloff)?;
        min[axis] = (low - reach + SNAP).div_euclid(ONE) - 1;
        max[axis] = (high + reach - SNAP + ONE - 1).div_euclid(ONE) + 1;
    }
    bounded(min, max)
}

/// Two ends in fixed point, or `None` if they are too far apart for that. Ends too far out to be exact are
/// moved to where they are still outside the world, since their distance still decides the reason.
fn span(low: Coord, high: Coord) -> Option<(i128, i128)> {
    if let (Some(low), Some(high)) = (low.fixed(), high.fixed()) {
        return Some((low, high));
    }
    let wide = |end: Coord| {
        end.fixed().or((end.to_f64().abs() < 4e21).then(|| cast::round(end.to_f64()).saturating_mul(ONE)))
    };
    match (wide(low), wide(high)) {
        (Some(low), Some(high)) => Some((low, high)),
        _ => Coord::from(high.minus(low)).fixed().map(|length| (ONE << 70, (ONE << 70) + length)),
    }
}

/// The bounds of a `base`: its samples, and one cell on every side.
pub(crate) fn base(base: &Base) -> Result<Region, Refusal> {
    require(base.size.iter().all(|size| *size > 0) && finite(&base.density))?;
    let min = base.min.0.map(i128::from);
    let bounds =
        bounded(min.map(|axis| axis - 1), [0, 1, 2].map(|axis| min[axis] + i128::from(base.size[axis])))?;
    require(bounds.grown(-1, -1).volume() == base.density.len() as u128).map(|()| bounds)
}

pub(crate) fn limits(limits: &Limits) -> Result<(), Refusal> {
    require([limits.radius, limits.volume].iter().all(|limit| (0.0..f64::INFINITY).contains(limit)))
}

pub(crate) fn sample(cell: Cell) -> Result<(), Refusal> {
    if cell.in_world() { Ok(()) } else { Err(Refusal::OutOfWorld) }
}

fn start(point: Position) -> Result<(), Refusal> {
    require(point.is_finite())?;
    sample(point.cell().ok_or(Refusal::OutOfWorld)?)
}

pub(crate) fn ray(ray: &Ray) -> Result<(), Refusal> {
    require(direction(ray.dir) && positive(&[ray.max]))?;
    start(ray.from)
}

/// Whether a camera has a projection, wherever it stands.
pub(crate) fn lens(camera: &Camera) -> Result<(), Refusal> {
    let Camera { at, look, up, fov, size: [width, height], near, far, .. } = *camera;
    require(
        at.is_finite()
            && direction(look)
            && direction(up)
            && positive(&[fov, width, height, near, far])
            && fov < 180.0
            && near < far,
    )
}

pub(crate) fn camera(camera: &Camera) -> Result<(), Refusal> {
    lens(camera)?;
    start(camera.at)
}

pub(crate) fn pixel(camera: &Camera, pixel: [f64; 2]) -> Result<(), Refusal> {
    require(finite(&pixel))?;
    start(camera.at)
}

pub(crate) fn overlap(bounds: &Aabb) -> Result<(), Refusal> {
    require(bounds.min.is_finite() && bounds.max.is_finite())
}

pub(crate) fn tile(tile: &Tile) -> Result<(), Refusal> {
    require(
        tile.height.is_finite()
            && finite(&tile.slope)
            && tile.plant.is_none_or(|plant| positive(&[plant.radius, plant.height])),
    )
}
