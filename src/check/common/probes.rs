//! Judging the answer of a `probe` or an `evaluate` by the formulas.

use crate::{
    check::{Code, Place, run::Finding},
    log::{AIR, Answer, Operand, Palette},
    oracle::{
        density::Interval,
        field::{FieldModel, Ground},
    },
    stage::{Called, MATERIAL},
};

pub(crate) fn wrong(code: Code, place: Place, right: Interval, actual: f64) -> Finding {
    let expected = format!("{:.4} ± {:.4}", (right.low + right.high) / 2.0, (right.high - right.low) / 2.0);
    Finding::new(code, place, expected, format!("{actual:.4}"))
}

/// Judges the numbers of a `probe` or an `evaluate`, given what is right for the density and for the terrain.
fn judge_numbers(place: Place, (density, terrain): (Interval, Interval), answer: &Answer) -> Option<Finding> {
    let (code, verb) = if let Place::Cell(_) = place {
        (Code::FieldProbe, "probed")
    } else {
        (Code::FieldEvaluate, "evaluated")
    };
    let given = answer.density.map_or(density, |given| Interval { low: given, high: given });
    let offset = Interval { low: given.low - terrain.high, high: given.high - terrain.low };
    let checks = [("density", density, answer.density), ("offset", offset, answer.offset)];
    let number = checks.into_iter().find_map(|(field, right, actual)| {
        let finding = wrong(code, place.clone(), right, actual.filter(|actual| !right.holds(*actual))?);
        let message = format!("the {verb} {field} does not match the terrain and edit formulas");
        Some(finding.message(message).evidence(|evidence| evidence.field = Some(field)))
    });
    number.or_else(|| {
        let solid =
            answer.solid.filter(|solid| if *solid { density.high <= 0.0 } else { density.low > 0.0 })?;
        let [expected, actual] = [!solid, solid].map(|solid| if solid { "solid" } else { "air" });
        Some(Finding::new(Code::FieldSolid, place, expected, actual))
    })
}

pub(crate) fn judge_query(
    model: &mut FieldModel,
    query: Operand<'_>,
    answer: &Answer,
    palette: &Palette,
    ground: Ground<'_>,
) -> Called<Option<Finding>> {
    if let Operand::Point(point) = query
        && let Some(cell) = point.cell()
    {
        return Ok(judge_numbers(Place::Point(point), model.evaluate(point, cell, ground)?, answer));
    }
    let Operand::Sample(sample) = query else { return Ok(None) };
    let right @ (density, _) = model.probe(sample, ground)?;
    let allowed = model.material(sample, ground)?;
    // Near zero either side is right, but the material must go with the side that was answered.
    let solid = answer.solid.or(answer.density.map(|density| density > 0.0));
    let (may_be_solid, may_be_air) =
        (solid.unwrap_or(density.high > 0.0), !solid.unwrap_or(density.low > 0.0));
    let is_right = |name: &&String| match palette.number(name) {
        Some(0) => may_be_air,
        number => may_be_solid && number.is_some_and(|number| allowed.holds(number)),
    };
    let material = answer.material.as_ref().filter(|name| !is_right(name)).map(|name| {
        let expected = if may_be_solid { allowed.describe(palette) } else { AIR.to_owned() };
        Finding::new(Code::FieldMaterial, Place::Cell(sample), expected, name)
            .message("the probed material does not match the edits")
            .evidence(|evidence| evidence.field = Some(MATERIAL))
    });
    Ok(judge_numbers(Place::Cell(sample), right, answer).or(material))
}
