//! What any marching cubes mesh of some samples must be, whatever its case table.

use super::{Flaw, Lattice, Point, flaw};
use crate::{
    space::cast,
    stage::{Hasher, Mesh},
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

pub(super) fn inspect(mesh: &Mesh, lattice: &Lattice<'_>) -> Result<Rims, Flaw> {
    let strides = lattice.strides;
    within_cells(mesh, lattice.tolerance)?;
    on_the_surface(mesh, lattice)?;
    let mut rims = open_edges(mesh, lattice)?;
    faces_the_air(mesh, lattice)?;
    for (axis, rims) in rims.iter_mut().enumerate() {
        for (rim, level) in rims.iter_mut().zip([0, lattice.size]) {
            let (first, [u, v]) =
                (lattice.first + level * strides[axis], [1, 2].map(|turn| strides[(axis + turn) % 3]));
            let face =
                (0..=lattice.size).flat_map(|b| (0..=lattice.size).map(move |a| first + a * u + b * v));
            rim.samples =
                Hasher::default().singles(&face.map(|at| lattice.values[at]).collect::<Vec<_>>()).finish();
        }
    }
    Ok(rims)
}

fn within_cells(mesh: &Mesh, tolerance: f64) -> Result<(), Flaw> {
    for corners in mesh.triangles() {
        let spills = |axis: usize| {
            let [a, b, c] = corners.map(|corner| f64::from(corner[axis]));
            a.max(b).max(c) - tolerance > (a.min(b).min(c) + tolerance).floor() + 1.0
        };
        if (0..3).any(spills) {
            return flaw(
                "a triangle joins vertices of different cells",
                corners[0].map(f64::from),
                "three vertices of one cell",
                format!("{corners:?}"),
            );
        }
    }
    Ok(())
}

/// Every vertex in use is a crossing, and every crossing has a vertex.
fn on_the_surface(mesh: &Mesh, lattice: &Lattice<'_>) -> Result<(), Flaw> {
    let mut used = vec![false; mesh.positions.len()];
    mesh.indices.iter().for_each(|index| used[cast::index(*index)] = true);
    let mut covered = vec![[false; 3]; lattice.values.len()];
    for (vertex, _) in
        mesh.positions.iter().map(|vertex| vertex.map(f64::from)).zip(used).filter(|(_, used)| *used)
    {
        let nearest: Point = vertex.map(|axis| cast::index(cast::truncate(axis + 0.5)));
        let mut found = false;
        for (axis, back) in [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1)]
            .into_iter()
            .filter(|&(axis, back)| nearest[axis] >= back)
        {
            let mut point = nearest;
            point[axis] -= back;
            if lattice
                .crossing(point, axis)
                .is_some_and(|crossing| (0..3).all(|k| (crossing[k] - vertex[k]).abs() <= lattice.tolerance))
            {
                (found, covered[lattice.index(point)][axis]) = (true, true);
            }
        }
        if !found {
            return flaw(
                "a vertex is not on the field's surface",
                vertex,
                "a point where the density crosses zero",
                format!("a vertex at {vertex:?} in the chunk"),
            );
        }
    }
    let side = lattice.size + 1;
    for (y, z, axis) in
        itertools::iproduct!(0..side, 0..side, 0..3).filter(|&(y, z, axis)| [0, y, z][axis] < lattice.size)
    {
        let row = &lattice.values[lattice.index([0, y, z])..];
        let pairs = row.iter().zip(&row[lattice.strides[axis]..]).take(side - usize::from(axis == 0));
        for (x, _) in pairs
            .enumerate()
            .filter(|(x, (a, b))| (**a > 0.0) != (**b > 0.0) && !covered[lattice.index([*x, y, z])][axis])
        {
            // At a sample itself the triangles may have no area, and a mesher may drop those.
            let between =
                |crossing: &[f64; 3]| (crossing[axis] - crossing[axis].round()).abs() > lattice.tolerance;
            if let Some(crossing) = lattice.crossing([x, y, z], axis).filter(between) {
                return flaw(
                    "part of the surface has no triangle",
                    crossing,
                    format!("a vertex at {crossing:?} in the chunk"),
                    "none",
                );
            }
        }
    }
    Ok(())
}

