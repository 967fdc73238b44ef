//! A replay as one self-contained HTML page. Its viewer is built from `viewer/`.

mod charts;
mod meshes;
mod plan;
mod timeline;
mod view_model;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use quick_xml::escape::escape;

use self::{
    plan::Plan,
    timeline::{SharedTables, Timeline, Track},
};
use super::object;
use crate::{
    log::{Record, clipped, line_of, printable, world_of},
    replay::{Error, Replay, Report},
    stage::{Engine, Setup},
};

const TEMPLATE: &str = include_str!("page.html");
const VIEWER: &str = include_str!("viewer.min.js");
const STYLE: &str = include_str!("page.css");
/// Of a longer log, the page lists the lines around its steps.
const MAX_LINES: usize = 100_000;
const MAX_WIDTH: usize = 400;

fn lines(log: &[Record], track: &Track) -> Vec<(u64, String)> {
    let near = |line: u64| {
        let next = track.steps.partition_point(|step| step.line + 40 < line);
        track.steps.get(next).is_some_and(|step| step.line <= line + 40)
    };
    let listed = log.iter().filter(|record| log.len() <= MAX_LINES || near(record.line));
    listed
        .map(|record| (record.line, printable(&clipped(line_of(&record.op).trim_end(), MAX_WIDTH))))
        .collect()
}

fn packed(bytes: &[u8]) -> String {
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6))
}

/// The page of a log whose replay gave `report`. `command` replays the log on that engine.
pub(crate) fn page(log: &[Record], report: &Report, engine: Engine, command: &str) -> Result<String, Error> {
    let setup = Setup::new(world_of(log)).expect("the log has been replayed");
    let first = report.violations.first();
    let focus = first.and_then(|first| first.place.point(setup.grid())?.cell());
    let plan = Plan::new(log, first, focus.filter(|cell| cell.in_world()));
    let mut shared = SharedTables::default();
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
    let lines = lines(log, &actual);
    if lines.len() < log.len() {
        notes.push("Only the lines near the steps that are shown are listed.".into());
    }
    let (bytes, meshes) = shared.meshes.pack(&mut notes);
    let (title, text) = (printable(&report.log), super::text(report));
    // What `viewer/src/data.ts` reads. Places are text, since no JavaScript number holds one.
    let data = object! {
        title: &title,
        verdict: report.verdict().name(),
        command: command,
        notes: notes,
        world: object! {
            chunk: setup.grid().size(),
            origin: setup.header().origin.to_string(),
            hex: setup.hexes().spacing(),
            inset: setup.header().inset,
            cubes: setup.header().is_cubes(),
            materials: if setup.header().has_materials() { setup.palette().materials() } else { &[] },
        },
                lines: lines,
        violations: Vec::from_iter(report.violations.iter().map(|found| view_model::violation(found, setup.header().is_cubes()))),
        actual: actual,
        reference: reference,
        chunks: Vec::from_iter(shared.chunks.iter().map(ToString::to_string)),
        boxes: Vec::from_iter(shared.boxes.iter().map(ToString::to_string)),
        meshes: meshes,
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
