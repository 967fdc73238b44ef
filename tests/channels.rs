//! Channels beside density and attributes beside normals, through every stage.

mod common;

use std::collections::BTreeMap;

use common::{blames, parse, passing};
use redig::{
    Campaign, Declaration, Engine, Kind, Replay,
    check::Invariant,
    log::{Edit, Refusal},
    pipeline::{diff::DiffLayer, mark::ExactMarker, mesher::MarchingCubes, pool::TerrainPool},
    replay::Report,
    report,
    space::{Cell, Chunk, Region},
    stage::*,
};

/// Only the second block changes a density: the others lie in solid rock.
const LOG: &str = r#"{"world": {"height": 12.5}} {"load": {"min": [0, 0, 0], "max": [0, 0, 0]}}
    {"block": {"cell": [4, 3, 4], "solid": true}} {"block": {"cell": [5, 11, 4], "solid": true}} "settle"
    {"block": {"cell": [6, 3, 4], "solid": true}} "undo" "reopen" "settle"
    {"block": {"cell": [7, 3, 4], "solid": true}} "settle""#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Slip {
    None,
    /// Not a slip: a channel that is all zero is left out.
    Sparse,
    UndoKeeps,
    ReopenForgets,
    CountsEdits,
    ShortList,
    Spills,
    MarksDensityAlone,
    ShortAttribute,
    PoolDrops,
}

/// Each `block` wets its sample.
struct Wet {
    layer: DiffLayer,
    /// For each active edit.
    cells: Vec<Option<Cell>>,
    slip: Slip,
}

impl Field for Wet {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        self.layer.apply(*edit)?;
        let spill = if self.slip == Slip::Spills { 20 } else { 0 };
        let wetted = |Cell([x, y, z]): Cell| Cell([x + spill, y, z]);
        self.cells.push(if let Edit::Block(block) = edit { Some(wetted(block.cell)) } else { None });
        Ok(())
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        self.layer.read(region)
    }

    fn channels(&mut self, region: Region) -> Optional<Channels> {
        let mut wet = vec![0.0; region.cells().count()];
        for (number, cell) in
            (1_u16..).zip(self.cells.iter().flatten()).filter(|(_, cell)| region.contains(**cell))
        {
            wet[region.index(*cell)] = if self.slip == Slip::CountsEdits { number.into() } else { 1.0 };
        }
        Ok(match self.slip {
            Slip::Sparse if !wet.contains(&1.0) => Channels::new(),
            Slip::ShortList => BTreeMap::from([("wet".to_owned(), wet.split_off(1))]),
            _ => BTreeMap::from([("wet".to_owned(), wet)]),
        })
    }

    fn undo(&mut self) {
        self.layer.undo();
        if self.slip != Slip::UndoKeeps {
            self.cells.pop();
        }
    }

    fn reopen(&mut self) -> Result<(), String> {
        if self.slip == Slip::ReopenForgets {
            self.cells.fill(None);
        }
        Ok(())
    }
}

/// Each vertex has the number of wet samples that the chunk reads.
struct Shading(Slip);

impl Mesher for Shading {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = MarchingCubes::default().mesh(chunk, samples);
        let wet = samples.channels().get("wet").map_or(0.0, |wet| wet.iter().sum());
        let vertices = mesh.positions.len().saturating_sub(usize::from(self.0 == Slip::ShortAttribute));
        mesh.attributes.insert("shade".to_owned(), vec![wet; vertices]);
        mesh
    }
}

struct DensityMarker(ExactMarker);

impl Marker for DensityMarker {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        self.0.cover(region)
    }

    fn compare(&mut self, change: &Change<'_>) -> Marked {
        let [before, after] =
            [change.before, change.after].map(|all| all.clone().with_channels(Channels::new()).unwrap());
        let mut bare = *change;
        (bare.before, bare.after) = (&before, &after);
        self.0.compare(&bare)
    }
}

struct Dropping(TerrainPool);

impl Pool for Dropping {
    fn load(&mut self, mesh: &Mesh) -> Result<Handle, PoolError> {
        self.0.load(&Mesh::new(mesh.positions.clone(), mesh.normals.clone(), mesh.indices.clone()))
    }

    fn upload(&mut self, budget: u64) -> Upload {
        self.0.upload(budget)
    }

    fn read(&mut self, handle: Handle) -> Optional<Mesh> {
        self.0.read(handle)
    }
}

fn field(slip: Slip) -> Engine {
    let without = [Kind::Base, Kind::Limits, Kind::Clear, Kind::Probe];
    Engine::reference()
        .with_field(move |setup| Wet { layer: DiffLayer::new(setup), cells: Vec::new(), slip })
        .declare(Declaration::default().without(&without))
}

