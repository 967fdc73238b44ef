//! Operations that change the field or the loaded set, and the marking that follows them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Stop, World, or_reference};
use crate::{
    admit,
    log::FieldOp,
    pipeline::diff::TILES,
    space::{Chunk, Grid, Region, cast},
    stage::{Called, Change, Channels, Counts, Event, Observer, Samples, calls::MarkerCalls, supported},
};

/// A change with more cells than this is compared in parts, so that its samples are never all dense at once.
const WHOLE_CELLS: u128 = 48 * 48 * 48;

/// Part of a change, and its samples from before.
struct Part {
    region: Region,
    cells: Region,
    held: Region,
    /// Each has one value alone if all are equal, as in most parts of a large region.
    before: Vec<f32>,
    materials: Vec<u16>,
    channels: Channels,
}

impl Part {
    fn into_samples(mut self) -> Option<Samples> {
        let count = cast::index(self.held.volume());
        self.before.resize(count, self.before[0]);
        let mut samples = Samples::new(self.held, self.before)?.with_channels(self.channels)?;
        if let Some(&first) = self.materials.first() {
            self.materials.resize(count, first);
            samples = samples.with_materials(self.materials)?;
        }
        Some(samples)
    }
}

fn keep_one_if_equal<T: Copy + PartialEq>(values: &mut Vec<T>) {
    if let Some(&first) = values.first()
        && values.iter().all(|value| *value == first)
    {
        *values = vec![first];
    }
}

impl World {
    /// Runs an edit, `base`, `undo` or `clear`.
    pub(super) fn change(&mut self, op: FieldOp<'_>, see: Observer<'_>) -> Result<BTreeSet<Chunk>, Stop> {
        let is_edit = matches!(op, FieldOp::Edit(_));
        let bounds = match op {
            FieldOp::Edit(edit) => match admit::edit(&edit.form()) {
                Ok(Some(bounds)) if !self.is_sure_refusal(&edit.form(), bounds)? => Some(bounds),
                _ => None,
            },
            FieldOp::Base(base) => admit::base(base).ok(),
            FieldOp::Undo => self.active.pop().flatten(),
            FieldOp::Clear | FieldOp::Limits(_) => None,
        };
        if let Some(bounds) = bounds.filter(|_| !matches!(op, FieldOp::Undo)) {
            self.reserve_samples(bounds, !is_edit)?;
        }
        let parts = match bounds {
            Some(bounds) => self.hold_around(bounds)?,
            None if matches!(op, FieldOp::Clear) => self.hold_all_edited()?,
            None => Vec::new(),
        };
        self.decide(op, see)?;
        self.touch(bounds, is_edit);
        let (mut dirty, counts) = self.compare(parts, see)?;
        if is_edit {
            self.active.push(bounds);
            self.stats.applied += 1;
            self.stats.counts += counts;

            if let Some(bounds) = bounds.filter(|_| self.setup.header().autoload && self.view.is_none()) {
                // The edit is active whatever the marker says.
                let chunks = match self.cover_exactly(bounds, true, see) {
                    Err(Stop::Refused(_)) => Vec::new(),
                    chunks => chunks?,
                };
                dirty.extend(self.set_loaded(&chunks, see)?);
            }
        }
        self.push(dirty, see)
    }

    pub(super) fn touch(&mut self, bounds: Option<Region>, is_edit: bool) {
        for tile in bounds.into_iter().flat_map(|bounds| TILES.chunks(bounds)) {
            *self.touched.entry(tile).or_default() += u64::from(is_edit);
        }
    }

    pub(super) fn decide(&mut self, op: FieldOp<'_>, see: Observer<'_>) -> Result<(), Stop> {
        self.field_bytes = None;
        let verdict = self.stages.field.decide(op)?;
        see(&Event::Decided { op, verdict }, &mut self.stages)?;
        if verdict.is_ok() {
            self.storage.add(|| op.to_op());
        }
        self.stats.refused += u64::from(verdict.is_err() && matches!(op, FieldOp::Edit(_)));
        Ok(verdict?)
    }

