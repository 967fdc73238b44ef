//! Materials and runs in both encodings, and what is said of a bad list or name.

mod common;

use common::{encode, parse, print, root, seeded};
use proptest::prelude::*;
use redig::{
    Replay,
    log::*,
    pipeline::diff::DiffLayer,
    report,
    space::{Chunk, Region},
    stage::Setup,
};

const TEXT: &str = include_str!("golden/cubes.jsonl");
const BINARY: &[u8] = include_bytes!("golden/cubes.redig");
const WORLD: &str = r#"{"world": {"surface": "cubes", "materials": [{"name": "stone"}, {"name": "glass"}]}}"#;

fn error(log: &str) -> String {
    let mut records = Reader::new(log.as_bytes(), "log");
    records.find_map(Result::err).unwrap_or_else(|| panic!("{log} was read")).to_string()
}

/// The golden files are what users have stored. They are never regenerated.
#[test]
fn a_world_of_cubes_reads_writes_and_replays_as_stored() {
    assert_eq!(print(&parse(TEXT)), TEXT);
    assert_eq!(print(&parse(BINARY)), TEXT);
    assert_eq!(encode(&parse(TEXT), Encoding::Binary), BINARY);
    let log = Reader::open(root().join("tests/golden/cubes.jsonl")).unwrap();
    assert_eq!(
        report::snapshot(&Replay::default().checks(&[]), log).unwrap(),
        include_str!("golden/cubes.snapshot")
    );
    common::holds(TEXT);
}

