//! The [`Streamer`] type: its state, and the edits that make tiles due.

use super::{
    Focus, ObstacleHandle, StreamerSize, StreamerUsage, obstacles::ObstacleTable,
    tile_table::TileTable,
};
use crate::{
    bake::{Baker, Volume},
    error::{Buffer, Result},
    math::Aabb,
    memory::{Layout, StorageMut},
    tile::{Grid, TileRange},
};

/// Keeps the tiles around some [foci](Focus) loaded in a navmesh, and identical to a fresh bake.
///
/// A tile is baked when a focus comes near, and again when the source or an obstacle changes within
/// the tile's reach. It is unloaded once the foci leave it behind. The old tile stays in use until
/// the new one is ready. `S` holds the streamer's tables, and `B` is its baker's scratch.
#[derive(Debug)]
pub struct Streamer<S, B = S> {
    pub(super) baker: Baker<B>,
    pub(super) storage: S,
    pub(super) tile_table: TileTable,
    pub(super) obstacles: ObstacleTable,
    /// The hash of the wanted tiles and the navmesh's revision, as the last step left them.
    pub(super) last_synced: Option<(u64, u32)>,
    /// The source's revision at the first step, and at the last.
    pub(super) revisions: Option<[u64; 2]>,
    /// A range around every tile that the caller has invalidated.
    pub(super) invalidated: TileRange,
}

impl<S: StorageMut, B: StorageMut> Streamer<S, B> {
    /// A streamer with no tiles and no obstacles.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(baker: Baker<B>, size: &StreamerSize, storage: S) -> Result<Self> {
        size.check()?;
        let mut layout =
            Layout::over(Buffer::StreamerStorage, storage.bytes(), size.needed_bytes())?;
        let (tile_table, obstacles) = size.lay_out(&mut layout);
        Ok(Self {
            baker,
            storage,
            tile_table,
            obstacles,
            last_synced: None,
            revisions: None,
            invalidated: TileRange::EMPTY,
        })
    }

    /// The grid that the streamer bakes on.
    pub(crate) fn grid(&self) -> &Grid {
        self.baker.grid()
    }

    /// A box around all the geometry that the streamer may bake for a focus. If the world is loaded
    /// in pieces, load every piece that overlaps this box, since a missing piece bakes as empty.
    pub fn reach(&self, focus: &Focus) -> Aabb {
        let tiles = focus.kept_tiles(self.grid());
        if tiles.count() == 0 {
            return Aabb::EMPTY;
        }
        self.baker.tile_input_bounds(tiles.first).union(&self.baker.tile_input_bounds(tiles.last))
    }

    /// Gives back the baker and the storage.
    pub fn into_parts(self) -> (Baker<B>, S) {
        (self.baker, self.storage)
    }

    /// The current and peak use of the streamer's tables and of its baker's scratch.
    pub fn usage(&self) -> StreamerUsage {
        StreamerUsage {
            tiles: self.tile_table.usage(),
            obstacles: self.obstacles.usage(),
            scratch: self.baker.scratch_usage(),
        }
    }

    /// Adds an [`Obstacle`](crate::Obstacle), or any other volume, such as a doorway or a spill.
    ///
    /// # Errors
    /// There is no free slot, the obstacle is a prism with too many corners, or it is invalid.
    pub fn add_obstacle<'v>(&mut self, obstacle: impl Into<Volume<'v>>) -> Result<ObstacleHandle> {
        let volume = obstacle.into();
        let bytes = self.storage.bytes_mut();
        let tiles = self.baker.tiles_marked_by(&volume)?;
        let handle = self.obstacles.insert(bytes, &volume, tiles)?;
        self.tile_table.mark_due(bytes, tiles);
        Ok(handle)
    }

    /// Moves an obstacle or changes it, and keeps its handle.
    ///
    /// # Errors
    /// The handle is stale, or [`Self::add_obstacle`] would refuse the new one.
    pub fn replace_obstacle<'v>(
        &mut self,
        handle: ObstacleHandle,
        obstacle: impl Into<Volume<'v>>,
    ) -> Result<()> {
        let volume = obstacle.into();
        let bytes = self.storage.bytes_mut();
        let tiles = self.baker.tiles_marked_by(&volume)?;
        if let Some(before) = self.obstacles.replace(bytes, handle, &volume, tiles)? {
            self.tile_table.mark_due(bytes, before);
            self.tile_table.mark_due(bytes, tiles);
        }
        Ok(())
    }

    /// Removes an obstacle.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_obstacle(&mut self, handle: ObstacleHandle) -> Result<()> {
        let tiles = self.obstacles.remove(self.storage.bytes_mut(), handle)?;
        self.tile_table.mark_due(self.storage.bytes_mut(), tiles);
        Ok(())
    }

    /// Every obstacle, in no set order.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleHandle, Volume<'_>)> {
        self.obstacles.iter(self.storage.bytes())
    }

    /// Tells the streamer that the source has changed within a box. A source that has a
    /// [fingerprint](crate::Source::fingerprint), as a scene does, needs no such call.
    pub fn invalidate(&mut self, bounds: &Aabb) {
        let tiles = self.baker.tiles_affected(bounds);
        self.invalidated = self.invalidated.union(&tiles);
        self.tile_table.mark_due(self.storage.bytes_mut(), tiles);
    }

    /// The tiles in which the source may have changed since the first step.
    pub(super) fn changed_tiles(&self) -> TileRange {
        let is_edited = self.revisions.is_some_and(|[first, last]| first != last);
        if is_edited { self.grid().range } else { self.invalidated }
    }
}
