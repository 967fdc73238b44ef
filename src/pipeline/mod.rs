//! The reference stages, usable as a library by themselves, and [`World`], which drives any set of stages.
//!
//! | stage | type |
//! |---|---|
//! | field | [`diff::DiffLayer`] |
//! | marker | [`mark::ExactMarker`], or for cubes [`mark::CubeMarker`] |
//! | queue, jobs | [`drain::DirtySet`], [`drain::JobBoard`] |
//! | mesher | [`mesher::MarchingCubes`], or for cubes [`mesher::GreedyCubes`] |
//! | pool | [`pool::MeshPool`], through [`pool::TerrainPool`] |
//! | tree | [`bvh::Bvh`] |
//! | picker | [`pick::ExactPicker`] |

mod bits;
pub mod bvh;
pub mod diff;
pub mod drain;
pub(crate) mod geometry;
pub mod mark;
pub mod mesher;
pub mod pick;
pub mod pool;
mod world;

pub(crate) use world::{DigestCache, Forecast};
pub use world::{Stats, Wait, World};

pub use crate::stage::LimitError;
