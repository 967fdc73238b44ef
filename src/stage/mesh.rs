//! Meshes, and what makes them.

use serde::{Deserialize, Serialize};

use super::{Hasher, Samples};
use crate::space::{Aabb, Cell, Chunk, Position, cast};

/// One chunk's triangles, relative to its lowest cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices.
    pub positions: Vec<[f32; 3]>,
    /// A unit normal for each vertex, towards the air.
    pub normals: Vec<[f32; 3]>,
    /// Three for each triangle, anticlockwise as seen from the air.
    pub indices: Vec<u32>,
}

impl Mesh {
    /// Takes the fields in their order.
    pub fn new(positions: Vec<[f32; 3]>, normals: Vec<[f32; 3]>, indices: Vec<u32>) -> Self {
        Self { positions, normals, indices }
    }

    /// Whether it has no triangle.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The corners of each triangle. One with an index out of range is passed over.
    pub fn triangles(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.indices.as_chunks().0.iter().filter_map(|corners| lookup(&self.positions, corners))
    }

    /// The box around its vertices when its chunk starts at `origin`.
    pub fn bounds(&self, origin: Cell) -> Aabb {
        let (mut min, mut max) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
        for position in &self.positions {
            for axis in 0..3 {
                (min[axis], max[axis]) = (min[axis].min(position[axis]), max[axis].max(position[axis]));
            }
        }
        let place = |corner: [f32; 3]| Position::from(origin).plus(corner.map(f64::from));
        Aabb::new(place(min), place(max))
    }

    /// The size of its three arrays.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.positions[..]) + size_of_val(&self.normals[..]) + size_of_val(&self.indices[..]))
            as u64
    }

    /// A hash of the triangles with their normals, whatever the order of vertices and triangles.
    pub fn digest(&self) -> u64 {
        let triangle = |corners: &[u32; 3]| {
            let both = [&self.positions, &self.normals]
                .map(|values| lookup(values, corners).unwrap_or([[f32::NAN; 3]; 3]));
            Hasher::default().singles(both.as_flattened().as_flattened()).finish()
        };
        self.indices.as_chunks().0.iter().map(triangle).fold(0, u64::wrapping_add)
    }
}

fn lookup(values: &[[f32; 3]], corners: &[u32; 3]) -> Option<[[f32; 3]; 3]> {
    let [a, b, c] = corners.map(|corner| values.get(cast::index(corner)));
    Some([*a?, *b?, *c?])
}

/// Makes a chunk's surface from its samples, as the engine's declared [`Surface`](super::Surface) says.
pub trait Mesher {
    /// How many samples past the chunk's own it reads on every side, as for normals. At most 8.
    fn halo(&mut self) -> u8;

    /// The mesh of `chunk`, from the samples that [`Grid::samples`](crate::space::Grid::samples) names.
    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh;
}
