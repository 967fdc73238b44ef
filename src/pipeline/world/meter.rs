//! The count of work: what each thing costs, and how operations earn it back.

use super::LimitError;
use crate::{admit, log::Op, pipeline::diff::TILES};

/// Each operation earns back one part in so many of the limit.
const EARNED_SHARE: u64 = 1000;

/// What other work costs, in the time that one sample of a chunk takes to mesh.
pub(super) mod cost {
    /// Edited samples are read twice, changed, and compared.
    pub const EDITED_TILE: u64 = 4 * 512;
    pub const STAMP: u64 = 512;
    pub const SMALLEST_JOB: u64 = 2048;
    pub const LISTED: u64 = 64;
    pub const FRAME: u64 = 256;
    pub const INDEX: u64 = 2;
    pub const HEX: u64 = 1024;
    /// So many are tested against a ray in that time.
    pub const SCANNED_INDICES: usize = 4;
}

pub(super) struct Meter {
    most: u64,
    /// What operations have yet to earn back.
    worked: u64,
}

impl Meter {
    pub(super) fn new(most: u64) -> Self {
        Self { most, worked: 0 }
    }

    /// What each operation brings.
    pub(super) fn earn(&mut self) {
        self.worked = self.worked.saturating_sub(self.most / EARNED_SHARE);
    }

    pub(super) fn charge(&mut self, count: usize, each: u64) {
        self.worked = self.worked.saturating_add(each.saturating_mul(count as u64));
    }

    /// Fails if the work that has been charged, and `more`, pass the limit.
    pub(super) fn afford(&self, more: u128) -> Result<(), LimitError> {
        let affords = u128::from(self.worked) + more <= u128::from(self.most);
        if affords { Ok(()) } else { Err(LimitError::Work(self.most)) }
    }
}

/// The least work that a series of operations can be charged, known without running them.
pub(crate) struct Forecast {
    meter: Meter,
    limited: bool,
}

impl Forecast {
    pub(crate) fn new(most: u64) -> Self {
        Self { meter: Meter::new(most), limited: false }
    }

    pub(crate) fn take(&mut self, op: &Op) -> Result<(), LimitError> {
        // What `limits` refuses costs nothing, and which edits those are is not known here.
        self.limited |= matches!(op, Op::Limits(_));
        let bounds = (op.is_edit() && !self.limited).then(|| admit::bounds(op)).flatten();
        let tiles = bounds.map_or(0, |bounds| TILES.count(bounds));
        self.meter.earn();
        self.meter.charge(crate::space::cast::index(tiles), cost::EDITED_TILE);
        self.meter.afford(0)
    }
}
