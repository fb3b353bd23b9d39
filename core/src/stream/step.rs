//! One step of a streamer: find the source's edits, update the wanted tiles, then bake due tiles
//! and swap them into the navmesh.

use super::{
    Focus, Progress, Streamer,
    focus::WantedTiles,
    obstacles::SourceWithObstacles,
    tile_table::{TileEntry, state},
};
use crate::{
    bake::{BakeError, Source},
    error::{Error, Result},
    log::log,
    memory::{Storage, StorageMut},
    nav::NavMesh,
    tile::{Tile, TileCoord, TileRange},
};

/// The work charged for looking a tile up, in the baker's units.
const LOOKUP_WORK: u32 = 16;
/// The work charged for taking a source's fingerprint, in the baker's units.
const FINGERPRINT_WORK: u32 = 64;

impl<S: StorageMut, B: StorageMut> Streamer<S, B> {
    /// Works for about `budget` of the [baker's units](crate::Baker::step), of which 40,000 take a
    /// desktop core about a quarter of a millisecond. Budget that is left over updates the
    /// navmesh's islands, if it has [room](crate::NavMeshSize::with_islands) for them. Every step
    /// must be given the same navmesh and the same source.
    ///
    /// A tile that is already in the navmesh or in its tile set is used without baking, if no
    /// obstacle reaches it and the source hasn't changed since the first step. Any tile that is far
    /// from every focus is unloaded, whoever loaded it.
    ///
    /// # Errors
    /// The navmesh is of another grid, a focus is invalid or wants more tiles than there are slots,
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
        let wanted = WantedTiles::new(foci, navmesh.grid(), navmesh.extent())?;
        let mut step =
            StreamStep { streamer: self, navmesh, source, wanted, progress: Progress::default() };
        step.detect_edits(budget / 2);
        step.update_wanted_tiles()?;
        let bake_result = step.bake(budget.max(1));
        let StreamStep { mut progress, .. } = step;
        self.last_synced = Some((wanted.key(), navmesh.revision()));
        bake_result?;

        let count = |counted_state| {
            self.tile_table
                .entries(self.storage.bytes())
                .iter()
                .filter(|entry| entry.state == counted_state)
                .count()
        };
        progress.due = count(state::DUE);
        progress.failed = count(state::FAILED);
        if progress.due == 0 && navmesh.has_room_for_islands() {
            progress.charge(navmesh.advance_islands(budget.saturating_sub(progress.work))?);
        }
        let are_islands_settled = navmesh.has_islands() || !navmesh.has_room_for_islands();
        Ok(Progress {
            is_settled: progress.due == 0
                && !self.tile_table.has_unchecked()
                && are_islands_settled,
            ..progress
        })
    }
}

/// A streamer, together with the arguments of one call to [`Streamer::step`].
struct StreamStep<'a, S, B, N, R, W: ?Sized> {
    streamer: &'a mut Streamer<S, B>,
    navmesh: &'a mut NavMesh<N, R>,
    source: &'a W,
    wanted: WantedTiles<'a>,
    progress: Progress,
}

