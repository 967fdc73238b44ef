//! The cubes of a chunk as a picker gets them, and where a ray meets one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Samples, packed};
use crate::{
    log::{constructor, real},
    space::{Cell, Chunk, Region, cast},
};

/// The cubes of one chunk, as they were when its drawn mesh was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Listed", try_from = "Listed")]
pub struct Cubes {
    chunk: Chunk,
    cells: Region,
    /// One alone if all are equal, as in most chunks.
    material: Arc<[u16]>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    chunk: Chunk,
    min: Cell,
    max: Cell,
    #[serde(with = "packed")]
    material: Vec<u16>,
}

impl From<Cubes> for Listed {
    fn from(Cubes { chunk, cells, material }: Cubes) -> Self {
        let material = material.repeat(cast::index(cells.volume()) / material.len());
        Self { chunk, min: cells.min, max: cells.max, material }
    }
}

impl TryFrom<Listed> for Cubes {
    type Error = &'static str;

    fn try_from(Listed { chunk, min, max, material }: Listed) -> Result<Self, Self::Error> {
        Cubes::new(chunk, Region::new(min, max), material).ok_or("`material` does not fill `min` to `max`")
    }
}

impl Cubes {
    /// Takes the material of each of `cells`, x fastest, then y, then z. `None` if the count is wrong, or zero.
    pub fn new(chunk: Chunk, cells: Region, material: Vec<u16>) -> Option<Self> {
        let first = *material.first().filter(|_| cells.volume() == material.len() as u128)?;
        let is_uniform = material.iter().fold(true, |all, own| all & (*own == first));
        Some(Self { chunk, cells, material: if is_uniform { [first].into() } else { material.into() } })
    }

    /// Those among a mesher's samples, unless all are air.
    pub(crate) fn of_samples(chunk: Chunk, cells: Region, samples: &Samples) -> Option<Self> {
        Self::new(chunk, cells, samples.materials_in(cells)).filter(|cubes| *cubes.material != [0])
    }

    /// The chunk.
    pub fn chunk(&self) -> Chunk {
        self.chunk
    }

    /// Its cells.
    pub fn cells(&self) -> Region {
        self.cells
    }

    /// The [number](crate::log::Palette) of a cell's material, if the chunk holds that cell. Air is 0.
    #[inline]
    pub fn get(&self, cell: Cell) -> Option<u16> {
        let at = || if self.material.len() == 1 { 0 } else { self.cells.index(cell) };
        self.cells.contains(cell).then(|| self.material[at()])
    }

    pub(crate) fn bytes(&self) -> u64 {
        (size_of::<Self>() + size_of_val(&*self.material)) as u64
    }
}

/// Where a ray meets a cube.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CubeHit {
    /// How far along the ray, in cells.
    #[serde(with = "real")]
    pub distance: f64,
    /// The cube.
    pub cell: Cell,
    /// The cell that the ray came from. There is none if it starts inside the cube.
    pub before: Option<Cell>,
}

constructor!(CubeHit { distance: f64, cell: Cell, before: Option<Cell> });
