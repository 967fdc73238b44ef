//! The formulas of the terrain and of each edit, in f64: for one sample, the interval that the tolerance allows.

use glam::DVec3;

use crate::{
    log::{Brush, Effect, Form, Header, Mode, Shape, Terrain},
    space::{Cell, Each, Position, Region, cast},
};

pub(super) const STEP: f64 = 1.0 / 1024.0;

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

    pub(super) fn plus(self, more: f64) -> Self {
        Self { low: self.low + more, high: self.high + more }
    }

    /// Interpolates the eight corners of a cell, x fastest, at a point within it.
    pub(super) fn between(corners: &[Interval], within: DVec3) -> Self {
        let halved = within.to_array().into_iter().fold(corners.to_vec(), |corners, share| {
            let mix = |a: f64, b: f64| a * (1.0 - share) + b * share;
            corners
                .chunks(2)
                .map(|pair| Self {
                    low: mix(pair[0].low, pair[1].low),
                    high: mix(pair[0].high, pair[1].high),
                })
                .collect()
        });
        halved[0]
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

/// The signed distance to a shape. `a` and `b` lead to the point from its two ends, and `axis` from the first end to
/// the second.
#[inline]
pub(super) fn signed_distance(shape: Shape, [a, b, axis]: [DVec3; 3]) -> f64 {
    match shape {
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
    }
}

/// The same three vectors for any point.
pub(super) fn offsets(brush: &Brush, point: Position) -> [DVec3; 3] {
    let [at, to] = brush.ends();
    [point.minus(at), point.minus(to), to.minus(at)].map(DVec3::from)
}

/// What a `block`, a `fill` or a `write` sets a sample to, if that is among its `cells`.
pub(super) fn set(edit: &Form<'_>, cells: Region, sample: Cell, slack: f64) -> Option<Interval> {
    match edit {
        _ if !cells.contains(sample) => None,
        Form::Blocks { solid, .. } => Some(Interval::around(if *solid { 8.0 } else { -8.0 }, STEP + slack)),
        Form::Write(samples) => Some(Interval::of_terrain(samples.density[cells.index(sample)], slack)),
        Form::Brush(_) => None,
    }
}

#[inline]
pub(super) fn apply(brush: &Brush, offsets: [DVec3; 3], density: Interval, slack: f64) -> Interval {
    let Effect { mode, strength, falloff } = brush.effect;
    let (sd, falloff) = match brush.shape {
        Shape::Sphere { radius } if mode == Mode::Add => (offsets[0].length(), radius),
        shape @ (Shape::Sphere { .. } | Shape::Box { .. } | Shape::Capsule { .. }) => {
            (signed_distance(shape, offsets), falloff)
        }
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
        Mode::Paint => return density,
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

/// Flat terrain, `above` a sample.
pub(super) fn flat(header: &Header, sample: Cell, above: f64) -> f64 {
    let whole = cast::round(header.height.floor().clamp(-1e30, 1e30)) - sample.minus(header.origin)[1];
    (whole as f64 + (header.height - header.height.floor()) - above).clamp(-8.0, 8.0)
}

/// The terrain at a sample, if that is flat or empty.
pub(super) fn level(header: &Header, sample: Cell) -> f64 {
    if header.terrain == Terrain::Empty { -8.0 } else { flat(header, sample, 0.0) }
}

/// The terrain of a region's first layer, for those that have a formula.
pub(crate) fn terrain(header: &Header, region: Region) -> Option<Vec<f64>> {
    matches!(header.terrain, Terrain::Flat | Terrain::Empty).then(|| {
        let [width, height, _] = region.extent().each(cast::index);
        let mut layer = Vec::with_capacity(width * height);
        region
            .rows()
            .take(height)
            .for_each(|row| layer.extend(std::iter::repeat_n(level(header, row), width)));
        layer
    })
}
