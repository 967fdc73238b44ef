//! The tree as a stage.

use super::{Bvh, SLACK, rough::Rough};
use crate::{
    log::Ray,
    space::Aabb,
    stage::{Frustum, LeafId, Node, Optional, Tree, TreeBounds},
};

impl Tree for Bvh<LeafId> {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        self.insert_all(leaves);
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        for leaf in leaves {
            Bvh::remove(self, leaf);
        }
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        Bvh::overlap(self, bounds)
    }

    fn cull(&mut self, frustum: &Frustum) -> Optional<Vec<LeafId>> {
        Ok(Bvh::cull(self, frustum))
    }

    fn along(&mut self, ray: &Ray) -> Optional<Vec<LeafId>> {
        Ok(Bvh::along(self, ray))
    }

    fn nodes(&mut self) -> Optional<Vec<Node>> {
        let mut nodes = Vec::with_capacity(self.len() + self.shape.nodes.len());
        let root = self.shape.node(self.shape.root);
        match root.len {
            0 => {}
            1 => self.describe(root.children[0], None, Some(root.entry(0).1), &mut nodes),
            _ => self.describe(self.shape.root, Some(root.level), None, &mut nodes),
        }
        Ok(nodes)
    }

    fn bounds(&mut self) -> TreeBounds {
        TreeBounds { height: Some(1.0), slack: Some(SLACK * self.margin) }
    }
}

impl Bvh<LeafId> {
    /// Lists a node of some level, or else a leaf, and all below it. `held` is its box as its parent has it. Each side
    /// of that which is just the rounding of what it holds is given exactly, and any other as it is.
    fn describe(&self, child: u32, level: Option<u32>, held: Option<Rough>, nodes: &mut Vec<Node>) {
        let own = nodes.len();
        let mut rounded = Rough::EMPTY;
        if let Some(level) = level {
            let node = self.shape.node(child);
            let unset = Aabb::new(self.anchor, self.anchor);
            nodes.push(Node::new(unset, Vec::with_capacity(node.len), Vec::new()));
            for lane in 0..node.len {
                let ((child, held), at) = (node.entry(lane), nodes.len());
                self.describe(child, level.checked_sub(1), Some(held), nodes);
                let inner = nodes[at].bounds;
                nodes[own].bounds = if lane == 0 { inner } else { nodes[own].bounds.union(&inner) };
                nodes[own].children.push(at);
                rounded = rounded.union(&held);
            }
        } else {
            let leaf = self.leaf(child);
            nodes.push(Node::new(leaf.fat, Vec::new(), vec![leaf.key]));
            rounded = Rough::new(&leaf.fat, &self.anchor);
        }
        let (held, Aabb { min, max }) = (held.unwrap_or(rounded), &mut nodes[own].bounds);
        for (side, exact) in min.0.iter_mut().chain(&mut max.0).enumerate() {
            if held.0[side] != rounded.0[side] {
                *exact = self.anchor.0[side % 3].plus(f64::from(held.0[side]));
            }
        }
    }
}
