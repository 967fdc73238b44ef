//! Meshes, and what makes them.

use serde::{Deserialize, Serialize};

use super::{
    Channels, Samples, packed,
    samples::{with_lists, with_materials},
};
use crate::{
    numeric::{
        Hasher, canonical,
        fingerprint::{chain, of_values},
    },
    space::{Aabb, Cell, Chunk, Each, Position, cast},
};

/// One chunk's triangles, relative to its lowest cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices.
    #[serde(with = "packed")]
    pub positions: Vec<[f32; 3]>,
    /// A unit normal for each vertex, towards the air. A mesh of cubes may have none.
    #[serde(default, with = "packed")]
    pub normals: Vec<[f32; 3]>,
    /// Three for each triangle, anticlockwise as seen from the air.
    #[serde(with = "packed")]
    pub indices: Vec<u32>,
    /// The [number](crate::log::Palette) of each vertex's material, or none.
    #[serde(default, with = "packed", skip_serializing_if = "Vec::is_empty")]
    pub material: Vec<u16>,
    /// What else each vertex has, such as its ambient occlusion.
    #[serde(default, with = "packed", skip_serializing_if = "Channels::is_empty")]
    pub attributes: Channels,
}

impl Mesh {
    /// A mesh without materials or attributes.
    pub fn new(positions: Vec<[f32; 3]>, normals: Vec<[f32; 3]>, indices: Vec<u32>) -> Self {
        Self { positions, normals, indices, material: Vec::new(), attributes: Channels::new() }
    }

    /// Whether it has no triangle.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The corners of each triangle. One with an index out of range is passed over.
    pub fn triangles(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.indices.as_chunks().0.iter().filter_map(|corners| lookup(&self.positions, corners))
    }

    /// The box around its vertices when its chunk starts at `origin`.
    pub fn bounds(&self, origin: Cell) -> Aabb {
        // Eight vertices at a time fill whole vectors. Comparisons pass over NaN.
        let (mut lows, mut highs) = ([f32::INFINITY; 24], [f32::NEG_INFINITY; 24]);
        let mut take = |values: &[f32]| {
            for ((low, high), value) in lows.iter_mut().zip(&mut highs).zip(values) {
                *low = if *value < *low { *value } else { *low };
                *high = if *value > *high { *value } else { *high };
            }
        };
        let (whole, rest) = self.positions.as_flattened().as_chunks::<24>();
        whole.iter().for_each(|values| take(values));
        take(rest);
        let min = [0, 1, 2].each(|axis| (0..8).fold(f32::INFINITY, |min, at| min.min(lows[3 * at + axis])));
        let max =
            [0, 1, 2].each(|axis| (0..8).fold(f32::NEG_INFINITY, |max, at| max.max(highs[3 * at + axis])));
        let place = |corner: [f32; 3]| Position::from(origin).plus(corner.map(f64::from));
        Aabb::new(place(min), place(max))
    }

    /// The size of its arrays.
    pub fn bytes(&self) -> u64 {
        let attributes: usize = self.attributes.values().map(|list| size_of_val(&list[..])).sum();
        (size_of_val(&self.positions[..])
            + size_of_val(&self.normals[..])
            + size_of_val(&self.indices[..])
            + size_of_val(&self.material[..])
            + attributes) as u64
    }

    /// Chains the materials and attributes of a triangle's corners onto its hash, which stays as it is if there are none.
    #[inline]
    fn with_attributes(&self, hash: u64, corners: &[u32; 3], of_material: impl Fn(u16) -> u64) -> u64 {
        let hash = match lookup(&self.material, corners) {
            Some(materials) => Hasher::default().int(hash).ints(materials.map(of_material)).finish(),
            None => hash,
        };
        self.attributes.iter().fold(hash, |hash, (name, list)| {
            let values = lookup(list, corners).unwrap_or([f32::NAN; 3]);
            Hasher::default().int(hash).bytes(name.as_bytes()).singles(&values).finish()
        })
    }

    /// A hash of the triangles with all that their vertices have, whatever the order of vertices and triangles.
    pub fn digest(&self) -> u64 {
        self.digest_with(u64::from)
    }

