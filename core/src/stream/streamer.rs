//! The streamer: its obstacles, and the order of the work in a step.

use super::{
    Focus, ObstacleHandle, Progress, StreamerSize, StreamerUsage,
    focus::Interest,
    obstacles::Obstacles,
    step::Shift,
    tile_table::{Roster, state},
};
use crate::{
    bake::{BakeError, Baker, Source, Volume},
    error::{Buffer, Error, Result},
    math::Aabb,
    memory::{Layout, Storage, StorageMut},
    nav::NavMesh,
    tile::{Grid, TileRange},
};

/// Keeps a navmesh's tiles around some [foci](Focus) as a fresh bake would give them.
///
/// A tile is baked when a focus comes near, again when the source or an obstacle changes within its
/// reach, and is unloaded once left behind. The old tile stays in use until the new one is ready.
/// `S` holds its tables, and `B` is its baker's scratch.
#[derive(Debug)]
pub struct Streamer<S, B = S> {
    pub(super) baker: Baker<B>,
    pub(super) storage: S,
    pub(super) roster: Roster,
    pub(super) obstacles: Obstacles,
    /// What the foci wanted and the navmesh's revision, as the last step left them.
    pub(super) seen: Option<(u64, u32)>,
    /// The source's revision at the first step, and at the last.
    pub(super) revisions: Option<[u64; 2]>,
    /// Around all that the caller has said was changed.
    pub(super) invalidated: TileRange,
}

impl<S: StorageMut, B: StorageMut> Streamer<S, B> {
    /// A streamer with no tiles and no obstacles.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(baker: Baker<B>, size: &StreamerSize, storage: S) -> Result<Self> {
        size.check()?;
        let mut layout = Layout::over(Buffer::StreamerStorage, storage.bytes(), size.need())?;
        let (roster, obstacles) = size.lay_out(&mut layout);
        Ok(Self {
            baker,
            storage,
            roster,
            obstacles,
            seen: None,
            revisions: None,
            invalidated: TileRange::EMPTY,
        })
    }

    /// The grid that it bakes on.
    pub fn grid(&self) -> &Grid {
        self.baker.grid()
    }

    /// A box around all the geometry that it may bake for a focus. A world that is loaded in pieces
    /// must have those that reach it, since a piece that is missing bakes as empty.
    pub fn reach(&self, focus: &Focus) -> Aabb {
        let tiles = focus.kept(self.grid());
        if tiles.count() == 0 {
            return Aabb::EMPTY;
        }
        self.baker.reach(tiles.first).union(&self.baker.reach(tiles.last))
    }

    /// Gives back its baker and its storage.
    pub fn into_parts(self) -> (Baker<B>, S) {
        (self.baker, self.storage)
    }

    /// How full it is, and has been.
    pub fn usage(&self) -> StreamerUsage {
        StreamerUsage {
            tiles: self.roster.usage(),
            obstacles: self.obstacles.usage(),
            scratch: self.baker.scratch_usage(),
        }
    }

    /// Adds an [`Obstacle`](crate::Obstacle), or any other volume, such as a doorway or a spill.
    ///
    /// # Errors
    /// There is no slot for it or no room for its corners, or it is unsound.
    pub fn add_obstacle<'v>(&mut self, obstacle: impl Into<Volume<'v>>) -> Result<ObstacleHandle> {
        let volume = obstacle.into();
        let bytes = self.storage.bytes_mut();
        let tiles = self.baker.tiles_marked(&volume)?;
        let handle = self.obstacles.insert(bytes, &volume, tiles)?;
        self.roster.spoil(bytes, tiles);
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
        let tiles = self.baker.tiles_marked(&volume)?;
        if let Some(before) = self.obstacles.replace(bytes, handle, &volume, tiles)? {
            self.roster.spoil(bytes, before);
            self.roster.spoil(bytes, tiles);
        }
        Ok(())
    }

    /// Removes an obstacle.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_obstacle(&mut self, handle: ObstacleHandle) -> Result<()> {
        let tiles = self.obstacles.remove(self.storage.bytes_mut(), handle)?;
        self.roster.spoil(self.storage.bytes_mut(), tiles);
        Ok(())
    }

    /// Every obstacle, in no set order.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleHandle, Volume<'_>)> {
        self.obstacles.iter(self.storage.bytes())
    }

    /// Says that the source has changed within a box. A source that has a
    /// [fingerprint](Source::fingerprint), as a scene has, needn't be spoken for.
    pub fn invalidate(&mut self, bounds: &Aabb) {
        let tiles = self.baker.tiles_affected(bounds);
        self.invalidated = self.invalidated.union(&tiles);
        self.roster.spoil(self.storage.bytes_mut(), tiles);
    }

    /// The tiles in which the source may have changed since the first step.
    pub(super) fn changed(&self) -> TileRange {
        let is_edited = self.revisions.is_some_and(|[first, last]| first != last);
        if is_edited { self.grid().range } else { self.invalidated }
    }

    /// Works for about `budget` of the [baker's units](Baker::step), of which 40,000 take a desktop
    /// core about a quarter of a millisecond. What is left goes on the navmesh's islands, if it has
    /// [room](crate::NavMeshSize::with_islands) for them. Every step must be given the same navmesh
    /// and the same world.
    ///
    /// A tile that the navmesh has already, or that its set has, is taken as it is if no obstacle
    /// reaches it and the source hasn't changed since the first step. Any tile that is far from
    /// every focus is unloaded, whoever loaded it.
    ///
    /// # Errors
    /// The navmesh is of another grid, a focus is unsound or wants more tiles than there are slots,
    /// or a tile can't be baked or doesn't fit.
    pub fn step(
        &mut self,
        navmesh: &mut NavMesh<impl StorageMut, impl Storage>,
        source: &(impl Source + ?Sized),
        foci: &[Focus],
        budget: u32,
    ) -> Result<Progress, BakeError> {
        if navmesh.grid() != self.grid() {
            return Err(Error::OtherSettings.into());
        }
        let interest = Interest::new(foci, navmesh.grid(), navmesh.extent())?;
        let mut shift =
            Shift { streamer: self, navmesh, source, interest, progress: Progress::default() };
        shift.notice_edits(budget / 2);
        shift.survey()?;
        let baked = shift.bake(budget.max(1));
        let Shift { mut progress, .. } = shift;
        self.seen = Some((interest.key(), navmesh.revision()));
        baked?;

        let count = |wanted| {
            self.roster
                .entries(self.storage.bytes())
                .iter()
                .filter(|entry| entry.state == wanted)
                .count()
        };
        (progress.due, progress.failed) = (count(state::DUE), count(state::FAILED));
        if progress.due == 0 && navmesh.has_room_for_islands() {
            progress.charge(navmesh.spend_on_islands(budget.saturating_sub(progress.work))?);
        }
        let has_islands = navmesh.has_islands() || !navmesh.has_room_for_islands();
        Ok(Progress {
            is_settled: progress.due == 0 && !self.roster.has_unchecked() && has_islands,
            ..progress
        })
    }
}
