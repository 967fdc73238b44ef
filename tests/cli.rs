//! The real binary, on temporary folders.

mod common;

use std::{
    fs,
    process::{Command, Stdio},
};

use common::{folder, redig, root, run};
use redig::{check::Invariant, fault::Fault};
use serde_json::json;
use tempfile::tempdir;

const DIG: &str = r#"{"world": {"chunk": 16, "terrain": "flat", "height": 0.5}}
{"sphere": {"at": [16, 0, 8], "radius": 3, "strength": -10}}
{"frame": {"chunks": 1}}
{"settle": {}}
{"ray": {"from": [16, 20, 8], "dir": [0, -1, 0]}}
{"expect": {"hit": true, "distance": 22.026, "within": 0.01}}
"#;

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
    assert_eq!(report["checks"].as_object().unwrap().len(), 24);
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
        ("replay empty", "contains no .jsonl or .redig file"),
        ("replay dig.jsonl --checks field,markng", "did you mean `marking`?"),
        ("replay dig.jsonl --fault bvh-norefit", "did you mean `bvh-no-refit`?"),
        ("replay dig.jsonl --until 0", "--until"),
        ("convert dig.jsonl dig.txt", "must end in .jsonl or .redig"),
        ("convert dig.jsonl ./dig.jsonl", "would overwrite the input"),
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

#[test]
fn the_demo_leaves_a_log_that_fails_only_with_its_bug_and_a_page() {
    let folder = tempdir().unwrap();
    let demo = run(&folder, "demo");
    assert_eq!((demo.status, &*demo.err), (0, ""));
    let command = demo
        .out
        .replace('\\', "/")
        .split("To replay it: redig ")
        .nth(1)
        .unwrap()
        .trim()
        .replace(['\'', '"'], "");
    let statuses =
        [&command[..], command.split(" --fault").next().unwrap()].map(|args| run(&folder, args).status);
    assert_eq!(statuses, [1, 0]);
    let page = fs::read_to_string(folder.path().join("redig-demo/mark-skips-neighbour.html")).unwrap();
    assert!(page.contains("was not marked"));
}

#[test]
fn every_command_has_examples_and_is_completed_in_every_shell() {
    let help = run(".", "--help").out;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert_eq!(commands.len(), 14);
    for command in &commands {
        assert!(run(".", &format!("{command} --help")).out.contains("Examples:\n  redig "), "{command}");
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(".", &format!("completions {shell}")).out;
        assert!(commands.iter().chain(&["max-memory"]).all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
fn the_output_is_the_same_on_any_threads_and_at_any_width() {
    let replay = |flags: &str| run(root(), &format!("replay corpora/faults missing.jsonl --json {flags}"));
    let alone = replay("--jobs 1");
    assert!(alone.status == 2 && alone.json().len() > 40);
    for width in run(".", "list widths").out.lines() {
        let other = replay(&format!("--jobs 3 --simd {width}"));
        assert!((other.status, &other.out, &other.err) == (alone.status, &alone.out, &alone.err), "{width}");
    }
    assert!(replay("--simd mmx").err.contains("this machine supports"));
}

#[cfg(unix)]
#[test]
fn an_output_never_replaces_its_input_under_another_name() {
    let folder = tempdir().unwrap();
    let log = folder.path().join("a.jsonl");
    fs::write(&log, "# kept\n\"undo\"\n").unwrap();
    fs::hard_link(&log, folder.path().join("b.jsonl")).unwrap();
    assert!(run(&folder, "convert a.jsonl b.jsonl").err.contains("would overwrite the input"));
    let mut piped = Command::new(env!("CARGO_BIN_EXE_redig"));
    piped.args(["convert", "-", "a.jsonl"]).current_dir(&folder).stdin(fs::File::open(&log).unwrap());
    assert_eq!(piped.output().unwrap().status.code(), Some(2));
    assert_eq!(fs::read_to_string(&log).unwrap(), "# kept\n\"undo\"\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_progress_and_colour_unless_it_says_no_color() {
    use std::io::Read;

    // The replay lasts until its progress has been seen, or for ten seconds.
    let on_terminal = |args: &[&str], no_color: &str| {
        let size = nix::pty::Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        let terminal = nix::pty::openpty(&size, None).unwrap();
        let mut child = Command::new(env!("CARGO_BIN_EXE_redig"))
            .args(args)
            .env_clear()
            .envs([("TERM", "xterm"), ("NO_COLOR", no_color)])
            .stdin(Stdio::piped())
            .stdout(terminal.slave.try_clone().unwrap())
            .stderr(terminal.slave)
            .spawn()
            .unwrap();
        let (input, (seen, wait)) = (child.stdin.take(), std::sync::mpsc::channel::<()>());
        std::thread::spawn(move || drop((wait.recv_timeout(std::time::Duration::from_secs(10)), input)));
        let (mut screen, mut shown, mut buffer) = (fs::File::from(terminal.master), String::new(), [0; 4096]);
        while let Ok(count @ 1..) = screen.read(&mut buffer) {
            shown += &String::from_utf8_lossy(&buffer[..count]);
            let _ = seen.send(());
        }
        child.wait().unwrap();
        shown
    };
    assert!(on_terminal(&["replay", "-"], "").contains("s: replaying"));
    assert_eq!(
        ["", "1"].map(|no_color| on_terminal(&["--help"], no_color).contains('\u{1b}')),
        [true, false]
    );
}
