//! The set of dirty chunks, drained nearest first.

use super::nearest::Nearest;
use crate::{
    space::{Cell, Chunk, Grid, Position},
    stage::Queue,
};

/// What a drain did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drained {
    /// How many chunks went to the mesher.
    pub meshed: usize,
    /// How many still wait.
    pub remaining: usize,
}

/// Chunks that need a new mesh.
///
/// ```
/// use redig::{pipeline::drain::DirtySet, space::{Cell, Chunk, Grid}};
///
/// let mut dirty = DirtySet::new(Grid::new(16).unwrap());
/// dirty.extend([0, 1, 2].map(|x| Chunk([x, 0, 0])));
///
/// let mut origins = Vec::new();
/// let drained = dirty.drain([40, 8, 8].into(), |_, origin| origins.push(origin), |meshed| meshed < 2);
/// assert_eq!(origins, [Cell([32, 0, 0]), Cell([16, 0, 0])]);
/// assert_eq!((drained.meshed, drained.remaining), (2, 1));
/// ```
#[derive(Clone, Debug)]
pub struct DirtySet {
    grid: Grid,
    chunks: Nearest,
}

impl DirtySet {
    /// An empty set of chunks of that size.
    pub fn new(grid: Grid) -> Self {
        Self { grid, chunks: Nearest::default() }
    }

    /// Adds a chunk, and says whether it is new.
    pub fn insert(&mut self, chunk: Chunk) -> bool {
        self.chunks.insert(chunk)
    }

    /// Drops a chunk, and says whether it was there.
    pub fn discard(&mut self, chunk: Chunk) -> bool {
        self.chunks.remove(chunk)
    }

    /// How many chunks wait.
    pub fn len(&self) -> usize {
        self.chunks.len()
    }

    /// Whether none does.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Hands `mesh` each chunk with its origin, nearest to `camera` first and ties by coordinate, while
    /// `go_on` says so. That is asked after each chunk, with the count so far, so one is always meshed.
    ///
    /// A chunk leaves the set only once `mesh` has returned: a panic there loses nothing.
    pub fn drain(
        &mut self,
        camera: Position,
        mut mesh: impl FnMut(Chunk, Cell),
        mut go_on: impl FnMut(usize) -> bool,
    ) -> Drained {
        let mut meshed = 0;
        while self.chunks.take(self.grid, camera, |chunk| mesh(chunk, self.grid.origin(chunk))) {
            meshed += 1;
            if !go_on(meshed) {
                break;
            }
        }
        Drained { meshed, remaining: self.len() }
    }
}

impl Extend<Chunk> for DirtySet {
    fn extend<I: IntoIterator<Item = Chunk>>(&mut self, chunks: I) {
        for chunk in chunks {
            self.insert(chunk);
        }
    }
}

impl Queue for DirtySet {
    fn push(&mut self, chunks: &[Chunk]) {
        self.extend(chunks.iter().copied());
    }

    fn remove(&mut self, chunks: &[Chunk]) {
        for chunk in chunks {
            self.discard(*chunk);
        }
    }

    fn take(&mut self, camera: Position, budget: u64) -> Vec<Chunk> {
        let mut taken = Vec::new();
        self.drain(camera, |chunk, _| taken.push(chunk), |meshed| (meshed as u64) < budget);
        taken
    }

    fn waiting(&mut self) -> usize {
        self.len()
    }
}
