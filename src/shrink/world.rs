//! Brings the world nearer to the default one, which needs no line, and the log nearer to its origin.

use super::{
    numbers::{simpler_integers, simplify_numbers},
    trial::{Draft, Trial},
};
use crate::{
    log::{Header, Number, Op},
    space::{Cell, Coord, cast},
};

fn shift(draft: &mut Draft, by: [i128; 3]) {
    draft.ops.iter_mut().for_each(|op| *op = op.shifted(by));
}

/// Moves the origin, and the log with it.
fn move_origin(draft: &mut Draft, to: Cell) {
    shift(draft, to.minus(draft.world.origin));
    draft.world.origin = to;
}

/// Gives chunks their default size, and keeps each place as far from its nearest border.
fn regrid(draft: &mut Draft) {
    let [old, new] = [draft.world.chunk, Header::default().chunk].map(i128::from);
    for number in draft.ops.iter_mut().flat_map(Op::numbers) {
        let Some(cell) = number.place().and_then(|(_, place)| place.cell()) else { continue };
        number.shift([(i128::from(cell) + old / 2).div_euclid(old) * (new - old); 3]);
    }
    draft.world.chunk = Header::default().chunk;
}

/// Says whether anything became simpler.
pub(super) fn run(trial: &mut Trial<'_>) -> bool {
    let (before, plain) = (trial.draft.world.clone(), Header::default());
    let resets: [fn(&mut Header, Header); 9] = [
        |world, plain| *world = plain,
        |world, plain| *world = plain.origin(world.origin).chunk(world.chunk),
        |world, plain| *world = Header { surface: world.surface, materials: world.materials.take(), ..plain },
        |world, plain| world.origin = plain.origin,
        |world, plain| world.chunk = plain.chunk,
        |world, plain| (world.terrain, world.seed) = (plain.terrain, plain.seed),
        |world, plain| world.autoload = plain.autoload,
        |world, plain| world.hex = plain.hex,
        |world, plain| world.meta = plain.meta,
    ];
    let moved = !trial.is_anchored() && (bring_origin_home(trial) | bring_log_home(trial));
    for reset in resets {
        let mut world = trial.draft.world.clone();
        reset(&mut world, plain.clone());
        let _ = world != trial.draft.world && trial.simplify(|draft| draft.world = world);
    }
    let _ = trial.draft.world.chunk != plain.chunk && !trial.is_anchored() && trial.simplify(regrid);
    let set = |draft: &mut Draft, op: Op| {
        if let Op::World(world) = op {
            draft.world = *world
        }
    };
    simplify_numbers(trial, Cell::default(), |draft| draft.world.clone().into(), set);
    moved || trial.draft.world != before
}

fn bring_origin_home(trial: &mut Trial<'_>) -> bool {
    let (before, size) = (trial.draft.world.origin, i64::from(trial.draft.world.chunk));
    // By whole chunks, every border stays where it was in the log.
    for to in [Cell::default(), Cell(before.0.map(|axis| axis.rem_euclid(size)))] {
        let nearer = (0..3).any(|axis| to.0[axis] < trial.draft.world.origin.0[axis].saturating_abs());
        let _ =
            nearer && trial.draft.world.origin == before && trial.simplify(|draft| move_origin(draft, to));
    }
    for axis in 0..3 {
        simpler_integers(trial.draft.world.origin.0[axis].into()).into_iter().any(|value| {
            let mut to = trial.draft.world.origin;
            to.0[axis] = cast::saturate(value);
            trial.simplify(|draft| move_origin(draft, to))
        });
    }
    trial.draft.world.origin != before
}

/// Moves the log alone, by whole chunks.
fn bring_log_home(trial: &mut Trial<'_>) -> bool {
    let mut moved = false;
    for axis in 0..3 {
        let origin = Coord::from(trial.draft.world.origin.0[axis]);
        let size = i128::from(trial.draft.world.chunk);
        let along = |number: &Number<'_>| {
            let (_, place) = number.place().filter(|(own, _)| *own == axis)?;
            Some((place.fixed()? - origin.fixed()?) >> Coord::FRACTION_BITS)
        };
        let mut ops = trial.draft.ops.clone();
        let mut offsets: Vec<i128> =
            ops.iter_mut().flat_map(Op::numbers).filter_map(|number| along(&number)).collect();
        offsets.sort_unstable();
        let Some(middle) = offsets.get(offsets.len() / 2) else { continue };
        let mut by = [0; 3];
        by[axis] = -(middle / size * size);
        moved |= by[axis] != 0 && trial.simplify(|draft| shift(draft, by));
    }
    moved
}
