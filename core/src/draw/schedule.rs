//! The order in which a renderer's passes run, with room for a user's own among them.

use crate::error::{Buffer, Error, Result};

/// A stage of making a picture. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RenderStage {
    /// The frame becomes outputs.
    Extract,
    /// The outputs become what the renderer draws from.
    Prepare,
    /// The picture is drawn, in phases.
    View(Phase),
}

/// A phase of [`RenderStage::View`]. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Phase {
    /// The buffers are emptied.
    Clear,
    /// Primitives are projected and clipped.
    Compute,
    /// What hides other things writes its depth.
    Depth,
    /// Everything writes its colour.
    Color,
    /// The buffers become the picture.
    Resolve,
}

impl From<Phase> for RenderStage {
    fn from(phase: Phase) -> Self {
        Self::View(phase)
    }
}

/// Passes by stage, and within a stage in the order in which they were added. A pass is a function
/// of the renderer's own state: a `fn`, or a reference to a closure or a box of one.
#[derive(Clone, Debug)]
pub struct Schedule<Pass, const ROOM: usize = 16> {
    passes: heapless::Vec<(RenderStage, Pass), ROOM>,
}

impl<Pass, const ROOM: usize> Default for Schedule<Pass, ROOM> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Pass, const ROOM: usize> Schedule<Pass, ROOM> {
    /// A schedule with no passes.
    pub const fn new() -> Self {
        Self { passes: heapless::Vec::new() }
    }

    /// Adds a pass at the end of a stage or a phase.
    ///
    /// # Errors
    /// There is no room for it.
    pub fn add(&mut self, stage: impl Into<RenderStage>, pass: Pass) -> Result<()> {
        let stage = stage.into();
        let place = self.passes.partition_point(|(other, _)| *other <= stage);
        let full = Error::Full { buffer: Buffer::Passes, had: ROOM, needed: ROOM + 1 };
        self.passes.insert(place, (stage, pass)).map_err(|_| full)
    }

    /// Runs every pass.
    ///
    /// # Errors
    /// The first that a pass returns. The later ones don't run.
    pub fn run<State, E>(&mut self, state: &mut State) -> Result<(), E>
    where
        Pass: FnMut(&mut State) -> Result<(), E>,
    {
        self.passes.iter_mut().try_for_each(|(_, pass)| pass(state))
    }
}
