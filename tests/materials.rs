//! Materials in the diff layer, `write`, and the density between samples.

mod common;

use common::{holds, parse, seeded};
use proptest::prelude::*;
use redig::{
    Engine,
    generate::{Generator, Profile},
    log::{Block, Kind, Op},
    pipeline::diff::DiffLayer,
    space::Region,
    stage::Setup,
};

const SAVED: &[u8] = include_bytes!("golden/format-2.diff-layer");

/// Runs a log's edits, and calls `each` with the layer before and after each that is accepted.
fn layer(ops: &[Op], mut each: impl FnMut(&DiffLayer, &DiffLayer)) -> DiffLayer {
    let Op::World(header) = &ops[0] else { panic!() };
    let mut layer = DiffLayer::new(&Setup::new((**header).clone()).unwrap());
    for op in ops {
        let before = DiffLayer::load(&layer.save()).unwrap();
        let is_edit = match op {
            Op::Base(base) => layer.set_base(base).map(|_| false),
            Op::Write(samples) => layer.write(samples).map(|_| true),
            _ => op.edit().map_or(Ok(false), |edit| layer.apply(edit).map(|_| true)),
        };
        if is_edit == Ok(true) {
            each(&before, &layer);
        }
    }
    layer
}

/// Both kinds of surface hold a log whose `expect` lines are the test.
fn holds_in_both(log: &str) {
    for surface in ["smooth", "cubes"] {
        let materials = r#"[{"name": "stone"}, {"name": "dirt"}, {"name": "gold"}]"#;
        holds(&format!(r#"{{"world": {{"surface": "{surface}", "materials": {materials}}}}} {log}"#));
    }
}

/// The golden file is what users have stored. It is never regenerated.
#[test]
fn format_2_opens_whole() {
    let mut made = layer(&parse(include_str!("golden/cubes.jsonl")), |_, _| {});
    let mut stored = DiffLayer::load(SAVED).unwrap();
    assert_eq!((made.save(), SAVED[8]), (SAVED.to_vec(), 2));
    let region = Region::new([-8; 3], [8; 3]);
    let mut undone = 0;
    while stored.samples(region) == made.samples(region) && stored.undo().and(made.undo()).is_some() {
        undone += 1;
    }
    assert_eq!((undone, stored.samples(region)), (7, made.samples(region)));
}

#[test]
fn a_layer_is_saved_in_format_1_unless_it_needs_more() {
    let format = |log: &str| layer(&parse(format!(r#"{{"world": {{}}}} {log}"#)), |_, _| {}).save()[8];
    assert_eq!(format(r#"{"block": {"cell": [0, 0, 0], "solid": true}} {"sphere": {"at": [0, 0, 0]}}"#), 1);
    assert_eq!(format(r#"{"fill": {"min": [0, 0, 0], "max": [1, 1, 1]}}"#), 2);
    assert_eq!(format(r#"{"write": {"min": [0, 0, 0], "size": [1, 1, 1], "density": [1]}}"#), 2);
    assert_eq!(format(r#"{"sphere": {"at": [0, 0, 0], "mode": "paint"}}"#), 2);
}

#[test]
fn a_material_that_the_world_lacks_is_refused_by_the_layer() {
    assert!(DiffLayer::new(&Setup::default()).apply(Block::of([0; 3], "mud")).is_err());
}

#[test]
fn paint_changes_no_density_and_digging_no_material() {
    holds_in_both(
        r#"{"probe": {"cell": [0, 0, 0]}} {"expect": {"material": "stone"}}
        {"sphere": {"at": [0, 0, 0], "radius": 2, "mode": "paint", "material": "gold"}}
        {"probe": {"cell": [1, 0, 0]}} {"expect": {"material": "gold", "density": 0.5, "offset": 0, "within": 0}}
        {"probe": {"cell": [2, 0, 0]}} {"expect": {"material": "stone"}}
        {"probe": {"cell": [0, 1, 0]}} {"expect": {"material": "air", "solid": false}}
        {"block": {"cell": [0, -1, 0], "material": "air"}}
        {"sphere": {"at": [0, 0, 0], "radius": 9, "strength": 20}}
        {"probe": {"cell": [0, 1, 0]}} {"expect": {"material": "gold"}}
        {"probe": {"cell": [0, -1, 0]}} {"expect": {"material": "gold"}}
        {"box": {"at": [0, 0, 0], "half": [0.5, 0.5, 0.5], "mode": "union"}}
        {"probe": {"cell": [0, 0, 0]}} {"expect": {"material": "stone"}}
        {"probe": {"cell": [1, 0, 0]}} {"expect": {"material": "gold"}}"#,
    );
}

#[test]
fn a_fill_and_a_write_are_one_edit_each_and_a_base_lies_under_them() {
    holds_in_both(
        r#"{"limits": {"edits": 2}}
        {"fill": {"min": [-1, 3, 0], "max": [1, 4, 0], "material": "dirt"}}
        {"write": {"min": [0, 3, 0], "size": [2, 2, 1], "material": ["gold", "air", "air", "stone"]}}
        {"block": {"cell": [9, 9, 9], "solid": true}} {"expect": {"refused": "edit_limit"}}
        {"base": {"min": [0, 3, 0], "size": [3, 1, 1], "material": [[3, "stone"]]}} "reopen"
        {"probe": {"cell": [0, 3, 0]}} {"expect": {"material": "gold", "density": 8}}
        {"probe": {"cell": [1, 3, 0]}} {"expect": {"material": "air", "density": -8, "offset": -16}}
        {"probe": {"cell": [1, 4, 0]}} {"expect": {"material": "stone"}}
        {"probe": {"cell": [2, 3, 0]}} {"expect": {"material": "stone"}}
        "undo" {"probe": {"cell": [1, 3, 0]}} {"expect": {"material": "dirt"}}
        "undo" {"probe": {"cell": [1, 3, 0]}} {"expect": {"material": "stone"}}
        {"probe": {"cell": [1, 4, 0]}} {"expect": {"material": "air"}}"#,
    );
}

#[test]
fn between_samples_formulas_hold_and_samples_are_interpolated() {
    // fall(0.25) is 0.84375. The block's corner has a weight of 0.75 · 0.5 · 1, and the terrain there is -4.
    holds(
        r#"{"evaluate": {"at": [0.3, 0.125, -7.7]}} {"expect": {"density": 0.375, "offset": 0, "solid": true, "within": 0}}
        {"sphere": {"at": [20.5, 0.5, 0.5], "radius": 1}}
        {"evaluate": {"at": [20.75, 0.5, 0.5]}} {"expect": {"density": -8.4375, "offset": -8.4375, "within": 0.001}}
        {"block": {"cell": [0, 4, 0], "solid": true}}
        {"evaluate": {"at": [0.25, 4.5, 0]}} {"expect": {"density": 0.5, "offset": 4.5, "within": 0}}
        {"evaluate": {"at": [0, "nan", 0]}} {"expect": {"refused": "invalid"}}
        {"evaluate": {"at": [9223372036854775800, 0, 0]}} {"expect": {"refused": "out_of_world"}}"#,
    );
    holds(
        r#"{"world": {"surface": "cubes"}} {"block": {"cell": [-1, 4, 0], "solid": true}}
        {"evaluate": {"at": [-0.001, 4.999, 0]}} {"expect": {"density": 8, "within": 0}}
        {"evaluate": {"at": [0, 4.5, 0]}} {"expect": {"density": -3.5, "within": 0}}"#,
    );
}

#[test]
fn a_smooth_surface_has_the_material_of_its_solid_side() {
    holds(
        r#"{"world": {"materials": [{"name": "stone"}, {"name": "gold"}]}}
        {"box": {"at": [4, 0, 4], "half": [2.5, 0.5, 2.5], "mode": "paint", "material": "gold"}} "settle"
        {"ray": {"from": [4.2, 9, 4.3], "dir": [0, -1, 0]}} {"expect": {"distance": 8.5, "material": "gold"}}
        {"ray": {"from": [7.2, 9, 4.3], "dir": [0, -1, 0]}} {"expect": {"distance": 8.5, "material": "stone"}}"#,
    );
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_saved_layer_undoes_each_edit_to_the_samples_before_it(seed: u64) {
        let kinds = [Kind::Sphere, Kind::Capsule, Kind::Block, Kind::Fill, Kind::Write, Kind::Base];
        let ops = Vec::from_iter(Generator::new(Profile::Blocks).only(&kinds).ops(12).log(seed));
        let Op::World(header) = &ops[0] else { panic!() };
        let region = Region::from(header.origin).grown(10, 10);
        layer(&ops, |before, after| {
            let mut opened = DiffLayer::load(&after.save()).unwrap();
            assert!(opened.samples(region) == after.samples(region));
            opened.undo().unwrap();
            assert!(opened.samples(region) == before.samples(region));
        });
    }

    #[test]
    fn at_a_sample_evaluate_is_a_probe(seed: u64) {
        let ops = Vec::from_iter(Generator::new(Profile::Borders).within(Engine::reference().declaration()).ops(12).log(seed));
        let (Op::World(header), layer) = (&ops[0], layer(&ops, |_, _| {})) else { panic!() };
        for cell in Region::from(header.origin).grown(4, 4).cells().step_by(5) {
            let between = layer.evaluate(cell.into()).unwrap();
            prop_assert_eq!((between.density, between.offset), (layer.density(cell), layer.offset(cell)));
        }
    }
}

#[test]
fn digests_and_snapshots_go_by_the_names_of_materials() {
    let results = |palette: [&str; 3], placed: &str| {
        let materials = palette.map(|name| format!(r#"{{"name": "{name}"}}"#)).join(", ");
        let log = format!(
            r#"{{"world": {{"surface": "cubes", "materials": [{materials}]}}}}
            {{"block": {{"cell": [0, 1, 0], "material": "{placed}"}}}}"#
        );
        let snapshot = redig::report::snapshot(
            &redig::Replay::default(),
            redig::log::Reader::new(log.as_bytes(), "log"),
        );
        (common::passing(&log).digests.unwrap(), snapshot.unwrap())
    };
    let (digests, snapshot) = results(["stone", "dirt", "sand"], "dirt");
    assert_eq!(results(["stone", "sand", "dirt"], "dirt"), (digests, snapshot.clone()));
    for (other, text) in
        [results(["stone", "gold", "sand"], "gold"), results(["sand", "dirt", "stone"], "dirt")]
    {
        assert!(other.field != digests.field && other.mesh != digests.mesh && text != snapshot);
    }
}
