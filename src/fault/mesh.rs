//! Wrong meshers.

use std::collections::BTreeMap;

use crate::{
    pipeline::mesher::{GreedyCubes, MarchingCubes},
    space::{Chunk, Grid, cast},
    stage::{Engine, Mesh, Mesher, Samples},
};

bugs! {
    KeepsEmptied "mesh-keeps-emptied" "a chunk that has become empty keeps its mesh";
    ZeroSolidFace "mesh-zero-solid-face" "zero counts as solid on the face shared with the next chunk";
    Indices16Bits "mesh-16-bit-indices" "indices wrap at 16 bits";
    InsideOut "mesh-inside-out" "triangles are wound the wrong way round";
    ScratchOverflow "mesh-scratch-overflow"
        "vertices overflow a scratch array that is sized for four flat layers";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_mesher(move |setup| WrongMesher {
        bug,
        grid: setup.grid(),
        right: match setup.header().is_cubes() {
            true => Box::new(GreedyCubes::new(setup)),
            false => Box::new(MarchingCubes::default()),
        },
        buffers: BTreeMap::new(),
    })
}

struct WrongMesher {
    bug: Bug,
    grid: Grid,
    right: Box<dyn Mesher>,
    buffers: BTreeMap<Chunk, Mesh>,
}

impl Mesher for WrongMesher {
    fn halo(&mut self) -> u8 {
        self.right.halo()
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut samples = samples.clone();
        if let Bug::ZeroSolidFace = self.bug {
            let face = self.grid.cells(chunk).max.0[0] + 1;
            let values = samples.region().cells().zip(samples.values_mut());
            values
                .filter(|(sample, value)| sample.0[0] == face && **value == 0.0)
                .for_each(|(_, value)| *value = f32::MIN_POSITIVE);
        }
        let mut mesh = self.right.mesh(chunk, &samples);
        match self.bug {
            Bug::KeepsEmptied if mesh.is_empty() => {
                mesh = self.buffers.get(&chunk).cloned().unwrap_or_default()
            }
            Bug::KeepsEmptied => _ = self.buffers.insert(chunk, mesh.clone()),
            Bug::Indices16Bits => mesh.indices.iter_mut().for_each(|index| *index &= u32::from(u16::MAX)),
            Bug::ScratchOverflow => {
                let mut scratch = vec![[0.0; 3]; 4 * cast::index(self.grid.size() + 1).pow(2)];
                scratch[..mesh.positions.len()].copy_from_slice(&mesh.positions);
                mesh.positions = scratch[..mesh.positions.len()].to_vec();
            }
            Bug::InsideOut => mesh.indices.reverse(),
            Bug::ZeroSolidFace => {}
        }
        mesh
    }
}
