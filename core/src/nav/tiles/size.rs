//! How much memory a navmesh and its searches take, and the layout of a navmesh's storage.

use super::{
    island_table::IslandTable,
    link_table::LinkTable,
    tables::{NavTables, TagFlags},
    unlisted::UnlistedGround,
};
use crate::{
    error::{Buffer, Limit, Result},
    memory::{HashIndex, Heap, Layout, Pool, Storage, StorageVec, addressable_or_zero},
    tile::{DEFAULT_FLAGS, Grid, StoredPolygon, TileSet, tag},
};

/// The most nodes that a search can have: their indices are `u16`, and one value means none.
pub(crate) const MAX_NODES: usize = u16::MAX as usize;

/// Search scratch for each node. The node table checks this against its own layout.
pub(crate) const BYTES_PER_NODE: usize = 24;

/// The bytes of scratch for a search of `nodes` nodes, or of [`MAX_NODES`] if that is fewer.
pub(crate) const fn scratch_bytes_for(nodes: usize) -> usize {
    if nodes < MAX_NODES { nodes * BYTES_PER_NODE } else { MAX_NODES * BYTES_PER_NODE }
}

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
    /// Room for so many tiles at a time, and for `total_bytes` of copied tiles: the sum of their
    /// [`Tile::as_bytes`](crate::Tile::as_bytes) lengths. Tiles that are used in place need no
    /// bytes, and for a streamer [`BakeSettings::tile_bytes`](crate::BakeSettings::tile_bytes)
    /// estimates one tile's. There is also room for the copies' islands and for 16 tags' flags, but
    /// for no links.
    pub const fn new(tiles: usize, total_bytes: usize) -> Self {
        let island_polygons = total_bytes / size_of::<StoredPolygon>();
        Self { tiles, tile_bytes: total_bytes, links: 0, tags: 16, island_polygons }
    }

    /// Room to use all of a set's tiles in place, with their islands, the set's links and a saved
    /// game's flags.
    pub fn of(set: &TileSet<impl Storage>) -> Self {
        let size = Self::new(set.coords().len(), 0);
        let flags = set.sections().array::<TagFlags>(tag::FLAGS).map_or(0, <[_]>::len);
        size.with_links(set.links().len())
            .with_islands(set.polygon_count())
            .with_tags(size.tags + flags)
    }

    /// Adds the room that [`Self::new`] gives for copied tiles. A navmesh with a tile set needs
    /// this for the tiles that are rebaked.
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
        if self.check().is_ok() { addressable_or_zero(self.needed_bytes()) } else { 0 }
    }

    /// Scratch in which a search can reach every link of such a navmesh, and as many polygons as
    /// its [islands](Self::with_islands) have room for.
    pub const fn search_scratch_bytes(&self) -> usize {
        let nodes = self.island_polygons.saturating_add(self.links.saturating_mul(2));
        scratch_bytes_for(if nodes > 0 { nodes } else { 1 })
    }

    /// Checks all that a new navmesh is given, and returns a layout over its storage.
    pub(super) fn layout_over(&self, grid: &Grid, storage: &[u8]) -> Result<Layout> {
        grid.check()?;
        self.check()?;
        Layout::over(Buffer::NavMeshStorage, storage, self.needed_bytes())
    }

    const fn check(&self) -> Result<usize> {
        match Limit::NavMeshTiles.check(self.tiles) {
            Ok(_) => Limit::NavMeshLinks.check(self.links),
            too_many => too_many,
        }
    }

    const fn needed_bytes(&self) -> usize {
        let mut layout = Layout::MEASURE;
        self.lay_out(&mut layout, &Grid::NONE);
        layout.bytes_with(self.tile_bytes)
    }

    /// Reserves each table in `layout`, and returns the tables of an empty navmesh.
    pub(super) const fn lay_out(&self, layout: &mut Layout, grid: &Grid) -> NavTables {
        let Self { tiles, links, .. } = *self;
        NavTables {
            grid: *grid,
            extent: grid.range,
            unlisted: UnlistedGround::NONE,
            revision: 0,
            slots: Pool::new(Buffer::Tiles, layout, tiles),
            by_coord: HashIndex::new(layout, tiles),
            order: StorageVec::new(Buffer::Tiles, layout, tiles),
            links: LinkTable::new(layout, tiles, links),
            flags: StorageVec::new(Buffer::Tags, layout, self.tags),
            untagged_flags: DEFAULT_FLAGS,
            islands: IslandTable::new(layout, tiles, self.island_polygons),
            tile_pool: Heap::new(Buffer::TilePool, layout, tiles),
        }
    }
}
