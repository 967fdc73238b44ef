//! What `redig fuzz` does around its campaign: stored findings, recordings, chosen operations and transcripts.
#![cfg(unix)]

mod common;

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::Path,
    process::Command,
};

use common::{folder, parse, print, redig, run};
use redig::log::Op;

const REDIG: &str = env!("CARGO_BIN_EXE_redig");
const FAULT: &str = "--fault mark-skips-neighbour";
const GAME: &str = r#"{"world": {"chunk": 8, "surface": "cubes", "materials": [{"name": "rock"}, {"name": "sand"}]}}
{"block": {"cell": [500, 1, -300], "material": "sand"}}
"settle"
{"probe": {"cell": [500, 1, -300]}}
{"saw": {"solid": false}}
{"fill": {"min": [501, 0, -300], "max": [503, 2, -299], "material": "air"}}
{"write": {"min": [499, 0, -300], "size": [2, 1, 1], "material": ["sand", "air"]}}
"#;

#[test]
fn stored_findings_are_replayed_first() {
    let place = folder(&[]);
    let found = run(&place, &format!("fuzz --seed 1 --json {FAULT}")).json().remove(0);
    let file = found["findings"][0]["file"].as_str().unwrap();
    assert_eq!(found["stored"], serde_json::json!([]));
    let again = |flags: &str| {
        let ended = run(&place, format!("fuzz --seed 1 --runs 1 --only probe {flags}").trim());
        (ended.status, ended.out.lines().next().unwrap().strip_prefix(file).unwrap().to_owned())
    };
    assert_eq!(again(""), (0, ": fixed".to_owned()));
    let (status, line) = again(FAULT);
    assert!(
        status == 1 && line.starts_with(": still failing: marking.mesh by the mark stage, at line "),
        "{line}"
    );
    assert_eq!(again(&format!("{FAULT} --waive marking=known")), (0, ": waived: marking".to_owned()));
    assert_eq!(
        again(&format!("{FAULT} --checks field")),
        (0, ": not checked: `marking` is not among the selected checks".to_owned())
    );

    fs::write(place.path().join("findings/broken.jsonl"), "{\"sphear\": {}}\n").unwrap();
    let summary =
        run(&place, &format!("fuzz --seed 1 --runs 1 --only probe --json {FAULT}")).json().remove(0);
    let statuses =
        Vec::from_iter(summary["stored"].as_array().unwrap().iter().map(|stored| &stored["status"]));
    assert_eq!(statuses, ["unjudged", "fails"]);
    assert!(summary["verdict"] == "fail" && summary["stored"][1]["violation"]["code"] == "marking.mesh");
    assert!(place.path().join(file).exists());
}

#[test]
fn a_finding_whose_check_cannot_run_is_not_called_fixed() {
    let place = folder(&[("findings/durability-engine-00000000.jsonl", "\"save\"\n\"crash\"\n")]);
    let out = run(&place, "fuzz --seed 1 --runs 1").out;
    assert!(out.contains(".jsonl: not checked: it passes, but `durability` was skipped"), "{out}");
}

fn names(place: &Path, flags: &str) -> BTreeSet<&'static str> {
    (0..20)
        .flat_map(|seed| parse(run(place, &format!("gen --seed {seed} {flags}")).out))
        .map(|op| op.name())
        .collect()
}

#[test]
fn only_and_skip_choose_the_operations() {
    let place = folder(&[]);
    for profile in ["swarm", "play", "streaming", "blocks"] {
        let only = names(place.path(), &format!("--profile {profile} --only sphere,undo,ray --skip ray"));
        assert!(
            only.contains("sphere") && only.is_subset(&["world", "sphere", "undo"].into()),
            "{profile}: {only:?}"
        );
        let skip = names(place.path(), &format!("--profile {profile} --skip load,settle,frame"));
        assert!(
            skip.len() > 5 && skip.is_disjoint(&["load", "settle", "frame"].into()),
            "{profile}: {skip:?}"
        );
    }
    for (flags, cause) in
        [("--only sfere", "did you mean `sphere`"), ("--only undo --skip undo", "leaves no operation")]
    {
        let ended = run(&place, &format!("fuzz --runs 1 {flags}"));
        assert!(ended.status == 2 && ended.err.contains(cause), "{}", ended.err);
    }
}

