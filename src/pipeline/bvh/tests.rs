//! The tree's links, boxes and height, which no query shows.

use std::fmt::Debug;

use super::{
    frustum::{ALL_PLANES, Partings, crossed},
    node::{NONE, WIDTH},
    *,
};
use crate::{
    log::{Camera, Ray},
    numeric::{Random, simd::at_every_width},
    pipeline::{
        geometry::{entry, normalized},
        pick::Projection,
    },
};

/// A node that breaks one of the tree's rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("node {path}: {problem}")]
struct BrokenNode {
    /// The way down to it, such as `root.1.0`.
    path: String,
    /// The rule that it breaks.
    problem: String,
}

impl<K: Clone + Ord + Hash + Debug> Bvh<K> {
    /// Checks every link, box and height, and names the first broken node.
    fn validate(&self) -> Result<(), BrokenNode> {
        let (mut nodes, mut leaves) = (0, 0);
        let mut stack = vec![(self.shape.root, NONE, None, "root".to_owned())];
        while let Some((number, parent, held, path)) = stack.pop() {
            if let Some(problem) = self.node_problem(number, parent, held) {
                return Err(BrokenNode { path, problem });
            }
            let node = self.shape.node(number);
            nodes += 1;
            for lane in 0..node.len {
                let ((child, held), path) = (node.entry(lane), format!("{path}.{lane}"));
                if node.level > 0 {
                    stack.push((child, number, Some(held), path));
                } else if let Some(problem) = self.leaf_problem(child, number, held) {
                    return Err(BrokenNode { path, problem });
                }
            }
            leaves += if node.level == 0 { node.len } else { 0 };
        }
        let (all, keys) = (self.shape.nodes.len(), self.numbers.len());
        if (nodes, leaves, leaves) == (all, keys, self.leaves.len()) {
            return Ok(());
        }
        let problem = format!("it reaches {nodes} of {all} nodes, and {leaves} leaves for {keys} keys");
        Err(BrokenNode { path: "root".to_owned(), problem })
    }

    /// The steps from the root to the deepest leaf.
    fn height(&self) -> u32 {
        self.shape.node(self.shape.root).level + u32::from(self.len() > 1)
    }

    fn leaf_of(&self, key: &K) -> Option<&Leaf<K>> {
        self.numbers.get(key).map(|number| self.leaf(*number))
    }

    /// Every key with its box, ascending.
    fn iter(&self) -> impl Iterator<Item = (&K, &Aabb)> {
        query::sorted(Vec::from_iter(&self.numbers))
            .into_iter()
            .map(|(key, number)| (key, &self.leaf(*number).tight))
    }

    fn node_problem(&self, number: u32, parent: u32, held: Option<Rough>) -> Option<String> {
        let Some(node) = self.shape.nodes.get(cast::index(number)) else {
            return Some("it was freed".to_owned());
        };
        let filled = (0..WIDTH).fold(Rough::EMPTY, |all, lane| all.union(&node.entry(lane).1));
        if node.parent != parent {
            Some("it points to another parent".to_owned())
        } else if parent != NONE && self.shape.node(parent).level != node.level + 1 {
            Some(format!("it has level {}, under {}", node.level, self.shape.node(parent).level))
        } else if node.len < 2 && (parent != NONE || node.level > 0) {
            Some(format!("it has {} children", node.len))
        } else if (node.len..WIDTH).any(|lane| node.entry(lane) != (NONE, Rough::EMPTY)) {
            Some("it has a child past its last".to_owned())
        } else {
            let held = held.filter(|held| *held != filled)?;
            Some(format!("its box is {:?}, and its children fill {:?}", held.0, filled.0))
        }
    }

    fn leaf_problem(&self, number: u32, holder: u32, held: Rough) -> Option<String> {
        let Some(leaf) = self.leaves.get(cast::index(number)) else { return Some("it was freed".to_owned()) };
        let (key, tight, fat) = (&leaf.key, &leaf.tight, &leaf.fat);
        if self.shape.holders.get(cast::index(number)) != Some(&holder) {
            Some("it points to another parent".to_owned())
        } else if self.numbers.get(key) != Some(&number) {
            Some(format!("it is a stale leaf for {key:?}"))
        } else if !tight.is_valid() || !suits(fat, tight, self.paddings[1]) {
            Some(format!("the fat box {fat} does not suit {key:?} at {tight}"))
        } else {
            (held != Rough::new(fat, &self.anchor))
                .then(|| format!("its box is {:?}, which is not {fat}", held.0))
        }
    }
}

