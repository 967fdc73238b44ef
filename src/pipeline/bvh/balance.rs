//! Placing and taking out leaves. Surface area chooses the place, and AVL rotations bound the height whatever
//! the input, sorted or coplanar.

use super::{Bvh, Kind, Node, Slot};
use crate::space::Aabb;

/// Half the surface area of the box padded by a cell, so that flat boxes and lines still compare.
fn area(bounds: &Aabb) -> f64 {
    let [x, y, z] = bounds.max.minus(bounds.min).map(|extent| extent.min(1e100) + 1.0);
    x * y + y * z + z * x
}

impl<K> Bvh<K> {
    pub(super) fn attach(&mut self, leaf: Slot) {
        let Some(mut sibling) = self.root else {
            self.root = Some(leaf);
            return;
        };
        let bounds = self.nodes[leaf].bounds;
        while let Some([left, right]) = self.nodes[sibling].children() {
            let cost = |child: Slot| {
                let joined = area(&self.nodes[child].bounds.union(&bounds));
                (joined - area(&self.nodes[child].bounds), joined)
            };
            sibling = if cost(left) <= cost(right) { left } else { right };
        }
        let parent = self.nodes[sibling].parent;
        // No branch has this height, so `repair` cannot take the new one for unchanged.
        let branch =
            self.nodes.insert(Node { bounds, parent, height: 0, kind: Kind::Branch([sibling, leaf]) });
        self.replace(parent, sibling, branch);
        self.nodes[sibling].parent = Some(branch);
        self.nodes[leaf].parent = Some(branch);
        self.repair(Some(branch));
    }

    pub(super) fn detach(&mut self, leaf: Slot) {
        let branch = self.nodes.remove(leaf).and_then(|leaf| leaf.parent);
        match branch.and_then(|branch| Some((branch, self.nodes.remove(branch)?))) {
            Some((branch, Node { parent, kind: Kind::Branch([left, right]), .. })) => {
                self.replace(parent, branch, if left == leaf { right } else { left });
                self.repair(parent);
            }
            _ => self.root = None,
        }
    }

    /// Hangs `new` where `old` hung under `parent`.
    fn replace(&mut self, parent: Option<Slot>, old: Slot, new: Slot) {
        self.nodes[new].parent = parent;
        match parent.map(|parent| &mut self.nodes[parent].kind) {
            Some(Kind::Branch(children)) => children[usize::from(children[1] == old)] = new,
            _ => self.root = Some(new),
        }
    }

    /// Goes up as far as a box or a height changes.
    fn repair(&mut self, mut next: Option<Slot>) {
        while let Some(branch) = next {
            let before = (self.nodes[branch].bounds, self.nodes[branch].height);
            if let Some((a, b)) = self.best_swap(branch) {
                let (above_a, above_b) = (self.nodes[a].parent, self.nodes[b].parent);
                self.replace(above_a, a, b);
                self.replace(above_b, b, a);
                [above_b, above_a].into_iter().flatten().for_each(|parent| self.refit(parent));
            }
            self.refit(branch);
            let node = &self.nodes[branch];
            next = node.parent.filter(|_| (node.bounds, node.height) != before);
        }
    }

    fn refit(&mut self, branch: Slot) {
        let Some([left, right]) =
            self.nodes[branch].children().map(|children| children.map(|child| &self.nodes[child]))
        else {
            return;
        };
        let fitted = (left.bounds.union(&right.bounds), left.height.max(right.height) + 1);
        let node = &mut self.nodes[branch];
        (node.bounds, node.height) = fitted;
    }

    /// The two subtrees under `branch` to exchange: those that restore its balance if it has lost it, or else
    /// those of equal height that save the most area.
    fn best_swap(&self, branch: Slot) -> Option<(Slot, Slot)> {
        let [left, right] = self.nodes[branch].children()?;
        let height = |slot: Slot| self.nodes[slot].height;
        let own = |slot: Slot| area(&self.nodes[slot].bounds);
        let joined = |a: Slot, b: Slot| area(&self.nodes[a].bounds.union(&self.nodes[b].bounds));
        let (short, tall) = if height(left) <= height(right) { (left, right) } else { (right, left) };
        let unbalanced = height(tall) > height(short) + 1;

        let mut best = None;
        let mut saving = if unbalanced { f64::NEG_INFINITY } else { 0.0 };
        let mut offer = |saved: f64, pair: (Slot, Slot)| {
            if saved > saving {
                (saving, best) = (saved, Some(pair));
            }
        };
        let [a, b] = self.nodes[tall].children()?;
        for (rising, staying) in [(a, b), (b, a)] {
            let keeps_balance =
                if unbalanced { height(rising) >= height(staying) } else { height(rising) == height(short) };
            if keeps_balance {
                offer(own(tall) - joined(short, staying), (short, rising));
            }
            let Some([c, d]) = self.nodes[short].children().filter(|_| !unbalanced) else { continue };
            for (crossing, left_behind) in
                [(c, d), (d, c)].into_iter().filter(|(crossing, _)| height(*crossing) == height(rising))
            {
                offer(
                    own(tall) + own(short) - joined(crossing, staying) - joined(rising, left_behind),
                    (crossing, rising),
                );
            }
        }
        best
    }
}
