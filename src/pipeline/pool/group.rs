//! A group: equal buffers that are never resized, made when first needed and released when empty.

use std::{collections::BTreeMap, ops::Range};

use range_alloc::RangeAllocator;

struct Buffer {
    bytes: Vec<u8>,
    free: RangeAllocator<usize>,
}

/// A request for room in one buffer.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub buffer: u64,
    pub len: usize,
    pub align: usize,
}

/// A buffer, and the bytes of it that one array has.
pub(super) type Room = (u64, Range<usize>);

#[derive(Default)]
pub(super) struct Group {
    buffers: BTreeMap<u64, Buffer>,
    /// Meshes without a byte count too.
    pub meshes: usize,
}

impl Group {
    /// Room for all of a mesh's arrays, or for none.
    pub(super) fn allocate(&mut self, needs: &[Need], size: usize) -> Option<Vec<Room>> {
        let ranges: Vec<_> =
            needs.iter().map_while(|need| Some((need.buffer, self.allocate_one(need, size)?))).collect();
        if ranges.len() < needs.len() {
            self.release(&ranges);
            return None;
        }
        for (buffer, _) in ranges.iter().filter(|(_, range)| !range.is_empty()) {
            if let Some(buffer) = self.buffers.get_mut(buffer).filter(|buffer| buffer.bytes.is_empty()) {
                buffer.bytes = vec![0; size];
            }
        }
        self.meshes += 1;
        Some(ranges)
    }

    fn allocate_one(&mut self, need: &Need, size: usize) -> Option<Range<usize>> {
        match need.len {
            0 => Some(0..0),
            len if len > size => None,
            len => {
                let buffer = self
                    .buffers
                    .entry(need.buffer)
                    .or_insert_with(|| Buffer { bytes: Vec::new(), free: RangeAllocator::new(0..size) });
                // Any alignment above the size allows only offset zero, and a huge one would overflow.
                buffer.free.allocate_range_aligned(len, need.align.min(size)).ok()
            }
        }
    }

    pub(super) fn release(&mut self, ranges: &[Room]) {
        for (id, range) in ranges.iter().filter(|(_, range)| !range.is_empty()) {
            let Some(buffer) = self.buffers.get_mut(id) else { continue };
            buffer.free.free_range(range.clone());
            if buffer.free.is_empty() {
                self.buffers.remove(id);
            }
        }
    }

    pub(super) fn bytes(&self, buffer: u64) -> Option<&[u8]> {
        Some(&self.buffers.get(&buffer)?.bytes)
    }

    pub(super) fn write(&mut self, buffer: u64, offset: usize, bytes: &[u8]) {
        if let Some(buffer) = self.buffers.get_mut(&buffer) {
            buffer.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        }
    }

    pub(super) fn buffers(&self) -> impl Iterator<Item = u64> {
        self.buffers.keys().copied()
    }

    pub(super) fn allocated(&self) -> usize {
        self.buffers.values().map(|buffer| buffer.bytes.len() - buffer.free.total_available()).sum()
    }
}
