//! Saying what differs between two meshes, and where.

use std::collections::BTreeMap;

use crate::{
    numeric::canonical,
    space::{Each, cast},
    stage::Mesh,
};

/// What differs, as in "its normals", and what the right mesh and the other have there.
pub(crate) struct Difference {
    pub what: String,
    pub expected: String,
    pub actual: String,
}

type Corners = [[u32; 3]; 3];

/// The vertices of each triangle by the bits of its corners, which start at the lowest. One that names no vertex has NaN.
fn by_corners(mesh: &Mesh) -> BTreeMap<Corners, Vec<[usize; 3]>> {
    let bits = |vertex: usize| mesh.positions.get(vertex).unwrap_or(&[f32::NAN; 3]).each(canonical);
    let mut triangles: BTreeMap<Corners, Vec<[usize; 3]>> = BTreeMap::new();
    for indices in mesh.indices.as_chunks::<3>().0 {
        let mut vertices = indices.each(cast::index);
        let lowest = (0..3).min_by_key(|corner| bits(vertices[*corner])).unwrap_or(0);
        vertices.rotate_left(lowest);
        triangles.entry(vertices.each(bits)).or_default().push(vertices);
    }
    triangles
}

/// All that a vertex has beside its position, each with its name.
fn properties(mesh: &Mesh, vertex: usize) -> BTreeMap<String, String> {
    let normal = mesh.normals.get(vertex).map(|normal| format!("{:?}", normal.each(|axis| axis + 0.0)));
    let material = mesh.material.get(vertex).map(u16::to_string);
    let attributes = mesh.attributes.iter().map(|(name, list)| {
        (format!("values of `{name}`"), list.get(vertex).map(|value| (value + 0.0).to_string()))
    });
    let all =
        [("normals".to_owned(), normal), ("materials".to_owned(), material)].into_iter().chain(attributes);
    all.filter_map(|(name, value)| Some((name, value?))).collect()
}

/// Of two meshes that are not the same. Positions are offsets from the chunk's lowest cell.
pub(crate) fn difference(right: &Mesh, other: &Mesh) -> Difference {
    let [rights, others] = [right, other].map(by_corners);
    let counts = |corners: &Corners| [&rights, &others].map(|all| all.get(corners).map_or(0, Vec::len));
    if let Some(corners) = rights.keys().chain(others.keys()).find(|at| counts(at)[0] != counts(at)[1]) {
        let ([wanted, found], corners) =
            (counts(corners), corners.each(|corner| corner.each(f32::from_bits)));
        return Difference {
            what: "its triangles".to_owned(),
            expected: format!(
                "{} triangles, with {wanted} at {corners:?} in the chunk",
                right.indices.len() / 3
            ),
            actual: format!("{} triangles, with {found} there", other.indices.len() / 3),
        };
    }
    let [vertices, counterparts] = [&rights, &others].map(|all| all.values().flatten().flatten());
    for (&vertex, &counterpart) in vertices.zip(counterparts) {
        let [wanted, found] = [properties(right, vertex), properties(other, counterpart)];
        if let Some(name) =
            wanted.keys().chain(found.keys()).find(|name| wanted.get(*name) != found.get(*name))
        {
            let [wanted, found] = [&wanted, &found].map(|all| all.get(name).map_or("none", String::as_str));
            let at = right.positions.get(vertex).unwrap_or(&[f32::NAN; 3]);
            let expected = format!("{wanted} at the vertex {at:?} in the chunk");
            return Difference { what: format!("its {name} only"), expected, actual: found.to_owned() };
        }
    }
    let first = right.indices.iter().zip(&other.indices).take_while(|(a, b)| a == b).count();
    let [expected, actual] = [right, other].map(|mesh| {
        format!(
            "{} indices, with {:?} starting at index {first}",
            mesh.indices.len(),
            &mesh.indices[first..mesh.indices.len().min(first + 3)]
        )
    });
    Difference { what: "the order of its vertices".to_owned(), expected, actual }
}
