//! Triangles face the air, and normals lie on the side that their triangles face.

use glam::{DVec3, IVec3};
use itertools::iproduct;

use super::{Facet, Scene, between, flaw};
use crate::{
    invariant::Code,
    oracle::{rays, surface::Flaw},
    space::Each,
};

impl Scene<'_> {
    /// It needs only the corners of each triangle's cell, and so judges even a single layer of loaded chunks. One triangle
    /// may lean against its cell, so a mesh is judged as a whole.
    pub(super) fn judge_winding(&self, facets: &[&Facet<'_>]) -> Result<(), Flaw> {
        let (mut area, mut along) = (0.0, 0.0);
        for facet @ Facet { corners: [a, b, c], .. } in facets {
            let low = facet.centre().floor().as_ivec3();
            let towards_air =
                |corner: IVec3| Some((0.5 - (corner - low).as_dvec3()) * f64::from(self.sign(corner)?));
            let out = between(low, low + 1).map(towards_air).sum::<Option<DVec3>>();
            let front = (*b - *a).cross(*c - *a) / 2.0;
            area += front.length();
            along += front.dot(out.unwrap_or_default().normalize_or_zero());
        }
        if area >= 4.0 && along < -0.6 * area {
            return flaw(
                Code::SeamsInsideOut,
                facets[0].centre(),
                "triangles that face the air",
                "a mesh that faces the solid",
            );
        }
        Ok(())
    }

    /// Whether the density falls the way that a triangle faces, at each corner of its cell. Across a thin sheet or a crease
    /// it may not, and a right normal then lies behind the triangle.
    pub(super) fn is_plain(&self, facet: &Facet<'_>) -> bool {
        let Some(front) = rays::normal(facet.corners) else { return false };
        let density = |sample: IVec3| Some(f64::from(self.patch.density[self.place(sample)?]));
        let fall = |sample: IVec3, step: i32| {
            let [x, y, z] =
                IVec3::AXES.map(|axis| Some(density(sample - step * axis)? - density(sample + step * axis)?));
            DVec3::new(x?, y?, z?).try_normalize()
        };
        let low = facet.centre().floor().as_ivec3();
        iproduct!([1, 1 << facet.level()], between(low, low + 1))
            .all(|(step, sample)| fall(sample, step).is_some_and(|fall| fall.dot(front) > 0.25))
    }

    /// On a steep triangle a right normal may lean behind it, so a mesh is judged as a whole.
    pub(super) fn judge_normals(facets: &[&Facet<'_>]) -> Result<(), Flaw> {
        let (mut area, mut along, mut worst) = (0.0, 0.0, (0.0, DVec3::ZERO));
        for facet @ Facet { corners: [a, b, c], vertices, drawn, .. } in facets {
            let normals = vertices.iter().filter_map(|vertex| drawn.mesh.normals.get(*vertex));
            let mean = normals.map(|normal| DVec3::from(normal.each(f64::from))).sum::<DVec3>() / 3.0;
            let front = (*b - *a).cross(*c - *a) / 2.0;
            (area, along) = (area + front.length(), along + front.dot(mean));
            if front.dot(mean) < worst.0 {
                worst = (front.dot(mean), facet.centre());
            }
        }
        if area >= 4.0 && along < -0.6 * area {
            return flaw(
                Code::SeamsNormalSide,
                worst.1,
                "normals on the side that the triangles face",
                "normals behind them",
            );
        }
        Ok(())
    }
}
