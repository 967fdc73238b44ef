//! Whole engines that show their voxels and their meshes.

mod common;

use std::sync::{Arc, Mutex};

use common::{folder, parse, redig, root};
use redig::{
    Campaign,
    check::Invariant,
    fault::Fault,
    generate::{Generator, Profile},
    log::{Answer, Kind, Op, Tool, View},
    pipeline::World,
    replay::{Replay, Report},
    report,
    space::{Cell, Region},
    stage::{Declaration, DrawnMesh, Engine, Optional, Setup, Stage, Tolerance, ToolKind, Voxels, Whole},
};

/// The reference stages, with what they show altered on its way out.
#[derive(Clone)]
struct Game {
    stages: Engine,
    applies: fn(&mut World, &Op) -> Answer,
    reads: fn(&mut Voxels),
    draws: fn(&mut Vec<DrawnMesh>),
}

struct Running(World, Game);

impl Whole for Running {
    fn apply(&mut self, op: &Op) -> Answer {
        (self.1.applies)(&mut self.0, op)
    }

    fn read(&mut self, region: Region) -> Optional<Voxels> {
        let mut voxels = self.0.read(region)?;
        (self.1.reads)(&mut voxels);
        Ok(voxels)
    }

    fn drawn(&mut self, region: Region) -> Optional<Vec<DrawnMesh>> {
        let mut meshes = Whole::drawn(&mut self.0, region)?;
        (self.1.draws)(&mut meshes);
        Ok(meshes)
    }
}

fn right() -> Game {
    Game { stages: Engine::reference(), applies: Whole::apply, reads: |_| {}, draws: |_| {} }
}

impl Game {
    fn engine(self, declare: fn(Declaration) -> Declaration) -> Engine {
        let declared = declare(self.stages.declaration().clone());
        let start = move |setup: &Setup| Running(World::new(&self.stages, setup.clone()), self.clone());
        Engine::reference().with_whole(start).declare(declared)
    }

    fn replay(self, log: &str) -> Report {
        replay(self.engine(|declared| declared), log)
    }
}

fn replay(engine: Engine, log: &str) -> Report {
    Replay::default().engine(engine).run_ops("log", parse(log)).unwrap()
}

#[track_caller]
fn fails(report: &Report, code: &str) {
    let first = report.violations.first().map(|found| (found.code.name(), found.stage));
    assert_eq!(first, Some((code, Stage::Engine)), "{}", report::text(report));
}

fn exact(declared: Declaration) -> Declaration {
    declared.tolerance(Tolerance::default().distance(0.001))
}

const CUBES: &str = r#"{"world": {"surface": "cubes", "chunk": 4}}"#;
const SMOOTH: &str = r#"{"world": {"chunk": 4}}"#;
const GROUND: &str = r#"{"load": {"min": [-8, -8, -8], "max": [7, 7, 7]}} "settle""#;
const BLOCK: &str = r#"{"block": {"cell": [1, 2, 1], "solid": true}}"#;

#[test]
fn a_right_engine_is_held_to_every_invariant_of_whole_engines() {
    use Invariant::*;
    let campaign = Campaign::default().engine(|| right().engine(|declared| declared));
    let summary = campaign.generator(Generator::new(Profile::Streaming)).seed(1).runs(24).run();
    assert!(summary.passed(), "{}", report::campaign(&summary));
    let of_voxels = [Field, RoundTrip, Generation, Durability, Streaming, Freshness];
    let others = [Faces, Seams, Picking, Continuity, NoLivelock, OrderIndependence, Translation, Determinism];
    for invariant in of_voxels.iter().chain(&others) {
        assert!(summary.checks[invariant] > 0, "{invariant}");
    }
}

