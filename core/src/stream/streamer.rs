//! The streamer: its obstacles, and the order of the work in a step.

use super::{
    Focus, ObstacleHandle, Progress, StreamError, StreamerSize, StreamerUsage,
    focus::Interest,
    obstacles::Obstacles,
    roster::{Roster, state},
    shift::Shift,
};
use crate::{
    bake::{Baker, Source, Volume},
    error::{Buffer, Error, Result},
    math::Aabb,
    memory::{Arena, Storage, StorageMut},
    nav::NavMesh,
    tile::{Grid, TileRange},
};

/// Keeps a navmesh's tiles around some [foci](Focus) as a fresh bake would give them.
///
/// A tile is baked when a focus comes near, again when the source or an obstacle changes within its
/// reach, and is unloaded once left behind. The old tile stays in use until the new one is ready.
///
/// ```
/// use trailcast::*;
///
/// let floor = [Triangle::new([[-50., 0., -50.], [-50., 0., 150.], [150., 0., -50.]])];
/// let (settings, focus) = (Settings::default(), Focus::new([0., 0., 0.], 15.0));
/// let baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)?])?;
/// let tiles = focus.most_tiles(baker.grid());
/// let (size, room) = (StreamerSize::new(tiles, 4), NavMeshSize::new(tiles, tiles * 2048));
/// let mut navmesh = NavMesh::new(baker.grid(), &room, vec![0; room.bytes()])?;
/// let mut streamer = Streamer::new(baker, &size, vec![0; size.bytes()])?;
///
/// streamer.add_obstacle(Obstacle::cylinder(Vec3::ZERO, 1.0, 2.0))?;
/// // A game would take one step in each frame.
/// while !streamer.step(&mut navmesh, &floor[..], &[focus], 30_000)?.is_settled {}
/// assert!(navmesh.nearest(Vec3::ZERO, [1.0; 3])?.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Streamer<S> {
    pub(super) baker: Baker<S>,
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

impl<S: StorageMut> Streamer<S> {
    /// A streamer with no tiles and no obstacles.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(baker: Baker<S>, size: &StreamerSize, storage: S) -> Result<Self> {
        let mut arena = Arena::new(Buffer::StreamerStorage, storage.bytes())?;
        arena.check_room(size.bytes())?;
        let (roster, obstacles) = size.lay_out(&mut arena)?;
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
        let (volume, bytes) = (obstacle.into(), self.storage.bytes_mut());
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
        let (volume, bytes) = (obstacle.into(), self.storage.bytes_mut());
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
        if !bounds.is_empty() {
            let tiles = self.baker.tiles_reached(&self.grid().up().box_to_y_up(bounds));
            self.invalidated = self.invalidated.union(&tiles);
            self.roster.spoil(self.storage.bytes_mut(), tiles);
        }
    }

    /// The tiles in which the source may have changed since the first step.
    pub(super) fn changed(&self) -> TileRange {
        let is_edited = self.revisions.is_some_and(|[first, last]| first != last);
        if is_edited { self.grid().range } else { self.invalidated }
    }

    /// Works for about `budget` of the [baker's units](Baker::step), and then on the navmesh's
    /// islands with what is left. Every step must be given the same navmesh and the same world.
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
    ) -> Result<Progress, StreamError> {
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
