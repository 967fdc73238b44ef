//! The diff layer as a library.

mod common;

use std::collections::BTreeSet;

use common::{logs, parse, seeded};
use proptest::{prelude::*, sample::select};
use redig::{
    log::*,
    pipeline::diff::{DiffLayer, LoadError},
    space::{Cell, Chunk, Region},
    stage::Setup,
};

const SAVED: &[u8] = include_bytes!("golden/format-1.diff-layer");

fn layer(header: Header) -> DiffLayer {
    DiffLayer::new(&Setup::new(header).unwrap())
}

fn around(origin: Cell) -> Region {
    Region::from(origin).grown(10, 10)
}

/// The field of the golden log, just before its `reopen`.
fn golden_layer() -> DiffLayer {
    let ops = parse(include_str!("golden/every-operation.jsonl"));
    let Op::World(header) = &ops[0] else { panic!() };
    let mut layer = layer((**header).clone());
    for op in ops.iter().take_while(|op| **op != Op::Reopen) {
        match op {
            Op::Base(base) => drop(layer.set_base(base).unwrap()),
            Op::Limits(limits) => layer.set_limits(*limits).unwrap(),
            _ => op.edit().into_iter().for_each(|edit| drop(layer.apply(edit))),
        }
    }
    layer
}

/// The golden file is what users have stored. It is never regenerated.
#[test]
fn format_1_opens_whole() {
    let (mut stored, mut made) = (DiffLayer::load(SAVED).unwrap(), golden_layer());
    assert_eq!((stored.edits().len(), stored.limits(), stored.version()), (4, made.limits(), 5));
    assert_eq!(made.save(), SAVED);
    let region = around(Cell([9007199254740993, -5, 0]));
    for _ in 0..5 {
        assert_eq!((stored.samples(region), stored.spent()), (made.samples(region), made.spent()));
        assert_eq!(stored.undo(), made.undo());
    }
}

#[test]
fn every_truncation_and_changed_byte_of_a_save_is_refused() {
    for at in 0..SAVED.len() {
        let expected = if at < 8 { LoadError::NotALayer } else { LoadError::Damaged };
        assert_eq!(DiffLayer::load(&SAVED[..at]).unwrap_err(), expected);
        let mut changed = SAVED.to_vec();
        for flip in 1..=255 {
            changed[at] = SAVED[at] ^ flip;
            assert_eq!(DiffLayer::load(&changed).unwrap_err(), expected);
        }
    }
    let mut newer = [&SAVED[..8], &[3, 0, 0, 0]].concat();
    newer.extend(crc32fast::hash(&newer).to_le_bytes());
    assert_eq!(DiffLayer::load(&newer).unwrap_err(), LoadError::Newer(3));
}

#[test]
fn sums_neither_wrap_nor_saturate_and_undo_to_the_last_bit() {
    let (mut layer, centre) = (layer(Header::default()), Cell([0; 3]));
    for _ in 0..5000 {
        layer.apply(Sphere::new(centre).radius(1.5).strength(10_000.0)).unwrap();
    }
    assert_eq!((layer.density(centre), layer.offset(centre)), (50_000_000.5, 50_000_000.0));
    while layer.edits().len() > 1 {
        layer.undo();
    }
    layer.apply(Sphere::new(centre).radius(1.5).strength(-10_000.0)).unwrap();
    assert!(around(centre).cells().all(|sample| layer.offset(sample) == 0.0));
}

#[test]
fn a_saved_base_may_hold_what_leaves_room_for_the_edits_and_no_more() {
    let mut based = layer(Header::default());
    based.set_base(&Base::new([0; 3], [1; 3], vec![1e9])).unwrap();
    let (saved, coded) = (based.save(), |density: i64| postcard::to_stdvec(&(density << 16)).unwrap());
    let at = saved.windows(7).position(|bytes| bytes == coded(1_000_000_000)).unwrap();
    let opened = [1 << 30, (1 << 30) + 1, -(1 << 30) - 1].map(|density| {
        let mut bytes = [&saved[..at], &coded(density), &saved[at + 7..saved.len() - 4]].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        DiffLayer::load(&bytes).map(|layer| layer.density(Cell([0; 3])))
    });
    assert_eq!(opened, [Ok(f64::from(1 << 30)), Err(LoadError::Damaged), Err(LoadError::Damaged)]);
}

