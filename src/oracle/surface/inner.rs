//! Vertices of a marching cubes mesh that are no crossing of a lattice edge.
//!
//! MC33 needs one inside some ambiguous cells, and marching tetrahedra has them on every diagonal. Where they lie in
//! their cell is the mesher's choice.

use glam::{DVec3, IVec3, Vec3};
use itertools::iproduct;

use super::{Flaw, Lattice, flaw};
use crate::{invariant::Code, space::cast, stage::Mesh};

pub(super) fn off_the_surface<T>(vertex: [f64; 3]) -> Result<T, Flaw> {
    let actual = format!("a vertex at {vertex:?} in the chunk");
    flaw(Code::SeamsOffSurface, vertex, "a point where the density crosses zero", actual)
}

/// Each triangle with one of the `inner` vertices lies in a cell on the surface.
pub(super) fn inspect(mesh: &Mesh, inner: &[bool], lattice: &Lattice<'_>) -> Result<(), Flaw> {
    let last = IVec3::splat(cast::narrow(lattice.size as i64) - 1);
    for indices in mesh.indices.as_chunks::<3>().0 {
        let indices = indices.map(cast::index);
        let [a, b, c] = indices.map(|index| Vec3::from(mesh.positions[index]).as_dvec3());
        for (vertex, _) in [a, b, c].into_iter().zip(indices).filter(|(_, index)| inner[*index]) {
            let low = (a.max(b).max(c) - 1.0 - lattice.tolerance).ceil().as_ivec3().max(IVec3::ZERO);
            let high = (a.min(b).min(c) + lattice.tolerance).floor().as_ivec3().min(last);
            let mut cells = iproduct!(low.x..=high.x, low.y..=high.y, low.z..=high.z).map(IVec3::from);
            if !cells.any(|cell| may_hold(cell, vertex, lattice)) {
                return off_the_surface(vertex.into());
            }
        }
    }
    Ok(())
}

fn may_hold(cell: IVec3, vertex: DVec3, lattice: &Lattice<'_>) -> bool {
    let within = vertex - cell.as_dvec3();
    let (mut solid, mut largest, mut density) = (0, 0.0_f64, 0.0);
    for corner in iproduct!(0..2, 0..2, 0..2).map(IVec3::from) {
        let value = f64::from(lattice.values[lattice.index((cell + corner).to_array().map(cast::index))]);
        solid += u8::from(value > 0.0);
        largest = largest.max(value.abs());
        density += value * (1.0 - (within - corner.as_dvec3()).abs()).element_product();
    }
    // On a lattice edge it is a misplaced crossing, unless the density there is all but zero: samples near zero
    // draw a cell's centre vertex onto the edge between them.
    let off_lattice = (vertex - vertex.round()).abs().cmpgt(DVec3::splat(lattice.tolerance));
    let on_edge = off_lattice.bitmask().count_ones() <= 1;
    (1..8).contains(&solid) && (!on_edge || density.abs() <= 4.0 * lattice.tolerance * largest)
}
