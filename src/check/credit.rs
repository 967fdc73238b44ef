//! Paces full sweeps so that their total stays linear in the log's length.

/// Work that a check has earned from what operations touched, and may spend on looking at everything.
pub(super) struct Credit(usize);

impl Default for Credit {
    /// Enough that a short log is never sampled.
    fn default() -> Self {
        Self(1 << 16)
    }
}

impl Credit {
    pub(super) fn earn(&mut self, work: usize) {
        self.0 = self.0.saturating_add(work);
    }

    /// Pays for work that is done already, as far as it can.
    pub(super) fn owe(&mut self, work: usize) {
        self.0 = self.0.saturating_sub(work);
    }

    /// Spends `work` if that much is there.
    pub(super) fn spend(&mut self, work: usize) -> bool {
        self.0.checked_sub(work).map(|left| self.0 = left).is_some()
    }
}
