//! Box, frustum and ray queries.

use super::{
    Bvh, Kind, Node,
    frustum::{ALL_PLANES, crossed, passes_by},
};
use crate::{
    log::Ray,
    pipeline::geometry::{entry, normalized},
    space::Aabb,
    stage::Frustum,
};

impl<K: Clone + Ord> Bvh<K> {
    /// The leaves reached through nodes for which `visit` gives a state to hand down.
    fn search<S: Copy>(&self, start: S, mut visit: impl FnMut(&Node<K>, S) -> Option<S>) -> Vec<K> {
        let (mut found, mut stack) = (Vec::new(), Vec::from_iter(self.root.map(|root| (root, start))));
        while let Some((slot, state)) = stack.pop() {
            let node = &self.nodes[slot];
            match (visit(node, state), &node.kind) {
                (Some(state), Kind::Branch(children)) => stack.extend(children.map(|child| (child, state))),
                (Some(_), Kind::Leaf { key, .. }) => found.push(key.clone()),
                (None, _) => {}
            }
        }
        found.sort_unstable();
        found
    }

    /// The keys whose boxes touch `bounds`. A box that is not valid touches none.
    pub fn overlap(&self, bounds: &Aabb) -> Vec<K> {
        if bounds.is_valid() {
            self.search((), |node, ()| node.exact().touches(bounds).then_some(()))
        } else {
            Vec::new()
        }
    }

    /// The keys whose boxes reach into a frustum. Planes that a branch lies inside are not tested below it.
    ///
    /// ```
    /// use redig::{log::Camera, pipeline::{bvh::Bvh, pick::Projection}, space::Aabb};
    ///
    /// let mut tree = Bvh::default();
    /// tree.insert("ahead", Aabb::new([0, 0, -9], [1, 1, -8]));
    /// tree.insert("behind", Aabb::new([0, 0, 8], [1, 1, 9]));
    /// let cameras = [-1.0, 1.0].map(|z| Camera::new([0, 0, 0]).look([0.0, 0.0, z]));
    /// let views = cameras.map(|camera| Projection::new(&camera).unwrap().frustum());
    /// assert_eq!(tree.cull(&views[0]), ["ahead"]);
    /// assert_eq!(tree.cull_any(&views), ["ahead", "behind"]);
    /// ```
    pub fn cull(&self, frustum: &Frustum) -> Vec<K> {
        self.search(ALL_PLANES, |node, mask| {
            let mask = crossed(frustum, node.exact(), mask)?;
            (node.height > 0 || mask.count_ones() < 2 || !passes_by(frustum, node.exact())).then_some(mask)
        })
    }

    /// The keys whose boxes reach into any of several frusta, each once.
    pub fn cull_any(&self, frusta: &[Frustum]) -> Vec<K> {
        let mut keys: Vec<K> = frusta.iter().flat_map(|frustum| self.cull(frustum)).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// The keys whose boxes a ray touches, or passes within 10^-9 cells of.
    pub fn along(&self, ray: &Ray) -> Vec<K> {
        normalized(ray)
            .map_or(Vec::new(), |ray| self.search((), |node, ()| entry(&ray, node.exact()).map(drop)))
    }

    /// The key with the nearest hit on a ray, and its distance; ties go to the lowest key. `hit` is given a
    /// key and the distance at which the ray enters its box, and says where the ray meets the object, if it
    /// does. Boxes beyond the best hit so far are never asked about.
    ///
    /// ```
    /// use redig::{log::Ray, pipeline::bvh::Bvh, space::Aabb};
    ///
    /// let mut tree = Bvh::default();
    /// tree.insert("glass", Aabb::new([2, -1, -1], [3, 1, 1]));
    /// tree.insert("wall", Aabb::new([5, -1, -1], [6, 1, 1]));
    /// let ray = Ray::new([0, 0, 0], [1.0, 0.0, 0.0]);
    /// let (key, distance) = tree.nearest(&ray, |key, entry| (*key != "glass").then_some(entry)).unwrap();
    /// assert!(key == "wall" && (distance - 5.0).abs() < 1e-6);
    /// ```
    pub fn nearest(&self, ray: &Ray, mut hit: impl FnMut(&K, f64) -> Option<f64>) -> Option<(K, f64)> {
        let ray = normalized(ray)?;
        let reach = |slot| entry(&ray, self.nodes[slot].exact()).map(|distance| (distance, slot));
        let mut stack = Vec::from_iter(reach(self.root?));
        let mut best: Option<(f64, &K)> = None;
        while let Some((enters, slot)) = stack.pop() {
            match &self.nodes[slot].kind {
                _ if best.is_some_and(|(distance, _)| distance < enters) => {}
                Kind::Branch(children) => {
                    let [a, b] = children.map(reach);
                    stack.extend(if a < b { [b, a] } else { [a, b] }.into_iter().flatten());
                }
                Kind::Leaf { key, .. } => {
                    let found = hit(key, enters)
                        .filter(|distance| (0.0..=ray.max).contains(distance))
                        .map(|distance| (distance, key));
                    best = found.filter(|found| best.is_none_or(|best| *found < best)).or(best);
                }
            }
        }
        best.map(|(distance, key)| (key.clone(), distance))
    }
}
