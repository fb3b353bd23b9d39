//! What a streamer's step reports.

use core::fmt;

use crate::{
    bake::{BakeError, Stage},
    error::Error,
    tile::TileCoord,
};

/// Why a step failed. The navmesh is whole, and the next step goes on with other tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct StreamError {
    /// The tile that couldn't be baked or put in the navmesh, if the fault was one tile's. It is
    /// tried again once it changes, or the foci want other tiles.
    pub tile: Option<TileCoord>,
    /// The stage that its bake had reached, if that failed.
    pub stage: Option<Stage>,
    /// What went wrong.
    pub cause: Error,
}

impl From<Error> for StreamError {
    fn from(cause: Error) -> Self {
        Self { tile: None, stage: None, cause }
    }
}

impl From<BakeError> for StreamError {
    fn from(BakeError { tile, stage, cause }: BakeError) -> Self {
        Self { tile: Some(tile), stage: Some(stage), cause }
    }
}

impl fmt::Display for StreamError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { tile: Some(tile), stage: Some(stage), cause } => {
                BakeError { tile, stage, cause }.fmt(out)
            }
            Self { tile: Some(tile), cause, .. } => write!(out, "tile {tile}: {cause}"),
            Self { cause, .. } => cause.fmt(out),
        }
    }
}

impl core::error::Error for StreamError {}

/// What one step did, and what is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Progress {
    /// The work done.
    pub work: u32,
    /// How many tiles it baked to the end.
    pub baked: usize,
    /// How many tiles are known to be missing or out of date.
    pub due: usize,
    /// How many more are so because they failed.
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
