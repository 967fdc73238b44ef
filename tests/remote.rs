//! Engines in another process.

mod common;

#[cfg(unix)]
use std::{fs, path::Path};

#[cfg(unix)]
use common::{Run, files};
use common::{redig, root};
use redig::{fault::Fault, remote, stage::Engine};
use serde_json::{Value, json};
#[cfg(unix)]
use tempfile::tempdir;

fn serve(flags: &str) -> String {
    format!("\"{}\" serve {flags}", env!("CARGO_BIN_EXE_redig"))
}

fn reports(args: &[&str]) -> Vec<Value> {
    redig(root(), &[&["replay", "--json"], args].concat(), b"").json()
}

#[test]
fn every_corpus_log_has_the_same_report_through_the_protocol() {
    let args = ["--checks=none", "corpora"];
    let (here, there) = (reports(&args), reports(&[&args[..], &["--engine", &serve("")]].concat()));
    assert!(here.len() > 200 && here.len() == there.len());
    here.iter()
        .zip(&there)
        .for_each(|(here, there)| assert!(here["digest"].is_object() && here == there, "{there}"));
}

#[test]
fn every_fault_is_caught_alike_through_the_protocol() {
    for fault in Fault::all().filter(|fault| fault.name() != "mesh-16-bit-indices") {
        let log = format!("corpora/faults/{fault}.jsonl");
        let first = reports(&[&log, "--fault", fault.name()])[0]["violations"][0].take();
        let (checks, engine) = (
            format!("--checks={}", first["invariant"].as_str().unwrap()),
            serve(&format!("--fault {fault}")),
        );
        let [mut here, mut there] = [["--fault", fault.name()], ["--engine", &engine]]
            .map(|flags| reports(&[&log, &checks, flags[0], flags[1]]).remove(0));
        assert_eq!(there["violations"][0].take(), here["violations"][0].take(), "{fault}");
        assert_eq!(there["verdict"], "fail");
    }
}

#[cfg(unix)]
#[test]
fn a_field_that_answers_null_to_a_call_that_it_does_not_know_has_no_channels() {
    let filter = r#"while read -r line; do
        [ "$line" = '{"unsupported":true}' ] && line='{"ok":null}'; printf '%s\n' "$line"
    done"#;
    let log = "corpora/border-block.jsonl";
    let there = reports(&[log, "--checks=none", "--engine", &format!("{} | {filter}", serve(""))]);
    assert_eq!(there, reports(&[log, "--checks=none"]));
}

#[test]
fn a_saw_never_fails_an_engine_and_the_report_says_if_it_is_repeated() {
    let log = br#"{"sphere": {"at": [15, 8, 8], "strength": 100}} {"probe": {"cell": [16, 8, 8]}}
        {"saw": {"solid": false}}
        {"ray": {"from": [0, 9, 0], "dir": [0, -1, 0]}} {"saw": {"hit": true}}"#;
    let replay =
        |flags: &[&str]| redig(root(), &[&["replay", "-", "--json", "--checks=expect"], flags].concat(), log);
    assert_eq!(replay(&[]).status, 1);
    let [mended, faulty] =
        ["", "--fault diff-centre-chunk-only"].map(|flags| replay(&["--engine", &serve(flags)]));
    assert_eq!([mended.status, faulty.status], [0, 0]);
    let pending = json!({"line": 3, "repeated": null});
    assert_eq!(
        mended.json()[0]["saw"],
        json!([{"line": 2, "repeated": false, "now": "solid true"}, pending])
    );
    assert_eq!(faulty.json()[0]["saw"], json!([{"line": 2, "repeated": true}, pending]));
    assert_eq!(mended.json()[0]["checks"]["expect"]["runs"], 0);
}

#[test]
fn the_server_answers_every_line_and_goes_on() {
    let requests = r#"{"later.call": {}}
        {"queue.waiting": {"id": 7}}
        nonsense

        {"new": {"id": 7, "stage": "queue", "world": {"chunk": 1}}}
        {"new": {"id": 7, "stage": "queue", "world": {}}}
        {"queue.push": {"id": 7, "chunks": [[0, 0, 0]]}}
        {"queue.waiting": {"id": 7}}
        {"reset": {}}
        {"queue.waiting": {"id": 7}}"#;
    let mut output = Vec::new();
    remote::serve(Engine::reference, requests.as_bytes(), &mut output).unwrap();
    let replies = serde_json::Deserializer::from_slice(&output).into_iter::<Value>().map(Result::unwrap);
    let kinds = replies.map(|reply| reply.get("panic").map_or(reply.to_string(), |_| "panic".to_owned()));
    let (done, expected) = (r#"{"ok":null}"#, r#"{"unsupported":true}"#);
    assert_eq!(
        Vec::from_iter(kinds),
        [expected, "panic", "panic", "panic", done, done, r#"{"ok":1}"#, done, "panic"]
    );
}

/// An engine in `sh`, which logs on both outputs, and does `on_walk` when it is asked for a hex walk.
#[cfg(unix)]
fn script(folder: &Path, hello: &str, on_walk: &str) -> &'static str {
    let text = format!(
        r#"echo $$ >> started
        while read -r line; do
            echo "a line of logging"
            case "$line" in
                '{{"hello"'*) echo '{{"ok": {hello}}}' ;;
                '{{"picker.walk"'*) echo "last words" >&2; {on_walk} ;;
                *) echo '{{"unsupported": true}}' ;;
            esac
        done"#
    );
    fs::write(folder.join("engine.sh"), text).unwrap();
    "exec sh engine.sh"
}