#[test]
fn the_memory_that_it_declares_follows_what_stands() {
    let memory = |layer: &mut DiffLayer| redig::stage::Field::memory(layer);
    let (mut layer, carve) = (layer(Header::default()), Sphere::new([4, 4, 4]).radius(1.0).mode(Mode::Union));
    let base = Base::new([1; 3], [1; 3], vec![1.0]);
    assert_eq!(memory(&mut layer), 0);
    layer.apply(carve).unwrap();
    let carved = memory(&mut layer);
    // One tile, and the hundred or so samples that the brush overwrote.
    assert!((4096 + 1600..4096 + 2800).contains(&carved), "{carved}");
    layer.undo();
    assert_eq!(memory(&mut layer), 0);

    layer.set_base(&base).unwrap();
    let based = memory(&mut layer);
    assert!((8192..8400).contains(&based), "{based}");
    for take_back in [
        |layer: &mut DiffLayer| drop(layer.undo()),
        |layer: &mut DiffLayer| redig::stage::Field::clear(layer),
    ] {
        layer.apply(carve).unwrap();
        layer.set_base(&base).unwrap();
        assert_eq!(memory(&mut layer), carved + 4096);
        take_back(&mut layer);
        assert_eq!(memory(&mut layer), based);
    }
}

/// Every kind of edit and `base` on one spot, with an `undo` for every few, and one `clear`.
fn crowded_spot(steps: usize) -> impl Iterator<Item = Op> {
    let mut state = 1_u64;
    let mut below = move |count: i32| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        i32::try_from(state >> 33).unwrap() % count
    };
    (0..steps).map(move |step| {
        let (at, material) = ([(); 3].map(|()| below(3) - 1), if below(2) == 0 { "rock" } else { "sand" });
        let sphere = Sphere::new(at).radius(1.5).strength(f64::from((below(19) - 9).pow(3)));
        let densities = Vec::from_iter((0..8).map(|_| f64::from((below(21) - 10).pow(7)) / 64.0));
        let samples =
            Base::new(at.map(i64::from), [2; 3], densities).material([material; 8].into_iter().collect());
        match below(16) {
            _ if step == steps / 2 => Op::Clear,
            0..3 => Op::Undo,
            3..6 => Op::Base(samples),
            6 => Op::Write(samples),
            7 => Block::of(at.map(i64::from), material).into(),
            8 => sphere.mode(Mode::Union).material(material).into(),
            9 => sphere.mode(Mode::Subtract).into(),
            _ => sphere.into(),
        }
    })
}

fn rock_and_sand() -> DiffLayer {
    layer(Header::default().materials(vec![Material::new("rock"), Material::new("sand")]))
}

fn run(layer: &mut DiffLayer, op: &Op) {
    match op {
        Op::Undo => drop(layer.undo()),
        Op::Clear => drop(layer.clear()),
        Op::Base(base) => drop(layer.set_base(base).unwrap()),
        Op::Write(samples) => drop(layer.write(samples).unwrap()),
        _ => drop(layer.apply(op.edit().unwrap()).unwrap()),
    }
}

/// A loaded layer has had its bases first, and so has only ever laid edits on densities.
#[test]
fn a_base_under_many_edits_gives_what_it_does_before_them() {
    let (mut layer, spot) = (rock_and_sand(), Region::from(Cell([0; 3])).grown(4, 4));
    for (step, op) in crowded_spot(300).chain([const { Op::Undo }; 70]).enumerate() {
        run(&mut layer, &op);
        if step % 5 == 0 {
            let plain = DiffLayer::load(&layer.save()).unwrap();
            assert!(spot.cells().all(|sample| layer.density(sample) == plain.density(sample)), "step {step}");
        }
    }
}

