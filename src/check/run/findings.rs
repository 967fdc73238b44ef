//! Where checks write: the tallies, the waivers, and the folding of one fault's echoes into it.

use std::collections::BTreeMap;

use super::{
    effects::{Effects, Symptom},
    finding::Finding,
    position::LogPosition,
};
use crate::{
    check::{Echo, Invariant, Place, Rule, Seen, Tally, Violation, Waived},
    space::{Coord, Grid, Position},
    stage::{Called, Setup, Waiver},
};

/// Past this many, failed `expect` lines are only counted.
const MAX_VIOLATIONS: usize = 100;

pub(crate) struct Findings {
    /// The check that is running, and the moment that it judges.
    pub invariant: Invariant,
    pub at: LogPosition,
    /// How the run that is going on differs from the log, if it does.
    pub variation: Option<String>,
    /// Whether the queries that are running were asked before, of a whole engine that had not settled.
    pub again: bool,
    pub tallies: BTreeMap<Invariant, Tally>,
    pub violations: Vec<Violation>,
    pub waived: Vec<Waived>,
    pub seen: Vec<Seen>,
    /// The first `expect` of a field that a whole engine did not answer, that field, and how many there are.
    pub unanswered: Option<(u64, &'static str, u64)>,
    /// The first `expect` of what a whole engine draws that came before it had settled, and how many did.
    pub unsettled: Option<(u64, u64)>,
    pub effects: Effects,
    grid: Grid,
    pub rules: Vec<Rule>,
}

/// Failed `expect` lines explain nothing, not even each other, and a crash ends the replay.
fn explains(violation: &Violation) -> bool {
    !matches!(violation.invariant, Invariant::Expect | Invariant::NoCrash)
}

/// Whether a violation that is reported already is the likely cause of a later one, which then counts as its echo.
fn is_echo(earlier: &Violation, later: &Violation, symptom: Option<&Symptom>) -> bool {
    explains(earlier)
        && match symptom {
            None => false,
            Some(Symptom::Downstream) => {
                earlier.stage < later.stage || earlier.invariant == Invariant::Refusal
            }
            Some(_) => true,
        }
}

impl Findings {
    pub(crate) fn new(invariants: &[Invariant], rules: Vec<Rule>, setup: &Setup) -> Self {
        Self {
            invariant: Invariant::NoCrash,
            at: LogPosition::START,
            variation: None,
            again: false,
            tallies: invariants.iter().map(|invariant| (*invariant, Tally::default())).collect(),
            violations: Vec::new(),
            waived: Vec::new(),
            seen: Vec::new(),
            unanswered: None,
            unsettled: None,
            effects: Effects::new(setup),
            grid: setup.grid(),
            rules,
        }
    }

    fn tally(&mut self) -> &mut Tally {
        self.tallies.entry(self.invariant).or_default()
    }

    /// Counts one judgement, and its finding if it has one.
    pub(crate) fn judge(&mut self, finding: Option<Finding>) {
        self.tally().runs += 1;
        let Some(Finding { mut violation, symptom, reach, region }) = finding else { return };
        debug_assert_eq!(violation.invariant, self.invariant, "{}", violation.code);
        (violation.line, violation.frame) = (self.at.line, self.at.frame);
        if self.again {
            violation.message +=
                ", when the query was repeated after the log had ended and the world had settled";
        }
        violation.evidence.op.get_or_insert(self.at.op);
        self.describe_place(&mut violation);
        if let Some(waiver) = self.waiver_of(&violation, symptom.as_ref()) {
            self.tally().waived += 1;
            self.effects.add(waiver, &violation, reach, region);
            self.waive(waiver, violation);
        } else {
            self.tally().violations += 1;
            self.fold(violation, symptom.as_ref());
        }
    }

    pub(crate) fn is_selected(&self, invariant: Invariant) -> bool {
        self.tallies.get(&invariant).is_some_and(|tally| !tally.ruled_out)
    }

    /// As `judge`, for a check that judges several invariants. One that was not selected is passed over.
    pub(crate) fn judge_as(&mut self, invariant: Invariant, finding: Option<Finding>) {
        if self.is_selected(invariant) {
            let own = std::mem::replace(&mut self.invariant, invariant);
            self.judge(finding);
            self.invariant = own;
        }
    }

    fn describe_place(&self, Violation { place, evidence, .. }: &mut Violation) {
        let in_a_face = |axis: &Coord| {
            axis.fraction() == 0.0 && axis.cell().is_some_and(|cell| cell % self.grid.size() == 0)
        };
        match *place {
            Place::Cell(cell) => {
                _ = evidence.on_border.get_or_insert(Position::from(cell).0.iter().any(in_a_face))
            }
            Place::Point(point) => evidence.on_border = Some(point.0.iter().any(in_a_face)),
            Place::Node(bounds) => evidence.inverted = Some(!bounds.is_valid()),
            Place::Chunk(_) | Place::Region(_) | Place::Ray(_) | Place::Source(_) | Place::Op(_) => {}
        }
    }

    /// Counts a judgement that was left out, or made on a part.
    pub(crate) fn sampled(&mut self, how: &'static str) {
        *self.tally().sampled.entry(how).or_default() += 1;
    }

    /// As `judge`, for a check that ends with it.
    pub(crate) fn conclude(&mut self, finding: Option<Finding>) -> Called<()> {
        self.judge(finding);
        Ok(())
    }

    /// As `sampled`, for a check that ends with it.
    pub(crate) fn skip(&mut self, how: &'static str) -> Called<()> {
        self.sampled(how);
        Ok(())
    }

    /// A waiver covers what it names, and the symptoms of that. It does not cover all that the same stage does
    /// later, or a finding that shows in every log would hide the rest.
    fn waiver_of(&self, violation: &Violation, symptom: Option<&Symptom>) -> Option<usize> {
        let named = self.rules.iter().position(|rule| rule.covers(violation));
        if named.is_some() || self.violations.iter().any(|earlier| is_echo(earlier, violation, symptom)) {
            return named;
        }
        self.effects.cause_of(violation, symptom?)
    }

    fn waive(&mut self, waiver: usize, violation: Violation) {
        let Waiver { name, reason } = self.rules[waiver].waiver.clone();
        match self.waived.iter_mut().find(|waived| waived.name == name) {
            Some(waived) => waived.count += 1,
            None => self.waived.push(Waived { name, reason, count: 1, first: violation }),
        }
    }

    /// A stage has one violation, and a symptom belongs to the first that can explain it.
    fn fold(&mut self, violation: Violation, symptom: Option<&Symptom>) {
        let own = |earlier: &Violation| explains(earlier) && earlier.stage == violation.stage;
        let mut earlier = self.violations.iter();
        let cause = earlier
            .clone()
            .position(own)
            .or_else(|| earlier.position(|earlier| is_echo(earlier, &violation, symptom)));
        let Violation { invariant, code, line, .. } = violation;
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
            None => echoes.push(Echo { invariant, code, count: 1, line, message: violation.message }),
        }
    }
}
