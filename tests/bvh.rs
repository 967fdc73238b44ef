//! The tree as a library.

mod common;

use std::collections::BTreeMap;

use common::{logs, seeded};
use proptest::{prelude::*, sample::select};
use redig::{
    generate::Profile,
    log::{Camera, Key, Kind, Op, Ray},
    pipeline::{
        bvh::{Bvh, Insertion},
        pick::Projection,
    },
    space::{Aabb, Position},
};

fn cube(min: [i32; 3], size: i32) -> Aabb {
    Aabb::new(min, min.map(|axis| axis + size))
}

#[test]
fn the_nearest_query_asks_about_few_boxes() {
    let (mut tree, mut asked) = (Bvh::default(), 0);
    (0..1000).for_each(|key| _ = tree.insert(key, cube([key * 7 % 1000 * 3, 0, 0], 1)));
    let nearest = tree.nearest(&Ray::new([4000.0, 0.5, 0.5], [-2.0, 0.0, 0.0]).max(9999.0), |_, entry| {
        asked += 1;
        Some(entry)
    });
    assert!(
        nearest.is_some_and(|(key, distance)| key * 7 % 1000 == 999 && (distance - 1002.0).abs() < 1e-6)
            && asked <= 4,
        "{nearest:?} {asked}"
    );
}

#[test]
fn a_box_past_a_corner_of_the_frustum_is_culled_though_no_one_plane_excludes_it() {
    let frustum =
        Projection::new(&Camera::new([0; 3]).fov(90.0).size([100.0; 2]).far(10.0)).unwrap().frustum();
    let mut tree = Bvh::default();
    tree.insert("past", Aabb::new([11, -1, -20], [12, 1, -5]));
    tree.insert("touching", Aabb::new([10, -1, -20], [12, 1, -5]));
    assert_eq!(tree.cull(&frustum), ["touching"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_answers_as_a_list_of_boxes_does(
        margin in select(vec![0.0, 0.5, 3.0]),
        ops in logs::log(&[Profile::Swarm, Profile::Extremes], &[Kind::Leaf, Kind::Ray, Kind::Camera], 90),
    ) {
        let steps = ops.iter().filter_map(|op| if let Op::Leaf(leaf) = op { Some((leaf.key.clone(), leaf.bounds())) } else { None });
        let (mut tree, mut list) = (Bvh::new(margin), BTreeMap::new());
        for (key, bounds) in steps {
            let existed = list.remove(&key).is_some();
            let Some(bounds) = bounds else {
                prop_assert_eq!(tree.remove(&key), existed);
                continue;
            };
            if bounds.is_valid() {
                list.insert(key.clone(), bounds);
            }
            let done = tree.insert(key, bounds);
            prop_assert_eq!((done == Insertion::Rejected, done == Insertion::Inserted), (!bounds.is_valid(), bounds.is_valid() && !existed));
            prop_assert_eq!(tree.len(), list.len());
            let meets = |other: &Aabb| (0..3).all(|axis| bounds.min.0[axis].max(other.min.0[axis]) <= bounds.max.0[axis].min(other.max.0[axis]));
            prop_assert!(tree.overlap(&bounds).iter().eq(list.iter().filter(|(_, other)| bounds.is_valid() && meets(other)).map(|(key, _)| key)));
        }

        let alone = |key: &Key| {
            let mut tree = Bvh::new(0.0);
            tree.insert(key.clone(), list[key]);
            tree
        };
        let rank = |key: &Key| list.keys().zip(0..).find(|(other, _)| *other == key).unwrap().1;
        let hit = |key: &Key, entry: f64| (rank(key) % 3 != 0).then_some(entry + f64::from(rank(key) % 2));
        for op in &ops {
            if let Op::Ray(ray) = op {
                let each = list.keys().filter_map(|key| alone(key).nearest(ray, hit));
                prop_assert_eq!(tree.nearest(ray, hit), each.min_by(|a, b| a.1.total_cmp(&b.1)));
            } else if let Op::Camera(camera) = op && let Ok(view) = Projection::new(camera) {
                let seen = list.keys().filter(|key| !alone(key).cull(&view.frustum()).is_empty());
                prop_assert!(tree.cull(&view.frustum()).iter().eq(seen));
            }
        }
    }

    /// The `culling` check allows a superset, so exactness is held here: by the points of a fine lattice.
    #[test]
    fn a_box_that_is_kept_comes_near_the_frustum(look in logs::three(-1.0..1.0), min in logs::three(-9..9), extent in logs::three(0..7)) {
        let camera = Camera::new([0; 3]).look(look).near(1.0).far(8.0);
        let (frustum, mut tree) = (Projection::new(&camera).unwrap().frustum(), Bvh::default());
        tree.insert(0, Aabb::new(min, Position::from(min).plus(extent)));
        let steps = |axis: usize| (0..=extent[axis] * 8).map(move |step| f64::from(min[axis]) + f64::from(step) / 8.0);
        let mut points = steps(0).flat_map(|x| steps(1).flat_map(move |y| steps(2).map(move |z| [x, y, z])));
        let near = points.any(|[x, y, z]| frustum.planes.iter().all(|[a, b, c, d]| a * x + b * y + c * z + d > -0.11));
        prop_assert!(near || tree.cull(&frustum).is_empty());
    }
}
