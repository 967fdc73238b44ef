//! The active edits, each known by its number from the oldest.

use super::brush::{Action, PlacedEdit};
use crate::log::{AnyEdit, Edit};

/// A `write` is no [`Edit`], so those are kept apart.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    edits: Vec<Edit>,
    /// Each with its number.
    writes: Vec<(usize, PlacedEdit)>,
    write_bytes: usize,
}

fn bytes(write: &PlacedEdit) -> usize {
    let Action::Write(samples) = &write.action else { return 0 };
    size_of::<PlacedEdit>() + samples.list_bytes()
}

impl History {
    pub(super) fn len(&self) -> usize {
        self.edits.len() + self.writes.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.edits[..]) + self.write_bytes
    }

    /// All but the writes.
    pub(super) fn edits(&self) -> &[Edit] {
        &self.edits
    }

    pub(super) fn push(&mut self, edit: AnyEdit<'_>, placed: PlacedEdit) {
        match edit {
            AnyEdit::Plain(edit) => self.edits.push(edit),
            AnyEdit::Write(_) => {
                self.write_bytes += bytes(&placed);
                self.writes.push((self.len(), placed));
            }
        }
    }

    pub(super) fn pop(&mut self) {
        let len = self.len();
        match self.writes.pop_if(|(number, _)| *number + 1 == len) {
            Some((_, write)) => self.write_bytes -= bytes(&write),
            None => _ = self.edits.pop(),
        }
    }

    /// The edit that has a number, or else the write.
    pub(super) fn find(&self, number: usize) -> Result<&Edit, &PlacedEdit> {
        match self.writes.binary_search_by_key(&number, |(number, _)| *number) {
            Ok(at) => Err(&self.writes[at].1),
            Err(earlier_writes) => Ok(&self.edits[number - earlier_writes]),
        }
    }

    pub(super) fn get(&self, number: usize) -> AnyEdit<'_> {
        match self.find(number).map_err(|write| &write.action) {
            Ok(edit) => AnyEdit::Plain(*edit),
            Err(Action::Write(samples)) => AnyEdit::Write(samples),
            Err(Action::Brush(..) | Action::Blocks { .. }) => unreachable!("only writes are kept placed"),
        }
    }

    pub(super) fn placed(&self, number: usize) -> PlacedEdit {
        match self.find(number) {
            Ok(edit) => PlacedEdit::new(*edit).expect("an active edit was legal"),
            Err(write) => write.clone(),
        }
    }
}
