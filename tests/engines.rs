//! Engines that were written from the docs alone, in `tests/engines/`, and the block game of the guide: the right ones pass, and the wrong ones fail.

mod common;

use common::{folder, redig, root};
use serde_json::Value;

/// `PYTHON` names an interpreter that has scikit-image.
fn campaign(engine: &str, flags: &str) -> Value {
    let python = std::env::var("PYTHON").unwrap_or("python3".to_owned());
    let program = if engine.contains(".mjs") { "node" } else { &python };
    let engine = format!("{program} {}/tests/engines/{engine}", root().display());
    let args = ["fuzz", "--seed=1", "--json", "--timeout=120", "--engine", &engine];
    let run = redig(folder(&[]).path(), &Vec::from_iter(args.into_iter().chain(flags.split(' '))), b"");
    assert!(run.status < 2, "{engine}: {}", run.err);
    run.json().remove(0)
}

#[track_caller]
fn passes(engine: &str, flags: &str, checks: &[&str]) {
    let summary = campaign(engine, flags);
    assert_eq!(summary["verdict"], "pass", "{engine}: {}", summary["findings"]);
    assert!(checks.iter().all(|check| summary["checks"][check].as_u64() > Some(0)), "{}", summary["checks"]);
}

#[track_caller]
fn fails(engine: &str, flags: &str, invariant: &str) {
    assert_eq!(campaign(engine, flags)["findings"][0]["invariant"], invariant, "{engine}");
}

#[test]
#[ignore = "needs Python"]
fn a_whole_engine() {
    passes(
        "whole.py",
        "--runs=100",
        &["field", "marking", "culling", "picking", "order-independence", "determinism"],
    );
    for (mistake, invariant) in [
        ("linear-falloff", "field"),
        ("undo-keeps-edit", "marking"),
        ("ray-ignores-edits", "picking"),
        ("dirty-centre-only", "marking"),
        ("leaf-never-moves", "culling"),
    ] {
        fails(&format!("whole.py {mistake}"), "--runs=100", invariant);
    }
}

#[test]
#[ignore = "needs Python"]
fn surface_nets() {
    let flags = "--profile=borders --ops=12 --runs=20";
    for owner in ["low", "high"] {
        passes(&format!("nets.py {owner}"), flags, &["seams"]);
        for mistake in ["draws-nothing", "drops-face-quads"] {
            fails(&format!("nets.py {owner} {mistake}"), flags, "seams");
        }
    }
}

#[test]
#[ignore = "needs Python and scikit-image"]
fn the_mc33_of_scikit_image() {
    passes("lewiner.py", "--runs=30", &["seams"]);
}

#[test]
#[ignore = "needs Python"]
fn a_field_with_a_channel() {
    passes("wet.py", "--runs=40", &["round-trip", "order-independence", "freshness"]);
    for (mistake, invariant) in [
        ("undo-stays-wet", "round-trip"),
        ("reopen-dries", "round-trip"),
        ("first-is-wetter", "order-independence"),
        ("short-list", "no-crash"),
    ] {
        fails(&format!("wet.py {mistake}"), "--runs=40", invariant);
    }
}

/// Each mistake, and the codes that its first finding may have.
#[track_caller]
fn mistakes(engine: &str, flags: &str, all: &[(&str, &str)]) {
    let wrong = Vec::from_iter(all.iter().filter_map(|(mistake, code)| {
        let found = campaign(&format!("{engine} {mistake}"), flags)["findings"][0]["code"].take();
        (!code.split(' ').any(|code| found == code)).then(|| format!("{mistake}: {found}, not {code}"))
    }));
    assert!(wrong.is_empty(), "{engine}: {wrong:#?}");
}