#[cfg(unix)]
const PICKER: &str = r#"{"protocol": 1, "stages": ["picker"]}"#;
#[cfg(unix)]
const WALK: &[u8] = br#""undo" {"block": {"cell": [1, 2, 3], "solid": true}} {"hex_ray": {"from": [5, 6, 7], "dir": [1, 0, 0]}} "cull""#;

/// A zombie that nothing has reaped is no longer running.
#[cfg(target_os = "linux")]
fn running(folder: &Path) -> usize {
    let ids = fs::read_to_string(folder.join("started")).unwrap();
    let count = || {
        ids.lines()
            .filter(|id| {
                fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
            })
            .count()
    };
    let _ = (0..500).find(|_| {
        count() == 0 || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            false
        }
    });
    count()
}

#[cfg(target_os = "linux")]
#[test]
fn each_way_to_lose_an_engine_is_a_finding_that_shrinks_and_leaves_no_child() {
    for (on_walk, actual, message) in [
        ("kill -s ABRT $$", "a process exit", "ended with signal 6"),
        ("sleep 999 & echo $! >> started; exit 3", "a process exit", "ended with exit status 3"),
        ("sleep 999 & echo $! >> started; wait", "a hang", "did not respond for 2 s"),
        ("while :; do echo busy; done", "a hang", "did not respond"),
        (
            "ulimit -v 2000000; tail /dev/zero & echo $! >> started; wait",
            "runaway memory",
            "exceeded its memory limit of 16 MiB",
        ),
        ("echo '{\"ok\": [1, 2'", "a malformed response", "sent a malformed response"),
        (
            "echo '{\"ok\": [{\"hex\": [0, 0], \"entre\": 0}]}'",
            "a malformed response",
            "did you mean `enter`?",
        ),
        ("echo '{\"refused\": true}'", "a malformed response", "cannot be refused"),
        ("echo '{}'", "a malformed response", "`ok` is missing"),
    ] {
        let folder = tempdir().unwrap();
        let timeout = if actual == "a hang" { "--timeout=2" } else { "--timeout=60" };
        let flags = ["--engine", script(folder.path(), PICKER, on_walk), timeout, "--engine-memory=16"];
        let shrunk =
            redig(folder.path(), &[&["shrink", "-", "-o", "small.jsonl"][..], &flags].concat(), WALK);
        assert!(
            shrunk.status == 1 && shrunk.out.contains("operations to 1,"),
            "{on_walk}: {}{}",
            shrunk.out,
            shrunk.err
        );

        // The log after the one that lost the engine gets a new one.
        fs::write(folder.path().join("good.jsonl"), "\"undo\"").unwrap();
        let replayed = redig(
            folder.path(),
            &[&["replay", "--json", "small.jsonl", "good.jsonl"][..], &flags].concat(),
            b"",
        )
        .json();
        let found = &replayed[0]["violations"][0];
        assert_eq!(
            json!([found["invariant"], found["stage"], found["actual"]]),
            json!(["no-crash", "pick", actual])
        );
        assert!(
            found["message"].as_str().unwrap().contains(message) && replayed[1]["verdict"] == "pass",
            "{found}"
        );
        assert!(
            found["stderr"].as_array().unwrap().contains(&json!(if on_walk.contains("busy") {
                "busy"
            } else {
                "last words"
            })),
            "{found}"
        );
        assert_eq!(running(folder.path()), 0, "{on_walk}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hung_engine_ends_when_redig_is_killed() {
    let folder = tempdir().unwrap();
    let engine = script(folder.path(), PICKER, "sleep 999 & echo $! >> started; kill -s KILL $PPID; wait");
    fs::write(folder.path().join("log.jsonl"), WALK).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_redig"));
    let status = command
        .args(["replay", "log.jsonl", "--engine", engine])
        .current_dir(folder.path())
        .status()
        .unwrap();
    assert_eq!((status.code(), running(folder.path())), (None, 0));
}

#[cfg(unix)]
#[test]
fn one_process_serves_many_logs_and_the_report_says_what_it_lacked() {
    let folder = tempdir().unwrap();
    let engine = script(folder.path(), PICKER, r#"echo '{"unsupported": true}'"#);
    let logs = files("corpora", "jsonl")
        .into_iter()
        .take(3)
        .map(|path| path.display().to_string())
        .collect::<Vec<_>>();
    let found =
        redig(folder.path(), &["replay", "--json", &logs[0], &logs[1], &logs[2], "--engine", engine], b"");
    assert_eq!((found.status, &found.json()[0]["stood_in"]), (0, &json!(["picker.cast", "picker.hex_at"])));
    assert_eq!(fs::read_to_string(folder.path().join("started")).unwrap().lines().count(), 1);
}

#[cfg(unix)]
#[test]
fn an_engine_that_cannot_be_tested_is_bad_input_and_the_cause_is_named() {
    let folder = tempdir().unwrap();
    let refused =
        |run: Run, cause: &str| assert!(run.status == 2 && run.err.contains(cause), "{cause}: {}", run.err);
    let replay = |flags: &[&str]| redig(folder.path(), &[&["replay", "-"], flags].concat(), WALK);
    for (hello, cause) in [
        (r#"{"protocol": 2, "new": 1}"#, "speaks protocol 2"),
        (r#"{"protocol": 1, "stages": []}"#, "listed no stages"),
        (r#"{"protocol": 1, "stages": ["whole", "tree"]}"#, "together with `whole`"),
        (r#"{"protocol": 1, "stages": ["tre"]}"#, "did you mean `tree`?"),
        (r#"{"protocol": 1, "stages": ["tree"], "declares": {"rang": 300}}"#, "did you mean `range`?"),
        (r#"{"protocol": 1, "stages": ["tree"], "declares": {"chunks": [1]}}"#, "from 2 to 64"),
        (
            r#"{"protocol": 1, "stages": ["picker"], "declares": {"ops": ["block"]}}"#,
            "-:1: the engine does not declare support for the operation `undo`",
        ),
        (r#"{"protocol": 1, "stages": ["field"]}"#, "does not support `field.undo`"),
    ] {
        refused(replay(&["--engine", script(folder.path(), hello, ":")]), cause);
    }
    refused(
        redig(folder.path(), &["fuzz", "--runs=9", "--engine", "sh engine.sh"], b""),
        "does not support `field.",
    );
    refused(
        replay(&["--engine", &format!("read line; echo '{{\"ok\": {PICKER}}}'; read line")]),
        "on the request `reset`",
    );
    refused(replay(&["--engine", "./missing"]), "./missing");
    refused(replay(&["--engine", &serve(""), "--fault", "bvh-no-refit"]), "cannot replace that stage");
    refused(replay(&["--timeout", "1"]), "pass --engine");
    refused(replay(&["--waive", "semas=known"]), "did you mean `seams`?");
    refused(replay(&["--waive", "seams"]), "NAME=REASON");
}

#[cfg(unix)]
#[test]
fn an_engine_that_tests_nothing_does_not_pass() {
    let folder = tempdir().unwrap();
    let answering = |stage: &str, ok: &str| {
        format!(
            r#"read line; echo '{{"ok": {{"protocol": 1, "stages": ["{stage}"]}}}}'; while read line; do echo '{{"ok": {ok}}}'; done"#
        )
    };
    let huge = redig(
        folder.path(),
        &["fuzz", "--runs=2", "--profile=play", "--engine", &answering("field", "9000000000")],
        b"",
    );
    assert!(huge.status == 2 && huge.err.contains("nothing was tested"), "{}", huge.err);
    assert_eq!(redig(folder.path(), &["diff", "-", "--engine", &answering("whole", "{}")], WALK).status, 2);
}

#[test]
fn cubes_pass_a_campaign_through_the_protocol_in_stages_and_whole() {
    for (flags, checks) in
        [("", &["field", "marking", "faces", "picking"][..]), ("--whole", &["field", "picking"])]
    {
        let args = ["fuzz", "--json", "--seed=1", "--runs=30", "--profile=blocks", "--engine", &serve(flags)];
        let summary = redig(tempdir().unwrap().path(), &args, b"").json().remove(0);
        assert_eq!(summary["verdict"], "pass", "{summary}");
        assert!(checks.iter().all(|check| summary["checks"][check].as_u64() > Some(0)), "{summary}");
    }
}

/// Its steps were judged under a shorter limit, and there is no time to confirm them.
#[cfg(unix)]
#[test]
fn a_hang_whose_shrinking_is_interrupted_is_kept_whole() {
    use std::sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    };

    let engine = r#"read _; echo '{"ok": {"protocol": 1, "stages": ["whole"]}}'
        while read line; do case $line in
            *'"clear"'*) sleep 99 ;; *whole.apply*) echo '{"ok": {}}' ;; *) echo '{"unsupported": true}' ;;
        esac; done"#;
    let remote =
        redig::remote::Launcher::shell(engine).timeout(std::time::Duration::from_secs(2)).start().unwrap();
    let stop = Arc::new(AtomicBool::new(false));
    let shrinker = redig::shrink::Shrinker::default().stop_on(stop.clone());
    let shrinker = shrinker.engine(move || remote.install(redig::stage::Engine::reference()));
    let log = common::parse(r#""undo" "undo" "clear""#);
    let watch = &mut |best: &redig::shrink::Shrunk| stop.store(best.log.len() < 3, Ordering::Relaxed);
    let shrunk = shrinker.shrink_watched("log", log.clone(), watch).unwrap();
    assert_eq!((shrunk.end, shrunk.log), (redig::shrink::End::Interrupted, log));
}
