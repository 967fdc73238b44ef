//! The pool: where meshes live while they are drawn.

use serde::{Deserialize, Serialize};

use super::{Mesh, Optional, Unsupported};
use crate::log::constructor;

/// A pool's name for a mesh in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Handle(pub u64);

/// Why a pool could not do what was asked. It is then unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PoolError {
    /// The mesh would not fit even an empty group.
    #[error("the mesh is too big for a group")]
    TooBig,
    /// No group has room, and no more may be made.
    #[error("no group has room for the mesh")]
    NoRoom,
    /// The handle was freed, or never issued.
    #[error("the handle names no mesh in the pool")]
    InvalidHandle,
    /// The id is registered already.
    #[error("the attribute id is taken")]
    AttributeTaken,
    /// The id was never registered.
    #[error("the attribute is not registered")]
    Unregistered,
    /// The mesh has another attribute, or none, in that slot.
    #[error("the mesh does not have that attribute in that slot")]
    MismatchedId,
    /// The layout is not the registered one, or the bytes are not whole elements of it.
    #[error("the data does not have the attribute's layout")]
    MismatchedLayout,
}

/// The bytes that one array of a mesh occupies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Span {
    /// The group of buffers.
    pub group: u64,
    /// The buffer within the group.
    pub buffer: u64,
    /// The first byte.
    pub offset: u64,
    /// The number of bytes.
    pub len: u64,
}

/// What one frame uploaded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Upload {
    /// How many bytes.
    pub bytes: u64,
    /// The meshes whose last byte arrived, and which may now be drawn.
    pub arrived: Vec<Handle>,
}

constructor!(Upload { bytes: u64, arrived: Vec<Handle> });

/// What a pool holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Usage {
    /// Groups that exist.
    pub groups: u64,
    /// Bytes that are allocated in them.
    pub bytes: u64,
}

constructor!(Usage { groups: u64, bytes: u64 });

/// Allocates room for meshes, and uploads them within a budget.
#[expect(unused_variables, reason = "in the methods that a stage may lack")]
pub trait Pool {
    /// Finds room for a mesh that is not empty, and queues its upload.
    fn load(&mut self, mesh: &Mesh) -> Result<Handle, PoolError>;

    /// Uploads at most `budget` bytes, but at least one if any wait.
    fn upload(&mut self, budget: u64) -> Upload;

    /// Gives back a mesh's room, whether or not it has arrived. A pool that cannot leaves out
    /// [`usage`](Self::usage) too.
    fn free(&mut self, handle: Handle) -> Result<(), PoolError> {
        Ok(())
    }

    /// Where a mesh lies.
    fn spans(&mut self, handle: Handle) -> Optional<Vec<Span>> {
        Err(Unsupported)
    }

    /// A mesh as the buffers hold it now.
    fn read(&mut self, handle: Handle) -> Optional<Mesh> {
        Err(Unsupported)
    }

    /// What is allocated.
    fn usage(&mut self) -> Optional<Usage> {
        Err(Unsupported)
    }
}
