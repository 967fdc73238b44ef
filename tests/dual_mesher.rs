//! A right dual mesher is never blamed, whichever edges its chunks own, and wrong ones trip each clause of `seams`.

mod common;

use common::{blames, parse};
use redig::{
    campaign::Campaign,
    check::Invariant,
    log::Refusal,
    pipeline::mark::ExactMarker,
    replay::{Replay, Report},
    report,
    space::{Cell, Chunk, Region},
    stage::*,
};

/// A chunk with all its neighbours, and a block well inside it.
const SCENE: &str = r#"{"load": {"min": [-16, -16, -16], "max": [31, 31, 31]}}
    {"block": {"cell": [5, 1, 5], "solid": true}}"#;

/// Naive surface nets.
#[derive(Clone, Copy)]
struct Nets {
    /// Where a chunk's edges start, along their own axis and across it.
    first: [i64; 2],
    /// How many more edges than its share a chunk takes on each axis.
    surplus: i64,
    /// Whether edges that the surface does not cross get quads too.
    every_edge: bool,
    damage: fn(Chunk, &mut Mesh),
}

const RIGHT: Nets = Nets { first: [0, 0], surplus: 0, every_edge: false, damage: |_, _| {} };

fn step(mut point: [i64; 3], axis: usize, by: i64) -> [i64; 3] {
    point[axis % 3] += by;
    point
}

/// The mean of a cell's crossings, if it has any.
fn vertex(cell: [i64; 3], density: &impl Fn([i64; 3]) -> f32) -> Option<[f32; 3]> {
    let (mut sum, mut count) = ([0.0; 3], 0.0);
    for (axis, u, v) in itertools::iproduct!(0..3, 0..2, 0..2) {
        let low = step(step(cell, axis + 1, u), axis + 2, v);
        let [a, b] = [low, step(low, axis, 1)].map(density);
        if (a > 0.0) != (b > 0.0) {
            (0..3).for_each(|k| sum[k] += (low[k] - cell[k]) as f32);
            sum[axis] += a / (a - b);
            count += 1.0;
        }
    }
    (count > 0.0).then(|| [0, 1, 2].map(|k| cell[k] as f32 + sum[k] / count))
}

impl Mesher for Nets {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let (corner, last) = (samples.region().min.0, samples.extent()[0] as i64 - 4 + self.surplus);
        let density = |at: [i64; 3]| samples.get(Cell([0, 1, 2].map(|k| corner[k] + 1 + at[k]))).unwrap();
        let (mut mesh, [along, across]) = (Mesh::default(), self.first);
        for axis in 0..3 {
            let min = step([across; 3], axis, along - across);
            for Cell(low) in Region::new(min, min.map(|first| first + last)).cells() {
                let [from, to] = [low, step(low, axis, 1)].map(|end| density(end) > 0.0);
                if from == to && !self.every_edge {
                    continue;
                }
                let cells = [(-1, -1), (0, -1), (0, 0), (-1, 0)];
                let quad = cells.map(|(u, v)| vertex(step(step(low, axis + 1, u), axis + 2, v), &density));
                let [Some(a), Some(b), Some(c), Some(d)] = quad else { continue };
                mesh.positions.extend(if from { [a, b, c, a, c, d] } else { [a, c, b, a, d, c] });
            }
        }
        mesh.normals = vec![[0.0, 1.0, 0.0]; mesh.positions.len()];
        mesh.indices = (0..).take(mesh.positions.len()).collect();
        (self.damage)(chunk, &mut mesh);
        mesh
    }
}

fn engine(nets: Nets) -> Engine {
    Engine::reference().with_mesher(move |_| nets).declare(Declaration::default().surface(Surface::Dual))
}

fn run(engine: Engine, log: &str, checks: &[Invariant]) -> Report {
    Replay::default().engine(engine).checks(checks).run_ops("scene", parse(log)).unwrap()
}

#[track_caller]
fn caught(nets: Nets, message: &str) {
    blames(&run(engine(nets), SCENE, Invariant::ALL), Invariant::Seams, Stage::Mesh, message);
}

fn raise(mesh: &mut Mesh, by: f32) {
    mesh.positions.iter_mut().for_each(|vertex| vertex[1] += by);
}

#[test]
fn a_right_mesher_passes_generated_logs_whichever_edges_it_owns() {
    for (seed, first) in (0..).zip([[0, 0], [-1, 0], [0, 1], [1, 1]]) {
        let nets = Nets { first, ..RIGHT };
        let scene = run(engine(nets), SCENE, Invariant::ALL);
        assert!(scene.passed() && scene.checks[&Invariant::Seams].runs > 27, "{}", report::text(&scene));
        let summary = Campaign::default().engine(move || engine(nets)).seed(seed).runs(25).run();
        let found: Vec<_> = summary.findings.iter().map(|found| &found.shrunk.violation).collect();
        assert!(found.is_empty(), "{first:?}: {found:?}");
    }
}

