//! A replay as the steps that a page shows, each with what changed since the one before.

mod cut;
mod pool;
mod slices;
mod whole;
mod work;

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub(super) use self::whole::Terrain;
use self::{
    pool::{LiveMeshes, PoolLayout},
    slices::Slices,
    work::Work,
};
use super::{
    charts::Charts,
    meshes::Meshes,
    plan::{Plan, Target},
    view_model::{Frustum, Shape, ShownAnswer, Slice, Tile},
};
use crate::{
    log::{self, Answer, Camera, Op, Operand, Record},
    pipeline::pick::Tiling,
    replay::{Error, Replay},
    space::{Aabb, Chunk, Position, Region},
    stage::{Called, Column, Engine, Event, Job, Mesh, Samples, Setup, Stages, WorldState, supported},
};

/// A settle keeps this many of its frames, and after those ever fewer.
const DENSE_FRAMES: u64 = 32;
/// The most steps that are frames in the middle of a settle, apart from those around a violation.
const MAX_PARTS: usize = 2000;
/// The most nodes, boxes of objects, and tiles in a step. At a violation, it is sixteen times as many.
const MAX_SHAPES: usize = 256;
/// A tile has no bottom, and is drawn this deep.
pub(super) const TILE_DEPTH: f64 = 3.0;

/// Where a track comes from.
pub(super) struct Source {
    pub engine: Engine,
    /// A whole engine shows this, or else the next best that it has.
    pub terrain: Terrain,
    /// Whether the reference engine's voxels are not those that the engine should have.
    pub has_own_ground: bool,
}

#[derive(Default, Serialize)]
pub(super) struct PageStep {
    pub line: u64,
    ordinal: u64,
    op: &'static str,
    /// Whether the replay has added its operation after the log's last.
    is_implied: bool,
    frame: u64,
    /// Which of its operation's frames it is, if more follow.
    part: Option<u64>,
    /// The chunk, its flags, the mesh that it shows, and the one that is on its way.
    chunks: Vec<(usize, u8, Option<usize>, Option<usize>)>,
    tool: Option<Shape>,
    ray: Option<Shape>,
    said: Vec<ShownAnswer>,
    slice: Option<Slice>,
    /// Each of these is there if it changed. A node is its box and its depth, and an object its box and its name.
    frustum: Option<Frustum>,
    nodes: Option<Vec<(usize, u32)>>,
    objects: Option<Vec<(usize, String)>>,
    fixed: Vec<Tile>,
    /// The tiles that a hex pick looked at, and the hexes that it walked.
    tiles: Vec<Tile>,
    walk: Vec<String>,
    /// The edges of the prism that it picked.
    outline: Vec<[String; 2]>,
    work: Vec<Work>,
    has_more_work: bool,
    pool: Option<PoolLayout>,
}

#[derive(Default, Serialize)]
pub(super) struct Track {
    pub steps: Vec<PageStep>,
    charts: Charts,
    pub terrain: Terrain,
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// What many steps name, each kept once and known by its place.
#[derive(Default)]
pub(super) struct SharedTables {
    pub chunks: IndexSet<Chunk>,
    pub boxes: IndexSet<Aabb>,
    pub meshes: Meshes,
}

pub(super) struct Timeline<'a> {
    source: &'a Source,
    setup: &'a Setup,
    plan: &'a Plan,
    shared: &'a mut SharedTables,
    track: Track,
    now: PageStep,
    /// Whether `now` has begun and not ended, and how many frames its operation has begun.
    open: bool,
    parts: u64,
    kept_parts: usize,
    kept_frames: BTreeSet<u64>,
    state: WorldState,
    since: Changes,
    /// The ids of the mesh that each chunk shows and of the one on its way, as of the last step.
    shown: FxHashMap<Chunk, [Option<usize>; 2]>,
    /// Taken from the queue, and not yet in flight.
    to_mesh: VecDeque<Chunk>,
    notes: BTreeSet<&'static str>,
    slices: Slices,
    live: LiveMeshes,
    /// The meshes that are shown in place of those that the pool was given.
    read_back: FxHashMap<Chunk, Arc<Mesh>>,
    /// The chunks that a whole engine has been read in, and that it must draw.
    due: BTreeSet<Chunk>,
}

/// What has changed since the last step.
#[derive(Default)]
struct Changes {
    chunks: BTreeSet<Chunk>,
    tree: bool,
    camera: Option<Camera>,
    fixed: Vec<Column>,
    /// The samples that an edit is shown on.
    before: Option<Samples>,
}

impl<'a> Timeline<'a> {
    pub(super) fn replay(
        source: &'a Source,
        setup: &'a Setup,
        plan: &'a Plan,
        log: &[Record],
        name: &str,
        shared: &'a mut SharedTables,
    ) -> Result<Self, Error> {
        let mut timeline = Self::new(source, setup, plan, shared);
        let replay = Replay::default().checks(&[]).engine(source.engine.clone());
        // The report may be of a violation that led to a limit, and the page shows all up to that.
        match replay.run_records(name, log, &mut |line, event, stages| timeline.record(line, event, stages)) {
            Err(error) if !error.is_limit() => Err(error),
            _ => Ok(timeline),
        }
    }

