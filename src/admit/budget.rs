//! The player's limits, and what has been spent of them.

use std::f64::consts::PI;

use glam::DVec3;

use crate::{
    log::{Brush, Form, Limits, Refusal, Shape},
    space::cast,
    stage::Spent,
};

/// Volumes are summed as multiples of 2^-32, so the total does not depend on the order and a refund is exact.
const UNIT: f64 = (1_u64 << 32) as f64;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    pub limits: Limits,
    edits: u64,
    volume: i128,
}

impl Budget {
    /// For an edit that is otherwise legal.
    pub(crate) fn allows(&self, edit: &Form<'_>) -> Result<(), Refusal> {
        let Limits { edits, radius: max_radius, volume: max_volume, .. } = self.limits;
        if edits > 0 && self.edits >= edits {
            Err(Refusal::EditLimit)
        } else if max_radius > 0.0 && radius(edit) > max_radius {
            Err(Refusal::RadiusLimit)
        } else if max_volume > 0.0 && self.volume + volume(edit) > cast::round(max_volume * UNIT) {
            Err(Refusal::VolumeLimit)
        } else {
            Ok(())
        }
    }

    pub(crate) fn spend(&mut self, edit: &Form<'_>) {
        self.edits += 1;
        self.volume += volume(edit);
    }

    pub(crate) fn refund(&mut self, edit: &Form<'_>) {
        self.edits -= 1;
        self.volume -= volume(edit);
    }

    pub(crate) fn refund_all(&mut self) {
        (self.edits, self.volume) = (0, 0);
    }

    pub(crate) fn spent(&self) -> Spent {
        Spent { edits: self.edits, volume: self.volume as f64 / UNIT }
    }
}

/// Whether an edit is over the limits by more than any rounding.
pub(crate) fn plainly_refuses(limits: Limits, spent: Spent, edit: &Form<'_>) -> bool {
    let limits = limits.radius(limits.radius * 1.001).volume(limits.volume * 1.001);
    Budget { limits, edits: spent.edits, volume: cast::round(spent.volume.clamp(0.0, 1e20) * UNIT) }
        .allows(edit)
        .is_err()
}

fn radius(edit: &Form<'_>) -> f64 {
    match *edit {
        Form::Brush(brush) => DVec3::from(brush.half()).max_element(),
        Form::Blocks { .. } | Form::Write(_) => 0.0,
    }
}

fn volume(edit: &Form<'_>) -> i128 {
    let capsule = |radius: f64, length: f64| PI * radius * radius * (4.0 / 3.0 * radius + length);
    let volume = match *edit {
        Form::Brush(Brush { at, shape, effect, .. }) => match shape {
            Shape::Sphere { radius } => capsule(radius, 0.0),
            Shape::Box { half } => 8.0 * (DVec3::from(half) + effect.falloff).element_product(),
            Shape::Capsule { to, radius } => {
                capsule(radius + effect.falloff, DVec3::from(to.minus(at)).length())
            }
        },
        Form::Blocks { cells, .. } => cells.volume() as f64,
        Form::Write(samples) => samples.density.len() as f64,
    };
    cast::round(volume * UNIT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::{Edit, Sphere};

    #[test]
    fn no_limit_and_a_close_one_refuse_nothing_plainly() {
        let edit = Edit::from(Sphere::new([0, 0, 0]).radius(100.0)).form();
        let refuses = |limits| plainly_refuses(limits, Spent { edits: 0, volume: 0.0 }, &edit);
        let none = Limits::default();
        assert_eq!([none, none.radius(99.95), none.volume(4.187e6)].map(refuses), [false; 3]);
        assert_eq!([none.radius(99.8), none.volume(4.18e6)].map(refuses), [true; 2]);
    }
}
