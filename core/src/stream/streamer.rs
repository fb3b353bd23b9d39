//! The [`Streamer`] type: its state, and the edits that make tiles due.

use super::{
    Focus, ObstacleHandle, StreamerSize, StreamerUsage,
    link_upkeep::LinkUpkeep,
    obstacles::ObstacleTable,
    state::{ChangedTiles, SeenSource, TileJob},
    sweep::TileSweep,
    tile_table::TileTable,
};
use crate::{
    bake::{Baker, Volume},
    error::{Buffer, Result, require},
    math::Aabb,
    memory::{Held, Layout, StorageMut},
    tile::{Grid, TileCoord, TileRange},
};

/// Keeps the tiles around some [foci](Focus) loaded in a navmesh, and identical to a fresh bake.
///
/// A tile is baked when a focus comes near, and again when the source or an obstacle changes within
/// the tile's reach. It is unloaded once the foci leave it behind. The old tile stays in use until
/// the new one is ready. `S` holds the streamer's tables, and `B` is its baker's scratch.
///
/// For rollback, clone the streamer together with its navmesh and its source. The clones go on just
/// as the originals do, even from the middle of a tile.
#[derive(Debug)]
pub struct Streamer<S, B = S> {
    pub(super) baker: Baker<B>,
    pub(super) storage: Held<S>,
    pub(super) tile_table: TileTable,
    pub(super) obstacles: ObstacleTable,
    /// The hash of the wanted tiles and the navmesh's revision, as the last step left them.
    pub(super) last_synced: Option<(u64, u32)>,
    pub(super) seen_source: Option<SeenSource>,
    pub(super) changed: ChangedTiles,
    /// Whether the source has been edited since the void tiles were last put up for a check.
    pub(super) may_have_new_ground: bool,
    /// Whether the set's volumes are added to the source's.
    pub(super) adds_set_volumes: bool,
    pub(super) job: Option<TileJob>,
    /// There is none unless the settings generate links.
    pub(super) links: Option<LinkUpkeep>,
    /// The walk that gives wanted tiles their entries.
    pub(super) admissions: TileSweep,
    /// The walk that compares stored tiles, and void ones, with the source.
    pub(super) checks: TileSweep,
    /// The work that checks may do before the next due tile.
    pub(super) check_credit: u32,
    /// How many void tiles have gained ground in this round of checks, and found the table full.
    pub(super) untracked_failures: usize,
}

impl<S: StorageMut + Clone, B: StorageMut + Clone> Clone for Streamer<S, B> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone(), baker: self.baker.clone(), ..*self }
    }
}

impl<S: StorageMut, B: StorageMut> Streamer<S, B> {
    /// A streamer with no tiles and no obstacles.
    ///
    /// # Errors
    /// The storage is too small or misaligned, or the baker's settings generate links and the size
    /// has no [room](StreamerSize::with_generated_links) for that.
    pub fn new(baker: Baker<B>, size: &StreamerSize, storage: S) -> Result<Self> {
        let storage = Held::new(storage);
        size.check()?;
        let mut layout =
            Layout::over(Buffer::StreamerStorage, storage.bytes(), size.needed_bytes())?;
        let (tile_table, obstacles, link_scratch) = size.lay_out(&mut layout);
        let settings = baker.settings();
        let link_code = size.link_code.0.filter(|_| settings.generates_links());
        let is_equipped = link_code.is_some() || !settings.generates_links();
        require(
            is_equipped,
            "the streamer's size",
            "one `with_generated_links`, for these settings",
        )?;
        let links =
            link_code.map(|code| LinkUpkeep::new(settings, code, link_scratch)).transpose()?;
        Ok(Self {
            baker,
            storage,
            tile_table,
            obstacles,
            last_synced: None,
            seen_source: None,
            changed: ChangedTiles::NONE,
            may_have_new_ground: false,
            adds_set_volumes: true,
            job: None,
            links,
            admissions: TileSweep::default(),
            checks: TileSweep::default(),
            check_credit: 0,
            untracked_failures: 0,
        })
    }

