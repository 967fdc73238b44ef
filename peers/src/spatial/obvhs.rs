//! obvhs: its binary tree, changed a primitive at a time or built anew, and its compressed wide tree.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

// `traverse!` names `UVec2` without a path.
use glam::{UVec2, Vec3A};
use obvhs::{
    BvhBuildParams, aabb,
    bvh2::{Bvh2, builder::build_bvh2, insertion_removal::SiblingInsertionCandidate},
    cwbvh::{CwBvh, builder::build_cwbvh},
    faststack::HeapStack,
    ray, traverse,
};
use redig::{
    log::{Kind, Ray},
    space::Aabb,
    stage::{Engine, LeafId, Node, Optional, Setup, Tree},
};

use super::single::{self, Segment};
use crate::{Finding, Peer};

pub(super) const DYNAMIC: Peer = Peer {
    name: "obvhs",
    summary: "obvhs 0.4.0: Bvh2, with primitives inserted, moved and removed",
    engine: || Engine::reference().with_tree(|_| Dynamic::new(None)).declare(single::declaration()),
    isolated: false,
    findings: &[Finding {
        name: "ray-in-face",
        reason: "a ray in a box's upper face misses it",
        waivers: &["culling.ray-along-face"],
    }],
};

pub(super) const PRECISE: Peer = Peer {
    name: "obvhs-precise",
    summary: "obvhs 0.4.0: Bvh2, with primitives inserted precisely, resized and reinserted",
    // It takes one box at a time, so meshes would add nothing, and it leaves rays to the first.
    engine: || {
        let declared = single::declaration().ops(&[Kind::Leaf, Kind::Overlap]);
        Engine::reference()
            .with_tree(|_| Dynamic::new(Some(HeapStack::new_with_capacity(1000))))
            .declare(declared)
    },
    isolated: false,
    findings: &[],
};

pub(super) const BUILT: Peer = Peer {
    name: "obvhs-build",
    summary: "obvhs 0.4.0: build_bvh2 after each change",
    // It leaves rays to the first, whose findings it would only repeat.
    engine: || {
        Engine::reference().with_tree(Built::<Bvh2>::new).declare(single::declaration().without(&[Kind::Ray]))
    },
    isolated: false,
    findings: &[Finding {
        name: "endless-box",
        reason: "the build panics where an area is infinity times zero",
        waivers: &["no-crash.panic[source=ploc/mod.rs:467]"],
    }],
};

pub(super) const WIDE: Peer = Peer {
    name: "obvhs-cwbvh",
    summary: "obvhs 0.4.0: build_cwbvh after each change",
    // A ray is measured from each node's corner, so one far box would blur it for all the others.
    engine: || {
        Engine::reference()
            .with_tree(Built::<CwBvh>::new)
            .declare(single::declaration().range(single::REACH.into()))
    },
    isolated: false,
    findings: &[
        Finding {
            name: "ray-in-face",
            reason: "a ray in a box's face misses it",
            waivers: &["culling.ray-along-face"],
        },
        Finding {
            name: "negative-zero",
            reason: "a ray with -0 in its direction misses what it passes through",
            waivers: &["culling.ray-minus-zero"],
        },
    ],
};

fn aabb(bounds: &Aabb) -> aabb::Aabb {
    let [min, max] = single::outward(bounds);
    aabb::Aabb::new(min.into(), max.into())
}

fn primitive(leaf: LeafId) -> u32 {
    leaf.0.try_into().expect("no log has 2^32 leaves")
}

/// The queries of either tree. They answer the numbers of primitives.
trait Hierarchy: Default {
    fn build(boxes: &[aabb::Aabb], params: BvhBuildParams) -> Self;

    fn touching(&self, query: aabb::Aabb) -> Vec<u32>;

    fn crossing(&self, ray: ray::Ray) -> Vec<u32>;

    fn walk(&self, leaf: impl Fn(u32) -> LeafId) -> Optional<Vec<Node>>;

    fn under(&self, ray: &Ray) -> Vec<u32> {
        match Segment::new(ray) {
            Ok(Segment { from, dir, max }) => self.crossing(ray::Ray::new(from.into(), dir.into(), 0.0, max)),
            Err(around) => self.touching(aabb(&around)),
        }
    }
}

/// The primitives of one node.
fn held(tree: &Bvh2, node: usize) -> &[u32] {
    let node = &tree.nodes[node];
    &tree.primitive_indices[node.first_index as usize..][..node.prim_count as usize]
}

impl Hierarchy for Bvh2 {
    fn build(boxes: &[aabb::Aabb], params: BvhBuildParams) -> Self {
        build_bvh2(boxes, params, &mut Duration::default())
    }

    fn touching(&self, query: aabb::Aabb) -> Vec<u32> {
        let mut found = Vec::new();
        self.aabb_traverse(query, |tree, node| {
            found.extend(held(tree, node as usize));
            true
        });
        found
    }

    fn crossing(&self, ray: ray::Ray) -> Vec<u32> {
        let mut found = Vec::new();
        self.ray_traverse_anyhit(ray, |_, slot| found.push(self.primitive_indices[slot]));
        found
    }

