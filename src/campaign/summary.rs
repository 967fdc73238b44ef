//! What a campaign did and found.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use super::{Campaign, Situation, Stored};
use crate::{
    check::Invariant,
    log::Op,
    replay::{self, Verdict},
    shrink::Shrunk,
    stage::{Declaration, Tolerance, Waiver},
};

/// A campaign is incomplete if one log in this many meets a limit of replay.
const LIMITED_SHARE: u64 = 25;

/// The totals of a campaign.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Logs that were tried.
    pub runs: u64,
    /// Of those, the ones that met one of replay's limits, and so neither passed nor failed.
    pub limited: u64,
    /// The ones that could not go on after a finding that is waived, and so neither passed nor failed.
    pub unfinished: u64,
    /// Operations that were replayed.
    pub ops: u64,
    /// For each selected check, the runs in which it judged something. One with none has not passed.
    pub checks: BTreeMap<Invariant, u64>,
    /// For every situation, the runs that reached it.
    pub situations: BTreeMap<Situation, u64>,
    /// One for each code and stage, and of crashes for each source line, or call and status, in the order found.
    pub findings: Vec<Finding>,
    /// For each waiver that the engine has, in order.
    pub waived: Vec<Waived>,
    /// For each check that judged nothing, why not.
    pub skipped: BTreeMap<Invariant, &'static str>,
    /// For each check, the ways in which it judged less than everything, and the runs in which it did.
    pub sampled: BTreeMap<Invariant, BTreeMap<&'static str, u64>>,
    /// The calls that a stage lacks, and that the reference answered in its place.
    pub stood_in: BTreeSet<&'static str>,
    /// What the engine adds to the checks' own tolerances.
    pub tolerance: Tolerance,
    /// Why it ended.
    pub stop: Stop,
    /// With [`Stop::Error`], why the engine could not be tested.
    pub error: Option<replay::Error>,
    /// Whether it was to go on until it was stopped.
    pub(super) endless: bool,
    /// The findings of earlier campaigns that were replayed first.
    pub(crate) stored: Vec<(PathBuf, Stored)>,
    /// Whether it took over from a process that the engine had ended or hung.
    pub(crate) took_over: bool,
}

/// The runs in which a waiver applied.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Waived {
    /// The waiver's name.
    pub name: String,
    /// Its reason.
    pub reason: String,
    /// How many there were. With none, the finding may have been fixed.
    pub runs: u64,
}

/// The runs whose first violation has one code, by one stage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// How many there were.
    pub count: u64,
    /// The number of the first.
    pub run: u64,
    /// The seed from which the campaign's generator makes its log.
    pub seed: u64,
    /// How many operations that log has.
    pub ops: u64,
    /// That log, shrunk.
    pub shrunk: Shrunk,
    /// The logs that the engine's process must have served first, if it passes in a new one.
    pub earlier_logs: Vec<Vec<Op>>,
    /// Whether those runs failed in a process that had served no other log.
    pub(crate) alone: bool,
}

/// Why a campaign ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It made all its runs.
    Runs,
    /// Its time was up.
    Time,
    /// A run failed.
    Failure,
    /// It was told to stop, or is still going on.
    #[default]
    Interrupted,
    /// Something that is no stage panicked on the log of this seed: redig itself, or the maker of engines.
    Panicked(u64),
    /// The engine could not run a log.
    Error,
}

impl Summary {
    pub(super) fn new(campaign: &Campaign, declared: &Declaration) -> Self {
        let waivers = declared.waivers.iter().cloned();
        Self {
            checks: campaign.shrinker.checks.iter().map(|check| (*check, 0)).collect(),
            situations: Situation::ALL.iter().map(|situation| (*situation, 0)).collect(),
            waived: waivers.map(|Waiver { name, reason }| Waived { name, reason, runs: 0 }).collect(),
            tolerance: declared.tolerance,
            endless: campaign.runs.is_none() && campaign.time.is_none(),
            ..Self::default()
        }
    }

    /// Whether it made the runs that were asked for, and none failed.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// Whether a run failed, and if not, whether the campaign did what was asked.
    pub fn verdict(&self) -> Verdict {
        let fails = |(_, stored): &(PathBuf, Stored)| matches!(stored, Stored::Fails(_));
        if !self.findings.is_empty()
            || self.stored.iter().any(fails)
            || matches!(self.stop, Stop::Panicked(_) | Stop::Error)
        {
            Verdict::Fail
        } else if self.shortfall().is_some() {
            Verdict::Incomplete
        } else {
            Verdict::Pass
        }
    }

    /// Why it cannot pass, even with no failure.
    pub(crate) fn shortfall(&self) -> Option<&'static str> {
        let waives_crash =
            |waiver: &Waived| waiver.runs > 0 && waiver.name.starts_with(Invariant::NoCrash.name());
        match (self.stop, self.runs) {
            _ if self.took_over && !self.waived.iter().any(waives_crash) => Some(
                "the engine terminated or hung redig's process, but no log reproduces that in a \
                 separate process",
            ),
            (Stop::Interrupted, _) if !self.endless => Some("it was interrupted before it finished"),
            (Stop::Interrupted | Stop::Time, 0) => Some("it ended before any log had run"),
            (_, runs) if self.limited >= (runs / LIMITED_SHARE).max(3) && self.limited < runs => {
                Some("many logs exceeded a replay limit, and were not checked")
            }
            (_, runs) if runs == 0 || self.limited + self.unfinished < runs => None,
            _ if self.unfinished == 0 => Some("every log exceeded a replay limit, so nothing was tested"),
            _ => Some("no log was replayed to its end, because waived violations stopped them"),
        }
    }
}
