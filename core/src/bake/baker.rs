//! The baker: a tile at a time, in steps of bounded work, in one buffer.

use core::mem::needs_drop;

use super::{
    context::{BakeContext, TileWindow, WorkMeter},
    error::BakeError,
    input::{BakeConfig, BakeSettings, Source, Volume},
    observer::{Observer, Stage},
    pipeline::Pipeline,
};
use crate::{
    error::{Buffer, Error, Result},
    log::log,
    math::Aabb,
    memory::{Arena, Held, StorageMut, Usage},
    tile::{Grid, Tile, TileCoord, TileDigest, TileRange},
};

/// The most work by which a step can exceed its budget, whatever the input. What a caller's own
/// [`Source`] charges for one pull comes on top.
pub const STEP_OVERSHOOT: u32 = 12_288;

/// What one step did.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Step<'a> {
    /// The units of work done.
    pub work: u32,
    /// The stage at which the next step resumes.
    pub stage: Stage,
    /// The tile, if it is finished. Its bytes stay in the baker's scratch until another tile is
    /// started.
    pub tile: Option<Tile<'a>>,
}

/// How far a tile is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BakeGoal {
    Digest,
    Tile,
}

impl BakeGoal {
    fn is_reached_by(self, pipeline: &Pipeline) -> bool {
        matches!((self, pipeline), (Self::Digest, Pipeline::Digested) | (_, Pipeline::Done(_)))
    }
}

/// Turns triangles into navmesh tiles.
///
/// A baker keeps no reference to its source, which is passed to each step and may change between
/// steps.
#[derive(Debug)]
pub struct Baker<S> {
    scratch: Held<S>,
    arena: Arena,
    settings: BakeSettings,
    config: BakeConfig,
    coord: TileCoord,
    pipeline: Pipeline,
    digest: TileDigest,
    /// The source's revision at the last step, and its fingerprint for this tile.
    last_seen: Option<(u64, u64)>,
}

impl<S: StorageMut + Clone> Clone for Baker<S> {
    fn clone(&self) -> Self {
        Self { scratch: self.scratch.clone(), pipeline: self.pipeline.clone(), ..*self }
    }
}

impl<S: StorageMut> Baker<S> {
    /// A baker that works in `scratch`, for which [`BakeSettings::scratch_bytes`] gives a size. It
    /// is ready to bake tile (0, 0).
    ///
    /// # Errors
    /// A setting is out of range, or the scratch is misaligned.
    pub fn new(settings: &BakeSettings, scratch: S) -> Result<Self> {
        let scratch = Held::new(scratch);
        let config = BakeConfig::new(settings)?;
        let arena = Arena::new(Buffer::BakeScratch, scratch.bytes())?;
        Ok(Self {
            scratch,
            arena,
            settings: *settings,
            config,
            coord: TileCoord::default(),
            pipeline: Pipeline::Start,
            digest: TileDigest::STALE,
            last_seen: None,
        })
    }

    /// The grid of cells and tiles that this baker's settings give.
    pub fn grid(&self) -> &Grid {
        &self.config.grid
    }

    pub(crate) fn settings(&self) -> &BakeSettings {
        &self.settings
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
        debug_assert!(self.tile().is_some(), "the last step returned a tile");
        self.tile().ok_or(Error::Misaligned.into())
    }

    /// Abandons the tile in progress, if any, and makes `tile` the next to bake.
    pub fn start(&mut self, tile: TileCoord) {
        self.coord = tile;
        self.pipeline = Pipeline::Start;
        self.last_seen = None;
    }

