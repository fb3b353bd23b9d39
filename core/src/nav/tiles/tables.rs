//! What a navmesh keeps in RAM beside its tiles' bytes.

use bytemuck::{Pod, Zeroable};

use super::{
    guide_table::GuideTable,
    island_table::IslandTable,
    link_table::LinkTable,
    portal_table::{PortalPhase, PortalTable},
    unlisted::UnlistedGround,
};
use crate::{
    memory::{HashIndex, Heap, OptionalCode, Pool, StorageVec, Usage},
    tile::{Grid, SetDirectory, TileCoord, TileRange},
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
    /// Room in the [portal table](crate::NavMeshSize::with_portal_table). `used` is what its last
    /// update needed, and searches do without the table while that is over its capacity.
    pub portals: Usage,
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

/// Works on a stale portal table for about so many units, and returns the work done.
pub(super) type PortalUpdate = fn(&mut NavTables, &mut [u8], Option<SetDirectory<'_>>, u32) -> u32;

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
    pub(super) guide: GuideTable,
    pub(super) islands: IslandTable,
    pub(super) portals: PortalTable,
    pub(super) portal_update: OptionalCode<PortalUpdate>,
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
            portals: self.portals.usage(),
        }
    }

    /// Makes stale all that was worked out from how the polygons are joined.
    pub(super) fn invalidate_connections(&mut self) {
        self.islands.invalidate();
        self.portals.invalidate();
    }

    /// The code that updates the portal table, if there is such a table and it is stale.
    pub(super) fn pending_portal_update(&self) -> Option<PortalUpdate> {
        let is_done = matches!(self.portals.phase, PortalPhase::Current | PortalPhase::TooSmall);
        self.portal_update.0.filter(|_| !is_done)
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
