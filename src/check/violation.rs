//! What checks report.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::{Code, Evidence, Invariant};
use crate::{
    log::Ray,
    space::{Aabb, Cell, Chunk, Grid, Position, Region},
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

impl Place {
    /// Where it is, if it is no larger than a chunk.
    pub(crate) fn point(&self, grid: Grid) -> Option<Position> {
        match *self {
            Place::Chunk(chunk) => Some(grid.origin(chunk).plus([grid.size() / 2; 3]).into()),
            Place::Cell(cell) => Some(cell.into()),
            Place::Point(point) => Some(point),
            Place::Region(_) | Place::Node(_) | Place::Ray(_) | Place::Source(_) | Place::Op(_) => None,
        }
    }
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
    /// The clause of it.
    pub code: Code,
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
    /// The same as data.
    pub evidence: Evidence,
    /// What went wrong later, most likely from the same fault.
    pub echoes: Vec<Echo>,
    /// Of an engine whose process was lost: the last lines of its standard error and of its logging.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stderr: Vec<String>,
}

impl Violation {
    /// Two that differ in this are two bugs. A crash is known by its source line, or else by its call and status.
    /// `.ci/merge-findings` groups the findings of shards in the same way.
    pub(crate) fn kind(&self) -> (Code, Stage, Option<&str>, Option<i32>) {
        // Memory is weighed now and then, so chance decides the call.
        let call = self.evidence.call.filter(|_| self.code != Code::CrashMemory);
        (self.code, self.stage, self.evidence.source.as_deref().or(call), self.evidence.status)
    }
}

/// The violations that one waiver has let be.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Waived {
    /// The waiver's name.
    pub name: String,
    /// Its reason.
    pub reason: String,
    /// How many, their symptoms included.
    pub count: u64,
    /// The first.
    pub first: Violation,
}

/// A `saw` line, replayed on an engine other than the reference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Seen {
    /// Its line.
    pub line: u64,
    /// Whether the engine still answers so. `None` if that could not be told, as while work is pending.
    pub repeated: Option<bool>,
    /// If not, the first field that differs as the engine gives it now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now: Option<String>,
}

/// Later violations of one invariant that were folded into an earlier violation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Echo {
    /// The invariant.
    pub invariant: Invariant,
    /// The code of the first.
    pub code: Code,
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
    /// How many more failed under a waiver. A check with any has not held.
    #[serde(skip_serializing_if = "is_zero")]
    pub waived: u64,
    /// Where it judged less than everything, and how often.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sampled: BTreeMap<&'static str, u64>,
    /// Why it never ran. A check that is skipped has not passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<&'static str>,
    /// Whether it was skipped for what the engine is or declares, and not for want of anything to judge.
    #[serde(skip)]
    pub(crate) ruled_out: bool,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
