//! Creating a navmesh, and adding, loading and removing its tiles.

use super::{
    flags::tag_bit,
    guide_table::GuideEdit,
    navmesh::NavMesh,
    size::NavMeshSize,
    tables::{TagFlags, TileSlot},
    unlisted::UnlistedGround,
};
use crate::{
    error::Result,
    log::log,
    memory::{Handle, Held, Layout, NONE, Storage, StorageMut},
    tile::{Grid, Side, Tile, TileCoord, TileRange, TileSet, tag},
};

impl<S: StorageMut> NavMesh<S> {
    /// A navmesh with no tiles yet. Storage beyond [`NavMeshSize::storage_bytes`] is more room for
    /// tiles.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(grid: &Grid, size: &NavMeshSize, storage: S) -> Result<Self> {
        let storage = Held::new(storage);
        let layout = size.layout_over(grid, storage.bytes())?;
        Ok(Self::empty(grid, size, layout, storage))
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// A navmesh that has a set's links and flags, and can [load](Self::load_tile) its tiles in
    /// place. None is loaded yet: call [`Self::load_all`], or load those around the player.
    ///
    /// # Errors
    /// The storage is too small or misaligned, `size` has no room for the links, the flags or the
    /// guide, or the guide is damaged.
    pub fn with_tile_set(set: TileSet<R>, size: &NavMeshSize, storage: S) -> Result<Self> {
        let storage = Held::new(storage);
        let layout = size.layout_over(set.grid(), storage.bytes())?;
        let mut navmesh = Self::empty(set.grid(), size, layout, storage);
        set.links().try_for_each(|link| navmesh.insert_link(&link))?;
        for &TagFlags { tag, flags } in set.sections().array(tag::FLAGS)? {
            navmesh.store_flags(tag, flags)?;
        }
        if let Some(code) = size.guide_code.0
            && set.sections().find(tag::GUIDE).is_some()
        {
            (code.open)(navmesh.guide_store_mut(), set.directory())?;
            navmesh.tables.guide.code = size.guide_code;
        }
        navmesh.set = Some(set);
        navmesh.reattach_links(navmesh.tables.extent);
        Ok(navmesh)
    }

    /// It can't fail, since each `Result` would put another copy of the tables on a firmware's
    /// stack.
    fn empty(grid: &Grid, size: &NavMeshSize, mut layout: Layout, storage: Held<S>) -> Self {
        let mut navmesh = Self { storage, set: None, tables: size.lay_out(&mut layout, grid) };
        navmesh.tables.by_coord.clear(navmesh.storage.bytes_mut());
        navmesh.tables.links.clear(navmesh.storage.bytes_mut());
        navmesh
    }

    /// Says that the world has nothing outside these tiles, so that a point there is off the mesh
    /// and not merely in a tile that isn't loaded. A navmesh with a set knows that already.
    pub fn set_extent(&mut self, extent: TileRange) {
        self.tables.extent = extent.intersection(&self.tables.grid.range);
        self.reconsider_missing_tiles(self.tables.grid.range);
    }

    /// Says where there may be ground that the set doesn't list.
    pub(crate) fn set_unlisted_ground(&mut self, unlisted: UnlistedGround) {
        let before = core::mem::replace(&mut self.tables.unlisted, unlisted);
        let differing = before.difference(&unlisted, |tile| !self.is_listed(tile));
        if self.set.is_some() && differing.count() > 0 {
            self.reconsider_missing_tiles(differing);
        }
    }

    /// Catches up with a change in which of these tiles count as missing.
    fn reconsider_missing_tiles(&mut self, tiles: TileRange) {
        let used = self.usage().tiles.high_water as u32;
        self.tables.mark_changed(self.storage.bytes_mut(), 0..used);
        self.tables.invalidate_connections();
        self.reattach_links(tiles);
    }

    /// Copies a tile in, replacing any tile at its coordinates. An empty tile takes a slot, to
    /// remember that it is empty, but no bytes.
    ///
    /// # Errors
    /// No tile slot is free, the tile pool has no room, or the tile was baked with other settings.
    /// The old tile stays.
    pub fn add_tile(&mut self, tile: &Tile<'_>) -> Result<()> {
        self.grid().check_same(tile.grid())?;
        self.store_tile(tile.coord(), if tile.is_empty() { &[] } else { tile.as_bytes() })
    }

