//! The diff layer: edits over a terrain, summed in fixed point so that their order cannot show.
//!
//! ```
//! use redig::{log::{Limits, Refusal, Sphere}, pipeline::diff::DiffLayer, space::Cell, stage::Setup};
//!
//! let mut layer = DiffLayer::new(&Setup::default());
//! layer.set_limits(Limits::default().edits(1))?;
//! let chunks = layer.apply(Sphere::new([8, 0, 8]))?;
//! assert_eq!(chunks.len(), 2);
//! assert_eq!(layer.offset(Cell([8, 0, 8])), -10.0);
//! assert_eq!(layer.allows(Sphere::new([0, 0, 0])), Err(Refusal::EditLimit));
//!
//! let mut reopened = DiffLayer::load(&layer.save()).unwrap();
//! assert_eq!(reopened.undo(), Some(chunks));
//! assert_eq!(reopened.density(Cell([8, 0, 8])), 0.5);
//! # Ok::<(), Refusal>(())
//! ```

mod between;
pub(crate) mod brush;
mod changes;

mod fixed;
mod ground;
mod history;
mod index;
mod layer;
mod materials;
mod net;
mod noise;
mod reopen;
mod save;
mod shared;
mod snapshot;
mod stamp;
mod tiles;
mod values;

/// The model checker builds `shared` against its own primitives, under this name.
mod sync {
    pub(super) use std::sync::{RwLock, atomic::AtomicU64};
}

pub use layer::DiffLayer;
pub(crate) use reopen::MOST_WHOLE;
pub use save::LoadError;
pub use shared::SharedDiff;
pub use snapshot::Snapshot;
pub(crate) use tiles::MOST_REAPPLIED;
pub(crate) use values::TILES;

use crate::{
    log::{Base, Edit, Limits, Refusal},
    space::Chunk,
};
