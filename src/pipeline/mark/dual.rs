//! The reference marker for an engine that declares a dual surface.

use super::exact::{ExactMarker, channel_readers};
use crate::{
    log::Refusal,
    space::{Chunk, Grid, Region},
    stage::{Change, Marked, Marker},
};

/// Marks every chunk that reads a changed sample, since a dual mesh may hold quads that lie wholly in the halo.
pub(crate) struct DualMarker(pub Grid);

impl Marker for DualMarker {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        ExactMarker::new(self.0).cover(region)
    }

    fn compare(&mut self, change: &Change<'_>) -> Marked {
        let reads_a_change = |chunk: &Chunk| {
            let read = self.0.samples(*chunk, change.halo).intersection(&change.before.region());
            read.cells().any(|sample| change.before.get(sample) != change.after.get(sample))
        };
        let chunks = self.0.chunks(change.cells).filter(reads_a_change);
        Marked::new(chunks.chain(channel_readers(self.0, change)).collect(), None)
    }
}
