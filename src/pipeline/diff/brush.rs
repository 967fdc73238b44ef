//! What one edit does to one sample.

use std::{ops::Add, sync::Arc};

use glam::DVec3;

use super::fixed;
use crate::{
    admit,
    log::{Base, Edit, Effect, Form, Mode, Refusal, Shape},
    space::{Cell, Position, Region},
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

/// What an edit does within its reach.
#[derive(Clone, Debug)]
pub(super) enum Action {
    Brush(Shape, Effect),
    Blocks { solid: bool },
    Write(Arc<Base>),
}

/// A legal edit, placed relative to a nearby cell so that it acts the same anywhere in the range.
#[derive(Clone, Debug)]
pub(crate) struct PlacedEdit {
    pub(super) action: Action,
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
        Self::of_form(&edit.form())
    }

    pub(crate) fn of_form(form: &Form<'_>) -> Result<Self, Refusal> {
        let reach = admit::edit(form)?.map_or(Region::EMPTY, |bounds| bounds.grown(-1, -1));
        let [at, to] = form.ends();
        let anchor = at.cell().ok_or(Refusal::OutOfWorld)?;
        let action = match *form {
            Form::Brush(brush) => Action::Brush(brush.shape, brush.effect),
            Form::Blocks { solid, .. } => Action::Blocks { solid },
            Form::Write(samples) => Action::Write(samples.clone().into()),
        };
        Ok(Self { action, reach, anchor, centre: at.minus(anchor.into()).into(), axis: to.minus(at).into() })
    }

    /// Whether subtracting its effect undoes it.
    pub(super) fn adds(&self) -> bool {
        matches!(self.action, Action::Brush(_, Effect { mode: Mode::Add, .. }))
    }

    /// A sample within its reach, from `at`.
    fn offset(&self, sample: Cell) -> DVec3 {
        let offset = |axis: usize| (sample.0[axis] - self.anchor.0[axis]) as f64;
        DVec3::new(offset(0), offset(1), offset(2)) - self.centre
    }

    /// The signed distance to the shape from a point, which is given from `at`.
    fn distance(&self, shape: Shape, point: DVec3) -> f64 {
        match shape {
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
        }
    }

    /// Whether a sample within its reach lies inside its shape.
    pub(super) fn covers(&self, sample: Cell) -> bool {
        match self.action {
            Action::Brush(shape, _) => self.distance(shape, self.offset(sample)) < 0.0,
            Action::Blocks { .. } | Action::Write(_) => true,
        }
    }

    /// The effect on a sample within its reach, before rounding.
    pub(crate) fn formula(&self, sample: Cell) -> Option<SampleEffect<f64>> {
        match &self.action {
            Action::Brush(shape, effect) => self.brush_formula(*shape, *effect, self.offset(sample)),
            Action::Blocks { solid } => Some(SampleEffect::Set(if *solid { 8.0 } else { -8.0 })),
            Action::Write(samples) => {
                let density = fixed::round_terrain(samples.density[self.reach.index(sample)]);
                Some(SampleEffect::Set(fixed::to_f64(density)))
            }
        }
    }

    /// The effect on one corner of the cell that holds `point`. A brush has that of the point on all eight.
    pub(super) fn formula_between(&self, point: Position, corner: Cell) -> Option<SampleEffect<f64>> {
        match self.action {
            Action::Brush(shape, effect) => {
                self.brush_formula(shape, effect, DVec3::from(point.minus(self.anchor.into())) - self.centre)
            }
            Action::Blocks { .. } | Action::Write(_) => {
                self.reach.contains(corner).then(|| self.formula(corner))?
            }
        }
    }

    fn brush_formula(&self, shape: Shape, effect: Effect, point: DVec3) -> Option<SampleEffect<f64>> {
        let (distance, falloff) = match (shape, effect.mode) {
            (Shape::Sphere { radius }, Mode::Add) => (point.length(), radius),
            _ => (self.distance(shape, point), effect.falloff),
        };
        match effect.mode {
            _ if distance >= falloff => None,
            Mode::Add => {
                let t = distance.max(0.0) / falloff;
                Some(SampleEffect::Add(effect.strength * (1.0 - t * t * (3.0 - 2.0 * t))))
            }
            Mode::Union => Some(SampleEffect::AtLeast((-distance).clamp(-8.0, 8.0))),
            Mode::Subtract => Some(SampleEffect::AtMost(distance.clamp(-8.0, 8.0))),
            Mode::Paint => None,
        }
    }
}
