//! parry3d's `Bvh`, kept up in three of the ways that its documentation describes.

use std::cell::RefCell;

use parry3d::{
    bounding_volume,
    partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace, TraversalAction},
    query,
};
use redig::{
    log::Ray,
    space::Aabb,
    stage::{Engine, LeafId, Node, Optional, Setup, Tree},
};

use super::single::{self, Segment};
use crate::{Finding, Peer};

pub(super) const PLAIN: Peer = Peer {
    name: "parry3d",
    summary: "parry3d 0.31.1: Bvh, built, updated in place and optimised",
    engine: || engine(Upkeep::Plain),
    isolated: false,
    findings: &[
        Finding {
            name: "ray-in-face",
            reason: "cast_ray passes over a box in whose upper face the ray lies",
            waivers: &["culling.ray-along-face"],
        },
        Finding {
            name: "sparse-build",
            reason: "from_iter panics on one or two leaves that are not numbered from 0",
            waivers: &["no-crash.panic[source=bvh_tree.rs:1942]", "no-crash.panic[source=bvh_tree.rs:1950]"],
        },
    ],
};

pub(super) const MARGIN: Peer = Peer {
    name: "parry3d-margin",
    summary: "parry3d 0.31.1: Bvh, updated with a margin",
    engine: || engine(Upkeep::Margin),
    isolated: false,
    findings: &[Finding {
        name: "margin-outside-parent",
        reason: "a leaf grows by its margin and its ancestors do not, so queries come to miss it",
        waivers: &["bvh-enclosure.child"],
    }],
};

pub(super) const REBUILD: Peer = Peer {
    name: "parry3d-rebuild",
    summary: "parry3d 0.31.1: Bvh, optimised and now and then rebuilt",
    engine: || engine(Upkeep::Rebuild),
    isolated: false,
    findings: &[
        Finding {
            name: "rebuild-doubles-leaves",
            reason: "rebuild after optimize_incremental holds leaves twice; the copies go stale, and later calls panic",
            waivers: &[
                "bvh-enclosure.spare-leaf",
                "bvh-enclosure.leaf",
                "no-crash.panic[panic=key not present]",
            ],
        },
        Finding {
            name: "vast-box",
            reason: "the Ploc strategy panics where an area overflows",
            waivers: &["no-crash.panic[source=bvh_ploc_build.rs:52]"],
        },
    ],
};

/// In cells, around a leaf that moves.
const FAT: f32 = 2.0;
/// The crate advises optimising every 5 to 10 frames.
const OPTIMISE_EVERY: u64 = 5;
const REBUILD_EVERY: u64 = 12;

#[derive(Clone, Copy, PartialEq)]
enum Upkeep {
    Plain,
    Margin,
    Rebuild,
}

fn engine(upkeep: Upkeep) -> Engine {
    // The others leave rays to the first, whose findings they would only repeat.
    let declared =
        single::declaration().without(if upkeep == Upkeep::Plain { &[] } else { &[redig::log::Kind::Ray] });
    Engine::reference().with_tree(move |setup| Parry::new(upkeep, setup)).declare(declared)
}

struct Parry {
    tree: Bvh,
    workspace: BvhWorkspace,
    upkeep: Upkeep,
    /// The world's seed chooses between calls that promise the same.
    seed: u64,
    frames: u64,
}

fn aabb(bounds: &Aabb) -> bounding_volume::Aabb {
    let [min, max] = single::outward(bounds);
    bounding_volume::Aabb::new(min.into(), max.into())
}

fn exact(aabb: bounding_volume::Aabb) -> Aabb {
    single::exact([aabb.mins.into(), aabb.maxs.into()])
}

fn index(leaf: LeafId) -> u32 {
    leaf.0.try_into().expect("no log has 2^32 leaves")
}

fn leaf(index: u32) -> LeafId {
    LeafId(index.into())
}

