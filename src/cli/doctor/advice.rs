//! Which checks one more call, operation or declaration would switch on.

use std::collections::BTreeSet;

use super::world::TinyWorld;
use crate::{
    log::{Kind, Terrain},
    replay::Report,
    stage::{Engine, Voxels},
};

/// The checks that would judge the engine's own answer to a call of a stage, by the start of its name.
const CALLS: [(&str, &str); 9] = [
    ("marker.cover", "extreme-regions"),
    ("marker.", "marking"),
    ("tree.nodes", "bvh-enclosure"),
    ("tree.", "culling"),
    ("picker.cast_tiles", "hex-picking"),
    ("picker.cast", "picking"),
    ("picker.unproject", "picking"),
    ("picker.", "hex-picking"),
    ("pool.", "pool"),
];

pub(super) fn more_checks(engine: &Engine, world: &TinyWorld, reports: &[Report]) -> Vec<String> {
    let mut advice = Vec::new();
    let mut offer = |is_lacking: bool, what: &str, checks: &str| {
        if is_lacking {
            advice.push(format!("{what} enables {checks}"));
        }
    };
    for call in BTreeSet::from_iter(reports.iter().flat_map(|report| &report.stood_in)) {
        if let Some((_, check)) = CALLS.iter().find(|(start, _)| call.starts_with(start)) {
            offer(
                true,
                &format!("`{call}`"),
                &format!("{check} on your code (the reference engine answers this call now)"),
            );
        }
    }
    let Some(Ok(mut whole)) = engine.whole.as_ref().map(|make| make(&world.setup)) else { return advice };
    let cells = world.around(world.spots[0]);
    let voxels = whole.read(cells).ok().filter(|voxels| *voxels != Voxels::default());
    let (reads, draws) = (voxels.is_some(), whole.drawn(cells).is_ok());
    let declared = engine.declaration();
    let lacks = |kinds: &[Kind]| !kinds.iter().any(|kind| declared.takes(*kind));
    let surface = if world.setup.header().is_cubes() { "faces" } else { "seams" };

    offer(!reads, "`whole.read`", "field (for every cell), freshness and translation");
    offer(reads && !draws, "`whole.drawn`", surface);
    offer(lacks(&[Kind::Ray, Kind::Pick]), "the operation `ray`", "picking");
    offer(
        lacks(&[Kind::Undo, Kind::Clear, Kind::Reopen, Kind::Unload]),
        "`unload`, `reopen` or `undo`",
        "round-trip",
    );
    offer(lacks(&[Kind::Crash]), "the operation `crash`, with `save`,", "durability");
    offer(lacks(&[Kind::Overlap, Kind::Cull]), "`overlap` or `cull`", "culling");
    if let Some(voxels) = voxels {
        let paced = [(!declared.workers).then_some("no-livelock"), draws.then_some("continuity")];
        let paced = Vec::from_iter(paced.into_iter().flatten()).join(" and ");
        offer(lacks(&[Kind::Frame]) && !paced.is_empty(), "the operation `frame`", &paced);
        offer(lacks(&[Kind::View]), "the operation `view`", "streaming");
        offer(!declared.terrains.contains(&Terrain::Own), "the terrain `own`", "generation");
        offer(voxels.lists.is_empty(), "a list such as `light` in `whole.read`", "freshness for that list");
        offer(!voxels.lists.is_empty() && declared.fades.is_empty(), "declaring `fades`", "freshness.step");
    }
    advice
}
