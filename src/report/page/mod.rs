//! A replay as one self-contained HTML page. Its viewer is built from `viewer/`.

mod charts;
mod meshes;
mod plan;
mod shared;
mod timeline;
mod view_model;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use quick_xml::escape::escape;
use serde::Serialize;

use self::{
    plan::Plan,
    shared::SharedTables,
    timeline::{Timeline, Track},
};
use crate::{
    check::{Place, Violation},
    log::{Op, Record, printable, world_of},
    replay::{Error, Replay, Report},
    space::{Cell, Position, Region},
    stage::{Engine, Setup},
};

const TEMPLATE: &str = include_str!("page.html");
const VIEWER: &str = include_str!("viewer.min.js");
const STYLE: &str = include_str!("page.css");
/// Of a longer log, the page lists the lines around its steps.
const MAX_LINES: usize = 100_000;
const MAX_WIDTH: usize = 400;

/// What `viewer/src/data.ts` reads. Places are text, since no JavaScript number holds one.
#[derive(Serialize)]
struct Data<'a> {
    title: String,
    verdict: &'static str,
    command: &'a str,
    notes: Vec<String>,
    world: view_model::World,
    lines: Vec<(u64, String)>,
    violations: Vec<view_model::Fault>,
    actual: Track,
    /// The same log on the reference, if that is another engine.
    reference: Option<Track>,
    chunks: Vec<String>,
    boxes: Vec<String>,
    meshes: Vec<Option<usize>>,
}

/// The cell that a violation points at.
fn focus(violation: &Violation, setup: &Setup) -> Option<Cell> {
    let middle = |region: Region| {
        Position::from(region.min).plus(region.max.minus(region.min).map(|side| side as f64 / 2.0)).cell()
    };
    match &violation.place {
        Place::Cell(cell) => Some(*cell),
        Place::Point(point) => point.cell(),
        Place::Chunk(chunk) => middle(setup.grid().cells(*chunk)),
        _ => None,
    }
    .filter(|cell| cell.in_world())
}

fn lines(log: &[Record], track: &Track) -> Vec<(u64, String)> {
    let near = |line: u64| {
        track
            .steps
            .get(track.steps.partition_point(|step| step.line + 40 < line))
            .is_some_and(|step| step.line <= line + 40)
    };
    let listed = log.iter().filter(|record| log.len() <= MAX_LINES || near(record.line));
    let text = |op: &Op| {
        let text = crate::log::line_of(op);
        let cut = if text.len() > MAX_WIDTH { "..." } else { "" };
        printable(text[..text.floor_char_boundary(MAX_WIDTH)].trim_end()) + cut
    };
    listed.map(|record| (record.line, text(&record.op))).collect()
}

fn packed(bytes: &[u8]) -> String {
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6))
}

/// The page of a log whose replay gave `report`. `make` gives the engine, unless that is the reference, and `command`
/// replays the log.
pub(crate) fn page(
    log: &[Record],
    report: &Report,
    make: Option<&dyn Fn() -> Engine>,
    command: &str,
) -> Result<String, Error> {
    let setup = Setup::new(world_of(log)).expect("the log has been replayed");
    let first = report.violations.first();
    let (plan, mut shared) =
        (Plan::new(log, first, first.and_then(|first| focus(first, &setup))), SharedTables::default());
    let mut record = |engine: Engine| {
        let mut timeline = Timeline::new(&setup, &plan, &mut shared);
        let replay = Replay::default().checks(&[]).engine(engine);
        // The report may be of a violation that led to a limit, and the page shows all up to that.
        match replay
            .run_records(&report.log, log, &mut |line, event, stages| timeline.record(line, event, stages))
        {
            Err(error) if !error.is_limit() => Err(error),
            _ => Ok(timeline.finish()),
        }
    };
    let engine = make.map_or_else(Engine::reference, |make| make());
    let (whole, counterpart) = (engine.whole.is_some(), engine.counterpart());
    let compared = !whole && !engine.own.is_empty() && !engine.declaration().own_field;
    let actual = record(engine)?;
    let reference = compared.then(|| record(counterpart)).transpose()?;

    let waived = report.waived.iter().map(|waived| {
        format!("Waived from line {}: {} ({}).", waived.first.line, waived.name, waived.reason)
    });
    let gaps = report.gaps.iter().map(|gap| format!("Line {}: {}.", gap.line, gap.message));
    let unchecked = Some(super::text::unchecked(&report.unchecked())).filter(|checks| !checks.is_empty());
    let unchecked = unchecked.map(|checks| format!("Unchecked: {}.", checks.join(", ")));
    let mut notes = Vec::from_iter(waived.chain(gaps).chain(unchecked).map(|note| printable(&note)));
    notes.extend(actual.notes.iter().cloned());
    notes.extend(whole.then(|| {
        "The engine is whole. The terrain is the reference's, and only the answers are the engine's."
            .to_owned()
    }));
    let lines = lines(log, &actual);
    notes.extend(
        (lines.len() < log.len())
            .then(|| "Only the lines near the steps that are shown are listed.".to_owned()),
    );
    let (bytes, meshes) = shared.meshes.pack(&mut notes);
    let (title, text) = (printable(&report.log), super::text(report));
    let data = Data {
        title: title.clone(),
        verdict: report.verdict().name(),
        command,
        notes,
        world: view_model::World::new(&setup),
        lines,
        violations: report.violations.iter().map(view_model::Fault::new).collect(),
        actual,
        reference,
        chunks: shared.chunks.texts,
        boxes: shared.boxes.texts,
        meshes,
    };
    let data = packed(&serde_json::to_vec(&data).expect("the data has only string keys"));
    let verdict = super::text::verdict(report.verdict());
    // The template is cut first, so that nothing from the log is ever searched for a gap.
    let fillings = [&*escape(&title), STYLE, &verdict, &escape(&text), &data, &packed(&bytes), VIEWER, ""];
    Ok(TEMPLATE.split("@@").zip(fillings).flat_map(|(fixed, filling)| [fixed, filling]).collect())
}

/// Whether a page says that its log passes.
pub(crate) fn shows_a_pass(page: &str) -> bool {
    page.contains(r#"<span id="verdict">pass</span>"#)
}

/// What stands in place of such a page until there is a new one.
pub(crate) const NO_PAGE: &str = "<!doctype html>\n<title>redig: no page</title>\n<p>The last replay did not finish, and gave no page.</p>\n";
