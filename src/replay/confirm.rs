//! Telling a log's own failure from one that earlier logs have left in the engine's process.

use super::Replay;

/// Runs the log of that `number`. If it fails in a process that has served others, it runs again in a new one, and
/// that result stands unless it is less severe. The default severity is that of a pass.
///
/// Gives the result, and if it fails only after other logs, their numbers in order.
pub(crate) fn confirmed<T, S: Ord + Default>(
    replay: impl Fn() -> Replay,
    number: u64,
    mut run: impl FnMut(&Replay) -> T,
    severity: impl Fn(&T) -> S,
) -> (T, Vec<u64>) {
    let first = replay();
    first.begin_log(number);
    let result = run(&first);
    let host = first.engine.host.as_ref().filter(|_| severity(&result) > S::default());
    let earlier_logs = host.map(|host| host.earlier_logs()).unwrap_or_default();
    // An engine may allow only one process at a time.
    drop(first);
    if earlier_logs.is_empty() {
        return (result, earlier_logs);
    }
    let alone = replay().in_new_process();
    alone.begin_log(number);
    match run(&alone) {
        own if severity(&own) >= severity(&result) => (own, Vec::new()),
        _ => (result, earlier_logs),
    }
}

impl Replay {
    /// Has the next log run in a process that has served no other, if the engine has processes.
    pub(crate) fn in_new_process(self) -> Self {
        Self { engine: self.engine.in_new_process(), ..self }
    }

    /// Tells the engine's process that the next log has this number.
    pub(crate) fn begin_log(&self, number: u64) {
        if let Some(host) = &self.engine.host {
            host.begin_log(number);
        }
    }
}
