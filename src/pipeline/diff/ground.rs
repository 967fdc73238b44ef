//! The bare terrain.

use serde::{Deserialize, Serialize};

use super::{fixed, noise::noise};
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

/// The fixed point of densities. Those of the ground fit 32 bits, in which whole rows are worked at once.
const ONE: i32 = cast::narrow(fixed::ONE);
const FULL: i32 = cast::narrow(fixed::FULL);
/// No hill is higher, and no valley deeper.
const RELIEF: i32 = 8 * ONE;

impl Ground {
    pub(super) fn new(header: &Header) -> Self {
        Self { terrain: header.terrain, height: header.height, seed: header.seed, origin: header.origin }
    }

    pub(super) fn at(&self, sample: Cell) -> i64 {
        self.read(sample.into(), i64::from)[0]
    }

    /// The densities of a region: x fastest, then y, then z.
    pub(super) fn read<T: Copy>(&self, region: Region, convert: impl Fn(i32) -> T) -> Vec<T> {
        let volume = cast::index(region.volume());
        if volume == 0 {
            return Vec::new();
        }
        let [width, _, layers] = region.extent().map(cast::index);
        let level = Coord::from(self.origin.0[1]).plus(self.height);
        let depth = |y: i64| {
            cast::narrow(fixed::round_terrain(level.minus(y.into()))).clamp(-FULL - RELIEF, FULL + RELIEF)
        };
        if self.terrain == Terrain::Empty || depth(region.min.0[1]) == -FULL - RELIEF {
            return vec![convert(-FULL); volume];
        }
        let depths: Vec<i32> = (region.min.0[1]..=region.max.0[1]).map(depth).collect();
        let mut values = Vec::with_capacity(volume);
        if self.terrain == Terrain::Flat {
            for depth in &depths {
                values.extend(std::iter::repeat_n(convert(*depth.clamp(&-FULL, &FULL)), width));
            }
            (1..layers).for_each(|_| values.extend_from_within(..width * depths.len()));
            return values;
        }
        let caves = self.terrain == Terrain::Caves;
        let rock = if caves { noise(self.seed, 2, 3, region, self.origin) } else { Vec::new() };
        let mut rock = rock.chunks_exact(width);
        for hills in self.hills(region).chunks_exact(width) {
            for depth in &depths {
                let surface = hills.iter().map(|hill| depth + hill);
                let finish = |density: i32| convert(density.clamp(-FULL, FULL));
                match rock.next() {
                    Some(rock) => values.extend(
                        surface.zip(rock).map(|(surface, rock)| finish(surface.min(12 * rock + 3 * ONE))),
                    ),
                    None => values.extend(surface.map(finish)),
                }
            }
        }
        values
    }

    /// The heights over a region: x fastest, then z.
    fn hills(&self, mut region: Region) -> Vec<i32> {
        (region.min.0[1], region.max.0[1]) = (self.origin.0[1], self.origin.0[1]);
        let octave = |layer, scale| noise(self.seed, layer, scale, region, self.origin);
        octave(0, 5).into_iter().zip(octave(1, 3)).map(|(broad, fine)| 6 * broad + 2 * fine).collect()
    }
}
