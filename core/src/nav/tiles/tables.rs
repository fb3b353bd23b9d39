//! What a navmesh keeps in RAM beside its tiles' bytes.

use bytemuck::{Pod, Zeroable};

use super::{island_table::IslandTable, link_table::LinkTable, unlisted::UnlistedGround};
use crate::{
    memory::{HashIndex, Heap, Pool, StorageVec, Usage},
    tile::{Grid, TileCoord, TileRange},
};

/// How full each part of a navmesh is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct NavMeshUsage {
    /// Slots for tiles.
    pub tiles: Usage,
    /// Bytes for copies of tiles.
    pub tile_bytes: Usage,
    /// Slots for links.
    pub links: Usage,
    /// Slots for tags' flags.
    pub tags: Usage,
    /// Room for islands, in polygons. Every loaded polygon counts as used.
    pub islands: Usage,
}

/// The record of one loaded tile.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TileSlot {
    pub(crate) coord: TileCoord,
    /// For each side, the slot of the tile there, or `NONE`. The tiles' own border portals say
    /// which polygons meet, so load order leaves no trace.
    pub(super) neighbors: [u32; 4],
    /// The tile's offset in the tile set, or `NONE` if it was copied into the tile pool.
    pub(super) set_offset: u32,
    /// The tile's length in bytes: zero for a tile that is known to be empty.
    pub(super) len: u32,
    /// The navmesh's revision when the paths through or out of the tile last changed.
    pub(crate) revision: u32,
    /// The union of `tag_bit` over the tile's polygons. Tags share bits, so a set bit means only
    /// that a tag may be present.
    pub(super) tags: u32,
}

/// The flags of one tag. Entries are sorted by tag, and a tag with the default flags has none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TagFlags {
    pub(super) tag: u32,
    pub(super) flags: u32,
}

/// Offsets of a navmesh's tables in its storage, and the state that goes with them.
#[derive(Clone, Copy, Debug)]
pub(super) struct NavTables {
    pub(super) grid: Grid,
    /// Every tile outside this range is known to be empty.
    pub(super) extent: TileRange,
    pub(super) unlisted: UnlistedGround,
    /// Counts edits, and wraps.
    pub(super) revision: u32,
    pub(super) slots: Pool<TileSlot>,
    pub(super) by_coord: HashIndex,
    /// The filled slots, sorted by their tiles' coordinates.
    pub(super) order: StorageVec<u32>,
    pub(super) links: LinkTable,
    pub(super) flags: StorageVec<TagFlags>,
    pub(super) untagged_flags: u32,
    pub(super) islands: IslandTable,
    pub(super) tile_pool: Heap,
}

impl NavTables {
    pub(super) fn usage(&self) -> NavMeshUsage {
        NavMeshUsage {
            tiles: self.slots.usage(),
            tile_bytes: self.tile_pool.usage(),
            links: self.links.slots.usage(),
            tags: self.flags.usage(),
            islands: self.islands.usage(),
        }
    }

    /// Advances the revision and stamps these slots with it, which tells sliced searches that paths
    /// through their tiles have changed. A slot number that is out of range is ignored.
    pub(super) fn mark_changed(
        &mut self,
        bytes: &mut [u8],
        changed: impl IntoIterator<Item = u32>,
    ) {
        self.revision = self.revision.wrapping_add(1);
        let slots = self.slots.values_mut(bytes);
        for slot in changed {
            if let Some(slot) = slots.get_mut(slot as usize) {
                slot.revision = self.revision;
            }
        }
    }
}
