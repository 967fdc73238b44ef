//! block-mesh as the mesher.

use block_mesh::{
    GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, UnitQuadBuffer, UnorientedQuad, Voxel,
    VoxelVisibility, greedy_quads,
    ndshape::{RuntimeShape, Shape},
    visible_block_faces,
};
use redig::{
    space::Chunk,
    stage::{Mesh, Mesher, Samples, Setup},
};

/// Either mesher of block-mesh, with one buffer for every chunk.
pub struct BlockMesh(Setup, Buffer);

enum Buffer {
    Faces(UnitQuadBuffer),
    Greedy(GreedyQuadsBuffer),
}

impl BlockMesh {
    /// With `visible_block_faces`.
    pub fn faces(setup: &Setup) -> Self {
        Self(setup.clone(), Buffer::Faces(UnitQuadBuffer::new()))
    }

    /// With `greedy_quads`, which resets and sizes its buffer itself.
    pub fn greedy(setup: &Setup) -> Self {
        Self(setup.clone(), Buffer::Greedy(GreedyQuadsBuffer::new(0)))
    }
}

impl Mesher for BlockMesh {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, _: Chunk, samples: &Samples) -> Mesh {
        let visibility = |number| match self.0.palette().get(number) {
            None => VoxelVisibility::Empty,
            Some(material) if material.opaque => VoxelVisibility::Opaque,
            Some(_) => VoxelVisibility::Translucent,
        };
        let cubes =
            Vec::from_iter(samples.materials().iter().map(|&number| Cube(number, visibility(number))));
        let sides = samples.extent().map(|side| side as u32);
        let shape = RuntimeShape::<u32, 3>::new(sides);
        let last = sides.map(|side| side - 1);
        let faces = &RIGHT_HANDED_Y_UP_CONFIG.faces;
        let groups: [Vec<UnorientedQuad>; 6] = match &mut self.1 {
            Buffer::Faces(buffer) => {
                buffer.reset();
                visible_block_faces(&cubes, &shape, [0; 3], last, faces, buffer);
                buffer.groups.each_ref().map(|quads| quads.iter().map(|&quad| quad.into()).collect())
            }
            Buffer::Greedy(buffer) => {
                greedy_quads(&cubes, &shape, [0; 3], last, faces, buffer);
                buffer.quads.groups.clone()
            }
        };
        let mut mesh = Mesh::default();
        for (face, quads) in faces.iter().zip(&groups) {
            for quad in quads {
                mesh.indices.extend(face.quad_mesh_indices(mesh.positions.len() as u32));
                // The crate counts from the halo's corner.
                mesh.positions
                    .extend(face.quad_mesh_positions(quad, 1.0).map(|at| at.map(|axis| axis - 1.0)));
                mesh.normals.extend(face.quad_mesh_normals());
                mesh.material.extend([cubes[shape.linearize(quad.minimum) as usize].0; 4]);
            }
        }
        mesh
    }
}

/// A material's number, and what it hides.
struct Cube(u16, VoxelVisibility);

impl Voxel for Cube {
    fn get_visibility(&self) -> VoxelVisibility {
        self.1
    }
}

impl MergeVoxel for Cube {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}
