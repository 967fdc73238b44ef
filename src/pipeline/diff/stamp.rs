//! What one edit does to one tile: the brush's formula, a row of eight samples at a time.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::{
    brush::{Action, PlacedEdit, SampleEffect},
    fixed,
    values::TILES,
};
use crate::{
    log::{Effect, Mode, Shape},
    numeric::simd::vectorized,
    space::{Chunk, Each, cast},
};

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The place of its first sample in the tile.
    pub start: usize,
    /// A bit for each sample that has an effect, and the numbers in those effects.
    pub reached: u64,
    pub amounts: [i32; 8],
}

/// A buffer that serves one tile after another.
pub(super) struct Stamp {
    /// The kind of every effect.
    pub kind: SampleEffect<()>,
    /// Those that have any.
    pub rows: Vec<Row>,
}

impl Stamp {
    pub(super) fn new(brush: &PlacedEdit) -> Self {
        let kind = match brush.action {
            Action::Brush(_, Effect { mode: Mode::Add | Mode::Paint, .. }) => SampleEffect::Add(()),
            Action::Brush(_, Effect { mode: Mode::Union, .. }) => SampleEffect::AtLeast(()),
            Action::Brush(_, Effect { mode: Mode::Subtract, .. }) => SampleEffect::AtMost(()),
            Action::Blocks { .. } | Action::Write(_) => SampleEffect::Set(()),
        };
        Self { kind, rows: Vec::new() }
    }

    pub(super) fn cut(&mut self, brush: &PlacedEdit, tile: Chunk) {
        self.rows.clear();
        self.rows.reserve(if brush.reach.min == brush.reach.max { 1 } else { 64 });
        vectorized!(simd => self.push_rows(simd, brush, tile));
    }

    #[inline(always)]
    fn push_rows<S: Simd>(&mut self, simd: S, brush: &PlacedEdit, tile: Chunk) {
        let cells = TILES.cells(tile);
        let reached = cells.intersection(&brush.reach);
        if reached.is_empty() {
            return;
        }
        let [min, max] =
            [reached.min, reached.max].each(|end| [0, 1, 2].each(|axis| end.0[axis] - cells.min.0[axis]));
        let from_anchor =
            |axis: usize, sample: i64| (cells.min.0[axis] + sample - brush.anchor.0[axis]) as f64;
        let lanes = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let (x, in_reach) = (lanes + from_anchor(0, 0) - brush.centre.x, (2 << max[0]) - (1 << min[0]));
        for z in min[2]..max[2] + 1 {
            for y in min[1]..max[1] + 1 {
                let point = [
                    x,
                    f64x8::splat(simd, from_anchor(1, y) - brush.centre.y),
                    f64x8::splat(simd, from_anchor(2, z) - brush.centre.z),
                ];
                let Some((reached, amounts)) = formula(brush, point, in_reach) else { continue };
                self.rows.push(Row { start: cast::index(8 * y + 64 * z), reached, amounts: round(amounts) });
            }
        }
    }
}

