//! The shrinker: how small it gets, and what it never changes.

mod common;

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use common::{parse, redig, root};
use redig::{
    check::Invariant,
    fault::Fault,
    generate::{Generator, Profile},
    log::{Answer, Material, Op, Refusal, Terrain},
    pipeline::mark::ExactMarker,
    replay::{Replay, Report},
    report,
    shrink::{End, Error, Shrinker, Shrunk},
    space::{Aabb, Chunk, Region},
    stage::{Change, Declaration, Engine, LeafId, Marked, Marker, Stage, Tree, Whole},
};

fn with(fault: &str) -> Shrinker {
    let fault: Fault = fault.parse().unwrap();
    Shrinker::default().engine(move || fault.engine())
}

fn shrink(shrinker: &Shrinker, log: &str) -> Shrunk {
    shrinker.shrink("log", parse(log)).unwrap()
}

fn lines(shrunk: &Shrunk) -> Vec<String> {
    report::log(&shrunk.log).lines().map(str::to_owned).collect()
}

fn replay(engine: Engine, log: &[Op]) -> Report {
    Replay::default().engine(engine).run_ops("log", log.to_vec()).unwrap()
}

#[test]
fn every_fault_s_log_shrinks_to_one_that_fails_alike_and_needs_every_line() {
    // The fault that needs bulk takes too long here, and is in the benchmark.
    for fault in Fault::all().filter(|fault| fault.name() != "mesh-16-bit-indices") {
        let log = parse(fs::read(root().join(format!("corpora/faults/{fault}.jsonl"))).unwrap());
        let kind = |log: &[Op]| {
            let first =
                Replay::default().engine(fault.engine()).run_ops("log", log.to_vec()).ok()?.violations;
            first.first().map(|violation| (violation.invariant, violation.stage))
        };
        let shrunk = with(fault.name()).shrink("log", log.clone()).unwrap();
        let shown = report::reproducer(&shrunk, fault.name());
        assert!(shrunk.log.len() < log.len() && kind(&shrunk.log) == kind(&log), "{shown}");
        assert!(replay(Engine::reference(), &shrunk.log).passed(), "{shown}");
        assert_eq!(replay(fault.engine(), &shrunk.log).violations[0].line, shrunk.violation.line, "{shown}");
        for at in (0..shrunk.log.len()).filter(|_| shrunk.violation.invariant != Invariant::Expect) {
            assert_ne!(
                kind(&[&shrunk.log[..at], &shrunk.log[at + 1..]].concat()),
                kind(&log),
                "line {at} of {shown}"
            );
        }
    }
}

