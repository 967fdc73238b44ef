//! What an engine declares and waives, and the one call that tests it.

mod common;

use std::{fs, panic};

use common::{blames, encode, parse};
use redig::{
    campaign::{Campaign, Stop},
    check::Invariant,
    fault::Fault,
    generate::{Generator, Mutator, Profile},
    harness::{self, Fuzzer},
    log::{Custom, Edit, Encoding, Kind, Limits, Material, Mode, Op, Ray, Refusal, Terrain},
    pipeline::{bvh::Bvh, diff::DiffLayer, mark::ExactMarker, pick},
    replay::{Error, ErrorKind, Replay, Report},
    report,
    space::{Chunk, Region},
    stage::*,
};

fn try_replay(engine: &Engine, log: &str) -> Result<Report, Error> {
    Replay::default().engine(engine.clone()).run_ops("log", parse(log))
}

fn replay(engine: &Engine, log: &str) -> Report {
    try_replay(engine, log).unwrap()
}

fn faulty(name: &str, declared: Declaration) -> Engine {
    name.parse::<Fault>().unwrap().engine().declare(declared)
}

fn fault_log(name: &str) -> String {
    fs::read_to_string(common::root().join(format!("corpora/faults/{name}.jsonl"))).unwrap()
}

fn narrow() -> Declaration {
    let few =
        Declaration::default().without(&[Kind::Undo, Kind::Camera]).modes(&[Mode::Union]).chunks(&[4, 7]);
    few.terrains(&[Terrain::Caves]).range(300).region(5000).bad_numbers(false)
}