#[test]
fn each_seeded_fault_shows_or_is_listed_with_its_reason() {
    let page = include_str!("../docs/whole-engines.md");
    // Their own logs show these to a check of their stage, before a player could see anything. Campaigns find them.
    let later = [
        "diff-refusal-spends",
        "diff-unload-loses-edits",
        "drain-budget-first",
        "pick-no-w-divide",
        "hex-naive-rounding",
        "hex-q-then-r",
        "bvh-leaf-not-grown",
        "bvh-no-refit",
    ];
    for fault in later.map(|name| name.parse::<Fault>().unwrap()) {
        let engine = move || Game { stages: fault.engine(), ..right() }.engine(exact);
        let checks = [Invariant::Refusal, Invariant::RoundTrip, Invariant::NoLivelock, Invariant::Picking];
        let checks = if fault.name() == "drain-budget-first" {
            &checks[2..3]
        } else {
            &[checks[0], checks[1], checks[3]]
        };
        assert!(
            !Campaign::default().engine(engine).checks(checks).seed(1).runs(300).run().passed(),
            "{fault}"
        );
    }
    let wrong = Fault::all().filter(|fault| !later.contains(&fault.name())).filter(|fault| {
        let log = std::fs::read_to_string(root().join(format!("corpora/faults/{fault}.jsonl"))).unwrap();
        let report = replay(Game { stages: fault.engine(), ..right() }.engine(exact), &log);
        assert!(report.violations.iter().all(|found| found.stage == Stage::Engine), "{fault}");
        report.passed() != page.contains(&format!("`{fault}`"))
    });
    assert_eq!(Vec::from_iter(wrong.map(|fault| fault.name())), [""; 0]);
}

#[test]
fn a_wrong_drawing_is_found_without_a_ray() {
    type Draws = fn(&mut Vec<DrawnMesh>);
    let slips: [(Draws, [&str; 2]); 4] = [
        (|meshes| meshes.retain(|drawn| drawn.origin != Cell([0; 3])), ["faces.missing", "seams.missing"]),
        (|meshes| meshes.extend(meshes.clone()), ["faces.doubled", "seams.doubled"]),
        (
            |meshes| meshes.iter_mut().for_each(|drawn| drawn.mesh.indices.reverse()),
            ["faces.inside-out", "seams.inside-out"],
        ),
        (
            |meshes| {
                meshes
                    .iter_mut()
                    .flat_map(|drawn| &mut drawn.mesh.normals)
                    .flatten()
                    .for_each(|axis| *axis *= -1.0)
            },
            ["faces.normal", "seams.normal-side"],
        ),
    ];
    for (draws, codes) in slips {
        for (world, code) in [CUBES, SMOOTH].into_iter().zip(codes) {
            fails(&Game { draws, ..right() }.replay(&format!("{world} {GROUND}")), code);
        }
    }
}

#[test]
fn vertices_that_are_garbage_are_a_finding() {
    let draws = |meshes: &mut Vec<DrawnMesh>| {
        let numbers = meshes.iter_mut().flat_map(|drawn| &mut drawn.mesh.positions).flatten();
        numbers.enumerate().for_each(|(at, number)| *number = [1e30, -1e30, 3e9, -7.0, f32::MAX][at % 5]);
    };
    for world in [CUBES, SMOOTH, r#"{"world": {"terrain": "hills"}}"#] {
        assert!(
            !Game { draws, ..right() }.replay(&format!("{world} {GROUND}")).violations.is_empty(),
            "{world}"
        );
    }
}

#[test]
fn normals_are_optional_and_a_thin_sheet_may_have_them_behind_it() {
    let draws = |meshes: &mut Vec<DrawnMesh>| meshes.iter_mut().for_each(|drawn| drawn.mesh.normals.clear());
    for world in [CUBES, SMOOTH] {
        assert!(Game { draws, ..right() }.replay(&format!("{world} {GROUND} {BLOCK}")).passed());
    }
    let sheet = r#"{"box": {"at": [0, 12, 0], "half": [5, 2, 5], "strength": -20}}
                   {"box": {"at": [0, 12, 0], "half": [5, 4, 5], "strength": 9}}"#;
    assert!(right().replay(sheet).passed());
}

#[test]
fn coarse_cubes_are_not_judged_and_fine_ones_are() {
    fn damage(meshes: &mut [DrawnMesh], level: u8) {
        for drawn in meshes {
            drawn.level = Some(0);
            if drawn.origin == Cell([0; 3]) {
                drawn.level = Some(level);
                drawn.mesh.indices.reverse();
            }
        }
    }
    let log = format!("{CUBES} {GROUND}");
    let coarse = Game { draws: |meshes| damage(meshes, 1), ..right() }.replay(&log);
    assert!(
        coarse.passed() && !coarse.checks[&Invariant::Faces].sampled.is_empty(),
        "{}",
        report::text(&coarse)
    );
    fails(&Game { draws: |meshes| damage(meshes, 0), ..right() }.replay(&log), "faces.inside-out");
}

