//! The whole matrix: every fault is caught and blamed on its stage, and every invariant can fail.

mod common;

use std::{cell::Cell, collections::BTreeSet};

use common::{files, logs, parse, print, root, seeded, stem};
use proptest::{prelude::*, sample::select};
use redig::{
    Kind,
    check::Invariant,
    fault::Fault,
    generate::Profile,
    log::Op,
    replay::{Error, ErrorKind, Replay, Report},
    report,
    stage::Stage,
};

/// A fault's log, and the invariant that its note names.
fn trigger(fault: Fault) -> (Vec<Op>, Invariant) {
    let ops = parse(std::fs::read(root().join(format!("corpora/faults/{fault}.jsonl"))).unwrap());
    let note =
        ops.iter().find_map(|op| if let Op::Note(note) = op { note.text.split_once(':') } else { None });
    let invariant = note.unwrap().0.parse().unwrap();
    (ops, invariant)
}

fn run(fault: Fault, checks: &[Invariant], ops: &[Op]) -> Report {
    Replay::default().engine(fault.engine()).checks(checks).run_ops(fault.name(), ops.to_vec()).unwrap()
}

#[test]
fn every_fault_has_a_log_and_every_log_a_fault() {
    let logs = files("corpora/faults", "jsonl");
    let names: BTreeSet<_> = Fault::all().map(|fault| fault.name()).collect();
    assert_eq!(logs.iter().map(|log| stem(log)).collect::<BTreeSet<_>>(), names);
    assert_eq!(names.len(), Fault::all().count());
}

#[test]
fn every_invariant_is_the_first_to_catch_some_fault() {
    let tripped: BTreeSet<_> = Fault::all().map(|fault| trigger(fault).1).collect();
    // The bugs of the block game in `examples/` do that for those of whole engines.
    let of_whole =
        [Invariant::Generation, Invariant::Streaming, Invariant::Durability, Invariant::Continuity];
    assert!(tripped.iter().eq(Invariant::ALL.iter().filter(|invariant| !of_whole.contains(invariant))));
}

#[test]
fn each_log_passes_without_its_fault_and_leans_on_no_expectation() {
    for fault in Fault::all() {
        let (ops, invariant) = trigger(fault);
        let report = Replay::default().run_ops(fault.name(), ops.clone()).unwrap();
        assert!(report.passed() && report.checks[&invariant].runs > 0, "{}", report::text(&report));
        assert_eq!(
            ops.iter().any(|op| matches!(op, Op::Expect(_) | Op::Saw(_))),
            invariant == Invariant::Expect,
            "{fault}"
        );
    }
}

#[test]
fn each_fault_is_one_violation_of_its_invariant_by_its_stage() {
    for fault in Fault::all() {
        let (ops, invariant) = trigger(fault);
        for checks in [Invariant::ALL, &[invariant]] {
            let report = run(fault, checks, &ops);
            let found: Vec<_> =
                report.violations.iter().map(|found| (found.invariant, found.stage)).collect();
            // A failed expectation explains nothing, so what is found after it is no echo of it.
            let judged = if invariant == Invariant::Expect { &found[..1] } else { &found[..] };
            assert_eq!(judged, [(invariant, fault.stage())], "{}", report::text(&report));
            let violation = &report.violations[0];
            assert!(
                (1..=ops.len() as u64).contains(&violation.line) && violation.expected != violation.actual,
                "{violation:?}"
            );
            assert!(report.checks[&invariant].violations > 0);
        }
    }
}

/// Whatever a fault breaks in a log that was not made for it, no other stage is blamed.
#[test]
fn faults_blame_their_own_stage_in_random_logs() {
    let faults = select(Vec::from_iter(Fault::all()));
    let (tried, replayed, failed) = (Cell::new(0), Cell::new(0), Cell::new(0));
    proptest!(seeded(400), |(fault in faults, ops in logs::log(&[Profile::Swarm, Profile::Borders], Kind::ALL, 18))| {
        tried.update(|count| count + 1);
        match Replay::default().engine(fault.engine()).run_ops("log", ops.clone()) {
            Ok(report) => {
                replayed.update(|count| count + 1);
                failed.update(|count| count + u32::from(!report.passed()));
                let blamed = report.violations.iter().map(|found| found.stage);
                prop_assert!(report.passed() || blamed.eq([fault.stage()]), "{fault}: {}{}", report::brief(&report), print(&ops));
            }
            Err(error) => prop_assert!(matches!(error, Error::At { kind: ErrorKind::Limit(_), .. }), "{fault}: {error}"),
        }
    });
    let [tried, replayed, failed] = [tried, replayed, failed].map(Cell::into_inner);
    assert!(
        10 * replayed >= 9 * tried && 10 * failed >= tried,
        "{replayed} of {tried} replayed, and {failed} failed"
    );
}

