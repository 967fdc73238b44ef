//! Stages written against the public traits: right ones that differ from the reference are never blamed, and
//! wrong ones trip the clauses that no seeded fault reaches.

mod common;

use std::collections::BTreeMap;

use common::{blames, files, parse};
use redig::{
    check::{Invariant, Invariant::*, Place},
    log::{Ray, Reader, Refusal as Reason},
    pipeline::{bvh::Bvh, drain::*, mark::ExactMarker, mesher::MarchingCubes, pick, pool::TerrainPool},
    replay::{Replay, Report},
    report,
    space::{Aabb, Chunk, Position, Region},
    stage::{self, *},
};

const SCENE: &str = r#"{"load": {"min": [-16, 0, -16], "max": [15, 0, 15]}} {"frame": {"chunks": 2, "upload": 9000}} "settle"
    {"sphere": {"at": [0, 4, 8], "strength": 12}} {"leaf": {"key": 1, "min": [0, 0, 0], "max": [1, 1, 1]}} "settle"
    {"ray": {"from": [5, 9, 5], "dir": [0, -1, 0]}} {"hex_ray": {"from": [-15, 9, -9], "dir": [3, -1, 1]}}"#;

/// Each with what its violation must say.
type Damages<F, const N: usize> = [(F, &'static str); N];

fn run(engine: Engine, checks: &[Invariant]) -> Report {
    Replay::default().engine(engine).checks(checks).run_ops("scene", parse(SCENE)).unwrap()
}

#[track_caller]
fn caught(engine: Engine, invariant: Invariant, stage: Stage, message: &str) -> Report {
    let report = run(engine, Invariant::ALL);
    blames(&report, invariant, stage, message);
    report
}

/// A tree with no nodes to show, and only a box query.
#[derive(Default)]
struct Flat(BTreeMap<LeafId, Aabb>, f64);

impl Tree for Flat {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.0.extend(leaves.iter().copied());
        self.0.retain(|_, bounds| bounds.is_valid());
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        self.0.retain(|leaf, _| !leaves.contains(leaf));
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        self.0
            .iter()
            .rev()
            .filter(|(_, own)| own.grown(self.1).touches(bounds))
            .map(|(leaf, _)| *leaf)
            .collect()
    }
}

/// Marks every chunk near a change, and keeps no counts.
struct Generous(Setup);

impl Marker for Generous {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Reason> {
        ExactMarker::new(self.0.grid()).cover(region)
    }

    fn compare(&mut self, change: &Change) -> Marked {
        Marked::new(self.0.grid().chunks(change.cells.grown(3, 3)).collect(), None)
    }
}

/// Hands out numbers, and takes every mesh at once.
#[derive(Default)]
struct Bottomless(u64, Vec<Handle>);

impl stage::Pool for Bottomless {
    fn load(&mut self, _: &Mesh) -> Result<Handle, PoolError> {
        self.0 += 1;
        Ok(*self.1.push_mut(Handle(self.0)))
    }

    fn upload(&mut self, _: u64) -> Upload {
        Upload::new(0, std::mem::take(&mut self.1))
    }
}

struct RaysOnly;

impl Picker for RaysOnly {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate]) -> Option<Hit> {
        pick::cast(ray, candidates)
    }
}

/// The reference mesher, and then anything.
struct Reworked(fn(Chunk, &mut Mesh));

impl Mesher for Reworked {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = MarchingCubes::default().mesh(chunk, samples);
        self.0(chunk, &mut mesh);
        mesh
    }
}

fn unweld(_: Chunk, mesh: &mut Mesh) {
    let each = |values: &[[f32; 3]]| {
        mesh.indices.rchunks(3).flatten().map(|index| values[*index as usize]).collect()
    };
    *mesh = Mesh::new(each(&mesh.positions), each(&mesh.normals), (0..).take(mesh.indices.len()).collect());
}

