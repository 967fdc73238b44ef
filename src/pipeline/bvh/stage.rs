//! The tree as a stage.

use super::{Bvh, Kind, SLACK};
use crate::{
    log::Ray,
    space::Aabb,
    stage::{Frustum, LeafId, Node, Optional, Tree, TreeBounds},
};

impl Tree for Bvh<LeafId> {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        for (leaf, bounds) in leaves {
            self.insert(*leaf, *bounds);
        }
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
        let (mut nodes, mut order) = (Vec::with_capacity(self.nodes.len()), Vec::from_iter(self.root));
        while let Some(node) = order.get(nodes.len()).map(|slot| &self.nodes[*slot]) {
            let (children, leaves) = match node.kind {
                Kind::Leaf { key, .. } => (Vec::new(), vec![key]),
                Kind::Branch(children) => {
                    order.extend(children);
                    (vec![order.len() - 2, order.len() - 1], Vec::new())
                }
            };
            nodes.push(Node { bounds: node.bounds, children, leaves });
        }
        Ok(nodes)
    }

    fn bounds(&mut self) -> TreeBounds {
        TreeBounds { height: Some(1.45), slack: Some(SLACK * self.margin) }
    }
}
