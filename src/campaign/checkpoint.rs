//! How far a campaign has come, so that another process can go on from there.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Situation, Summary};
use crate::check::Invariant;

/// The counts of a [`Summary`].
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct Checkpoint {
    pub(super) runs: u64,
    limited: u64,
    unfinished: u64,
    ops: u64,
    checks: BTreeMap<Invariant, u64>,
    situations: BTreeMap<Situation, u64>,
    skipped: BTreeMap<Invariant, &'static str>,
    sampled: BTreeMap<Invariant, BTreeMap<&'static str, u64>>,
    stood_in: BTreeSet<&'static str>,
    waived: Vec<u64>,
    /// The first run of each, and its count. The rest is found again by replaying that run.
    pub findings: BTreeMap<u64, u64>,
}

impl Checkpoint {
    pub(crate) fn encode(summary: &Summary) -> Vec<u8> {
        let checkpoint = Self {
            runs: summary.runs,
            limited: summary.limited,
            unfinished: summary.unfinished,
            ops: summary.ops,
            checks: summary.checks.clone(),
            situations: summary.situations.clone(),
            skipped: summary.skipped.clone(),
            sampled: summary.sampled.clone(),
            stood_in: summary.stood_in.clone(),
            waived: summary.waived.iter().map(|waiver| waiver.runs).collect(),
            findings: summary.findings.iter().map(|finding| (finding.run, finding.count)).collect(),
        };
        postcard::to_stdvec(&checkpoint).expect("memory takes any length")
    }

    /// The bytes are kept for ever, since a summary's texts are `'static`.
    pub(crate) fn decode(bytes: Vec<u8>) -> Option<Self> {
        postcard::from_bytes(bytes.leak()).ok()
    }

    /// Gives an empty summary these counts, and no findings.
    pub(super) fn restore(self, mut summary: Summary) -> Summary {
        let Self { runs, limited, unfinished, ops, checks, situations, skipped, sampled, stood_in, .. } =
            self;
        for (waiver, runs) in summary.waived.iter_mut().zip(self.waived) {
            waiver.runs = runs;
        }
        Summary { runs, limited, unfinished, ops, checks, situations, skipped, sampled, stood_in, ..summary }
    }
}