    fn walk(&self, leaf: impl Fn(u32) -> LeafId) -> Optional<Vec<Node>> {
        let nodes = self.nodes.iter().enumerate().map(|(at, node)| {
            let (bounds, first) =
                (single::exact([node.aabb().min.into(), node.aabb().max.into()]), node.first_index as usize);
            if node.is_leaf() {
                Node::new(bounds, Vec::new(), held(self, at).iter().copied().map(&leaf).collect())
            } else {
                Node::new(bounds, vec![first, first + 1], Vec::new())
            }
        });
        Ok(nodes.collect())
    }
}

impl Hierarchy for CwBvh {
    fn build(boxes: &[aabb::Aabb], params: BvhBuildParams) -> Self {
        build_cwbvh(boxes, params, &mut Duration::default())
    }

    fn touching(&self, query: aabb::Aabb) -> Vec<u32> {
        let (mut found, mut state) = (Vec::new(), self.new_traversal(Vec3A::ZERO));
        let mut node;
        traverse!(self, node, state, node.intersect_aabb(&query, state.oct_inv4), {
            found.push(self.primitive_indices[state.primitive_id as usize]);
        });
        found
    }

    fn crossing(&self, ray: ray::Ray) -> Vec<u32> {
        let mut found = Vec::new();
        self.ray_traverse_anyhit(ray, |_, slot| found.push(self.primitive_indices[slot]));
        found
    }

    /// Each node rounds its children outward on a grid of its own, so they need not lie within its box.
    fn walk(&self, _: impl Fn(u32) -> LeafId) -> Optional<Vec<Node>> {
        Err(redig::stage::Unsupported)
    }
}

/// A leaf's primitive has the leaf's own number.
struct Dynamic {
    tree: Bvh2,
    live: BTreeSet<LeafId>,
    /// With this, which they need, the precise calls are used in place of the greedy ones.
    stack: Option<HeapStack<SiblingInsertionCandidate>>,
}

impl Dynamic {
    fn new(stack: Option<HeapStack<SiblingInsertionCandidate>>) -> Self {
        Self { tree: Bvh2::default(), live: BTreeSet::new(), stack }
    }
}

fn numbered(primitive: u32) -> LeafId {
    LeafId(primitive.into())
}

impl Tree for Dynamic {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.remove(&super::invalid(leaves));
        for (leaf, bounds) in super::valid(leaves) {
            let (aabb, id) = (aabb(bounds), primitive(*leaf));
            match (self.live.insert(*leaf), &mut self.stack) {
                (true, None) => _ = self.tree.insert_primitive(aabb, id),
                (true, Some(stack)) => _ = self.tree.insert_primitive_precise(aabb, id, stack),
                (false, None) => _ = self.tree.move_primitive(aabb, id),
                (false, Some(_)) => {
                    let node = self.tree.primitives_to_nodes[id as usize] as usize;
                    self.tree.resize_node(node, aabb);
                    self.tree.reinsert_node(node);
                }
            }
        }
        // The precise calls leave this to their caller.
        if self.stack.is_some() && !self.tree.nodes.is_empty() {
            self.tree.max_depth = self.tree.max_depth.max(self.tree.depth(0));
        }
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        for leaf in leaves.iter().filter(|leaf| self.live.remove(leaf)) {
            self.tree.remove_primitive(primitive(*leaf));
        }
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        self.tree.touching(aabb(bounds)).into_iter().map(numbered).collect()
    }

    fn along(&mut self, ray: &Ray) -> Optional<Vec<LeafId>> {
        Ok(self.tree.under(ray).into_iter().map(numbered).collect())
    }

    fn nodes(&mut self) -> Optional<Vec<Node>> {
        self.tree.walk(numbered)
    }
}

/// Primitives are numbered in the order of their leaves.
struct Built<T> {
    tree: T,
    boxes: BTreeMap<LeafId, aabb::Aabb>,
    order: Vec<LeafId>,
    params: BvhBuildParams,
}

impl<T: Hierarchy> Built<T> {
    /// The world's seed chooses the preset.
    fn new(setup: &Setup) -> Self {
        let presets = [
            BvhBuildParams::medium_build,
            BvhBuildParams::fastest_build,
            BvhBuildParams::very_fast_build,
            BvhBuildParams::fast_build,
            BvhBuildParams::slow_build,
            BvhBuildParams::very_slow_build,
        ];
        let params = presets[(setup.header().seed % 6) as usize]();
        Self { tree: T::default(), boxes: BTreeMap::new(), order: Vec::new(), params }
    }

    fn rebuild(&mut self) {
        self.order = self.boxes.keys().copied().collect();
        self.tree = T::build(&Vec::from_iter(self.boxes.values().copied()), self.params);
    }

    fn leaves(&self, primitives: Vec<u32>) -> Vec<LeafId> {
        primitives.into_iter().map(|primitive| self.order[primitive as usize]).collect()
    }
}

impl<T: Hierarchy> Tree for Built<T> {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.remove(&super::invalid(leaves));
        self.boxes.extend(super::valid(leaves).map(|(leaf, bounds)| (*leaf, aabb(bounds))));
        self.rebuild();
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        if leaves.iter().filter_map(|leaf| self.boxes.remove(leaf)).count() > 0 {
            self.rebuild();
        }
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        self.leaves(self.tree.touching(aabb(bounds)))
    }

    fn along(&mut self, ray: &Ray) -> Optional<Vec<LeafId>> {
        Ok(self.leaves(self.tree.under(ray)))
    }

    fn nodes(&mut self) -> Optional<Vec<Node>> {
        self.tree.walk(|primitive| self.order[primitive as usize])
    }
}
