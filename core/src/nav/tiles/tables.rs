//! What a navmesh keeps in RAM beside its tiles, and how much room that takes.

use bytemuck::{Pod, Zeroable};

use super::{
    PathQuery,
    flags::TagFlags,
    islands::Islands,
    links::{Attachment, LinkSlot},
};
use crate::{
    error::{Buffer, Limit, Result},
    memory::{Heap, Index, Layout, List, Pool, Storage, Usage, addressable},
    tile::{DEFAULT_FLAGS, Grid, StoredPolygon, TileCoord, TileRange, TileSet},
};

/// What a navmesh has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct NavMeshSize {
    tiles: usize,
    tile_bytes: usize,
    links: usize,
    tags: usize,
    island_polygons: usize,
}

impl NavMeshSize {
    /// Room for so many tiles at a time, and for `total_bytes` of copied ones: the sum of their
    /// [`Tile::as_bytes`](crate::Tile::as_bytes) lengths. Tiles that are used in place need no
    /// bytes, and for a streamer [`BakeSettings::tile_bytes`](crate::BakeSettings::tile_bytes) estimates
    /// one. There is also room for the copies' islands and for 16 tags' flags, but for no links.
    pub const fn new(tiles: usize, total_bytes: usize) -> Self {
        let island_polygons = total_bytes / size_of::<StoredPolygon>();
        Self { tiles, tile_bytes: total_bytes, links: 0, tags: 16, island_polygons }
    }

    /// Room to use all of a set's tiles in place, with their islands and the set's links.
    pub fn of(set: &TileSet<impl Storage>) -> Self {
        let size = Self::new(set.coords().len(), 0);
        size.with_links(set.links().len()).with_islands(set.polygon_count())
    }

    /// Also the room that [`Self::new`] gives for copied tiles: beside a set, for those that are
    /// baked again.
    pub const fn and_tiles(self, tiles: usize, total_bytes: usize) -> Self {
        let more = Self::new(tiles, total_bytes);
        Self {
            tiles: self.tiles.saturating_add(more.tiles),
            tile_bytes: self.tile_bytes.saturating_add(more.tile_bytes),
            island_polygons: self.island_polygons.saturating_add(more.island_polygons),
            ..self
        }
    }

    /// With room for so many links, a set's own included.
    pub const fn with_links(self, links: usize) -> Self {
        Self { links, ..self }
    }

    /// With room for so many tags to have flags other than [`DEFAULT_FLAGS`].
    pub const fn with_tags(self, tags: usize) -> Self {
        Self { tags, ..self }
    }

    /// With room for the islands of so many polygons, at four bytes each.
    pub const fn with_islands(self, polygons: usize) -> Self {
        Self { island_polygons: polygons, ..self }
    }

    /// The bytes of storage that such a navmesh takes, or 0 if none can be so large.
    pub const fn storage_bytes(&self) -> usize {
        if self.check().is_ok() { addressable(self.need()) } else { 0 }
    }

    /// Scratch in which a search can reach every polygon that such a navmesh has room for the
    /// [islands](Self::with_islands) of, and every link.
    pub const fn search_scratch_bytes(&self) -> usize {
        let nodes = self.island_polygons.saturating_add(self.links.saturating_mul(2));
        PathQuery::scratch_bytes(if nodes > 0 { nodes } else { 1 })
    }

    pub(super) const fn check(&self) -> Result<usize> {
        match Limit::NavMeshTiles.check(self.tiles) {
            Ok(_) => Limit::NavMeshLinks.check(self.links),
            too_many => too_many,
        }
    }

    pub(super) const fn need(&self) -> usize {
        let mut layout = Layout::MEASURE;
        Tables::new(&mut layout, &Grid::NONE, self);
        layout.bytes_with(self.tile_bytes)
    }
}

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
    /// The polygons that are loaded, beside the room for their islands.
    pub islands: Usage,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    pub(super) coord: TileCoord,
    /// The slot of the tile on each side, if it is loaded. Tiles' own portals say the rest, so
    /// load order leaves no trace.
    pub(super) beside: [u32; 4],
    /// Where the tile starts in the set, unless it is in the pool.
    pub(super) set_offset: u32,
    /// Zero for a tile that is known to be empty.
    pub(super) len: u32,
    /// The navmesh's revision when the ways through or out of the tile last changed.
    pub(super) revision: u32,
    /// How many ends of links are attached to it.
    pub(super) link_ends: u32,
    /// A bit for each tag in it, which other tags share.
    pub(super) tags: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tables {
    pub(super) grid: Grid,
    /// Every tile outside is known to be empty.
    pub(super) extent: TileRange,
    /// Here the world has changed, so a tile that the set lacks may no longer be empty.
    pub(super) doubted: TileRange,
    /// Counts edits, and wraps.
    pub(super) revision: u32,
    pub(super) slots: Pool<Slot>,
    pub(super) by_coord: Index,
    /// The filled slots, by their tiles' coordinates.
    pub(super) order: List<u32>,
    pub(super) links: Pool<LinkSlot>,
    pub(super) links_by_id: Index,
    pub(super) attachments: List<Attachment>,
    pub(super) flags: List<TagFlags>,
    pub(super) untagged_flags: u32,
    pub(super) islands: Islands,
    pub(super) tile_pool: Heap,
}

impl Tables {
    pub(super) const fn new(layout: &mut Layout, grid: &Grid, size: &NavMeshSize) -> Self {
        let NavMeshSize { tiles, links, .. } = *size;
        Self {
            grid: *grid,
            extent: grid.range,
            doubted: TileRange::EMPTY,
            revision: 0,
            slots: Pool::new(Buffer::Tiles, layout, tiles),
            by_coord: Index::new(layout, tiles),
            order: List::new(Buffer::Tiles, layout, tiles),
            links: Pool::new(Buffer::Links, layout, links),
            links_by_id: Index::new(layout, links),
            attachments: List::new(Buffer::Links, layout, links.saturating_mul(2)),
            flags: List::new(Buffer::Tags, layout, size.tags),
            untagged_flags: DEFAULT_FLAGS,
            islands: Islands::new(layout, tiles, size.island_polygons),
            tile_pool: Heap::new(Buffer::TilePool, layout, tiles),
        }
    }

    pub(super) fn usage(&self) -> NavMeshUsage {
        NavMeshUsage {
            tiles: self.slots.usage(),
            tile_bytes: self.tile_pool.usage(),
            links: self.links.usage(),
            tags: self.flags.usage(),
            islands: self.islands.usage(),
        }
    }

    /// Tells searches in progress that the ways through these slots' tiles have changed.
    pub(super) fn touch(&mut self, bytes: &mut [u8], touched: impl IntoIterator<Item = u32>) {
        self.revision = self.revision.wrapping_add(1);
        let slots = self.slots.values_mut(bytes);
        for slot in touched {
            if let Some(slot) = slots.get_mut(slot as usize) {
                slot.revision = self.revision;
            }
        }
    }
}
