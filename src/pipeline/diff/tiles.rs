//! The finished densities of every edited sample, in small copy-on-write tiles. Reading one costs the same
//! however many edits lie on it.

use std::{array, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    brush::{Action, PlacedEdit, SampleEffect},
    fixed,
    ground::Ground,
    net::NetEffect,
    stamp::Stamp,
    values::{SAMPLES, TILES, Values},
};
use crate::{
    numeric::simd::vectorized,
    space::{Cell, Chunk, Each, Region, cast},
};

/// At its widest.
const TILE_BYTES: usize = SAMPLES * size_of::<i64>();
/// A `base` under more edits than this has their tile keep their net effect, so that it never applies them again.
pub(crate) const MOST_REAPPLIED: usize = 16;

#[derive(Clone, Debug)]
struct Tile {
    density: Arc<Values>,
    /// The terrain, if `base` replaced any of it.
    base: Option<Arc<Values>>,
    /// The edits that reach it, oldest first.
    steps: Vec<AppliedEdit>,
    /// Only with a `base`. The steps then hold what they overwrote in this, and not in the densities.
    net: Option<Box<NetEffect>>,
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
        Self { density: Arc::new(Values::bare(ground, key)), base: None, steps: Vec::new(), net: None }
    }

    /// Returns the bytes that its history gained.
    fn stamp(&mut self, key: Chunk, edit: usize, brush: &PlacedEdit, stamp: &Stamp) -> usize {
        let (density, mut overwritten) = (Arc::make_mut(&mut self.density), Vec::new());
        if let (Some(net), Some(base)) = (&mut self.net, &self.base) {
            overwritten = net.apply(effects(key, brush, stamp));
            *density = net.on(base);
        } else if brush.adds() {
            add(density, stamp, 1);
        } else if let Action::Write(_) = &brush.action {
            for (at, effect) in effects(key, brush, stamp) {
                let new = effect.on(density.get(at));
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

/// What an edit does to each place of a tile, for which `stamp` was cut.
fn effects(
    key: Chunk,
    brush: &PlacedEdit,
    stamp: &Stamp,
) -> impl Iterator<Item = (usize, SampleEffect<i64>)> {
    let first = TILES.cells(key).min;
    stamp.rows.iter().flat_map(move |row| {
        (0..8).filter(|x| row.reached >> x & 1 == 1).map(move |x| {
            let at = row.start + x;
            let amount = if let Action::Write(samples) = &brush.action {
                let sample = first.plus([x, at / 8 % 8, at / 64].each(|step| step as i64));
                fixed::round_terrain(samples.density[brush.reach.index(sample)])
            } else {
                row.amounts[x].into()
            };
            (at, stamp.kind.map(|()| amount))
        })
    })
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
    /// Of bases, histories and net effects.
    extra_bytes: usize,
}

impl Tiles {
    pub(super) fn new(ground: Ground) -> Self {
        Self { ground, tiles: FxHashMap::default(), extra_bytes: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.tiles.len()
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
            if let (Some(net), Some(base)) = (&mut tile.net, &tile.base) {
                stamp.cut(brush, key);
                net.undo(effects(key, brush, &stamp), &step.overwritten);
                *density = net.on(base);
                continue;
            }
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
            let (base, steps, mut net) =
                self.tiles.remove(&key).map(|tile| (tile.base, tile.steps, tile.net)).unwrap_or_default();
            self.extra_bytes += if base.is_none() { TILE_BYTES } else { 0 };
            let cells = TILES.cells(key);
            let mut base = base.unwrap_or_else(|| Tile::bare(&self.ground, key).density);
            let values = Arc::make_mut(&mut base);
            cells
                .intersection(&region)
                .cells()
                .for_each(|sample| values.set(cells.index(sample), [terrain(sample)]));
            if let Some(density) = net.as_ref().map(|net| net.on(&base).into()) {
                self.tiles.insert(key, Tile { density, base: Some(base), steps, net });
                continue;
            }
            if steps.len() > MOST_REAPPLIED {
                net = Some(NetEffect::none().into());
                self.extra_bytes += size_of::<NetEffect>();
            }
            let mut tile = Tile { density: base.clone(), base: Some(base), steps: Vec::new(), net };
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
            (tile.steps, tile.net) = (Vec::new(), None);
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

    /// The tiles in which `base` has replaced any terrain.
    pub(super) fn rebased(&self) -> impl Iterator<Item = Chunk> {
        self.tiles.iter().filter(|(_, tile)| tile.base.is_some()).map(|(key, _)| *key)
    }

    /// The terrain of such a tile.
    pub(super) fn base(&self, key: Chunk) -> Option<Vec<i64>> {
        Some(self.tiles.get(&key)?.base.as_deref()?.to_vec())
    }
}
