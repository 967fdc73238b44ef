//! Triangles that a mesh draws twice. Their edges may still all be met.

use glam::DVec3;

use super::{Flaw, flaw, wide};
use crate::{
    invariant::Code,
    numeric::{canonical, fingerprint::chain},
    oracle::rays,
    space::{Each, cast},
    stage::Mesh,
};

/// Of a well formed mesh. Where the solid or the air is thinner than `tolerance`, a right mesh has two triangles in one
/// place. So only those count that lie in no plane of the lattice, and have no corner in as many as `planes` of them.
pub(super) fn inspect(mesh: &Mesh, tolerance: f64, planes: u32) -> Result<(), Flaw> {
    let hashes =
        Vec::from_iter(mesh.positions.iter().map(|at| chain(at.each(|axis| canonical(axis).into()))));
    let triangles = mesh.indices.as_chunks::<3>().0;
    let key =
        |corners: &[u32; 3]| corners.iter().fold(0_u64, |sum, at| sum.wrapping_add(hashes[cast::index(*at)]));
    let mut seen = rustc_hash::FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
    for corners in triangles {
        let Some(earlier) = seen.insert(key(corners), corners) else { continue };
        let [first, second] =
            [earlier, corners].each(|corners| corners.each(|at| wide(mesh.positions[cast::index(at)])));
        let on_planes = second.each(|at| (at - at.round()).abs().cmple(DVec3::splat(tolerance)));
        let is_level =
            second[0].round().cmpeq(second[1].round()) & second[0].round().cmpeq(second[2].round());
        if let (Some(one), Some(other)) = (rays::normal(first), rays::normal(second))
            && second.iter().all(|corner| first.contains(corner))
            && on_planes.iter().all(|on| on.bitmask().count_ones() < planes)
            && !(on_planes[0] & on_planes[1] & on_planes[2] & is_level).any()
        {
            let expected =
                format!("one triangle at {:?}", corners.each(|at| mesh.positions[cast::index(at)]));
            let actual =
                if one.dot(other) > 0.0 { "two" } else { "two triangles, one of which faces the solid" };
            return flaw(
                Code::SeamsDoubled,
                ((second[0] + second[1] + second[2]) / 3.0).into(),
                expected,
                actual,
            );
        }
    }
    Ok(())
}
