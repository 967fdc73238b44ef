//! A snapshot test of one log.

use redig::{Engine, Replay, log::Reader, report};

const LOG: &str = r#"{"world": {"terrain": "empty", "surface": "cubes"}}
{"block": {"cell": [5, 5, 5], "solid": true}}
{"settle": {}}
{"probe": {"cell": [5, 5, 5]}}
"#;

#[test]
fn one_block() {
    // To test your own stages, swap them into this engine.
    let replay = Replay::default().engine(Engine::reference());
    let log = Reader::new(LOG.as_bytes(), "one block");
    let snapshot = report::snapshot(&replay, log).unwrap();
    insta::assert_snapshot!(snapshot);
}
