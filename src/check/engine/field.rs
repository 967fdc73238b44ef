//! `field`: every sample that the driver reads, and every `probe` and `evaluate`, lies within the tolerance of the
//! formulas. A solid one has the material that the edits gave it.
//!
//! It does not know the noise of `hills` and `caves`: it takes that from a fresh field without edits, and
//! holds it to ±8. It does not look at samples that nothing reads. Of a whole engine it sees only the probes.
//!
//! Catches `diff-saturating-sum`, `diff-centre-chunk-only`, `diff-capsule-no-falloff`, `diff-positions-f32`,
//! `diff-fill-exclusive-max` and `diff-paint-fills-air`.

use crate::{
    check::prelude::*,
    oracle::{
        density::{self, Interval},
        field::{FieldModel, Ground},
    },
};

#[derive(Default)]
pub(crate) struct Field {
    model: Option<FieldModel>,
    bare: Option<Box<dyn calls::FieldCalls>>,
}

fn wrong(code: Code, place: Place, right: Interval, actual: f64) -> Finding {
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
        let message = format!("the {verb} {field} is not what the formulas give");
        Some(finding.message(message).evidence(|evidence| evidence.field = Some(field)))
    });
    number.or_else(|| {
        let solid =
            answer.solid.filter(|solid| if *solid { density.high <= 0.0 } else { density.low > 0.0 })?;
        let [expected, actual] = [!solid, solid].map(|solid| if solid { "solid" } else { "air" });
        Some(Finding::new(Code::FieldSolid, place, expected, actual))
    })
}

fn judge_query(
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
            .message("the probed material is not what the edits give")
            .evidence(|evidence| evidence.field = Some(MATERIAL))
    });
    Ok(judge_numbers(Place::Cell(sample), right, answer).or(material))
}

fn judge_samples(
    model: &mut FieldModel,
    samples: &Samples,
    palette: &Palette,
    ground: Ground<'_>,
) -> Called<Option<Finding>> {
    let finding = match model.judge(samples, ground)? {
        Some((sample, right, actual)) => Some(wrong(Code::FieldSample, Place::Cell(sample), right, actual)),
        None => model.judge_materials(samples, ground)?.map(|(sample, right, actual)| {
            Finding::new(
                Code::FieldMaterial,
                Place::Cell(sample),
                right.describe(palette),
                palette.describe(actual),
            )
        }),
    };
    Ok(finding.map(|finding| finding.reaching(samples.region())))
}

impl Check for Field {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let (Self { model, bare }, whole) = (self, cx.engine.whole.is_some());
        let model = model.get_or_insert_with(|| FieldModel::new(cx.setup, cx.declared().tolerance.density));
        let palette = cx.setup.palette();
        let numbers = |probed: Probed| Answer::default().density(probed.density).offset(probed.offset);
        let mut ground = |region: Region| {
            if let Some(terrain) = density::terrain(cx.setup.header(), region) {
                return Ok(terrain);
            }
            let field = match bare {
                Some(field) => field,
                None => bare.insert((cx.engine.field)(cx.setup)?),
            };
            let samples = field.samples(region)?;
            Ok(samples.values().iter().map(|density| f64::from(*density).clamp(-8.0, 8.0)).collect())
        };
        let finding = match *event {
            Event::Decided { op, verdict: Ok(()) } => {
                model.accept(op, cx.mirror.legal_bounds().unwrap_or(Region::EMPTY));
                return Ok(());
            }
            Event::Compared { .. }
            | Event::Started { .. }
            | Event::Probed { .. }
            | Event::Evaluated { .. }
                if whole =>
            {
                return Ok(());
            }
            Event::Compared { .. }
            | Event::Probed { .. }
            | Event::Evaluated { .. }
            | Event::Answered { op: Op::Probe(_) | Op::Evaluate(_), .. }
                if cx.mirror.customized =>
            {
                return cx.out.skip(AFTER_CUSTOM);
            }
            Event::Compared { change: &Change { after: samples, .. }, .. }
            | Event::Started { samples, .. }
                if !cx.mirror.customized =>
            {
                judge_samples(model, samples, palette, &mut ground)?
            }
            Event::Probed { sample, probed, material } => {
                let answer =
                    Answer { material: material.map(|number| palette.describe(number)), ..numbers(probed) };
                judge_query(model, Operand::Sample(sample), &answer, palette, &mut ground)?
            }
            Event::Evaluated { at, probed } => {
                judge_query(model, Operand::Point(at), &numbers(probed), palette, &mut ground)?
            }
            Event::Answered { op, answer, right, .. }
                if op.class() == Class::FieldQuery && right.refusal().or(answer.refusal()).is_none() =>
            {
                if answer.fields().all(|field| !["density", "offset", "solid", MATERIAL].contains(&field)) {
                    return cx.out.skip(UNANSWERED);
                }
                judge_query(model, op.operand(), answer, palette, &mut ground)?
                    .map(|found| found.symptom(Symptom::Downstream))
            }
            _ => return Ok(()),
        };
        cx.out.conclude(finding)
    }
}
