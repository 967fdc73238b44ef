//! The bare terrain. Its noise is integer arithmetic, so it is the same on every machine.

use serde::{Deserialize, Serialize};

use super::fixed::{self, FULL, ONE};
use crate::{
    log::{Header, Terrain},
    space::{Cell, Coord, Region, cast},
};

// Saved layers hold this, and their edits lie on what it gives: neither may change.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Ground {
    terrain: Terrain,
    height: f64,
    seed: u64,
    origin: Cell,
}

/// No hill is higher, and no valley deeper.
const RELIEF: i64 = 8 * ONE;

impl Ground {
    pub(super) fn new(header: &Header) -> Self {
        Self { terrain: header.terrain, height: header.height, seed: header.seed, origin: header.origin }
    }

    pub(super) fn at(&self, sample: Cell) -> i64 {
        self.read(sample.into(), |density| density)[0]
    }

    /// The densities of a region: x fastest, then y, then z.
    pub(super) fn read<T: Copy>(&self, region: Region, convert: impl Fn(i64) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(cast::index(region.volume()));
        if region.is_empty() {
            return values;
        }
        let [xs, ys, zs] = [0, 1, 2].map(|axis| region.min.0[axis]..=region.max.0[axis]);
        let width = cast::index(region.extent()[0]);
        let level = Coord::from(self.origin.0[1]).plus(self.height);
        let depths: Vec<i64> = ys.clone().map(|y| fixed::round_terrain(level.minus(y.into()))).collect();
        for z in zs {
            let hills: Vec<i64> = match self.terrain {
                Terrain::Hills | Terrain::Caves => xs.clone().map(|x| self.hill(x, z)).collect(),
                Terrain::Flat | Terrain::Empty => Vec::new(),
            };
            for (y, &depth) in ys.clone().zip(&depths) {
                let mut fill = |density: i64| values.extend(std::iter::repeat_n(convert(density), width));
                let surface = hills.iter().map(|hill| (depth + hill).clamp(-FULL, FULL));
                match self.terrain {
                    Terrain::Empty => fill(-FULL),
                    Terrain::Flat => fill(depth.clamp(-FULL, FULL)),
                    _ if depth <= -FULL - RELIEF => fill(-FULL),
                    Terrain::Hills => values.extend(surface.map(&convert)),
                    Terrain::Caves => values.extend(
                        surface
                            .zip(xs.clone())
                            .map(|(surface, x)| convert(surface.min(self.rock([x, y, z])))),
                    ),
                }
            }
        }
        values
    }

    fn hill(&self, x: i64, z: i64) -> i64 {
        let point = [x, self.origin.0[1], z];
        6 * self.noise(point, 5, 0) + 2 * self.noise(point, 3, 1)
    }

    /// Below zero in a cave.
    fn rock(&self, point: [i64; 3]) -> i64 {
        (12 * self.noise(point, 3, 2) + 3 * ONE).clamp(-FULL, FULL)
    }

    /// Smooth value noise within ±1, on a lattice of `2^scale` cells.
    fn noise(&self, point: [i64; 3], scale: u32, layer: u64) -> i64 {
        let offset = Cell(point).minus(self.origin);
        let node = offset.map(|axis| cast::saturate(axis >> scale));
        let weight = offset.map(|axis| {
            let t = (cast::saturate(axis & ((1 << scale) - 1)) * ONE) >> scale;
            t * t * (3 * ONE - 2 * t) / (ONE * ONE)
        });
        let blend = |axis: usize, side: &dyn Fn(i64) -> i64| match (side(node[axis]), weight[axis]) {
            (low, 0) => low,
            (low, weight) => low + (side(node[axis] + 1) - low) * weight / ONE,
        };
        let seed = mix(mix(self.seed) ^ layer);
        blend(2, &|z| {
            let seed = mix(seed ^ z.cast_unsigned());
            blend(1, &|y| {
                let seed = mix(seed ^ y.cast_unsigned());
                blend(0, &|x| (mix(seed ^ x.cast_unsigned()) >> 47).cast_signed() - ONE)
            })
        })
    }
}

/// One step of SplitMix64.
fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}
