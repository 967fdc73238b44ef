//! Loading and unloading around the camera.

use super::{Stop, World, meter::cost};
use crate::{
    log::View,
    space::{Cell, Chunk, Position, Region, cast},
    stage::Observer,
};

impl World {
    /// Under a view, loads each chunk that reaches within its radius, and unloads each that lies wholly beyond `keep`.
    pub(super) fn stream(&mut self, see: Observer<'_>) -> Result<(), Stop> {
        let Some(View { radius, keep }) = self.view else { return Ok(()) };
        let (grid, camera) = (self.setup.grid(), self.camera.at);
        let gaps = |chunk: &Chunk| {
            let low = Position::from(grid.origin(*chunk)).minus(camera);
            low.map(|low| low.max(-low - grid.size() as f64).max(0.0))
        };
        self.meter.charge(self.loaded.len(), cost::LISTED);
        let mut far = Vec::from_iter(
            self.loaded.iter().copied().filter(|chunk| gaps(chunk).iter().any(|gap| *gap > keep)),
        );
        far.sort_unstable();
        if !far.is_empty() {
            self.set_unloaded(&far, see)?;
        }

        let Some(cell) = camera.cell() else { return Ok(()) };
        let (reach, last) = (cast::truncate(radius).saturating_add(1), i64::MAX - Cell::MARGIN);
        let around = Region::from(cell).grown(reach, reach).intersection(&Region::new([-last; 3], [last; 3]));
        self.reserve_chunks(around, true)?;
        let is_near = |chunk: &Chunk| gaps(chunk).iter().map(|gap| gap * gap).sum::<f64>() < radius * radius;
        let new = self.set_loaded(&Vec::from_iter(grid.chunks(around).filter(is_near)), see)?;
        self.push(new.into_iter().collect(), see).map(drop)
    }
}
