//! `continuity`: what was required at the last `settle`, and has not changed since, is drawn after every frame.

use std::collections::BTreeSet;

use super::drawing::{of_face, of_surface};
use crate::{
    check::prelude::*,
    oracle::{faces, shown::smooth::Scene, surface, voxels::MOVING},
    stage::TOOL_MARGIN,
};

#[derive(Default)]
pub(crate) struct Continuity {
    /// The bounds of what has changed since the last `settle`.
    changed: Vec<Region>,
    has_seen_moving: bool,
    /// The chunks that had a mesh of the finest level at a `settle`, with no move of the camera since.
    fine: BTreeSet<Chunk>,
}

impl Continuity {
    fn note_levels(&mut self, look: &Look, grid: Grid) {
        for drawn in look.patches.iter().flat_map(|patch| patch.meshes.iter().flatten()) {
            // Its origin says which chunk it is of only if it lies there.
            let is_near = |offset: &f32| (-2.0..grid.size() as f32 + 2.0).contains(offset);
            let is_aligned = grid.origin(grid.chunk_of(drawn.origin)) == drawn.origin;
            if drawn.level == Some(0) && is_aligned && drawn.mesh.positions.iter().flatten().all(is_near) {
                self.fine.insert(grid.chunk_of(drawn.origin));
            }
        }
    }

    /// For each cell of a patch, whether it has been loaded and the same since then.
    fn unchanged(&self, patch: &Patch, cx: &Context<'_>) -> Vec<bool> {
        let (grid, state) = (cx.setup.grid(), &cx.mirror.whole);
        let margin = i64::from(cx.declared().margin) * grid.size();
        let is_steady = |chunk: &Chunk| {
            let around = grid.cells(*chunk).grown(margin, margin).intersection(&state.world());
            state.is_steady(*chunk) && grid.chunks(around).all(|other| state.is_steady(other))
        };
        let steady = BTreeSet::from_iter(grid.chunks(patch.read).filter(is_steady));
        let mut unchanged =
            Vec::from_iter(patch.read.cells().map(|cell| steady.contains(&grid.chunk_of(cell))));
        let inset = -i64::from(cx.setup.header().is_cubes());
        for bounds in &self.changed {
            patch.places(bounds.grown(inset, inset)).for_each(|(_, at)| unchanged[at] = false);
        }
        unchanged
    }

    /// `None` if nothing is required.
    fn judge(&self, patch: &Patch, has_levels: bool, cx: &Context<'_>) -> Option<Option<Finding>> {
        let unchanged = self.unchanged(patch, cx);
        let missing = if cx.setup.header().is_cubes() {
            let tolerance = surface::tolerance(cx.declared());
            let verdict = faces::missing_in(patch, cx.setup.palette(), tolerance, |_, at| unchanged[at])?;
            verdict
                .err()
                .map(|flaw| of_face(faces::Flaw { code: Code::ContinuityGap, ..flaw }, cx.setup.grid()))
        } else {
            match Scene::new(patch, cx.setup, cx.declared(), has_levels, |_, at| unchanged[at])
                .with_fine(&self.fine)
                .judge_missing()
            {
                Ok(any) => return any.then_some(None),
                Err(flaw) => Some(of_surface(surface::Flaw { code: Code::ContinuityGap, ..flaw }, patch)),
            }
        };
        Some(missing.map(|finding| finding.stage(Stage::Mesh).symptom(Symptom::StaleMesh)))
    }
}

impl Check for Continuity {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Answered { op: Op::Settle, .. } => self.changed.clear(),
            Event::Answered { op: Op::Camera(_) | Op::View(_) | Op::Crash, .. } => self.fine.clear(),
            // One that goes too far is left to `field`, which says so.
            Event::Answered { op: Op::Tool(_), .. } => self
                .changed
                .extend(cx.mirror.changed.iter().map(|bounds| bounds.grown(TOOL_MARGIN, TOOL_MARGIN))),
            Event::Answered { .. } => self.changed.extend(&cx.mirror.changed),
            Event::Looked(look) => {
                let palette = cx.setup.palette();
                let moves = |number: &u16| palette.get(*number).is_some_and(|material| material.moves);
                self.has_seen_moving |= look.patches.iter().any(|patch| patch.material.iter().any(moves));
                if look.occasion != Occasion::Frame {
                    self.note_levels(look, cx.setup.grid());
                    return Ok(());
                } else if self.has_seen_moving || cx.mirror.customized || cx.mirror.whole.is_unknown {
                    let why = if cx.mirror.customized { AFTER_CUSTOM } else { AFTER_CRASH };
                    return cx.out.skip(if self.has_seen_moving { MOVING } else { why });
                }
                for patch in &look.patches {
                    if let Some(finding) = self.judge(patch, look.has_levels != Some(false), cx) {
                        cx.out.judge(finding);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}
