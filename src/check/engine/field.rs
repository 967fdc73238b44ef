//! `field`: every sample that the driver reads, and every probe, lies within the tolerance of the formulas.
//!
//! It does not know the noise of `hills` and `caves`: it takes that from a fresh field without edits, and
//! holds it to ±8. It does not look at samples that nothing reads. Of a whole engine it sees only the probes.
//!
//! Catches `diff-saturating-sum`, `diff-centre-chunk-only`, `diff-capsule-no-falloff` and
//! `diff-positions-f32`.

use crate::{
    check::prelude::*,
    oracle::{
        density::{self, Interval},
        field::{FieldModel, Ground},
    },
};

#[derive(Default)]
pub(crate) struct Field {
    model: FieldModel,
    bare: Option<Box<dyn calls::FieldCalls>>,
}

fn wrong(code: Code, sample: Cell, right: Interval, actual: f64) -> Finding {
    let expected = format!("{:.4} ± {:.4}", (right.low + right.high) / 2.0, (right.high - right.low) / 2.0);
    Finding::new(code, Place::Cell(sample), expected, format!("{actual:.4}"))
}

fn judge_probe(
    model: &mut FieldModel,
    sample: Cell,
    probed: &Answer,
    ground: Ground<'_>,
) -> Called<Option<Finding>> {
    let (density, terrain) = model.probe(sample, ground)?;
    let given = probed.density.map_or(density, |given| Interval { low: given, high: given });
    let offset = Interval { low: given.low - terrain.high, high: given.high - terrain.low };
    let checks = [("density", density, probed.density), ("offset", offset, probed.offset)];
    let number = checks.into_iter().find_map(|(field, right, actual)| {
        let finding = wrong(Code::FieldProbe, sample, right, actual.filter(|actual| !right.holds(*actual))?);
        let message = format!("the probed {field} is not what the formulas give");
        Some(finding.message(message).evidence(|evidence| evidence.field = Some(field)))
    });
    Ok(number.or_else(|| {
        let solid =
            probed.solid.filter(|solid| if *solid { density.high <= 0.0 } else { density.low > 0.0 })?;
        let [expected, actual] = [!solid, solid].map(|solid| if solid { "solid" } else { "air" });
        Some(Finding::new(Code::FieldSolid, Place::Cell(sample), expected, actual))
    }))
}

impl Check for Field {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let (Self { model, bare }, whole) = (self, cx.engine.whole.is_some());
        model.slack = cx.declared().tolerance.density;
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
                model.accept(op, cx.mirror.legal_bounds().unwrap_or(Region::new([1; 3], [0; 3])));
                return Ok(());
            }
            Event::Compared { .. } | Event::Started { .. } | Event::Probed { .. } if whole => return Ok(()),
            Event::Compared { .. } | Event::Probed { .. } | Event::Answered { op: Op::Probe(_), .. }
                if cx.mirror.customized =>
            {
                return cx.out.skip(AFTER_CUSTOM);
            }
            Event::Compared { change: &Change { after: samples, .. }, .. }
            | Event::Started { samples, .. }
                if !cx.mirror.customized =>
            {
                let found = model.judge(samples, &mut ground)?;
                found.map(|(sample, right, actual)| {
                    wrong(Code::FieldSample, sample, right, actual).reaching(samples.region())
                })
            }
            Event::Probed { sample, probed } => {
                let answer = Answer::default().density(probed.density).offset(probed.offset);
                judge_probe(model, sample, &answer, &mut ground)?
            }
            Event::Answered { op: Op::Probe(probe), answer, right, .. }
                if right.refusal().or(answer.refusal()).is_none() =>
            {
                if answer.density.or(answer.offset).is_none() && answer.solid.is_none() {
                    return cx.out.skip(UNANSWERED);
                }
                judge_probe(model, probe.cell, answer, &mut ground)?
                    .map(|found| found.symptom(Symptom::Downstream))
            }
            _ => return Ok(()),
        };
        cx.out.conclude(finding)
    }
}
