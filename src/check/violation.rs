//! What checks report, and the folding of one fault's echoes into it.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::Invariant;
use crate::{
    log::Ray,
    space::{Aabb, Cell, Chunk, Position, Region},
    stage::Stage,
};

/// Where a violation is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// A chunk.
    Chunk(Chunk),
    /// A cell, or its lowest sample.
    Cell(Cell),
    /// A region.
    Region(Region),
    /// A point.
    Point(Position),
    /// A node or a leaf of the tree, by its box.
    Node(Aabb),
    /// A ray.
    Ray(Ray),
    /// A place in a stage's source code.
    Source(String),
    /// The operation of this name, as a whole.
    Op(&'static str),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Chunk(chunk) => write!(f, "chunk {chunk}"),
            Place::Cell(cell) => write!(f, "cell {cell}"),
            Place::Region(region) => write!(f, "region {region}"),
            Place::Point(point) => write!(f, "point {point}"),
            Place::Node(bounds) => write!(f, "node {bounds}"),
            Place::Ray(ray) => write!(f, "ray from {} along {:?}", ray.from, ray.dir.map(|axis| axis + 0.0)),
            Place::Source(location) => f.write_str(location),
            Place::Op(name) => write!(f, "the `{name}`"),
        }
    }
}

/// A broken invariant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The invariant.
    pub invariant: Invariant,
    /// The stage to blame.
    pub stage: Stage,
    /// The line at which it showed. The settle that ends every log counts as its last line.
    pub line: u64,
    /// How many frames had begun by then.
    pub frame: u64,
    /// Where it is.
    pub place: Place,
    /// What went wrong.
    pub message: String,
    /// What would have been right.
    pub expected: String,
    /// What the stage gave.
    pub actual: String,
    /// What went wrong later, most likely from the same fault.
    pub echoes: Vec<Echo>,
}

/// Later violations of one invariant that were folded into an earlier violation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Echo {
    /// The invariant.
    pub invariant: Invariant,
    /// How many.
    pub count: u64,
    /// The line of the first.
    pub line: u64,
    /// The message of the first.
    pub message: String,
}

/// What one check did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many times it judged something.
    pub runs: u64,
    /// How many of those failed, echoes included.
    pub violations: u64,
    /// Where it judged less than everything, and how often.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sampled: BTreeMap<&'static str, u64>,
    /// Why it never ran. A check that is skipped has not passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<&'static str>,
}

/// A violation as a check states it.
pub(super) struct Finding {
    stage: Stage,
    place: Place,
    message: String,
    expected: String,
    actual: String,
    symptom: bool,
}

impl Finding {
    pub(super) fn new(
        stage: Stage,
        place: Place,
        message: impl ToString,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Self {
        Self {
            stage,
            place,
            message: message.to_string(),
            expected: expected.to_string(),
            actual: actual.to_string(),
            symptom: false,
        }
    }

    /// Judged from the end result, not from one stage's input: any earlier fault could be its cause.
    pub(super) fn symptom(self) -> Self {
        Self { symptom: true, ..self }
    }
}

/// Where checks write.
pub(super) struct Findings {
    /// The check that is running, and the moment that it judges.
    pub invariant: Invariant,
    pub line: u64,
    pub frame: u64,
    /// How the run that is going on differs from the log, if it does.
    pub variation: Option<String>,
    pub tallies: BTreeMap<Invariant, Tally>,
    pub violations: Vec<Violation>,
}

impl Findings {
    pub(super) fn new(invariants: &[Invariant]) -> Self {
        let tallies = invariants.iter().map(|invariant| (*invariant, Tally::default())).collect();
        Self {
            invariant: Invariant::NoCrash,
            line: 0,
            frame: 0,
            variation: None,
            tallies,
            violations: Vec::new(),
        }
    }

    fn tally(&mut self) -> &mut Tally {
        self.tallies.entry(self.invariant).or_default()
    }

    /// Counts one judgement, and its finding if it has one.
    pub(super) fn judge(&mut self, finding: Option<Finding>) {
        self.tally().runs += 1;
        if let Some(finding) = finding {
            self.tally().violations += 1;
            self.fold(finding);
        }
    }

    /// Counts a judgement that was left out, or made on a part.
    pub(super) fn sampled(&mut self, how: &'static str) {
        *self.tally().sampled.entry(how).or_default() += 1;
    }

    /// A stage has one violation, and a symptom belongs to the first that can explain it. Failed `expect`
    /// lines explain nothing, not even each other, and a crash always stands alone because it ends the
    /// replay.
    fn fold(&mut self, Finding { stage, place, message, expected, actual, symptom }: Finding) {
        let Self { invariant, line, frame, .. } = *self;
        let stands_alone = |invariant: Invariant| matches!(invariant, Invariant::Expect | Invariant::NoCrash);
        let causes =
            || self.violations.iter().enumerate().filter(|(_, earlier)| !stands_alone(earlier.invariant));
        let cause = causes()
            .find(|(_, earlier)| earlier.stage == stage)
            .or_else(|| causes().next().filter(|_| symptom));
        let cause = match cause.map(|(index, _)| index) {
            _ if invariant == Invariant::NoCrash => None,
            None if invariant == Invariant::Expect && self.violations.len() >= MAX_VIOLATIONS => {
                Some(self.violations.len() - 1)
            }
            cause => cause,
        };
        let Some(echoes) = cause.map(|index| &mut self.violations[index].echoes) else {
            self.violations.push(Violation {
                invariant,
                stage,
                line,
                frame,
                place,
                message,
                expected,
                actual,
                echoes: Vec::new(),
            });
            return;
        };
        match echoes.iter_mut().find(|echo| echo.invariant == invariant) {
            Some(echo) => echo.count += 1,
            None => echoes.push(Echo { invariant, count: 1, line, message }),
        }
    }
}

/// Past this many, failed `expect` lines are only counted.
const MAX_VIOLATIONS: usize = 100;
