//! The material of every sample that an edit or a `base` has set, in small copy-on-write tiles. A sample keeps its
//! material while it is air, and shows it again when an `add` makes it solid.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::values::{SAMPLES, TILES};
use crate::space::{Cell, Chunk, Region, cast};

/// Zero is a sample that has not been set.
#[derive(Clone, Debug)]
pub(super) struct Tile {
    base: [u16; SAMPLES],
    edited: [u16; SAMPLES],
}

/// The places and old values of what one edit overwrote in one tile.
#[derive(Clone, Debug)]
struct Overwritten {
    edit: usize,
    tile: Chunk,
    old: Box<[(u16, u16)]>,
}

impl Overwritten {
    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.old[..])
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Materials {
    tiles: FxHashMap<Chunk, Arc<Tile>>,
    /// Oldest first.
    history: Vec<Overwritten>,
    history_bytes: usize,
}

impl Materials {
    pub(super) fn bytes(&self) -> usize {
        self.tiles.len() * size_of::<(Chunk, Tile)>() + self.history_bytes
    }

    fn tile(&mut self, key: Chunk) -> &mut Tile {
        let bare = || Arc::new(Tile { base: [0; SAMPLES], edited: [0; SAMPLES] });
        Arc::make_mut(self.tiles.entry(key).or_insert_with(bare))
    }

    /// Applies edit number `edit`, the newest. `material` gives what it sets a sample to, or zero.
    pub(super) fn set(&mut self, edit: usize, reach: Region, material: impl Fn(Cell) -> u16) {
        for key in TILES.chunks(reach) {
            let new = in_tile(key, reach, &material);
            if new.is_empty() {
                continue;
            }
            let edited = &mut self.tile(key).edited;
            let swap = |(at, new): (u16, u16)| {
                Some((at, std::mem::replace(&mut edited[usize::from(at)], new)))
                    .filter(|(_, old)| *old != new)
            };
            let old: Box<[_]> = new.into_iter().filter_map(swap).collect();
            if !old.is_empty() {
                self.history_bytes += self.history.push_mut(Overwritten { edit, tile: key, old }).bytes();
            }
        }
    }

    /// Takes back edit number `edit`, the newest.
    pub(super) fn undo(&mut self, edit: usize) {
        while let Some(step) = self.history.pop_if(|step| step.edit == edit) {
            self.history_bytes -= step.bytes();
            let edited = &mut self.tile(step.tile).edited;
            for (at, old) in step.old {
                edited[usize::from(at)] = old;
            }
        }
    }

    pub(super) fn clear(&mut self) {
        while let Some(newest) = self.history.last() {
            self.undo(newest.edit);
        }
    }

    /// Replaces the terrain's material wherever `material` does not give zero.
    pub(super) fn rebase(&mut self, region: Region, material: impl Fn(Cell) -> u16) {
        for key in TILES.chunks(region) {
            let new = in_tile(key, region, &material);
            if !new.is_empty() {
                let base = &mut self.tile(key).base;
                new.into_iter().for_each(|(at, new)| base[usize::from(at)] = new);
            }
        }
    }

    /// The tiles in which `base` has set any material.
    pub(super) fn rebased(&self) -> impl Iterator<Item = Chunk> {
        self.tiles.iter().filter(|(_, tile)| tile.base != [0; SAMPLES]).map(|(key, _)| *key)
    }

    /// The terrain of such a tile.
    pub(super) fn base(&self, key: Chunk) -> Option<Vec<u16>> {
        self.tiles.get(&key).filter(|tile| tile.base != [0; SAMPLES]).map(|tile| tile.base.to_vec())
    }

    /// The tiles that hold any of `region`.
    pub(super) fn within(&self, region: Region) -> Vec<(Chunk, Arc<Tile>)> {
        if self.tiles.is_empty() {
            return Vec::new();
        }
        TILES.chunks(region).filter_map(|key| Some((key, self.tiles.get(&key)?.clone()))).collect()
    }
}

/// The places in a tile that `material` sets, and to what.
fn in_tile(key: Chunk, region: Region, material: &impl Fn(Cell) -> u16) -> Vec<(u16, u16)> {
    let cells = TILES.cells(key);
    let place = |sample: Cell| u16::try_from(cells.index(sample)).expect("a tile has 512 samples");
    let all = cells.intersection(&region).cells().map(|sample| (place(sample), material(sample)));
    all.filter(|(_, material)| *material != 0).collect()
}

/// The materials of `region`: the first, with `tiles` laid over it.
pub(super) fn read(region: Region, tiles: &[(Chunk, Arc<Tile>)]) -> Vec<u16> {
    let mut materials = vec![1; cast::index(region.volume())];
    for (key, tile) in tiles {
        let cells = TILES.cells(*key);
        let shared = cells.intersection(&region);
        let width = cast::index(shared.extent()[0]);
        for (to, from) in shared.starts_in(&region).zip(shared.starts_in(&cells)) {
            let layers = tile.edited[from..].iter().zip(&tile.base[from..]);
            for (material, (edited, base)) in materials[to..][..width].iter_mut().zip(layers) {
                *material = if *edited != 0 { *edited } else { (*base).max(1) };
            }
        }
    }
    materials
}
