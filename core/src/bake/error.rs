//! An error, and where in a bake it happened.

use core::fmt;

use super::observer::Stage;
use crate::{error::Error, tile::TileCoord};

/// An [`Error`] from a baker or a streamer, with the tile and stage where it happened. `?` converts
/// between the two types either way.
///
/// After an error a baker can start another tile. A streamer's navmesh stays valid, and its next
/// step goes on with the other tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct BakeError {
    /// The tile, if the error concerns one tile.
    pub tile: Option<TileCoord>,
    /// The stage that the tile had reached, if it was being baked.
    pub stage: Option<Stage>,
    /// What went wrong.
    pub cause: Error,
}

impl From<Error> for BakeError {
    fn from(cause: Error) -> Self {
        Self { tile: None, stage: None, cause }
    }
}

/// Keeps the cause, and drops the tile and the stage.
impl From<BakeError> for Error {
    fn from(error: BakeError) -> Self {
        error.cause
    }
}

impl fmt::Display for BakeError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.tile, self.stage) {
            (Some(tile), Some(stage)) => write!(out, "tile {tile}, while {stage}: ")?,
            (Some(tile), None) => write!(out, "tile {tile}: ")?,
            (None, _) => {}
        }
        self.cause.fmt(out)
    }
}

impl core::error::Error for BakeError {}
