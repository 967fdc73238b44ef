//! When an operation is to be refused, in integers that cannot overflow.

use std::f64::consts::PI;

use num_bigint::BigInt;

use super::exact::{self, BITS};
use crate::{
    log::{Base, Brush, Camera, Effect, FieldOp, Form, Limits, Mode, Op, Operand, Refusal, Shape},
    space::{Position, Region},
    stage::{Spent, VolumeRule},
};

/// Cells from `low` to `high` on each axis.
type Wide = [(BigInt, BigInt); 3];

fn legal(axes: &Wide) -> Result<Region, Refusal> {
    let cells: BigInt = axes.iter().map(|(low, high)| high - low + 1).product();
    if cells > BigInt::from(1 << 26) {
        return Err(Refusal::TooLarge);
    }
    let mut region = Region::new([0; 3], [0; 3]);
    for (axis, (low, high)) in axes.iter().enumerate() {
        // Both ends are far enough inside i64 if they can step 256 cells outwards and still be one.
        let (Ok(below), Ok(above)) = (i64::try_from(low - 256), i64::try_from(high + 256)) else {
            return Err(Refusal::OutOfWorld);
        };
        (region.min.0[axis], region.max.0[axis]) = (below + 256, above - 256);
    }
    Ok(region)
}

/// `Ok(None)` for an inverted region.
pub(crate) fn region(region: Region) -> Result<Option<Region>, Refusal> {
    if (0..3).any(|axis| region.min.0[axis] > region.max.0[axis]) {
        return Ok(None);
    }
    legal(&[0, 1, 2].map(|axis| (region.min.0[axis].into(), region.max.0[axis].into()))).map(Some)
}

fn are_finite(numbers: impl IntoIterator<Item = f64>) -> bool {
    numbers.into_iter().all(f64::is_finite)
}

fn are_sizes(numbers: impl IntoIterator<Item = f64>) -> bool {
    numbers.into_iter().all(|size| size.is_finite() && size > 0.0)
}

fn are_points(points: impl IntoIterator<Item = Position>) -> bool {
    are_finite(points.into_iter().flat_map(|point| point.0.map(|axis| axis.to_f64())))
}

fn is_direction(dir: [f64; 3]) -> bool {
    are_finite(dir) && dir.iter().any(|axis| *axis != 0.0)
}

fn is_valid(operand: Operand<'_>) -> bool {
    match operand {
        Operand::Edit(edit) => match edit.form() {
            Form::Brush(brush @ Brush { effect: Effect { strength, falloff, .. }, .. }) => {
                are_points(brush.ends())
                    && are_sizes(brush.half())
                    && are_sizes([falloff])
                    && (-10_000.0..=10_000.0).contains(&strength)
            }
            Form::Blocks { .. } => true,
            Form::Write(samples) => is_valid(Operand::Base(samples)),
        },
        Operand::Base(base) => {
            are_finite(base.density.iter().copied()) && are_sizes(base.size.map(|size| size as f64))
        }
        Operand::Point(point) => are_points([point]),
        Operand::Limits(&Limits { radius, volume, .. }) => {
            are_finite([radius, volume]) && radius >= 0.0 && volume >= 0.0
        }
        Operand::Camera(&Camera { at, look, up, fov, size: [width, height], near, far, .. }) => {
            let sizes = [fov, 180.0 - fov, width, height, near, far];
            are_points([at]) && are_sizes(sizes) && is_direction(look) && is_direction(up) && near < far
        }
        Operand::Ray(ray) => are_points([ray.from]) && are_sizes([ray.max]) && is_direction(ray.dir),
        Operand::View(pixel) => pixel.is_none_or(are_finite),
        Operand::Box(bounds) => are_points([bounds.min, bounds.max]),
        Operand::Tile(tile) => {
            are_finite([tile.height, tile.slope[0], tile.slope[1]])
                && tile.plant.is_none_or(|plant| are_sizes([plant.radius, plant.height]))
        }
        Operand::Radii(view) => {
            are_finite([view.radius, view.keep]) && view.radius >= 0.0 && view.keep >= view.radius
        }
        Operand::Region(_) | Operand::Sample(_) | Operand::Leaf(_) | Operand::None => true,
    }
}

/// The shape's box and its falloff, rounded outward but for the last 2^-40 of a cell, and one cell more.
fn brush_bounds(brush: Brush) -> Wide {
    let falloff = match (brush.shape, brush.effect.mode) {
        (Shape::Sphere { .. }, Mode::Add) => 0.0,
        _ => brush.effect.falloff,
    };
    [0, 1, 2].map(|axis| {
        let [a, b] = brush.ends().map(|end| exact::of_coord(end.0[axis]));
        let reach = exact::of_real(brush.half()[axis]) + exact::of_real(falloff) - (1 << (BITS - 40));
        let (low, high): (BigInt, BigInt) = ((&a).min(&b) - &reach, a.max(b) + reach);
        ((low >> BITS) - 1, 1 - (-high >> BITS))
    })
}

fn samples_bounds(Base { min, size, .. }: &Base) -> Wide {
    [0, 1, 2].map(|axis| (BigInt::from(min.0[axis]) - 1, BigInt::from(min.0[axis]) + size[axis]))
}

