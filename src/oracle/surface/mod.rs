//! What any smooth mesh of some samples must be.

mod doubles;
mod dual;
mod inner;
mod marching;
pub(crate) mod normals;
mod rims;

use std::collections::BTreeSet;

pub(crate) use dual::{BareEdges, Edge, unmet};
pub(crate) use rims::{Rims, crack};

use crate::{
    invariant::Code,
    space::{Each, Region, cast},
    stage::{Declaration, Mesh, Samples},
};

/// How far a vertex may lie from its place, in cells.
const TOLERANCE: f64 = 1e-3;

/// A point of the chunk's own lattice.
type Point = [usize; 3];

pub(crate) struct Flaw {
    pub code: Code,
    /// Where, relative to the chunk.
    pub at: [f64; 3],
    pub expected: String,
    pub actual: String,
}

fn flaw<T>(code: Code, at: [f64; 3], expected: impl ToString, actual: impl ToString) -> Result<T, Flaw> {
    Err(Flaw { code, at, expected: expected.to_string(), actual: actual.to_string() })
}

fn wide(vector: [f32; 3]) -> glam::DVec3 {
    vector.each(f64::from).into()
}

fn inside_out<T>(at: [f64; 3]) -> Result<T, Flaw> {
    flaw(Code::SeamsInsideOut, at, "anticlockwise as seen from the air", "clockwise")
}

/// Where a sound mesh ends.
pub(crate) enum Border {
    /// In its chunk's faces.
    Rims(Rims),
    /// At these edges.
    Open(Vec<Edge>),
}

struct Lattice<'a> {
    values: &'a [f32],
    size: usize,
    strides: [usize; 3],
    first: usize,
    /// How far a vertex may be off, and how much of that the engine has declared.
    tolerance: f64,
    snap: f64,
}

impl<'a> Lattice<'a> {
    fn new(samples: &'a Samples, halo: u8, declared: &Declaration) -> Self {
        let (side, halo) = (samples.extent()[0], usize::from(halo));
        let strides = [1, side, side * side];
        Self {
            values: samples.values(),
            size: side - 2 * halo - 1,
            strides,
            first: halo * strides.iter().sum::<usize>(),
            tolerance: tolerance(declared),
            snap: declared.tolerance.vertex,
        }
    }

    fn index(&self, point: Point) -> usize {
        self.first + point[0] + point[1] * self.strides[1] + point[2] * self.strides[2]
    }

    /// Where the surface crosses the edge that leaves `point` along `axis`, if the chunk has such an edge.
    #[inline(always)]
    fn crossing(&self, point: Point, axis: usize) -> Option<[f64; 3]> {
        if point[axis] >= self.size {
            return None;
        }
        let [a, b] = [0, self.strides[axis]].each(|step| f64::from(self.values[self.index(point) + step]));
        let mut crossing = point.each(|axis| axis as f64);
        crossing[axis] += a.abs() / (a.abs() + b.abs());
        ((a > 0.0) != (b > 0.0)).then_some(crossing)
    }
}

/// Judges a chunk's mesh against the samples, with their halo, that it was made from.
pub(crate) type Inspect = fn(&Mesh, &Samples, u8, &Declaration) -> Result<Border, Flaw>;

pub(crate) fn marching_cubes(
    mesh: &Mesh,
    samples: &Samples,
    halo: u8,
    declared: &Declaration,
) -> Result<Border, Flaw> {
    let lattice = Lattice::new(samples, halo, declared);
    well_formed(mesh, lattice.size, lattice.tolerance)?;
    let rims = marching::inspect(mesh, &lattice)?;
    materials(mesh, samples, halo, lattice.tolerance).map(|()| Border::Rims(rims))
}

pub(crate) fn dual(mesh: &Mesh, samples: &Samples, halo: u8, declared: &Declaration) -> Result<Border, Flaw> {
    let lattice = Lattice::new(samples, halo, declared);
    well_formed(mesh, lattice.size, 1.0 + lattice.tolerance)?;
    let edges = dual::inspect(mesh, &lattice, halo > 0)?;
    doubles::inspect(mesh, lattice.tolerance, 1)?;
    materials(mesh, samples, halo, lattice.tolerance).map(|()| Border::Open(edges))
}

