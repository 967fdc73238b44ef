//! A small whole engine on the transvoxel crate, with three levels of detail by distance from the camera.

use std::collections::{BTreeMap, BTreeSet};

use redig::{
    log::{Answer, Kind, Mode, Op, Sphere, Terrain, View},
    space::{Cell, Chunk, Position, Region},
    stage::{Declaration, DrawnMesh, Engine, Mesh, Optional, Setup, Surface, Voxels, Whole},
};
use rustc_hash::FxHashMap;
use transvoxel::prelude::*;

const COARSEST: u8 = 2;
/// Densities are whole numbers of these steps, so that their sums do not depend on the order.
const STEPS: f64 = 65536.0;
const SIDES: [(TransitionSide, [i64; 3]); 6] = [
    (TransitionSide::LowX, [-1, 0, 0]),
    (TransitionSide::HighX, [1, 0, 0]),
    (TransitionSide::LowY, [0, -1, 0]),
    (TransitionSide::HighY, [0, 1, 0]),
    (TransitionSide::LowZ, [0, 0, -1]),
    (TransitionSide::HighZ, [0, 0, 1]),
];

/// Without `transitions`, it leaves out the cells that close the cracks between levels.
pub(super) fn engine(transitions: bool) -> Engine {
    use Kind::*;
    let declared = Declaration::default()
        .ops(&[Sphere, Block, Load, Unload, View, Camera, Frame])
        .modes(&[Mode::Add, Mode::Union, Mode::Subtract])
        .terrains(&[Terrain::Flat, Terrain::Empty])
        .chunks(&[8, 16])
        .surface(Surface::Smooth)
        .range(1 << 20)
        .region(1 << 16)
        .bad_numbers(false);
    Engine::reference().declare(declared).with_whole(move |setup| Game::new(setup, transitions))
}

#[derive(Clone, Copy, PartialEq)]
struct Detail {
    level: u8,
    finer: TransitionSides,
}

struct Game {
    setup: Setup,
    transitions: bool,
    edited: FxHashMap<Cell, i64>,
    camera: Position,
    view: Option<View>,
    loaded: BTreeSet<Chunk>,
    dirty: BTreeSet<Chunk>,
    meshes: BTreeMap<Chunk, (Detail, Mesh)>,
}

fn fixed(density: f64) -> i64 {
    (density * STEPS).round() as i64
}

fn length(offset: [f64; 3]) -> f64 {
    offset.iter().map(|axis| axis * axis).sum::<f64>().sqrt()
}

impl Game {
    fn new(setup: &Setup, transitions: bool) -> Self {
        Self {
            setup: setup.clone(),
            transitions,
            edited: FxHashMap::default(),
            camera: setup.header().origin.into(),
            view: None,
            loaded: BTreeSet::new(),
            dirty: BTreeSet::new(),
            meshes: BTreeMap::new(),
        }
    }

    fn sample(&self, cell: Cell) -> i64 {
        let world = self.setup.header();
        let depth = world.height - (cell.0[1] - world.origin.0[1]) as f64;
        let terrain = if world.terrain == Terrain::Flat { depth.clamp(-8.0, 8.0) } else { -8.0 };
        self.edited.get(&cell).copied().unwrap_or(fixed(terrain))
    }

    fn density(&self, cell: Cell) -> f32 {
        (self.sample(cell) as f64 / STEPS) as f32
    }

    fn edit(&mut self, cells: Region, change: impl Fn(Cell, i64) -> i64) {
        for cell in cells.cells() {
            self.edited.insert(cell, change(cell, self.sample(cell)));
        }
        // A coarse normal reads a coarse cell further.
        let (grid, reach) = (self.setup.grid(), 1 << COARSEST);
        self.dirty.extend(grid.chunks(cells.grown(reach + 1, reach)));
        if self.setup.header().autoload && self.view.is_none() {
            self.loaded.extend(grid.chunks(cells));
        }
    }

    fn brush(&mut self, &Sphere { at, radius, strength, falloff, mode, .. }: &Sphere) {
        let reach = (radius + if mode == Mode::Add { 0.0 } else { falloff }).ceil() as i64;
        let cells = Region::from(at.cell().expect("it is in range")).grown(reach, reach + 1);
        self.edit(cells, |cell, old| {
            let distance = length(Position::from(cell).minus(at));
            let (share, outside) = ((distance / radius).min(1.0), distance - radius);
            match mode {
                Mode::Add => old + fixed(strength * (1.0 - share * share * (3.0 - 2.0 * share))),
                _ if outside >= falloff => old,
                Mode::Union => old.max(fixed((-outside).clamp(-8.0, 8.0))),
                _ => old.min(fixed(outside.clamp(-8.0, 8.0))),
            }
        });
    }

