//! The reference mesher for an engine that declares no halo.

use glam::Vec3;

use super::MarchingCubes;
use crate::{
    space::{Chunk, cast},
    stage::{Mesh, Mesher, Samples},
};

/// Takes normals from the triangles, so that a mesh depends on the corners of its surface cells alone.
#[derive(Default)]
pub(crate) struct Haloless(MarchingCubes);

impl Mesher for Haloless {
    fn halo(&mut self) -> u8 {
        0
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let around = samples.region().grown(1, 1);
        let mut padded =
            Samples::new(around, vec![0.0; cast::index(around.volume())]).expect("it was just filled");
        padded.overlay(samples);
        let mut mesh = self.0.mesh(chunk, &padded);
        let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
        for (corners, triangle) in mesh.indices.chunks(3).zip(mesh.triangles()) {
            let [a, b, c] = triangle.map(Vec3::from);
            corners.iter().for_each(|corner| sums[cast::index(*corner)] += (b - a).cross(c - a));
        }
        mesh.normals = sums
            .iter()
            .map(|sum| sum.as_dvec3().normalize_or(Vec3::Y.into()).to_array().map(cast::single))
            .collect();
        mesh
    }
}
