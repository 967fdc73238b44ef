//! bevy_voxel_world as a whole engine. Each argument names a finding to work around.

mod game;

use std::collections::BTreeMap;

use bevy::{math::DVec3, mesh::VertexAttributeValues, prelude::*};
use bevy_voxel_world::{prelude::*, rendering::ATTRIBUTE_TEX_INDEX};
use game::{Game, Levels, Settings};
use serde_json::{Value, json, to_string};

/// Rays are in f32, whose steps are a quarter of this at the end of the declared range.
const TOLERANCE: f64 = 0.002;

fn declares() -> Value {
    json!({
        "surface": "cubes",
        "materials": [{"name": "stone"}, {"name": "dirt"}, {"name": "barrier", "pickable": false}],
        "ops": ["block", "fill", "write", "load", "unload", "view", "camera", "frame", "probe", "ray"],
        "terrains": ["flat", "empty"],
        // Its own are of 32, but logs of such large chunks are short, and their views hold no whole chunk.
        "chunks": [16, 32],
        // It counts distances in its own chunks, and keeps all of a level 1 chunk if any is near enough.
        "keep_slack": 7,
        "bad_numbers": false,
        "region": 1 << 17,
        "range": 4096,
        "tolerance": {"distance": TOLERANCE},
    })
}

fn number(value: &Value) -> f64 {
    value.as_f64().expect("it is a number")
}

fn vector(list: &Value) -> DVec3 {
    [0, 1, 2].map(|axis| number(&list[axis])).into()
}

fn cell(list: &Value) -> IVec3 {
    vector(list).as_ivec3()
}

fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    let layer = move |z| (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| IVec3::new(x, y, z)));
    (min.z..=max.z).flat_map(layer)
}

fn chunk_of(cell: IVec3) -> IVec3 {
    ChunkKey::containing(cell, 0).position
}

fn material(voxel: WorldVoxel) -> u8 {
    if let WorldVoxel::Solid(material) = voxel { material } else { 0 }
}

struct Adapter {
    game: Game,
    world: Value,
    player: DVec3,
    radius: f64,
    /// The log's chunks that are loaded by hand, by their lowest cell.
    loaded: Vec<IVec3>,
}

impl Adapter {
    fn new(world: &Value) -> Self {
        let player = vector(&world["origin"]);
        let ground = player.y + number(&world["height"]).ceil();
        let settings = Settings {
            levels: [Levels::None, Levels::Coarse, Levels::Dense][number(&world["seed"]) as usize % 3],
            ground: if world["terrain"] == "flat" { ground as i32 } else { i32::MIN },
            distance: 0,
            protects_all: std::env::args().any(|argument| argument == "close-stops-spawning"),
        };
        let game = Game::new(settings, player.as_vec3());
        Self { game, world: world.clone(), player, radius: 0.0, loaded: Vec::new() }
    }

    fn materials(&self) -> &[Value] {
        self.world["materials"].as_array().expect("a world of cubes has materials")
    }

    /// Materials have the numbers that redig gives them.
    fn voxel(&self, name: &Value) -> WorldVoxel {
        let at = self.materials().iter().position(|material| material["name"] == *name);
        at.map_or(WorldVoxel::Air, |at| WorldVoxel::Solid(at as u8 + 1))
    }

    fn edit(&mut self, min: IVec3, max: IVec3, voxel: impl Fn(&Self, usize) -> WorldVoxel) {
        let edits = Vec::from_iter(cells(min, max).enumerate().map(|(at, cell)| (cell, voxel(self, at))));
        let mut voxels = self.game.voxels();
        for (cell, voxel) in edits {
            voxels.set_voxel(cell, voxel);
        }
        if self.world["autoload"] == true {
            self.load(min, max);
        }
    }

    /// The lowest cell of each of the log's chunks in a region.
    fn chunks(&self, min: IVec3, max: IVec3) -> Vec<IVec3> {
        let size = IVec3::splat(number(&self.world["chunk"]) as i32);
        cells(min.div_euclid(size), max.div_euclid(size)).map(|chunk| chunk * size).collect()
    }

    fn load(&mut self, min: IVec3, max: IVec3) {
        if self.radius == 0.0 {
            for corner in self.chunks(min, max) {
                self.loaded.push(corner);
                self.game.load(chunk_of(corner));
            }
        }
    }

