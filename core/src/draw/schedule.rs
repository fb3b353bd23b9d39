//! The order in which a renderer's passes run, with a user's own passes among them.

use crate::error::{Buffer, Error, Result};

/// A stage of rendering. Stages run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RenderStage {
    /// The frame becomes outputs.
    Extract,
    /// The outputs become what the renderer draws from.
    Prepare,
    /// The image is drawn, in phases.
    View(Phase),
}

/// A phase of [`RenderStage::View`]. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Phase {
    /// The render target is cleared.
    Clear,
    /// Primitives are projected and clipped.
    Compute,
    /// Occluders write their depth.
    Depth,
    /// Everything writes its colour.
    Color,
    /// The render target is resolved to the final image.
    Resolve,
}

impl From<Phase> for RenderStage {
    fn from(phase: Phase) -> Self {
        Self::View(phase)
    }
}

/// Render passes, sorted by stage and then by the order in which they were added. A pass takes the
/// renderer's own state. It can be a `fn`, or a borrowed or boxed closure.
#[derive(Clone, Debug)]
pub struct Schedule<Pass, const CAPACITY: usize = 16> {
    passes: heapless::Vec<(RenderStage, Pass), CAPACITY>,
}

impl<Pass, const CAPACITY: usize> Default for Schedule<Pass, CAPACITY> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Pass, const CAPACITY: usize> Schedule<Pass, CAPACITY> {
    /// A schedule with no passes.
    pub const fn new() -> Self {
        Self { passes: heapless::Vec::new() }
    }

    /// Adds a pass at the end of a stage or a phase.
    ///
    /// # Errors
    /// The schedule is full.
    pub fn add(&mut self, stage: impl Into<RenderStage>, pass: Pass) -> Result<()> {
        let stage = stage.into();
        debug_assert!(self.passes.is_sorted_by_key(|(stage, _)| *stage));
        let index = self.passes.partition_point(|(other, _)| *other <= stage);
        let full = Error::Full { buffer: Buffer::Passes, had: CAPACITY, needed: CAPACITY + 1 };
        self.passes.insert(index, (stage, pass)).map_err(|_| full)
    }

    /// Runs every pass.
    ///
    /// # Errors
    /// The first error that a pass returns. Later passes don't run.
    pub fn run<State, E>(&mut self, state: &mut State) -> Result<(), E>
    where
        Pass: FnMut(&mut State) -> Result<(), E>,
    {
        self.passes.iter_mut().try_for_each(|(_, pass)| pass(state))
    }
}
