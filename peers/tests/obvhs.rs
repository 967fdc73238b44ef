//! The findings in obvhs, through its own API. Each test passes while its finding stands.

use std::time::Duration;

use glam::{Vec3A, vec3a};
use obvhs::{
    BvhBuildParams,
    aabb::Aabb,
    bvh2::{Bvh2, builder::build_bvh2},
    cwbvh::builder::build_cwbvh,
    faststack::HeapStack,
    ray::Ray,
};

const CUBE: Aabb = Aabb { min: Vec3A::ZERO, max: Vec3A::ONE };

fn ray(x: f32, dir: Vec3A) -> Ray {
    Ray::new_inf(vec3a(x, 5.0, 0.5), dir)
}

fn wide_tree_finds(ray: Ray) -> bool {
    let (tree, mut found) =
        (build_cwbvh(&[CUBE], BvhBuildParams::medium_build(), &mut Duration::default()), false);
    tree.ray_traverse_anyhit(ray, |_, _| found = true);
    found
}

#[test]
fn a_ray_finds_a_box_in_its_lower_face_and_not_in_its_upper() {
    let mut tree = Bvh2::default();
    tree.insert_primitive(CUBE, 0);
    let finds = |x: f32| !tree.ray_traverse_miss(ray(x, Vec3A::NEG_Y), |_, _| 0.0);
    assert_eq!([0.0, 0.5, 1.0].map(finds), [true, true, false]);
}

#[test]
fn so_does_a_ray_in_the_wide_tree() {
    assert_eq!([0.0, 0.5, 1.0].map(|x| wide_tree_finds(ray(x, Vec3A::NEG_Y))), [true, true, false]);
}

#[test]
fn the_wide_tree_finds_nothing_along_a_negated_axis() {
    assert_eq!(Vec3A::NEG_Y, -Vec3A::Y);
    assert_eq!([Vec3A::NEG_Y, -Vec3A::Y].map(|dir| wide_tree_finds(ray(0.5, dir))), [true, false]);
}

#[test]
fn a_box_query_drops_leaves_of_a_deep_tree() {
    let (mut tree, mut stack) = (Bvh2::default(), HeapStack::new_with_capacity(1000));
    // In pairs, each within the last.
    for at in 0..200_u8 {
        let half = Vec3A::splat(f32::from(100 - at / 2));
        tree.insert_primitive_precise(Aabb::new(-half, half), at.into(), &mut stack);
    }
    let found = |tree: &Bvh2| {
        let mut count = 0;
        tree.aabb_traverse(CUBE, |_, _| {
            count += 1;
            true
        });
        count
    };
    assert_eq!(found(&tree), 190);
    tree.max_depth = tree.depth(0);
    assert_eq!(found(&tree), 200);
}

#[test]
#[should_panic]
fn the_build_panics_on_an_endless_line() {
    let line = Aabb::new(vec3a(f32::MIN, 0.0, 0.0), vec3a(f32::MAX, 0.0, 0.0));
    let point = Aabb::from_point(Vec3A::ZERO);
    build_bvh2(&[point, line, point], BvhBuildParams::very_slow_build(), &mut Duration::default());
}
