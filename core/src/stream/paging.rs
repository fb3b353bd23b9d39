//! Streaming with no baker: stored tiles are loaded and unloaded around the foci.

use super::{Focus, focus::WantedTiles};
use crate::{
    error::{Error, Result, require},
    memory::{Storage, StorageMut},
    nav::NavMesh,
    tile::{TileCoord, TileRange},
};

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Unloads the tiles that the foci have left behind, and loads up to `most_tiles` wanted tiles
    /// from the navmesh's tile set, nearest first. Returns whether every wanted tile is loaded.
    ///
    /// # Errors
    /// A focus is invalid, a tile is damaged, or the foci want more tiles than there are slots.
    pub fn load_around(&mut self, foci: &[Focus], most_tiles: usize) -> Result<bool> {
        let wanted = WantedTiles::new(foci, self.grid(), self.extent())?;
        let has_tiles = self.tile_set().is_some() || self.next_wanted(foci)?.is_none();
        require(has_tiles, "a navmesh that loads its own tiles", "made with a set")?;
        self.unload_unless(|tile| wanted.keeps(tile));
        // A live level may have ground that its set lacks, which only its streamer can bake.
        let next = |navmesh: &Self| {
            navmesh.nearest_missing(&wanted, |tile| navmesh.loaded_tiles().is_listed(tile))
        };
        for _ in 0..most_tiles {
            let Some(tile) = next(self) else { return Ok(true) };
            match self.load_tile(tile) {
                Err(Error::Full { .. }) => {
                    self.unload_unless(|tile| wanted.wants(tile));
                    self.load_tile(tile)
                }
                loaded => loaded,
            }?;
        }
        Ok(next(self).is_none())
    }

    /// Unloads every tile that the foci don't want. With [`Self::next_wanted`] and
    /// [`Self::add_tile`], it streams tiles from a disk or a network.
    ///
    /// # Errors
    /// A focus is invalid.
    pub fn unload_unwanted(&mut self, foci: &[Focus]) -> Result<()> {
        let wanted = WantedTiles::new(foci, self.grid(), self.extent())?;
        self.unload_unless(|tile| wanted.wants(tile));
        Ok(())
    }

    /// Unloads every tile for which `stays` is false.
    pub(super) fn unload_unless(&mut self, stays: impl Fn(TileCoord) -> bool) {
        for rank in (0..self.usage().tiles.used).rev() {
            if let Some(tile) = self.coord_at_rank(rank).filter(|&tile| !stays(tile)) {
                self.remove_tile(tile);
            }
        }
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Of the [missing](Self::is_missing) tiles that the foci want, the nearest to one of them.
    ///
    /// # Errors
    /// A focus is invalid.
    pub fn next_wanted(&self, foci: &[Focus]) -> Result<Option<TileCoord>> {
        let wanted = WantedTiles::new(foci, self.grid(), self.extent())?;
        Ok(self.nearest_missing(&wanted, |_| true))
    }

    fn nearest_missing(
        &self,
        wanted: &WantedTiles<'_>,
        counts: impl Fn(TileCoord) -> bool,
    ) -> Option<TileCoord> {
        let nearest = |tiles: &mut dyn Iterator<Item = TileCoord>| {
            let missing = tiles.filter(|&tile| self.is_missing(tile) && counts(tile));
            missing.map(|tile| wanted.distance_key(tile)).min()
        };
        // However large a focus is, the work is bounded by the set or by the slots.
        let nearest_in = |range: TileRange| match self.tile_set() {
            Some(set) if range.count() > set.coords().len() as u64 => {
                nearest(&mut set.coords().filter(|&tile| range.contains(tile)))
            }
            Some(_) => nearest(&mut range.iter()),
            None => nearest(&mut range.iter().take(self.usage().tiles.capacity + 1)),
        };
        wanted.ranges().filter_map(nearest_in).min().map(|(_, tile)| tile)
    }
}