    fn hold_around(&mut self, bounds: Region) -> Called<Vec<Part>> {
        let halo = i64::from(self.stages.halo);
        let around = bounds.grown(halo, halo);
        if around.volume() <= WHOLE_CELLS {
            return Ok(vec![self.hold(bounds, around, around)?]);
        }
        self.split([bounds])
            .map(|cells| self.hold_small(bounds, cells, cells.grown(halo, halo).intersection(&around)))
            .collect()
    }

    fn hold_all_edited(&mut self) -> Called<Vec<Part>> {
        let (all, halo) = (std::mem::take(&mut self.active), i64::from(self.stages.halo));
        self.split(all.into_iter().flatten())
            .map(|cells| self.hold_small(cells, cells, cells.grown(halo, halo)))
            .collect()
    }

    /// The cells of some bounds and of the halo around them, in blocks of whole chunks. Blocks start at the
    /// origin's chunk, so that a log that is moved is split alike.
    fn split<I: IntoIterator<Item = Region>>(&self, all: I) -> impl Iterator<Item = Region> + use<I> {
        let (header, size) = (self.setup.header(), self.setup.grid().size());
        let chunks = (32 / header.chunk).max(1);
        let grid = Grid::new(header.chunk * chunks).expect("blocks are no larger than the largest chunk");
        let phase =
            self.setup.grid().chunk_of(header.origin).0.map(|axis| axis.rem_euclid(chunks.into()) * size);
        let moved = |region: Region, sign: i64| {
            let offset = phase.map(|axis| sign * axis);
            Region::new(region.min.plus(offset), region.max.plus(offset))
        };
        let (mut blocks, halo) = (BTreeMap::new(), i64::from(self.stages.halo));
        for around in all.into_iter().map(|bounds| moved(bounds.grown(halo, halo), -1)) {
            for block in grid.chunks(around) {
                let cells = moved(grid.cells(block).intersection(&around), 1);
                blocks.entry(block).and_modify(|all: &mut Region| *all = all.hull(&cells)).or_insert(cells);
            }
        }
        blocks.into_values()
    }

    /// Reads the corners of the cells in `reach`.
    fn hold(&mut self, region: Region, cells: Region, reach: Region) -> Called<Part> {
        let held = reach.grown(0, 1);
        let (before, materials, channels) = self.stages.field.samples(held)?.into_lists();
        Ok(Part { region, cells, held, before, materials, channels })
    }

    /// For a part that waits among many.
    fn hold_small(&mut self, region: Region, cells: Region, reach: Region) -> Called<Part> {
        let mut part = self.hold(region, cells, reach)?;
        keep_one_if_equal(&mut part.before);
        keep_one_if_equal(&mut part.materials);
        Ok(part)
    }

    /// Makes a call of the marker, or of the reference's if it lacks that.
    fn ask_marker<T>(&mut self, call: impl Fn(&mut dyn MarkerCalls) -> Called<T>) -> Called<T> {
        let reference =
            || call(&mut *((self.engine.stand_ins)(self.engine.declaration()).marker)(&self.setup)?);
        or_reference(call(&mut *self.stages.marker), &mut self.stats, reference)
    }

    /// The loaded chunks that the marker names.
    fn compare(&mut self, parts: Vec<Part>, see: Observer<'_>) -> Called<(BTreeSet<Chunk>, Counts)> {
        let (mut dirty, mut counts) = (BTreeSet::new(), Counts::default());
        for part @ Part { region, cells, held, .. } in parts {
            let before = &part.into_samples().expect("it was read whole");
            let after = &self.stages.field.samples(held)?;
            let queued: Vec<Chunk> =
                self.setup.grid().chunks(cells).filter(|chunk| self.queued.contains_key(chunk)).collect();
            let change = Change { region, cells, before, after, halo: self.stages.halo, queued: &queued };
            let marked = self.ask_marker(|marker| marker.compare(&change))?;
            see(&Event::Compared { change: &change, marked: &marked }, &mut self.stages)?;
            counts += marked.counts.unwrap_or_default();
            dirty.extend(marked.chunks.into_iter().filter(|chunk| self.loaded.contains(chunk)));
        }
        Ok((dirty, counts))
    }

