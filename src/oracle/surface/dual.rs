//! What any dual mesh must be: a vertex in each cell on the surface, and a quad around each edge that it crosses.
//!
//! Which of two chunks owns an edge that touches their common face is the mesher's choice. So only the edges clear of
//! a chunk's faces are demanded of it. A missing or doubled quad at a face shows as an open edge that nothing meets,
//! or as a crossed edge that no chunk's mesh goes round.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, I64Vec3};
use itertools::{Itertools, iproduct};

use super::{Flaw, Lattice, flaw, inside_out, wide};
use crate::{
    invariant::Code,
    space::{Cell, Region, cast},
    stage::{Mesh, Samples},
};

/// A triangle's side, from one corner to the next.
pub(crate) type Edge = [[f32; 3]; 2];

/// The cells that hold a vertex, give or take the tolerance.
fn cells(vertex: [f32; 3], tolerance: f64) -> impl Iterator<Item = I64Vec3> + Clone {
    let [low, high] = [-tolerance, tolerance].map(|off| (wide(vertex) + off).floor().as_i64vec3());
    iproduct!(low.x..=high.x, low.y..=high.y, low.z..=high.z).map(I64Vec3::from)
}

struct Signs<'a> {
    lattice: &'a Lattice<'a>,
    /// How far past the chunk's own samples there are more.
    beyond: i64,
}

impl Signs<'_> {
    fn solid(&self, point: I64Vec3) -> Option<bool> {
        let Lattice { values, size, strides, first, .. } = *self.lattice;
        let held = point.min_element() >= -self.beyond && point.max_element() <= size as i64 + self.beyond;
        let offset = point.dot(strides.map(|stride| stride as i64).into());
        held.then(|| values[cast::index(first as i64 + offset)] > 0.0)
    }

    fn on_surface(&self, cell: I64Vec3) -> bool {
        let corners = iproduct!(0..2, 0..2, 0..2).map(|step| self.solid(cell + I64Vec3::from(step)));
        corners.collect::<Option<BTreeSet<bool>>>().is_some_and(|signs| signs.len() == 2)
    }
}

/// Gives the open edges.
pub(super) fn inspect(mesh: &Mesh, lattice: &Lattice<'_>, has_halo: bool) -> Result<Vec<Edge>, Flaw> {
    let (signs, size) = (Signs { lattice, beyond: has_halo.into() }, lattice.size as i64);
    let mut covered = BTreeSet::new();
    for vertex in
        BTreeSet::from_iter(&mesh.indices).into_iter().map(|index| mesh.positions[cast::index(*index)])
    {
        let holders = cells(vertex, lattice.tolerance).filter(|cell| signs.on_surface(*cell));
        if holders.clone().next().is_none() {
            let expected = "a point in a cell with both solid and air corners";
            let actual = format!("a vertex at {vertex:?} in the chunk");
            return flaw(Code::SeamsOffSurface, wide(vertex).into(), expected, actual);
        }
        covered.extend(holders.map(<[i64; 3]>::from));
    }
    for (x, y, z, axis) in iproduct!(1..size, 1..size, 1..size, 0..3) {
        let low = I64Vec3::new(x, y, z);
        let [along, u, v] = [0, 1, 2].map(|turn| I64Vec3::AXES[(axis + turn) % 3]);
        if low.dot(along) == size - 1 || signs.solid(low) == signs.solid(low + along) {
            continue;
        }
        if let Some(cell) =
            [low, low - u, low - v, low - u - v].iter().find(|cell| !covered.contains(&cell.to_array()))
        {
            let expected = format!("a vertex in the chunk's cell {:?}", cell.to_array());
            return flaw(Code::SeamsMissing, (cell.as_dvec3() + 0.5).into(), expected, "none");
        }
    }
    mesh.triangles().try_for_each(|corners| judge_triangle(corners, &signs))?;
    Ok(open_edges(mesh))
}

/// A triangle's cells name the edge that it goes round. One with a corner on a cell's border is passed over.
fn judge_triangle(corners: [[f32; 3]; 3], signs: &Signs<'_>) -> Result<(), Flaw> {
    let only = |corner: [f32; 3]| Itertools::exactly_one(cells(corner, signs.lattice.tolerance)).ok();
    let [Some(a), Some(b), Some(c)] = corners.map(only) else { return Ok(()) };
    let (normal, low, at) = ((b - a).cross(c - a), a.max(b).max(c), wide(corners[0]).into());
    // Two vertices of one cell, as where the surface is kept manifold.
    if normal == I64Vec3::ZERO && (low - a.min(b).min(c)).max_element() <= 1 {
        return Ok(());
    }
    let ends = [low, low + normal.abs()].map(|end| signs.solid(end));
    if normal.length_squared() != 1
        || low - a.min(b).min(c) != I64Vec3::ONE - normal.abs()
        || ends[0] == ends[1]
    {
        let expected = "vertices from three of the cells around an edge that the surface crosses";
        flaw(Code::SeamsCells, at, expected, format!("{corners:?}"))
    } else if ends[0] != Some(normal.element_sum() > 0) {
        inside_out(at)
    } else {
        Ok(())
    }
}