#[test]
fn faults_are_silent_without_their_trigger() {
    let ops = parse(
        r#"{"load": {"min": [0, 0, 0], "max": [15, 15, 15]}}
           {"settle": {}}
           {"ray": {"from": [7.5, 9, 4.5], "dir": [0, -1, 0]}}
           {"expect": {"distance": 8.5, "hex": [1, 0]}}"#,
    );
    // Moving the log far out would be the trigger of some.
    let checks: Vec<_> =
        Invariant::ALL.iter().copied().filter(|check| *check != Invariant::Translation).collect();
    // These two are triggered by any surface and by any hit.
    for fault in
        Fault::all().filter(|fault| !["mesh-inside-out", "pick-normal-inward"].contains(&fault.name()))
    {
        let report = run(fault, &checks, &ops);
        assert!(report.passed(), "{}", report::text(&report));
    }
}

#[test]
fn translation_finds_faults_of_range_in_a_log_at_the_origin() {
    let ops = parse(r#"{"world": {"terrain": "hills"}} {"sphere": {"at": [8.5, 0, 8]}}"#);
    for name in ["diff-positions-f32", "mark-chunk-32-bits", "diff-noise-ignores-origin"] {
        let fault: Fault = name.parse().unwrap();
        let report = run(fault, Invariant::ALL, &ops);
        assert_eq!(
            (report.violations[0].invariant, report.violations[0].stage),
            (Invariant::Translation, fault.stage())
        );
    }
}

#[test]
fn the_file_of_each_check_names_the_faults_that_it_catches() {
    for fault in Fault::all() {
        let name = trigger(fault).1.name().replace('-', "_");
        let files =
            [format!("stages/{name}.rs"), format!("stages/{name}/mod.rs"), format!("engine/{name}.rs")];
        let source =
            files.iter().find_map(|file| std::fs::read_to_string(root().join("src/check").join(file)).ok());
        assert!(source.unwrap().contains(&format!("`{fault}`")), "{fault}");
    }
}

#[test]
fn a_wild_tile_hides_no_fault_on_the_others() {
    let fault: Fault = "hex-ignores-slope".parse().unwrap();
    let ops =
        [parse(r#"{"tile": {"hex": [1, 0], "height": 0, "slope": [1e30, 0]}}"#), trigger(fault).0].concat();
    assert!(!run(fault, &[Invariant::HexPicking], &ops).passed());
}

#[test]
fn a_crack_from_a_stale_neighbour_blames_the_stage_that_left_it_stale() {
    let ops = parse(
        r#"{"load": {"min": [-1, 0, 0], "max": [0, 0, 0]}} "settle"
           {"block": {"cell": [0, 5, 5], "solid": true}} {"frame": {"chunks": 1}}"#,
    );
    for fault in ["drain-drops-remainder", "mark-skips-neighbour"].map(|name| name.parse::<Fault>().unwrap())
    {
        assert_eq!(run(fault, &[Invariant::Seams], &ops).violations[0].stage, fault.stage());
    }
}

#[test]
fn a_marker_is_not_blamed_for_what_it_makes_of_other_samples() {
    let ops = parse(
        r#"{"world": {"chunk": 3, "terrain": "hills", "height": -2}} {"load": {"min": [-9, -9, -9], "max": [9, 9, 9]}}
           {"base": {"min": [4, -3, 0], "size": [4, 1, 1], "density": [0, 0, 0, 0]}}"#,
    );
    let violation = &run("diff-noise-ignores-origin".parse().unwrap(), Invariant::ALL, &ops).violations[0];
    assert!(violation.stage == Stage::Diff && violation.message.contains("before a change"), "{violation:?}");
}

#[test]
fn a_marker_is_not_blamed_for_a_surface_that_the_mesher_made_up() {
    let ops = parse(
        r#"{"world": {"chunk": 3, "height": 0, "autoload": false}} {"load": {"min": [0, 0, 0], "max": [0, 0, 0]}}
           {"sphere": {"at": [0, 0, 0], "radius": 2, "falloff": 1, "mode": "subtract"}}"#,
    );
    let report = run("mesh-zero-solid-face".parse().unwrap(), Invariant::ALL, &ops);
    assert_eq!(report.violations.iter().map(|found| found.stage).collect::<Vec<_>>(), [Stage::Mesh]);
}

/// The stale cache is dropped at the last line, which changes samples that the marker is shown too little around.
#[test]
fn a_field_that_changes_samples_out_of_bounds_is_blamed_and_not_the_marker() {
    let log = r#"{"world": {"chunk": 4, "terrain": "empty"}} {"load": {"min": [-4, 0, 0], "max": [-1, 3, 3]}}
        {"box": {"at": [-1, 0, 2.5], "half": [2, 1, 2], "falloff": 0.625, "mode": "union"}} "clear"
        {"block": {"cell": [-1, 3, 6], "solid": true}}"#;
    let engine = "diff-clear-keeps-cache".parse::<Fault>().unwrap().engine();
    let report = Replay::default()
        .engine(engine)
        .checks(&[Invariant::Marking])
        .run_ops("log", common::parse(log))
        .unwrap();
    common::blames(
        &report,
        Invariant::Marking,
        redig::stage::Stage::Diff,
        "changed outside the edit's bounds",
    );
}
