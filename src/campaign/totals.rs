//! The counting of a campaign's runs, and the shrinking of each new kind of failure.

use std::collections::BTreeMap;

use super::{Campaign, Finding, Progress, Situation, Stop, Summary, earlier, slots::Slots};
use crate::{
    check::{Tally, Violation},
    log::Op,
    replay::{Error, Report},
    shrink::{End, Shrunk},
};

/// What one run gave.
pub(super) struct Outcome {
    /// `None` if something outside the stages panicked.
    pub result: Option<Result<Report, Error>>,
    /// The seeds of the logs that its process had served, if it passes in a new one.
    pub earlier: Vec<u64>,
    pub reached: Vec<Situation>,
}

impl Outcome {
    pub(super) fn ends(&self, campaign: &Campaign) -> bool {
        match &self.result {
            Some(Ok(report)) => !report.violations.is_empty() && !campaign.keep_going,
            Some(Err(error)) => !error.is_limit(),
            None => true,
        }
    }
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
        let (run, seed) = self.campaign.nth(nth)?;
        let stop = outcome.ends(self.campaign).then_some(Stop::Failure);
        self.summary.runs += 1;
        for situation in outcome.reached {
            *self.summary.situations.entry(situation).or_default() += 1;
        }
        match outcome.result {
            None => return Some(Stop::Panicked(seed)),
            Some(Err(error)) if error.is_limit() => self.summary.limited += 1,
            Some(Err(error)) => {
                self.summary.error = Some(error);
                return Some(Stop::Error);
            }
            Some(Ok(report)) => {
                self.add(&report);
                match report.violations.first() {
                    Some(violation) => self.file(run, seed, violation.clone(), &outcome.earlier),
                    None => self.summary.unfinished += u64::from(!report.passed()),
                }
            }
        }
        stop
    }

    fn add(&mut self, report: &Report) {
        let summary = &mut self.summary;
        summary.ops += report.ops;
        summary.stood_in.extend(&report.stood_in);
        for (&check, Tally { skipped, sampled, .. }) in &report.checks {
            for how in sampled.keys() {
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
            waiver.runs += u64::from(report.waived.iter().any(|waived| waived.name == waiver.name));
        }
    }

    /// Counts the runs that wait behind a gap, until one ends the campaign.
    pub(super) fn count_all(&mut self, early: &mut BTreeMap<u64, Outcome>) -> Option<Stop> {
        std::mem::take(early).into_iter().find_map(|(nth, outcome)| self.count(nth, outcome))
    }

    /// For a finding that another process has counted so many times.
    pub(super) fn file_again(&mut self, run: u64, count: u64, outcome: Outcome) {
        let Some(Ok(report)) = outcome.result else { return };
        let Some(violation) = report.violations.into_iter().next() else { return };
        self.file(run, self.campaign.seed_of(run), violation, &outcome.earlier);
        if let Some(finding) = self.summary.findings.iter_mut().find(|finding| finding.run == run) {
            finding.count = count;
        }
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
