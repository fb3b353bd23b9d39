//! How much memory a navmesh and its searches take, and the layout of a navmesh's storage.

use super::{
    guide_table::{GuideCode, GuideTable},
    island_table::IslandTable,
    link_table::LinkTable,
    portal_listing::advance_portal_table,
    portal_table::PortalTable,
    tables::{NavTables, PortalUpdate, TagFlags},
    unlisted::UnlistedGround,
};
use crate::{
    error::{Buffer, Limit, Result},
    memory::{
        HashIndex, Heap, Layout, OptionalCode, Pool, Storage, StorageVec, const_min,
        size_to_allocate, with_slack,
    },
    tile::{DEFAULT_FLAGS, Grid, StoredPolygon, TileSet, tag},
};

/// The most nodes that a search can have: their indices are `u16`, and one value means none.
pub(crate) const MAX_NODES: usize = u16::MAX as usize;

/// Search scratch for each node. The node table checks this against its own layout.
pub(crate) const BYTES_PER_NODE: usize = 24;

/// The bytes of scratch for a search of `nodes` nodes, or of [`MAX_NODES`] if that is fewer.
pub(crate) const fn scratch_bytes_for(nodes: usize) -> usize {
    with_slack(const_min(nodes, MAX_NODES) * BYTES_PER_NODE)
}

/// The nodes with which a thorough search can reach all of so many polygons and links.
///
/// It takes a node for each portal. A polygon has two or three indoors, and four where each tile is
/// one square. By Euler's formula, no surface averages more than six. Each direction of a link takes
/// a node, and so does its landing. Where costs differ, there may be a sixth as many again.
pub(crate) const fn ample_nodes(polygons: usize, links: usize, has_guide: bool) -> usize {
    let nodes = polygons.saturating_mul(7).saturating_add(links.saturating_mul(5));
    // The guide also searches tiles that aren't loaded.
    let least = if has_guide { 4096 } else { 1 };
    if nodes > least { nodes } else { least }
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
    portals: usize,
    portal_update: OptionalCode<PortalUpdate>,
    guide_bytes: usize,
    pub(super) guide_code: OptionalCode<&'static GuideCode>,
}

impl NavMeshSize {
    /// Room for so many tiles at a time, and for `total_bytes` of copied tiles: the sum of their
    /// [`Tile::as_bytes`](crate::Tile::as_bytes) lengths. Tiles that are used in place need no
    /// bytes, and for a streamer [`BakeSettings::tile_bytes`](crate::BakeSettings::tile_bytes)
    /// estimates one tile's. There is also room for the copies' islands and for 16 tags' flags, but
    /// for no links.
    pub const fn new(tiles: usize, total_bytes: usize) -> Self {
        let island_polygons = total_bytes / size_of::<StoredPolygon>();
        Self {
            tiles,
            tile_bytes: total_bytes,
            links: 0,
            tags: 16,
            island_polygons,
            portals: 0,
            portal_update: OptionalCode(None),
            guide_bytes: 0,
            guide_code: OptionalCode(None),
        }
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

    /// With room for so many more links.
    pub const fn and_links(self, links: usize) -> Self {
        self.with_links(self.links.saturating_add(links))
    }

    /// With room for the flags of so many more tags.
    pub const fn and_tags(self, tags: usize) -> Self {
        self.with_tags(self.tags.saturating_add(tags))
    }

    /// With room for so many tags to have flags other than [`DEFAULT_FLAGS`].
    pub const fn with_tags(self, tags: usize) -> Self {
        Self { tags, ..self }
    }

    /// With room for the islands of so many polygons, at four bytes each.
    pub const fn with_islands(self, polygons: usize) -> Self {
        Self { island_polygons: polygons, ..self }
    }

    /// With a table of so many portals, which makes path searches faster and changes no answer.
    /// [`TileSet::portal_count`] is enough for a set, and four for each polygon is enough for
    /// nearly any tiles.
    ///
    /// It takes 16 bytes for each portal, and 16 for each polygon that the
    /// [islands](Self::with_islands) have room for. It goes stale and is
    /// [updated](crate::NavMesh::update_islands) with them.
    pub const fn with_portal_table(self, portals: usize) -> Self {
        let update: PortalUpdate = advance_portal_table;
        let portal_update = OptionalCode(if portals > 0 { Some(update) } else { None });
        Self { portals, portal_update, ..self }
    }

    pub(crate) const fn with_guide_store(
        self,
        bytes: usize,
        code: Option<&'static GuideCode>,
    ) -> Self {
        Self { guide_bytes: bytes, guide_code: OptionalCode(code), ..self }
    }

    pub(crate) const fn without_tiles(self) -> Self {
        Self { tiles: 0, tile_bytes: 0, island_polygons: 0, ..self }
    }

    /// The bytes of storage that such a navmesh takes, or 0 if none can be so large.
    pub const fn storage_bytes(&self) -> usize {
        if self.check().is_ok() { size_to_allocate(self.needed_bytes()) } else { 0 }
    }

    /// [`NavMesh::search_scratch_bytes`](crate::NavMesh::search_scratch_bytes), for all the links
    /// of such a navmesh and as many polygons as its [islands](Self::with_islands) have room for.
    pub const fn search_scratch_bytes(&self) -> usize {
        scratch_bytes_for(ample_nodes(self.island_polygons, self.links, self.guide_bytes > 0))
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
            guide: GuideTable {
                store: layout.take_back(self.guide_bytes),
                code: OptionalCode(None),
            },
            islands: IslandTable::new(layout, tiles, self.island_polygons),
            portals: PortalTable::new(layout, tiles, self.island_polygons, self.portals),
            portal_update: self.portal_update,
            tile_pool: Heap::new(Buffer::TilePool, layout, tiles),
        }
    }
}
