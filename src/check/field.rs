//! `field`: every sample that the driver reads, and every probe, lies within the tolerance of the formulas.
//!
//! It does not know the noise of `hills` and `caves`: it takes that from a fresh field without edits, and
//! holds it to ±8. It does not look at samples that nothing reads.
//!
//! Catches `diff-saturating-sum`, `diff-centre-chunk-only`, `diff-capsule-no-falloff` and
//! `diff-positions-f32`.

use super::{Check, Context, Place, violation::Finding};
use crate::{
    log::Op,
    oracle::field::{self, FieldModel, Ground, Interval},
    space::{Cell, Region},
    stage::{self, Event, Probed, Stage, watch::Watched},
};

#[derive(Default)]
pub(super) struct Field {
    model: FieldModel,
    bare: Option<Watched<dyn stage::Field>>,
}

fn wrong(what: &str, sample: Cell, right: Interval, actual: f64) -> Finding {
    let expected = format!("{:.4} ± {:.4}", (right.low + right.high) / 2.0, (right.high - right.low) / 2.0);
    Finding::new(
        Stage::Diff,
        Place::Cell(sample),
        format!("{what} is not what the formulas give"),
        expected,
        format!("{actual:.4}"),
    )
}

fn judge_probe(model: &mut FieldModel, sample: Cell, probed: Probed, ground: Ground<'_>) -> Option<Finding> {
    let (density, terrain) = model.probe(sample, ground);
    let offset = Interval { low: probed.density - terrain.high, high: probed.density - terrain.low };
    let checks =
        [("the probed density", density, probed.density), ("the probed offset", offset, probed.offset)];
    checks
        .into_iter()
        .find(|(_, right, actual)| !right.holds(*actual))
        .map(|(what, right, actual)| wrong(what, sample, right, actual))
}

impl Check for Field {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) {
        let Self { model, bare } = self;
        let mut ground = |region: Region| {
            field::terrain(cx.setup.header(), region).unwrap_or_else(|| {
                let noise = bare.get_or_insert_with(|| cx.engine.new_field(cx.setup)).samples(region);
                noise.values().iter().map(|density| f64::from(*density).clamp(-8.0, 8.0)).collect()
            })
        };
        let finding = match *event {
            Event::Decided { op, verdict: Ok(()) } => {
                let bounds = cx.mirror.legal_bounds().unwrap_or(Region::new([1; 3], [0; 3]));
                return match op {
                    Op::Undo => model.undo(),
                    Op::Clear => model.clear(),
                    Op::Base(base) => model.base(base, bounds.grown(-1, -1)),
                    _ => op.edit().into_iter().for_each(|edit| model.apply(edit, bounds)),
                };
            }
            Event::Compared { change: &stage::Change { after: samples, .. }, .. }
            | Event::Started { samples, .. } => model
                .judge(samples, &mut ground)
                .map(|(sample, right, actual)| wrong("a sample", sample, right, actual)),
            Event::Probed { sample, probed } => judge_probe(model, sample, probed, &mut ground),
            _ => return,
        };
        cx.out.judge(finding);
    }
}
