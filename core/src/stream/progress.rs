//! What a streamer's step reports.

/// What one step did, and what is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Progress {
    /// The work done, in the baker's units.
    pub work: u32,
    /// How many tiles the step finished baking.
    pub baked: usize,
    /// How many tiles are known to be missing, or to have had an edit near them. Stored tiles that
    /// only wait for their first check aren't counted.
    pub due: usize,
    /// How many other tiles are missing or out of date because they failed. A failed tile is tried
    /// again once its geometry changes, or the foci want other tiles.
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