#[test]
fn a_wrong_cell_is_blamed_on_the_last_thing_that_happened_to_it() {
    fn loses(world: &mut World, op: &Op) -> Answer {
        if matches!(op, Op::Reopen | Op::Crash | Op::Unload(_)) {
            Whole::apply(world, &Op::Undo);
            Whole::apply(world, &Op::Save);
        }
        Whole::apply(world, if *op == Op::Undo { &Op::Settle } else { op })
    }
    let again = r#"{"load": {"min": [-8, 0, 0], "max": [19, 3, 3]}}"#;
    for (then, code) in [
        (r#""undo""#.to_owned(), "round-trip.undo"),
        (r#""reopen""#.to_owned(), "round-trip.reopen"),
        (format!(r#"{{"unload": {{"min": [0, 0, 0], "max": [3, 3, 3]}}}} {again}"#), "round-trip.reload"),
        (format!(r#""save" "crash" {again}"#), "durability.lost"),
    ] {
        // Loading makes new terrain too, which is not what has lost the edit.
        for terrain in ["flat", "hills"] {
            let world = format!(
                r#"{{"world": {{"surface": "cubes", "chunk": 4, "height": -20, "terrain": "{terrain}"}}}}"#
            );
            fails(&Game { applies: loses, ..right() }.replay(&format!("{world} {BLOCK} {then}")), code);
        }
    }
}

#[test]
fn a_crash_may_keep_what_was_not_saved() {
    let applies = |world: &mut World, op: &Op| {
        Whole::apply(world, &Op::Save);
        Whole::apply(world, op)
    };
    let log = format!(
        r#"{CUBES} {BLOCK} "crash" {GROUND} {{"probe": {{"cell": [1, 2, 1]}}}} {{"expect": {{"solid": false}}}}"#
    );
    let report = Game { applies, ..right() }.replay(&log);
    assert!(report.violations.is_empty() && report.checks[&Invariant::Durability].runs > 0);
    assert_eq!(report.checks[&Invariant::Expect].runs, 0);
    assert_eq!(report.digests, right().replay(&log).digests);
}

#[test]
fn a_list_of_the_wrong_length_is_named() {
    let report = Game { reads: |voxels| voxels.density.push(None), ..right() }.replay(GROUND);
    assert_eq!(report.violations[0].invariant, Invariant::NoCrash);
    assert!(report::text(&report).contains("values of `density`"), "{}", report::text(&report));
}

/// What an engine that does nothing is sent in the log's own run.
fn sent(declared: Declaration, log: &str) -> Result<Vec<Op>, String> {
    struct Listener(Arc<Mutex<Vec<Op>>>);
    impl Whole for Listener {
        fn apply(&mut self, op: &Op) -> Answer {
            self.0.lock().unwrap().push(op.clone());
            Answer::default()
        }
    }
    let heard = Arc::new(Mutex::new(Vec::new()));
    let shared = heard.clone();
    let engine = Engine::reference().declare(declared).with_whole(move |_| Listener(shared.clone()));
    let replay = Replay::default().engine(engine).checks(&[Invariant::Refusal]);
    replay.run_ops("log", parse(log)).map_err(|error| error.to_string())?;
    Ok(heard.lock().unwrap().clone())
}

fn names(ops: Result<Vec<Op>, String>) -> String {
    Vec::from_iter(ops.unwrap().iter().map(Op::name)).join(" ")
}

#[test]
fn an_engine_that_needs_it_has_loaded_and_settled_before_each_edit() {
    let declared = Declaration::default().ops(Kind::ALL).needs_load(true);
    let log = format!(r#"{BLOCK} {BLOCK} {{"unload": {{"min": [0, 0, 0], "max": [0, 0, 0]}}}} "undo""#);
    assert_eq!(names(sent(declared.clone(), &log)), "load settle block block unload load settle undo settle");
    let beyond = sent(declared, &format!(r#"{{"view": {{"radius": 1}}}} {BLOCK}"#)).unwrap_err();
    assert!(beyond.contains("beyond the radius"), "{beyond}");
}

#[test]
fn a_tool_goes_to_an_engine_that_has_it_and_its_write_to_any_other() {
    let log = r#"{"tool": {"name": "pour", "at": [0, 5, 0], "reach": 1}}
                 {"write": {"min": [0, 5, 0], "size": [1, 1, 1], "density": [3]}}"#;
    let has_it = Declaration::default().tools(&[ToolKind::new("pour", 1)]);
    assert!(matches!(&sent(has_it, log).unwrap()[..], [Op::Tool(Tool { reach: 1, .. }), Op::Settle]));
    assert_eq!(names(sent(Declaration::default().ops(&[Kind::Write]), log)), "write settle");
}

#[test]
fn digests_follow_the_voxels_and_the_faces_and_not_the_triangles() {
    let log = format!("{CUBES} {GROUND} {BLOCK}");
    let digests = right().replay(&log).digests.unwrap();
    let turned = |meshes: &mut Vec<DrawnMesh>| {
        meshes.reverse();
        meshes.iter_mut().for_each(|drawn| drawn.mesh.indices.as_chunks_mut::<3>().0.reverse());
    };
    assert_eq!(Game { draws: turned, ..right() }.replay(&log).digests, Some(digests));
    let unshaded =
        |meshes: &mut Vec<DrawnMesh>| meshes.iter_mut().for_each(|drawn| drawn.mesh.attributes.clear());
    let other = Game { draws: unshaded, ..right() }.replay(&log).digests.unwrap();
    assert!(other.field == digests.field && other.mesh != digests.mesh);
    assert_ne!(right().replay(&format!("{CUBES} {GROUND}")).digests.unwrap().field, digests.field);
}

#[test]
fn a_snapshot_and_a_diff_show_a_change_in_what_is_drawn() {
    let folder = folder(&[("logs/log.jsonl", &format!("{CUBES}\n{GROUND}\n{BLOCK}\n"))]);
    let right = format!("\"{}\" serve --whole", env!("CARGO_BIN_EXE_redig"));
    let wrong = format!("{right} --fault mesh-mirrored-winding");
    let run = |args: &[&str]| redig(folder.path(), args, b"");
    let snapshot = |engine: &str, more: &[&str]| {
        run(&[&["snapshot", "logs", "--dir=snaps", "--checks=refusal", "--engine", engine], more].concat())
            .status
    };
    assert_eq!([snapshot(&right, &["--update"]), snapshot(&right, &[]), snapshot(&wrong, &[])], [0, 0, 1]);
    let [same, different] =
        [right, wrong].map(|engine| run(&["diff", "logs/log.jsonl", "--engine", &engine]));
    assert_eq!((same.status, different.status), (0, 1), "{}{}", same.out, different.out);
}

#[test]
fn an_engine_may_keep_as_many_chunks_past_a_view_as_it_declares() {
    let log = r#"{"world": {"chunk": 4}} {"view": {"radius": 8}} "settle" {"camera": {"at": [16, 0, 0]}}"#;
    let keeps_two_more = Game {
        applies: |world, op| match op {
            Op::View(view) => Whole::apply(world, &View::new(view.radius, view.keep + 8.0).into()),
            _ => Whole::apply(world, op),
        },
        ..right()
    };
    fails(&replay(keeps_two_more.clone().engine(|declared| declared.keep_slack(1)), log), "streaming.kept");
    let report = replay(keeps_two_more.engine(|declared| declared.keep_slack(2)), log);
    assert!(report.passed() && report.checks[&Invariant::Streaming].runs > 0, "{}", report::text(&report));
}

#[test]
fn a_waiver_can_name_the_rays_that_meet_an_edge() {
    let blind = Game {
        applies: |world, op| {
            if let Op::Ray(_) = op { Answer::default().hit(false) } else { Whole::apply(world, op) }
        },
        ..right()
    };
    let engine = blind.engine(|declared| declared.waive("picking.missed[at_edge=true]", "known"));
    let log = |x: f64| {
        let ground =
            r#"{"world": {"surface": "cubes"}} {"load": {"min": [0, 0, 0], "max": [0, 0, 0]}} "settle""#;
        format!(r#"{ground} {{"ray": {{"from": [{x}, 3, 4.5], "dir": [1, -1, 0]}}}}"#)
    };
    assert_eq!(replay(engine.clone(), &log(4.0)).waived.len(), 1);
    fails(&replay(engine, &log(4.5)), "picking.missed");
}

#[test]
fn a_long_campaign_runs_only_half_of_its_later_logs_again() {
    let generator = Generator::default().only(&[Kind::Probe]).ops(2);
    let campaign = Campaign::default().engine(|| right().engine(|declared| declared)).generator(generator);
    let runs = |campaign: Campaign| campaign.seed(1).runs(400).run().checks[&Invariant::Determinism];
    assert!((335..=365).contains(&runs(campaign.clone())));
    assert_eq!(runs(campaign.checks(&[Invariant::Determinism])), 400);
}
