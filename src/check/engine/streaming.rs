//! `streaming`: under a `view`, a settled engine has loaded each chunk wholly within its radius, has none wholly beyond
//! `keep`, and changes nothing in more frames while the camera is still.

use super::again::{self, Comparison};
use crate::{
    check::{common::variations::changes_the_world, prelude::*},
    oracle::shown::difference,
    stage::Declaration,
};

const HOW: &str = "after more frames with a still camera";
const STILL_FRAMES: u64 = 3;
/// Of a larger view, only the chunks along its axes are watched for that.
const MAX_CELLS: u128 = 1 << 17;

#[derive(Default)]
pub(crate) struct Streaming {
    /// The last view, its camera, and how many steps had run by the end of it.
    last: Option<(View, Position, usize)>,
}

/// A cell that the log has asked for, and that is not loaded.
pub(super) fn missing(patch: &Patch, grid: Grid) -> Option<Cell> {
    let mut cells = patch.asked.iter().flat_map(|chunk| patch.places(grid.cells(*chunk)));
    cells.find(|(_, at)| !patch.loaded[*at]).map(|(cell, _)| cell)
}

fn judge_patch(
    patch: &Patch,
    View { radius, keep }: View,
    camera: Position,
    cx: &Context<'_>,
) -> Option<Finding> {
    let grid = cx.setup.grid();
    let placed = |code: Code, chunk: Chunk, expected: String, actual: &str| {
        Finding::new(code, Place::Chunk(chunk), expected, actual)
            .evidence(|evidence| evidence.camera = Some(camera))
    };
    if let Some(chunk) = missing(patch, grid).map(|cell| grid.chunk_of(cell)) {
        let expected = format!("loaded, as all of it is within {radius} cells of the camera at {camera}");
        return Some(placed(Code::StreamingMissing, chunk, expected, "not loaded"));
    }
    let axes = if cx.declared().columns.is_some() { &[0, 2][..] } else { &[0, 1, 2] };
    let gap = |chunk: Chunk| {
        let low = Position::from(grid.origin(chunk)).minus(camera);
        axes.iter().map(|axis| low[*axis].max(-low[*axis] - grid.size() as f64)).fold(0.0, f64::max)
    };
    let is_kept = |chunk: &Chunk| {
        gap(*chunk) > keep + keep_slack(cx.declared(), grid) + 1e-6 + cx.slack()
            && patch.places(grid.cells(*chunk)).any(|(_, at)| patch.loaded[at])
    };
    grid.chunks(patch.cells).find(is_kept).map(|chunk| {
        let expected = format!("not loaded, as all of it is {:.1} cells or more from the camera at {camera}, and `keep` is {keep}", gap(chunk));
        placed(Code::StreamingKept, chunk, expected, "loaded")
    })
}

fn keep_slack(declared: &Declaration, grid: Grid) -> f64 {
    f64::from(declared.keep_slack) * grid.size() as f64
}

/// Whole chunks out to one past `keep`.
fn watched(keep: f64, cell: Cell, grid: Grid) -> Vec<Region> {
    let reach = cast::truncate(keep.min(16.0 * grid.size() as f64)) + grid.size();
    let whole = |cells: Region| {
        Region::new(grid.origin(grid.chunk_of(cells.min)), grid.cells(grid.chunk_of(cells.max)).max)
    };
    let all = whole(Region::from(cell).grown(reach, reach));
    let along = |axis: usize| {
        let mut row = whole(cell.into());
        (row.min.0[axis], row.max.0[axis]) = (all.min.0[axis], all.max.0[axis]);
        row
    };
    if all.volume() <= MAX_CELLS { vec![all] } else { (0..3).map(along).collect() }
}

impl Check for Streaming {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        if let Event::Looked(look) = event
            && let Some((view, camera)) = look.view.filter(|_| look.is_settled())
        {
            cx.out.judge(look.patches.iter().find_map(|patch| judge_patch(patch, view, camera, cx)));
        } else if let (Event::Answered { .. }, Some(view)) = (event, cx.mirror.whole.view) {
            self.last = Some((view, cx.mirror.whole.camera, cx.mirror.steps.len()));
        }
        Ok(())
    }

    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let (declared, world) = (cx.engine.declaration(), cx.mirror.whole.world());
        let Some((view, camera, steps)) =
            self.last.filter(|_| cx.mirror.shows.voxels && declared.takes(Kind::Frame))
        else {
            return Ok(());
        };
        let keep = view.keep + keep_slack(declared, cx.setup.grid());
        let mut regions = camera.cell().map(|cell| watched(keep, cell, cx.setup.grid())).unwrap_or_default();
        regions.retain(|region| {
            [region.min, region.max].iter().all(|corner| corner.in_world())
                && !region.intersection(&world).is_empty()
        });
        let steps = &cx.mirror.steps[..steps];
        cx.out.at = steps.last().map_or(cx.out.at, |step| step.at);
        let line = cx.out.at.line;
        let log = steps
            .iter()
            .filter(|step| !step.refused && changes_the_world(&step.op))
            .map(|step| (step.at.line, step.op.clone()));
        let log = log.chain([(line, Op::Settle)]);
        let started = again::start(cx.setup, HOW, log, &regions, cx)?.filter(|_| !regions.is_empty());
        let Some((mut run, settled)) = started else { return Ok(()) };
        for frames in 1..=STILL_FRAMES {
            let Some(later) = again::go_on(&mut run, [(line, Frame::default().into())], &regions, cx)? else {
                return Ok(());
            };
            let found = difference([&settled, &later], cx.setup, declared);
            if found.is_some() || frames == STILL_FRAMES {
                let ways = ["when settled".to_owned(), format!("at frame {frames} after that")];
                Comparison { how: HOW, ways, codes: [Code::StreamingRestless; 4] }
                    .conclude_with_loading(found, cx);
                break;
            }
        }
        Ok(())
    }
}
