//! Where right stages differ, none is blamed; and a wrong one cannot hide in that freedom.

mod common;

use std::{
    collections::{BTreeMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use common::{blames, parse};
use redig::{
    campaign::Campaign,
    check::Invariant,
    log::{Edit, Kind, Limits, Ray, Refusal},
    pipeline::{diff::DiffLayer, mark::ExactMarker, mesher::MarchingCubes, pick},
    replay::{Replay, Report},
    report,
    space::{Aabb, Chunk, Region},
    stage::*,
};

const FLAT: &str = r#"{"load": {"min": [0, -16, 0], "max": [15, 15, 15]}} "settle""#;

fn replay(engine: Engine, log: &str) -> Report {
    Replay::default().engine(engine).run_ops("log", parse(log)).unwrap()
}

#[track_caller]
fn passes_a_campaign(engine: Engine, runs: u64) {
    let summary = Campaign::default().engine(move || engine.clone()).seed(1).runs(runs).run();
    let found = summary.findings.first().map(|found| report::reproducer(&found.shrunk, "found"));
    assert!(summary.passed(), "{}", found.unwrap_or_default());
}

/// The reference mesher, and then anything.
struct Reworked(fn(&mut Mesh));

impl Mesher for Reworked {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = MarchingCubes::default().mesh(chunk, samples);
        self.0(&mut mesh);
        mesh
    }
}

fn reworked(change: fn(&mut Mesh)) -> Engine {
    Engine::reference().with_mesher(move |_| Reworked(change))
}

/// Makes each triangle a fan around its middle, lifted by so much.
fn fan(mesh: &mut Mesh, lift: f32) {
    for [a, b, c] in std::mem::take(&mut mesh.indices).as_chunks().0 {
        let middle = u32::try_from(mesh.positions.len()).unwrap();
        let sum = |axis: usize| {
            [a, b, c].map(|at| f64::from(mesh.positions[*at as usize][axis])).iter().sum::<f64>()
        };
        #[allow(clippy::cast_possible_truncation)]
        let [x, y, z] = [0, 1, 2].map(|axis| (sum(axis) / 3.0) as f32);
        mesh.positions.push([x, y + lift, z]);
        mesh.normals.push(mesh.normals[*a as usize]);
        mesh.indices.extend([*a, *b, middle, *b, *c, middle, *c, *a, middle]);
    }
}

#[test]
fn a_vertex_may_lie_inside_a_cell_on_the_surface_and_nowhere_else() {
    passes_a_campaign(reworked(|mesh| fan(mesh, 0.0)), 40);
    assert!(replay(reworked(|mesh| fan(mesh, 0.4)), FLAT).passed());
    blames(&replay(reworked(|mesh| fan(mesh, 0.6)), FLAT), Invariant::Seams, Stage::Mesh, "seams.cells");
    let inside_out = |mesh: &mut Mesh| {
        fan(mesh, 0.2);
        mesh.indices.reverse();
    };
    blames(&replay(reworked(inside_out), FLAT), Invariant::Seams, Stage::Mesh, "face the solid");
    let floating = |mesh: &mut Mesh| {
        let first = u32::try_from(mesh.positions.len()).unwrap();
        mesh.positions.extend([[3.2, 5.2, 3.2], [3.8, 5.2, 3.2], [3.2, 5.8, 3.8]]);
        mesh.normals.extend([[0.0, 1.0, 0.0]; 3]);
        mesh.indices.extend([0, 1, 2, 2, 1, 0].map(|at| first + at));
    };
    blames(&replay(reworked(floating), FLAT), Invariant::Seams, Stage::Mesh, "not on the field's surface");
}

#[test]
fn ground_at_a_whole_height_must_be_drawn() {
    let log = format!(r#"{{"world": {{"height": -3}}}} {FLAT}"#);
    assert!(replay(reworked(|_| {}), &log).passed());
    blames(
        &replay(reworked(|mesh| mesh.indices.clear()), &log),
        Invariant::Seams,
        Stage::Mesh,
        "has no triangle",
    );
}

#[test]
fn wide_triangles_do_not_get_the_picker_blamed() {
    let one_quad = |mesh: &mut Mesh| {
        if !mesh.is_empty() {
            let corners = vec![[0.0, 0.5, 0.0], [0.0, 0.5, 16.0], [16.0, 0.5, 16.0], [16.0, 0.5, 0.0]];
            *mesh = Mesh::new(corners, vec![[0.0, 1.0, 0.0]; 4], vec![0, 1, 2, 0, 2, 3]);
        }
    };
    let engine = reworked(one_quad).declare(Declaration::default().waive("seams", "merged"));
    let found = replay(engine, &format!(r#"{FLAT} {{"hex_ray": {{"from": [7, 9, 4], "dir": [0, -1, 0]}}}}"#));
    assert!(found.passed() && found.checks[&Invariant::HexPicking].runs > 2, "{}", report::text(&found));
    assert_eq!(found.answers[0].answer.distance, Some(8.5));
}

#[test]
fn the_order_of_triangles_does_not_get_the_picker_blamed() {
    let shuffle = |mesh: &mut Mesh| {
        let order = RandomState::new();
        mesh.indices.as_chunks_mut::<3>().0.sort_by_key(|corners| order.hash_one(corners));
    };
    let through_a_vertex = r#"{"block": {"cell": [5, 5, 5], "solid": true}} "settle"
        {"ray": {"from": [5, 9, 5], "dir": [0, -1, 0]}}"#;
    for _ in 0..5 {
        let found = replay(reworked(shuffle), through_a_vertex);
        assert!(found.passed(), "{}", report::text(&found));
    }
}

/// Gives the chunks of a region in the order of a hash set, and also marks every third chunk near a change.
struct Generous(ExactMarker, Setup, Result<(), Refusal>);

impl Marker for Generous {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        self.2?;
        Ok(HashSet::<Chunk>::from_iter(self.0.cover(region)?).into_iter().collect())
    }

    fn compare(&mut self, change: &Change) -> Marked {
        let mut chunks = self.0.compare(change).chunks;
        chunks.extend(self.1.grid().chunks(change.cells).filter(|chunk| chunk.0[0] % 3 == 0));
        Marked::new(chunks, None)
    }
}

fn generous(verdict: Result<(), Refusal>) -> Engine {
    Engine::reference()
        .with_marker(move |setup| Generous(ExactMarker::new(setup.grid()), setup.clone(), verdict))
}

/// Answers the leaves that share a column of 10 cells with the query. With `narrow`, it loses those past 2^31.
struct Columns {
    boxes: BTreeMap<LeafId, Aabb>,
    narrow: bool,
}

impl Tree for Columns {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.boxes.extend(leaves.iter().copied());
        self.boxes.retain(|_, own| own.is_valid() && !(self.narrow && own.min.0[0].to_f64() > 2e9));
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        self.boxes.retain(|leaf, _| !leaves.contains(leaf));
    }

    fn overlap(&mut self, query: &Aabb) -> Vec<LeafId> {
        let column = |own: &Aabb| own.min.0[0].cell().map(|x| x.div_euclid(10));
        let near = self.boxes.iter().filter(|(_, own)| own.touches(query) || column(own) == column(query));
        near.map(|(leaf, _)| *leaf).collect()
    }
}

#[test]
fn a_superset_may_depend_on_the_place_but_a_miss_may_not() {
    passes_a_campaign(generous(Ok(())), 40);
    let columns = |narrow| Engine::reference().with_tree(move |_| Columns { boxes: BTreeMap::new(), narrow });
    let log = r#"{"leaf": {"key": 1, "min": [0, 0, 0], "max": [1, 1, 1]}} {"overlap": {"min": [9, 0, 0], "max": [9, 1, 1]}}
        {"overlap": {"min": [0, 0, 0], "max": [1, 1, 1]}}"#;
    let right = replay(columns(false), log);
    assert!(
        right.passed() && !right.checks[&Invariant::Translation].sampled.is_empty(),
        "{}",
        report::text(&right)
    );
    blames(&replay(columns(true), log), Invariant::Translation, Stage::Bvh, "box queries");
}

#[test]
fn a_marker_may_not_refuse_the_bounds_of_an_edit() {
    let found = replay(generous(Err(Refusal::TooLarge)), r#"{"sphere": {"at": [0, 0, 0]}}"#);
    blames(&found, Invariant::Refusal, Stage::Mark, "bounds of an accepted edit");
}

/// Gives the normal of the mesh's first vertex, times a sign.
struct Smooth(f64);

impl Picker for Smooth {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate]) -> Option<Hit> {
        let mut hit = pick::cast(ray, candidates)?;
        hit.normal = candidates[0].mesh.normals[0].map(|axis| self.0 * f64::from(axis));
        Some(hit)
    }
}

#[test]
fn a_hit_may_have_the_normal_of_its_vertices_wherever_that_points() {
    let log = format!(r#"{FLAT} {{"ray": {{"from": [5.3, 9, 5.1], "dir": [0, -1, 0]}}}}"#);
    let leaning = reworked(|mesh| mesh.normals.fill([0.96, -0.28, 0.0]));
    assert!(replay(leaning.with_picker(|_| Smooth(1.0)), &log).passed());
    let backwards = Engine::reference().with_picker(|_| Smooth(-1.0));
    blames(&replay(backwards, &log), Invariant::Picking, Stage::Pick, "back of its triangle");
}

/// Holds radii to their limit in f32.
struct Coarse(DiffLayer, f64);

impl Field for Coarse {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        match edit {
            Edit::Sphere(sphere) if self.1 > 0.0 && sphere.radius > self.1 * (1.0 + 1e-7) => {
                Err(Refusal::RadiusLimit)
            }
            _ => Field::apply(&mut self.0, edit),
        }
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        Field::read(&mut self.0, region)
    }

    fn limit(&mut self, limits: &Limits) -> Result<(), Refusal> {
        self.1 = limits.radius;
        Ok(())
    }

    fn spent(&mut self) -> Spent {
        Field::spent(&mut self.0)
    }
}

#[test]
fn a_radius_may_pass_its_limit_by_the_declared_tolerance() {
    let log = r#"{"limits": {"radius": 2}} {"sphere": {"at": [0, 0, 0], "radius": 2.0000000000000004}}"#;
    let engine = |distance: f64| {
        let declared = Declaration::default().ops(&[Kind::Sphere, Kind::Limits]);
        let engine = Engine::reference().with_field(|setup| Coarse(DiffLayer::new(setup), 0.0));
        engine.declare(declared.tolerance(Tolerance::default().distance(distance)))
    };
    let found = replay(engine(0.001), log);
    assert!(
        found.passed() && report::text(&found).contains("tolerance distance 0.001"),
        "{}",
        report::text(&found)
    );
    blames(&replay(engine(0.0), log), Invariant::Refusal, Stage::Diff, "wrongly accepted or refused");
}
