//! What a whole engine is sent, and how early. One that takes batches gets the same requests in the same order as any other.

use std::collections::VecDeque;

use super::{WholeRun, affordable};
use crate::{
    admit,
    log::{Camera, Class, Op},
    space::Region,
    stage::{Called, Cause, NEEDS_LOAD, Occasion, Stage, WholeState, calls::Upcoming},
};

pub(super) struct Outbox {
    /// The next operations that have not been sent.
    coming: VecDeque<Op>,
    /// For each that has been sent before its turn, what was sent to load its cells.
    sent: VecDeque<Vec<Op>>,
    /// The regions of a look that follows those.
    look: Option<Vec<Region>>,
    has_sent_look: bool,
    /// Of an engine with `needs_load`: what it will have loaded once all of that has run.
    loaded: WholeState,
    /// Whether it is looked at between operations.
    is_watched: bool,
    /// Whether an edit has been sent since the last `settle`. A ray is then not followed by a look.
    is_edited: bool,
}

impl Outbox {
    pub(super) fn new(loaded: WholeState, is_watched: bool) -> Self {
        Self {
            coming: VecDeque::new(),
            sent: VecDeque::new(),
            look: None,
            has_sent_look: false,
            loaded,
            is_watched,
            is_edited: false,
        }
    }
}

impl WholeRun {
    pub(in crate::replay) fn batches(&self) -> bool {
        self.calls.batches()
    }

    pub(in crate::replay) fn foresee(&mut self, op: &Op) {
        if self.batches() {
            self.outbox.coming.push_back(op.clone());
        }
    }

    pub(in crate::replay) fn foresee_look(&mut self, regions: &[Region]) {
        self.outbox.look = self.batches().then(|| affordable(regions).to_vec());
    }

    /// For the look whose turn it is. The operations that follow go with it.
    pub(super) fn begin_look(&mut self, regions: &[Region], occasion: Occasion) {
        self.outbox.look = None;
        if !std::mem::take(&mut self.outbox.has_sent_look) {
            self.send_look(regions, occasion);
        }
        self.send_coming();
    }

    /// For the operation whose turn it is. Gives those that must run before it.
    pub(super) fn begin(&mut self, op: &Op) -> Called<Vec<Op>> {
        if let Some(loads) = self.outbox.sent.pop_front() {
            return Ok(loads);
        }
        self.outbox.coming.pop_front();
        let loads = self.send(op)?;
        if !self.may_look_after(op) {
            self.send_coming();
        }
        Ok(loads)
    }

    /// Sends operations as far as the next one whose requests depend on an answer.
    fn send_coming(&mut self) {
        while let Some(op) = self.outbox.coming.pop_front() {
            // Which cells those need depends on which edits were accepted.
            let is_known = !(self.declared.needs_load && matches!(op, Op::Undo | Op::Clear));
            let Some(Ok(loads)) = is_known.then(|| self.send(&op)) else {
                return self.outbox.coming.push_front(op);
            };
            self.outbox.sent.push_back(loads);
            if self.may_look_after(&op) {
                return;
            }
        }
        if let Some(regions) = self.outbox.look.take() {
            self.send_look(&regions, Occasion::End);
            self.outbox.has_sent_look = true;
        }
    }

    fn may_look_after(&self, op: &Op) -> bool {
        let shows = self.shows.filter(|_| self.outbox.is_watched).unwrap_or_default();
        let is_query = op.class() == Class::SceneQuery && !self.outbox.is_edited;
        (shows.voxels && (is_query || matches!(op, Op::Settle | Op::Tool(_))))
            || (shows.meshes && matches!(op, Op::Frame(_)))
    }

    fn send(&mut self, op: &Op) -> Called<Vec<Op>> {
        let mut loads = Vec::new();
        if self.declared.needs_load {
            loads = self.loads_for(op)?;
            let loaded = &mut self.outbox.loaded;
            if admit::op(op, &Camera::new(loaded.camera)).is_ok() {
                loaded.follow_loading(op, admit::bounds(op));
            }
        }
        for op in loads.iter().chain([op]) {
            self.calls.send_ahead(Upcoming::Apply(op));
            self.outbox.is_edited = op.class() == Class::Edit || (self.outbox.is_edited && *op != Op::Settle);
        }
        Ok(loads)
    }

    /// It must load and settle, unless it has had the cells that an operation needs since the last `settle`.
    fn loads_for(&mut self, op: &Op) -> Called<Vec<Op>> {
        let (grid, loaded) = (self.setup.grid(), &mut self.outbox.loaded);
        let mut needed = self.state.needed_by(op, admit::bounds(op));
        needed.retain(|cells| !grid.chunks(*cells).all(|chunk| loaded.is_steady(chunk)));
        let mut loads = Vec::new();
        for cells in &needed {
            if loaded.has_asked_for(*cells) {
                continue;
            } else if loaded.view.is_some() {
                let problem = format!(
                    "the engine declares `needs_load`, and this `{}` needs cells beyond the radius of the `view`",
                    op.name()
                );
                return Err(Cause::Unable(problem).of(Stage::Engine, NEEDS_LOAD));
            }
            let load = loads.push_mut(Op::Load(*cells));
            loaded.follow_loading(load, admit::bounds(load));
        }
        if !needed.is_empty() {
            loaded.follow_loading(loads.push_mut(Op::Settle), None);
        }
        Ok(loads)
    }
}
