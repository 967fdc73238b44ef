//! How far the reference engine can stand for another: whether it has the same ground, and the same mesher.

use std::collections::BTreeSet;

use super::{
    meshes::STEPS,
    plan::Plan,
    timeline::{SharedTables, Source, Timeline},
};
use crate::{
    admit,
    log::{Mode, Op, Record, Sphere, Terrain},
    replay::{Replay, Report},
    space::{Cell, Each, Position, Region, cast},
    stage::{Engine, Event, Role, Setup, WholeState},
};

/// Why the reference engine does not know the voxels that `engine` should have after a log, if it does not.
pub(super) fn own_ground(engine: &Engine, setup: &Setup, log: &[Record]) -> Option<&'static str> {
    let (declared, terrain) = (engine.declaration(), setup.header().terrain);
    let is_whole = engine.whole.is_some();
    let runs = |is_wanted: &dyn Fn(&Op) -> bool| log.iter().any(|record| is_wanted(&record.op));
    if declared.own_field {
        Some("the engine declares `own_field`")
    } else if !engine.owns(Role::Field) {
        None
    } else if terrain == Terrain::Own {
        Some("the terrain is the engine's own")
    } else if runs(&|op| matches!(op, Op::Custom(_))) {
        Some("the log has a `custom`")
    } else if is_whole && runs(&|op| matches!(op, Op::Tool(tool) if declared.has_tool(&tool.name))) {
        Some("the log uses a `tool` of the engine's")
    } else if is_whole && setup.palette().materials().iter().any(|material| material.moves) {
        Some("a material moves by itself")
    } else if is_whole && runs(&|op| *op == Op::Crash) && may_lose_edits(engine, setup, log) {
        Some("a `crash` is free to keep or lose edits")
    } else if matches!(terrain, Terrain::Hills | Terrain::Caves) && !has_reference_noise(engine, setup) {
        Some("the engine may have noise of its own")
    } else {
        None
    }
}

fn may_lose_edits(engine: &Engine, setup: &Setup, log: &[Record]) -> bool {
    let mut state = WholeState::new(setup, engine.declared.clone());
    log.iter().for_each(|record| state.follow(&record.op, admit::bounds(&record.op)));
    !state.is_certain()
}

/// The cell at the ground's level above the world's origin.
fn ground_level(setup: &Setup) -> Cell {
    setup.header().origin.plus([0, cast::truncate(setup.header().height), 0])
}

/// A short log in the same world. No engine declares its noise or its mesher, so they are found out by trying.
fn trial(setup: &Setup, ops: impl IntoIterator<Item = Op>) -> Vec<Record> {
    let world = Op::World(setup.header().clone().into());
    (1..).zip([world].into_iter().chain(ops)).map(|(line, op)| Record { line, op }).collect()
}

fn has_reference_noise(engine: &Engine, setup: &Setup) -> bool {
    let level = ground_level(setup);
    let region = Region::new(level.plus([0, -16, 0]), level.plus([7, 8, 7]));
    let solids = |engine: Engine| {
        let is_whole = engine.whole.is_some();
        let log = trial(setup, is_whole.then_some(Op::Load(region)));
        let mut solids = BTreeSet::new();
        let replay = Replay::default().checks(&[]).engine(engine);
        let report = replay.run_records("trial", &log, &mut |_, event, stages| {
            if let Event::Looked(look) = event {
                for patch in look.patches.iter().filter(|_| look.is_settled()) {
                    let places = patch.places(region.intersection(&patch.cells));
                    solids.extend(places.filter(|(_, at)| patch.solid[*at]).map(|(cell, _)| cell));
                }
            } else if matches!(event, Event::Finished)
                && !is_whole
                && region.cells().all(|cell| cell.in_world())
            {
                let samples = stages.field.samples(region)?;
                solids.extend(region.cells().filter(|cell| samples.get(*cell) > Some(0.0)));
            }
            Ok(())
        });
        report.ok().map(|_| solids)
    };
    solids(engine.clone()).is_some_and(|own| Some(own) == solids(engine.counterpart()))
}

/// Whether two sources give a smooth ball the same vertices.
pub(super) fn mesh_alike(sources: [&Source; 2], setup: &Setup) -> bool {
    let level = ground_level(setup);
    let centre = Position::from(level).plus([0.3, 0.6, 0.2]);
    let ball = Op::Sphere(Sphere::new(centre).radius(2.7).mode(Mode::Union));
    // The edit comes before the load, so that a fault in marking has no part in it.
    let log = trial(setup, [ball, Op::Load(Region::from(level).grown(7, 7))]);
    let plan = Plan::new(&log, &Report::default(), setup.grid());
    let vertices = |source: &Source| {
        let mut shared = SharedTables::default();
        let timeline = Timeline::replay(source, setup, &plan, &log, "trial", &mut shared).ok()?;
        let offsets = timeline.vertices().map(|vertex| vertex.minus(centre));
        // Right engines differ at the rim of what is loaded.
        let near = offsets.filter(|offset| offset.iter().all(|axis| axis.abs() < 4.0));
        Some(near.map(|offset| offset.each(|axis| cast::round(axis * STEPS))).collect::<BTreeSet<_>>())
    };
    let [one, other] = sources.map(vertices);
    one == other && one.is_some_and(|vertices| !vertices.is_empty())
}