    /// Works on the tile until it is finished or `budget` units of work are done. A unit is about 5
    /// ns of a desktop core, whatever the stage. A step always makes progress, and never exceeds
    /// its budget by more than [`STEP_OVERSHOOT`]. Pass `&mut ()` for no observer.
    ///
    /// If an edit to the source since the last step touches the tile or its border, the tile starts
    /// again.
    ///
    /// # Errors
    /// The scratch is too small, the tile is outside the bounds, too far from zero for `f32` or
    /// passes a [`Limit`](crate::Limit), or a triangle or volume isn't finite. The tile is then
    /// back at its start.
    pub fn step(
        &mut self,
        source: &(impl Source + ?Sized),
        budget: u32,
        observer: &mut impl Observer,
    ) -> Result<Step<'_>, BakeError> {
        let work = self.work_towards(BakeGoal::Tile, source, budget, observer)?;
        Ok(Step { work, stage: self.pipeline.stage(), tile: self.tile() })
    }

    /// Works until the goal is reached or the budget is spent, and returns the work done.
    pub(crate) fn work_towards(
        &mut self,
        goal: BakeGoal,
        source: &(impl Source + ?Sized),
        budget: u32,
        observer: &mut impl Observer,
    ) -> Result<u32, BakeError> {
        self.run_batches(goal, source, budget, observer).map_err(|cause| {
            let stage = core::mem::replace(&mut self.pipeline, Pipeline::Start).stage();
            let error = BakeError { tile: Some(self.coord), stage: Some(stage), cause };
            log!(warn, "{}", error);
            error
        })
    }

    fn run_batches(
        &mut self,
        goal: BakeGoal,
        source: &(impl Source + ?Sized),
        budget: u32,
        observer: &mut impl Observer,
    ) -> Result<u32> {
        let is_in_bounds = self.config.grid.range.contains(self.coord);
        crate::error::require(is_in_bounds, "the tile", "within the settings' bounds")?;
        self.config.check_resolution(self.coord)?;
        let window = TileWindow::new(&self.config, self.coord);
        // A clone's scratch may have lost its last word to alignment.
        if needs_drop::<S>() && !self.arena.fits(self.scratch.bytes()) {
            self.arena = Arena::new(Buffer::BakeScratch, self.scratch.bytes())?;
            self.pipeline = Pipeline::Start;
        }
        let revision = source.revision();
        if self.last_seen.is_none_or(|(last, _)| last != revision) {
            let fingerprint =
                source.fingerprint(&window.world_bounds(&self.config, 0..window.depth));
            if self
                .last_seen
                .replace((revision, fingerprint))
                .is_some_and(|(_, last)| last != fingerprint)
            {
                log!(debug, "{} starts again after an edit", self.coord);
                self.pipeline = Pipeline::Start;
            }
        }

        let mut context = BakeContext {
            bytes: self.scratch.bytes_mut(),
            arena: &mut self.arena,
            config: &self.config,
            window,
            meter: WorkMeter::default(),
            digest: &mut self.digest,
        };
        let mut work = 0_u32;
        while work < budget.max(1) && !goal.is_reached_by(&self.pipeline) {
            let stage = self.pipeline.stage();
            let weight = self.pipeline.work_weight();
            self.pipeline.advance(source, observer, &mut context)?;
            if let Pipeline::Done(tile) = self.pipeline {
                log!(debug, "baked {} in {} bytes", self.coord, tile.len());
            } else if self.pipeline.stage() != stage {
                log!(
                    trace,
                    "{} ends {} with {} bytes in use",
                    self.coord,
                    stage,
                    context.arena.used()
                );
            }
            let batch = core::mem::take(&mut context.meter).work.saturating_mul(weight);
            work = work.saturating_add(u32::try_from(batch).unwrap_or(u32::MAX).max(1));
        }
        Ok(work)
    }

    /// The tile's digest, once [`BakeGoal::Digest`] is reached and until the bake goes on.
    pub(crate) fn digest(&self) -> Option<TileDigest> {
        matches!(self.pipeline, Pipeline::Digested).then_some(self.digest)
    }

    /// Says that the world has changed since the digest was taken, so the tile must not claim it.
    pub(crate) fn disown_digest(&mut self) {
        self.digest = TileDigest::STALE;
    }

    /// The finished tile, if there is one.
    pub(crate) fn tile(&self) -> Option<Tile<'_>> {
        let Pipeline::Done(tile) = self.pipeline else { return None };
        Tile::view(tile.slice(self.scratch.bytes()))
    }

    /// How much of the scratch is in use, and the most that any tile has needed. Finished tiles are
    /// built there and so are counted. The baker itself, about 2 KiB, is not.
    pub fn scratch_usage(&self) -> Usage {
        self.arena.usage()
    }

    /// A box in world space around a tile and its border. Only geometry that overlaps the box can
    /// affect the tile.
    pub(crate) fn tile_input_bounds(&self, tile: TileCoord) -> Aabb {
        let window = TileWindow::new(&self.config, tile);
        window.world_bounds(&self.config, 0..window.depth)
    }

    /// A box in world space that overlaps every volume that affects a tile.
    pub(crate) fn tile_volume_bounds(&self, tile: TileCoord) -> Aabb {
        TileWindow::new(&self.config, tile).volume_bounds(&self.config)
    }

    /// The tiles that geometry in `bounds` can affect: those under the box, and those whose borders
    /// overlap it. A [`Source`] that bins its triangles by these ranges need only read one bin for
    /// a tile.
    #[inline]
    pub fn tiles_affected(&self, bounds: &Aabb) -> TileRange {
        if bounds.is_empty() {
            TileRange::EMPTY
        } else {
            self.config.tiles_affected(&self.config.grid.up().box_to_y_up(bounds))
        }
    }

    /// Checks a volume's numbers, and returns the tiles that it can affect.
    pub(crate) fn tiles_reached_by(&self, volume: &Volume<'_>) -> Result<TileRange> {
        volume.tiles_reached(&self.config)
    }

    /// Gives the scratch back.
    pub fn into_scratch(self) -> S {
        self.scratch.into_inner()
    }
}
