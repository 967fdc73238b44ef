//! Smooth value noise. It is integer arithmetic, so it is the same on every machine.
//!
//! Saved layers lie on what it gives, so its values may not change. Lattice values are blended along x, those rows
//! along y, and those planes along z, which leaves about one blend to each sample.

use super::fixed::ONE;
use crate::space::{Cell, Region, cast};

/// A weight of one. With lattices of up to 32 cells, weights are exact and their products fit 32 bits.
const WHOLE: i32 = 1 << 14;

/// The lattice node below a coordinate, and the weight of the next one.
type Step = (i64, i32);

/// The noise over a region, within ±1 in fixed point, on a lattice of `2^scale` cells that has a node at `origin`.
pub(super) fn noise(seed: u64, layer: u64, scale: u32, region: Region, origin: Cell) -> Vec<i32> {
    let steps = |axis: usize| -> Vec<Step> {
        let locate = |at: i64| {
            let offset = i128::from(at) - i128::from(origin.0[axis]);
            let t = cast::saturate(offset & ((1 << scale) - 1));
            let weight = (t * t * ((3 << scale) - 2 * t) * i64::from(WHOLE)) >> (3 * scale);
            (cast::saturate(offset >> scale), cast::narrow(weight))
        };
        (region.min.0[axis]..=region.max.0[axis]).map(locate).collect()
    };
    let (xs, ys, zs, seed) = (steps(0), steps(1), steps(2), mix(mix(seed) ^ layer));
    interpolate(&zs, |z| {
        let seed = mix(seed ^ z.cast_unsigned());
        interpolate(&ys, |y| {
            let seed = mix(seed ^ y.cast_unsigned());
            interpolate(&xs, |x| [cast::narrow((mix(seed ^ x.cast_unsigned()) >> 47).cast_signed() - ONE)])
        })
    })
}

/// For each of some ascending steps, the blend of what lies at the two nodes around it.
fn interpolate<T: AsRef<[i32]>>(steps: &[Step], at: impl Fn(i64) -> T) -> Vec<i32> {
    let (mut values, mut next) = (Vec::new(), None);
    for run in steps.chunk_by(|a, b| a.0 == b.0) {
        let node = run[0].0;
        let low = next.take().unwrap_or_else(|| at(node));
        if values.is_empty() {
            values.reserve_exact(steps.len() * low.as_ref().len());
        }
        for &(_, weight) in run {
            if weight == 0 {
                values.extend_from_slice(low.as_ref());
                continue;
            }
            let high: &T = next.get_or_insert_with(|| at(node + 1));
            let pairs = low.as_ref().iter().zip(high.as_ref());
            values.extend(pairs.map(|(low, high)| low + (high - low) * weight / WHOLE));
        }
    }
    values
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
                let expected = region.cells().map(|at| plain(seed, 2, scale, at.minus(Cell(origin))));
                let actual = noise(seed, 2, scale, region, Cell(origin)).into_iter().map(i64::from);
                assert!(actual.eq(expected), "{region} at scale {scale}");
            }
        }
    }
}
