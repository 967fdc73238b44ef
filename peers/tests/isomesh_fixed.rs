//! The logs of isomesh's old bugs pass on the latest version, with nothing waived.

use std::process::Command;

#[test]
fn the_latest_isomesh_passes_the_logs_of_its_fixed_bugs() {
    let output = Command::new(env!("CARGO_BIN_EXE_peers"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpora/peers"))
        .args([
            "isomesh",
            "replay",
            "isomesh-0.0.4/whole-range-is-empty.jsonl",
            "isomesh-0.0.6/counts-queued.jsonl",
        ])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
