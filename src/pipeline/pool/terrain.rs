//! The mesh pool as a stage: positions, normals, materials, attributes and 32-bit indices.

use rustc_hash::FxHashMap;

use super::{Attribute, AttributeId, Indices, Layout, MeshPool, PoolSize};
use crate::{
    pipeline::mesher::MarchingCubes,
    space::Grid,
    stage::{Handle, Mesh, Optional, Pool, PoolError, Span, Upload, Usage},
};

const POSITION: AttributeId = AttributeId(0);
const NORMAL: AttributeId = AttributeId(1);
const VECTOR: Layout = Layout::new(12, 4).unwrap();
/// All of a mesh's named attributes share one buffer.
const NAMED: AttributeId = AttributeId(2);
const NUMBER: Layout = Layout::new(4, 4).unwrap();
const MATERIAL: AttributeId = AttributeId(3);
const SHORT: Layout = Layout::new(2, 2).unwrap();
/// Small chunks still share a group between many meshes.
const MIN_BUFFER: usize = 1 << 16;
const STAGING: usize = 1 << 18;

/// A [`MeshPool`] whose groups hold any mesh that [`MarchingCubes`] can make for one chunk size. Another mesher
/// may make larger ones, as by sharing no vertices, and later groups are then as large as those need.
pub struct TerrainPool {
    pool: MeshPool,
    /// The names of the attributes of the meshes that have any.
    names: FxHashMap<Handle, Vec<String>>,
}

impl TerrainPool {
    /// An empty pool for chunks of that size.
    pub fn new(grid: Grid) -> Self {
        let (vertices, indices) = MarchingCubes::largest(grid);
        let buffer = (vertices * VECTOR.stride).max(indices * size_of::<u32>()).max(MIN_BUFFER);
        let mut pool = MeshPool::new(PoolSize::new(buffer, STAGING));
        for (id, layout) in [(POSITION, VECTOR), (NORMAL, VECTOR), (NAMED, NUMBER), (MATERIAL, SHORT)] {
            pool.register(id, layout).expect("a new pool has no attributes");
        }
        Self { pool, names: FxHashMap::default() }
    }

    fn attributes(&self, mesh: Handle) -> impl Iterator<Item = (&String, Span)> {
        let names = (2..).zip(self.names.get(&mesh).into_iter().flatten());
        names.filter_map(move |(slot, name)| Some((name, self.pool.attribute(mesh, slot, NAMED).ok()?)))
    }

    /// It comes after the named attributes, if the mesh has any materials.
    fn material(&self, mesh: Handle) -> Option<Span> {
        self.pool.attribute(mesh, 2 + self.names.get(&mesh).map_or(0, Vec::len), MATERIAL).ok()
    }

    fn arrays(&self, mesh: Handle) -> Result<[Span; 3], PoolError> {
        Ok([
            self.pool.attribute(mesh, 0, POSITION)?,
            self.pool.attribute(mesh, 1, NORMAL)?,
            self.pool.indices(mesh)?.0,
        ])
    }
}

/// A mesh's positions, normals and indices as bytes.
pub(crate) fn to_arrays(mesh: &Mesh) -> [&[u8]; 3] {
    [
        bytemuck::cast_slice(&mesh.positions),
        bytemuck::cast_slice(&mesh.normals),
        bytemuck::cast_slice(&mesh.indices),
    ]
}

fn whole<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    let bytes = &bytes[..bytes.len() - bytes.len() % size_of::<T>()];
    bytemuck::try_cast_slice(bytes).map_or_else(|_| bytemuck::pod_collect_to_vec(bytes), <[T]>::to_vec)
}

pub(crate) fn from_arrays([positions, normals, indices]: [&[u8]; 3]) -> Mesh {
    Mesh::new(whole(positions), whole(normals), whole(indices))
}

impl Pool for TerrainPool {
    fn load(&mut self, mesh: &Mesh) -> Result<Handle, PoolError> {
        let [positions, normals, indices] = to_arrays(mesh);
        let lists = || mesh.attributes.values().map(|list| bytemuck::cast_slice(list));
        self.pool
            .widen(positions.len().max(normals.len()).max(indices.len()).max(lists().map(<[u8]>::len).sum()));
        let mut arrays =
            vec![Attribute::new(POSITION, VECTOR, positions), Attribute::new(NORMAL, VECTOR, normals)];
        arrays.extend(lists().map(|list| Attribute::new(NAMED, NUMBER, list)));
        if !mesh.material.is_empty() {
            self.pool.widen(size_of_val(&mesh.material[..]));
            arrays.push(Attribute::new(MATERIAL, SHORT, bytemuck::cast_slice(&mesh.material)));
        }
        let handle = self.pool.load(&arrays, Indices::U32(&mesh.indices))?;
        if !mesh.attributes.is_empty() {
            self.names.insert(handle, mesh.attributes.keys().cloned().collect());
        }
        Ok(handle)
    }

    /// The frame's budget is the only limit, so staging is filled as often as that takes.
    fn upload(&mut self, budget: u64) -> Upload {
        let mut upload = Upload::default();
        loop {
            upload.arrived.extend(self.pool.flush(budget - upload.bytes).arrived);
            upload.bytes += self.pool.staging().len() as u64;
            if upload.bytes >= budget || self.pool.staging().len() < STAGING {
                return upload;
            }
        }
    }

    fn free(&mut self, handle: Handle) -> Result<(), PoolError> {
        self.names.remove(&handle);
        self.pool.free(handle)
    }

    fn spans(&mut self, handle: Handle) -> Optional<Vec<Span>> {
        let named = self.attributes(handle).map(|(_, span)| span);
        Ok(self.arrays(handle).into_iter().flatten().chain(named).chain(self.material(handle)).collect())
    }

    fn read(&mut self, handle: Handle) -> Optional<Mesh> {
        let bytes = |span: Span| self.pool.bytes(span).unwrap_or_default();
        let mut mesh = self.arrays(handle).map(|spans| from_arrays(spans.map(bytes))).unwrap_or_default();
        mesh.attributes
            .extend(self.attributes(handle).map(|(name, span)| (name.clone(), whole(bytes(span)))));
        mesh.material = self.material(handle).map(|span| whole(bytes(span))).unwrap_or_default();
        Ok(mesh)
    }

    fn usage(&mut self) -> Optional<Usage> {
        Ok(self.pool.usage())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_are_read_at_any_alignment_up_to_their_last_whole_element() {
        let mesh = Mesh::new(vec![[1.0, 2.0, 3.0]; 2], vec![[0.0, 1.0, 0.0]; 2], vec![0, 1, 7]);
        for skew in 0..4 {
            let padded = to_arrays(&mesh).map(|bytes| [&[9; 4][..skew], bytes, &[9; 3]].concat());
            assert_eq!(from_arrays(padded.each_ref().map(|bytes| &bytes[skew..])), mesh);
        }
    }
}
