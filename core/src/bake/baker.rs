//! The baker: a tile at a time, in steps of bounded work, in one buffer.

use super::{
    BakeError, BakeSettings, Observer, Source, Stage, Volume,
    job::Job,
    rules::Rules,
    workshop::{Frame, Meter, Workshop},
};
use crate::{
    error::{Buffer, Error, Result},
    log::log,
    math::Aabb,
    memory::{Arena, StorageMut, Usage},
    tile::{Grid, Tile, TileCoord, TileRange},
};

/// The most work by which a step can pass its budget, whatever the input, besides what a
/// [`Source`] of the caller's charges for one pull.
pub const STEP_OVERSHOOT: u32 = 12_288;

/// What one step did.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Step<'a> {
    /// The work done.
    pub work: u32,
    /// The stage that the next step goes on with.
    pub stage: Stage,
    /// The tile, if it is finished. It lies in the baker's scratch until another is started.
    pub tile: Option<Tile<'a>>,
}

/// Turns triangles into navmesh tiles.
///
/// It keeps no reference to the world, which is passed to each step and may change between them.
#[derive(Debug)]
pub struct Baker<S> {
    scratch: S,
    arena: Arena,
    rules: Rules,
    coord: TileCoord,
    job: Job,
    /// The source's revision at the last step, and its fingerprint for this tile.
    seen: Option<(u64, u64)>,
}

impl<S: StorageMut> Baker<S> {
    /// A baker that works in `scratch`, for which [`BakeSettings::scratch_bytes`] gives a size. It
    /// stands at the start of tile (0, 0).
    ///
    /// # Errors
    /// A setting is out of range, or the scratch is misaligned.
    pub fn new(settings: &BakeSettings, scratch: S) -> Result<Self> {
        let rules = Rules::new(settings)?;
        let arena = Arena::new(Buffer::BakeScratch, scratch.bytes())?;
        Ok(Self { scratch, arena, rules, coord: TileCoord::default(), job: Job::Start, seen: None })
    }

    /// The grid that it bakes on.
    pub fn grid(&self) -> &Grid {
        &self.rules.grid
    }

    /// Bakes a whole tile in one go.
    ///
    /// # Errors
    /// As [`Self::step`].
    pub fn bake(
        &mut self,
        tile: TileCoord,
        source: &(impl Source + ?Sized),
    ) -> Result<Tile<'_>, BakeError> {
        self.start(tile);
        while self.step(source, u32::MAX, &mut ())?.tile.is_none() {}
        self.tile().ok_or(Error::Misaligned.into())
    }

    /// Drops whatever it was doing, and turns to another tile.
    pub fn start(&mut self, tile: TileCoord) {
        (self.coord, self.job, self.seen) = (tile, Job::Start, None);
    }

    /// Works on the tile until it is finished or `budget` units of work are done. A unit is about
    /// 6 ns of a desktop core, whatever the stage. A step always does some, and never more than
    /// [`STEP_OVERSHOOT`] beyond its budget. Pass `&mut ()` for no observer.
    ///
    /// If the source has changed within the tile's reach since the last step, the tile starts
    /// again.
    ///
    /// # Errors
    /// The scratch is too small, the tile is outside the bounds or passes a
    /// [`Limit`](crate::Limit), or a triangle or volume isn't finite. The tile is then back at its
    /// start.
    pub fn step(
        &mut self,
        source: &(impl Source + ?Sized),
        budget: u32,
        observer: &mut impl Observer,
    ) -> Result<Step<'_>, BakeError> {
        match self.work(source, budget, observer) {
            Ok(work) => Ok(Step { work, stage: self.job.stage(), tile: self.tile() }),
            Err(cause) => {
                let stage = core::mem::replace(&mut self.job, Job::Start).stage();
                let error = BakeError { tile: Some(self.coord), stage: Some(stage), cause };
                log!(warn, "{}", error);
                Err(error)
            }
        }
    }

    fn work(
        &mut self,
        source: &(impl Source + ?Sized),
        budget: u32,
        observer: &mut impl Observer,
    ) -> Result<u32> {
        let within = self.rules.grid.range.contains(self.coord);
        crate::error::require(within, "the tile", "within the settings' bounds")?;
        let frame = Frame::new(&self.rules, self.coord);
        let revision = source.revision();
        if self.seen.is_none_or(|(seen, _)| seen != revision) {
            let fingerprint = source.fingerprint(&frame.reach(&self.rules, 0..frame.depth));
            if self
                .seen
                .replace((revision, fingerprint))
                .is_some_and(|(_, seen)| seen != fingerprint)
            {
                log!(debug, "{} starts again after an edit", self.coord);
                self.job = Job::Start;
            }
        }

        let bytes = self.scratch.bytes_mut();
        let arena = &mut self.arena;
        let rules = &self.rules;
        let mut shop = Workshop { bytes, arena, rules, frame, meter: Meter::default() };
        let mut work = 0_u32;
        while work < budget.max(1) && !matches!(self.job, Job::Done(_)) {
            let stage = self.job.stage();
            let weight = self.job.weight();
            self.job.advance(source, observer, &mut shop)?;
            if let Job::Done(tile) = self.job {
                log!(debug, "baked {} in {} bytes", self.coord, tile.len());
            } else if self.job.stage() != stage {
                log!(
                    trace,
                    "{} ends {} with {} bytes in use",
                    self.coord,
                    stage,
                    shop.arena.used()
                );
            }
            let batch = core::mem::take(&mut shop.meter).work.saturating_mul(weight);
            work = work.saturating_add(u32::try_from(batch).unwrap_or(u32::MAX).max(1));
        }
        Ok(work)
    }

    /// The finished tile, if there is one.
    pub fn tile(&self) -> Option<Tile<'_>> {
        let Job::Done(tile) = self.job else { return None };
        Tile::view(tile.of(self.scratch.bytes()))
    }

    /// How much of the scratch is in use, and the most that any tile has needed. Finished tiles are
    /// built there and so are counted. The baker itself, about 2 KiB, is not.
    pub fn scratch_usage(&self) -> Usage {
        self.arena.usage()
    }

    /// A box in the world that all that can affect a tile reaches.
    pub(crate) fn reach(&self, tile: TileCoord) -> Aabb {
        let frame = Frame::new(&self.rules, tile);
        frame.reach(&self.rules, 0..frame.depth)
    }

    /// The tiles that what is in a box can affect: those under it, and those whose borders reach it.
    /// A [`Source`] that sorts its triangles by this need look at no others for a tile.
    #[inline]
    pub fn tiles_affected(&self, bounds: &Aabb) -> TileRange {
        if bounds.is_empty() {
            TileRange::EMPTY
        } else {
            self.tiles_reached(&self.rules.grid.up().box_to_y_up(bounds))
        }
    }

    /// The same for a box with y up.
    #[inline]
    fn tiles_reached(&self, bounds: &Aabb) -> TileRange {
        let grid = &self.rules.grid;
        let bounds = bounds.padded();
        let margin = (self.rules.border as f32 + 0.25) * grid.cell_size;
        grid.tiles_in_y_up(&Aabb::new(bounds.min - margin, bounds.max + margin))
    }

    /// Checks a volume, and returns the tiles that it can affect.
    pub(crate) fn tiles_marked(&self, volume: &Volume<'_>) -> Result<TileRange> {
        volume.validate(self.rules.grid.up())?;
        Ok(volume.reach(&self.rules)?.map_or(TileRange::EMPTY, |reach| self.tiles_reached(&reach)))
    }

    /// Gives the scratch back.
    pub fn into_scratch(self) -> S {
        self.scratch
    }
}
