//! The navmesh: which tiles are loaded, where their bytes are, and which lie beside which.

use bytemuck::{Pod, Zeroable};

use crate::{
    error::{Buffer, Error, Limit, Result},
    memory::{Arena, Extent, Handle, Heap, Index, NONE, Pool, Storage, StorageMut, Usage},
    tile::{Grid, Polygon, Side, Tile, TileCoord, TileRange, TileSet},
};

/// What a navmesh has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NavMeshSize {
    tiles: usize,
    tile_bytes: usize,
}

impl NavMeshSize {
    /// Room for so many tiles at a time, and for `tile_bytes` of copied ones: the sum of their
    /// [`Tile::as_bytes`] lengths. Tiles that are used in place need no bytes.
    pub const fn new(tiles: usize, tile_bytes: usize) -> Self {
        Self { tiles, tile_bytes }
    }

    /// Room to use all of a set's tiles in place.
    pub fn of(set: &TileSet<impl Storage>) -> Self {
        Self::new(set.coords().len(), 0)
    }

    /// The bytes of storage that such a navmesh takes, or 0 if no navmesh can be so large.
    pub fn bytes(&self) -> usize {
        let mut arena = Arena::unlimited(Buffer::NavMeshStorage);
        let tables = Tables::new(&mut arena, self);
        tables.map_or(0, |_| arena.used().saturating_add(self.tile_bytes).saturating_add(3) & !3)
    }
}

/// How full each part of a navmesh is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NavMeshUsage {
    /// Slots for tiles.
    pub tiles: Usage,
    /// Bytes for copies of tiles.
    pub tile_bytes: Usage,
}

/// Names a polygon in a [`NavMesh`]. It is refused once its tile is removed or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PolygonRef {
    pub(super) tile: Handle<Slot>,
    pub(super) index: u16,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    pub(super) coord: TileCoord,
    /// The slot of the tile on each [`Side`], or [`NONE`]. Tiles' own portals say the rest, so
    /// these are all the links that there are, and load order leaves no trace.
    pub(super) beside: [u32; 4],
    /// Where the tile starts in the set, or [`NONE`] if it is in the pool.
    set_offset: u32,
    /// Zero for a tile that is known to be empty.
    len: u32,
}

#[derive(Clone, Copy, Debug)]
struct Tables {
    slots: Pool<Slot>,
    by_coord: Index,
    tile_pool: Heap,
}

impl Tables {
    fn new(arena: &mut Arena, size: &NavMeshSize) -> Result<Self> {
        Limit::NavMeshTiles.check(size.tiles)?;
        Ok(Self {
            slots: Pool::new(Buffer::Tiles, arena, size.tiles)?,
            by_coord: Index::new(arena, size.tiles)?,
            tile_pool: Heap::new(Buffer::TilePool, arena, size.tiles)?,
        })
    }
}

/// Tiles that are loaded, and so can be searched. They come and go in any order.
///
/// `S` holds the tables and the tiles that were copied in. `R` holds a [`TileSet`], if there is
/// one, whose tiles are used in place. Queries take `&self`, so threads can share a navmesh.
#[derive(Debug)]
pub struct NavMesh<S, R = &'static [u8]> {
    storage: S,
    set: Option<TileSet<R>>,
    tables: Tables,
    grid: Grid,
    /// Every tile outside is known to be empty.
    extent: TileRange,
}