/// A vertex in use that has a material has that of a solid corner of a cell that it touches.
fn materials(mesh: &Mesh, samples: &Samples, halo: u8, tolerance: f64) -> Result<(), Flaw> {
    if mesh.material.is_empty() || samples.materials().is_empty() {
        return Ok(());
    }
    let origin = samples.region().min.plus([halo; 3]);
    for vertex in mesh.indices.iter().map(|index| cast::index(*index)) {
        let (position, material) = (mesh.positions[vertex].each(f64::from), mesh.material[vertex]);
        let low = position.each(|axis| cast::truncate((axis - tolerance).ceil()) - 1);
        let high = position.each(|axis| cast::truncate((axis + tolerance).floor()) + 1);
        let around = || {
            Region::new(origin.plus(low), origin.plus(high))
                .cells()
                .filter_map(|sample| samples.material(sample))
        };
        if material == 0 || around().all(|own| own != material) {
            let solid = BTreeSet::from_iter(around().filter(|own| *own != 0));
            return flaw(
                Code::SeamsMaterial,
                position,
                format!("one of the materials {solid:?}"),
                format!("material {material}"),
            );
        }
    }
    Ok(())
}

pub(crate) fn tolerance(declared: &Declaration) -> f64 {
    TOLERANCE + declared.tolerance.vertex
}

/// Of a whole engine's, which may lie anywhere and have no normals.
pub(super) fn well_formed_anywhere(mesh: &Mesh) -> Result<(), Flaw> {
    lists_agree(mesh, [0.0; 3], mesh.normals.is_empty())?;
    if let Some(position) =
        mesh.positions.iter().find(|position| !position.iter().all(|axis| axis.is_finite()))
    {
        return flaw(Code::SeamsOffSurface, [0.0; 3], "a finite position", format!("{position:?}"));
    }
    mesh.positions
        .iter()
        .zip(&mesh.normals)
        .try_for_each(|(position, normal)| unit(position.each(f64::from), normal))
}

fn unit(position: [f64; 3], normal: &[f32; 3]) -> Result<(), Flaw> {
    // One that was rounded to bytes is off by up to 0.7%.
    if (0.99..=1.01).contains(&normal.iter().map(|axis| axis * axis).sum::<f32>().sqrt()) {
        return Ok(());
    }
    flaw(Code::SeamsNormalLength, position, "length 1", format!("{normal:?}"))
}

/// A flaw is placed at `middle`.
fn lists_agree(mesh: &Mesh, middle: [f64; 3], may_lack_normals: bool) -> Result<(), Flaw> {
    let vertices = mesh.positions.len();
    if !mesh.indices.len().is_multiple_of(3) {
        return flaw(Code::SeamsIndexCount, middle, "a multiple of 3", mesh.indices.len());
    }
    if let Some(index) = mesh.indices.iter().find(|index| cast::index(**index) >= vertices) {
        return flaw(Code::SeamsIndex, middle, format!("below {vertices}"), index);
    }
    if mesh.normals.len() != vertices && !may_lack_normals {
        return flaw(Code::SeamsNormalCount, middle, vertices, mesh.normals.len());
    }
    if ![0, vertices].contains(&mesh.material.len()) {
        return flaw(
            Code::SeamsAttributeCount,
            middle,
            format!("{vertices} values of `material`"),
            mesh.material.len(),
        );
    }
    if let Some((name, list)) = mesh.attributes.iter().find(|(_, list)| list.len() != vertices) {
        return flaw(Code::SeamsAttributeCount, middle, format!("{vertices} values of `{name}`"), list.len());
    }
    Ok(())
}

/// Vertices may lie `reach` outside the chunk.
fn well_formed(mesh: &Mesh, size: usize, reach: f64) -> Result<(), Flaw> {
    let middle = [size as f64 / 2.0; 3];
    lists_agree(mesh, middle, false)?;
    for (position, normal) in
        mesh.positions.iter().map(|position| position.each(f64::from)).zip(&mesh.normals)
    {
        if !position.iter().all(|axis| (-reach..=size as f64 + reach).contains(axis)) {
            let expected = format!("0 to {size} on each axis");
            return flaw(Code::SeamsOutside, middle, expected, format!("{position:?}"));
        }
        unit(position, normal)?;
    }
    Ok(())
}
