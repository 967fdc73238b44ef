//! The pool itself.

use std::collections::{BTreeMap, VecDeque};

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::{
    Attribute, AttributeId, CopyCommand, Flush, INDEX_BUFFER, Indices, Layout, PoolSize,
    group::{Group, Need, Room},
};
use crate::{
    space::cast,
    stage::{Handle, PoolError, Span, Usage},
};

struct Entry {
    group: u64,
    /// The attributes in the caller's order, then the indices.
    ranges: Vec<Room>,
    index_width: usize,
    /// The arrays end to end, until all have arrived.
    unsent: Option<Vec<u8>>,
    sent: usize,
}

impl Entry {
    fn span(&self, (buffer, range): &Room) -> Span {
        Span { group: self.group, buffer: *buffer, offset: range.start as u64, len: range.len() as u64 }
    }
}

/// Meshes of any attributes, packed into fixed-size groups and uploaded through a fixed staging buffer.
pub struct MeshPool {
    size: PoolSize,
    layouts: BTreeMap<AttributeId, Layout>,
    /// Numbers are not reused, so a renderer never takes a new group for one that was released.
    groups: BTreeMap<u64, Group>,
    groups_made: u64,
    meshes: SlotMap<DefaultKey, Entry>,
    /// Oldest first, and perhaps some that were freed meanwhile.
    uploads: VecDeque<DefaultKey>,
    staging: Vec<u8>,
}

fn handle(key: DefaultKey) -> Handle {
    Handle(key.data().as_ffi())
}

fn key(mesh: Handle) -> Result<DefaultKey, PoolError> {
    Some(KeyData::from_ffi(mesh.0).into()).filter(|key| handle(*key) == mesh).ok_or(PoolError::InvalidHandle)
}

impl MeshPool {
    /// An empty pool. It allocates no group until a mesh needs one.
    pub fn new(size: PoolSize) -> Self {
        let (layouts, groups, meshes, uploads) = Default::default();
        Self { size, layouts, groups, groups_made: 0, meshes, uploads, staging: Vec::new() }
    }

    /// Makes an attribute known. The pool never looks inside its bytes.
    pub fn register(&mut self, id: AttributeId, layout: Layout) -> Result<(), PoolError> {
        if self.layouts.contains_key(&id) {
            return Err(PoolError::AttributeTaken);
        }
        self.layouts.insert(id, layout);
        Ok(())
    }