    /// The same, with what stands for each material in place of its number.
    pub(crate) fn digest_with(&self, of_material: impl Fn(u16) -> u64 + Copy) -> u64 {
        let [positions, normals] = [&self.positions, &self.normals].map(|all| {
            Vec::from_iter(all.iter().map(|vector| vector.each(|axis| canonical(axis).to_le_bytes())))
        });
        let triangle = |corners: &[u32; 3]| {
            let missing = [[canonical(f32::NAN).to_le_bytes(); 3]; 3];
            let both = [
                lookup(&positions, corners).unwrap_or(missing),
                lookup(&normals, corners).unwrap_or(missing),
            ];
            self.with_attributes(
                Hasher::default().bytes(bytemuck::bytes_of(&both)).finish(),
                corners,
                of_material,
            )
        };
        self.indices.as_chunks().0.iter().map(triangle).fold(0, u64::wrapping_add)
    }
}

/// Hashes that are quicker than the digest, and that nothing stores.
impl Mesh {
    /// Of the triangles with all that their vertices have, whatever the order of vertices and triangles.
    pub(crate) fn fingerprint(&self) -> u64 {
        let vertex = |(at, position): (usize, &[f32; 3])| {
            let [x, y, z] = position.each(|axis| u64::from(canonical(axis)));
            let [u, v, w] =
                self.normals.get(at).unwrap_or(&[f32::NAN; 3]).each(|axis| u64::from(canonical(axis)));
            chain([x << 32 | u, y << 32 | v, z << 32 | w])
        };
        let vertices: Vec<u64> = self.positions.iter().enumerate().map(vertex).collect();
        let triangle = |corners: &[u32; 3]| {
            self.with_attributes(
                chain(corners.each(|corner| *vertices.get(cast::index(corner)).unwrap_or(&0))),
                corners,
                u64::from,
            )
        };
        self.indices.as_chunks().0.iter().map(triangle).fold(0, u64::wrapping_add)
    }

    /// Of its arrays as they are, which is quicker still.
    pub(crate) fn fingerprint_of_arrays(&self) -> u64 {
        let vectors = [&self.positions, &self.normals].each(|all| of_values(all.as_flattened()));
        let hash = Hasher::default().ints(vectors).bytes(bytemuck::cast_slice(&self.indices)).finish();
        with_lists(with_materials(hash, &self.material), self.attributes.iter())
    }
}

#[inline(always)]
fn lookup<T: Copy>(values: &[T], &[a, b, c]: &[u32; 3]) -> Option<[T; 3]> {
    Some([*values.get(cast::index(a))?, *values.get(cast::index(b))?, *values.get(cast::index(c))?])
}

/// Makes a chunk's surface from its samples, as the engine's declared [`Surface`](super::Surface) says.
pub trait Mesher {
    /// How many samples past the chunk's own it reads on every side, as for normals. At most 8.
    fn halo(&mut self) -> u8;

    /// The mesh of `chunk`, from the samples that [`Setup::samples`](super::Setup::samples) names.
    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh;
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Mesh;

    #[test]
    fn a_mesh_has_its_fingerprint_in_any_order_and_loses_it_with_any_number() {
        let corners = vec![[0.0, 1.0, 2.0], [3.0, 4.0, 5.0], [6.0, 7.0, 8.0], [9.0; 3]];
        let mesh = Mesh::new(corners.clone(), corners.clone(), vec![0, 1, 2, 2, 1, 3]);
        let reversed = Vec::from_iter(corners.into_iter().rev());
        assert_eq!(
            Mesh::new(reversed.clone(), reversed, vec![1, 2, 0, 3, 2, 1]).fingerprint(),
            mesh.fingerprint()
        );
        let mut seen = BTreeSet::from([mesh.fingerprint()]);
        for at in 0..12 {
            let mut others = [mesh.clone(), mesh.clone()];
            others[0].positions.as_flattened_mut()[at] += 0.5;
            others[1].normals.as_flattened_mut()[at] += 0.5;
            assert!(others.iter().all(|other| seen.insert(other.fingerprint())));
        }
        assert!(seen.insert(Mesh { indices: vec![0, 2, 1, 2, 1, 3], ..mesh }.fingerprint()));
    }
}
