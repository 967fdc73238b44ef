//! Trees and hexes.

mod bvh;
mod hexx;
mod obvhs;
mod parry3d;
mod single;

use redig::{space::Aabb, stage::LeafId};

use crate::Peer;

/// A crate has one peer for each way to keep its tree, so that the waivers of one way hide nothing of another.
pub(crate) const PEERS: &[Peer] = &[
    parry3d::PLAIN,
    parry3d::MARGIN,
    parry3d::REBUILD,
    bvh::DYNAMIC,
    bvh::BUILT,
    obvhs::DYNAMIC,
    obvhs::PRECISE,
    obvhs::BUILT,
    obvhs::WIDE,
    hexx::PEER,
];

fn valid(leaves: &[(LeafId, Aabb)]) -> impl Iterator<Item = &(LeafId, Aabb)> {
    leaves.iter().filter(|(_, bounds)| bounds.is_valid())
}

/// The leaves that a `put` removes. That rule is redig's, so no crate sees their boxes.
fn invalid(leaves: &[(LeafId, Aabb)]) -> Vec<LeafId> {
    leaves.iter().filter(|(_, bounds)| !bounds.is_valid()).map(|(leaf, _)| *leaf).collect()
}
