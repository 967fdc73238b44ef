//! The reference mesher.

mod haloless;
mod table;

use glam::DVec3;
pub(crate) use haloless::Haloless;

use self::table::CASES;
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
}

impl MarchingCubes {
    /// The most vertices and indices that one chunk's mesh can have.
    pub fn largest(grid: Grid) -> (usize, usize) {
        let size = cast::index(grid.size());
        let triangles = CASES.iter().map(Vec::len).max().unwrap_or(0);
        (3 * size * (size + 1) * (size + 1), 3 * triangles * size * size * size)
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
        let mut mesh = Mesh::default();
        let solid_count = values.iter().filter(|value| **value > 0.0).count();
        if width.min(height).min(depth) < 2 || solid_count == 0 || solid_count == values.len() {
            return mesh;
        }
        let strides = [1, held[0], held[0] * held[1]];
        let at = |x: usize, y: usize, z: usize| (x + 1) + (y + 1) * strides[1] + (z + 1) * strides[2];
        let rows = || (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        // One bit a sample, so that a row without a crossing costs a few instructions.
        let signs: Vec<u128> = rows()
            .map(|(y, z)| {
                values[at(0, y, z)..][..width]
                    .iter()
                    .rfold(0, |bits, value| bits << 1 | u128::from(*value > 0.0))
            })
            .collect();
        let row = |y: usize, z: usize| signs[y.min(height - 1) + z.min(depth - 1) * height];
        let cells = (1 << (width - 1)) - 1;

        self.vertices.resize(values.len(), [0; 3]);
        for (y, z) in rows() {
            let here = row(y, z);
            for (axis, crossed) in [(here ^ here >> 1) & cells, here ^ row(y + 1, z), here ^ row(y, z + 1)]
                .into_iter()
                .enumerate()
            {
                for x in set_bits(crossed) {
                    let (t, normal) = crossing(values, at(x, y, z), strides, axis);
                    let position = DVec3::new(x as f64, y as f64, z as f64) + DVec3::AXES[axis] * t;
                    self.vertices[at(x, y, z)][axis] = cast::vertex(mesh.positions.len());
                    mesh.positions.push(position.to_array().map(cast::single));
                    mesh.normals.push(normal.to_array().map(cast::single));
                }
            }
        }

        let corners: [usize; 8] =
            std::array::from_fn(|corner| (0..3).map(|axis| (corner >> axis & 1) * strides[axis]).sum());
        let cases = &*CASES;
        for (y, z) in rows().filter(|&(y, z)| y + 1 < height && z + 1 < depth) {
            let around = [row(y, z), row(y + 1, z), row(y, z + 1), row(y + 1, z + 1)];
            let (any, all) = around.iter().fold((0, u128::MAX), |(any, all), row| (any | row, all & row));
            for x in set_bits((any | any >> 1) & !(all & all >> 1) & cells) {
                let case = around.iter().rfold(0, |case, row| case << 2 | cast::index(row >> x & 3));
                let edges = cases[case].as_flattened();
                mesh.indices.extend(
                    edges.iter().map(|edge| self.vertices[at(x, y, z) + corners[edge.corner]][edge.axis]),
                );
            }
        }
        mesh
    }
}

fn set_bits(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| cast::index(bits.trailing_zeros()));
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// How far along the edge that leaves sample `low` the surface lies, and its normal there. Always measured
/// from the low end, so that neighbouring chunks get the same bits.
fn crossing(values: &[f32], low: usize, strides: [usize; 3], axis: usize) -> (f64, DVec3) {
    let value = |at: usize| f64::from(values[at]);
    let downhill = |at: usize| DVec3::from(strides.map(|stride| value(at - stride) - value(at + stride)));
    let high = low + strides[axis];
    let t = Some(value(low) / (value(low) - value(high))).filter(|t| t.is_finite()).unwrap_or(0.5);
    let along_edge = DVec3::AXES[axis] * if value(low) > 0.0 { 1.0 } else { -1.0 };
    (t, (downhill(low) * (1.0 - t) + downhill(high) * t).normalize_or(along_edge))
}
