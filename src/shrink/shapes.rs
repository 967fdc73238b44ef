//! Puts a plainer operation in place of each. Every change is a step down, so none can be undone by another.

use itertools::Itertools;

use super::trial::Trial;
use crate::{
    log::{self, Base, Block, Brush, Depth, Edit, Effect, Form, Key, Mode, Op, Operand, Pick, Ray, Shape},
    space::{Cell, Region},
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
pub(super) fn plainer(op: &Op) -> Vec<Op> {
    use Operand::*;
    let in_its_place = |cell: Cell| {
        let material = op.edit().filter(log::Edit::sets_material).and_then(log::Edit::material);
        [
            Op::Load(cell.into()),
            Block { material, ..Block::new(cell, true) }.into(),
            Block::new(cell, false).into(),
        ]
    };
    let mut all: Vec<Op> = match op.operand() {
        _ if let Op::Tool(tool) = op => in_its_place(tool.at).into(),
        Edit(edit) => match edit.form() {
            Form::Brush(brush) => {
                brush.at.cell().into_iter().flat_map(in_its_place).chain(plainer_brushes(brush)).collect()
            }
            Form::Blocks { cells, .. } if matches!(op, Op::Block(_)) => vec![Op::Load(cells)],
            Form::Blocks { cells, .. } => [cells.min, cells.max].into_iter().flat_map(in_its_place).collect(),
            Form::Write(samples) => in_its_place(samples.min)
                .into_iter()
                .chain(smaller_bases(samples).into_iter().map(Op::Write))
                .collect(),
        },
        Base(base) => {
            in_its_place(base.min).into_iter().chain(smaller_bases(base).into_iter().map(Op::Base)).collect()
        }
        Leaf(leaf) => vec![log::Leaf::new(leaf.key.clone(), Option::None).into()],
        Camera(camera) => vec![camera.depth(Depth::default()).into()],
        View(pixel) => Vec::from_iter(pixel.map(|pixel| Pick::new(pixel).into())),
        Tile(tile) => {
            vec![log::Tile { plant: Option::None, ..tile.clone() }.into(), tile.clone().label("").into()]
        }
        Ray(ray) if matches!(op, Op::HexRay(_)) => vec![Op::HexRay(with_unit_axis(*ray))],
        Ray(ray) => vec![Op::Ray(with_unit_axis(*ray))],
        None if matches!(op, Op::Frame(_)) => vec![Op::Settle],
        Limits(_) | Region(_) | Sample(_) | Point(_) | Box(_) | Radii(_) | None => Vec::new(),
    };
    // By their debug form, since an operation that holds NaN is not equal to itself.
    all.retain(|other| format!("{other:?}") != format!("{op:?}"));
    all
}

fn plainer_brushes(brush: Brush) -> [Op; 2] {
    let sphere = Brush { shape: Shape::Sphere { radius: brush.half()[0] }, ..brush };
    let adding = Brush { effect: Effect { mode: Mode::Add, ..brush.effect }, material: None, ..brush };
    [sphere, adding].map(|brush| Edit::from(brush).into())
}

/// Only a direction that is absurdly long or short is scaled, so that this never undoes a rounding.
fn with_unit_axis(ray: Ray) -> Ray {
    let longest = ray.dir.into_iter().map(f64::abs).fold(0.0, f64::max);
    let absurd = longest > 0.0 && longest.is_finite() && !(1e-3..1e3).contains(&longest);
    if absurd { Ray { dir: ray.dir.map(|axis| axis / longest), ..ray } } else { ray }
}

/// With half or one of its layers cut from each side, without materials, and with rounder densities.
fn smaller_bases(base: &Base) -> Vec<Base> {
    let whole = Region::new([1; 3], base.size);
    if whole.volume() != base.density.len() as u128 || !base.min.in_world() {
        return Vec::from_iter(
            (!base.density.is_empty()).then(|| Base::new(base.min, base.size, Vec::new())),
        );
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
        let min = base.min.plus(part.min.minus(whole.min));
        let size = [0, 1, 2].map(|axis| part.max.0[axis] - part.min.0[axis] + 1);
        let places = || part.cells().map(|cell| whole.index(cell));
        let material = base.material.as_ref().map(|list| places().filter_map(|at| list.get(at)).collect());
        Base { material, ..Base::new(min, size, places().map(|at| base.density[at]).collect()) }
    });
    let roundings: [fn(f64) -> f64; 2] =
        [|value| f64::from(i8::from(value > 0.0) - i8::from(value < 0.0)), f64::round];
    let rounded = roundings
        .map(|round| Base { density: base.density.iter().copied().map(round).collect(), ..base.clone() });
    let differs = |other: &Base| other.density.iter().zip(&base.density).any(|(a, b)| a.total_cmp(b).is_ne());
    // Materials alone give the plainest densities of all, which no rounding is to undo.
    if let Some(material) = &base.material {
        let implied = Some(Base::of_materials(base.min, base.size, material.clone())).filter(differs);
        return parts.chain([Base { material: None, ..base.clone() }]).chain(implied).collect();
    }
    parts.chain(rounded.into_iter().filter(differs)).collect()
}