    fn new(source: &'a Source, setup: &'a Setup, plan: &'a Plan, shared: &'a mut SharedTables) -> Self {
        Self {
            source,
            setup,
            plan,
            shared,
            track: Track { terrain: source.terrain, ..Track::default() },
            now: PageStep::default(),
            open: false,
            parts: 0,
            kept_parts: 0,
            kept_frames: BTreeSet::new(),
            state: WorldState::default(),
            since: Changes::default(),
            shown: FxHashMap::default(),
            to_mesh: VecDeque::new(),
            notes: BTreeSet::new(),
            slices: Slices::default(),
            live: LiveMeshes::default(),
            read_back: FxHashMap::default(),
            due: BTreeSet::new(),
        }
    }

    /// Those of every mesh that is drawn now.
    pub(super) fn vertices(&self) -> impl Iterator<Item = Position> {
        self.state.drawn.iter().flat_map(|(chunk, mesh)| {
            let origin = Position::from(self.setup.grid().origin(*chunk));
            mesh.positions.iter().map(move |position| origin.plus(position.map(f64::from)))
        })
    }

    pub(super) fn finish(mut self) -> Track {
        if self.open {
            // A crash has no place of its own.
            let chunk = self.to_mesh.front().map(|chunk| Shape::Chunk { chunk: chunk.to_string() });
            self.now.tool = self.now.tool.take().or(chunk);
            self.cut(None, None, None);
        }
        if self.track.steps.is_empty() {
            // The engine failed before the first operation. A page needs a step to stand on.
            self.track.steps.push(PageStep { line: 1, op: "world", ..PageStep::default() });
        }
        let (frames, kept) = (self.now.frame, self.kept_frames.len() as u64);
        let operations = BTreeSet::from_iter(self.track.steps.iter().map(|step| step.ordinal)).len() as u64;
        if kept < frames || operations < self.now.ordinal {
            self.track.notes.push(format!(
                "This page shows {operations} of {} operations and {kept} of {frames} frames, including those near \
                 each violation. The charts cover every frame.",
                self.now.ordinal
            ));
        }
        self.track.notes.extend(self.notes.into_iter().map(str::to_owned));
        self.track
    }

