//! The finished densities of every edited sample, in small copy-on-write tiles. Reading one costs the same
//! however many edits lie on it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    brush::{Brush, Effect},
    fixed,
    ground::Ground,
};
use crate::space::{Cell, Chunk, Grid, Region, cast};

/// Tiles have their own size, so that memory follows the edited volume whatever the chunks are.
pub(crate) const TILES: Grid = Grid::new(8).unwrap();
pub(super) const SAMPLES: usize = 512;
const TILE_BYTES: usize = SAMPLES * size_of::<i64>();

pub(super) type Values = Arc<Vec<i64>>;

#[derive(Clone, Debug)]
struct Tile {
    density: Values,
    /// The terrain, if `base` replaced any of it.
    base: Option<Values>,
    /// The edits that reach it, oldest first.
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
struct Step {
    edit: usize,
    /// The places and old values of what it overwrote. An `add` keeps none: it is undone by subtraction.
    overwritten: Box<[(usize, i64)]>,
}

impl Step {
    fn bytes(&self) -> usize {
        size_of::<Step>() + size_of_val(&self.overwritten[..])
    }
}

impl Tile {
    fn bare(ground: &Ground, key: Chunk) -> Self {
        Self { density: Arc::new(ground.read(TILES.cells(key), i64::from)), base: None, steps: Vec::new() }
    }

    /// Returns the bytes that its history gained.
    fn stamp(&mut self, edit: usize, brush: &Brush, effects: &[(usize, Effect<i64>)]) -> usize {
        let density = Arc::make_mut(&mut self.density);
        let (mut overwritten, adds) = (Vec::new(), brush.adds());
        for &(at, effect) in effects {
            let (old, new) = (density[at], effect.on(density[at]));
            density[at] = new;
            if !adds && old != new {
                overwritten.push((at, old));
            }
        }
        self.steps.push_mut(Step { edit, overwritten: overwritten.into() }).bytes()
    }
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
    pub(super) fn stamp(&mut self, edit: usize, brush: &Brush) {
        for key in TILES.chunks(brush.reach) {
            let effects = brush.effects(TILES.cells(key));
            if !effects.is_empty() {
                let tile = self.tiles.entry(key).or_insert_with(|| Tile::bare(&self.ground, key));
                self.extra_bytes += tile.stamp(edit, brush, &effects);
            }
        }
    }

    /// Takes back edit number `edit`, the newest.
    pub(super) fn unstamp(&mut self, edit: usize, brush: &Brush) {
        for key in TILES.chunks(brush.reach) {
            let Some(tile) = self.tiles.get_mut(&key) else { continue };
            let Some(step) = tile.steps.pop_if(|step| step.edit == edit) else { continue };
            self.extra_bytes -= step.bytes();
            if tile.steps.is_empty() && tile.base.is_none() {
                self.tiles.remove(&key);
                continue;
            }
            let density = Arc::make_mut(&mut tile.density);
            step.overwritten.iter().for_each(|&(at, old)| density[at] = old);
            if brush.adds() {
                brush.effects(TILES.cells(key)).iter().for_each(|(at, effect)| density[*at] -= effect.on(0));
            }
        }
    }

    /// Replaces the terrain in `region`, and lays the edits of each tile there on it again.
    pub(super) fn rebase(
        &mut self,
        region: Region,
        terrain: impl Fn(Cell) -> i64,
        brush: impl Fn(usize) -> Brush,
    ) {
        for key in TILES.chunks(region) {
            let Tile { base, steps, .. } = self.tiles.remove(&key).unwrap_or(Tile {
                density: Arc::default(),
                base: None,
                steps: Vec::new(),
            });
            self.extra_bytes += if base.is_none() { TILE_BYTES } else { 0 };
            let (cells, mut base) =
                (TILES.cells(key), base.unwrap_or_else(|| Tile::bare(&self.ground, key).density));
            let values = Arc::make_mut(&mut base);
            cells
                .intersection(&region)
                .cells()
                .for_each(|sample| values[cells.index(sample)] = terrain(sample));
            let mut tile = Tile { density: base.clone(), base: Some(base), steps: Vec::new() };
            for step in steps {
                let brush = brush(step.edit);
                self.extra_bytes -= step.bytes();
                self.extra_bytes += tile.stamp(step.edit, &brush, &brush.effects(cells));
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
        let terrain =
            tile.and_then(|tile| tile.base.as_ref()).map_or_else(|| self.ground.at(sample), |base| base[at]);
        (tile.map_or(terrain, |tile| tile.density[at]), terrain)
    }

    /// The tiles that hold any of `region`.
    pub(super) fn within(&self, region: Region) -> impl Iterator<Item = (Chunk, &Values)> {
        TILES.chunks(region).filter_map(|key| Some((key, &self.tiles.get(&key)?.density)))
    }

    /// The replaced terrain, in ascending order.
    pub(super) fn bases(&self) -> Vec<(Chunk, Vec<i64>)> {
        let mut bases: Vec<_> =
            self.tiles.iter().filter_map(|(key, tile)| Some((*key, tile.base.as_deref()?.clone()))).collect();
        bases.sort_unstable();
        bases
    }
}

/// The densities of `region`: the ground, with `tiles` laid over it.
pub(super) fn read<'a>(
    ground: &Ground,
    region: Region,
    tiles: impl Iterator<Item = (Chunk, &'a Values)>,
) -> Vec<f32> {
    let tiles: Vec<_> = tiles.collect();
    let mut values = if tiles.len() as u128 == TILES.count(region) {
        vec![0.0; cast::index(region.volume())]
    } else {
        ground.read(region, |density| fixed::to_f32(density.into()))
    };
    for (key, density) in tiles {
        let cells = TILES.cells(key);
        let shared = cells.intersection(&region);
        let width = cast::index(shared.extent()[0]);
        for (to, from) in shared.starts_in(&region).zip(shared.starts_in(&cells)) {
            let (to, from) = (&mut values[to..][..width], &density[from..][..width]);
            to.iter_mut().zip(from).for_each(|(to, from)| *to = fixed::to_f32(*from));
        }
    }
    values
}
