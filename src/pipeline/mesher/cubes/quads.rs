//! Merged faces, and the mesh that they make.

use std::{array, sync::LazyLock};

use fearless_simd::{Simd, f32x16, prelude::*};

use crate::{
    space::{Each, cast},
    stage::Mesh,
};

#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The two axes along the faces, and the one across them.
    pub axes: [usize; 3],
    pub positive: bool,
}

/// In the order of a mesh.
pub(super) const SIDES: [Side; 6] = [
    Side { axes: [1, 2, 0], positive: false },
    Side { axes: [1, 2, 0], positive: true },
    Side { axes: [0, 2, 1], positive: false },
    Side { axes: [0, 2, 1], positive: true },
    Side { axes: [0, 1, 2], positive: false },
    Side { axes: [0, 1, 2], positive: true },
];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quad {
    /// Its lowest cell in the chunk.
    pub cell: [u8; 3],
    /// Along its side's first axis and its second.
    pub size: [u8; 2],
    /// Two bits for each corner, from the lowest and then along the first axis.
    pub occlusion: u8,
    pub material: u16,
}

impl Quad {
    #[inline(always)]
    fn occlusion(&self) -> [u8; 4] {
        [self.occlusion & 3, self.occlusion >> 2 & 3, self.occlusion >> 4 & 3, self.occlusion >> 6]
    }
}

/// Each value of [`Quad::occlusion`], as a mesh holds it.
static LIGHTS: LazyLock<[[f32; 4]; 256]> = LazyLock::new(|| {
    array::from_fn(|bits| {
        Quad { occlusion: bits.to_le_bytes()[0], ..Quad::default() }.occlusion().map(f32::from)
    })
});

/// Those of a chunk, by side and then by layer.
#[derive(Clone, Debug, Default)]
pub(super) struct Quads {
    all: Vec<Quad>,
    /// Where those of each side end.
    ends: Vec<usize>,
}

impl Quads {
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.ends.clear();
    }

    /// Takes those of the next side. Within a layer they keep their order.
    pub(super) fn push_side(&mut self, side: Side, quads: &[Quad]) {
        let layer = |quad: &Quad| usize::from(quad.cell[side.axes[2]]) % 64;
        let (mut starts, mut end) = ([0; 64], self.all.len());
        quads.iter().for_each(|quad| starts[layer(quad)] += 1);
        for start in &mut starts {
            end += std::mem::replace(start, end);
        }
        self.all.resize(end, Quad::default());
        for quad in quads {
            self.all[starts[layer(quad)]] = *quad;
            starts[layer(quad)] += 1;
        }
        self.ends.push(end);
    }

    #[inline(always)]
    pub(super) fn mesh<S: Simd>(&self, simd: S, with_occlusion: bool) -> Mesh {
        let count = self.all.len();
        // Corners are stored a vector at a time, of which the next quad's overwrite the rest.
        let (mut positions, mut normals) = (vec![[0.0; 3]; 4 * count + 2], Vec::with_capacity(count));
        let mut indices = vec![[0; 6]; count];
        for (Side { axes: [u, v, axis], positive }, end) in SIDES.into_iter().zip(&self.ends) {
            let mut normal = [0.0; 3];
            normal[axis] = if positive { 1.0 } else { -1.0 };
            let mut cuts: [[u32; 6]; 2] = [[0, 1, 2, 0, 2, 3], [1, 2, 3, 1, 3, 0]];
            // x and then z turn about -y.
            if positive == (axis == 1) {
                cuts.iter_mut().for_each(|corners| corners.reverse());
            }
            let out = f32x16::load_array(simd, on_axis(axis, [positive; 4]));
            let across = f32x16::load_array(simd, on_axis(u, [false, true, true, false]));
            let up = f32x16::load_array(simd, on_axis(v, [false, false, true, true]));
            let [x, y, z] = [0, 1, 2].each(|axis| on_axis(axis, [true; 4]));
            let [x, y, z] =
                [f32x16::load_array(simd, x), f32x16::load_array(simd, y), f32x16::load_array(simd, z)];

            for (number, quad) in self.all[..*end].iter().enumerate().skip(normals.len()) {
                let (cell, [width, height]) = (quad.cell.each(f32::from), quad.size.each(f32::from));
                let corners = x * cell[0] + y * cell[1] + z * cell[2] + out + across * width + up * height;
                corners.store_slice(&mut positions.as_flattened_mut()[12 * number..][..16]);
                // The diagonal joins the brighter corners, so that a dark one shades alike whichever it is.
                let [a, b, c, d] = quad.occlusion();
                indices[number] =
                    cuts[usize::from(a + c < b + d)].each(|corner| cast::place(4 * number) + corner);
            }
            normals.resize(*end, [normal; 4]);
        }
        positions.truncate(4 * count);
        let mut mesh = Mesh::new(positions, normals.into_flattened(), indices.into_flattened());
        mesh.material = Vec::from_iter(self.all.iter().map(|quad| [quad.material; 4])).into_flattened();
        if with_occlusion && count > 0 {
            let lights = &*LIGHTS;
            let corners = Vec::from_iter(self.all.iter().map(|quad| lights[usize::from(quad.occlusion)]));
            mesh.attributes.insert("ao".to_owned(), corners.into_flattened());
        }
        mesh
    }
}

/// The positions of four corners, each 1 on an axis or else all 0, and four numbers to spare.
#[inline(always)]
fn on_axis(axis: usize, corners: [bool; 4]) -> [f32; 16] {
    let mut positions = [0.0; 16];
    for (corner, is_moved) in corners.into_iter().enumerate() {
        positions[3 * corner + axis] = f32::from(is_moved);
    }
    positions
}
