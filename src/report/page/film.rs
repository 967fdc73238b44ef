//! A replay as the steps that a page shows, each with what changed since the one before.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    charts::Charts,
    meshes::Need,
    plan::Plan,
    props::{Frustum, Said, Shape, Slice, Tile},
    shelves::Shelves,
};
use crate::{
    log::{Camera, Op, printable},
    space::{Aabb, Cell, Chunk, Region, cast},
    stage::{Column, Event, Handle, LeafId, Mesh, Node, Owner, Samples, Setup, Stages},
};

/// A settle keeps this many of its frames, and after those ever fewer.
const DENSE_FRAMES: u64 = 32;
const MAX_STEPS: usize = 3000;
const MAX_CHUNKS: usize = 200_000;
/// The most nodes, boxes of objects, and tiles in a step. Where the page opens, it is sixteen times as many.
const MAX_PROPS: usize = 256;

const LOADED: u8 = 1;
const DIRTY: u8 = 2;
const IN_FLIGHT: u8 = 4;
const UPLOADING: u8 = 8;

#[derive(Default, Serialize)]
pub(super) struct Step {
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
    said: Vec<Said>,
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

#[derive(Serialize)]
pub(super) struct Track {
    pub steps: Vec<Step>,
    charts: Charts,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Default)]
struct ChunkState {
    flags: u8,
    newest_job: u64,
    drawn: Option<Arc<Mesh>>,
    coming: Option<Arc<Mesh>>,
    /// The ids of those two, as of the last step.
    shown: [Option<usize>; 2],
}

pub(super) struct Film<'a> {
    setup: &'a Setup,
    plan: &'a Plan,
    shelves: &'a mut Shelves,
    track: Track,
    now: Step,
    /// Whether `now` has begun and not ended, and how many frames its operation has begun.
    open: bool,
    parts: u64,
    kept_frames: BTreeSet<u64>,
    chunks: FxHashMap<Chunk, ChunkState>,
    changed: BTreeSet<Chunk>,
    /// Taken from the queue, and not yet in flight.
    to_mesh: VecDeque<Chunk>,
    in_flight: BTreeSet<Chunk>,
    queued: usize,
    pooled: FxHashMap<Handle, u64>,
    pool_bytes: u64,
    leaves: BTreeMap<LeafId, (Owner, Aabb)>,
    tree_changed: bool,
    camera: Option<Camera>,
    fixed: Vec<Column>,
    before: Option<Samples>,
    notes: BTreeSet<&'static str>,
}

impl<'a> Film<'a> {
    pub(super) fn new(setup: &'a Setup, plan: &'a Plan, shelves: &'a mut Shelves) -> Self {
        let (now, kept_frames, chunks, changed, in_flight, pooled, leaves, fixed, notes) = Default::default();
        let track = Track { steps: Vec::new(), charts: Charts::new(), notes: Vec::new() };
        Self {
            setup,
            plan,
            shelves,
            track,
            now,
            open: false,
            parts: 0,
            kept_frames,
            chunks,
            changed,
            to_mesh: VecDeque::new(),
            in_flight,
            queued: 0,
            pooled,
            pool_bytes: 0,
            leaves,
            tree_changed: false,
            camera: None,
            fixed,
            before: None,
            notes,
        }
    }