impl<S: StorageMut> NavMesh<S> {
    /// A navmesh with no tiles yet. Storage beyond [`NavMeshSize::bytes`] is more room for tiles.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(grid: &Grid, size: &NavMeshSize, storage: S) -> Result<Self> {
        Self::create(*grid, None, size, storage)
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// A navmesh that can [load](Self::load) the tiles of a set in place. None is loaded yet.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn with_set(set: TileSet<R>, size: &NavMeshSize, storage: S) -> Result<Self> {
        Self::create(*set.grid(), Some(set), size, storage)
    }

    fn create(
        grid: Grid,
        set: Option<TileSet<R>>,
        size: &NavMeshSize,
        mut storage: S,
    ) -> Result<Self> {
        grid.check()?;
        let mut arena = Arena::new(Buffer::NavMeshStorage, storage.bytes())?;
        arena.check_room(size.bytes())?;
        let tables = Tables::new(&mut arena, size)?;
        tables.by_coord.clear(storage.bytes_mut());
        Ok(Self { storage, set, tables, grid, extent: grid.range })
    }

    /// Says that the world has nothing outside these tiles, so that a place there is off the mesh
    /// and not merely in a tile that isn't loaded. A navmesh with a set knows that already.
    pub fn set_extent(&mut self, extent: TileRange) {
        self.extent = extent.intersection(&self.grid.range);
    }

    /// Copies a tile in, in place of any that has its coordinates. An empty tile takes a slot, to
    /// remember that it is empty, but no bytes.
    ///
    /// # Errors
    /// There is no slot or no room for it, or it was baked with other settings. The old tile stays.
    pub fn add_tile(&mut self, tile: &Tile<'_>) -> Result<()> {
        if *tile.grid() != self.grid {
            return Err(Error::OtherSettings);
        }
        let data = if tile.is_empty() { &[] } else { tile.as_bytes() };
        let old = self
            .find(tile.coord())
            .and_then(|slot| self.slot(slot))
            .filter(|old| old.set_offset == NONE);
        self.tables.tile_pool.check_room(data.len(), old.map_or(0, |old| old.len as usize))?;
        let slot = self.replace(tile.coord(), NONE, data.len())?;
        self.tables.tile_pool.store(self.storage.bytes_mut(), slot, data)
    }

    /// Checks the set's tile at `coord` and uses it in place, instead of any loaded there. Returns
    /// whether the set has such a tile.
    ///
    /// # Errors
    /// There is no slot for it, or it is damaged. The old tile stays.
    pub fn load(&mut self, coord: TileCoord) -> Result<bool> {
        let Some((set, place)) = self.set.as_ref().and_then(|set| Some((set, set.locate(coord)?)))
        else {
            return Ok(false);
        };
        set.check_tile(coord, place)?;
        self.replace(coord, place.offset() as u32, place.len()).map(|_| true)
    }

    /// [Loads](Self::load) every tile of the set.
    ///
    /// # Errors
    /// As [`Self::load`]. The tiles before that one stay loaded.
    pub fn load_all(&mut self) -> Result<()> {
        let mut index = 0;
        while let Some(coord) = self.set.as_ref().and_then(|set| set.coord(index)) {
            self.load(coord)?;
            index += 1;
        }
        Ok(())
    }

    /// Removes a tile, and returns whether there was one. Its slot and its room are reused.
    pub fn remove_tile(&mut self, coord: TileCoord) -> bool {
        let Some(handle) = self.find(coord).and_then(|slot| self.handle(slot)) else {
            return false;
        };
        let (bytes, tables) = (self.storage.bytes_mut(), &mut self.tables);
        let Ok(removed) = tables.slots.remove(bytes, handle) else { return false };
        tables.by_coord.remove(bytes, coord.key(), handle.slot());
        if removed.set_offset == NONE {
            tables.tile_pool.free(bytes, handle.slot());
        }
        self.tell_neighbors(removed.beside, NONE);
        true
    }

    fn replace(&mut self, coord: TileCoord, set_offset: u32, len: usize) -> Result<u32> {
        self.remove_tile(coord);
        let beside = Side::ALL.map(|side| self.find(coord.beside(side)).unwrap_or(NONE));
        let (bytes, tables) = (self.storage.bytes_mut(), &mut self.tables);
        let handle: Handle<Slot> =
            tables.slots.insert(bytes, Slot { coord, beside, set_offset, len: len as u32 })?;
        tables.by_coord.insert(bytes, coord.key(), handle.slot());
        self.tell_neighbors(beside, handle.slot());
        Ok(handle.slot())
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
        &self.grid
    }

    /// The loaded tile at `coord`, unless it is empty.
    pub fn tile(&self, coord: TileCoord) -> Option<Tile<'_>> {
        self.tile_in(self.find(coord)?)
    }

    /// Every loaded tile that isn't empty, in no set order.
    pub fn tiles(&self) -> impl Iterator<Item = Tile<'_>> {
        self.filled_slots().filter_map(|slot| self.tile_in(slot))
    }

    /// The polygon that a reference names.
    ///
    /// # Errors
    /// Its tile has been removed or replaced.
    pub fn polygon(&self, reference: PolygonRef) -> Result<Polygon<'_>> {
        self.tables.slots.get(self.storage.bytes(), reference.tile)?;
        let tile = self.tile_in(reference.tile.slot()).ok_or(Error::StaleHandle)?;
        Ok(tile.polygon(tile.polygons.get(usize::from(reference.index)).ok_or(Error::StaleHandle)?))
    }

    /// How full the navmesh is, and has been.
    pub fn usage(&self) -> NavMeshUsage {
        NavMeshUsage { tiles: self.tables.slots.usage(), tile_bytes: self.tables.tile_pool.usage() }
    }

    /// Whether a tile isn't loaded, and may hold ground.
    pub(super) fn is_missing(&self, coord: TileCoord) -> bool {
        let may_exist = self.extent.contains(coord)
            && self.set.as_ref().is_none_or(|set| set.locate(coord).is_some());
        may_exist && self.find(coord).is_none()
    }

    #[inline]
    pub(super) fn find(&self, coord: TileCoord) -> Option<u32> {
        let is_there = |slot| self.slot(slot).is_some_and(|slot| slot.coord == coord);
        self.tables.by_coord.find(self.storage.bytes(), coord.key(), is_there)
    }

    pub(super) fn filled_slots(&self) -> impl Iterator<Item = u32> {
        self.tables.slots.iter::<Slot>(self.storage.bytes()).map(|(handle, _)| handle.slot())
    }

    pub(super) fn handle(&self, slot: u32) -> Option<Handle<Slot>> {
        self.tables.slots.handle_at(self.storage.bytes(), slot)
    }

    #[inline]
    pub(super) fn slots(&self) -> &[Slot] {
        self.tables.slots.values(self.storage.bytes())
    }

    #[inline]
    pub(super) fn slot(&self, slot: u32) -> Option<&Slot> {
        self.slots().get(slot as usize)
    }

    /// The tile in a filled slot, unless it is empty.
    #[inline]
    pub(super) fn tile_in(&self, slot: u32) -> Option<Tile<'_>> {
        Tile::view(match *self.slot(slot)? {
            Slot { set_offset: NONE, .. } => {
                self.tables.tile_pool.block(self.storage.bytes(), slot)
            }
            Slot { set_offset, len, .. } => {
                Extent::new(set_offset as usize, len as usize).of(self.set.as_ref()?.as_bytes())
            }
        })
    }
}
