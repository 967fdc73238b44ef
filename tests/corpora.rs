//! The logs in `corpora/` pass, and report what `snapshots/` holds.

mod common;

use common::{files, stem};
use redig::{
    log::Reader,
    replay::{Replay, Report},
    report,
};

fn replay(name: &str) -> Report {
    Replay::default()
        .run(Reader::open(common::root().join(format!("corpora/{name}.jsonl"))).unwrap())
        .unwrap()
}

/// No path and no count of checks, so that a new check changes no snapshot.
fn snapshot(report: &Report) -> String {
    let json: serde_json::Value = serde_json::from_str(&report::json(report)).unwrap();
    let totals = ["verdict", "ops", "frames", "edits", "digest", "marking", "drain"]
        .map(|field| format!("{field}: {}\n", json[field]));
    totals.concat()
        + &report
            .answers
            .iter()
            .map(|answer| serde_json::to_string(answer).unwrap() + "\n")
            .collect::<String>()
}

#[test]
fn every_log_passes_and_matches_its_snapshot() {
    let logs = files("corpora", "jsonl");
    for name in logs.iter().map(|log| stem(log)) {
        let report = replay(name);
        assert!(report.passed(), "{}", report::text(&report));
        insta::with_settings!({ snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, snapshot(&report));
        });
    }
    assert!(
        files("snapshots", "snap").iter().map(|snapshot| stem(snapshot)).eq(logs.iter().map(|log| stem(log)))
    );
}

#[test]
fn the_reference_passes_every_regression() {
    let run = common::redig(common::root(), &["replay", "corpora/regressions"], b"");
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
}

#[test]
fn the_three_digs_share_one_digest() {
    let [near, far, edge] =
        ["dig-near-origin", "dig-far-out", "dig-at-the-edge"].map(|name| replay(name).digests.unwrap());
    assert_eq!([far, edge], [near; 2]);
}
