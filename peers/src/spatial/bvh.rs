//! The bvh crate's tree, changed a shape at a time or built anew, and asked through every traversal that it has.

use std::collections::{BTreeMap, BTreeSet};

use bvh::{
    aabb::{self, Bounded, IntersectsAabb},
    bounding_hierarchy::{BHShape, BoundingHierarchy},
    bvh::{Bvh, BvhNode},
    ray,
};
use redig::{
    log::{Kind, Ray},
    space::Aabb,
    stage::{Engine, LeafId, Node, Optional, Tree},
};

use super::single::{self, Segment};
use crate::{Finding, Peer};

pub(super) const DYNAMIC: Peer = Peer {
    name: "bvh",
    summary: "bvh 0.13.0: add_shape, update_shapes and remove_shape, with every traversal and iterator",
    engine: || Engine::reference().with_tree(|_| Shapes::new(false)).declare(single::declaration()),
    isolated: false,
    findings: &[
        Finding {
            name: "ray-in-face",
            reason: "a ray in the plane of a face misses the box",
            waivers: &["culling.ray-along-face"],
        },
        Finding {
            name: "deep-iterator",
            reason: "traverse_iterator panics on a tree more than 32 levels deep",
            waivers: &["no-crash.panic[source=bvh/iter.rs]"],
        },
        Finding {
            name: "deep-child-iterator",
            reason: "the child distance iterators panic on a tree more than 32 levels deep",
            waivers: &["no-crash.panic[source=bvh/child_distance_traverse.rs]"],
        },
    ],
};

pub(super) const BUILT: Peer = Peer {
    name: "bvh-build",
    summary: "bvh 0.13.0: Bvh::build after each change",
    // It leaves rays to the other, whose findings it would only repeat.
    engine: || {
        Engine::reference()
            .with_tree(|_| Shapes::new(true))
            .declare(single::declaration().without(&[Kind::Ray]))
    },
    isolated: false,
    findings: &[Finding {
        name: "vast-box",
        reason: "where an area overflows, build loses every shape, and further out it panics",
        waivers: &["bvh-enclosure[inverted=true]", "no-crash.panic[source=bvh_node.rs:216]"],
    }],
};

struct Shape {
    leaf: LeafId,
    aabb: aabb::Aabb<f32, 3>,
    node: usize,
}

impl Bounded<f32, 3> for Shape {
    fn aabb(&self) -> aabb::Aabb<f32, 3> {
        self.aabb
    }
}

impl BHShape<f32, 3> for Shape {
    fn set_bh_node_index(&mut self, node: usize) {
        self.node = node;
    }

    fn bh_node_index(&self) -> usize {
        self.node
    }
}

struct Shapes {
    tree: Bvh<f32, 3>,
    shapes: Vec<Shape>,
    places: BTreeMap<LeafId, usize>,
    rebuilds: bool,
}

fn aabb(bounds: &Aabb) -> aabb::Aabb<f32, 3> {
    let [min, max] = single::outward(bounds);
    aabb::Aabb::with_bounds(min.into(), max.into())
}

fn leaves<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Vec<LeafId> {
    shapes.into_iter().map(|shape| shape.leaf).collect()
}

/// The leaves in every answer, so that one which any traversal misses is missed.
fn common(answers: impl IntoIterator<Item = Vec<LeafId>>) -> Vec<LeafId> {
    answers.into_iter().map(BTreeSet::from_iter).reduce(|a, b| &a & &b).into_iter().flatten().collect()
}

impl Shapes {
    fn new(rebuilds: bool) -> Self {
        Self { tree: Bvh::build::<Shape>(&mut []), shapes: Vec::new(), places: BTreeMap::new(), rebuilds }
    }

    /// What the three traversals that take any query all find.
    fn traverse(&self, query: &impl IntersectsAabb<f32, 3>) -> Vec<LeafId> {
        common([
            leaves(self.tree.traverse(query, &self.shapes)),
            leaves(self.tree.flatten().traverse(query, &self.shapes)),
            leaves(self.tree.traverse_iterator(query, &self.shapes)),
        ])
    }
}

impl Tree for Shapes {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        let mut moved = Vec::new();
        let mut added = Vec::new();
        self.remove(&super::invalid(leaves));
        for (leaf, bounds) in super::valid(leaves) {
            if let Some(&at) = self.places.get(leaf) {
                self.shapes[at].aabb = aabb(bounds);
                moved.push(at);
            } else {
                added.push(self.shapes.len());
                self.places.insert(*leaf, self.shapes.len());
                self.shapes.push(Shape { leaf: *leaf, aabb: aabb(bounds), node: 0 });
            }
        }
        if self.rebuilds {
            self.tree = Bvh::build(&mut self.shapes);
        } else {
            self.tree.update_shapes(&moved, &mut self.shapes);
            added.into_iter().for_each(|at| self.tree.add_shape(&mut self.shapes, at));
        }
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        for leaf in leaves {
            let Some(at) = self.places.remove(leaf) else { continue };
            self.tree.remove_shape(&mut self.shapes, at, true);
            self.shapes.pop();
            self.places.extend(self.shapes.get(at).map(|swapped| (swapped.leaf, at)));
        }
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        self.traverse(&aabb(bounds))
    }

    fn along(&mut self, ray: &Ray) -> Optional<Vec<LeafId>> {
        let ray = match Segment::new(ray) {
            Ok(Segment { from, dir, .. }) => ray::Ray::new(from.into(), dir.into()),
            Err(around) => return Ok(self.overlap(&around)),
        };
        let Self { tree, shapes, .. } = &*self;
        Ok(common([
            self.traverse(&ray),
            leaves(tree.nearest_traverse_iterator(&ray, shapes)),
            leaves(tree.farthest_traverse_iterator(&ray, shapes)),
            leaves(tree.nearest_child_traverse_iterator(&ray, shapes)),
            leaves(tree.farthest_child_traverse_iterator(&ray, shapes)),
        ]))
    }

    fn nodes(&mut self) -> Optional<Vec<Node>> {
        let exact = |aabb: aabb::Aabb<f32, 3>| single::exact([aabb.min.into(), aabb.max.into()]);
        let mut nodes = Vec::from_iter(
            self.tree
                .nodes
                .iter()
                .map(|node| Node::new(exact(node.get_node_aabb(&self.shapes)), Vec::new(), Vec::new())),
        );
        // A node's box is the one that its parent keeps. Only the root has no other than that of its contents.
        for (at, node) in self.tree.nodes.iter().enumerate() {
            match *node {
                BvhNode::Leaf { shape_index, .. } => nodes[at].leaves.push(self.shapes[shape_index].leaf),
                BvhNode::Node { child_l_index, child_l_aabb, child_r_index, child_r_aabb, .. } => {
                    nodes[at].children = vec![child_l_index, child_r_index];
                    nodes[child_l_index].bounds = exact(child_l_aabb);
                    nodes[child_r_index].bounds = exact(child_r_aabb);
                }
            }
        }
        Ok(nodes)
    }
}
