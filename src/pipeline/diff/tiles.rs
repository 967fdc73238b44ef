//! The finished densities of every edited sample, in small copy-on-write tiles. Reading one costs the same
//! however many edits lie on it.

use std::{array, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    brush::{Action, PlacedEdit},
    fixed,
    ground::Ground,
    stamp::Stamp,
    values::{SAMPLES, TILES, Values},
};
use crate::{
    numeric::simd::vectorized,
    space::{Cell, Chunk, Each, Region, cast},
};

/// At its widest.
const TILE_BYTES: usize = SAMPLES * size_of::<i64>();

#[derive(Clone, Debug)]
struct Tile {
    density: Arc<Values>,
    /// The terrain, if `base` replaced any of it.
    base: Option<Arc<Values>>,
    /// The edits that reach it, oldest first.
    steps: Vec<AppliedEdit>,
}

#[derive(Clone, Debug)]
struct AppliedEdit {
    edit: usize,
    /// The places and old values of what it overwrote. An `add` keeps none: it is undone by subtraction.
    overwritten: Box<[(usize, i64)]>,
}

impl AppliedEdit {
    fn bytes(&self) -> usize {
        size_of::<AppliedEdit>() + size_of_val(&self.overwritten[..])
    }
}

impl Tile {
    fn bare(ground: &Ground, key: Chunk) -> Self {
        Self { density: Arc::new(Values::bare(ground, key)), base: None, steps: Vec::new() }
    }

    /// Returns the bytes that its history gained.
    fn stamp(&mut self, key: Chunk, edit: usize, brush: &PlacedEdit, stamp: &Stamp) -> usize {
        let (density, mut overwritten) = (Arc::make_mut(&mut self.density), Vec::new());
        if brush.adds() {
            add(density, stamp, 1);
        } else if let Action::Write(samples) = &brush.action {
            let cells = TILES.cells(key);
            for sample in cells.intersection(&brush.reach).cells() {
                let (at, new) =
                    (cells.index(sample), fixed::round_terrain(samples.density[brush.reach.index(sample)]));
                if density.get(at) != new {
                    overwritten.push((at, density.get(at)));
                    density.set(at, [new]);
                }
            }
        } else {
            let (mut changes, mut count) = (vec![(0, 0); 8 * stamp.rows.len() + 1], 0);
            for row in &stamp.rows {
                let old = density.run::<8>(row.start);
                let new: [i64; 8] = [0, 1, 2, 3, 4, 5, 6, 7].each(|x| {
                    let new = stamp.kind.map(|()| i64::from(row.amounts[x])).on(old[x]);
                    if row.reached >> x & 1 == 1 { new } else { old[x] }
                });
                // Each is written and only some are counted, since no branch on them could be foreseen.
                for x in 0..8 {
                    changes[count] = (row.start + x, old[x]);
                    count += usize::from(old[x] != new[x]);
                }
                density.set(row.start, new);
            }
            overwritten = changes[..count].to_vec();
        }
        self.steps.push_mut(AppliedEdit { edit, overwritten: overwritten.into() }).bytes()
    }
}

fn add(density: &mut Values, stamp: &Stamp, sign: i32) {
    vectorized!(_ => for row in &stamp.rows {
        let (old, reached) = (density.run::<8>(row.start), cast::narrow(row.reached.cast_signed()));
        density.set::<8>(row.start, array::from_fn(|x| old[x] + i64::from(row.amounts[x] * (reached >> x & 1) * sign)));
    });
}

#[derive(Clone, Debug)]
pub(super) struct Tiles {
    pub ground: Ground,
    tiles: FxHashMap<Chunk, Tile>,
    /// Of bases and histories.
    extra_bytes: usize,
}

impl Tiles {
    pub(super) fn new(ground: Ground) -> Self {
        Self { ground, tiles: FxHashMap::default(), extra_bytes: 0 }
    }

    pub(super) fn bytes(&self) -> usize {
        self.tiles.len() * (TILE_BYTES + size_of::<(Chunk, Tile)>()) + self.extra_bytes
    }