/// The cells that an operation spans or starts in, if it has any, or why it is refused whatever the budget.
pub(crate) fn bounds(op: &Op, camera: &Camera) -> Result<Option<Region>, Refusal> {
    if !is_valid(op.operand()) {
        return Err(Refusal::Invalid);
    }
    let start =
        |point: Position| point.0.map(|axis| exact::of_coord(axis) >> BITS).map(|cell| (cell.clone(), cell));
    let wide = match op.operand() {
        Operand::Edit(edit) => match edit.form() {
            Form::Brush(brush) => brush_bounds(brush),
            Form::Blocks { cells, .. } if (0..3).any(|axis| cells.min.0[axis] > cells.max.0[axis]) => {
                return Ok(None);
            }
            Form::Blocks { cells, .. } => [0, 1, 2]
                .map(|axis| (BigInt::from(cells.min.0[axis]) - 1, BigInt::from(cells.max.0[axis]) + 1)),
            Form::Write(samples) => samples_bounds(samples),
        },
        Operand::Base(base) => samples_bounds(base),
        Operand::Point(point) => start(point),
        Operand::Region(cells) => return region(cells),
        Operand::Sample(cell) => start(cell.into()),
        Operand::Ray(ray) => start(ray.from),
        Operand::Camera(new) => start(new.at),
        Operand::View(_) => start(camera.at),
        Operand::Limits(_)
        | Operand::Leaf(_)
        | Operand::Box(_)
        | Operand::Tile(_)
        | Operand::Radii(_)
        | Operand::None => {
            return Ok(None);
        }
    };
    legal(&wide).map(Some)
}

/// The budget, as a running f64 sum for each active edit.
#[derive(Default)]
pub(crate) struct BudgetModel {
    pub limits: Limits,
    pub rule: VolumeRule,
    /// By how much a radius may pass its limit unnoticed.
    pub slack: f64,
    /// The total volume up to each edit, and how far rounding may have moved it.
    totals: Vec<(f64, f64)>,
}

impl BudgetModel {
    fn total_with(&self, edit: &Form<'_>) -> (f64, f64) {
        let ball = |radius: f64| 4.0 * PI * radius * radius * radius / 3.0;
        let volume = match *edit {
            Form::Blocks { cells, .. } => cells.extent().iter().map(|side| *side as f64).product(),
            Form::Write(samples) => samples.size.iter().map(|side| *side as f64).product(),
            Form::Brush(Brush { at, shape, effect, .. }) => {
                let skin = if self.rule == VolumeRule::Shape { 0.0 } else { effect.falloff };
                match shape {
                    Shape::Sphere { radius } if self.rule == VolumeRule::Grown => ball(radius + skin),
                    Shape::Sphere { radius } => ball(radius),
                    Shape::Box { half } => half.iter().map(|half| 2.0 * (half + skin)).product(),
                    Shape::Capsule { to, radius } => {
                        let length = to.minus(at).iter().map(|axis| axis * axis).sum::<f64>().sqrt();
                        ball(radius + skin) + PI * (radius + skin) * (radius + skin) * length
                    }
                }
            }
        };
        let (total, doubt) = self.totals.last().copied().unwrap_or_default();
        if self.rule == VolumeRule::Own {
            return (0.0, f64::INFINITY);
        }
        // Whole volumes leave no doubt, so that a budget that is spent exactly is judged exactly.
        (total + volume, doubt + if volume.fract() == 0.0 { 0.0 } else { 1e-6 + 1e-9 * volume })
    }

    /// The verdicts that are right for a legal edit: two, where it meets a limit within rounding.
    pub(crate) fn verdicts(&self, edit: &Form<'_>) -> Vec<Result<(), Refusal>> {
        let radii = match edit {
            Form::Brush(brush) => brush.half().to_vec(),
            Form::Blocks { .. } | Form::Write(_) => Vec::new(),
        };
        let (Limits { edits, radius, volume, .. }, (total, doubt)) = (self.limits, self.total_with(edit));
        let exceeds = |slack: f64| radius != 0.0 && radii.iter().any(|size| *size > radius + slack);
        let mut verdicts = if edits != 0 && self.totals.len() as u64 + 1 > edits {
            return vec![Err(Refusal::EditLimit)];
        } else if exceeds(self.slack) {
            return vec![Err(Refusal::RadiusLimit)];
        } else if volume == 0.0 || total + doubt <= volume {
            vec![Ok(())]
        } else if total - doubt > volume + 1e-6 {
            vec![Err(Refusal::VolumeLimit)]
        } else {
            vec![Ok(()), Err(Refusal::VolumeLimit)]
        };
        if exceeds(0.0) {
            verdicts.insert(0, Err(Refusal::RadiusLimit));
        }
        verdicts
    }

    pub(crate) fn accept(&mut self, op: FieldOp<'_>) {
        match op {
            FieldOp::Edit(edit) => self.totals.push(self.total_with(&edit.form())),
            FieldOp::Limits(limits) => self.limits = *limits,
            FieldOp::Undo => _ = self.totals.pop(),
            FieldOp::Clear => self.totals.clear(),
            FieldOp::Base(_) => {}
        }
    }

    /// What is spent, and the doubt in its volume.
    pub(crate) fn spent(&self) -> (Spent, f64) {
        let (volume, doubt) = self.totals.last().copied().unwrap_or_default();
        (Spent { edits: self.totals.len() as u64, volume }, doubt + 1e-6)
    }
}
