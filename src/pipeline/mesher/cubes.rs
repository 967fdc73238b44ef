//! The reference mesher for worlds of cubes.

use super::HALO;
use crate::{
    log::Palette,
    space::{Chunk, Each, cast},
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
}

impl GreedyCubes {
    /// A mesher for a world's materials.
    pub fn new(setup: &Setup) -> Self {
        Self { setup: setup.clone(), halo: HALO, occlusion: true }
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
        let mut quads = Quads::default();
        if samples.extent().iter().all(|samples| *samples > 2) {
            let cubes = Padded::new(samples, self.setup.palette(), self.occlusion);
            for (axis, positive) in [0, 1, 2].into_iter().flat_map(|axis| [(axis, false), (axis, true)]) {
                cubes.merge(Side::new(axis, positive), &mut quads);
            }
        }
        if self.occlusion && !quads.mesh.is_empty() {
            quads.mesh.attributes.insert("ao".to_owned(), quads.occlusion);
        }
        quads.mesh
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

#[derive(Clone, Copy)]
struct Side {
    /// The two axes along the faces, and the one across them.
    axes: [usize; 3],
    positive: bool,
}

impl Side {
    fn new(axis: usize, positive: bool) -> Self {
        Self { axes: [[1, 2, 0], [0, 2, 1], [0, 1, 2]][axis], positive }
    }
}

/// What two faces must share to merge.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    material: u16,
    /// At the corners, from the lowest and then along the side's first axis.
    occlusion: [u8; 4],
}

/// The cells of one row along x, a bit each.
#[derive(Clone, Copy, Default)]
struct Row {
    solid: u128,
    opaque: u128,
    /// Opaque, and a whole cube.
    hiding: u128,
}

/// A chunk and one cell on every side.
struct Padded<'a> {
    materials: &'a [u16],
    extent: [usize; 3],
    strides: [usize; 3],
    rows: Vec<Row>,
    /// For each cell, whether it darkens the corners that it touches. Empty without occlusion.
    shades: Vec<bool>,
}

impl<'a> Padded<'a> {
    fn new(samples: &'a Samples, palette: &Palette, occlusion: bool) -> Self {
        let (materials, extent) = (samples.materials(), samples.extent());
        let mut shades = vec![false; if occlusion { materials.len() } else { 0 }];
        let mut rows = vec![Row::default(); extent[1] * extent[2]];
        for (at, (row, cells)) in rows.iter_mut().zip(materials.chunks(extent[0])).enumerate() {
            let mut x = 0;
            for run in cells.chunk_by(PartialEq::eq) {
                let bits = if run[0] == 0 { 0 } else { ((1 << run.len()) - 1) << x };
                // A field may give a number that the world lacks, which is for `field` to find.
                let (opaque, cube) = palette.get(run[0]).map_or((true, true), |own| (own.opaque, own.cube));
                row.solid |= bits;
                row.opaque |= if opaque { bits } else { 0 };
                if opaque && cube && bits != 0 {
                    row.hiding |= bits;
                    let start = at * extent[0] + x;
                    shades.get_mut(start..start + run.len()).unwrap_or_default().fill(true);
                }
                x += run.len();
            }
        }
        Self { materials, extent, strides: [1, extent[0], extent[0] * extent[1]], rows, shades }
    }

    /// The faces to draw: a word for each layer and each step along the second axis, and a bit along the first.
    fn faces(&self, Side { axes: [_, v, axis], positive }: Side) -> Vec<u64> {
        let [width, height, depth] = self.extent.each(|samples| samples - 2);
        let lines = self.extent[v] - 2;
        let mut faces = vec![0; (self.extent[axis] - 2) * lines];
        for z in 0..depth {
            for y in 0..height {
                let at = y + 1 + (z + 1) * self.extent[1];
                let own = self.rows[at];
                let (solid, hiding) = match (axis, positive) {
                    (0, true) => (own.solid >> 1, own.hiding >> 1),
                    (0, false) => (own.solid << 1, own.hiding << 1),
                    _ => {
                        let step = if axis == 1 { 1 } else { self.extent[1] };
                        let next = self.rows[if positive { at + step } else { at - step }];
                        (next.solid, next.hiding)
                    }
                };
                let shown = (own.solid & !solid | own.opaque & !hiding) >> 1 & ((1 << width) - 1);
                let mut shown = u64::try_from(shown).expect("a chunk is at most 64 wide");
                match axis {
                    0 => {
                        while shown != 0 {
                            faces[cast::index(shown.trailing_zeros()) * lines + z] |= 1 << y;
                            shown &= shown - 1;
                        }
                    }
                    1 => faces[y * lines + z] = shown,
                    _ => faces[z * lines + y] = shown,
                }
            }
        }
        faces
    }

