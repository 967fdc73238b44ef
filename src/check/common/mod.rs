//! What checks of both kinds use.

pub(super) mod cube_picks;
pub(super) mod findings;
pub(super) mod meshes;
pub(super) mod orders;
pub(super) mod probes;
pub(super) mod samples;
pub(super) mod variations;
pub(super) mod words;
