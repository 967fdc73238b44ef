//! What was not judged never shows as passed, in any form of the report.

mod common;

use std::fs;

use common::{Run, folder, redig, run};
use redig::{
    log::Reader,
    replay::{GapKind, Replay, Verdict},
    report,
};
use serde_json::{Value, json};
use tempfile::TempDir;

const PROBE: &str = "{\"probe\": {\"cell\": [0, 0, 0]}}\n";
#[cfg(unix)]
const RAY: &str = "{\"load\": {\"min\": [0, 0, 0], \"max\": [9, 9, 9]}}\n{\"settle\": {}}\n\
                   {\"ray\": {\"from\": [3, 9, 3], \"dir\": [0, -1, 0]}}\n";

/// Every form of the report of `log.jsonl`.
struct Forms {
    status: i32,
    text: String,
    json: Value,
    junit: String,
    page: String,
}

fn forms(folder: &TempDir, flags: &[&str]) -> Forms {
    let replay = |more: &[&str]| redig(folder.path(), &[&["replay", "log.jsonl"], flags, more].concat(), b"");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let [text, json, paged] =
        [&["--junit", "out.xml"][..], &["--json"], &["--html", "out.html", "--json"]].map(replay);
    assert_eq!([json.status, paged.status], [text.status; 2], "{}", text.err);
    assert_eq!(json.json(), paged.json());
    let json = json.json().remove(0);
    Forms { status: text.status, text: text.out, json, junit: read("out.xml"), page: read("out.html") }
}

impl Forms {
    #[track_caller]
    fn all_say(&self, status: i32, verdict: &str, words: &str) {
        assert_eq!((self.status, self.json["verdict"].as_str().unwrap()), (status, verdict), "{}", self.text);
        let shown = if verdict == "pass" { verdict.to_owned() } else { verdict.to_uppercase() };
        assert!(self.text.starts_with(&format!("log.jsonl: {shown} (")), "{}", self.text);
        assert!(self.page.contains(&format!("id=\"verdict\">{shown}<")));
        assert_eq!(self.junit.contains("errors=\"1\""), verdict == "incomplete", "{}", self.junit);
        for form in [&self.text, &self.json.to_string(), &self.junit, &self.page] {
            assert!(form.contains(words), "{words}: {}", &form[..form.floor_char_boundary(3000)]);
        }
    }
}

fn snapshot(folder: &TempDir, flags: &[&str]) -> (Run, String, String) {
    let args = [&["snapshot", "log.jsonl", "--dir", "snaps", "--junit", "out.xml"], flags].concat();
    let run = redig(folder.path(), &args, b"");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    (run, read("snaps/log.snap"), read("out.xml"))
}

/// A whole engine that gives one answer to every ray and every probe.
#[cfg(unix)]
fn answering(answer: &str) -> String {
    format!(
        r#"while read -r line; do case "$line" in
            '{{"hello"'*) echo '{{"ok": {{"protocol": 1, "stages": ["whole"]}}}}' ;;
            *'"ray"'* | *'"probe"'*) echo '{{"ok": {answer}}}' ;;
            *) echo '{{}}' ;;
        esac; done"#
    )
}

