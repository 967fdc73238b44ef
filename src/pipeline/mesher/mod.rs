//! The reference mesher.

mod haloless;
mod signs;
mod table;

use glam::DVec3;
pub(crate) use haloless::Haloless;

use self::{
    signs::{Signs, set_bits},
    table::CASES,
};
use crate::{
    space::{Chunk, Grid, cast},
    stage::{Mesh, Mesher, Samples},
};

/// Normals are central differences, which reach one sample past the chunk.
pub(crate) const HALO: u8 = 1;

/// Marching cubes with shared, chunk-local vertices, watertight across chunks.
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
    /// The vertex on each of the three edges that leave a sample. Only crossed edges are written or read.
    vertices: Vec<[u32; 3]>,
    signs: Signs,
    /// The crossed edges, as a sample and an axis, and the surface's cells, as a place and a case. Listing them first
    /// sizes the mesh exactly, and keeps the unpredictable branches out of the arithmetic.
    edges: Vec<([usize; 3], usize)>,
    cells: Vec<(usize, usize)>,
    /// Normals at any length. Their roots are taken in a short loop, where the processor overlaps them.
    slopes: Vec<DVec3>,
}

impl MarchingCubes {
    /// The most vertices and indices that one chunk's mesh can have.
    pub fn largest(grid: Grid) -> (usize, usize) {
        let size = cast::index(grid.size());
        let indices = CASES.iter().map(|case| case.len()).max().unwrap_or(0);
        (3 * size * (size + 1) * (size + 1), indices * size * size * size)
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
        let (values, held) = (samples.values(), samples.extent());
        let [width, height, depth] = held.map(|samples| samples.saturating_sub(2));
        assert!(width.max(height).max(depth) <= 65, "a chunk has at most 64 cells a side");
        let strides = [1, held[0], held[0] * held[1]];
        let at = |x: usize, y: usize, z: usize| (x + 1) + (y + 1) * strides[1] + (z + 1) * strides[2];
        if width.min(height).min(depth) < 2 {
            return Mesh::default();
        }
        let Some(signs) = self.signs.rows(values, held) else { return Mesh::default() };

        let (cases, in_row, mut index_count) = (&*CASES, (1 << (width - 1)) - 1, 0);
        self.edges.clear();
        self.cells.clear();
        for z in 0..depth {
            let [near, far] = [z, (z + 1).min(depth - 1)].map(|z| &signs[z * height..][..height]);
            for y in 0..height {
                let above = (y + 1).min(height - 1);
                let around @ [here, up, back, both] = [near[y], near[above], far[y], far[above]];
                let (any, all) = (here | up | back | both, here & up & back & both);
                let surface = (any | any >> 1) & !(all & all >> 1) & in_row;
                if surface == 0 {
                    continue;
                }
                for (axis, crossed) in [(0, (here ^ here >> 1) & in_row), (1, here ^ up), (2, here ^ back)] {
                    set_bits(crossed).for_each(|x| self.edges.push(([x, y, z], axis)));
                }
                for x in set_bits(if y + 1 < height && z + 1 < depth { surface } else { 0 }) {
                    let case = around.iter().rfold(0, |case, row| case << 2 | cast::index(row >> x & 3));
                    index_count += cases[case].len();
                    self.cells.push((at(x, y, z), case));
                }
            }
        }

        let count = self.edges.len();
        let mut mesh =
            Mesh::new(Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(index_count));
        self.vertices.resize(values.len(), [0; 3]);
        self.slopes.clear();
        for (vertex, &([x, y, z], axis)) in (0..).zip(&self.edges) {
            let (t, slope) = crossing(values, at(x, y, z), strides, axis);
            let position = DVec3::new(real(x), real(y), real(z)) + DVec3::AXES[axis] * t;
            self.vertices[at(x, y, z)][axis] = vertex;
            mesh.positions.push(single(position));
            self.slopes.push(slope);
        }
        mesh.normals.extend(self.slopes.iter().zip(&self.edges).map(|(slope, &([x, y, z], axis))| {
            let along_edge = || DVec3::AXES[axis] * if values[at(x, y, z)] > 0.0 { 1.0 } else { -1.0 };
            single(slope.try_normalize().unwrap_or_else(along_edge))
        }));

        let offsets: [usize; 32] = std::array::from_fn(|edge| {
            3 * (0..3).map(|axis| (edge >> (2 + axis) & 1) * strides[axis]).sum::<usize>() + edge % 4
        });
        let vertices = self.vertices.as_flattened();
        for &(cell, case) in &self.cells {
            let vertex = |edge: &u8| vertices[3 * cell + offsets[usize::from(edge % 32)]];
            mesh.indices.extend(cases[case].iter().map(vertex));
        }
        mesh
    }
}

/// By way of a signed integer, which the processor converts in one step.
fn real(place: usize) -> f64 {
    place.cast_signed() as f64
}

fn single(vector: DVec3) -> [f32; 3] {
    [cast::single(vector.x), cast::single(vector.y), cast::single(vector.z)]
}

/// How far along the edge that leaves sample `low` the surface lies, and the slope there. Always measured
/// from the low end, so that neighbouring chunks get the same bits.
#[inline]
fn crossing(values: &[f32], low: usize, strides: [usize; 3], axis: usize) -> (f64, DVec3) {
    let value = |at: usize| f64::from(values[at]);
    let high = low + strides[axis];
    let t = Some(value(low) / (value(low) - value(high))).filter(|t| t.is_finite()).unwrap_or(0.5);
    (t, downhill(values, low, strides) * (1.0 - t) + downhill(values, high, strides) * t)
}

#[inline(always)]
fn downhill(values: &[f32], at: usize, strides: [usize; 3]) -> DVec3 {
    let slope = |stride: usize| f64::from(values[at - stride]) - f64::from(values[at + stride]);
    DVec3::new(slope(strides[0]), slope(strides[1]), slope(strides[2]))
}
