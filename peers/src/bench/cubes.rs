//! The rows of the mesher of cubes. Every side goes from a chunk's materials to the arrays of a [`Mesh`].

use std::{collections::BTreeSet, hint::black_box};

use binary_greedy_meshing as bgm;
use block_mesh::{
    GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads,
    ndshape::{ConstShape, ConstShape3u32},
};
use glam::Vec3;
use redig::{
    log::{Fill, Header, Material, Mode, Sphere, Terrain, WorldSurface},
    pipeline::{diff::DiffLayer, mesher::GreedyCubes},
    space::Chunk,
    stage::{Mesh, Mesher, Samples, Setup},
};

use super::{
    Options,
    race::{Lap, Outcome, Problem, Race, alike, same, timed},
};

const MATERIALS: [&str; 4] = ["stone", "dirt", "sand", "glass"];
const GLASS: u16 = 4;

/// Chunks at the surface, of hills and of caves in turn. Every 16 cells each way have a pit, paint and a wall.
fn chunks(size: u32, count: usize) -> Result<(Setup, Vec<Samples>), Problem> {
    let materials = Vec::from(MATERIALS.map(|name| Material::new(name).opaque(name != "glass")));
    let (world, level) = (Header::default().surface(WorldSurface::Cubes), i64::from(size / 2));
    let world = world.chunk(size).height(level as f64).materials(materials);
    let mut chunks = Vec::new();
    for seed in 0..count {
        let terrain = [Terrain::Hills, Terrain::Caves][seed % 2];
        let mut layer = DiffLayer::new(&Setup::new(world.clone().terrain(terrain).seed(seed as u64))?);
        let steps = || (8..i64::from(size)).step_by(16);
        for (number, (x, z)) in (seed..).zip(steps().flat_map(|x| steps().map(move |z| (x, z)))) {
            layer.apply(Sphere::new([x, level, z]).radius(4.0).mode(Mode::Subtract))?;
            let paint = Sphere::new([x + 3, level, z + 3]).radius(6.0).mode(Mode::Paint);
            layer.apply(paint.material(MATERIALS[1 + number % 2]))?;
            let wall = Fill::new([x - 6, level, z - 6], [x + 2, level + 5, z - 6]);
            layer.apply(wall.material(MATERIALS[number % 4]))?;
        }
        chunks.push(layer.snapshot(Chunk([0; 3])).samples());
    }
    Ok((Setup::new(world)?, chunks))
}

fn with_room(quads: usize) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.positions.reserve(4 * quads);
    mesh.normals.reserve(4 * quads);
    mesh.material.reserve(4 * quads);
    mesh.indices.reserve(6 * quads);
    mesh
}

/// The number of quads, and twice the area of each material.
type Drawn = (usize, [u64; MATERIALS.len() + 1]);

/// Many chunks in turn, since a processor learns the branches of one. The last pass, which is measured for what it
/// draws, is not timed.
fn lap<T>(inputs: &[T], passes: usize, mut mesh: impl FnMut(&T) -> Mesh) -> Lap<Drawn> {
    let all = black_box(inputs).iter().cycle().take(passes * inputs.len());
    let ((), seconds) = timed(|| all.for_each(|input| drop(black_box(mesh(input)))));
    let (mut quads, mut areas) = Drawn::default();
    for mesh in inputs.iter().map(mesh) {
        quads += mesh.indices.len() / 6;
        for corners in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|corner| Vec3::from(mesh.positions[corner as usize]));
            areas[usize::from(mesh.material[corners[0] as usize])] += (b - a).cross(c - a).length() as u64;
        }
    }
    ((quads, areas), seconds)
}

/// `share` is how far the numbers of quads may differ.
fn judge(chunks: usize, ours: Drawn, theirs: Drawn, share: f64) -> Result<String, Problem> {
    same("the area of each material", &ours.1, &theirs.1)?;
    alike("quads", ours.0, theirs.0, share)?;
    Ok(format!("{chunks} chunks of {} and {} quads", ours.0 / chunks, theirs.0 / chunks))
}