    /// One of the engine's chunks stays while any part of it is wanted.
    fn unload(&mut self, corners: &[IVec3]) {
        self.loaded.retain(|corner| !corners.contains(corner));
        self.game.unload(|chunk| self.loaded.iter().all(|corner| chunk_of(*corner) != chunk));
    }

    fn view(&mut self, radius: f64) {
        let before = std::mem::replace(&mut self.radius, radius);
        // It measures from the camera's chunk, and the camera may be in any corner of that.
        let distance = if radius > 0.0 { (radius / 32.0 + 0.87).ceil() } else { 0.0 };
        self.game.settings().distance = distance as u32;
        if before > 0.0 {
            self.load((self.player - before).floor().as_ivec3(), (self.player + before).floor().as_ivec3());
        } else if radius > 0.0 {
            self.unload(&self.loaded.clone());
        }
    }

    fn apply(&mut self, name: &str, op: &Value) -> Value {
        match name {
            "block" => self.edit(cell(&op["cell"]), cell(&op["cell"]), |own, _| own.voxel(&op["material"])),
            "fill" => self.edit(cell(&op["min"]), cell(&op["max"]), |own, _| own.voxel(&op["material"])),
            "write" => self.edit(cell(&op["min"]), cell(&op["min"]) + cell(&op["size"]) - 1, |own, at| {
                match &op["material"][at] {
                    _ if number(&op["density"][at]) <= 0.0 => WorldVoxel::Air,
                    Value::Null => WorldVoxel::Solid(1),
                    name => own.voxel(name),
                }
            }),
            "load" => self.load(cell(&op["min"]), cell(&op["max"])),
            "unload" => self.unload(&self.chunks(cell(&op["min"]), cell(&op["max"]))),
            "view" => self.view(number(&op["radius"])),
            "camera" => {
                self.player = vector(&op["at"]);
                self.game.move_player(self.player.as_vec3(), vector(&op["look"]).as_vec3());
            }
            "frame" => self.game.app.update(),
            "settle" => self.game.settle(),
            // Elsewhere the engine has no voxel, or that of a coarse level.
            "probe" if self.read(cell(&op["cell"]), cell(&op["cell"])) != [None] => {
                let voxel = self.game.voxels().get_voxel(cell(&op["cell"]));
                return json!({"material": self.name(voxel)});
            }
            "ray" => return self.pick(vector(&op["from"]), vector(&op["dir"]), number(&op["max"])),
            _ => {}
        }
        json!({})
    }

    fn name(&self, voxel: WorldVoxel) -> Value {
        let at = usize::from(material(voxel)).checked_sub(1);
        at.map_or("air".into(), |at| self.materials()[at]["name"].clone())
    }

    fn pick(&mut self, from: DVec3, dir: DVec3, max: f64) -> Value {
        let dir = (dir / dir.abs().max_element()).normalize();
        let pickable = Vec::from_iter(self.materials().iter().map(|material| material["pickable"] != false));
        let stops =
            |(_, voxel)| matches!(voxel, WorldVoxel::Solid(number) if pickable[usize::from(number) - 1]);
        let ray = Ray3d::new(from.as_vec3(), Dir3::new(dir.as_vec3()).expect("it has a length"));
        // The engine's rays have no end, and its hits no distance.
        let is_in_reach = |hit: &VoxelRaycastResult| {
            let entry = hit.position.as_dvec3() + 0.5 - dir.signum() * (0.5 + TOLERANCE / 2.0);
            (0..3).all(|axis| dir[axis] == 0.0 || (entry[axis] - from[axis]) / dir[axis] <= max)
        };
        let Some(hit) = self.game.voxels().raycast(ray, &stops).filter(is_in_reach) else {
            return json!({"hit": false});
        };
        let mut answer =
            json!({"hit": true, "cell": hit.voxel_pos().to_array(), "material": self.name(hit.voxel)});
        if let Some(normal) = hit.voxel_normal() {
            answer["normal"] = json!(normal.to_array());
            answer["before"] = json!((hit.voxel_pos() + normal).to_array());
        }
        answer
    }

