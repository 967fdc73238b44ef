//! Each reference stage against its oracles, on random logs. A failure is a bug in one or a false alarm of
//! the other.

mod common;

use common::{logs::*, print, seeded};
use proptest::test_runner::{TestCaseError, TestRunner};
use redig::{
    check::Invariant::{self, *},
    pipeline::LimitError,
    replay::{Error, ErrorKind, Replay},
    report,
};

/// Also fails if one of `checks` never found anything to judge.
fn holds(cases: u32, first: &'static str, names: &'static str, checks: &[Invariant]) {
    let idle = std::cell::RefCell::new(checks.to_vec());
    let outcome = TestRunner::new(seeded(cases)).run(&log(first, names, 24), |ops| {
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
    holds(
        100,
        "",
        "edit edit edit edit base limits undo undo clear reopen unload probe probe",
        &[Field, Refusal, RoundTrip, ExtremeRegions],
    );
}

#[test]
fn edit_order() {
    holds(30, "", "edit edit edit edit edit edit edit limits undo unload frame", &[OrderIndependence]);
}

#[test]
fn marker() {
    holds(
        60,
        "load",
        "edit edit edit base undo clear mark load unload frame",
        &[Marking, ExtremeRegions, Freshness],
    );
}

#[test]
fn drain() {
    holds(
        100,
        "load",
        "edit mark load unload camera frame frame frame",
        &[NoLivelock, NearestFirst, Freshness],
    );
}

#[test]
fn mesher() {
    holds(100, "", "edit edit base base load settle", &[Seams]);
}

#[test]
fn pool() {
    holds(100, "load", "edit undo mark unload frame frame frame", &[Pool, NoLivelock]);
}

#[test]
fn tree() {
    holds(
        200,
        "load",
        "leaf leaf leaf leaf edit unload frame camera cull cull overlap overlap ray",
        &[BvhEnclosure, Culling],
    );
}

#[test]
fn ray_picker() {
    holds(200, "load edit edit base settle", "ray ray ray ray camera pick", &[Picking, Culling, HexPicking]);
}

#[test]
fn hex_picker() {
    holds(200, "load edit settle tile tile", "tile tile hex_ray hex_ray hex_ray camera pick", &[HexPicking]);
}

#[test]
fn crowded_tiles() {
    let crowd =
        "tile tile tile tile tile tile tile tile tile tile tile tile tile tile tile tile tile tile tile tile";
    holds(200, crowd, "hex_ray", &[HexPicking]);
}

#[test]
fn whole_pipeline() {
    let checks: Vec<_> = Invariant::ALL.iter().copied().filter(|check| *check != Expect).collect();
    holds(60, "", ALL, &checks);
}
