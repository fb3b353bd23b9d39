//! The work that one step of a search may still do.

/// Counts in expansions of a node. Cheaper work is done in chunks that take about as long as one.
#[derive(Debug)]
pub(crate) struct Budget(u32);

impl Budget {
    pub(crate) const fn new(nodes: u32) -> Self {
        Self(nodes)
    }

    /// More than any search takes.
    pub(crate) const fn unlimited() -> Self {
        Self(u32::MAX)
    }

    pub(crate) const fn left(&self) -> u32 {
        self.0
    }

    /// Takes one unit, and returns whether there was one.
    #[inline(always)]
    pub(crate) fn spend(&mut self) -> bool {
        let had_any = self.0 > 0;
        self.0 -= u32::from(had_any);
        had_any
    }

    /// Charges for work that couldn't be split.
    #[inline]
    pub(crate) fn charge(&mut self, units: u32) {
        self.0 = self.0.saturating_sub(units);
    }
}
