//! The materials that are right for a sample.

use super::density::STEP;
use crate::log::{AnyEdit, Edit, Mode, Palette};

/// One material, or where rounding decides whether a brush covers the sample, two. After more such brushes, any.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Allowed([u16; 2]);

impl Allowed {
    /// What terrain is of.
    pub(super) const FIRST: Self = Self([1; 2]);
    pub(super) const ANY: Self = Self([0; 2]);

    /// After an edit or a `base` that gives it that number. Air leaves it as it is.
    pub(super) fn set(self, material: u16) -> Self {
        if material == 0 { self } else { Self([material; 2]) }
    }

    /// After a brush that sets `material` where the signed distance is below zero.
    pub(super) fn brushed(self, material: u16, sd: f64, slack: f64) -> Self {
        let Self([first, second]) = self;
        if sd.abs() > STEP + slack {
            if sd < 0.0 { self.set(material) } else { self }
        } else if self.holds(material) {
            self
        } else if first == second {
            Self([first, material])
        } else {
            Self::ANY
        }
    }

    pub(crate) fn holds(self, material: u16) -> bool {
        material != 0 && (self == Self::ANY || self.0.contains(&material))
    }

    /// Whether one of those that it names passes a test.
    pub(super) fn names(self, test: impl Fn(u16) -> bool) -> bool {
        self != Self::ANY && self.0.into_iter().any(test)
    }

    pub(crate) fn describe(self, palette: &Palette) -> String {
        match self.0.map(|material| palette.describe(material)) {
            _ if self == Self::ANY => "a solid material".to_owned(),
            [first, second] if first == second => first,
            [first, second] => format!("{first} or {second}"),
        }
    }
}

/// The numbers that an edit sets: none, one, or for a `write` one for each sample.
pub(super) fn set_by(edit: AnyEdit<'_>, palette: &Palette) -> Vec<u16> {
    let number = |name: &str| palette.number(name).unwrap_or(0);
    match edit {
        AnyEdit::Write(samples) => samples.material.iter().flat_map(|list| list.iter()).map(number).collect(),
        AnyEdit::Plain(edit) if matches!(edit.mode(), Some(Mode::Add | Mode::Subtract)) => Vec::new(),
        AnyEdit::Plain(Edit::Block(block)) if !block.solid => Vec::new(),
        AnyEdit::Plain(edit) => vec![edit.material().as_deref().map_or(1, number)],
    }
}
