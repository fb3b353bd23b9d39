//! The navmesh: which tiles are loaded, where their bytes are, and which lie beside which.

use super::{
    NavMeshSize, NavMeshUsage, PolygonRef,
    flags::tag_bit,
    map::Map,
    tables::{Slot, Tables},
};
use crate::{
    error::{Buffer, Error, Result},
    log::log,
    memory::{Handle, Layout, NONE, Storage, StorageMut},
    tile::{Grid, Polygon, Side, Tile, TileCoord, TileRange, TileSet},
};

/// Tiles that are loaded, and so can be searched. They come and go in any order.
///
/// `S` holds the tables and the tiles that were copied in. `R` holds a [`TileSet`], if there is
/// one, whose tiles are used in place. Queries take `&self`, so threads can share a navmesh; a
/// [`Navigator`](super::Navigator) has them all.
#[derive(Clone, Debug)]
pub struct NavMesh<S, R = &'static [u8]> {
    pub(super) storage: S,
    pub(super) set: Option<TileSet<R>>,
    pub(super) tables: Tables,
}

impl<S: StorageMut> NavMesh<S> {
    /// A navmesh with no tiles yet. Storage beyond [`NavMeshSize::storage_bytes`] is more room for tiles.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(grid: &Grid, size: &NavMeshSize, storage: S) -> Result<Self> {
        Self::create(grid, size, storage)
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// A navmesh that has a set's links, and can [load](Self::load_tile) its tiles in place. None is
    /// loaded yet: call [`Self::load_all`], or load those around the player.
    ///
    /// # Errors
    /// The storage is too small or misaligned, or `size` has no room for the links.
    pub fn with_tile_set(set: TileSet<R>, size: &NavMeshSize, storage: S) -> Result<Self> {
        let mut navmesh = Self::create(set.grid(), size, storage)?;
        set.links().try_for_each(|link| navmesh.add_link(&link))?;
        navmesh.set = Some(set);
        navmesh.reattach_links(navmesh.tables.extent);
        Ok(navmesh)
    }

    fn create(grid: &Grid, size: &NavMeshSize, mut storage: S) -> Result<Self> {
        grid.check()?;
        size.check()?;
        let mut layout = Layout::over(Buffer::NavMeshStorage, storage.bytes(), size.need())?;
        let tables = Tables::new(&mut layout, grid, size);
        tables.by_coord.clear(storage.bytes_mut());
        tables.links_by_id.clear(storage.bytes_mut());
        Ok(Self { storage, set: None, tables })
    }

    /// Says that the world has nothing outside these tiles, so that a place there is off the mesh
    /// and not merely in a tile that isn't loaded. A navmesh with a set knows that already.
    pub fn set_extent(&mut self, extent: TileRange) {
        self.tables.extent = extent.intersection(&self.tables.grid.range);
        self.reconsider_missing_tiles();
    }

    /// Says that the world has changed in these tiles since the set was baked.
    pub(crate) fn doubt_set(&mut self, changed: TileRange) {
        if self.set.is_some() && core::mem::replace(&mut self.tables.doubted, changed) != changed {
            self.reconsider_missing_tiles();
        }
    }

    fn reconsider_missing_tiles(&mut self) {
        let used = self.usage().tiles.high_water as u32;
        self.tables.touch(self.storage.bytes_mut(), 0..used);
        self.tables.islands.forget();
        self.reattach_links(self.tables.grid.range);
    }

    /// Copies a tile in, in place of any that has its coordinates. An empty tile takes a slot, to
    /// remember that it is empty, but no bytes.
    ///
    /// # Errors
    /// There is no slot or no room for it, or it was baked with other settings. The old tile stays.
    pub fn add_tile(&mut self, tile: &Tile<'_>) -> Result<()> {
        if tile.grid() != self.grid() {
            return Err(Error::OtherSettings);
        }
        let data = if tile.is_empty() { &[] } else { tile.as_bytes() };
        let old = self.map().find(tile.coord()).and_then(|slot| self.map().slot(slot));
        let freed = old.filter(|old| old.set_offset == NONE).map_or(0, |old| old.len as usize);
        self.tables.tile_pool.check_room(data.len(), freed)?;
        let slot = self.fill_slot(tile.coord(), NONE, data.len())?;
        self.tables.tile_pool.store(self.storage.bytes_mut(), slot, data)?;
        self.welcome(slot, tile.coord());
        Ok(())
    }

    /// Checks the set's tile at `coord` and uses it in place, instead of any loaded there. Returns
    /// whether the set has such a tile.
    ///
    /// # Errors
    /// There is no slot for it, or it is damaged. The old tile stays.
    pub fn load_tile(&mut self, coord: TileCoord) -> Result<bool> {
        let Some(set) = &self.set else { return Ok(false) };
        let Some(place) = set.directory().locate(coord) else { return Ok(false) };
        set.check_tile(coord, place)?;
        let slot = self.fill_slot(coord, place.offset() as u32, place.len())?;
        self.welcome(slot, coord);
        Ok(true)
    }

