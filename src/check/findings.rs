//! Where checks write: the tallies, the waivers, and the folding of one fault's echoes into it.

use std::collections::BTreeMap;

use super::{
    Echo, Invariant, Rule, Seen, Tally, Violation, Waived,
    violation::{Causes, Finding},
};
use crate::stage::Waiver;

/// Past this many, failed `expect` lines are only counted.
const MAX_VIOLATIONS: usize = 100;

pub(super) struct Findings {
    /// The check that is running, and the moment that it judges.
    pub invariant: Invariant,
    pub line: u64,
    pub frame: u64,
    /// How the run that is going on differs from the log, if it does.
    pub variation: Option<String>,
    /// Whether the queries that are running were asked before, of a whole engine that had not settled.
    pub again: bool,
    pub tallies: BTreeMap<Invariant, Tally>,
    pub violations: Vec<Violation>,
    pub waived: Vec<Waived>,
    pub seen: Vec<Seen>,
    rules: Vec<Rule>,
}

/// Failed `expect` lines explain nothing, not even each other, and a crash ends the replay.
fn explains(violation: &Violation) -> bool {
    !matches!(violation.invariant, Invariant::Expect | Invariant::NoCrash)
}

impl Causes {
    fn include(self, earlier: &Violation, later: &Violation) -> bool {
        // After a wrong verdict, the engine's world is no longer the reference's.
        let upstream = earlier.stage < later.stage || earlier.invariant == Invariant::Refusal;
        explains(earlier) && (self == Causes::Any || (self == Causes::Upstream && upstream))
    }
}

impl Findings {
    pub(super) fn new(invariants: &[Invariant], waivers: &[Waiver]) -> Self {
        let (violations, waived, seen) = Default::default();
        Self {
            invariant: Invariant::NoCrash,
            line: 1,
            frame: 0,
            variation: None,
            again: false,
            tallies: invariants.iter().map(|invariant| (*invariant, Tally::default())).collect(),
            violations,
            waived,
            seen,
            rules: waivers.iter().filter_map(|waiver| Rule::new(waiver).ok()).collect(),
        }
    }

    fn tally(&mut self) -> &mut Tally {
        self.tallies.entry(self.invariant).or_default()
    }

    /// Counts one judgement, and its finding if it has one.
    pub(super) fn judge(&mut self, finding: Option<Finding>) {
        self.tally().runs += 1;
        let Some(Finding { stage, place, message, expected, actual, stderr, causes, waiver }) = finding
        else {
            return;
        };
        let Self { invariant, line, frame, again, .. } = *self;
        let message =
            if again { message + ", when asked again after the log had ended and settled" } else { message };
        let violation = Violation {
            invariant,
            stage,
            line,
            frame,
            place,
            message,
            expected,
            actual,
            echoes: Vec::new(),
            stderr,
        };
        if self.waive(&violation, causes, waiver) {
            self.tally().waived += 1;
        } else {
            self.tally().violations += 1;
            self.fold(violation, causes);
        }
    }

    /// Counts a judgement that was left out, or made on a part.
    pub(super) fn sampled(&mut self, how: &'static str) {
        *self.tally().sampled.entry(how).or_default() += 1;
    }

    /// A waiver covers what it names, and the symptoms of that. It does not cover all that the same stage does
    /// later, or a finding that shows in every log would hide the rest.
    fn waive(&mut self, violation: &Violation, causes: Causes, elsewhere: Option<String>) -> bool {
        let earlier = self
            .waived
            .iter()
            .find(|waived| causes.include(&waived.first, violation))
            .map(|waived| waived.name.clone());
        let cause = earlier
            .or(elsewhere)
            .filter(|_| !self.violations.iter().any(|earlier| causes.include(earlier, violation)));
        let named = self.rules.iter().find(|rule| rule.covers(violation));
        let rule = named.or_else(|| self.rules.iter().find(|rule| Some(&rule.waiver.name) == cause.as_ref()));
        let Some(Waiver { name, reason }) = rule.map(|rule| rule.waiver.clone()) else { return false };
        match self.waived.iter_mut().find(|waived| waived.name == name) {
            Some(waived) => waived.count += 1,
            None => self.waived.push(Waived { name, reason, count: 1, first: violation.clone() }),
        }
        true
    }

    /// A stage has one violation, and a symptom belongs to the first that can explain it.
    fn fold(&mut self, violation: Violation, causes: Causes) {
        let own = |earlier: &Violation| explains(earlier) && earlier.stage == violation.stage;
        let mut earlier = self.violations.iter();
        let cause = earlier
            .clone()
            .position(own)
            .or_else(|| earlier.position(|earlier| causes.include(earlier, &violation)));
        let invariant = violation.invariant;
        let cause = match cause {
            _ if invariant == Invariant::NoCrash => None,
            None if invariant == Invariant::Expect && self.violations.len() >= MAX_VIOLATIONS => {
                Some(self.violations.len() - 1)
            }
            cause => cause,
        };
        let Some(echoes) = cause.map(|index| &mut self.violations[index].echoes) else {
            return self.violations.push(violation);
        };
        match echoes.iter_mut().find(|echo| echo.invariant == invariant) {
            Some(echo) => echo.count += 1,
            None => {
                echoes.push(Echo { invariant, count: 1, line: violation.line, message: violation.message })
            }
        }
    }
}
