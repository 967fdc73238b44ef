//! The real binary, on temporary folders.

mod common;

use std::{
    fs,
    process::{Command, Stdio},
};

use common::{redig, root, run};
use redig::{check::Invariant, fault::Fault};
use serde_json::json;
use tempfile::{TempDir, tempdir};

const DIG: &str = r#"{"world": {"chunk": 16, "terrain": "flat", "height": 0.5}}
{"sphere": {"at": [16, 0, 8], "radius": 3, "strength": -10}}
{"frame": {"chunks": 1}}
{"settle": {}}
{"ray": {"from": [16, 20, 8], "dir": [0, -1, 0]}}
{"expect": {"hit": true, "distance": 22.026, "within": 0.01}}
"#;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn json_is_one_line_with_the_promised_fields_and_the_same_every_time() {
    let folder = folder(&[("dig.jsonl", DIG)]);
    let first = run(&folder, "replay dig.jsonl --json");
    let [report] = &first.json()[..] else { panic!("{}", first.out) };
    let promised = json!({"format": 1, "log": "dig.jsonl", "verdict": "pass", "ops": 6, "frames": 2, "edits": {"applied": 1, "refused": 0}, "violations": []});
    promised.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&report[field], value));
    let answer = &report["answers"][0];
    assert_eq!(
        [&answer["line"], &answer["op"], &answer["refused"], &answer["hit"]],
        [&json!(5), &json!("ray"), &json!("no"), &json!(true)]
    );
    assert_eq!(
        [&report["digest"]["field"], &report["digest"]["mesh"]].map(|digest| digest.as_str().unwrap().len()),
        [16; 2]
    );
    assert_eq!(report["checks"].as_object().unwrap().len(), 19);
    assert!(
        report["checks"]["round-trip"]["skipped"].is_string()
            && report["checks"]["marking"]["skipped"].is_null()
    );
    assert_eq!((first.status, &*first.err, first.out), (0, "", run(&folder, "replay dig.jsonl --json").out));
}

#[test]
fn a_violation_exits_1_and_says_what_where_and_who() {
    let args = ["replay", "corpora/border-block.jsonl", "--fault", "mark-skips-neighbour"];
    let text = redig(root(), &args, b"");
    assert!(
        text.status == 1
            && text
                .out
                .contains("marking is violated by the mark stage, at corpora/border-block.jsonl:5, frame 8"),
        "{}",
        text.out
    );
    let report = &redig(root(), &[&args[..], &["--json"]].concat(), b"").json()[0];
    let promised = json!({"invariant": "marking", "stage": "mark", "line": 5, "frame": 8, "place": {"chunk": [0, 0, 0]}, "actual": "[1, 0, 0]"});
    promised
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(field, value)| assert_eq!(&report["violations"][0][field], value));
    assert_eq!(
        (&report["verdict"], &report["violations"][0]["echoes"][0]["invariant"]),
        (&json!("fail"), &json!("freshness"))
    );
}

#[test]
fn a_stage_s_panic_is_reported_and_not_printed() {
    let crash = redig(
        root(),
        &["replay", "corpora/faults/mesh-scratch-overflow.jsonl", "--fault", "mesh-scratch-overflow"],
        b"",
    );
    assert!(
        crash.status == 1
            && crash.err.is_empty()
            && crash.out.contains("no-crash is violated by the mesh stage"),
        "{}",
        crash.err
    );
}

