//! Finds the tiles that the source's edits have come near, by their fingerprints, and makes them
//! due. Their digests then decide whether they are baked.

use core::iter::successors;

use super::{
    state::{SeenSource, TileJob},
    step::StreamStep,
    tile_table::{Fingerprint, state},
};
use crate::{
    bake::{Source, Volume},
    error::Result,
    math::Aabb,
    memory::{Storage, StorageMut, hash_u64, short_hash},
    tile::{TileCoord, TileRange, TileSet},
};

/// The work charged for taking a source's fingerprint, and for reading one of its volumes.
const FINGERPRINT_WORK: u32 = 64;
const VOLUME_WORK: u32 = 6;

impl<S: StorageMut, B: StorageMut, N: StorageMut, R: Storage, W: Source + ?Sized>
    StreamStep<'_, S, B, N, R, W>
{
    /// Compares fingerprints as far as the budget allows, if the source has been edited.
    pub(super) fn detect_edits(&mut self, budget: u32) -> Result<()> {
        let revision = self.source.revision();
        let mut seen = match self.streamer.seen_source {
            None => self.meet_source(revision)?,
            Some(seen) if seen.revision != revision => self.note_edit(seen, revision)?,
            Some(seen) => seen,
        };
        while let Some(entry) =
            self.streamer.tile_table.next_uncompared(self.streamer.storage.bytes())
        {
            if entry.state != state::DUE {
                self.compare(entry.coord, entry.fingerprint, &seen);
            }
            if self.progress.work >= budget {
                break;
            }
        }
        seen.has_new_volumes &= self.streamer.tile_table.has_uncompared();
        self.streamer.seen_source = Some(seen);
        Ok(())
    }

    /// The first step's look at the source, and at the navmesh's set.
    fn meet_source(&mut self, revision: u64) -> Result<SeenSource> {
        if let Some(set) = self.navmesh.tile_set() {
            self.streamer.changed = self.streamer.changed.and_saved(set.sections())?;
        }
        if let Some(links) = &mut self.streamer.links {
            links.meet(self.navmesh.tile_set().map(TileSet::sections), self.navmesh.extent())?;
        }
        self.yield_volumes_to_source()?;
        Ok(SeenSource { revision, volumes: self.hash_of_all_volumes(), has_new_volumes: false })
    }

    fn note_edit(&mut self, before: SeenSource, revision: u64) -> Result<SeenSource> {
        let volumes = self.hash_of_all_volumes();
        let has_new_volumes = before.has_new_volumes || volumes != before.volumes;
        let seen = SeenSource { revision, volumes, has_new_volumes };
        if volumes != before.volumes {
            self.yield_volumes_to_source()?;
        }
        self.expect_new_ground();
        self.streamer.changed.distrusted = self.streamer.grid().range;
        self.streamer.may_have_new_ground = true;
        self.streamer.tile_table.compare_all();
        // The tile in progress is compared at once, since the baker's cursor may be stale.
        if let Some(TileJob { tile, fingerprint: Some(before), volume_order, .. }) =
            self.streamer.job
            && (self.triangles_fingerprint(tile) != before.triangles
                || (has_new_volumes && short_hash(self.volumes_near(tile).order) != volume_order))
        {
            self.streamer.mark_edited(TileRange::of(tile));
        }
        Ok(seen)
    }

    /// Notes that the source isn't what the stored tiles were baked from, and may have ground
    /// wherever it has triangles.
    pub(super) fn expect_new_ground(&mut self) {
        let grid = self.streamer.grid();
        // A box that is only padded past a tile's border puts no ground there.
        let inset = grid.cell_size / 16.0;
        let tiles = self.source.extent().map_or(grid.range, |extent| {
            let Aabb { min, max } = grid.up().box_to_y_up(&extent);
            grid.tiles_in_y_up(&Aabb { min: min + inset, max: max - inset })
        });
        let changed = &mut self.streamer.changed;
        changed.new_ground = changed.new_ground.union(&tiles);
    }

    /// Stops adding the set's volumes, for good, once the source has any of them itself. From then
    /// on, one that the source drops is gone.
    fn yield_volumes_to_source(&mut self) -> Result<()> {
        if let Some(set) = self.navmesh.tile_set()
            && self.streamer.adds_set_volumes
            && set.shares_volumes_with(self.source)?
        {
            self.streamer.adds_set_volumes = false;
            self.streamer.mark_edited(self.streamer.grid().range);
        }
        Ok(())
    }

    fn compare(&mut self, tile: TileCoord, before: Fingerprint, seen: &SeenSource) {
        if self.triangles_fingerprint(tile) != before.triangles
            || (seen.has_new_volumes
                && short_hash(self.volumes_near(tile).contents) != before.volumes)
        {
            self.streamer.mark_edited(TileRange::of(tile));
        }
    }

    pub(super) fn fingerprint(&mut self, tile: TileCoord) -> Fingerprint {
        self.fingerprint_and_volume_order(tile).0
    }

    pub(super) fn fingerprint_and_volume_order(&mut self, tile: TileCoord) -> (Fingerprint, u32) {
        let triangles = self.triangles_fingerprint(tile);
        let VolumeHashes { contents, order, .. } = self.volumes_near(tile);
        (Fingerprint { triangles, volumes: short_hash(contents) }, short_hash(order))
    }

    pub(super) fn triangles_fingerprint(&mut self, tile: TileCoord) -> u32 {
        self.progress.charge(FINGERPRINT_WORK);
        short_hash(self.source.fingerprint(&self.streamer.baker.tile_input_bounds(tile)))
    }

    /// A source can't say which tiles its volumes reach, since that depends on the agent.
    fn volumes_near(&mut self, tile: TileCoord) -> VolumeHashes {
        let baker = &self.streamer.baker;
        let reaches = |volume: &Volume<'_>| {
            baker.tiles_reached_by(volume).ok().is_none_or(|tiles| tiles.contains(tile))
        };
        let bounds = baker.tile_volume_bounds(tile);
        let next = |first| self.source.next_volume(first, &bounds).max(first);
        let near = successors(Some(next(0)), |index| index.checked_add(1).map(next));
        let hashes = VolumeHashes::of(self.source, near, reaches);
        self.progress.charge(hashes.work);
        hashes
    }

    fn hash_of_all_volumes(&mut self) -> u64 {
        let hashes = VolumeHashes::of(self.source, 0..u32::MAX, |_| true);
        self.progress.charge(hashes.work);
        hashes.order
    }
}

/// Two hashes of some of a source's volumes.
#[derive(Default)]
struct VolumeHashes {
    /// Of the volumes alone, which is all that a finished tile depends on.
    contents: u64,
    /// Of their indices too, since a bake in progress holds on to those.
    order: u64,
    work: u32,
}

impl VolumeHashes {
    fn of(
        source: &(impl Source + ?Sized),
        indices: impl Iterator<Item = u32>,
        counts: impl Fn(&Volume<'_>) -> bool,
    ) -> Self {
        let mut hashes = Self::default();
        for (index, volume) in indices.map_while(|index| Some((index, source.volume(index)?))) {
            hashes.work = hashes.work.saturating_add(VOLUME_WORK);
            if counts(&volume) {
                let hash = volume.content_hash();
                hashes.contents = hashes.contents.wrapping_add(hash.0);
                hashes.order = hash_u64(hashes.order ^ hash.add([index, 0, 0, 0]).0);
            }
        }
        hashes
    }
}
