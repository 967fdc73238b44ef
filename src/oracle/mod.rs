//! Slow, plainly right models. None calls, or shares logic with, the code that it judges.

pub(crate) mod cube_picks;
pub(crate) mod density;
pub(crate) mod exact;
pub(crate) mod faces;
pub(crate) mod field;
pub(crate) mod first_cube;
pub(crate) mod hexes;
pub(crate) mod marking;
pub(crate) mod materials;
pub(crate) mod noise;
pub(crate) mod rays;
pub(crate) mod refusal;
pub(crate) mod shown;
pub(crate) mod sides;
pub(crate) mod surface;
pub(crate) mod tiles;
pub(crate) mod view;
pub(crate) mod voxels;
