//! The generator: what it writes, and what its logs reach.

mod common;

use std::collections::BTreeSet;

use common::{encode, parse, print};
use redig::{
    campaign::{Campaign, Situation},
    generate::{Generator, Kind, Profile},
    log::{Encoding, Op},
    replay::Replay,
    report,
    stage::{Declaration, Engine, ToolKind},
};

fn log(generator: &Generator, seed: u64) -> Vec<Op> {
    generator.clone().within(Engine::reference().declaration()).log(seed).collect()
}

fn kinds(ops: &[Op]) -> BTreeSet<Kind> {
    ops.iter().filter_map(Kind::of).collect()
}

fn missed(profile: Profile, runs: u64) -> Vec<Situation> {
    let summary = Campaign::default().generator(Generator::new(profile)).checks(&[]).runs(runs).run();
    assert!(summary.passed() && summary.limited <= runs / 100, "{}", report::campaign(&summary));
    summary.situations.into_iter().filter(|(_, runs)| *runs == 0).map(|(situation, _)| situation).collect()
}

#[test]
fn the_default_profile_reaches_every_situation() {
    assert_eq!(missed(Profile::Swarm, 4000), []);
}

#[test]
fn each_profile_soon_reaches_what_it_is_for() {
    use Situation::*;
    let aims: [(Profile, &[Situation]); 5] = [
        (Profile::Borders, &[BlockOnBorder, BlockOnCorner, RayInChunkFace, RayOnGridLine, ExactZero]),
        (Profile::Extremes, &[Invalid, TooLarge, OutOfWorld, WholeRange, Near2p53, NearMin, NearMax]),
        (Profile::Backlog, &[CameraOverBacklog, OvertakenJob, DirtyInFlight, ZeroChunkBudget]),
        (Profile::Hex, &[HexCorner, HexSide, HexPlant, HexGap]),
        (Profile::Blocks, &[GlassBesideGlass, FirstCube, FullChunk, CubeBelowZero, PaintAlone, CubeEdge]),
    ];
    for (profile, aims) in aims {
        let missed = missed(profile, 60);
        assert!(!aims.iter().any(|aim| missed.contains(aim)), "{profile} missed {missed:?}");
    }
}

/// Or the tests above could pass by spotting everything in every log.
#[test]
fn a_player_reaches_only_what_a_player_can() {
    use Situation::*;
    let possible = [
        BlockOnBorder,
        BlockOnCorner,
        EditOverEdit,
        UndoOverEdit,
        ExactZero,
        EmptiedMesh,
        DirtyInFlight,
        OvertakenJob,
        RayOnGridLine,
        RayInChunkFace,
    ];
    let missed = missed(Profile::Play, 8);
    let reached = Vec::from_iter(Situation::ALL.iter().filter(|situation| !missed.contains(situation)));
    assert!(
        reached.contains(&&EditOverEdit) && reached.iter().all(|one| possible.contains(one)),
        "{reached:?}"
    );
}

#[test]
fn the_reference_passes_every_profile_under_all_checks() {
    for &profile in Profile::ALL {
        let runs = if profile == Profile::Play { 2 } else { 25 };
        let summary = Campaign::default().generator(Generator::new(profile)).seed(1).runs(runs).run();
        let found =
            summary.findings.iter().map(|finding| report::reproducer(&finding.shrunk, profile.name()));
        assert!(summary.passed() && summary.runs == runs, "{}", found.collect::<String>());
    }
}

#[test]
fn seeds_switch_different_operations_off() {
    // In a much longer log, the looks at its changes bring in `load` all the same.
    let all: Vec<_> = (0..60).map(|seed| kinds(&log(&Generator::default().ops(150), seed))).collect();
    assert!(BTreeSet::from_iter(&all).len() > 55);
    // Only an engine that has tools gets those, and every log settles before its last looks.
    for kind in Kind::ALL.iter().filter(|kind| ![Kind::Tool, Kind::Settle].contains(kind)) {
        let on = all.iter().filter(|kinds| kinds.contains(kind)).count();
        assert!((10..58).contains(&on), "{kind:?} is in {on} of 60 logs");
    }
}

#[test]
fn a_log_has_as_many_operations_as_were_asked_for_and_reads_back() {
    for (&profile, seed) in Profile::ALL.iter().flat_map(|profile| (0..12).map(move |seed| (profile, seed))) {
        let [one, short, long] = [1, 20, 300].map(|ops| log(&Generator::new(profile).ops(ops), seed));
        assert!(matches!(one[..], [Op::World(_)]) && long.len() == 300);
        assert_eq!(print(&short), print(&long[..20]));
        for text in [print(&long), report::log(&long)] {
            assert_eq!(
                encode(&parse(text), Encoding::Binary),
                encode(&long, Encoding::Binary),
                "{profile} {seed}"
            );
        }
    }
}

