//! What the check of any invariant may use, besides the oracles.

pub(super) use super::{
    Code, Place, Value,
    common::{
        cube_picks,
        findings::*,
        meshes::{self, Difference},
        orders::{self, Stretch},
        samples::*,
        words::*,
    },
    run::{
        Check, CheckedRun, Context, Finding, LogPosition, LoggedOp, Mirror, RerunContext, ScanBudget, Symptom,
    },
};
pub(super) use crate::{log::*, space::*, stage::*};
