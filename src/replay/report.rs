//! The result of one replay.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Gap, GapKind};
use crate::{
    check::{Findings, Invariant, Seen, Tally, Violation, Waived},
    log::{Answer, named},
    pipeline::Stats,
    stage::{Digests, Tolerance},
};

/// What a replay did and found. The same log and engine always give the same report.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The log's name.
    pub log: String,
    /// The operations that were replayed, of every kind.
    pub ops: u64,
    /// Frames, edits, marking counts and waits.
    pub stats: Stats,
    /// Of the final world. `None` if the replay stopped early, or the engine is whole and shows no voxels.
    pub digests: Option<Digests>,
    /// What each selected check did.
    pub checks: BTreeMap<Invariant, Tally>,
    /// The answer of every query and every refused operation.
    pub answers: Vec<Answered>,
    /// What was broken, in the order found.
    pub violations: Vec<Violation>,
    /// What was broken under a waiver.
    pub waived: Vec<Waived>,
    /// On an engine other than the reference: whether it still answers as each `saw` line says.
    pub saw: Vec<Seen>,
    /// The calls, as the protocol names them, that a stage lacks and that the reference answered in its place.
    pub stood_in: BTreeSet<&'static str>,
    /// What the engine adds to the checks' own tolerances.
    pub tolerance: Tolerance,
    /// The parts of the log that were not replayed, or not judged.
    pub gaps: Vec<Gap>,
    /// If it passes in a new process of the engine: the logs that the process had served in which it did not.
    pub earlier_logs: Vec<String>,
    /// What the user should know, though nothing is broken.
    pub warnings: Vec<String>,
    /// The answers that went elsewhere, after those that it has.
    pub(crate) diverted: u64,
    /// Of the lists and labels in the answers that it has.
    pub(crate) listed_bytes: usize,
    /// Whether the replay reached the end of the log.
    pub(crate) finished: bool,
    /// Whether the engine is whole. `stats` are then those of the reference beside it.
    pub(crate) whole: bool,
}

impl Report {
    /// As many answers as the text shows.
    pub(crate) const FIRST_ANSWERS: usize = 6;

    /// Takes in what the checks found, and what they could not judge.
    pub(super) fn take(&mut self, findings: Findings) {
        let Findings { at, tallies, violations, waived, seen, unanswered, unsettled, .. } = findings;
        if !self.finished && violations.is_empty() {
            let why = "the replay could not continue after a waived violation, so the rest of the log \
                 was not checked";
            let why = if waived.is_empty() { "the replay was interrupted" } else { why };
            self.gaps.push(Gap::new(GapKind::Stopped, at.line, why).incomplete());
        }
        let more = |count: u64| {
            if count > 1 { format!(" (and {} more after it)", count - 1) } else { String::new() }
        };
        if let Some((line, field, count)) = unanswered {
            let message =
                format!("the engine did not answer the `{field}` that this `expect` names{}", more(count));
            self.gaps.push(Gap::new(GapKind::Unjudged, line, message).incomplete());
        }
        if let Some((line, count)) = unsettled {
            let message = format!("this `expect` asks what is drawn before a `settle`{}", more(count));
            self.gaps.push(Gap::new(GapKind::Unjudged, line, message));
        }
        self.stood_in = std::mem::take(&mut self.stats.stood_in);
        self.checks = tallies;
        self.violations = violations;
        self.waived = waived;
        self.saw = seen;
    }

    /// Whether the log was judged to its end, and every check that ran held or was waived.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// Whether anything was broken, and if not, whether the log was judged to its end.
    pub fn verdict(&self) -> Verdict {
        if !self.violations.is_empty() {
            Verdict::Fail
        } else if self.gaps.iter().any(|gap| gap.incomplete) {
            Verdict::Incomplete
        } else {
            Verdict::Pass
        }
    }

    /// The checks that were not chosen.
    pub(crate) fn unchecked(&self) -> Vec<Invariant> {
        Invariant::ALL.iter().copied().filter(|check| !self.checks.contains_key(check)).collect()
    }

    /// Adds what the reader left out. A cut `expect` matters only if `expect` lines are checked.
    pub(crate) fn end_with(&mut self, gap: Option<Gap>) {
        if let Some(gap) = gap {
            let incomplete = gap.incomplete && self.checks.contains_key(&Invariant::Expect);
            self.gaps.push(Gap { incomplete, ..gap });
        }
    }
}

named! {
    /// How a replay or a campaign came out, from best to worst.
    #[derive(Default)]
    pub enum Verdict "verdict" {
        #[default]
        Pass "pass" "no invariant was violated, apart from waived violations";
        Incomplete "incomplete" "no violation was found, but the run did not finish, or an `expect` was not checked";
        Fail "fail" "an invariant was violated";
    }
}

/// One operation's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answered {
    /// Its line.
    pub line: u64,
    /// Its name.
    pub op: &'static str,
    /// What it answered.
    #[serde(flatten)]
    pub answer: Answer,
}
