//! `translation`: the log, moved by whole chunks with its origin, gives the same result at every call of a
//! stage. It is moved to two opposite corners of the world, and to where f32, i32 chunks and f64 run out.
//!
//! It does not move the log along an axis on which any coordinate would stop being legal or declared, nor does it move
//! operations that are refused for their own numbers.
//!
//! Catches `diff-positions-f32`, `mark-chunk-32-bits` and `drain-float-distance`, in logs that never leave
//! the origin.

use crate::check::{prelude::*, run::second_run};

#[derive(Default)]
pub(crate) struct Translation {}

/// How far, in cells, the log may move down and up each axis, and the range that the engine declares.
struct Room([(i128, i128); 3], Option<u64>);

impl Room {
    fn keep_legal(&mut self, axis: usize, cell: Option<i64>) {
        let (lowest, highest) = (i128::from(i64::MIN + Cell::MARGIN), i128::from(i64::MAX - Cell::MARGIN));
        // A tile, or a place between two cells, may lie a little further than the cell that is held.
        let range = self.1.map_or(i128::MAX, |range| i128::from(range) - 2);
        let (lowest, highest) = (lowest.max(-range), highest.min(range));
        let (down, up) = cell
            .map(i128::from)
            .filter(|cell| (lowest..=highest).contains(cell))
            .map_or((0, 0), |cell| (lowest - cell, highest - cell));
        self.0[axis] = (self.0[axis].0.max(down), self.0[axis].1.min(up));
    }

    fn hold(&mut self, point: Position) {
        (0..3).for_each(|axis| self.keep_legal(axis, point.0[axis].cell()));
    }
}

/// A side of an `overlap` box that lies past everything, wherever the log is.
fn unbounded(side: Coord) -> bool {
    side.cell().is_none_or(|cell| cell == i64::MIN || cell == i64::MAX)
}

/// Which steps move, and how far they can.
fn survey(setup: &Setup, steps: &[LoggedOp], range: Option<u64>) -> (Vec<bool>, Room) {
    let mut room = Room([(i128::MIN, i128::MAX); 3], range);
    room.hold(setup.header().origin.into());
    let moves = steps.iter().map(|LoggedOp { op, bounds, .. }| {
        use Operand::*;
        let Ok(bounds) = *bounds else { return false };
        match op.operand() {
            Edit(_) | Base(_) | Region(_) | Sample(_) | Point(_) | Ray(_) | Camera(_) => {
                let Some(bounds) = bounds else { return false };
                [bounds.min, bounds.max].into_iter().for_each(|corner| room.hold(corner.into()))
            }
            Leaf(leaf) if leaf.bounds().is_some_and(|bounds| bounds.is_valid()) => {
                leaf.min.into_iter().chain(leaf.max).for_each(|corner| room.hold(corner))
            }
            Box(bounds) => {
                let sides =
                    [bounds.min, bounds.max].into_iter().flat_map(|corner| corner.0.into_iter().enumerate());
                for (axis, side) in sides.filter(|(_, side)| !unbounded(*side)) {
                    room.keep_legal(axis, side.cell());
                }
            }
            Tile(tile) if range.is_some() => {
                if let Some(centre) = setup.hexes().centre(tile.hex) {
                    room.hold(centre.plus([0.0, tile.height, 0.0]));
                }
            }
            Tile(tile) if tile.height.abs() > 1e18 => room.keep_legal(1, Option::None),
            // A view starts at a camera, which is held where it is set.
            View(_) | Leaf(_) | Tile(_) | Limits(_) | None => return false,
        }
        true
    });
    (moves.collect(), room)
}

fn moved(op: &Op, shift: [i128; 3]) -> Op {
    let (is_query_box, mut op) = (matches!(op, Op::Overlap(_)), op.clone());
    let stays = |number: &Number<'_>| is_query_box && number.place().is_some_and(|(_, side)| unbounded(side));
    op.numbers().into_iter().filter(|number| !stays(number)).for_each(|number| number.shift(shift));
    op
}

impl Check for Translation {
    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let (header, steps, size) = (cx.setup.header(), &cx.mirror.steps, i128::from(cx.setup.grid().size()));
        let (moves, Room(room, _)) = survey(cx.setup, steps, cx.engine.declaration().range);
        if room.contains(&(0, 0)) && room != [(0, 0); 3] {
            cx.out.sampled("the log cannot move along every axis");
        }
        let (top, bottom) = (i128::MAX, i128::MIN);
        let mut done = vec![[0; 3]];
        for wish in
            [[(1 << 24) + 64, -(size << 32) - 64, (1 << 53) + 64], [top, bottom, top], [bottom, top, bottom]]
        {
            let shift = [0, 1, 2].map(|axis| wish[axis].clamp(room[axis].0, room[axis].1) / size * size);
            if done.contains(&shift) || cx.rerun.is_over(!cx.out.violations.is_empty()) {
                continue;
            }
            done.push(shift);
            let setup =
                Setup::new(header.clone().origin(header.origin.plus(shift))).expect("any origin is possible");
            let log = || {
                steps.iter().zip(&moves).map(|(step, moves)| {
                    (step.at.line, if *moves { moved(&step.op, shift) } else { step.op.clone() })
                })
            };
            let codes = [Code::TranslationResult, Code::TranslationDigests];
            second_run::compare(cx, &setup, &log, codes, &format!("when the log is moved by {shift:?}"))?;
        }
        Ok(())
    }
}
