//! A replay as one self-contained HTML page. Its viewer is built from `viewer/`.

mod attachment;
mod charts;
mod likeness;
mod meshes;
mod paths;
mod plan;
mod timeline;
mod view_model;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use quick_xml::escape::escape;
use serde::Serialize;

pub(crate) use self::{attachment::Attachment, paths::without_folders};
use self::{
    plan::Plan,
    timeline::{SharedTables, Source, TILE_DEPTH, Terrain, Timeline, Track},
};
use super::object;
use crate::{
    check::Invariant,
    log::{Op, Record, clipped, line_of, printable, world_of},
    replay::{Error, Replay, Report},
    stage::{Engine, Role, Setup},
};

const TEMPLATE: &str = include_str!("page.html");
const VIEWER: &str = include_str!("viewer.min.js");
const STYLE: &str = include_str!("page.css");
/// Of a longer log, the page lists the lines around its steps.
const MAX_LINES: usize = 100_000;
/// A line is cut at the first width, or at the second once the listed lines have taken `MAX_TEXT` bytes.
const WIDTHS: [usize; 2] = [20_000, 400];
const MAX_TEXT: usize = 16 << 20;

/// What the reader of a page needs to replay its log.
#[derive(Serialize)]
pub(crate) struct Reproduction {
    /// The name under which the log is downloaded.
    pub name: String,
    /// The command that replays that file, without `--until`.
    pub command: String,
    pub until: Option<u64>,
    /// The engine's command without its folders, if `command` has `ENGINE` in its place.
    pub engine: Option<String>,
    /// Whether the log came from a stream that was not read to its end.
    pub is_partial: bool,
    #[serde(skip)]
    pub log: Attachment,
}

/// Each listed line's number, the ordinal of its operation, and its text.
fn lines(log: &[Record], track: &Track) -> Vec<(u64, u64, String)> {
    let near = |line: u64| {
        let next = track.steps.partition_point(|step| step.line + 40 < line);
        track.steps.get(next).is_some_and(|step| step.line <= line + 40)
    };
    let mut bytes = 0;
    let listed = plan::ordinals(log).filter(|(_, record)| log.len() <= MAX_LINES || near(record.line));
    let row = |(ordinal, record): (u64, &Record)| {
        let width = WIDTHS[usize::from(bytes > MAX_TEXT)];
        let text = printable(&clipped(line_of(&record.op).trim_end(), width));
        bytes += text.len();
        (record.line, ordinal, text)
    };
    listed.map(row).collect()
}

fn packed(bytes: &[u8]) -> String {
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6))
}

/// What shows the terrain that `actual` should have drawn, given which of its own it has `shown`.
fn expectation(actual: &Source, shown: Terrain) -> Option<Source> {
    let engine = &actual.engine;
    if !actual.has_own_ground {
        let reference = Source { engine: engine.counterpart(), terrain: Terrain::Stages, ..*actual };
        return (!engine.own.is_empty()).then_some(reference);
    }
    // The reference does not know this engine's ground, so it meshes the engine's own.
    if engine.whole.is_some() {
        return (shown == Terrain::Drawn).then(|| Source {
            engine: engine.clone(),
            terrain: Terrain::Voxels,
            ..*actual
        });
    }
    let with_field =
        Engine { field: engine.field.clone(), host: engine.host.clone(), ..engine.counterpart() };
    Some(Source { engine: with_field.owning(Role::Field), ..*actual })
}