#[test]
fn right_stages_of_another_make_pass_every_smooth_corpus_log() {
    let engine = Engine::reference()
        .with_tree(|_| Flat(BTreeMap::new(), 0.75))
        .with_marker(|setup| Generous(setup.clone()))
        .with_pool(|_| Bottomless::default())
        .with_picker(|_| RaysOnly)
        .with_mesher(|_| Reworked(unweld));
    let is_smooth = |log: &std::path::PathBuf| !std::fs::read_to_string(log).unwrap().contains("\"cubes\"");
    for log in files("corpora", "jsonl").into_iter().filter(is_smooth) {
        let report = Replay::default().engine(engine.clone()).run(Reader::open(log).unwrap()).unwrap();
        assert!(report.passed(), "{}", report::text(&report));
    }
    let checks = run(engine, Invariant::ALL).checks;
    assert_eq!(checks[&Culling].skipped, Some("the tree does not support this query"));
    assert!(
        [Marking, Invariant::Pool, BvhEnclosure]
            .iter()
            .all(|check| checks[check].runs > 0 && !checks[check].sampled.is_empty())
    );
}

#[test]
fn a_tree_without_nodes_is_judged_through_queries() {
    caught(
        Engine::reference().with_tree(|_| Flat(BTreeMap::new(), -0.001)),
        BvhEnclosure,
        Stage::Bvh,
        "a query at a corner of the box of",
    );
}

/// The reference tree, with other nodes and promises.
struct Shown(Bvh<LeafId>, fn(&mut Vec<Node>, &mut TreeBounds));

impl Tree for Shown {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.0.put(leaves);
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        Tree::remove(&mut self.0, leaves);
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        self.0.overlap(bounds)
    }

    fn nodes(&mut self) -> Optional<Vec<Node>> {
        let mut nodes = self.0.nodes()?;
        self.1(&mut nodes, &mut self.0.bounds());
        Ok(nodes)
    }

    fn bounds(&mut self) -> TreeBounds {
        let (mut nodes, mut bounds) = (self.0.nodes().unwrap(), self.0.bounds());
        self.1(&mut nodes, &mut bounds);
        bounds
    }
}

#[test]
fn a_tree_is_held_to_its_shape() {
    let damages: Damages<fn(&mut Vec<Node>, &mut TreeBounds), 5> = [
        (|_, bounds| bounds.height = Some(0.3), "too deep"),
        (|nodes, _| nodes[0].bounds = nodes[0].bounds.grown(9.0), "far larger"),
        (|nodes, _| nodes[0].children.push(0), "do not form a tree"),
        (|nodes, _| nodes[0].children.push(99), "do not form a tree"),
        (|nodes, _| nodes.last_mut().unwrap().leaves.clear(), "has no leaf for"),
    ];
    for (damage, message) in damages {
        caught(
            Engine::reference().with_tree(move |_| Shown(Bvh::default(), damage)),
            BvhEnclosure,
            Stage::Bvh,
            message,
        );
    }
}

#[test]
fn a_mesh_is_held_to_its_form() {
    let damages: Damages<fn(Chunk, &mut Mesh), 12> = [
        (|_, mesh| mesh.indices.push(0), "not a multiple of 3"),
        (|_, mesh| mesh.indices.extend([9999; 3]), "index is out of range"),
        (|_, mesh| mesh.normals.clear(), "does not have one normal per vertex"),
        (|_, mesh| mesh.normals.fill([0.0; 3]), "not a unit vector"),
        (
            |_, mesh| mesh.positions.iter_mut().take(1).for_each(|vertex| vertex[0] = f32::NAN),
            "outside its chunk",
        ),
        (
            |_, mesh| mesh.positions.iter_mut().for_each(|vertex| vertex[1] += 0.01),
            "not on the field's surface",
        ),
        (|_, mesh| mesh.indices.truncate(30), "has no triangle"),
        (
            |_, mesh| drop(mesh.indices.drain(mesh.indices.len().min(300)..mesh.indices.len().min(303))),
            "has a hole",
        ),
        (|_, mesh| mesh.indices = mesh.indices.repeat(2), "drawn more than once"),
        (|_, mesh| mesh.indices.extend_from_within(300..303), "drawn more than once"),
        (|_, mesh| mesh.indices.extend(mesh.indices.clone().iter().rev()), "drawn more than once"),
        (|_, mesh| mesh.indices.swap(300, 301), "face the solid"),
    ];
    for (damage, message) in damages {
        caught(Engine::reference().with_mesher(move |_| Reworked(damage)), Seams, Stage::Mesh, message);
    }
}

