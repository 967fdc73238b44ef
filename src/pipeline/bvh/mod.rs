//! A dynamic tree of fat boxes, exact at any distance from the origin.
//!
//! ```
//! use redig::{pipeline::bvh::{Bvh, Insertion}, space::Aabb};
//!
//! let mut tree = Bvh::new(0.5);
//! assert_eq!(tree.insert("crate", Aabb::new([0, 0, 0], [2, 2, 2])), Insertion::Inserted);
//! assert_eq!(tree.insert("crate", Aabb::new([0.25, 0.0, 0.0], [2.25, 2.0, 2.0])), Insertion::Unchanged);
//! assert_eq!(tree.insert("crate", Aabb::new([9, 0, 0], [11, 2, 2])), Insertion::Moved);
//! assert_eq!(tree.overlap(&Aabb::new([11, 2, 2], [12, 3, 3])), ["crate"]);
//!
//! assert_eq!(tree.insert("crate", Aabb::new([f64::NAN; 3], [0.0; 3])), Insertion::Rejected);
//! assert!(tree.is_empty() && tree.validate().is_ok());
//! ```

mod balance;
pub(crate) mod frustum;
mod query;
mod stage;
mod validate;

use std::collections::BTreeMap;

use slotmap::{DefaultKey as Slot, SlotMap};
pub use validate::BrokenNode;

use crate::space::Aabb;

/// A leaf is refitted once its fat box lies more than this many margins outside its box on any side.
const SLACK: f64 = 4.0;

#[derive(Clone, Debug)]
struct Node<K> {
    /// A leaf's fat box, or exactly the box around a branch's children.
    bounds: Aabb,
    parent: Option<Slot>,
    /// Steps down to the deepest leaf. Those of two siblings differ by one at most.
    height: u32,
    kind: Kind<K>,
}

#[derive(Clone, Debug)]
enum Kind<K> {
    Leaf { key: K, tight: Aabb },
    Branch([Slot; 2]),
}

/// What [`Bvh::insert`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Insertion {
    /// The key is new.
    Inserted,
    /// The box left its fat box, or shrank far inside it, and the leaf was placed again.
    Moved,
    /// The box still suits its fat box, so the tree's shape was not touched. Queries see the new box.
    Unchanged,
    /// The box is inverted, NaN or infinite. Any leaf that the key had is gone.
    Rejected,
}

/// Boxes under keys. Queries answer exactly, by the boxes as given, with keys in ascending order.
#[derive(Clone, Debug)]
pub struct Bvh<K> {
    margin: f64,
    nodes: SlotMap<Slot, Node<K>>,
    root: Option<Slot>,
    leaves: BTreeMap<K, Slot>,
}

impl<K: Clone + Ord> Default for Bvh<K> {
    /// A margin of half a cell.
    fn default() -> Self {
        Self::new(0.5)
    }
}

impl<K: Clone + Ord> Bvh<K> {
    /// An empty tree whose leaves are `margin` fatter than their boxes on every side. Zero is exact, and so
    /// is a margin that is negative or not finite.
    pub fn new(margin: f64) -> Self {
        let margin = if (0.0..f64::INFINITY).contains(&margin) { margin.min(1e18) } else { 0.0 };
        Self { margin, nodes: SlotMap::new(), root: None, leaves: BTreeMap::new() }
    }

    /// Puts a key's box in the tree, or moves it.
    pub fn insert(&mut self, key: K, bounds: Aabb) -> Insertion {
        if !bounds.is_valid() {
            self.remove(&key);
            return Insertion::Rejected;
        }
        if let Some(&slot) = self.leaves.get(&key) {
            let Node { bounds: fat, kind, .. } = &mut self.nodes[slot];
            if suits(fat, &bounds, self.margin) {
                *kind = Kind::Leaf { key, tight: bounds };
                return Insertion::Unchanged;
            }
        }
        let moved = self.remove(&key);
        let fat = bounds.grown(self.margin).union(&bounds);
        let leaf = self.nodes.insert(Node {
            bounds: fat,
            parent: None,
            height: 0,
            kind: Kind::Leaf { key: key.clone(), tight: bounds },
        });
        self.leaves.insert(key, leaf);
        self.attach(leaf);
        if moved { Insertion::Moved } else { Insertion::Inserted }
    }

    /// Removes a key, and says whether it was there.
    pub fn remove(&mut self, key: &K) -> bool {
        self.leaves.remove(key).map(|leaf| self.detach(leaf)).is_some()
    }

    /// Removes the leaves for which `keep` says no.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &Aabb) -> bool) {
        let dropped: Vec<K> =
            self.iter().filter(|(key, bounds)| !keep(key, bounds)).map(|(key, _)| key.clone()).collect();
        for key in dropped {
            self.remove(&key);
        }
    }

    /// Removes every leaf.
    pub fn clear(&mut self) {
        *self = Self::new(self.margin);
    }

    /// The number of leaves.
    pub fn len(&self) -> usize {
        self.leaves.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.leaves.is_empty()
    }

    /// The steps from the root to the deepest leaf: under 1.45 · log2 of the number of leaves.
    pub fn height(&self) -> u32 {
        self.root.map_or(0, |root| self.nodes[root].height)
    }

    /// A key's box, as given.
    pub fn leaf_box(&self, key: &K) -> Option<Aabb> {
        self.leaves.get(key).map(|leaf| *self.nodes[*leaf].exact())
    }

    /// A key's fat box, within which it can move at no cost.
    pub fn fat_box(&self, key: &K) -> Option<Aabb> {
        self.leaves.get(key).map(|leaf| self.nodes[*leaf].bounds)
    }

    /// Every key with its box, ascending.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &Aabb)> {
        self.leaves.iter().map(|(key, leaf)| (key, self.nodes[*leaf].exact()))
    }
}

fn suits(fat: &Aabb, tight: &Aabb, margin: f64) -> bool {
    fat.encloses(tight) && tight.grown(SLACK * margin).union(tight).encloses(fat)
}

impl<K> Node<K> {
    /// The box that queries test: a leaf's own, not its fat one.
    fn exact(&self) -> &Aabb {
        if let Kind::Leaf { tight, .. } = &self.kind { tight } else { &self.bounds }
    }

    fn children(&self) -> Option<[Slot; 2]> {
        if let Kind::Branch(children) = self.kind { Some(children) } else { None }
    }
}
