//! offset-allocator as the pool. It deals in offsets alone, so no bytes are kept.

use std::collections::{BTreeMap, VecDeque};

use offset_allocator::{Allocation, Allocator, NodeIndex, ext::min_allocator_size};
use redig::stage::{Engine, Handle, Mesh, Optional, Pool, PoolError, Span, Upload, Usage};

/// Small, so that a short log fills and fragments a group.
const GROUP_BYTES: u32 = 1 << 18;

/// The crate's defaults.
pub(super) fn engine() -> Engine {
    Engine::reference().with_pool(|_| Offsets::<u32>::new(Allocator::new))
}

/// Both of its ways to save memory: 16-bit nodes, and few of them.
pub(super) fn small_engine() -> Engine {
    Engine::reference().with_pool(|_| Offsets::<u16>::new(|size| Allocator::with_max_allocs(size, 32)))
}

struct Offsets<N: NodeIndex> {
    make: fn(u32) -> Allocator<N>,
    /// Each with its size. An emptied one is kept, so that its blocks have to merge again.
    groups: Vec<(Allocator<N>, u32)>,
    meshes: BTreeMap<Handle, (usize, Allocation<N>)>,
    /// With the bytes that each has left.
    uploads: VecDeque<(Handle, u64)>,
    issued: u64,
}

impl<N: NodeIndex> Offsets<N> {
    fn new(make: fn(u32) -> Allocator<N>) -> Self {
        Self { make, groups: Vec::new(), meshes: BTreeMap::new(), uploads: VecDeque::new(), issued: 0 }
    }

    fn allocate(&mut self, bytes: u32) -> Option<(usize, Allocation<N>)> {
        let mut groups = self.groups.iter_mut().enumerate();
        groups.find_map(|(group, (allocator, _))| Some((group, allocator.allocate(bytes)?)))
    }
}

impl<N: NodeIndex> Pool for Offsets<N> {
    fn load(&mut self, mesh: &Mesh) -> Result<Handle, PoolError> {
        let bytes = mesh.bytes().try_into().map_err(|_| PoolError::TooBig)?;
        let room = self.allocate(bytes).or_else(|| {
            let size = min_allocator_size(bytes).max(GROUP_BYTES);
            self.groups.push(((self.make)(size), size));
            self.allocate(bytes)
        });
        let handle = Handle(self.issued);
        self.meshes.insert(handle, room.ok_or(PoolError::NoRoom)?);
        self.uploads.push_back((handle, mesh.bytes()));
        self.issued += 1;
        Ok(handle)
    }

    fn upload(&mut self, budget: u64) -> Upload {
        let (mut upload, budget) = (Upload::default(), budget.max(1));
        while let Some((handle, left)) = self.uploads.pop_front() {
            let moved = left.min(budget - upload.bytes);
            upload.bytes += moved;
            if moved < left {
                self.uploads.push_front((handle, left - moved));
                break;
            }
            upload.arrived.push(handle);
        }
        upload
    }

    fn free(&mut self, handle: Handle) -> Result<(), PoolError> {
        let (group, allocation) = self.meshes.remove(&handle).ok_or(PoolError::InvalidHandle)?;
        self.groups[group].0.free(allocation);
        self.uploads.retain(|(other, _)| *other != handle);
        Ok(())
    }

    fn spans(&mut self, handle: Handle) -> Optional<Vec<Span>> {
        let span = |&(group, allocation): &(usize, Allocation<N>)| Span {
            group: group as u64,
            buffer: 0,
            offset: allocation.offset.to_usize() as u64,
            len: self.groups[group].0.allocation_size(allocation).into(),
        };
        Ok(self.meshes.get(&handle).map(span).into_iter().collect())
    }

    fn usage(&mut self) -> Optional<Usage> {
        let used =
            self.groups.iter().map(|(allocator, size)| size - allocator.storage_report().total_free_space);
        let used = used.filter(|bytes| *bytes > 0).map(u64::from);
        Ok(Usage::new(used.clone().count() as u64, used.sum()))
    }
}
