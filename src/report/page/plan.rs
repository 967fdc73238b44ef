//! Which steps of a replay a page keeps.

use crate::{
    check::{Code, Place, Violation},
    log::{Op, Record},
    replay::{GapKind, Report},
    space::{Cell, Chunk, Grid},
    stage::Stage,
};

/// A log with up to this many operations keeps them all.
const ALL_OPS: u64 = 2000;
/// A longer log keeps about this many, evenly spaced, and those near its targets.
const SPACED_OPS: u64 = 500;
/// The operations that are kept on each side of a target, and on each side of all targets together.
const NEAR: u64 = 60;
const ALL_NEAR: u64 = 600;

/// A moment that the reader will want to see: a violation, or the end of the log.
#[derive(Default)]
pub(super) struct Target {
    ordinal: u64,
    pub frame: Option<u64>,
    /// The middle of its place.
    pub cell: Option<Cell>,
    /// Whether `cell` is a sample to slice through.
    pub is_sample: bool,
    /// The chunks that it names.
    pub chunks: Vec<Chunk>,
    pub is_in_pool: bool,
    /// The chunk whose mesh the pool placed on top of another.
    pub misplaced: Option<Chunk>,
}

/// An operation's ordinal counts from 1. Remarks have none, and the settle that ends every log has one.
pub(super) struct Plan {
    /// The line of each operation.
    lines: Vec<u64>,
    stride: u64,
    near: u64,
    pub targets: Vec<Target>,
    /// Normals make a page larger, so they are kept only if a violation is about them.
    pub has_normals: bool,
}

/// Each record with the ordinal of its operation. A remark has that of the operation above it.
pub(super) fn ordinals(log: &[Record]) -> impl Iterator<Item = (u64, &Record)> {
    let mut ordinal = 0;
    log.iter().enumerate().map(move |(at, record)| {
        // An engine runs either a `tool` or the `write` after it.
        let is_result = matches!(record.op, Op::Write(_)) && at > 0 && matches!(log[at - 1].op, Op::Tool(_));
        ordinal += u64::from(!record.op.is_remark() && !is_result);
        (ordinal, record)
    })
}

impl Plan {
    pub(super) fn new(log: &[Record], report: &Report, grid: Grid) -> Self {
        let mut lines = Vec::new();
        for (ordinal, record) in ordinals(log) {
            if ordinal > lines.len() as u64 {
                lines.push(record.line);
            }
        }
        let count = lines.len() as u64;
        let stride = if count <= ALL_OPS { 1 } else { count.div_ceil(SPACED_OPS) };
        let has_normals = report.violations.iter().any(|found| {
            use Code::*;
            matches!(
                found.code,
                MarkingNormals | SeamsNormal | SeamsNormalSide | SeamsNormalLength | FacesNormal
            )
        });
        let mut plan = Self { lines, stride, near: NEAR, targets: Vec::new(), has_normals };
        plan.targets = report.violations.iter().map(|found| plan.target_of(found, grid)).collect();
        if plan.targets.is_empty() || report.gaps.iter().any(|gap| gap.kind == GapKind::Until) {
            plan.targets.push(Target { ordinal: count, ..Target::default() });
        }
        plan.near = (ALL_NEAR / plan.targets.len() as u64).clamp(2, NEAR);
        plan
    }

    fn target_of(&self, found: &Violation, grid: Grid) -> Target {
        let own_chunk = if let Place::Chunk(chunk) = found.place { Some(chunk) } else { None };
        Target {
            ordinal: self.ordinal_of(found.line),
            frame: Some(found.frame),
            cell: found.place.point(grid).and_then(|point| point.cell()).filter(|cell| cell.in_world()),
            is_sample: matches!(found.place, Place::Cell(_)),
            chunks: own_chunk.into_iter().chain(found.evidence.chunk).collect(),
            is_in_pool: found.stage == Stage::Pool,
            misplaced: own_chunk.filter(|_| found.code == Code::PoolOverlap),
        }
    }

    /// The ordinal of the last operation on a line or above it.
    pub(super) fn ordinal_of(&self, line: u64) -> u64 {
        self.lines.partition_point(|own| *own <= line) as u64
    }

    /// Whether an operation is one that the replay adds after the log's last.
    pub(super) fn is_implied(&self, ordinal: u64) -> bool {
        ordinal > self.lines.len() as u64
    }

    /// The nearest target, and how many operations away it is.
    pub(super) fn nearest(&self, ordinal: u64) -> (&Target, u64) {
        // The last line's violation may lie in the settle after it.
        let ordinal = ordinal.min(self.lines.len() as u64);
        let distances = self.targets.iter().map(|target| (target, target.ordinal.abs_diff(ordinal)));
        distances.min_by_key(|(_, distance)| *distance).expect("a plan has a target")
    }

    pub(super) fn keeps(&self, ordinal: u64) -> bool {
        ordinal == 1
            || ordinal.is_multiple_of(self.stride)
            || ordinal >= self.lines.len() as u64
            || self.nearest(ordinal).1 <= self.near
    }
}