#[test]
fn a_generator_keeps_to_the_kinds_that_it_is_given() {
    for (&profile, &kind) in
        Profile::ALL.iter().flat_map(|profile| Kind::ALL.iter().map(move |kind| (profile, kind)))
    {
        let declared = Engine::reference().declaration().clone().tools(&[ToolKind::new("blast", 2)]);
        let ops = Vec::from_iter(Generator::new(profile).only(&[kind]).ops(40).within(&declared).log(5));
        assert_eq!((ops.len(), kinds(&ops)), (40, [kind].into()), "{profile}");
    }
}

#[test]
fn a_player_digs_and_picks_on_16_cell_chunks_and_is_never_refused() {
    let ops = log(&Generator::new(Profile::Play).ops(400), 3);
    assert!(matches!(&ops[0], Op::World(world) if world.chunk == 16));
    let report = Replay::default().checks(&[]).run_ops("play", ops).unwrap();
    let hits =
        report.answers.iter().filter(|answered| answered.op == "pick" && answered.answer.hit == Some(true));
    assert!(report.stats.applied > 150 && report.stats.refused == 0 && hits.count() > 10);
}

/// A program may hand these to its engine without a word of what that declares.
#[test]
fn an_engine_that_declares_nothing_takes_the_logs_of_a_plain_generator() {
    let engine = Engine::reference().declare(Declaration::default());
    for seed in 0..100 {
        let replayed = Replay::default()
            .engine(engine.clone())
            .checks(&[])
            .run_ops("log", Generator::default().log(seed));
        assert!(replayed.is_ok(), "{seed}: {}", replayed.unwrap_err());
    }
}

/// Pinned so that a platform on which a seed gives another log shows up. A change of the generator changes it too.
#[test]
fn a_seed_gives_the_same_log_everywhere() {
    let logs = Profile::ALL
        .iter()
        .flat_map(|profile| (0..40).map(|seed| print(&log(&Generator::new(*profile), seed))));
    assert_eq!(crc32fast::hash(logs.collect::<String>().as_bytes()), 1_892_404_299);
}

#[test]
fn gen_writes_the_library_s_log_to_standard_output_or_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &str| common::run(&folder, args);
    let ops = log(&Generator::new(Profile::Hex).ops(12), 7);
    assert_eq!(run("gen --seed 7 --profile hex --ops 12").out, print(&ops));
    assert_eq!(run("gen --seed 7 --profile hex --ops 12 -o hex.redig").status, 0);
    assert_eq!(std::fs::read(folder.path().join("hex.redig")).unwrap(), encode(&ops, Encoding::Binary));
    let profiles = run("list profiles").out;
    assert!(
        profiles
            .lines()
            .map(|line| line.split(' ').next().unwrap())
            .eq(Profile::ALL.iter().map(|one| one.name()))
    );
    for (args, cause) in [
        ("gen --profile swam", "did you mean `swarm`?"),
        ("gen --ops 0", "--ops"),
        ("gen -o log.txt", "must end in .jsonl or .redig"),
        ("gen -o no/log.jsonl", "cannot write no/log.jsonl"),
    ] {
        let run = run(args);
        assert!(run.status == 2 && run.err.contains(cause), "{args}: {}", run.err);
    }
}

#[test]
fn an_engine_that_is_only_a_tree_gets_crowds_of_boxes_and_the_reference_passes_them() {
    let declared = Declaration::default().ops(&[Kind::Leaf, Kind::Overlap, Kind::Ray]);
    let generator = Generator::default().within(&declared);
    let leaves = |seed| generator.log(seed).filter(|op| matches!(op, Op::Leaf(_))).count();
    assert!((0..100).filter(|seed| leaves(*seed) > 200).count() >= 3);
    let summary = Campaign::default().generator(generator).seed(1).runs(60).run();
    assert!(summary.passed(), "{}", report::campaign(&summary));
}

#[test]
fn only_an_engine_with_light_gets_rooms_with_a_door() {
    let cubes = Declaration::default().surface(redig::stage::Surface::Cubes).ops(redig::log::Kind::ALL);
    let rooms = |declared: &Declaration| {
        let generator = Generator::default().within(declared);
        let has_room = |seed: &u64| {
            Vec::from_iter(generator.log(*seed)).windows(4).any(|ops| match ops {
                [Op::Fill(walls), Op::Block(inside), Op::Settle, Op::Block(door)] => {
                    let apart = (0..3).map(|axis| door.cell.0[axis].abs_diff(inside.cell.0[axis]).min(2));
                    walls.min.0.map(|axis| axis.wrapping_add(1)) == inside.cell.0
                        && walls.max.0.map(|axis| axis.wrapping_sub(1)) == inside.cell.0
                        && apart.sum::<u64>() == 1
                }
                _ => false,
            })
        };
        (0..60).filter(has_room).count()
    };
    let mut lit = cubes.clone();
    lit.fades.insert("light".to_owned(), 1.0);
    assert!(rooms(&cubes) == 0 && rooms(&lit) >= 5, "{}", rooms(&lit));
}
