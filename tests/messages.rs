//! A violation says what differs, and where.

mod common;

use common::parse;
use redig::{
    check::{Invariant, Place, Violation},
    fault::Fault,
    pipeline::{drain::DirtySet, pool::TerrainPool},
    replay::Replay,
    space::{Chunk, Position},
    stage::*,
};

const FLAT: &str = r#"{"world": {"chunk": 4}} {"load": {"min": [0, 0, 0], "max": [11, 0, 0]}}"#;

fn first(engine: Engine, checks: &[Invariant], log: &str) -> Violation {
    Replay::default().engine(engine).checks(checks).run_ops("log", parse(log)).unwrap().violations.remove(0)
}

/// It never keeps the chunk in the middle.
struct Forgetful(DirtySet);

impl Queue for Forgetful {
    fn push(&mut self, chunks: &[Chunk]) {
        self.0.push(&Vec::from_iter(chunks.iter().copied().filter(|chunk| chunk.0[0] != 1)));
    }

    fn take(&mut self, camera: Position, budget: u64) -> Vec<Chunk> {
        self.0.take(camera, budget)
    }

    fn waiting(&mut self) -> usize {
        self.0.len()
    }
}

#[test]
fn a_dropped_push_is_a_lost_chunk() {
    let engine = Engine::reference().with_queue(|setup| Forgetful(DirtySet::new(setup.grid())));
    for frame in ["", r#"{"frame": {"chunks": 2}}"#] {
        let found = first(engine.clone(), Invariant::ALL, &format!("{FLAT} {frame}"));
        assert!(found.message.contains("has lost a chunk that was pushed"), "{found:?}");
        assert_eq!(found.place, Place::Chunk(Chunk([1, 0, 0])));
    }
}

#[test]
fn a_crack_names_its_edge_and_the_chunk_that_draws_it() {
    let log = format!(r#"{FLAT} "settle" {{"block": {{"cell": [4, 1, 2], "solid": true}}}}"#);
    let engine = "mark-skips-neighbour".parse::<Fault>().unwrap().engine();
    let found = first(engine, &[Invariant::Seams], &log);
    assert!(found.expected.starts_with("a triangle from each chunk at the edge from [4, "), "{found:?}");
    assert!(
        found.actual.starts_with("a triangle from chunk [")
            && found.actual.contains("], but none from chunk ["),
        "{found:?}"
    );
}

#[test]
fn stale_normals_are_called_so() {
    let log = format!(r#"{FLAT} "settle" {{"block": {{"cell": [5, 1, 2], "solid": true}}}}"#);
    let engine = "mark-skips-halo".parse::<Fault>().unwrap().engine();
    let found = first(engine, &[Invariant::Freshness], &log);
    assert!(found.message.contains("differs in its normals only"), "{found:?}");
    assert!(
        found.expected.contains("at the vertex [4.0, 0.5, 2.0]") && found.actual == "[0.0, 1.0, 0.0]",
        "{found:?}"
    );
}

/// It reads back other numbers than it was given.
struct Corrupting(TerrainPool, fn(&mut Mesh));

impl Pool for Corrupting {
    fn load(&mut self, mesh: &Mesh) -> Result<Handle, PoolError> {
        self.0.load(mesh)
    }

    fn upload(&mut self, budget: u64) -> Upload {
        Pool::upload(&mut self.0, budget)
    }

    fn read(&mut self, handle: Handle) -> Optional<Mesh> {
        let mut mesh = Pool::read(&mut self.0, handle)?;
        self.1(&mut mesh);
        Ok(mesh)
    }
}

#[test]
fn corrupt_data_is_not_called_early() {
    let damages: [(fn(&mut Mesh), _); 3] = [
        (|mesh| mesh.normals[3][0] = 0.5, "its normals only"),
        (|mesh| mesh.positions[3][1] = 0.0, "its triangles"),
        (|mesh| mesh.indices[4] = 9999, "its triangles"),
    ];
    for (damage, what) in damages {
        let engine =
            Engine::reference().with_pool(move |setup| Corrupting(TerrainPool::new(setup.grid()), damage));
        let found = first(engine, Invariant::ALL, FLAT);
        assert!(found.code.name() == "pool.corrupt" && found.message.ends_with(what), "{found:?}");
    }
    let early = "pool-draws-early".parse::<Fault>().unwrap().engine();
    let found = first(early, Invariant::ALL, &format!(r#"{FLAT} {{"frame": {{"upload": 10}}}}"#));
    assert_eq!(found.code.name(), "pool.early");
}
