//! `redig init` and `redig doctor`.
#![cfg(unix)]

mod common;

use std::fs;

use common::{folder, redig, run};
use tempfile::TempDir;

/// What `init` writes, with some of its text replaced.
fn adapter(language: &str, changes: &[(&str, &str)]) -> TempDir {
    let place = folder(&[]);
    let written = run(&place, &format!("init {language}")).out;
    let path = place.path().join(written.lines().next().unwrap().strip_prefix("wrote ").unwrap());
    let change = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    };
    fs::write(&path, changes.iter().fold(fs::read_to_string(&path).unwrap(), change)).unwrap();
    place
}

#[track_caller]
fn passes_until_it_draws_no_glass(language: &str, bug: (&str, &str)) {
    let place = adapter(language, &[]);
    let doctor = run(&place, "doctor");
    assert!(
        doctor.status == 0 && doctor.out.contains("`ray` enables picking"),
        "{}{}",
        doctor.out,
        doctor.err
    );
    let summary = run(&place, "fuzz --seed=1 --runs=4 --ops=20 --json").json().remove(0);
    assert!(summary["verdict"] == "pass" && summary["checks"]["faces"] != 0, "{summary}");

    let summary =
        run(adapter(language, &[bug]), "fuzz --seed=1 --ops=20 --checks=faces --json").json().remove(0);
    assert_eq!(summary["findings"][0]["code"], "faces.missing", "{summary}");
}

