//! The checks that need no stage, so that they can judge a whole engine. Its voxels are held to the edits, and its drawing
//! and picks to its voxels. Where it shows neither, its answers are held to the reference, which replays the log beside it.

mod again;
mod claims;
mod comparing;
pub(super) mod continuity;
pub(super) mod cube_picking;
pub(super) mod culling;
pub(super) mod determinism;
pub(super) mod drawing;
pub(super) mod expect;
mod fading;
pub(super) mod freshness;
pub(super) mod hex_picking;
pub(super) mod marking;
pub(super) mod no_crash;
pub(super) mod no_livelock;
pub(super) mod order_independence;
pub(super) mod picking;
pub(super) mod refusal;
pub(super) mod streaming;
pub(super) mod translation;
pub(super) mod voxels;
