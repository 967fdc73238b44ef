//! Saving a layer and going on from the bytes, at a cost that follows what has changed.
//!
//! A small layer is saved and loaded whole. Of a large one, only the edits and bases since the last time are saved. They
//! are taken back, and applied again from their bytes.

use std::collections::BTreeSet;

use super::{DiffLayer, LoadError, changes::Changes};

/// A layer of up to so many tiles, counting each once more for every edit on it, is reopened whole.
pub(crate) const MOST_WHOLE: u128 = 1024;

impl DiffLayer {
    pub(super) fn save_and_load(&mut self) -> Result<(), LoadError> {
        let Changes { stamps, first_edit, .. } = self.changes;
        if stamps + self.tiles.len() as u128 <= MOST_WHOLE {
            *self = DiffLayer::load(&self.save())?;
        } else {
            let bytes = self.save_part(first_edit, &self.changes.bases);
            while self.history.len() > first_edit {
                self.undo();
            }
            self.load_part(&bytes)?;
        }
        self.changes = Changes { stamps, first_edit: self.history.len(), bases: BTreeSet::new() };
        Ok(())
    }
}
