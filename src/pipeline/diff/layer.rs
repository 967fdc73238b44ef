//! The diff layer's public face.

use std::sync::OnceLock;

use super::{Snapshot, brush::PlacedEdit, fixed, ground::Ground, index::ChunkIndex, tiles::Tiles, values};
use crate::{
    admit::{self, budget::Budget},
    log::{Base, Edit, Limits, Refusal},
    pipeline::mesher::HALO,
    space::{Cell, Chunk, Grid, Region},
    stage::{Field, Probed, Samples, Setup, Spent},
};

/// A terrain with edits on it, an undo history and a budget.
///
/// An edit *affects* the chunks whose samples it can change, counting the halo that the reference mesher
/// reads.
#[derive(Clone, Debug)]
pub struct DiffLayer {
    pub(super) grid: Grid,
    pub(super) tiles: Tiles,
    pub(super) edits: Vec<Edit>,
    pub(super) budget: Budget,
    pub(super) version: u64,
    /// Built when it is first asked, which a replay never does.
    index: OnceLock<ChunkIndex>,
}

impl DiffLayer {
    /// A world's terrain, with no edits and no limits.
    pub fn new(setup: &Setup) -> Self {
        Self::on(Ground::new(setup.header()), setup.grid())
    }

    pub(super) fn on(ground: Ground, grid: Grid) -> Self {
        Self {
            grid,
            tiles: Tiles::new(ground),
            edits: Vec::new(),
            budget: Budget::default(),
            version: 0,
            index: OnceLock::new(),
        }
    }

    /// What [`apply`](Self::apply) would decide. It spends nothing.
    pub fn allows(&self, edit: impl Into<Edit>) -> Result<(), Refusal> {
        self.admit(edit.into()).map(drop)
    }

    fn admit(&self, edit: Edit) -> Result<PlacedEdit, Refusal> {
        let brush = PlacedEdit::new(edit)?;
        self.budget.allows(&edit).map(|()| brush)
    }

    /// Applies an edit and returns the chunks that it affects, ascending. A refusal changes nothing.
    pub fn apply(&mut self, edit: impl Into<Edit>) -> Result<Vec<Chunk>, Refusal> {
        self.stamp(edit.into()).map(|reach| affected(self.grid, reach))
    }

    /// Returns the edit's reach.
    fn stamp(&mut self, edit: Edit) -> Result<Region, Refusal> {
        let brush = self.admit(edit)?;
        self.tiles.stamp(self.edits.len(), &brush);
        if let Some(index) = self.index.get_mut() {
            index.push(self.edits.len(), &affected(self.grid, brush.reach));
        }
        self.budget.spend(&edit);
        self.edits.push(edit);
        self.version += 1;
        Ok(brush.reach)
    }

    /// Takes back and refunds the newest edit, at that edit's own cost. Returns the chunks that it affected.
    pub fn undo(&mut self) -> Option<Vec<Chunk>> {
        let edit = self.edits.pop()?;
        let brush = placed(edit);
        let chunks = affected(self.grid, brush.reach);
        self.tiles.unstamp(self.edits.len(), &brush);
        if let Some(index) = self.index.get_mut() {
            index.pop(&chunks);
        }
        self.budget.refund(&edit);
        self.version += 1;
        Some(chunks)
    }

    /// Drops every edit and all spent budget, and returns the chunks that were affected. Limits and `base`
    /// stay.
    pub fn clear(&mut self) -> Vec<Chunk> {
        let chunks = self.edited_chunks().collect();
        Field::clear(self);
        chunks
    }

    /// Replaces samples of the terrain, under the edits, and returns the chunks that this affects.
    /// Values are clamped to ±10^9.
    ///
    /// ```
    /// # use redig::{log::{Base, Sphere}, pipeline::diff::DiffLayer, space::Cell, stage::Setup};
    /// let mut layer = DiffLayer::new(&Setup::default());
    /// layer.apply(Sphere::new([0, 0, 0]).strength(2.0))?;
    /// layer.set_base(&Base::new([0, 0, 0], [1, 1, 1], vec![-5.0]))?;
    /// assert_eq!(layer.density(Cell([0, 0, 0])), -3.0);
    /// # Ok::<(), redig::log::Refusal>(())
    /// ```
    pub fn set_base(&mut self, base: &Base) -> Result<Vec<Chunk>, Refusal> {
        let region = admit::base(base)?.grown(-1, -1);
        let terrain = |sample: Cell| fixed::round_terrain(base.density[region.index(sample)]);
        self.tiles.rebase(region, terrain, |edit| placed(self.edits[edit]));
        self.version += 1;
        Ok(affected(self.grid, region))
    }

