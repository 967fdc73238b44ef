//! Bursts of many operations, or many chunks.

use crate::{
    admit,
    generate::{crowd::Crowd, dice::Dice, edits::opposite, kinds::EDITS, run::Run},
    log::{Block, Frame, Kind, Op, Terrain},
    space::{Region, cast},
};

impl Run<'_> {
    pub(super) fn many_edits(&mut self, dice: &mut Dice<'_>) {
        let (own, size) = (self.home_chunk(), self.op_generator.chunk());
        let kind = self.allowed(&EDITS[..1], dice).filter(|_| dice.one_in(2)).or(self.allowed(&EDITS, dice));
        let Some(first) = kind.and_then(|kind| self.sound(kind, own.min, dice)) else { return };
        let writer = &*self.op_generator;
        let (layout, between) = (dice.under(4), dice.pick(&[None, None, None, Some(0), Some(1)]));
        let is_spread = layout == 0;
        // Work that is done after each edit is also checked after each.
        let meshing = writer.meter.meshing(if between.is_some() { 3.0 } else { f64::from(is_spread) });
        let price = admit::bounds(&first).map_or(0.0, |cells| cells.volume() as f64) + meshing;
        let count = if is_spread {
            writer.priced_count(|count| price * count as f64, dice)
        } else {
            writer.op_count(price, dice)
        };
        // How many places there are along x, z and y, and how far apart.
        let (side, step) = match layout {
            0 => (count.isqrt() + 1, size),
            1 => (1, 1),
            _ if size >= 8 && dice.one_in(2) => (size / 2, 2),
            _ => (size, 1),
        };
        let (world, materials) = (writer.setup.header(), writer.material_names());
        let ground = (world.terrain != Terrain::Empty)
            .then(|| world.origin.0[1].saturating_add(cast::truncate(world.height.ceil())));
        let takes_back = !dice.one_in(3);
        for at in 0..count {
            let offset = [at % side, at / side / side % side, at / side % side].map(|steps| steps * step);
            let is_odd_pass = at / (side * side * side) % 2 == 1;
            let mut op = first.shifted(offset.map(i128::from));
            if let Op::Block(block) = &op {
                let is_air = ground.is_none_or(|ground| block.cell.0[1] >= ground);
                op = Block::new(block.cell, is_air != is_odd_pass).into();
            } else if let Some(edit) = op.edit().filter(|_| is_odd_pass && takes_back) {
                op = opposite(edit).into();
            }
            if let Some(mut edit) = op.edit().filter(|edit| edit.sets_material() && !materials.is_empty()) {
                *edit.material_mut() = Some(materials[cast::index(at.unsigned_abs()) % materials.len()]);
                op = edit.into();
            }
            self.push(op);
            match between {
                Some(0) => self.push(Op::Settle),
                Some(delay) => self.push(Frame::default().delay(delay)),
                None => {}
            }
        }
    }

    pub(super) fn many_chunks(&mut self, dice: &mut Dice<'_>) {
        let (own, size, axis) = (self.home_chunk(), self.op_generator.chunk(), dice.pick(&[0, 2]));
        let (writer, is_row) = (&*self.op_generator, dice.one_in(4));
        let cells = |count: i64| {
            let across = if is_row { 1 } else { 1 << (count.ilog2() / 2) };
            let mut chunks = [across, 1, across];
            chunks[axis] = (count + across - 1) / across;
            let min = own.min.plus(chunks.map(|chunks| -(chunks / 2) * size));
            Region::new(min, min.plus(chunks.map(|chunks| chunks * size - 1)))
        };
        let load = |count: i64| Op::Load(writer.with_margin(cells(count)));
        let count = writer.priced_count(|count| writer.price(&load(count)), dice);
        let (cells, load) = (cells(count), load(count));
        let is_empty = writer.setup.header().terrain == Terrain::Empty;
        self.push(load);
        if is_empty || dice.one_in(3) {
            if dice.one_in(2) {
                self.push(Op::Settle);
            }
            // One edit that changes every one of them.
            let mut floor = cells;
            floor.max.0[1] = floor.min.0[1].saturating_add(1);
            floor.min.0[1] = floor.max.0[1];
            self.make_solid(floor);
        }
        if dice.one_in(2) {
            let camera = self.op_generator.camera(dice);
            self.push(camera);
        }
        for _ in 0..dice.under(3) {
            let (chunks, upload) =
                (dice.pick(&[u64::MAX, count.unsigned_abs(), 8]), dice.pick(&[u64::MAX, 0]));
            self.push(Frame::default().chunks(chunks).delay(dice.pick(&[1, 2, 0])).upload(upload));
        }
    }

    pub(super) fn many_leaves(&mut self, dice: &mut Dice<'_>) {
        let (crowd, first) = (Crowd::roll(dice), self.op_generator.leaves);
        for _ in 0..self.op_generator.op_count(1.0, dice) {
            let leaf = self.op_generator.crowd_leaf(crowd, first, dice);
            self.push(leaf.unwrap_or_else(|| self.op_generator.leaf(dice)));
        }
    }

    pub(super) fn many_repeats(&mut self, dice: &mut Dice<'_>) {
        let writer = &*self.op_generator;
        let kinds = Vec::from_iter((0..=dice.under(3)).map(|_| dice.weighted(&writer.style.kinds)));
        // An operation that is free may still have a chunk meshed again.
        let price: f64 = kinds.iter().map(|kind| writer.price(&writer.op(*kind, dice)).max(2000.0)).sum();
        // A real engine may start its whole process again for each of these.
        let restarts = kinds.iter().any(|kind| matches!(kind, Kind::Reopen | Kind::Crash));
        let most = if restarts { (1 << writer.style.most_doublings) + 1 } else { i64::MAX };
        let count = writer.op_count(price, dice).min(most);
        let mut allowance = 4.0 * price * count as f64;
        for kind in kinds.iter().cycle().take(kinds.len() * cast::index(count.unsigned_abs())) {
            let op = self.op_generator.op(*kind, dice);
            allowance -= self.op_generator.price(&op);
            if allowance < 0.0 {
                return;
            }
            self.push(op);
        }
    }
}
