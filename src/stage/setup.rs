//! The world that stages are told of.

use std::sync::Arc;

use crate::{
    log::{Header, Palette, WorldSurface},
    numeric::Hasher,
    space::{Chunk, Grid, HexGrid, Region},
};

/// A world that is known to be possible.
#[derive(Clone, Debug)]
pub struct Setup {
    header: Arc<Header>,
    palette: Arc<Palette>,
    /// Of each name, by number.
    material_hashes: Arc<[u64]>,
    grid: Grid,
    hexes: HexGrid,
}

/// A field of a [`Header`] is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl Setup {
    /// Checks a `world` line.
    pub fn new(header: Header) -> Result<Self, SetupError> {
        let (grid, hexes) = header.grids().map_err(|problem| SetupError(problem.message))?;
        let palette = header.palette().map_err(|problem| SetupError(problem.message))?;
        let names = (0..).map_while(|number| palette.name(number));
        let material_hashes = names.map(|name| Hasher::default().bytes(name.as_bytes()).finish()).collect();
        Ok(Self { header: header.into(), palette: palette.into(), material_hashes, grid, hexes })
    }

    /// The `world` line.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Its chunks.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Its materials.
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    /// What stands for a material in digests and snapshots, which must not depend on the order of the palette.
    pub(crate) fn material_hash(&self, number: u16) -> u64 {
        self.material_hashes.get(usize::from(number)).copied().unwrap_or(number.into())
    }

    /// The samples that a mesher reads for a chunk, with `halo` more on every side: the corners of its cells, or in a
    /// world of cubes one for each cube.
    #[inline]
    pub fn samples(&self, chunk: Chunk, halo: u8) -> Region {
        let corners = self.grid.samples(chunk, halo);
        if self.header.is_cubes() { corners.grown(0, -1) } else { corners }
    }

    /// The `world` line as an engine is sent it. With either of `surface` and `materials`, it has both.
    pub(crate) fn header_in_full(&self) -> Header {
        let header = self.header().clone();
        if !header.has_materials() {
            return header;
        }
        let surface = header.surface.unwrap_or(WorldSurface::Smooth);
        header.surface(surface).materials(self.palette.materials().to_vec())
    }

    /// Its hexes.
    pub fn hexes(&self) -> HexGrid {
        self.hexes
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(Header::default()).expect("the default world is possible")
    }
}
