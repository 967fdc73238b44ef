//! The diff layer's public face.

use std::sync::OnceLock;

use super::{
    Snapshot,
    brush::PlacedEdit,
    changes::Changes,
    fixed,
    ground::Ground,
    history::History,
    index::ChunkIndex,
    materials::{self, Materials},
    tiles::Tiles,
    values,
};
use crate::{
    admit::{self, budget::Budget},
    log::{AnyEdit, Base, Edit, Limits, Refusal},
    pipeline::mesher::HALO,
    space::{Cell, Chunk, Position, Region},
    stage::{Field, Optional, Probed, Samples, Setup, Spent},
};

/// A terrain with edits on it, an undo history and a budget.
///
/// An edit *affects* the chunks whose samples it can change, counting the halo that the reference mesher
/// reads.
#[derive(Clone, Debug)]
pub struct DiffLayer {
    pub(super) setup: Setup,
    pub(super) tiles: Tiles,
    /// Empty if the world has only one.
    pub(super) materials: Materials,
    pub(super) history: History,
    pub(super) budget: Budget,
    pub(super) version: u64,
    pub(super) changes: Changes,
    /// Built when it is first asked, which a replay does only for `evaluate`.
    index: OnceLock<ChunkIndex>,
}

impl DiffLayer {
    /// A world's terrain, with no edits and no limits.
    pub fn new(setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            tiles: Tiles::new(Ground::new(setup.header())),
            materials: Materials::default(),
            history: History::default(),
            budget: Budget::default(),
            version: 0,
            changes: Changes::default(),
            index: OnceLock::new(),
        }
    }

    /// What [`apply`](Self::apply) would decide. It spends nothing.
    pub fn allows(&self, edit: impl Into<Edit>) -> Result<(), Refusal> {
        self.admit(AnyEdit::Plain(edit.into())).map(drop)
    }

    /// With the materials that it sets: none, one, or one for each sample.
    fn admit(&self, edit: AnyEdit<'_>) -> Result<(PlacedEdit, Vec<u16>), Refusal> {
        let materials = match edit {
            AnyEdit::Plain(edit) if edit.sets_material() => {
                let number = edit.material().map_or(Some(1), |name| self.setup.palette().number(&name));
                vec![number.filter(|number| *number != 0).ok_or(Refusal::Invalid)?]
            }
            AnyEdit::Plain(_) => Vec::new(),
            AnyEdit::Write(samples) => self.numbers(samples)?,
        };
        let placed = PlacedEdit::of_form(&edit.form())?;
        self.budget.allows(&edit.form()).map(|()| (placed, materials))
    }

    fn numbers(&self, samples: &Base) -> Result<Vec<u16>, Refusal> {
        let numbers =
            samples.material.iter().flat_map(|list| list.map(|name| self.setup.palette().number(name)));
        numbers.collect::<Option<_>>().ok_or(Refusal::Invalid)
    }

    fn keeps(&self, materials: &[u16]) -> bool {
        !materials.is_empty() && self.setup.palette().materials().len() > 1
    }

    /// Applies an edit and returns the chunks that it affects, ascending. A refusal changes nothing. A material that the
    /// world lacks is invalid.
    pub fn apply(&mut self, edit: impl Into<Edit>) -> Result<Vec<Chunk>, Refusal> {
        self.stamp(AnyEdit::Plain(edit.into())).map(|reach| affected(&self.setup, reach))
    }

    /// As [`apply`](Self::apply), for the edit that replaces those samples. Values are clamped to ±10^9.
    pub fn write(&mut self, samples: &Base) -> Result<Vec<Chunk>, Refusal> {
        self.stamp(AnyEdit::Write(samples)).map(|reach| affected(&self.setup, reach))
    }

    /// Returns the edit's reach.
    pub(crate) fn stamp(&mut self, edit: AnyEdit<'_>) -> Result<Region, Refusal> {
        let (placed, materials) = self.admit(edit)?;
        let (number, reach) = (self.history.len(), placed.reach);
        self.tiles.stamp(number, &placed);
        if self.keeps(&materials) {
            self.materials.set(number, reach, |sample| match materials[..] {
                [only] => {
                    if placed.covers(sample) {
                        only
                    } else {
                        0
                    }
                }
                _ => materials[reach.index(sample)],
            });
        }
        if let Some(index) = self.index.get_mut() {
            index.push(number, &affected(&self.setup, reach));
        }
        self.budget.spend(&edit.form());
        self.history.push(edit, placed);
        self.changes.edit(reach);
        self.version += 1;
        Ok(reach)
    }

    /// Takes back and refunds the newest edit, at that edit's own cost. Returns the chunks that it affected.
    pub fn undo(&mut self) -> Option<Vec<Chunk>> {
        let number = self.history.len().checked_sub(1)?;
        let placed = self.history.placed(number);
        let chunks = affected(&self.setup, placed.reach);
        self.tiles.unstamp(number, &placed);
        self.materials.undo(number);
        if let Some(index) = self.index.get_mut() {
            index.pop(&chunks);
        }
        self.budget.refund(&self.history.get(number).form());
        self.history.pop();
        self.changes.undo(number, placed.reach);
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
        let materials = self.numbers(base)?;
        if self.keeps(&materials) {
            self.materials.rebase(region, |sample| materials[region.index(sample)]);
        }
        let terrain = |sample: Cell| fixed::round_terrain(base.density[region.index(sample)]);
        self.tiles.rebase(region, terrain, |edit| self.history.placed(edit));
        self.changes.base(region);
        self.version += 1;
        Ok(affected(&self.setup, region))
    }

    pub(super) fn index(&self) -> &ChunkIndex {
        self.index.get_or_init(|| {
            let mut index = ChunkIndex::default();
            for number in 0..self.history.len() {
                index.push(number, &affected(&self.setup, self.history.placed(number).reach));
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

    /// The [number](crate::log::Palette) of a sample's material, or 0 if it is air.
    pub fn material(&self, sample: Cell) -> u16 {
        if self.density(sample) > 0.0 { self.stored_materials(sample.into())[0] } else { 0 }
    }

    /// The densities and any materials of a region, or `None` if it has more than [`Region::MAX_CELLS`].
    pub fn samples(&self, region: Region) -> Option<Samples> {
        (region.volume() <= Region::MAX_CELLS).then(|| self.snapshot_of(region).samples())
    }

    /// Those of air too.
    fn stored_materials(&self, region: Region) -> Vec<u16> {
        materials::read(region, &self.materials.within(region))
    }

    fn values(&self, region: Region) -> Vec<f32> {
        values::read(&self.tiles.ground, region, &self.tiles.within(region, |values| &**values))
    }

    /// What the reference mesher needs of a chunk, which later edits never alter. It copies no samples.
    pub fn snapshot(&self, chunk: Chunk) -> Snapshot {
        self.snapshot_of(self.setup.samples(chunk, HALO))
    }

    fn snapshot_of(&self, region: Region) -> Snapshot {
        let materials = self.setup.header().has_materials().then(|| self.materials.within(region));
        Snapshot::new(&self.tiles, materials, region, self.version)
    }

    /// The active edits, oldest first, but for any `write`.
    pub fn edits(&self) -> &[Edit] {
        self.history.edits()
    }

    /// Those of them that affect a chunk.
    pub fn edits_in(&self, chunk: Chunk) -> impl ExactSizeIterator<Item = &Edit> {
        let numbers = self.index().edits(chunk).iter();
        Vec::from_iter(numbers.filter_map(|number| self.history.find(*number).ok())).into_iter()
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

fn affected(setup: &Setup, samples: Region) -> Vec<Chunk> {
    let below = i64::from(HALO) + i64::from(!setup.header().is_cubes());
    if samples.is_empty() {
        Vec::new()
    } else {
        setup.grid().chunks(samples.grown(below, HALO.into())).collect()
    }
}

impl Field for DiffLayer {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        self.stamp(AnyEdit::Plain(*edit)).map(drop)
    }

    fn write(&mut self, samples: &Base) -> Result<(), Refusal> {
        self.stamp(AnyEdit::Write(samples)).map(drop)
    }

    fn materials(&mut self, region: Region) -> Optional<Vec<u16>> {
        Ok(self.stored_materials(region))
    }

    fn evaluate(&mut self, at: Position) -> Probed {
        DiffLayer::evaluate(self, at).unwrap_or(Probed::new(f64::NAN, f64::NAN))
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
        self.materials.clear();
        self.history = History::default();
        self.changes.clear();
        self.budget.refund_all();
        self.version += 1;
        self.index.take();
    }

    fn reopen(&mut self) -> Result<(), String> {
        self.save_and_load().map_err(|error| error.to_string())
    }

    fn memory(&mut self) -> u64 {
        let index = self.index.get().map_or(0, ChunkIndex::bytes);
        (self.tiles.bytes() + self.materials.bytes() + self.history.bytes() + index) as u64
    }
}
