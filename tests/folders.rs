//! Which files of a folder are logs.

mod common;

use std::{fs, panic};

use common::{encode, folder, parse, run};
use redig::{harness, log::Encoding, stage::Engine};

const RIGHT: &str = "{\"probe\": {\"cell\": [0, 0, 0]}}\n";
const WRONG: &str = "{\"probe\": {\"cell\": [0, 0, 0]}}\n{\"expect\": {\"solid\": false}}\n";

fn harness_fails(folder: std::path::PathBuf) -> String {
    *panic::catch_unwind(|| harness::test(folder, Engine::reference)).unwrap_err().downcast().unwrap()
}

#[test]
fn a_log_is_one_whatever_it_is_called() {
    let binary = encode(&parse(WRONG), Encoding::Binary);
    for (name, content) in [
        ("crash-da39a3ee5e6b", &binary[..]),
        ("da39a3ee5e6b", &binary),
        ("bug", format!("{WRONG}{{\"sphere").as_bytes()),
        ("bug.new", WRONG.as_bytes()),
        ("b.json", WRONG.as_bytes()),
        ("report.txt", WRONG.as_bytes()),
        ("report.md", format!("```json\n{WRONG}```\n").as_bytes()),
    ] {
        let folder = folder(&[("logs/a.jsonl", RIGHT)]);
        fs::write(folder.path().join("logs").join(name), content).unwrap();
        let replayed = run(&folder, "replay logs");
        assert!(replayed.status == 1 && replayed.out.ends_with("2 logs: 1 passed, 1 failed\n"), "{name}");
        assert!(run(&folder, "snapshot logs --dir snaps").out.contains("2 missing"));
        assert!(harness_fails(folder.path().join("logs")).contains(name));
    }
}

#[test]
fn a_damaged_log_is_an_error_and_not_another_kind_of_file() {
    let mut binary = encode(&parse(WRONG), Encoding::Binary);
    binary[26] ^= 1;
    let (first, last) = (format!("{{\"sphre\": {{}}}}\n{RIGHT}"), format!("{RIGHT}oops\n"));
    for (name, content) in
        [("crash-1", &binary[..]), ("b.json", first.as_bytes()), ("b.log", last.as_bytes())]
    {
        let folder = folder(&[("logs/a.jsonl", RIGHT)]);
        fs::write(folder.path().join("logs").join(name), content).unwrap();
        let replayed = run(&folder, "replay logs");
        assert!(replayed.status == 2 && replayed.err.contains(name), "{name}: {}", replayed.out);
    }
}

#[test]
fn every_other_file_is_named() {
    let readme = format!("Logs look like this:\n\n{RIGHT}");
    let folder = folder(&[
        ("logs/a.jsonl", RIGHT),
        ("logs/README.md", &readme),
        ("logs/summary.json", "{\"runs\": 3}"),
        ("logs/.gitkeep", ""),
        ("logs/a.jsonl~", WRONG),
    ]);
    for command in ["replay logs", "replay logs --json", "snapshot logs --dir snaps --update"] {
        let ended = run(&folder, &format!("{command} --junit out.xml"));
        let said = (ended.out + &ended.err).replace('\\', "/");
        assert!(ended.status == 0 && said.contains("skipped 3 files"), "{said}");
        assert!(said.contains("logs/README.md, logs/a.jsonl~, logs/summary.json"));
        assert!(fs::read_to_string(folder.path().join("out.xml")).unwrap().contains("skipped=\"3\""));
    }
}

#[cfg(unix)]
#[test]
fn links_to_folders_are_followed_and_each_log_is_replayed_once() {
    let folder = folder(&[("logs/real/a.jsonl", RIGHT), ("elsewhere/b.jsonl", WRONG)]);
    for (target, link) in
        [("../elsewhere", "out"), ("../elsewhere", "out2"), ("real", "alias"), (".", "loop")]
    {
        std::os::unix::fs::symlink(target, folder.path().join("logs").join(link)).unwrap();
    }
    let replayed = run(&folder, "replay logs --json");
    let names =
        Vec::from_iter(replayed.json().iter().map(|report| report["log"].as_str().unwrap().to_owned()));
    assert_eq!((replayed.status, names.join(" ")), (1, "logs/out/b.jsonl logs/real/a.jsonl".to_owned()));
    assert!(harness_fails(folder.path().join("logs")).contains("out/b.jsonl"));

    run(&folder, "snapshot logs --dir snaps --update");
    assert!(run(&folder, "snapshot logs/out --dir snaps").out.ends_with("snapshots: 1 unchanged\n"));
    std::os::unix::fs::symlink("gone", folder.path().join("logs/broken.jsonl")).unwrap();
    assert!(run(&folder, "replay logs").err.contains("broken.jsonl"));
}
