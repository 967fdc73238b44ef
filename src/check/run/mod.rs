//! What runs the checks, and keeps their state.

mod check_set;
mod context;
mod crash;
mod effects;
mod finding;
mod findings;
mod mirror;
mod position;
mod registry;
mod saves;
mod scan_budget;
pub(super) mod second_run;
mod trace;

pub(crate) use check_set::CheckSet;
pub(crate) use context::Rerun;
pub(super) use context::{Check, CheckedRun, Context, RerunContext};
pub(crate) use crash::Unable;
pub(super) use effects::Symptom;
pub(super) use finding::Finding;
pub(crate) use findings::Findings;
pub(super) use mirror::{LoggedOp, Mirror};
pub(super) use position::LogPosition;
pub(super) use scan_budget::ScanBudget;
