//! One chunk of the field, frozen.

use std::sync::Arc;

use super::{
    ground::Ground,
    materials,
    tiles::Tiles,
    values::{self, Values},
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
    tiles: Vec<(Chunk, Arc<Values>)>,
    /// `None` in a world without materials.
    materials: Option<MaterialTiles>,
    version: u64,
}

type MaterialTiles = Vec<(Chunk, Arc<materials::Tile>)>;

impl Snapshot {
    pub(super) fn new(tiles: &Tiles, materials: Option<MaterialTiles>, region: Region, version: u64) -> Self {
        Self { ground: tiles.ground, region, tiles: tiles.within(region, Arc::clone), materials, version }
    }

    /// The layer's version when it was taken. Of two meshes of one chunk, keep that with the higher.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The samples, ready for the world's [mesher](crate::pipeline::mesher).
    pub fn samples(&self) -> Samples {
        let tiles: Vec<_> = self.tiles.iter().map(|(key, values)| (*key, &**values)).collect();
        let values = values::read(&self.ground, self.region, &tiles);
        let mut samples = Samples::new(self.region, values);
        if let Some(tiles) = &self.materials {
            samples = samples.and_then(|samples| samples.with_materials(materials::read(self.region, tiles)));
        }
        samples.expect("a read fills its region")
    }
}
