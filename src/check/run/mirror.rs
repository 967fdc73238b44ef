//! What the checks know of the log so far, kept once for all of them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{position::LogPosition, saves::Saves, trace::Trace};
use crate::{
    log::{Base, Camera, FieldOp, Op, Refusal},
    oracle::{self, surface::Inspect},
    space::{Cell, Chunk, Grid, Region},
    stage::{Called, Engine, Event, Look, Occasion, Setup, Shows, Stage, Stages, WholeState, WorldState},
};

/// An operation of the log, and whether it was refused.
pub(crate) struct LoggedOp {
    /// Its end.
    pub at: LogPosition,
    pub op: Op,
    pub refused: bool,
    /// The oracle's bounds for it, or reason to refuse it.
    pub bounds: Result<Option<Region>, Refusal>,
}

pub(crate) struct Mirror {
    pub state: WorldState,
    /// The oracle's bounds for the operation that is running, or reason to refuse it.
    pub bounds: Result<Option<Region>, Refusal>,
    grid: Grid,
    origin: Cell,
    /// The oracle of the engine's kind of smooth surface.
    pub inspect: Inspect,
    pub camera: Camera,
    /// The active edits, with their bounds unless they have none or should have been refused.
    pub edits: Vec<(Op, Option<Region>)>,
    pub bases: Vec<(Base, Region)>,
    pub saves: Saves,
    /// The loaded chunks around which the marker was shown a change since their newest job started.
    pub compared: FxHashSet<Chunk>,
    /// Whether the engine has taken a `custom`.
    pub customized: bool,
    /// Of a whole engine: what the log has asked of it, what it can show, and whether it has run a `tool`.
    pub whole: WholeState,
    pub shows: Shows,
    pub has_used_tool: bool,
    /// What it has shown after the operation that is running, and at the end of the log.
    pub look: Option<Arc<Look>>,
    pub end: Option<Arc<Look>>,
    /// The bounds of all that it can have changed in that operation, once it has answered.
    pub changed: Vec<Region>,
    /// The log and its results, if a check will run it again.
    pub steps: Vec<LoggedOp>,
    pub trace: Option<Trace<'static>>,
}

/// Whether the checks judge an event against the state before it.
fn takes_from_state(event: &Event<'_>) -> bool {
    matches!(event, Event::Taken { .. } | Event::Uploaded { .. })
}

impl Mirror {
    pub(crate) fn new(engine: &Engine, setup: &Setup, inspect: Inspect, keep_log: bool) -> Self {
        Self {
            state: WorldState::default(),
            bounds: Ok(None),
            grid: setup.grid(),
            origin: setup.header().origin,
            inspect,
            camera: Camera::new(setup.header().origin),
            edits: Vec::new(),
            bases: Vec::new(),
            saves: Saves::default(),
            compared: FxHashSet::default(),
            customized: false,
            whole: WholeState::new(setup, engine.declared.clone()),
            shows: Shows::default(),
            has_used_tool: false,
            look: None,
            end: None,
            changed: Vec::new(),
            steps: Vec::new(),
            trace: keep_log.then(|| Trace::new(setup, None)),
        }
    }

    /// The legal bounds of the operation that is running.
    pub(crate) fn legal_bounds(&self) -> Option<Region> {
        self.bounds.ok().flatten()
    }

    /// Whether any work is pending, by the stages' own account.
    pub(crate) fn pending(&self, stages: &mut Stages) -> Called<bool> {
        Ok(!self.state.uploading.is_empty() || stages.queue.waiting()? > 0 || stages.jobs.in_flight()? > 0)
    }

    /// Whom to blame, and why, if the samples of some chunks are no longer those that their newest jobs read.
    pub(crate) fn blame_stale(&self, chunks: &[Chunk]) -> (Stage, &'static str) {
        if chunks.iter().any(|chunk| self.state.queued.contains(chunk)) {
            (Stage::Drain, "it was marked dirty, but no job started")
        } else if chunks.iter().any(|chunk| self.compared.contains(chunk)) {
            (Stage::Mark, "its samples changed, but it was not marked dirty")
        } else {
            (Stage::Diff, "its samples changed with no edit near it")
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(crate) fn before_checks(&mut self, event: &Event<'_>) {
        match *event {
            Event::Began(op) | Event::Restoring(op) => {
                self.bounds = oracle::refusal::bounds(op, &self.camera);
                self.look = None;
            }
            Event::Restarted => {
                self.camera = Camera::new(self.origin);
                (self.edits, self.bases, self.compared) = Default::default();
            }
            Event::Shows(shows) => self.shows = shows,
            Event::Looked(look) => {
                self.look = Some(look.clone());
                self.end = self.end.take().or_else(|| (look.occasion == Occasion::End).then(|| look.clone()));
            }
            Event::Answered { op, answer, right, .. } => {
                self.answered(op, answer.refusal().or(right.refusal()).is_none())
            }
            Event::Decided { op, verdict: Ok(()) } => {
                let bounds = self.legal_bounds();
                op.track(&mut self.edits, |edit| (edit.to_op(), bounds));
                if let (FieldOp::Base(base), Some(bounds)) = (op, bounds) {
                    self.bases.push((base.clone(), bounds));
                }
            }
            Event::Compared { change, .. } => {
                self.compared
                    .extend(self.grid.chunks(change.cells).filter(|chunk| self.state.loaded.contains(chunk)));
            }
            Event::Started { job, .. } => _ = self.compared.remove(&job.chunk),
            Event::Customized { taken: true } => self.customized = true,
            _ => {}
        }
        self.saves.follow(event);
        if !takes_from_state(event) {
            self.state.follow(event);
        }
    }

    fn answered(&mut self, op: &Op, is_accepted: bool) {
        self.changed.clear();
        if is_accepted {
            self.changed = self.whole.changed_by(op, self.legal_bounds());
            self.whole.follow(op, self.legal_bounds());
            self.customized |= matches!(op, Op::Custom(_));
            self.has_used_tool |= matches!(op, Op::Tool(_));
        }
    }

    pub(crate) fn after_checks(&mut self, at: LogPosition, event: &Event<'_>) {
        if takes_from_state(event) {
            self.state.follow(event);
        }
        if let Event::Ended { op, answer } = *event {
            let refused = answer.refusal().is_some();
            if let (Op::Camera(camera), false) = (op, refused) {
                self.camera = *camera;
            }
            if self.trace.is_some() && op.is_run() {
                self.steps.push(LoggedOp { at, op: op.clone(), refused, bounds: self.bounds });
            }
        }
        if let Some(trace) = &mut self.trace {
            trace.record(at, event);
        }
    }
}
