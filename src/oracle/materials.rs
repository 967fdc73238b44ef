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
    /// No palette has this number.
    pub(super) const NONE: Self = Self([u16::MAX; 2]);

    /// After an edit or a `base` that gives it that number. Air leaves it as it is.
    pub(super) fn set(self, material: u16) -> Self {
        if material == 0 { self } else { Self([material; 2]) }
    }

    /// After a brush that sets `material` where the signed distance is below zero.
    pub(super) fn brushed(self, material: u16, sd: f64, slack: f64) -> Self {
        if sd.abs() > STEP + slack {
            if sd < 0.0 { self.set(material) } else { self }
        } else {
            self.or(material)
        }
    }

    /// After the edits that make `of_none` of [`NONE`](Self::NONE), and `of_any` of [`ANY`](Self::ANY).
    pub(super) fn edited(self, of_none: Self, of_any: Self) -> Self {
        match of_none {
            Self::NONE => self,
            // Either they surely set it, or they leave any open.
            _ if of_none == of_any => of_any,
            Self([first, second]) => self.or(first).or(second),
        }
    }

    fn or(self, material: u16) -> Self {
        let Self([first, second]) = self;
        if self.holds(material) {
            self
        } else if self == Self::NONE {
            Self([material; 2])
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

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn what_edits_make_of_none_and_of_any_tells_what_they_make_of_every_terrain() {
        let brushes = (1..=3).cartesian_product([-1.0, 0.0, 1.0]);
        for edits in std::iter::repeat_n(brushes, 4).multi_cartesian_product() {
            let after = |start: Allowed| {
                edits.iter().fold(start, |allowed, (material, sd)| allowed.brushed(*material, *sd, 0.0))
            };
            for terrain in [Allowed::FIRST, Allowed([2, 3]), Allowed([4; 2]), Allowed::ANY] {
                let net = terrain.edited(after(Allowed::NONE), after(Allowed::ANY));
                assert_eq!(net, after(terrain), "{terrain:?} under {edits:?}");
            }
        }
    }
}
