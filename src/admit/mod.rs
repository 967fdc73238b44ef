//! Which operations are accepted: their bounds, their numbers, the player's budget, and what an engine declares.

pub(crate) mod budget;
mod scope;
mod sent;

use crate::{
    log::{Base, Brush, Camera, Form, Limits, Mode, Op, Operand, Refusal, Shape},
    space::{Coord, Position, Region, cast},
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

/// A box of cells that may be too large, or lie beyond i64.
#[derive(Clone, Copy)]
struct Span {
    min: [i128; 3],
    max: [i128; 3],
}

impl Span {
    /// A region's cells, and `margin` more on every side, unless it is empty.
    fn around(region: Region, margin: i128) -> Option<Self> {
        (!region.is_empty()).then(|| Self {
            min: region.min.0.map(|axis| i128::from(axis) - margin),
            max: region.max.0.map(|axis| i128::from(axis) + margin),
        })
    }

    fn volume(&self) -> u128 {
        (0..3).map(|axis| (self.max[axis] - self.min[axis] + 1).unsigned_abs()).fold(1, u128::saturating_mul)
    }

    fn legal(self) -> Result<Region, Refusal> {
        let region = Region::new(self.min.map(cast::saturate), self.max.map(cast::saturate));
        if self.volume() > Region::MAX_CELLS {
            Err(Refusal::TooLarge)
        } else if region.min.in_world() && region.max.in_world() {
            Ok(region)
        } else {
            Err(Refusal::OutOfWorld)
        }
    }
}

/// The cells that an operation changes or names, or the reason that its own numbers give to refuse it.
fn span(op: &Op) -> Result<Option<Span>, Refusal> {
    match op.operand() {
        Operand::Edit(edit) => return edit_span(&edit.form()),
        Operand::Base(base) => return base_span(base).map(Some),
        Operand::Region(region) => return Ok(Span::around(region, 0)),
        Operand::Limits(new) => limits(new)?,
        Operand::Sample(cell) => start(cell.into())?,
        Operand::Point(point) => start(point)?,
        Operand::Ray(ray) => require(direction(ray.dir) && positive(&[ray.max])).and(start(ray.from))?,
        Operand::Camera(camera) => lens(camera).and(start(camera.at))?,
        Operand::View(pixel) => require(pixel.is_none_or(|pixel| finite(&pixel)))?,
        Operand::Box(bounds) => require(bounds.min.is_finite() && bounds.max.is_finite())?,
        Operand::Tile(tile) => {
            require(tile.height.is_finite() && finite(&tile.slope))?;
            require(tile.plant.is_none_or(|plant| positive(&[plant.radius, plant.height])))?
        }
        Operand::Radii(view) => require(finite(&[view.keep]) && (0.0..=view.keep).contains(&view.radius))?,
        Operand::Leaf(_) | Operand::None => {}
    }
    Ok(None)
}

/// The verdict on an operation that no stage decides.
pub(crate) fn op(op: &Op, camera: &Camera) -> Result<(), Refusal> {
    span(op)?;
    if let Operand::View(_) = op.operand() { start(camera.at) } else { Ok(()) }
}

/// The bounds of an edit, a `base` or a region, if it is legal.
pub(crate) fn bounds(op: &Op) -> Option<Region> {
    span(op).ok()??.legal().ok()
}

pub(crate) fn region(region: Region) -> Result<(), Refusal> {
    Span::around(region, 0).map_or(Ok(()), |span| span.legal().map(drop))
}

/// An edit's bounds, or `None` for an inverted `fill`. The samples that it can change lie one cell inside them.
pub(crate) fn edit(edit: &Form<'_>) -> Result<Option<Region>, Refusal> {
    match edit {
        Form::Write(samples) => base(samples).map(Some),
        Form::Brush(_) | Form::Blocks { .. } => edit_span(edit)?.map(Span::legal).transpose(),
    }
}

fn edit_span(edit: &Form<'_>) -> Result<Option<Span>, Refusal> {
    match edit {
        Form::Brush(brush) => brush_span(brush).map(Some),
        Form::Blocks { cells, .. } => Ok(Span::around(*cells, 1)),
        Form::Write(samples) => base_span(samples).map(Some),
    }
}

fn brush_span(brush: &Brush) -> Result<Span, Refusal> {
    let (ends, half, effect) = (brush.ends(), brush.half(), brush.effect);
    require(ends.iter().all(|end| end.is_finite()) && positive(&half))?;
    require(positive(&[effect.falloff]) && effect.strength.abs() <= MAX_STRENGTH)?;
    let fades_inside = matches!(brush.shape, Shape::Sphere { .. }) && effect.mode == Mode::Add;
    let falloff = if fades_inside { 0.0 } else { effect.falloff };
    let (mut min, mut max) = ([0; 3], [0; 3]);
    for axis in 0..3 {
        let [a, b] = ends.map(|end| end.0[axis]);
        let (low, high) = fixed_ends(a.min(b), a.max(b)).ok_or(Refusal::TooLarge)?;
        let fixed = |size: f64| Coord::from(size).fixed().ok_or(Refusal::TooLarge);
        let reach = fixed(half[axis])? + fixed(falloff)?;
        min[axis] = (low - reach + SNAP).div_euclid(ONE) - 1;
        max[axis] = (high + reach - SNAP + ONE - 1).div_euclid(ONE) + 1;
    }
    Ok(Span { min, max })
}

/// Two ends in fixed point, or `None` if they are too far apart for that. Ends too far out to be exact are
/// moved to where they are still outside the world, since their distance still decides the reason.
fn fixed_ends(low: Coord, high: Coord) -> Option<(i128, i128)> {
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

/// The bounds of a `base` or a `write`: its samples, and one cell on every side.
pub(crate) fn base(base: &Base) -> Result<Region, Refusal> {
    let bounds = base_span(base)?.legal()?;
    let count = base.density.len();
    require(bounds.grown(-1, -1).volume() == count as u128)?;
    require(base.material.as_ref().is_none_or(|list| list.len() == count)).map(|()| bounds)
}

fn base_span(base: &Base) -> Result<Span, Refusal> {
    require(base.size.iter().all(|size| *size > 0) && finite(&base.density))?;
    let min = base.min.0.map(i128::from);
    Ok(Span {
        min: min.map(|axis| axis - 1),
        max: [0, 1, 2].map(|axis| min[axis] + i128::from(base.size[axis])),
    })
}

pub(crate) fn limits(limits: &Limits) -> Result<(), Refusal> {
    require([limits.radius, limits.volume].iter().all(|limit| (0.0..f64::INFINITY).contains(limit)))
}

fn start(point: Position) -> Result<(), Refusal> {
    require(point.is_finite())?;
    point.cell().filter(|cell| cell.in_world()).map(drop).ok_or(Refusal::OutOfWorld)
}

/// Whether a camera has a projection, wherever it stands.
pub(crate) fn lens(camera: &Camera) -> Result<(), Refusal> {
    let Camera { at, look, up, fov, size: [width, height], near, far, .. } = *camera;
    require(at.is_finite() && direction(look) && direction(up))?;
    require(positive(&[fov, width, height, near, far]) && fov < 180.0 && near < far)
}
