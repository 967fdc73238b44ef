//! The materials of a generated world.

use super::dice::Dice;
use crate::log::Material;

/// For an engine that takes any. Most are short, so that two edits often have the same material.
pub(super) fn palette(dice: &mut Dice<'_>) -> Vec<Material> {
    let clear = |name: &str| Material::new(name).opaque(false);
    let mut materials = vec![Material::new("stone")];
    let others = [
        (Material::new("dirt"), 2),
        (clear("glass"), 2),
        (clear("ice"), 4),
        (clear("water").pickable(false), 4),
        (clear("fern").cube(false), 8),
        (Material::new("slab").cube(false), 12),
        (Material::new("mist").pickable(false), 16),
    ];
    materials.extend(others.into_iter().filter(|(_, odds)| dice.one_in(*odds)).map(|(material, _)| material));
    if dice.one_in(8) {
        // The terrain is of the first.
        materials.reverse();
    }
    if dice.one_in(6) {
        let count = (1 << dice.pick(&[8, 8, 8, 4, 5, 6, 7, 10])) + 2;
        materials.extend((materials.len() + 1..=count).map(|number| Material::new(&format!("m{number}"))));
    }
    materials
}
