//! The rows of the mesher and of the queue.

use std::hint::black_box;

use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use isomesh::chunk::{ChunkLayout, dirty};
use redig::{
    log::{Header, Sphere, Terrain},
    pipeline::{diff::DiffLayer, drain::DirtySet, mesher::MarchingCubes},
    space::{Chunk, Region},
    stage::{Mesher, Queue, Setup},
};

use super::{
    Options,
    dense::PADDED,
    lists::id,
    race::{Outcome, Problem, Race, alike, same, timed},
};

/// Many chunks in turn, since a processor learns the branches of one.
pub(super) fn mesh(options: &Options) -> Outcome {
    const CHUNKS: i32 = 64;
    let setup = Setup::new(Header::default().terrain(Terrain::Hills).height(8.0).seed(1))?;
    let (mut layer, mut inputs) = (DiffLayer::new(&setup), Vec::new());
    for x in 0..CHUNKS {
        let chunk = Chunk([x.into(), 0, 0]);
        layer.apply(Sphere::new([16 * x + 8, 7, 8]).radius(5.0))?;
        let padded = layer.samples(setup.grid().cells(chunk).grown(1, 1)).ok_or("a chunk is small")?;
        let distances: Vec<f32> = padded.values().iter().map(|density| -density).collect();
        inputs.push((chunk, layer.snapshot(chunk).samples(), distances));
    }
    let count = options.size(100 * inputs.len());
    let all = || black_box(&inputs).iter().cycle().take(count);
    let (mut cubes, mut buffer) = (MarchingCubes::default(), SurfaceNetsBuffer::default());
    Race::run(
        options,
        || {
            timed(|| {
                all().map(|(chunk, samples, _)| black_box(cubes.mesh(*chunk, samples)).indices.len()).sum()
            })
        },
        || {
            let mesh = |(.., distances): &(_, _, Vec<f32>)| {
                surface_nets(distances, &PADDED, [0; 3], [17; 3], &mut buffer);
                black_box(&buffer).indices.len()
            };
            timed(|| all().map(mesh).sum())
        },
        |ours: usize, theirs: usize| {
            alike("triangles", ours, theirs, 0.05)?;
            Ok(format!("{count} chunks of {} and {} triangles", ours / 3 / count, theirs / 3 / count))
        },
    )
}

/// A block of chunks is queued, and then the camera flies through it at two cells a frame.
pub(super) fn queue(options: &Options) -> Outcome {
    const FRAMES: u32 = 100;
    let (setup, half) = (Setup::default(), (options.size(100_000) / 10).isqrt() as i64 * 8);
    let backlog: Vec<Chunk> =
        setup.grid().chunks(Region::new([-half, -80, -half], [half - 1, 79, half - 1])).collect();
    let cameras =
        || (0..FRAMES).map(f64::from).map(|frame| [1.75 * frame - 87.125, 3.5, 0.875 * frame - 41.25]);
    let layout = ChunkLayout::new(16, 1.0, [0.0; 3])?;
    // In its own order, in which it inserts fastest.
    let mut ids = Vec::from_iter(backlog.iter().copied().map(id));
    ids.sort_unstable();
    let ours = || {
        let mut queue = DirtySet::new(setup.grid());
        timed(|| {
            queue.push(&backlog);
            cameras().flat_map(|camera| queue.take(camera.into(), 8)).collect::<Vec<_>>()
        })
    };
    let theirs = || {
        let (mut queue, mut taken) = (dirty::DirtySet::new(), Vec::new());
        timed(|| {
            ids.iter().for_each(|id| queue.insert(*id));
            for camera in cameras() {
                let mut spent = 0;
                let has_budget = || {
                    spent += 1;
                    spent < 8
                };
                queue.mesh_within_budget(
                    &layout,
                    camera,
                    |id, _| taken.push(Chunk(id.coords.map(i64::from))),
                    has_budget,
                );
            }
            taken
        })
    };
    Race::run(options, ours, theirs, |ours, theirs| -> Result<String, Problem> {
        same("the chunks taken", &ours, &theirs)?;
        Ok(format!("{FRAMES} frames took {} of {} chunks", ours.len(), backlog.len()))
    })
}