    /// The target that lies in the current operation.
    fn target(&self) -> Option<&'a Target> {
        let (target, distance) = self.plan.nearest(self.now.ordinal);
        (distance == 0).then_some(target)
    }

    fn is_at_target(&self) -> bool {
        self.target().is_some_and(|target| target.frame.is_none_or(|frame| frame == self.now.frame))
    }

    fn begin(&mut self, line: u64, op: &Op, stages: &mut Stages) -> Called<()> {
        let (ordinal, frame) = (self.now.ordinal + 1, self.now.frame);
        let is_implied = self.plan.is_implied(ordinal);
        self.now = PageStep { line, ordinal, op: op.name(), is_implied, frame, ..PageStep::default() };
        (self.open, self.parts) = (true, 0);
        if self.plan.keeps(ordinal) {
            let undone = self.slices.undone_by(op).map(Shape::undone);
            self.now.tool = Shape::of(op, self.setup.header().is_cubes()).or(undone);
            let region = self.violated_samples().or_else(|| self.slices.of(op));
            self.since.before = region.map(|region| stages.field.samples(region)).transpose()?;
        }
        Ok(())
    }

    /// A violation's sample is sliced through, in place of the edit.
    fn violated_samples(&self) -> Option<Region> {
        let cell = self.target().filter(|target| target.is_sample)?.cell?;
        Some(Slice::around(cell, self.setup.grid().size() / 2))
    }

    fn end_frame(&mut self, stages: &mut Stages) -> Called<()> {
        let usage = supported(stages.pool.usage())?;
        self.track.charts.end_frame(usage.map(|usage| usage.bytes));
        Ok(())
    }

    /// Adds an answer or a claim to the step of the operation that has just ended, if that was kept.
    fn hear(&mut self, said: impl IntoIterator<Item = ShownAnswer>, replaces: bool) {
        if let Some(step) = self.track.steps.last_mut().filter(|step| step.ordinal == self.now.ordinal) {
            step.said.truncate(if replaces { 0 } else { 8 });
            step.said.extend(said);
        }
    }

    fn ended(&mut self, op: &Op, answer: &Answer, stages: &mut Stages) -> Called<()> {
        use Operand::*;
        match op.operand() {
            _ if answer.refusal().is_some() => {}
            Camera(camera) => self.since.camera = Some(*camera),
            View(_) if self.track.steps.iter().all(|step| step.frustum.is_none()) => {
                self.since.camera.get_or_insert(log::Camera::new(self.setup.header().origin));
            }
            Tile(tile) if let Some(centre) = self.setup.hexes().centre(tile.hex) => {
                self.since.fixed.push(Column::of_tile(tile, centre))
            }
            Edit(_) | Base(_) | Limits(_) | Region(_) | Sample(_) | Point(_) | Ray(_) | View(_) | Leaf(_)
            | Box(_) => {}
            Tile(_) | Radii(_) | None => {}
        }
        if self.parts > 0 {
            self.end_frame(stages)?;
        }
        self.open = false;
        if !self.plan.keeps(self.now.ordinal) {
            return Ok(());
        }
        // Beside a whole engine, this is the reference's answer. The engine's own comes later, unless it crashes.
        if self.source.engine.whole.is_none() {
            self.now.said.extend(ShownAnswer::new("answer", answer));
        }
        self.keep_step(Option::None, stages)
    }

    fn begin_frame(&mut self, stages: &mut Stages) -> Called<()> {
        if self.parts > 0 {
            self.end_frame(stages)?;
            let mut frames = self.plan.targets.iter().filter_map(|target| target.frame);
            let near = frames.any(|frame| frame.abs_diff(self.now.frame) <= 2);
            let regular =
                self.parts <= DENSE_FRAMES || self.parts.is_multiple_of(1 << (self.parts.ilog2() - 2));
            if self.plan.keeps(self.now.ordinal) && (near || (regular && self.kept_parts < MAX_PARTS)) {
                self.kept_parts += 1;
                self.keep_step(Some(self.parts), stages)?;
            }
        }
        self.parts += 1;
        self.now.frame += 1;
        self.track.charts.backlog = self.state.queued.len();
        Ok(())
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn record(&mut self, line: u64, event: &Event<'_>, stages: &mut Stages) -> Called<()> {
        self.track.charts.follow(event);
        if self.track.terrain != Terrain::Stages && whole::is_of_chunks(event) {
            return Ok(());
        }
        self.list_work(event);
        self.live.follow(event);
        match *event {
            Event::Shows(shows) => self.track.terrain = self.source.terrain_among(shows),
            Event::Looked(look) if self.track.terrain != Terrain::Stages => self.show(look, stages)?,
            Event::Decided { op, verdict: Ok(()) } => self.slices.follow(op),
            Event::Reopened(_) | Event::Customized { .. } => self.slices.is_stale = true,
            Event::Restarted => {
                self.since.chunks.extend(&self.state.loaded);
                self.since.tree = true;
                self.slices.is_stale = true;
            }
            Event::Began(op @ (Op::Expect(claim) | Op::Saw(claim))) => {
                self.hear(ShownAnswer::new(op.name(), claim), false)
            }
            Event::Began(op) if !op.is_remark() => self.begin(line, op, stages)?,
            Event::Answered { answer, right, .. } => {
                // Whether an operation is refused does not depend on the ground.
                let is_known = !self.source.has_own_ground || right.refusal().is_some();
                let right = ShownAnswer::new("reference", right).filter(|_| is_known);
                self.hear(ShownAnswer::new("answer", answer).into_iter().chain(right), true)
            }
            Event::Ended { op, answer } if !op.is_remark() => self.ended(op, answer, stages)?,
            Event::FrameBegan => self.begin_frame(stages)?,
            Event::Cast { ray, .. } | Event::CastCubes { ray, .. } => self.now.ray = Shape::ray(ray),
            Event::CastTiles { ray, walked, columns, hit } if self.plan.keeps(self.now.ordinal) => {
                let most = self.most_shapes();
                let picked =
                    columns.iter().skip(most).filter(|column| hit.is_some_and(|hit| hit.hex == column.hex));
                self.now.ray = Shape::ray(ray);
                self.now.tiles = columns.iter().take(most).chain(picked).map(Tile::new).collect();
                self.now.walk = walked.iter().take(most).map(|crossing| crossing.hex.to_string()).collect();
                if let Some(hit) = hit {
                    let edges = Tiling::new(self.setup).outline(ray, &hit, columns, TILE_DEPTH);
                    self.now.outline = edges.iter().map(|ends| ends.map(|end| end.to_string())).collect();
                }
            }
            Event::Loaded(chunks) | Event::Unloaded(chunks) | Event::Pushed(chunks) => {
                self.since.chunks.extend(chunks)
            }
            Event::Taken { chunks, .. } => {
                self.to_mesh = chunks.iter().copied().collect();
                self.since.chunks.extend(chunks);
            }
            // The mesh that it overlaps may be freed before the frame ends.
            Event::Pooled { job, .. }
                if self.is_at_target()
                    && self.target().is_some_and(|target| target.misplaced == Some(job.chunk)) =>
            {
                self.now.pool = self.pool_layout(stages)?
            }
            Event::Started { .. } => _ = self.to_mesh.pop_front(),
            Event::Delivered(&Job { chunk, .. }) | Event::Drawn { chunk, .. } => {
                _ = self.since.chunks.insert(chunk)
            }
            Event::Idle => self.since.chunks.extend(self.state.in_flight.keys()),
            Event::Refreshed(_) => self.since.tree = true,
            _ => {}
        }
        self.state.follow(event);
        Ok(())
    }

    fn most_shapes(&self) -> usize {
        if self.is_at_target() { 16 * MAX_SHAPES } else { MAX_SHAPES }
    }
}
