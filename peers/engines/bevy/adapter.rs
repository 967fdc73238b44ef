//! bevy_voxel_world as a whole engine. Each argument names a finding to work around.

mod game;

use bevy::{math::DVec3, mesh::VertexAttributeValues, prelude::*};
use bevy_voxel_world::{prelude::*, rendering::ATTRIBUTE_TEX_INDEX};
use game::{Game, Levels, Settings};
use redig::{
    log::{self, Answer, Kind, Op, Terrain},
    space::{Cell, Grid, Position, Region},
    stage::{self, Declaration, DrawnMesh, Engine, Optional, Setup, Surface, Tolerance, Voxels, Whole},
};

/// Rays are in f32, whose steps are a quarter of this at the end of the declared range.
const TOLERANCE: f64 = 0.002;

fn engine() -> Engine {
    use Kind::*;
    let [stone, dirt, barrier] = ["stone", "dirt", "barrier"].map(log::Material::new);
    let declared = Declaration::default()
        .surface(Surface::Cubes)
        .materials(&[stone, dirt, barrier.pickable(false)])
        .ops(&[Block, Fill, Write, Load, Unload, View, Camera, Frame, Probe, Ray])
        .terrains(&[Terrain::Flat, Terrain::Empty])
        // Its own are of 32, but logs of such large chunks are short, and their views hold no whole chunk.
        .chunks(&[16, 32])
        // It counts distances in its own chunks, and keeps all of a level 1 chunk if any is near enough.
        .keep_slack(7)
        .bad_numbers(false)
        .region(1 << 17)
        .range(4096)
        .tolerance(Tolerance::default().distance(TOLERANCE));
    Engine::reference().declare(declared).with_whole(Adapter::new)
}

fn ivec(Cell(cell): Cell) -> IVec3 {
    cell.map(|axis| axis as i32).into()
}

fn cell(at: IVec3) -> Cell {
    Cell(at.as_i64vec3().into())
}

fn dvec(position: Position) -> DVec3 {
    position.minus(Cell([0; 3]).into()).into()
}

struct Adapter {
    game: Game,
    setup: Setup,
}

impl Adapter {
    fn new(setup: &Setup) -> Self {
        let (world, player) = (setup.header(), ivec(setup.header().origin));
        let settings = Settings {
            levels: [Levels::None, Levels::Coarse, Levels::Dense][(world.seed % 3) as usize],
            ground: if world.terrain == Terrain::Flat {
                player.y + world.height.ceil() as i32
            } else {
                i32::MIN
            },
            distance: 0,
            protects_all: std::env::args().any(|argument| argument == "close-stops-spawning"),
        };
        Self { game: Game::new(settings, player.as_dvec3()), setup: setup.clone() }
    }

    /// The lowest cell of each of the log's chunks in a region.
    fn corners(&self, region: Region) -> Vec<IVec3> {
        self.setup.grid().chunks(region).map(|chunk| ivec(self.setup.grid().origin(chunk))).collect()
    }

    /// `name` gives the material of each cell in turn, or `None` for the first material.
    fn edit<'a>(&mut self, region: Region, name: impl Fn(usize) -> Option<&'a str>) {
        let mut voxels = self.game.voxels();
        for (nth, at) in region.cells().enumerate() {
            let number = name(nth).and_then(|name| self.setup.palette().number(name)).unwrap_or(1);
            voxels.set_voxel(
                ivec(at),
                if number == 0 { WorldVoxel::Air } else { WorldVoxel::Solid(number as u8) },
            );
        }
        if self.setup.header().autoload {
            self.game.load(self.corners(region));
        }
    }

    fn made_of(&self, voxel: WorldVoxel) -> Answer {
        let name = self.setup.palette().name(game::material(voxel).into());
        Answer::default().material(name.expect("only the log has set voxels").to_owned())
    }

    fn pick(&mut self, &log::Ray { from, dir, max, .. }: &log::Ray) -> Answer {
        let (from, dir) = (dvec(from), (DVec3::from(dir) / DVec3::from(dir).abs().max_element()).normalize());
        let palette = self.setup.palette();
        let stops = |(_, voxel)| palette.get(game::material(voxel).into()).is_some_and(|own| own.pickable);
        let ray = Ray3d::new(from.as_vec3(), Dir3::new(dir.as_vec3()).expect("it has a length"));
        // The engine's rays have no end, and its hits no distance.
        let is_in_reach = |hit: &VoxelRaycastResult| {
            let entry = hit.position.as_dvec3() + 0.5 - dir.signum() * (0.5 + TOLERANCE / 2.0);
            (0..3).all(|axis| dir[axis] == 0.0 || (entry[axis] - from[axis]) / dir[axis] <= max)
        };
        let Some(hit) = self.game.voxels().raycast(ray, &stops).filter(is_in_reach) else {
            return Answer::default().hit(false);
        };
        let mut answer = self.made_of(hit.voxel).hit(true).cell(cell(hit.voxel_pos()));
        answer.normal = hit.voxel_normal().map(|normal| normal.as_dvec3().into());
        answer.before = hit.voxel_normal().map(|normal| cell(hit.voxel_pos() + normal));
        answer
    }
}

