//! The `world` line.

use serde::{Deserialize, Serialize};

use super::{FORMAT, Json, error::Problem, real, setters};
use crate::space::{Cell, Grid, HexGrid};

/// What a log's world is made of. A log without a `world` line has the default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Header {
    /// The version of the log format.
    pub format: u32,
    /// Cells along a chunk's side, from 2 to 64.
    pub chunk: u32,
    /// What lies under the edits.
    pub terrain: Terrain,
    /// The ground's level above `origin`.
    #[serde(with = "real")]
    pub height: f64,
    /// The seed of `hills` and `caves`.
    pub seed: u64,
    /// The point that terrain, hexes and digests are measured from.
    pub origin: Cell,
    /// Whether an accepted edit loads the chunks of its bounds.
    pub autoload: bool,
    /// The hex spacing along x and z, each from 1 to 4096.
    #[serde(with = "real")]
    pub hex: [f64; 2],
    /// The share by which hex columns shrink, from 0 to below 1.
    #[serde(with = "real")]
    pub inset: f64,
    /// Anything, for the user's engine.
    pub meta: Json,
}

impl Default for Header {
    fn default() -> Self {
        Self {
            format: FORMAT,
            chunk: 16,
            terrain: Terrain::Flat,
            height: 0.5,
            seed: 0,
            origin: Cell::default(),
            autoload: true,
            hex: [7.0, 8.0],
            inset: 0.0,
            meta: Json::default(),
        }
    }
}

setters!(Header {
    chunk: u32, terrain: Terrain, height: f64, seed: u64, origin: impl Into<Cell>, autoload: bool,
    hex: [f64; 2], inset: f64, meta: Json,
});

impl Header {
    /// The chunk and hex grids, or what makes this world impossible.
    pub(crate) fn grids(&self) -> Result<(Grid, HexGrid), Problem> {
        let wrong = |field: &'static str, message: String| Problem::new(message).field(field);
        if self.format != FORMAT {
            return Err(wrong("format", unknown_format(self.format)));
        }
        if !self.height.is_finite() {
            return Err(wrong("height", format!("`height` must be finite, not {}", self.height)));
        }
        if !(0.0..1.0).contains(&self.inset) {
            return Err(wrong("inset", format!("`inset` must be from 0 to below 1, not {}", self.inset)));
        }
        let grid = Grid::new(self.chunk)
            .ok_or_else(|| wrong("chunk", format!("`chunk` must be from 2 to 64, not {}", self.chunk)))?;
        let hexes = HexGrid::new(self.origin, self.hex).ok_or_else(|| {
            wrong("hex", format!("each spacing in `hex` must be from 1 to 4096, not {:?}", self.hex))
        })?;
        Ok((grid, hexes))
    }
}

pub(super) fn unknown_format(format: u32) -> String {
    if format > FORMAT {
        format!("this log has format {format}, and this redig reads up to format {FORMAT}: use a newer redig")
    } else {
        format!("there is no format {format}: the first is 1")
    }
}

/// The terrain under the edits. Its density lies within ±8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Terrain {
    /// Level ground at `height`.
    Flat,
    /// Air everywhere.
    Empty,
    /// Seeded rolling ground around `height`.
    Hills,
    /// Hills with seeded hollows under them.
    Caves,
}
