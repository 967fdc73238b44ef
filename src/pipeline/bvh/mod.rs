//! A dynamic tree of fat boxes, exact at any distance from the origin.
//!
//! Its nodes hold eight f32 boxes each, measured from an anchor among the leaves and rounded outward. Leaves keep
//! their exact boxes, and those decide every answer. Of two crowds of leaves over 2^26 cells apart, the one that changes
//! less is therefore searched more slowly, but no less exactly.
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
//! assert!(tree.is_empty());
//! ```

pub(crate) mod frustum;
mod node;
mod query;
mod rough;
mod shape;
mod stage;
#[cfg(all(test, feature = "replay"))]
mod tests;
mod walk;

use std::{collections::hash_map::Entry, hash::Hash};

use rustc_hash::FxHashMap;
use slab::Slab;

use self::{rough::Rough, shape::Shape};
use crate::space::{Aabb, Coord, Each, Position, cast};

/// A leaf is refitted once its fat box lies more than this many margins outside its box on any side.
const SLACK: f64 = 4.0;

#[derive(Clone, Debug)]
struct Leaf<K> {
    key: K,
    tight: Aabb,
    fat: Aabb,
    /// While the fat box stays within this, the leaf keeps its place among the nodes.
    home: Rough,
}

/// What [`Bvh::insert`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Insertion {
    /// The key is new.
    Inserted,
    /// The box left its fat box, or shrank far inside it, and the tree was fitted to a new one.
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
    /// The margin and the slack, each as offsets down and up.
    paddings: [[Coord; 2]; 2],
    numbers: FxHashMap<K, u32>,
    leaves: Slab<Leaf<K>>,
    shape: Shape,
    anchor: Position,
    /// The leaves that were placed far from the anchor since it was set.
    strays: usize,
}

impl<K: Clone + Ord + Hash> Default for Bvh<K> {
    /// A margin of half a cell.
    fn default() -> Self {
        Self::new(0.5)
    }
}

impl<K: Clone + Ord + Hash> Bvh<K> {
    /// An empty tree whose leaves are `margin` fatter than their boxes on every side. Zero is exact, and so
    /// is a margin that is negative or not finite.
    pub fn new(margin: f64) -> Self {
        let margin = if (0.0..f64::INFINITY).contains(&margin) { margin.min(1e18) } else { 0.0 };
        Self {
            margin,
            paddings: [margin, SLACK * margin].map(|padding| [-padding, padding].map(Coord::from)),
            numbers: FxHashMap::default(),
            leaves: Slab::new(),
            shape: Shape::new(),
            anchor: Position::default(),
            strays: 0,
        }
    }

    /// Puts a key's box in the tree, or moves it.
    pub fn insert(&mut self, key: K, bounds: Aabb) -> Insertion {
        let insertion = self.insert_unfitted(key, &bounds);
        self.shape.refit_resized();
        insertion
    }

    /// As [`insert`](Self::insert) of each in turn, but quicker: a node above many that have moved is refitted only once.
    pub fn insert_all(&mut self, leaves: &[(K, Aabb)]) {
        for (key, bounds) in leaves {
            self.insert_unfitted(key.clone(), bounds);
        }
        self.shape.refit_resized();
    }

    /// It may leave the nodes above the leaf to be refitted.
    #[inline(always)]
    fn insert_unfitted(&mut self, key: K, bounds: &Aabb) -> Insertion {
        if !bounds.is_valid() {
            self.remove(&key);
            return Insertion::Rejected;
        }
        let [margin, slack] = self.paddings;
        let number = match self.numbers.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let (key, fat) = (new.key().clone(), padded(bounds, margin));
                let rough = Rough::new(&fat, &self.anchor);
                let number =
                    cast::place(self.leaves.insert(Leaf { key, tight: *bounds, fat, home: Rough::EMPTY }));
                new.insert(number);
                self.attach(number, rough);
                return Insertion::Inserted;
            }
        };
        let leaf = &mut self.leaves[cast::index(number)];
        leaf.tight = *bounds;
        if suits(&leaf.fat, bounds, slack) {
            return Insertion::Unchanged;
        }
        let fat = padded(bounds, margin);
        let rough = Rough::new(&fat, &self.anchor);
        leaf.fat = fat;
        if leaf.home.encloses(&rough) {
            self.shape.resize((number, rough));
        } else {
            self.shape.detach(number);
            self.attach(number, rough);
        }
        Insertion::Moved
    }

    /// The anchor follows the changes, but seldom enough that building the nodes again costs no more than those did.
    fn attach(&mut self, number: u32, rough: Rough) {
        self.strays += usize::from(rough.is_coarse());
        let is_due = self.len() == 1 || self.strays > self.len() / 2 + 8;
        match is_due.then(|| self.leaf(number).fat.min.cell()).flatten() {
            None => self.hang(number, rough),
            Some(anchor) => {
                (self.anchor, self.strays, self.shape) = (anchor.into(), 0, Shape::new());
                let ascending = query::sorted(Vec::from_iter(self.numbers.clone()));
                for (_, number) in ascending {
                    self.hang(number, Rough::new(&self.leaf(number).fat, &self.anchor));
                }
            }
        }
    }

    fn hang(&mut self, number: u32, rough: Rough) {
        self.leaves[cast::index(number)].home = rough.surroundings();
        self.shape.attach((number, rough));
    }

    /// Removes a key, and says whether it was there.
    pub fn remove(&mut self, key: &K) -> bool {
        let Some(number) = self.numbers.remove(key) else { return false };
        self.leaves.remove(cast::index(number));
        self.shape.detach(number);
        true
    }

    /// The number of leaves.
    pub fn len(&self) -> usize {
        self.leaves.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.leaves.is_empty()
    }

    #[inline]
    fn leaf(&self, number: u32) -> &Leaf<K> {
        &self.leaves[cast::index(number)]
    }
}

#[inline(always)]
fn padded(bounds: &Aabb, [down, up]: [Coord; 2]) -> Aabb {
    let is_exact = |axis: usize| bounds.min.0[axis].adds_exactly() & bounds.max.0[axis].adds_exactly();
    if is_exact(0) & is_exact(1) & is_exact(2) & down.adds_exactly() & up.adds_exactly() {
        Aabb {
            min: Position(bounds.min.0.each(|side| side.plus(down))),
            max: Position(bounds.max.0.each(|side| side.plus(up))),
        }
    } else {
        padded_far(bounds, [down, up])
    }
}

/// Past the exact range a sum can round inward, and the box must never shrink.
#[cold]
fn padded_far(bounds: &Aabb, [down, up]: [Coord; 2]) -> Aabb {
    Aabb { min: bounds.min.plus([down; 3]), max: bounds.max.plus([up; 3]) }.union(bounds)
}

#[inline(always)]
fn suits(fat: &Aabb, tight: &Aabb, slack: [Coord; 2]) -> bool {
    fat.encloses(tight) && padded(tight, slack).encloses(fat)
}
