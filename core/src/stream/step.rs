//! One step of a streamer, at a glance. Its parts have a file each: `edits` finds the tiles that the
//! source's edits come near, `residency` follows the foci, `jobs` checks and bakes, and `links`
//! generates links.

use super::{
    Focus, Progress, Streamer,
    focus::WantedTiles,
    tile_table::{TileEntry, state},
};
use crate::{
    bake::{BakeError, Source},
    error::Result,
    memory::{Storage, StorageMut},
    nav::NavMesh,
    tile::TileCoord,
};

/// The work charged for looking a tile up, in the baker's units.
pub(super) const LOOKUP_WORK: u32 = 16;

impl<S: StorageMut, B: StorageMut> Streamer<S, B> {
    /// Works for about `budget` of the [baker's units](crate::Baker::step), of which 50,000 take a
    /// desktop core about a quarter of a millisecond. Budget that is left over updates the
    /// navmesh's islands, if it has [room](crate::NavMeshSize::with_islands) for them. Every step
    /// must be given the same navmesh and the same source.
    ///
    /// A tile that is already in the navmesh or in its tile set is compared with the source, and
    /// used without baking if the same triangles and volumes reach it. The set's own volumes and
    /// rules are [added](crate::TileSet::source) to the source. Any tile that is far from every
    /// focus is unloaded, whoever loaded it.
    ///
    /// # Errors
    /// The navmesh's tiles have other settings, its set is damaged, a focus is invalid or wants
    /// more tiles than there are slots, or a tile can't be baked, or it or its links don't fit.
    pub fn step(
        &mut self,
        navmesh: &mut NavMesh<impl StorageMut, impl Storage>,
        source: &(impl Source + ?Sized),
        foci: &[Focus],
        budget: u32,
    ) -> Result<Progress, BakeError> {
        self.check_settings(navmesh)?;
        let wanted = WantedTiles::new(foci, navmesh.grid(), navmesh.extent())?;
        let mut step =
            StreamStep { streamer: self, navmesh, source, wanted, progress: Progress::default() };
        step.detect_edits(budget / 2)?;
        step.follow_foci()?;
        // Checks that never end, in a world that never rests, must leave the islands something.
        let for_islands = if step.can_update_islands() { budget / 4 } else { 0 };
        // So must tiles that never rest leave the links.
        let for_links = if step.streamer.has_due_links() { budget / 4 } else { 0 };
        let outcome = step.admit_tiles(budget / 2).map_err(BakeError::from).and_then(|()| {
            // However long the bookkeeping took, the tiles get their share.
            let share = step.progress.work.saturating_add(budget / 4);
            step.run_jobs((budget - for_islands - for_links).max(share).max(1))?;
            let share = step.progress.work.saturating_add(for_links.max(1));
            step.run_link_jobs((budget - for_islands).max(share))
        });
        step.report_unlisted_ground();
        step.streamer.last_synced = Some((wanted.key(), step.navmesh.revision()));
        outcome?;
        if step.can_update_islands() {
            let work = step.navmesh.advance_islands(budget.saturating_sub(step.progress.work))?;
            step.progress.charge(work);
        }
        Ok(step.finish())
    }

    pub(super) fn check_settings(
        &self,
        navmesh: &NavMesh<impl Storage, impl Storage>,
    ) -> Result<()> {
        match navmesh.tile_set() {
            Some(set) if set.grid() != self.grid() => set.check_settings(self.baker.settings()),
            _ => self.grid().check_same(navmesh.grid()),
        }
    }
}

/// A streamer, together with the arguments of one call to [`Streamer::step`].
pub(super) struct StreamStep<'a, S, B, N, R, W: ?Sized> {
    pub(super) streamer: &'a mut Streamer<S, B>,
    pub(super) navmesh: &'a mut NavMesh<N, R>,
    pub(super) source: &'a W,
    pub(super) wanted: WantedTiles<'a>,
    pub(super) progress: Progress,
}

impl<S: StorageMut, B: StorageMut, N: StorageMut, R: Storage, W: Source + ?Sized>
    StreamStep<'_, S, B, N, R, W>
{
    /// Whether the islands are stale, and no tile is about to make them so again.
    fn can_update_islands(&self) -> bool {
        self.streamer.tile_table.count(state::DUE) == 0
            && !self.streamer.has_due_links()
            && self.navmesh.has_room_for_islands()
            && self.navmesh.awaits_island_update()
    }

    fn finish(self) -> Progress {
        let Streamer { tile_table, job, admissions, checks, .. } = &*self.streamer;
        let due = tile_table.count(state::DUE);
        let is_settled = due == 0
            && job.is_none()
            && !self.streamer.has_due_links()
            && admissions.is_done()
            && checks.is_done()
            && !tile_table.has_uncompared()
            && !self.can_update_islands();
        debug_assert!(!is_settled || tile_table.count(state::UNCHECKED) == 0);
        let failed = tile_table.count(state::FAILED) + self.streamer.untracked_failures;
        Progress { due, failed, is_settled, ..self.progress }
    }

    pub(super) fn entries(&self) -> &[TileEntry] {
        self.streamer.tile_table.entries(self.streamer.storage.bytes())
    }

    pub(super) fn entry(&self, tile: TileCoord) -> Option<TileEntry> {
        self.streamer.tile_table.get(self.streamer.storage.bytes(), tile)
    }
}
