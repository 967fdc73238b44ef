//! One process of an engine serves many logs, and no log is blamed for what another has left in it.
#![cfg(unix)]

mod common;

use std::fs;

use common::{Run, folder, redig};
use serde_json::json;
use tempfile::TempDir;

const UNDO: &str = "\"undo\"\n";
const CLEAR: &str = "\"clear\"\n";

/// A whole engine in `sh`, with its own arms for some requests. It notes each process that starts while another runs.
fn engine(arms: &str, logs: &[(&str, &str)]) -> TempDir {
    let script = format!(
        r#"for other in $(cat started 2>/dev/null); do ! kill -0 $other 2>/dev/null || echo $other >> overlapped; done
        echo $$ >> started
        while read -r line; do case "$line" in
            '{{"hello"'*) echo '{{"ok": {{"protocol": 1, "stages": ["whole"], "declares": {{"bad_numbers": false,
                "range": 300, "ops": ["block", "undo", "clear", "frame"]}}}}}}' | tr -d '\n'; echo ;;
            {arms}
            *) echo '{{}}' ;;
        esac; done"#
    );
    folder(&[logs, &[("engine.sh", &script)]].concat())
}

fn on_engine(folder: &TempDir, args: &str) -> Run {
    let args = Vec::from_iter(args.split(' ').chain(["--engine", "exec sh engine.sh"]));
    redig(folder.path(), &args, b"")
}

/// Runs the command that a campaign has printed.
fn reproduce(folder: &TempDir, command: &serde_json::Value) -> Run {
    on_engine(
        folder,
        command.as_str().unwrap().strip_prefix("redig ").unwrap().split(" --engine").next().unwrap(),
    )
}

const CAMPAIGN: &str = "fuzz --seed 1 --runs 40 --ops 6 --jobs 1 --keep-going --checks refusal --json";
/// After a panic at `undo`, it panics at everything.
const POISONED: &str = r#"*'"undo"'*) bad=1; echo '{"panic": "undo"}' ;;
    *whole.apply*) [ -z "$bad" ] && echo '{}' || echo '{"panic": "poisoned"}' ;;"#;
/// Once it has seen an `undo` in an earlier log, it refuses each `clear`.
const LEAKY: &str = r#"'{"reset"'*) stale=$undone; echo '{}' ;;
    *'"undo"'*) undone=1; echo '{}' ;;
    *'"clear"'*) [ -z "$stale" ] && echo '{}' || echo '{"refused": true}' ;;"#;

#[test]
fn a_process_that_has_panicked_is_not_used_again() {
    let [poisoned, honest] = [POISONED, r#"*'"undo"'*) echo '{"panic": "undo"}' ;;"#].map(|arms| {
        let folder = engine(arms, &[]);
        let mut summary = on_engine(&folder, CAMPAIGN).json().remove(0);
        let finding = summary["findings"][0].take();
        assert_eq!(reproduce(&folder, &finding["replay"]).status, 1);
        assert!(!folder.path().join("overlapped").exists());
        finding
    });
    assert_eq!(poisoned, honest);
    assert!((2..30).contains(&honest["count"].as_u64().unwrap()) && honest["shrunk_ops"] == 1, "{honest}");

    let folder = engine(POISONED, &[("a.jsonl", UNDO), ("b.jsonl", CLEAR)]);
    assert!(on_engine(&folder, "replay a.jsonl b.jsonl").out.ends_with("2 logs: 1 passed, 1 failed\n"));
}

