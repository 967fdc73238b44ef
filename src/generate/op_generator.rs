//! Writes one operation after another, and remembers enough of them to aim the next.

use std::collections::VecDeque;

use super::{Kind, Meter, change::Change, dice::Dice, kinds::EDITS, spending::Spending, style::Style};
use crate::{
    admit,
    log::{Camera, Edit, Evaluate, Key, Op, Operand, Probe, Shape},
    space::{Aabb, Cell, Hex, Position},
    stage::{Setup, WholeState},
};

/// How many edits, boxes and tiles are remembered.
const MEMORY: usize = 12;

pub(super) struct OpGenerator {
    pub setup: Setup,
    pub style: Style,
    /// Where things happen, and a place far from it.
    pub home: Cell,
    pub abroad: Cell,
    pub camera: Camera,
    /// Each with its place. Of a `write` only that is kept.
    pub edits: VecDeque<(Option<Edit>, Position)>,
    pub boxes: VecDeque<(Key, Aabb)>,
    pub tiles: VecDeque<Hex>,
    /// The latest changes, of which so many came since the last look, and so many since the last `settle`.
    pub changes: VecDeque<Change>,
    pub unseen: usize,
    pub undrawn: usize,
    /// Those of the edits that an `undo` would take back, were none refused.
    active: Vec<Option<Change>>,
    pub leaves: i64,
    /// The largest radius that the limits allow, or zero.
    pub radius_limit: f64,
    /// A `write` would then be read as that tool's result.
    is_after_tool: bool,
    pub spending: Spending,
    pub meter: Meter,
    /// Of an engine with `needs_load`.
    loading: Option<WholeState>,
}

pub(super) fn has_large_cubes(setup: &Setup) -> bool {
    setup.header().is_cubes() && setup.grid().size() > 16
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    recent.truncate(MEMORY - 1);
    recent.push_front(item);
}

/// One of `recent`, the newer the likelier.
pub(super) fn recall<'a, T>(recent: &'a VecDeque<T>, dice: &mut Dice<'_>) -> Option<&'a T> {
    let among = dice.index(recent.len().max(1)) + 1;
    recent.get(dice.index(among))
}

impl OpGenerator {
    pub(super) fn new(setup: Setup, style: Style, dice: &mut Dice<'_>) -> Self {
        let (origin, chunk) = (setup.header().origin, setup.header().chunk);
        let mut home = origin;
        if style.far && dice.one_in(6) {
            home.0[dice.pick(&[0, 2])] = style.landmark(chunk, dice);
        }
        if has_large_cubes(&setup) {
            // The middle of one face between two chunks, which are all that a log can afford to load.
            let (corner, across) = (setup.grid().origin(setup.grid().chunk_of(home)), dice.index(3));
            home = corner.plus([0, 1, 2].map(|axis| if axis == across { 0 } else { chunk / 2 }));
            home.0[1] = if across == 1 { home.0[1] } else { origin.0[1] };
        }
        let (mut abroad, axis) = (home, dice.index(3));
        abroad.0[axis] = match dice.under(4) {
            // These two are the same place to code that keeps too few bits of a chunk or of a cell.
            0 => home.0[axis].wrapping_add(style.power_of_two(chunk.into(), dice)),
            1 => home.0[axis].wrapping_sub(i64::from(chunk) << dice.pick(&[32, 16])),
            2 => !home.0[axis],
            _ => style.landmark(chunk, dice),
        };
        if style.declared.range.is_some_and(|range| abroad.0[axis].unsigned_abs() > range) {
            abroad.0[axis] = style.landmark(chunk, dice);
        }
        let (edits, boxes, tiles, changes, active) = Default::default();
        let (camera, meter) = (Camera::new(origin), Meter::new(&setup));
        let loading = style.declared.needs_load.then(|| WholeState::new(&setup, style.declared.clone()));
        Self {
            loading,
            setup,
            style,
            home,
            abroad,
            camera,
            edits,
            boxes,
            tiles,
            changes,
            unseen: 0,
            undrawn: 0,
            active,
            leaves: 0,
            radius_limit: 0.0,
            is_after_tool: false,
            spending: Spending::default(),
            meter,
        }
    }

    pub(super) fn chunk(&self) -> i64 {
        self.setup.grid().size()
    }

    /// Takes `op` as the log's next, whoever wrote it.
    pub(super) fn note(&mut self, op: &Op) {
        use Operand::*;
        self.meter.add(op);
        self.note_changes(op);
        self.spending.note(op);
        self.is_after_tool = matches!(op, Op::Tool(_));
        if let Some(state) = &mut self.loading
            && admit::op(op, &self.camera).is_ok()
        {
            state.follow(op, admit::bounds(op));
        }
        if *op == Op::Crash {
            self.camera = crate::log::Camera::new(self.setup.header().origin);
        }
        match op.operand() {
            _ if let Op::Tool(tool) = op => remember(&mut self.edits, (Option::None, tool.at.into())),
            Edit(edit)
                if let [at, _] = edit.form().ends()
                    && at.cell().is_some() =>
            {
                remember(&mut self.edits, (op.edit(), at))
            }
            Camera(camera) if camera.at.is_finite() => self.camera = *camera,
            Limits(limits) => self.radius_limit = limits.radius,
            Tile(tile) => remember(&mut self.tiles, tile.hex),
            Leaf(leaf) => {
                self.leaves += 1;
                self.boxes.retain(|(key, _)| *key != leaf.key);
                if let Some(bounds) = leaf.bounds().filter(Aabb::is_valid) {
                    remember(&mut self.boxes, (leaf.key.clone(), bounds));
                }
            }
            Edit(_) | Camera(_) | Base(_) | Region(_) | Sample(_) | Point(_) | Ray(_) | View(_)
            | Radii(_) | Box(_) | None => {}
        }
    }

