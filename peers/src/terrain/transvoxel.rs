//! The transvoxel crate's regular cells as the mesher.

use redig::{
    space::{Cell, Chunk, Grid},
    stage::{Declaration, Engine, Mesh, Mesher, Samples},
};
use transvoxel::prelude::*;

pub(super) fn engine() -> Engine {
    Engine::reference().with_mesher(|setup| Regular(setup.grid())).declare(Declaration::default())
}

struct Regular(Grid);

impl Mesher for Regular {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let (origin, size) = (self.0.origin(chunk), self.0.size() as usize);
        let field = |x: f32, y: f32, z: f32| {
            let cell = Cell([(0, x), (1, y), (2, z)].map(|(axis, at)| origin.0[axis] + at.round() as i64));
            samples.values()[samples.region().index(cell)]
        };
        let (block, builder) = (Block::new([0.0; 3], size as f32, size), GenericMeshBuilder::new());
        let built = extract_from_field(
            &field,
            FieldCaching::CacheNothing,
            block,
            TransitionSide::none(),
            0.0,
            builder,
        )
        .build();
        // Where the gradient is rightly zero, any normal will do.
        let normals = built
            .normals
            .as_chunks()
            .0
            .iter()
            .map(|normal| if *normal == [0.0; 3] { [0.0, 1.0, 0.0] } else { *normal });
        let indices = built.triangle_indices.iter().map(|index| *index as u32).collect();
        Mesh::new(built.positions.as_chunks().0.to_vec(), normals.collect(), indices)
    }
}
