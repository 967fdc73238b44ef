//! Placing and taking out leaves. Surface area chooses the place. As in a B-tree, all leaves lie at one depth and every
//! node has two children or more, which bounds the height whatever the input, sorted or coplanar.

use fearless_simd::Simd;
use slab::Slab;

use super::{
    node::{Entry, NONE, Node, WIDTH},
    rough::Rough,
};
use crate::{
    numeric::simd::vectorized,
    space::{Each, cast},
};

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub nodes: Slab<Node>,
    /// Only at level zero may it have fewer than two children.
    pub root: u32,
    /// The node that holds each leaf.
    pub holders: Vec<u32>,
    /// The leaves whose new boxes the nodes have yet to take.
    resized: Vec<Entry>,
}

impl Shape {
    pub(super) fn new() -> Self {
        let mut nodes = Slab::new();
        Self {
            root: cast::place(nodes.insert(Node::new(0, NONE))),
            nodes,
            holders: Vec::new(),
            resized: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn node(&self, node: u32) -> &Node {
        &self.nodes[cast::index(node)]
    }

    #[inline(always)]
    fn node_mut(&mut self, node: u32) -> &mut Node {
        &mut self.nodes[cast::index(node)]
    }

    pub(super) fn attach(&mut self, leaf: Entry) {
        self.refit_resized();
        self.holders.resize(self.holders.len().max(cast::index(leaf.0) + 1), NONE);
        self.place(leaf, 0);
    }

    /// Gives a leaf another box where it hangs, at the next [`refit_resized`](Self::refit_resized).
    #[inline]
    pub(super) fn resize(&mut self, leaf: Entry) {
        self.resized.push(leaf);
    }

    /// A level at a time, so that no node is refitted twice, and no node's loads wait for those of another.
    #[inline]
    pub(super) fn refit_resized(&mut self) {
        match self.resized[..] {
            [] => return,
            [only] => vectorized!(simd => self.refit(simd, self.holders[cast::index(only.0)], only)),
            _ => vectorized!(simd => self.refit_levels(simd)),
        }
        self.resized.clear();
    }

    #[inline(always)]
    fn refit_levels<S: Simd>(&mut self, simd: S) {
        // Each is written and only some are counted, since no branch on them could be foreseen.
        let (mut waiting, mut count) = (vec![NONE; self.resized.len() + 1], 0);
        for &entry in &self.resized {
            waiting[count] = self.holders[cast::index(entry.0)];
            count += usize::from(self.nodes[cast::index(waiting[count])].resize(simd, entry));
        }
        while count > 0 {
            for at in 0..std::mem::take(&mut count) {
                let (child, node) = (waiting[at], self.node_mut(waiting[at]));
                node.is_resized = false;
                let (parent, bounds) = (node.parent, node.bounds(simd));
                if parent != NONE {
                    waiting[count] = parent;
                    count += usize::from(self.node_mut(parent).resize(simd, (child, bounds)));
                }
            }
        }
    }

    pub(super) fn detach(&mut self, leaf: u32) {
        self.refit_resized();
        let mut orphans = Vec::new();
        vectorized!(simd => {
            let (mut holder, mut child) = (self.holders[cast::index(leaf)], leaf);
            loop {
                let node = self.node_mut(holder);
                node.take(node.lane_of(simd, child));
                if node.len > 1 || node.parent == NONE {
                    let (parent, bounds) = (node.parent, node.bounds(simd));
                    break self.refit(simd, parent, (holder, bounds));
                }
                let node = self.nodes.remove(cast::index(holder));
                orphans.push((node.entry(0), node.level));
                (holder, child) = (node.parent, holder);
            }
        });
        orphans.into_iter().for_each(|(orphan, level)| self.place(orphan, level));
        if let Node { len: 1, level: 1.., children: [only, ..], .. } = *self.node(self.root) {
            self.nodes.remove(cast::index(std::mem::replace(&mut self.root, only)));
            self.node_mut(only).parent = NONE;
        }
    }

    /// Sets a child's box, and goes up as far as a box changes.
    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, mut holder: u32, mut entry: Entry) {
        while holder != NONE {
            let node = self.node_mut(holder);
            let lane = node.lane_of(simd, entry.0);
            if node.entry(lane) == entry {
                return;
            }
            let bounds = node.bounds_with(simd, lane, &entry.1);
            node.set(lane, entry);
            (holder, entry) = (node.parent, (holder, bounds));
        }
    }

    fn place(&mut self, entry: Entry, level: u32) {
        let mut holder = self.root;
        vectorized!(simd => while self.node(holder).level > level {
            let node = self.node_mut(holder);
            let lane = node.cheapest(simd, &entry.1);
            let (child, bounds) = node.entry(lane);
            // High in the tree it nearly always does, and a store would stall the next leaf's loads.
            if !bounds.encloses(&entry.1) {
                node.set(lane, (child, bounds.union(&entry.1)));
            }
            holder = child;
        });
        self.hang(holder, entry);
    }

    /// The boxes above `holder` enclose the entry already.
    fn hang(&mut self, holder: u32, entry: Entry) {
        let node = self.node_mut(holder);
        if node.len == WIDTH {
            return self.split(holder, entry);
        }
        node.set(node.len, entry);
        node.len += 1;
        match node.level {
            0 => self.holders[cast::index(entry.0)] = holder,
            _ => self.node_mut(entry.0).parent = holder,
        }
    }

    fn split(&mut self, full: u32, extra: Entry) {
        let node = self.node(full);
        let mut entries: [Entry; WIDTH + 1] =
            std::array::from_fn(|lane| if lane < WIDTH { node.entry(lane) } else { extra });
        let (level, mut parent) = (node.level, node.parent);
        let (cut, [low, high]) = partition(&mut entries);
        *self.node_mut(full) = Node::new(level, parent);
        let twin = cast::place(self.nodes.insert(Node::new(level, NONE)));
        for (at, entry) in entries.into_iter().enumerate() {
            self.hang(if at < cut { full } else { twin }, entry);
        }
        if parent == NONE {
            parent = cast::place(self.nodes.insert(Node::new(level + 1, NONE)));
            self.root = parent;
            self.hang(parent, (full, low));
        } else {
            let above = self.node_mut(parent);
            above.set(vectorized!(simd => above.lane_of(simd, full)), (full, low));
        }
        self.hang(parent, (twin, high));
    }
}

/// Sorts entries along the axis on which they are spread most. Returns the best place to cut them, and the two boxes.
fn partition(entries: &mut [Entry; WIDTH + 1]) -> (usize, [Rough; 2]) {
    let centres = [0, 1, 2].each(|axis| entries.each(|(_, bounds)| bounds.centre(axis)));
    let spread = |centres: [f32; WIDTH + 1]| {
        let ends = |(low, high): (f32, f32), at: f32| {
            (if at < low { at } else { low }, if at > high { at } else { high })
        };
        let (low, high) = centres.into_iter().fold((centres[0], centres[0]), ends);
        high - low
    };
    let [x, y, z] = centres.each(spread);
    let centres = centres[if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) }];
    for (at, entry) in (*entries).into_iter().enumerate() {
        let is_before =
            |other: usize| (centres[other] < centres[at]) | (centres[other] == centres[at]) & (other < at);
        entries[(0..=WIDTH).map(|other| usize::from(is_before(other))).sum::<usize>()] = entry;
    }

    let (mut below, mut above) = ([Rough::EMPTY; WIDTH + 1], [Rough::EMPTY; WIDTH + 1]);
    for count in 1..=6 {
        below[count] = below[count - 1].union(&entries[count - 1].1);
        above[count] = above[count - 1].union(&entries[WIDTH + 1 - count].1);
    }
    let halves = |cut: usize| [below[cut], above[WIDTH + 1 - cut]];
    let cost = |cut: usize| halves(cut).iter().map(Rough::area).sum::<f32>();
    let cut = [5, 3, 6].into_iter().fold(4, |best, cut| if cost(cut) < cost(best) { cut } else { best });
    (cut, halves(cut))
}
