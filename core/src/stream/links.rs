//! Keeps generated links current. They are made again for every tile in reach of one that changes.
//!
//! A set's own links are trusted until something in their reach has differed from the set. Where
//! that has ever happened, a tile's links are also made again when it or a neighbour is loaded.

use super::{
    Streamer,
    link_upkeep::LinkUpkeep,
    obstacles::SourceWithObstacles,
    step::{LOOKUP_WORK, StreamStep},
    tile_table::{TileEntry, state},
};
use crate::{
    bake::{BakeError, Source, TileSetSource},
    error::Result,
    memory::{Storage, StorageMut, TaggedSections},
    tile::{TileCoord, TileDigest, TileRange, TileSet},
};

/// The work of putting one link into a navmesh.
const LINK_WORK: u32 = 256;

impl<S: StorageMut, B: StorageMut> Streamer<S, B> {
    /// Makes due the links near some tiles that have changed, or have just been loaded.
    pub(super) fn mark_links_due(&mut self, tiles: TileRange, differs_from_set: bool) {
        let Some(links) = self.links.as_mut().filter(|_| tiles.count() > 0) else { return };
        let affected = links.job.tiles_affected(tiles);
        if differs_from_set {
            links.in_doubt = links.in_doubt.union(&affected);
        }
        self.tile_table
            .mark_links_due(self.storage.bytes_mut(), affected.intersection(&links.in_doubt));
    }

    pub(super) fn has_due_links(&self) -> bool {
        self.tile_table.due_links() > 0 || self.links.is_some_and(|links| links.is_busy)
    }
}

impl<S: StorageMut, B: StorageMut, N: StorageMut, R: Storage, W: Source + ?Sized>
    StreamStep<'_, S, B, N, R, W>
{
    /// Works on due links until the budget is spent.
    pub(super) fn run_link_jobs(&mut self, budget: u32) -> Result<(), BakeError> {
        while self.progress.work < budget
            && let Some(mut links) = self.streamer.links
            && let Some(tile) = self.resume_or_start_links(&mut links)
        {
            let outcome = self.advance_links(&mut links, budget - self.progress.work.min(budget));
            links.is_busy = outcome == Ok(false);
            self.streamer.links = Some(links);
            if let Err(cause) = outcome {
                // With no digest, the tile is news when it is next tried.
                if let Some(entry) = self.entry(tile).filter(|it| it.state == state::CURRENT) {
                    self.track(TileEntry {
                        state: state::FAILED,
                        digest: TileDigest::STALE,
                        ..entry
                    })?;
                }
                return Err(BakeError { tile: Some(tile), stage: None, cause });
            }
        }
        Ok(())
    }

    /// The tile to work on. A job whose tiles have changed goes to the back of the queue, so that one
    /// which never rests starves no other.
    fn resume_or_start_links(&mut self, links: &mut LinkUpkeep) -> Option<TileCoord> {
        let last = links.job.tile();
        if links.is_busy && links.job.is_current(&self.navmesh.loaded_tiles()) {
            return Some(last);
        }
        let Streamer { tile_table, storage, links: stored, .. } = &mut *self.streamer;
        if links.is_busy {
            tile_table.mark_links_due(storage.bytes_mut(), TileRange::of(last));
            stored.iter_mut().for_each(|stored| stored.is_busy = false);
        }
        let (tile, passed) = tile_table.take_due_links(storage.bytes_mut(), last)?;
        self.progress.charge(LOOKUP_WORK + passed as u32);
        links.job.start(tile);
        Some(tile)
    }

    /// Returns whether the job has ended.
    fn advance_links(&mut self, links: &mut LinkUpkeep, budget: u32) -> Result<bool> {
        // Its links will be due again when it is loaded.
        if self.navmesh.is_missing(links.job.tile()) {
            return Ok(true);
        }
        let Streamer { storage, obstacles, adds_set_volumes, .. } = &mut *self.streamer;
        let (tables, rest) =
            storage.bytes_mut().split_at_mut_checked(links.scratch.offset()).unwrap_or_default();
        let scratch = rest.get_mut(..links.scratch.len()).unwrap_or_default();
        let sections =
            self.navmesh.tile_set().map_or_else(TaggedSections::default, TileSet::sections);
        let level =
            TileSetSource::new(self.source, self.navmesh.grid(), sections, *adds_set_volumes)?;
        let source = SourceWithObstacles::new(&level, obstacles, tables);
        let tiles = self.navmesh.loaded_tiles();
        self.progress.charge((links.code.advance)(
            &mut links.job,
            &tiles,
            &source,
            scratch,
            budget,
        )?);
        let Some(found) = links.job.links(scratch) else { return Ok(false) };
        self.progress.charge(LINK_WORK * found.iter().len() as u32);
        self.navmesh.set_generated_links(&found).map(|()| true)
    }
}
