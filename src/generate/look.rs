//! Queries at the places that a log has changed. A wrong change shows only to a query that meets it.

use super::{Kind, change::Change, dice::Dice, edits::opposite, op_generator::recall, run::Run};
use crate::{
    admit,
    log::{Camera, Evaluate, Limits, Op, Pick, Probe, Ray, Target},
    space::{Aabb, Cell, Position, Region},
};

/// The middle of a region, or on each axis an end or anywhere.
fn cell_in(cells: Region, dice: &mut Dice<'_>) -> Cell {
    let is_middle = dice.one_in(2);
    Cell([0, 1, 2].map(|axis| {
        let (low, high) = (cells.min.0[axis], cells.max.0[axis]);
        let anywhere = dice.between(low, high);
        if is_middle { low.midpoint(high) } else { dice.pick(&[anywhere, low, high]) }
    }))
}

/// From a cell beside `cell`, most often above it, into `cell` and often close by an edge.
fn short_ray(cell: Cell, dice: &mut Dice<'_>) -> Ray {
    let beside = [dice.between(-1, 1), dice.pick(&[1, 1, 1, 0, -1]), dice.between(-1, 1)];
    let from = beside.map(|axis| axis as f64 + dice.between(1, 31) as f64 / 32.0);
    let to = dice.each(
        |dice| if dice.one_in(3) { dice.between(1, 31) } else { dice.pick(&[31, 31, 1]) } as f64 / 32.0,
    );
    let dir = if from == to { [0.0, -1.0, 0.0] } else { [0, 1, 2].map(|axis| to[axis] - from[axis]) };
    Ray::new(Position::from(cell).plus(from), dir).max(16.0)
}

