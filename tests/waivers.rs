//! A waiver covers only what its finding can cause.

mod common;

use common::{blames, parse, root};
use redig::{
    campaign::Campaign,
    check::Invariant,
    fault::Fault,
    pipeline::mesher::MarchingCubes,
    replay::{Replay, Report},
    report,
    space::Chunk,
    stage::{Engine, Mesh, Mesher, Samples, Stage},
};

const FAR_PROBE: &str = r#"{"probe": {"cell": [5000, 0, 0]}} {"expect": {"density": 7}}"#;
const FAR_RAY: &str = r#"{"ray": {"from": [5000, 9, 0], "dir": [0, -1, 0]}} {"expect": {"distance": 1}}"#;

fn faulty(name: &str, waived: &[Invariant]) -> Engine {
    let engine = name.parse::<Fault>().unwrap().engine();
    let declared = engine.declaration().clone();
    engine.declare(waived.iter().fold(declared, |all, check| all.waive(check.name(), "known")))
}

fn replay(engine: Engine, log: &str) -> Report {
    Replay::default().engine(engine).run_ops("log", parse(log)).unwrap()
}

fn log_of(fault: &str) -> String {
    std::fs::read_to_string(root().join(format!("corpora/faults/{fault}.jsonl"))).unwrap()
}

fn all_but(shown: &[Invariant]) -> Vec<Invariant> {
    Invariant::ALL.iter().copied().filter(|check| !shown.contains(check)).collect()
}

#[test]
fn no_waived_fault_hides_a_wrong_answer_far_away() {
    let mut covering = Vec::new();
    for fault in
        Fault::all().filter(|fault| !["mesh-scratch-overflow", "mesh-16-bit-indices"].contains(&fault.name()))
    {
        let log = log_of(fault.name());
        let lines = parse(&log).len() as u64;
        for (query, claim) in [("probe", FAR_PROBE), ("ray", FAR_RAY)] {
            let engine = faulty(fault.name(), &all_but(&[Invariant::Expect]));
            let found = replay(engine, &format!("{log} \"settle\" {claim}"));
            if found.violations.iter().all(|violation| violation.line != lines + 3) {
                covering.push(format!("{fault}: {query}"));
            }
        }
    }
    // The first changes the terrain's material everywhere, and the region that the second gets wrong is the whole world.
    assert_eq!(covering, ["diff-reopen-renumbers-materials: probe", "mark-extent-overflow: ray"]);
}

#[test]
fn a_leak_explains_no_answer_even_at_its_own_place() {
    let log = log_of("pool-leaks-old-mesh") + &FAR_RAY.replace("5000", "5");
    let found = replay(faulty("pool-leaks-old-mesh", &[Invariant::Pool]), &log);
    blames(&found, Invariant::Expect, Stage::Pick, "an unexpected `");
}

#[test]
fn an_unmarked_chunk_explains_a_ray_through_it_and_no_probe() {
    let log = std::fs::read_to_string(root().join("corpora/border-block.jsonl")).unwrap();
    let engine = || faulty("mark-skips-neighbour", &[Invariant::Marking]);
    let found = replay(engine(), &log);
    assert!(found.passed() && found.checks[&Invariant::Expect].waived == 1, "{}", report::text(&found));
    let probed = replay(engine(), &(log + &FAR_PROBE.replace("5000", "15")));
    blames(&probed, Invariant::Expect, Stage::Diff, "an unexpected `density`");
}

#[test]
fn a_wrong_mesh_explains_no_far_cull_no_verdict_and_no_object() {
    for (claim, stage) in [
        (
            r#"{"camera": {"at": [5000, 0, 5020], "far": 40}} "cull" {"expect": {"chunks": [[312, 0, 312]]}}"#,
            Stage::Bvh,
        ),
        (r#"{"tile": {"hex": [900, 900], "height": 1}} {"expect": {"refused": "invalid"}}"#, Stage::Pick),
        (r#"{"overlap": {"min": [0, 0, 0], "max": [9, 9, 9]}} {"expect": {"keys": [1]}}"#, Stage::Bvh),
    ] {
        let log = format!(r#"{{"block": {{"cell": [4, 4, 4], "solid": true}}}} "settle" {claim}"#);
        blames(
            &replay(faulty("mesh-inside-out", &[Invariant::Seams]), &log),
            Invariant::Expect,
            stage,
            "an unexpected",
        );
    }
}

struct InsideOut;

impl Mesher for InsideOut {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = MarchingCubes::default().mesh(chunk, samples);
        mesh.indices.reverse();
        mesh
    }
}

#[test]
fn a_waived_mesher_hides_no_fault_of_the_drain() {
    for name in ["drain-float-distance", "drain-state-left-over", "drain-forgets-edit-in-flight"] {
        let engine = faulty(name, &[Invariant::Seams]).with_mesher(|_| InsideOut);
        let found = replay(engine, &(log_of(name) + r#"{"block": {"cell": [900, 5, 5], "solid": true}}"#));
        assert!(!found.waived.is_empty(), "{name}");
        assert_eq!(found.violations.first().map(|found| found.stage), Some(Stage::Drain), "{name}");
    }
}

/// The checks here judge end results, so all that they find of these faults is a symptom.
#[test]
fn the_symptoms_of_a_waived_fault_are_waived_with_it() {
    let symptoms = [Invariant::Freshness, Invariant::Determinism, Invariant::Seams, Invariant::Culling];
    for name in [
        "diff-centre-chunk-only",
        "diff-undo-region",
        "diff-unload-loses-edits",
        "diff-clear-keeps-cache",
        "mark-skips-neighbour",
        "mark-sign-only",
        "drain-drops-remainder",
        "pool-draws-early",
        "bvh-no-refit",
    ] {
        let campaign = Campaign::default().engine(move || faulty(name, &all_but(&symptoms)));
        let summary = campaign.seed(1).runs(60).run();
        assert!(
            summary.passed() && summary.waived.iter().any(|waiver| waiver.runs > 0),
            "{name}: {}",
            report::campaign(&summary)
        );
    }
}