fn cube(min: [i32; 3], size: i32) -> Aabb {
    Aabb::new(min, min.map(|axis| axis + size))
}

#[test]
fn each_kind_of_damage_is_named_with_its_node() {
    type Damage = fn(&mut Bvh<i32>);
    // Nine leaves in a row make nodes 0 and 1, under the root 2.
    let damages: [(Damage, &str); 9] = [
        (|tree| tree.shape.nodes[2].set(1, (1, Rough([0.0; 6]))), "node root.1: its box is"),
        (|tree| tree.shape.nodes[0].level = 7, "node root.0: it has level 7"),
        (|tree| tree.shape.nodes[2].take(1), "node root: it has 1 children"),
        (|tree| tree.shape.nodes[1].len -= 1, "node root.1: it has a child past its last"),
        (|tree| tree.shape.holders[1] = 1, "node root.0.1: it points to another parent"),
        (|tree| _ = tree.numbers.remove(&0), "node root.0.0: it is a stale leaf for 0"),
        (
            |tree| _ = tree.numbers.insert(9, 0),
            "node root: it reaches 3 of 3 nodes, and 9 leaves for 10 keys",
        ),
        (|tree| tree.paddings[1] = [0.into(); 2], "node root.1.0: the fat box"),
        (|tree| tree.anchor = [5; 3].into(), "node root.1.0: its box is"),
    ];
    for (damage, message) in damages {
        let mut tree = Bvh::default();
        for key in 0..9 {
            tree.insert(key, Aabb::new([key * 9; 3], [key * 9 + 1; 3]));
        }
        assert_eq!(tree.validate(), Ok(()));
        damage(&mut tree);
        let found = tree.validate().unwrap_err().to_string();
        assert!(found.starts_with(message), "{found}");
    }
}

#[test]
fn a_box_moves_freely_in_its_fat_box_and_is_refitted_when_it_shrinks_a_lot() {
    let mut tree = Bvh::new(1.0);
    let steps = [
        (cube([0; 3], 20), Insertion::Inserted, cube([-1; 3], 22)),
        (cube([1; 3], 20), Insertion::Unchanged, cube([-1; 3], 22)),
        (cube([3; 3], 14), Insertion::Unchanged, cube([-1; 3], 22)),
        (cube([3; 3], 13), Insertion::Moved, cube([2; 3], 15)),
        (cube([5; 3], 13), Insertion::Moved, cube([4; 3], 15)),
    ];
    for (bounds, insertion, fat) in steps {
        assert_eq!(
            (
                tree.insert(0, bounds),
                tree.leaf_of(&0).map(|leaf| leaf.tight),
                tree.leaf_of(&0).map(|leaf| leaf.fat)
            ),
            (insertion, Some(bounds), Some(fat))
        );
    }
}

#[test]
fn a_margin_of_zero_is_exact() {
    let mut tree = Bvh::new(0.0);
    let done = [cube([0; 3], 2), cube([0; 3], 2), cube([0; 3], 1)].map(|bounds| tree.insert(0, bounds));
    assert_eq!(
        (done, tree.leaf_of(&0).map(|leaf| leaf.fat)),
        ([Insertion::Inserted, Insertion::Unchanged, Insertion::Moved], Some(cube([0; 3], 1)))
    );
}

#[test]
fn sorted_coplanar_equal_and_nested_boxes_keep_it_balanced() {
    let inputs: [fn(i32) -> Aabb; 4] = [
        |n| cube([n, 0, 0], 1),
        |n| cube([n % 64, 0, n / 64], 0),
        |_| cube([0; 3], 1),
        |n| cube([-n; 3], 2 * n),
    ];
    for input in inputs {
        let mut tree = Bvh::default();
        (0..4096).for_each(|key| assert_eq!(tree.insert(key, input(key)), Insertion::Inserted));
        assert!(tree.height() <= 17 && tree.validate().is_ok(), "{}", tree.height());
        (0..4096).filter(|key| key % 64 != 0).for_each(|key| assert!(tree.remove(&key)));
        assert!(tree.len() == 64 && tree.height() <= 8 && tree.validate().is_ok());
        (0..4096).step_by(64).for_each(|key| assert!(tree.remove(&key)));
        assert!(tree.is_empty() && tree.validate().is_ok() && tree.overlap(&input(0)).is_empty());
    }
}