#[test]
fn a_large_layer_that_is_often_reopened_stays_as_one_that_never_is() {
    let (mut plain, spot) = (rock_and_sand(), Region::from(Cell([0; 3])).grown(4, 4));
    // Too many tiles to be reopened whole.
    run(&mut plain, &Op::Base(Base::new([16, 4, 4], [8800, 1, 1], vec![1.0; 8800])));
    let mut reopened = plain.clone();
    for (step, op) in crowded_spot(240).enumerate() {
        for layer in [&mut plain, &mut reopened] {
            layer.set_limits(Limits::default()).unwrap();
            run(layer, &op);
            layer.set_limits(Limits::default().edits(1)).unwrap();
        }
        if step % 7 < 2 {
            redig::stage::Field::reopen(&mut reopened).unwrap();
        }
        let state = |layer: &DiffLayer| (layer.samples(spot), layer.spent(), layer.limits(), layer.version());
        assert!(state(&reopened) == state(&plain), "step {step}");
    }
    assert!(reopened.save() == plain.save());
}

#[test]
fn what_is_spent_follows_edits_undo_and_clear() {
    let mut layer = layer(Header::default());
    let spent = |layer: &DiffLayer| (layer.spent().edits, layer.spent().volume);
    layer.set_limits(Limits::default().edits(3).volume(217.0)).unwrap();
    layer.apply(Cuboid::new([0; 3]).half([1.0; 3])).unwrap();
    layer.apply(Block::new([0; 3], true)).unwrap();
    assert_eq!(
        (spent(&layer), layer.allows(Block::new([0; 3], true))),
        ((2, 217.0), Err(Refusal::VolumeLimit))
    );
    layer.undo();
    assert_eq!(spent(&layer), (1, 216.0));
    layer.clear();
    assert_eq!(spent(&layer), (0, 0.0));
    assert_eq!(layer.set_limits(Limits::default().radius(f64::NAN)), Err(Refusal::Invalid));
}

