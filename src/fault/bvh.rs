//! Wrong trees, on a simple one: a complete binary tree in an array, with the leaves in order of arrival.

use std::collections::BTreeMap;

use crate::{
    log::Ray,
    pipeline::{
        bvh::frustum::{ALL_PLANES, crossed},
        geometry::entry,
    },
    space::Aabb,
    stage::{Engine, Frustum, LeafId, Node, Optional, Tree},
};

bugs! {
    NoRefit "bvh-no-refit" "a changed leaf refits its parent, but not the ancestors above it";
    LeafNotGrown "bvh-leaf-not-grown" "a leaf keeps its first box when its mesh grows";
    StaleLeaf "bvh-stale-leaf" "removal forgets the key, but leaves its leaf in the tree";
    SharedPlaneMask "bvh-shared-plane-mask" "sibling nodes share one mask of frustum planes";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_tree(move |_| ArrayTree {
        bug,
        boxes: vec![None; 4],
        leaves: Vec::new(),
        slots: BTreeMap::new(),
        spare: Vec::new(),
    })
}

struct ArrayTree {
    bug: Bug,
    /// Node 1 is the root, the children of `n` are `2n` and `2n + 1`, and the second half are the leaves'
    /// slots.
    boxes: Vec<Option<Aabb>>,
    leaves: Vec<LeafId>,
    slots: BTreeMap<LeafId, usize>,
    spare: Vec<usize>,
}

impl ArrayTree {
    fn capacity(&self) -> usize {
        self.boxes.len() / 2
    }

    fn refit(&mut self, node: usize) {
        self.boxes[node] = self.boxes[2 * node..][..2].iter().flatten().copied().reduce(|a, b| a.union(&b));
    }

    fn set(&mut self, slot: usize, bounds: Option<Aabb>) {
        let leaf = self.capacity() + slot;
        self.boxes[leaf] = bounds;
        for node in (1..=leaf.ilog2()).map(|up| leaf >> up) {
            if self.bug != Bug::NoRefit || node == leaf / 2 || self.boxes[node].is_none() {
                self.refit(node);
            }
        }
    }

    fn new_slot(&mut self, leaf: LeafId) -> usize {
        let capacity = self.capacity();
        if self.spare.is_empty() && self.leaves.len() == capacity {
            self.boxes = [&vec![None; 2 * capacity], &self.boxes[capacity..], &vec![None; capacity]].concat();
            (1..2 * capacity).rev().for_each(|node| self.refit(node));
        }
        let slot = self.spare.pop().unwrap_or(self.leaves.len());
        self.leaves.resize(self.leaves.len().max(slot + 1), leaf);
        self.leaves[slot] = leaf;
        self.slots.insert(leaf, slot);
        slot
    }

    /// `keep` is given two siblings, or the root alone, and says which to go into.
    fn search(&self, keep: impl Fn([Option<Aabb>; 2]) -> [bool; 2]) -> Vec<LeafId> {
        let (mut found, mut parents) = (Vec::new(), vec![0]);
        while let Some(parent) = parents.pop() {
            let pair = [2 * parent, 2 * parent + 1];
            for (node, _) in
                pair.into_iter().zip(keep(pair.map(|node| self.boxes[node]))).filter(|(_, kept)| *kept)
            {
                match node.checked_sub(self.capacity()) {
                    Some(slot) => found.push(self.leaves[slot]),
                    None => parents.push(node),
                }
            }
        }
        found
    }
}

impl Tree for ArrayTree {
    fn put(&mut self, leaves: &[(LeafId, Aabb)]) {
        for &(leaf, bounds) in leaves {
            match self.slots.get(&leaf).copied() {
                _ if !bounds.is_valid() => self.remove(&[leaf]),
                Some(_) if self.bug == Bug::LeafNotGrown => {}
                slot => {
                    let slot = slot.unwrap_or_else(|| self.new_slot(leaf));
                    self.set(slot, Some(bounds));
                }
            }
        }
    }

    fn remove(&mut self, leaves: &[LeafId]) {
        for leaf in leaves {
            if let Some(slot) = self.slots.remove(leaf).filter(|_| self.bug != Bug::StaleLeaf) {
                self.set(slot, None);
                self.spare.push(slot);
            }
        }
    }

    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId> {
        self.search(|pair| pair.map(|node| node.is_some_and(|node| node.touches(bounds))))
    }

    fn cull(&mut self, frustum: &Frustum) -> Optional<Vec<LeafId>> {
        Ok(self.search(|pair| {
            let mut outside = 0;
            pair.map(|node| {
                if self.bug != Bug::SharedPlaneMask {
                    outside = 0;
                }
                let planes = (0..ALL_PLANES.count_ones()).map(|plane| 1 << plane);
                outside |= planes
                    .filter(|plane| node.is_some_and(|node| crossed(frustum, &node, *plane).is_none()))
                    .sum::<u8>();
                node.is_some() && outside == 0
            })
        }))
    }

    fn along(&mut self, ray: &Ray) -> Optional<Vec<LeafId>> {
        Ok(self.search(|pair| pair.map(|node| node.is_some_and(|node| entry(ray, &node).is_some()))))
    }

    fn nodes(&mut self) -> Optional<Vec<Node>> {
        let present: Vec<(usize, Aabb)> =
            self.boxes.iter().enumerate().filter_map(|(node, bounds)| Some((node, (*bounds)?))).collect();
        let place = |node: usize| present.binary_search_by_key(&node, |(node, _)| *node).ok();
        let describe = |&(node, bounds): &(usize, Aabb)| Node {
            bounds,
            children: [2 * node, 2 * node + 1].into_iter().filter_map(place).collect(),
            leaves: node.checked_sub(self.capacity()).map(|slot| self.leaves[slot]).into_iter().collect(),
        };
        Ok(present.iter().map(describe).collect())
    }
}
