//! The reference marker for worlds of cubes.

use super::exact::{ExactMarker, channel_readers};
use crate::{
    log::Refusal,
    space::{Chunk, Grid, Region, cast},
    stage::{Change, Marked, Marker},
};

/// Marks every chunk within the mesher's halo of a cube that came, went or was painted. With a halo of 1 those are the
/// chunks of its 26 neighbours, which ambient occlusion reads. It keeps no counts.
///
/// ```
/// use redig::{log::{Block, Header, WorldSurface}, pipeline::{diff::DiffLayer, mark::CubeMarker}, space::Region};
/// use redig::stage::{Change, Marker, Setup};
///
/// let setup = Setup::new(Header::default().surface(WorldSurface::Cubes)).unwrap();
/// let mut layer = DiffLayer::new(&setup);
/// let around = Region::new([12, 1, -4], [20, 9, 4]);
/// let before = layer.samples(around).unwrap();
/// layer.apply(Block::new([16, 5, 0], true))?;
/// let after = layer.samples(around).unwrap();
///
/// assert_eq!(CubeMarker::new(setup.grid()).compare(&Change::new(&before, &after, 1)).chunks.len(), 4);
/// # Ok::<(), redig::log::Refusal>(())
/// ```
#[derive(Clone, Debug)]
pub struct CubeMarker {
    grid: Grid,
}

impl CubeMarker {
    /// A marker for chunks of that size.
    pub fn new(grid: Grid) -> Self {
        Self { grid }
    }
}

impl Marker for CubeMarker {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        ExactMarker::new(self.grid).cover(region)
    }

    fn compare(&mut self, change: &Change<'_>) -> Marked {
        let (held, halo) = (change.before.region(), i64::from(change.halo));
        let (before, after) = (change.before.materials(), change.after.materials());
        let reads_a_change = |chunk: &Chunk| {
            let read = self.grid.cells(*chunk).grown(halo, halo).intersection(&held);
            let width = cast::index(read.extent()[0]);
            read.starts_in(&held)
                .any(|start| before.get(start..start + width) != after.get(start..start + width))
        };
        let mut chunks = Vec::from_iter(self.grid.chunks(change.cells).filter(reads_a_change));
        if change.before.channels() != change.after.channels() {
            chunks.extend(channel_readers(self.grid, change));
        }
        Marked::new(chunks, None)
    }
}