#[test]
fn noise_is_bounded_seeded_and_has_hills_and_caves() {
    let region = Region::new([-40, -30, -40], [40, 20, 40]);
    let read = |terrain, seed| layer(Header::default().terrain(terrain).seed(seed)).samples(region).unwrap();
    let (hills, caves) = (read(Terrain::Hills, 1), read(Terrain::Caves, 1));
    assert!(hills.values().iter().chain(caves.values()).all(|density| density.abs() <= 8.0));
    assert_ne!(hills, read(Terrain::Hills, 2));
    let solid = |samples: &redig::stage::Samples, y| {
        let level = Region::new([-40, y, -40], [40, y, 40]);
        level.cells().filter(|sample| samples.get(*sample).unwrap() > 0.0).count() * 100 / (81 * 81)
    };
    assert_eq!([solid(&hills, 9), solid(&hills, -9)], [0, 100]);
    assert!((5..95).contains(&solid(&hills, 0)) && (50..95).contains(&solid(&caves, -20)));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn asking_agrees_with_applying_and_spends_nothing(
        (header, edits) in logs::edits(),
        limits in (0..6_u64, select(vec![0.0, 2.0]), select(vec![0.0, 100.0, 900.0])),
    ) {
        let mut layer = layer(header);
        layer.set_limits(Limits::default().edits(limits.0).radius(limits.1).volume(limits.2)).unwrap();
        for edit in edits {
            let (before, allowed) = (layer.save(), layer.allows(edit));
            prop_assert_eq!(&layer.save(), &before);
            prop_assert_eq!(layer.apply(edit).map(drop), allowed);
            prop_assert_eq!(layer.save() == before, allowed.is_err());
        }
    }

    #[test]
    fn the_spent_volume_does_not_depend_on_order((header, edits) in logs::edits()) {
        let (mut forwards, mut backwards) = (layer(header.clone()), layer(header));
        edits.iter().zip(edits.iter().rev()).for_each(|(first, last)| drop((forwards.apply(*first), backwards.apply(*last))));
        prop_assert_eq!(forwards.spent(), backwards.spent());
    }

    #[test]
    fn a_chunk_s_own_edits_give_its_samples((header, edits) in logs::edits()) {
        let mut edited = layer(header.clone());
        edits.iter().for_each(|edit| drop(edited.apply(*edit)));
        for chunk in edited.edited_chunks().step_by(3).take(8) {
            let mut alone = layer(header.clone());
            edited.edits_in(chunk).for_each(|edit| drop(alone.apply(*edit)));
            prop_assert_eq!(alone.snapshot(chunk).samples(), edited.snapshot(chunk).samples());
        }
    }

    #[test]
    fn snapshots_never_change_and_only_affected_chunks_do((header, edits) in logs::edits(), undo in any::<bool>()) {
        let mut layer = layer(header.clone());
        let chunks: Vec<_> = Setup::new(header.clone()).unwrap().grid().chunks(around(header.origin)).step_by(3).take(40).collect();
        let (last, earlier) = edits.split_last().unwrap();
        earlier.iter().for_each(|edit| drop(layer.apply(*edit)));
        let (version, snapshots) = (layer.version(), chunks.iter().map(|chunk| layer.snapshot(*chunk)).collect::<Vec<_>>());
        let before: Vec<_> = snapshots.iter().map(|snapshot| snapshot.samples()).collect();
        let affected = if undo { layer.undo() } else { layer.apply(*last).ok() };
        prop_assert_eq!(layer.version() > version, affected.is_some());
        for ((chunk, snapshot), before) in chunks.iter().zip(snapshots).zip(before) {
            prop_assert_eq!((snapshot.samples(), snapshot.version()), (before.clone(), version));
            prop_assert!(layer.snapshot(*chunk).samples() == before || affected.as_ref().unwrap().contains(chunk));
        }
    }

    #[test]
    fn range_queries_equal_a_scan(
        cells in prop::collection::vec(logs::three(-40..40_i64), 0..8),
        ends in prop::collection::vec(logs::three(prop_oneof![4 => -4..4_i64, 1 => select(vec![i64::MIN, i64::MAX])]), 40),
    ) {
        let mut layer = layer(Header::default());
        let mut affected: Vec<_> = cells.iter().map(|cell| layer.apply(Block::new(*cell, true)).unwrap()).collect();
        prop_assert_eq!(layer.undo(), affected.pop());
        let edited: BTreeSet<Chunk> = affected.concat().into_iter().collect();
        prop_assert!(layer.edited_chunks().eq(edited.iter().copied()) && layer.edited_chunks().len() == edited.len());
        for (a, b) in ends.iter().zip(&ends[1..]) {
            prop_assert_eq!(layer.is_edited(Chunk(*a)), edited.contains(&Chunk(*a)));
            for range in [Region::new(*a, *b), Region::from(Cell(*a)).hull(&Cell(*b).into())] {
                prop_assert_eq!(layer.any_edited(Chunk(range.min.0), Chunk(range.max.0)), edited.iter().any(|chunk| range.contains(Cell(chunk.0))));
            }
        }
        prop_assert_eq!(layer.clear(), Vec::from_iter(edited));
    }
}

#[test]
fn a_stranger_s_layer_can_be_refused_for_its_size_before_any_edit_is_applied() {
    let mut layer = DiffLayer::new(&Setup::default());
    (0..2).for_each(|x| _ = layer.apply(Block::new([x, 0, 0], true)).unwrap());
    assert_eq!(DiffLayer::load_at_most(&layer.save(), 53).err(), Some(LoadError::TooLarge(53)));
    assert_eq!(DiffLayer::load_at_most(&layer.save(), 54).unwrap().edits().len(), 2);
}
