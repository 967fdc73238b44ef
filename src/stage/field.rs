//! The field: terrain with edits on it.

use serde::{Deserialize, Serialize};

use super::{Channels, Optional, Stage, Unsupported, failure::lacking};
use crate::{
    log::{Base, Custom, Edit, Limits, Refusal, constructor, real},
    space::{Cell, Chunk, Position, Region},
};

/// One sample, at the field's full precision.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Probed {
    /// The density. Above zero is solid.
    #[serde(with = "real")]
    pub density: f64,
    /// The density less the terrain's, which includes `base` samples.
    #[serde(with = "real")]
    pub offset: f64,
}

constructor!(Probed { density: f64, offset: f64 });

/// What the active edits have used of the limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Spent {
    /// Their number.
    pub edits: u64,
    /// Their total volume.
    #[serde(with = "real")]
    pub volume: f64,
}

constructor!(Spent { edits: u64, volume: f64 });

/// Holds the terrain and the edits, and decides which edits to accept.
///
/// Only `apply` and `read` are required. With any other method goes an operation, which a field that lacks the
/// method leaves out of its [`Declaration`](super::Declaration).
#[expect(unused_variables, reason = "in the methods that a stage may lack")]
pub trait Field {
    /// Applies an edit, which may hold NaN or be of any size, or refuses it and changes nothing.
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal>;

    /// The densities of a region that fits in memory: x fastest, then y, then z.
    fn read(&mut self, region: Region) -> Vec<f32>;

    /// The [number](crate::log::Palette) of each sample's material, in the order of `read`. Any will do where a sample
    /// is air. It is asked only in a world with materials, and without it all that is solid is of the first.
    fn materials(&mut self, region: Region) -> Optional<Vec<u16>> {
        Err(Unsupported)
    }

    /// What else the samples of a region hold, such as light. Marking, the mesher and the digests take it in.
    fn channels(&mut self, region: Region) -> Optional<Channels> {
        Err(Unsupported)
    }

    /// One sample.
    fn probe(&mut self, sample: Cell) -> Probed {
        lacking(Stage::Diff, "probe")
    }

    /// The density at any point of the world.
    fn evaluate(&mut self, at: Position) -> Probed {
        lacking(Stage::Diff, "evaluate")
    }

    /// Applies an edit that replaces samples, or refuses it and changes nothing.
    fn write(&mut self, samples: &Base) -> Result<(), Refusal> {
        lacking(Stage::Diff, "write")
    }

    /// Replaces samples of the terrain, under the edits.
    fn base(&mut self, base: &Base) -> Result<(), Refusal> {
        lacking(Stage::Diff, "base")
    }

    /// Sets the budget for later edits.
    fn limit(&mut self, limits: &Limits) -> Result<(), Refusal> {
        lacking(Stage::Diff, "limits")
    }

    /// What the active edits have spent. It goes with `limits`.
    fn spent(&mut self) -> Spent {
        lacking(Stage::Diff, "limits")
    }

    /// Takes back the newest active edit, if there is one, and refunds it.
    fn undo(&mut self) {
        lacking(Stage::Diff, "undo")
    }

    /// Drops every edit and all spent budget. Limits and `base` samples stay.
    fn clear(&mut self) {
        lacking(Stage::Diff, "clear")
    }

    /// Saves itself to bytes, and goes on from those bytes alone. The error says why that failed.
    fn reopen(&mut self) -> Result<(), String> {
        lacking(Stage::Diff, "reopen")
    }

    /// Takes an operation of the engine's own. It may change what later edits do, but no sample by itself.
    fn custom(&mut self, custom: &Custom) -> Optional<()> {
        Err(Unsupported)
    }

    /// Hears that chunks were unloaded. Their edits must stay.
    fn unload(&mut self, chunks: &[Chunk]) {}

    /// Roughly how many bytes it holds, so that a replay can stop before memory runs out.
    fn memory(&mut self) -> u64 {
        0
    }
}
