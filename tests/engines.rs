//! Engines that were written from the docs alone, in `tests/engines/`: the right ones pass, and the wrong ones fail.

mod common;

use common::{folder, redig, root};
use serde_json::Value;

/// `PYTHON` names an interpreter that has scikit-image.
fn campaign(engine: &str, flags: &str) -> Value {
    let python = std::env::var("PYTHON").unwrap_or("python3".to_owned());
    let engine = format!("{python} {}/tests/engines/{engine}", root().display());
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
