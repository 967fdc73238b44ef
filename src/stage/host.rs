//! The process that an engine lives in, where that is not redig's own.

/// One process serves many logs, and a wrong engine carries state from one to the next.
pub(crate) trait Host: Send + Sync {
    /// The next log gets a process that has served no other, and the one in use serves no more.
    fn restart(&self);

    /// The next log has this number, by which later logs in its process know it.
    fn begin_log(&self, number: u64);

    /// The numbers of the logs that the process had served before the last one.
    fn earlier_logs(&self) -> Vec<u64>;

    /// From now on the process is given up far sooner for a hang, or for its memory. A shrinker would otherwise wait
    /// that out at every step, and must confirm what it finds so.
    fn lose_patience(&self, loss: super::Loss);
}
