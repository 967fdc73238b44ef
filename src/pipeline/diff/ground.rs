//! The bare terrain. Its noise is integer arithmetic, so it is the same on every machine.

use std::ops::RangeInclusive;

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
                Terrain::Hills | Terrain::Caves => self.hills(xs.clone(), z).collect(),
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
                            .zip(self.rock(xs.clone(), y, z))
                            .map(|(surface, rock)| convert(surface.min(rock))),
                    ),
                }
            }
        }
        values
    }

    fn hills(&self, xs: RangeInclusive<i64>, z: i64) -> impl Iterator<Item = i64> {
        let octave = |scale, layer| self.noise(xs.clone(), [self.origin.0[1], z], scale, layer);
        octave(5, 0).zip(octave(3, 1)).map(|(broad, fine)| 6 * broad + 2 * fine)
    }

    /// Below zero in a cave.
    fn rock(&self, xs: RangeInclusive<i64>, y: i64, z: i64) -> impl Iterator<Item = i64> {
        self.noise(xs, [y, z], 3, 2).map(|noise| (12 * noise + 3 * ONE).clamp(-FULL, FULL))
    }

    /// A row of smooth value noise within ±1, on a lattice of `2^scale` cells.
    fn noise(
        &self,
        xs: RangeInclusive<i64>,
        [y, z]: [i64; 2],
        scale: u32,
        layer: u64,
    ) -> impl Iterator<Item = i64> + use<> {
        let origin = self.origin;
        // The lattice node below a coordinate, and the weight of the next one.
        let locate = move |axis: usize, at: i64| {
            let offset = i128::from(at) - i128::from(origin.0[axis]);
            let t = (cast::saturate(offset & ((1 << scale) - 1)) * ONE) >> scale;
            (cast::saturate(offset >> scale), t * t * (3 * ONE - 2 * t) / (ONE * ONE))
        };
        let ((y, y_weight), (z, z_weight), seed) = (locate(1, y), locate(2, z), mix(mix(self.seed) ^ layer));
        let seeds =
            [z, z + 1].map(|z| [y, y + 1].map(|y| mix(mix(seed ^ z.cast_unsigned()) ^ y.cast_unsigned())));
        let value = |seed: u64, x: i64| (mix(seed ^ x.cast_unsigned()) >> 47).cast_signed() - ONE;
        let blend = |[low, high]: [i64; 2], weight: i64| low + (high - low) * weight / ONE;
        // Neighbours along the row share their eight corners.
        let (mut node, mut corners) = (None, [[[0; 2]; 2]; 2]);
        xs.map(move |x| {
            let (x, x_weight) = locate(0, x);
            if node.replace(x) != Some(x) {
                corners = seeds.map(|seeds| seeds.map(|seed| [value(seed, x), value(seed, x + 1)]));
            }
            let face =
                |[low, high]: [[i64; 2]; 2]| blend([blend(low, x_weight), blend(high, x_weight)], y_weight);
            blend([face(corners[0]), face(corners[1])], z_weight)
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
