//! `freshness`, of a whole engine: its lists, attributes and tools give what they do in a fresh instance, which is sent
//! only the edits that still count, and loads the same cells afterwards. A list that it declares in `fades` has no step.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{
    again::{self, Comparison},
    fading,
};
use crate::{
    check::{common::variations::changes_the_world, prelude::*},
    oracle::shown::{Difference, difference},
};

const HOW: &str = "in a fresh instance that is sent only the active edits";
/// A `fill` with more cells is not looked at for what it overwrites.
const MAX_COVERED: u128 = 4096;

/// Up to so many chunks are loaded in two turns, which takes a call for each.
const MAX_STAGGERED: usize = 256;

#[derive(Default)]
pub(crate) struct Freshness;

/// The bases and the active edits in their order, without the blocks that later ones have overwritten.
fn survivors(steps: &[LoggedOp]) -> Vec<&LoggedOp> {
    let (mut active, mut kept) = (Vec::new(), BTreeSet::new());
    for (at, step) in steps.iter().enumerate().filter(|(_, step)| !step.refused) {
        if let Some(change) = step.op.field_op() {
            change.track(&mut active, |_| at);
        }
        if let Op::Base(_) = step.op {
            kept.insert(at);
        }
    }
    // A tool may look at what a later block hides.
    let has_tool = active.iter().any(|at| matches!(steps[*at].op, Op::Tool(_)));
    let mut covered = FxHashSet::default();
    kept.extend(active.into_iter().rev().filter(|at| match steps[*at].op.form() {
        Some(Form::Blocks { cells, .. }) if !has_tool && cells.volume() <= MAX_COVERED => {
            cells.cells().filter(|cell| covered.insert(*cell)).count() > 0
        }
        _ => {
            covered.clear();
            true
        }
    }));
    kept.into_iter().map(|at| &steps[at]).collect()
}

fn loaded_chunks(look: &Look, grid: Grid) -> BTreeSet<Chunk> {
    let of_patch = |patch: &Patch| {
        Vec::from_iter(grid.chunks(patch.cells).filter(|chunk| patch.is_all_loaded(grid.cells(*chunk))))
    };
    look.patches.iter().flat_map(of_patch).collect()
}

/// Unloads some chunks, loads others, and settles, as far as the engine takes those operations. Every other chunk comes
/// only when those beside it have settled.
fn reloading([away, back]: [&BTreeSet<Chunk>; 2], cx: &RerunContext<'_>) -> Vec<(u64, Op)> {
    let (declared, line) = (cx.engine.declaration(), cx.out.at.line);
    let is_late = |Chunk([x, y, z]): &Chunk| back.len() <= MAX_STAGGERED && (x ^ y ^ z) & 1 == 1;
    let (late, early): (BTreeSet<Chunk>, BTreeSet<Chunk>) = back.iter().partition(|chunk| is_late(chunk));
    let mut ops = Vec::from_iter(again::rows(away, 32, cx).into_iter().map(Op::Unload));
    ops.extend(again::rows(&early, 32, cx).into_iter().map(Op::Load));
    if !early.is_empty() && !late.is_empty() {
        ops.push(Op::Settle);
    }
    ops.extend(again::rows(&late, 32, cx).into_iter().map(Op::Load));
    let ops = ops.into_iter().chain([Op::Settle]);
    let ops = ops.filter(|op| Kind::of(op).is_some_and(|kind| declared.takes(kind)));
    ops.map(|op| (line, op)).collect()
}

impl Check for Freshness {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        if let Event::Looked(look) = *event
            && look.is_settled()
        {
            for (name, most) in &cx.declared().fades {
                for patch in look.patches.iter().filter(|patch| patch.lists.contains_key(name)) {
                    cx.out.judge(fading::step_in(patch, name, *most, cx.setup.grid()));
                }
            }
        }
        Ok(())
    }

    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let Some(end) = again::end(cx) else { return Ok(()) };
        if cx.mirror.customized {
            return cx.out.skip(AFTER_CUSTOM);
        }
        let (declared, grid, steps) = (cx.engine.declaration(), cx.setup.grid(), &cx.mirror.steps);
        let edits = survivors(steps);
        let tools = Vec::from_iter(
            edits.iter().filter_map(|step| if let Op::Tool(tool) = &step.op { tool.bounds() } else { None }),
        );
        let autoload = cx.setup.header().autoload && !(tools.is_empty() && declared.takes(Kind::Load));
        let setup = Setup::new(cx.setup.header().clone().autoload(autoload)).expect("it is the same world");
        let log = edits.iter().map(|step| (step.at.line, step.op.clone()));

        // What the edits have loaded goes first, so that all is worked out anew.
        let all = BTreeSet::from_iter(end.regions().into_iter().flat_map(|region| grid.chunks(region)));
        let nothing = BTreeSet::new();
        let wanted = loaded_chunks(&end, grid);
        // Not with a tool, which would be blamed for what unloading loses.
        let is_any_loaded = (autoload || declared.needs_load) && tools.is_empty();
        let first = if cx.mirror.whole.has_viewed { &wanted } else { &cx.mirror.whole.asked };
        let log = log.chain(reloading([if is_any_loaded { &all } else { &nothing }, first], cx));
        let Some((mut run, mut fresh)) = again::start(&setup, HOW, log, &end.regions(), cx)? else {
            return Ok(());
        };
        let has = loaded_chunks(&fresh, grid);
        if has != wanted {
            let rest = reloading([&(&has - &wanted), &(&wanted - &has)], cx);
            let Some(later) = again::go_on(&mut run, rest, &end.regions(), cx)? else { return Ok(()) };
            fresh = later;
        }

        let found = difference([&fresh, &end], cx.setup, declared);
        // Near what is not loaded, a tool may have met terrain that was not finished.
        let is_final =
            declared.margin == 0 || matches!(cx.setup.header().terrain, Terrain::Flat | Terrain::Empty);
        if let Some(Difference::Voxel(cell, _)) = found
            && !(is_final && tools.iter().any(|bounds| bounds.contains(cell)))
        {
            return cx.out.skip("runs whose voxels differ, which the `field` check covers");
        }
        let logged =
            steps.iter().filter(|step| !step.refused && changes_the_world(&step.op)).map(|step| step.at.line);
        let given = match edits.len() {
            0 => "in an instance that only loads".to_owned(),
            _ => format!(
                "in an instance that runs {} and then loads",
                orders::lines(edits.iter().map(|step| step.at.line))
            ),
        };
        let ways = [given, format!("after {}", orders::lines(itertools::Itertools::dedup(logged)))];
        let codes =
            [Code::FreshnessTool, Code::FreshnessList, Code::FreshnessAttribute, Code::FreshnessStale];
        Comparison { how: HOW, ways, codes }.conclude(found, cx);
        Ok(())
    }
}
