//! Picking: rays against meshes, cubes and hex tiles.

use serde::{Deserialize, Serialize};

use super::{Cause, CubeHit, Cubes, Mesh, Optional, Stage, Unsupported, raise};
use crate::{
    log::{Camera, Part, Plant, Ray, Tile, constructor, real},
    space::{Aabb, Cell, Chunk, Hex, Position},
};

/// A drawn mesh that a ray may hit.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// Its chunk.
    pub chunk: Chunk,
    /// The cell that its vertices are relative to.
    pub origin: Cell,
    /// The box around its vertices.
    pub bounds: Aabb,
    /// The mesh.
    pub mesh: &'a Mesh,
}

impl<'a> Candidate<'a> {
    /// The mesh of the chunk that starts at `origin`.
    pub fn new(chunk: Chunk, origin: Cell, mesh: &'a Mesh) -> Self {
        Self { chunk, origin, bounds: mesh.bounds(origin), mesh }
    }
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hit {
    /// How far along the ray.
    #[serde(with = "real")]
    pub distance: f64,
    /// The point.
    pub point: Position,
    /// The unit normal, towards the air.
    #[serde(with = "real")]
    pub normal: [f64; 3],
    /// The chunk whose mesh it is.
    pub chunk: Chunk,
}

constructor!(Hit { distance: f64, point: Position, normal: [f64; 3], chunk: Chunk });

/// A hex tile: a column without a bottom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Column {
    /// Its hex.
    pub hex: Hex,
    /// The centre of its top.
    pub top: Position,
    /// The top's rise per cell along x and z.
    #[serde(with = "real")]
    pub slope: [f64; 2],
    /// What stands at `top`.
    pub plant: Option<Plant>,
}

impl Column {
    /// What a `tile` line fixes, on the hex with that centre.
    pub(crate) fn of_tile(&Tile { hex, height, slope, plant, .. }: &Tile, centre: Position) -> Self {
        Self { hex, top: centre.plus([0.0, height, 0.0]), slope, plant }
    }

    /// A level, bare column.
    pub fn new(hex: Hex, top: Position) -> Self {
        Self { hex, top, slope: [0.0; 2], plant: None }
    }
}

/// The stretch of a ray that lies over one hex.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Crossing {
    /// The hex.
    pub hex: Hex,
    /// The distance at which the ray enters its prism.
    #[serde(with = "real")]
    pub enter: f64,
    /// The distance at which the ray leaves it, or ends.
    #[serde(with = "real")]
    pub exit: f64,
}

/// Where a ray meets a tile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TileHit {
    /// How far along the ray. Zero for a ray that starts inside.
    #[serde(with = "real")]
    pub distance: f64,
    /// The tile, or for an edge or a corner the hex that holds the point.
    pub hex: Hex,
    /// The part.
    pub part: Part,
}

constructor!(TileHit { distance: f64, hex: Hex, part: Part });

/// Answers rays. Each is valid, and but for `cast_cubes` its direction has length 1. Of tied hits, any may be given.
#[expect(unused_variables, reason = "in the methods that a stage may lack")]
pub trait Picker {
    /// The nearest triangle of the candidates on a ray, either face. A picker for cubes leaves it out.
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate<'_>]) -> Option<Hit> {
        raise(Cause::Unsupported.of(Stage::Pick, "picker.cast"))
    }

    /// In a world of cubes: the first solid, pickable cube that a ray enters. What `chunks` do not hold is air.
    ///
    /// The direction is the log's, scaled by a power of two so that its longest axis is from 1 to 2. Giving it a length
    /// of 1 would round it, and decide ties by chance. Distances are in cells all the same.
    fn cast_cubes(&mut self, ray: &Ray, chunks: &[Cubes]) -> Optional<Option<CubeHit>> {
        Err(Unsupported)
    }

    /// The direction, of any length, from a valid camera's eye through a point of its screen.
    fn unproject(&mut self, camera: &Camera, pixel: [f64; 2]) -> Optional<[f64; 3]> {
        Err(Unsupported)
    }

    /// The hex that holds a point, or `None` past i64.
    fn hex_at(&mut self, point: Position) -> Optional<Option<Hex>> {
        Err(Unsupported)
    }

    /// The hexes under a ray, in order from its start to its end, but no more than `limit`.
    fn walk(&mut self, ray: &Ray, limit: usize) -> Optional<Vec<Crossing>> {
        Err(Unsupported)
    }

    /// The nearest part of some tiles on a ray. They are in ascending order of hex.
    fn cast_tiles(&mut self, ray: &Ray, columns: &[Column]) -> Optional<Option<TileHit>> {
        Err(Unsupported)
    }
}