impl Run<'_> {
    /// One query of those that the log looks with, if any can see that change.
    pub(super) fn look(&mut self, change: Change, is_drawn: bool, dice: &mut Dice<'_>) {
        let writer = &*self.op_generator;
        let mut kinds = writer.style.looks.clone();
        kinds.retain(|(kind, _)| change.seen_by(is_drawn).contains(kind));
        if kinds.is_empty() {
            return;
        }
        let point = match change {
            Change::Cells(cells) => Position::from(cell_in(cells, dice))
                .plus(dice.each(|dice| dice.pick(&[0.5, 0.5, 0.0, 0.9375]))),
            Change::Box(bounds) => {
                Position([0, 1, 2].map(|axis| dice.pick(&[bounds.min, bounds.max]).0[axis]))
            }
            Change::Tile(hex) => writer.hex_point(hex, dice),
        };
        let Some(cell) = point.cell() else { return };
        let ray = writer.ray(point, dice);
        let camera = Camera::new(ray.from).look(ray.dir);
        let target = if matches!(change, Change::Tile(_)) { Target::Hex } else { Target::Terrain };
        #[expect(clippy::wildcard_enum_match_arm, reason = "a ray can stand in for any")]
        let ops: Vec<Op> = match dice.weighted(&kinds) {
            Kind::Probe => vec![Probe::new(cell).into()],
            Kind::Evaluate => vec![Evaluate::new(point).into()],
            Kind::Overlap => vec![Op::Overlap(Aabb::new(point, point).grown(dice.pick(&[0.0, 1.0, 4.0])))],
            Kind::HexRay => vec![Op::HexRay(ray)],
            // Under a view, a camera loads and unloads.
            Kind::Cull if !writer.has_view() => vec![camera.into(), Op::Cull],
            Kind::Pick if !writer.has_view() => {
                vec![camera.into(), Pick::new(camera.size.map(|side| side / 2.0)).target(target).into()]
            }
            _ => vec![if dice.one_in(3) { ray } else { short_ray(cell, dice) }.into()],
        };
        if ops.iter().all(|op| self.takes(op) && self.op_generator.can_afford(op)) {
            ops.into_iter().for_each(|op| self.push(op));
        }
    }

    /// Now and then looks at what the last operation changed, or after a `settle` at what has been drawn.
    pub(super) fn look_after(&mut self, dice: &mut Dice<'_>) {
        if let Some(Op::Limits(_)) = self.ops.last() {
            // Only an edit shows what they have changed.
            for _ in 0..2 {
                self.edit(dice);
            }
        } else if matches!(self.ops.last(), Some(Op::Undo | Op::Clear | Op::Reopen)) && dice.one_in(2) {
            self.edit_at_a_limit(dice);
        }
        let is_drawn = self.ops.last() == Some(&Op::Settle);
        let writer = &mut *self.op_generator;
        let unseen = std::mem::take(&mut writer.unseen);
        let count = if is_drawn { std::mem::take(&mut writer.undrawn) } else { unseen };
        let odds = writer.style.look_odds;
        let changes =
            Vec::from_iter(writer.changes.iter().copied().take(count.min(3)).filter(|_| dice.one_in(odds)));
        changes.into_iter().for_each(|change| self.look(change, is_drawn, dice));
    }

    /// The same queries before and after a change, which a cache answers the second time.
    pub(super) fn look_twice(&mut self, dice: &mut Dice<'_>) {
        let cell = self.edit(dice);
        let again = self.ops.last().and_then(Op::edit).map(opposite);
        self.push(Op::Load(self.chunk(cell)));
        self.push(Op::Settle);
        let first = self.ops.len();
        for _ in 0..3 {
            self.look(Change::Cells(cell.into()), true, dice);
        }
        let queries = self.ops[first..].to_vec();
        let stores = |(kind, _): &(Kind, u64)| matches!(kind, Kind::Reopen | Kind::Unload);
        if self.op_generator.style.kinds.iter().any(stores) && !dice.one_in(4) {
            self.store(cell.into(), dice);
        }
        self.push(again.filter(|_| !dice.one_in(3)).map_or(Op::Undo, Op::from));
        self.push(Op::Settle);
        queries.into_iter().for_each(|op| self.push(op));
        if dice.one_in(2) {
            self.edit_at_a_limit(dice);
        }
    }

    /// Looks at what has been spent: sets a limit that the next edit just meets or just passes,
    /// makes that edit, and puts the old limits back.
    pub(super) fn edit_at_a_limit(&mut self, dice: &mut Dice<'_>) {
        let writer = &*self.op_generator;
        let edit = writer.op(writer.edit_kind(dice), dice);
        let Some(form) = edit.form().filter(|form| admit::edit(form).is_ok()) else { return };
        // After a crash, a whole engine may have spent anything.
        if writer.style.streams || !writer.style.allowed.contains(&Kind::Limits) {
            return;
        }
        let mut after = writer.spending.budget;
        after.spend(&form);
        let (spent, is_over) = (after.spent(), dice.one_in(3));
        let limits = if dice.one_in(3) {
            Limits::default().edits(spent.edits - u64::from(is_over))
        } else {
            Limits::default()
                .volume((spent.volume * 64.0 + if is_over { -1.0 } else { 2.0 }).floor().max(1.0) / 64.0)
        };
        [limits.into(), edit, after.limits.into()].into_iter().for_each(|op: Op| self.push(op));
    }

    /// Settles, and looks at some of the latest changes.
    pub(super) fn inspect(&mut self, dice: &mut Dice<'_>) {
        if self.op_generator.style.looks.is_empty() || self.op_generator.changes.is_empty() {
            return;
        }
        self.push(Op::Settle);
        for _ in 0..6 {
            if let Some(change) = recall(&self.op_generator.changes, dice).copied() {
                self.look(change, true, dice);
            }
        }
    }

    /// Asks for all that lies within a box, in as few queries as can hold it.
    pub(super) fn survey(&mut self, bounds: Aabb, dice: &mut Dice<'_>) {
        self.push(Op::Overlap(bounds.grown(1.0)));
        let span = bounds.max.minus(bounds.min);
        let reach = span.into_iter().fold(8.0, f64::max);
        if reach <= 1e5 && !self.op_generator.has_view() && self.takes(&Op::Cull) {
            let eye = bounds.min.plus([span[0] / 2.0, span[1] + reach, span[2] / 2.0]);
            self.push(Camera { far: 4.0 * reach, ..Camera::new(eye).look([0.0, -1.0, 0.0]) });
            self.push(Op::Cull);
        }
        // Along the diagonal, which meets most of a row.
        if reach <= 1e5 && span != [0.0; 3] && dice.one_in(2) {
            let (from, sign) = dice.pick(&[(bounds.min, 1.0), (bounds.max, -1.0)]);
            self.push(Ray::new(from, span.map(|side| sign * side)).max(2.0 * reach));
        }
    }
}
