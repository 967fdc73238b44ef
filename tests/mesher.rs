//! What the `seams` check leaves open: every case of the table, the way that triangles face, and normals.

mod common;

use std::collections::BTreeMap;

use redig::{
    log::{Header, Mode, Sphere, Terrain},
    pipeline::{diff::DiffLayer, mesher::MarchingCubes, pool::TerrainPool},
    space::{Cell, Chunk, Grid},
    stage::{Mesh, Mesher, Pool, Samples, Setup},
};

fn mesh(size: u32, solid: impl Fn([i64; 3]) -> bool) -> Mesh {
    let region = Grid::new(size).unwrap().samples(Chunk([0; 3]), 1);
    let values = region.cells().map(|Cell(sample)| if solid(sample) { 1.0 } else { -1.0 }).collect();
    MarchingCubes::default().mesh(Chunk([0; 3]), &Samples::new(region, values).unwrap())
}

/// Positive if the triangles face outwards.
fn volume(mesh: &Mesh) -> f32 {
    let determinant = |[a, b, c]: [[f32; 3]; 3]| {
        (0..3)
            .map(|k| a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]))
            .sum::<f32>()
    };
    mesh.triangles().map(determinant).sum::<f32>() / 6.0
}

/// Two cells side by side, so that every case meets every other across every kind of face.
#[test]
fn every_pair_of_cases_makes_a_closed_manifold_that_faces_the_air() {
    for (axis, corners) in (0..3).flat_map(|axis| (1..1 << 12).map(move |corners| (axis, corners))) {
        let mesh = mesh(4, |mut sample| {
            sample.rotate_left(axis);
            let [x, y, z] = sample.map(|axis| axis - 1);
            (0..3).contains(&x)
                && (0..2).contains(&y)
                && (0..2).contains(&z)
                && corners >> (4 * x + 2 * y + z) & 1 == 1
        });
        let mut edges = BTreeMap::new();
        for triangle in mesh.indices.chunks(3) {
            (0..3).for_each(|k| *edges.entry((triangle[k], triangle[(k + 1) % 3])).or_insert(0) += 1);
        }
        assert!(
            edges.iter().all(|(&(a, b), count)| *count == 1 && edges.contains_key(&(b, a))),
            "{axis} {corners:012b}"
        );
        assert!(volume(&mesh) > 0.0, "{axis} {corners:012b}");
    }
}

#[test]
fn a_ball_has_its_volume_and_normals_that_point_away_from_its_centre() {
    let mut layer = DiffLayer::new(&Setup::new(Header::default().terrain(Terrain::Empty)).unwrap());
    layer.apply(Sphere::new([8.25; 3]).radius(6.0).falloff(4.0).mode(Mode::Union)).unwrap();
    let mesh = MarchingCubes::default().mesh(Chunk([0; 3]), &layer.snapshot(Chunk([0; 3])).samples());
    assert!((volume(&mesh) / (4.0 / 3.0 * std::f32::consts::PI * 216.0) - 0.99).abs() < 0.01);
    for (position, normal) in mesh.positions.iter().zip(&mesh.normals) {
        assert!(
            (0..3).all(|axis| (normal[axis] - (position[axis] - 8.25) / 6.0).abs() < 0.02),
            "{position:?} {normal:?}"
        );
    }
}

#[test]
fn the_largest_meshes_fit_the_replay_s_pool() {
    for size in [2, 3, 16, 33, 64] {
        let grid = Grid::new(size).unwrap();
        let (vertices, indices) = MarchingCubes::largest(grid);
        let chequers = mesh(size, |[x, y, z]| (x + y + z) % 2 == 0);
        assert!(chequers.positions.len() == vertices && chequers.indices.len() <= indices);
        let worst = Mesh::new(chequers.positions, chequers.normals, vec![0; indices]);
        assert!(TerrainPool::new(grid).load(&worst).is_ok(), "{size}");
    }
}
