//! `faces` and `seams`, of a whole engine: once it has settled, it draws its own voxels.

use crate::{
    check::prelude::*,
    oracle::{
        faces::{
            self,
            shading::{MOST_REACH, Shading},
        },
        shown::smooth::Scene,
        surface,
    },
};

const MAY_BE_COARSE: &str =
    "small shapes that a coarse level of detail may leave out, before any mesh is drawn";

#[derive(Default)]
pub(crate) struct Faces {
    shading: Shading,
}

#[derive(Default)]
pub(crate) struct Seams;

/// The patches to judge, in a world of that kind.
fn settled<'a>(event: &Event<'a>, of_cubes: bool, cx: &mut Context<'_>) -> Option<&'a Look> {
    let Event::Looked(look) = *event else { return None };
    let is_judged = look.is_settled() && cx.mirror.shows.meshes && cx.setup.header().is_cubes() == of_cubes;
    if is_judged && look.is_partial {
        cx.out.sampled(PARTIAL_LOOK);
    }
    is_judged.then_some(look)
}

fn has_anything(patch: &&Patch) -> bool {
    patch.inside.contains(&true) || patch.meshes.iter().flatten().any(|drawn| !drawn.mesh.is_empty())
}

pub(super) fn of_face(
    faces::Flaw { code, cell, side, expected, actual }: faces::Flaw,
    grid: Grid,
) -> Finding {
    let finding = Finding::new(code, Place::Cell(cell), expected, actual);
    let Some(side) = side else { return finding };
    finding.detail(format!(": the {side} side of cell {cell}")).evidence(|evidence| {
        evidence.side = Some(side.to_string());
        evidence.on_border = Some(grid.chunk_of(cell) != grid.chunk_of(side.of(cell)));
    })
}

pub(super) fn of_surface(
    surface::Flaw { code, at, expected, actual }: surface::Flaw,
    patch: &Patch,
) -> Finding {
    let cell = Position::from(patch.read.min).plus(at).cell();
    Finding::new(code, cell.map_or(Place::Region(patch.cells), Place::Cell), expected, actual)
}

impl Check for Faces {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let Some(look) = settled(event, true, cx) else { return Ok(()) };
        let mut meshes = look.patches.iter().flat_map(|patch| patch.meshes.iter().flatten());
        if cx.setup.palette().materials().len() > 1
            && meshes.any(|drawn| !drawn.mesh.is_empty() && drawn.mesh.material.is_empty())
        {
            cx.out.sampled("the materials of meshes that report no materials");
        }
        if look.has_levels == Some(true) {
            cx.out.sampled("cubes that may be drawn at a coarse level of detail");
        }
        for patch in look.patches.iter().filter(has_anything) {
            let (palette, tolerance) = (cx.setup.palette(), surface::tolerance(cx.declared()));
            let is_shaded = patch.meshes.iter().flatten().any(|drawn| Shading::is_in(&drawn.mesh));
            let flaw = faces::judge_patch(patch, palette, tolerance)
                .or_else(|| is_shaded.then(|| self.shading.judge(patch, palette, tolerance, MOST_REACH))?);
            cx.out.judge(flaw.map(|flaw| of_face(flaw, cx.setup.grid()).symptom(Symptom::Downstream)));
        }
        Ok(())
    }
}

impl Check for Seams {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let Some(look) = settled(event, false, cx) else { return Ok(()) };
        for patch in look.patches.iter().filter(has_anything) {
            let scene =
                |has_levels: bool| Scene::new(patch, cx.setup, cx.declared(), has_levels, |_, _| true);
            let lenient = scene(look.has_levels != Some(false));
            match lenient.judge() {
                Ok(()) if lenient.is_too_tangled() => cx.out.sampled("regions with too many long triangles"),
                Ok(()) if look.has_levels.is_none() && scene(false).judge().is_err() => {
                    cx.out.sampled(MAY_BE_COARSE)
                }
                verdict => cx
                    .out
                    .judge(verdict.err().map(|flaw| of_surface(flaw, patch).symptom(Symptom::Downstream))),
            }
        }
        Ok(())
    }
}