    pub(super) fn finish(mut self) -> Track {
        if self.open {
            // A crash has no place of its own.
            let chunk = self.to_mesh.front().map(|chunk| Shape::Chunk { chunk: chunk.to_string() });
            self.now.tool = self.now.tool.take().or(chunk);
            self.cut(None, None);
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

    fn change(&mut self, chunk: Chunk, set: u8, clear: u8) -> &mut ChunkState {
        self.changed.insert(chunk);
        let state = self.chunks.entry(chunk).or_default();
        self.queued -= usize::from(state.flags & DIRTY != 0);
        state.flags = state.flags & !clear | set;
        self.queued += usize::from(state.flags & DIRTY != 0);
        state
    }

    fn is_opening(&self) -> bool {
        self.plan.distance(self.now.ordinal) == 0
            && self.plan.opening.1.is_none_or(|frame| frame == self.now.frame)
    }

    fn begin(&mut self, line: u64, op: &Op, stages: &mut Stages) {
        let (ordinal, frame) = (self.now.ordinal + 1, self.now.frame);
        (self.now, self.open, self.parts) =
            (Step { line, ordinal, op: op.name(), frame, ..Step::default() }, true, 0);
        if self.plan.keeps(ordinal) {
            self.now.tool = Shape::of(op);
            self.before = self.slice_region(Slice::through(op)).map(|region| stages.field.samples(region));
        }
    }

    /// Where the page opens, the violation's cell is cut through, in place of the edit.
    fn slice_region(&self, edited: Option<Region>) -> Option<Region> {
        let near = |cell: &Cell| edited.is_none_or(|edited| !edited.contains(*cell));
        self.plan
            .cell
            .filter(|_| self.plan.slices && self.is_opening())
            .filter(near)
            .map(|cell| Slice::around(cell, self.setup.grid().size() / 2 + 2))
            .or(edited)
    }

    fn end_frame(&mut self, stages: &mut Stages) {
        let bytes = stages.pool.call(|pool| pool.usage()).map_or(self.pool_bytes, |usage| usage.bytes);
        self.track.charts.end_frame(bytes);
    }

    /// Adds an answer or a claim to the step of the operation that has just ended, if that was kept.
    fn hear(&mut self, said: impl IntoIterator<Item = Said>, replaces: bool) {
        if let Some(step) = self.track.steps.last_mut().filter(|step| step.ordinal == self.now.ordinal) {
            step.said.truncate(if replaces { 0 } else { 8 });
            step.said.extend(said);
        }
    }

    pub(super) fn record(&mut self, line: u64, event: &Event<'_>, stages: &mut Stages) {
        let kept = self.plan.keeps(self.now.ordinal);
        match *event {
            Event::Began(op @ (Op::Expect(claim) | Op::Saw(claim))) => {
                self.hear(Said::new(op.name(), claim), false)
            }
            Event::Began(op) if !op.is_remark() => self.begin(line, op, stages),
            Event::Answered { answer, right, .. } => {
                self.hear(Said::new("answer", answer).into_iter().chain(Said::new("reference", right)), true)
            }
            Event::Ended { op, answer } if !op.is_remark() => {
                match op {
                    _ if answer.refusal().is_some() => {}
                    Op::Camera(camera) => self.camera = Some(*camera),
                    Op::Pick(_) | Op::Cull if self.track.steps.iter().all(|step| step.frustum.is_none()) => {
                        self.camera.get_or_insert(Camera::new(self.setup.header().origin));
                    }
                    Op::Tile(tile) => {
                        self.fixed.extend(self.setup.hexes().centre(tile.hex).map(|centre| Column {
                            hex: tile.hex,
                            top: centre.plus([0.0, tile.height, 0.0]),
                            slope: tile.slope,
                            plant: tile.plant,
                        }))
                    }
                    _ => {}
                }
                (self.parts > 0).then(|| self.end_frame(stages));
                self.open = false;
                if kept {
                    self.now.said.extend(Said::new("answer", answer));
                    self.cut(None, Some(stages));
                }
            }
            Event::FrameBegan => {
                if self.parts > 0 {
                    self.end_frame(stages);
                    let near = self.plan.opening.1.is_some_and(|frame| frame.abs_diff(self.now.frame) <= 2);
                    let regular = self.parts <= DENSE_FRAMES
                        || self.parts.is_multiple_of(1 << (self.parts.ilog2() - 2));
                    if kept && (near || (regular && self.track.steps.len() < MAX_STEPS)) {
                        self.cut(Some(self.parts), Some(stages));
                    }
                }
                (self.parts, self.now.frame, self.track.charts.backlog) =
                    (self.parts + 1, self.now.frame + 1, self.queued);
            }
            Event::Cast { ray, .. } if kept => self.now.ray = Shape::ray(ray),
            Event::CastTiles { ray, walked, columns, hit } if kept => {
                let (most, picked) = (self.most_props(), hit.map(|hit| hit.hex));
                let columns = columns
                    .iter()
                    .enumerate()
                    .filter(|(at, column)| *at < most || Some(column.hex) == picked);
                (self.now.ray, self.now.tiles) =
                    (Shape::ray(ray), columns.map(|(_, column)| Tile::new(column)).collect());
                self.now.walk = walked.iter().take(most).map(|crossing| crossing.hex.to_string()).collect();
            }
            _ => self.follow(event),
        }
    }

    /// Keeps up with the chunks, the pool and the leaves.
    fn follow(&mut self, event: &Event<'_>) {
        match *event {
            Event::Compared { marked, .. } => self.track.charts.counts += marked.counts.unwrap_or_default(),
            Event::Loaded(chunks) => chunks.iter().for_each(|chunk| _ = self.change(*chunk, LOADED, 0)),
            Event::Unloaded(chunks) => {
                chunks.iter().for_each(|chunk| self.change(*chunk, 0, u8::MAX).coming = None)
            }
            Event::Pushed(chunks) => chunks.iter().for_each(|chunk| _ = self.change(*chunk, DIRTY, 0)),
            Event::Taken { chunks, .. } => {
                self.to_mesh = chunks.iter().copied().collect();
                chunks.iter().for_each(|chunk| _ = self.change(*chunk, 0, DIRTY))
            }
            Event::Started { job, .. } => {
                self.track.charts.meshed += 1;
                self.to_mesh.pop_front();
                self.in_flight.insert(job.chunk);
                let state = self.change(job.chunk, IN_FLIGHT, 0);
                (state.newest_job, state.coming) = (job.serial, Some(job.mesh.clone()));
            }
            Event::Delivered(job)
                if self.chunks.get(&job.chunk).is_some_and(|state| state.newest_job <= job.serial) =>
            {
                self.in_flight.remove(&job.chunk);
                self.change(job.chunk, 0, IN_FLIGHT);
            }
            // A job that is dropped is never heard of again.
            Event::Idle => std::mem::take(&mut self.in_flight)
                .into_iter()
                .for_each(|chunk| self.change(chunk, 0, IN_FLIGHT).coming = None),
            Event::Pooled { job, handle: Ok(handle) } => {
                self.pool_bytes += job.mesh.bytes();
                self.pooled.insert(handle, job.mesh.bytes());
                self.change(job.chunk, UPLOADING, 0);
            }
            Event::Freed { handle, .. } => self.pool_bytes -= self.pooled.remove(&handle).unwrap_or(0),
            Event::Drawn { chunk, mesh } => {
                let state = self.change(chunk, 0, UPLOADING);
                state.coming.take_if(|_| state.flags & IN_FLIGHT == 0);
                state.drawn = mesh.cloned();
            }
            Event::Refreshed(changes) => {
                self.tree_changed = true;
                for (leaf, owner, bounds) in changes {
                    self.leaves.remove(leaf);
                    self.leaves
                        .extend(bounds.filter(Aabb::is_valid).map(|bounds| (*leaf, (owner.clone(), bounds))));
                }
            }
            _ => {}
        }
    }

    fn most_props(&self) -> usize {
        if self.is_opening() { 16 * MAX_PROPS } else { MAX_PROPS }
    }

    /// Keeps the step that is running. After a crash there are no `stages` to ask.
    fn cut(&mut self, part: Option<u64>, mut stages: Option<&mut Stages>) {
        let Step { line, ordinal, op, frame, .. } = self.now;
        let mut step = std::mem::replace(&mut self.now, Step { line, ordinal, op, frame, ..Step::default() });
        self.kept_frames.extend((self.parts > 0).then_some(frame));
        (step.part, step.chunks) = (part, self.changed_chunks());
        step.frustum = self.camera.take().and_then(|camera| Frustum::new(&camera));
        step.fixed = self.fixed.drain(..).map(|column| Tile::new(&column)).collect();
        let before = self.before.take();
        if let Some((region, stages)) =
            self.slice_region(before.as_ref().map(Samples::region)).zip(stages.as_mut())
        {
            step.slice = Some(Slice::new(before, &stages.field.samples(region)));
        }
        if std::mem::take(&mut self.tree_changed) || self.is_opening() {
            let nodes = stages.and_then(|stages| stages.tree.call(|tree| tree.nodes()).ok());
            (step.nodes, step.objects) = (Some(self.nodes(nodes)), Some(self.objects()));
        }
        self.track.steps.push(step);
    }

    fn changed_chunks(&mut self) -> Vec<(usize, u8, Option<usize>, Option<usize>)> {
        let (grid, distance) = (self.setup.grid(), self.plan.distance(self.now.ordinal));
        let need = |chunk: Chunk| -> Need {
            let cells = self
                .plan
                .cell
                .map(|cell| grid.origin(chunk).minus(cell).map(|axis| cast::saturate(axis).unsigned_abs()));
            (distance, cells.into_iter().flatten().max().unwrap_or(0))
        };
        let mut rows = Vec::new();
        for chunk in std::mem::take(&mut self.changed) {
            let Some(state) = self.chunks.get_mut(&chunk) else { continue };
            if self.shelves.chunks.texts.len() >= MAX_CHUNKS
                && !self.shelves.chunks.has(&chunk)
                && distance > 0
            {
                self.notes.insert("The world has too many chunks, and some are left out.");
                continue;
            }
            let id = |mesh: &Option<Arc<Mesh>>| {
                mesh.as_ref()
                    .filter(|mesh| !mesh.is_empty())
                    .map(|mesh| self.shelves.meshes.id(mesh, need(chunk)))
            };
            state.shown = [&state.drawn, &state.coming].map(id);
            rows.push((self.shelves.chunks.id(chunk), state.flags, state.shown[0], state.shown[1]));
        }
        if self.is_opening() {
            for (chunk, state) in &self.chunks {
                state.shown.into_iter().flatten().for_each(|id| self.shelves.meshes.want(id, need(*chunk)));
            }
        }
        rows
    }

    /// From the root down. A tree that shows no nodes has its leaves stand for them.
    fn nodes(&mut self, nodes: Option<Vec<Node>>) -> Vec<(usize, u32)> {
        let most = self.most_props();
        let (total, boxes): (usize, Vec<(Aabb, u32)>) = match nodes {
            Some(nodes) => {
                let mut order = Vec::from_iter(nodes.first().map(|_| (0, 0)));
                for at in 0..most {
                    let Some(&(node, depth)) = order.get(at) else { break };
                    order.extend(
                        nodes[node]
                            .children
                            .iter()
                            .filter(|child| **child < nodes.len())
                            .take(most)
                            .map(|child| (*child, depth + 1)),
                    );
                }
                (
                    nodes.len(),
                    order.into_iter().take(most).map(|(node, depth)| (nodes[node].bounds, depth)).collect(),
                )
            }
            None => {
                (self.leaves.len(), self.leaves.values().take(most).map(|(_, bounds)| (*bounds, 0)).collect())
            }
        };
        self.notes.extend(
            (total > most)
                .then_some("Of a large tree, only the upper nodes and the first objects are shown."),
        );
        boxes.into_iter().map(|(bounds, depth)| (self.shelves.boxes.id(bounds), depth)).collect()
    }

    fn objects(&mut self) -> Vec<(usize, String)> {
        let objects =
            self.leaves.values().filter(|(owner, _)| matches!(owner, Owner::Key(_))).take(self.most_props());
        let name = |owner: &Owner| printable(&owner.to_string()).chars().take(40).collect();
        objects.map(|(owner, bounds)| (self.shelves.boxes.id(*bounds), name(owner))).collect()
    }
}