    /// Applies edit number `edit`, the newest.
    pub(super) fn stamp(&mut self, edit: usize, brush: &PlacedEdit) {
        let mut stamp = Stamp::new(brush);
        for key in TILES.chunks(brush.reach) {
            stamp.cut(brush, key);
            if !stamp.rows.is_empty() {
                let tile = self.tiles.entry(key).or_insert_with(|| Tile::bare(&self.ground, key));
                self.extra_bytes += tile.stamp(key, edit, brush, &stamp);
            }
        }
    }

    /// Takes back edit number `edit`, the newest.
    pub(super) fn unstamp(&mut self, edit: usize, brush: &PlacedEdit) {
        let mut stamp = Stamp::new(brush);
        for key in TILES.chunks(brush.reach) {
            let Some(tile) = self.tiles.get_mut(&key) else { continue };
            let Some(step) = tile.steps.pop_if(|step| step.edit == edit) else { continue };
            self.extra_bytes -= step.bytes();
            if tile.steps.is_empty() && tile.base.is_none() {
                self.tiles.remove(&key);
                continue;
            }
            let density = Arc::make_mut(&mut tile.density);
            step.overwritten.iter().for_each(|&(at, old)| density.set(at, [old]));
            if brush.adds() {
                stamp.cut(brush, key);
                add(density, &stamp, -1);
            }
        }
    }

    /// Replaces the terrain in `region`, and lays the edits of each tile there on it again.
    pub(super) fn rebase(
        &mut self,
        region: Region,
        terrain: impl Fn(Cell) -> i64,
        brush: impl Fn(usize) -> PlacedEdit,
    ) {
        for key in TILES.chunks(region) {
            let (base, steps) =
                self.tiles.remove(&key).map(|tile| (tile.base, tile.steps)).unwrap_or_default();
            self.extra_bytes += if base.is_none() { TILE_BYTES } else { 0 };
            let cells = TILES.cells(key);
            let mut base = base.unwrap_or_else(|| Tile::bare(&self.ground, key).density);
            let values = Arc::make_mut(&mut base);
            cells
                .intersection(&region)
                .cells()
                .for_each(|sample| values.set(cells.index(sample), [terrain(sample)]));
            let mut tile = Tile { density: base.clone(), base: Some(base), steps: Vec::new() };
            for step in steps {
                let brush = brush(step.edit);
                let mut stamp = Stamp::new(&brush);
                stamp.cut(&brush, key);
                self.extra_bytes -= step.bytes();
                self.extra_bytes += tile.stamp(key, step.edit, &brush, &stamp);
            }
            self.tiles.insert(key, tile);
        }
    }

    pub(super) fn clear(&mut self) {
        self.tiles.retain(|_, tile| {
            tile.steps = Vec::new();
            tile.base.as_ref().map(|base| tile.density = base.clone()).is_some()
        });
        self.extra_bytes = self.tiles.len() * TILE_BYTES;
    }

    /// The density of a sample, and that of the terrain under it.
    pub(super) fn probe(&self, sample: Cell) -> (i64, i64) {
        let key = TILES.chunk_of(sample);
        let (tile, at) = (self.tiles.get(&key), TILES.cells(key).index(sample));
        let terrain = tile
            .and_then(|tile| tile.base.as_ref())
            .map_or_else(|| self.ground.at(sample), |base| base.get(at));
        (tile.map_or(terrain, |tile| tile.density.get(at)), terrain)
    }

    /// The tiles that hold any of `region`.
    pub(super) fn within<'a, T>(
        &'a self,
        region: Region,
        keep: impl Fn(&'a Arc<Values>) -> T,
    ) -> Vec<(Chunk, T)> {
        if self.tiles.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::with_capacity(cast::index(TILES.count(region)).min(self.tiles.len()));
        for key in TILES.chunks(region) {
            if let Some(tile) = self.tiles.get(&key) {
                found.push((key, keep(&tile.density)));
            }
        }
        found
    }

    /// The replaced terrain, in ascending order.
    pub(super) fn bases(&self) -> Vec<(Chunk, Vec<i64>)> {
        let mut bases: Vec<_> = self
            .tiles
            .iter()
            .filter_map(|(key, tile)| Some((*key, tile.base.as_deref()?.to_vec())))
            .collect();
        bases.sort_unstable();
        bases
    }
}
