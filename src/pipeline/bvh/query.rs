//! Box, frustum and ray queries.

use std::{cell::LazyCell, hash::Hash};

use super::{
    Bvh,
    frustum::{Partings, crossed},
    rough::Rough,
};
use crate::{
    log::Ray,
    pipeline::{
        bits,
        geometry::{entry, normalized},
    },
    space::{Aabb, cast},
    stage::Frustum,
};

impl<K: Clone + Ord + Hash> Bvh<K> {
    /// The keys whose boxes touch `bounds`. A box that is not valid touches none.
    pub fn overlap(&self, bounds: &Aabb) -> Vec<K> {
        let mut found = Vec::new();
        if bounds.is_valid() {
            self.shape.touching(&Rough::new(bounds, &self.anchor), &mut |leaf| {
                let leaf = self.leaf(leaf);
                if leaf.tight.touches(bounds) {
                    found.reserve(if found.is_empty() { 16 } else { 0 });
                    found.push(leaf.key.clone());
                }
            });
        }
        sorted(found)
    }

    /// The keys whose boxes reach into a frustum. Planes that a branch lies inside are not tested below it.
    ///
    /// ```
    /// use redig::{log::Camera, pipeline::{bvh::Bvh, pick::Projection}, space::Aabb};
    ///
    /// let mut tree = Bvh::default();
    /// tree.insert("ahead", Aabb::new([0, 0, -9], [1, 1, -8]));
    /// tree.insert("behind", Aabb::new([0, 0, 8], [1, 1, 9]));
    /// let frustum = Projection::new(&Camera::new([0, 0, 0])).unwrap().frustum();
    /// assert_eq!(tree.cull(&frustum), ["ahead"]);
    /// ```
    pub fn cull(&self, frustum: &Frustum) -> Vec<K> {
        let candidates = self.shape.in_view(frustum, &Rough::around(&frustum.eye, &self.anchor));
        // Each is written and only some are counted, since no branch on them could be foreseen.
        let (mut seen, mut doubtful) = (vec![0; candidates.len()], vec![(0, 0); candidates.len()]);
        let (mut count, mut doubts) = (0, 0);
        for (leaf, planes) in candidates {
            (seen[count], doubtful[doubts]) = (leaf, (leaf, planes.to_le_bytes()[0]));
            count += usize::from(planes == 0);
            doubts += usize::from(planes != 0);
        }
        let partings = LazyCell::new(|| Partings::new(frustum));
        for &(leaf, planes) in &doubtful[..doubts] {
            let bounds = &self.leaf(leaf).tight;
            let planes = crossed(frustum, bounds, planes);
            let is_parted = planes.unwrap_or(0).count_ones() > 1 && partings.part(frustum, bounds);
            seen[count] = leaf;
            count += usize::from(planes.is_some() & !is_parted);
        }
        seen.truncate(count);
        self.keys_of(seen)
    }

    /// Ascending. Keys mostly count up as leaves are made, so many are put in the order of their leaves first, which is
    /// quick and leaves little to sort.
    fn keys_of(&self, mut leaves: Vec<u32>) -> Vec<K> {
        let words = self.shape.holders.len().div_ceil(64);
        if leaves.len() > words / 4 {
            let mut set = vec![0; words];
            leaves.drain(..).for_each(|leaf| set[cast::index(leaf / 64)] |= 1 << (leaf % 64));
            set.into_iter().enumerate().for_each(|(word, bits)| bits::list(&mut leaves, word, bits));
        }
        sorted(leaves.into_iter().map(|leaf| self.leaf(leaf).key.clone()).collect())
    }

    /// The keys whose boxes a ray touches, or passes within 10^-9 cells of.
    pub fn along(&self, ray: &Ray) -> Vec<K> {
        let mut found = Vec::new();
        self.nearest(ray, |key, _| {
            found.push(key.clone());
            None
        });
        sorted(found)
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
        let mut best: Option<(f64, &K)> = None;
        self.shape.crossed(&Rough::around(&ray.from, &self.anchor), ray.dir, ray.max, &mut |leaf| {
            let leaf = self.leaf(leaf);
            let found = entry(&ray, &leaf.tight)
                .filter(|enters| best.is_none_or(|(distance, _)| *enters <= distance))
                .and_then(|enters| hit(&leaf.key, enters))
                .filter(|distance| (0.0..=ray.max).contains(distance))
                .map(|distance| (distance, &leaf.key));
            best = found.filter(|found| best.is_none_or(|best| *found < best)).or(best);
            best.map_or(ray.max, |(distance, _)| distance)
        });
        best.map(|(distance, key)| (key.clone(), distance))
    }
}

pub(super) fn sorted<K: Ord>(mut keys: Vec<K>) -> Vec<K> {
    keys.sort_unstable();
    keys
}
