//! The counting of a campaign's runs, and the shrinking of each new kind of failure.

use std::collections::{BTreeMap, BTreeSet};

use super::{Campaign, Finding, Progress, Situation, Stop, Summary, earlier, slots::Slots};
use crate::{
    check::{Invariant, Tally, Violation},
    log::Op,
    replay::Error,
    shrink::{End, Shrunk},
};

pub(super) enum Ending {
    Passed,
    Limited,
    /// It could not go on after a finding that is waived.
    Unfinished,
    /// With the seeds of the logs that its process had served, if it passes in a new one.
    Failed(Box<Violation>, Vec<u64>),
    Panicked,
    Unable(Error),
}

impl Ending {
    pub(super) fn ends(&self, campaign: &Campaign) -> bool {
        matches!(self, Ending::Panicked | Ending::Unable(_))
            || (matches!(self, Ending::Failed(..)) && !campaign.keep_going)
    }
}

/// What one run gave.
pub(super) struct Outcome {
    pub ending: Ending,
    pub ops: u64,
    pub checks: BTreeMap<Invariant, Tally>,
    pub stood_in: BTreeSet<&'static str>,
    pub waived: Vec<String>,
    pub reached: Vec<Situation>,
}

pub(super) struct Totals<'a> {
    pub campaign: &'a Campaign,
    pub slots: &'a Slots,
    pub summary: Summary,
    pub watch: &'a mut dyn FnMut(Progress<'_>),
}

impl Totals<'_> {
    /// Says if the campaign ends with this run.
    pub(super) fn count(&mut self, nth: u64, outcome: Outcome) -> Option<Stop> {
        let Outcome { ending, ops, checks, stood_in, waived, reached } = outcome;
        let (run, seed) = self.campaign.nth(nth)?;
        let summary = &mut self.summary;
        summary.runs += 1;
        summary.ops += ops;
        summary.stood_in.extend(stood_in);
        for (check, Tally { skipped, sampled, .. }) in checks {
            for how in sampled.into_keys() {
                *summary.sampled.entry(check).or_default().entry(how).or_default() += 1;
            }
            let runs = summary.checks.entry(check).or_default();
            *runs += u64::from(skipped.is_none());
            match skipped.filter(|_| *runs == 0) {
                // That one log gave it nothing to judge says least about the campaign.
                Some(reason) if reason == check.idle_reason() => {
                    _ = summary.skipped.entry(check).or_insert(reason)
                }
                Some(reason) => _ = summary.skipped.insert(check, reason),
                None => _ = summary.skipped.remove(&check),
            }
        }
        for waiver in &mut summary.waived {
            waiver.runs += u64::from(waived.contains(&waiver.name));
        }
        for situation in reached {
            *summary.situations.entry(situation).or_default() += 1;
        }
        let stop = ending.ends(self.campaign).then_some(Stop::Failure);
        match ending {
            Ending::Passed => {}
            Ending::Limited => summary.limited += 1,
            Ending::Unfinished => summary.unfinished += 1,
            Ending::Failed(violation, earlier) => self.file(run, seed, *violation, &earlier),
            Ending::Panicked => return Some(Stop::Panicked(seed)),
            Ending::Unable(error) => {
                summary.error = Some(error);
                return Some(Stop::Error);
            }
        }
        stop
    }

    /// Counts the runs that wait behind a gap, until one ends the campaign.
    pub(super) fn count_all(&mut self, early: &mut BTreeMap<u64, Outcome>) -> Option<Stop> {
        std::mem::take(early).into_iter().find_map(|(nth, outcome)| self.count(nth, outcome))
    }

    fn file(&mut self, run: u64, seed: u64, violation: Violation, earlier: &[u64]) {
        let (campaign, alone) = (self.campaign, earlier.is_empty());
        let same = |finding: &&mut Finding| {
            (finding.shrunk.violation.kind(), finding.alone) == (violation.kind(), alone)
        };
        if let Some(finding) = self.summary.findings.iter_mut().find(same) {
            finding.count += 1;
            return;
        }
        let log: Vec<Op> = campaign.generator.log(seed).collect();
        let ops = log.len() as u64;
        let whole = Shrunk { log, violation, on_reference: false, replays: 0, end: End::Interrupted };
        (self.watch)(Progress::Failed(seed));
        (self.watch)(Progress::Shrinking(&whole));

        let slot = self.slots.take(|| campaign.shrinker.stopped());
        let mut earlier_logs = Vec::new();
        let shrunk = if alone {
            let watch = &mut |best: &Shrunk| (self.watch)(Progress::Shrinking(best));
            let shrunk = campaign.shrinker.shrink_watched("generated", whole.log.clone(), watch);
            shrunk.ok().filter(|shrunk| shrunk.violation.kind() == whole.violation.kind())
        } else {
            earlier::needed(campaign, earlier, seed).map(|(seeds, violation)| {
                earlier_logs.extend(seeds.into_iter().map(|seed| campaign.generator.log(seed).collect()));
                Shrunk { violation, end: End::NeedsEarlierLogs, ..whole.clone() }
            })
        };
        drop(slot);
        // The whole log is still evidence if there was no time to replay it, or the engine did otherwise this time.
        let end = if campaign.shrinker.stopped() { End::Interrupted } else { End::Flaky };
        let shrunk = shrunk.unwrap_or(Shrunk { end, ..whole });
        let finding = Finding { count: 1, run, seed, ops, shrunk, earlier_logs, alone };
        (self.watch)(Progress::Found(self.summary.findings.push_mut(finding)));
    }
}