impl Parry {
    fn new(upkeep: Upkeep, setup: &Setup) -> Self {
        Self {
            tree: Bvh::new(),
            workspace: BvhWorkspace::default(),
            upkeep,
            seed: setup.header().seed,
            frames: 0,
        }
    }

    fn strategy(&self) -> BvhBuildStrategy {
        if self.seed.is_multiple_of(2) { BvhBuildStrategy::Binned } else { BvhBuildStrategy::Ploc }
    }

    fn update(&mut self, leaves: Vec<(u32, bounding_volume::Aabb)>) {
        if self.upkeep == Upkeep::Plain && self.tree.is_empty() {
            self.tree =
                Bvh::from_iter(self.strategy(), leaves.into_iter().map(|(at, aabb)| (at as usize, aabb)));
            return;
        }
        let way = self.seed % 3;
        for (index, aabb) in leaves {
            match (self.upkeep, way) {
                (Upkeep::Margin, 0) => _ = self.tree.insert_with_change_detection(aabb, index, FAT),
                (Upkeep::Margin, 1) => {
                    _ = self.tree.reinsert_or_update_with_change_detection(aabb, index, FAT)
                }
                (Upkeep::Margin, _) => _ = self.tree.insert_or_update_partially(aabb, index, FAT),
                (_, 2) => _ = self.tree.insert_or_update_partially(aabb, index, 0.0),
                _ => self.tree.insert(aabb, index),
            }
        }
        if way == 2 {
            self.tree.refit(&mut self.workspace);
        }
    }
}

impl Tree for Parry {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.remove(&super::invalid(leaves));
        self.update(super::valid(leaves).map(|(leaf, bounds)| (index(*leaf), aabb(bounds))).collect());
        self.frames += 1;
        if self.upkeep != Upkeep::Margin && self.frames.is_multiple_of(OPTIMISE_EVERY) {
            self.tree.refit(&mut self.workspace);
            self.tree.optimize_incremental(&mut self.workspace);
        }
        if self.upkeep == Upkeep::Rebuild && self.frames.is_multiple_of(REBUILD_EVERY) {
            let strategy = self.strategy();
            self.tree.rebuild(&mut self.workspace, strategy);
        }
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        leaves.iter().for_each(|leaf| self.tree.remove(index(*leaf)));
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        self.tree.intersect_aabb(&aabb(bounds)).map(leaf).collect()
    }

    fn along(&mut self, ray: &Ray) -> Optional<Vec<LeafId>> {
        let Segment { from, dir, max } = match Segment::new(ray) {
            Ok(segment) => segment,
            Err(around) => return Ok(self.overlap(&around)),
        };
        // A cast that hits nothing is offered every leaf on its way.
        let offered = RefCell::new(Vec::new());
        self.tree.cast_ray(&query::Ray::new(from.into(), dir.into()), max, |index, _| {
            offered.borrow_mut().push(leaf(index));
            None
        });
        Ok(offered.into_inner())
    }

    fn nodes(&mut self) -> Optional<Vec<Node>> {
        // The links are private, but a traversal that is pruned below its start shows a node's children.
        let below = |parent| {
            let mut children = Vec::new();
            self.tree.traverse_indexed(parent, |node: &BvhNode, at| {
                if Some(at) == parent {
                    return TraversalAction::Continue;
                }
                children.push((at, *node));
                TraversalAction::Prune
            });
            children
        };
        if self.tree.is_empty() {
            return Ok(Vec::new());
        }
        let mut nodes = vec![Node::new(exact(self.tree.root_aabb()), Vec::new(), Vec::new())];
        let mut open = vec![(0, None)];
        while let Some((parent, start)) = open.pop() {
            for (at, node) in below(start) {
                let child = nodes.len();
                nodes[parent].children.push(child);
                nodes.push(Node::new(
                    exact(node.aabb()),
                    Vec::new(),
                    Vec::from_iter(node.leaf_data().map(leaf)),
                ));
                open.push((child, Some(at)));
            }
        }
        Ok(nodes)
    }
}
