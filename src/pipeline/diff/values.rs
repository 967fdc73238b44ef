//! The densities of one tile, and the reading of a region out of tiles and the ground.

use std::array;

use fearless_simd::{Simd, i32x8, prelude::*};

use super::{
    fixed,
    ground::{Form, Ground, SPARE},
};
use crate::{
    numeric::simd::vectorized,
    space::{Chunk, Each, Grid, Region, cast},
};

/// Tiles have their own size, so that memory follows the edited volume whatever the chunks are.
pub(crate) const TILES: Grid = Grid::new(8).unwrap();
pub(super) const SAMPLES: usize = 512;

/// In 32 bits, which halves the memory and converts in vectors, until a sum outgrows them.
#[derive(Clone, Debug)]
pub(super) enum Values {
    /// With `SPARE` more, so that a vector can be read from any sample.
    Narrow(Vec<i32>),
    Wide(Vec<i64>),
}

impl Values {
    pub(super) fn bare(ground: &Ground, tile: Chunk) -> Self {
        Self::Narrow(ground.read(TILES.cells(tile), Form::Fixed))
    }

    pub(super) fn get(&self, at: usize) -> i64 {
        match self {
            Self::Narrow(values) => values[at].into(),
            Self::Wide(values) => values[at],
        }
    }

    pub(super) fn to_vec(&self) -> Vec<i64> {
        (0..SAMPLES).map(|at| self.get(at)).collect()
    }

    /// `N` values from `start` on.
    #[inline(always)]
    pub(super) fn run<const N: usize>(&self, start: usize) -> [i64; N] {
        match self {
            Self::Narrow(values) => {
                let values = &values[start..][..N];
                array::from_fn(|at| values[at].into())
            }
            Self::Wide(values) => {
                let values = &values[start..][..N];
                array::from_fn(|at| values[at])
            }
        }
    }

    #[inline(always)]
    pub(super) fn set<const N: usize>(&mut self, start: usize, new: [i64; N]) {
        if let Self::Narrow(values) = self {
            if new.iter().fold(true, |fit, value| fit & i32::try_from(*value).is_ok()) {
                return values[start..][..N].copy_from_slice(&new.map(cast::narrow));
            }
            *self = Self::Wide(self.to_vec());
        }
        if let Self::Wide(values) = self {
            values[start..][..N].copy_from_slice(&new);
        }
    }
}

/// The densities of `region`: the ground, with `tiles` laid over it.
pub(super) fn read(ground: &Ground, region: Region, tiles: &[(Chunk, &Values)]) -> Vec<f32> {
    let volume = cast::index(region.volume());
    let covered = tiles.len() as u128 == TILES.count(region);
    let mut values = if covered { vec![0; volume + SPARE] } else { ground.read(region, Form::Real) };
    vectorized!(simd => overlay(simd, &mut values, region, tiles));
    let mut values: Vec<f32> = bytemuck::cast_vec(values);
    values.truncate(volume);
    for (tile, wide) in tiles {
        let Values::Wide(wide) = wide else { continue };
        let cells = TILES.cells(*tile);
        let shared = cells.intersection(&region);
        let width = cast::index(shared.extent()[0]);
        for (to, from) in shared.starts_in(&region).zip(shared.starts_in(&cells)) {
            values[to..][..width]
                .iter_mut()
                .zip(&wide[from..])
                .for_each(|(to, from)| *to = fixed::to_f32(*from));
        }
    }
    values
}

/// Lays the narrow tiles over `values`, which are the bits of f32s.
#[inline(always)]
fn overlay<S: Simd>(simd: S, values: &mut [i32], region: Region, tiles: &[(Chunk, &Values)]) {
    let [row, rows, _] = region.extent().each(cast::index);
    for (tile, narrow) in tiles {
        let Values::Narrow(narrow) = narrow else { continue };
        let cells = TILES.cells(*tile);
        let shared = cells.intersection(&region);
        let [width, height, depth] = [0, 1, 2].each(|axis| shared.max.0[axis] - shared.min.0[axis] + 1);
        let taken = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(cast::narrow(width));
        let (to, from) = (region.index(shared.min), cells.index(shared.min));
        for z in 0..cast::index(depth) {
            let from = narrow[from + 64 * z..][..8 * cast::index(height)].as_chunks::<8>().0;
            for (y, from) in from.iter().enumerate() {
                let to = &mut values[to + row * (y + rows * z)..][..8];
                let from = Form::Real.eight(i32x8::load_array_ref(simd, from));
                if width == 8 { from } else { taken.select(from, i32x8::from_slice(simd, to)) }
                    .store_slice(to);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        log::{Header, Terrain},
        numeric::simd::at_every_width,
    };

    #[test]
    fn every_width_reads_each_sample_from_its_own_tile_or_the_ground() {
        let ground = Ground::new(&Header::default().terrain(Terrain::Caves));
        let tile = |key: Chunk| {
            let mut values = Values::bare(&ground, key);
            let scale = if key.0[0] == 1 { 1 << 30 } else { 4_000_001 };
            (0..SAMPLES).for_each(|at| values.set(at, [(at as i64 - 255) * scale + key.0[1]]));
            (key, values)
        };
        let tiles: Vec<_> = TILES.chunks(Region::new([-8, 0, -8], [15, 15, 7])).map(tile).collect();
        assert!(matches!((&tiles[0].1, &tiles[tiles.len() - 1].1), (Values::Narrow(_), Values::Wide(_))));
        for (min, max) in
            [([-1; 3], [17; 3]), ([7; 3], [7; 3]), ([-3, 1, -2], [1, 9, 7]), ([-20, 15, 0], [20, 16, 0])]
        {
            let region = Region::new(min, max);
            let plain =
                |sample| {
                    let tile = tiles.iter().find(|(key, _)| *key == TILES.chunk_of(sample));
                    fixed::to_f32(tile.map_or(ground.at(sample), |(key, values)| {
                        values.get(TILES.cells(*key).index(sample))
                    }))
                };
            let right: Vec<f32> = region.cells().map(plain).collect();
            let within = tiles.iter().filter(|(key, _)| !TILES.cells(*key).intersection(&region).is_empty());
            let within: Vec<_> = within.map(|(key, values)| (*key, values)).collect();
            at_every_width(|width| assert_eq!(read(&ground, region, &within), right, "{region}, {width}"));
        }
    }
}
