//! How much a layer has changed, which decides how it is reopened.

use std::collections::BTreeSet;

use super::values::TILES;
use crate::space::{Chunk, Region};

/// What a layer has been through.
#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    /// The tiles of each active edit, added up.
    pub stamps: u128,
    /// The first edit, and the tiles of the bases, since it was last reopened.
    pub first_edit: usize,
    pub bases: BTreeSet<Chunk>,
}

impl Changes {
    pub(super) fn edit(&mut self, reach: Region) {
        self.stamps += TILES.count(reach);
    }

    pub(super) fn undo(&mut self, number: usize, reach: Region) {
        self.stamps -= TILES.count(reach);
        self.first_edit = self.first_edit.min(number);
    }

    pub(super) fn clear(&mut self) {
        (self.stamps, self.first_edit) = (0, 0);
    }

    pub(super) fn base(&mut self, region: Region) {
        self.bases.extend(TILES.chunks(region));
    }
}