    /// From the camera to a chunk's centre.
    fn offset(&self, chunk: Chunk) -> [f64; 3] {
        let grid = self.setup.grid();
        Position::from(grid.origin(chunk)).minus(self.camera).map(|low| low + grid.size() as f64 / 2.0)
    }

    /// Chunks that touch differ by one level at most, as transition cells need.
    fn level(&self, chunk: Chunk) -> u8 {
        let furthest = self.offset(chunk).into_iter().map(f64::abs).fold(0.0, f64::max);
        ((furthest / self.setup.grid().size() as f64) as u8).min(COARSEST)
    }

    fn detail(&self, chunk @ Chunk([x, y, z]): Chunk) -> Detail {
        let level = self.level(chunk);
        let mut finer = TransitionSide::none();
        for (side, [dx, dy, dz]) in SIDES {
            if self.transitions && self.level(Chunk([x + dx, y + dy, z + dz])) < level {
                finer |= side;
            }
        }
        Detail { level, finer }
    }

    fn mesh(&self, chunk: Chunk, Detail { level, finer }: Detail) -> Mesh {
        let (origin, size) = (self.setup.grid().origin(chunk), self.setup.grid().size() as usize);
        let field = |x: f32, y: f32, z: f32| {
            self.density(Cell([(0, x), (1, y), (2, z)].map(|(axis, at)| origin.0[axis] + at.round() as i64)))
        };
        let block = Block::new([0.0; 3], size as f32, size >> level);
        let builder = GenericMeshBuilder::new();
        let built =
            extract_from_field(&field, FieldCaching::CacheNothing, block, finer, 0.0, builder).build();
        let indices = built.triangle_indices.iter().map(|index| *index as u32).collect();
        Mesh::new(built.positions.as_chunks().0.to_vec(), Vec::new(), indices)
    }

    fn stream(&mut self, View { radius, keep, .. }: View) {
        let reach = radius as i64 + 1;
        let around = Region::from(self.camera.cell().expect("it is in range")).grown(reach, reach);
        let near = self.setup.grid().chunks(around).filter(|chunk| length(self.offset(*chunk)) <= radius);
        let kept = self.loaded.iter().copied().filter(|chunk| length(self.offset(*chunk)) <= keep);
        self.loaded = near.chain(kept).collect();
    }

    /// All meshes change in one frame, so that no crack shows between an old level and a new one.
    fn frame(&mut self) {
        if let Some(view) = self.view {
            self.stream(view);
        }
        let mut old = std::mem::take(&mut self.meshes);
        let current = |chunk: &Chunk| {
            let detail = self.detail(*chunk);
            let kept = old.remove(chunk).filter(|(own, _)| *own == detail && !self.dirty.contains(chunk));
            (*chunk, kept.unwrap_or_else(|| (detail, self.mesh(*chunk, detail))))
        };
        self.meshes = self.loaded.iter().map(current).collect();
        self.dirty.clear();
    }
}

impl Whole for Game {
    fn apply(&mut self, op: &Op) -> Answer {
        let grid = self.setup.grid();
        match op {
            Op::Sphere(sphere) => self.brush(sphere),
            Op::Block(block) => {
                self.edit(block.cell.into(), |_, _| fixed(if block.solid { 8.0 } else { -8.0 }))
            }
            Op::Load(region) => self.loaded.extend(grid.chunks(*region)),
            Op::Unload(region) if self.view.is_none() => {
                grid.chunks(*region).for_each(|chunk| _ = self.loaded.remove(&chunk))
            }
            Op::View(view) => self.view = Some(*view).filter(|view| view.radius > 0.0),
            Op::Camera(camera) => self.camera = camera.at,
            Op::Frame(_) | Op::Settle => self.frame(),
            _ => {}
        }
        Answer::default()
    }

    fn read(&mut self, region: Region) -> Optional<Voxels> {
        let grid = self.setup.grid();
        let density = |cell: Cell| self.loaded.contains(&grid.chunk_of(cell)).then(|| self.density(cell));
        Ok(Voxels::default().density(region.cells().map(density).collect::<Vec<_>>()))
    }

    fn drawn(&mut self, region: Region) -> Optional<Vec<DrawnMesh>> {
        let grid = self.setup.grid();
        let drawn = |chunk: Chunk| {
            let (detail, mesh) = self.meshes.get(&chunk).filter(|(_, mesh)| !mesh.is_empty())?;
            Some(DrawnMesh::new(grid.origin(chunk), mesh.clone()).level(detail.level))
        };
        Ok(grid.chunks(region.grown(1, 1)).filter_map(drawn).collect())
    }
}
