//! Makes each number its default, or else short and small.

use super::trial::{Draft, Trial};
use crate::{
    log::{Number, Op},
    space::{Cell, Coord, cast},
};

/// Says whether anything became simpler.
pub(super) fn run(trial: &mut Trial<'_>) -> bool {
    let (origin, mut changed) = (trial.draft.world.origin, false);
    for at in 0..trial.draft.ops.len() {
        changed |=
            simplify_numbers(trial, origin, |draft| draft.ops[at].clone(), |draft, op| draft.ops[at] = op);
    }
    changed
}

/// Simplifies the operation that `get` and `set` reach. Places go towards `origin`.
pub(super) fn simplify_numbers(
    trial: &mut Trial<'_>,
    origin: Cell,
    get: impl Fn(&Draft) -> Op,
    set: impl Fn(&mut Draft, Op),
) -> bool {
    let mut changed = false;
    for which in 0..get(&trial.draft).numbers().len() {
        while !trial.exhausted()
            && variants(&get(&trial.draft), which, origin)
                .into_iter()
                .any(|op| trial.simplify(|draft| set(draft, op)))
        {
            changed = true;
        }
    }
    changed
}

/// The operation with each simpler value of one of its numbers.
pub(super) fn variants(op: &Op, which: usize, origin: Cell) -> Vec<Op> {
    fn take<T>(values: Vec<T>, nth: usize, slot: &mut T) -> Option<()> {
        values.into_iter().nth(nth).map(|value| *slot = value)
    }
    let towards = |value: i64, zero: i64| {
        let offsets = simpler_integers(i128::from(value) - i128::from(zero));
        offsets.into_iter().filter_map(|offset| i64::try_from(offset + i128::from(zero)).ok()).collect()
    };
    let variant = |nth: usize| {
        let mut op = op.clone();
        match op.numbers().swap_remove(which) {
            Number::Coord(axis, value) => take(simpler_coords(*value, origin.0[axis]), nth, value),
            Number::Cell(axis, value) => take(towards(*value, origin.0[axis]), nth, value),
            Number::Hex(value) => take(towards(*value, 0), nth, value),
            Number::Real(value, plain) => take(simpler_reals(*value, plain), nth, value),
            Number::Count(value, plain) if *value == plain => None,
            Number::Count(value, plain) => {
                let smaller =
                    simpler_integers((*value).into()).into_iter().filter_map(|count| count.try_into().ok());
                take([plain].into_iter().chain(smaller).collect(), nth, value)
            }
        }?;
        Some(op)
    };
    (0..).map_while(variant).collect()
}

/// Those of `values` that rank below `current`, the lowest first.
fn below<T: Copy, R: Ord>(current: T, values: impl IntoIterator<Item = T>, rank: impl Fn(T) -> R) -> Vec<T> {
    let mut values: Vec<T> = values.into_iter().filter(|value| rank(*value) < rank(current)).collect();
    values.sort_by_key(|value| rank(*value));
    values.dedup_by_key(|value| rank(*value));
    values
}

pub(super) fn simpler_integers(value: i128) -> Vec<i128> {
    let (size, sign) = (value.abs(), value.signum());
    let bits = size.max(1).ilog2();
    let power_of_ten = 10_i128.pow(size.max(1).ilog10());
    let sizes =
        [1 << (bits / 2), 1 << (bits * 3 / 4), size / 2, 1 << bits, size / power_of_ten * power_of_ten];
    // Stepping by one from far out would never end.
    let step = (size <= 64).then_some(value - sign);
    let values = [0, 1, size].into_iter().chain(sizes.map(|size| size * sign)).chain(step);
    below(value, values, |value| (value.abs(), value < 0))
}

fn roundings(value: f64) -> impl Iterator<Item = f64> {
    let steps = [1.0, 2.0, 10.0, 100.0, 1e3, 1e6].map(|per| (value * per).round() / per + 0.0);
    steps.into_iter().chain([value.floor(), value.ceil()])
}

fn simpler_reals(value: f64, plain: f64) -> Vec<f64> {
    let one_digit = |value: f64| format!("{value:.0e}").parse().unwrap_or(value);
    let root = value.abs().sqrt().copysign(value);
    let others =
        [plain, 0.0, 1.0, -1.0, value.abs(), one_digit(value), one_digit(root), (value / 2.0).trunc()];
    let step = (value.abs() <= 16.0).then_some(value - value.signum());
    let rank = |value: f64| {
        let digits = format!("{:?}", value.abs()).trim_end_matches(".0").len();
        // Of two as short, the one nearer to 1 in magnitude. Zero is nearest of all.
        let scale = if value == 0.0 { 0 } else { 1 + value.abs().to_bits().abs_diff(1.0_f64.to_bits()) };
        (value.to_bits() != plain.to_bits(), !value.is_finite(), digits, scale, value.is_sign_negative())
    };
    below(value, others.into_iter().chain(roundings(value)).chain(step), rank)
}

fn simpler_coords(value: Coord, origin: i64) -> Vec<Coord> {
    let zero = Coord::from(origin);
    let Some(offset) = value.fixed().zip(zero.fixed()).map(|(value, zero)| value - zero) else {
        return vec![zero];
    };
    let (cells, fraction) = (offset >> Coord::FRACTION_BITS, value.fraction());
    let at = |cells: i128, fraction: f64| {
        zero.plus(Coord::from_fixed(cells << Coord::FRACTION_BITS)).plus(fraction)
    };
    let nearer = simpler_integers(cells).into_iter().map(|cells| at(cells, fraction));
    let rounder = roundings(fraction).map(|fraction| at(cells, fraction));
    below(value, [zero].into_iter().chain(nearer).chain(rounder), |value| {
        let offset = cast::round(value.minus(zero) * 1024.0);
        (Coord::from(value.fraction()).to_string().len(), offset.unsigned_abs(), offset < 0)
    })
}
