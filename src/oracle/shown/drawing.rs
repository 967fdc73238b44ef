//! What a patch draws, without what an engine is free to choose: its triangles, its meshes and its free faces.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use crate::{
    oracle::{faces::DrawnFaces, sides::Side},
    space::{Cell, Each, Position, Region, cast},
    stage::{MATERIAL, Patch, Setup},
};

/// Keeps vertices that lie on the lattice from changing their cell with their last bit.
const SKEW: f64 = 0.0137;

pub(crate) struct Drawing {
    /// What each number of a row is. The first is the material.
    pub columns: Vec<String>,
    /// A row for each required face that is drawn, or one for each different vertex in a cell.
    pub rows: BTreeMap<(Cell, Option<Side>), Vec<Vec<f32>>>,
}

impl Drawing {
    /// `None` if the patch shows no meshes, or coarse ones, since the way of the camera may decide those.
    pub(crate) fn new(patch: &Patch, setup: &Setup, tolerance: f64) -> Option<Self> {
        if patch.meshes.as_ref()?.iter().any(|drawn| drawn.level > Some(0)) {
            return None;
        } else if !setup.header().is_cubes() {
            return Some(Self::of_vertices(patch));
        }
        let DrawnFaces { names, faces } = DrawnFaces::new(patch, setup.palette(), tolerance);
        let corners = names.into_iter().flat_map(|name| std::iter::repeat_n(name, 4));
        Some(Self {
            columns: [MATERIAL.to_owned()].into_iter().chain(corners).collect(),
            rows: faces.into_iter().map(|((cell, side), row)| ((cell, Some(side)), vec![row])).collect(),
        })
    }

    fn of_vertices(patch: &Patch) -> Self {
        let meshes = || patch.meshes.iter().flatten();
        let names = BTreeSet::from_iter(meshes().flat_map(|drawn| drawn.mesh.attributes.keys()));
        let mut rows: BTreeMap<_, Vec<Vec<f32>>> = BTreeMap::new();
        for (drawn, mesh) in meshes().map(|drawn| (drawn, &drawn.mesh)) {
            let origin = DVec3::from(Position::from(drawn.origin).minus(patch.cells.min.into()));
            for vertex in BTreeSet::from_iter(mesh.indices.iter().map(|index| cast::index(*index))) {
                let Some(position) = mesh.positions.get(vertex) else { continue };
                let position = origin + DVec3::from(position.each(f64::from));
                let corner = (position + SKEW).floor();
                let cell = patch.cells.min.plus(corner.to_array().each(cast::truncate));
                if !patch.cells.contains(cell) {
                    continue;
                }
                let mut row =
                    vec![mesh.material.get(vertex).map_or(f32::INFINITY, |material| (*material).into())];
                row.extend((position - corner).to_array().each(cast::single));
                row.extend(mesh.normals.get(vertex).copied().unwrap_or([f32::INFINITY; 3]));
                row.extend(names.iter().map(|name| {
                    mesh.attributes
                        .get(*name)
                        .and_then(|list| list.get(vertex))
                        .copied()
                        .unwrap_or(f32::INFINITY)
                }));
                rows.entry((cell, None)).or_default().push(row);
            }
        }
        // Where the loaded cells end, so may the surface.
        rows.retain(|(cell, _), _| {
            patch.places(Region::from(*cell).grown(2, 2)).all(|(_, at)| patch.inside[at])
        });
        let fixed = [MATERIAL, "position", "position", "position", "normal", "normal", "normal"];
        Self {
            columns: fixed
                .into_iter()
                .chain(names.into_iter().map(String::as_str))
                .map(str::to_owned)
                .collect(),
            rows,
        }
    }

    /// The numbers of a row that go by a name.
    pub(super) fn values(&self, row: &[f32], name: &str) -> Vec<f32> {
        let named = self
            .columns
            .iter()
            .zip(row)
            .filter(|(column, value)| *column == name && **value != f32::INFINITY);
        named.map(|(_, value)| *value).collect()
    }
}
