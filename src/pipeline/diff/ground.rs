//! The bare terrain.

use fearless_simd::{Simd, f32x8, i32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::{fixed, noise::noise};
use crate::{
    log::{Header, Terrain},
    numeric::simd::vectorized,
    space::{Cell, Coord, Each, Region, cast},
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
/// The values after those of a region, so that a whole vector can be written at the end of its last row.
pub(super) const SPARE: usize = 8;

/// How densities are held in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Fixed,
    /// The bits of an f32.
    Real,
}

impl Form {
    fn one(self, value: i32) -> i32 {
        if self == Form::Real { fixed::to_f32(value.into()).to_bits().cast_signed() } else { value }
    }

    #[inline(always)]
    pub(super) fn eight<S: Simd>(self, values: i32x8<S>) -> i32x8<S> {
        match self {
            Form::Fixed => values,
            Form::Real => (values.to_float::<f32x8<S>>() * (ONE as f32).recip()).to_bits().cast_signed(),
        }
    }
}

impl Ground {
    pub(super) fn new(header: &Header) -> Self {
        Self { terrain: header.terrain, height: header.height, seed: header.seed, origin: header.origin }
    }

    /// A world that has this ground.
    pub(super) fn header(&self) -> Header {
        Header::default().terrain(self.terrain).height(self.height).seed(self.seed).origin(self.origin)
    }

    /// The density of flat ground at any level. Other terrain has none between its samples.
    pub(super) fn flat_at(&self, y: Coord) -> Option<i64> {
        let depth = Coord::from(self.origin.0[1]).plus(self.height).minus(y);
        (self.terrain == Terrain::Flat).then(|| fixed::round_terrain(depth).clamp(-fixed::FULL, fixed::FULL))
    }

    pub(super) fn at(&self, sample: Cell) -> i64 {
        self.read(sample.into(), Form::Fixed)[0].into()
    }

    /// The densities of a region (x fastest, then y, then z), and `SPARE` more values.
    pub(super) fn read(&self, region: Region, form: Form) -> Vec<i32> {
        let volume = cast::index(region.volume());
        let [width, _, layers] = region.extent().each(cast::index);
        let level = Coord::from(self.origin.0[1]).plus(self.height);
        let depth = |y: i64| {
            cast::narrow(fixed::round_terrain(level.minus(y.into()))).clamp(-FULL - RELIEF, FULL + RELIEF)
        };
        if volume == 0 || self.terrain == Terrain::Empty || depth(region.min.0[1]) == -FULL - RELIEF {
            return vec![form.one(-FULL); volume + SPARE];
        }
        if self.terrain != Terrain::Caves && depth(region.max.0[1]) == FULL + RELIEF {
            return vec![form.one(FULL); volume + SPARE];
        }
        let depths: Vec<i32> = (region.min.0[1]..=region.max.0[1]).map(depth).collect();
        if self.terrain != Terrain::Flat {
            return vectorized!(simd => self.rough(simd, region, &depths, form));
        }
        let mut values = Vec::with_capacity(volume + SPARE);
        for depth in &depths {
            values.extend(std::iter::repeat_n(form.one(*depth.clamp(&-FULL, &FULL)), width));
        }
        (1..layers).for_each(|_| values.extend_from_within(..width * depths.len()));
        values.extend([0; SPARE]);
        values
    }

    #[inline(always)]
    fn rough<S: Simd>(&self, simd: S, region: Region, depths: &[i32], form: Form) -> Vec<i32> {
        let mut plan = region;
        (plan.min.0[1], plan.max.0[1]) = (self.origin.0[1], self.origin.0[1]);
        let mut hills = noise(simd, self.seed, 0, 5, plan, self.origin);
        for (hill, fine) in hills.iter_mut().zip(noise(simd, self.seed, 1, 3, plan, self.origin)) {
            (i32x8::load_array_ref(simd, hill) * 6 + i32x8::load_array(simd, fine) * 2).store_array(hill);
        }
        let caves = self.terrain == Terrain::Caves;
        let rock = if caves { noise(simd, self.seed, 2, 3, region, self.origin) } else { Vec::new() };

        let (width, mut rock) = (cast::index(region.extent()[0]), rock.iter());
        let (mut values, mut start) = (vec![0; cast::index(region.volume()) + SPARE], 0);
        for hills in hills.chunks_exact(width.div_ceil(8)) {
            for depth in depths {
                // What spills past the end of a row is written over by the next.
                for (hill, eight) in hills.iter().zip(values[start..].as_chunks_mut::<8>().0) {
                    let top = match rock.next() {
                        Some(rock) => (i32x8::load_array_ref(simd, rock) * 12 + 3 * ONE).min(FULL),
                        None => i32x8::splat(simd, FULL),
                    };
                    let density = (i32x8::load_array_ref(simd, hill) + *depth).min(top).max(-FULL);
                    form.eight(density).store_array(eight);
                }
                start += width;
            }
        }
        values
    }
}
