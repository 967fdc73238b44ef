//! What a replay may use before it refuses a log.

use crate::log::MAX_DELAY;

pub(crate) const MAX_HEX_STEPS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allowance {
    /// In bytes.
    pub memory: u64,
    /// In samples.
    pub work: u64,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { memory: 2 << 30, work: 1_000_000_000 }
    }
}

/// An operation asks for more than a replay may use. The world is then not to be used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// Edited samples, loaded chunks, meshes and what the checks keep would need more bytes than this.
    #[error("the replay would need more than {} MiB of memory; raise the limit with --max-memory", .0 >> 20)]
    Memory(u64),
    /// The operations up to here would do more work than this at a stretch.
    #[error("the log needs more than {} million samples of work in one burst; raise the limit with --max-work", .0 / 1_000_000)]
    Work(u64),
    /// The lists and labels in the answers would take more bytes than this.
    #[error("the answers so far take more than {} MiB, an eighth of --max-memory", .0 >> 20)]
    Answers(u64),
    /// A frame has this `delay`.
    #[error("`delay` is {0} frames, and the limit is {MAX_DELAY}")]
    Delay(u64),
    /// A hex ray goes on between tiles that lie too far apart.
    #[error("the ray crosses more than {MAX_HEX_STEPS} hexes without a hit: give it a smaller `max`")]
    HexSteps,
}
