//! Saving a layer and going on from the bytes, at a cost that follows what has changed.
//!
//! A small layer is saved and loaded whole, and so is a large one once it has had about half its size in changes. In between,
//! only the edits and bases since the last time are saved. They are taken back, and applied again from their bytes.

use std::collections::BTreeSet;

use super::{DiffLayer, LoadError, values::TILES};
use crate::space::{Chunk, Region};

/// A layer of up to so many tiles, counting each once more for every edit on it, is always reopened whole.
pub(crate) const ALWAYS_WHOLE: u128 = 1024;

/// What a layer has been through.
#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    /// The tiles of each active edit, added up.
    stamps: u128,
    /// The same of every edit and base since the layer was last reopened whole.
    since_whole: u128,
    /// The first edit, and the tiles of the bases, since it was last reopened in any way.
    first_edit: usize,
    bases: BTreeSet<Chunk>,
}

impl Changes {
    pub(super) fn edit(&mut self, reach: Region) {
        self.stamps += TILES.count(reach);
        self.since_whole += TILES.count(reach);
    }

    pub(super) fn undo(&mut self, number: usize, reach: Region) {
        self.stamps -= TILES.count(reach);
        self.first_edit = self.first_edit.min(number);
    }

    pub(super) fn clear(&mut self) {
        (self.stamps, self.first_edit) = (0, 0);
    }

    pub(super) fn base(&mut self, region: Region) {
        self.since_whole += TILES.count(region);
        self.bases.extend(TILES.chunks(region));
    }
}

impl DiffLayer {
    pub(super) fn save_and_load(&mut self) -> Result<(), LoadError> {
        let Changes { stamps, mut since_whole, first_edit, .. } = self.changes;
        if stamps + self.tiles.len() as u128 <= ALWAYS_WHOLE.max(2 * since_whole) {
            *self = DiffLayer::load(&self.save())?;
            since_whole = 0;
        } else {
            let bytes = self.save_part(first_edit, &self.changes.bases);
            while self.history.len() > first_edit {
                self.undo();
            }
            self.load_part(&bytes)?;
        }
        self.changes =
            Changes { stamps, since_whole, first_edit: self.history.len(), bases: BTreeSet::new() };
        Ok(())
    }
}