#[test]
#[ignore = "needs Python"]
fn the_python_adapter() {
    passes_until_it_draws_no_glass("python", (r#"if material != "air""#, r#"if material == "stone""#));
}

#[test]
#[ignore = "needs Node"]
fn the_javascript_adapter() {
    passes_until_it_draws_no_glass("javascript", (r#"material === "air""#, r#"material !== "stone""#));
}

#[test]
#[ignore = "needs a C++ compiler and nlohmann/json"]
fn the_cpp_adapter() {
    passes_until_it_draws_no_glass("cpp", (r#"material != "air""#, r#"material == "stone""#));
}

#[test]
#[ignore = "builds a crate"]
fn the_rust_adapter() {
    passes_until_it_draws_no_glass("rust", (r#"*material != "air""#, r#"*material == "stone""#));
}

#[test]
fn init_replaces_nothing() {
    let place = folder(&[("redig.toml", "mine")]);
    let ended = run(&place, "init python");
    assert!(ended.status == 2 && ended.err.contains("redig.toml already exists"), "{}", ended.err);
    assert_eq!(fs::read_dir(place.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(place.path().join("redig.toml")).unwrap(), "mine");
}

#[test]
#[ignore = "needs Python"]
fn the_doctor_names_each_common_mistake() {
    let read = "game.get_block(cell)) for cell in each(region)";
    let position = "[x - origin[0], y - origin[1], z - origin[2]]";
    let ray = |answer: &str| {
        let case = format!(
            "        case {{\"ray\": ray}}:\n            return {answer}\n        case {{\"settle\": _}}:"
        );
        [
            (r#"        case {"settle": _}:"#.to_owned(), case),
            (r#""unload"]"#.to_owned(), r#""unload", "ray"]"#.to_owned()),
        ]
    };
    let one = |old: &str, new: &str| vec![(old.to_owned(), new.to_owned())];
    for (changes, cause) in [
        (
            one(read, "game.get_block(cell)) for cell in sorted(each(region))"),
            "lists z fastest, then y, then x",
        ),
        (one(read, "game.get_block((x, z, y))) for x, y, z in each(region)"), "`whole.read`"),
        (one(read, "game.get_block((x + 1, y, z))) for x, y, z in each(region)"), "off by one cell"),
        (one("game.set_block((x, y, z),", "game.set_block((x, z, y),"), "axes are in the order x, z, y"),
        (one("game.set_block((x, y, z),", "game.set_block((x, y, -z),"), "z axis is mirrored"),
        (one("(high + pad) // size + 1)", "(high + pad) // size + (size > 1))"), "`max` is inclusive"),
        (one("cell[0] // CHUNK, cell[1]", "int(cell[0] / CHUNK), cell[1]"), "WRONG  block"),
        (one("self.loaded.add(chunk)", "pass"), "returns only null"),
        (one("(0, 1, 2, 0, 2, 3)", "(0, 2, 1, 0, 3, 2)"), "winds its triangles clockwise"),
        (
            one("(0, 1, 2, 0, 2, 3)", "(0, 1, 2, 3, 2, 0)"),
            "winds 6 of the test shape's 12 triangles clockwise",
        ),
        (one("(0, 1, 2, 0, 2, 3)", "(1, 2, 3, 1, 3, 4)"), "zero-based index into this mesh's vertices"),
        (
            one(position, "[x - origin[0] - 0.5, y - origin[1] - 0.5, z - origin[2] - 0.5]"),
            "off by half a cell",
        ),
        (one(position, "[x, y, z]"), "in world coordinates"),
        (
            one(position, "[x % CHUNK - origin[0], y - origin[1], z % CHUNK - origin[2]]"),
            "relative to the chunk twice",
        ),
        (
            one("if chunk in self.loaded else None", r#"if chunk in self.loaded else "air""#),
            "It must return null",
        ),
        (
            one(r#".get(cell, "air")"#, r#".get(cell, "stone" if cell[1] < 0 else "air")"#),
            "terrain is `empty`",
        ),
        (one(position, "[x - origin[0], z - origin[2], y - origin[1]]"), "axes are in the order x, z, y"),
        (one(r#""origin": origin"#, r#""origin": chunk"#), "`origin` in chunk coordinates"),
        (ray(r#"{"hit": True, "distance": 1}"#).to_vec(), "measures `distance` in multiples of `dir`"),
        (ray(r#"{"hit": True, "distance": 2.5}"#).to_vec(), "hit is off by half a cell"),
        (one("flush=True)", "flush=True) if 'whole.read' not in line else 1 / 0"), "ZeroDivisionError"),
    ] {
        let changes = Vec::from_iter(changes.iter().map(|(old, new)| (&**old, &**new)));
        let ended = run(adapter("python", &changes), "doctor");
        assert!(ended.status == 1 && ended.out.contains(cause), "{changes:?}:\n{}{}", ended.out, ended.err);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_doctor_digs_into_an_engine_s_own_terrain_and_passes_no_silent_ray() {
    let changes = [
        (r#""terrains": ["empty"]"#, r#""terrains": ["own"]"#),
        ("[x - origin[0],", "[x - origin[0] - 0.5,"),
    ];
    assert!(run(adapter("python", &changes), "doctor").out.contains("off by half a cell"));
    let silent = run(adapter("python", &[(r#""unload"]"#, r#""unload", "ray"]"#)]), "doctor").out;
    assert!(silent.contains("?      ray: not checked"), "{silent}");
}

fn doctor(engine: &str) -> common::Run {
    let engine = format!("--engine={}", engine.replace("REDIG", env!("CARGO_BIN_EXE_redig")));
    redig(common::root(), &["doctor", &engine], b"")
}

#[test]
fn the_doctor_passes_the_reference_and_tries_each_operation() {
    for engine in ["REDIG serve", "REDIG serve --whole"] {
        let ended = doctor(engine);
        let tried = ended.out.lines().filter(|line| line.starts_with(['o', '?'])).count();
        assert!(ended.status == 0 && tried == redig::log::Kind::ALL.len() - 2, "{}{}", ended.out, ended.err);
    }
    let ended = doctor("REDIG serve --fault mesh-inside-out");
    assert!(
        ended.status == 1 && ended.out.contains("`mesher.mesh` winds its triangles clockwise"),
        "{}",
        ended.out
    );
    assert!(run(folder(&[]), "doctor").err.contains("there is no engine to test"));
}

#[test]
#[ignore = "needs Python and Node"]
fn the_doctor_passes_right_engines() {
    for (engine, advice) in [
        ("python3 examples/python/blocks/serve.py", "`fades`"),
        ("python3 examples/python/picker.py", "`picker.unproject` enables picking"),
        ("python3 tests/engines/whole.py", "`whole.read` enables"),
        ("python3 tests/engines/nets.py low", ""),
        ("python3 tests/engines/cube_field.py field", ""),
        ("node tests/engines/cube_game.mjs", ""),
        ("node tests/engines/smooth_game.mjs levels nets own", ""),
        ("node tests/engines/unseeded/block_game/engine.mjs", ""),
        ("node tests/engines/unseeded/digging_game/engine.mjs", ""),
        ("node tests/engines/unseeded/open_world/engine.mjs", ""),
    ] {
        let ended = doctor(engine);
        assert!(ended.status == 0 && ended.out.contains(advice), "{engine}:\n{}{}", ended.out, ended.err);
    }
}
