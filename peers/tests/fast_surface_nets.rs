//! The finding in fast-surface-nets, through its own API.

use fast_surface_nets::{SurfaceNetsBuffer, ndshape::ConstShape3u32, surface_nets};

#[test]
fn two_voxels_that_touch_at_a_corner_share_a_vertex_with_no_normal() {
    let (mut distances, mut mesh) = ([1.0; 6 * 6 * 6], SurfaceNetsBuffer::default());
    for at in [2, 3] {
        distances[at + 6 * (at + 6 * at)] = -1.0;
    }
    surface_nets(&distances, &ConstShape3u32::<6, 6, 6>, [0; 3], [5; 3], &mut mesh);
    let between = mesh.positions.iter().position(|vertex| *vertex == [2.5; 3]).unwrap();
    assert!(mesh.indices.contains(&(between as u32)));
    assert_eq!(mesh.normals[between], [0.0; 3]);
}