#[test]
fn a_folder_is_replayed_in_order_and_a_bad_log_does_not_stop_the_rest() {
    let wrong = DIG.replace("22.026", "7");
    let folder = folder(&[
        ("logs/b.jsonl", "{\"spere\": {}}\n"),
        ("logs/c/d.jsonl", &wrong),
        ("logs/a.jsonl", DIG),
        ("logs/LICENSE", "text"),
    ]);
    let all = run(&folder, "replay logs --json");
    assert_eq!(
        all.json().iter().map(|report| report["verdict"].clone()).collect::<Vec<_>>(),
        ["pass", "fail"]
    );
    assert!(all.status == 2 && all.err.contains("b.jsonl:1:2: unknown operation `spere`"), "{}", all.err);
    assert!(
        run(&folder, "replay logs").out.ends_with("3 logs: 1 passed, 1 failed, 1 could not be replayed\n")
    );
    assert_eq!(run(&folder, "replay logs/c logs/a.jsonl").status, 1);
}

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    let folder = folder(&[("dig.jsonl", DIG), ("empty/README", "")]);
    for (args, cause) in [
        ("replay", "<LOG>"),
        ("replay gone.jsonl", "gone.jsonl: "),
        ("replay empty", "holds no .jsonl or .redig file"),
        ("replay dig.jsonl --checks field,markng", "did you mean `marking`?"),
        ("replay dig.jsonl --fault bvh-norefit", "did you mean `bvh-no-refit`?"),
        ("replay dig.jsonl --until 0", "--until"),
        ("convert dig.jsonl dig.txt", "must end in .jsonl or .redig"),
        ("convert dig.jsonl ./dig.jsonl", "would replace the input"),
        ("convert dig.jsonl gone/dig.redig", "cannot write gone/dig.redig"),
    ] {
        let run = run(&folder, args);
        assert!(run.status == 2 && run.out.is_empty() && run.err.contains(cause), "{args}: {}", run.err);
    }
}

#[test]
fn checks_and_until_narrow_a_replay() {
    let folder = folder(&[("dig.jsonl", &(DIG.replace("22.026", "7") + "not a log\n"))]);
    let report = |args: &str| run(&folder, &format!("replay dig.jsonl --json {args}")).json().remove(0);
    let checks = |report: &serde_json::Value| {
        report["checks"].as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    assert_eq!(checks(&report("--until 6 --checks seams,field")), ["field", "seams"]);
    assert_eq!(
        (checks(&report("--until 6 --checks none")).len(), &report("--until 6 --checks none")["verdict"]),
        (0, &json!("pass"))
    );
    assert_eq!(
        [&report("--until 5")["verdict"], &report("--until 6")["verdict"], &report("--until 2")["ops"]],
        [&json!("pass"), &json!("fail"), &json!(2)]
    );
}

#[test]
fn converted_logs_replay_alike_whatever_they_are_called() {
    let folder = folder(&[("dig.jsonl", DIG)]);
    assert_eq!(
        [
            run(&folder, "convert dig.jsonl dig.redig").status,
            run(&folder, "convert dig.redig back.jsonl").status
        ],
        [0, 0]
    );
    let binary = fs::read(folder.path().join("dig.redig")).unwrap();
    fs::write(folder.path().join("misnamed.jsonl"), &binary).unwrap();
    let mut reports = redig(
        folder.path(),
        &["replay", "--json", "dig.jsonl", "back.jsonl", "misnamed.jsonl", "-"],
        &binary,
    )
    .json();
    reports.iter_mut().for_each(|report| report["log"] = json!(null));
    assert!(
        binary.starts_with(b"\x89REDIG")
            && reports.len() == 4
            && reports.iter().all(|report| *report == reports[0])
    );
}

#[test]
fn a_failed_conversion_leaves_the_old_output_and_no_litter() {
    let folder = folder(&[("bad.jsonl", &format!("{DIG}oops\n")), ("out.redig", "old")]);
    assert_eq!(run(&folder, "convert bad.jsonl out.redig").status, 2);
    assert_eq!(
        (
            fs::read_to_string(folder.path().join("out.redig")).unwrap(),
            fs::read_dir(&folder).unwrap().count()
        ),
        ("old".to_owned(), 2)
    );
}

#[test]
fn warnings_go_to_standard_error() {
    let folder = folder(&[(
        "dig.jsonl",
        &format!("{DIG}{{\"custom\": {{\"name\": \"boom\"}}}}\n{{\"sphere\": {{\"at\": [1,"),
    )]);
    let run = run(&folder, "replay dig.jsonl --json");
    assert!(
        run.status == 0
            && run.json()[0]["ops"] == 7
            && run.err.contains("`boom`")
            && run.err.contains("cut off"),
        "{}",
        run.err
    );
}

#[test]
fn lists_have_one_entry_a_line_with_the_name_first() {
    let names = |what| {
        redig(root(), &["list", what], b"")
            .out
            .lines()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names("checks"), Invariant::ALL.iter().map(|check| check.name()).collect::<Vec<_>>());
    assert_eq!(names("faults"), Fault::all().map(|fault| fault.name()).collect::<Vec<_>>());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_redig"));
    let output = command
        .current_dir(root())
        .args(["replay", "corpora"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