#[test]
fn a_log_that_needs_more_than_is_declared_is_an_error_at_its_line() {
    let (engine, world) =
        (Engine::reference().declare(narrow()), r#"{"world": {"chunk": 4, "terrain": "caves"}}"#);
    for (log, line, needs) in [
        (r#""cull""#.to_owned(), 1, "chunks of 16 cells"),
        (r#"{"world": {"chunk": 4}}"#.to_owned(), 1, r#"the terrain "flat""#),
        (
            r#"{"world": {"chunk": 4, "terrain": "caves", "origin": [0, -301, 0]}}"#.to_owned(),
            1,
            "300 cells from zero",
        ),
        (format!(r#"{world} "settle" "undo""#), 3, "the operation `undo`"),
        (format!(r#"{world} {{"sphere": {{"at": [0, 0, 0]}}}}"#), 2, r#"the mode "add""#),
        (
            format!(r#"{world} {{"sphere": {{"at": [297, 0, 0], "mode": "union"}}}}"#),
            2,
            "300 cells from zero",
        ),
        (format!(r#"{world} {{"tile": {{"hex": [99, 0], "height": 0}}}}"#), 2, "300 cells from zero"),
        (
            format!(r#"{world} {{"mark": {{"min": [0, 0, 0], "max": [9, 9, 50]}}}}"#),
            2,
            "more than 5000 cells",
        ),
        (
            format!(r#"{world} {{"leaf": {{"key": 1, "min": [1, 0, 0], "max": [0, 0, 0]}}}}"#),
            2,
            "bad numbers",
        ),
        (format!(r#"{world} {{"ray": {{"from": ["nan", 0, 0], "dir": [1, 0, 0]}}}}"#), 2, "bad numbers"),
    ] {
        let error = try_replay(&engine, &log).unwrap_err();
        assert!(
            matches!(error, Error::At { line: at, kind: ErrorKind::Undeclared(_), .. } if at == line)
                && error.to_string().contains(needs),
            "{error}"
        );
    }
    assert!(
        replay(&engine, &format!(r#"{world} {{"mark": {{"min": [0, 0, 0], "max": [9, 9, 49]}}}}"#)).passed()
    );
}

/// Asserts what `narrow` declares of all that any run of any check gives it.
struct Strict(DiffLayer);

impl Field for Strict {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        assert!(edit.mode().is_none_or(|mode| mode == Mode::Union));
        Field::apply(&mut self.0, edit).inspect_err(|reason| panic!("{reason}"))
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        assert!(region.min.0.iter().chain(&region.max.0).all(|axis| axis.abs() <= 300 + 16), "{region}");
        self.0.read(region)
    }
}

#[test]
fn generated_and_mutated_logs_and_the_checks_own_runs_keep_to_the_declaration() {
    let declared = narrow().without(&[Kind::Probe, Kind::Base, Kind::Limits, Kind::Clear, Kind::Reopen]);
    let engine =
        Engine::reference().with_field(|setup| Strict(DiffLayer::new(setup))).declare(declared.clone());
    let passes = |log: Vec<Op>| {
        let found = Replay::default().engine(engine.clone()).run_ops("log", log).unwrap();
        assert!(found.passed(), "{}", report::text(&found));
        (found.stats.applied, found.checks[&Invariant::Translation].runs)
    };
    for profile in Profile::ALL {
        let generator = Generator::new(*profile).ops(20).within(&declared);
        let (edits, moves): (Vec<_>, Vec<_>) =
            (0..6).map(|seed| passes(generator.log(seed).collect())).unzip();
        assert!(edits.iter().sum::<u64>() > 0 && moves.iter().sum::<u64>() > 0, "{profile}");
    }
    let mutator = Mutator::new(Generator::default().within(&declared));
    for seed in 0..30 {
        let foreign =
            encode(&Vec::from_iter(Generator::new(Profile::Extremes).ops(10).log(seed)), Encoding::Binary);
        passes(parse(mutator.mutate(&foreign, 4096, seed)));
    }
}

#[test]
fn a_method_that_is_declared_and_lacking_is_an_error_and_no_finding() {
    let engine = || Engine::reference().with_field(|setup| Strict(DiffLayer::new(setup)));
    let error = try_replay(&engine(), r#""settle" "undo""#).unwrap_err().to_string();
    assert!(error.starts_with("log:2: the engine has no method for `undo`"), "{error}");
    let summary =
        Campaign::default().engine(engine).generator(Generator::default().only(&[Kind::Undo])).runs(9).run();
    assert!(summary.stop == Stop::Error && summary.findings.is_empty() && !summary.passed());
}

/// Digs deeper by `.1`, which a `custom` sets, and knows no limits.
struct Loose(DiffLayer, f64);

impl Field for Loose {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        let Edit::Sphere(sphere) = *edit else { return Field::apply(&mut self.0, edit) };
        self.0.apply(sphere.strength(sphere.strength - self.1)).map(drop)
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        self.0.read(region)
    }

    fn limit(&mut self, _: &Limits) -> Result<(), Refusal> {
        Ok(())
    }

    fn spent(&mut self) -> Spent {
        Field::spent(&mut self.0)
    }

    fn custom(&mut self, custom: &Custom) -> Optional<()> {
        self.1 = custom.data.as_str().parse().unwrap();
        Ok(())
    }
}

fn loose(deeper: f64, declared: Declaration) -> Engine {
    Engine::reference().with_field(move |setup| Loose(DiffLayer::new(setup), deeper)).declare(declared)
}

const DIG: &str = r#"{"sphere": {"at": [8, 0, 8]}}"#;

#[test]
fn a_field_is_held_to_its_tolerance_or_not_at_all_if_it_is_its_own() {
    let within = |density| Declaration::default().tolerance(Tolerance::default().density(density));
    blames(&replay(&loose(0.1, within(0.04)), DIG), Invariant::Field, Stage::Diff, "formulas");
    let close = replay(&loose(0.1, within(0.1)), DIG);
    assert!(close.passed() && close.checks[&Invariant::Translation].skipped.unwrap().contains("tolerance"));
    let own = replay(&loose(5.0, Declaration::default().own_field(true)), DIG);
    assert!(
        own.passed()
            && own.checks[&Invariant::Field].skipped.is_some()
            && own.checks[&Invariant::Seams].runs > 0
    );
}

#[test]
fn a_custom_reaches_the_field_and_ends_the_formulas() {
    let log = format!(r#"{DIG} {{"custom": {{"name": "drill", "data": 9}}}} {DIG}"#);
    let (taken, passed_over) =
        (replay(&loose(0.0, Declaration::default()), &log), replay(&Engine::reference(), &log));
    assert!(
        taken.passed() && taken.warnings.is_empty() && !taken.checks[&Invariant::Field].sampled.is_empty()
    );
    assert!(taken.digests != passed_over.digests && passed_over.warnings.len() == 1);
}

#[test]
fn volume_is_judged_by_the_declared_rule() {
    // The box is 8 by itself and 64 with its falloff. The sphere is 4.19 and 33.5.
    let edits = [
        r#"{"box": {"at": [0, 0, 0], "half": [1, 1, 1], "falloff": 1}}"#,
        r#"{"sphere": {"at": [0, 0, 0], "radius": 1, "falloff": 1}}"#,
    ];
    let by = |rule| {
        edits.map(|edit| replay(&Engine::reference().declare(Declaration::default().volume(rule)), edit))
    };
    let expected =
        |rule| by(rule).map(|found| found.violations.first().map(|violation| violation.expected.clone()));
    assert_eq!(expected(VolumeRule::Shape), [Some("edits 1, volume 8.0000".to_owned()), None]);
    assert_eq!(expected(VolumeRule::Grown), [None, Some("edits 1, volume 33.5103".to_owned())]);
    let log = format!(r#"{{"limits": {{"volume": 1}}}} {DIG}"#);
    assert!(!replay(&loose(0.0, Declaration::default()), &log).passed());
    assert!(replay(&loose(0.0, Declaration::default().volume(VolumeRule::Own)), &log).passed());
}

struct Short;

impl Picker for Short {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate<'_>]) -> Option<Hit> {
        pick::cast(ray, candidates).map(|hit| Hit::new(hit.distance - 0.03, hit.point, hit.normal, hit.chunk))
    }
}

#[test]
fn distances_and_the_tree_s_shape_are_held_to_what_is_declared() {
    let log = format!(
        r#"{DIG} "settle" {{"ray": {{"from": [2, 9, 2], "dir": [0, -1, 0]}}}} {{"expect": {{"distance": 8.5}}}}"#
    );
    let within = |distance| Declaration::default().tolerance(Tolerance::default().distance(distance));
    let passes = |distance| {
        replay(&Engine::reference().with_picker(|_| Short).declare(within(distance)), &log).passed()
    };
    assert_eq!([0.02, 0.04].map(passes), [false, true]);

    let ties = fault_log("drain-insertion-ties");
    let first = |declared| replay(&faulty("drain-insertion-ties", declared), &ties).violations[0].invariant;
    assert_eq!(
        [within(0.0), within(0.001)].map(first),
        [Invariant::NearestFirst, Invariant::OrderIndependence]
    );
    assert!(
        !replay(&faulty("drain-cached-priorities", within(0.001)), &fault_log("drain-cached-priorities"))
            .passed()
    );

    let tight = Engine::reference().declare(Declaration::default().tree(TreeBounds::default().slack(0.0)));
    blames(&replay(&tight, DIG), Invariant::BvhEnclosure, Stage::Bvh, "far larger");
}

#[test]
fn a_marker_that_declares_no_halo_is_not_blamed_for_normals() {
    let log = fault_log("mark-skips-halo");
    assert!(!replay(&faulty("mark-skips-halo", Declaration::default()), &log).passed());
    let summary = Campaign::default()
        .engine(|| faulty("mark-skips-halo", Declaration::default().halo(0)))
        .seed(1)
        .runs(20)
        .run();
    assert!(summary.passed(), "{}", report::campaign(&summary));
    assert!(
        !replay(
            &faulty("mark-skips-neighbour", Declaration::default().halo(0)),
            &fault_log("mark-skips-neighbour")
        )
        .passed()
    );
}

/// Miscounts every change, and marks nothing west of zero.
struct Doubly(ExactMarker);

impl Marker for Doubly {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        self.0.cover(region)
    }

    fn compare(&mut self, change: &Change<'_>) -> Marked {
        let chunks = self.0.compare(change).chunks.into_iter().filter(|chunk| chunk.0[0] >= 0);
        Marked::new(chunks.collect(), Some(Counts::default()))
    }
}

#[test]
fn a_waiver_covers_its_finding_and_the_symptoms_and_hides_no_other() {
    let engine = |names: &[&str]| {
        let declared =
            names.iter().fold(Declaration::default(), |declared, name| declared.waive(name, "known"));
        Engine::reference().with_marker(|setup| Doubly(ExactMarker::new(setup.grid()))).declare(declared)
    };
    let log =
        format!(r#"{DIG} {{"sphere": {{"at": [-8, 0, 8]}}}} "settle" {{"sphere": {{"at": [-8, 0, 8]}}}}"#);
    blames(
        &replay(&engine(&["seams", "marking.region"]), &log),
        Invariant::Marking,
        Stage::Mark,
        "the count of",
    );
    blames(&replay(&engine(&["marking.count"]), &log), Invariant::Marking, Stage::Mark, "was not marked");

    let waived = replay(&engine(&["marking"]), &log);
    let text = report::text(&waived);
    assert!(waived.passed() && waived.checks[&Invariant::Freshness].waived > 0, "{text}");
    assert!(
        text.contains("waived    marking ×") && text.contains(": known") && !text.contains(", marking ×"),
        "{text}"
    );

    let summary = Campaign::default().engine(move || engine(&["marking", "pool"])).seed(1).runs(10).run();
    assert!(
        summary.passed() && summary.waived[0].runs > 0 && summary.waived[1].runs == 0,
        "{}",
        report::campaign(&summary)
    );
}

#[test]
fn one_call_finds_and_keeps_a_failure_and_then_replays_it() {
    let folder = tempfile::tempdir().unwrap();
    let failure = |name: &'static str| {
        let test = || harness::test(folder.path().join("logs"), move || faulty(name, Declaration::default()));
        *panic::catch_unwind(test).unwrap_err().downcast::<String>().unwrap()
    };
    let (found, again) = (failure("bvh-no-refit"), failure("bvh-no-refit"));
    assert!(found.contains("campaign: FAIL") && found.contains("   1  {\""), "{found}");
    assert!(!again.contains("campaign") && again.contains("bvh-enclosure is violated"), "{again}");

    let few = Declaration::default().ops(&[Kind::Leaf, Kind::Overlap]);
    harness::test(folder.path().join("none"), move || {
        Engine::reference().with_tree(|_| Bvh::<LeafId>::default()).declare(few.clone())
    });
    assert!(!folder.path().join("none").exists());
}

#[test]
fn a_fuzzer_shows_a_shrunk_failure_and_turns_down_what_is_no_log_for_it() {
    let fuzzer = Fuzzer::new(|| faulty("mesh-inside-out", Declaration::default().without(&[Kind::Undo])));
    assert_eq!(
        [&b"\"cull\""[..], b"\"undo\"", b"\xff"].map(|input| fuzzer.replay(input)),
        [true, false, false]
    );
    let log = format!(r#""cull" "clear" {DIG}"#);
    let failure = panic::catch_unwind(panic::AssertUnwindSafe(|| fuzzer.replay(log.as_bytes()))).unwrap_err();
    assert!(
        failure
            .downcast_ref::<String>()
            .unwrap()
            .contains("seams is violated by the mesh stage, at shrunk:1")
    );
}

/// Delivers each job at once, to a chunk at the end of i64.
struct Astray(Vec<Job>);

impl Jobs for Astray {
    fn start(&mut self, jobs: Vec<Job>, _: u64) {
        self.0.extend(
            jobs.into_iter().map(|job| Job::new(job.serial, Chunk([i64::MAX, 0, i64::MIN]), job.mesh)),
        );
    }

    fn cancel(&mut self, _: &[Chunk]) {}

    fn tick(&mut self) -> Vec<Job> {
        std::mem::take(&mut self.0)
    }

    fn in_flight(&mut self) -> usize {
        0
    }
}

#[test]
fn a_mesh_at_the_end_of_i64_is_a_finding_and_no_panic() {
    let log = format!(r#"{DIG} "settle" {{"hex_ray": {{"from": [0, 9, 0], "dir": [1, -1, 0]}}}} "cull""#);
    let found = replay(&Engine::reference().with_jobs(|_| Astray(Vec::new())), &log);
    assert_eq!(
        (found.violations[0].invariant, found.violations[0].stage),
        (Invariant::Freshness, Stage::Drain)
    );
}

/// An operation that is added later must not come to be in this list.
#[test]
fn an_engine_that_declares_no_ops_is_sent_those_of_the_first_release() {
    let first = "sphere box capsule block base limits undo clear reopen mark load unload camera frame settle probe ray \
                 hex_ray pick leaf overlap cull tile";
    let silent: Declaration = serde_json::from_str("{}").unwrap();
    let swapped = Engine::reference().with_tree(|_| Bvh::<LeafId>::default());
    for declared in [&Declaration::default(), &silent, swapped.declaration()] {
        assert_eq!(serde_json::json!(declared.ops), serde_json::json!(Vec::from_iter(first.split(' '))));
    }
}

#[test]
fn cubes_and_materials_go_only_to_an_engine_that_declares_them() {
    let cubes = Declaration::default().surface(Surface::Cubes);
    let known = cubes.clone().materials(&[Material::new("stone"), Material::new("glass").opaque(false)]);
    let world =
        |materials: &str| format!(r#"{{"world": {{"surface": "cubes", "materials": [{materials}]}}}}"#);
    let both = r#"{"name": "stone"}, {"name": "glass", "opaque": false}"#;
    for (declared, log, needs) in [
        (&Declaration::default(), r#"{"world": {"surface": "cubes"}}"#.to_owned(), "cubes"),
        (&cubes, r#""cull""#.to_owned(), "smooth"),
        (&cubes, world(both), "material"),
        (&known, world(r#"{"name": "sand"}"#), "sand"),
        (&known, world(r#"{"name": "stone"}, {"name": "glass"}"#), "glass"),
        (&known, world(both) + r#"{"fill": {"min": [0, 0, 0], "max": [1, 1, 1]}}"#, "the operation `fill`"),
        (&known, world(both) + r#"{"sphere": {"at": [0, 0, 0], "mode": "paint"}}"#, r#"the mode "paint""#),
    ] {
        let error = try_replay(&Engine::reference().declare(declared.clone()), &log).unwrap_err();
        assert!(error.to_string().contains(needs), "{log}: {error}");
    }
    assert!(replay(&Engine::reference().declare(known), &world(both)).passed());
}