fn engine(slip: Slip) -> Engine {
    let engine = field(slip).with_mesher(move |_| Shading(slip));
    match slip {
        Slip::MarksDensityAlone => engine.with_marker(|setup| DensityMarker(ExactMarker::new(setup.grid()))),
        Slip::PoolDrops => engine.with_pool(|setup| Dropping(TerrainPool::new(setup.grid()))),
        _ => engine,
    }
}

fn replay(engine: Engine, log: &str) -> Report {
    Replay::default().engine(engine).run_ops("log", parse(log)).unwrap()
}

#[test]
fn a_right_engine_passes_whether_or_not_it_leaves_out_a_channel_of_zeros() {
    for slip in [Slip::None, Slip::Sparse] {
        let summary = Campaign::default().engine(move || engine(slip)).seed(1).runs(60).run();
        let found = summary.findings.iter().map(|finding| report::reproducer(&finding.shrunk, "log"));
        assert!(summary.passed(), "{slip:?}: {}", found.collect::<String>());
    }
    let [dense, sparse] = [Slip::None, Slip::Sparse].map(|slip| replay(engine(slip), LOG));
    assert!(
        dense.passed() && sparse.passed() && dense.digests == sparse.digests,
        "{}",
        report::text(&sparse)
    );
}

#[test]
fn each_slip_is_blamed_on_its_stage() {
    for (slip, invariant, stage, code) in [
        (Slip::UndoKeeps, Invariant::RoundTrip, Stage::Diff, "round-trip.undo"),
        (Slip::ReopenForgets, Invariant::RoundTrip, Stage::Diff, "round-trip.reopen"),
        (Slip::CountsEdits, Invariant::OrderIndependence, Stage::Diff, "order-independence.sample"),
        (Slip::ShortList, Invariant::NoCrash, Stage::Diff, "values of `wet` for"),
        (Slip::MarksDensityAlone, Invariant::Marking, Stage::Mark, "marking.attributes"),
        (Slip::ShortAttribute, Invariant::Seams, Stage::Mesh, "seams.attribute-count"),
        (Slip::PoolDrops, Invariant::Pool, Stage::Pool, "pool.attributes"),
    ] {
        blames(&replay(engine(slip), LOG), invariant, stage, code);
    }
}

#[test]
fn the_digests_take_in_what_is_there_and_nothing_else() {
    let digests = |engine: Engine, log: &str| replay(engine, log).digests.unwrap();
    let plain = passing(LOG).digests.unwrap();
    let (wet, shaded) = (digests(field(Slip::None), LOG), digests(engine(Slip::None), LOG));
    assert!(wet.field != plain.field && wet.mesh == plain.mesh);
    assert!(shaded.field == wet.field && shaded.mesh != wet.mesh);
    let dry = r#"{"sphere": {"at": [4, 0, 4]}}"#;
    assert_eq!(Some(digests(field(Slip::None), dry)), passing(dry).digests);
}

#[test]
fn a_channel_that_changes_far_from_the_edit_is_the_field_s_fault() {
    let log = r#"{"load": {"min": [0, 0, 0], "max": [31, 0, 0]}} "settle" {"block": {"cell": [4, 4, 4], "solid": true}}"#;
    assert!(replay(field(Slip::None), log).passed());
    blames(&replay(field(Slip::Spills), log), Invariant::Freshness, Stage::Diff, "freshness.stray");
}

#[test]
fn both_orders_are_shown_though_only_one_edit_reaches_the_sample() {
    let found = replay(engine(Slip::CountsEdits), LOG).violations.remove(0);
    assert_eq!([found.expected, found.actual], ["wet 1 after lines 3, 4", "wet 2 after lines 4, 3"]);
}

#[test]
fn numbers_that_are_not_finite_cross_the_protocol_by_name() {
    let mut mesh = Mesh::new(vec![[f32::INFINITY, 0.1, 0.0]], vec![], vec![]);
    mesh.attributes.insert("shade".to_owned(), vec![f32::NAN]);
    let samples = Samples::new(Cell([0; 3]).into(), vec![f32::NEG_INFINITY])
        .unwrap()
        .with_channels(mesh.attributes.clone());
    let json = serde_json::to_string(&(&mesh, &samples)).unwrap();
    assert_eq!(
        json,
        r#"[{"positions":[["inf",0.1,0.0]],"normals":[],"indices":[],"attributes":{"shade":["nan"]}},{"min":[0,0,0],"max":[0,0,0],"values":["-inf"],"channels":{"shade":["nan"]}}]"#
    );
    let read: (Mesh, Samples) = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&read).unwrap(), json);
}
