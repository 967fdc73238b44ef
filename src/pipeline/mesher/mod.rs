//! The reference meshers: one for smooth worlds, and one for cubes.

mod cubes;
mod haloless;
mod surface;
mod table;
mod vertices;

pub use cubes::GreedyCubes;
use fearless_simd::{Simd, f32x8, prelude::*, u32x16};
pub(crate) use haloless::Haloless;

use self::{surface::Surface, table::CASES};
use crate::{
    numeric::simd::vectorized,
    space::{Chunk, Each, Grid, cast},
    stage::{Mesh, Mesher, Samples},
};

/// Normals are central differences, which reach one sample past the chunk, as a cube's neighbours do.
pub(crate) const HALO: u8 = 1;

thread_local! {
    /// The vertex on each of the three edges that leave a sample. Only crossed edges are written or read, so it is never
    /// cleared, and a mesher that is made for one chunk need not make its own.
    static VERTICES: std::cell::Cell<Vec<u32>> = const { std::cell::Cell::new(Vec::new()) };
}

/// Marching cubes with shared, chunk-local vertices, watertight across chunks. In a world with materials, a vertex has
/// that of the solid end of its edge.
///
/// ```
/// use redig::{pipeline::{diff::DiffLayer, mesher::MarchingCubes}, space::Chunk, stage::{Mesher, Setup}};
///
/// let chunk = Chunk([0, 0, 0]);
/// let flat = DiffLayer::new(&Setup::default()).snapshot(chunk).samples();
/// let mesh = MarchingCubes::default().mesh(chunk, &flat);
/// assert_eq!(mesh.triangles().count(), 16 * 16 * 2);
/// assert!(mesh.normals.iter().all(|normal| *normal == [0.0, 1.0, 0.0]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct MarchingCubes {
    /// Listing it first sizes the mesh exactly, and keeps the unpredictable branches out of the arithmetic.
    surface: Surface,
    /// The case of each cell that the surface cuts.
    cases: Vec<u8>,
}

impl MarchingCubes {
    /// The most vertices and indices that one chunk's mesh can have.
    pub fn largest(grid: Grid) -> (usize, usize) {
        let size = cast::index(grid.size());
        let indices = CASES.iter().map(|case| case.indices).max().unwrap_or(0);
        (3 * size * (size + 1) * (size + 1), indices * size * size * size)
    }

    #[inline(always)]
    fn march<S: Simd>(&mut self, simd: S, values: &[f32], extent: [usize; 3]) -> Mesh {
        if !self.surface.find(simd, values, extent) {
            return Mesh::default();
        }
        let strides = [1, extent[0], extent[0] * extent[1]];
        let count = self.surface.edges.iter().map(Vec::len).sum();
        let mut mesh = Mesh::new(Vec::with_capacity(count), Vec::with_capacity(count), Vec::new());
        let mut vertices = VERTICES.take();
        if vertices.len() < 3 * values.len() {
            vertices = vec![0; 3 * values.len()];
        }
        for (axis, edges) in self.surface.edges.iter().enumerate() {
            for (vertex, low) in (cast::place(mesh.positions.len())..).zip(edges) {
                vertices[3 * cast::index(*low) + axis] = vertex;
            }
            vertices::push(simd, &mut mesh, values, strides, axis, edges);
        }

        let (table, [_, up, back], mut count) = (&*CASES, strides, 0);
        self.cases.resize(self.surface.cells.len(), 0);
        for (case, cell) in self.cases.iter_mut().zip(&self.surface.cells) {
            let near = &values[cast::index(*cell)..][..back + up + 2];
            let corners = [0, 1, up, up + 1, back, back + 1, back + up, back + up + 1].each(|at| near[at]);
            *case = f32x8::load_array(simd, corners).simd_gt(0.0).to_bitmask().to_le_bytes()[0];
            count += table[usize::from(*case)].indices;
        }
        // Each index is first `32 · cell + edge`, then its place in `vertices`, and then the index itself.
        let (mut corners, mut used) = (vec![0; count + 16], 0);
        for (case, cell) in self.cases.iter().zip(&self.surface.cells) {
            // Every cell writes all the room that a case can take, and the next one writes over what it left unused.
            let case = &table[usize::from(*case)];
            (u32x16::load_array(simd, case.edges) + 32 * cell).store_slice(&mut corners[used..][..16]);
            used += case.indices;
        }
        corners.truncate(count);
        for corner in &mut corners {
            let step = |axis: usize| (*corner >> (2 + axis) & 1) * cast::place(strides[axis]);
            *corner = 3 * (*corner / 32 + step(0) + step(1) + step(2)) + *corner % 4;
        }
        for triangle in corners.as_chunks_mut::<3>().0 {
            *triangle = triangle.each(|edge| vertices[cast::index(edge)]);
        }
        VERTICES.set(vertices);
        mesh.indices = corners;
        mesh
    }
}