    /// Puts a mesh whole into the first group with room, else into a new one, and queues its upload. An
    /// attribute may appear twice. A failure leaves the pool as it was.
    pub fn load(&mut self, attributes: &[Attribute<'_>], indices: Indices<'_>) -> Result<Handle, PoolError> {
        let (index_bytes, index_width) = indices.bytes();
        let mut needs =
            attributes.iter().map(|attribute| self.need(attribute)).collect::<Result<Vec<_>, _>>()?;
        needs.push(Need { buffer: INDEX_BUFFER, len: index_bytes.len(), align: index_width });
        let (group, ranges) = self.allocate(&needs)?;
        let arrays: Vec<&[u8]> =
            attributes.iter().map(|attribute| attribute.bytes).chain([index_bytes]).collect();
        let key =
            self.meshes.insert(Entry { group, ranges, index_width, unsent: Some(arrays.concat()), sent: 0 });
        self.uploads.push_back(key);
        Ok(handle(key))
    }

    /// Has the buffers that are made from now on hold at least that many bytes.
    pub(super) fn widen(&mut self, bytes: usize) {
        self.size.buffer = self.size.buffer.max(bytes);
    }

    fn need(&self, &Attribute { id, layout, bytes }: &Attribute<'_>) -> Result<Need, PoolError> {
        if *self.layouts.get(&id).ok_or(PoolError::Unregistered)? != layout
            || bytes.len() % layout.stride != 0
        {
            return Err(PoolError::MismatchedLayout);
        }
        Ok(Need { buffer: id.0.into(), len: bytes.len(), align: layout.align })
    }

    fn allocate(&mut self, needs: &[Need]) -> Result<(u64, Vec<Room>), PoolError> {
        let size = self.size.buffer;
        if let Some(found) =
            self.groups.iter_mut().find_map(|(number, group)| Some((*number, group.allocate(needs, size)?)))
        {
            return Ok(found);
        }
        let mut group = Group::default();
        let ranges = group.allocate(needs, size).ok_or(PoolError::TooBig)?;
        if self.groups.len() >= self.size.groups {
            return Err(PoolError::NoRoom);
        }
        self.groups.insert(self.groups_made, group);
        self.groups_made += 1;
        Ok((self.groups_made - 1, ranges))
    }

    /// Gives back a mesh's room, and any buffer or group that this empties. Its upload stops.
    pub fn free(&mut self, mesh: Handle) -> Result<(), PoolError> {
        let entry = self.meshes.remove(key(mesh)?).ok_or(PoolError::InvalidHandle)?;
        if let Some(group) = self.groups.get_mut(&entry.group) {
            group.release(&entry.ranges);
            group.meshes -= 1;
            if group.meshes == 0 {
                self.groups.remove(&entry.group);
            }
        }
        Ok(())
    }

    /// Fills the staging buffer with at most `budget` waiting bytes, but at least one, and copies them to
    /// their buffers. The rest spills over to later calls, oldest mesh first.
    pub fn flush(&mut self, budget: u64) -> Flush {
        let capacity = cast::index(budget).min(self.size.staging).max(1);
        let mut flush = Flush::default();
        self.staging.clear();
        while let Some(&key) = self.uploads.front() {
            if let Some(entry) = self.meshes.get_mut(key) {
                let bytes = entry.unsent.as_deref().unwrap_or_default();
                let mut array_start = 0;
                for (buffer, range) in &entry.ranges {
                    let done = entry.sent.saturating_sub(array_start).min(range.len());
                    let piece = &bytes[array_start + done..]
                        [..(range.len() - done).min(capacity - self.staging.len())];
                    array_start += range.len();
                    if let Some(group) = self.groups.get_mut(&entry.group).filter(|_| !piece.is_empty()) {
                        let start = range.start + done;
                        let target = entry.span(&(*buffer, start..start + piece.len()));
                        flush.copies.push(CopyCommand { source: self.staging.len(), target });
                        self.staging.extend_from_slice(piece);
                        group.write(*buffer, start, piece);
                        entry.sent += piece.len();
                    }
                }
                if entry.sent < bytes.len() {
                    break;
                }
                entry.unsent = None;
                flush.arrived.push(handle(key));
            }
            self.uploads.pop_front();
        }
        flush
    }

    /// The bytes that the last [`flush`](Self::flush) staged, which its copies point into.
    pub fn staging(&self) -> &[u8] {
        &self.staging
    }

    fn entry(&self, mesh: Handle) -> Result<&Entry, PoolError> {
        self.meshes.get(key(mesh)?).ok_or(PoolError::InvalidHandle)
    }

    /// Whether all of a mesh has arrived.
    pub fn is_drawable(&self, mesh: Handle) -> Result<bool, PoolError> {
        Ok(self.entry(mesh)?.unsent.is_none())
    }

    /// Where the attribute that was given in place `slot` lies, provided that it is an `id`.
    pub fn attribute(&self, mesh: Handle, slot: usize, id: AttributeId) -> Result<Span, PoolError> {
        let entry = self.entry(mesh)?;
        let range = entry.ranges.get(slot).filter(|(buffer, _)| *buffer == u64::from(id.0));
        range.map(|range| entry.span(range)).ok_or(PoolError::MismatchedId)
    }

    /// Where a mesh's indices lie, and the bytes in each.
    pub fn indices(&self, mesh: Handle) -> Result<(Span, usize), PoolError> {
        let entry = self.entry(mesh)?;
        Ok((entry.span(&entry.ranges[entry.ranges.len() - 1]), entry.index_width))
    }

    /// What a span holds now, if its buffer exists and has been written that far.
    pub fn bytes(&self, span: Span) -> Option<&[u8]> {
        if span.len == 0 {
            return Some(&[]);
        }
        let buffer = self.groups.get(&span.group)?.bytes(span.buffer)?;
        buffer.get(cast::index(span.offset)..)?.get(..cast::index(span.len))
    }

    /// The group and buffer numbers that exist, ascending. A renderer keeps one GPU buffer for each.
    pub fn buffers(&self) -> impl Iterator<Item = (u64, u64)> {
        self.groups.iter().flat_map(|(number, group)| group.buffers().map(|buffer| (*number, buffer)))
    }

    /// How many groups exist, and how many bytes their allocators have handed out.
    pub fn usage(&self) -> Usage {
        Usage {
            groups: self.groups.len() as u64,
            bytes: self.groups.values().map(|group| group.allocated() as u64).sum(),
        }
    }
}
