//! The formulas of the terrain and of each edit, in f64: for one sample, the interval that the tolerance allows.

use glam::DVec3;

use crate::{
    log::{Effect, Form, Header, Mode, Shape, Terrain},
    space::{Cell, Each, Region, cast},
};

const STEP: f64 = 1.0 / 1024.0;

/// The densities that are right for one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    fn around(value: f64, tolerance: f64) -> Self {
        Self { low: value - tolerance, high: value + tolerance }
    }

    /// Terrain beyond ±10^9 may be clamped there.
    #[inline(always)]
    pub(super) fn of_terrain(value: f64, slack: f64) -> Self {
        let (low, high) = (if value < 1e9 { value } else { 1e9 }, if value > -1e9 { value } else { -1e9 });
        Self { low: low - STEP - slack, high: high + STEP + slack }
    }

    /// Allows for the value's trip through an f32.
    #[inline(always)]
    pub(crate) fn holds(self, value: f64) -> bool {
        let rounding = value.abs() * f64::from(f32::EPSILON);
        value.is_finite() & (self.low - rounding <= value) & (value <= self.high + rounding)
    }
}

fn fall(t: f64) -> f64 {
    if t >= 1.0 { 0.0 } else { 1.0 - 3.0 * t * t + 2.0 * t * t * t }
}

/// `a` and `b` lead to the sample from the edit's two ends, and `axis` from the first end to the second.
#[inline]
pub(super) fn apply(edit: &Form, [a, b, axis]: [DVec3; 3], density: Interval, slack: f64) -> Interval {
    let (shape, Effect { mode, strength, mut falloff }) = match *edit {
        Form::Block(block) if a == DVec3::ZERO => {
            return Interval::around(if block.solid { 8.0 } else { -8.0 }, STEP + slack);
        }
        Form::Block(_) => return density,
        Form::Brush(brush) => (brush.shape, brush.effect),
    };
    let sd = match shape {
        Shape::Sphere { radius } if mode == Mode::Add => {
            falloff = radius;
            a.length()
        }
        Shape::Sphere { radius } => a.length() - radius,
        Shape::Box { half } => {
            let half = DVec3::from(half);
            let outside = a.distance(a.clamp(-half, half));
            if outside > 0.0 { outside } else { -(half - a.abs()).min_element() }
        }
        Shape::Capsule { radius, .. } if a.dot(axis) > 0.0 && b.dot(axis) < 0.0 => {
            a.cross(axis).length() / axis.length() - radius
        }
        Shape::Capsule { radius, .. } => a.length().min(b.length()) - radius,
    };
    let tolerance = (strength.abs() / 100.0).max(1.0) * STEP + slack;
    if sd >= falloff + STEP + slack {
        return density;
    }
    let taken = match mode {
        Mode::Add => {
            // With a tiny falloff, the last bit of the distance decides everything.
            let [near, far] = [sd - 1e-8, sd + 1e-8].each(|sd| strength * fall(sd.max(0.0) / falloff));
            return Interval {
                low: density.low + near.min(far) - tolerance,
                high: density.high + near.max(far) + tolerance,
            };
        }
        Mode::Union => {
            let shape = Interval::around((-sd).clamp(-8.0, 8.0), tolerance);
            Interval { low: density.low.max(shape.low), high: density.high.max(shape.high) }
        }
        Mode::Subtract => {
            let shape = Interval::around(sd.clamp(-8.0, 8.0), tolerance);
            Interval { low: density.low.min(shape.low), high: density.high.min(shape.high) }
        }
    };
    if sd <= falloff - STEP - slack {
        taken
    } else {
        Interval { low: taken.low.min(density.low), high: taken.high.max(density.high) }
    }
}

/// The terrain of a region's first layer, for those that have a formula.
pub(crate) fn terrain(header: &Header, region: Region) -> Option<Vec<f64>> {
    let flat = |row: Cell| {
        let whole = cast::round(header.height.floor().clamp(-1e30, 1e30)) - row.minus(header.origin)[1];
        (whole as f64 + (header.height - header.height.floor())).clamp(-8.0, 8.0)
    };
    let level = |row: Cell| if header.terrain == Terrain::Empty { -8.0 } else { flat(row) };
    matches!(header.terrain, Terrain::Flat | Terrain::Empty).then(|| {
        let [width, height, _] = region.extent().each(cast::index);
        let mut layer = Vec::with_capacity(width * height);
        region.rows().take(height).for_each(|row| layer.extend(std::iter::repeat_n(level(row), width)));
        layer
    })
}
