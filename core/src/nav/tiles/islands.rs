//! Islands: the connected components of the navmesh, by which a goal on another island is refused
//! without a search.
//!
//! They are found by union-find with path halving, in which the lower number is always the root.
//! Number 0 stands for all missing tiles, and whatever leads into a missing tile is joined to it.
//! So two polygons are on different islands only if no loading can connect them.

use super::{
    island_table::{IslandPhase, IslandTable},
    loaded::LoadedTiles,
    navmesh::NavMesh,
    reference::{PolygonIndex, PolygonRef},
};
use crate::{
    error::{Buffer, Result},
    memory::{Extent, SplitBorrow, Storage, StorageMut, Usage},
    tile::{TileCoord, TileSet},
};

/// The island of everything that leads into a missing tile.
const MISSING_TILES_ISLAND: u32 = 0;

/// The arrays of an [`IslandTable`], borrowed for rebuilding.
struct UnionFind<'a> {
    first_numbers: &'a mut [u32],
    parents: &'a mut [u32],
}

impl UnionFind<'_> {
    fn number(&self, polygon: PolygonIndex) -> u32 {
        self.first_numbers
            .get(polygon.slot() as usize)
            .map_or(MISSING_TILES_ISLAND, |first| first + polygon.in_tile() as u32)
    }

    fn parent(&self, number: u32) -> u32 {
        self.parents
            .get((number as usize).wrapping_sub(1))
            .map_or(MISSING_TILES_ISLAND, |&parent| parent)
    }

    fn set_parent(&mut self, number: u32, parent: u32) {
        debug_assert!(parent <= number, "the lower number is always the root");
        if let Some(slot) = self.parents.get_mut((number as usize).wrapping_sub(1)) {
            *slot = parent;
        }
    }

    fn root(&mut self, mut number: u32) -> u32 {
        while self.parent(number) < number {
            let grandparent = self.parent(self.parent(number));
            self.set_parent(number, grandparent);
            number = grandparent;
        }
        number
    }

    /// Joins two polygons' islands. [`PolygonIndex::NONE`] stands for a missing tile.
    fn join(&mut self, first: PolygonIndex, second: PolygonIndex) {
        let [first, second] = [first, second].map(|polygon| self.root(self.number(polygon)));
        self.set_parent(first.max(second), first.min(second));
    }

    /// Does one tile of a phase, or 256 polygons of flattening. Returns the next phase and the work
    /// done.
    fn advance(&mut self, tiles: &LoadedTiles<'_>, phase: IslandPhase) -> (IslandPhase, usize) {
        let slot_of = |tile: usize| tiles.order().get(tile).copied();
        match phase {
            IslandPhase::Number { tile, next } => {
                let Some(slot) = slot_of(tile) else { return (IslandPhase::Join { tile: 0 }, 1) };
                let end = next + tiles.tile(slot).map_or(0, |tile| tile.header.polygons);
                self.first_numbers
                    .get_mut(slot as usize)
                    .into_iter()
                    .for_each(|first| *first = next);
                (next..end).for_each(|number| self.set_parent(number, number));
                (IslandPhase::Number { tile: tile + 1, next: end }, 4 + (end - next) as usize)
            }
            IslandPhase::Join { tile } => {
                let Some(slot) = slot_of(tile) else {
                    return (IslandPhase::Flatten { next: 1 }, 1);
                };
                let mut work = 4;
                for view in tiles.polygons_in(slot) {
                    if tiles.for_each_portal(&view, |portal| self.join(view.index, portal.into)) {
                        self.join(view.index, PolygonIndex::NONE);
                    }
                    for (link, end) in
                        tiles.links_from(view.index).filter_map(|link| tiles.link_at(link))
                    {
                        let [_, far] = link.anchors_from(end);
                        if far.polygon != PolygonIndex::NONE || link.leads_to_missing_tile(end) {
                            self.join(view.index, far.polygon);
                        }
                    }
                    work += 32;
                }
                (IslandPhase::Join { tile: tile + 1 }, work)
            }
            IslandPhase::Flatten { next } if next <= tiles.tables.islands.polygons => {
                // A parent's number is lower, so it already points at its root.
                let end = tiles.tables.islands.polygons.min(next + 255) + 1;
                (next..end)
                    .for_each(|number| self.set_parent(number, self.parent(self.parent(number))));
                (IslandPhase::Flatten { next: end }, 256)
            }
            IslandPhase::Flatten { .. } | IslandPhase::Current => (IslandPhase::Current, 0),
        }
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Works out the islands and then any [portal table](crate::NavMeshSize::with_portal_table),
    /// for about `budget` units of work, and returns whether it has finished. A polygon takes about
    /// 34 units, and 48 more for the table.
    ///
    /// Any change of tiles or links makes both stale, and path queries do without them until this
    /// has finished again.
    ///
    /// # Errors
    /// More polygons are loaded than the [size](crate::NavMeshSize::with_islands) has room for.
    pub fn update_islands(&mut self, budget: u32) -> Result<bool> {
        self.advance_islands(budget).map(|_| !self.awaits_island_update())
    }

    /// As [`Self::update_islands`], but returns the work done.
    pub(crate) fn advance_islands(&mut self, budget: u32) -> Result<u32> {
        let Usage { used: needed, capacity: had, .. } = self.usage().islands;
        Buffer::Islands.check(had, needed)?;
        let IslandTable { first_numbers, parents, mut phase, .. } = self.tables.islands;
        let (rest, own) = self
            .storage
            .bytes_mut()
            .split_at_mut_checked(first_numbers.offset())
            .unwrap_or_default();
        let own_extents = (
            Extent::new(0, first_numbers.len()),
            Extent::new(parents.offset() - first_numbers.offset(), parents.len()),
        );
        let (first_numbers, parents) = own_extents.split(own);
        debug_assert!(parents.len() >= needed, "the island tables lie at the storage's back");
        let tiles = LoadedTiles::new(&self.tables, rest, self.set.as_ref().map(TileSet::directory));
        let mut union_find = UnionFind { first_numbers, parents };
        let mut work = 0_u32;
        while phase != IslandPhase::Current && (work < budget.max(1) || budget == u32::MAX) {
            let (next, spent) = union_find.advance(&tiles, phase);
            phase = next;
            work = work.saturating_add(spent as u32);
        }
        self.tables.islands.phase = phase;
        if let Some(update) = self.tables.pending_portal_update()
            && phase == IslandPhase::Current
            && (work < budget.max(1) || budget == u32::MAX)
        {
            let set = self.set.as_ref().map(TileSet::directory);
            let left = if budget == u32::MAX { budget } else { budget - work };
            work =
                work.saturating_add(update(&mut self.tables, self.storage.bytes_mut(), set, left));
        }
        Ok(work)
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Whether the islands are [up to date](Self::update_islands).
    pub fn has_islands(&self) -> bool {
        self.loaded_tiles().has_islands()
    }

    /// The number of a polygon's island, unless the islands or the reference are stale.
    ///
    /// No path joins two islands, whatever the filter and whatever is loaded later. Two polygons of
    /// one island may have no path between them either: islands ignore filters and the direction of
    /// links, and all ground that leads into a missing tile is island 0.
    pub fn island(&self, polygon: PolygonRef) -> Option<u32> {
        let tiles = self.loaded_tiles();
        tiles.island(tiles.checked_polygon(polygon).ok()?.index)
    }

    /// [`Self::island`] for a polygon of a loaded tile, by its index there.
    pub(crate) fn island_in(&self, tile: TileCoord, polygon: u16) -> Option<u32> {
        let tiles = self.loaded_tiles();
        tiles.island(PolygonIndex::new(tiles.find(tile)?, polygon))
    }

    /// Whether [`Self::update_islands`] has work to do.
    pub(crate) fn awaits_island_update(&self) -> bool {
        !self.has_islands() || self.tables.pending_portal_update().is_some()
    }

    pub(crate) fn has_room_for_islands(&self) -> bool {
        let Usage { used, capacity, .. } = self.tables.islands.usage();
        used <= capacity
    }
}

impl LoadedTiles<'_> {
    pub(crate) fn has_islands(&self) -> bool {
        self.tables.islands.phase == IslandPhase::Current
    }

    /// Whether two polygons are known to be on different islands.
    pub(crate) fn are_on_different_islands(
        &self,
        first: PolygonIndex,
        second: PolygonIndex,
    ) -> bool {
        self.island(first) != self.island(second)
    }

    /// How many polygons the loaded tiles have.
    pub(crate) fn polygon_count(&self) -> usize {
        self.tables.islands.polygons as usize
    }

    fn island(&self, polygon: PolygonIndex) -> Option<u32> {
        let islands =
            Some(&self.tables.islands).filter(|islands| islands.phase == IslandPhase::Current)?;
        let first = *islands.first_numbers.slice(self.bytes).get(polygon.slot() as usize)?;
        islands
            .parents
            .slice(self.bytes)
            .get((first as usize + polygon.in_tile()).wrapping_sub(1))
            .copied()
    }
}
