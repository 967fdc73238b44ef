//! `faces` judges each mesher of cubes: it holds as they are, and fails once their meshes are damaged.

use redig::{
    Replay,
    check::Code,
    log::Reader,
    space::Chunk,
    stage::{Mesh, Mesher, Samples, Setup},
};
use redig_peers::cubes::{BinaryGreedy, BlockMesh};

type Damage = fn(&mut Mesh);

struct Damaged<M>(M, Damage);

impl<M: Mesher> Mesher for Damaged<M> {
    fn halo(&mut self) -> u8 {
        self.0.halo()
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = self.0.mesh(chunk, samples);
        self.1(&mut mesh);
        mesh
    }
}

/// Glass on the ground, inside one chunk.
const LOG: &str = r#"{"world": {"surface": "cubes", "chunk": SIZE, "materials": [{"name": "stone"}, {"name": "glass", "opaque": false}]}}
{"fill": {"min": [2, 1, 2], "max": [3, 2, 3], "material": "glass"}}
"#;

fn is_judged<M: Mesher + 'static>(name: &str, make: fn(&Setup) -> M) {
    let peer = redig_peers::all().find(|peer| peer.name == name).unwrap();
    let size = (peer.engine)().declaration().chunks.iter().copied().find(|size| *size >= 6).unwrap();
    let log = LOG.replace("SIZE", &size.to_string());
    let damages: [(Damage, Option<Code>); 4] = [
        (|_| {}, None),
        (|mesh| mesh.indices.truncate(mesh.indices.len().saturating_sub(6)), Some(Code::FacesMissing)),
        (|mesh| mesh.indices.reverse(), Some(Code::FacesInsideOut)),
        (|mesh| mesh.material.fill(1), Some(Code::FacesMaterial)),
    ];
    for (damage, code) in damages {
        let engine = (peer.engine)().with_mesher(move |setup| Damaged(make(setup), damage));
        let report = Replay::default().engine(engine).run(Reader::new(log.as_bytes(), name)).unwrap();
        assert_eq!(report.violations.first().map(|violation| violation.code), code, "{name}");
    }
}

#[test]
fn damage_to_the_meshes_of_block_mesh_is_found() {
    is_judged("block-mesh-faces", BlockMesh::faces);
    is_judged("block-mesh-greedy", BlockMesh::greedy);
}

#[test]
fn damage_to_the_meshes_of_binary_greedy_meshing_is_found() {
    is_judged("binary-greedy-meshing", BinaryGreedy::<62>::new);
    is_judged("binary-greedy-meshing-small", BinaryGreedy::<6>::new);
}
