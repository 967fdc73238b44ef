//! One chunk of the field, frozen.

use super::{
    ground::Ground,
    tiles::{self, Tiles, Values},
};
use crate::{
    space::{Chunk, Region},
    stage::Samples,
};

/// A chunk's samples as they were at one version. It holds no lock, and can go to another thread.
#[derive(Clone, Debug)]
pub struct Snapshot {
    ground: Ground,
    region: Region,
    tiles: Vec<(Chunk, Values)>,
    version: u64,
}

impl Snapshot {
    pub(super) fn new(tiles: &Tiles, region: Region, version: u64) -> Self {
        let shared = tiles.within(region).map(|(key, values)| (key, values.clone())).collect();
        Self { ground: tiles.ground, region, tiles: shared, version }
    }

    /// The layer's version when it was taken. Of two meshes of one chunk, keep that with the higher.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The samples, ready for [`MarchingCubes`](crate::pipeline::mesher::MarchingCubes).
    pub fn samples(&self) -> Samples {
        let values =
            tiles::read(&self.ground, self.region, self.tiles.iter().map(|(key, values)| (*key, values)));
        Samples::new(self.region, values).expect("a read fills its region")
    }
}
