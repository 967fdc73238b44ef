//! Each reference stage against its oracles, on random logs. A failure is a bug in one or a false alarm of
//! the other.

mod common;

use common::{logs::*, print, seeded};
use proptest::test_runner::{TestCaseError, TestRunner};
use redig::{
    Engine, Kind,
    check::Invariant::{self, *},
    generate::Profile,
    pipeline::LimitError,
    replay::{Error, ErrorKind, Replay},
    report,
};

/// The logs have edits beside `kinds`. Also fails if one of `checks` never found anything to judge.
fn holds(cases: u32, profile: Profile, kinds: &[Kind], checks: &[Invariant]) {
    let idle = std::cell::RefCell::new(checks.to_vec());
    let kinds = [EDITS, &[Kind::Fill, Kind::Write], kinds].concat();
    let logs = log_within(
        Engine::reference().declaration(),
        &[profile, Profile::Swarm, Profile::Extremes],
        &kinds,
        32,
    );
    let outcome = TestRunner::new(seeded(cases)).run(&logs, |ops| {
        let report = match Replay::default().checks(checks).run_ops("log", ops.clone()) {
            // A ray of any length between tiles at both ends of the world.
            Err(Error::At { kind: ErrorKind::Limit(LimitError::HexSteps), .. }) => return Ok(()),
            report => report.unwrap(),
        };
        idle.borrow_mut().retain(|check| report.checks[check].runs == 0);
        if report.passed() && report.warnings.is_empty() {
            Ok(())
        } else {
            Err(TestCaseError::fail(report::brief(&report) + &print(&ops)))
        }
    });
    match outcome {
        Err(proptest::test_runner::TestError::Fail(reason, _)) => panic!("{reason}"),
        outcome => outcome.unwrap(),
    }
    assert_eq!(idle.into_inner(), []);
}

#[test]
fn diff_layer() {
    let kinds = [
        Kind::Base,
        Kind::Limits,
        Kind::Undo,
        Kind::Clear,
        Kind::Reopen,
        Kind::Unload,
        Kind::Probe,
        Kind::Evaluate,
    ];
    holds(100, Profile::Swarm, &kinds, &[Field, Refusal, RoundTrip, ExtremeRegions]);
}

#[test]
fn edit_order() {
    holds(30, Profile::Borders, &[Kind::Limits, Kind::Undo, Kind::Unload, Kind::Frame], &[OrderIndependence]);
}

#[test]
fn marker() {
    let kinds = [Kind::Base, Kind::Undo, Kind::Clear, Kind::Mark, Kind::Load, Kind::Unload, Kind::Frame];
    holds(60, Profile::Borders, &kinds, &[Marking, ExtremeRegions, Freshness]);
}

#[test]
fn drain() {
    let kinds = [Kind::Mark, Kind::Load, Kind::Unload, Kind::Camera, Kind::Frame];
    holds(100, Profile::Backlog, &kinds, &[NoLivelock, NearestFirst, Freshness]);
}

#[test]
fn mesher() {
    holds(100, Profile::Borders, &[Kind::Base, Kind::Load, Kind::Settle], &[Seams]);
}

#[test]
fn cubes() {
    let kinds =
        [Kind::Base, Kind::Load, Kind::Unload, Kind::Undo, Kind::Settle, Kind::Ray, Kind::Camera, Kind::Pick];
    holds(150, Profile::Blocks, &kinds, &[Faces, Marking, Picking, Freshness]);
}

#[test]
fn pool() {
    let kinds = [Kind::Load, Kind::Undo, Kind::Mark, Kind::Unload, Kind::Frame];
    holds(100, Profile::Backlog, &kinds, &[Pool, NoLivelock]);
}

#[test]
fn tree() {
    let kinds = [
        Kind::Load,
        Kind::Leaf,
        Kind::Unload,
        Kind::Frame,
        Kind::Camera,
        Kind::Cull,
        Kind::Overlap,
        Kind::Ray,
    ];
    holds(200, Profile::Swarm, &kinds, &[BvhEnclosure, Culling]);
}

#[test]
fn ray_picker() {
    let kinds = [Kind::Load, Kind::Base, Kind::Settle, Kind::Ray, Kind::Camera, Kind::Pick];
    holds(200, Profile::Borders, &kinds, &[Picking, Culling, HexPicking]);
}

#[test]
fn hex_picker() {
    let kinds = [Kind::Load, Kind::Settle, Kind::Tile, Kind::HexRay, Kind::Camera, Kind::Pick];
    holds(200, Profile::Hex, &kinds, &[HexPicking]);
}

#[test]
fn crowded_tiles() {
    holds(200, Profile::Hex, &[Kind::Tile, Kind::HexRay], &[HexPicking]);
}

#[test]
fn whole_pipeline() {
    let checks: Vec<_> = Invariant::ALL
        .iter()
        .copied()
        .filter(|check| ![Expect, Generation, Streaming, Durability, Continuity].contains(check))
        .collect();
    holds(60, Profile::Swarm, Kind::ALL, &checks);
}
