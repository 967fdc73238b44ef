//! A replay as the steps that a page shows, each with what changed since the one before.

mod cut;
mod whole;

use std::collections::{BTreeSet, VecDeque};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    charts::Charts,
    meshes::Meshes,
    plan::Plan,
    view_model::{Frustum, Shape, ShownAnswer, Slice, Tile},
};
use crate::{
    log::{self, Answer, Camera, Op, Operand},
    space::{Aabb, Cell, Chunk, Region},
    stage::{Called, Column, Event, Job, Samples, Setup, Stages, WorldState, supported},
};

/// A settle keeps this many of its frames, and after those ever fewer.
const DENSE_FRAMES: u64 = 32;
const MAX_STEPS: usize = 3000;
/// The most nodes, boxes of objects, and tiles in a step. Where the page opens, it is sixteen times as many.
const MAX_SHAPES: usize = 256;

#[derive(Default, Serialize)]
pub(super) struct PageStep {
    pub line: u64,
    ordinal: u64,
    op: &'static str,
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
}

#[derive(Default, Serialize)]
pub(super) struct Track {
    pub steps: Vec<PageStep>,
    charts: Charts,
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
    setup: &'a Setup,
    plan: &'a Plan,
    shared: &'a mut SharedTables,
    track: Track,
    now: PageStep,
    /// Whether `now` has begun and not ended, and how many frames its operation has begun.
    open: bool,
    parts: u64,
    kept_frames: BTreeSet<u64>,
    state: WorldState,
    since: Changes,
    /// The ids of the mesh that each chunk shows and of the one on its way, as of the last step.
    shown: FxHashMap<Chunk, [Option<usize>; 2]>,
    /// Taken from the queue, and not yet in flight.
    to_mesh: VecDeque<Chunk>,
    notes: BTreeSet<&'static str>,
    /// Whether the chunks are shown as a whole engine has them, and not as the reference beside it does.
    has_own_meshes: bool,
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
    pub(super) fn new(setup: &'a Setup, plan: &'a Plan, shared: &'a mut SharedTables) -> Self {
        Self {
            setup,
            plan,
            shared,
            track: Track::default(),
            now: PageStep::default(),
            open: false,
            parts: 0,
            kept_frames: BTreeSet::new(),
            state: WorldState::default(),
            since: Changes::default(),
            shown: FxHashMap::default(),
            to_mesh: VecDeque::new(),
            notes: BTreeSet::new(),
            has_own_meshes: false,
        }
    }

    pub(super) fn finish(mut self) -> Track {
        if self.open {
            // A crash has no place of its own.
            let chunk = self.to_mesh.front().map(|chunk| Shape::Chunk { chunk: chunk.to_string() });
            self.now.tool = self.now.tool.take().or(chunk);
            self.cut(None, None, None);
        }
        let (frames, kept) = (self.now.frame, self.kept_frames.len() as u64);
        let operations = BTreeSet::from_iter(self.track.steps.iter().map(|step| step.ordinal)).len() as u64;
        if kept < frames || operations < self.now.ordinal {
            self.track.notes.push(format!(
                "This page leaves frames out. It shows {kept} of {frames} frames and {operations} of {} operations, and every \
                 operation near the one where it opens. The charts cover all.",
                self.now.ordinal
            ));
        }
        self.track.notes.extend(self.notes.into_iter().map(str::to_owned));
        self.track
    }

    fn is_opening(&self) -> bool {
        self.plan.distance(self.now.ordinal) == 0
            && self.plan.opening.1.is_none_or(|frame| frame == self.now.frame)
    }

    fn begin(&mut self, line: u64, op: &Op, stages: &mut Stages) -> Called<()> {
        let (ordinal, frame) = (self.now.ordinal + 1, self.now.frame);
        self.now = PageStep { line, ordinal, op: op.name(), frame, ..PageStep::default() };
        (self.open, self.parts) = (true, 0);
        if self.plan.keeps(ordinal) {
            self.now.tool = Shape::of(op, self.setup.header().is_cubes());
            let region = self.slice_region(Slice::through(op));
            self.since.before = region.map(|region| stages.field.samples(region)).transpose()?;
        }
        Ok(())
    }