/// Seen from the air end of a lattice edge, the triangles at its vertex go round it anticlockwise. One
/// triangle may turn back, but those of a cell always add up to a quarter turn, whatever the case table.
fn faces_the_air(mesh: &Mesh, lattice: &Lattice<'_>) -> Result<(), Flaw> {
    let whole = |value: f32| cast::truncate(f64::from(value) + 0.5);
    let between = |value: f32| (f64::from(value) - whole(value) as f64).abs() > lattice.tolerance;
    let axes: Vec<Option<usize>> =
        mesh.positions.iter().map(|vertex| (0..3).find(|axis| between(vertex[*axis]))).collect();
    let mut turns = vec![0.0; axes.len()];
    for corners in mesh.indices.as_chunks::<3>().0 {
        for [at, next, last] in
            [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|order| order.map(|k| cast::index(corners[k])))
        {
            let Some(axis) = axes[at] else { continue };
            // On a diamond in place of a circle, a quarter turn is exactly 1. A neighbour with no direction
            // gives NaN.
            let [(a, b), (c, d)] = [next, last].map(|other| {
                let [u, v] = [1, 2].map(|turn| {
                    mesh.positions[other][(axis + turn) % 3] - mesh.positions[at][(axis + turn) % 3]
                });
                let size = Some(u.abs() + v.abs()).filter(|size| *size > 0.01).unwrap_or(f32::NAN);
                (u / size, v / size)
            });
            turns[at] += a * d - b * c;
        }
    }
    let mut by_edge: Vec<(Point, usize, f32)> = Vec::with_capacity(turns.len());
    for ((vertex, axis), turn) in mesh.positions.iter().zip(axes).zip(turns).filter(|(_, turn)| *turn != 0.0)
    {
        let low = vertex.map(|value| {
            cast::index(if between(value) { cast::truncate(value.into()) } else { whole(value) })
        });
        by_edge.extend(axis.map(|axis| (low, axis, turn)));
    }
    by_edge.sort_by_key(|&(low, axis, _)| (lattice.index(low), axis));
    for same in by_edge.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (low, turn) = (same[0].0, same.iter().map(|(.., turn)| turn).sum::<f32>());
        let towards_air = if lattice.values[lattice.index(low)] > 0.0 { turn } else { -turn };
        if towards_air < -0.5 {
            return flaw(
                "triangles face the solid",
                low.map(|axis| axis as f64),
                "anticlockwise as seen from the air",
                "clockwise",
            );
        }
    }
    Ok(())
}

/// Every edge is met by one that runs the other way, except in the chunk's faces.
fn open_edges(mesh: &Mesh, &Lattice { size, snap, .. }: &Lattice<'_>) -> Result<Rims, Flaw> {
    // Twice the coordinate on a sample, and the odd number between two: it names the lattice edge, so
    // vertices need not be shared to count as one.
    let name = |vertex: &[f32; 3]| {
        let [x, y, z] = vertex.map(|axis| {
            let axis = if snap > 0.0 && f64::from((axis - axis.round()).abs()) <= snap {
                axis.round()
            } else {
                axis
            };
            let whole = cast::truncate(axis.into());
            u8::try_from(2 * whole + i64::from(axis > whole as f32)).unwrap_or(0)
        });
        u32::from_be_bytes([0, x, y, z])
    };
    let names: Vec<u32> = mesh.positions.iter().map(name).collect();
    let mut edges = Vec::with_capacity(mesh.indices.len());
    for [a, b, c] in mesh
        .indices
        .as_chunks()
        .0
        .iter()
        .map(|corners| corners.map(|corner| u64::from(names[cast::index(corner)])))
    {
        let sides = [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to);
        edges.extend(sides.map(|(from, to)| from.min(to) << 32 | from.max(to) << 8 | u64::from(from < to)));
    }
    edges.sort_unstable();

    let mut rims = Rims::default();
    for same in edges.chunk_by(|a, b| a >> 1 == b >> 1) {
        let excess: i64 = same.iter().map(|edge| if edge & 1 == 1 { 1 } else { -1 }).sum();
        if excess == 0 {
            continue;
        }
        let [_, ax, ay, az, bx, by, bz, _] = same[0].to_be_bytes().map(usize::from);
        let (mut a, mut b) = ([ax, ay, az], [bx, by, bz]);
        let mut faces = (0..3).filter(|&axis| a[axis] == b[axis] && a[axis] % (2 * size) == 0);
        match (faces.next(), faces.next()) {
            (None, _) => {
                return flaw(
                    "the mesh has a hole, or a triangle that faces the wrong way",
                    a.map(|axis| axis as f64 / 2.0),
                    "a triangle on each side of an edge",
                    "an open edge",
                );
            }
            (Some(axis), None) => {
                let rim = &mut rims[axis][usize::from(a[axis] > 0)];
                (a[axis], b[axis]) = (0, 0);
                let hash = Hasher::default()
                    .int(a.iter().chain(&b).fold(0, |packed, axis| packed << 8 | *axis as u64))
                    .finish();
                rim.edges = rim.edges.wrapping_add(hash.wrapping_mul(excess.cast_unsigned()));
            }
            // Along the chunk's own edge, any of three neighbours may be the one that meets it.
            (Some(_), Some(_)) => {}
        }
    }
    Ok(rims)
}
