//! Why an operation ends before its answer.

use crate::{
    log::Refusal,
    stage::{Failure, LimitError},
};

#[derive(Debug, thiserror::Error)]
pub(super) enum Stop {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Limit(#[from] LimitError),
    #[error(transparent)]
    Failed(#[from] Box<Failure>),
}