#[test]
fn logs_go_onward_from_a_recording_and_mutate_it() {
    let place = folder(&[("game.jsonl", GAME)]);
    let recorded = Vec::from_iter(parse(GAME).into_iter().filter(|op| !matches!(op, Op::Saw(_))));
    let logs = Vec::from_iter(
        (0..100).map(|seed| parse(run(&place, &format!("gen --from game.jsonl --seed {seed}")).out)),
    );
    let onward = logs.iter().filter(|log| log.starts_with(&recorded) && log.len() > recorded.len()).count();
    let mutated = logs
        .iter()
        .filter(|log| log[..3] != recorded[..3] && log.iter().any(|op| recorded[4..].contains(op)));
    assert!(onward >= 20 && mutated.count() >= 8, "{onward}");
    let is_near = |line: &str| line.contains(" [50") || line.contains(" [49");
    let near = logs.iter().filter(|log| print(log).lines().skip(recorded.len()).any(is_near)).count();
    assert!(near >= 40, "{near} logs go on where the recording was");

    let summary = run(&place, "fuzz --from game.jsonl --seed 1 --runs 200 --json").json().remove(0);
    assert!(summary["verdict"] == "pass" && summary["from"] == "game.jsonl", "{summary}");
    let ended =
        run(&place, "fuzz --from game.jsonl --skip undo --seed 1 --runs 200 --fault mesh-merges-materials");
    let command = ended.err.split("full log: redig ").nth(1).unwrap().lines().next().unwrap();
    fs::write(place.path().join("whole.jsonl"), run(&place, command).out).unwrap();
    assert_eq!(
        [ended.status, run(&place, "replay whole.jsonl --fault mesh-merges-materials").status],
        [1, 1]
    );
}

#[test]
fn a_recording_that_cannot_be_used_is_named_with_its_line() {
    let place = folder(&[("game.jsonl", GAME), ("bad.jsonl", "\"settle\"\n\"setle\"\n")]);
    let engine =
        r#"read _; echo '{"ok": {"protocol": 1, "stages": ["whole"]}}'; while read _; do echo {}; done"#;
    for (args, cause) in [
        (&["fuzz", "--from=bad.jsonl"][..], "bad.jsonl:2"),
        (&["fuzz", "--from=none.jsonl"], "none.jsonl"),
        (&["fuzz", "--from=."], "a single log file"),
        (&["fuzz", "--from=game.jsonl", "--engine", engine], "game.jsonl:1: the engine does not declare"),
        (&["fuzz", "--only=fill", "--engine", engine], "`fill`, which the engine does not declare"),
        (&["gen", "--from=game.jsonl", "-o", "game.jsonl"], "would overwrite the input"),
    ] {
        let ended = redig(place.path(), args, b"");
        assert!(ended.status == 2 && ended.err.contains(cause), "{args:?}: {}", ended.err);
    }
}

#[test]
fn a_transcript_is_all_that_the_engine_got() {
    let place = folder(&[("a.jsonl", GAME), ("b.jsonl", "\"settle\"")]);
    let engine = format!("tee -a got | '{REDIG}' serve --whole");
    let args = ["replay", "a.jsonl", "b.jsonl", "--jobs=2", "--transcript=sent", "--engine", &engine];
    assert_eq!(redig(place.path(), &args, b"").status, 0);
    let [sent, got] = ["sent", "got"].map(|name| fs::read_to_string(place.path().join(name)).unwrap());
    assert!(sent == got && sent.starts_with(r#"{"hello":"#) && sent.contains("whole.apply"));

    for (args, cause) in [
        (
            &["replay", "--transcript", "a.jsonl", "b.jsonl", "--engine", &engine][..],
            "refusing to overwrite a file that is not a transcript",
        ),
        (&["replay", "--transcript=sent", "b.jsonl"], "pass --engine"),
    ] {
        let ended = redig(place.path(), args, b"");
        assert!(ended.status == 2 && ended.err.contains(cause), "{}", ended.err);
    }
    assert_eq!(fs::read_to_string(place.path().join("a.jsonl")).unwrap(), GAME);
}

#[test]
fn the_transcript_of_a_finding_crashes_the_engine_again() {
    let place = folder(&[]);
    let engine = format!("--engine='{REDIG}' serve --whole --fault mesh-scratch-overflow");
    let replies = |name: &str| {
        let mut engine = Command::new(REDIG);
        engine.args(["serve", "--whole", "--fault=mesh-scratch-overflow"]);
        let output = engine.stdin(File::open(place.path().join(name)).unwrap()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let summary = redig(place.path(), &["fuzz", "--seed=1", "--json", "--transcript=found", &engine], b"")
        .json()
        .remove(0);
    let file = summary["findings"][0]["file"].as_str().unwrap();
    assert_eq!(
        redig(place.path(), &["shrink", file, "-o", "small.jsonl", "--transcript=shrunk", &engine], b"")
            .status,
        1
    );
    for name in ["found", "shrunk"] {
        assert!(replies(name).lines().last().unwrap().contains(r#""panic":"#), "{name}");
    }
    let args = ["fuzz", "--seed=1", "--runs=1", "--only=probe", "--out=none", "--transcript=found", &engine];
    assert_eq!(redig(place.path(), &args, b"").status, 0);
    assert!(replies("found").lines().count() > 3 && !replies("found").contains("panic"));
}
