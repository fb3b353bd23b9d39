//! Follows the foci: evicts the tiles that they have left behind, and admits those that they want.
//!
//! A tile that the navmesh's set knows to have no triangles gets no entry in the table and no slot
//! in the navmesh. The sweep of checks looks at such void tiles again after each edit.

use super::{
    Streamer,
    step::{LOOKUP_WORK, StreamStep},
    tile_table::{Fingerprint, TileEntry, held, state},
};
use crate::{
    bake::Source,
    error::{Buffer, Error, Limit, Result},
    memory::{Storage, StorageMut},
    nav::UnlistedGround,
    tile::{TileCoord, TileDigest, TileRange},
};

/// However small its budget, a step may spend this much on admitting tiles, so that the nearest are
/// soon among those to choose from.
const MIN_ADMISSION_WORK: u32 = 2048;

impl<S: StorageMut, B: StorageMut, N: StorageMut, R: Storage, W: Source + ?Sized>
    StreamStep<'_, S, B, N, R, W>
{
    /// Catches up with a move of the foci, or with the caller's own edits of the navmesh.
    pub(super) fn follow_foci(&mut self) -> Result<()> {
        let wanted = self.wanted;
        let last_synced = self.streamer.last_synced;
        if last_synced == Some((wanted.key(), self.navmesh.revision())) {
            return Ok(());
        }
        let has_moved = last_synced.is_none_or(|(key, _)| key != wanted.key());
        self.streamer.last_synced = None;
        self.streamer.job.take_if(|job| !wanted.wants(job.tile));
        for index in (0..self.entries().len()).rev() {
            let Some(&entry) = self.entries().get(index) else { continue };
            let is_current = entry.state == state::CURRENT && self.still_holds(&entry);
            let is_spoilt = entry.state == state::CURRENT && !is_current;
            if !(wanted.wants(entry.coord) || (is_current && wanted.keeps(entry.coord))) {
                self.evict(entry.coord);
            } else if is_spoilt || (has_moved && entry.state == state::FAILED) {
                self.streamer.mark_edited(TileRange::of(entry.coord));
            }
            self.progress.charge(LOOKUP_WORK);
        }
        // A tile that the caller loaded and the table doesn't track would go out of date unnoticed.
        let Streamer { tile_table, storage, .. } = &*self.streamer;
        let is_tracked = |tile: TileCoord| tile_table.get(storage.bytes(), tile).is_some();
        self.navmesh.unload_unless(|tile| is_tracked(tile) || wanted.wants(tile));
        let tracks_all = self.navmesh.coords().all(is_tracked);

        let most = wanted.ranges().map(|range| range.count()).max().unwrap_or(0);
        let most = most.try_into().unwrap_or(usize::MAX);
        match self.navmesh.tile_set() {
            Some(_) => _ = Limit::NavMeshTiles.check(most)?,
            None => Buffer::StreamedTiles.check(tile_table.usage().capacity, most)?,
        }
        let has_checks =
            self.navmesh.tile_set().is_some() || tile_table.count(state::UNCHECKED) > 0;
        if has_moved || !tracks_all {
            self.streamer.admissions.restart_after_move(&wanted);
        }
        if has_moved && has_checks {
            self.streamer.checks.restart_after_move(&wanted);
            self.streamer.untracked_failures = 0;
        }
        Ok(())
    }

    /// Whether the navmesh has what it had when the entry was last current.
    fn still_holds(&self, entry: &TileEntry) -> bool {
        let TileEntry { coord, digest, .. } = *entry;
        match self.navmesh.tile(coord).map(|tile| tile.digest()) {
            Some(Some(loaded)) => entry.held == held::TILE_WITH_DIGEST && loaded == digest,
            Some(None) => entry.held == held::TILE_WITHOUT_DIGEST,
            None => {
                entry.held == held::NO_POLYGONS
                    && (self.navmesh.is_loaded(coord) || !self.navmesh.is_listed(coord))
            }
        }
    }

    /// Gives entries to the wanted tiles that need one, as far as the budget allows.
    pub(super) fn admit_tiles(&mut self, budget: u32) -> Result<()> {
        let mut end = budget.max(self.progress.work.saturating_add(MIN_ADMISSION_WORK));
        while self.progress.work < end {
            let mut admissions = self.streamer.admissions;
            let Some(tile) = admissions.next(&self.wanted) else { break };
            self.progress.charge(LOOKUP_WORK);
            if self.entry(tile).is_none() && !self.is_void_in_set(tile) {
                let entry = self.first_entry(tile);
                self.track(entry)?;
                match entry.state {
                    state::UNCHECKED => self.streamer.checks.restart(&self.wanted),
                    // The trust in tiles with no digest ends at the next edit, so none can wait.
                    state::CURRENT => end = u32::MAX,
                    _ => {}
                }
            }
            self.streamer.admissions = admissions;
        }
        Ok(())
    }

    fn first_entry(&mut self, tile: TileCoord) -> TileEntry {
        let (held, has_digest) = match self.navmesh.tile(tile) {
            Some(loaded) => (held::TILE_WITHOUT_DIGEST, loaded.digest().is_some()),
            None if self.navmesh.is_listed(tile) => return TileEntry::new(tile, state::DUE),
            None => (held::NO_POLYGONS, self.stored_digest(tile).is_some()),
        };
        let Streamer { obstacles, storage, .. } = &*self.streamer;
        if has_digest && !obstacles.any_reaches(storage.bytes(), tile) {
            // With a fingerprint, an edit near the tile needn't wait for the sweep to get there.
            let triangles = self.triangles_fingerprint(tile);
            TileEntry::new(tile, state::UNCHECKED)
                .with_fingerprint(Fingerprint { triangles, volumes: 0 })
        } else if self.streamer.trusts_without_digest(tile) {
            TileEntry::new(tile, state::CURRENT)
                .with_fingerprint(self.fingerprint(tile))
                .holding(held)
        } else {
            TileEntry::new(tile, state::DUE)
        }
    }

    /// Whether the navmesh's set knows that this tile had no triangles, and nothing is loaded
    /// there.
    pub(super) fn is_void_in_set(&self, tile: TileCoord) -> bool {
        self.stored_digest(tile) == Some(TileDigest::VOID)
            && !self.navmesh.is_listed(tile)
            && !self.navmesh.is_loaded(tile)
    }

    pub(super) fn stored_digest(&self, tile: TileCoord) -> Option<TileDigest> {
        self.navmesh.tile_set()?.directory().digest(tile)
    }

    /// Adds or replaces an entry.
    pub(super) fn track(&mut self, entry: TileEntry) -> Result<()> {
        self.retry_with_eviction(|step| {
            step.streamer.tile_table.set(step.streamer.storage.bytes_mut(), entry)
        })
    }

    /// Tells the navmesh where it may trust its set that a tile is empty.
    pub(super) fn report_unlisted_ground(&mut self) {
        let mut watched = self.navmesh.unlisted_ground().watched;
        let wanted = self.wanted.merged_ranges();
        if self.streamer.untracked_failures > 0 {
            watched.fill(TileRange::EMPTY);
        } else if watched != wanted && self.navmesh.tile_set().is_some() {
            let is_awaited =
                |tile: TileCoord| !self.navmesh.is_listed(tile) && !self.navmesh.is_loaded(tile);
            let mut unsettled = self.entries().iter().filter(|entry| entry.state != state::CURRENT);
            let is_surveyed = self.streamer.admissions.has_seen_all()
                && self.streamer.checks.has_seen_all()
                && self.streamer.job.is_none_or(|job| !is_awaited(job.tile))
                && !unsettled.any(|entry| is_awaited(entry.coord));
            for (range, wanted) in watched.iter_mut().zip(wanted) {
                *range = if is_surveyed { wanted } else { range.intersection(&wanted) };
            }
        }
        self.navmesh.set_unlisted_ground(UnlistedGround {
            changed: self.streamer.changed.new_ground,
            watched,
        });
    }

    /// Runs `attempt`. While it fails on a full buffer, evicts the farthest tile that no focus
    /// wants, and tries again.
    pub(super) fn retry_with_eviction(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        loop {
            let result = attempt(self);
            let Err(Error::Full { .. }) = result else { return result };
            let in_progress = self.streamer.job.map(|job| job.tile);
            let tiles = self.entries().iter().map(|entry| entry.coord);
            let unwanted =
                tiles.filter(|&tile| !self.wanted.wants(tile) && Some(tile) != in_progress);
            let Some((_, farthest)) = unwanted.map(|tile| self.wanted.distance_key(tile)).max()
            else {
                return result;
            };
            self.progress.charge(self.entries().len() as u32);
            self.evict(farthest);
        }
    }

    pub(super) fn evict(&mut self, tile: TileCoord) {
        self.streamer.tile_table.remove(self.streamer.storage.bytes_mut(), tile);
        self.navmesh.remove_tile(tile);
        // A stored tile's links stay, as the set's own do, so that paths know where they lead.
        if self.streamer.links.is_some()
            && !(self.navmesh.tile_set().is_some() && self.navmesh.is_listed(tile))
        {
            self.navmesh.remove_generated_links(tile, &|_, _| true);
        }
    }
}
