//! The one interface through which logs run on any engine.

use super::{Called, Digests, Event, LimitError, Look, Stages};
use crate::{
    log::{Answer, Op},
    space::Region,
};

/// The call that a failure names when a view keeps an engine with `needs_load` from loading an operation's cells.
pub(crate) const NEEDS_LOAD: &str = "needs_load";

/// How many operations an instance is told of at a time.
pub(crate) const FORESEEN: usize = 256;

/// Lent each event of a run, with its line and the live stages to ask more of.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(u64, &Event<'_>, &mut Stages) -> Called<()>;

/// One world of an engine: the reference, swapped stages or a whole engine, in this process or another.
pub(crate) trait Instance {
    /// Tells it of an operation that is to come. Those that it is told of must be the next that it runs, in that order.
    fn foresee(&mut self, op: &Op);

    /// The same for a `look`, after the last of those.
    fn foresee_look(&mut self, regions: &[Region]);

    /// Runs one operation. Stages lend each of their calls to `watch`.
    fn apply(&mut self, line: u64, op: &Op, watch: Watcher<'_>) -> Called<Result<Answer, LimitError>>;

    /// What a whole engine shows of some regions. An engine in stages lacks this.
    fn look(&mut self, regions: &[Region]) -> Called<Look>;

    /// Ends the log, and gives the digests of its voxels and of what is drawn, if it has stages to show those.
    fn finish(&mut self, line: u64, watch: Watcher<'_>) -> Called<Option<Digests>>;
}
