//! The checks that need only an engine's answers, so that they can judge a whole engine. The reference stages replay
//! the log beside one, and their field and meshes are what it is held to.

mod claims;
mod comparing;
pub(super) mod cube_picking;
pub(super) mod culling;
pub(super) mod determinism;
pub(super) mod expect;
pub(super) mod field;
pub(super) mod hex_picking;
pub(super) mod marking;
pub(super) mod no_crash;
pub(super) mod order_independence;
pub(super) mod picking;
pub(super) mod refusal;
