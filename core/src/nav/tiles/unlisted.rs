//! Where ground may lie that a navmesh's tile set doesn't list.
//!
//! Once the world has changed, a tile that is empty in the set may not be. Around its foci a
//! streamer knows, and says so by ranges, so that empty ground needs no slot.

use crate::tile::{TileCoord, TileRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnlistedGround {
    /// The tiles in which the world may have changed since the set was baked.
    pub(crate) changed: TileRange,
    /// Ranges in which every tile that has ground is loaded or listed.
    pub(crate) watched: [TileRange; 4],
}

impl UnlistedGround {
    pub(super) const NONE: Self =
        Self { changed: TileRange::EMPTY, watched: [TileRange::EMPTY; 4] };

    pub(super) fn may_lie_in(&self, tile: TileCoord) -> bool {
        self.changed.contains(tile) && !self.watched.iter().any(|range| range.contains(tile))
    }
}
