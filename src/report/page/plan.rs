//! Which steps of a replay a page keeps.

use crate::{
    check::{Place, Violation},
    log::Record,
    space::Cell,
};

/// A log with more operations keeps about this many, and those near its violation.
const MAX_OPS: u64 = 400;
const NEAR: u64 = 60;

/// Operations are counted from 1, without remarks, and with the settle that ends every log.
pub(super) struct Plan {
    stride: u64,
    last: u64,
    /// The operation and the frame at which the page opens.
    pub opening: (u64, Option<u64>),
    /// Where it looks then, and whether that is a sample to slice through.
    pub cell: Option<Cell>,
    pub slices: bool,
}

impl Plan {
    pub(super) fn new(log: &[Record], first: Option<&Violation>, cell: Option<Cell>) -> Self {
        let up_to = |line: u64| {
            log.iter().filter(|record| record.line <= line && !record.op.is_remark()).count() as u64
        };
        let last = up_to(u64::MAX) + 1;
        let opening = first.map_or((last, None), |first| (up_to(first.line), Some(first.frame)));
        let slices = first.is_some_and(|first| matches!(first.place, Place::Cell(_)));
        Self { stride: last.div_ceil(MAX_OPS), last, opening, cell, slices }
    }

    pub(super) fn distance(&self, ordinal: u64) -> u64 {
        // The last line's violation may lie in the settle after it.
        self.opening.0.min(self.last - 1).abs_diff(ordinal.min(self.last - 1))
    }

    pub(super) fn keeps(&self, ordinal: u64) -> bool {
        ordinal == 1
            || ordinal.is_multiple_of(self.stride)
            || ordinal >= self.last
            || self.distance(ordinal) <= NEAR
    }
}