impl Whole for Adapter {
    fn apply(&mut self, op: &Op) -> Answer {
        match op {
            Op::Block(block) => self.edit(block.cell.into(), |_| {
                if block.solid { block.material.as_deref() } else { Some("air") }
            }),
            Op::Fill(fill) => self.edit(Region::new(fill.min, fill.max), |_| fill.material.as_deref()),
            Op::Write(write) => {
                let max = ivec(write.min) + ivec(Cell(write.size)) - 1;
                self.edit(Region::new(write.min, cell(max)), |nth| match write.density[nth] > 0.0 {
                    true => write.material.as_ref()?.get(nth),
                    false => Some("air"),
                })
            }
            Op::Load(region) => self.game.load(self.corners(*region)),
            Op::Unload(region) => self.game.unload(&self.corners(*region)),
            Op::View(view) => {
                let [min, max] = self.game.set_view(view.radius).map(cell);
                // When a view ends, what it had loaded stays.
                self.game.load(self.corners(Region::new(min, max)));
            }
            Op::Camera(camera) => self.game.move_player(dvec(camera.at), camera.look.into()),
            Op::Frame(_) => self.game.app.update(),
            Op::Settle => self.game.settle(),
            // Elsewhere the engine has no voxel, or that of a coarse level.
            Op::Probe(probe) if self.read(probe.cell.into()).is_ok_and(|read| read.material != [None]) => {
                let voxel = self.game.voxels().get_voxel(ivec(probe.cell));
                return self.made_of(voxel);
            }
            Op::Ray(ray) => return self.pick(ray),
            _ => {}
        }
        Answer::default()
    }

    /// The voxels that chunks have published. `get_voxel` would hide a stale chunk behind the list of edits.
    fn read(&mut self, region: Region) -> Optional<Voxels> {
        let grid = Grid::new(32).expect("it is a chunk size");
        let mut materials = vec![None; region.volume() as usize];
        for chunk in grid.chunks(region) {
            let Some(material) = self.game.exact_chunk(ivec(Cell(chunk.0))) else { continue };
            let cells = grid.cells(chunk).intersection(&region).cells();
            cells.for_each(|at| materials[region.index(at)] = Some(material(ivec(at)).into()));
        }
        Ok(Voxels::default().material(materials))
    }

    /// The meshes that Bevy would draw, each at its entity's place.
    fn drawn(&mut self, region: Region) -> Optional<Vec<DrawnMesh>> {
        let has_levels = self.game.settings().levels == Levels::Coarse;
        let convert = |(key, mesh, place): (ChunkKey, &Mesh, Transform)| {
            let vectors =
                |name| mesh.attribute(name).and_then(VertexAttributeValues::as_float3).unwrap_or_default();
            let (
                Some(VertexAttributeValues::Uint32x3(textures)),
                Some(VertexAttributeValues::Float32x4(colours)),
            ) = (mesh.attribute(ATTRIBUTE_TEX_INDEX), mesh.attribute(Mesh::ATTRIBUTE_COLOR))
            else {
                panic!("a mesh lacks its textures or its colours");
            };
            let offset =
                |at: &[f32; 3]| (place.transform_point((*at).into()) - key.min_voxel().as_vec3()).into();
            let positions = vectors(Mesh::ATTRIBUTE_POSITION).iter().map(offset).collect();
            let indices =
                mesh.indices().into_iter().flat_map(|all| all.iter().map(|index| index as u32)).collect();
            let mut own = stage::Mesh::new(positions, vectors(Mesh::ATTRIBUTE_NORMAL).to_vec(), indices);
            own.material = textures.iter().map(|[top, ..]| *top as u16).collect();
            own.attributes.insert("ao".to_owned(), colours.iter().map(|[red, ..]| *red).collect());
            let mut drawn = DrawnMesh::new(cell(key.min_voxel()), own);
            drawn.level = has_levels.then_some(key.lod_level);
            drawn
        };
        Ok(self.game.meshes(ivec(region.min), ivec(region.max)).into_iter().map(convert).collect())
    }
}

fn main() -> std::io::Result<()> {
    redig::remote::serve(engine, std::io::stdin().lock(), std::io::stdout().lock())
}
