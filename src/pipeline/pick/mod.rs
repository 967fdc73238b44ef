//! Picking: rays against meshes and cubes, the camera's projection, and hex tiles.
//!
//! ```
//! use redig::{log::Ray, space::{Cell, Chunk}, stage::{Candidate, Mesher, Setup}};
//! use redig::pipeline::{diff::DiffLayer, mesher::MarchingCubes, pick};
//!
//! let chunk = Chunk([0, 0, 0]);
//! let flat = DiffLayer::new(&Setup::default()).snapshot(chunk).samples();
//! let mesh = MarchingCubes::default().mesh(chunk, &flat);
//! // Down the chunk's corner, through a vertex.
//! let ray = Ray::new([0, 10, 0], [0.0, -1.0, 0.0]);
//! let hit = pick::cast(&ray, &[Candidate::new(chunk, Cell([0, 0, 0]), &mesh)]).unwrap();
//! assert_eq!((hit.distance, hit.normal), (9.5, [0.0, 1.0, 0.0]));
//! ```

mod camera;
mod cubes;
mod meshes;
mod ramp;
mod tiles;
mod triangle;
mod walk;

pub use camera::Projection;
pub use cubes::cast_cubes;
pub use meshes::{cast, surface_at};
pub use tiles::Tiling;
pub(crate) use walk::measures;
pub use walk::{HexWalk, Passage};

use crate::{
    log::{Camera, Ray},
    space::{Hex, Position},
    stage::{Candidate, Column, Crossing, CubeHit, Cubes, Hit, Optional, Picker, Setup, TileHit},
};

/// This module's functions as a stage.
#[derive(Clone, Debug)]
pub struct ExactPicker {
    setup: Setup,
    tiling: Tiling,
}

impl ExactPicker {
    /// A picker for a world's hexes and materials.
    pub fn new(setup: &Setup) -> Self {
        Self { setup: setup.clone(), tiling: Tiling::new(setup) }
    }
}

impl Picker for ExactPicker {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate<'_>]) -> Option<Hit> {
        cast(ray, candidates)
    }

    fn cast_cubes(&mut self, ray: &Ray, chunks: &[Cubes]) -> Optional<Option<CubeHit>> {
        Ok(cast_cubes(ray, chunks, self.setup.palette()))
    }

    fn unproject(&mut self, camera: &Camera, pixel: [f64; 2]) -> Optional<[f64; 3]> {
        Ok(Projection::new(camera)
            .ok()
            .and_then(|projection| projection.ray(pixel))
            .map_or([0.0; 3], |ray| ray.dir))
    }

    fn hex_at(&mut self, point: Position) -> Optional<Option<Hex>> {
        Ok(self.setup.hexes().hex_at(point))
    }

    fn walk(&mut self, ray: &Ray, limit: usize) -> Optional<Vec<Crossing>> {
        Ok(HexWalk::new(&self.setup.hexes(), ray).take(limit).map(|passage| passage.crossing).collect())
    }

    fn cast_tiles(&mut self, ray: &Ray, columns: &[Column]) -> Optional<Option<TileHit>> {
        Ok(self.tiling.cast(ray, columns))
    }
}
