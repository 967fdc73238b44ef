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

#[test]
fn every_log_passes_on_the_reference_and_has_its_snapshot() {
    let run = common::run(common::root(), "snapshot corpora --dir snapshots");
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
    let stored = files("snapshots", "snap");
    assert!(stored.iter().all(|path| std::fs::read_to_string(path).unwrap().contains("\nverdict   pass\n")));
}

/// With no check on, which must change none of them.
#[test]
fn insta_reads_the_same_snapshots() {
    for path in files("snapshots", "snap") {
        let (name, replay) = (stem(&path), Replay::default().checks(&[]));
        let open = |extension| {
            Reader::open(common::root().join(format!("corpora/{}.{extension}", name.replace("__", "/"))))
        };
        let log = open("jsonl").or_else(|_| open("redig")).unwrap();
        insta::with_settings!({ snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, report::snapshot(&replay, log).unwrap());
        });
    }
}

#[test]
fn the_three_digs_share_one_digest() {
    let [near, far, edge] =
        ["dig-near-origin", "dig-far-out", "dig-at-the-edge"].map(|name| replay(name).digests.unwrap());
    assert_eq!([far, edge], [near; 2]);
}
