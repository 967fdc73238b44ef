//! The one interface through which logs run on any engine.

use super::{Called, Digests, Event, LimitError, Stages};
use crate::log::{Answer, Op};

/// Lent each event of a run, with its line and the live stages to ask more of.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(u64, &Event<'_>, &mut Stages) -> Called<()>;

/// One world of an engine: the reference, swapped stages or a whole engine, in this process or another.
pub(crate) trait Instance {
    /// Runs one operation. Stages lend each of their calls to `watch`.
    fn apply(&mut self, line: u64, op: &Op, watch: Watcher<'_>) -> Called<Result<Answer, LimitError>>;

    /// Ends the log, and gives the digests of its voxels and of what is drawn, if it has stages to show those.
    fn finish(&mut self, line: u64, watch: Watcher<'_>) -> Called<Option<Digests>>;
}