struct Taking(DirtySet, fn(&mut DirtySet, &mut Vec<Chunk>));

impl Queue for Taking {
    fn push(&mut self, chunks: &[Chunk]) {
        self.0.push(chunks);
    }

    fn remove(&mut self, chunks: &[Chunk]) {
        self.0.remove(chunks);
    }

    fn take(&mut self, camera: Position, budget: u64) -> Vec<Chunk> {
        let mut taken = self.0.take(camera, budget);
        self.1(&mut self.0, &mut taken);
        taken
    }

    fn waiting(&mut self) -> usize {
        self.0.len()
    }
}

#[test]
fn a_queue_is_held_to_its_frame() {
    let damages: Damages<fn(&mut DirtySet, &mut Vec<Chunk>), 4> = [
        (|set, taken| taken.extend(set.take([0; 3].into(), 1)), "more chunks than its budget"),
        (|_, taken| taken.reverse(), "out of nearest-first order"),
        (|_, taken| taken.iter_mut().for_each(|chunk| chunk.0[1] = i64::MAX), "not queued"),
        (|set, taken| set.push(taken), "holds more chunks than were pushed"),
    ];
    for (damage, message) in damages {
        caught(
            Engine::reference().with_queue(move |setup| Taking(DirtySet::new(setup.grid()), damage)),
            NearestFirst,
            Stage::Drain,
            message,
        );
    }
}

struct NeverDone(usize);

impl Jobs for NeverDone {
    fn start(&mut self, jobs: Vec<Job>, _: u64) {
        self.0 += jobs.len();
    }

    fn cancel(&mut self, _: &[Chunk]) {}

    fn tick(&mut self) -> Vec<Job> {
        Vec::new()
    }

    fn in_flight(&mut self) -> usize {
        self.0
    }
}

struct Uploading(TerrainPool, fn(&mut TerrainPool, u64) -> Upload);

impl stage::Pool for Uploading {
    fn load(&mut self, mesh: &Mesh) -> Result<Handle, PoolError> {
        self.0.load(mesh)
    }

    fn upload(&mut self, budget: u64) -> Upload {
        self.1(&mut self.0, budget)
    }
}

fn uploading(upload: fn(&mut TerrainPool, u64) -> Upload) -> Engine {
    Engine::reference().with_pool(move |setup| Uploading(TerrainPool::new(setup.grid()), upload))
}

#[test]
fn settling_ends_whatever_a_stage_does() {
    let requeues = Engine::reference()
        .with_queue(|setup| Taking(DirtySet::new(setup.grid()), |set, taken| set.push(taken)));
    assert_eq!(run(requeues.clone(), &[NoLivelock]).violations[0].stage, Stage::Drain);
    assert!(run(requeues, &[]).warnings[0].contains("given up"));
    caught(
        Engine::reference().with_jobs(|_| NeverDone(0)),
        NoLivelock,
        Stage::Drain,
        "still running after its delay",
    );
    caught(uploading(|_, _| Upload::default()), NoLivelock, Stage::Pool, "uploaded nothing");
    caught(uploading(|_, bytes| Upload::new(bytes, Vec::new())), NoLivelock, Stage::Pool, "did not settle");
}

#[test]
fn a_pool_is_held_to_its_budget() {
    caught(
        uploading(|pool, _| stage::Pool::upload(pool, u64::MAX)),
        Invariant::Pool,
        Stage::Pool,
        "over its upload budget",
    );
}

struct Picking(pick::ExactPicker, fn(&mut Hit), fn(&mut Vec<Crossing>), fn(&mut TileHit));