    /// The voxels that chunks have published. `get_voxel` would hide a stale chunk behind the list of edits.
    fn read(&mut self, min: IVec3, max: IVec3) -> Vec<Option<u8>> {
        let exact_levels = 0..=u8::from(self.game.settings().levels == Levels::Dense);
        let (voxels, size) = (self.game.voxels(), max - min + 1);
        let mut materials = vec![None; size.element_product() as usize];
        for chunk in cells(chunk_of(min), chunk_of(max)) {
            let mut keys = exact_levels.clone().map(|level| ChunkKey::containing_chunk(chunk, level));
            let Some(data) = keys.find_map(|key| voxels.get_chunk_data(key)) else { continue };
            let padding = data.key().min_voxel() - 1;
            cells(min.max(32 * chunk), max.min(32 * chunk + 31)).for_each(|cell| {
                let at = (cell - min).dot(IVec3::new(1, size.x, size.x * size.y));
                materials[at as usize] = Some(material(data.get_voxel((cell - padding).as_uvec3())));
            });
        }
        materials
    }

    /// The meshes that Bevy would draw, each at its entity's place.
    fn drawn(&mut self, min: IVec3, max: IVec3) -> Vec<Value> {
        let has_levels = self.game.settings().levels == Levels::Coarse;
        let world = self.game.app.world_mut();
        let mut chunks = world.query::<(&Chunk<Settings>, &Mesh3d, &Transform)>();
        let mut drawn = Vec::new();
        for (chunk, handle, transform) in chunks.iter(world) {
            let origin = chunk.key().min_voxel();
            if origin.cmpgt(max + 1).any() || (origin + chunk.key().voxel_extent()).cmplt(min).any() {
                continue;
            }
            let mesh = world.resource::<Assets<Mesh>>().get(handle).expect("a handle keeps its mesh");
            let vectors =
                |name| mesh.attribute(name).and_then(VertexAttributeValues::as_float3).unwrap_or_default();
            let (
                Some(VertexAttributeValues::Uint32x3(textures)),
                Some(VertexAttributeValues::Float32x4(colours)),
            ) = (mesh.attribute(ATTRIBUTE_TEX_INDEX), mesh.attribute(Mesh::ATTRIBUTE_COLOR))
            else {
                panic!("a mesh lacks its textures or its colours");
            };
            let offset = |position: &[f32; 3]| {
                (transform.transform_point((*position).into()) - origin.as_vec3()).to_array()
            };
            drawn.push(json!({
                "origin": origin.to_array(),
                "level": has_levels.then(|| chunk.lod_level()),
                "positions": Vec::from_iter(vectors(Mesh::ATTRIBUTE_POSITION).iter().map(offset)),
                "normals": vectors(Mesh::ATTRIBUTE_NORMAL),
                "indices": Vec::from_iter(mesh.indices().into_iter().flat_map(|indices| indices.iter())),
                "material": Vec::from_iter(textures.iter().map(|[top, ..]| top)),
                "attributes": {"ao": Vec::from_iter(colours.iter().map(|[red, ..]| red))},
            }));
        }
        drawn
    }

    /// As text, since a `Value` for each cell would take most of a campaign's time.
    fn answer(&mut self, call: &str, args: &Value) -> Option<String> {
        let corner = |name| cell(&args["region"][name]);
        match call {
            "whole.apply" => {
                args["op"].as_object()?.iter().next().map(|(name, op)| self.apply(name, op).to_string())
            }
            "whole.read" => {
                to_string(&BTreeMap::from([("material", self.read(corner("min"), corner("max")))])).ok()
            }
            "whole.drawn" => to_string(&self.drawn(corner("min"), corner("max"))).ok(),
            _ => None,
        }
    }
}

fn main() -> std::io::Result<()> {
    let mut adapter = None;
    for line in std::io::stdin().lines() {
        let request: BTreeMap<String, Value> = serde_json::from_str(&line?)?;
        for (call, args) in request {
            let ok = match call.as_str() {
                "hello" => {
                    Some(json!({"protocol": 1, "stages": ["whole"], "declares": declares()}).to_string())
                }
                "new" => {
                    adapter = Some(Adapter::new(&args["world"]));
                    Some("null".to_owned())
                }
                _ => adapter.as_mut().and_then(|adapter| adapter.answer(&call, &args)),
            };
            match ok {
                Some(ok) => println!(r#"{{"ok": {ok}}}"#),
                None => println!(r#"{{"unsupported": true}}"#),
            }
        }
    }
    Ok(())
}
