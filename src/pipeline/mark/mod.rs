//! The reference markers, one for each kind of surface.

mod cubes;
mod dual;
mod exact;

pub use cubes::CubeMarker;
pub(crate) use dual::DualMarker;
pub use exact::ExactMarker;
