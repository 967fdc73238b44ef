//! Smooth value noise. It is integer arithmetic, so it is the same on every machine.
//!
//! Saved layers lie on what it gives, so its values may not change. Lattice values are blended along x, those rows
//! along y, and those planes along z, which leaves about one blend to each sample.

use fearless_simd::{Simd, i32x8, prelude::*};

use super::fixed::ONE;
use crate::space::{Cell, Each, Region, cast};

/// A weight of one is 2^14. With lattices of up to 32 cells, weights are exact and their products fit 32 bits.
const WEIGHT_BITS: u32 = 14;

/// Not kept as a vector, since allocating to its alignment is slow.
pub(super) type Eight = [i32; 8];

/// Samples along one axis of a lattice of `2^scale` cells.
#[derive(Clone, Copy)]
struct Axis {
    scale: u32,
    /// The node at or below the first sample, and how far below.
    node: i64,
    phase: usize,
    samples: usize,
}

impl Axis {
    /// The node below a sample, from the first, and the weight of the next one.
    #[inline(always)]
    fn step(self, sample: usize) -> (usize, i32) {
        let t = cast::narrow(((self.phase + sample) & ((1 << self.scale) - 1)) as i64);
        let weight = (t * t * ((3 << self.scale) - 2 * t)) << WEIGHT_BITS >> (3 * self.scale);
        ((self.phase + sample) >> self.scale, weight)
    }

    /// Those that any sample takes a share of.
    #[inline(always)]
    fn nodes(self) -> impl ExactSizeIterator<Item = u64> {
        let count = (self.phase + self.samples - 1).div_ceil(1 << self.scale) + 1;
        (0..count).map(move |node| self.node.cast_unsigned().wrapping_add(node as u64))
    }
}

/// The noise over a region, within ±1 in fixed point, on a lattice of `2^scale` cells that has a node at `origin`.
/// Each row is filled up to a multiple of eight.
#[inline(always)]
pub(super) fn noise<S: Simd>(
    simd: S,
    seed: u64,
    layer: u64,
    scale: u32,
    region: Region,
    origin: Cell,
) -> Vec<Eight> {
    let (offset, extent) = (region.min.minus(origin), region.extent());
    let [mut xs, ys, zs] = [0, 1, 2].each(|axis| Axis {
        scale,
        node: cast::saturate(offset[axis] >> scale),
        phase: cast::index(offset[axis] & ((1 << scale) - 1)),
        samples: cast::index(extent[axis]),
    });
    xs.samples = xs.samples.next_multiple_of(8);
    let (seed, width) = (mix(mix(seed) ^ layer), xs.samples / 8);

    let mut rows = Vec::with_capacity(width * ys.nodes().len() * zs.nodes().len());
    for seed in zs.nodes().map(|z| mix(seed ^ z)) {
        for seed in ys.nodes().map(|y| mix(seed ^ y)) {
            push_row(simd, &mut rows, xs, seed);
        }
    }
    let planes = match ys.nodes().len() {
        1 => rows,
        nodes => {
            let mut planes = Vec::with_capacity(width * ys.samples * zs.nodes().len());
            for rows in rows.chunks_exact(width * nodes) {
                push_blends(simd, &mut planes, ys, rows, width);
            }
            planes
        }
    };
    let mut all = Vec::with_capacity(width * ys.samples * zs.samples);
    push_blends(simd, &mut all, zs, &planes, width * ys.samples);
    all
}

/// Eight samples lie between three nodes at most.
#[inline(always)]
fn push_row<S: Simd>(simd: S, rows: &mut Vec<Eight>, xs: Axis, seed: u64) {
    let value = |node: usize| {
        let node = xs.node.cast_unsigned().wrapping_add(node as u64);
        i32x8::splat(simd, cast::narrow((mix(seed ^ node) >> 47).cast_signed() - ONE))
    };
    let size = 1 << xs.scale;
    for first in (xs.phase..xs.phase + xs.samples).step_by(8) {
        let (node, phase) = (first >> xs.scale, cast::narrow(first as i64) % size);
        let t = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + phase;
        let (before, t) = (t.simd_lt(size), t & (size - 1));
        let weight = (t * t * (t * -2 + 3 * size)) << WEIGHT_BITS >> (3 * xs.scale);
        let middle = value(node + 1);
        rows.push(blend(before.select(value(node), middle), before.select(middle, value(node + 2)), weight));
    }
}

/// For each sample, the blend of what lies at the two nodes around it, which is `length` long.
#[inline(always)]
fn push_blends<S: Simd>(simd: S, blends: &mut Vec<Eight>, axis: Axis, nodes: &[Eight], length: usize) {
    for sample in 0..axis.samples {
        let (node, weight) = axis.step(sample);
        let low = &nodes[node * length..][..length];
        let high = &nodes[(node + usize::from(weight > 0)) * length..];
        for (low, high) in low.iter().zip(high) {
            let [low, high] = [i32x8::load_array_ref(simd, low), i32x8::load_array_ref(simd, high)];
            blends.push(blend(low, high, i32x8::splat(simd, weight)));
        }
    }
}

/// Rounds towards `low`.
#[inline(always)]
fn blend<S: Simd>(low: i32x8<S>, high: i32x8<S>, weight: i32x8<S>) -> Eight {
    let share = (high - low) * weight;
    (low + ((share + (share >> 31 & ((1 << WEIGHT_BITS) - 1))) >> WEIGHT_BITS)).to_array()
}

/// One step of SplitMix64.
fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::{at_every_width, vectorized};

    /// One sample from its eight corners, in 64 bits.
    fn plain(seed: u64, layer: u64, scale: u32, offset: [i128; 3]) -> i64 {
        let node = offset.map(|axis| cast::saturate(axis >> scale));
        let blend = |axis: usize, side: &dyn Fn(u64) -> i64| {
            let t = (cast::saturate(offset[axis].rem_euclid(1 << scale)) * ONE) >> scale;
            let [low, high] = [0, 1].map(|step| side((node[axis] + step).cast_unsigned()));
            low + (high - low) * (t * t * (3 * ONE - 2 * t) / (ONE * ONE)) / ONE
        };
        let corner = |x, y, z| (mix(mix(mix(mix(mix(seed) ^ layer) ^ z) ^ y) ^ x) >> 47).cast_signed() - ONE;
        blend(2, &|z| blend(1, &|y| blend(0, &|x| corner(x, y, z))))
    }

    #[test]
    fn a_region_matches_its_samples_taken_alone() {
        let far = Region::new([i64::MAX - 9; 3], [i64::MAX; 3]);
        let regions = [Region::new([-35, -9, -3], [34, 9, 33]), Region::new([8, 0, 32], [8, 0, 32]), far];
        for (seed, region) in (0..).zip(regions) {
            for (scale, origin) in [(3, [0; 3]), (5, [0; 3]), (3, [i64::MIN, 5, -3]), (5, [7, i64::MIN, 1])] {
                let expected: Vec<i64> =
                    region.cells().map(|at| plain(seed, 2, scale, at.minus(Cell(origin)))).collect();
                let row = cast::index(region.extent()[0]);
                at_every_width(|width| {
                    let padded: Vec<i32> = vectorized!(simd => {
                        noise(simd, seed, 2, scale, region, Cell(origin)).into_flattened()
                    });
                    let actual = padded.chunks(row.next_multiple_of(8)).flat_map(|padded| &padded[..row]);
                    assert!(
                        actual.map(|value| i64::from(*value)).eq(expected.iter().copied()),
                        "{region}, {scale}, {width}"
                    );
                });
            }
        }
    }
}
