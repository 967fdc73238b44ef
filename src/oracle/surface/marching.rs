//! What any marching cubes mesh of some samples must be, whatever its case table.

use glam::IVec4;

use super::{Flaw, Lattice, Point, Rims, doubles, flaw, inner, inside_out, rims};
use crate::{
    invariant::Code,
    numeric::simd::vectorized,
    space::{Each, cast},
    stage::Mesh,
};

pub(super) fn inspect(mesh: &Mesh, lattice: &Lattice<'_>) -> Result<Rims, Flaw> {
    within_cells(mesh, lattice.tolerance)?;
    let inner = on_the_surface(mesh, lattice)?;
    doubles::inspect(mesh, lattice.tolerance, 3)?;
    let rims = rims::inspect(mesh, lattice)?;
    faces_the_air(mesh, &inner, lattice).map(|()| rims)
}

/// Without a call to the maths library.
#[inline]
fn floor(value: f64) -> i32 {
    let whole = cast::narrow(cast::truncate(value));
    whole.saturating_sub(i32::from(f64::from(whole) > value))
}

fn within_cells(mesh: &Mesh, tolerance: f64) -> Result<(), Flaw> {
    // For each vertex, the lowest cell that it touches and the highest.
    let mut cells = vec![[IVec4::ZERO; 2]; mesh.positions.len()];
    for (cells, vertex) in cells.iter_mut().zip(&mesh.positions) {
        let [x, y, z] =
            vertex.each(|axis| [-floor(tolerance - f64::from(axis)) - 1, floor(f64::from(axis) + tolerance)]);
        *cells = [0, 1].each(|end| IVec4::new(x[end], y[end], z[end], 0));
    }
    for corners in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.each(|corner| cells[cast::index(corner)]);
        if a[0].max(b[0]).max(c[0]).cmpgt(a[1].min(b[1]).min(c[1])).any() {
            let corners = corners.each(|corner| mesh.positions[cast::index(corner)]);
            let at = corners[0].map(f64::from);
            return flaw(Code::SeamsCells, at, "three vertices of one cell", format!("{corners:?}"));
        }
    }
    Ok(())
}

/// Every crossing has a vertex, and every other vertex in use lies in a cell on the surface. Says which those are.
fn on_the_surface(mesh: &Mesh, lattice: &Lattice<'_>) -> Result<Vec<bool>, Flaw> {
    let mut inner = vec![false; mesh.positions.len()];
    let kinds = || lattice.values.iter().fold(0, |kinds, value| kinds | if *value > 0.0 { 1 } else { 2 });
    if mesh.is_empty() && kinds() != 3 {
        return Ok(inner);
    }
    let mut used = vec![false; mesh.positions.len()];
    mesh.indices.iter().for_each(|index| used[cast::index(*index)] = true);
    let (mut covered, mut count) = (vec![[false; 3]; lattice.values.len()], 0);
    for (at, vertex) in mesh.positions.iter().enumerate().filter(|(at, _)| used[*at]) {
        let vertex = vertex.each(f64::from);
        let nearest: Point = vertex.each(|axis| cast::index(cast::truncate(axis + 0.5)));
        let level = [0, 1, 2].each(|axis| (nearest[axis] as f64 - vertex[axis]).abs() <= lattice.tolerance);
        let mut found = false;
        for axis in (0..3).filter(|axis| level[(axis + 1) % 3] & level[(axis + 2) % 3]) {
            for back in 0..nearest[axis].min(1) + 1 {
                let point = [0, 1, 2].each(|k| nearest[k] - if k == axis { back } else { 0 });
                if lattice
                    .crossing(point, axis)
                    .is_some_and(|at| (at[axis] - vertex[axis]).abs() <= lattice.tolerance)
                {
                    found = true;
                    count += u32::from(!std::mem::replace(&mut covered[lattice.index(point)][axis], true));
                }
            }
        }
        inner[at] = !found;
    }
    if inner.contains(&true) {
        inner::inspect(mesh, &inner, lattice)?;
    }
    if count == vectorized!(_ => crossings(lattice)) {
        return Ok(inner);
    }
    let Some(crossing) = first_uncovered(&covered, lattice) else { return Ok(inner) };
    let near = |vertex: &[f64; 3]| (0..3).all(|axis| (vertex[axis] - crossing[axis]).abs() < 0.5);
    let strays = mesh.positions.iter().zip(&inner).filter(|(_, inner)| **inner);
    match strays.map(|(vertex, _)| vertex.each(f64::from)).find(near) {
        Some(vertex) => inner::off_the_surface(vertex),
        None => {
            let expected = format!("a vertex at {crossing:?} in the chunk");
            flaw(Code::SeamsMissing, crossing, expected, "none")
        }
    }
}

/// The first crossing that needs a vertex and has none.
fn first_uncovered(covered: &[[bool; 3]], lattice: &Lattice<'_>) -> Option<[f64; 3]> {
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
            let needed = |crossing: &[f64; 3]| {
                (crossing[axis] - crossing[axis].round()).abs() > lattice.tolerance
                    || borders_a_quad([x, y, z], axis, lattice)
            };
            if let Some(crossing) = lattice.crossing([x, y, z], axis).filter(needed) {
                return Some(crossing);
            }
        }
    }
    None
}

