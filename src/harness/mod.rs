//! One call that tests an engine: [`test()`] or [`snapshots`] in `cargo test`, and [`fuzz_target!`](crate::fuzz_target) under
//! cargo-fuzz. For a binary with redig's whole command line, see `cli::main_with`.

mod fuzzer;

use std::{env, fmt::Display, path::Path};

pub use fuzzer::Fuzzer;

use crate::{
    campaign::{Campaign, Progress},
    log::Reader,
    replay::{Error, Replay, Report, confirmed},
    report::{
        self,
        findings::Folder,
        folders::{Listing, passed_over},
        shown,
        snapshot::store::{Mode, Outcome, Store},
    },
    space::cast,
    stage::Engine,
};

/// Replays the logs in `folder`, and then a campaign. A failure is shrunk and kept in `folder`, so that once it is
/// committed it stays a test.
///
/// The campaign makes `REDIG_RUNS` runs from `REDIG_SEED`, or 300 from 1.
///
/// ```no_run
/// use redig::{pipeline::bvh::Bvh, stage::{Engine, LeafId}};
///
/// redig::harness::test("tests/redig", || Engine::reference().with_tree(|_| Bvh::<LeafId>::default()));
/// ```
///
/// # Panics
///
/// With the report, if a log fails, or cannot be replayed and judged to its end.
#[track_caller]
pub fn test(folder: impl AsRef<Path>, make: impl Fn() -> Engine + Send + Sync + 'static) {
    let campaign = Campaign::default().seed(setting("REDIG_SEED", 1)).runs(setting("REDIG_RUNS", 300));
    let mut text = replay_folder(folder.as_ref(), &make);
    let mut findings = Folder::new(folder.as_ref());
    let summary = campaign.engine(make).run_watched(&mut |progress| {
        if let Progress::Shrinking(best) = progress {
            findings.keep_whole(best);
        } else if let Progress::Found(finding) = progress {
            let kept = findings.keep(finding);
            let problem = kept.written.err().map(|error| format!("\nThe log could not be saved: {error}\n"));
            text += &(report::reproducer(&finding.shrunk, &shown(&kept.path))
                + &problem.unwrap_or_default()
                + "\n");
        }
    });
    text += &report::campaign(&summary);
    assert!(summary.passed(), "{text}");
    print!("{text}");
}

/// Compares the logs in one folder with the snapshots in another, as `redig snapshot` does. Nothing is written unless
/// `REDIG_SNAPSHOTS` is `update` or `pending`, or `cargo insta test` asks for it.
///
/// ```no_run
/// redig::harness::snapshots("tests/logs", "tests/snapshots", redig::stage::Engine::reference);
/// ```
///
/// # Panics
///
/// With what changed, if a snapshot differs, is missing or has no log, or a log cannot be replayed.
#[track_caller]
pub fn snapshots(logs: impl AsRef<Path>, snapshots: impl AsRef<Path>, make: impl Fn() -> Engine) {
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let under_insta = variable("INSTA_CARGO_INSTA") == "1";
    let mode = match (&*variable("REDIG_SNAPSHOTS"), &*variable("INSTA_UPDATE")) {
        ("", "new" | "unseen") if under_insta => Mode::Pending,
        ("", "always" | "force") if under_insta => Mode::Update,
        ("", _) => Mode::Check,
        ("pending", _) => Mode::Pending,
        ("update", _) => Mode::Update,
        (other, _) => panic!("REDIG_SNAPSHOTS must be `update` or `pending`, not {other:?}"),
    };
    // It then reviews the pending and unreferenced snapshots itself, but only if the tests have passed.
    let insta_decides = under_insta && mode != Mode::Check && variable("INSTA_FORCE_PASS") == "1";
    let store = Store { folder: snapshots.as_ref(), mode, replay: &|| Replay::default().engine(make()) };
    let arguments = [(logs.as_ref(), Listing::new(logs.as_ref()))];
    let mut wrong = String::new();
    store.compare(&arguments, &mut |case| {
        if let Outcome::Error(problem) = &case.outcome {
            wrong += &format!("error: {problem}\n");
        } else if case.is_incomplete() || (case.differs() && !insta_decides) {
            wrong += &case.text(false);
        } else {
            print!("{}", case.text(false));
        }
    });
    if let Some(line) = passed_over(&arguments[0].1.others) {
        println!("{line}");
    }
    assert!(wrong.is_empty(), "{wrong}If the changes are intended, run this with REDIG_SNAPSHOTS=update.");
}

#[track_caller]
fn setting(name: &str, default: u64) -> u64 {
    let Some(given) = env::var_os(name) else { return default };
    let Ok(number) = given.to_string_lossy().parse() else {
        panic!("{name} must be a whole number, not {given:?}")
    };
    number
}

/// Gives what is to be said of logs that pass, and panics with the report of the first that does not.
#[track_caller]
fn replay_folder(folder: &Path, make: &dyn Fn() -> Engine) -> String {
    let listing = if folder.exists() { Listing::of_folder(folder) } else { Listing::default() };
    let paths: Vec<_> = or_panic(listing.logs.into_iter().collect());
    let mut text = passed_over(&listing.others).map(|line| line + "\n").unwrap_or_default();
    for (number, path) in (0..).zip(&paths) {
        let run = |replay: &Replay| replay.run(Reader::open(path)?);
        let severity =
            |result: &Result<Report, Error>| result.as_ref().map(Report::verdict).unwrap_or_default();
        let (result, earlier) = confirmed(|| Replay::default().engine(make()), number, run, severity);
        let mut found = or_panic(result);
        found.earlier_logs.extend(earlier.into_iter().map(|at| shown(&paths[cast::index(at)])));
        assert!(found.passed(), "{}", report::brief(&found));
        if !found.waived.is_empty() || !found.gaps.is_empty() {
            text += &report::brief(&found);
        }
    }
    text
}

#[track_caller]
fn or_panic<T>(result: Result<T, impl Display>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