#[test]
fn a_campaign_says_when_a_failure_needs_earlier_logs_and_keeps_those() {
    let folder = engine(LEAKY, &[]);
    let found = on_engine(&folder, CAMPAIGN);
    let summary = &found.json()[0];
    let [finding] = &summary["findings"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert_eq!((found.status, &finding["confirmed"]), (1, &json!(false)));
    assert_eq!(fs::read_dir(folder.path().join(finding["earlier"].as_str().unwrap())).unwrap().count(), 1);
    assert_eq!(on_engine(&folder, &format!("replay {}", finding["file"].as_str().unwrap())).status, 0);
    for again in [reproduce(&folder, &finding["replay"]), on_engine(&folder, "replay findings")] {
        assert!(again.status == 1 && again.out.contains("this needs earlier logs"), "{}", again.out);
    }
    let again = on_engine(&folder, &CAMPAIGN.replace(" --json", "")).out;
    assert!(
        again.contains(".jsonl: still failing") && again.contains("This failure needs earlier logs"),
        "{again}"
    );
    assert!(!folder.path().join("overlapped").exists());
}

#[test]
fn a_replay_names_the_earlier_logs_and_a_snapshot_stores_nothing_of_theirs() {
    let folder = engine(LEAKY, &[("logs/a.jsonl", UNDO), ("logs/b.jsonl", CLEAR), ("logs/c.jsonl", CLEAR)]);
    let reports = on_engine(&folder, "replay logs --json").json();
    let earlier =
        Vec::from_iter(reports.iter().map(|report| json!([report["verdict"], report["earlier_logs"]])));
    assert_eq!(json!(earlier), json!([["pass", []], ["fail", ["logs/a.jsonl"]], ["pass", []]]));

    let stored = on_engine(&folder, "snapshot logs --dir snaps --update");
    assert!(
        stored.status == 2 && stored.err.contains("logs/b.jsonl: this needs earlier logs"),
        "{}",
        stored.err
    );
    assert!(!folder.path().join("snaps/b.snap").exists());
}

#[test]
fn a_shrunk_log_fails_in_a_new_process() {
    // It refuses a `clear` after an `undo`, and forgets nothing at `reset`.
    let arms = r#"*'"undo"'*) undone=1; echo '{}' ;;
        *'"clear"'*) [ -z "$undone" ] && echo '{}' || echo '{"refused": true}' ;;"#;
    let folder = engine(arms, &[("log.jsonl", &[UNDO, "\"frame\"\n", CLEAR].concat())]);
    assert_eq!(on_engine(&folder, "shrink log.jsonl -o small.jsonl").status, 1);
    assert_eq!(
        fs::read_to_string(folder.path().join("small.jsonl")).unwrap(),
        "{\"undo\": {}}\n{\"clear\": {}}\n"
    );
    assert!(!folder.path().join("overlapped").exists());
}

#[test]
fn one_job_is_one_process_while_a_failure_is_shrunk() {
    let folder = engine(r#"*'"clear"'*) echo '{"refused": true}' ;;"#, &[]);
    let summary = on_engine(&folder, CAMPAIGN).json().remove(0);
    assert_eq!((&summary["runs"], &summary["findings"][0]["confirmed"]), (&json!(40), &json!(true)));
    assert!(!folder.path().join("overlapped").exists());
}

#[test]
fn a_panic_at_a_later_reset_is_a_finding_that_needs_earlier_logs() {
    let arms = r#"'{"reset"'*) [ -z "$used" ] && echo '{}' || echo '{"panic": "in reset"}'; used=1 ;;"#;
    let folder = engine(arms, &[("a.jsonl", UNDO), ("b.jsonl", CLEAR)]);
    for command in ["replay a.jsonl b.jsonl", "fuzz --seed 1 --runs 4 --jobs 1"] {
        let found = on_engine(&folder, command);
        assert!(
            found.status == 1 && found.out.contains("in reset") && found.out.contains("needs earlier logs"),
            "{}",
            found.out
        );
    }
}

#[test]
fn a_failure_is_not_dropped_for_a_new_process_that_answers_nothing() {
    let arms = r#"'{"reset"'*) logs=$((logs + 1)); echo '{}' ;;
        *'"clear"'*) [ $logs = 1 ] && echo '{}' || echo '{"ok": {"dirty": 0}}' ;;"#;
    let claim = format!(
        "{{\"block\": {{\"cell\": [0, 0, 0], \"solid\": true}}}} {CLEAR}{{\"expect\": {{\"dirty\": 1}}}}"
    );
    let folder = engine(arms, &[("a.jsonl", UNDO), ("b.jsonl", &claim)]);
    let second = on_engine(&folder, "replay a.jsonl b.jsonl --json").json().remove(1);
    assert_eq!(json!([second["verdict"], second["earlier_logs"]]), json!(["fail", ["a.jsonl"]]));
}
