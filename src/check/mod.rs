//! The invariants, and the violations that their checks find. Checks see the stages only through their traits.

mod common;
mod engine;
mod evidence;
mod prelude;
mod run;
pub(crate) mod shown;
mod stages;
mod violation;
mod waiver;

pub use evidence::{Evidence, Value};
pub(crate) use run::{CheckSet, Findings, Rerun, Unable};
pub use violation::{Echo, Place, Seen, Tally, Violation, Waived};
pub(crate) use waiver::Rule;

pub use crate::invariant::{Code, Invariant};
