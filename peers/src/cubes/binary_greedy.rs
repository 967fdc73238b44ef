//! binary-greedy-meshing as the mesher.

use std::collections::BTreeSet;

use binary_greedy_meshing::{self as bgm, Face};
use redig::{
    space::Chunk,
    stage::{Mesh, Mesher, Samples, Setup},
};

/// Both ways of meshing in binary-greedy-meshing, for chunks of `SIZE` cells, with one mesher for every chunk.
pub struct BinaryGreedy<const SIZE: usize> {
    mesher: bgm::Mesher<SIZE>,
    transparent: BTreeSet<u16>,
}

impl<const SIZE: usize> BinaryGreedy<SIZE> {
    /// For a world whose chunks are of that size.
    pub fn new(setup: &Setup) -> Self {
        let numbered = setup.palette().materials().iter().zip(1..);
        let transparent = numbered.filter(|(material, _)| !material.opaque).map(|(_, number)| number);
        Self { mesher: bgm::Mesher::new(), transparent: transparent.collect() }
    }
}

impl<const SIZE: usize> Mesher for BinaryGreedy<SIZE> {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, _: Chunk, samples: &Samples) -> Mesh {
        // The crate has z fastest, then x, then y. Its `pad_linearize` cannot name the lower halo.
        let (side, materials) = (SIZE + 2, samples.materials());
        let sample = |at: usize| materials[at / side + at % side * side * side];
        let voxels: Vec<u16> = (0..materials.len()).map(sample).collect();

        self.mesher.clear();
        self.mesher.mesh(&voxels, &self.transparent);
        let quads = self.mesher.quads.clone();
        let opaque = bgm::compute_opaque_mask::<SIZE>(&voxels, &self.transparent);
        let transparent = bgm::compute_transparent_mask::<SIZE>(&voxels, &self.transparent);
        self.mesher.clear();
        self.mesher.fast_mesh(&voxels, &opaque, &transparent);
        // The crate promises this, so one mesh stands for both.
        assert!(self.mesher.quads == quads, "`mesh` and `fast_mesh` gave different quads");

        let mut mesh = Mesh::default();
        for (face, quads) in (0..6).map(Face::from).zip(quads) {
            for quad in quads {
                mesh.positions.extend(face.vertices_packed(quad).map(|at| at.xyz().map(|axis| axis as f32)));
                mesh.normals.extend([face.n().map(|axis| axis as f32); 4]);
                mesh.material.extend([quad.voxel_id() as u16; 4]);
            }
        }
        mesh.indices = bgm::indices(mesh.positions.len() / 4);
        mesh
    }
}