    /// Copies a tile's bytes in. With none, it remembers that the tile is empty.
    pub(crate) fn store_tile(&mut self, coord: TileCoord, data: &[u8]) -> Result<()> {
        self.check_pool_room(coord, data)?;
        let slot = self.fill_slot(coord, NONE, data.len())?;
        self.tables.tile_pool.store(self.storage.bytes_mut(), slot, data)?;
        self.register_tile(slot, coord);
        self.tell_guide(|_| GuideEdit::AddedTile { coord, is_empty: data.is_empty() });
        Ok(())
    }

    /// Checks that `data` fits in the pool once the tile at `coord` has left it.
    fn check_pool_room(&self, coord: TileCoord, data: &[u8]) -> Result<()> {
        let tiles = self.loaded_tiles();
        let old = tiles.find(coord).and_then(|slot| tiles.slot(slot));
        let freed = old.filter(|old| old.set_offset == NONE).map_or(0, |old| old.len as usize);
        self.tables.tile_pool.check_room(data.len(), freed)
    }

    /// As [`Self::add_tile`], for a tile that isn't empty. If only its digest is new, references
    /// into the old tile stay valid.
    pub(crate) fn update_tile(&mut self, tile: &Tile<'_>) -> Result<()> {
        let Some(slot) = self.slot_with_polygons_of(tile) else {
            return self.store_tile(tile.coord(), tile.as_bytes());
        };
        self.check_pool_room(tile.coord(), tile.as_bytes())?;
        self.move_bytes(slot, NONE, tile.as_bytes().len());
        self.tables.tile_pool.store(self.storage.bytes_mut(), slot, tile.as_bytes())
    }

    /// As [`Self::load_tile`], and keeps references as [`Self::update_tile`] does.
    pub(crate) fn revert_tile(&mut self, coord: TileCoord) -> Result<()> {
        let Some(set) = &self.set else { return Ok(()) };
        let Some(extent) = set.directory().locate(coord) else { return Ok(()) };
        if let Some(slot) = self.slot_with_polygons_of(&set.check_tile(coord, extent)?) {
            self.move_bytes(slot, extent.offset() as u32, extent.len());
        } else {
            let slot = self.fill_slot(coord, extent.offset() as u32, extent.len())?;
            self.register_tile(slot, coord);
            self.tell_guide(|_| GuideEdit::LoadedTile(coord));
        }
        Ok(())
    }

    fn slot_with_polygons_of(&self, tile: &Tile<'_>) -> Option<u32> {
        let tiles = self.loaded_tiles();
        let slot = tiles.find(tile.coord())?;
        (tiles.tile(slot)?.untagged_bytes() == tile.untagged_bytes()).then_some(slot)
    }

    /// Says that a filled slot's bytes will be elsewhere, and frees any copy.
    fn move_bytes(&mut self, slot: u32, set_offset: u32, len: usize) {
        let bytes = self.storage.bytes_mut();
        let Some(filled) = self.tables.slots.values_mut(bytes).get_mut(slot as usize) else {
            return;
        };
        filled.len = len as u32;
        if core::mem::replace(&mut filled.set_offset, set_offset) == NONE {
            self.tables.tile_pool.free(bytes, slot);
        }
    }

    /// Checks the set's tile at `coord` and uses it in place, instead of any loaded there. Returns
    /// whether the set has such a tile.
    ///
    /// # Errors
    /// No tile slot is free, or the tile is damaged. The old tile stays.
    pub fn load_tile(&mut self, coord: TileCoord) -> Result<bool> {
        let Some(set) = &self.set else { return Ok(false) };
        let Some(extent) = set.directory().locate(coord) else { return Ok(false) };
        set.check_tile(coord, extent)?;
        let slot = self.fill_slot(coord, extent.offset() as u32, extent.len())?;
        self.register_tile(slot, coord);
        self.tell_guide(|_| GuideEdit::LoadedTile(coord));
        Ok(true)
    }

    /// [Loads](Self::load_tile) every tile of the set, and [finds their
    /// islands](Self::update_islands) if there is room.
    ///
    /// # Errors
    /// As [`Self::load_tile`]. The tiles before the one that failed stay loaded.
    pub fn load_all(&mut self) -> Result<()> {
        let mut index = 0;
        while let Some(coord) = self.set.as_ref().and_then(|set| set.coord(index)) {
            self.load_tile(coord)?;
            index += 1;
        }
        if self.has_room_for_islands() {
            self.update_islands(u32::MAX)?;
        }
        Ok(())
    }

