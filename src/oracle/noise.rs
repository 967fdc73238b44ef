//! The reference's `hills` and `caves`, in f64, from their description in the log format.

use crate::{
    log::{Header, Terrain},
    space::{Cell, Each, Position, Region, cast},
};

/// For a cell along one axis: where its lower node is among the values, and the weight of the higher one.
type Step = (usize, f64);

/// One step of SplitMix64.
fn split_mix(state: u64) -> u64 {
    let steps = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
    let start = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    steps.into_iter().fold(start, |word, (shift, factor)| (word ^ (word >> shift)).wrapping_mul(factor))
}

/// One layer of value noise at each cell of a region, on a lattice of `spacing` cells.
fn noise(header: &Header, layer: u64, spacing: i128, region: Region) -> Vec<f64> {
    let node = |cell: Cell| {
        Cell(cell.minus(header.origin).each(|offset| cast::saturate(offset.div_euclid(spacing))))
    };
    let nodes = Region::new(node(region.min), node(region.max)).grown(0, 1);
    let value = |Cell([x, y, z]): Cell| {
        let words = [layer, z.cast_unsigned(), y.cast_unsigned(), x.cast_unsigned()];
        let hash = words.into_iter().fold(split_mix(header.seed), |hash, word| split_mix(hash ^ word));
        (hash >> 47) as f64 / 65_536.0 - 1.0
    };
    let values = Vec::from_iter(nodes.cells().map(value));
    let [width, height, _] = nodes.extent().each(cast::index);
    let [xs, ys, zs] = [(0, 1), (1, width), (2, width * height)].each(|(axis, stride)| {
        let first = region.min.minus(header.origin)[axis].rem_euclid(spacing);
        Vec::from_iter((first..).take(cast::index(region.extent()[axis])).map(|offset| {
            let t = (offset % spacing) as f64 / spacing as f64;
            (stride * cast::index(offset / spacing), t * t * (3.0 - 2.0 * t))
        }))
    });
    let blend = |low: f64, high: f64, weight: f64| low + (high - low) * weight;
    let at = |(&(z, w), &(y, v), &(x, u)): (&Step, &Step, &Step)| {
        let row = |start: usize| blend(values[start + x], values[start + x + 1], u);
        let plane = |start: usize| blend(row(start + y), row(start + y + width), v);
        blend(plane(z), plane(z + width * height), w)
    };
    itertools::iproduct!(&zs, &ys, &xs).map(at).collect()
}

/// The density of each cell of a region that is not empty.
pub(crate) fn terrain(header: &Header, region: Region) -> Vec<f64> {
    let mut plan = region;
    plan.min.0[1] = header.origin.0[1];
    plan.max.0[1] = header.origin.0[1];
    let (wide, fine) = (noise(header, 0, 32, plan), noise(header, 1, 8, plan));
    let rock = if header.terrain == Terrain::Caves { noise(header, 2, 8, region) } else { Vec::new() };
    let [width, height, _] = region.extent().each(cast::index);
    let level = Position::from(header.origin).plus([0.0, header.height, 0.0]);
    let relief = Vec::from_iter(wide.iter().zip(&fine).map(|(wide, fine)| 6.0 * wide + 2.0 * fine));
    let depths = Vec::from_iter(region.rows().take(height).map(|first| level.minus(first.into())[1]));
    let mut densities = Vec::with_capacity(cast::index(region.volume()));
    for (row, depth) in itertools::iproduct!(relief.chunks(width), depths) {
        densities.extend(row.iter().map(|relief| (depth + relief).clamp(-8.0, 8.0)));
    }
    for (density, rock) in densities.iter_mut().zip(rock) {
        *density = density.min(12.0 * rock + 3.0).max(-8.0);
    }
    densities
}
