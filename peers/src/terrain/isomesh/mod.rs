//! isomesh's `mark_edit`, `DirtySet` and marching cubes, in f64 with cells of size 1.

mod fields;

use redig::{
    log::Refusal,
    space::{Cell, Chunk, Grid, Position, Region},
    stage::{Change, Counts, Declaration, Engine, Marked, Marker, Mesh, Mesher, Queue, Samples, Tolerance},
};

use fields::{Flicker, Lookup, Trilinear};

/// `mark_edit` visits every cell, which takes seconds in the largest legal regions.
const QUICK_CELLS: u128 = 1 << 18;
/// The camera is rounded to f64, by up to 2^-16 on each axis at the end of the i32 chunk lattice.
const ROUNDING: f64 = 1e-4;

/// Within the bound that `mark_edit` documents.
fn fits_u32(region: Region) -> bool {
    region.extent().iter().fold(1, |samples, side| (side + 1).saturating_mul(samples)) <= u128::from(u32::MAX)
}

/// `mark` is `mark_edit` over a region in which every cell changes.
fn cover(
    grid: Grid,
    region: Region,
    mut mark: impl FnMut(Region) -> Result<Vec<Chunk>, Refusal>,
) -> Result<Vec<Chunk>, Refusal> {
    let chunks = match region.volume() {
        0 => return mark(region),
        cells if cells <= QUICK_CELLS => mark(region)?,
        cells if cells <= Region::MAX_CELLS => {
            let lasts = grid.chunks(region).map(|chunk| grid.cells(chunk).intersection(&region).max);
            lasts.map(|cell| mark(cell.into())).collect::<Result<Vec<_>, _>>()?.concat()
        }
        // The crate may rightly take these, and the log format does not. So too at the world's margin, below.
        _ if fits_u32(region) => return Err(Refusal::TooLarge),
        _ => return mark(region),
    };
    if region.min.in_world() && region.max.in_world() { Ok(chunks) } else { Err(Refusal::OutOfWorld) }
}

/// `$fallible` turns what that version's `mark_edit` returns into a `Result`.
macro_rules! version {
    ($module:ident, $isomesh:ident, $fallible:expr) => {
        pub(super) mod $module {
            use ::$isomesh::{
                MeshBuffer, Sdf,
                chunk::{
                    ChunkId, ChunkLayout,
                    dirty::{DirtySet, EditReport, mark_edit},
                },
                marching_cubes::MarchingCubes,
            };

            use super::*;

            pub(crate) fn engine() -> Engine {
                let layout = |grid: Grid| {
                    ChunkLayout::new(grid.size() as u32, 1.0, [0.0; 3]).expect("sizes are above 0")
                };
                Engine::reference()
                    .with_marker(move |setup| Marking(layout(setup.grid()), setup.grid()))
                    .with_queue(move |setup| Dirty(layout(setup.grid()), DirtySet::new()))
                    .with_mesher(move |setup| Cubes(layout(setup.grid()), MarchingCubes::new()))
                    .declare(Declaration::default().tolerance(Tolerance::default().distance(ROUNDING)))
            }

            fields::implement_sdf!(Sdf);

            fn id(chunk: Chunk) -> ChunkId {
                ChunkId::new(
                    chunk.0.map(|axis| axis.try_into().expect("only chunks that the crate named are loaded")),
                )
            }

            fn chunk(id: ChunkId) -> Chunk {
                Chunk(id.coords.map(i64::from))
            }

            struct Marking(ChunkLayout<f64>, Grid);

            impl Marking {
                fn mark<F: Sdf<Scalar = f64>>(
                    &self,
                    [before, after]: &[F; 2],
                    Region { min, max }: Region,
                    queued: &[Chunk],
                ) -> Result<(Vec<Chunk>, EditReport), Refusal> {
                    let mut dirty = DirtySet::new();
                    queued.iter().for_each(|chunk| dirty.insert(id(*chunk)));
                    let report: ::$isomesh::Result<_> =
                        $fallible(mark_edit(&self.0, before, after, min.0, max.0, &mut dirty));
                    Ok((dirty.iter().map(chunk).collect(), report.map_err(|_| Refusal::TooLarge)?))
                }
            }

            impl Marker for Marking {
                fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
                    cover(self.1, region, |part| {
                        Ok(self.mark(&[1.0, -1.0].map(|sign| Flicker::new(part, sign)), part, &[])?.0)
                    })
                }

                fn compare(&mut self, change: &Change<'_>) -> Marked {
                    let (fields, region) = (
                        [change.before, change.after].map(Lookup),
                        change.region.intersection(&change.cells),
                    );
                    // An empty queue shows the edit's own chunks. The report is from the queue as a game has it.
                    let [(chunks, _), (_, report)] = [&[], change.queued]
                        .map(|queued| self.mark(&fields, region, queued).expect("the samples fit in memory"));
                    let mut counts = Counts::default();
                    counts.cells = report.region_cells;
                    counts.value_changed = report.value_changed_cells;
                    counts.output_changed = report.output_changed_cells;
                    counts.sign_changed = report.sign_changed_cells;
                    counts.swept = report.swept_cells;
                    counts.chunks = report.region_chunks;
                    counts.chunks_changed = report.dirty_chunks;
                    Marked::new(chunks, fields[0].is_exact().then_some(counts))
                }
            }

            struct Dirty(ChunkLayout<f64>, DirtySet);

            impl Queue for Dirty {
                fn push(&mut self, chunks: &[Chunk]) {
                    chunks.iter().for_each(|chunk| self.1.insert(id(*chunk)));
                }

                /// The set has no `remove`, so it is filled again.
                fn remove(&mut self, chunks: &[Chunk]) {
                    let all = std::mem::take(&mut self.1);
                    all.iter().filter(|id| !chunks.contains(&chunk(*id))).for_each(|id| self.1.insert(id));
                }

                fn take(&mut self, camera: Position, budget: u64) -> Vec<Chunk> {
                    let (mut taken, mut spent) = (Vec::new(), 0);
                    let has_budget = || {
                        spent += 1;
                        spent < budget
                    };
                    let camera = camera.minus(Cell([0; 3]).into());
                    self.1.mesh_within_budget(&self.0, camera, |id, _| taken.push(chunk(id)), has_budget);
                    taken
                }

                fn waiting(&mut self) -> usize {
                    self.1.len()
                }
            }

            struct Cubes(ChunkLayout<f64>, MarchingCubes<f64>);

            impl Mesher for Cubes {
                /// The crate meshes every chunk from one field, whose gradient on a chunk's face reads past it.
                fn halo(&mut self) -> u8 {
                    1
                }

                fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
                    let (origin, mut out) = (self.0.sample_origin(id(chunk)), MeshBuffer::<f64>::new());
                    let shape = self.0.sample_shape().expect("chunks are small");
                    Trilinear::over(samples, |field| self.1.extract(field, &shape, origin, 1.0, &mut out))
                        .expect("the grid is neither too small nor too large");
                    let local =
                        |vertex: &[f64; 3]| [0, 1, 2].map(|axis| (vertex[axis] - origin[axis]) as f32);
                    let normals = out.normals.iter().map(|normal| normal.map(|axis| axis as f32));
                    Mesh::new(out.positions.iter().map(local).collect(), normals.collect(), out.indices)
                }
            }
        }
    };
}

version!(v0_0_4, isomesh_4, Ok);
version!(v0_0_6, isomesh_6, std::convert::identity);
version!(latest, isomesh, std::convert::identity);
