//! The meshes of a page, each once, and as small as looking at them allows.

use rustc_hash::FxHashMap;

use crate::{space::cast, stage::Mesh};

/// Vertices are kept to this fraction of a cell.
pub(super) const STEPS: f64 = 512.0;
/// And normals to this fraction of their length.
const NORMAL_STEPS: f64 = 63.0;
/// What a page holds, which deflate makes several times smaller, and what is kept to choose that from.
const MAX_BYTES: usize = 32 << 20;
const MAX_KEPT: usize = 256 << 20;

/// How much a mesh is wanted: the fewer steps from a violation, and then cells from its place, the more.
pub(super) type Need = (u64, u64);

#[derive(Default)]
pub(super) struct Meshes {
    ids: FxHashMap<u64, usize>,
    all: Vec<(Need, Option<Vec<u8>>)>,
    bytes: usize,
    pub has_normals: bool,
}

/// Its two counts, each vertex less the one before, and each index less the one before. Then its materials, its
/// ambient occlusion and its normals, each after its count, which may be zero. All are postcard's signed varints.
fn encode(mesh: &Mesh, has_normals: bool) -> Vec<u8> {
    let mut numbers = vec![mesh.positions.len() as i64, mesh.indices.len() as i64];
    let (mut vertex, mut index) = ([0; 3], 0);
    for position in &mesh.positions {
        let next = position.map(|axis| cast::truncate((f64::from(axis).clamp(-1e4, 1e4) * STEPS).round()));
        numbers.extend((0..3).map(|axis| next[axis] - vertex[axis]));
        vertex = next;
    }
    for next in mesh.indices.iter().map(|next| i64::from(*next)) {
        numbers.push(next - std::mem::replace(&mut index, next));
    }
    let occlusion = mesh.attributes.get("ao").map_or(&[][..], Vec::as_slice);
    let materials = Vec::from_iter(mesh.material.iter().map(|material| i64::from(*material)));
    let shades =
        Vec::from_iter(occlusion.iter().map(|ao| cast::truncate(f64::from(*ao).clamp(0.0, 3.0).round())));
    let normals = if has_normals { mesh.normals.as_flattened() } else { &[] };
    let normals = normals.iter().map(|axis| (f64::from(*axis).clamp(-2.0, 2.0) * NORMAL_STEPS).round());
    for list in [materials, shades, normals.map(cast::truncate).collect()] {
        numbers.push(list.len() as i64);
        numbers.extend(list);
    }
    let append = |bytes, number| postcard::to_extend(number, bytes).expect("memory takes any write");
    numbers.iter().fold(Vec::new(), append)
}

impl Meshes {
    pub(super) fn id(&mut self, mesh: &Mesh, need: Need) -> usize {
        let id = *self.ids.entry(mesh.digest()).or_insert(self.all.len());
        if id == self.all.len() {
            let bytes = (self.bytes < MAX_KEPT || need.0 == 0).then(|| encode(mesh, self.has_normals));
            self.bytes += bytes.as_ref().map_or(0, Vec::len);
            self.all.push((need, bytes));
        }
        self.want(id, need);
        id
    }

    pub(super) fn want(&mut self, id: usize, need: Need) {
        self.all[id].0 = self.all[id].0.min(need);
    }

    /// The bytes of those that fit, and where each starts.
    pub(super) fn pack(mut self, notes: &mut Vec<String>) -> (Vec<u8>, Vec<Option<usize>>) {
        let (mut by_need, mut room) = (Vec::from_iter(&mut self.all), MAX_BYTES);
        by_need.sort_by_key(|(need, _)| *need);
        for (_, kept) in by_need {
            kept.take_if(|bytes| room.checked_sub(bytes.len()).map(|left| room = left).is_none());
        }
        let mut packed = Vec::new();
        let mut start = |bytes: Vec<u8>| {
            packed.extend(&bytes);
            packed.len() - bytes.len()
        };
        let starts: Vec<Option<usize>> =
            self.all.into_iter().map(|(_, bytes)| bytes.map(&mut start)).collect();
        if let missing @ 1.. = starts.iter().filter(|start| start.is_none()).count() {
            let why = "far from any violation, are left out to keep it small";
            notes.push(format!("{missing} of {} meshes, {why}.", starts.len()));
        }
        (packed, starts)
    }
}