impl<S: StorageMut, B: StorageMut, N: StorageMut, R: Storage, W: Source + ?Sized>
    StreamStep<'_, S, B, N, R, W>
{
    /// Marks as due the tiles that the source's edits have reached, as far as the budget allows.
    fn detect_edits(&mut self, budget: u32) {
        let streamer = &mut *self.streamer;
        let revision = self.source.revision();
        let [_, last] = streamer.revisions.get_or_insert([revision; 2]);
        if core::mem::replace(last, revision) != revision {
            streamer.tile_table.check_all();
            // The tile in progress is checked at once, since the baker's cursor into the source may
            // be stale.
            let in_progress = streamer
                .tile_table
                .in_progress
                .and_then(|tile| streamer.tile_table.get(streamer.storage.bytes(), tile));
            in_progress.into_iter().for_each(|entry| self.check_fingerprint(entry));
        }
        self.navmesh.mark_set_stale(self.streamer.changed_tiles());
        while let Some(entry) =
            self.streamer.tile_table.next_unchecked(self.streamer.storage.bytes())
        {
            if entry.state != state::DUE {
                self.check_fingerprint(entry);
            }
            if self.progress.work >= budget {
                break;
            }
        }
    }

    /// Marks a tile as due if the source's fingerprint for it has changed.
    fn check_fingerprint(&mut self, TileEntry { coord, fingerprint, .. }: TileEntry) {
        if self.fingerprint(coord) != fingerprint {
            self.streamer
                .tile_table
                .mark_due(self.streamer.storage.bytes_mut(), TileRange::of(coord));
        }
    }

    fn fingerprint(&mut self, tile: TileCoord) -> u64 {
        self.progress.charge(FINGERPRINT_WORK);
        self.source.fingerprint(&self.streamer.baker.tile_input_bounds(tile))
    }

    /// Unloads the tiles that the foci have left behind, and adds the wanted tiles to the table.
    fn update_wanted_tiles(&mut self) -> Result<()> {
        let wanted = self.wanted;
        let last_synced = self.streamer.last_synced;
        if last_synced == Some((wanted.key(), self.navmesh.revision())) {
            return Ok(());
        }
        let has_moved = last_synced.is_none_or(|(key, _)| key != wanted.key());
        self.streamer.last_synced = None;
        for index in (0..self.streamer.tile_table.usage().used).rev() {
            let Some(&TileEntry { coord, state, .. }) = self.entries().get(index) else { continue };
            let is_current = state == state::CURRENT && !self.navmesh.is_missing(coord);
            if !(wanted.wants(coord) || (is_current && wanted.keeps(coord))) {
                self.evict(coord);
            } else if !is_current && state != state::DUE && (has_moved || state == state::CURRENT) {
                self.streamer
                    .tile_table
                    .mark_due(self.streamer.storage.bytes_mut(), TileRange::of(coord));
            }
            self.progress.charge(LOOKUP_WORK);
        }
        // A tile that the caller loaded and the table doesn't track would go out of date unnoticed.
        let Streamer { tile_table, storage, .. } = &*self.streamer;
        self.navmesh.unload_unless(|tile| {
            tile_table.find(storage.bytes(), tile).is_ok() || wanted.wants(tile)
        });
        tile_table.check_room(wanted.ranges().map(|range| range.count()).max().unwrap_or(0))?;
        for tile in wanted.ranges().flat_map(TileRange::iter) {
            self.progress.charge(LOOKUP_WORK);
            if self.streamer.tile_table.find(self.streamer.storage.bytes(), tile).is_err() {
                self.retry_with_eviction(|step| {
                    step.streamer.tile_table.insert(step.streamer.storage.bytes_mut(), tile)
                })?;
                if self.navmesh.is_loaded(tile) && self.is_stored_tile_current(tile) {
                    self.record(tile, state::CURRENT);
                }
            }
        }
        debug_assert!(
            wanted.ranges().flat_map(TileRange::iter).all(|tile| self
                .streamer
                .tile_table
                .find(self.streamer.storage.bytes(), tile)
                .is_ok()),
            "a wanted tile was evicted to make room"
        );
        Ok(())
    }

    /// Works on due tiles until the budget is spent. It does some work however small the budget is.
    fn bake(&mut self, budget: u32) -> Result<(), BakeError> {
        while let Some(tile) = self.streamer.tile_table.in_progress.or_else(|| {
            self.streamer.tile_table.pick_next(self.streamer.storage.bytes(), &self.wanted)
        }) {
            let state = match self.work_on(tile, budget.saturating_sub(self.progress.work)) {
                Ok(false) => return Ok(()),
                outcome => outcome.map(|_| state::CURRENT),
            };
            debug_assert_eq!(self.streamer.tile_table.in_progress, Some(tile));
            self.streamer.tile_table.in_progress = None;
            self.record(tile, state.unwrap_or(state::FAILED));
            if let Err(error) = state {
                log!(warn, "{} stays out of date: {}", tile, error.cause);
                return Err(BakeError { tile: Some(tile), ..error });
            }
            if self.progress.work >= budget {
                break;
            }
        }
        Ok(())
    }

    /// Begins or continues a due tile, and returns whether the navmesh is now up to date with it.
    fn work_on(&mut self, tile: TileCoord, budget: u32) -> Result<bool, BakeError> {
        if self.streamer.tile_table.in_progress.replace(tile).is_none() {
            self.progress.charge(self.entries().len() as u32);
            if self.navmesh.tile_set().is_some() && self.is_stored_tile_current(tile) {
                return self.load_stored(tile).map(|()| true).map_err(Into::into);
            }
            self.record(tile, state::DUE);
            self.streamer.baker.start(tile);
        }
        let Streamer { baker, storage, obstacles, .. } = &mut *self.streamer;
        let baker_step = baker.step(
            &SourceWithObstacles { source: self.source, obstacles, bytes: storage.bytes() },
            budget,
            &mut (),
        )?;
        self.progress.charge(baker_step.work);
        let Some(baked) = baker_step.tile else { return Ok(false) };
        self.progress.baked += 1;
        self.progress.charge(baked.as_bytes().len() as u32 / 16);
        // A tile whose bytes are unchanged isn't swapped, so that references into it stay valid.
        if !has_tile(self.navmesh, &baked) {
            self.retry_with_eviction(|step| {
                step.streamer.baker.tile().map_or(Ok(()), |baked| step.navmesh.add_tile(&baked))
            })?;
        }
        Ok(true)
    }

    /// Makes the navmesh's tile match the one in its tile set, with no baking.
    fn load_stored(&mut self, tile: TileCoord) -> Result<()> {
        let stored = self.navmesh.tile_set().map_or(Ok(None), |set| set.tile(tile))?;
        self.progress.charge(stored.map_or(0, |stored| stored.as_bytes().len() as u32 / 2));
        match stored.map(|stored| has_tile(self.navmesh, &stored)) {
            None => _ = self.navmesh.remove_tile(tile),
            Some(false) => {
                self.retry_with_eviction(|step| step.navmesh.load_tile(tile).map(drop))?;
            }
            Some(true) => {}
        }
        Ok(())
    }

    /// Whether a tile that was baked before the first step is still up to date.
    fn is_stored_tile_current(&self, tile: TileCoord) -> bool {
        let Streamer { storage, obstacles, .. } = &*self.streamer;
        !self.streamer.changed_tiles().contains(tile)
            && !obstacles.any_reaches(storage.bytes(), tile)
    }

    /// Runs `attempt`. While it fails on a full buffer, evicts the farthest tile that no focus
    /// wants, and tries again.
    fn retry_with_eviction(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        loop {
            let result = attempt(self);
            let Err(Error::Full { .. }) = result else { return result };
            let unwanted = self
                .entries()
                .iter()
                .map(|entry| entry.coord)
                .filter(|&tile| !self.wanted.wants(tile));
            let unwanted =
                unwanted.filter(|&tile| Some(tile) != self.streamer.tile_table.in_progress);
            let Some((_, farthest)) = unwanted.map(|tile| self.wanted.distance_key(tile)).max()
            else {
                return result;
            };
            self.progress.charge(self.entries().len() as u32);
            self.evict(farthest);
        }
    }

    fn evict(&mut self, tile: TileCoord) {
        self.streamer.tile_table.remove(self.streamer.storage.bytes_mut(), tile);
        self.navmesh.remove_tile(tile);
    }

    /// Sets a tile's state, and stores the source's current fingerprint for it.
    fn record(&mut self, tile: TileCoord, state: u32) {
        let fingerprint = self.fingerprint(tile);
        self.streamer.tile_table.record(
            self.streamer.storage.bytes_mut(),
            tile,
            state,
            fingerprint,
        );
    }

    fn entries(&self) -> &[TileEntry] {
        self.streamer.tile_table.entries(self.streamer.storage.bytes())
    }
}

/// Whether the navmesh already holds exactly this tile, or knows that an empty one is empty.
fn has_tile(navmesh: &NavMesh<impl Storage, impl Storage>, tile: &Tile<'_>) -> bool {
    match navmesh.tile(tile.coord()) {
        Some(loaded) => loaded.as_bytes() == tile.as_bytes(),
        None => tile.is_empty() && !navmesh.is_missing(tile.coord()),
    }
}
