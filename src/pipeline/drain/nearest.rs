//! A set of chunks that gives up the one nearest to any point, without looking at those far from it.
//!
//! It is a binary trie over the interleaved bits of the coordinates, with the box around each branch's chunks. Its
//! shape follows from its contents alone, so it needs no balancing, and it is at most 192 levels deep.

use std::{cmp::Reverse, collections::BinaryHeap};

use ethnum::U256;
use slotmap::{DefaultKey as Slot, SlotMap};

use crate::space::{Chunk, Coord, Each, Grid, Position};

/// The exact squared distance from a point to a chunk's centre, in units of 2^-104. Floats would tie far out.
pub(crate) fn distance(grid: Grid, point: Position, chunk: Chunk) -> U256 {
    Span::of(chunk).distance(grid, point)
}

/// The chunks from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    min: Chunk,
    max: Chunk,
}

/// A bit's number, and its axis.
type Bit = (u32, usize);

impl Span {
    fn of(chunk: Chunk) -> Self {
        Self { min: chunk, max: chunk }
    }

    fn with(self, other: Span) -> Self {
        Self {
            min: Chunk([0, 1, 2].each(|axis| self.min.0[axis].min(other.min.0[axis]))),
            max: Chunk([0, 1, 2].each(|axis| self.max.0[axis].max(other.max.0[axis]))),
        }
    }

    /// The highest bit in which its chunks differ.
    fn split(self) -> Option<Bit> {
        let highest = |axis: usize| (self.min.0[axis] ^ self.max.0[axis]).cast_unsigned().checked_ilog2();
        (0..3).filter_map(|axis| Some((highest(axis)?, axis))).max()
    }

    /// To the box around its chunks' centres.
    fn distance(self, grid: Grid, point: Position) -> U256 {
        let centre = |chunk: i64| {
            ((2 * i128::from(chunk) + 1) * i128::from(grid.size())) << (Coord::FRACTION_BITS - 1)
        };
        let axis = |axis: usize| {
            let at = point.0[axis].fixed().unwrap_or(0);
            let offset = at.clamp(centre(self.min.0[axis]), centre(self.max.0[axis])).abs_diff(at);
            // Within 4,096 cells, one multiplication of the processor's does it.
            u64::try_from(offset).map_or_else(
                |_| U256::from(offset) * offset,
                |near| (u128::from(near) * u128::from(near)).into(),
            )
        };
        axis(0) + axis(1) + axis(2)
    }
}

fn side(chunk: Chunk, (bit, axis): Bit) -> usize {
    usize::from(chunk.0[axis] >> bit & 1 == 1)
}

#[derive(Clone, Debug)]
struct Node {
    span: Span,
    parent: Option<Slot>,
    /// A branch's children, by the value of a bit.
    below: Option<(Bit, [Slot; 2])>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Nearest {
    nodes: SlotMap<Slot, Node>,
    root: Option<Slot>,
    /// The point of a search that can go on, because nothing but its own finds has come or gone since.
    searching: Option<Position>,
    /// The subtrees that it has yet to open. No chunk comes before its subtree's distance and lowest corner.
    open: BinaryHeap<Reverse<(U256, Chunk, Slot)>>,
}

impl Nearest {
    pub(super) fn len(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// The leaf that a chunk's bits lead to.
    fn leaf_towards(&self, chunk: Chunk) -> Option<Slot> {
        let mut slot = self.root?;
        while let Some((bit, children)) = self.nodes[slot].below {
            slot = children[side(chunk, bit)];
        }
        Some(slot)
    }

    pub(super) fn insert(&mut self, chunk: Chunk) -> bool {
        let leaf = Node { span: Span::of(chunk), parent: None, below: None };
        let Some(mut sibling) = self.leaf_towards(chunk) else {
            (self.root, self.searching) = (Some(self.nodes.insert(leaf)), None);
            return true;
        };
        let Some(bit) = self.nodes[sibling].span.with(leaf.span).split() else { return false };
        while let Some(parent) = self.nodes[sibling].parent
            && self.nodes[parent].below.is_some_and(|(split, _)| split < bit)
        {
            sibling = parent;
        }
        let (span, parent) = (leaf.span, self.nodes[sibling].parent);
        let mut children = [sibling; 2];
        children[side(chunk, bit)] = self.nodes.insert(leaf);
        let branch = self.nodes.insert(Node { span, parent, below: Some((bit, children)) });
        self.replace(parent, sibling, branch);
        children.into_iter().for_each(|child| self.nodes[child].parent = Some(branch));
        self.refit(Some(branch));
        self.searching = None;
        true
    }

    pub(super) fn remove(&mut self, chunk: Chunk) -> bool {
        let leaf = self.leaf_towards(chunk).filter(|leaf| self.nodes[*leaf].span.min == chunk);
        let Some(leaf) = leaf else { return false };
        self.detach(leaf);
        self.searching = None;
        true
    }

    /// Shows `visit` the nearest chunk, ties by coordinate, and then removes it. Says whether there was one.
    pub(super) fn take(&mut self, grid: Grid, point: Position, visit: impl FnOnce(Chunk)) -> bool {
        let entry = |slot: Slot| {
            let span = self.nodes[slot].span;
            Reverse((span.distance(grid, point), span.min, slot))
        };
        // It stays unset until `visit` has returned, so that after a panic the search starts anew.
        if self.searching.take() != Some(point) {
            self.open.clear();
            self.open.extend(self.root.map(entry));
        }
        let Some(mut next) = self.open.pop() else { return false };
        while let Some((_, children)) = self.nodes[next.0.2].below {
            let [mut near, mut far] = children.each(entry);
            if near < far {
                std::mem::swap(&mut near, &mut far);
            }
            // The nearer child is mostly next, and need not go through the heap.
            if let Some(mut first) = self.open.peek_mut().filter(|first| **first > near) {
                std::mem::swap(&mut *first, &mut near);
            }
            self.open.push(far);
            next = near;
        }
        let Reverse((_, chunk, slot)) = next;
        visit(chunk);
        self.detach(slot);
        self.searching = Some(point);
        true
    }

    fn detach(&mut self, leaf: Slot) {
        let branch = self.nodes.remove(leaf).and_then(|leaf| leaf.parent);
        match branch.and_then(|branch| Some((branch, self.nodes.remove(branch)?))) {
            Some((branch, Node { parent, below: Some((_, [low, high])), .. })) => {
                self.replace(parent, branch, if low == leaf { high } else { low });
                self.refit(parent);
            }
            _ => self.root = None,
        }
    }

    /// Hangs `new` where `old` hung under `parent`.
    fn replace(&mut self, parent: Option<Slot>, old: Slot, new: Slot) {
        self.nodes[new].parent = parent;
        match parent.and_then(|parent| self.nodes[parent].below.as_mut()) {
            Some((_, children)) => children[usize::from(children[1] == old)] = new,
            None => self.root = Some(new),
        }
    }

    fn refit(&mut self, mut next: Option<Slot>) {
        while let Some(slot) = next
            && let Some((_, [low, high])) = self.nodes[slot].below
        {
            let span = self.nodes[low].span.with(self.nodes[high].span);
            let node = &mut self.nodes[slot];
            if node.span == span {
                return;
            }
            (node.span, next) = (span, node.parent);
        }
    }
}
