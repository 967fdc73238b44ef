//! A deterministic replay and fuzzing bench for editable voxel terrain.

pub mod log;
pub mod space;
