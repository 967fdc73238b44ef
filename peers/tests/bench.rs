//! The benchmark runs, and its sides do the same work. Its times are not judged.

use std::process::Command;

use serde_json::Value;

fn bench(args: &[&str]) -> (Option<i32>, Vec<Value>) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_peers"));
    let output = command.args(["bench", "--quick", "--json"]).args(args).output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn both_sides_of_every_row_do_the_same_work() {
    let (status, rows) = bench(&[]);
    for row in &rows {
        let may_skip = ["town", "checks-town", "checks-cubes", "cull-gizmo", "two-cores"]
            .iter()
            .any(|name| row["row"] == *name);
        let skipped = may_skip && row["verdict"] == "skipped" && row["ratio"].is_null();
        assert!(skipped || row["ratio"].as_f64().is_some_and(|ratio| ratio > 0.0), "{row}");
    }
    assert_eq!((status, rows.len()), (Some(0), 31));
}

#[test]
fn a_recording_that_was_named_and_is_missing_fails_its_row() {
    let (status, rows) = bench(&["town", "--town", "nowhere.jsonl"]);
    assert_eq!((status, rows.len(), &rows[0]["verdict"]), (Some(1), 1, &"failed".into()));
    assert!(rows[0]["reason"].as_str().unwrap().contains("nowhere.jsonl"));
}
