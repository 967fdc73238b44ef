//! What a world counts.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::{space::Chunk, stage::Counts};

/// The totals of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Frames run, those of `settle` included.
    pub frames: u64,
    /// Edits accepted.
    pub applied: u64,
    /// Edits refused.
    pub refused: u64,
    /// The marker's counts, summed over the accepted edits.
    pub counts: Counts,
    /// Mesh jobs started.
    pub jobs: u64,
    /// The chunk that sat longest in the queue. Nearest-first can starve far ones.
    pub longest_wait: Option<Wait>,
    /// The calls that a stage lacks, and that the reference answered in its place.
    pub(crate) stood_in: BTreeSet<&'static str>,
}

/// How long a chunk waited for its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Wait {
    /// The frames that passed it over.
    pub frames: u64,
    /// The chunk.
    pub chunk: Chunk,
}
