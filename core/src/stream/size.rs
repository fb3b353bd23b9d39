//! What a streamer keeps, and how much room that takes.

use super::{obstacles::Obstacles, tile_table::Roster};
use crate::{
    error::{Limit, Result},
    memory::{Layout, Usage, addressable},
};

/// What a [`Streamer`](super::Streamer) has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

    /// The bytes of storage that such a streamer takes, or 0 if none can be so large.
    pub const fn storage_bytes(&self) -> usize {
        if self.check().is_ok() { addressable(self.need()) } else { 0 }
    }

    pub(super) const fn check(&self) -> Result<usize> {
        Limit::NavMeshTiles.check(self.tiles)
    }

    pub(super) const fn need(&self) -> usize {
        let mut layout = Layout::MEASURE;
        self.lay_out(&mut layout);
        layout.bytes_with(0)
    }

    pub(super) const fn lay_out(&self, layout: &mut Layout) -> (Roster, Obstacles) {
        (Roster::new(layout, self.tiles), Obstacles::new(layout, self.obstacles, self.corners))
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
