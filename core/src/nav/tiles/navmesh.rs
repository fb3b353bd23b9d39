//! The [`NavMesh`] type, and what can be read from it without a query.

use super::{
    guide_table::GuideEdit,
    loaded::LoadedTiles,
    reference::PolygonRef,
    tables::{NavMeshUsage, NavTables},
    unlisted::UnlistedGround,
};
use crate::{
    error::Result,
    memory::{Held, Storage, StorageMut},
    tile::{Grid, Polygon, Tile, TileCoord, TileRange, TileSet},
};

/// Tiles that are loaded, and so can be searched. They come and go in any order.
///
/// `S` holds the tables and the tiles that were copied in. `R` holds a [`TileSet`], if there is
/// one, whose tiles are used in place. Queries take `&self`, so threads can share a navmesh; a
/// [`Navigator`](crate::Navigator) has all the queries.
#[derive(Debug)]
pub struct NavMesh<S, R = &'static [u8]> {
    pub(super) storage: Held<S>,
    pub(super) set: Option<TileSet<R>>,
    pub(super) tables: NavTables,
}

impl<S: StorageMut + Clone, R: Storage + Clone> Clone for NavMesh<S, R> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone(), set: self.set.clone(), ..*self }
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The grid that the navmesh's tiles were baked on.
    pub fn grid(&self) -> &Grid {
        &self.tables.grid
    }

    /// The tile set that the navmesh loads tiles from, if it has one.
    pub fn tile_set(&self) -> Option<&TileSet<R>> {
        self.set.as_ref()
    }

    /// The loaded tile at `coord`, unless it is empty.
    pub fn tile(&self, coord: TileCoord) -> Option<Tile<'_>> {
        let tiles = self.loaded_tiles();
        tiles.tile(tiles.find(coord)?)
    }

    /// Every loaded tile that isn't empty, in [`TileCoord`]'s order.
    pub fn tiles(&self) -> impl Iterator<Item = Tile<'_>> + Clone {
        let tiles = self.loaded_tiles();
        tiles.order().iter().filter_map(move |&slot| tiles.tile(slot))
    }

    /// The coordinates of all loaded tiles, empty ones too, in order.
    pub fn coords(&self) -> impl DoubleEndedIterator<Item = TileCoord> + Clone {
        let tiles = self.loaded_tiles();
        tiles.order().iter().filter_map(move |&slot| Some(tiles.slot(slot)?.coord))
    }

    /// Whether a tile has been added or loaded, if only as an empty one.
    pub(crate) fn is_loaded(&self, coord: TileCoord) -> bool {
        self.loaded_tiles().find(coord).is_some()
    }

    /// Whether the set has a tile here. With no set, every tile counts as listed.
    pub(crate) fn is_listed(&self, coord: TileCoord) -> bool {
        self.loaded_tiles().is_listed(coord)
    }

    pub(crate) fn unlisted_ground(&self) -> UnlistedGround {
        self.tables.unlisted
    }

    /// Whether a tile isn't loaded, and isn't known to be empty.
    pub fn is_missing(&self, coord: TileCoord) -> bool {
        self.loaded_tiles().is_missing(coord)
    }

    /// The polygon that a reference names.
    ///
    /// # Errors
    /// The polygon's tile has been removed or replaced, or the reference names a link.
    pub fn polygon(&self, reference: PolygonRef) -> Result<Polygon<'_>> {
        self.loaded_tiles().checked_polygon(reference).map(|view| view.polygon())
    }

    /// Every loaded polygon and its reference, in order of tile.
    pub fn polygons(&self) -> impl Iterator<Item = (PolygonRef, Polygon<'_>)> {
        let tiles = self.loaded_tiles();
        let views = tiles.order().iter().flat_map(move |&slot| tiles.polygons_in(slot));
        views.map(move |view| (tiles.reference(view.index), view.polygon()))
    }

    /// How many polygons are loaded.
    pub(crate) fn polygon_count(&self) -> usize {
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
        self.storage.into_inner()
    }

    /// The coordinates of a loaded tile, by its rank among [`Self::coords`].
    pub(crate) fn coord_at_rank(&self, rank: usize) -> Option<TileCoord> {
        let tiles = self.loaded_tiles();
        Some(tiles.slot(*tiles.order().get(rank)?)?.coord)
    }

    /// The same navmesh over borrowed bytes, whatever its storage.
    pub(crate) fn borrowed(&self) -> NavMesh<&[u8], &[u8]> {
        let set = self.set.as_ref().map(TileSet::borrowed);
        NavMesh { storage: Held::as_given(self.storage.bytes()), set, tables: self.tables }
    }

    /// The range outside which every tile is known to be empty.
    pub(crate) fn extent(&self) -> TileRange {
        self.tables.extent
    }

    #[inline]
    pub(crate) fn loaded_tiles(&self) -> LoadedTiles<'_> {
        LoadedTiles::new(
            &self.tables,
            self.storage.bytes(),
            self.set.as_ref().map(TileSet::directory),
        )
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    pub(in crate::nav) fn guide_store_mut(&mut self) -> &mut [u8] {
        self.tables.guide.store.slice_mut(self.storage.bytes_mut())
    }

    /// Passes an edit on to the guide, if the navmesh uses one.
    #[inline]
    pub(super) fn tell_guide(&mut self, edit: impl FnOnce(&Grid) -> GuideEdit) {
        if let Some((code, set)) = self.tables.guide.code.0.zip(self.set.as_ref()) {
            let store = self.tables.guide.store.slice_mut(self.storage.bytes_mut());
            (code.note_edit)(store, set.directory(), edit(&self.tables.grid));
        }
    }
}
