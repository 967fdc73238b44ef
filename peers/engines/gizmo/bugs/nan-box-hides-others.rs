//! One box with a NaN hides other keys.

use gizmo_math::{Aabb, Vec3};
use gizmo_renderer::RenderAabbTree;

fn main() {
    let (mut tree, mut found, cube) = (RenderAabbTree::new(), Vec::new(), Aabb::new(Vec3::ZERO, Vec3::ONE));
    tree.insert(0, cube);
    tree.insert(1, Aabb::new(Vec3::ZERO, Vec3::new(1.0, f32::NAN, 1.0)));
    tree.query_aabb(&cube, &mut found);
    assert!(tree.contains(0) && found.is_empty());
    println!("a sound box is not found, beside one with a NaN");
}
