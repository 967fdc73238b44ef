//! Makes edits use fewer and earlier materials, and takes the others out of the world.

use std::collections::BTreeSet;

use super::{
    numbers::simpler_integers,
    trial::{Draft, Trial},
};
use crate::log::{Edit, Material, Op, Terrain};

/// Says whether anything became simpler.
pub(super) fn run(trial: &mut Trial<'_>) -> bool {
    if !trial.draft.world.has_materials() {
        return false;
    }
    let mut changed = false;
    for at in 0..trial.draft.ops.len() {
        while with_earlier_materials(&trial.draft, at)
            .into_iter()
            .any(|edit| trial.simplify(|draft| draft.ops[at] = edit.into()))
        {
            changed = true;
        }
    }
    let any_palette = trial.declared().any_material;
    // An engine's own terrain may use any of its materials.
    while trial.draft.world.terrain != Terrain::Own
        && plainer_palettes(&trial.draft, any_palette)
            .into_iter()
            .any(|list| trial.simplify(|draft| draft.world.materials = list))
    {
        changed = true;
    }
    changed | (trial.draft.world.surface.is_some() && trial.simplify(|draft| draft.world.surface = None))
}

/// The first material goes without saying.
fn with_earlier_materials(draft: &Draft, at: usize) -> Vec<Edit> {
    let Some((edit, name)) = draft.ops[at].edit().and_then(|edit| Some((edit, edit.material()?))) else {
        return Vec::new();
    };
    let all = draft.world.materials.as_deref().unwrap_or_default();
    let Some(own) = all.iter().position(|material| material.name == *name) else { return Vec::new() };
    let with = |place: usize| {
        let mut edit = edit;
        *edit.material_mut() = (place > 0).then(|| all[place].name.as_str().into());
        edit
    };
    // Numbers count from 1, and those are what run out of bits.
    let earlier =
        simpler_integers(own as i128 + 1).into_iter().filter_map(|number| usize::try_from(number - 1).ok());
    [0].into_iter().chain(earlier.filter(|place| *place > 0)).map(with).collect()
}

/// An engine with a palette of its own may count on its numbers, so then only the last materials can go.
fn plainer_palettes(draft: &Draft, any_palette: bool) -> Vec<Option<Vec<Material>>> {
    let Some(all) = &draft.world.materials else { return Vec::new() };
    let mut used = BTreeSet::from([all[0].name.clone()]);
    for op in &draft.ops {
        used.extend(op.edit().and_then(Edit::material).map(|name| name.to_string()));
        if let Op::Base(samples) | Op::Write(samples) = op {
            used.extend(samples.material.iter().flat_map(|list| list.names()).map(str::to_owned));
        }
    }
    let is_used = |material: &Material| used.contains(&material.name);
    let mut lists = vec![all[..=all.iter().rposition(is_used).unwrap_or(0)].to_vec()];
    if any_palette {
        lists.insert(0, all.iter().filter(|material| is_used(material)).cloned().collect());
        for at in (0..all.len()).filter(|at| !all[*at].is_plain()).take(8) {
            lists.push_mut(all.clone())[at] = Material::new(&all[at].name);
        }
    }
    [None].into_iter().chain(lists.into_iter().filter(|list| list != all).map(Some)).collect()
}
