//! One small trait for each stage of the pipeline, and the plain data that crosses them.
//!
//! Calls are batched, take plain arrays and use no callbacks. A stage gets its input raw: the marker sees the
//! oversized region and the tree sees the NaN box. An [`Engine`] holds a factory for each stage, because some
//! checks run a log again.

mod allowance;
pub(crate) mod calls;
mod cubes;
mod declaration;
mod digests;
mod drain;
mod engine;
mod event;
mod failure;
mod field;
mod host;
mod instance;
mod look;
mod marker;
mod mesh;
pub(crate) mod packed;
mod picker;
mod pool;
mod read_voxels;
pub(crate) mod results;
mod samples;
mod setup;
mod state;
mod tree;
pub(crate) mod watchdog;
mod whole;
mod whole_state;

pub use allowance::LimitError;
pub(crate) use allowance::{Allowance, MAX_HEX_STEPS};

pub use cubes::{CubeHit, Cubes};
pub use declaration::{Declaration, Surface, Tolerance, ToolKind, VolumeRule, Waiver};
pub use digests::Digests;
pub use drain::{Job, Jobs, Queue};
pub use engine::Engine;
pub(crate) use engine::{MakeEngine, Role, Stages, StandIns};
pub(crate) use event::{Event, Observer, Owner, Totals};
pub(crate) use failure::{Called, Cause, Failure, Loss, raise, supported};
pub use field::{Field, Probed, Spent};
pub(crate) use host::Host;
pub(crate) use instance::{FORESEEN, Instance, NEEDS_LOAD, Watcher};
pub(crate) use look::{Look, Occasion, Patch, Shows, TOOL_MARGIN, Voxel};
pub use marker::{Change, Counts, Marked, Marker};
pub use mesh::{Mesh, Mesher};
pub use picker::{Candidate, Column, Crossing, Hit, Picker, TileHit};
pub use pool::{Handle, Pool, PoolError, Span, Upload, Usage};
pub(crate) use samples::MATERIAL;
pub use samples::{Channels, Samples};
pub use setup::{Setup, SetupError};
pub(crate) use state::WorldState;
pub use tree::{Frustum, LeafId, Node, Tree, TreeBounds};

pub use whole::{DrawnMesh, Voxels, Whole};
pub(crate) use whole_state::WholeState;

pub use crate::log::stage::Stage;

/// What an optional method answers when the stage lacks it. The reference then stands in, or the check that
/// needs the method reports what it could not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the stage does not have this method")]
pub struct Unsupported;

/// The result of a method that a stage may lack.
pub type Optional<T> = Result<T, Unsupported>;
