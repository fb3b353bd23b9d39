//! What a streamer remembers from one step to the next, beside its tables.

use bytemuck::{Pod, Zeroable};

use super::tile_table::Fingerprint;
use crate::{
    error::Result,
    memory::TaggedSections,
    tile::{TileCoord, TileRange, tag},
};

/// The work on one tile: first its digest, and then its bake unless the digest shows that the tile
/// is at hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct TileJob {
    pub(super) tile: TileCoord,
    /// Whether the tile was only met by the sweep of checks, and isn't due.
    pub(super) is_check: bool,
    /// Whether the digest has shown that the tile must be baked.
    pub(super) is_baking: bool,
    /// The source's fingerprint. A job that ends within a step and records nothing never takes it.
    pub(super) fingerprint: Option<Fingerprint>,
    /// A hash of the tile's volumes with their indices, taken with the fingerprint.
    pub(super) volume_order: u32,
    /// Whether an edit has come near the tile since the last step.
    pub(super) is_edited: bool,
    pub(super) restarts: u8,
    /// Whether the job has gone on through an edit, and so may have seen two worlds.
    pub(super) is_torn: bool,
}

impl TileJob {
    /// After so many restarts a job goes on through edits, or it might never end.
    const MAX_RESTARTS: u8 = 2;

    pub(super) const fn new(tile: TileCoord, is_check: bool) -> Self {
        Self {
            tile,
            is_check,
            is_baking: false,
            fingerprint: None,
            volume_order: 0,
            is_edited: false,
            restarts: 0,
            is_torn: false,
        }
    }

    pub(super) const fn without_restarts(self) -> Self {
        Self { restarts: Self::MAX_RESTARTS, ..self }
    }

    pub(super) const fn may_restart(&self) -> bool {
        self.restarts < Self::MAX_RESTARTS
    }
}

/// The source as the last step saw it.
#[derive(Clone, Copy, Debug)]
pub(super) struct SeenSource {
    pub(super) revision: u64,
    /// A hash of the source's own list of volumes.
    pub(super) volumes: u64,
    /// Whether that list has changed since every tile's fingerprint was last compared.
    pub(super) has_new_volumes: bool,
}

/// Where the world may differ from a navmesh's set in ways that no digest will show. A saved game
/// has this record as a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ChangedTiles {
    /// Where there may be ground that the set lacks.
    pub(super) new_ground: TileRange,
    /// Where a tile with no digest may be out of date.
    pub(super) distrusted: TileRange,
}

impl ChangedTiles {
    pub(super) const NONE: Self = Self::all(TileRange::EMPTY);

    pub(super) const fn all(tiles: TileRange) -> Self {
        Self { new_ground: tiles, distrusted: tiles }
    }

    pub(super) fn and(self, other: &Self) -> Self {
        Self {
            new_ground: self.new_ground.union(&other.new_ground),
            distrusted: self.distrusted.union(&other.distrusted),
        }
    }

    /// These, and those that a saved game had.
    pub(super) fn and_saved(self, sections: TaggedSections<'_>) -> Result<Self> {
        Ok(sections.array(tag::CHANGED)?.iter().fold(self, Self::and))
    }
}
