//! A deterministic replay and fuzzing bench for editable voxel terrain.

pub mod log;
#[cfg(feature = "pipeline")]
pub mod pipeline;
pub mod space;
#[cfg(feature = "pipeline")]
pub mod stage;
