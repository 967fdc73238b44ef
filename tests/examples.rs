//! The programs in `examples/` do what the guide shows.
#![cfg(unix)]

mod common;

use std::{path::Path, process::Command};

use common::{redig, root};

const GUIDE: &str = concat!(
    include_str!("../docs/guide.md"),
    include_str!("../docs/your-engine.md"),
    include_str!("../docs/whole-engines.md"),
    include_str!("../docs/recording.md")
);

/// Runs the guide's console blocks under a heading, in a folder with the project's examples in it. Each output must
/// hold the lines that are shown, with `...` for any that are left out.
fn follow(heading: &str) {
    follow_in(&tempfile::tempdir().unwrap(), heading);
}

fn follow_in(folder: &tempfile::TempDir, heading: &str) {
    let (built, path) =
        (Path::new(env!("CARGO_BIN_EXE_redig")).parent().unwrap(), std::env::var("PATH").unwrap());
    let shell = |command: &str| {
        let mut shell = Command::new("sh");
        let output = shell
            .args(["-c", command])
            .current_dir(folder.path())
            .env("PATH", format!("{0}:{0}/examples:{path}", built.display()));
        let output = output.output().unwrap();
        (
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
            output.status.code(),
        )
    };
    shell(&format!("ln -s '{0}/examples' '{0}/include' '{0}/corpora' .", root().display()));
    let section = GUIDE.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let blocks = section.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let steps = Vec::from_iter(blocks.flat_map(|block| block.split("\n$ ").skip(1)));
    assert!(!steps.is_empty());
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let (out, err, status) = shell(&command.replace("cargo run --release --example queue --", "queue"));
        assert!(
            status == Some(0) || (status == Some(1) && shown.contains(" is violated")),
            "{command}: {out}{err}"
        );
        shown
            .split("...")
            .for_each(|part| assert!(out.contains(part.trim()), "{command}:\n{out}\nlacks\n{part}"));
    }
}

#[test]
#[ignore = "needs a C++ compiler and nlohmann/json"]
fn the_cpp_diff_layer_is_recorded_and_driven() {
    follow("Stages in other languages");
    follow("A first recording");
}

#[test]
#[ignore = "needs Python"]
fn the_python_picker_passes() {
    follow("A picker in Python");
    let picker = ["--engine", "python3 examples/python/picker.py", "--json"];
    let logs = ["replay", "corpora/ray-along-chunk-faces.jsonl", "corpora/screen-pick.jsonl"];
    for found in redig(root(), &[&logs[..], &picker].concat(), b"").json() {
        assert!(
            found["verdict"] == "pass" && found["checks"]["picking"]["runs"].as_u64() > Some(0),
            "{found}"
        );
    }
}

#[test]
#[ignore = "needs the examples built, as a whole `cargo test` does"]
fn the_queue_s_two_bugs_are_found() {
    follow("Swap a stage");
}

#[test]
#[ignore = "needs Python"]
fn the_python_block_game_s_bugs_are_found() {
    follow("An example");
}

#[test]
fn the_reference_server_can_be_whole() {
    follow("Seeded faults");
}

#[test]
#[ignore = "needs Python"]
fn the_guide_leads_from_a_new_adapter_to_a_bug_s_page_and_its_waiver() {
    let folder = tempfile::tempdir().unwrap();
    let block = |language: &str| {
        GUIDE.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    let change = |name: &str, edit: &dyn Fn(String) -> String| {
        let path = folder.path().join(name);
        std::fs::write(&path, edit(std::fs::read_to_string(&path).unwrap())).unwrap();
    };
    follow_in(&folder, "Create an adapter");
    let (before, added) = block("diff")[1..].split_once('+').unwrap();
    change("redig_adapter.py", &|adapter| adapter.replace(before, &format!("{before}{added}")));
    follow_in(&folder, "Find a bug");
    follow_in(&folder, "See it and share it");
    assert!(folder.path().join("bug.html").exists());
    change("redig.toml", &|settings| settings + block("toml"));
    let waived = redig(folder.path(), &["replay", "findings"], b"");
    assert!(waived.status == 0 && waived.out.contains("waived"), "{}", waived.out);
}
