//! The tree as a library.

mod common;

use std::collections::BTreeMap;

use common::{logs, seeded};
use proptest::{prelude::*, sample::select};
use redig::{
    log::{Camera, Ray},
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
            (tree.insert(0, bounds), tree.leaf_box(&0), tree.fat_box(&0)),
            (insertion, Some(bounds), Some(fat))
        );
    }
}

#[test]
fn a_margin_of_zero_is_exact() {
    let mut tree = Bvh::new(0.0);
    let done = [cube([0; 3], 2), cube([0; 3], 2), cube([0; 3], 1)].map(|bounds| tree.insert(0, bounds));
    assert_eq!(
        (done, tree.fat_box(&0)),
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
        tree.retain(|key, _| key % 64 == 0);
        assert!(tree.len() == 64 && tree.height() <= 8 && tree.validate().is_ok());
        tree.clear();
        assert!(tree.is_empty() && tree.validate().is_ok() && tree.overlap(&input(0)).is_empty());
    }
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
    fn it_stays_valid_and_answers_as_a_list_of_boxes_does(
        margin in select(vec![0.0, 0.5, 3.0]),
        (steps, rays, cameras) in logs::origin().prop_flat_map(|origin| (
            prop::collection::vec((0..24, prop::option::weighted(0.8, logs::aabb(origin))), 1..80),
            prop::collection::vec(logs::ray(origin), 4),
            prop::collection::vec(logs::camera(origin), 3),
        )),
    ) {
        let (mut tree, mut list) = (Bvh::new(margin), BTreeMap::new());
        for (key, bounds) in steps {
            let existed = list.remove(&key).is_some();
            let Some(bounds) = bounds else {
                prop_assert_eq!(tree.remove(&key), existed);
                continue;
            };
            list.extend(bounds.is_valid().then_some((key, bounds)));
            let done = tree.insert(key, bounds);
            prop_assert_eq!((done == Insertion::Rejected, done == Insertion::Inserted), (!bounds.is_valid(), bounds.is_valid() && !existed));
            prop_assert_eq!(tree.validate(), Ok(()));
            prop_assert!(tree.iter().eq(list.iter()));
            let meets = |other: &Aabb| (0..3).all(|axis| bounds.min.0[axis].max(other.min.0[axis]) <= bounds.max.0[axis].min(other.max.0[axis]));
            prop_assert!(tree.overlap(&bounds).iter().eq(list.iter().filter(|(_, other)| bounds.is_valid() && meets(other)).map(|(key, _)| key)));
        }

        let alone = |key: &i32| {
            let mut tree = Bvh::new(0.0);
            tree.insert(*key, list[key]);
            tree
        };
        for ray in rays {
            let hit = |key: &i32, entry: f64| (key % 3 != 0).then_some(entry + f64::from(key % 2));
            let each = list.keys().filter_map(|key| alone(key).nearest(&ray, hit));
            prop_assert_eq!(tree.nearest(&ray, hit), each.min_by(|a, b| a.1.total_cmp(&b.1)));
        }
        let frusta: Vec<_> = cameras.iter().filter_map(|camera| Some(Projection::new(camera).ok()?.frustum())).collect();
        let seen: Vec<i32> = list.keys().copied().filter(|key| frusta.iter().any(|frustum| !alone(key).cull(frustum).is_empty())).collect();
        prop_assert_eq!(tree.cull_any(&frusta), seen);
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