/// The page of a log whose replay on `engine` gave `report`.
pub(crate) fn page(
    log: &[Record],
    report: &Report,
    engine: Engine,
    mut reproduction: Reproduction,
) -> Result<String, Error> {
    let setup = Setup::new(world_of(log)).expect("the log has been replayed");
    let plan = Plan::new(log, report, setup.grid());
    let mut shared = SharedTables::default();
    shared.meshes.has_normals = plan.has_normals;
    let own_ground = likeness::own_ground(&engine, &setup, log);
    let mut record = |source: &Source| {
        Timeline::replay(source, &setup, &plan, log, &report.log, &mut shared).map(Timeline::finish)
    };
    if report.violations.iter().any(|found| found.invariant == Invariant::Determinism) {
        // What one run leaves behind shows only in the next. How this one ends does not matter.
        let replay = Replay::default().checks(&[]).engine(engine.clone());
        _ = replay.run_records(&report.log, log, &mut |_, _, _| Ok(()));
    }
    let terrain = if report.whole { Terrain::Drawn } else { Terrain::Stages };
    let source = Source { engine, terrain, has_own_ground: own_ground.is_some() };
    let actual = record(&source)?;
    let expected = expectation(&source, actual.terrain);
    let reference = expected.as_ref().map(record).transpose()?;
    let is_cubes = setup.header().is_cubes();
    // Cubes are compared face by face, whatever the mesher, and only a violation's marks compare anything.
    let has_other_mesher = !is_cubes
        && !report.violations.is_empty()
        && source.engine.owns(Role::Mesher)
        && expected.is_some_and(|expected| !likeness::mesh_alike([&source, &expected], &setup));

    let waived = report.waived.iter().map(|waived| {
        format!("Waived from line {}: {} ({}).", waived.first.line, waived.name, waived.reason)
    });
    let gaps = report.gaps.iter().map(|gap| format!("Line {}: {}.", gap.line, gap.message));
    let unchecked = Some(super::text::unchecked(&report.unchecked())).filter(|checks| !checks.is_empty());
    let unchecked = unchecked.map(|checks| format!("Unchecked: {}.", checks.join(", ")));
    let mut notes =
        Vec::from_iter(waived.chain(gaps).chain(unchecked).map(|note| printable(&without_folders(&note))));
    notes.extend(own_ground.map(|why| format!("The reference engine does not know this ground: {why}.")));
    if matches!(actual.terrain, Terrain::Drawn | Terrain::Voxels)
        && log.iter().any(|record| matches!(record.op, Op::View(_)))
    {
        notes.push(
            "Of what a `view` loads, redig reads and shows the chunks wholly within its radius.".into(),
        );
    }
    notes.extend(actual.notes.iter().cloned());
    let lines = lines(log, &actual);
    if lines.len() < log.len() {
        notes.push("Only the lines near the steps that are shown are listed.".into());
    }
    let (bytes, meshes) = shared.meshes.pack(&mut notes);
    let attachment = std::mem::take(&mut reproduction.log).finish();
    if attachment.is_none() {
        let most = attachment::MAX_BYTES >> 20;
        notes.push(format!("The log is over {most} MiB when compressed, so this page does not hold it."));
    }
    let title = reproduction.name.clone();
    let text = without_folders(&super::text(&Report { log: title.clone(), ..report.clone() }));
    // What `viewer/src/data.ts` reads. Places are text, since no JavaScript number holds one.
    let data = object! {
        verdict: report.verdict().name(),
        reproduction: reproduction,
        is_whole: report.whole,
        has_own_ground: source.has_own_ground,
        has_other_mesher: has_other_mesher,
        notes: notes,
        world: object! {
            chunk: setup.grid().size(),
            origin: setup.header().origin.to_string(),
            hex: setup.hexes().spacing(),
            inset: setup.header().inset,
            tile_depth: TILE_DEPTH,
            cubes: is_cubes,
            materials: if setup.header().has_materials() { setup.palette().materials() } else { &[] },
        },
        has_all_lines: lines.len() == log.len(),
        lines: lines,
        last_line: log.last().map_or(1, |record| record.line),
        violations: Vec::from_iter(report.violations.iter().map(|found| view_model::violation(found, &plan, is_cubes))),
        actual: actual,
        reference: reference,
        chunks: Vec::from_iter(shared.chunks.iter().map(ToString::to_string)),
        boxes: Vec::from_iter(shared.boxes.iter().map(ToString::to_string)),
        meshes: meshes,
    };
    let data = packed(&serde_json::to_vec(&data).expect("the data has only string keys"));
    let verdict = super::text::verdict(report.verdict());
    let attachment = STANDARD.encode(attachment.unwrap_or_default());
    // The template is cut first, so that nothing from the log is ever searched for a gap.
    let fillings =
        [&*escape(&title), STYLE, &verdict, &escape(&text), &data, &packed(&bytes), &attachment, VIEWER, ""];
    Ok(TEMPLATE.split("@@").zip(fillings).flat_map(|(fixed, filling)| [fixed, filling]).collect())
}

/// Whether a page says that its log passes.
pub(crate) fn shows_a_pass(page: &str) -> bool {
    page.contains(r#"<span id="verdict">pass</span>"#)
}

/// What stands in place of such a page until there is a new one.
pub(crate) const NO_PAGE: &str = "<!doctype html>\n<title>redig: no page</title>\n<p>The last replay did not finish, and gave no page.</p>\n";
