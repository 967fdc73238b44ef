//! The workflows keep to rules that their services enforce in silence.

mod common;

use std::fs;

use common::{files, root};

/// Each workflow, without its comments.
fn workflows() -> Vec<String> {
    let settings =
        |text: String| Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with('#'))).join("\n");
    files(".github/workflows", "yml").iter().map(|path| settings(fs::read_to_string(path).unwrap())).collect()
}

fn has_mode(workflow: &str, mode: &str) -> bool {
    workflow.lines().any(|line| line.trim().starts_with("mode:") && line.contains(mode))
}

/// Both upload each target's corpus under one name, which a run can use only once.
#[test]
fn fuzzing_and_pruning_are_separate_runs() {
    let workflows = workflows();
    let modes = workflows.iter().map(|workflow| ["batch", "prune"].map(|mode| has_mode(workflow, mode)));
    let mut modes = Vec::from_iter(modes.filter(|modes| modes.contains(&true)));
    modes.sort();
    assert_eq!(modes, [[false, true], [true, false]]);
}

#[test]
fn a_fuzz_target_times_out_before_clusterfuzzlite_gives_up_on_it() {
    let script = fs::read_to_string(root().join(".clusterfuzzlite/build.sh")).unwrap();
    let seconds: u32 =
        script.split("timeout = ").nth(1).unwrap().split('\\').next().unwrap().parse().unwrap();
    assert!((1..=25).contains(&seconds), "{seconds}");
}

#[test]
fn a_fuzz_target_that_hangs_is_reported() {
    let fuzzing = workflows().into_iter().find(|workflow| has_mode(workflow, "batch")).unwrap();
    assert!(fuzzing.contains("REPORT_TIMEOUTS: \"true\""));
}

#[test]
fn the_tests_and_the_engine_campaigns_run_on_every_system() {
    let parts = ["ubuntu-latest", "macos-latest", "windows-latest", "cargo test", ".github/campaigns.py"];
    assert!(workflows().iter().any(|workflow| parts.iter().all(|part| workflow.contains(part))));
}

#[test]
fn the_findings_of_every_shard_are_merged() {
    let nightly = workflows().into_iter().find(|workflow| workflow.contains("merge-findings")).unwrap();
    assert!(nightly.contains(&format!("shard-{{0..{}}}", nightly.matches("- { profile:").count() - 1)));
}
