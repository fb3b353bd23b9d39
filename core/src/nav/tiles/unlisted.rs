//! Where ground may lie that a navmesh's tile set doesn't list.
//!
//! Once the world has changed, a tile that is empty in the set may not be. Around its foci a
//! streamer knows, and says so by ranges, so that empty ground needs no slot.

use crate::tile::{TileCoord, TileRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnlistedGround {
    /// The tiles in which the world may have changed since the set was baked.
    pub(crate) changed: TileRange,
    /// Ranges around the foci, in which a tile that is neither loaded nor listed is taken to be
    /// empty.
    pub(crate) watched: [TileRange; 4],
}

impl UnlistedGround {
    pub(super) const NONE: Self =
        Self { changed: TileRange::EMPTY, watched: [TileRange::EMPTY; 4] };

    /// A range around the tiles for which the two may give different answers.
    pub(super) fn difference(
        &self,
        other: &Self,
        is_unlisted: impl Fn(TileCoord) -> bool,
    ) -> TileRange {
        if self.changed != other.changed {
            return self.changed.union(&other.changed);
        }
        let moved = self.watched.iter().zip(&other.watched).filter(|(own, other)| own != other);
        let ranges = moved.flat_map(<[_; 2]>::from).map(|range| range.intersection(&self.changed));
        let differs = |&tile: &TileCoord| {
            self.may_lie_in(tile) != other.may_lie_in(tile) && is_unlisted(tile)
        };
        let tiles =
            ranges.filter(|range| range.count() > 0).flat_map(TileRange::iter).filter(differs);
        tiles.fold(TileRange::EMPTY, |all, tile| all.union(&TileRange::of(tile)))
    }

    pub(super) fn may_lie_in(&self, tile: TileCoord) -> bool {
        self.changed.contains(tile) && !self.watched.iter().any(|range| range.contains(tile))
    }
}