#[test]
fn the_world_the_shape_and_the_numbers_become_plain() {
    let log = r#"{"world": {"chunk": 5, "terrain": "caves", "seed": 99, "origin": [9007199254740993, -77, 31], "inset": 0.3}}
        {"note": {"text": "from a bug report"}} {"custom": {"name": "spawn"}}
        {"limits": {"edits": 70, "radius": 1.37, "volume": 5000}}
        {"capsule": {"at": [9007199254741007.31, -75.2, 28.9], "to": [9007199254741009, -71, 30], "radius": 2.71,
                     "strength": 4.4, "falloff": 1.3, "mode": "subtract"}}"#;
    let shrunk = shrink(&with("diff-refusal-spends"), log);
    assert_eq!(lines(&shrunk), [r#"{"limits": {"radius": 1}}"#, r#"{"sphere": {"at": [0, 0, 0]}}"#]);
    assert_eq!(shrunk.end, End::Minimal);
}

#[test]
fn a_log_always_shrinks_to_the_same_log_and_that_to_itself() {
    let (shrinker, log) = (with("pool-leaks-old-mesh"), Vec::from_iter(Generator::new(Profile::Play).log(4)));
    let [first, second] = [log.clone(), log].map(|log| shrinker.shrink("log", log).unwrap());
    assert!(first == second && first.log.len() <= 3);
    assert_eq!(shrinker.shrink("log", first.log.clone()).unwrap().log, first.log);
}

#[test]
fn causes_that_lie_far_apart_among_undos_are_found_in_few_replays() {
    let block = |at: usize| {
        format!(r#"{{"block": {{"cell": [{}, 3, 0], "solid": true}}}} "undo" "settle" "#, 100 + at % 7)
    };
    let (padding, needle) =
        (String::from_iter((0..150).map(block)), r#"{"sphere": {"at": [0, 0, 0], "strength": 10000}}"#);
    let log = format!(r#"{{"world": {{"chunk": 4}}}} {}"#, (padding + needle).repeat(4));
    let mut short_after = u64::MAX;
    let shrunk = with("diff-saturating-sum").shrink_watched("log", parse(log), &mut |best| {
        short_after = short_after.min(if best.log.len() <= 5 { best.replays } else { u64::MAX });
    });
    assert!(shrunk.unwrap().log.len() == 4 && short_after < 40, "{short_after}");
}

/// Panics in one place at a third leaf, and in another at any query.
#[derive(Default)]
struct TwoBugs(Vec<(LeafId, Aabb)>);

impl Tree for TwoBugs {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.0.extend(leaves);
        assert!(self.0.len() < 3, "full");
    }

    fn remove(&mut self, _: &[LeafId]) {}

    fn overlap(&mut self, _: &Aabb) -> Vec<LeafId> {
        assert!(!self.0.is_empty(), "empty");
        self.0.iter().map(|(leaf, _)| *leaf).collect()
    }
}

#[test]
fn it_does_not_slip_to_another_panic_of_the_same_stage() {
    let leaf = |key: u8| format!(r#"{{"leaf": {{"key": {key}, "min": [0, 0, 0], "max": [1, 1, 1]}}}}"#);
    let log = format!(
        r#"{} {{"overlap": {{"min": [0, 0, 0], "max": [1, 1, 1]}}}} {} {}"#,
        leaf(1),
        leaf(2),
        leaf(3)
    );
    let shrinker =
        Shrinker::default().engine(|| Engine::reference().with_tree(|_| TwoBugs::default())).checks(&[]);
    let shrunk = shrink(&shrinker, &log);
    assert!(shrunk.log.len() == 3 && shrunk.violation.message.ends_with("full"), "{shrunk:?}");
}

#[test]
fn it_never_replays_a_huge_edit_that_the_limits_had_refused() {
    let log = include_str!("../corpora/regressions/huge-edit-behind-limits.jsonl");
    let fault: Fault = "mesh-inside-out".parse().unwrap();
    let shrinker = Shrinker::default()
        .engine(move || fault.engine().with_marker(|setup| Wary(ExactMarker::new(setup.grid()))));
    assert_eq!((shrink(&shrinker, log).log.len(), LARGEST.load(Relaxed) < 100_000), (1, true));
}

static LARGEST: AtomicU64 = AtomicU64::new(0);

/// Notes the largest edit that was accepted.
struct Wary(ExactMarker);

impl Marker for Wary {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        self.0.cover(region)
    }

    fn compare(&mut self, change: &Change<'_>) -> Marked {
        LARGEST.fetch_max(change.region.volume().try_into().unwrap(), Relaxed);
        self.0.compare(change)
    }
}

const DIG: &str = r#"{"block": {"cell": [90, 3, 3], "solid": true}} {"probe": {"cell": [0, 0, 0]}} {"expect": {"solid": true}}
    {"sphere": {"at": [16, 0, 8], "radius": 3.3}} {"frame": {}} {"camera": {"at": [1, 2, 3]}} "settle"
    {"ray": {"from": [16, 20, 8], "dir": [0, -1, 0], "max": 77.7}} {"note": {"text": "here"}} {"expect": {"hit": true}}"#;

#[test]
fn a_failed_expect_keeps_its_line_its_query_and_the_answer() {
    let log =
        parse(format!(r#"{DIG} {{"expect": {{"distance": 19.5}}}} "cull" {{"expect": {{"keys": [1]}}}}"#));
    let shrunk = Shrinker::default().shrink("log", log.clone()).unwrap();
    assert_eq!((shrunk.log.len(), &shrunk.log[2], &shrunk.log[3]), (4, &log[7], &log[10]));
    let [before, after] = [(&log, 1), (&shrunk.log, 0)]
        .map(|(log, nth)| replay(Engine::reference(), log).answers[nth].answer.clone());
    assert!(before == after && after.distance.unwrap() > 22.0);
}

#[test]
fn an_expect_that_the_reference_meets_stays_true() {
    // The fault answers as if the sphere were not there, so without the sphere the same line would fail for no reason.
    let log = r#"{"sphere": {"at": [15, 8, 8], "strength": 100}} {"probe": {"cell": [16, 8, 8]}} {"expect": {"solid": true}}"#;
    let shrunk = shrink(&with("diff-centre-chunk-only").checks(&[Invariant::Expect]), log);
    assert!(shrunk.log.len() == 3 && replay(Engine::reference(), &shrunk.log).passed());
}

const SAW: &str = r#"{"block": {"cell": [90, 3, 3], "solid": true}} "settle" {"sphere": {"at": [15, 8, 8], "strength": 100}}
    {"probe": {"cell": [16, 8, 8]}} {"saw": {"solid": false}} "cull" "undo""#;

#[test]
fn a_saw_is_only_cut_without_the_engine_that_gave_it() {
    for shrinker in [Shrinker::default(), with("bvh-no-refit").checks(&[Invariant::Expect])] {
        let shrunk = shrink(&shrinker, SAW);
        assert_eq!((&shrunk.log[..], shrunk.end), (&parse(SAW)[..5], End::NeedsEngine));
    }
}

#[test]
fn a_saw_is_shrunk_with_the_engine_that_gave_it() {
    let fault: Fault = "diff-centre-chunk-only".parse().unwrap();
    let shrunk = shrink(&with(fault.name()).checks(&[Invariant::Expect]), SAW);
    assert!(shrunk.on_reference && shrunk.log.len() == 3 && shrunk.log[1..] == parse(SAW)[3..5]);
    assert!(!replay(Engine::reference(), &shrunk.log).passed());
    assert!(
        Replay::default()
            .engine(fault.engine())
            .checks(&[Invariant::Expect])
            .run_ops("log", shrunk.log)
            .unwrap()
            .passed()
    );
}

#[test]
fn a_right_saw_fails_on_no_engine() {
    let shrinker = with("diff-centre-chunk-only").checks(&[Invariant::Expect]);
    assert_eq!(shrinker.shrink("log", parse(SAW.replace("false", "true"))), Err(Error::Passes));
}

#[test]
fn stopped_at_any_replay_it_gives_a_log_that_still_fails() {
    let (fault, log): (Fault, _) =
        ("mark-skips-halo".parse().unwrap(), Generator::new(Profile::Play).ops(40));
    let stopped_at = |nth: u64| {
        let (stop, replays) = (Arc::new(AtomicBool::new(false)), AtomicU64::new(0));
        let shrinker = Shrinker::default().stop_on(stop.clone()).engine(move || {
            stop.fetch_or(replays.fetch_add(1, Relaxed) == nth, Relaxed);
            fault.engine()
        });
        shrinker.shrink("log", log.log(1).collect())
    };
    assert_eq!(stopped_at(0), Err(Error::Interrupted));
    let lengths = [1, 2, 3, 5, 8, 13, 34].map(|nth| {
        let shrunk = stopped_at(nth).unwrap();
        assert_eq!(
            (shrunk.end, replay(fault.engine(), &shrunk.log).violations[0].stage),
            (End::Interrupted, Stage::Mark)
        );
        shrunk.log.len()
    });
    assert!(lengths.is_sorted_by(|a, b| a >= b) && lengths[6] < lengths[0], "{lengths:?}");
}

#[test]
fn the_command_writes_the_log_and_says_how_to_replay_it_or_why_it_stops() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        |args: &str, input: &str| redig(folder.path(), &Vec::from_iter(args.split(' ')), input.as_bytes());
    let shrunk = run("shrink - --fault mesh-inside-out -o small.jsonl", DIG);
    assert_eq!(
        fs::read_to_string(folder.path().join("small.jsonl")).unwrap(),
        "{\"load\": {\"min\": [0, 0, 0], \"max\": [0, 0, 0]}}\n"
    );
    let again = run(shrunk.out.lines().last().unwrap().strip_prefix("To replay it: redig ").unwrap(), "");
    assert!(
        [shrunk, again].iter().all(|run| run.status == 1
            && run.out.contains("seams is violated by the mesh stage, at small.jsonl:1"))
    );
    assert!(run("shrink - -o saw.redig", SAW).out.contains("would need the recording engine's"));

    for (args, input, cause) in [
        ("shrink - -o never.jsonl", DIG, "the log passes"),
        ("shrink - -o never.jsonl", "\"settle\"\n\n{\"frame\": {\"delay\": 70000}}", "-:3: `delay`"),
        ("shrink - -o never.jsonl", "{\"spere\": {}}", "unknown operation"),
        ("shrink small.jsonl --fault mesh-inside-out -o ./small.jsonl", "", "would overwrite the input"),
    ] {
        let run = run(args, input);
        assert!(run.status == 2 && run.err.contains(cause), "{args}: {}", run.err);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_race_shrinks_only_as_far_as_it_still_shows_every_time() {
    struct Racy(u64, bool);
    impl Whole for Racy {
        fn apply(&mut self, op: &Op) -> Answer {
            self.0 += u64::from(matches!(op, Op::Block(_)));
            assert!(*op != Op::Settle || self.0 < if self.1 { 1 } else { 3 }, "lost");
            Answer::default()
        }
    }
    let blocks = |workers: bool| {
        let replays = Arc::new(AtomicU64::new(0));
        let engine = move || {
            let replays = replays.clone();
            // In two replays of three, one block is enough.
            let make = move |_: &_| Racy(0, !replays.fetch_add(1, Relaxed).is_multiple_of(3));
            Engine::reference().declare(Declaration::default().workers(workers)).with_whole(make)
        };
        let log = r#"{"block": {"cell": [0, 0, 0], "solid": true}}"#.repeat(9);
        shrink(&Shrinker::default().checks(&[]).engine(engine), &log).log.len()
    };
    assert_eq!((blocks(false), blocks(true)), (1, 3));
}

#[test]
fn the_materials_of_an_engine_s_own_terrain_stay() {
    struct Crashes;
    impl Whole for Crashes {
        fn apply(&mut self, _: &Op) -> Answer {
            panic!("lost")
        }
    }
    let materials = ["stone", "dirt"].map(Material::new);
    let declared = Declaration::default().terrains(&[Terrain::Own]).materials(&materials);
    let engine = move || Engine::reference().declare(declared.clone()).with_whole(|_| Crashes);
    let log = r#"{"world": {"terrain": "own", "materials": [{"name": "stone"}, {"name": "dirt"}]}} "settle""#;
    assert!(lines(&shrink(&Shrinker::default().engine(engine), log))[0].contains("dirt"));
}
