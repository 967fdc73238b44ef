//! Engines that cannot be taken apart.

mod common;

use std::{
    collections::{HashMap, HashSet},
    sync::atomic::{AtomicU64, Ordering},
};

use common::{blames, parse};
use redig::{
    campaign::Campaign,
    check::Invariant,
    fault::Fault,
    log::{Answer, Dirty, Key, Kind, Op, Refused, Terrain},
    pipeline::World,
    replay::{Replay, Report, Verdict},
    report,
    space::{Aabb, Chunk},
    stage::{Declaration, Engine, Stage, Tolerance, Whole},
};

type Slip = fn(&Op, Answer) -> Answer;

/// A game whose workers show nothing until it is told to settle.
struct Game(World, Slip);

impl Whole for Game {
    fn apply(&mut self, op: &Op) -> Answer {
        if let Op::Frame(_) = op {
            Answer::default()
        } else {
            self.1(op, self.0.apply(op).unwrap_or_default())
        }
    }
}

fn game(stages: Engine, slip: Slip) -> Engine {
    Engine::reference().with_whole(move |setup| Game(World::new(&stages, setup.clone()), slip))
}

fn exact(engine: Engine) -> Engine {
    engine.declare(Declaration::default().tolerance(Tolerance::default().distance(0.001)))
}

fn replay(engine: Engine, log: &str) -> Report {
    Replay::default().engine(engine).run_ops("log", parse(log)).unwrap()
}

const LOG: &str = r#"{"sphere": {"at": [8, 0, 8]}} {"leaf": {"key": 7, "min": [0, 0, 0], "max": [4, 4, 4]}}
    {"tile": {"hex": [9, 9], "height": 2}} {"frame": {}} "settle" {"probe": {"cell": [8, 0, 8]}}
    {"ray": {"from": [3, 9, 3], "dir": [0, -1, 0]}} {"hex_ray": {"from": [63, 9, 108], "dir": [0, -1, 0]}}
    {"overlap": {"min": [-9, -9, -9], "max": [9, 9, 9]}}"#;

#[test]
fn a_right_game_passes_a_campaign_and_what_cannot_be_seen_is_skipped() {
    for declare in [exact, |engine| engine] {
        let summary = Campaign::default()
            .engine(move || declare(game(Engine::reference(), |_, answer| answer)))
            .seed(1)
            .runs(60)
            .run();
        assert!(summary.passed(), "{}", report::campaign(&summary));
        let judged = Vec::from_iter(
            summary.checks.iter().filter(|(_, runs)| **runs > 0).map(|(check, _)| check.name()),
        );
        let seen = "field order-independence refusal round-trip marking culling picking hex-picking determinism no-crash";
        assert_eq!(judged.join(" "), seen);
        assert!(summary.skipped[&Invariant::Seams].contains("whole"));
    }
}

#[test]
fn each_wrong_answer_breaks_its_own_invariant() {
    use Invariant::*;
    let slips: [(Invariant, &str, Slip); 12] =
        [
            (Refusal, "wrongly accepted or refused", |op, answer| {
                if op.edit().is_some() { answer.refused(Refused::Any) } else { answer }
            }),
            (Marking, "did not mark that chunk", |_, answer| answer.dirty(Dirty::Count(1))),
            (Field, "probed density", |_, answer| answer.density(-9.4)),
            (Field, "air where it should be solid", |_, answer| answer.solid(true)),
            (Picking, "through where there should be a surface", |_, answer| answer.hit(false)),
            (
                Picking,
                "picking.off-surface",
                |op, answer| if let Op::Ray(_) = op { answer.distance(6.0) } else { answer },
            ),
            (Picking, "picking.point", |_, answer| answer.chunk([1, 0, 0].into())),
            (Picking, "picking.point", |op, answer| {
                if let Op::Ray(_) = op { answer.point([3, 0, 9].into()) } else { answer }
            }),
            (Culling, "is missing an object", |_, answer| answer.keys(Vec::new())),
            (Culling, "is missing a chunk", |_, answer| answer.chunks(Vec::new())),
            (Culling, "has no box", |_, answer| answer.keys(vec![7.into(), 8.into()])),
            (
                NoCrash,
                "lost a box",
                |op, answer| {
                    if let Op::Overlap(_) = op { panic!("lost a box") } else { answer }
                },
            ),
        ];
    for (invariant, message, slip) in slips {
        blames(&replay(exact(game(Engine::reference(), slip)), LOG), invariant, Stage::Engine, message);
    }
    // Tiles are judged where no smooth terrain is drawn.
    let other_hex: Slip = |_, answer| if answer.part.is_some() { answer.hex([9, 8].into()) } else { answer };
    let no_terrain = LOG.split_once("}} ").unwrap().1;
    blames(
        &replay(exact(game(Engine::reference(), other_hex)), no_terrain),
        HexPicking,
        Stage::Engine,
        "not on the part",
    );
    let a_little_short: Slip = |op, answer| if let Op::Ray(_) = op { answer.distance(8.4) } else { answer };
    assert!(replay(game(Engine::reference(), a_little_short), LOG).passed());
}

