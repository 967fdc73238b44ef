//! Other instances of a whole engine, one at a time, and what they show against the log's own run.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    check::prelude::*,
    oracle::{
        shown::{Difference, difference},
        voxels::MOVING,
    },
};

const OTHER_CELLS: &str = "runs that end with other cells loaded, of which only the voxels are compared";

pub(super) type Run<'a> = Box<dyn Instance + 'a>;

/// Sends operations to an instance. False if the run is to be given up.
pub(super) fn go_on(
    run: &mut Run<'_>,
    log: impl IntoIterator<Item = (u64, Op)>,
    cx: &mut RerunContext<'_>,
) -> Called<bool> {
    // A crash is reported where the run has come to.
    let end = cx.out.at;
    for (line, op) in log {
        cx.out.at = LogPosition { line, op: op.name(), ..end };
        let sent = if cx.rerun.is_over(false) {
            Ok(false)
        } else {
            run.apply(line, &op, &mut |_, _, _| Ok(())).map(|_| true)
        };
        match sent {
            Ok(true) => continue,
            Err(failure) if failure.call != NEEDS_LOAD => return Err(failure),
            Err(_) => cx.out.sampled("runs in which the view has not loaded an edit's cells"),
            Ok(false) => {}
        }
        cx.out.at = end;
        return Ok(false);
    }
    cx.out.at = end;
    Ok(true)
}

/// A new instance that has run a log. `how` says how that differs from the log's own run.
pub(super) fn start<'a>(
    setup: &Setup,
    how: &str,
    log: impl IntoIterator<Item = (u64, Op)>,
    cx: &mut RerunContext<'a>,
) -> Called<Option<Run<'a>>> {
    cx.out.variation = Some(how.to_owned());
    let mut run = cx.rerun.start(setup)?;
    Ok(go_on(&mut run, log, cx)?.then_some(run))
}

/// What the log's own run showed at its end, if another run must show the same.
pub(super) fn end(cx: &mut RerunContext<'_>) -> Option<Arc<Look>> {
    let end = cx.mirror.end.clone().filter(|end| !end.patches.is_empty())?;
    if !cx.mirror.whole.is_certain() {
        cx.out.sampled(AFTER_CRASH);
        return None;
    }
    Some(end)
}

/// A region for each row of chunks, from the last to the first, with one cell or more in each.
pub(super) fn rows(chunks: &BTreeSet<Chunk>, longest: usize, cx: &RerunContext<'_>) -> Vec<Region> {
    let (grid, world) = (cx.setup.grid(), cx.mirror.whole.world());
    let cells = chunks
        .iter()
        .map(|chunk| (*chunk, grid.cells(*chunk).intersection(&world)))
        .filter(|(_, cells)| !cells.is_empty());
    let cells = Vec::from_iter(cells.map(|(Chunk(chunk), cells)| (chunk, cells.min)));
    let rows =
        cells.chunk_by(|(a, _), (b, _)| [a[0], a[1], a[2] + 1] == *b).flat_map(|row| row.chunks(longest));
    Vec::from_iter(rows.map(|row| Region::new(row[0].1, row[row.len() - 1].1))).into_iter().rev().collect()
}

/// How two runs differ, and how each came about.
pub(super) struct Comparison<'a> {
    pub how: &'a str,
    pub ways: [String; 2],
    /// Those of a voxel, a list, an attribute, and a face or vertex.
    pub codes: [Code; 4],
}

impl Comparison<'_> {
    /// Or why nothing more is compared.
    fn finding(&self, found: Difference) -> Result<Finding, &'static str> {
        let [of_voxel, of_list, of_attribute, of_mesh] = self.codes;
        let quoted = |name: &str| format!("`{}`", printable(&clipped(name, 48)));
        let (code, cell, what, values, name, side) = match found {
            Difference::Moved => return Err(MOVING),
            Difference::Loaded(cell, values) => {
                (of_voxel, cell, "what is loaded".to_owned(), values, None, None)
            }
            Difference::Voxel(cell, values) => {
                let what =
                    if of_voxel == Code::FreshnessTool { "what a `tool` leaves in a cell" } else { "a cell" };
                (of_voxel, cell, what.to_owned(), values, None, None)
            }
            Difference::List(cell, name, values) => {
                (of_list, cell, format!("the {} of a cell", quoted(&name)), values, Some(name), None)
            }
            Difference::Drawn(cell, side, name, values) => {
                let part = side.map_or("a vertex".to_owned(), |side| format!("the {side} side of a cube"));
                let what =
                    name.as_deref().map_or(part.clone(), |name| format!("the {} of {part}", quoted(name)));
                let is_attribute =
                    name.as_ref().is_some_and(|name| !["position", MATERIAL].contains(&name.as_str()));
                (if is_attribute { of_attribute } else { of_mesh }, cell, what, values, name, Some(side))
            }
        };
        let [expected, actual] = [0, 1].map(|run| format!("{} {}", values[run], self.ways[run]));
        let finding = Finding::new(code, Place::Cell(cell), expected, actual)
            .message(format!("{what} differs {}", self.how));
        let finding = finding.evidence(|evidence| {
            evidence.list = name.map(|name| printable(&clipped(&name, 48)));
            evidence.side = side.flatten().map(|side| side.to_string());
        });
        Ok(match side {
            Some(_) => finding.stage(Stage::Mesh).symptom(Symptom::StaleMesh),
            None => finding.stage(Stage::Diff).symptom(Symptom::Result),
        })
    }

    /// Of runs that may have other cells loaded.
    pub(super) fn conclude(&self, found: Option<Difference>, cx: &mut RerunContext<'_>) {
        if !matches!(found, Some(Difference::Loaded(..))) {
            return self.conclude_with_loading(found, cx);
        }
        // With a margin, all that lies inside both has been compared.
        if cx.engine.declaration().margin > 0 {
            cx.out.judge(None);
        }
        cx.out.sampled(OTHER_CELLS);
    }

    /// Of runs that must have the same cells loaded.
    pub(super) fn conclude_with_loading(&self, found: Option<Difference>, cx: &mut RerunContext<'_>) {
        match found.map(|found| self.finding(found)).transpose() {
            Ok(None) => cx.out.judge(None),
            Ok(Some(finding)) => cx.out.judge_as(finding.violation.invariant, Some(finding)),
            Err(why) => cx.out.sampled(why),
        }
    }

    /// Holds a run that is at the end of its log to `end`. That log was moved by `shift`.
    pub(super) fn judge(
        &self,
        run: &mut Run<'_>,
        end: &Look,
        shift: [i128; 3],
        cx: &mut RerunContext<'_>,
    ) -> Called<()> {
        let other = run.look(&Vec::from_iter(end.regions().iter().map(|region| region.moved(shift))))?;
        self.conclude(difference([end, &other], cx.setup, cx.engine.declaration()), cx);
        Ok(())
    }
}