    /// [Loads](Self::load_tile) every tile of the set, and finds their islands if there is room.
    ///
    /// # Errors
    /// As [`Self::load_tile`]. The tiles before that one stay loaded.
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
        let was_loaded = self.empty_slot(coord).is_some();
        if was_loaded {
            log!(debug, "unloaded {}", coord);
            self.reattach_links(TileRange::of(coord));
        }
        was_loaded
    }

    fn empty_slot(&mut self, coord: TileCoord) -> Option<()> {
        let map = self.map();
        let slot = map.find(coord)?;
        let rank = map.rank(coord);
        let polygons = map.tile(slot).map_or(0, |tile| tile.polygons.len());
        self.detach_links(slot);
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let handle: Handle<Slot> = tables.slots.handle_at(bytes, slot)?;
        let removed = tables.slots.remove(bytes, handle).ok()?;
        tables.by_coord.remove(bytes, coord.key(), slot);
        tables.order.remove(bytes, rank);
        if removed.set_offset == NONE {
            tables.tile_pool.free(bytes, slot);
        }
        tables.islands.count(0, polygons);
        tables.touch(bytes, removed.beside.into_iter().chain([slot]));
        self.tell_neighbors(removed.beside, NONE);
        Some(())
    }

    fn fill_slot(&mut self, coord: TileCoord, set_offset: u32, len: usize) -> Result<u32> {
        self.empty_slot(coord);
        let map = self.map();
        let beside = Side::ALL.map(|side| map.find(coord.beside(side)).unwrap_or(NONE));
        let rank = map.rank(coord);
        let len = len as u32;
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let filled = Slot { coord, beside, set_offset, len, ..bytemuck::Zeroable::zeroed() };
        let slot = tables.slots.insert::<Slot>(bytes, filled)?.slot();
        tables.by_coord.insert(bytes, coord.key(), slot);
        tables.order.insert(bytes, rank, slot)?;
        tables.touch(bytes, beside.into_iter().chain([slot]));
        self.tell_neighbors(beside, slot);
        Ok(slot)
    }

    /// Brings tags, islands and links up to date with a tile whose bytes are in place.
    fn welcome(&mut self, slot: u32, coord: TileCoord) {
        let polygons = self.map().tile(slot).map(|tile| tile.polygons).unwrap_or_default();
        let tags = polygons.iter().fold(0, |tags, polygon| tags | tag_bit(polygon.tag));
        log!(debug, "loaded {} with {} polygons", coord, polygons.len());
        self.tables.islands.count(polygons.len(), 0);
        let slots = self.tables.slots.values_mut(self.storage.bytes_mut());
        if let Some(slot) = slots.get_mut(slot as usize) {
            slot.tags = tags;
        }
        self.reattach_links(TileRange::of(coord));
    }

    fn tell_neighbors(&mut self, neighbors: [u32; 4], slot: u32) {
        let slots = self.tables.slots.values_mut(self.storage.bytes_mut());
        for (side, neighbor) in Side::ALL.into_iter().zip(neighbors) {
            let neighbor = slots.get_mut(neighbor as usize);
            if let Some(link) =
                neighbor.and_then(|neighbor| neighbor.beside.get_mut(side.turned(2) as usize))
            {
                *link = slot;
            }
        }
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The grid that its tiles were baked on.
    pub fn grid(&self) -> &Grid {
        &self.tables.grid
    }

    /// The set whose tiles it can load.
    pub fn tile_set(&self) -> Option<&TileSet<R>> {
        self.set.as_ref()
    }

    /// The loaded tile at `coord`, unless it is empty.
    pub fn tile(&self, coord: TileCoord) -> Option<Tile<'_>> {
        let map = self.map();
        map.tile(map.find(coord)?)
    }

    /// Every loaded tile that isn't empty, in [`TileCoord`]'s order.
    pub fn tiles(&self) -> impl Iterator<Item = Tile<'_>> {
        let map = self.map();
        map.order().iter().filter_map(move |&slot| map.tile(slot))
    }

    /// The places of all loaded tiles, empty ones too, in order.
    pub fn coords(&self) -> impl DoubleEndedIterator<Item = TileCoord> {
        let map = self.map();
        map.order().iter().filter_map(move |&slot| Some(map.slot(slot)?.coord))
    }

    /// Whether a tile has been added or loaded, if only as an empty one.
    pub fn is_loaded(&self, coord: TileCoord) -> bool {
        self.map().find(coord).is_some()
    }

    /// Whether a tile isn't loaded, and isn't known to be empty.
    pub fn is_missing(&self, coord: TileCoord) -> bool {
        self.map().is_missing(coord)
    }

    /// The polygon that a reference names.
    ///
    /// # Errors
    /// Its tile has been removed or replaced, or it names a link.
    pub fn polygon(&self, reference: PolygonRef) -> Result<Polygon<'_>> {
        self.map().checked_face(reference).map(|face| face.polygon())
    }

    /// Every loaded polygon and its reference, in order of tile.
    pub fn polygons(&self) -> impl Iterator<Item = (PolygonRef, Polygon<'_>)> {
        let map = self.map();
        let faces = map.order().iter().flat_map(move |&slot| map.faces(slot));
        faces.map(move |face| (map.reference(face.place), face.polygon()))
    }

    /// How many polygons are loaded.
    pub fn polygon_count(&self) -> usize {
        self.tables.islands.usage().used
    }

    /// A number that every edit changes.
    pub fn revision(&self) -> u32 {
        self.tables.revision
    }

    /// How full the navmesh is, and has been.
    pub fn usage(&self) -> NavMeshUsage {
        self.tables.usage()
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// The place of a loaded tile, by its rank among [`Self::coords`].
    pub(crate) fn coord(&self, rank: usize) -> Option<TileCoord> {
        let map = self.map();
        Some(map.slot(*map.order().get(rank)?)?.coord)
    }

    /// The same navmesh, whatever its storage.
    pub(crate) fn borrowed(&self) -> NavMesh<&[u8], &[u8]> {
        let set = self.set.as_ref().map(TileSet::borrowed);
        NavMesh { storage: self.storage.bytes(), set, tables: self.tables }
    }

    /// The tiles outside which all are known to be empty.
    pub(crate) fn extent(&self) -> TileRange {
        self.tables.extent
    }

    #[inline]
    pub(super) fn map(&self) -> Map<'_> {
        Map::new(&self.tables, self.storage.bytes(), self.set.as_ref().map(TileSet::directory))
    }
}