#[test]
fn many_at_once_make_the_tree_that_one_at_a_time_does() {
    at_every_width(|width| {
        let (mut together, mut apart, random) = (Bvh::default(), Bvh::default(), &mut Random::new(1));
        for round in 0..60 {
            let moved = |_| {
                let key = random.pick(&[1, 7, 49]) * i32::try_from(random.below(200)).unwrap() % 200;
                let steps = [0, 0, 1, 1, 2, -1, if round % 4 == 0 { 30 } else { 0 }];
                let min = [key % 6, key / 6 % 6, key / 36].map(|axis| 5 * axis + random.pick(&steps));
                (key, cube(min, random.pick(&[3, 3, 3, 3, 4, 4, 4, -1])))
            };
            let leaves = Vec::from_iter((0..[0, 2, 90][round % 3]).map(moved));
            together.insert_all(&leaves);
            leaves.into_iter().for_each(|(key, bounds)| _ = apart.insert(key, bounds));
            assert_eq!(together.validate(), Ok(()), "{width}");
            assert!(
                format!("{:?}", together.shape) == format!("{:?}", apart.shape),
                "round {round}, {width}"
            );
        }
    });
}

/// Crowds at every scale, so that nodes split, merge and change their anchor, and f32 runs out in every way.
#[test]
fn every_width_answers_as_exact_tests_of_all_boxes_do() {
    at_every_width(|width| {
        let (mut tree, random) = (Bvh::new(0.25), &mut Random::new(1));
        let (mut answers, mut anchors) = ([0; 3], std::collections::BTreeSet::new());
        for step in 0..6000 {
            let crowds = [0.0, 1.7e7, -3e9, 9e18, 1e25, -1e35, 1e300];
            let crowd = if random.below(8) == 0 { random.pick(&crowds) } else { crowds[step / 1500] };
            let point = |random: &mut Random| {
                Position::from([crowd, 0.0, -crowd]).plus([(); 3].map(|()| random.below(160) as f64 / 4.0))
            };
            let (key, min) = (random.below(300), point(random));
            let min = tree
                .leaf_of(&key)
                .map(|leaf| leaf.tight)
                .filter(|_| step % 3 == 0)
                .map_or(min, |old| old.min.plus([0.75; 3]));
            let sizes = [0.0, 0.25, 1.0, 3.0, 3.0, 9.0, if step % 9 == 0 { 1e40 } else { 2.0 }];
            let bounds = Aabb::new(min, min.plus([(); 3].map(|()| random.pick(&sizes))));
            if step / 500 % 3 == 2 && step % 5 > 0 {
                _ = tree.remove(&key)
            } else {
                _ = tree.insert(key, bounds)
            }
            anchors.insert(tree.anchor);
            if step % 4 > 0 {
                continue;
            }
            assert_eq!(tree.validate(), Ok(()), "{width}");
            let all = |keep: &dyn Fn(&Aabb) -> bool| -> Vec<_> {
                tree.iter().filter(|(_, bounds)| keep(bounds)).map(|(key, _)| *key).collect()
            };
            let dir = [(); 3].map(|()| random.pick(&[0.0, -0.0, 1.0, -1.0, 0.3, 1e-40, -1e-300, 1e-9]));
            let ray = Ray::new(point(random), dir).max(random.pick(&[5.0, 1e3, 1e38, 1e308]));
            let crosses = |bounds: &Aabb| normalized(&ray).and_then(|ray| entry(&ray, bounds));
            let nearest = tree.iter().filter_map(|(key, bounds)| Some((*key, crosses(bounds)?)));
            assert_eq!(tree.nearest(&ray, |_, at| Some(at)), nearest.min_by(|a, b| a.1.total_cmp(&b.1)));
            let camera = Camera::new([0; 3]).look(dir).far(random.pick(&[9.0, 1e12, 1e200]));
            let Ok(mut view) = Projection::new(&camera).map(|camera| camera.frustum()) else { continue };
            view.eye = ray.from;
            let sees = |bounds: &Aabb| {
                crossed(&view, bounds, ALL_PLANES).is_some_and(|planes| {
                    planes.count_ones() < 2 || !Partings::new(&view).part(&view, bounds)
                })
            };
            let found = [tree.overlap(&bounds), tree.along(&ray), tree.cull(&view)];
            let right =
                [all(&|other| other.touches(&bounds)), all(&|other| crosses(other).is_some()), all(&sees)];
            assert_eq!(found, right, "step {step}, {width}");
            (0..3).for_each(|query| answers[query] += found[query].len());
        }
        assert!(answers.iter().all(|count| *count > 500) && anchors.len() > 2, "{answers:?} {anchors:?}");
    });
}