#[cfg(unix)]
#[test]
fn an_expect_that_the_engine_does_not_answer_has_not_held() {
    let folder =
        folder(&[("log.jsonl", &format!("{RAY}{{\"expect\": {{\"hit\": true, \"distance\": 3}}}}\n"))]);
    for (answer, field) in [("{}", "hit"), (r#"{"hit": true}"#, "distance"), (r#"{"distance": null}"#, "hit")]
    {
        let flags = ["--engine", &answering(answer)];
        let found = forms(&folder, &flags);
        found.all_say(2, "incomplete", &format!("did not answer the `{field}`"));
        assert_eq!(
            (&found.json["checks"]["expect"]["runs"], &found.json["gaps"][0]["line"]),
            (&json!(0), &json!(4))
        );

        let (stored, text, junit) = snapshot(&folder, &[&flags[..], &["--update"]].concat());
        assert!(
            stored.status == 2 && text.ends_with("verdict   incomplete\nunjudged  at line 4\n"),
            "{text}"
        );
        assert!(snapshot(&folder, &flags).0.status == 2 && junit.contains("errors=\"1\""));
        forms(&folder, &[&flags[..], &["--checks", "refusal"]].concat()).all_say(0, "pass", "unchecked");
    }
}

#[cfg(unix)]
#[test]
fn null_for_a_number_that_an_answer_must_have_is_nan() {
    let first = |log: &str, answer: &str| {
        let run =
            redig(common::root(), &["replay", "-", "--json", "--engine", &answering(answer)], log.as_bytes());
        (run.status, run.json()[0]["violations"][0]["invariant"].clone())
    };
    let hex_ray = "{\"tile\": {\"hex\": [0, 0], \"height\": 1}} \"settle\" {\"hex_ray\": {\"from\": [0, 9, 0], \"dir\": [0, -1, 0]}}";
    let nan = r#"{"hit": true, "distance": null}"#;
    assert_eq!(first(RAY, nan), (1, json!("picking")));
    assert_eq!(first(PROBE, r#"{"solid": true, "density": null}"#), (1, json!("field")));
    let engine = answering(nan).replace("\"ray\"", "\"hex_ray\"");
    assert_eq!(redig(common::root(), &["replay", "-", "--engine", &engine], hex_ray.as_bytes()).status, 1);

    // A miss has no distance, and a probe none either.
    let miss = r#"{"hit": false, "distance": null, "density": null}"#;
    let upward = RAY.replace("-1", "1");
    assert_eq!(first(&format!("{upward}{{\"expect\": {{\"hit\": false}}}}"), miss), (0, Value::Null));
    assert_eq!(first(&format!("{upward}{{\"expect\": {{\"distance\": 3}}}}"), miss), (1, json!("expect")));
    assert_eq!(first(PROBE, r#"{"solid": true, "distance": null}"#), (0, Value::Null));
}

#[cfg(unix)]
#[test]
fn an_expect_that_a_whole_engine_is_free_in_is_shown_as_not_judged() {
    let log = format!("{}{{\"expect\": {{\"hit\": false}}}}\n", RAY.replace("settle", "frame"));
    let (folder, engine) = (folder(&[("log.jsonl", &log)]), answering(r#"{"hit": true, "distance": 8.5}"#));
    forms(&folder, &["--engine", &engine]).all_say(0, "pass", "before a `settle`");
    let (run, text, junit) = snapshot(&folder, &["--engine", &engine, "--update"]);
    assert!(run.status == 0 && [run.out, text, junit].iter().all(|form| form.contains("before a `settle`")));
    forms(&folder, &["--engine", &answering("{}")]).all_say(2, "incomplete", "did not answer the `hit`");
    let shrunk =
        redig(folder.path(), &["shrink", "log.jsonl", "-o", "b.jsonl", "--engine", &answering("{}")], b"");
    assert!(shrunk.status == 2 && shrunk.err.contains("incomplete"), "{}", shrunk.err);
}

#[cfg(unix)]
#[test]
fn a_refusal_for_any_reason_meets_only_the_right_one() {
    let status = |reason: &str| {
        let log = format!(
            r#"{{"ray": {{"from": [0, 0, 0], "dir": [0, 0, 0]}}}} {{"expect": {{"refused": "{reason}"}}}}"#
        );
        let engine = answering(r#"{"refused": true}"#);
        redig(common::root(), &["replay", "-", "--engine", &engine], log.as_bytes()).status
    };
    assert_eq!(["invalid", "too_large"].map(status), [0, 1]);
}

#[test]
fn a_log_that_is_cut_replays_and_is_incomplete_only_if_an_expect_was_cut() {
    let cut = folder(&[("log.jsonl", &format!("{PROBE}{{\"expect\":{{\"solid\":true}}"))]);
    let found = forms(&cut, &[]);
    found.all_say(2, "incomplete", "an `expect` is cut off");
    assert_eq!(found.json["answers"][0]["solid"], true);
    forms(&cut, &["--salvage"]).all_say(2, "incomplete", "an `expect` is cut off");
    forms(&cut, &["--checks", "none"]).all_say(0, "pass", "an `expect` is cut off");
    forms(&cut, &["--until", "1"]).all_say(0, "pass", "what follows line 1");
    assert_eq!(
        [snapshot(&cut, &["--update"]).0.status, run(&cut, "convert log.jsonl b.redig").status],
        [2, 2]
    );

    let died = folder(&[("log.jsonl", &format!("{PROBE}{{\"saw\":{{\"solid\":true}}"))]);
    forms(&died, &[]).all_say(0, "pass", "the last record is cut off");
    let (stored, text, junit) = snapshot(&died, &["--update"]);
    assert!(stored.status == 0 && text.ends_with("verdict   pass\ncut       at line 2\n"), "{text}");
    assert!(stored.out.contains("cut off") && junit.contains("cut off"));
    assert!(run(&died, "diff log.jsonl log.jsonl --json").out.contains("cut off"));

    // As the first release stored it.
    fs::write(died.path().join("snaps/log.snap"), text.replace("cut       at line 2\n", "")).unwrap();
    assert_eq!(snapshot(&died, &[]).0.status, 0);
    assert_eq!(snapshot(&died, &["--update"]).1, text);
}

#[test]
fn what_is_salvaged_or_left_out_on_request_is_shown() {
    let log = format!("{PROBE}oops\n{PROBE}");
    let damaged = folder(&[("log.jsonl", &log)]);
    forms(&damaged, &["--salvage"]).all_say(0, "pass", "the log is damaged here");
    forms(&damaged, &["--until", "1"]).all_say(0, "pass", "what follows line 1");
    let reader = || Reader::new(log.as_bytes(), "log").salvage(true);
    assert!(report::snapshot(&Replay::default(), reader()).unwrap().ends_with("salvaged  at line 2\n"));
    let found = Replay::default().run(reader()).unwrap();
    assert_eq!((found.verdict(), found.gaps[0].kind), (Verdict::Pass, GapKind::Salvaged));
    assert!(report::brief(&found).contains("salvaged"));

    let whole = folder(&[("log.jsonl", PROBE)]);
    let found = forms(&whole, &["--until", "1"]);
    assert_eq!((&found.json["gaps"], &found.json["unchecked"]), (&json!([]), &json!([])));
    let found = forms(&whole, &["--checks", "field"]);
    found.all_say(0, "pass", "hex-picking");
    assert!(found.text.contains("1 check held, 23 unchecked)"), "{}", found.text);
}

#[test]
fn a_snapshot_says_that_no_check_ran_and_still_compares_equal() {
    let folder = folder(&[("log.jsonl", PROBE)]);
    let (run, text, _) = snapshot(&folder, &["--checks", "none", "--update"]);
    assert!(
        run.out.contains("unchecked: every check")
            && text.contains("description: \"unchecked: every check\"")
    );
    let (run, _, junit) = snapshot(&folder, &["--checks", "none"]);
    assert!(run.status == 0 && junit.contains("<skipped message=\"no check ran\""), "{junit}");
    let (run, text, junit) = snapshot(&folder, &["--update"]);
    assert!(
        run.out.contains("1 unchanged") && !text.contains("description") && junit.contains("skipped=\"0\"")
    );
}

#[cfg(unix)]
#[test]
fn a_snapshot_says_what_the_engine_rules_out_and_where_the_reference_answered() {
    let engine = r#"while read -r line; do case "$line" in
        '{"hello"'*) echo '{"ok": {"protocol": 1, "stages": ["picker"], "declares": {"tolerance": {"distance": 0.1}}}}' ;;
        *) echo '{"unsupported": true}' ;;
    esac; done"#;
    let custom = "{\"custom\": {\"name\": \"flood\"}}\n";
    let folder = folder(&[("log.jsonl", &format!("{RAY}{custom}"))]);
    let (run, text, junit) = snapshot(&folder, &["--engine", engine, "--update"]);
    assert!(
        text.contains("skipped: translation;") && text.contains("not judged at line 4"),
        "{text}{}",
        run.err
    );
    for form in [&run.out, &text, &junit] {
        assert!(form.contains("picker.cast") && form.contains("which the reference answered"), "{form}");
    }
    assert!(snapshot(&folder, &["--engine", engine]).0.out.contains("picker.cast"));
    let (run, text, _) = snapshot(&folder, &["--update"]);
    assert!(run.out.contains("1 unchanged") && !text.contains("picker.cast"), "{text}");
}

#[test]
fn a_stored_crash_is_named_every_time() {
    let folder = folder(&[("log.jsonl", include_str!("../corpora/faults/mesh-scratch-overflow.jsonl"))]);
    for more in [&["--update"][..], &[]] {
        let (run, _, junit) = snapshot(&folder, &[&["--fault", "mesh-scratch-overflow"], more].concat());
        assert!(
            run.status == 0 && run.out.contains("no-crash by the mesh stage at line 5: the stage panicked")
        );
        assert!(junit.contains("skipped=\"1\"") && junit.contains("no-crash at line 5"), "{junit}");
    }
}

#[test]
fn a_replay_that_a_waived_crash_has_stopped_is_incomplete() {
    let folder = folder(&[("log.jsonl", include_str!("../corpora/faults/mesh-scratch-overflow.jsonl"))]);
    let flags = ["--fault", "mesh-scratch-overflow", "--waive", "no-crash=x"];
    forms(&folder, &flags).all_say(2, "incomplete", "could not continue after a waived violation");
    assert_eq!(snapshot(&folder, &[&flags[..], &["--update"]].concat()).0.status, 2);
    let both = run(&folder, "diff log.jsonl log.jsonl --fault mesh-scratch-overflow --json");
    assert_eq!((both.status, &both.json()[0]["verdict"]), (2, &json!("incomplete")));

    let leak = self::folder(&[("log.jsonl", include_str!("../corpora/faults/pool-leaks-old-mesh.jsonl"))]);
    forms(&leak, &["--fault", "pool-leaks-old-mesh", "--waive", "pool=known leak"]).all_say(
        0,
        "pass",
        "known leak",
    );
}

#[cfg(unix)]
#[test]
fn an_engine_that_always_dies_passes_no_campaign_whatever_is_waived() {
    let engine = answering("{}").replace("*'\"ray\"'* |", "*'\"whole.apply\"'*) exit 3 ;;");
    let folder = folder(&[("log.jsonl", PROBE)]);
    let flags = ["--engine", &engine, "--waive", "no-crash=x"];
    forms(&folder, &flags).all_say(2, "incomplete", "could not continue");
    let fuzzed = redig(folder.path(), &[&["fuzz", "--runs", "3", "--json"], &flags[..]].concat(), b"");
    let summary = &fuzzed.json()[0];
    assert_eq!(
        (fuzzed.status, &summary["verdict"], &summary["unfinished"]),
        (2, &json!("incomplete"), &json!(3))
    );
}

#[test]
fn a_closed_pipe_does_not_hide_the_logs_that_follow() {
    let wrong = format!("{PROBE}{{\"expect\": {{\"solid\": false}}}}\n");
    let folder = folder(&[("many/a.jsonl", PROBE), ("many/b.jsonl", PROBE), ("many/c.jsonl", &wrong)]);
    for jobs in ["1", "2"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_redig"));
        command.current_dir(&folder).args(["replay", "many", "--jobs", jobs]).stdout(writer);
        assert_eq!(command.status().unwrap().code(), Some(1));
    }
}

#[cfg(unix)]
#[test]
fn a_campaign_that_is_stopped_short_has_not_passed_but_an_endless_one_has() {
    // The engine sends the signal, at its fourth log.
    let engine = answering("{}").replace(
        "*'\"ray\"'* |",
        "'{\"reset\"'*) logs=$((logs + 1)); [ $logs != 4 ] || kill -s TERM $PPID; echo '{}' ;;",
    );
    for (goal, status, verdict) in
        [("--runs=100000", 2, "incomplete"), ("--time=999", 2, "incomplete"), ("--seed=1", 0, "pass")]
    {
        let args = ["fuzz", goal, "--jobs=1", "--checks=no-crash", "--json", "--engine", &engine];
        let run = redig(folder(&[]).path(), &args, b"");
        let summary = &run.json()[0];
        assert_eq!(
            (run.status, &summary["verdict"], &summary["stopped"]),
            (status, &json!(verdict), &json!("interrupted"))
        );
    }
}

#[test]
fn no_earlier_pass_outlives_a_run_that_could_not_start() {
    let folder = folder(&[("log.jsonl", PROBE)]);
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    for command in ["replay log.jsonl --html out.html", "snapshot log.jsonl --dir snaps --update"] {
        assert_eq!(run(&folder, &format!("{command} --junit out.xml")).status, 0);
        assert_eq!(run(&folder, &format!("{command} --junit out.xml --engine no-such-engine")).status, 2);
        assert!(
            read("out.xml").contains("errors=\"1\"") && read("out.xml").contains("on the request `hello`")
        );
    }
    assert!(read("out.html").contains("gave no page"));
    run(&folder, "replay log.jsonl --junit out.xml");
    assert_eq!(run(&folder, "replay log.jsonl --fault no-such-fault --junit=out.xml").status, 2);
    assert!(read("out.xml").contains("errors=\"1\"") && read("out.xml").contains("no-such-fault"));
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_leaves_a_junit_file_that_says_so() {
    let folder = folder(&[("log.jsonl", PROBE)]);
    run(&folder, "replay log.jsonl --junit out.xml");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_redig"));
    command.current_dir(&folder).args([
        "replay",
        "log.jsonl",
        "--junit",
        "out.xml",
        "--engine",
        "kill -s KILL $PPID",
    ]);
    assert_eq!(command.status().unwrap().code(), None);
    assert!(fs::read_to_string(folder.path().join("out.xml")).unwrap().contains("the run did not finish"));
}

#[test]
fn json_and_messages_pass_no_control_character_to_the_terminal() {
    let obeyed = ['\u{1b}', '\u{7f}', '\u{9b}', '\u{202e}'];
    let label = String::from_iter(obeyed);
    let log = format!(
        r#"{{"tile": {{"hex": [0, 0], "height": 0, "label": {}}}}} {{"hex_ray": {{"from": [0, 5, 0], "dir": [0, -1, 0]}}}}"#,
        json!(label)
    );
    let folder = folder(&[("a.jsonl", &log), ("b.jsonl", &log.replace("\"height\": 0", "\"height\": 1"))]);
    let waiver = format!("--waive=seams={label}");
    for args in [
        &["replay", "a.jsonl", "--json"][..],
        &["replay", "a.jsonl", "--json", "--html", "a.html"],
        &["diff", "a.jsonl", "b.jsonl", "--json"],
        &["fuzz", "--runs=1", "--json", &waiver],
        &["replay", "a.jsonl", "--until", &label],
        &["replay", &label],
    ] {
        let run = redig(folder.path(), args, b"");
        assert!(
            !(run.out.clone() + &run.err).contains(obeyed) && run.out.len() + run.err.len() > 20,
            "{args:?}"
        );
    }
    assert_eq!(run(&folder, "replay a.jsonl --json").json()[0]["answers"][0]["label"], label);
}
