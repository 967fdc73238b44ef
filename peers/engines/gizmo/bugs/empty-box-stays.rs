//! A key whose box becomes empty keeps its old leaf.

use gizmo_math::{Aabb, Vec3};
use gizmo_renderer::RenderAabbTree;

fn main() {
    let (mut tree, mut found, cube) = (RenderAabbTree::new(), Vec::new(), Aabb::new(Vec3::ZERO, Vec3::ONE));
    tree.insert(0, cube);
    tree.insert(0, Aabb::empty());
    tree.query_aabb(&cube, &mut found);
    assert!(tree.contains(0) && found == [0]);
    println!("a mesh that has become empty is still found where it was");
}
