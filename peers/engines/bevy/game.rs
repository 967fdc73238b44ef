//! The least that a game on bevy_voxel_world supplies: its settings, its terrain and its cameras.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::{
    camera::{CameraProjection, RenderTargetInfo},
    ecs::system::SystemState,
    math::DVec3,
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
    position: DVec3,
    /// The view distance in voxels, or 0 while chunks are loaded by hand.
    radius: f64,
    /// Voxels whose chunks are loaded by hand.
    wanted: BTreeSet<[i32; 3]>,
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

fn chunk_of(voxel: IVec3) -> IVec3 {
    ChunkKey::containing(voxel, 0).position
}

/// 0 for air.
pub fn material(voxel: WorldVoxel) -> u8 {
    if let WorldVoxel::Solid(material) = voxel { material } else { 0 }
}

impl Game {
    pub fn new(settings: Settings, position: DVec3) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default()));
        app.init_asset::<Mesh>().init_asset::<Shader>().init_asset::<StandardMaterial>();
        // With a material of the game's, the plugin needs nothing of the renderer.
        app.add_plugins(VoxelWorldPlugin::with_config(settings).with_material(StandardMaterial::default()));
        app.update();
        let player = app.world_mut().spawn(viewer(on_screen(), position.as_vec3())).id();
        let voxels = SystemState::new(app.world_mut());
        Self { voxels, app, player, position, radius: 0.0, wanted: BTreeSet::new(), anchors: BTreeMap::new() }
    }

    pub fn voxels(&mut self) -> VoxelWorld<'_, '_, Settings> {
        self.voxels.get_mut(self.app.world_mut()).expect("the first frame has set the world up")
    }

    pub fn settings(&mut self) -> Mut<'_, Settings> {
        self.app.world_mut().resource_mut()
    }

    pub fn move_player(&mut self, to: DVec3, look: DVec3) {
        self.position = to;
        let place = Transform::from_translation(to.as_vec3()).looking_to(look.as_vec3(), Vec3::Y);
        self.app.world_mut().entity_mut(self.player).insert(GlobalTransform::from(place));
    }

    /// Gives the lowest and the highest voxel of the view before. Without one, the lowest is the higher.
    pub fn set_view(&mut self, radius: f64) -> [IVec3; 2] {
        let before = std::mem::replace(&mut self.radius, radius);
        // The engine measures from the camera's chunk, and the camera may be in any corner of that.
        self.settings().distance = if radius > 0.0 { (radius / 32.0 + 0.87).ceil() as u32 } else { 0 };
        if radius > 0.0 {
            self.unload(&Vec::from_iter(self.wanted.iter().copied().map(IVec3::from)));
        }
        let around = [-before, before].map(|by| (self.position + by).floor().as_ivec3());
        if before > 0.0 { around } else { [IVec3::ONE, IVec3::ZERO] }
    }

    /// Loads the chunks of some voxels, unless a view does the loading.
    pub fn load(&mut self, voxels: Vec<IVec3>) {
        for voxel in voxels.into_iter().filter(|_| self.radius == 0.0) {
            self.wanted.insert(voxel.into());
            let anchor = viewer(Camera::default(), ChunkKey::containing(voxel, 0).centre());
            self.anchors
                .entry(chunk_of(voxel).into())
                .or_insert_with(|| self.app.world_mut().spawn(anchor).id());
        }
    }

    /// A chunk stays while any other voxel of it is wanted.
    pub fn unload(&mut self, voxels: &[IVec3]) {
        self.wanted.retain(|voxel| !voxels.contains(&(*voxel).into()));
        let kept = BTreeSet::from_iter(self.wanted.iter().map(|voxel| chunk_of((*voxel).into()).to_array()));
        for (_, anchor) in self.anchors.extract_if(.., |chunk, _| !kept.contains(chunk)) {
            self.app.world_mut().despawn(anchor);
        }
    }

    /// The material of each voxel of a chunk, if it is loaded at a level that has every voxel.
    pub fn exact_chunk(&mut self, chunk: IVec3) -> Option<impl Fn(IVec3) -> u8 + use<>> {
        let mut levels = 0..=u8::from(self.settings().levels == Levels::Dense);
        let voxels = self.voxels();
        let data =
            levels.find_map(|level| voxels.get_chunk_data(ChunkKey::containing_chunk(chunk, level)))?;
        let padding = data.key().min_voxel() - 1;
        Some(move |voxel: IVec3| material(data.get_voxel((voxel - padding).as_uvec3())))
    }

    /// The meshes of the chunks that touch a box of voxels, each with its entity's place.
    pub fn meshes(&mut self, min: IVec3, max: IVec3) -> Vec<(ChunkKey, &Mesh, Transform)> {
        let mut chunks = self.app.world_mut().query::<(&Chunk<Settings>, &Mesh3d, &Transform)>();
        let (world, assets) = (self.app.world(), self.app.world().resource::<Assets<Mesh>>());
        let is_near = |key: ChunkKey| {
            key.min_voxel().cmple(max + 1).all() && (key.min_voxel() + key.voxel_extent()).cmpge(min).all()
        };
        let near = chunks.iter(world).filter(|(chunk, ..)| is_near(chunk.key()));
        near.map(|(chunk, mesh, place)| {
            (chunk.key(), assets.get(mesh).expect("a handle keeps its mesh"), *place)
        })
        .collect()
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
