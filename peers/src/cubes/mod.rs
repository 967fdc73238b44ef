//! Meshers of cubes.

mod binary_greedy;
mod block_mesh;

use redig::{
    log::{Kind, Mode},
    stage::{Declaration, Engine, Surface},
};

pub use self::{binary_greedy::BinaryGreedy, block_mesh::BlockMesh};
use crate::Peer;

pub(crate) const PEERS: &[Peer] = &[
    Peer {
        name: "block-mesh-faces",
        summary: "block-mesh 0.2.0: a quad for each face of a cube",
        engine: || Engine::reference().with_mesher(BlockMesh::faces).declare(declaration()),
        isolated: false,
        findings: &[],
    },
    Peer {
        name: "block-mesh-greedy",
        summary: "block-mesh 0.2.0: merged quads",
        engine: || Engine::reference().with_mesher(BlockMesh::greedy).declare(declaration()),
        isolated: false,
        findings: &[],
    },
    Peer {
        name: "binary-greedy-meshing",
        summary: "binary-greedy-meshing 0.5.2: merged quads, on chunks of 62",
        engine: binary_greedy_engine::<62>,
        isolated: false,
        findings: &[],
    },
    Peer {
        name: "binary-greedy-meshing-small",
        summary: "binary-greedy-meshing 0.5.2: the same, on chunks of 6",
        engine: binary_greedy_engine::<6>,
        isolated: false,
        findings: &[],
    },
];

fn declaration() -> Declaration {
    Declaration::default().surface(Surface::Cubes).any_material(true).ops(Kind::ALL).modes(Mode::ALL)
}

fn binary_greedy_engine<const SIZE: usize>() -> Engine {
    Engine::reference().with_mesher(BinaryGreedy::<SIZE>::new).declare(declaration().chunks(&[SIZE as u32]))
}