    /// Where the page opens, the violation's cell is cut through, in place of the edit.
    fn slice_region(&self, edited: Option<Region>) -> Option<Region> {
        let near = |cell: &Cell| edited.is_none_or(|edited| !edited.contains(*cell));
        let cell = self.plan.cell.filter(|_| self.plan.slices && self.is_opening()).filter(near);
        cell.map(|cell| Slice::around(cell, self.setup.grid().size() / 2 + 2)).or(edited)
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
        self.now.said.extend(ShownAnswer::new("answer", answer));
        self.keep_step(Option::None, stages)
    }

    fn begin_frame(&mut self, stages: &mut Stages) -> Called<()> {
        if self.parts > 0 {
            self.end_frame(stages)?;
            let near = self.plan.opening.1.is_some_and(|frame| frame.abs_diff(self.now.frame) <= 2);
            let regular =
                self.parts <= DENSE_FRAMES || self.parts.is_multiple_of(1 << (self.parts.ilog2() - 2));
            if self.plan.keeps(self.now.ordinal) && (near || (regular && self.track.steps.len() < MAX_STEPS))
            {
                self.keep_step(Some(self.parts), stages)?;
            }
        }
        self.parts += 1;
        self.now.frame += 1;
        self.track.charts.backlog = self.state.queued.len();
        Ok(())
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn record(&mut self, line: u64, event: &Event<'_>, stages: &mut Stages) -> Called<()> {
        let kept = self.plan.keeps(self.now.ordinal);
        self.track.charts.follow(event);
        if self.has_own_meshes && whole::is_of_chunks(event) {
            return Ok(());
        }
        match *event {
            Event::Shows(shows) => {
                self.has_own_meshes = shows.meshes;
                self.notes.insert(if shows.meshes { whole::OWN_MESHES } else { whole::NO_MESHES });
            }
            Event::Looked(look) if self.has_own_meshes => self.show(look),
            Event::Restarted => {
                self.since.chunks.extend(&self.state.loaded);
                self.since.tree = true;
            }
            Event::Began(op @ (Op::Expect(claim) | Op::Saw(claim))) => {
                self.hear(ShownAnswer::new(op.name(), claim), false)
            }
            Event::Began(op) if !op.is_remark() => self.begin(line, op, stages)?,
            Event::Answered { answer, right, .. } => self.hear(
                ShownAnswer::new("answer", answer).into_iter().chain(ShownAnswer::new("reference", right)),
                true,
            ),
            Event::Ended { op, answer } if !op.is_remark() => self.ended(op, answer, stages)?,
            Event::FrameBegan => self.begin_frame(stages)?,
            Event::Cast { ray, .. } if kept => self.now.ray = Shape::ray(ray),
            Event::CastTiles { ray, walked, columns, hit } if kept => {
                let most = self.most_shapes();
                let picked =
                    columns.iter().skip(most).filter(|column| hit.is_some_and(|hit| hit.hex == column.hex));
                self.now.ray = Shape::ray(ray);
                self.now.tiles = columns.iter().take(most).chain(picked).map(Tile::new).collect();
                self.now.walk = walked.iter().take(most).map(|crossing| crossing.hex.to_string()).collect();
            }
            Event::Loaded(chunks) | Event::Unloaded(chunks) | Event::Pushed(chunks) => {
                self.since.chunks.extend(chunks)
            }
            Event::Taken { chunks, .. } => {
                self.to_mesh = chunks.iter().copied().collect();
                self.since.chunks.extend(chunks);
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
        if self.is_opening() { 16 * MAX_SHAPES } else { MAX_SHAPES }
    }
}
