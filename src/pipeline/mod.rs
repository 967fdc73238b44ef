//! The reference stages, usable as a library by themselves, and [`World`], which drives any set of stages.
//!
//! | stage | type |
//! |---|---|
//! | field | [`diff::DiffLayer`] |
//! | marker | [`mark::ExactMarker`] |
//! | queue, jobs | [`drain::DirtySet`], [`drain::JobBoard`] |
//! | mesher | [`mesher::MarchingCubes`] |
//! | pool | [`pool::MeshPool`], through [`pool::TerrainPool`] |
//! | tree | [`bvh::Bvh`] |
//! | picker | [`pick::ExactPicker`] |

mod bits;
pub mod bvh;
pub mod diff;
pub mod drain;
pub(crate) mod geometry;
pub mod mark;
pub(crate) mod mark_dual;
pub mod mesher;
pub mod pick;
pub mod pool;
mod world;

pub(crate) use world::{DigestCache, Forecast};
pub use world::{Stats, Wait, World};

pub use crate::stage::LimitError;
