//! Two looks at the same regions, or at regions that were moved alike.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Drawing;
use crate::{
    log::AIR,
    numeric::canonical,
    oracle::{sides::Side, surface},
    space::{Cell, Region, cast},
    stage::{Declaration, Look, MATERIAL, Patch, Setup, Voxel},
};

/// By how much a list, an attribute or a vertex may differ, for the order of a sum.
const ROUNDING: f32 = 1e-3;

/// The first thing in which two looks differ, in this order. Its cell is that of the first look.
pub(crate) enum Difference {
    Voxel(Cell, [String; 2]),
    /// A material that moves has gone another way, so nothing else can be compared.
    Moved,
    /// A cell that is loaded in one alone. Lists and meshes may depend on that.
    Loaded(Cell, [String; 2]),
    List(Cell, String, [String; 2]),
    /// With the attribute, unless it is the face or the vertex itself.
    Drawn(Cell, Option<Side>, Option<String>, [String; 2]),
}

fn is_close(a: f32, b: f32) -> bool {
    canonical(a) == canonical(b) || (a - b).abs() <= ROUNDING
}

/// The cells of two patches that are to be compared, each with its place in the lists.
fn shared([a, b]: [&Patch; 2]) -> impl Iterator<Item = (Cell, usize)> {
    a.places(a.cells).filter(|(_, at)| a.inside[*at] && b.inside[*at])
}

/// Bit for bit, so that cells that are not loaded are equal too.
fn is_identical(a: &[f32], b: &[f32]) -> bool {
    bytemuck::cast_slice::<_, u32>(a) == bytemuck::cast_slice::<_, u32>(b)
}

/// Whether two patches have the same cells and the same meshes, as most have. They then draw the same.
fn have_identical_meshes([a, b]: [&Patch; 2]) -> bool {
    let [first, second] = [a, b].map(|patch| {
        let meshes = patch.meshes.iter().flatten();
        meshes.map(|drawn| (drawn.origin.minus(patch.cells.min), drawn.level, &drawn.mesh))
    });
    (&a.material, &a.loaded, &a.inside) == (&b.material, &b.loaded, &b.inside) && first.eq(second)
}

fn voxels(both @ [a, b]: [&Patch; 2], setup: &Setup) -> Option<Difference> {
    if a.material == b.material && is_identical(&a.density, &b.density) {
        return None;
    }
    let moves = |voxel: &Voxel| {
        voxel.material.and_then(|number| setup.palette().get(number)).is_some_and(|own| own.moves)
    };
    let same = |[a, b]: &[Voxel; 2]| {
        (a.solid, a.material) == (b.solid, b.material)
            && a.density.zip(b.density).is_none_or(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
    };
    let pairs = shared(both).filter_map(|(cell, at)| Some((cell, [both[0].voxel(at)?, both[1].voxel(at)?])));
    let different = Vec::from_iter(pairs.filter(|(_, pair)| !same(pair)));
    if different.iter().any(|(_, pair)| pair.iter().any(moves)) {
        return Some(Difference::Moved);
    }
    let &(cell, pair @ [a, b]) = different.first()?;
    let words = pair.map(|voxel| match (voxel.density, voxel.material) {
        (_, Some(number)) if a.material != b.material => setup.palette().describe(number),
        (Some(density), _) => cast::single(density).to_string(),
        _ => if voxel.solid { "solid" } else { AIR }.to_owned(),
    });
    Some(Difference::Voxel(cell, words))
}

fn loaded([a, b]: [&Patch; 2]) -> Option<Difference> {
    if a.loaded == b.loaded {
        return None;
    }
    let (cell, at) = a.places(a.read).find(|(_, at)| a.loaded[*at] != b.loaded[*at])?;
    Some(Difference::Loaded(
        cell,
        [a, b].map(|patch| if patch.loaded[at] { "loaded" } else { "not loaded" }.to_owned()),
    ))
}

fn lists(both: [&Patch; 2]) -> Option<Difference> {
    BTreeSet::from_iter(both.iter().flat_map(|patch| patch.lists.keys())).into_iter().find_map(|name| {
        let lists = both.map(|patch| patch.lists.get(name));
        if matches!(lists, [Some(a), Some(b)] if is_identical(a, b)) {
            return None;
        }
        let values = |at: usize| lists.map(|list| list.map_or(0.0, |list| list[at]));
        let (cell, at) = shared(both).find(|(_, at)| !is_close(values(*at)[0], values(*at)[1]))?;
        Some(Difference::List(cell, name.clone(), values(at).map(|value| value.to_string())))
    })
}

/// A row of one drawing that the other lacks: the name in which the likest row differs, and both values.
fn unmatched(
    drawings: [&Drawing; 2],
    rows: [&[Vec<f32>]; 2],
    setup: &Setup,
) -> Option<(Option<String>, [String; 2])> {
    let mut names = Vec::from_iter(drawings.iter().flat_map(|drawing| &drawing.columns).unique());
    names.sort_by_key(|name| *name != "position");
    let first_different = |a: &[f32], b: &[f32]| {
        names.iter().position(|name| {
            let [a, b] = [drawings[0].values(a, name), drawings[1].values(b, name)];
            a.len() != b.len() || a.iter().zip(&b).any(|(a, b)| !is_close(*a, *b))
        })
    };
    rows[0].iter().find_map(|own| {
        let differences = rows[1].iter().map(|other| Some((first_different(own, other)?, other)));
        let Some((at, other)) =
            differences.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|(at, _)| *at)
        else {
            return Some((None, ["drawn", "not drawn"].map(str::to_owned)));
        };
        let words = [(drawings[0], own), (drawings[1], other)].map(|(drawing, row)| {
            match &drawing.values(row, names[at])[..] {
                [number] if names[at] == MATERIAL => setup
                    .palette()
                    .describe(u16::try_from(cast::truncate((*number).into())).unwrap_or(u16::MAX)),
                [] => "none".to_owned(),
                [value] => value.to_string(),
                values => format!("{values:?}"),
            }
        });
        Some((Some(names[at].clone()), words))
    })
}

