//! The digests of a world. Users store them in snapshots, so their definition must not change.

use rustc_hash::FxHashMap;

use super::World;
use crate::{
    log::Terrain,
    numeric::{Hasher, fingerprint::of_values},
    pipeline::diff::TILES,
    stage::{Called, Digests, MATERIAL, Mesh, Samples, Setup, raise},
};

/// The digests of tiles and meshes by their fingerprints, which are much quicker to take. It serves the runs of one
/// log, which mostly end alike.
pub(crate) struct DigestCache(Option<FxHashMap<u64, u64>>);

impl DigestCache {
    pub(crate) fn new(keeps: bool) -> Self {
        Self(keeps.then(FxHashMap::default))
    }

    fn digest(&mut self, print: impl FnOnce() -> u64, digest: impl FnOnce() -> u64) -> u64 {
        match &mut self.0 {
            Some(known) => *known.entry(print()).or_insert_with(digest),
            None => digest(),
        }
    }

    fn of_mesh(&mut self, mesh: &Mesh, setup: &Setup) -> u64 {
        self.digest(
            || mesh.fingerprint_of_arrays(),
            || mesh.digest_with(|number| setup.material_hash(number)),
        )
    }

    fn of_tile(&mut self, offset: [i128; 3], now: &[f32], before: &[f32]) -> u64 {
        if !now.iter().zip(before).fold(false, |any, (now, before)| any | (now != before)) {
            return 0;
        }
        let print = || Hasher::default().ints(offset).ints([now, before].map(of_values)).finish();
        self.digest(print, || tile_digest(offset, now, before))
    }
}

/// Of the samples that differ from the terrain, in a tile that lies at `[x, y, z]` from the origin.
fn tile_digest([x, y, z]: [i128; 3], now: &[f32], before: &[f32]) -> u64 {
    let (mut sum, mut stems) = (0_u64, [None; 64]);
    for (at, (now, _)) in (0_u16..).zip(now.iter().zip(before)).filter(|(_, (now, before))| now != before) {
        // Samples in a line along z share the start of their chain.
        let stem: &mut Hasher = stems[usize::from(at % 64)].get_or_insert_with(|| {
            Hasher::default().int(x + i128::from(at % 8)).int(y + i128::from(at / 8 % 8))
        });
        sum = sum.wrapping_add(stem.int(z + i128::from(at / 64)).reals([f64::from(*now)]).finish());
    }
    sum
}

/// Of the densities, the materials and the channels of one tile.
fn digest_of_changes(now: &Samples, before: &Samples, setup: &Setup, memo: &mut DigestCache) -> u64 {
    let origin = setup.header().origin;
    let mut sum = memo.of_tile(now.region().min.minus(origin), now.values(), before.values());
    for (cell, name, [_, value]) in now.channel_changes(before) {
        let start = Hasher::default().ints(cell.minus(origin)).bytes(name.as_bytes());
        let hash = match now.material(cell).filter(|_| name == MATERIAL) {
            Some(number) => start.int(setup.material_hash(number)),
            None => start.singles(&[value]),
        };
        sum = sum.wrapping_add(hash.finish());
    }
    sum
}

impl World {
    /// The digests of the field and of what is drawn now. Each is a sum of hashes, so no order can show in
    /// it.
    pub fn digests(&mut self) -> Digests {
        self.digests_with(&mut DigestCache::new(false)).unwrap_or_else(raise)
    }

    pub(crate) fn digests_with(&mut self, memo: &mut DigestCache) -> Called<Digests> {
        let header = self.setup.header();
        let terrain = match header.terrain {
            Terrain::Empty => Hasher::default().int(0),
            Terrain::Flat => Hasher::default().int(1).reals([header.height]),
            Terrain::Hills => Hasher::default().int(2).reals([header.height]).int(header.seed),
            Terrain::Caves => Hasher::default().int(3).reals([header.height]).int(header.seed),
            Terrain::Own => Hasher::default().int(4).int(header.seed),
        };
        let is_of_material = header.has_materials() && header.terrain != Terrain::Empty;
        let terrain = terrain.ints(is_of_material.then(|| self.setup.material_hash(1)));
        let mut field = if header.is_cubes() { terrain.bytes(b"cubes") } else { terrain }.finish();
        let mut bare = (self.engine.field)(&self.setup)?;
        let mut tiles = Vec::from_iter(self.touched.keys().map(|tile| TILES.cells(*tile)));
        tiles.sort_unstable();
        for some in tiles.chunks(bare.calls_at_once()) {
            for (now, before) in
                self.stages.field.samples_of_all(some)?.iter().zip(&bare.samples_of_all(some)?)
            {
                field = field.wrapping_add(digest_of_changes(now, before, &self.setup, memo));
            }
        }
        let meshes = self.scene.candidates().map(|drawn| {
            Hasher::default()
                .ints(drawn.origin.minus(header.origin))
                .int(memo.of_mesh(drawn.mesh, &self.setup))
                .finish()
        });
        Ok(Digests { field, mesh: meshes.fold(0, u64::wrapping_add) })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::{
        log::{Block, Op, Sphere},
        stage::Engine,
    };

    #[test]
    fn one_memo_gives_each_of_many_worlds_its_own_digests() {
        let (mut memo, mut seen) = (DigestCache::new(true), BTreeSet::new());
        let dig = |x: f64, strength: f64| Op::from(Sphere::new([x, 0.0, 8.0]).strength(strength));
        let block = Block::new([8, 0, 8], false).into();
        let edits = [dig(8.0, -9.0), dig(8.0, -9.01), dig(16.0, -9.0), dig(24.0, -9.0), block];
        for edit in edits.iter().chain(&edits) {
            let mut world = World::new(&Engine::reference(), Setup::default());
            [edit, &Op::Settle].into_iter().for_each(|op| drop(world.apply(op).unwrap()));
            let digests = world.digests();
            assert_eq!(world.digests_with(&mut memo).unwrap(), digests, "{edit:?}");
            seen.extend([digests.field, digests.mesh]);
        }
        assert_eq!(seen.len(), 2 * edits.len());
    }
}
