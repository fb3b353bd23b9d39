//! Brings tiles up to date, one at a time. A tile's digest is taken first. If the navmesh or its
//! set has a tile with that digest, nothing is baked.

use super::{
    Streamer,
    obstacles::SourceWithObstacles,
    state::TileJob,
    step::{LOOKUP_WORK, StreamStep},
    tile_table::{TileEntry, held, state},
};
use crate::{
    bake::{BakeError, BakeGoal, Source, TileSetSource},
    error::Result,
    log::log,
    memory::{Storage, StorageMut, TaggedSections},
    tile::{StoredLink, TileCoord, TileDigest, TileRange, TileSet},
};

/// Due tiles go first, but for each so many units of their work the sweep of checks gets one.
const DUE_WORK_PER_CHECK_WORK: u32 = 4;

impl<S: StorageMut, B: StorageMut, N: StorageMut, R: Storage, W: Source + ?Sized>
    StreamStep<'_, S, B, N, R, W>
{
    /// Works on tiles until the budget is spent. It does some work however small the budget is.
    pub(super) fn run_jobs(&mut self, budget: u32) -> Result<(), BakeError> {
        if core::mem::take(&mut self.streamer.may_have_new_ground)
            && self.navmesh.tile_set().is_some()
        {
            self.streamer.checks.restart(&self.wanted);
            self.streamer.untracked_failures = 0;
        }
        loop {
            let before = self.progress.work;
            let Some(mut job) = self.resume_job().or_else(|| self.start_job(budget)) else {
                return Ok(());
            };
            self.streamer.job = Some(job);
            let revision = self.navmesh.revision();
            let outcome = self.advance(&mut job, budget);
            self.share_work(&job, self.progress.work - before);
            let finished = match outcome.transpose() {
                Some(outcome) => {
                    let news = outcome.ok().filter(|&digest| self.is_news(&job, digest, revision));
                    let finished = self.finish_job(&job, outcome);
                    if let Some(digest) = news {
                        let differs = job.is_torn || self.stored_digest(job.tile) != Some(digest);
                        self.streamer.mark_links_due(TileRange::of(job.tile), differs);
                    }
                    finished
                }
                None => {
                    if job.fingerprint.is_none() {
                        let (fingerprint, volume_order) =
                            self.fingerprint_and_volume_order(job.tile);
                        job = TileJob { fingerprint: Some(fingerprint), volume_order, ..job };
                    }
                    self.streamer.job = Some(job);
                    return Ok(());
                }
            };
            self.streamer.job = None;
            if let Err(error) = finished {
                log!(warn, "{} stays out of date: {}", job.tile, error.cause);
                return Err(BakeError { tile: Some(job.tile), ..error });
            }
            if self.progress.work >= budget {
                return Ok(());
            }
        }
    }

    /// The last step's job. An edit near its tile starts it again, but only so often.
    fn resume_job(&mut self) -> Option<TileJob> {
        let job = self.streamer.job?;
        if !job.is_edited {
            return Some(job);
        }
        if !job.may_restart() {
            return Some(TileJob { is_torn: true, is_edited: false, fingerprint: None, ..job });
        }
        self.streamer.baker.start(job.tile);
        Some(TileJob { restarts: job.restarts + 1, ..TileJob::new(job.tile, job.is_check) })
    }

    fn start_job(&mut self, budget: u32) -> Option<TileJob> {
        let has_due = self.streamer.tile_table.count(state::DUE) > 0;
        let is_turn_of_checks = !has_due || self.streamer.check_credit > 0;
        let job = match is_turn_of_checks.then(|| self.next_to_check(budget)).flatten() {
            Some(tile) => TileJob::new(tile, true),
            None if has_due => {
                self.progress.charge(self.entries().len() as u32);
                let Streamer { tile_table, storage, .. } = &mut *self.streamer;
                let tile = tile_table.pick_next(storage.bytes(), &self.wanted)?;
                let job = TileJob::new(tile, false);
                // A tile that was torn last time is likely to be edited again.
                let was_torn =
                    self.navmesh.tile(tile).and_then(|it| it.digest()) == Some(TileDigest::STALE);
                if was_torn { job.without_restarts() } else { job }
            }
            None => return None,
        };
        self.streamer.baker.start(job.tile);
        Some(job)
    }

    /// Sweeps on to a stored tile that is unchecked, or to a void one that may be void no more.
    fn next_to_check(&mut self, budget: u32) -> Option<TileCoord> {
        loop {
            let tile = self.streamer.checks.next(&self.wanted)?;
            self.progress.charge(LOOKUP_WORK);
            let is_unchecked = |entry: TileEntry| entry.state == state::UNCHECKED;
            if self.entry(tile).map_or_else(|| self.is_void_in_set(tile), is_unchecked) {
                return Some(tile);
            } else if self.progress.work >= budget {
                return None;
            }
        }
    }

    fn share_work(&mut self, job: &TileJob, work: u32) {
        let Streamer { check_credit: credit, checks, .. } = &mut *self.streamer;
        *credit = match job.is_check {
            _ if checks.is_done() => 0,
            true => credit.saturating_sub(work),
            false => credit.saturating_add(work.div_ceil(DUE_WORK_PER_CHECK_WORK)),
        };
    }

    /// Goes on with a job. Once the navmesh has the tile, returns the digest that it is right for.
    fn advance(&mut self, job: &mut TileJob, budget: u32) -> Result<Option<TileDigest>, BakeError> {
        if !job.is_baking {
            self.run_baker(BakeGoal::Digest, job, budget)?;
            let Some(digest) = self.streamer.baker.digest() else { return Ok(None) };
            if let Some(proven) = self.reuse(job.tile, digest)? {
                return Ok(Some(proven));
            }
            self.note_difference_from_set(job.tile, digest);
            job.is_baking = true;
            if self.progress.work >= budget {
                return Ok(None);
            }
        }
        if job.is_torn {
            self.streamer.baker.disown_digest();
        }
        self.run_baker(BakeGoal::Tile, job, budget)?;
        let Some(baked) = self.streamer.baker.tile() else { return Ok(None) };
        let digest = baked.digest();
        self.progress.baked += 1;
        self.progress.charge(baked.as_bytes().len() as u32 / 16);
        if baked.is_empty() {
            self.make_empty(job.tile)?;
        } else {
            self.retry_with_eviction(|step| {
                step.streamer.baker.tile().map_or(Ok(()), |baked| step.navmesh.update_tile(&baked))
            })?;
        }
        Ok(digest)
    }

    fn run_baker(&mut self, goal: BakeGoal, job: &TileJob, budget: u32) -> Result<(), BakeError> {
        let Streamer { baker, storage, obstacles, adds_set_volumes, .. } = &mut *self.streamer;
        let sections =
            self.navmesh.tile_set().map_or_else(TaggedSections::default, TileSet::sections);
        let level =
            TileSetSource::new(self.source, self.navmesh.grid(), sections, *adds_set_volumes)?;
        let source = SourceWithObstacles::new(&level, obstacles, storage.bytes());
        // The next edit won't restart this job, so no cursor that it would spoil may outlive the
        // step.
        let ends_passes = !job.may_restart() && !self.source.has_stable_cursors();
        let mut budget = budget.saturating_sub(self.progress.work);
        loop {
            self.progress.charge(baker.work_towards(goal, &source, budget, &mut ())?);
            if !(ends_passes && source.is_within_pass()) || baker.tile().is_some() {
                return Ok(());
            }
            budget = 1;
        }
    }

    /// Makes the navmesh right for a digest with no baking, if that can be done. Returns the
    /// digest, or [`TileDigest::STALE`] if the tile has none and is only trusted.
    fn reuse(&mut self, tile: TileCoord, digest: TileDigest) -> Result<Option<TileDigest>> {
        let accept = |found: Option<TileDigest>| match found {
            Some(found) => (found == digest).then_some(digest),
            None => self.streamer.trusts_without_digest(tile).then_some(TileDigest::STALE),
        };
        if let Some(proven) = self.navmesh.tile(tile).and_then(|loaded| accept(loaded.digest())) {
            return Ok(Some(proven));
        }
        let set = self.navmesh.tile_set().map(TileSet::directory);
        let in_set = set.and_then(|set| accept(set.digest(tile)));
        if let (Some(stored), Some(proven)) = (set.and_then(|set| set.peek(tile)), in_set) {
            self.progress.charge(stored.as_bytes().len() as u32 / 2);
            self.retry_with_eviction(|step| step.navmesh.revert_tile(tile))?;
            return Ok(Some(proven));
        }
        let was_empty =
            |entry: TileEntry| entry.held == held::NO_POLYGONS && entry.digest == digest;
        let is_empty = digest == TileDigest::VOID || self.entry(tile).is_some_and(was_empty);
        let proven = is_empty.then_some(digest).or(in_set);
        if proven.is_some() {
            self.make_empty(tile)?;
        }
        Ok(proven)
    }

    /// A stored tile that differs with no obstacle near may show an edit from before the first
    /// step, and there may be others beyond the foci.
    fn note_difference_from_set(&mut self, tile: TileCoord, digest: TileDigest) {
        let Streamer { obstacles, storage, .. } = &*self.streamer;
        if self.stored_digest(tile).is_some_and(|stored| stored != digest)
            && !obstacles.any_reaches(storage.bytes(), tile)
        {
            self.expect_new_ground();
        }
    }

    /// Only a tile that would otherwise count as missing needs a slot to say that it is empty.
    fn make_empty(&mut self, tile: TileCoord) -> Result<()> {
        if !self.navmesh.is_listed(tile) {
            self.navmesh.remove_tile(tile);
        } else if !self.navmesh.is_loaded(tile) || self.navmesh.tile(tile).is_some() {
            self.retry_with_eviction(|step| step.navmesh.store_tile(tile, &[]))?;
        }
        Ok(())
    }

    /// Whether a job that has just ended may have changed the links near its tile. `revision` is the
    /// navmesh's from before its last part.
    fn is_news(&self, job: &TileJob, digest: TileDigest, revision: u32) -> bool {
        let is_as_before = |entry: TileEntry| entry.digest == digest;
        // A tile that had ground when it was evicted leaves no entry, but links may still land in it.
        let is_as_void_as_before = || {
            let tiles = self.navmesh.loaded_tiles();
            let lands_here = |link: &StoredLink| {
                link.is_generated() && tiles.grid().tile_at(link.ends[1]) == job.tile
            };
            let mut near = tiles.links_near(TileRange::of(job.tile), None);
            digest == TileDigest::VOID
                && !near.any(|it| tiles.link_at(it).is_some_and(|(slot, _)| lands_here(&slot.link)))
        };
        self.streamer.links.is_some()
            && (job.is_torn
                || revision != self.navmesh.revision()
                || !self.entry(job.tile).map_or_else(is_as_void_as_before, is_as_before))
    }

    /// Records how a job ended. A torn one leaves its tile due.
    fn finish_job(
        &mut self,
        job: &TileJob,
        outcome: Result<TileDigest, BakeError>,
    ) -> Result<(), BakeError> {
        let tile = job.tile;
        if outcome == Ok(TileDigest::VOID) && self.is_void_in_set(tile) {
            self.evict(tile);
            return Ok(());
        }
        let mut entry = self.entry(tile).unwrap_or(TileEntry::new(tile, state::DUE));
        entry.fingerprint = job.fingerprint.unwrap_or_else(|| self.fingerprint(tile));
        entry.state = match outcome {
            _ if job.is_torn => state::DUE,
            Ok(_) => state::CURRENT,
            Err(_) => state::FAILED,
        };
        if let Ok(digest) = outcome {
            entry.digest = if job.is_torn { TileDigest::STALE } else { digest };
            entry.held = match self.navmesh.tile(tile).map(|loaded| loaded.digest()) {
                Some(Some(_)) => held::TILE_WITH_DIGEST,
                Some(None) => held::TILE_WITHOUT_DIGEST,
                None => held::NO_POLYGONS,
            };
        }
        let tracked = self.track(entry);
        if tracked.is_err() {
            // An untracked tile would go out of date unnoticed.
            self.evict(tile);
            self.streamer.untracked_failures += 1;
        }
        outcome.and(tracked.map_err(BakeError::from))
    }
}
