//! The mutator of binary logs, and the corpora of the fuzz targets.

mod common;

use std::{collections::BTreeSet, fs, path::PathBuf};

use common::{decoders, encode, parse, root, seeded};
use proptest::prelude::*;
use redig::{
    check::Invariant,
    generate::{Generator, Kind, Mutator, Profile},
    log::{Encoding, Material, Op, Reader},
    replay::Replay,
    report,
    stage::{Declaration, Surface},
};

fn binary(text: &str) -> Vec<u8> {
    encode(&parse(text), Encoding::Binary)
}

#[test]
fn a_long_line_of_mutants_are_all_logs_within_their_size_and_kinds() {
    let kinds = [Kind::Sphere, Kind::Base, Kind::Leaf, Kind::Tile, Kind::Load, Kind::Frame];
    let (mutator, mut family) = (Mutator::new(Generator::default().only(&kinds)), vec![Vec::new()]);
    for seed in 0..3000 {
        let (parent, max_len) = (&family[family.len() - 1], [4096, 4096, 4096, 400][seed % 4]);
        let child = match seed % 5 {
            4 => mutator.cross(parent, &family[seed / 2], max_len, seed as u64),
            _ => mutator.mutate(parent, max_len, seed as u64),
        };
        let ops = parse(&child);
        assert!(child.len() <= max_len && matches!(ops[0], Op::World(_)));
        assert!(ops[1..].iter().all(|op| kinds.contains(&Kind::of(op).unwrap())));
        family.push(child);
    }
    assert!(BTreeSet::from_iter(&family).len() > 2000);
}

#[test]
fn mutants_of_cubes_name_only_their_world_s_materials_and_pass() {
    let (mutator, mut family) = (Mutator::new(Generator::new(Profile::Blocks)), vec![Vec::new()]);
    let mut judged = 0;
    for seed in 0..400 {
        let parent = &family[family.len() - 1];
        let child = match seed % 3 {
            2 => mutator.cross(parent, &family[seed / 2], 8192, seed as u64),
            _ => mutator.mutate(parent, 8192, seed as u64),
        };
        let found = Replay::default().checks(&[Invariant::Faces]).run_ops("mutant", parse(&child)).unwrap();
        assert!(found.passed(), "{}", report::brief(&found));
        judged += usize::from(found.checks[&Invariant::Faces].runs > 0);
        family.push(child);
    }
    assert!(judged > 200, "{judged}");
}

#[test]
fn a_palette_that_is_larger_than_an_input_leaves_room_for_operations() {
    let palette = Vec::from_iter((0..4096).map(|number| Material::new(&format!("game:block_{number}"))));
    let declared = Declaration::default().surface(Surface::Cubes).materials(&palette);
    let (mutator, mut log) = (Mutator::new(Generator::new(Profile::Blocks).within(&declared)), Vec::new());
    let mut named = BTreeSet::new();
    for seed in 0..60 {
        log = mutator.mutate(&log, 4096, seed);
        named.extend(parse(&log).iter().filter_map(|op| op.edit()?.material()));
    }
    assert!(named.len() > 5, "{named:?}");
}

#[test]
fn most_mutants_keep_most_of_their_parent_and_a_seed_decides_which() {
    let parent = Vec::from_iter(Generator::new("borders".parse().unwrap()).ops(30).log(1));
    let (mutator, bytes) = (Mutator::new(Generator::default()), encode(&parent, Encoding::Binary));
    let kept =
        |seed| parse(mutator.mutate(&bytes, 8192, seed)).iter().filter(|op| parent.contains(op)).count();
    assert!((0..100).filter(|seed| kept(*seed) > 15).count() > 60);
    assert_eq!(mutator.mutate(&bytes, 8192, 9), mutator.mutate(&bytes, 8192, 9));
}

#[test]
fn crossover_moves_the_donor_into_the_other_s_world() {
    let first = binary(r#"{"world": {"origin": [1000, 0, 0]}} "cull""#);
    let second = binary(r#"{"world": {"origin": [0, 0, -50]}} {"probe": {"cell": [1, 2, -47]}}"#);
    let child = parse(Mutator::new(Generator::default()).cross(&first, &second, 4096, 0));
    assert!(child.contains(&parse(r#"{"probe": {"cell": [1001, 2, 3]}}"#)[0]), "{child:?}");
}

#[test]
fn claims_and_slow_operations_do_not_survive() {
    let parent = binary(
        r#"{"sphere": {"at": [0, 0, 0], "radius": 190}} {"probe": {"cell": [0, 0, 0]}} {"expect": {"solid": false}}"#,
    );
    for seed in 0..200 {
        let child = parse(Mutator::new(Generator::default()).mutate(&parent, 4096, seed));
        let is_refused =
            |op: &Op| Replay::default().checks(&[]).run_ops("op", [op.clone()]).unwrap().stats.refused > 0;
        let slow = |op: &Op| {
            matches!(op, Op::Sphere(sphere) if (100.0..200.0).contains(&sphere.radius)) && !is_refused(op)
        };
        assert!(!child.iter().any(|op| slow(op) || matches!(op, Op::Expect(_))), "{child:?}");
    }
}

#[test]
fn any_bytes_and_any_room_give_a_log_or_nothing() {
    let (mutator, whole) = (
        Mutator::new(Generator::default()),
        fs::read(root().join("tests/golden/every-operation.redig")).unwrap(),
    );
    proptest!(seeded(300), |(cut in 0..whole.len(), junk: Vec<u8>, max_len in 0..600_usize, seed: u64)| {
        let input = [&whole[..cut], &junk].concat();
        for child in [mutator.mutate(&input, max_len, seed), mutator.cross(&junk, &input, max_len, seed)] {
            prop_assert!(child.len() <= max_len && (!child.is_empty() || max_len < 256));
            prop_assert!(child.is_empty() || decoders::log(&child));
        }
    });
}

fn folder(path: &str) -> Vec<PathBuf> {
    let files = Vec::from_iter(fs::read_dir(root().join(path)).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!files.is_empty(), "{path}");
    files
}

#[test]
fn the_corpus_of_every_target_replays() {
    for target in common::files("fuzz/fuzz_targets", "rs") {
        let name = common::stem(&target);
        let home = if ["text", "binary", "save"].contains(&name) { "fuzz/inputs" } else { "corpora/fuzz" };
        let opened = folder(&format!("{home}/{name}")).into_iter().filter(|path| {
            let bytes = fs::read(path).unwrap();
            match name {
                "text" | "binary" => decoders::log(&bytes),
                "save" => decoders::save(&bytes),
                _ => {
                    let found = Replay::default().run(Reader::open(path).unwrap()).unwrap();
                    assert!(found.passed(), "{}", report::brief(&found));
                    true
                }
            }
        });
        assert!(opened.count() > 0, "no input of {name} gets through its decoder");
    }
}
