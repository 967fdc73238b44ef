//! The mesh pool: byte buffers that stand where GPU buffers would, and the copies that a renderer would
//! issue.
//!
//! ```
//! use redig::pipeline::pool::{Attribute, AttributeId, Indices, Layout, MeshPool, PoolSize};
//!
//! let (colour, rgba) = (AttributeId(0), Layout::new(4, 4).unwrap());
//! let mut pool = MeshPool::new(PoolSize::new(1024, 8));
//! pool.register(colour, rgba)?;
//! let mesh = pool.load(&[Attribute::new(colour, rgba, &[255; 12])], Indices::U8(&[0, 1, 2]))?;
//!
//! // Fifteen bytes pass through eight of staging in two frames.
//! assert!(pool.flush(u64::MAX).arrived.is_empty());
//! assert_eq!(pool.flush(u64::MAX).arrived, [mesh]);
//! assert_eq!(pool.bytes(pool.attribute(mesh, 0, colour)?), Some(&[255; 12][..]));
//!
//! pool.free(mesh)?;
//! assert_eq!(pool.usage().groups, 0);
//! # Ok::<(), redig::stage::PoolError>(())
//! ```

mod data;
mod group;
mod meshes;
mod terrain;

pub use data::{Attribute, AttributeId, CopyCommand, Flush, INDEX_BUFFER, Indices, Layout, PoolSize};
pub use meshes::MeshPool;
pub use terrain::TerrainPool;
pub(crate) use terrain::{from_arrays, to_arrays};
