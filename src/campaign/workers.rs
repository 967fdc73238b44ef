//! The threads of a campaign, and the counting of their results in order.

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroUsize,
    panic::{self, AssertUnwindSafe},
    sync::{
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use super::{Campaign, Finding, Progress, Situation, Stop, Summary, spotter::Spotter};
use crate::{
    check::{Invariant, Tally, Violation},
    log::Op,
    replay::Error,
    shrink::{End, Shrunk},
    stage::Waiver,
};

const TICK: Duration = Duration::from_millis(100);
/// How far the workers may get ahead of a run that has not ended.
const WINDOW: u64 = 4096;
const STUCK: Duration = Duration::from_secs(60);

enum Verdict {
    Passed,
    Limited,
    Failed(Box<Violation>),
    Panicked,
    Unable(Error),
}

struct Outcome {
    verdict: Verdict,
    ops: u64,
    checks: BTreeMap<Invariant, Tally>,
    stood_in: BTreeSet<&'static str>,
    waived: Vec<String>,
    reached: Vec<Situation>,
}

fn replay(campaign: &Campaign, seed: u64) -> Outcome {
    let (mut spotter, shrinker) = (Spotter::default(), &campaign.shrinker);
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        let replay = shrinker.replay(false, shrinker.selected());
        replay.run_watched("generated", campaign.generator.log(seed), &mut |event| spotter.observe(event))
    }));
    let mut outcome = Outcome {
        verdict: Verdict::Panicked,
        ops: 0,
        checks: BTreeMap::new(),
        stood_in: BTreeSet::new(),
        waived: Vec::new(),
        reached: spotter.reached(),
    };
    match result {
        Ok(Ok(report)) => {
            outcome.ops = report.ops;
            (outcome.checks, outcome.stood_in) = (report.checks, report.stood_in);
            outcome.waived.extend(report.waived.into_iter().map(|waived| waived.name));
            let first = report.violations.into_iter().next();
            outcome.verdict = first.map_or(Verdict::Passed, |violation| Verdict::Failed(violation.into()));
        }
        Ok(Err(Error::Limit { .. })) => outcome.verdict = Verdict::Limited,
        Ok(Err(error)) => outcome.verdict = Verdict::Unable(error),
        Err(_) => {}
    }
    outcome
}

/// Which of the shard's runs are still to be started.
struct Dealer {
    next: AtomicU64,
    /// Runs from here on are not wanted, because an earlier one ends the campaign.
    end: AtomicU64,
    /// Runs before this have been counted.
    counted: AtomicU64,
    began: Instant,
}

fn work(campaign: &Campaign, dealer: &Dealer, results: &SyncSender<(u64, Outcome)>) {
    let wanted = || dealer.next.load(Relaxed) < dealer.end.load(Relaxed) && !campaign.shrinker.stopped();
    while wanted() && campaign.time.is_none_or(|time| dealer.began.elapsed() < time) {
        if dealer.next.load(Relaxed).saturating_sub(dealer.counted.load(Relaxed)) > WINDOW {
            thread::sleep(TICK);
            continue;
        }
        let nth = dealer.next.fetch_add(1, Relaxed);
        let Some((_, seed)) = campaign.nth(nth).filter(|_| nth < dealer.end.load(Relaxed)) else { return };
        let outcome = replay(campaign, seed);
        if ends(campaign, &outcome.verdict) {
            dealer.end.fetch_min(nth + 1, Relaxed);
        }
        // A run that was cut short has not passed, though it may have failed.
        let void = campaign.shrinker.stopped() && matches!(outcome.verdict, Verdict::Passed);
        if void || results.send((nth, outcome)).is_err() {
            return;
        }
    }
}

fn ends(campaign: &Campaign, verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Panicked | Verdict::Unable(_))
        || (matches!(verdict, Verdict::Failed(_)) && !campaign.keep_going)
}

