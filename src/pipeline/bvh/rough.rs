//! Boxes in f32, rounded outward. They only ever rule out; the exact boxes decide.

use crate::space::{Aabb, Each, Position, cast};

/// Finite sides stay below this, so that no difference of two overflows.
const FAR: f64 = 1e30;

/// The lowest x, y and z, then the highest, from the tree's anchor. It holds the exact box with room to spare: over
/// 10^-7 of each offset, and 10^-6 of a cell. No low side is +∞ and no high side -∞, so differences are never NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rough(pub [f32; 6]);

impl Rough {
    pub(super) const EMPTY: Rough = {
        let (low, high) = (f32::INFINITY, f32::NEG_INFINITY);
        Rough([low, low, low, high, high, high])
    };

    #[inline(always)]
    pub(super) fn new(bounds: &Aabb, anchor: &Position) -> Self {
        Self::between(bounds.min.minus(*anchor), bounds.max.minus(*anchor))
    }

    #[inline]
    pub(super) fn around(point: &Position, anchor: &Position) -> Self {
        let offset = point.minus(*anchor);
        Self::between(offset, offset)
    }

    #[inline(always)]
    fn between([x, y, z]: [f64; 3], [right, top, back]: [f64; 3]) -> Self {
        Self([-above(-x), -above(-y), -above(-z), above(right), above(top), above(back)])
    }

    #[inline(always)]
    pub(super) fn union(&self, other: &Rough) -> Rough {
        Rough([0, 1, 2, 3, 4, 5].each(|side| {
            let (own, other) = (self.0[side], other.0[side]);
            let further = if side < 3 { other < own } else { other > own };
            if further { other } else { own }
        }))
    }

    #[inline(always)]
    pub(super) fn encloses(&self, other: &Rough) -> bool {
        (0..3).fold(true, |all, axis| {
            all & (self.0[axis] <= other.0[axis]) & (other.0[axis + 3] <= self.0[axis + 3])
        })
    }

    /// Three times as large, around the same centre.
    pub(super) fn surroundings(&self) -> Rough {
        Rough([0, 1, 2, 3, 4, 5].each(|side| 2.0 * self.0[side] - self.0[(side + 3) % 6]))
    }

    /// Half the surface area of the box padded by a cell, so that flat boxes and lines still compare.
    #[inline(always)]
    pub(super) fn area(&self) -> f32 {
        let [x, y, z] = [0, 1, 2].each(|axis| (self.0[axis + 3] - self.0[axis]).min(MAX_EXTENT) + 1.0);
        x * y + y * z + z * x
    }

    /// Twice the middle, and never NaN.
    #[inline(always)]
    pub(super) fn centre(&self, axis: usize) -> f32 {
        self.0[axis].max(f32::MIN) + self.0[axis + 3].min(f32::MAX)
    }

    /// Whether it lies so far from the anchor that it was rounded by a chunk or more.
    pub(super) fn is_coarse(&self) -> bool {
        let far = (1 << 26) as f32;
        (0..3).fold(false, |any, axis| any | (self.0[axis] > far) | (self.0[axis + 3] < -far))
    }
}

/// Areas stay finite.
pub(super) const MAX_EXTENT: f32 = 1e18;

/// An f32 that is above `value` by more than any later rounding.
#[inline(always)]
pub(super) fn above(value: f64) -> f32 {
    let raised = value + value.abs() * 2.5e-7 + 1e-6;
    if raised > FAR { f32::INFINITY } else { cast::single(if raised > -FAR { raised } else { -FAR }) }
}