#[test]
fn a_quad_that_lies_wholly_in_the_halo_is_kept_fresh() {
    let log = r#"{"world": {"terrain": "empty"}} {"load": {"min": [0, 0, 0], "max": [31, 0, 0]}} "settle"
        {"block": {"cell": [15, 5, 5], "solid": true}}"#;
    let report = run(engine(Nets { first: [-1, 0], ..RIGHT }), log, Invariant::ALL);
    assert!(report.passed(), "{}", report::text(&report));
}

#[test]
fn vertices_must_lie_in_the_cells_on_the_surface() {
    caught(Nets { damage: |_, mesh| raise(mesh, -2.0), ..RIGHT }, "a vertex lies outside its chunk");
    caught(Nets { damage: |_, mesh| raise(mesh, 3.0), ..RIGHT }, "not on the field's surface");
    caught(Nets { damage: |_, mesh| mesh.indices.clear(), ..RIGHT }, "part of the surface has no triangle");
}

#[test]
fn a_surface_that_lies_along_a_chunk_s_face_must_be_drawn_too() {
    let flat = r#"{"load": {"min": [0, 0, 0], "max": [15, 15, 15]}}"#;
    let inner_quads_only = |_, mesh: &mut Mesh| {
        let quads = mesh.positions.chunks(6).zip(mesh.indices.chunks(6));
        let inner = quads.filter(|(corners, _)| corners.iter().all(|corner| corner[0] > 0.0));
        mesh.indices = inner.flat_map(|(_, indices)| indices).copied().collect();
    };
    for first in [[0, 0], [-1, 0], [0, 1], [1, 1]] {
        assert!(run(engine(Nets { first, ..RIGHT }), flat, Invariant::ALL).passed());
        let nothing = run(
            engine(Nets { first, damage: |_, mesh| mesh.indices.clear(), ..RIGHT }),
            flat,
            Invariant::ALL,
        );
        blames(&nothing, Invariant::Seams, Stage::Mesh, "has no triangle");
    }
    let strip = run(engine(Nets { damage: inner_quads_only, ..RIGHT }), flat, Invariant::ALL);
    blames(&strip, Invariant::Seams, Stage::Mesh, "has no triangle");
}

#[test]
fn triangles_must_go_round_a_crossed_edge_and_face_the_air() {
    let reach_across = |_, mesh: &mut Mesh| {
        if let Some(&last) = mesh.indices.last() {
            mesh.indices.extend([0, 1, last]);
        }
    };
    caught(Nets { damage: reach_across, ..RIGHT }, "seams.cells");
    caught(Nets { every_edge: true, ..RIGHT }, "seams.cells");
    caught(Nets { damage: |_, mesh| mesh.indices.reverse(), ..RIGHT }, "triangles are wound inside out");
}

#[test]
fn gaps_overlaps_holes_and_steps_are_cracks() {
    let hole = |_, mesh: &mut Mesh| {
        let middle = mesh.triangles().position(|corners| corners[0] == [9.5, 0.5, 9.5]);
        middle.into_iter().for_each(|at| _ = mesh.indices.drain(3 * at..3 * at + 3));
    };
    for nets in [
        Nets { surplus: -1, ..RIGHT },
        Nets { surplus: 1, ..RIGHT },
        Nets { damage: hole, ..RIGHT },
        Nets { damage: |chunk, mesh| raise(mesh, 0.01 * chunk.0[0] as f32), ..RIGHT },
    ] {
        caught(nets, "none of the meshes there is stale");
    }
}

/// Knows nothing of the halo.
struct Narrow(ExactMarker);

impl Marker for Narrow {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        self.0.cover(region)
    }

    fn compare(&mut self, change: &Change) -> Marked {
        let mut change = *change;
        change.halo = 0;
        self.0.compare(&change)
    }
}

#[test]
fn a_crack_beside_a_stale_mesh_is_the_markers() {
    let engine = engine(RIGHT).with_marker(|setup| Narrow(ExactMarker::new(setup.grid())));
    let log = format!(r#"{SCENE} "settle" {{"block": {{"cell": [15, 1, 5], "solid": true}}}}"#);
    blames(&run(engine, &log, &[Invariant::Seams]), Invariant::Seams, Stage::Mark, "it was not marked");
}
