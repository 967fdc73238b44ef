//! Groups of operations, and the bursts that can be made of them.

use super::{Kind, dice::Dice};

pub(super) const EDITS: [Kind; 7] =
    [Kind::Block, Kind::Sphere, Kind::Box, Kind::Capsule, Kind::Fill, Kind::Write, Kind::Tool];
/// The kinds that have a size.
pub(super) const SIZED: [Kind; 6] =
    [Kind::Sphere, Kind::Box, Kind::Capsule, Kind::Fill, Kind::Write, Kind::View];

/// The kinds of operation that look.
pub(super) const QUERIES: [Kind; 7] =
    [Kind::Probe, Kind::Evaluate, Kind::Ray, Kind::Pick, Kind::Overlap, Kind::Cull, Kind::HexRay];

/// What a burst has much of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Burst {
    /// Edits on one spot, in one chunk, or each in a chunk of its own.
    Edits,
    /// Chunks that are loaded, queued, meshed and drawn at once.
    Chunks,
    Leaves,
    /// Any one to three kinds of operation, in turn.
    Repeats,
    /// Cells along one, two or three axes of one operation.
    Size,
    /// Vertices in one chunk.
    Surface,
}

impl Burst {
    pub(super) fn roll(allowed: &[Kind], dice: &mut Dice<'_>) -> Self {
        let has = |kinds: &[Kind]| u64::from(kinds.iter().any(|kind| allowed.contains(kind)));
        dice.weighted(&[
            (Burst::Edits, 5 * has(&EDITS)),
            (Burst::Chunks, 3 * has(&[Kind::Load])),
            (Burst::Leaves, 2 * has(&[Kind::Leaf])),
            (Burst::Repeats, 2),
            (Burst::Size, 4 * has(&SIZED)),
            (Burst::Surface, has(&[Kind::Write, Kind::Base, Kind::Box, Kind::Fill])),
        ])
    }
}
