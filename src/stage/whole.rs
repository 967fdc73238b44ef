//! An engine that cannot be taken apart.

use crate::log::{Answer, Op};

/// Takes a log's operations and answers them, with no stage to be seen.
pub trait Whole {
    /// Runs any operation but `world`, `expect`, `saw` and `note`. A `settle` returns only when no work is pending.
    /// The answer holds the fields that the engine knows, which may be none. Without `refused`, it has accepted.
    fn apply(&mut self, op: &Op) -> Answer;
}
