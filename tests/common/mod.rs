//! What the test files share.
#![allow(dead_code)]

pub mod decoders;
pub mod logs;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use proptest::test_runner::{Config, RngSeed};
use redig::{
    check::Invariant,
    log::{Encoding, Op, Reader, Writer},
    replay::{Replay, Report},
    report,
    stage::Stage,
};

/// A fixed seed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn any property into a longer search.
pub fn seeded(cases: u32) -> Config {
    let given = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases },
        rng_seed: if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed },
        failure_persistence: None,
        ..given
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files directly in a folder of the project that have an extension, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    files.sort();
    files
}

/// A temporary folder with those files in it.
pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

pub fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

pub fn parse(log: impl AsRef<[u8]>) -> Vec<Op> {
    Reader::new(log.as_ref(), "log")
        .map(|record| record.unwrap_or_else(|error| panic!("{error}")).op)
        .collect()
}

pub fn encode(ops: &[Op], encoding: Encoding) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), encoding).unwrap();
    ops.iter().for_each(|op| writer.write(op).unwrap());
    writer.finish().unwrap()
}

pub fn print(ops: &[Op]) -> String {
    String::from_utf8(encode(ops, Encoding::Text)).unwrap()
}

/// Replays a log on the reference under all checks.
pub fn replay(log: &str) -> Report {
    Replay::default().run(Reader::new(log.as_bytes(), "log")).unwrap_or_else(|error| panic!("{error}"))
}

/// As `replay`, for a log that must pass.
pub fn passing(log: &str) -> Report {
    let report = replay(log);
    assert!(report.passed(), "{}", report::text(&report));
    report
}

/// For a log whose `expect` lines are the test.
pub fn holds(log: &str) {
    let runs = passing(log).checks[&Invariant::Expect].runs;
    assert!(runs > 0 && runs == log.matches("\"expect\"").count() as u64);
}

/// The report has one violation: of that invariant, by that stage, and with `clause` as its code or in its message.
#[track_caller]
pub fn blames(report: &Report, invariant: Invariant, stage: Stage, clause: &str) {
    let found: Vec<_> = report
        .violations
        .iter()
        .map(|found| {
            (found.invariant, found.stage, found.code.name() == clause || found.message.contains(clause))
        })
        .collect();
    assert_eq!(found, [(invariant, stage, true)], "{}", report::text(report));
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Vec<serde_json::Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs the real binary in a folder.
pub fn redig(folder: &Path, args: &[&str], input: &[u8]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_redig"));
    command
        .current_dir(folder)
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // It may rightly exit without reading.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// As `redig`, with the arguments on one line and no input.
pub fn run(folder: impl AsRef<Path>, args: &str) -> Run {
    redig(folder.as_ref(), &Vec::from_iter(args.split(' ')), b"")
}
