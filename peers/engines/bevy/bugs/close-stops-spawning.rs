//! With `ChunkSpawnStrategy::Close`, nothing spawns behind a camera that moves backwards.

use bevy::{
    camera::{CameraProjection, RenderTargetInfo},
    prelude::*,
};
use bevy_voxel_world::prelude::*;

/// The distances and the rays are the defaults.
#[derive(Resource, Clone, Default)]
struct AllAround;

impl VoxelWorldConfig for AllAround {
    type MaterialIndex = u8;
    type ChunkUserBundle = ();

    fn chunk_spawn_strategy(&self) -> ChunkSpawnStrategy {
        ChunkSpawnStrategy::Close
    }

    fn chunk_despawn_strategy(&self) -> ChunkDespawnStrategy {
        ChunkDespawnStrategy::FarAway
    }
}

/// Puts the camera, which looks along -z, in the middle of a chunk. Gives how far chunks reach ahead and behind.
fn reach(app: &mut App, camera: Entity, z: i32) -> (i32, i32) {
    let centre = ChunkKey::new(IVec3::Z * z, 0).centre();
    app.world_mut().entity_mut(camera).insert(GlobalTransform::from_translation(centre));
    for _ in 0..100 {
        app.update();
    }
    let mut chunks = app.world_mut().query::<&Chunk<AllAround>>();
    let offsets = chunks.iter(app.world()).map(|chunk| chunk.position().z - z);
    offsets.fold((0, 0), |(ahead, behind), offset| (ahead.max(-offset), behind.max(offset)))
}

fn main() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, VoxelWorldPlugin::<AllAround>::minimal()));
    // As the renderer would fill it in for a window.
    let mut camera = Camera::default();
    camera.computed.clip_from_view = PerspectiveProjection::default().get_clip_from_view();
    camera.computed.target_info =
        Some(RenderTargetInfo { physical_size: UVec2::splat(720), scale_factor: 1.0 });
    let camera = app.world_mut().spawn((camera, VoxelWorldCamera::<AllAround>::default())).id();

    let forwards = [0, -1, -2].map(|z| reach(&mut app, camera, z));
    let backwards = [-1, 0, 1, 2, 3, 4, 5].map(|z| reach(&mut app, camera, z));
    assert_eq!(forwards, [(10, 10); 3]);
    assert_eq!(backwards.map(|(_, behind)| behind), [9, 8, 7, 6, 5, 4, 3]);
    println!("the world ends 3 chunks behind the camera, with a spawning distance of 10");
}