    pub(super) fn mark(&mut self, region: Region, see: Observer<'_>) -> Result<BTreeSet<Chunk>, Stop> {
        let chunks = self.cover(region, false, see)?;
        self.push(chunks.into_iter().filter(|chunk| self.loaded.contains(chunk)).collect(), see)
    }

    pub(super) fn load(&mut self, region: Region, see: Observer<'_>) -> Result<BTreeSet<Chunk>, Stop> {
        let chunks = self.cover_exactly(region, true, see)?;
        self.set_loaded(&chunks, see)?;
        self.push(BTreeSet::from_iter(chunks), see)
    }

    pub(super) fn unload(&mut self, region: Region, see: Observer<'_>) -> Result<(), Stop> {
        let chunks = BTreeSet::from_iter(self.cover_exactly(region, false, see)?);
        self.set_unloaded(
            &Vec::from_iter(chunks.into_iter().filter(|chunk| self.loaded.contains(chunk))),
            see,
        )
    }

    pub(super) fn set_unloaded(&mut self, chunks: &[Chunk], see: Observer<'_>) -> Result<(), Stop> {
        self.field_bytes = None;
        supported(self.stages.field.unload(chunks))?;
        self.stages.queue.remove(chunks)?;
        self.stages.jobs.cancel(chunks)?;
        see(&Event::Unloaded(chunks), &mut self.stages)?;
        for chunk in chunks {
            self.loaded.remove(chunk);
            self.queued.remove(chunk);
            self.undraw(*chunk, None, see)?;
        }
        Ok(self.scene.refresh(&mut self.stages, see)?)
    }

    fn cover(&mut self, region: Region, loads: bool, see: Observer<'_>) -> Result<Vec<Chunk>, Stop> {
        if admit::region(region).is_ok() {
            self.reserve_chunks(region, loads)?;
        }
        let chunks = self.ask_marker(|marker| marker.cover(region))?;
        see(&Event::Covered { region, chunks: &chunks }, &mut self.stages)?;
        Ok(chunks?)
    }

    /// A marker may name a superset, which does no harm in marking. The loaded set has to be exact.
    fn cover_exactly(&mut self, region: Region, loads: bool, see: Observer<'_>) -> Result<Vec<Chunk>, Stop> {
        let (mut chunks, legal) = (self.cover(region, loads, see)?, admit::region(region).is_ok());
        chunks.retain(|chunk| legal && !self.setup.grid().cells(*chunk).intersection(&region).is_empty());
        Ok(chunks)
    }

    /// Returns those that were not loaded before.
    pub(super) fn set_loaded(&mut self, chunks: &[Chunk], see: Observer<'_>) -> Called<Vec<Chunk>> {
        let new: Vec<Chunk> = chunks.iter().copied().filter(|chunk| self.loaded.insert(*chunk)).collect();
        see(&Event::Loaded(&new), &mut self.stages).map(|()| new)
    }

    /// Queues the chunks, and gives them back.
    pub(super) fn push(
        &mut self,
        dirty: BTreeSet<Chunk>,
        see: Observer<'_>,
    ) -> Result<BTreeSet<Chunk>, Stop> {
        if dirty.is_empty() {
            return Ok(dirty);
        }
        let chunks = Vec::from_iter(dirty.iter().copied());
        let before = self.queued.len();
        for chunk in &chunks {
            self.queued.entry(*chunk).or_insert(self.stats.frames);
        }
        // Charged now, so that the operation at fault is refused, and before its meshes are made.
        self.meter.charge(self.queued.len() - before, self.job_cost());
        self.stages.queue.push(&chunks)?;
        see(&Event::Pushed(&chunks), &mut self.stages)?;
        Ok(dirty)
    }
}
