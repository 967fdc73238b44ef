//! Puts a plainer operation in place of each. Every change is a step down, so none can be undone by another.

use itertools::Itertools;

use super::trial::Trial;
use crate::{
    log::{Base, Block, Capsule, Cuboid, Depth, Key, Leaf, Mode, Op, Ray, Sphere, Target},
    space::{Cell, Position, Region},
};

/// Says whether anything became simpler.
pub(super) fn run(trial: &mut Trial<'_>) -> bool {
    let mut changed = !trial.is_anchored() && renumber_keys(trial);
    for at in 0..trial.draft.ops.len() {
        while !trial.exhausted()
            && plainer(&trial.draft.ops[at]).into_iter().any(|op| trial.simplify(|draft| draft.ops[at] = op))
        {
            changed = true;
        }
    }
    changed
}

/// Keys become 0, 1, 2 and so on, in the order of their first use.
fn renumber_keys(trial: &mut Trial<'_>) -> bool {
    let key = |op: &Op| if let Op::Leaf(leaf) = op { Some(leaf.key.clone()) } else { None };
    let keys: Vec<Key> = trial.draft.ops.iter().filter_map(key).unique().collect();
    let renamed = |key: &Key| Key::Number(keys.iter().take_while(|other| *other != key).count() as i128);
    !trial.exhausted()
        && keys.iter().any(|key| *key != renamed(key))
        && trial.simplify(|draft| {
            for op in &mut draft.ops {
                if let Op::Leaf(leaf) = op {
                    leaf.key = renamed(&leaf.key);
                }
            }
        })
}

/// The plainest first.
fn plainer(op: &Op) -> Vec<Op> {
    let mut all: Vec<Op> = Vec::new();
    let mut edited = |change: &dyn Fn(&mut Op)| {
        let mut changed = op.clone();
        change(&mut changed);
        // By their debug form, since an operation that holds NaN is not equal to itself.
        all.extend((format!("{changed:?}") != format!("{op:?}")).then_some(changed));
    };
    if let Some(cell) =
        op.place().and_then(Position::cell).filter(|_| op.edit().is_some() || matches!(op, Op::Base(_)))
    {
        edited(&|op| *op = Op::Load(cell.into()));
        for solid in [true, false].into_iter().filter(|_| !matches!(op, Op::Block(_))) {
            edited(&|op| *op = Block::new(cell, solid).into());
        }
    }
    edited(&|op| match *op {
        Op::Box(Cuboid { at, half: [radius, ..], strength, falloff, mode })
        | Op::Capsule(Capsule { at, radius, strength, falloff, mode, .. }) => {
            *op = Sphere { at, radius, strength, falloff, mode }.into()
        }
        Op::Frame(_) => *op = Op::Settle,
        Op::Leaf(ref leaf) => *op = Leaf::new(leaf.key.clone(), None).into(),
        _ => {}
    });
    edited(&|op| match op {
        Op::Sphere(Sphere { mode, .. })
        | Op::Box(Cuboid { mode, .. })
        | Op::Capsule(Capsule { mode, .. }) => *mode = Mode::Add,
        Op::Camera(camera) => camera.depth = Depth::default(),
        Op::Pick(pick) => pick.target = Target::default(),
        Op::Tile(tile) => tile.plant = None,
        Op::Ray(ray) | Op::HexRay(ray) => *ray = with_unit_axis(*ray),
        _ => {}
    });
    edited(&|op| {
        if let Op::Tile(tile) = op {
            tile.label.clear();
        }
    });
    if let Op::Base(base) = op {
        all.extend(smaller_bases(base).into_iter().map(Op::from));
    }
    all
}

/// Only a direction that is absurdly long or short is scaled, so that this never undoes a rounding.
fn with_unit_axis(ray: Ray) -> Ray {
    let longest = ray.dir.into_iter().map(f64::abs).fold(0.0, f64::max);
    let absurd = longest > 0.0 && longest.is_finite() && !(1e-3..1e3).contains(&longest);
    if absurd { Ray { dir: ray.dir.map(|axis| axis / longest), ..ray } } else { ray }
}

/// With half or one of its layers cut from each side, and with rounder densities.
fn smaller_bases(base: &Base) -> Vec<Base> {
    let whole = Region::new([1; 3], base.size);
    if whole.volume() != base.density.len() as u128 || !base.min.in_world() {
        return Vec::from_iter((!base.density.is_empty()).then(|| Base { density: Vec::new(), ..*base }));
    }
    let cuts =
        (0..3).filter(|axis| base.size[*axis] > 1).flat_map(|axis| [(axis, base.size[axis] / 2), (axis, 1)]);
    let parts = cuts.dedup().cartesian_product([true, false]).map(|((axis, cut), from_top)| {
        let mut part = whole;
        if from_top {
            part.max.0[axis] -= cut
        } else {
            part.min.0[axis] += cut
        }
        let min = Cell([0, 1, 2].map(|axis| base.min.0[axis].saturating_add(part.min.0[axis] - 1)));
        let size = [0, 1, 2].map(|axis| part.max.0[axis] - part.min.0[axis] + 1);
        Base::new(min, size, part.cells().map(|cell| base.density[whole.index(cell)]).collect())
    });
    let roundings: [fn(f64) -> f64; 2] =
        [|value| f64::from(i8::from(value > 0.0) - i8::from(value < 0.0)), f64::round];
    let rounded =
        roundings.map(|round| Base { density: base.density.iter().copied().map(round).collect(), ..*base });
    let differs = |other: &Base| other.density.iter().zip(&base.density).any(|(a, b)| a.total_cmp(b).is_ne());
    parts.chain(rounded.into_iter().filter(differs)).collect()
}
