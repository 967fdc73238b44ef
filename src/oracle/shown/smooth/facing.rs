//! Triangles face the air, and normals lie on the side that their triangles face, and go with those or with the density.

use glam::{DVec3, IVec3};
use itertools::{Itertools, iproduct};

use super::{Facet, Scene, around, between, flaw};
use crate::{
    invariant::Code,
    oracle::{
        rays,
        surface::{
            Flaw,
            normals::{self, Ranges},
        },
    },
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

    /// Whether a normal is no mean of how the density falls within two cells of a place, nor of the triangles there.
    fn is_astray(&self, normal: DVec3, at: DVec3) -> Option<bool> {
        let (low, slack) = (at.floor().as_ivec3(), normals::SLACK + self.declared.tolerance.angle);
        let density = |sample: IVec3| {
            self.sign(sample).and(self.place(sample)).map(|at| f64::from(self.patch.density[at]))
        };
        let [mut falls, mut fronts] = [Ranges::EMPTY; 2];
        for (sample, axis) in
            iproduct!(between(low - 2, low + 3), 0..3).filter(|(sample, axis)| sample[*axis] < low[*axis] + 3)
        {
            falls.add(axis, density(sample)? - density(sample + IVec3::AXES[axis])?);
        }
        for facet in around(low, 1).filter_map(|cell| self.by_cell.get(&cell)).flatten() {
            let corners = self.facets[*facet].corners;
            if corners.iter().any(|corner| corner.distance(at) <= 0.01) {
                let front = rays::normal(corners)?;
                (0..3).for_each(|axis| fronts.add(axis, front[axis]));
            }
        }
        Some(!falls.allows(normal, slack) && !fronts.allows(normal, slack))
    }

    /// Of the triangles of one mesh.
    pub(super) fn judge_directions(&self, facets: &[&Facet<'_>]) -> Result<(), Flaw> {
        let mesh = &facets[0].drawn.mesh;
        if facets[0].level() > 0 || normals::are_placeholders(mesh) {
            return Ok(());
        }
        let vertices = facets.iter().flat_map(|facet| {
            let front = rays::normal(facet.corners).unwrap_or_default();
            let normal = |vertex: usize| DVec3::from(mesh.normals[vertex].each(f64::from));
            facet.corners.into_iter().zip(facet.vertices).map(move |(at, vertex)| (at, normal(vertex), front))
        });
        let suspects = vertices.filter(|(_, normal, front)| !normal.abs_diff_eq(*front, normals::SLACK));
        let suspects =
            suspects.unique_by(|(at, ..)| at.to_array().each(f64::to_bits)).take(normals::MAX_SUSPECTS);
        let mut wrong = suspects.filter(|(at, normal, _)| self.is_astray(*normal, *at) == Some(true));
        let Some((at, normal, front)) = wrong.nth(normals::MANY - 1) else { return Ok(()) };
        let expected =
            format!("about {}, to match the density gradient and the triangles", normals::shown(front));
        flaw(Code::SeamsNormal, at, expected, normals::shown(normal))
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
                "normals on the back side",
            );
        }
        Ok(())
    }
}
