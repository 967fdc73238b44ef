//! Which edits reach which chunks.

use std::collections::{BTreeMap, btree_map::Entry};

use crate::space::Chunk;

#[derive(Clone, Debug, Default)]
pub(super) struct ChunkIndex {
    edits: BTreeMap<Chunk, Vec<usize>>,
    entries: usize,
}

impl ChunkIndex {
    pub(super) fn push(&mut self, edit: usize, chunks: &[Chunk]) {
        chunks.iter().for_each(|chunk| self.edits.entry(*chunk).or_default().push(edit));
        self.entries += chunks.len();
    }

    /// Forgets the newest edit, which reached `chunks`.
    pub(super) fn pop(&mut self, chunks: &[Chunk]) {
        for chunk in chunks {
            if let Entry::Occupied(mut edits) = self.edits.entry(*chunk) {
                edits.get_mut().pop();
                if edits.get().is_empty() {
                    edits.remove();
                }
            }
        }
        self.entries -= chunks.len();
    }

    pub(super) fn edits(&self, chunk: Chunk) -> &[usize] {
        self.edits.get(&chunk).map_or(&[], Vec::as_slice)
    }

    pub(super) fn chunks(&self) -> impl ExactSizeIterator<Item = Chunk> {
        self.edits.keys().copied()
    }

    pub(super) fn bytes(&self) -> usize {
        self.edits.len() * 128 + self.entries * size_of::<usize>()
    }

    /// Leaps from one edited chunk to the next place that is in range, so the range's size costs nothing.
    pub(super) fn any_in(&self, Chunk(min): Chunk, Chunk(max): Chunk) -> bool {
        let mut from = min;
        while let Some((&Chunk(found), _)) = self.edits.range(Chunk(from)..).next() {
            let Some(axis) = (0..3).find(|&axis| !(min[axis]..=max[axis]).contains(&found[axis])) else {
                return true;
            };
            from = min;
            if found[axis] < min[axis] {
                from[..axis].copy_from_slice(&found[..axis]);
            } else if let Some(carry) = (0..axis).rfind(|&earlier| found[earlier] < max[earlier]) {
                from[..=carry].copy_from_slice(&found[..=carry]);
                from[carry] += 1;
            } else {
                return false;
            }
        }
        false
    }
}
