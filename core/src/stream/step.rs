//! One step's work: see what has changed and what is wanted, bake it, and swap it in.

use super::{
    Progress, Streamer,
    focus::Interest,
    obstacles::Obstructed,
    tile_table::{Entry, state},
};
use crate::{
    bake::{BakeError, Source},
    error::{Error, Result},
    log::log,
    memory::{Storage, StorageMut},
    nav::NavMesh,
    tile::{Tile, TileCoord, TileRange},
};

/// What is charged, in the baker's units, for looking a tile up and for a source's fingerprint.
const LOOKUP_WORK: u32 = 16;
const FINGERPRINT_WORK: u32 = 64;

/// A streamer, with all that one step is given.
pub(super) struct Shift<'a, S, B, N, R, W: ?Sized> {
    pub(super) streamer: &'a mut Streamer<S, B>,
    pub(super) navmesh: &'a mut NavMesh<N, R>,
    pub(super) source: &'a W,
    pub(super) interest: Interest<'a>,
    pub(super) progress: Progress,
}

impl<S: StorageMut, B: StorageMut, N: StorageMut, R: Storage, W: Source + ?Sized>
    Shift<'_, S, B, N, R, W>
{
    /// Finds the tiles that the source's edits have reached.
    pub(super) fn notice_edits(&mut self, budget: u32) {
        let streamer = &mut *self.streamer;
        let revision = self.source.revision();
        let [_, last] = streamer.revisions.get_or_insert([revision; 2]);
        if core::mem::replace(last, revision) != revision {
            streamer.roster.check_all();
            // The tile in hand can't wait its turn, since the baker's cursor may no longer hold.
            let in_hand = streamer
                .roster
                .in_hand
                .and_then(|tile| streamer.roster.get(streamer.storage.bytes(), tile));
            in_hand.into_iter().for_each(|entry| self.check(entry));
        }
        self.navmesh.doubt_set(self.streamer.changed());
        while let Some(entry) = self.streamer.roster.next_unchecked(self.streamer.storage.bytes()) {
            if entry.state != state::DUE {
                self.check(entry);
            }
            if self.progress.work >= budget {
                break;
            }
        }
    }

    fn check(&mut self, Entry { coord, fingerprint, .. }: Entry) {
        if self.fingerprint(coord) != fingerprint {
            self.streamer.roster.spoil(self.streamer.storage.bytes_mut(), TileRange::of(coord));
        }
    }

    fn fingerprint(&mut self, tile: TileCoord) -> u64 {
        self.progress.charge(FINGERPRINT_WORK);
        self.source.fingerprint(&self.streamer.baker.reach(tile))
    }

    /// Unloads the tiles that are left behind, and lists those that are wanted.
    pub(super) fn survey(&mut self) -> Result<()> {
        let interest = self.interest;
        let seen = self.streamer.seen;
        if seen == Some((interest.key(), self.navmesh.revision())) {
            return Ok(());
        }
        let has_moved = seen.is_none_or(|(key, _)| key != interest.key());
        self.streamer.seen = None;
        for index in (0..self.streamer.roster.usage().used).rev() {
            let Some(&Entry { coord, state, .. }) = self.entries().get(index) else { continue };
            let is_current = state == state::CURRENT && !self.navmesh.is_missing(coord);
            if !(interest.wants(coord) || (is_current && interest.keeps(coord))) {
                self.evict(coord);
            } else if !is_current && state != state::DUE && (has_moved || state == state::CURRENT) {
                self.streamer.roster.spoil(self.streamer.storage.bytes_mut(), TileRange::of(coord));
            }
            self.progress.charge(LOOKUP_WORK);
        }
        // A tile that the caller loaded elsewhere would fall out of date unseen.
        let Streamer { roster, storage, .. } = &*self.streamer;
        self.navmesh.unload_unless(|tile| {
            roster.find(storage.bytes(), tile).is_ok() || interest.wants(tile)
        });
        roster.check_room(interest.ranges().map(|range| range.count()).max().unwrap_or(0))?;
        for tile in interest.ranges().flat_map(TileRange::iter) {
            self.progress.charge(LOOKUP_WORK);
            if self.streamer.roster.find(self.streamer.storage.bytes(), tile).is_err() {
                self.making_room(|shift| {
                    shift.streamer.roster.enlist(shift.streamer.storage.bytes_mut(), tile)
                })?;
                if self.navmesh.is_loaded(tile) && self.is_as_stored(tile) {
                    self.record(tile, state::CURRENT);
                }
            }
        }
        Ok(())
    }

    /// Works on due tiles until the budget is spent, and does some work whatever it is.
    pub(super) fn bake(&mut self, budget: u32) -> Result<(), BakeError> {
        while let Some(tile) =
            self.streamer.roster.in_hand.or_else(|| {
                self.streamer.roster.pick(self.streamer.storage.bytes(), &self.interest)
            })
        {
            let state = match self.work_on(tile, budget.saturating_sub(self.progress.work)) {
                Ok(false) => return Ok(()),
                outcome => outcome.map(|_| state::CURRENT),
            };
            self.streamer.roster.in_hand = None;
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

    /// Returns whether the navmesh now has the tile.
    fn work_on(&mut self, tile: TileCoord, budget: u32) -> Result<bool, BakeError> {
        if self.streamer.roster.in_hand.replace(tile).is_none() {
            self.progress.charge(self.entries().len() as u32);
            if self.navmesh.tile_set().is_some() && self.is_as_stored(tile) {
                return self.load(tile).map(|()| true).map_err(Into::into);
            }
            self.record(tile, state::DUE);
            self.streamer.baker.start(tile);
        }
        let Streamer { baker, storage, obstacles, .. } = &mut *self.streamer;
        let step = baker.step(
            &Obstructed { source: self.source, obstacles, bytes: storage.bytes() },
            budget,
            &mut (),
        )?;
        self.progress.charge(step.work);
        let Some(baked) = step.tile else { return Ok(false) };
        self.progress.baked += 1;
        self.progress.charge(baked.as_bytes().len() as u32 / 16);
        // A tile that comes out the same isn't swapped, so that references into it stay good.
        if !has_tile(self.navmesh, &baked) {
            self.making_room(|shift| {
                shift.streamer.baker.tile().map_or(Ok(()), |baked| shift.navmesh.add_tile(&baked))
            })?;
        }
        Ok(true)
    }

    fn load(&mut self, tile: TileCoord) -> Result<()> {
        let stored = self.navmesh.tile_set().map_or(Ok(None), |set| set.tile(tile))?;
        self.progress.charge(stored.map_or(0, |stored| stored.as_bytes().len() as u32 / 2));
        match stored.map(|stored| has_tile(self.navmesh, &stored)) {
            None => _ = self.navmesh.remove_tile(tile),
            Some(false) => self.making_room(|shift| shift.navmesh.load_tile(tile).map(drop))?,
            Some(true) => {}
        }
        Ok(())
    }

    /// Whether a tile that was baked before the first step is still good.
    fn is_as_stored(&self, tile: TileCoord) -> bool {
        let Streamer { storage, obstacles, .. } = &*self.streamer;
        !self.streamer.changed().contains(tile) && !obstacles.any_reaches(storage.bytes(), tile)
    }

    /// Does something, and while a buffer is full for it, unloads a tile that is only being kept.
    fn making_room(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            let result = attempt(self);
            let Err(Error::Full { .. }) = result else { return result };
            let spare = self
                .entries()
                .iter()
                .map(|entry| entry.coord)
                .filter(|&tile| !self.interest.wants(tile));
            let spare = spare.filter(|&tile| Some(tile) != self.streamer.roster.in_hand);
            let Some((_, farthest)) = spare.map(|tile| self.interest.remoteness(tile)).max() else {
                return result;
            };
            self.progress.charge(self.entries().len() as u32);
            self.evict(farthest);
        }
    }

    fn evict(&mut self, tile: TileCoord) {
        self.streamer.roster.strike(self.streamer.storage.bytes_mut(), tile);
        self.navmesh.remove_tile(tile);
    }

    fn record(&mut self, tile: TileCoord, state: u32) {
        let fingerprint = self.fingerprint(tile);
        self.streamer.roster.record(self.streamer.storage.bytes_mut(), tile, state, fingerprint);
    }

    fn entries(&self) -> &[Entry] {
        self.streamer.roster.entries(self.streamer.storage.bytes())
    }
}

fn has_tile(navmesh: &NavMesh<impl Storage, impl Storage>, tile: &Tile<'_>) -> bool {
    match navmesh.tile(tile.coord()) {
        Some(loaded) => loaded.as_bytes() == tile.as_bytes(),
        None => tile.is_empty() && !navmesh.is_missing(tile.coord()),
    }
}
