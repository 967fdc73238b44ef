//! What one edit does to one sample.

use std::ops::Add;

use glam::DVec3;

use crate::{
    admit,
    log::{Edit, Effect, Form, Mode, Refusal, Shape},
    space::{Cell, Region},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SampleEffect<T> {
    Add(T),
    AtLeast(T),
    AtMost(T),
    Set(T),
}

impl<T: Copy + PartialOrd + Add<Output = T>> SampleEffect<T> {
    #[inline(always)]
    pub(crate) fn on(self, density: T) -> T {
        match self {
            SampleEffect::Add(amount) => density + amount,
            SampleEffect::AtLeast(floor) if density < floor => floor,
            SampleEffect::AtMost(ceiling) if density > ceiling => ceiling,
            SampleEffect::AtLeast(_) | SampleEffect::AtMost(_) => density,
            SampleEffect::Set(value) => value,
        }
    }
}

impl<T> SampleEffect<T> {
    #[inline(always)]
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> SampleEffect<U> {
        match self {
            SampleEffect::Add(value) => SampleEffect::Add(convert(value)),
            SampleEffect::AtLeast(value) => SampleEffect::AtLeast(convert(value)),
            SampleEffect::AtMost(value) => SampleEffect::AtMost(convert(value)),
            SampleEffect::Set(value) => SampleEffect::Set(convert(value)),
        }
    }
}

/// A legal edit, placed relative to a nearby cell so that it acts the same anywhere in the range.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedEdit {
    pub(super) form: Form,
    /// The samples that it can change.
    pub reach: Region,
    pub(super) anchor: Cell,
    /// `at`, from the anchor.
    pub(super) centre: DVec3,
    /// From `at` to a capsule's other end.
    pub(super) axis: DVec3,
}

impl PlacedEdit {
    pub(crate) fn new(edit: Edit) -> Result<Self, Refusal> {
        let reach = admit::edit(&edit)?.grown(-1, -1);
        let [at, to] = edit.ends();
        let anchor = at.cell().ok_or(Refusal::OutOfWorld)?;
        Ok(Self {
            form: edit.form(),
            reach,
            anchor,
            centre: at.minus(anchor.into()).into(),
            axis: to.minus(at).into(),
        })
    }

    /// Whether subtracting its effect undoes it.
    pub(super) fn adds(&self) -> bool {
        matches!(self.form, Form::Brush(brush) if brush.effect.mode == Mode::Add)
    }

    /// The effect on a sample, before rounding.
    pub(crate) fn formula(&self, sample: Cell) -> Option<SampleEffect<f64>> {
        let offset = |axis: usize| (sample.0[axis] - self.anchor.0[axis]) as f64;
        let point = DVec3::new(offset(0), offset(1), offset(2)) - self.centre;
        let (shape, Effect { mode, strength, mut falloff }) = match self.form {
            Form::Block(block) => return Some(SampleEffect::Set(if block.solid { 8.0 } else { -8.0 })),
            Form::Brush(brush) => (brush.shape, brush.effect),
        };
        let distance = match shape {
            Shape::Sphere { radius } if mode == Mode::Add => {
                falloff = radius;
                point.length()
            }
            Shape::Sphere { radius } => point.length() - radius,
            Shape::Box { half } => {
                let beyond = point.abs() - DVec3::from(half);
                beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
            }
            Shape::Capsule { radius, .. } => {
                let length = self.axis.length_squared();
                let along = if length > 0.0 { (point.dot(self.axis) / length).clamp(0.0, 1.0) } else { 0.0 };
                (point - self.axis * along).length() - radius
            }
        };
        (distance < falloff).then(|| match mode {
            Mode::Add => {
                let t = distance.max(0.0) / falloff;
                SampleEffect::Add(strength * (1.0 - t * t * (3.0 - 2.0 * t)))
            }
            Mode::Union => SampleEffect::AtLeast((-distance).clamp(-8.0, 8.0)),
            Mode::Subtract => SampleEffect::AtMost(distance.clamp(-8.0, 8.0)),
        })
    }
}
