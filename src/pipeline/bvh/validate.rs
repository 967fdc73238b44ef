//! The tree's check of itself.

use std::fmt::Debug;

use super::{Bvh, Kind, Slot, suits};

/// A node that breaks one of the tree's rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("node {path}: {problem}")]
#[non_exhaustive]
pub struct BrokenNode {
    /// The way down to it, such as `root.1.0`.
    pub path: String,
    /// The rule that it breaks.
    pub problem: String,
}

impl<K: Clone + Ord + Debug> Bvh<K> {
    /// Checks every link, box and height, in release builds too, and names the first broken node.
    pub fn validate(&self) -> Result<(), BrokenNode> {
        let (mut reached, mut stack) =
            (0, Vec::from_iter(self.root.map(|root| (root, None, "root".to_owned()))));
        while let Some((slot, parent, path)) = stack.pop() {
            if let Some(problem) = self.problem(slot, parent) {
                return Err(BrokenNode { path, problem });
            }
            reached += 1;
            let children = self.nodes[slot].children().into_iter().flatten().enumerate();
            stack.extend(children.map(|(side, child)| (child, Some(slot), format!("{path}.{side}"))));
        }
        if reached == self.nodes.len() && reached == (2 * self.len()).saturating_sub(1) {
            return Ok(());
        }
        let problem = format!("it reaches {reached} of {} nodes, for {} keys", self.nodes.len(), self.len());
        Err(BrokenNode { path: "root".to_owned(), problem })
    }

    fn problem(&self, slot: Slot, parent: Option<Slot>) -> Option<String> {
        let Some(node) = self.nodes.get(slot) else { return Some("it was freed".to_owned()) };
        if node.parent != parent {
            return Some("it points to another parent".to_owned());
        }
        match &node.kind {
            Kind::Leaf { key, .. } if self.leaves.get(key) != Some(&slot) => {
                Some(format!("it is a stale leaf for {key:?}"))
            }
            Kind::Leaf { key, tight } if !tight.is_valid() || !suits(&node.bounds, tight, self.margin) => {
                Some(format!("the fat box {} does not suit {key:?} at {tight}", node.bounds))
            }
            Kind::Leaf { .. } => {
                (node.height != 0).then(|| format!("it is a leaf of height {}", node.height))
            }
            Kind::Branch(children) => {
                let [Some(left), Some(right)] = children.map(|child| self.nodes.get(child)) else {
                    return Some("a child was freed".to_owned());
                };
                if node.bounds != left.bounds.union(&right.bounds) {
                    Some(format!(
                        "its box is {}, and its children fill {}",
                        node.bounds,
                        left.bounds.union(&right.bounds)
                    ))
                } else if node.height != left.height.max(right.height) + 1
                    || left.height.abs_diff(right.height) > 1
                {
                    Some(format!(
                        "it has height {}, over children of {} and {}",
                        node.height, left.height, right.height
                    ))
                } else {
                    None
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Aabb;

    #[test]
    fn each_kind_of_damage_is_named_with_its_node() {
        type Damage = fn(&mut Bvh<i32>);
        let damages: [(Damage, &str); 5] = [
            (
                |tree| tree.nodes[tree.root.unwrap()].bounds = Aabb::new([0; 3], [1; 3]),
                "node root: its box is",
            ),
            (|tree| tree.nodes[tree.root.unwrap()].height = 7, "node root: it has height 7"),
            (|tree| tree.nodes[tree.leaves[&1]].parent = None, "node root.1: it points to another parent"),
            (|tree| _ = tree.leaves.remove(&0), "node root.0: it is a stale leaf for 0"),
            (|tree| tree.margin = 0.0, "node root.1: the fat box"),
        ];
        for (damage, message) in damages {
            let mut tree = Bvh::default();
            for key in 0..2 {
                tree.insert(key, Aabb::new([key * 9; 3], [key * 9 + 1; 3]));
            }
            assert_eq!(tree.validate(), Ok(()));
            damage(&mut tree);
            let found = tree.validate().unwrap_err().to_string();
            assert!(found.starts_with(message), "{found}");
        }
    }
}
