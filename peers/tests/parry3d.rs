//! The findings in parry3d, through its own API. Each test passes while its finding stands.

use parry3d::{
    bounding_volume::Aabb,
    math::Vector,
    partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace},
    query::{Ray, RayCast},
    shape::TriMesh,
};

fn cube(x: f32) -> Aabb {
    Aabb::new(Vector::new(x, 0.0, 0.0), Vector::new(x + 1.0, 1.0, 1.0))
}

fn row(count: u8) -> Bvh {
    let mut tree = Bvh::new();
    (0..count).for_each(|at| tree.insert(cube(3.0 * f32::from(at)), at.into()));
    tree
}

fn down(x: f32) -> Ray {
    Ray::new(Vector::new(x, 5.0, 0.5), Vector::NEG_Y)
}

#[test]
fn a_ray_in_an_upper_face_misses_a_box_that_it_hits() {
    let tree = row(1);
    let cast = |ray: Ray| tree.cast_ray(&ray, 10.0, |_, max| cube(0.0).cast_local_ray(&ray, max, true));
    assert_eq!(cube(0.0).cast_local_ray(&down(1.0), 10.0, true), Some(4.0));
    assert_eq!([cast(down(0.0)), cast(down(1.0))], [Some((0, 4.0)), None]);
}

#[test]
fn so_a_mesh_is_missed_where_its_own_triangle_is_hit() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]].map(Vector::from);
    let mesh = TriMesh::new(corners.to_vec(), vec![[0, 1, 2]]).unwrap();
    assert_eq!(mesh.triangle(0).cast_local_ray(&down(1.0), 10.0, true), Some(5.0));
    assert_eq!(mesh.cast_local_ray(&down(1.0), 10.0, true), None);
}

fn sparse(indices: &[usize]) -> Bvh {
    Bvh::from_iter(BvhBuildStrategy::Binned, indices.iter().map(|at| (*at, cube(*at as f32))))
}

#[test]
fn from_iter_takes_three_sparse_indices_and_panics_on_fewer() {
    assert_eq!(sparse(&[5, 7, 9]).leaf_count(), 3);
    for indices in [&[5][..], &[5, 7]] {
        assert!(std::panic::catch_unwind(|| sparse(indices)).is_err());
    }
}

#[test]
fn from_iter_confuses_two_leaves_that_come_out_of_order() {
    assert_eq!(sparse(&[1, 0]).leaf_node(0).unwrap().aabb(), cube(1.0));
}

#[test]
fn a_leaf_that_moves_within_its_margin_is_lost() {
    let mut tree = row(8);
    let lifted = |y: f32| Aabb::new(Vector::new(9.0, y, 0.0), Vector::new(10.0, y + 1.0, 1.0));
    tree.insert_with_change_detection(lifted(1.0), 3, 2.0);
    assert_eq!(Vec::from_iter(tree.intersect_aabb(&lifted(1.0))), [3]);
    tree.insert_with_change_detection(lifted(2.5), 3, 2.0);
    assert_eq!(tree.intersect_aabb(&lifted(2.5)).count(), 0);
}

#[test]
fn rebuild_after_optimize_incremental_holds_leaves_twice() {
    let (mut tree, mut workspace) = (row(8), BvhWorkspace::default());
    tree.refit(&mut workspace);
    tree.optimize_incremental(&mut workspace);
    assert_eq!(tree.leaves(|_| true).count(), 8);
    tree.rebuild(&mut workspace, BvhBuildStrategy::Binned);
    assert!(tree.leaves(|_| true).count() > 8);
}

#[test]
#[should_panic = "index out of bounds"]
fn ploc_panics_on_a_vast_floor() {
    let floor = Aabb::new(Vector::ZERO, Vector::new(1e20, 0.0, 1e20));
    Bvh::from_leaves(BvhBuildStrategy::Ploc, &[cube(0.0), cube(3.0), floor]);
}
