//! Limits that stop a legal log before it exhausts the machine. They count, and never read a clock or the
//! allocator, so a log meets them at the same line everywhere.

use super::World;
use crate::{
    pipeline::diff::TILES,
    space::{Chunk, Region},
};

const MAX_MEMORY: u128 = 2 << 30;
/// A thin region touches many chunks for its cells, and each is meshed whole.
const MAX_LOADED_SAMPLES: u128 = 1 << 30;
pub(super) const MAX_DELAY: u64 = 65_535;
pub(super) const MAX_HEX_STEPS: usize = 1 << 18;

/// With the checks' own records of each.
const LOADED_CHUNK_BYTES: u128 = 1024;
const LISTED_CHUNK_BYTES: u128 = 128;
const TILE_BYTES: u128 = 4608;
/// The driver's copy of a mesh, the pool's, and the room that the pool leaves unused.
const MESH_COPIES: u128 = 3;

/// An operation asks for more than a replay may use. The world is then not to be used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// Edited samples, loaded chunks and meshes would need too much.
    #[error("the world would need more than {} MiB of memory", MAX_MEMORY >> 20)]
    Memory,
    /// One operation would load chunks with too many samples to mesh.
    #[error("the chunks that this loads have more than {MAX_LOADED_SAMPLES} samples: load fewer")]
    Samples,
    /// The lists and labels that the report keeps would need too much.
    #[error("the answers so far need more than {} MiB of memory", Self::MAX_ANSWER_BYTES >> 20)]
    Answers,
    /// A frame has this `delay`.
    #[error("`delay` is {0} frames, and the limit is {MAX_DELAY}")]
    Delay(u64),
    /// A hex ray goes on between tiles that lie too far apart.
    #[error("the ray crosses more than {MAX_HEX_STEPS} hexes without a hit: give it a smaller `max`")]
    HexSteps,
}

impl LimitError {
    pub(crate) const MAX_ANSWER_BYTES: usize = 256 << 20;
}

impl World {
    /// Fails if what is held, and `more` bytes, pass the limit.
    pub(super) fn reserve(&mut self, more: u128) -> Result<(), LimitError> {
        let field = u128::from(self.stages.field.call(|field| field.memory()));
        let meshes = MESH_COPIES * u128::from(self.scene.bytes() + self.uploads.bytes());
        let needed = field + meshes + LOADED_CHUNK_BYTES * self.loaded.len() as u128 + more;
        if needed <= MAX_MEMORY { Ok(()) } else { Err(LimitError::Memory) }
    }

    /// For listing the chunks of a legal region, and perhaps loading them.
    pub(super) fn reserve_chunks(&mut self, region: Region, loads: bool) -> Result<(), LimitError> {
        let listed = self.setup.grid().count(region) * LISTED_CHUNK_BYTES;
        self.reserve(listed)?;
        if !loads {
            return Ok(());
        }
        let new = self.setup.grid().chunks(region).filter(|chunk| !self.loaded.contains(chunk)).count();
        self.reserve(listed + new as u128 * LOADED_CHUNK_BYTES)?;
        let samples = new as u128 * self.setup.grid().samples(Chunk::default(), self.halo).volume();
        if samples <= MAX_LOADED_SAMPLES { Ok(()) } else { Err(LimitError::Samples) }
    }

    /// For storing the samples of a legal edit.
    pub(super) fn reserve_samples(&mut self, bounds: Region) -> Result<(), LimitError> {
        let new = TILES.chunks(bounds).filter(|tile| !self.touched.contains(tile)).count();
        self.reserve(new as u128 * TILE_BYTES + self.setup.grid().count(bounds) * LISTED_CHUNK_BYTES)
    }
}
