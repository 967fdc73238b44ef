//! The known limits of bvh, through its own API. Each test passes while its finding stands.

use bvh::{
    aabb::{Aabb, Bounded},
    bounding_hierarchy::BHShape,
    bvh::Bvh,
    ray::Ray,
};

struct Shape(Aabb<f32, 3>, usize);

impl Bounded<f32, 3> for Shape {
    fn aabb(&self) -> Aabb<f32, 3> {
        self.0
    }
}

impl BHShape<f32, 3> for Shape {
    fn set_bh_node_index(&mut self, node: usize) {
        self.1 = node;
    }

    fn bh_node_index(&self) -> usize {
        self.1
    }
}

fn beam(from: f32, to: f32) -> Shape {
    Shape(Aabb::with_bounds([from, 0.0, 0.0].into(), [to, 1.0, 1.0].into()), 0)
}

fn down(x: f32) -> Ray<f32, 3> {
    Ray::new([x, 5.0, 0.5].into(), [0.0, -1.0, 0.0].into())
}

/// Cubes that are added one by one, `step` apart.
fn added(count: u8, step: f32) -> (Bvh<f32, 3>, Vec<Shape>) {
    let mut shapes = Vec::from_iter((0..count).map(|at| step * f32::from(at)).map(|x| beam(x, x + 1.0)));
    let mut tree = Bvh::build::<Shape>(&mut []);
    (0..shapes.len()).for_each(|at| tree.add_shape(&mut shapes, at));
    (tree, shapes)
}

#[test]
fn a_ray_passes_between_two_boxes_that_share_a_face() {
    let (tree, shapes) = added(2, 1.0);
    assert_eq!([0.5, 1.0, 1.5].map(|x| tree.traverse(&down(x), &shapes).len()), [1, 0, 1]);
}

#[test]
#[should_panic = "the len is 32 but the index is 32"]
fn traverse_iterator_panics_on_a_row_of_33_cubes() {
    let ((tree, shapes), last) = (added(33, 1.0), down(32.5));
    assert_eq!(tree.traverse(&last, &shapes).len(), 1);
    tree.traverse_iterator(&last, &shapes).count();
}

#[test]
#[should_panic = "the len is 32 but the index is 32"]
fn the_child_distance_iterator_panics_on_a_pile_of_33_cubes() {
    let ((tree, shapes), ray) = (added(33, 0.0), down(0.5));
    assert_eq!(tree.nearest_traverse_iterator(&ray, &shapes).count(), 33);
    tree.farthest_child_traverse_iterator(&ray, &shapes).count();
}