/// Whether a crossed edge is one of four that part a cell's solid face from its air face. That quad has an area even
/// where all its corners are samples, as on flat ground at a whole height.
fn borders_a_quad(point: Point, axis: usize, lattice: &Lattice<'_>) -> bool {
    let [u, v] = [1, 2].map(|turn| (axis + turn) % 3);
    let signs = |across_u: usize, across_v: usize| {
        let mut low = point;
        (low[u], low[v]) = (across_u, across_v);
        [0, lattice.strides[axis]].map(|step| lattice.values[lattice.index(low) + step] > 0.0)
    };
    let cells = |at: usize| at.saturating_sub(1)..=at.min(lattice.size - 1);
    itertools::iproduct!(cells(point[u]), cells(point[v])).any(|(a, b)| {
        itertools::iproduct!(a..=a + 1, b..=b + 1).all(|(a, b)| signs(a, b) == signs(point[u], point[v]))
    })
}

/// How many of the chunk's edges the surface crosses.
#[inline(always)]
fn crossings(lattice: &Lattice<'_>) -> u32 {
    // 1 for a solid sample of the chunk, 2 for air, and 0 in the halo or between rows.
    let side = lattice.size + 1;
    let (row, layer) = (side + 1, (side + 1) * (side + 1));
    let (mut kinds, mut solid) = (vec![0; layer * (side + 1)], vec![0_u8; lattice.values.len()]);
    for (kind, value) in solid.iter_mut().zip(lattice.values) {
        *kind = if *value > 0.0 { 1 } else { 2 };
    }
    for z in 0..side {
        for y in 0..side {
            kinds[y * row + z * layer..][..side].copy_from_slice(&solid[lattice.index([0, y, z])..][..side]);
        }
    }
    let mut count = 0;
    for stride in [1, row, layer] {
        for (own, next) in kinds.iter().zip(&kinds[stride..]) {
            count += u32::from(own + next == 3);
        }
    }
    count
}

/// Seen from the air end of a lattice edge, the triangles at its vertex go round it anticlockwise. One
/// triangle may turn back, but those of a cell always add up to a quarter turn, whatever the case table.
fn faces_the_air(mesh: &Mesh, inner: &[bool], lattice: &Lattice<'_>) -> Result<(), Flaw> {
    let whole = |value: f32| cast::truncate(f64::from(value) + 0.5);
    let between = |value: f32| (f64::from(value) - whole(value) as f64).abs() > lattice.tolerance;
    let axes: Vec<Option<usize>> = mesh
        .positions
        .iter()
        .zip(inner)
        .map(|(vertex, inner)| vertex.each(between).iter().position(|between| *between && !inner))
        .collect();
    // The first axis across the edge comes round again, so that both are found by adding.
    let places: Vec<[f32; 5]> = mesh.positions.iter().map(|&[x, y, z]| [x, y, z, x, y]).collect();
    let mut turns = vec![0.0; axes.len()];
    for corners in mesh.indices.as_chunks::<3>().0 {
        let [first, second, third] = corners.each(cast::index);
        for [at, next, last] in [[first, second, third], [second, third, first], [third, first, second]] {
            let Some(axis) = axes[at] else { continue };
            // On a diamond in place of a circle, a quarter turn is exactly 1. A neighbour with no direction
            // gives NaN.
            let [[a, b], [c, d]] = [next, last]
                .each(|other| [1, 2].each(|turn| places[other][axis + turn] - places[at][axis + turn]));
            let (from, to) = (a.abs() + b.abs(), c.abs() + d.abs());
            turns[at] += (a * d - b * c) / if (from > 0.01) & (to > 0.01) { from * to } else { f32::NAN };
        }
    }
    let mut by_edge: Vec<(Point, usize, f32)> = Vec::with_capacity(turns.len());
    for ((vertex, axis), turn) in mesh.positions.iter().zip(axes).zip(turns).filter(|(_, turn)| *turn != 0.0)
    {
        let low = vertex.each(|value| {
            cast::index(if between(value) { cast::truncate(value.into()) } else { whole(value) })
        });
        by_edge.extend(axis.map(|axis| (low, axis, turn)));
    }
    let towards_air =
        |low: Point, turn: f32| if lattice.values[lattice.index(low)] > 0.0 { turn } else { -turn };
    if !by_edge.iter().any(|(low, _, turn)| towards_air(*low, *turn) < 0.0) {
        return Ok(());
    }
    by_edge.sort_by_key(|&(low, axis, _)| (lattice.index(low), axis));
    for same in by_edge.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (low, turn) = (same[0].0, same.iter().map(|(.., turn)| turn).sum::<f32>());
        if towards_air(low, turn) < -0.5 {
            return inside_out(low.map(|axis| axis as f64));
        }
    }
    Ok(())
}
