//! What follows a burst. A cap shows when all that has passed it is asked for, stored or taken back.

use crate::{
    admit,
    generate::{change::Change, dice::Dice, run::Run},
    log::{Leaf, Op},
    space::{Aabb, Region},
};

/// What a burst has made.
struct Made {
    edits: usize,
    regions: Vec<Region>,
    leaves: Vec<Leaf>,
    /// Around all its regions, or else its last, if so much may be loaded.
    cells: Option<Region>,
}

impl Run<'_> {
    fn made_from(&self, first: usize) -> Made {
        let (ops, writer) = (&self.ops[first..], &*self.op_generator);
        let regions = Vec::from_iter(ops.iter().filter_map(admit::bounds).filter(|cells| !cells.is_empty()));
        let price = |cells: &Region| writer.price(&Op::Load(*cells));
        // Regions that lie apart, or across each other, have a hull that is mostly untouched.
        let most = 1.2 * regions.iter().map(price).sum::<f64>();
        let hull = regions.iter().copied().reduce(|all, one| all.hull(&one));
        let can_load = |cells: &Region| {
            admit::region(*cells).is_ok() && price(cells) <= most.min(2.0 * writer.most_price())
        };
        Made {
            edits: ops.iter().filter(|op| op.is_edit()).count(),
            leaves: ops
                .iter()
                .filter_map(|op| if let Op::Leaf(leaf) = op { Some(leaf.clone()) } else { None })
                .collect(),
            cells: hull.into_iter().chain(regions.last().copied()).find(can_load),
            regions,
        }
    }

    fn show(&mut self, made: &Made, dice: &mut Dice<'_>) {
        self.push(Op::Settle);
        let boxes = made.leaves.iter().filter_map(|leaf| leaf.bounds().filter(Aabb::is_valid));
        let cells = made.cells.map(|cells| Aabb::new(cells.min, cells.max.plus([1; 3])));
        if let Some(all) = boxes.chain(cells).reduce(|all, one| all.union(&one)) {
            self.survey(all, dice);
        }
        // A cap drops the first or the last.
        for cells in made.regions.first().into_iter().chain(made.regions.iter().skip(1).next_back()) {
            self.look(Change::of_bounds(*cells), true, dice);
        }
    }

    fn take_back(&mut self, made: &Made, dice: &mut Dice<'_>) {
        let undos = if dice.one_in(6) { vec![Op::Clear] } else { vec![Op::Undo; made.edits] };
        undos.into_iter().for_each(|op| self.push(op));
        let is_moved = dice.one_in(2);
        for leaf in made.leaves.iter().step_by(dice.pick(&[2, 1])) {
            let raised = |Aabb { min, max }| Aabb::new(min.plus([0, 5, 0]), max.plus([0, 5, 0]));
            self.push(Leaf::new(leaf.key.clone(), leaf.bounds().filter(|_| is_moved).map(raised)));
        }
    }

    /// Shows what the operations from `first` on have made, and may store it, or take it all back, and show that.
    pub(super) fn use_what_was_made(&mut self, first: usize, dice: &mut Dice<'_>) {
        let made = self.made_from(first);
        let stored = made.cells.filter(|_| dice.under(3) < if made.edits > 0 { 2 } else { 1 });
        if stored.is_none() || dice.one_in(2) {
            self.show(&made, dice);
        }
        if let Some(cells) = stored {
            if dice.one_in(4) && self.takes(&Op::Crash) {
                let load = Op::Load(self.op_generator.with_margin(cells));
                [Op::Save, Op::Crash, load].into_iter().for_each(|op| self.push(op));
                return self.show(&made, dice);
            }
            self.store(cells, dice);
            self.show(&made, dice);
        }
        if made.edits + made.leaves.len() > 0 && dice.one_in(2) {
            self.take_back(&made, dice);
            self.show(&made, dice);
            if made.edits > 0 && dice.one_in(2) {
                self.edit_at_a_limit(dice);
            }
        }
    }
}
