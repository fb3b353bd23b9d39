//! What a streamer's step reports.

/// What one step did, and what is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Progress {
    /// The work done.
    pub work: u32,
    /// How many tiles it baked to the end.
    pub baked: usize,
    /// How many tiles are known to be missing or out of date.
    pub due: usize,
    /// How many more are so because they failed. Each is tried again once it changes, or the
    /// foci want other tiles.
    pub failed: usize,
    /// Whether there is nothing left to do until the world or the foci change. Tiles that failed
    /// are still out of date.
    pub is_settled: bool,
}

impl Progress {
    pub(super) fn charge(&mut self, work: u32) {
        self.work = self.work.saturating_add(work);
    }
}
