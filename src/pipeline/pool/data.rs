//! What goes into a mesh pool, and what comes out.

use crate::stage::{Handle, Span};

/// The caller's name for a kind of vertex data. It is also the [`Span::buffer`] of that data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttributeId(pub u32);

/// The [`Span::buffer`] of indices.
pub const INDEX_BUFFER: u64 = u64::MAX;

/// The size and alignment of one element of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(super) stride: usize,
    pub(super) align: usize,
}

impl Layout {
    /// Elements of `stride` bytes, whose array starts at a multiple of `align`. Neither may be zero.
    pub const fn new(stride: usize, align: usize) -> Option<Self> {
        if stride > 0 && align > 0 { Some(Self { stride, align }) } else { None }
    }
}

/// One array of a mesh's vertex data.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub(super) id: AttributeId,
    pub(super) layout: Layout,
    pub(super) bytes: &'a [u8],
}

impl<'a> Attribute<'a> {
    /// Bytes that the caller says have the layout registered for `id`.
    pub fn new(id: AttributeId, layout: Layout, bytes: &'a [u8]) -> Self {
        Self { id, layout, bytes }
    }
}

/// A mesh's indices.
#[derive(Clone, Copy, Debug)]
pub enum Indices<'a> {
    /// Of 8 bits.
    U8(&'a [u8]),
    /// Of 16 bits.
    U16(&'a [u16]),
    /// Of 32 bits.
    U32(&'a [u32]),
}

impl<'a> Indices<'a> {
    /// The bytes, and how many make one index.
    pub(super) fn bytes(self) -> (&'a [u8], usize) {
        match self {
            Indices::U8(indices) => (indices, 1),
            Indices::U16(indices) => (bytemuck::cast_slice(indices), 2),
            Indices::U32(indices) => (bytemuck::cast_slice(indices), 4),
        }
    }
}

/// A pool's fixed sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolSize {
    /// The bytes in each buffer of a group. A group has one for indices, and one for each attribute in use.
    pub buffer: usize,
    /// The bytes in the staging buffer. Zero counts as one.
    pub staging: usize,
    /// The most groups that may exist at once.
    pub groups: usize,
}

impl PoolSize {
    /// Any number of groups.
    pub fn new(buffer: usize, staging: usize) -> Self {
        Self { buffer, staging, groups: usize::MAX }
    }
}

/// A copy out of the staging buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CopyCommand {
    /// The first byte in [`MeshPool::staging`](super::MeshPool::staging).
    pub source: usize,
    /// Where the bytes go, and how many they are.
    pub target: Span,
}

/// One frame's uploads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flush {
    /// The copies, in order.
    pub copies: Vec<CopyCommand>,
    /// The meshes that they complete.
    pub arrived: Vec<Handle>,
}
