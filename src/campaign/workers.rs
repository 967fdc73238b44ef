//! The threads of a campaign, and the ordering of their results.

use std::{
    collections::BTreeMap,
    num::NonZeroUsize,
    panic::{self, AssertUnwindSafe},
    sync::{
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Campaign, Progress, Stop, Summary,
    coverage::CoverageTracker,
    second_runs,
    slots::Slots,
    totals::{Outcome, Totals},
};
use crate::{
    replay::{Error, Replay, Report, confirmed},
    stage::Declaration,
};

const TICK: Duration = Duration::from_millis(100);
/// How far the workers may get ahead of a run that has not ended.
const WINDOW: u64 = 4096;
const STUCK: Duration = Duration::from_secs(60);

fn replay(campaign: &Campaign, run: u64, seed: u64) -> Outcome {
    let shrinker = &campaign.shrinker;
    let mut coverage = CoverageTracker::default();
    let run_log = |replay: &Replay| {
        let report = second_runs::replay(replay, run, seed, |replay| {
            coverage = CoverageTracker::default();
            replay
                .run_watched("generated", campaign.generator.log(seed), &mut |event| coverage.observe(event))
        })?;
        // Thousands of reports may wait to be counted.
        Ok(Report { answers: Vec::new(), ..report })
    };
    // Once stopped, a second replay could show nothing.
    let failed = |result: &Result<Report, Error>| {
        result.as_ref().is_ok_and(|report| !report.violations.is_empty()) && !shrinker.stopped()
    };
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        confirmed(|| shrinker.replay(false, &shrinker.checks), seed, run_log, failed)
    }));
    let (result, earlier) = result.ok().unzip();
    Outcome { result, earlier: earlier.unwrap_or_default(), reached: coverage.reached() }
}

/// Which of the shard's runs are still to be started.
struct RunQueue {
    next: AtomicU64,
    /// Runs from here on are not wanted, because an earlier one ends the campaign.
    end: AtomicU64,
    /// Runs before this have been counted.
    counted: AtomicU64,
    slots: Slots,
}

fn work(campaign: &Campaign, runs: &RunQueue, began: Instant, results: &SyncSender<(u64, Outcome)>) {
    let stopped = || campaign.shrinker.stopped();
    while let Some(slot) = runs.slots.take(stopped) {
        let is_late = campaign.time.is_some_and(|time| began.elapsed() >= time);
        if is_late || stopped() || runs.next.load(Relaxed) >= runs.end.load(Relaxed) {
            return;
        }
        if runs.next.load(Relaxed).saturating_sub(runs.counted.load(Relaxed)) > WINDOW {
            drop(slot);
            thread::sleep(TICK);
            continue;
        }
        let nth = runs.next.fetch_add(1, Relaxed);
        let Some((run, seed)) = campaign.nth(nth).filter(|_| nth < runs.end.load(Relaxed)) else { return };
        let outcome = replay(campaign, run, seed);
        drop(slot);
        if outcome.ends(campaign) {
            runs.end.fetch_min(nth + 1, Relaxed);
        }
        // A run that was cut short has not passed, though it may have failed.
        let void = stopped() && matches!(&outcome.result, Some(Ok(report)) if report.violations.is_empty());
        if void || results.send((nth, outcome)).is_err() {
            return;
        }
    }
}

pub(super) fn run(
    campaign: &Campaign,
    declared: &Declaration,
    watch: &mut dyn FnMut(Progress<'_>),
) -> Summary {
    let jobs = campaign.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let jobs = declared.processes.map_or(jobs, |most| jobs.min(crate::space::cast::index(most.max(1))));
    let first = campaign.resumed.as_ref().map_or(0, |checkpoint| checkpoint.runs);
    let runs = RunQueue {
        next: AtomicU64::new(first),
        end: AtomicU64::new(u64::MAX),
        counted: AtomicU64::new(first),
        slots: Slots::new(jobs),
    };
    let summary = Summary::new(campaign, declared);
    let mut totals = Totals { campaign, slots: &runs.slots, summary, watch };
    if let Some(checkpoint) = &campaign.resumed {
        totals.summary = checkpoint.clone().restore(totals.summary);
        for (&run, &count) in &checkpoint.findings {
            totals.file_again(run, count, replay(campaign, run, campaign.seed_of(run)));
        }
    }
    let began = Instant::now();
    let stop = thread::scope(|scope| {
        // Short, so that the workers rest while this thread shrinks.
        let (sender, results) = mpsc::sync_channel(jobs.min(1024));
        for started in 0..jobs {
            let (sender, runs) = (sender.clone(), &runs);
            // As much stack as a main thread has, so that a stage does here what it does in a replay.
            let worker = thread::Builder::new().stack_size(8 << 20);
            if let Err(error) = worker.spawn_scoped(scope, move || work(campaign, runs, began, &sender)) {
                // Fewer threads than were asked for find the same.
                assert!(started > 0, "cannot start a thread: {error}");
                break;
            }
        }
        drop(sender);
        let (mut early, mut next, mut waiting_since) = (BTreeMap::new(), first, Some(Instant::now()));
        loop {
            match results.recv_timeout(TICK) {
                Ok((nth, outcome)) => _ = early.insert(nth, outcome),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            while let Some(outcome) = early.remove(&next) {
                if let Some(stop) = totals.count(next, outcome) {
                    return stop;
                }
                (next, waiting_since) = (next + 1, Some(Instant::now()));
            }
            runs.counted.store(next, Relaxed);
            // The run that is next may never end, and a failure beyond it is still worth having.
            if campaign.shrinker.stopped()
                && let Some(stop) = totals.count_all(&mut early)
            {
                return stop;
            }
            if let Some((_, seed)) =
                waiting_since.take_if(|since| since.elapsed() > STUCK).and(campaign.nth(next))
            {
                (totals.watch)(Progress::Stuck(seed));
            }
            (totals.watch)(Progress::Counted(&totals.summary));
        }
        let stop = match campaign.nth(next) {
            None => Stop::Runs,
            Some(_) if campaign.shrinker.stopped() => Stop::Interrupted,
            Some(_) => Stop::Time,
        };
        // Only an interruption leaves any.
        totals.count_all(&mut early).unwrap_or(stop)
    });
    Summary { stop, ..totals.summary }
}