/// With levels of detail, a chunk that draws nothing may be a coarse one.
fn drawn(both @ [a, b]: [&Patch; 2], setup: &Setup, tolerance: f64, has_levels: bool) -> Option<Difference> {
    if have_identical_meshes(both) {
        return None;
    }
    let [first, second] = [Drawing::new(a, setup, tolerance)?, Drawing::new(b, setup, tolerance)?];
    let (there, back) = (b.cells.min.minus(a.cells.min), a.cells.min.minus(b.cells.min));
    let keys =
        first.rows.keys().copied().chain(second.rows.keys().map(|(cell, side)| (cell.plus(back), *side)));
    let is_shared = |&(cell, side): &(Cell, Option<Side>)| {
        let around = side
            .map_or(Region::from(cell).grown(2, 2), |side| Region::from(cell).hull(&side.of(cell).into()));
        a.places(around).all(|(_, at)| both.iter().all(|patch| patch.inside[at]))
    };
    BTreeSet::from_iter(keys).into_iter().find_map(|key @ (cell, side)| {
        let rows = [first.rows.get(&key), second.rows.get(&(cell.plus(there), side))]
            .map(|rows| rows.map_or(&[][..], |rows| rows));
        let is_equal = rows[0] == rows[1] && first.columns == second.columns;
        if is_equal || !is_shared(&key) || (has_levels && rows.iter().any(|rows| rows.is_empty())) {
            return None;
        }
        let backwards =
            || unmatched([&second, &first], [rows[1], rows[0]], setup).map(|(name, [b, a])| (name, [a, b]));
        let (name, values) = unmatched([&first, &second], rows, setup).or_else(backwards)?;
        Some(Difference::Drawn(cell, side, name, values))
    })
}

pub(crate) fn difference(looks: [&Look; 2], setup: &Setup, declared: &Declaration) -> Option<Difference> {
    let pairs = || looks[0].patches.iter().zip(&looks[1].patches).map(<[&Patch; 2]>::from);
    let of_voxels = Vec::from_iter(pairs().filter_map(|both| voxels(both, setup)));
    let has_levels = looks.iter().any(|look| look.has_levels == Some(true));
    // Within its margin, an engine does not depend on what is loaded further off.
    let of_loaded = || pairs().filter(|_| declared.margin == 0).find_map(loaded);
    (of_voxels.into_iter().min_by_key(|found| !matches!(found, Difference::Moved)))
        .or_else(of_loaded)
        .or_else(|| pairs().find_map(lists))
        .or_else(|| pairs().find_map(|both| drawn(both, setup, surface::tolerance(declared), has_levels)))
        .or_else(|| pairs().find_map(loaded))
}