    /// Of the face of the cell at `[u, v, layer]`, along the side's axes.
    #[inline]
    fn look(&self, side: Side, [u, v, layer]: [usize; 3]) -> Look {
        let [across, up, out] = side.axes.each(|axis| self.strides[axis]);
        let at = (u + 1) * across + (v + 1) * up + (layer + 1) * out;
        let material = self.materials[at];
        if self.shades.is_empty() {
            return Look { material, occlusion: [3; 4] };
        }
        let lowest = if side.positive { at + out } else { at - out } - across - up;
        let shades = |u: usize, v: usize| u8::from(self.shades[lowest + u * across + v * up]);
        let corner = |u: usize, v: usize| match shades(u, 1) + shades(1, v) {
            2 => 0,
            sides => 3 - sides - shades(u, v),
        };
        Look { material, occlusion: [corner(0, 0), corner(2, 0), corner(2, 2), corner(0, 2)] }
    }

    fn merge(&self, side: Side, quads: &mut Quads) {
        let mut faces = self.faces(side);
        for (layer, lines) in faces.chunks_mut(self.extent[side.axes[1]] - 2).enumerate() {
            for v in 0..lines.len() {
                while lines[v] != 0 {
                    let u = cast::index(lines[v].trailing_zeros());
                    let look = self.look(side, [u, v, layer]);
                    let matches = |u: usize, v: usize| self.look(side, [u, v, layer]) == look;
                    let run = cast::index((lines[v] >> u).trailing_ones());
                    let width = 1 + (u + 1..u + run).take_while(|u| matches(*u, v)).count();
                    let bits = u64::MAX >> (64 - width) << u;
                    let fits = |v: &usize| lines[*v] & bits == bits && (u..u + width).all(|u| matches(u, *v));
                    let height = 1 + (v + 1..lines.len()).take_while(fits).count();
                    lines[v..v + height].iter_mut().for_each(|line| *line &= !bits);
                    quads.push(side, [u, v, layer], [width, height], look);
                }
            }
        }
    }
}

#[derive(Default)]
struct Quads {
    mesh: Mesh,
    occlusion: Vec<f32>,
}

impl Quads {
    fn push(&mut self, side: Side, [u, v, layer]: [usize; 3], [width, height]: [usize; 2], look: Look) {
        let first = cast::place(self.mesh.positions.len());
        let mut normal = [0.0; 3];
        normal[side.axes[2]] = if side.positive { 1.0 } else { -1.0 };
        for [u, v] in [[u, v], [u + width, v], [u + width, v + height], [u, v + height]] {
            let mut position = [0.0; 3];
            for (axis, value) in side.axes.into_iter().zip([u, v, layer + usize::from(side.positive)]) {
                position[axis] = value as f32;
            }
            self.mesh.positions.push(position);
        }
        self.mesh.normals.extend([normal; 4]);
        self.mesh.material.extend([look.material; 4]);
        self.occlusion.extend(look.occlusion.map(f32::from));

        // The diagonal joins the brighter corners, so that a dark one shades alike whichever it is.
        let [a, b, c, d] = look.occlusion;
        let mut corners = if a + c >= b + d { [0, 1, 2, 0, 2, 3] } else { [1, 2, 3, 1, 3, 0] };
        // x and then z turn about -y.
        if side.positive == (side.axes[2] == 1) {
            corners.reverse();
        }
        self.mesh.indices.extend(corners.each(|corner| first + corner));
    }
}