impl Mesher for MarchingCubes {
    fn halo(&mut self) -> u8 {
        HALO
    }

    /// # Panics
    ///
    /// If `samples` spans more than a chunk of 64 cells and its halo.
    fn mesh(&mut self, _: Chunk, samples: &Samples) -> Mesh {
        let extent = samples.extent();
        assert!(extent.iter().all(|samples| *samples <= 67), "a chunk has at most 64 cells a side");
        if extent.iter().any(|samples| *samples < 4) {
            return Mesh::default();
        }
        // The usual size is built apart, with its strides as constants.
        let mut mesh = match extent {
            [19, 19, 19] => vectorized!(simd => self.march(simd, samples.values(), [19; 3])),
            _ => vectorized!(simd => self.march(simd, samples.values(), extent)),
        };
        if let materials @ [_, ..] = samples.materials()
            && !mesh.is_empty()
        {
            for (edges, stride) in self.surface.edges.iter().zip([1, extent[0], extent[0] * extent[1]]) {
                // The other end is air, which is 0.
                let solid_end = |low: usize| materials[low].max(materials[low + stride]);
                mesh.material.extend(edges.iter().map(|low| solid_end(cast::index(*low))));
            }
        }
        mesh
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::{
        numeric::simd::at_every_width,
        space::{Cell, Region},
    };

    /// Each triangle's corners, as the bits of a position and a normal, a cell and a vertex at a time.
    fn plain(samples: &Samples) -> Vec<[[u32; 3]; 2]> {
        let value = |at: glam::I64Vec3| f64::from(samples.get(Cell(at.into())).unwrap());
        let downhill = |at| DVec3::from(glam::I64Vec3::AXES.map(|step| value(at - step) - value(at + step)));
        let corner = |cell: Cell, corner: u32| {
            glam::I64Vec3::from(cell.0)
                + glam::I64Vec3::from([0, 1, 2].map(|axis| i64::from(corner >> axis & 1)))
        };
        let mut corners = Vec::new();
        for cell in samples.region().grown(-1, -2).cells() {
            let case =
                &CASES[(0..8).map(|at| usize::from(value(corner(cell, at)) > 0.0) << at).sum::<usize>()];
            for edge in &case.edges[..case.indices] {
                let (low, axis) = (corner(cell, edge / 4), cast::index(edge % 4));
                let high = low + glam::I64Vec3::AXES[axis];
                let t =
                    Some(value(low) / (value(low) - value(high))).filter(|t| t.is_finite()).unwrap_or(0.5);
                let along_edge = DVec3::AXES[axis] * if value(low) > 0.0 { 1.0 } else { -1.0 };
                let normal =
                    (downhill(low) * (1.0 - t) + downhill(high) * t).try_normalize().unwrap_or(along_edge);
                let position = low.as_dvec3() + DVec3::AXES[axis] * t;
                corners.push(
                    [position, normal]
                        .map(|vector| vector.to_array().map(|axis| cast::single(axis).to_bits())),
                );
            }
        }
        corners
    }

    #[test]
    fn every_width_gives_the_plain_mesh_of_any_extent() {
        let odd = [1.0, 0.0, -0.0, f32::NAN, 1e-45, -1.0, f32::INFINITY, -3e38, 1.0, -1.0];
        let mut cubes = MarchingCubes::default();
        for last in (2..=65).map(|x| [x, 2, 3]).chain([[17; 3], [3, 65, 2], [65; 3]]) {
            let region = Region::new([-1; 3], last);
            for kind in 0..3 {
                let value = |Cell([x, y, z]): Cell| {
                    let mixed = (x * x * 7 + y * y * y * 3 + z * x * 5 + y + 999).rem_euclid(101);
                    match kind {
                        0 if last != [65; 3] => odd[cast::index(mixed) % odd.len()],
                        1 => (x + y - z - 1) as f32 + mixed as f32 / 77.0,
                        _ => 1.0,
                    }
                };
                let samples = Samples::new(region, region.cells().map(value).collect()).unwrap();
                let right = plain(&samples);
                assert!(kind != 1 || !right.is_empty());
                at_every_width(|width| {
                    let mesh = cubes.mesh(Chunk([0; 3]), &samples);
                    let corner = |index: &u32| {
                        [&mesh.positions, &mesh.normals].map(|all| all[cast::index(*index)].map(f32::to_bits))
                    };
                    assert!(
                        mesh.indices.iter().map(corner).eq(right.iter().copied()),
                        "{last:?}, {kind}, {width}"
                    );
                });
            }
        }
    }
}
