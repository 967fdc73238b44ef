//! Any stages as one whole engine.

use super::World;
use crate::{
    log::{Answer, Op},
    space::Region,
    stage::{DrawnMesh, Optional, Voxels, Whole, raise, supported},
};

fn where_loaded<T: Copy>(values: &[T], loaded: &[bool]) -> Vec<Option<T>> {
    values.iter().zip(loaded).map(|(value, loaded)| loaded.then_some(*value)).collect()
}

impl Whole for World {
    /// Past one of its limits, it answers nothing.
    fn apply(&mut self, op: &Op) -> Answer {
        World::apply(self, op).unwrap_or_default()
    }

    fn read(&mut self, region: Region) -> Optional<Voxels> {
        let grid = self.setup.grid();
        let loaded = Vec::from_iter(region.cells().map(|cell| self.loaded.contains(&grid.chunk_of(cell))));
        if !loaded.contains(&true) {
            return Ok(Voxels::default().density(vec![None; loaded.len()]));
        }
        let samples = self.stages.field.samples(region).unwrap_or_else(raise);
        let lists = samples.channels().iter().map(|(name, list)| (name.clone(), where_loaded(list, &loaded)));
        let (material, density) =
            (where_loaded(samples.materials(), &loaded), where_loaded(samples.values(), &loaded));
        Ok(Voxels { material, density, lists: lists.collect() })
    }

    /// Each mesh is as the pool holds it, since that is what a screen would show.
    fn drawn(&mut self, region: Region) -> Optional<Vec<DrawnMesh>> {
        let chunks = self.setup.grid().chunks(region.grown(1, 1));
        let shown = chunks.filter_map(|chunk| self.scene.candidate(chunk).zip(self.scene.handle(chunk)));
        let meshes = shown.map(|(drawn, handle)| {
            let held = supported(self.stages.pool.read(handle)).unwrap_or_else(raise);
            DrawnMesh::new(drawn.origin, held.unwrap_or_else(|| drawn.mesh.clone()))
        });
        Ok(meshes.collect())
    }
}
