//! A node with the boxes of its children side by side, so that all eight are tested at once.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

use super::rough::{MAX_EXTENT, Rough};
use crate::space::{Each, cast};

pub(super) const WIDTH: usize = 8;
pub(super) const NONE: u32 = u32::MAX;

/// A leaf or a node, and its box.
pub(super) type Entry = (u32, Rough);

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// Lanes from `len` on hold [`Rough::EMPTY`] and [`NONE`].
    sides: [[f32; WIDTH]; 6],
    pub children: [u32; WIDTH],
    pub len: usize,
    pub parent: u32,
    /// At zero, the children are leaves.
    pub level: u32,
    /// Whether it waits to be refitted.
    pub is_resized: bool,
}

impl Node {
    #[inline(always)]
    pub(super) fn new(level: u32, parent: u32) -> Self {
        Self {
            sides: Rough::EMPTY.0.each(|side| [side; WIDTH]),
            children: [NONE; WIDTH],
            len: 0,
            parent,
            level,
            is_resized: false,
        }
    }

    #[inline(always)]
    pub(super) fn entry(&self, lane: usize) -> Entry {
        (self.children[lane], Rough([0, 1, 2, 3, 4, 5].each(|side| self.sides[side][lane])))
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, (child, bounds): Entry) {
        self.children[lane] = child;
        for (lanes, side) in self.sides.iter_mut().zip(bounds.0) {
            lanes[lane] = side;
        }
    }

    /// Gives a child another box. True if the node did not wait to be refitted before.
    #[inline(always)]
    pub(super) fn resize<S: Simd>(&mut self, simd: S, entry: Entry) -> bool {
        self.set(self.lane_of(simd, entry.0), entry);
        !std::mem::replace(&mut self.is_resized, true)
    }

    #[inline(always)]
    pub(super) fn take(&mut self, lane: usize) {
        self.len -= 1;
        self.set(lane, self.entry(self.len));
        self.set(self.len, (NONE, Rough::EMPTY));
    }

    #[inline(always)]
    pub(super) fn lane_of<S: Simd>(&self, simd: S, child: u32) -> usize {
        cast::index(u32x8::load_array_ref(simd, &self.children).simd_eq(child).to_bitmask().trailing_zeros())
    }

    /// The low and the high sides on an axis.
    #[inline(always)]
    pub(super) fn span<S: Simd>(&self, simd: S, axis: usize) -> [f32x8<S>; 2] {
        [self.side(simd, axis), self.side(simd, axis + 3)]
    }

    #[inline(always)]
    pub(super) fn side<S: Simd>(&self, simd: S, side: usize) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.sides[side])
    }

    /// A bit for each lane in use.
    #[inline(always)]
    pub(super) fn used(&self) -> u64 {
        (1 << self.len) - 1
    }

    #[inline(always)]
    pub(super) fn bounds<S: Simd>(&self, simd: S) -> Rough {
        let mut bounds = Rough::EMPTY;
        for axis in 0..3 {
            let [low, high] = self.span(simd, axis);
            (bounds.0[axis], bounds.0[axis + 3]) = (low.reduce_min(), high.reduce_max());
        }
        bounds
    }

    /// As [`bounds`](Self::bounds) will be once a lane has another box. Loading a vector just after a part of it was
    /// stored would stall.
    #[inline(always)]
    pub(super) fn bounds_with<S: Simd>(&self, simd: S, lane: usize, other: &Rough) -> Rough {
        let changes = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_eq(cast::place(lane));
        let mut bounds = *other;
        for (side, value) in bounds.0.iter_mut().enumerate() {
            let lanes = changes.select(f32x8::splat(simd, *value), self.side(simd, side));
            *value = if side < 3 { lanes.reduce_min() } else { lanes.reduce_max() };
        }
        bounds
    }

    /// The lane whose area a box adds least to. Of those that hold it already, the smallest.
    #[inline(always)]
    pub(super) fn cheapest<S: Simd>(&self, simd: S, bounds: &Rough) -> usize {
        let ([x, wide], [y, high], [z, deep]) =
            (self.extents(simd, 0, bounds), self.extents(simd, 1, bounds), self.extents(simd, 2, bounds));
        let cost = wide * high + high * deep + deep * wide - (x * y + y * z + z * x) * 0.999;
        let unused = u32x8::load_array_ref(simd, &self.children).simd_eq(NONE);
        let cost = unused.select(f32x8::splat(simd, f32::INFINITY), cost);
        cast::index(cost.simd_eq(cost.reduce_min()).to_bitmask().trailing_zeros())
    }

    /// As areas count them: alone, and with a box added.
    #[inline(always)]
    fn extents<S: Simd>(&self, simd: S, axis: usize, added: &Rough) -> [f32x8<S>; 2] {
        let [low, high] = self.span(simd, axis);
        let joined = high.max(added.0[axis + 3]) - low.min(added.0[axis]);
        [(high - low).max(0.0).min(MAX_EXTENT) + 1.0, joined.min(MAX_EXTENT) + 1.0]
    }
}

/// The places of the bits that are set.
#[inline(always)]
pub(super) fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| cast::index(bits.trailing_zeros()) % WIDTH);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::{at_every_width, vectorized};

    #[test]
    fn of_the_lanes_that_hold_a_box_the_smallest_is_chosen() {
        let cube = |half: f32| Rough([-half, -half, -half, half, half, half]);
        let mut node = Node::new(0, NONE);
        node.len = 3;
        [9.0, 2.0, 5.0].into_iter().enumerate().for_each(|(lane, half)| node.set(lane, (7, cube(half))));
        at_every_width(|width| {
            assert_eq!(vectorized!(simd => node.cheapest(simd, &cube(1.0))), 1, "{width}")
        });
    }

    /// No answer shows this choice, only the speed of queries.
    #[test]
    fn every_width_chooses_the_lane_that_plain_areas_do() {
        let scattered = |number: u16| {
            let value = |side: u16| f32::from((number * 7 + side * side * 13 + number * side % 11 * 5) % 23);
            Rough([0, 1, 2, 3, 4, 5].each(|side| value(side % 3) + if side < 3 { 0.0 } else { value(side) }))
        };
        for first in 0..400 {
            let (mut node, added) = (Node::new(0, NONE), scattered(first + 999));
            node.len = usize::from(1 + first % 8);
            (0..node.len)
                .zip(first..)
                .for_each(|(lane, number)| node.set(lane, (number.into(), scattered(number))));
            let cost =
                |lane: &usize| node.entry(*lane).1.union(&added).area() - 0.999 * node.entry(*lane).1.area();
            let plain = (0..node.len).min_by(|a, b| cost(a).total_cmp(&cost(b)));
            at_every_width(|width| {
                assert_eq!(Some(vectorized!(simd => node.cheapest(simd, &added))), plain, "{width}")
            });
        }
    }
}
