//! What checks of both kinds use.

pub(super) mod cube_picks;
pub(super) mod findings;
pub(super) mod orders;
pub(super) mod samples;
pub(super) mod words;
