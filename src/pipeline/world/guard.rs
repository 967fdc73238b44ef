//! Limits that stop a legal log before it exhausts the machine. They count, and never read a clock or the
//! allocator, so a log meets them at the same line everywhere.

use super::{LimitError, Stop, World, meter::cost};
use crate::{
    admit::budget,
    log::{Form, Limits},
    pipeline::diff::{MOST_REAPPLIED, MOST_WHOLE, TILES},
    space::{Chunk, Region, cast},
    stage::{Called, Role, VolumeRule, supported},
};

const LARGE_EDIT: u128 = 64 * 64 * 64;

/// With the checks' own records of each.
const LOADED_CHUNK_BYTES: u128 = 1024;
const LISTED_CHUNK_BYTES: u128 = 128;
const TILE_BYTES: u128 = 4608;
/// With the history of one edit that sets all of it.
const MATERIAL_TILE_BYTES: u128 = 4096;
/// The driver's copy of a mesh, the pool's, and the room that the pool leaves unused.
const MESH_COPIES: u128 = 3;

impl World {
    /// Counts so many bytes that its caller holds, from now on.
    pub(crate) fn set_external_bytes(&mut self, bytes: u64) -> Called<Result<(), LimitError>> {
        let grew = bytes >> 20 > self.external_bytes >> 20;
        self.external_bytes = bytes;
        if grew { self.room_for(0) } else { Ok(Ok(())) }
    }

    /// The field is asked only after a change, since it may be in another process.
    fn field_bytes(&mut self) -> Called<u128> {
        if self.field_bytes.is_none() {
            self.field_bytes = Some(supported(self.stages.field.memory())?.unwrap_or(0));
        }
        Ok(self.field_bytes.unwrap_or(0).into())
    }

    /// Fails if what is held, and `more` bytes, pass the limit.
    pub(super) fn reserve(&mut self, more: u128) -> Result<(), Stop> {
        Ok(self.room_for(more)??)
    }

    fn room_for(&mut self, more: u128) -> Called<Result<(), LimitError>> {
        let field = self.field_bytes()?;
        let meshes =
            MESH_COPIES * u128::from(self.scene.bytes + self.uploads.bytes()) + u128::from(self.cubes.bytes);
        let lists = LOADED_CHUNK_BYTES * self.loaded.len() as u128
            + (size_of_val(&self.active[..]) + self.storage.bytes()) as u128;
        let needed = field + meshes + lists + u128::from(self.external_bytes) + more;
        let most = self.engine.allowance.memory;
        Ok(if needed <= u128::from(most) { Ok(()) } else { Err(LimitError::Memory(most)) })
    }

    /// A thin region touches many chunks for its cells, and each is meshed whole.
    pub(super) fn job_cost(&self) -> u64 {
        (cast::index(self.setup.samples(Chunk::default(), self.stages.halo).volume()) as u64)
            .max(cost::SMALLEST_JOB)
    }

    /// For listing the chunks of a legal region, and perhaps loading them.
    pub(super) fn reserve_chunks(&mut self, region: Region, loads: bool) -> Result<(), Stop> {
        let count = self.setup.grid().count(region).min(u64::MAX.into());
        self.reserve(count * LISTED_CHUNK_BYTES)?;
        self.meter.charge(cast::index(count), cost::LISTED);
        self.meter.afford(0)?;
        if !loads {
            return Ok(());
        }
        let new =
            self.setup.grid().chunks(region).filter(|chunk| !self.loaded.contains(chunk)).count() as u128;
        self.reserve(count * LISTED_CHUNK_BYTES + new * LOADED_CHUNK_BYTES)?;
        Ok(self.meter.afford(new * u128::from(self.job_cost()))?)
    }

    /// Whether it is a large edit that the player's limits plainly refuse. Nothing need be read or paid for then.
    pub(super) fn is_sure_refusal(&mut self, edit: &Form<'_>, bounds: Region) -> Called<bool> {
        if bounds.volume() <= LARGE_EDIT || self.limits == Limits::default() {
            return Ok(false);
        }
        let knows_volumes = self.engine.declaration().volume == VolumeRule::Reference;
        let limits = if knows_volumes { self.limits } else { self.limits.volume(0.0) };
        Ok(budget::plainly_refuses(limits, self.stages.field.spent()?, edit))
    }

    /// For the samples of a legal edit, or of a `base`, which lays the edits there on it again: in the reference's
    /// field, a few at most. Their `undo` or `clear` is paid for with them.
    pub(super) fn reserve_samples(&mut self, bounds: Region, is_base: bool) -> Result<(), Stop> {
        let most = if self.engine.owns(Role::Field) { u64::MAX } else { MOST_REAPPLIED as u64 };
        let (mut new, mut stamps) = (0, 0);
        for tile in TILES.chunks(bounds) {
            let edits = self.touched.get(&tile);
            (new, stamps) =
                (new + u128::from(edits.is_none()), stamps + edits.map_or(0, |edits| most.min(*edits)));
        }
        let tile_bytes =
            TILE_BYTES + if self.setup.palette().materials().len() > 1 { MATERIAL_TILE_BYTES } else { 0 };
        self.reserve(new * tile_bytes + self.setup.grid().count(bounds) * LISTED_CHUNK_BYTES)?;
        self.meter.charge(cast::index(TILES.count(bounds)), cost::EDITED_TILE);
        self.meter.charge(if is_base { cast::index(stamps) } else { 0 }, cost::STAMP);
        Ok(self.meter.afford(0)?)
    }

    /// For applying every edit again. It is charged half the limit at most, so a long log can still be reopened. Unless
    /// that `is_whole` each time, it costs no more than a small layer does, and the rest is paid for with the edits.
    pub(super) fn reserve_reopening(&mut self, is_whole: bool) -> Result<(), Stop> {
        let most = if is_whole { u128::MAX } else { MOST_WHOLE };
        let edits = self.active.iter().take(cast::index(most)).flatten();
        let stamps: u128 = edits.map(|bounds| TILES.count(*bounds)).sum();
        let work = (stamps + self.touched.len() as u128).min(most) * u128::from(cost::STAMP);
        self.meter.charge(1, u64::try_from(work).unwrap_or(u64::MAX).min(self.engine.allowance.work / 2));
        self.meter.afford(0)?;
        // The old field stands until the new one is whole.
        let field = self.field_bytes()?;
        self.reserve(field)
    }
}
