//! The checks that need a stage's calls. Each judges a stage against the input that it really got, so the blame falls
//! on that stage.

pub(super) mod bvh_enclosure;
pub(super) mod culling;
pub(super) mod determinism;
mod driver;
pub(super) mod extreme_regions;
pub(super) mod faces;
pub(super) mod field;
pub(super) mod freshness;
pub(super) mod hex_picking;
pub(super) mod marking;
pub(super) mod nearest_first;
pub(super) mod no_livelock;
pub(super) mod order_independence;
pub(super) mod picking;
pub(super) mod pool;
pub(super) mod refusal;
pub(super) mod round_trip;
pub(super) mod seams;
pub(super) mod translation;
