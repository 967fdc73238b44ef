//! The least that a game on bevy_voxel_world supplies: its settings, its terrain and its cameras.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    camera::{CameraProjection, RenderTargetInfo},
    ecs::system::SystemState,
    prelude::*,
    shader::Shader,
};
use bevy_voxel_world::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Levels {
    #[default]
    None,
    /// Level 1 has every second voxel, as by default.
    Coarse,
    /// Level 1 has every voxel, so its chunks can be judged in full while they split and merge.
    Dense,
}

#[derive(Resource, Clone, Default)]
pub struct Settings {
    pub levels: Levels,
    /// The lowest y that is air.
    pub ground: i32,
    /// In chunks. With 0, each camera loads only its own chunk.
    pub distance: u32,
    /// Whether all within `distance` is in the radius that the engine protects.
    pub protects_all: bool,
}

impl VoxelWorldConfig for Settings {
    type MaterialIndex = u8;
    type ChunkUserBundle = ();

    fn spawning_distance(&self) -> u32 {
        self.distance
    }

    fn min_despawn_distance(&self) -> u32 {
        if self.protects_all { self.distance } else { 0 }
    }

    fn chunk_spawn_strategy(&self) -> ChunkSpawnStrategy {
        ChunkSpawnStrategy::Close
    }

    fn chunk_despawn_strategy(&self) -> ChunkDespawnStrategy {
        ChunkDespawnStrategy::FarAway
    }

    fn texture_index_mapper(&self) -> TextureIndexMapperFn {
        Arc::new(|material| [material.into(); 3])
    }

    fn voxel_lookup_delegate(&self) -> VoxelLookupDelegate {
        let ground = self.ground;
        let terrain = move |at: IVec3, _| if at.y < ground { WorldVoxel::Solid(1) } else { WorldVoxel::Air };
        Box::new(move |_, _, _| Box::new(terrain))
    }

    fn chunk_lod(&self, chunk: IVec3, _: Option<LodLevel>, camera: Vec3) -> LodLevel {
        let apart = chunk.distance_squared(ChunkKey::containing(camera.floor().as_ivec3(), 0).position);
        match self.levels {
            Levels::None => 0,
            Levels::Coarse => (apart >= self.distance.max(1).pow(2) as i32).into(),
            Levels::Dense => (apart > 0).into(),
        }
    }

    fn chunk_data_shape(&self, level: LodLevel) -> UVec3 {
        padded_chunk_shape_uniform(if self.levels == Levels::Dense { 32 << level } else { 32 })
    }

    fn chunk_meshing_shape(&self, level: LodLevel) -> UVec3 {
        self.chunk_data_shape(level)
    }
}

pub struct Game {
    pub app: App,
    voxels: SystemState<VoxelWorld<'static, 'static, Settings>>,
    player: Entity,
    /// Only a camera makes the engine load, so each chunk that is loaded by hand has one.
    anchors: BTreeMap<[i32; 3], Entity>,
}

/// The renderer would fill this in. Without it, the engine casts no rays to find chunks.
fn on_screen() -> Camera {
    let mut camera = Camera::default();
    camera.computed.clip_from_view = PerspectiveProjection::default().get_clip_from_view();
    camera.computed.target_info =
        Some(RenderTargetInfo { physical_size: UVec2::splat(720), scale_factor: 1.0 });
    camera
}

fn viewer(camera: Camera, at: Vec3) -> impl Bundle {
    (camera, GlobalTransform::from_translation(at), VoxelWorldCamera::<Settings>::default())
}

impl Game {
    pub fn new(settings: Settings, player: Vec3) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default()));
        app.init_asset::<Mesh>().init_asset::<Shader>().init_asset::<StandardMaterial>();
        // With a material of the game's, the plugin needs nothing of the renderer.
        app.add_plugins(VoxelWorldPlugin::with_config(settings).with_material(StandardMaterial::default()));
        app.update();
        let player = app.world_mut().spawn(viewer(on_screen(), player)).id();
        Self { voxels: SystemState::new(app.world_mut()), app, player, anchors: BTreeMap::new() }
    }

    pub fn voxels(&mut self) -> VoxelWorld<'_, '_, Settings> {
        self.voxels.get_mut(self.app.world_mut()).expect("the first frame has set the world up")
    }

    pub fn settings(&mut self) -> Mut<'_, Settings> {
        self.app.world_mut().resource_mut()
    }

    pub fn move_player(&mut self, to: Vec3, look: Vec3) {
        let place = Transform::from_translation(to).looking_to(look, Vec3::Y);
        self.app.world_mut().entity_mut(self.player).insert(GlobalTransform::from(place));
    }

    pub fn load(&mut self, chunk: IVec3) {
        let anchor = viewer(Camera::default(), ChunkKey::new(chunk, 0).centre());
        self.anchors.entry(chunk.into()).or_insert_with(|| self.app.world_mut().spawn(anchor).id());
    }

    pub fn unload(&mut self, is_unwanted: impl Fn(IVec3) -> bool) {
        for (_, anchor) in self.anchors.extract_if(.., |chunk, _| is_unwanted((*chunk).into())) {
            self.app.world_mut().despawn(anchor);
        }
    }

    /// A frame that despawns a chunk leaves all others ready, and the next may spawn it again. So it takes two.
    pub fn settle(&mut self) {
        let mut idle_frames = 0;
        while idle_frames < 2 {
            self.app.update();
            let world = self.app.world_mut();
            let keys = Vec::from_iter(world.query::<&Chunk<Settings>>().iter(world).map(Chunk::key));
            let voxels = self.voxels();
            let is_idle = keys.into_iter().all(|key| voxels.chunk_state(key) == Some(ChunkStatus::Ready));
            idle_frames = if is_idle { idle_frames + 1 } else { 0 };
        }
    }
}
