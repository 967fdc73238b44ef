//! What an engine may opt into for speed: batches, packed lists and runs.
#![cfg(unix)]

mod common;

use std::fs;

use common::{folder, redig, root};
use redig::{Campaign, remote::Launcher, stage::Engine};
use serde_json::Value;

const REDIG: &str = env!("CARGO_BIN_EXE_redig");

/// `redig serve`, with its `hello` changed by `sed`.
fn serve(flags: &str, change: &str) -> String {
    format!("'{REDIG}' serve {flags} | {{ read -r hello; printf '%s\\n' \"$hello\" | sed '{change}'; cat; }}")
}

#[test]
fn an_engine_gets_the_same_requests_and_verdicts_whether_or_not_it_opts_in() {
    for (flags, change) in [
        ("--whole", ""),
        ("--whole", r#"s/"needs_load":false/"needs_load":true/"#),
        ("", r#"s/"stages":[^]]*]/"stages":["field"]/"#),
        ("", r#"s/"stages":[^]]*]/"stages":["mesher"]/"#),
    ] {
        let [fast, plain] = ["", "--plain"].map(|plain| {
            let engine = format!("--engine=tee -a got | {}", serve(&format!("{flags} {plain}"), change));
            let args = ["fuzz", "--json", "--seed=3", "--runs=3", "--jobs=1", "--profile=streaming", &engine];
            let place = folder(&[]);
            let summary = redig(place.path(), &args, b"").json().remove(0);
            (summary, fs::read_to_string(place.path().join("got")).unwrap())
        });
        assert_eq!(fast.0["verdict"], "pass", "{}", fast.0);
        assert_eq!(fast.0["checks"], plain.0["checks"]);
        assert!(fast.1.contains(r#","packed":true"#) && plain.1.lines().count() > 200);
        let unpacked = |line: &str| match line.split_once(r#""values":"#) {
            Some((start, _)) => start.to_owned(),
            None => line.replace(r#","packed":true"#, ""),
        };
        assert!(fast.1.lines().map(unpacked).eq(plain.1.lines().map(unpacked)), "{change}");
    }
}

#[test]
fn a_whole_engine_that_takes_batches_is_waited_for_less_than_once_for_each_operation() {
    let [fast, plain] = ["", "--plain"].map(|flag| {
        let remote = Launcher::shell(&format!("'{REDIG}' serve --whole {flag}")).start().unwrap();
        let own = remote.clone();
        let summary =
            Campaign::default().engine(move || own.install(Engine::reference())).seed(1).runs(4).run();
        assert!(summary.passed());
        remote.round_trips() as f64 / summary.ops as f64
    });
    assert!(fast <= 1.0 && plain > 5.0, "{fast} and {plain}");
}

/// A whole engine in `sh` whose cells are all `material`, and that exits at an `undo`.
fn scripted(material: &str) -> String {
    format!(
        r#"--engine=while read -r line; do case "$line" in
            '{{"hello"'*) echo '{{"ok": {{"protocol": 1, "stages": ["whole"], "batches": true, "declares": {{"surface": "cubes"}}}}}}' ;;
            *'"undo"'*) exit 3 ;;
            '{{"whole.apply"'*'"probe"'*) echo '{{"ok": {{"solid": true}}}}' ;;
            '{{"whole.read"'*) echo '{{"ok": {{"material": {material}}}}}' ;;
            '{{"whole.drawn"'*) echo '{{"unsupported": true}}' ;;
            *) echo '{{}}' ;;
        esac; done"#
    )
}

const WORLD: &str = r#"{"world": {"surface": "cubes", "terrain": "empty", "chunk": 2}}"#;

fn first_violation(log: &str, material: &str) -> Value {
    let args = ["replay", "-", "--json", "--checks=field", &scripted(material)];
    let ended = redig(root(), &args, format!("{WORLD}\n{log}").as_bytes());
    assert!(ended.status < 2, "{}", ended.err);
    ended.json()[0]["violations"][0].clone()
}

#[test]
fn a_loss_within_a_batch_is_blamed_on_its_own_line() {
    let found = first_violation("\"clear\"\n\"clear\"\n\"undo\"\n\"clear\"", "[]");
    assert_eq!((&found["invariant"], &found["line"]), (&"no-crash".into(), &4.into()), "{found}");
}

#[test]
fn a_loss_past_the_first_violation_is_no_finding_of_a_shrinker() {
    let place =
        folder(&[("log.jsonl", &format!("{WORLD}\n{{\"probe\": {{\"cell\": [0, 0, 0]}}}}\n\"undo\""))]);
    let ended = redig(place.path(), &["shrink", "log.jsonl", "-o", "small.jsonl", &scripted("[]")], b"");
    assert!(ended.out.contains("field is violated") && !ended.out.contains("no-crash"), "{}", ended.out);
}

#[test]
fn a_list_means_the_same_plain_in_runs_and_packed() {
    // The one chunk is read with two cells on every side. The first of its own cells is the 87th.
    let load = r#"{"load": {"min": [0, 0, 0], "max": [0, 0, 0]}}"#;
    let plain = |odd: &str| format!("[{}{odd}{}]", "0,".repeat(86), ",0".repeat(129));
    // Three cells take six bytes, and so eight letters. The 87th is the last of the 29th three.
    let packed = |odd: &str| format!("\"{}{odd}{}\"", "AAAAAAAA".repeat(28), "AAAAAAAA".repeat(43));
    for (odd, letters, code) in [
        ("0", "AAAAAAAA", None),
        ("1", "AAAAAAEA", Some("field.solid")),
        ("null", "AAAAAP//", Some("field.unloaded")),
    ] {
        let found = [plain(odd), format!("[[86, 0], {odd}, [129, 0]]"), packed(letters)]
            .map(|list| first_violation(load, &list));
        assert_eq!(found[0]["code"].as_str(), code, "{}", found[0]);
        assert!(found[0] == found[1] && found[0] == found[2], "{found:?}");
    }
    for (list, cause) in [
        (r#""AAAA""#, "has 3 bytes, which is not a multiple of 2, the size of u16"),
        (r#""a list""#, "is not valid base64"),
        ("[[0, 1]]", "a run is [count, value]"),
        ("[[4000000000, 1]]", "more than 67108864 items"),
        ("[[215, 1]]", "gave 215 values of `material` for 216 cells"),
    ] {
        let found = first_violation(load, list);
        assert!(found["message"].as_str().unwrap().contains(cause), "{found}");
    }
}
