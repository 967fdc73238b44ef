//! The heights of the drawn surface that hex picks have asked for, each kept until a mesh near it changes.

use rustc_hash::FxHashMap;

use crate::space::{Chunk, Coord};

/// The height, if there is a surface, and the indices of the meshes that it was sought in.
pub(super) type Top = (Option<Coord>, usize);

#[derive(Default)]
pub(super) struct Tops {
    /// By the x and z of a chunk, and then of a point in it.
    columns: FxHashMap<[i64; 2], FxHashMap<[Coord; 2], Top>>,
    count: usize,
}

impl Tops {
    pub(super) fn get(&self, Chunk([x, _, z]): Chunk, point: [Coord; 2]) -> Option<Top> {
        self.columns.get(&[x, z])?.get(&point).copied()
    }

    /// For a point that it lacks. It starts afresh once it holds `most`.
    pub(super) fn insert(&mut self, Chunk([x, _, z]): Chunk, point: [Coord; 2], top: Top, most: usize) {
        if self.count >= most {
            *self = Self::default();
        }
        self.columns.entry([x, z]).or_default().insert(point, top);
        self.count += 1;
    }

    /// A point on a border lies under the chunks on both sides, so the columns around go too.
    pub(super) fn forget_near(&mut self, Chunk([x, _, z]): Chunk) {
        if self.count == 0 {
            return;
        }
        for x in x.saturating_sub(1)..=x.saturating_add(1) {
            for z in z.saturating_sub(1)..=z.saturating_add(1) {
                self.count -= self.columns.remove(&[x, z]).map_or(0, |column| column.len());
            }
        }
    }
}