    fn note_changes(&mut self, op: &Op) {
        let own = admit::bounds(op).filter(|cells| !cells.is_empty()).map(Change::of_bounds);
        let undone = op.field_op().and_then(|change| change.track(&mut self.active, |_| own)).flatten();
        #[expect(clippy::wildcard_enum_match_arm, reason = "the bounds say it")]
        let changes = match op.operand() {
            Operand::Leaf(leaf) => {
                let before = self.boxes.iter().find(|(key, _)| *key == leaf.key).map(|(_, bounds)| *bounds);
                [before, leaf.bounds().filter(Aabb::is_valid)].map(|bounds| bounds.map(Change::Box))
            }
            Operand::Tile(tile) => [Some(Change::Tile(tile.hex)), None],
            _ if matches!(op, Op::Clear | Op::Reopen | Op::Crash) => [self.changes.front().copied(), None],
            _ => [own, undone],
        };
        for change in changes.into_iter().flatten() {
            remember(&mut self.changes, change);
            self.unseen += 1;
            self.undrawn += 1;
        }
    }

    pub(super) fn has_view(&self) -> bool {
        self.meter.has_view()
    }

    pub(super) fn price(&self, op: &Op) -> f64 {
        self.meter.price(op)
    }

    /// Whether it is quick enough for any log.
    pub(super) fn can_afford(&self, op: &Op) -> bool {
        self.price(op) <= self.meter.meshing(10.0) + 1e5
    }

    /// Whether the engine can be sent it now. Under a view, redig cannot load for one that needs that.
    pub(super) fn can_send(&self, op: &Op) -> bool {
        let is_loaded = |state: &WholeState| {
            state.needed_by(op, admit::bounds(op)).into_iter().all(|cells| state.has_asked_for(cells))
        };
        !(self.is_after_tool && matches!(op, Op::Write(_)))
            && self.style.declared.lacks(op, &self.setup.hexes()).is_none()
            && self.loading.as_ref().filter(|state| state.view.is_some()).is_none_or(is_loaded)
    }

    /// An operation of any kind that is switched on.
    pub(super) fn any(&self, dice: &mut Dice<'_>) -> Op {
        self.op(dice.weighted(&self.style.kinds), dice)
    }

    /// A kind of edit that is switched on, if any is.
    pub(super) fn edit_kind(&self, dice: &mut Dice<'_>) -> Kind {
        let kinds = Vec::from_iter(self.style.kinds.iter().copied().filter(|(kind, _)| EDITS.contains(kind)));
        if kinds.is_empty() { Kind::Block } else { dice.weighted(&kinds) }
    }

    /// An operation of that kind. One that is not declared, or would take long to replay, is rolled again.
    pub(super) fn op(&self, kind: Kind, dice: &mut Dice<'_>) -> Op {
        let mut cheapest = (f64::INFINITY, Op::Settle);
        for _ in 0..32 {
            let op = self.roll(kind, dice);
            if !self.can_send(&op) {
                continue;
            }
            let price = self.meter.price(&op);
            // These have nothing to roll, or no cheaper way to matter.
            if self.can_afford(&op)
                || matches!(kind, Kind::Undo | Kind::Clear | Kind::Reopen | Kind::Crash | Kind::View)
            {
                return op;
            }
            if price < cheapest.0 {
                cheapest = (price, op);
            }
        }
        cheapest.1
    }

    fn roll(&self, kind: Kind, dice: &mut Dice<'_>) -> Op {
        match kind {
            Kind::Sphere | Kind::Box | Kind::Capsule | Kind::Block | Kind::Fill
                if let Some(op) = self.repeated(kind, dice) =>
            {
                op
            }
            Kind::Sphere => self.brush(dice, |_, radius, _| Shape::Sphere { radius }),
            Kind::Box => self.cuboid(dice),
            Kind::Capsule => self.capsule(dice),
            Kind::Block => self.block(dice),
            Kind::Fill => self.fill(dice),
            Kind::Base => Op::Base(self.samples(dice)),
            Kind::Write => Op::Write(self.samples(dice)),
            Kind::Limits => self.limits(dice).into(),
            Kind::Undo => Op::Undo,
            Kind::Clear => Op::Clear,
            Kind::Reopen => Op::Reopen,
            Kind::Mark => Op::Mark(self.region(dice)),
            Kind::Load => Op::Load(self.with_margin(self.region(dice))),
            Kind::Unload => Op::Unload(self.region(dice)),
            Kind::Camera => self.camera(dice).into(),
            Kind::Frame => self.frame(dice).into(),
            Kind::Settle => Op::Settle,
            Kind::Probe => Probe::new(self.cell(dice)).into(),
            Kind::Evaluate => Evaluate::new(self.point(dice)).into(),
            Kind::Ray => Op::Ray(self.ray(self.target(dice), dice)),
            Kind::HexRay => Op::HexRay(self.ray(self.hex_point(self.hex(dice), dice), dice)),
            Kind::Pick => self.pick(dice).into(),
            Kind::Leaf => self.leaf(dice).into(),
            Kind::Overlap => Op::Overlap(self.overlap(dice)),
            Kind::Cull => Op::Cull,
            Kind::Tile => self.tile(dice).into(),
            Kind::View => self.view(dice).into(),
            Kind::Save => Op::Save,
            Kind::Crash => Op::Crash,
            Kind::Tool => self.tool(dice).into(),
        }
    }
}
