//! `view`, `save`, `crash` and `tool`, in a log and on the reference.

mod common;

use common::{encode, holds, parse, passing};
use redig::{
    log::{Encoding, Op, Reader, View},
    replay::Replay,
    report,
};

/// The golden files are what users have stored. They are never regenerated.
#[test]
fn stored_logs_read_alike_in_both_encodings() {
    let (text, binary) = (include_str!("golden/streaming.jsonl"), include_bytes!("golden/streaming.redig"));
    assert_eq!(parse(text), parse(binary));
    assert_eq!(encode(&parse(text), Encoding::Binary), binary);
    assert_eq!(parse(encode(&parse(text), Encoding::Text)), parse(text));
    holds(&text.replace("\"own\"", "\"flat\""));
}

#[test]
fn keep_is_the_radius_unless_it_is_given_and_never_less() {
    assert_eq!(parse(r#"{"view": {"radius": 8}}"#), [Op::View(View::new(8.0, 8.0))]);
    holds(
        r#"{"view": {"radius": 8, "keep": 7}} {"expect": {"refused": "invalid"}}
           {"view": {"radius": -1}} {"expect": {"refused": "invalid"}}
           {"view": {"radius": "nan"}} {"expect": {"refused": "invalid"}}
           {"view": {"radius": 0}} {"expect": {"refused": "no"}}"#,
    );
}

#[test]
fn a_view_loads_around_the_camera_and_overrules_load_and_unload() {
    let down = |x: i32, hit: bool| {
        format!(
            r#""settle" {{"ray": {{"from": [{x}, 3, 1], "dir": [0, -1, 0]}}}} {{"expect": {{"hit": {hit}}}}}"#
        )
    };
    holds(
        &[
            r#"{"world": {"chunk": 4}} {"view": {"radius": 6, "keep": 12}}"#,
            &down(5, true),
            &down(9, false),
            r#"{"unload": {"min": [0, 0, 0], "max": [9, 9, 9]}} {"load": {"min": [9, 0, 0], "max": [9, 0, 0]}}"#,
            &down(5, true),
            &down(9, false),
            r#"{"camera": {"at": [14, 0, 0]}}"#,
            &down(1, true),
            &down(-1, false),
            r#"{"view": {"radius": 0}} {"camera": {"at": [99, 0, 0]}}"#,
            &down(1, true),
        ]
        .join("\n"),
    );
}

#[test]
fn a_view_too_large_to_load_is_an_error_and_no_hang() {
    let error = Replay::default().run_ops("log", parse(r#"{"view": {"radius": 1e15}}"#)).unwrap_err();
    assert!(error.to_string().contains("--max-memory"), "{error}");
}

#[test]
fn a_crash_goes_back_to_the_last_save_with_its_undo_history_and_limits() {
    holds(
        r#"{"block": {"cell": [0, 5, 0], "solid": true}} "crash"
           {"probe": {"cell": [0, 5, 0]}} {"expect": {"solid": false}}
           {"limits": {"edits": 2}} {"block": {"cell": [1, 5, 0], "solid": true}} "save"
           "undo" {"limits": {}} {"block": {"cell": [2, 5, 0], "solid": true}} "settle" "crash" "settle"
           {"probe": {"cell": [1, 5, 0]}} {"expect": {"solid": true}}
           {"probe": {"cell": [2, 5, 0]}} {"expect": {"solid": false}}
           {"ray": {"from": [1, 9, 1], "dir": [0, -1, 0]}} {"expect": {"hit": false}}
           {"block": {"cell": [3, 5, 0], "solid": true}} {"expect": {"refused": "no"}}
           {"block": {"cell": [4, 5, 0], "solid": true}} {"expect": {"refused": "edit_limit"}}
           "reopen" "crash" "undo" "undo"
           {"probe": {"cell": [1, 5, 0]}} {"expect": {"solid": false}}"#,
    );
}

#[test]
fn a_tool_and_its_write_undo_as_one_and_a_lone_tool_changes_nothing() {
    let log = r#"{"block": {"cell": [9, 5, 0], "solid": true}} {"tool": {"name": "pour", "at": [0, 5, 0], "reach": 1}}"#;
    let write = r#"{"write": {"min": [0, 5, 0], "size": [1, 1, 1], "density": [3]}}"#;
    for (result, density) in [(write, 3.0), ("", -4.5)] {
        let log = format!(
            r#"{log} {result} {{"probe": {{"cell": [0, 5, 0]}}}} {{"expect": {{"density": {density}}}}} "undo"
               {{"probe": {{"cell": [0, 5, 0]}}}} {{"expect": {{"density": -4.5}}}}
               {{"probe": {{"cell": [9, 5, 0]}}}} {{"expect": {{"solid": true}}}}"#
        );
        holds(&log);
        assert_eq!(format!("{:?}", passing(&log).gaps).contains("changes nothing"), result.is_empty());
    }
    let far = Reader::new(&br#"{"tool": {"name": "pour", "at": [0, 5, 0], "reach": 201}}"#[..], "log").next();
    assert!(far.unwrap().unwrap_err().to_string().contains("the limit is 200"));
    assert!(report::text(&passing(log)).contains("pass"));
}
