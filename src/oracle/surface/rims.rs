//! The open edges of a marching cubes mesh: none inside its chunk, and in its faces those that a neighbour meets.

use std::collections::BTreeMap;

use super::{Edge, Flaw, Lattice, flaw};
use crate::{
    invariant::Code,
    numeric::fingerprint,
    space::{Each, cast},
    stage::Mesh,
};

/// How a mesh ends at one face of its chunk.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Rim {
    /// A sum over the open edges that changes sign with their direction, so two rims that meet add up to
    /// zero.
    pub edges: u64,
    /// A hash of the samples in the face.
    pub samples: u64,
}

/// The low and the high rim on each axis.
pub(crate) type Rims = [[Rim; 2]; 3];

/// The lattice edge that a vertex lies on, so that vertices need not be shared to count as one.
#[derive(Clone, Copy)]
struct Name {
    /// A byte for each axis: twice the coordinate on a sample, and the odd number between two.
    code: u32,
    /// A bit for each face of the chunk that it lies in.
    faces: u8,
}

impl Name {
    #[inline]
    fn of(vertex: &[f32; 3], size: usize, snap: f64) -> Self {
        let [x, y, z] = vertex.each(|axis| {
            let is_snapped = snap > 0.0 && f64::from((axis - axis.round()).abs()) <= snap;
            let axis = if is_snapped { axis.round() } else { axis };
            let whole = cast::truncate(axis.into());
            u8::try_from(2 * whole + i64::from(axis > whole as f32)).unwrap_or(0)
        });
        let faces = |name: u8| u8::from(name == 0) | u8::from(usize::from(name) == 2 * size) << 1;
        Self { code: u32::from_be_bytes([0, x, y, z]), faces: faces(x) | faces(y) << 2 | faces(z) << 4 }
    }

    /// Its code without one axis, which is then the same on both sides of a face.
    fn in_face(self, axis: usize) -> u32 {
        self.code & !(0xff_0000 >> (8 * axis))
    }
}

/// How many triangles run each way along an edge, and one of their sides.
type Tally = BTreeMap<[u32; 2], ([u32; 2], Edge)>;

fn count(tally: &mut Tally, [from, to]: [u32; 2], edge: Edge) {
    if from != to {
        tally.entry([from.min(to), from.max(to)]).or_insert(([0; 2], edge)).0[usize::from(from > to)] += 1;
    }
}

fn sides(mesh: &Mesh) -> impl Iterator<Item = Edge> {
    mesh.triangles().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]])
}

/// Every edge is met by one that runs the other way, except in the chunk's faces.
pub(super) fn inspect(mesh: &Mesh, lattice: &Lattice<'_>) -> Result<Rims, Flaw> {
    let names =
        Vec::from_iter(mesh.positions.iter().map(|vertex| Name::of(vertex, lattice.size, lattice.snap)));
    // An edge and its reverse cancel.
    let signed = |from: u32, to: u32| {
        let hash = fingerprint::chain([u64::from(from.min(to)) << 32 | u64::from(from.max(to))]);
        hash.wrapping_mul((i64::from(from < to) - i64::from(from > to)).cast_unsigned())
    };
    let (mut rims, mut inner) = (Rims::default(), 0_u64);
    for corners in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.each(|corner| names[cast::index(corner)]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let faces = from.faces & to.faces;
            if faces == 0 {
                inner = inner.wrapping_add(signed(from.code, to.code));
            } else if faces.is_power_of_two() {
                let (axis, side) = (cast::index(faces.ilog2() / 2), cast::index(faces.ilog2() % 2));
                let rim = &mut rims[axis][side];
                rim.edges = rim.edges.wrapping_add(signed(from.in_face(axis), to.in_face(axis)));
            }
            // Along the chunk's own edge, any of three neighbours may be the one that meets it.
        }
    }
    if inner != 0 {
        find_open_edge(mesh, lattice)?;
    }
    let (strides, side) = (lattice.strides, lattice.size + 1);
    let mut face = Vec::with_capacity(side * side);
    for (axis, rims) in rims.iter_mut().enumerate() {
        for (rim, level) in rims.iter_mut().zip([0, lattice.size]) {
            let first = lattice.first + level * strides[axis];
            let [u, v] = [1, 2].map(|turn| strides[(axis + turn) % 3]);
            face.clear();
            for b in 0..side {
                face.extend((0..side).map(|a| lattice.values[first + a * u + b * v]));
            }
            rim.samples = fingerprint::of_values(&face);
        }
    }
    Ok(rims)
}

fn find_open_edge(mesh: &Mesh, lattice: &Lattice<'_>) -> Result<(), Flaw> {
    let mut tally = Tally::new();
    for edge in sides(mesh) {
        let [from, to] = edge.each(|end| Name::of(&end, lattice.size, lattice.snap));
        if from.faces & to.faces == 0 {
            count(&mut tally, [from.code, to.code], edge);
        }
    }
    let Some(([lowest, _], ([forth, back], [from, to]))) =
        tally.into_iter().find(|(_, ([forth, back], _))| forth != back)
    else {
        return Ok(());
    };
    let [_, at @ ..] = lowest.to_be_bytes();
    let (code, actual) = match (forth.max(back), forth.min(back)) {
        (2, 0) => (Code::SeamsInsideOut, "two triangles with opposite winding".to_owned()),
        (1, 0) => (Code::SeamsHole, "a triangle on one side only".to_owned()),
        (more, fewer @ 1..) => (Code::SeamsDoubled, format!("{} triangles", more + fewer)),
        (more, _) => (Code::SeamsDoubled, format!("{more} triangles on one side")),
    };
    let expected = format!("a triangle on each side of the edge from {from:?} to {to:?}");
    flaw(code, at.map(|axis| f64::from(axis) / 2.0), expected, actual)
}

/// An edge in the face between a lower and a higher chunk that the other does not meet: which of the two has more
/// triangles at it, and its ends as offsets from the lower one.
pub(crate) fn crack(meshes: [&Mesh; 2], axis: usize, size: usize, snap: f64) -> Option<(usize, Edge)> {
    let mut tallies = [Tally::new(), Tally::new()];
    for (side, mesh) in meshes.into_iter().enumerate() {
        for mut edge in sides(mesh) {
            let [from, to] = edge.each(|end| Name::of(&end, size, snap));
            if from.faces & to.faces == 1 << (2 * axis + 1 - side) {
                edge.iter_mut().for_each(|end| end[axis] = size as f32);
                count(&mut tallies[side], [from.in_face(axis), to.in_face(axis)], edge);
            }
        }
    }
    let excess = |side: usize, ends: &[u32; 2]| {
        tallies[side].get(ends).map_or(0, |([forth, back], _)| i64::from(*forth) - i64::from(*back))
    };
    tallies.iter().flatten().find_map(|(ends, (_, edge))| {
        let [low, high] = [0, 1].map(|side| excess(side, ends));
        (low + high != 0).then_some((usize::from(high.abs() > low.abs()), *edge))
    })
}
