//! Wrong markers.

use std::collections::BTreeSet;

use crate::{
    log::Refusal,
    pipeline::mark::{CubeMarker, ExactMarker},
    space::{Chunk, Grid, Region},
    stage::{Change, Engine, Marked, Marker, Samples},
};

bugs! {
    ExtentOverflow "mark-extent-overflow" "a region's extent is computed in i64, and overflows";
    Chunk32Bits "mark-chunk-32-bits" "chunk coordinates are truncated to 32 bits";
    TruncatingDivision "mark-truncating-division"
        "negative cell coordinates are divided with truncation instead of floor";
    SkipsNeighbour "mark-skips-neighbour" "a sample on a border dirties only its own chunk";
    SkipsDiagonal "mark-skips-diagonal" "neighbours across a face are dirtied, but not diagonal ones";
    SkipsHalo "mark-skips-halo" "samples that affect only normals do not dirty a chunk";
    SignOnly "mark-sign-only" "only a change of sign counts as a change";
    CountsQueued "mark-counts-queued" "the count of changed chunks includes chunks that were only queued";
    IgnoresPaint "mark-ignores-paint" "a change of material alone dirties nothing";
    SkipsOcclusion "mark-skips-occlusion"
        "a cube dirties the chunks of its six neighbours, but not every chunk whose occlusion it changes";
    LowBorderOnly "mark-low-border-only" "a cube on a chunk's low border dirties the neighbour, but not one on its high border";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_marker(move |setup| WrongMarker {
        bug,
        grid: setup.grid(),
        is_cubes: setup.header().is_cubes(),
        right: match setup.header().is_cubes() {
            true => Box::new(CubeMarker::new(setup.grid())),
            false => Box::new(ExactMarker::new(setup.grid())),
        },
    })
}

struct WrongMarker {
    bug: Bug,
    grid: Grid,
    is_cubes: bool,
    right: Box<dyn Marker>,
}

fn cut_to_32_bits(chunks: &mut [Chunk]) {
    chunks.iter_mut().for_each(|chunk| chunk.0 = chunk.0.map(|axis| axis << 32 >> 32));
}

fn signs(samples: &Samples) -> Samples {
    let mut signs = samples.clone();
    signs.values_mut().iter_mut().for_each(|value| *value = f32::from(*value > 0.0));
    signs
}

/// With all that is solid of one material.
fn unpainted(samples: &Samples) -> Samples {
    let first = vec![1; samples.materials().len()];
    samples.clone().with_materials(first).unwrap_or_else(|| samples.clone())
}

impl WrongMarker {
    /// The chunks of the changed cubes, and of the cells that lie those steps from them.
    fn around_changed_cubes(
        &self,
        change: &Change<'_>,
        is_step: impl Fn([i64; 3]) -> bool,
    ) -> BTreeSet<Chunk> {
        let steps = Vec::from_iter(
            Region::new([-1; 3], [1; 3]).cells().map(|step| step.0).filter(|step| is_step(*step)),
        );
        let changed = change.after.channel_changes(change.before);
        changed
            .iter()
            .flat_map(|(cell, ..)| steps.iter().map(|step| self.grid.chunk_of(cell.plus(*step))))
            .collect()
    }

    /// From the origin of the first chunk to that of the last, as `/` finds them.
    fn towards_zero(&self, region: Region) -> Region {
        let [min, max] = [region.min, region.max]
            .map(|corner| corner.0.map(|axis| axis / self.grid.size() * self.grid.size()));
        Region::new(min, max)
    }

    /// The chunks that hold a changed sample.
    fn owners(&self, change: &Change<'_>) -> BTreeSet<Chunk> {
        let samples =
            change.before.region().cells().zip(change.before.values().iter().zip(change.after.values()));
        samples.filter(|(_, (old, new))| old != new).map(|(sample, _)| self.grid.chunk_of(sample)).collect()
    }
}

impl Marker for WrongMarker {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        let extents =
            [0, 1, 2].map(|axis| region.max.0[axis].wrapping_sub(region.min.0[axis]).wrapping_add(1));
        if matches!(self.bug, Bug::ExtentOverflow)
            && (extents.iter().any(|extent| *extent <= 0)
                || extents.into_iter().fold(1, i64::wrapping_mul) <= 0)
        {
            return Ok(Vec::new());
        }
        let mut chunks = self.right.cover(region)?;
        match self.bug {
            Bug::Chunk32Bits => cut_to_32_bits(&mut chunks),
            Bug::TruncatingDivision if !region.is_empty() => {
                chunks = self.grid.chunks(self.towards_zero(region)).collect()
            }
            _ => {}
        }
        Ok(chunks)
    }

    fn compare(&mut self, change: &Change<'_>) -> Marked {
        let Marked { mut chunks, mut counts } = self.right.compare(change);
        match self.bug {
            Bug::Chunk32Bits => cut_to_32_bits(&mut chunks),
            Bug::SkipsNeighbour | Bug::SkipsDiagonal => {
                let owners = self.owners(change);
                let steps = u64::from(matches!(self.bug, Bug::SkipsDiagonal));
                chunks.retain(|chunk| {
                    owners.iter().any(|owner| {
                        (0..3).map(|axis| owner.0[axis].abs_diff(chunk.0[axis])).sum::<u64>() <= steps
                    })
                });
            }
            Bug::SkipsHalo => chunks = self.right.compare(&Change { halo: 0, ..*change }).chunks,
            Bug::SignOnly => {
                let (before, after) = (&signs(change.before), &signs(change.after));
                chunks = self.right.compare(&Change { before, after, ..*change }).chunks
            }
            Bug::CountsQueued if let Some(counts) = &mut counts => {
                counts.chunks_changed +=
                    change.queued.iter().filter(|chunk| !chunks.contains(chunk)).count() as u64;
            }
            Bug::TruncatingDivision => {
                chunks.retain(|chunk| self.towards_zero(change.cells).contains(self.grid.origin(*chunk)))
            }
            Bug::IgnoresPaint => {
                let (before, after) = (&unpainted(change.before), &unpainted(change.after));
                chunks = self.right.compare(&Change { before, after, ..*change }).chunks
            }
            Bug::SkipsOcclusion if self.is_cubes => {
                let near = self
                    .around_changed_cubes(change, |step| step.iter().filter(|axis| **axis != 0).count() <= 1);
                chunks.retain(|chunk| near.contains(chunk));
            }
            Bug::LowBorderOnly if self.is_cubes => {
                let near = self.around_changed_cubes(change, |step| !step.contains(&1));
                chunks.retain(|chunk| near.contains(chunk));
            }
            Bug::ExtentOverflow | Bug::CountsQueued | Bug::SkipsOcclusion | Bug::LowBorderOnly => {}
        }
        Marked { chunks, counts }
    }
}
