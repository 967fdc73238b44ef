//! Which logs of a long campaign are run again on an engine that is whole, or in another process.
//!
//! Second runs take most of its time, and the faults that only they show are mostly found within the first logs. While
//! they take at least half of it, leaving half of them out costs such a fault at most half as much time again.

use crate::{
    check::{Invariant, Tally},
    replay::{Error, Replay, Report},
};

/// So many logs get every check.
const FULL_RUNS: u64 = 300;
/// These only compare other runs with the log's own.
const THINNED: [Invariant; 4] =
    [Invariant::OrderIndependence, Invariant::Translation, Invariant::Determinism, Invariant::NoLivelock];
const LEFT_OUT: &str = "after a campaign's first 300 logs, half of the logs are not rerun";

/// Has `run_log` replay the log of a run. One that fails is replayed under all checks, as its shrinking will be.
pub(super) fn replay(
    full: &Replay,
    run: u64,
    seed: u64,
    mut run_log: impl FnMut(&Replay) -> Result<Report, Error>,
) -> Result<Report, Error> {
    if run < FULL_RUNS
        || seed.is_multiple_of(2)
        || !(full.is_whole() || full.is_remote())
        || !full.has_every_check()
    {
        return run_log(full);
    }
    let kept = Vec::from_iter(Invariant::ALL.iter().copied().filter(|check| !THINNED.contains(check)));
    let mut report = run_log(&full.clone().checks(&kept))?;
    if !report.violations.is_empty() {
        return Ok(run_log(full).ok().filter(|again| !again.violations.is_empty()).unwrap_or(report));
    }
    for check in THINNED {
        let (skipped, sampled) = (Some(check.idle_reason()), [(LEFT_OUT, 1)].into());
        report.checks.insert(check, Tally { skipped, sampled, ..Tally::default() });
    }
    Ok(report)
}
