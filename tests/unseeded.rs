//! Faults that redig was not built around: the bugs of five engines that were written from the docs alone, in
//! `tests/engines/unseeded/`, and a spoilt value in each field of each answer.
#![cfg(unix)]

mod common;

use std::fs;

use common::{folder, redig, root};
use serde_json::Value;

/// A job that finishes early breaks no invariant.
const ALLOWED: [&str; 1] = ["jobs-wheel-32"];

fn run(args: &[&str], engine: &str) -> Value {
    let engine = format!("node {}/tests/engines/{engine}", root().display());
    let args = [args, &["--json", "--timeout=120", "--engine", &engine]].concat();
    let run = redig(folder(&[]).path(), &args, b"");
    assert!(run.status < 2, "{engine}: {}", run.err);
    run.json().remove(0)
}

/// Each bug's log is replayed without its `expect` lines, so that a check must find the bug.
fn judge(name: &str, runs: &str) {
    let (home, engine) =
        (root().join("tests/engines/unseeded").join(name), format!("unseeded/{name}/engine.mjs"));
    let summary = run(&["fuzz", "--seed=1", runs], &engine);
    assert_eq!(summary["verdict"], "pass", "{name}: {}", summary["findings"]);
    for line in fs::read_to_string(home.join("bugs.txt")).unwrap().lines() {
        let bug = line.split('\t').next().unwrap();
        let log = fs::read_to_string(home.join(format!("{bug}.jsonl"))).unwrap();
        let log = Vec::from_iter(log.lines().filter(|line| !line.contains("\"expect\""))).join("\n");
        let place = folder(&[("log.jsonl", &log)]);
        let path = place.path().join("log.jsonl");
        let verdict = |engine: &str| run(&["replay", path.to_str().unwrap()], engine)["verdict"].clone();
        assert_eq!(verdict(&engine), "pass", "{bug}");
        assert_eq!(
            verdict(&format!("{engine} {bug}")),
            if ALLOWED.contains(&bug) { "pass" } else { "fail" },
            "{bug}"
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn a_block_game() {
    judge("block_game", "--runs=10");
}

#[test]
#[ignore = "needs Node"]
fn a_digging_game() {
    judge("digging_game", "--runs=15");
}

#[test]
#[ignore = "needs Node"]
fn an_open_world() {
    judge("open_world", "--runs=5");
}

#[test]
#[ignore = "needs Node"]
fn a_field_a_marker_a_queue_and_jobs() {
    judge("field_stages", "--runs=5");
}

#[test]
#[ignore = "needs Node"]
fn a_mesher_a_pool_a_tree_and_a_picker() {
    judge("mesh_stages", "--runs=10");
}

/// One log for each kind of world, with every kind of query.
const LOGS: [(&str, &str); 3] = [
    ("smooth.jsonl", include_str!("engines/tampered/smooth.jsonl")),
    ("cubes.jsonl", include_str!("engines/tampered/cubes.jsonl")),
    // Only a gentle curve shows which way a whole engine's normals should point.
    ("round.jsonl", include_str!("engines/tampered/round.jsonl")),
];

#[test]
#[ignore = "needs Node"]
fn no_field_of_an_answer_can_be_spoilt_unseen() {
    let place = folder(&LOGS);
    let fails = |row: &str| {
        let words = Vec::from_iter(row.split(' ').map(|word| format!("'{word}'"))).join(" ");
        let engine = format!("tamper.mjs {words} {}", env!("CARGO_BIN_EXE_redig"));
        LOGS.iter().any(|(log, _)| {
            run(&["replay", place.path().join(log).to_str().unwrap()], &engine)["verdict"] == "fail"
        })
    };
    for stage in ["field", "marker", "queue", "jobs", "mesher", "pool", "tree", "picker", "whole"] {
        assert!(!fails(&format!("{stage}.none . none")), "{stage}");
    }
    let unseen =
        Vec::from_iter(include_str!("engines/tampered/fields.txt").lines().filter(|row| !fails(row)));
    assert_eq!(unseen, [""; 0]);
}

/// Each was once taken for a fault.
#[test]
#[ignore = "needs Node"]
fn right_answers_that_differ_from_the_reference_s_pass() {
    let logs = [
        // A neighbour draws the surface in a chunk's outer cells, or would if it were loaded.
        (
            "digging_game",
            r#"{"block": {"cell": [1, 0, 0], "solid": false}} {"camera": {"at": [0, 2, 2], "look": [0, -1, -1]}} "settle" "cull""#,
        ),
        (
            "digging_game",
            r#"{"base": {"min": [0, -2, -16], "size": [1, 3, 1], "density": [-1, 1, -1]}} {"load": {"min": [-1, -1, -17], "max": [-1, -1, -17]}} "cull""#,
        ),
        (
            "digging_game",
            r#"{"world": {"height": 3}} {"block": {"cell": [0, 0, 0], "solid": false}} {"overlap": {"min": [-2, -2, -2], "max": [2, 2, 2]}}"#,
        ),
        // It declares a small `distance`.
        (
            "digging_game",
            r#"{"block": {"cell": [0, 0, 0], "solid": false}} {"camera": {"at": [0, 0, 100]}} "settle" "cull""#,
        ),
        // It is sent only the tool.
        (
            "block_game",
            r#"{"world": {"terrain": "empty", "surface": "cubes"}} {"tool": {"name": "tnt", "at": [0, 0, 0], "reach": 4}}
            {"write": {"min": [20, 0, 0], "size": [3, 2, -1], "material": ["stone"]}}"#,
        ),
    ];
    for (name, log) in logs {
        let place = folder(&[("log.jsonl", log)]);
        let report = run(
            &["replay", place.path().join("log.jsonl").to_str().unwrap()],
            &format!("unseeded/{name}/engine.mjs"),
        );
        assert_eq!(report["verdict"], "pass", "{report}");
    }
}
