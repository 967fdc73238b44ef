//! The reference mesher for worlds of cubes.

mod cells;
mod merge;
mod quads;
#[cfg(all(test, feature = "replay"))]
mod tests;

use std::ops::RangeInclusive;

use self::{
    cells::Cells,
    merge::Merger,
    quads::{Quads, SIDES},
};
use super::HALO;
use crate::{
    numeric::simd::vectorized,
    space::{Chunk, cast},
    stage::{Mesh, Mesher, Samples, Setup},
};

/// Greedy meshing, with a material and ambient occlusion for each vertex.
///
/// It draws the faces of a chunk's own cubes: each that looks at air, and an opaque cube's that looks at what can be seen
/// through. Faces merge where their material and their occlusion agree. The attribute `ao` of a vertex is 3 less the
/// opaque cubes around it in front of its face, and 0 between two that meet at an edge.
///
/// ```
/// use redig::{log::{Header, WorldSurface}, pipeline::{diff::DiffLayer, mesher::GreedyCubes}, space::Chunk};
/// use redig::stage::{Mesher, Setup};
///
/// let setup = Setup::new(Header::default().surface(WorldSurface::Cubes))?;
/// let flat = DiffLayer::new(&setup).snapshot(Chunk([0, 0, 0])).samples();
/// let mesh = GreedyCubes::new(&setup).mesh(Chunk([0, 0, 0]), &flat);
/// assert_eq!((mesh.triangles().count(), mesh.positions[0][1]), (2, 1.0));
/// assert_eq!((mesh.material[0], mesh.attributes["ao"][0]), (1, 3.0));
/// # Ok::<(), redig::stage::SetupError>(())
/// ```
#[derive(Clone, Debug)]
pub struct GreedyCubes {
    setup: Setup,
    halo: u8,
    occlusion: bool,
    unusual: Option<RangeInclusive<u16>>,
    cells: Cells,
    merger: Merger,
    quads: Quads,
}

impl GreedyCubes {
    /// A mesher for a world's materials.
    pub fn new(setup: &Setup) -> Self {
        let (cells, merger, quads) = Default::default();
        let unusual = cells::unusual(setup.palette());
        Self { setup: setup.clone(), halo: HALO, occlusion: true, unusual, cells, merger, quads }
    }

    /// Whether it gives `ao`. Without that it reads only a cube's six neighbours, and merges more.
    #[must_use]
    pub fn occlusion(self, occlusion: bool) -> Self {
        Self { occlusion, ..self }
    }

    /// It then takes all outside the chunk for air.
    pub(crate) fn without_halo(self) -> Self {
        Self { halo: 0, ..self }
    }
}

impl Mesher for GreedyCubes {
    fn halo(&mut self) -> u8 {
        self.halo
    }

    /// # Panics
    ///
    /// If `samples` has no materials, or spans more than a chunk of 64 cells and its halo.
    fn mesh(&mut self, _: Chunk, samples: &Samples) -> Mesh {
        assert_eq!(samples.materials().len(), samples.values().len(), "cubes have materials");
        let padded = (self.halo == 0).then(|| in_air(samples));
        let samples = padded.as_ref().unwrap_or(samples);
        assert!(samples.extent().iter().all(|samples| *samples <= 66), "a chunk has at most 64 cells a side");
        if samples.extent().iter().any(|samples| *samples <= 2) {
            return Mesh::default();
        }
        let Self { cells, merger, quads, .. } = self;
        let materials = samples.materials();
        cells.resize(samples.extent(), self.occlusion);
        quads.clear();
        vectorized!(simd => {
            cells.read(simd, materials, self.setup.palette(), self.unusual.clone());
            for side in SIDES {
                quads.push_side(side, merger.merge(simd, cells, materials, side));
            }
            quads.mesh(simd, self.occlusion)
        })
    }
}

/// With one cell of air on every side.
fn in_air(samples: &Samples) -> Samples {
    let around = samples.region().grown(1, 1);
    let mut padded =
        Samples::new(around, vec![0.0; cast::index(around.volume())]).expect("it was just filled");
    padded.overlay(samples);
    padded
}