/// The peer has the size that it is made for, its own order of axes, and the masks of `fast_mesh` ready made.
pub(super) fn against_binary_greedy(options: &Options) -> Outcome {
    const SIZE: usize = 62;
    let (setup, chunks) = chunks(SIZE as u32, options.size(16).max(2))?;
    let (side, transparent) = (SIZE + 2, BTreeSet::from([GLASS]));
    let prepare = |samples: &Samples| {
        let voxels = Vec::from_iter(
            (0..side.pow(3)).map(|at| samples.materials()[at / side + at % side * side * side]),
        );
        let opaque = bgm::compute_opaque_mask::<SIZE>(&voxels, &transparent);
        (bgm::compute_transparent_mask::<SIZE>(&voxels, &transparent), opaque, voxels)
    };
    let (prepared, passes) = (Vec::from_iter(chunks.iter().map(prepare)), options.size(20));
    let mut cubes = GreedyCubes::new(&setup).occlusion(false);
    let mut peer = bgm::Mesher::<SIZE>::new();
    let theirs = || {
        lap(&prepared, passes, |(transparent, opaque, voxels)| {
            peer.clear();
            peer.fast_mesh(voxels, opaque, transparent);
            let count = peer.quads.iter().map(Vec::len).sum();
            let (mut positions, mut normals) = (Vec::with_capacity(count), Vec::with_capacity(count));
            let mut material = Vec::with_capacity(count);
            for (face, quads) in (0..6).map(bgm::Face::from).zip(&peer.quads) {
                let corner = |at: bgm::Vertex| [at.x() as f32, at.y() as f32, at.z() as f32];
                positions.extend(quads.iter().map(|quad| {
                    let [a, b, c, d] = face.vertices_packed(*quad);
                    [corner(a), corner(b), corner(c), corner(d)]
                }));
                normals.resize(positions.len(), [face.n().map(|axis| axis as f32); 4]);
                material.extend(quads.iter().map(|quad| [quad.voxel_id() as u16; 4]));
            }
            let mut mesh =
                Mesh::new(positions.into_flattened(), normals.into_flattened(), bgm::indices(count));
            mesh.material = material.into_flattened();
            mesh
        })
    };
    Race::run(
        options,
        || lap(&chunks, passes, |samples| cubes.mesh(Chunk([0; 3]), samples)),
        theirs,
        |ours, theirs| judge(chunks.len(), ours, theirs, 0.05),
    )
}

#[derive(Clone, Copy)]
struct Cube(u16);

impl Voxel for Cube {
    fn get_visibility(&self) -> VoxelVisibility {
        match self.0 {
            0 => VoxelVisibility::Empty,
            GLASS => VoxelVisibility::Translucent,
            _ => VoxelVisibility::Opaque,
        }
    }
}

impl MergeVoxel for Cube {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}

/// Only our side works out occlusion, which also splits its quads. The peer has its shape as a constant.
pub(super) fn against_block_mesh(options: &Options) -> Outcome {
    type Padded = ConstShape3u32<18, 18, 18>;
    let (setup, chunks) = chunks(16, options.size(128))?;
    let prepare = |samples: &Samples| Vec::from_iter(samples.materials().iter().copied().map(Cube));
    let (prepared, passes) = (Vec::from_iter(chunks.iter().map(prepare)), options.size(20));
    let mut cubes = GreedyCubes::new(&setup);
    let (mut buffer, faces) = (GreedyQuadsBuffer::new(Padded::USIZE), &RIGHT_HANDED_Y_UP_CONFIG.faces);
    let theirs = || {
        lap(&prepared, passes, |voxels| {
            greedy_quads(voxels, &Padded {}, [0; 3], [17; 3], faces, &mut buffer);
            let mut mesh = with_room(buffer.quads.num_quads());
            for (face, quads) in faces.iter().zip(&buffer.quads.groups) {
                for quad in quads {
                    mesh.indices.extend(face.quad_mesh_indices(mesh.positions.len() as u32));
                    mesh.positions.extend(face.quad_mesh_positions(quad, 1.0));
                    mesh.normals.extend(face.quad_mesh_normals());
                    mesh.material.extend([voxels[Padded::linearize(quad.minimum) as usize].0; 4]);
                }
            }
            mesh
        })
    };
    Race::run(
        options,
        || lap(&chunks, passes, |samples| cubes.mesh(Chunk([0; 3]), samples)),
        theirs,
        |ours, theirs| judge(chunks.len(), ours, theirs, 0.6),
    )
}
