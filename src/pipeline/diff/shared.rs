//! A diff layer for one writer and many readers. `tests/model_check.rs` builds this very file against loom.

use std::sync::{PoisonError, atomic::Ordering};

use super::{
    Base, Chunk, DiffLayer, Edit, Limits, Refusal, Snapshot,
    sync::{AtomicU64, RwLock},
};

/// A [`DiffLayer`] behind a lock that workers hold only while they take a [`Snapshot`].
///
/// ```
/// use redig::{log::Sphere, pipeline::{diff::{DiffLayer, SharedDiff}, mesher::MarchingCubes}, space::Chunk};
/// use redig::stage::{Mesher, Setup};
///
/// let shared = SharedDiff::new(DiffLayer::new(&Setup::default()));
/// let flat = shared.snapshot(Chunk([0, 0, 0]));
/// let worker = std::thread::spawn(move || MarchingCubes::default().mesh(Chunk([0, 0, 0]), &flat.samples()));
/// shared.apply(Sphere::new([8, 0, 8]))?;
///
/// assert!(shared.has_edits());
/// assert!(worker.join().unwrap().positions.iter().all(|position| position[1] == 0.5));
/// # Ok::<(), redig::log::Refusal>(())
/// ```
#[derive(Debug)]
pub struct SharedDiff {
    layer: RwLock<DiffLayer>,
    /// The version, then one bit for "has edits". One word, so that the two are never seen out of step.
    summary: AtomicU64,
}

fn summary(layer: &DiffLayer) -> u64 {
    layer.version() << 1 | u64::from(layer.spent().edits > 0)
}

impl SharedDiff {
    /// Shares a layer.
    pub fn new(layer: DiffLayer) -> Self {
        Self { summary: AtomicU64::new(summary(&layer)), layer: RwLock::new(layer) }
    }

    /// Whether any edit is active. It takes no lock.
    pub fn has_edits(&self) -> bool {
        self.summary.load(Ordering::Acquire) & 1 == 1
    }

    /// The layer's version, which only grows. It takes no lock. It is never below the version of a snapshot
    /// taken earlier, nor above that of one taken later.
    pub fn version(&self) -> u64 {
        self.summary.load(Ordering::Acquire) >> 1
    }

    /// See [`DiffLayer::snapshot`].
    pub fn snapshot(&self, chunk: Chunk) -> Snapshot {
        self.read(|layer| layer.snapshot(chunk))
    }

    /// Runs any query, or saves the layer, under the read lock.
    pub fn read<R>(&self, query: impl FnOnce(&DiffLayer) -> R) -> R {
        query(&self.layer.read().unwrap_or_else(PoisonError::into_inner))
    }

    fn change<R>(&self, change: impl FnOnce(&mut DiffLayer) -> R) -> R {
        let mut layer = self.layer.write().unwrap_or_else(PoisonError::into_inner);
        let result = change(&mut layer);
        // Under the lock, or a reader could hold a snapshot newer than `version`.
        self.summary.store(summary(&layer), Ordering::Release);
        result
    }

    /// See [`DiffLayer::apply`].
    pub fn apply(&self, edit: impl Into<Edit>) -> Result<Vec<Chunk>, Refusal> {
        let edit = edit.into();
        self.change(|layer| layer.apply(edit))
    }

    /// See [`DiffLayer::write`].
    pub fn write(&self, samples: &Base) -> Result<Vec<Chunk>, Refusal> {
        self.change(|layer| layer.write(samples))
    }

    /// See [`DiffLayer::undo`].
    pub fn undo(&self) -> Option<Vec<Chunk>> {
        self.change(DiffLayer::undo)
    }

    /// See [`DiffLayer::clear`].
    pub fn clear(&self) -> Vec<Chunk> {
        self.change(DiffLayer::clear)
    }

    /// See [`DiffLayer::set_base`].
    pub fn set_base(&self, base: &Base) -> Result<Vec<Chunk>, Refusal> {
        self.change(|layer| layer.set_base(base))
    }

    /// See [`DiffLayer::set_limits`].
    pub fn set_limits(&self, limits: Limits) -> Result<(), Refusal> {
        self.change(|layer| layer.set_limits(limits))
    }
}