#[test]
#[ignore = "needs Python"]
fn meshers_of_cubes() {
    let flags = "--profile=blocks --ops=10 --runs=25";
    for choices in [
        "greedy normals palette",
        "fan shared shuffled upper inner-glass",
        "t-junctions ao lower slabs halo-2",
        "other-diagonal halo-0 one-material",
        "greedy hidden",
    ] {
        passes(&format!("cube_mesher.py {choices}"), flags, &["faces", "marking", "freshness"]);
    }
    mistakes(
        "cube_mesher.py",
        "--profile=blocks --ops=10 --runs=200",
        &[
            ("draws-nothing", "faces.missing"),
            ("twin-missing", "faces.doubled"),
            ("bow-tie", "faces.doubled"),
            ("half-covered", "faces.missing"),
            ("off-by-one", "faces.missing"),
            ("centred", "faces.outside"),
            ("wrong-material", "faces.material"),
            ("reversed-normals", "faces.normal"),
            ("clockwise", "faces.inside-out"),
            ("back-faces", "faces.forbidden"),
            ("glass-hides", "faces.missing"),
            ("greedy merges-materials", "faces.material"),
            ("border-twice", "faces.doubled"),
            ("border-never", "faces.missing"),
            ("tall-plants", "faces.outside faces.off-lattice"),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn pickers_of_cubes() {
    for choices in ["", "below short", "f32 past-plants", "boxes", "open-boxes"] {
        passes(&format!("cube_picker.py {choices}"), "--runs=100", &["picking"]);
    }
    mistakes(
        "cube_picker.py",
        "--runs=1000",
        &[
            ("never-hits", "picking.missed"),
            ("truncates", "picking.cell picking.off-surface"),
            ("no-length", "picking.off-surface"),
            ("ignores-max", "picking.length"),
            ("through-glass", "picking.missed"),
            ("stops-at-water", "picking.off-surface"),
            ("diagonal-steps", "picking.face"),
            ("before-is-cell", "picking.face"),
            ("before-is-behind", "picking.face"),
            ("cell-is-before", "picking.cell"),
            ("to-centre", "picking.missed"),
            ("no-before", "picking.face"),
        ],
    );
}

#[test]
#[ignore = "needs Python"]
fn markers_of_cubes() {
    for choices in ["marker", "marker six"] {
        passes(&format!("cube_field.py {choices}"), "--runs=50", &["marking"]);
    }
    let all = ["undeclared-six", "own-chunk", "solid-only"].map(|mistake| (mistake, "marking.mesh"));
    mistakes("cube_field.py marker", "--runs=200", &all);
}

#[test]
#[ignore = "needs Python"]
fn fields_with_materials() {
    for choices in ["field", "field one-material", "field smooth"] {
        passes(&format!("cube_field.py {choices}"), "--ops=15 --runs=15", &["field", "round-trip"]);
    }
    mistakes(
        "cube_field.py field",
        "--checks=field,round-trip --profile=blocks --ops=15 --runs=500",
        &[
            ("fill-stops-short", "field.sample"),
            ("paint-skips-air", "field.material"),
            ("air-forgets", "field.material"),
            ("undo-keeps-paint", "round-trip.undo"),
            ("reopen-sorts-names", "round-trip.reopen field.material"),
            ("base-on-top", "field.sample"),
            ("write-z-fastest", "field.sample field.material"),
            ("hides-materials", "field.material"),
        ],
    );
    mistakes("cube_field.py field", "--checks=field --runs=100", &[("blends-cubes", "field.evaluate")]);
}

#[test]
#[ignore = "needs Python"]
fn a_whole_engine_of_cubes() {
    for choices in ["", "unloaded terse slabs"] {
        passes(&format!("cube_whole.py {choices}"), "--runs=100", &["field", "picking"]);
    }
    mistakes(
        "cube_whole.py",
        "--runs=500",
        &[
            ("fill-stops-short", "picking.missed"),
            ("block-keeps-material", "field.material picking.material"),
            ("ground-too-low", "field.solid picking.missed"),
            ("ray-ignores-edits", "picking.missed"),
            ("through-glass", "picking.missed"),
            ("normal-inward", "picking.face"),
            ("before-is-above", "picking.face"),
            ("hits-first-material", "picking.material"),
            ("point-is-centre", "picking.point"),
            ("chunk-truncates", "picking.point"),
        ],
    );
}

#[test]
#[ignore = "needs Node"]
fn normals_as_games_make_them() {
    let flags = "--checks=seams --ops=10 --runs=12";
    for choices in [
        "nets trilinear",
        "nets area",
        "cubes sobel",
        "cubes crease",
        "cubes no-halo",
        "cubes central raw-bytes",
    ] {
        passes(&format!("shading.mjs mesher {choices}"), flags, &["seams"]);
    }
    let all = [
        ("reversed", "seams.normal-side"),
        ("z-up", "seams.normal"),
        ("ignores-neighbour", "seams.light"),
        ("twice", "seams.doubled"),
    ];
    mistakes("shading.mjs mesher cubes central", "--checks=seams --runs=50", &all);
    let flags = "--checks=picking --runs=150";
    for choices in ["nearest", "first", "mean", "blended octahedral", "triangle-f32"] {
        passes(&format!("shading.mjs picker {choices}"), flags, &["picking"]);
    }
    mistakes(
        "shading.mjs picker triangle",
        flags,
        &[("snaps", "picking.normal"), ("faces-ray", "picking.normal-side")],
    );
}

const BLOCKS: &str = "../../examples/python/blocks/serve.py";

/// Each bug, and the invariant that is the first to catch it on this seed. A wrong cell is blamed on the last thing
/// near it, which may be an edit that came after the cause.
const BUGS: [(&str, &str); 21] = [
    ("fill-stops-short", "field"),
    ("blast-too-wide", "durability"),
    ("undo-not-saved", "round-trip"),
    ("unload-drops-edits", "field"),
    ("save-skips-busy", "field"),
    ("border-not-dirtied", "faces"),
    ("corner-not-dirtied", "faces"),
    ("late-neighbour", "freshness"),
    ("stale-job-wins", "faces"),
    ("unload-keeps-job", "faces"),
    ("glass-hides", "faces"),
    ("mesh-dropped-early", "continuity"),
    ("budget-asked-first", "no-livelock"),
    ("light-stays", "freshness"),
    ("light-stops-at-border", "freshness"),
    ("trees-share-random", "generation"),
    ("leaves-replace-edits", "field"),
    ("view-one-short", "streaming"),
    ("jump-keeps-chunks", "streaming"),
    ("view-flickers", "streaming"),
    ("ray-truncates", "picking"),
];

#[test]
#[ignore = "needs Python"]
fn the_block_game_passes_and_each_of_its_bugs_shrinks_to_a_few_lines() {
    let checks = ["faces", "freshness", "generation", "streaming", "durability", "continuity", "no-livelock"];
    passes(BLOCKS, "--runs=40", &checks);
    for (bug, invariant) in BUGS {
        let found = &campaign(&format!("{BLOCKS} {bug}"), "--runs=300")["findings"][0];
        assert!(found["invariant"] == invariant && found["shrunk_ops"].as_u64() <= Some(6), "{bug}: {found}");
    }
    assert!(checks.iter().all(|check| BUGS.iter().any(|(_, invariant)| invariant == check)));
}

#[test]
#[ignore = "needs Node"]
fn games_of_cubes_as_they_are_shipped() {
    for choices in [
        "columns margin needs_load greedy hysteresis blast write_behind no_normals paste",
        "water shapes light ao workers lazy walls terse blast",
        "margin bare_rim upper batch millis big no_undo light",
    ] {
        passes(&format!("cube_game.mjs {choices}"), "--runs=25", &["field", "faces", "freshness"]);
    }
    passes("cube_game.mjs headless eager one_world one_process light", "--runs=4", &["field", "freshness"]);
    mistakes(
        "cube_game.mjs",
        "--runs=300",
        &[
            ("stale_corner ao", "freshness.attribute faces.shade"),
            ("light_stays light", "freshness.list"),
            ("tree_dice", "generation.order"),
            ("save_loaded", "durability.lost"),
            ("sparse_save", "round-trip.reopen round-trip.reload durability.lost"),
            ("blink", "continuity.gap"),
            ("no_wake", "faces.missing freshness.stale"),
            ("teleport_leak", "streaming.kept"),
            ("blast_scratch blast", "freshness.tool"),
        ],
    );
}

#[test]
#[ignore = "needs Node"]
fn games_of_smooth_terrain_as_they_are_shipped() {
    for choices in [
        "levels nets own",
        "relaxed tool materials no-normals margin",
        "contour flat bytes",
        "nets materials occlusion",
    ] {
        passes(&format!("smooth_game.mjs {choices}"), "--runs=15", &["field", "seams"]);
    }
    passes("smooth_game.mjs server materials own tool margin", "--runs=15", &["field", "generation"]);
    passes("smooth_game.mjs answers materials", "--runs=50", &["field", "picking"]);
    mistakes(
        "smooth_game.mjs",
        "--runs=300",
        &[
            ("inward-normals", "seams.normal-side"),
            ("stale-collider", "picking.missed"),
            ("lazy-save server", "round-trip.reopen picking.missed"),
            ("levels no-skirts", "seams.crack"),
            ("early-drop", "continuity.gap"),
        ],
    );
}

/// The ray leaves the block where the reference's enters the ground.
#[test]
#[ignore = "needs Node"]
fn a_hit_may_be_on_the_other_side_of_a_thin_gap() {
    let log = r#"{"world": {"chunk": 4, "height": -1}} {"block": {"cell": [0, 0, 0], "solid": true}}
        {"load": {"min": [0, -1, 0], "max": [0, 0, 0]}} "settle" {"ray": {"from": [0, 0, 0], "dir": [0, -1, 0]}}"#;
    let engine = "--engine=node tests/engines/smooth_game.mjs answers";
    let report = redig(root(), &["replay", "-", "--json", engine], log.as_bytes()).json().remove(0);
    assert!(report["verdict"] == "pass" && report["checks"]["picking"]["runs"] == 1, "{report}");
}

/// The box makes the hems of two skirts meet, three cells into a chunk that is not loaded.
#[test]
#[ignore = "needs Node"]
fn a_skirt_may_hang_into_what_is_not_loaded() {
    let log = r#"{"box": {"at": [1, 4, 0], "half": [0.9, 4, 5], "mode": "subtract"}}"#;
    let engine = "--engine=node tests/engines/smooth_game.mjs levels nets own";
    let report = redig(root(), &["replay", "-", "--json", engine], log.as_bytes()).json().remove(0);
    assert!(report["verdict"] == "pass" && report["checks"]["seams"]["runs"] != 0, "{report}");
}
