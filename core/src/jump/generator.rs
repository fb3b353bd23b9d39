//! The link generator: a tile at a time, in steps of bounded work, in one buffer.

use super::{job::LinkJob, tile_links::GeneratedLinks};
use crate::{
    bake::{BakeSettings, Chunk, Cursor, Source, Supply, Volume},
    error::{Buffer, Result, require},
    math::{Aabb, MAX_COORDINATE},
    memory::{Arena, Held, Storage, StorageMut, with_slack},
    nav::NavMesh,
    tile::{Grid, TileCoord, TileRange},
};

/// Finds the drops and jumps that start in a tile, within the settings'
/// [`max_drop`](BakeSettings::max_drop), [`max_jump_length`](BakeSettings::max_jump_length) and
/// [`max_jump_height`](BakeSettings::max_jump_height).
///
/// [`TileSet::bake`](crate::TileSet::bake) and a [`Streamer`](crate::Streamer) use one by
/// themselves. A tile's links depend only on the polygons and the triangles
/// [near it](Self::tiles_affected), and not on any other link, so threads can share a navmesh.
#[derive(Debug)]
pub struct LinkGenerator<S> {
    scratch: Held<S>,
    grid: Grid,
    job: LinkJob,
    /// The source's revision at the last step, and its fingerprint for the tiles in reach.
    last_seen: Option<(u64, u64)>,
}

impl<S: StorageMut + Clone> Clone for LinkGenerator<S> {
    fn clone(&self) -> Self {
        Self { scratch: self.scratch.clone(), ..*self }
    }
}

/// What one step of a [`LinkGenerator`] did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LinkStep<'a> {
    /// The work done, in the [baker's units](crate::Baker::step).
    pub work: u32,
    /// The tile's links, if it is finished.
    pub links: Option<GeneratedLinks<'a>>,
}

impl LinkGenerator<()> {
    /// The bytes of scratch for a tile of up to so many links. With the default cells and tiles,
    /// few have over 32.
    pub const fn scratch_bytes(links: usize) -> usize {
        with_slack(LinkJob::scratch_bytes(links))
    }
}

impl<S: StorageMut> LinkGenerator<S> {
    /// A generator that is ready to start on tile (0, 0).
    ///
    /// # Errors
    /// A setting is out of range, the settings allow no link, or the scratch is misaligned or has
    /// no room for even one.
    pub fn new(settings: &BakeSettings, scratch: S) -> Result<Self> {
        let scratch = Held::new(scratch);
        let job = LinkJob::new(settings)?;
        require(
            settings.generates_links(),
            "the drop, the jump's length or its height",
            "over zero",
        )?;
        Arena::new(Buffer::SearchScratch, scratch.bytes())?
            .check_room(LinkJob::scratch_bytes(1))?;
        Ok(Self { scratch, grid: settings.grid()?, job, last_seen: None })
    }

    /// The same generator, which keeps every link that passes, from probes a radius apart. It makes
    /// many times the links, and shows what ground the usual ones could reach at best.
    #[must_use]
    pub fn exhaustive(mut self) -> Self {
        self.job.config.is_exhaustive = true;
        self
    }

    /// The tiles whose links may change when these tiles are rebaked, loaded or removed.
    pub fn tiles_affected(&self, tiles: TileRange) -> TileRange {
        self.job.tiles_affected(tiles)
    }

    /// Finds all of a tile's links in one go.
    ///
    /// # Errors
    /// As [`Self::step`].
    pub fn generate(
        &mut self,
        tile: TileCoord,
        navmesh: &NavMesh<impl Storage, impl Storage>,
        source: &(impl Source + ?Sized),
    ) -> Result<GeneratedLinks<'_>> {
        self.start(tile);
        while self.step(navmesh, source, u32::MAX)?.links.is_none() {}
        Ok(self.job.links(self.scratch.bytes()).unwrap_or(GeneratedLinks { tile, kept: &[] }))
    }

    /// Abandons the tile in progress, if any, and makes `tile` the next.
    pub fn start(&mut self, tile: TileCoord) {
        self.job.start(tile);
        self.last_seen = None;
    }

    /// Works on the tile until it is finished or `budget` units of work are done. It passes the
    /// budget by one probe at most, whose work follows the triangles beside the links that it tries.
    ///
    /// Links land only on loaded tiles. If a tile in reach or the source there has changed since the
    /// last step, the tile starts again.
    ///
    /// # Errors
    /// The navmesh has other settings, the tile has more links than the scratch holds, or the source
    /// fails. The tile is then back at its start.
    pub fn step(
        &mut self,
        navmesh: &NavMesh<impl Storage, impl Storage>,
        source: &(impl Source + ?Sized),
        budget: u32,
    ) -> Result<LinkStep<'_>> {
        self.grid.check_same(navmesh.grid())?;
        let tiles = navmesh.loaded_tiles();
        let tile = self.job.tile();
        if self.has_source_changed(source) || !self.job.is_current(&tiles) {
            self.job.start(tile);
        }
        let work = self.job.advance(&tiles, &SizedSource(source), self.scratch.bytes_mut(), budget);
        let work = work.inspect_err(|_| self.job.start(tile))?;
        Ok(LinkStep { work, links: self.job.links(self.scratch.bytes()) })
    }

    /// Gives the scratch back.
    pub fn into_scratch(self) -> S {
        self.scratch.into_inner()
    }

    fn has_source_changed(&mut self, source: &(impl Source + ?Sized)) -> bool {
        let revision = source.revision();
        if self.last_seen.is_some_and(|(last, _)| last == revision) {
            return false;
        }
        let TileRange { first, last } = self.job.config.tiles_in_reach(self.job.tile());
        let Aabb { min, max } = self.grid.footprint(first).union(&self.grid.footprint(last));
        let tall = self.grid.up().vector() * MAX_COORDINATE;
        let fingerprint = source.fingerprint(&Aabb::new(min - tall, max + tall));
        self.last_seen.replace((revision, fingerprint)).is_some_and(|(_, last)| last != fingerprint)
    }
}

/// Lets any source be a `dyn Source`, so that a program has one copy of the job's code.
struct SizedSource<'a, W: ?Sized>(&'a W);

impl<W: Source + ?Sized> Source for SizedSource<'_, W> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        self.0.pull(bounds, cursor, chunk)
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.0.volume(index)
    }

    fn next_volume(&self, first: u32, bounds: &Aabb) -> u32 {
        self.0.next_volume(first, bounds)
    }
}
