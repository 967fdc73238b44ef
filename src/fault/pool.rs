//! Wrong pools, on a simple one: each mesh is one run of bytes in a group with a free list.

use std::{collections::BTreeMap, ops::Range};

use crate::{
    pipeline::pool::{from_arrays, to_arrays},
    space::cast,
    stage::{Channels, Engine, Handle, Mesh, Optional, Pool, PoolError, Span, Upload, Usage},
};

bugs! {
    LeaksOldMesh "pool-leaks-old-mesh" "the memory of a mesh that was drawn is never freed";
    DrawsEarly "pool-draws-early" "a mesh is drawn as soon as its upload begins";
    LeaksGroup "pool-leaks-group" "a load that fails because the mesh is too big leaks its new group";
    FreeOverlaps "pool-free-overlaps" "a freed span is rounded up, and overlaps its neighbour";
    DropsMaterials "pool-drops-materials" "the vertex format has no room for a material";
}

const GROUP_BYTES: usize = 32 << 10;

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_pool(move |_| FreeLists {
        bug,
        groups: BTreeMap::new(),
        meshes: BTreeMap::new(),
        unsent: BTreeMap::new(),
        names: 0,
    })
}

struct Group {
    bytes: Vec<u8>,
    free: Vec<Range<usize>>,
    used: usize,
}

impl Group {
    fn allocate(&mut self, len: usize) -> Option<usize> {
        let free = self.free.iter_mut().find(|free| free.len() >= len)?;
        free.start += len;
        self.used += len;
        Some(free.start - len)
    }
}

struct Placed {
    group: u64,
    offset: usize,
    arrays: [usize; 3],
    /// What else its vertices have, which is kept beside the buffers.
    material: Vec<u16>,
    attributes: Channels,
}

impl Placed {
    fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.arrays.iter().sum::<usize>()
    }
}

struct FreeLists {
    bug: Bug,
    groups: BTreeMap<u64, Group>,
    meshes: BTreeMap<Handle, Placed>,
    /// Each mesh's bytes, and how many have gone.
    unsent: BTreeMap<Handle, (Vec<u8>, usize)>,
    names: u64,
}

impl FreeLists {
    fn name(&mut self) -> u64 {
        self.names += 1;
        self.names
    }

    fn in_new_group(&mut self, size: usize, len: usize) -> Option<(u64, usize)> {
        let name = self.name();
        let mut group = Group { bytes: vec![0; size], free: std::iter::once(0..size).collect(), used: 0 };
        let offset = group.allocate(len);
        if offset.is_some() || self.bug == Bug::LeaksGroup {
            self.groups.insert(name, group);
        }
        Some((name, offset?))
    }
}

impl Pool for FreeLists {
    fn load(&mut self, mesh: &Mesh) -> Result<Handle, PoolError> {
        let arrays = to_arrays(mesh);
        let len = arrays.iter().map(|array| array.len()).sum();
        let found = self.groups.iter_mut().find_map(|(name, group)| Some((*name, group.allocate(len)?)));
        // A mesh that is too big for an ordinary group gets one of its own.
        let (group, offset) = found
            .or_else(|| self.in_new_group(GROUP_BYTES, len))
            .or_else(|| self.in_new_group(len, len))
            .ok_or(PoolError::TooBig)?;
        let handle = Handle(self.name());
        let material = if self.bug == Bug::DropsMaterials { Vec::new() } else { mesh.material.clone() };
        let attributes = mesh.attributes.clone();
        self.meshes
            .insert(handle, Placed { group, offset, arrays: arrays.map(<[u8]>::len), material, attributes });
        self.unsent.insert(handle, (arrays.concat(), 0));
        Ok(handle)
    }

    fn upload(&mut self, budget: u64) -> Upload {
        let (mut upload, budget) = (Upload::default(), budget.max(1));
        while let Some(mut first) = self.unsent.first_entry().filter(|_| upload.bytes < budget) {
            let (handle, placed, (bytes, sent)) = (*first.key(), &self.meshes[first.key()], first.get_mut());
            let piece = &bytes[*sent..][..(bytes.len() - *sent).min(cast::index(budget - upload.bytes))];
            if let Some(group) = self.groups.get_mut(&placed.group) {
                group.bytes[placed.offset + *sent..][..piece.len()].copy_from_slice(piece);
            }
            let (begins, ends) = (*sent == 0, *sent + piece.len() == bytes.len());
            *sent += piece.len();
            upload.bytes += piece.len() as u64;
            let shows = if self.bug == Bug::DrawsEarly { begins } else { ends };
            if shows {
                upload.arrived.push(handle);
            }
            if ends {
                first.remove();
            }
        }
        upload
    }

    fn free(&mut self, handle: Handle) -> Result<(), PoolError> {
        let placed = self.meshes.remove(&handle).ok_or(PoolError::InvalidHandle)?;
        let was_drawn = self.unsent.remove(&handle).is_none();
        let Some(group) =
            self.groups.get_mut(&placed.group).filter(|_| !(was_drawn && self.bug == Bug::LeaksOldMesh))
        else {
            return Ok(());
        };
        let mut range = placed.range();
        group.used -= range.len();
        if self.bug == Bug::FreeOverlaps {
            range.end = range.end.next_multiple_of(4096).min(group.bytes.len());
        }
        group.free.insert(0, range);
        if group.used == 0 {
            self.groups.remove(&placed.group);
        }
        Ok(())
    }

    fn spans(&mut self, handle: Handle) -> Optional<Vec<Span>> {
        let span = |placed: &Placed| Span {
            group: placed.group,
            buffer: 0,
            offset: placed.offset as u64,
            len: placed.range().len() as u64,
        };
        Ok(self.meshes.get(&handle).map(span).into_iter().collect())
    }

    fn read(&mut self, handle: Handle) -> Optional<Mesh> {
        let read = |placed: &Placed| {
            let mut rest = &self.groups[&placed.group].bytes[placed.range()];
            let mesh = from_arrays(placed.arrays.map(|len| rest.split_off(..len).unwrap_or_default()));
            Mesh { material: placed.material.clone(), attributes: placed.attributes.clone(), ..mesh }
        };
        Ok(self.meshes.get(&handle).map(read).unwrap_or_default())
    }

    fn usage(&mut self) -> Optional<Usage> {
        Ok(Usage {
            groups: self.groups.len() as u64,
            bytes: self.groups.values().map(|group| group.used as u64).sum(),
        })
    }
}