    /// Removes a tile, and returns whether there was one. Its slot and its room are reused.
    pub fn remove_tile(&mut self, coord: TileCoord) -> bool {
        let was_loaded = self.vacate_slot(coord).is_some();
        if was_loaded {
            log!(debug, "unloaded {}", coord);
            self.reattach_links(TileRange::of(coord));
        }
        was_loaded
    }

    /// Frees the slot of the tile at `coord`, and disconnects the tile from its neighbours. Returns
    /// `None` if no tile is there.
    fn vacate_slot(&mut self, coord: TileCoord) -> Option<()> {
        let tiles = self.loaded_tiles();
        let slot = tiles.find(coord)?;
        let rank = tiles.rank(coord);
        let polygons = tiles.tile(slot).map_or(0, |tile| tile.polygons.len());
        self.detach_links(slot);
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let handle: Handle<TileSlot> = tables.slots.handle_at(bytes, slot)?;
        let removed = tables.slots.remove(bytes, handle).ok()?;
        debug_assert!(
            !tables.links.has_ends_in(bytes, slot),
            "a tile leaves with no link attached"
        );
        debug_assert_eq!(tables.order.slice(bytes).get(rank), Some(&slot), "tiles are in order");
        tables.by_coord.remove(bytes, coord.key(), slot);
        tables.order.remove(bytes, rank);
        if removed.set_offset == NONE {
            tables.tile_pool.free(bytes, slot);
        }
        tables.islands.count_polygons(0, polygons);
        tables.invalidate_connections();
        tables.mark_changed(bytes, removed.neighbors.into_iter().chain([slot]));
        self.set_neighbors_of(removed.neighbors, NONE);
        Some(())
    }

    /// Gives a slot to the tile at `coord`, replacing any tile there, and joins it to its
    /// neighbours.
    fn fill_slot(&mut self, coord: TileCoord, set_offset: u32, len: usize) -> Result<u32> {
        self.vacate_slot(coord);
        let tiles = self.loaded_tiles();
        let neighbors = Side::ALL.map(|side| tiles.find(coord.neighbor(side)).unwrap_or(NONE));
        let rank = tiles.rank(coord);
        let len = len as u32;
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let filled = TileSlot { coord, neighbors, set_offset, len, ..bytemuck::Zeroable::zeroed() };
        let slot = tables.slots.insert::<TileSlot>(bytes, filled)?.slot();
        tables.invalidate_connections();
        tables.by_coord.insert(bytes, coord.key(), slot);
        tables.order.insert(bytes, rank, slot)?;
        debug_assert_eq!(tables.order.usage().used, tables.slots.usage().used);
        tables.mark_changed(bytes, neighbors.into_iter().chain([slot]));
        self.set_neighbors_of(neighbors, slot);
        Ok(slot)
    }

    /// Brings tags, islands and links up to date with a tile whose bytes are in place.
    fn register_tile(&mut self, slot: u32, coord: TileCoord) {
        debug_assert_eq!(self.loaded_tiles().find(coord), Some(slot));
        let polygons = self.loaded_tiles().tile(slot).map(|tile| tile.polygons).unwrap_or_default();
        let tags = polygons.iter().fold(0, |tags, polygon| tags | tag_bit(polygon.tag));
        log!(debug, "loaded {} with {} polygons", coord, polygons.len());
        self.tables.islands.count_polygons(polygons.len(), 0);
        let slots = self.tables.slots.values_mut(self.storage.bytes_mut());
        if let Some(slot) = slots.get_mut(slot as usize) {
            slot.tags = tags;
        }
        self.reattach_links(TileRange::of(coord));
    }

    /// Points the facing side of each of `neighbors` at `slot`, which is `NONE` for a removed tile.
    fn set_neighbors_of(&mut self, neighbors: [u32; 4], slot: u32) {
        let slots = self.tables.slots.values_mut(self.storage.bytes_mut());
        for (side, neighbor) in Side::ALL.into_iter().zip(neighbors) {
            let neighbor = slots.get_mut(neighbor as usize);
            if let Some(facing) =
                neighbor.and_then(|neighbor| neighbor.neighbors.get_mut(side.turned(2) as usize))
            {
                debug_assert_ne!(*facing == NONE, slot == NONE, "tiles are neighbours mutually");
                *facing = slot;
            }
        }
    }
}
