//! The `world` line.

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};

use super::{
    FORMAT, Json, Material, Palette,
    error::Problem,
    real::{self, Reals},
    setters,
};
use crate::space::{Cell, Grid, HexGrid};

/// What a log's world is made of. A log without a `world` line has the default.
#[derive(Clone, Debug, PartialEq, Deserialize)]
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
    /// How it is drawn. Without this, it is smooth.
    pub surface: Option<WorldSurface>,
    /// What it can be made of. Without this, it is one "stone".
    pub materials: Option<Vec<Material>>,
}

// By hand, because text leaves out what is absent, and postcard only what is absent at the end.
impl Serialize for Header {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keeps_surface =
            if serializer.is_human_readable() { self.surface.is_some() } else { self.has_materials() };
        let count = 10 + usize::from(keeps_surface) + usize::from(self.materials.is_some());
        let mut fields = serializer.serialize_struct("Header", count)?;
        fields.serialize_field("format", &self.format)?;
        fields.serialize_field("chunk", &self.chunk)?;
        fields.serialize_field("terrain", &self.terrain)?;
        fields.serialize_field("height", &self.height.store())?;
        fields.serialize_field("seed", &self.seed)?;
        fields.serialize_field("origin", &self.origin)?;
        fields.serialize_field("autoload", &self.autoload)?;
        fields.serialize_field("hex", &self.hex.store())?;
        fields.serialize_field("inset", &self.inset.store())?;
        fields.serialize_field("meta", &self.meta)?;
        if keeps_surface {
            fields.serialize_field("surface", &self.surface)?;
        }
        if self.materials.is_some() {
            fields.serialize_field("materials", &self.materials)?;
        }
        fields.end()
    }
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
            surface: None,
            materials: None,
        }
    }
}

setters!(Header {
    chunk: u32, terrain: Terrain, height: f64, seed: u64, origin: impl Into<Cell>, autoload: bool,
    hex: [f64; 2], inset: f64, meta: Json,
    surface: WorldSurface,
    materials: Vec<Material>,
});

impl Header {
    /// Whether it is a world of cubes.
    pub fn is_cubes(&self) -> bool {
        self.surface == Some(WorldSurface::Cubes)
    }

    /// Whether it has `surface` or `materials`. Only then do its samples, meshes and answers carry materials.
    pub fn has_materials(&self) -> bool {
        self.surface.is_some() || self.materials.is_some()
    }

    pub(crate) fn palette(&self) -> Result<Palette, Problem> {
        let palette = self.materials.clone().map_or_else(|| Ok(Palette::default()), Palette::checked);
        palette.map_err(|problem| problem.field("materials"))
    }

    /// The part of its memory that can be large.
    pub(super) fn bytes(&self) -> usize {
        let materials = self.materials.iter().flatten();
        self.meta.as_str().len()
            + materials.map(|material| size_of::<Material>() + material.name.len()).sum::<usize>()
    }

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
        format!(
            "this log has format {format}, but this redig reads only up to format {FORMAT}: \
             use a newer redig"
        )
    } else {
        format!("there is no format {format}: the first is 1")
    }
}

/// How a world is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WorldSurface {
    /// Where the density crosses zero.
    Smooth,
    /// Cell `c` is the cube from `c` to `c + 1`, and is solid where sample `c` is.
    Cubes,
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
    /// What the engine's own generator makes of `seed`.
    Own,
}