    fn index(&self) -> &ChunkIndex {
        self.index.get_or_init(|| {
            let mut index = ChunkIndex::default();
            for (number, edit) in self.edits.iter().enumerate() {
                index.push(number, &affected(self.grid, placed(*edit).reach));
            }
            index
        })
    }

    /// Sets the budget for later edits. Active ones stay, and count against it.
    pub fn set_limits(&mut self, limits: Limits) -> Result<(), Refusal> {
        admit::limits(&limits).map(|()| self.budget.limits = limits)
    }

    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.budget.limits
    }

    /// What the active edits have spent, whatever their order.
    pub fn spent(&self) -> Spent {
        self.budget.spent()
    }

    /// The density of a sample. Above zero is solid.
    pub fn density(&self, sample: Cell) -> f64 {
        fixed::to_f64(self.tiles.probe(sample).0)
    }

    /// The density of a sample less that of the terrain.
    pub fn offset(&self, sample: Cell) -> f64 {
        let (density, terrain) = self.tiles.probe(sample);
        fixed::to_f64(density - terrain)
    }

    /// The densities of a region, or `None` if it has more than [`Region::MAX_CELLS`].
    pub fn samples(&self, region: Region) -> Option<Samples> {
        (region.volume() <= Region::MAX_CELLS)
            .then(|| self.values(region))
            .and_then(|values| Samples::new(region, values))
    }

    fn values(&self, region: Region) -> Vec<f32> {
        values::read(&self.tiles.ground, region, &self.tiles.within(region, |values| &**values))
    }

    /// What the reference mesher needs of a chunk, which later edits never alter. It copies no samples.
    pub fn snapshot(&self, chunk: Chunk) -> Snapshot {
        Snapshot::new(&self.tiles, self.grid.samples(chunk, HALO), self.version)
    }

    /// The active edits, oldest first.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The edits that affect a chunk, oldest first.
    pub fn edits_in(&self, chunk: Chunk) -> impl ExactSizeIterator<Item = &Edit> {
        self.index().edits(chunk).iter().map(|&edit| &self.edits[edit])
    }

    /// Whether any edit affects a chunk.
    pub fn is_edited(&self, chunk: Chunk) -> bool {
        !self.index().edits(chunk).is_empty()
    }

    /// Whether any edit affects a chunk from `min` to `max` on every axis. The range's size costs nothing.
    ///
    /// ```
    /// # use redig::{log::Block, pipeline::diff::DiffLayer, space::Chunk, stage::Setup};
    /// let mut layer = DiffLayer::new(&Setup::default());
    /// layer.apply(Block::new([8, 8, 8], true))?;
    /// assert!(layer.any_edited(Chunk([i64::MIN; 3]), Chunk([i64::MAX; 3])));
    /// assert!(!layer.any_edited(Chunk([i64::MIN, 1, i64::MIN]), Chunk([i64::MAX; 3])));
    /// # Ok::<(), redig::log::Refusal>(())
    /// ```
    pub fn any_edited(&self, min: Chunk, max: Chunk) -> bool {
        self.index().any_in(min, max)
    }

    /// The chunks that any edit affects, ascending. Its `len` is their count.
    pub fn edited_chunks(&self) -> impl ExactSizeIterator<Item = Chunk> {
        self.index().chunks()
    }

    /// Grows with every change to the field, undo included, and is saved with it.
    pub fn version(&self) -> u64 {
        self.version
    }
}

fn affected(grid: Grid, samples: Region) -> Vec<Chunk> {
    grid.chunks(samples.grown(i64::from(HALO) + 1, HALO.into())).collect()
}

fn placed(edit: Edit) -> PlacedEdit {
    PlacedEdit::new(edit).expect("an active edit was legal")
}

impl Field for DiffLayer {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        self.stamp(*edit).map(drop)
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        self.values(region)
    }

    fn probe(&mut self, sample: Cell) -> Probed {
        Probed { density: self.density(sample), offset: self.offset(sample) }
    }

    fn base(&mut self, base: &Base) -> Result<(), Refusal> {
        self.set_base(base).map(drop)
    }

    fn limit(&mut self, limits: &Limits) -> Result<(), Refusal> {
        self.set_limits(*limits)
    }

    fn spent(&mut self) -> Spent {
        self.budget.spent()
    }

    fn undo(&mut self) {
        DiffLayer::undo(self);
    }

    fn clear(&mut self) {
        self.tiles.clear();
        self.edits.clear();
        self.budget.refund_all();
        self.version += 1;
        self.index.take();
    }

    fn reopen(&mut self) -> Result<(), String> {
        DiffLayer::load(&self.save()).map(|loaded| *self = loaded).map_err(|error| error.to_string())
    }

    fn memory(&mut self) -> u64 {
        (self.tiles.bytes() + self.index.get().map_or(0, ChunkIndex::bytes) + size_of_val(&self.edits[..]))
            as u64
    }
}