#[test]
fn what_is_left_out_has_its_default() {
    for (short, long) in [
        (
            r#"{"block": {"cell": [0, 0, 0], "material": "glass"}}"#,
            r#"{"block": {"cell": [0, 0, 0], "solid": true, "material": "glass"}}"#,
        ),
        (
            r#"{"block": {"cell": [0, 0, 0], "material": "air"}}"#,
            r#"{"block": {"cell": [0, 0, 0], "solid": false, "material": "air"}}"#,
        ),
        (
            r#"{"write": {"min": [0, 0, 0], "size": [3, 1, 1], "material": [[2, "glass"], "air"]}}"#,
            r#"{"write": {"min": [0, 0, 0], "size": [3, 1, 1], "material": ["glass", "glass", "air"], "density": [8, 8, -8]}}"#,
        ),
        (
            r#"{"base": {"min": [0, 0, 0], "size": [3, 1, 1], "density": [1, [2, -0.5]]}}"#,
            r#"{"base": {"min": [0, 0, 0], "size": [3, 1, 1], "density": [1, -0.5, -0.5]}}"#,
        ),
    ] {
        assert_eq!(parse(format!("{WORLD} {short}")), parse(format!("{WORLD} {long}")));
    }
    let spelt = r#"{"world": {"materials": [{"name": "a", "opaque": true, "pickable": true, "cube": true, "moves": false}]}}"#;
    assert_eq!(parse(r#"{"world": {"materials": [{"name": "a"}]}}"#), parse(spelt));
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let list = |fields: &str| format!(r#"{{"write": {{"min": [0, 0, 0], "size": [2, 1, 1], {fields}}}}}"#);
    for (line, cause) in [
        (r#"{"block": {"cell": [0, 0, 0], "material": "glas"}}"#.to_owned(), "unknown material `glas`"),
        (r#"{"block": {"cell": [0, 0, 0], "material": "glas"}}"#.to_owned(), "did you mean `glass`"),
        (r#"{"block": {"cell": [0, 0, 0], "material": "Glass"}}"#.to_owned(), "unknown material `Glass`"),
        (r#"{"block": {"cell": [0, 0, 0]}}"#.to_owned(), "`solid`"),
        (r#"{"block": {"cell": [0, 0, 0], "solid": false, "material": "glass"}}"#.to_owned(), "contradicts"),
        (r#"{"block": {"cell": [0, 0, 0], "solid": true, "material": "air"}}"#.to_owned(), "contradicts"),
        (
            r#"{"fill": {"min": [0, 0, 0], "max": [0, 0, 0], "material": "mud"}}"#.to_owned(),
            "unknown material `mud`",
        ),
        (
            r#"{"sphere": {"at": [0, 0, 0], "mode": "paint", "material": "air"}}"#.to_owned(),
            "cannot use the material `air`",
        ),
        (
            r#"{"box": {"at": [0, 0, 0], "mode": "union", "material": "air"}}"#.to_owned(),
            "cannot use the material `air`",
        ),
        (
            r#"{"probe": {"cell": [0, 0, 0]}} {"expect": {"material": "mud"}}"#.to_owned(),
            "unknown material `mud`",
        ),
        (list(r#""material": ["stone", "mud"]"#), "unknown material `mud`"),
        (list(r#""material": ["stone"]"#), "needs 2 materials, and the list has 1"),
        (list(r#""material": [[3, "stone"]]"#), "needs 2 materials, and the list has 3"),
        (list(r#""material": [[2, "stone"]], "density": [1]"#), "needs 2 densities, and the list has 1"),
        (list(r#""material": ["stone", "air"], "density": [1, 1]"#), "sample 1 has the density 1"),
        (list(r#""material": [[0, "stone"], [2, "stone"]]"#), "a count of 1 or more"),
        (list(r#""density": [[2, 1, 1]]"#), "a run is [count, value]"),
        (list(r#""density": [[4000000000, 1], [4000000000, 1]]"#), "this one has 8000000000"),
        (r#"{"write": {"min": [0, 0, 0], "size": [2, 1, 1]}}"#.to_owned(), "`density`, or `material`"),
    ] {
        let error = error(&format!("{WORLD}\n\"settle\"\n{line}\n"));
        assert!(error.starts_with("log:3") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_bad_palette_is_named_with_its_cause() {
    let world = |names: &[String]| {
        let materials = Vec::from_iter(names.iter().map(|name| format!(r#"{{"name": "{name}"}}"#)));
        format!("# a comment\n{{\"world\": {{\"materials\": [{}]}}}}\n", materials.join(", "))
    };
    let many = Vec::from_iter((0..32_768).map(|number| format!("m{number}")));
    for (names, cause) in [
        (vec![], "`materials` is empty"),
        (vec!["a".to_owned(), "b".to_owned(), "a".to_owned()], "`a` is repeated"),
        (vec!["air".to_owned()], "is built in"),
        (vec![String::new()], "1 to 120 bytes"),
        (vec!["x".repeat(121)], "1 to 120 bytes"),
        (vec![r"a\u001b[0m".to_owned()], "no control character"),
        (many.clone(), "has 32768 entries, and the limit is 32767"),
    ] {
        let error = error(&world(&names));
        assert!(error.starts_with("log:2") && error.contains(cause) && !error.contains('\x1b'), "{error}");
    }
    let last = r#"{"block": {"cell": [0, 5, 0], "material": "m32767"}} "reopen"
        {"probe": {"cell": [0, 5, 0]}} {"expect": {"material": "m32767"}}"#;
    common::holds(&(world(&many[1..]) + last));
}

#[test]
fn an_answer_that_the_world_never_gives_is_an_error() {
    let ray = r#"{"ray": {"from": [0, 5, 0], "dir": [0, -1, 0]}}"#;
    assert!(error(&format!(r#"{ray} {{"expect": {{"material": "stone"}}}}"#)).contains("answers have no `"));
    let smooth = r#"{"world": {"surface": "smooth"}}"#;
    assert!(error(&format!(r#"{smooth} {ray} {{"saw": {{"cell": [0, 0, 0]}}}}"#)).contains("\"cubes\""));
}

#[test]
fn caves_in_four_layers_take_under_300_kb() {
    let names = ["grass", "dirt", "stone", "basalt"];
    let world = Header::default().surface(WorldSurface::Cubes).materials(names.map(Material::new).to_vec());
    for seed in 0..4 {
        let setup = Setup::new(world.clone().terrain(Terrain::Caves).seed(seed)).unwrap();
        let caves = DiffLayer::new(&setup);
        let mut ops = vec![world.clone().terrain(Terrain::Empty).into()];
        for chunk in Region::new([-3, -3, -2], [2, 0, 2]).cells() {
            let cells = setup.grid().cells(Chunk(chunk.0));
            let layer = |y: i64| names[[0, -4, -20].iter().filter(|top| y < **top).count()];
            let material =
                cells.cells().map(|cell| if caves.density(cell) > 0.0 { layer(cell.0[1]) } else { AIR });
            ops.push(Op::Base(Base::of_materials(cells.min, [16; 3], material.collect())));
        }
        assert_eq!(ops.len(), 121);
        let [text, binary] = [Encoding::Text, Encoding::Binary].map(|encoding| encode(&ops, encoding));
        println!("text {}, binary {}", text.len(), binary.len());
        assert!(binary.len() < 300_000, "{}", binary.len());
        // Text spells out a name for each run. As plain lists, the names alone would take 3.4 MB or more.
        assert!(text.len() < 120 * 4096 * r#""air", "#.len() / 5, "{}", text.len());
        assert!(parse(text) == ops && parse(binary) == ops);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_runs_survive_both_encodings(
        runs in prop::collection::vec((1..40_usize, prop::sample::select(vec![8.0, -8.0, 0.0, -0.0, 0.3, f64::INFINITY]), 0..3_usize), 1..12),
        has_materials: bool,
    ) {
        let samples = Vec::from_iter(runs.iter().flat_map(|&(count, density, name)| {
            std::iter::repeat_n((density, ["stone", "glass", if density > 0.0 { "stone" } else { AIR }][name]), count)
        }));
        let mut base = Base::new([0; 3], [samples.len() as i64, 1, 1], samples.iter().map(|sample| sample.0).collect());
        base.material = has_materials.then(|| samples.iter().map(|sample| sample.1).collect());
        let ops = [parse(WORLD), vec![Op::Write(base.clone()), Op::Base(base)]].concat();
        for encoding in [Encoding::Text, Encoding::Binary] {
            prop_assert_eq!(&parse(encode(&ops, encoding)), &ops);
        }
    }
}

#[test]
fn an_error_within_a_list_names_the_line_of_its_item() {
    let error = |log: &str| Reader::new(log.as_bytes(), "log").find_map(Result::err).unwrap();
    let write =
        |list: &str| format!(r#"{{"write": {{"min": [0, 0, 0], "size": [3, 1, 1], "material": {list}}}}}"#);
    let repeated =
        "{\"world\": {\"materials\": [\n{\"name\": \"a\"},\n{\"name\": \"b\"},\n{\"name\": \"a\"}]}}";
    assert_eq!(error(repeated).line(), Some(4));
    assert_eq!(error(&write("[\n\"stone\",\n[2, \"granite\"]]")).line(), Some(3));
    assert!(error(&write(r#"[["stone", 3]]"#)).message().contains("a run is [count, value]"));
}
