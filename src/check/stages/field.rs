//! `field`: every sample that the driver reads, and every `probe` and `evaluate`, lies within the tolerance of the
//! formulas. A solid one has the material that the edits gave it.
//!
//! It knows only the reference's noise of `hills` and `caves`. That of another field it takes from a fresh one without
//! edits, and holds to ±8. It does not look at samples that nothing reads.
//!
//! Catches `diff-saturating-sum`, `diff-centre-chunk-only`, `diff-capsule-no-falloff`, `diff-positions-f32`,
//! `diff-fill-exclusive-max` and `diff-paint-fills-air`.

use crate::{
    check::{
        common::probes::{judge_query, wrong},
        prelude::*,
    },
    oracle::{
        density,
        field::{FieldModel, Ground},
        noise,
    },
};

#[derive(Default)]
pub(crate) struct Field {
    model: Option<FieldModel>,
    bare: Option<Box<dyn calls::FieldCalls>>,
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
        let Self { model, bare } = self;
        let model = model.get_or_insert_with(|| FieldModel::new(cx.setup, cx.declared().tolerance.density));
        let palette = cx.setup.palette();
        let numbers = |probed: Probed| Answer::default().density(probed.density).offset(probed.offset);
        let mut ground = |region: Region| {
            if let Some(terrain) = density::terrain(cx.setup.header(), region) {
                return Ok(terrain);
            } else if !cx.engine.owns(Role::Field) {
                return Ok(noise::terrain(cx.setup.header(), region));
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
            Event::Compared { .. } | Event::Probed { .. } | Event::Evaluated { .. }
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
            _ => return Ok(()),
        };
        cx.out.conclude(finding)
    }
}