pub(super) fn run(campaign: &Campaign, waivers: &[Waiver], watch: &mut dyn FnMut(Progress<'_>)) -> Summary {
    let jobs = campaign.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let dealer = Dealer {
        next: AtomicU64::new(0),
        end: AtomicU64::new(u64::MAX),
        counted: AtomicU64::new(0),
        began: Instant::now(),
    };
    let summary = Summary::new(campaign.shrinker.selected(), waivers);
    let mut ledger = Ledger { campaign, summary, watch };
    let stop = thread::scope(|scope| {
        // Short, so that the workers rest while this thread shrinks.
        let (sender, results) = mpsc::sync_channel(jobs.min(1024));
        for started in 0..jobs {
            let (sender, dealer) = (sender.clone(), &dealer);
            // As much stack as a main thread has, so that a stage does here what it does in a replay.
            let worker = thread::Builder::new().stack_size(8 << 20);
            if let Err(error) = worker.spawn_scoped(scope, move || work(campaign, dealer, &sender)) {
                // Fewer threads than were asked for find the same.
                assert!(started > 0, "cannot start a thread: {error}");
                break;
            }
        }
        drop(sender);
        let (mut early, mut next, mut waiting_since) = (BTreeMap::new(), 0, Some(Instant::now()));
        loop {
            match results.recv_timeout(TICK) {
                Ok((nth, outcome)) => _ = early.insert(nth, outcome),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            while let Some(outcome) = early.remove(&next) {
                if let Some(stop) = ledger.count(next, outcome) {
                    return stop;
                }
                (next, waiting_since) = (next + 1, Some(Instant::now()));
            }
            dealer.counted.store(next, Relaxed);
            // The run that is next may never end, and a failure beyond it is still worth having.
            if campaign.shrinker.stopped()
                && let Some(stop) = ledger.count_all(&mut early)
            {
                return stop;
            }
            if let Some((_, seed)) =
                waiting_since.take_if(|since| since.elapsed() > STUCK).and(campaign.nth(next))
            {
                (ledger.watch)(Progress::Stuck(seed));
            }
            (ledger.watch)(Progress::Counted(&ledger.summary));
        }
        let stop = match campaign.nth(next) {
            None => Stop::Runs,
            Some(_) if campaign.shrinker.stopped() => Stop::Interrupted,
            Some(_) => Stop::Time,
        };
        // Only an interruption leaves any.
        ledger.count_all(&mut early).unwrap_or(stop)
    });
    Summary { stop, ..ledger.summary }
}

struct Ledger<'a> {
    campaign: &'a Campaign,
    summary: Summary,
    watch: &'a mut dyn FnMut(Progress<'_>),
}

impl Ledger<'_> {
    /// Says if the campaign ends with this run.
    fn count(
        &mut self,
        nth: u64,
        Outcome { verdict, ops, checks, stood_in, waived, reached }: Outcome,
    ) -> Option<Stop> {
        let ((run, seed), summary) = (self.campaign.nth(nth)?, &mut self.summary);
        (summary.runs, summary.ops) = (summary.runs + 1, summary.ops + ops);
        summary.stood_in.extend(stood_in);
        for (check, Tally { skipped, sampled, .. }) in checks {
            sampled
                .into_keys()
                .for_each(|how| *summary.sampled.entry(check).or_default().entry(how).or_default() += 1);
            let runs = summary.checks.entry(check).or_default();
            *runs += u64::from(skipped.is_none());
            match skipped.filter(|_| *runs == 0) {
                Some(reason) => _ = summary.skipped.entry(check).or_insert(reason),
                None => _ = summary.skipped.remove(&check),
            }
        }
        summary.waived.iter_mut().for_each(|waiver| waiver.runs += u64::from(waived.contains(&waiver.name)));
        reached.into_iter().for_each(|situation| *summary.situations.entry(situation).or_default() += 1);
        let stop = ends(self.campaign, &verdict).then_some(Stop::Failure);
        match verdict {
            Verdict::Passed => {}
            Verdict::Limited => summary.limited += 1,
            Verdict::Failed(violation) => self.file(run, seed, *violation),
            Verdict::Panicked => return Some(Stop::Panicked(seed)),
            Verdict::Unable(error) => {
                summary.error = Some(error);
                return Some(Stop::Error);
            }
        }
        stop
    }

    /// Counts the runs that wait behind a gap, until one ends the campaign.
    fn count_all(&mut self, early: &mut BTreeMap<u64, Outcome>) -> Option<Stop> {
        std::mem::take(early).into_iter().find_map(|(nth, outcome)| self.count(nth, outcome))
    }

    fn file(&mut self, run: u64, seed: u64, violation: Violation) {
        let kind = |violation: &Violation| (violation.invariant, violation.stage);
        let mut findings = self.summary.findings.iter_mut();
        if let Some(finding) = findings.find(|finding| kind(&finding.shrunk.violation) == kind(&violation)) {
            return finding.count += 1;
        }
        (self.watch)(Progress::Failed(seed));
        let (log, shrinker): (Vec<Op>, _) =
            (self.campaign.generator.log(seed).collect(), &self.campaign.shrinker);
        let ops = log.len() as u64;
        let shrunk = shrinker
            .shrink_watched("generated", log.clone(), &mut |best| (self.watch)(Progress::Shrinking(best)));
        // The whole log is still evidence if there was no time to replay it, or the engine did otherwise this time.
        let shrunk =
            shrunk.ok().filter(|shrunk| kind(&shrunk.violation) == kind(&violation)).unwrap_or_else(|| {
                let end = if shrinker.stopped() { End::Interrupted } else { End::Flaky };
                Shrunk { log, violation, on_reference: false, replays: 0, end }
            });
        let finding = self.summary.findings.push_mut(Finding { count: 1, run, seed, ops, shrunk });
        (self.watch)(Progress::Found(finding));
    }
}