impl Picker for Picking {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate]) -> Option<Hit> {
        let mut hit = self.0.cast(ray, candidates);
        hit.iter_mut().for_each(self.1);
        hit
    }

    fn walk(&mut self, ray: &Ray, limit: usize) -> Optional<Vec<Crossing>> {
        let mut crossings = self.0.walk(ray, limit)?;
        self.2(&mut crossings);
        Ok(crossings)
    }

    fn cast_tiles(&mut self, ray: &Ray, columns: &[Column]) -> Optional<Option<TileHit>> {
        let mut hit = self.0.cast_tiles(ray, columns)?;
        hit.iter_mut().for_each(self.3);
        Ok(hit)
    }
}

#[test]
fn a_picker_is_held_to_every_part_of_its_answer() {
    let picker = |hit, walk, tile| {
        Engine::reference().with_picker(move |setup| Picking(pick::ExactPicker::new(setup), hit, walk, tile))
    };
    let hits: Damages<fn(&mut Hit), 4> = [
        (|hit| hit.distance = f64::NAN, "beyond the ray's `max`"),
        (|hit| hit.distance += 0.001, "not on the ray"),
        (|hit| hit.chunk.0[0] -= 1, "not on any triangle"),
        (|hit| hit.normal = [0.0; 3], "not a unit vector"),
    ];
    for (damage, message) in hits {
        caught(picker(damage, |_| {}, |_| {}), Invariant::Picking, Stage::Pick, message);
    }
    let walks: Damages<fn(&mut Vec<Crossing>), 4> = [
        (|walk| _ = walk.remove(1), "has a gap"),
        (|walk| walk[0].exit = walk.remove(1).exit, "does not cross"),
        (|walk| walk[1].hex.0[0] += 2, "jumps"),
        (|walk| _ = walk.pop(), "wrong length"),
    ];
    for (damage, message) in walks {
        caught(picker(|_| {}, damage, |_| {}), HexPicking, Stage::Pick, message);
    }
    let tiles: [fn(&mut TileHit); 3] =
        [|hit| hit.hex.0[1] += 1, |hit| hit.part = redig::log::Part::Plant, |hit| hit.distance -= 0.01];
    for damage in tiles {
        caught(
            picker(|_| {}, |_| {}, damage),
            HexPicking,
            Stage::Pick,
            "not on the part of the tile that it reports",
        );
    }
}

#[test]
fn a_panic_is_a_violation_with_its_message_and_place_even_with_no_check_on() {
    let engine = Engine::reference()
        .with_mesher(|_| Reworked(|chunk, _| assert!(chunk.0[0] < 0, "no mesh for {chunk}")));
    let report = caught(engine.clone(), NoCrash, Stage::Mesh, "no mesh for [0, 0, -1]");
    assert!(
        matches!(&report.violations[0].place, Place::Source(place) if place.starts_with("tests/own_stages.rs:"))
    );
    assert_eq!(
        (report.digests, report.checks[&Determinism].skipped),
        (None, Some("the replay stopped before this check ran"))
    );
    assert!(!run(engine, &[]).passed());
    caught(
        Engine::reference().with_tree::<Flat>(|_| panic!("no tree today")),
        NoCrash,
        Stage::Bvh,
        "no tree today",
    );
}

#[test]
fn a_panic_in_a_run_that_a_check_makes_says_which_run() {
    let engine =
        Engine::reference().with_mesher(|_| Reworked(|chunk, _| _ = i32::try_from(chunk.0[1]).unwrap()));
    caught(engine, NoCrash, Stage::Mesh, "when the log is moved by");
}

#[test]
fn faults_in_two_stages_are_two_violations() {
    let engine = "pool-draws-early"
        .parse::<redig::fault::Fault>()
        .unwrap()
        .engine()
        .with_tree(|_| Flat(BTreeMap::new(), -0.001));
    assert_eq!(
        run(engine, Invariant::ALL).violations.iter().map(|found| found.stage).collect::<Vec<_>>(),
        [Stage::Pool, Stage::Bvh]
    );
}
