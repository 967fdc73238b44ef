//! Other instances of a whole engine, one at a time, and what they show against the log's own run.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    check::prelude::*,
    oracle::{
        shown::{Difference, difference},
        voxels::MOVING,
    },
    stage::FORESEEN,
};

const OTHER_CELLS: &str = "runs that end with different cells loaded, where only the voxels are compared";

pub(super) type Run<'a> = Box<dyn Instance + 'a>;

/// Sends operations to an instance, and looks at some regions. `None` if the run is to be given up.
pub(super) fn go_on(
    run: &mut Run<'_>,
    log: impl IntoIterator<Item = (u64, Op)>,
    regions: &[Region],
    cx: &mut RerunContext<'_>,
) -> Called<Option<Look>> {
    // A crash is reported where the run has come to.
    let end = cx.out.at;
    let mut log = log.into_iter().peekable();
    while log.peek().is_some() {
        let foreseen = Vec::from_iter(log.by_ref().take(FORESEEN).inspect(|(_, op)| run.foresee(op)));
        if log.peek().is_none() {
            run.foresee_look(regions);
        }
        for (line, op) in foreseen {
            cx.out.at = LogPosition { line, op: op.name(), ..end };
            match (!cx.rerun.is_over(false)).then(|| run.apply(line, &op, &mut |_, _, _| Ok(()))) {
                Some(Ok(_)) => continue,
                Some(Err(failure)) if failure.call != NEEDS_LOAD => return Err(failure),
                Some(Err(_)) => cx.out.sampled("runs in which the view has not loaded an edit's cells"),
                None => {}
            }
            cx.out.at = end;
            return Ok(None);
        }
    }
    cx.out.at = end;
    run.look(regions).map(Some)
}

/// A new instance that has run a log, and what it shows. `how` says how that differs from the log's own run.
pub(super) fn start<'a>(
    setup: &Setup,
    how: &str,
    log: impl IntoIterator<Item = (u64, Op)>,
    regions: &[Region],
    cx: &mut RerunContext<'a>,
) -> Called<Option<(Run<'a>, Look)>> {
    cx.out.variation = Some(how.to_owned());
    let mut run = cx.rerun.start(setup)?;
    Ok(go_on(&mut run, log, regions, cx)?.map(|look| (run, look)))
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
                (of_voxel, cell, "the set of loaded cells".to_owned(), values, None, None)
            }
            Difference::Voxel(cell, values) => {
                let what = if of_voxel == Code::FreshnessTool {
                    "the result of a `tool` in a cell"
                } else {
                    "a cell"
                };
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

    /// Holds what a new instance shows after a log to `end`. Its world may be moved.
    pub(super) fn judge(
        &self,
        setup: &Setup,
        log: impl IntoIterator<Item = (u64, Op)>,
        end: &Look,
        cx: &mut RerunContext<'_>,
    ) -> Called<()> {
        let shift = setup.header().origin.minus(cx.setup.header().origin);
        let regions = Vec::from_iter(end.regions().iter().map(|region| region.moved(shift)));
        if let Some((_, other)) = start(setup, self.how, log, &regions, cx)? {
            self.conclude(difference([end, &other], cx.setup, cx.engine.declaration()), cx);
        }
        Ok(())
    }
}
