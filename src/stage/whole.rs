//! An engine that cannot be taken apart, and the two things that it shows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Channels, Mesh, Optional, Unsupported, packed};
use crate::{
    log::{Answer, Op, constructor, setters},
    space::{Cell, Region},
};

/// An engine that takes a log's operations and answers them, with no stage to be seen.
///
/// With `read` and `drawn`, its voxels are held to the edits, and its drawing and picks to its voxels. Neither loads or
/// advances anything.
#[expect(unused_variables, reason = "in the methods that an engine may lack")]
pub trait Whole {
    /// Runs any operation but `world`, `expect`, `saw` and `note`. A `settle` returns only when no work is pending.
    /// The answer holds the fields that the engine knows, which may be none. Without `refused`, it has accepted.
    fn apply(&mut self, op: &Op) -> Answer;

    /// The cells of a region.
    fn read(&mut self, region: Region) -> Optional<Voxels> {
        Err(Unsupported)
    }

    /// Every mesh that reaches into a region, and any others.
    fn drawn(&mut self, region: Region) -> Optional<Vec<DrawnMesh>> {
        Err(Unsupported)
    }
}

/// Lists with an item for each cell of a region: x fastest, then y, then z. A cell that is not loaded is `None`, and a
/// list that the engine lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Voxels {
    /// Each cell's [number](crate::log::Palette), which is 0 for air. A world of cubes needs it.
    #[serde(with = "packed", skip_serializing_if = "Vec::is_empty")]
    pub material: Vec<Option<u16>>,
    /// A smooth world needs it.
    #[serde(with = "packed", skip_serializing_if = "Vec::is_empty")]
    pub density: Vec<Option<f32>>,
    /// Any others, such as light.
    #[serde(flatten, with = "packed")]
    pub lists: BTreeMap<String, Vec<Option<f32>>>,
}

setters!(Voxels { material: Vec<Option<u16>>, density: Vec<Option<f32>>, lists: BTreeMap<String, Vec<Option<f32>>> });

/// One mesh of a whole engine. It may cover any cells, and need have no normals or materials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Flat", into = "Flat")]
#[non_exhaustive]
pub struct DrawnMesh {
    /// The cell that its positions are offsets from.
    pub origin: Cell,
    /// Its triangles.
    pub mesh: Mesh,
    /// Its level of detail, if the engine has those. One of level n may stray 2^n cells from the surface.
    pub level: Option<u8>,
}

constructor!(DrawnMesh { origin: impl Into<Cell>, mesh: Mesh; level: None });
setters!(DrawnMesh { level: u8 });

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Flat {
    origin: Cell,
    #[serde(with = "packed")]
    positions: Vec<[f32; 3]>,
    #[serde(with = "packed")]
    indices: Vec<u32>,
    #[serde(default, with = "packed", skip_serializing_if = "Vec::is_empty")]
    normals: Vec<[f32; 3]>,
    #[serde(default, with = "packed", skip_serializing_if = "Vec::is_empty")]
    material: Vec<u16>,
    #[serde(default, with = "packed", skip_serializing_if = "Channels::is_empty")]
    attributes: Channels,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u8>,
}

impl From<Flat> for DrawnMesh {
    fn from(Flat { origin, positions, indices, normals, material, attributes, level }: Flat) -> Self {
        Self { origin, mesh: Mesh { positions, normals, indices, material, attributes }, level }
    }
}

impl From<DrawnMesh> for Flat {
    fn from(DrawnMesh { origin, mesh, level }: DrawnMesh) -> Self {
        let Mesh { positions, normals, indices, material, attributes } = mesh;
        Self { origin, positions, indices, normals, material, attributes, level }
    }
}
