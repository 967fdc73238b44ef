//! Bursts reach the caps that engines have, and a failure that needs many operations shrinks in few replays.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use redig::{
    campaign::Campaign,
    generate::{Generator, Kind, Profile},
    log::{Answer, Block, Encoding, Op},
    pipeline::World,
    shrink::{End, Shrinker},
    stage::{Engine, ToolKind, Whole},
};

type Drops = fn(&[Op]) -> bool;

/// The reference, but that it passes over an operation when `drops` says so. That is shown all operations so far.
struct Capped {
    world: World,
    ops: Vec<Op>,
    drops: Drops,
}

impl Whole for Capped {
    fn apply(&mut self, op: &Op) -> Answer {
        self.ops.push(op.clone());
        if (self.drops)(&self.ops) { Answer::default() } else { self.world.apply(op).unwrap_or_default() }
    }
}

fn capped(drops: fn(&[Op]) -> bool) -> Engine {
    let start = move |setup: &_| Capped {
        world: World::new(&Engine::reference(), Clone::clone(setup)),
        ops: Vec::new(),
        drops,
    };
    Engine::reference().with_whole(start)
}

/// Whether the last operation is of a kind of which there have been more than `most`.
fn is_past(ops: &[Op], kind: Kind, most: usize) -> bool {
    let is_of_kind = |op: &&Op| Kind::of(op) == Some(kind);
    ops.last().filter(is_of_kind).is_some() && ops.iter().filter(is_of_kind).count() > most
}

#[test]
fn a_campaign_finds_caps_on_edits_undo_steps_leaves_and_radii() {
    let caps: [(&str, Drops); 4] = [
        ("edits", |ops| is_past(ops, Kind::Block, 64)),
        ("undo steps", |ops| is_past(ops, Kind::Undo, 32)),
        ("leaves", |ops| is_past(ops, Kind::Leaf, 128)),
        (
            "radius",
            |ops| matches!(ops.last(), Some(Op::Sphere(sphere)) if (8.5..200.0).contains(&sphere.radius)),
        ),
    ];
    for (name, drops) in caps {
        let summary = Campaign::default().engine(move || capped(drops)).seed(1).runs(300).run();
        assert!(!summary.findings.is_empty(), "{name}");
    }
}

#[test]
fn the_profile_caps_passes_each_power_of_two() {
    let generator = Generator::new(Profile::Caps).within(Engine::reference().declaration());
    let mut reached: BTreeMap<Kind, BTreeSet<u32>> = BTreeMap::new();
    for seed in 0..1500 {
        let mut counts = BTreeMap::new();
        generator
            .log(seed)
            .filter_map(|op| Kind::of(&op))
            .for_each(|kind| *counts.entry(kind).or_insert(0_u32) += 1);
        counts
            .into_iter()
            .for_each(|(kind, count)| _ = reached.entry(kind).or_default().insert(count.ilog2()));
    }
    for (kind, most) in
        [(Kind::Block, 12), (Kind::Undo, 12), (Kind::Leaf, 12), (Kind::Frame, 8), (Kind::Sphere, 8)]
    {
        assert!((0..=most).all(|power| reached[&kind].contains(&power)), "{kind:?}: {:?}", reached[&kind]);
    }
}

#[test]
fn a_failure_that_needs_65_edits_shrinks_in_few_replays() {
    let block = |at: i64| Op::from(Block::new([at % 13, 3, at / 13], true));
    let log = (0..200).map(block).chain([redig::log::Probe::new([4, 3, 15]).into()]).collect();
    let shrunk = Shrinker::default()
        .engine(|| capped(|ops| is_past(ops, Kind::Block, 64)))
        .shrink("log", log)
        .unwrap();
    assert_eq!((shrunk.log.len(), shrunk.end), (66, End::Costly));
    assert!(shrunk.replays < 400, "{}", shrunk.replays);
}

#[test]
fn no_generated_write_is_read_as_the_result_of_a_tool() {
    let declared = Engine::reference().declaration().clone().tools(&[ToolKind::new("blast", 2)]);
    let generator = Generator::default().within(&declared).only(&[Kind::Tool, Kind::Write]);
    let logs = Vec::from_iter((0..50).map(|seed| Vec::from_iter(generator.log(seed))));
    let pairs = Vec::from_iter(logs.iter().flat_map(|log| log.windows(2)));
    assert!(pairs.iter().any(|pair| matches!(pair, [Op::Write(_), Op::Tool(_)])));
    assert!(!pairs.iter().any(|pair| matches!(pair, [Op::Tool(_), Op::Write(_)])));
}

/// A burst at the end of i64 has less room than it asks for.
#[test]
fn every_log_with_a_burst_reads_back() {
    let generator =
        Generator::new(Profile::Caps).within(Engine::reference().declaration()).only(&[Kind::Write]);
    for seed in 0..400 {
        let log = Vec::from_iter(generator.clone().ops(30).log(seed));
        assert_eq!(common::parse(common::encode(&log, Encoding::Binary)).len(), log.len(), "{seed}");
    }
}