    /// Becomes a copy of another streamer, of any size that fits. That one's handles mean the same
    /// here. The tile in progress starts again, and tiles that failed are tried again.
    ///
    /// # Errors
    /// The settings differ, or there is too little room for the other's tiles or obstacles. The
    /// streamer is then unchanged.
    pub fn copy_from(&mut self, other: &Streamer<impl StorageMut, impl StorageMut>) -> Result<()> {
        self.grid().check_same(other.grid())?;
        self.tile_table.check_room_for(&other.tile_table)?;
        let (bytes, from_bytes) = (self.storage.bytes_mut(), other.storage.bytes());
        self.obstacles.copy_from(bytes, &other.obstacles, from_bytes)?;
        self.tile_table.copy_from(bytes, &other.tile_table, from_bytes);
        if let Some((own, from)) = self.links.as_mut().zip(other.links) {
            own.is_busy = false;
            own.in_doubt = from.in_doubt;
            if from.is_busy {
                self.tile_table.mark_links_due(bytes, TileRange::of(from.job.tile()));
            }
        }
        self.last_synced = None;
        self.job = None;
        self.seen_source = other.seen_source;
        self.changed = other.changed;
        self.may_have_new_ground = other.may_have_new_ground;
        self.adds_set_volumes = other.adds_set_volumes;
        self.admissions = other.admissions;
        self.checks = other.checks;
        self.check_credit = other.check_credit;
        Ok(())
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
        (self.baker, self.storage.into_inner())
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
        let tiles = self.tiles_reached_by(&volume)?;
        let handle = self.obstacles.insert(self.storage.bytes_mut(), &volume, tiles)?;
        self.note_obstacle(tiles);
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
        let tiles = self.tiles_reached_by(&volume)?;
        if let Some(before) =
            self.obstacles.replace(self.storage.bytes_mut(), handle, &volume, tiles)?
        {
            self.note_obstacle(before);
            self.note_obstacle(tiles);
        }
        Ok(())
    }

    /// Removes an obstacle.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_obstacle(&mut self, handle: ObstacleHandle) -> Result<()> {
        let tiles = self.obstacles.remove(self.storage.bytes_mut(), handle)?;
        self.note_obstacle(tiles);
        Ok(())
    }

    /// Every obstacle, in no set order.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleHandle, Volume<'_>)> {
        self.obstacles.iter(self.storage.bytes())
    }

    /// Tells the streamer that the source may have changed within a box. The tiles there are baked
    /// if it has. A source with a [fingerprint](crate::Source::fingerprint), as a scene is, needs
    /// no such call.
    pub fn invalidate(&mut self, bounds: &Aabb) {
        let tiles = self.baker.tiles_affected(bounds);
        self.changed = self.changed.and(&ChangedTiles::all(tiles));
        self.may_have_new_ground = true;
        self.mark_edited(tiles);
    }

    fn tiles_reached_by(&self, volume: &Volume<'_>) -> Result<TileRange> {
        volume.validate(self.grid().up())?;
        self.baker.tiles_reached_by(volume)
    }

    /// An obstacle over the void changes no tile, but may still be in the way of a link.
    fn note_obstacle(&mut self, tiles: TileRange) {
        self.mark_edited(tiles);
        self.mark_links_due(tiles, true);
    }

    /// Makes tiles due, and tells the job if its tile is among them.
    pub(super) fn mark_edited(&mut self, tiles: TileRange) {
        self.tile_table.mark_due(self.storage.bytes_mut(), tiles);
        if let Some(job) = &mut self.job {
            job.is_edited |= tiles.contains(job.tile);
        }
    }

    /// Whether a tile of format version 1 may be used. Nothing can show that it is up to date, so
    /// it is trusted until something may have changed it.
    pub(super) fn trusts_without_digest(&self, tile: TileCoord) -> bool {
        !self.changed.distrusted.contains(tile)
            && !self.obstacles.any_reaches(self.storage.bytes(), tile)
    }
}
