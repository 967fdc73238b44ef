//! Campaigns find each listed finding from nothing, and no other.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use redig::stage::Surface;
use redig_peers::{Finding, Peer};
use serde_json::Value;

fn logs(peer: &Peer) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpora/peers").join(peer.name)
}

/// `PEER` keeps a run to those whose names start so.
fn peers() -> impl Iterator<Item = &'static Peer> {
    redig_peers::all().filter(|peer| peer.name.starts_with(&std::env::var("PEER").unwrap_or_default()))
}

fn run<'a>(peer: &Peer, waived: impl IntoIterator<Item = &'a Finding>, args: &[&str]) -> Value {
    let waivers =
        waived.into_iter().flat_map(|found| found.waivers).map(|name| format!("--waive={name}=known"));
    let limits = if peer.isolated { &["--timeout=5", "--engine-memory=512"][..] } else { &[] };
    let mut command = Command::new(env!("CARGO_BIN_EXE_peers"));
    let output = command.arg(peer.name).args(args).args(waivers).args(limits).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

fn others<'a>(peer: &'a Peer, finding: &'a Finding) -> impl Iterator<Item = &'a Finding> {
    peer.findings.iter().filter(|other| other.name != finding.name)
}

/// The log fails with every other finding waived, and has no violation with all waived. A waived crash leaves it
/// incomplete.
fn shows(peer: &Peer, finding: &Finding, log: &str) {
    let (alone, waived) =
        (run(peer, others(peer, finding), &["replay", log]), run(peer, peer.findings, &["replay", log]));
    let crashed = waived["checks"]["no-crash"]["waived"].is_u64() && waived["gaps"][0]["kind"] == "stopped";
    assert_eq!(
        [&alone["verdict"], &waived["verdict"]],
        ["fail", if crashed { "incomplete" } else { "pass" }],
        "{} {}: {waived}",
        peer.name,
        finding.name
    );
}

#[test]
fn each_finding_has_its_log_and_its_entry() {
    let page = include_str!("../../docs/findings.md");
    for peer in peers() {
        let mut files = BTreeSet::from_iter(
            fs::read_dir(logs(peer)).into_iter().flatten().map(|file| file.unwrap().path()),
        );
        files.retain(|path| path.extension().unwrap() != "md");
        for finding in peer.findings {
            let log = logs(peer).join(format!("{}.jsonl", finding.name));
            shows(peer, finding, log.to_str().unwrap());
            assert!(
                files.remove(&log) && page.contains(&format!("{}/{}.jsonl", peer.name, finding.name)),
                "{log:?}"
            );
        }
        assert!(files.is_empty(), "{files:?}");
    }
}

#[test]
fn each_finding_is_found_from_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (peer, finding) in peers().flat_map(|peer| peer.findings.iter().map(move |finding| (peer, finding))) {
        let args = ["fuzz", "--seed=1", "--runs=20000", "--out", folder.path().to_str().unwrap()];
        let summary = run(peer, others(peer, finding), &args);
        let found = &summary["findings"][0];
        println!("{} {}: run {}, {} operations", peer.name, finding.name, found["run"], found["shrunk_ops"]);
        shows(
            peer,
            finding,
            found["file"].as_str().unwrap_or_else(|| panic!("{} {}: {summary}", peer.name, finding.name)),
        );
    }
}

#[test]
fn past_its_findings_each_peer_passes() {
    let folder = tempfile::tempdir().unwrap();
    for peer in peers() {
        let engine = (peer.engine)();
        let declared = engine.declaration();
        // Every log on large chunks is slow.
        let runs = if declared.chunks.iter().all(|size| *size > 32) { "--runs=10" } else { "--runs=100" };
        let summary =
            run(peer, peer.findings, &["fuzz", "--seed=2", runs, "--out", folder.path().to_str().unwrap()]);
        assert_eq!(summary["verdict"], "pass", "{}: {}", peer.name, summary["findings"]);
        if declared.surface == Surface::Cubes {
            assert!(summary["checks"]["faces"].as_u64() > Some(0), "{}: {summary}", peer.name);
        }
    }
}
