//! What a streamer keeps, and how much room that takes.

use super::{obstacles::Obstacles, roster::Roster};
use crate::{
    error::{Buffer, Limit, Result},
    memory::{Arena, Usage},
};

/// What a [`Streamer`](super::Streamer) has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct StreamerSize {
    tiles: usize,
    obstacles: usize,
    corners: usize,
}

impl StreamerSize {
    /// Room to keep so many tiles, as [`Focus::most_tiles`](super::Focus::most_tiles) counts them,
    /// and so many obstacles of up to eight corners.
    pub const fn new(tiles: usize, obstacles: usize) -> Self {
        Self { tiles, obstacles, corners: 8 }
    }

    /// With room for so many corners in each obstacle. Only prisms have any.
    pub const fn with_corners(self, corners: usize) -> Self {
        Self { corners, ..self }
    }

    /// The bytes of storage that such a streamer takes, or 0 if no streamer can be so large.
    pub fn bytes(&self) -> usize {
        let mut arena = Arena::unlimited(Buffer::StreamerStorage);
        self.lay_out(&mut arena).map_or(0, |_| arena.used())
    }

    pub(super) fn lay_out(&self, arena: &mut Arena) -> Result<(Roster, Obstacles)> {
        let roster = Roster::new(arena, Limit::NavMeshTiles.check(self.tiles)?)?;
        Ok((roster, Obstacles::new(arena, self.obstacles, self.corners)?))
    }
}

/// How full each part of a streamer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct StreamerUsage {
    /// Slots for tiles.
    pub tiles: Usage,
    /// Slots for obstacles.
    pub obstacles: Usage,
    /// The bytes of its baker's scratch.
    pub scratch: Usage,
}
