//! What a log has asked of a whole engine so far: the chunks that it must have loaded, and the edits that it may have lost.

use std::{collections::BTreeSet, sync::Arc};

use super::{Declaration, Setup};
use crate::{
    log::{FieldOp, Form, Op, View},
    space::{Cell, Chunk, Position, Region, cast},
};

/// Nothing is asked of a region with more chunks. No look could cover it.
const MAX_CHUNKS: u128 = 1 << 20;

pub(crate) struct WholeState {
    setup: Setup,
    declared: Arc<Declaration>,
    pub camera: Position,
    pub view: Option<View>,
    pub has_viewed: bool,
    /// The chunks that must be loaded once it has settled. It may have more.
    pub asked: BTreeSet<Chunk>,
    /// Those of them that it may not have had at the last `settle`, or ever since.
    pending: BTreeSet<Chunk>,
    /// The bounds of the active edits since the last crash, and those of all edits before it.
    active: Vec<Region>,
    before_crash: Vec<Region>,
    pub has_crashed: bool,
    has_limits: bool,
    /// Where it has changed since the last save, and where a crash has come before a save.
    unsaved: Vec<Region>,
    pub lost: Vec<Region>,
    /// Whether a crash has left it to the engine which edit an `undo` takes back, or what its budget is.
    pub is_unknown: bool,
}

impl WholeState {
    pub(crate) fn new(setup: &Setup, declared: Arc<Declaration>) -> Self {
        Self {
            setup: setup.clone(),
            declared,
            camera: setup.header().origin.into(),
            view: None,
            has_viewed: false,
            asked: BTreeSet::new(),
            pending: BTreeSet::new(),
            active: Vec::new(),
            before_crash: Vec::new(),
            has_crashed: false,
            has_limits: false,
            unsaved: Vec::new(),
            lost: Vec::new(),
            is_unknown: false,
        }
    }

    /// Whether its voxels follow from the log, whatever a crash has kept.
    pub(crate) fn is_certain(&self) -> bool {
        self.lost.is_empty() && !self.is_unknown
    }

    /// Whether a chunk was loaded at the last `settle`, and has been ever since.
    pub(crate) fn is_steady(&self, chunk: Chunk) -> bool {
        self.asked.contains(&chunk) && !self.pending.contains(&chunk)
    }

    /// The bounds of all that an operation can change. `bounds` are its own, if it is legal.
    pub(crate) fn changed_by(&self, op: &Op, bounds: Option<Region>) -> Vec<Region> {
        let mut regions = match op.field_op() {
            _ if let Op::Tool(tool) = op => Vec::from_iter(tool.bounds()),
            Some(FieldOp::Edit(_) | FieldOp::Base(_)) => Vec::from_iter(bounds),
            Some(FieldOp::Undo) => {
                self.active.last().map_or_else(|| self.before_crash.clone(), |last| vec![*last])
            }
            Some(FieldOp::Clear) => [&self.before_crash[..], &self.active].concat(),
            Some(FieldOp::Limits(_)) | None => Vec::new(),
        };
        regions.retain(|region| !region.is_empty());
        regions
    }

    /// The cells that an engine with `needs_load` must have loaded to be sent an operation.
    pub(crate) fn needed_by(&self, op: &Op, bounds: Option<Region>) -> Vec<Region> {
        let asked_at = |cell: Option<Cell>, above: i64| {
            Vec::from_iter(cell.filter(|cell| cell.in_world()).map(|cell| Region::from(cell).grown(0, above)))
        };
        if let Op::Probe(probe) = op {
            asked_at(Some(probe.cell), 0)
        } else if let Op::Evaluate(evaluate) = op {
            asked_at(evaluate.at.cell(), (!self.setup.header().is_cubes()).into())
        } else {
            self.changed_by(op, bounds).iter().map(|region| region.grown(-1, -1)).collect()
        }
    }

    pub(crate) fn has_asked_for(&self, region: Region) -> bool {
        self.setup.grid().chunks(region).all(|chunk| self.asked.contains(&chunk))
    }

    /// Takes in an operation that was accepted.
    pub(crate) fn follow(&mut self, op: &Op, bounds: Option<Region>) {
        self.follow_edits(op, bounds);
        self.follow_loading(op, bounds);
    }