/// [`PlacedEdit::formula`], operation for operation, on the lanes in `wanted`.
#[inline(always)]
fn formula<S: Simd>(
    brush: &PlacedEdit,
    point @ [x, y, z]: [f64x8<S>; 3],
    wanted: u64,
) -> Option<(u64, f64x8<S>)> {
    let zero = f64x8::splat(x.simd, 0.0);
    let (shape, Effect { mode, strength, mut falloff }) = match brush.action {
        Action::Blocks { solid } => return Some((wanted, zero + if solid { 8.0 } else { -8.0 })),
        // Its values may outgrow 32 bits, so the tile reads them itself.
        Action::Write(_) => return Some((wanted, zero)),
        Action::Brush(shape, effect) => (shape, effect),
    };
    let distance = match shape {
        Shape::Sphere { radius } if mode == Mode::Add => {
            falloff = radius;
            length(point)
        }
        Shape::Sphere { radius } => length(point) - radius,
        Shape::Box { half } => {
            let [x, y, z] = [x.abs() - half[0], y.abs() - half[1], z.abs() - half[2]];
            length([x.max(zero), y.max(zero), z.max(zero)]) + x.max(y).max(z).min(zero)
        }
        Shape::Capsule { radius, .. } => {
            let (axis, squared) = (brush.axis, brush.axis.length_squared());
            let along = if squared > 0.0 {
                ((x * axis.x + y * axis.y + z * axis.z) / squared).max(zero).min(1.0)
            } else {
                zero
            };
            length([x - along * axis.x, y - along * axis.y, z - along * axis.z]) - radius
        }
    };
    let reached = distance.simd_lt(falloff).to_bitmask() & wanted;
    if reached == 0 {
        return None;
    }
    let amounts = match mode {
        Mode::Add => {
            let t = distance.max(zero) / falloff;
            (zero + 1.0 - t * t * (zero + 3.0 - t * 2.0)) * strength
        }
        Mode::Union => (-distance).max(-8.0).min(8.0),
        Mode::Subtract => distance.max(-8.0).min(8.0),
        Mode::Paint => return None,
    };
    Some((reached, amounts))
}

#[inline(always)]
fn length<S: Simd>([x, y, z]: [f64x8<S>; 3]) -> f64x8<S> {
    (x * x + y * y + z * z).sqrt()
}

/// [`fixed::round`], for values that fit. Adding 1.5 · 2^52 leaves a whole number in the low bits.
#[inline(always)]
fn round<S: Simd>(values: f64x8<S>) -> [i32; 8] {
    let whole = (values * fixed::ONE as f64 + f64x8::splat(values.simd, 0.5).copysign(values)).trunc();
    let (low, high) = (whole + (3_u64 << 51) as f64).to_bits().cast_signed().split();
    low.narrow(high).to_array()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        log::{Block, Capsule, Cuboid, Edit, Sphere},
        numeric::simd::at_every_width,
    };

    #[test]
    fn every_width_gives_the_plain_formula() {
        let mut edits = vec![Edit::from(Block::new([-3, 8, 7], true)), Block::new([0; 3], false).into()];
        for mode in [Mode::Add, Mode::Union, Mode::Subtract] {
            for (at, strength, falloff) in
                [([0.3, -7.7, 4.1], -10.0, 2.0), ([8.0; 3], 1e4, 9.5), ([1e15, 0.5, -0.25], 0.37, 1e-300)]
            {
                let to = crate::space::Position::from(at).plus([5.5, -2.0, 0.125]);
                edits.push(Sphere::new(at).radius(4.7).mode(mode).strength(strength).falloff(falloff).into());
                edits.push(
                    Cuboid::new(at)
                        .half([1.5, 9.0, 2.25])
                        .mode(mode)
                        .strength(strength)
                        .falloff(falloff)
                        .into(),
                );
                for to in [to, at.into()] {
                    edits.push(Capsule::new(at, to).mode(mode).strength(strength).falloff(falloff).into());
                }
            }
        }
        for edit in edits {
            let brush = PlacedEdit::new(edit).unwrap();
            let mut stamp = Stamp::new(&brush);
            for tile in TILES.chunks(brush.reach) {
                let reached =
                    TILES.cells(tile).cells().enumerate().filter(|(_, sample)| brush.reach.contains(*sample));
                let right: Vec<_> = reached
                    .filter_map(|(at, sample)| Some((at, brush.formula(sample)?.map(fixed::round))))
                    .collect();
                at_every_width(|width| {
                    stamp.cut(&brush, tile);
                    let lanes = stamp
                        .rows
                        .iter()
                        .flat_map(|row| (0..8).filter(|x| row.reached >> x & 1 == 1).map(move |x| (row, x)));
                    let actual: Vec<_> = lanes
                        .map(|(row, x)| (row.start + x, stamp.kind.map(|()| i64::from(row.amounts[x]))))
                        .collect();
                    assert_eq!(actual, right, "{edit:?}, {width}");
                });
            }
        }
    }
}
