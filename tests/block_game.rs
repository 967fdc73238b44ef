//! `examples/cpp/blocks.cpp` shares no code with redig, so its picks test the reference's, and the other way round.
#![cfg(unix)]

mod common;

use std::process::Command;

use common::{root, run};

#[test]
#[ignore = "needs a C++ compiler"]
fn every_pick_of_the_block_game_is_judged_and_only_its_bug_fails() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path().join("blocks");
    let built = Command::new("c++")
        .args("-std=c++17 -Wall -Wextra -Werror -I include examples/cpp/blocks.cpp -o".split(' '))
        .arg(&game)
        .current_dir(root())
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let play = |args: &[&str]| {
        assert!(Command::new(&game).args(args).current_dir(folder.path()).status().unwrap().success());
        let replayed = run(folder.path(), "replay game.jsonl --json");
        (replayed.status, replayed.json().remove(0))
    };

    let (status, report) = play(&["game.jsonl"]);
    assert_eq!(status, 0, "{}", report["violations"]);
    let expect = &report["checks"]["expect"];
    assert!(expect["runs"] == 300 && expect["sampled"].is_null(), "{expect}");

    let (status, report) = play(&["game.jsonl", "--bug"]);
    let violations = report["violations"].as_array().unwrap();
    assert!(status == 1 && !violations.is_empty(), "{}", report["checks"]);
    for found in violations {
        assert!(found["code"] == "expect.saw" && found["stage"] == "pick", "{found}");
    }
}