    fn follow_edits(&mut self, op: &Op, bounds: Option<Region>) {
        let changed = self.changed_by(op, bounds);
        if let Some(change) = op.field_op() {
            self.is_unknown |= *op == Op::Undo && self.active.is_empty() && !self.before_crash.is_empty();
            self.has_limits |= matches!(op, Op::Limits(_));
            change.track(&mut self.active, |_| changed.first().copied().unwrap_or(Region::EMPTY));
            self.unsaved.extend(changed);
        } else if matches!(op, Op::Save | Op::Reopen) {
            self.unsaved.clear();
        } else if *op == Op::Crash {
            self.has_crashed = true;
            self.before_crash.extend(self.active.drain(..).chain(self.unsaved.iter().copied()));
            self.lost.append(&mut self.unsaved);
        }
        self.is_unknown |= self.has_limits && (*op == Op::Crash || !self.before_crash.is_empty());
    }

    /// The part of that which decides what is loaded.
    pub(crate) fn follow_loading(&mut self, op: &Op, bounds: Option<Region>) {
        if let Op::Camera(camera) = op {
            self.camera = camera.at;
            self.stream();
        } else if let Op::View(view) = op {
            self.view = Some(*view).filter(|view| view.radius > 0.0);
            self.has_viewed |= self.view.is_some();
            self.stream();
            // What the view had yet to load, it never will.
            if self.view.is_none() {
                std::mem::take(&mut self.pending).iter().for_each(|chunk| _ = self.asked.remove(chunk));
            }
        } else if *op == Op::Settle {
            self.pending.clear();
        } else if *op == Op::Reopen {
            self.pending.clone_from(&self.asked);
        } else if *op == Op::Crash {
            (self.camera, self.view) = (self.setup.header().origin.into(), None);
            self.asked.clear();
            self.pending.clear();
        } else if let Some(bounds) = bounds.filter(|_| self.view.is_none()) {
            match op.form() {
                _ if let Op::Load(_) = op => self.ask(bounds),
                _ if let Op::Unload(_) = op => self.unload(bounds),
                _ if !self.setup.header().autoload || matches!(op, Op::Tool(_)) => {}
                // How far past that `autoload` goes is the engine's choice.
                Some(Form::Brush(brush)) => {
                    if let Some(cell) = brush.at.cell() {
                        self.ask(cell.into());
                    }
                }
                Some(Form::Blocks { .. } | Form::Write(_)) => self.ask(bounds.grown(-1, -1)),
                None => {}
            }
        }
    }

    /// The cells that the engine can load.
    pub(crate) fn world(&self) -> Region {
        let last = self.declared.range.map_or(i64::MAX, |range| cast::saturate(range.into()));
        let last = last.min(i64::MAX - Cell::MARGIN);
        let [low, high] = self.declared.columns.unwrap_or([-last, last]);
        Region::new([-last, low.max(-last), -last], [last, high.min(last), last])
    }

    /// Those of a region's chunks that the engine can load whole.
    fn chunks(&self, region: Region) -> impl Iterator<Item = Chunk> + use<> {
        let (grid, region, columns) =
            (self.setup.grid(), region.intersection(&self.world()), self.declared.columns);
        let fits = move |chunk: &Chunk| {
            let Region { min, max } = grid.cells(*chunk);
            columns.is_none_or(|[low, high]| low <= min.0[1] && max.0[1] <= high)
        };
        grid.chunks(if grid.count(region) > MAX_CHUNKS { Region::EMPTY } else { region }).filter(fits)
    }

    fn ask(&mut self, region: Region) {
        let new = self.chunks(region).filter(|chunk| self.asked.insert(*chunk));
        self.pending.extend(new);
    }

    fn unload(&mut self, mut region: Region) {
        if self.declared.columns.is_some() {
            (region.min.0[1], region.max.0[1]) = (i64::MIN, i64::MAX);
        }
        for chunk in self.setup.grid().among(&self.asked, region) {
            self.asked.remove(&chunk);
            self.pending.remove(&chunk);
        }
    }

    fn stream(&mut self) {
        let Some(View { radius, .. }) = self.view else { return };
        let (grid, reach) = (self.setup.grid(), cast::truncate(radius));
        let is_within = |chunk: &Chunk| {
            let low = Position::from(grid.origin(*chunk)).minus(self.camera);
            let furthest = low.map(|low| low.abs().max((low + grid.size() as f64).abs()));
            furthest.iter().map(|axis| axis * axis).sum::<f64>().sqrt()
                + 1e-6
                + self.declared.tolerance.distance
                <= radius
        };
        let around = self.camera.cell().map_or(Region::EMPTY, |cell| Region::from(cell).grown(reach, reach));
        let within = BTreeSet::from_iter(self.chunks(around).filter(is_within));
        self.pending = within.iter().copied().filter(|chunk| !self.is_steady(*chunk)).collect();
        self.asked = within;
    }
}