#[test]
fn an_engine_that_answers_nothing_has_only_accepted() {
    let found = replay(
        game(Engine::reference(), |_, _| Answer::default()),
        &format!(r#"{LOG} {{"expect": {{"keys": [7]}}}}"#),
    );
    assert_eq!((found.verdict(), &found.violations[..]), (Verdict::Incomplete, &[][..]));
    assert!(replay(game(Engine::reference(), |_, _| Answer::default()), LOG).passed());
    let ran = Vec::from_iter(
        found.checks.iter().filter(|(_, tally)| tally.skipped.is_none()).map(|(check, _)| *check),
    );
    assert_eq!(
        (found.digests, ran),
        (None, vec![Invariant::Refusal, Invariant::Determinism, Invariant::NoCrash])
    );
}

#[test]
fn a_query_before_it_has_settled_is_judged_at_the_end() {
    let log = r#"{"sphere": {"at": [8, 0, 8]}} {"frame": {}} {"ray": {"from": [3, 9, 3], "dir": [0, -1, 0]}} {"expect": {"hit": true}}"#;
    let right = replay(game(Engine::reference(), |_, answer| answer), log);
    assert!(
        right.passed()
            && right.answers[0].answer.hit == Some(false)
            && right.checks[&Invariant::Picking].runs == 1
    );
    blames(
        &replay(game(Engine::reference(), |_, answer| answer.hit(false)), log),
        Invariant::Picking,
        Stage::Engine,
        "through where there should be a surface, when the query was repeated",
    );
}

#[test]
fn faults_inside_it_are_found_from_its_answers() {
    for (name, invariant) in [
        ("diff-float-sum", Invariant::OrderIndependence),
        ("mark-skips-neighbour", Invariant::Marking),
        ("diff-centre-chunk-only", Invariant::Field),
    ] {
        let fault: Fault = name.parse().unwrap();
        let campaign = Campaign::default().engine(move || exact(game(fault.engine(), |_, answer| answer)));
        let summary = campaign.checks(&[invariant]).seed(1).runs(2000).run();
        assert!(summary.findings[0].shrunk.log.len() <= 4, "{name}");
    }
    let count = std::sync::Arc::new(std::sync::atomic::AtomicU64::new(0));
    let restless = Engine::reference().with_whole(move |setup| {
        let first = count.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 0;
        Game(
            World::new(&Engine::reference(), setup.clone()),
            if first { |_, answer| answer } else { |_, answer| answer.solid(true) },
        )
    });
    blames(&replay(restless, LOG), Invariant::Determinism, Stage::Engine, "second run");
}

#[test]
fn a_waiver_hides_nothing_upstream_of_it() {
    let engine = game(Engine::reference(), |_, answer| answer.dirty(Dirty::Count(0)).density(13.0));
    let found = replay(engine.declare(Declaration::default().waive("marking", "known")), LOG);
    blames(&found, Invariant::Field, Stage::Engine, "probed density");
}

/// Blocks in an empty world, and boxes. It owes nothing to the reference, never says `refused`, and its lists come in
/// the order of a hash map.
struct Blocks {
    chunk: i64,
    placed: Vec<([i64; 3], bool)>,
    loaded: HashSet<[i64; 3]>,
    boxes: HashMap<Key, Aabb>,
    /// Its one mistake, if it makes any.
    undoes: bool,
}

impl Blocks {
    /// A block's bounds, and the samples that normals read around them.
    fn chunks_around(&self, cell: [i64; 3]) -> HashSet<[i64; 3]> {
        let [x, y, z] =
            cell.map(|axis| (axis - 2).div_euclid(self.chunk)..=(axis + 1).div_euclid(self.chunk));
        itertools::iproduct!(x, y, z).map(<[i64; 3]>::from).collect()
    }

    fn all_dirty(&self) -> Answer {
        Answer::default().dirty(Dirty::Chunks(self.loaded.iter().copied().map(Chunk).collect()))
    }
}

impl Whole for Blocks {
    fn apply(&mut self, op: &Op) -> Answer {
        match op {
            Op::Block(block) => {
                self.placed.push((block.cell.0, block.solid));
                self.loaded.extend(self.chunks_around(block.cell.0));
                return self.all_dirty();
            }
            Op::Undo => {
                self.placed.pop_if(|_| self.undoes);
                return self.all_dirty();
            }
            Op::Probe(probe) => {
                let solid = self
                    .placed
                    .iter()
                    .rfind(|(cell, _)| *cell == probe.cell.0)
                    .is_some_and(|(_, solid)| *solid);
                return Answer::default().solid(solid).density(if solid { 8.0 } else { -8.0 });
            }
            Op::Leaf(leaf) => {
                self.boxes.remove(&leaf.key);
                self.boxes.extend(leaf.bounds().map(|bounds| (leaf.key.clone(), bounds)));
            }
            Op::Overlap(query) => {
                let touches = |own: &Aabb| {
                    (0..3).all(|at| own.min.0[at] <= query.max.0[at] && query.min.0[at] <= own.max.0[at])
                };
                let found = self.boxes.iter().filter(|(_, own)| touches(own));
                return Answer::default().keys(found.map(|(key, _)| key.clone()).collect());
            }
            _ => {}
        }
        Answer::default()
    }
}

#[test]
fn an_engine_that_shares_nothing_with_the_reference_passes_if_it_is_right() {
    let campaign = |undoes: bool| {
        let engine = move || {
            let ops = [Kind::Block, Kind::Undo, Kind::Probe, Kind::Leaf, Kind::Overlap, Kind::Frame];
            let declared =
                Declaration::default().ops(&ops).terrains(&[Terrain::Empty]).bad_numbers(false).range(9999);
            Engine::reference().declare(declared).with_whole(move |setup| Blocks {
                chunk: setup.grid().size(),
                placed: Vec::new(),
                loaded: HashSet::new(),
                boxes: HashMap::new(),
                undoes,
            })
        };
        Campaign::default().engine(engine).seed(1).runs(300).run()
    };
    let right = campaign(true);
    assert!(right.passed(), "{}", report::campaign(&right));
    use Invariant::*;
    assert!(
        [Field, OrderIndependence, Marking, Culling, Determinism].iter().all(|check| right.checks[check] > 0)
    );
    assert_eq!(campaign(false).findings[0].shrunk.violation.invariant, RoundTrip);
}

#[test]
fn what_its_answers_alone_can_show_is_shown() {
    let ray = |from: &str| format!(r#"{{"ray": {{"from": {from}, "dir": [0, -1, 0], "max": 20}}}}"#);
    let ground =
        format!(r#"{{"load": {{"min": [0, -1, 0], "max": [9, 9, 9]}}}} "settle" {}"#, ray("[3, 9, 3]"));
    let slips: [(&str, &str, Slip); 5] = [
        (
            r#"{"world": {"terrain": "hills"}} {"block": {"cell": [0, 0, 0], "solid": true}} {"probe": {"cell": [0, 0, 0]}}"#,
            "field.solid",
            |_, _| Answer::default().solid(false),
        ),
        (&ground, "picking.normal-side", |_, answer| answer.normal([0.0, -1.0, 0.0])),
        (&ground, "picking.off-surface", |_, _| Answer::default().distance(8.0)),
        (&ground, "picking.length", |_, _| Answer::default().distance(30.0)),
        (
            r#"{"tile": {"hex": [0, 0], "height": 2, "label": "a"}} "settle" {"hex_ray": {"from": [0, 9, 0], "dir": [0, -1, 0]}}"#,
            "hex-picking.label",
            |_, answer| answer.label("b".to_owned()),
        ),
    ];
    for (log, code, slip) in slips {
        assert!(replay(game(Engine::reference(), |_, answer| answer), log).passed(), "{code}");
        let found = replay(game(Engine::reference(), slip), log);
        assert_eq!(
            found.violations.first().map(|found| found.code.name()),
            Some(code),
            "{}",
            report::text(&found)
        );
    }
}

#[test]
fn with_workers_only_hits_in_chunks_that_must_be_loaded_have_to_repeat() {
    /// Every second world has a cube in the way.
    struct Flicker(bool);
    impl Whole for Flicker {
        fn apply(&mut self, op: &Op) -> Answer {
            let Op::Ray(_) = op else { return Answer::default() };
            Answer::default().hit(true).distance(if self.0 { 4.0 } else { 30.0 })
        }
    }
    let passes = |workers: bool, top: i64| {
        let worlds = AtomicU64::new(0);
        let engine = Engine::reference()
            .declare(Declaration::default().workers(workers))
            .with_whole(move |_| Flicker(worlds.fetch_add(1, Ordering::Relaxed) == 0));
        let log = format!(
            r#"{{"load": {{"min": [0, 0, 0], "max": [0, {top}, 0]}}}} "settle"
            {{"ray": {{"from": [1, 31, 1], "dir": [0, -1, 0]}}}}"#
        );
        Replay::default()
            .checks(&[Invariant::Determinism])
            .engine(engine)
            .run_ops("log", parse(log))
            .unwrap()
            .passed()
    };
    assert_eq!([passes(true, 0), passes(true, 31), passes(false, 0)], [true, false, false]);
}
