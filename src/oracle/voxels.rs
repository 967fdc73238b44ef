//! What each cell of a whole engine may hold: what the edits give, unless a crash, or a material that moves, leaves more.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    density::{self, Interval},
    field::{FieldModel, State, UNKNOWN},
    materials::Allowed,
};
use crate::{
    log::{AIR, Form, Kind, Op, Terrain},
    space::{Cell, Region},
    stage::{Declaration, Patch, Setup, Voxel},
};

/// With more cells changed since a save, nothing is asked of any cell after a crash.
const MAX_UNSAVED: usize = 1 << 20;
/// Nor is it of a cell that has had more states.
const MAX_STATES: usize = 32;

/// What a crash, or a tool, has made of a cell.
#[derive(Clone, PartialEq)]
enum Doubt {
    OneOf(Vec<State>),
    /// A later `block` or `fill` has decided it.
    Overwritten,
    Free,
}

pub(crate) enum Verdict {
    Right,
    /// Any value would be right, for this reason.
    Free(&'static str),
    /// What is wrong, what would be right, and what it is.
    Wrong(Wrong, String, String),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wrong {
    Solid,
    Material,
    Density,
}

pub(crate) const MOVING: &str = "cells that a moving material enters or leaves are not checked";
pub(crate) const UNKNOWN_CELL: &str = "cells of terrain, or of a tool's result, that redig has not read";
const AFTER_CRASH: &str = "cells that were edited again after a crash before redig could read them";

pub(crate) struct VoxelModel {
    setup: Setup,
    slack: f64,
    pub field: FieldModel,
    /// The terrain at the last height that was asked for. Cells come in rows.
    level: Option<(i64, Interval)>,
    can_crash: bool,
    has_moving: bool,
    has_tools: bool,
    /// The states that each cell has had since the last save, or `None` for any. `None` if there are too many cells.
    unsaved: Option<FxHashMap<Cell, Option<Vec<State>>>>,
    doubts: FxHashMap<Cell, Doubt>,
    moved: FxHashSet<Cell>,
    /// Whether nothing is known of any cell.
    pub is_lost: bool,
}

/// The terrain of those that have a formula.
pub(crate) fn ground(setup: &Setup) -> impl Fn(Region) -> crate::stage::Called<Vec<f64>> {
    |region| Ok(density::terrain(setup.header(), region).unwrap_or_default())
}

pub(crate) fn has_formula(setup: &Setup) -> bool {
    matches!(setup.header().terrain, Terrain::Flat | Terrain::Empty)
}

fn is_unknown((density, _): State) -> bool {
    density.low < -1e8 && density.high > 1e8
}

fn flaw((density, materials): State, voxel: Voxel) -> Option<Wrong> {
    if if voxel.solid { density.high <= 0.0 } else { density.low > 0.0 } {
        Some(Wrong::Solid)
    } else if voxel.material.is_some_and(|material| voxel.solid && !materials.holds(material)) {
        Some(Wrong::Material)
    } else {
        voxel.density.is_some_and(|value| !density.holds(value)).then_some(Wrong::Density)
    }
}

impl VoxelModel {
    pub(crate) fn new(setup: &Setup, declared: &Declaration) -> Self {
        let field = FieldModel::new(setup, declared.tolerance.density);
        Self {
            setup: setup.clone(),
            slack: declared.tolerance.density,
            field: if has_formula(setup) { field } else { field.on_unknown_terrain() },
            level: None,
            can_crash: declared.takes(Kind::Crash),
            has_moving: setup.palette().materials().iter().any(|material| material.moves),
            has_tools: false,
            unsaved: Some(FxHashMap::default()),
            doubts: FxHashMap::default(),
            moved: FxHashSet::default(),
            is_lost: false,
        }
    }

    /// The state of a cell that was seen. What lies under its air was not.
    fn as_seen(&self, voxel: Voxel) -> State {
        let density = match voxel.density.filter(|density| density.is_finite()) {
            Some(density) => Interval::of_terrain(density, self.slack),
            None if voxel.solid => Interval { low: f64::MIN_POSITIVE, ..UNKNOWN.0 },
            None => Interval { high: 0.0, ..UNKNOWN.0 },
        };
        (density, Allowed::ANY.set(voxel.material.unwrap_or(0)))
    }

    /// Takes a patch of an instance without edits for the terrain.
    pub(crate) fn learn(&mut self, patch: &Patch) {
        for (cell, at) in patch.places(patch.read).filter(|(_, at)| patch.inside[*at]) {
            if let Some(voxel) = patch.voxel(at) {
                self.field.learn(cell, self.as_seen(voxel));
            }
        }
    }

    fn by_the_edits(&mut self, cell: Cell) -> State {
        if let Ok(Some(state)) = self.field.state(cell, &mut ground(&self.setup)) {
            return state;
        } else if !has_formula(&self.setup) {
            return UNKNOWN;
        }
        let y = cell.0[1];
        if self.level.is_none_or(|(known, _)| known != y) {
            self.level =
                Some((y, Interval::of_terrain(density::level(self.setup.header(), cell), self.slack)));
        }
        self.level.map_or(UNKNOWN, |(_, density)| (density, Allowed::FIRST))
    }

    /// `None` for any.
    fn states(&mut self, cell: Cell) -> Option<Vec<State>> {
        match self.doubts.get(&cell) {
            Some(Doubt::OneOf(states)) => Some(states.clone()),
            Some(Doubt::Free) => None,
            Some(Doubt::Overwritten) | None => Some(vec![self.by_the_edits(cell)]),
        }
    }

    /// Adds what a cell holds now to what a crash may leave of it.
    fn remember(&mut self, cell: Cell) {
        let now = self.states(cell);
        let Some(unsaved) = &mut self.unsaved else { return };
        let had = unsaved.entry(cell).or_insert(Some(Vec::new()));
        *had = had.take().zip(now).and_then(|(mut had, mut now)| {
            now.retain(|state| !had.contains(state));
            had.extend(now);
            (had.len() <= MAX_STATES).then_some(had)
        });
    }

    /// Takes in an accepted operation with its own `bounds`, those of all that it can change, and what a tool has left.
    pub(crate) fn accept(
        &mut self,
        op: &Op,
        bounds: Option<Region>,
        changed: &[Region],
        result: Option<&Patch>,
    ) {
        let sets_outright =
            matches!(op, Op::Block(_) | Op::Fill(_)) && matches!(op.form(), Some(Form::Blocks { .. }));
        for cells in changed.iter().map(|bounds| bounds.grown(-1, -1)) {
            self.unsaved.take_if(|unsaved| unsaved.len() as u128 + cells.volume() > MAX_UNSAVED as u128);
            if self.can_crash && self.unsaved.is_some() {
                cells.cells().for_each(|cell| self.remember(cell));
            }
            // Whether a `base` shows through what a tool has left unchanged is the engine's choice.
            if self.has_tools && matches!(op, Op::Base(_)) {
                self.doubts.extend(cells.cells().map(|cell| (cell, Doubt::Free)));
            }
            for cell in cells.cells().take(if self.doubts.is_empty() { 0 } else { usize::MAX }) {
                self.doubts.entry(cell).and_modify(|doubt| {
                    *doubt = if sets_outright { Doubt::Overwritten } else { Doubt::Free }
                });
            }
        }
        if let Op::Tool(_) = op {
            let seen = |patch: &Patch, at: usize| {
                // Near what is not loaded, terrain may not be finished.
                let is_final = patch.inside[at] || has_formula(&self.setup);
                patch.voxel(at).filter(|_| is_final).map_or(UNKNOWN, |voxel| self.as_seen(voxel))
            };
            let result = result
                .iter()
                .flat_map(|patch| patch.places(patch.cells).map(|(_, at)| seen(patch, at)))
                .collect();
            self.field.accept_tool(op, changed.first().copied().unwrap_or(Region::EMPTY), result);
            self.has_tools = true;
        } else if let Some(change) = op.field_op() {
            self.field.accept(change, bounds.unwrap_or(Region::EMPTY));
        } else if matches!(op, Op::Save | Op::Reopen) {
            self.unsaved = Some(FxHashMap::default());
        } else if *op == Op::Crash {
            self.crash();
        }
    }

    /// The edits stay in the model, since each cell that a lost one has changed is in doubt from now on.
    fn crash(&mut self) {
        let cells = Vec::from_iter(self.unsaved.iter().flat_map(|unsaved| unsaved.keys().copied()));
        cells.into_iter().for_each(|cell| self.remember(cell));
        let Some(unsaved) = self.unsaved.replace(FxHashMap::default()) else { return self.is_lost = true };
        self.doubts.extend(
            unsaved.into_iter().map(|(cell, states)| (cell, states.map_or(Doubt::Free, Doubt::OneOf))),
        );
    }

    /// Whether the edits alone say what a cell holds.
    pub(crate) fn is_plain(&self, cell: Cell) -> bool {
        !self.has_moving && self.doubts.get(&cell).is_none_or(|doubt| *doubt == Doubt::Overwritten)
    }

    pub(crate) fn is_unknown(&mut self, cell: Cell) -> bool {
        is_unknown(self.by_the_edits(cell))
    }

    /// Whether a cell holds what the terrain has there.
    pub(crate) fn is_bare(&mut self, cell: Cell) -> bool {
        self.field.terrain_state(cell).is_some_and(|terrain| terrain == self.by_the_edits(cell))
    }

    /// Judges a cell, and holds it from now on to what a crash has left there.
    pub(crate) fn judge(&mut self, cell: Cell, voxel: Voxel) -> Verdict {
        if self.is_plain(cell) {
            let state = self.by_the_edits(cell);
            if flaw(state, voxel).is_none() && !is_unknown(state) {
                return Verdict::Right;
            }
        }
        let Some(mut states) = self.states(cell) else { return Verdict::Free(AFTER_CRASH) };
        if self.has_moving {
            let moves = |number: u16| self.setup.palette().get(number).is_some_and(|material| material.moves);
            let may_leave =
                states.iter().any(|(density, materials)| density.high > 0.0 && materials.names(moves));
            if may_leave || voxel.material.is_none_or(moves) {
                self.moved.insert(cell);
            }
            if self.moved.contains(&cell) {
                return Verdict::Free(MOVING);
            }
        }
        let flaws = Vec::from_iter(states.iter().map(|state| flaw(*state, voxel)));
        if let Some(&Some(wrong)) = flaws.first().filter(|_| !flaws.contains(&None)) {
            let mut right = Vec::from_iter(states.iter().map(|state| self.describe(*state, wrong)));
            right.dedup();
            // It is reported once, and not again at each look.
            self.doubts.insert(cell, Doubt::Free);
            return Verdict::Wrong(wrong, right.join(", or "), self.describe_voxel(voxel, wrong));
        } else if states.len() > 1 {
            states.retain(|state| flaw(*state, voxel).is_none());
            self.doubts.insert(cell, Doubt::OneOf(states));
        } else if states.into_iter().all(is_unknown) {
            return Verdict::Free(UNKNOWN_CELL);
        }
        Verdict::Right
    }

    fn describe(&self, (Interval { low, high }, materials): State, wrong: Wrong) -> String {
        match wrong {
            Wrong::Density => format!("{:.4} ± {:.4}", low.midpoint(high), (high - low) / 2.0),
            _ if high <= 0.0 => AIR.to_owned(),
            _ if !self.setup.header().has_materials() => "solid".to_owned(),
            Wrong::Solid | Wrong::Material => materials.describe(self.setup.palette()),
        }
    }

    fn describe_voxel(&self, voxel: Voxel, wrong: Wrong) -> String {
        match (wrong, voxel.material.filter(|_| self.setup.header().has_materials())) {
            (Wrong::Density, _) => format!("{:.4}", voxel.density.unwrap_or(f64::NAN)),
            _ if !voxel.solid => AIR.to_owned(),
            (_, material) => {
                material.map_or("solid".to_owned(), |number| self.setup.palette().describe(number))
            }
        }
    }
}