/// The edges that no edge of the same mesh runs back along.
fn open_edges(mesh: &Mesh) -> Vec<Edge> {
    let mut excess: BTreeMap<[[u32; 3]; 2], i64> = BTreeMap::new();
    for [a, b, c] in
        mesh.triangles().map(|corners| corners.map(|corner| corner.map(|axis| (axis + 0.0).to_bits())))
    {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *excess.entry([from.min(to), from.max(to)]).or_default() += to.cmp(&from) as i64;
        }
    }
    let open = excess.into_iter().filter(|(_, excess)| *excess != 0);
    open.map(|([low, high], excess)| {
        if excess > 0 { [low, high] } else { [high, low] }.map(|end| end.map(f32::from_bits))
    })
    .collect()
}

/// The first of a chunk's open edges that should be met and is not. `around` gives the open edges of the chunk at
/// an offset, or `None` where there is no mesh to judge.
pub(crate) fn unmet<'a>(
    size: i64,
    tolerance: f64,
    around: impl Fn([i64; 3]) -> Option<&'a [Edge]>,
) -> Option<Edge> {
    let mut by_cell: BTreeMap<[i64; 3], Vec<[DVec3; 2]>> = BTreeMap::new();
    for offset in iproduct!(-1..2, -1..2, -1..2).map(I64Vec3::from) {
        for edge in around(offset.into()).unwrap_or_default() {
            let ends = edge.map(|end| wide(end) + (offset * size).as_dvec3());
            by_cell.entry(ends[0].floor().as_i64vec3().into()).or_default().push(ends);
        }
    }
    let same = |a: DVec3, b: DVec3| a.abs_diff_eq(b, tolerance);
    around([0; 3])?.iter().copied().find(|&[from, to]| {
        // The quad that meets it goes round an edge of a cell at either end, which any chunk there may own.
        let mut owners = [from, to].into_iter().flat_map(|end| cells(end, 1.0 + tolerance));
        let mut starting = cells(to, tolerance).filter_map(|cell| by_cell.get(&cell.to_array())).flatten();
        !same(wide(from), wide(to))
            && !starting.any(|other| same(other[0], wide(to)) && same(other[1], wide(from)))
            && owners.all(|cell| {
                let offset = cell.div_euclid(I64Vec3::splat(size));
                offset.abs().max_element() <= 1 && around(offset.into()).is_some()
            })
    })
}

/// The crossed edges that start in a chunk, and that no triangle goes round yet. Each is its low end, counted from the
/// chunk's lowest cell, and its axis.
pub(crate) struct BareEdges {
    edges: BTreeSet<([i64; 3], usize)>,
    size: i64,
}

impl BareEdges {
    /// Takes the chunk's own samples, without a halo.
    pub(crate) fn new(samples: &Samples) -> Self {
        let size = samples.extent()[0] as i64 - 1;
        let lattice = Region::new([0; 3], [size; 3]);
        let solid = |point: I64Vec3| samples.values()[lattice.index(Cell(point.into()))] > 0.0;
        let edges = iproduct!(lattice.grown(0, -1).cells().map(|Cell(low)| low), 0..3);
        let crossed = |&(low, axis): &([i64; 3], usize)| {
            solid(low.into()) != solid(I64Vec3::from(low) + I64Vec3::AXES[axis])
        };
        Self { edges: edges.filter(crossed).collect(), size }
    }

    pub(crate) fn first(&self) -> Option<([i64; 3], usize)> {
        self.edges.first().copied()
    }

    pub(crate) fn any_for(&self, offset: [i64; 3]) -> bool {
        self.edges.iter().any(|(low, axis)| self.touches(offset, *low, *axis))
    }

    /// Takes out all that the chunk at `offset` may own.
    pub(crate) fn excuse(&mut self, offset: [i64; 3]) {
        let edges = std::mem::take(&mut self.edges).into_iter();
        self.edges = edges.filter(|(low, axis)| !self.touches(offset, *low, *axis)).collect();
    }

    /// Whether an edge touches the chunk at `offset`, which may then own it.
    fn touches(&self, offset: [i64; 3], low: [i64; 3], along: usize) -> bool {
        (0..3).all(|axis| match offset[axis] {
            -1 => low[axis] == 0,
            1 => axis == along && low[axis] == self.size - 1,
            _ => true,
        })
    }

    /// Takes out those that the mesh of the chunk at `offset` goes round. A corner on a cell's border stands for every
    /// edge near it, since the triangles there may have no area, and a mesher may drop those.
    pub(crate) fn cover(&mut self, offset: [i64; 3], mesh: &Mesh, tolerance: f64) {
        let shift = I64Vec3::from(offset) * self.size;
        let in_reach =
            |corner: &[f32; 3]| wide(*corner).abs().cmple(DVec3::splat(2.0 * self.size as f64)).all();
        for corners in mesh.triangles().filter(|corners| corners.iter().all(in_reach)) {
            let only = corners.map(|corner| Itertools::exactly_one(cells(corner, tolerance)).ok());
            if let [Some(a), Some(b), Some(c)] = only {
                let normal = (b - a).cross(c - a).abs();
                if let Some(axis) = I64Vec3::AXES.iter().position(|axis| *axis == normal) {
                    self.edges.remove(&((a.max(b).max(c) + shift).into(), axis));
                }
                continue;
            }
            let on_borders = corners.into_iter().zip(only).filter(|(_, only)| only.is_none());
            for cell in on_borders.flat_map(|(corner, _)| cells(corner, tolerance)) {
                for (axis, u, v) in iproduct!(0..3, 0..2, 0..2) {
                    let low = cell + u * I64Vec3::AXES[(axis + 1) % 3] + v * I64Vec3::AXES[(axis + 2) % 3];
                    self.edges.remove(&((low + shift).into(), axis));
                }
            }
        }
    }
}
