//! Which violations a waiver covers.

use super::{Invariant, UnknownInvariant, Violation};
use crate::stage::Waiver;

/// A waiver whose name has been read.
pub(crate) struct Rule {
    pub waiver: Waiver,
    invariant: Invariant,
    text: String,
}

impl Rule {
    pub(crate) fn new(waiver: &Waiver) -> Result<Self, UnknownInvariant> {
        let (invariant, text) = waiver.name.split_once(':').unwrap_or((&waiver.name, ""));
        Ok(Self {
            waiver: waiver.clone(),
            invariant: invariant.trim().parse()?,
            text: text.trim().to_owned(),
        })
    }

    pub(super) fn covers(&self, violation: &Violation) -> bool {
        violation.invariant == self.invariant
            && (violation.message.contains(&self.text) || violation.place.to_string().contains(&self.text))
    }
}
