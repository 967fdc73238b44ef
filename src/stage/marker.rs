//! Marking: which chunks an operation dirties.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::Samples;
use crate::{
    log::{Refusal, constructor},
    space::{Chunk, Region},
};

/// One part of a change to the field. A large change comes in several, and no chunk is split between two.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Change<'a> {
    /// The bounds of the whole change. Only cells within them are counted.
    pub region: Region,
    /// The cells to judge now. With the other parts, they cover `region` and the halo around it.
    pub cells: Region,
    /// The old values: every corner of `cells`, and every sample within the halo of those that may have
    /// changed.
    pub before: &'a Samples,
    /// The new values of the same samples.
    pub after: &'a Samples,
    /// How many samples past a cell's corners the mesher reads.
    pub halo: u8,
    /// The chunks of `cells` that are in the queue already, ascending.
    pub queued: &'a [Chunk],
}

impl<'a> Change<'a> {
    /// A change in one part, outside whose samples nothing changed.
    pub fn new(before: &'a Samples, after: &'a Samples, halo: u8) -> Self {
        let cells = before.region().grown(0, -1);
        Self { region: cells, cells, before, after, halo, queued: &[] }
    }
}

/// What a change did. A cell is on the surface when it has both solid and air corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Counts {
    /// Cells in the region.
    pub cells: u64,
    /// Of those, cells with a corner whose value changed.
    pub value_changed: u64,
    /// Of those, cells on the surface before or after.
    pub output_changed: u64,
    /// Cells with a corner that went from solid to air, or back.
    pub sign_changed: u64,
    /// Of those, cells on the surface neither before nor after.
    pub swept: u64,
    /// Chunks in the region, and changed ones in the halo around it.
    pub chunks: u64,
    /// Chunks whose mesh this change can alter, queued before or not.
    pub chunks_changed: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
        add(&mut self.cells, other.cells);
        add(&mut self.value_changed, other.value_changed);
        add(&mut self.output_changed, other.output_changed);
        add(&mut self.sign_changed, other.sign_changed);
        add(&mut self.swept, other.swept);
        add(&mut self.chunks, other.chunks);
        add(&mut self.chunks_changed, other.chunks_changed);
    }
}

/// A marker's verdict on one [`Change`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Marked {
    /// The chunks to mesh again, loaded or not. A superset is allowed.
    pub chunks: Vec<Chunk>,
    /// The counts for this part, if the marker keeps them.
    pub counts: Option<Counts>,
}

constructor!(Marked { chunks: Vec<Chunk>, counts: Option<Counts> });

/// Turns regions and changed samples into chunks.
pub trait Marker {
    /// The chunks of any region: none for an inverted one, and a refusal for one too large or out of the
    /// world.
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal>;

    /// The chunks whose mesh a change can alter.
    fn compare(&mut self, change: &Change<'_>) -> Marked;
}
