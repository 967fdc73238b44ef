//! What a campaign did and found.

use std::collections::{BTreeMap, BTreeSet};

use super::Situation;
use crate::{check::Invariant, replay, shrink::Shrunk, stage::Waiver};

/// The totals of a campaign.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Logs that were tried.
    pub runs: u64,
    /// Of those, the ones that met one of replay's limits, and so neither passed nor failed.
    pub limited: u64,
    /// Operations that were replayed.
    pub ops: u64,
    /// For each selected check, the runs in which it judged something. One with none has not passed.
    pub checks: BTreeMap<Invariant, u64>,
    /// For every situation, the runs that reached it.
    pub situations: BTreeMap<Situation, u64>,
    /// One for each invariant and stage, in the order found.
    pub findings: Vec<Finding>,
    /// For each waiver that the engine has, in order.
    pub waived: Vec<Waived>,
    /// For each check that judged nothing, why not in the first run.
    pub skipped: BTreeMap<Invariant, &'static str>,
    /// For each check, the ways in which it judged less than everything, and the runs in which it did.
    pub sampled: BTreeMap<Invariant, BTreeMap<&'static str, u64>>,
    /// The calls that a stage lacks, and that the reference answered in its place.
    pub stood_in: BTreeSet<&'static str>,
    /// Why it ended.
    pub stop: Stop,
    /// With [`Stop::Error`], why the engine could not be tested.
    pub error: Option<replay::Error>,
}

/// The runs in which a waiver applied.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Waived {
    /// The waiver's name.
    pub name: String,
    /// Its reason.
    pub reason: String,
    /// How many there were. With none, the finding may have been mended.
    pub runs: u64,
}

/// The runs whose first violation is of one invariant by one stage.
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
}

/// Why a campaign ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It made all its runs.
    Runs,
    /// Its time was up.
    Time,
    /// A run failed.
    Failure,
    /// It was told to stop, or is still going on.
    Interrupted,
    /// Something that is no stage panicked on the log of this seed: redig itself, or the maker of engines.
    Panicked(u64),
    /// The engine could not run a log.
    Error,
}

impl Summary {
    pub(super) fn new(checks: &[Invariant], waivers: &[Waiver]) -> Self {
        Self {
            runs: 0,
            limited: 0,
            ops: 0,
            checks: checks.iter().map(|check| (*check, 0)).collect(),
            situations: Situation::ALL.iter().map(|situation| (*situation, 0)).collect(),
            findings: Vec::new(),
            waived: waivers
                .iter()
                .cloned()
                .map(|Waiver { name, reason }| Waived { name, reason, runs: 0 })
                .collect(),
            skipped: BTreeMap::new(),
            sampled: BTreeMap::new(),
            stood_in: BTreeSet::new(),
            stop: Stop::Interrupted,
            error: None,
        }
    }

    /// Whether no run failed.
    pub fn passed(&self) -> bool {
        self.findings.is_empty() && !matches!(self.stop, Stop::Panicked(_) | Stop::Error)
    }
}
