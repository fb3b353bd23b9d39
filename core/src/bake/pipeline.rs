//! The bake of one tile: the list of stages, and what each hands to the next.
//!
//! The stages are Recast's: heightfield, compact heightfield, regions, contours, poly mesh and
//! detail mesh.

use super::{
    context::BakeContext,
    contour::{MitreStage, SimplifyStage, TraceStage},
    digest::DigestStage,
    field::{
        ConnectStage, DistanceStage, ErodeStage, LintelStage, MarkAreasStage, MeasureStepsStage,
        MergeRegionsStage, WatershedStage,
    },
    input::Source,
    observer::{Event, Observer, Stage},
    polymesh::{BorderPortalStage, DetailMeshStage, PolyMeshStage, SealStage},
    raster::{HeightScale, RasterStage},
    report::StageReporter,
};
use crate::{
    error::{Error, Limit, Result},
    memory::Extent,
};

/// The stage that a tile's bake has reached, with that stage's state.
#[derive(Clone, Debug)]
pub(super) enum Pipeline {
    Start,
    Digest(DigestStage),
    /// The digest is known, and nothing is baked yet.
    Digested,
    Raster(RasterStage),
    Connect(ConnectStage),
    MeasureSteps(MeasureStepsStage),
    Lintels(LintelStage),
    Obstacles(MarkAreasStage),
    Erode(ErodeStage),
    MarkAreas(MarkAreasStage),
    Distance(DistanceStage),
    Watershed(WatershedStage),
    MergeRegions(MergeRegionsStage),
    Trace(TraceStage),
    Simplify(SimplifyStage),
    Mitre(MitreStage),
    PolyMesh(PolyMeshStage),
    BorderPortals(BorderPortalStage),
    DetailMesh(DetailMeshStage),
    Seal(SealStage),
    Done(Extent<u8>),
}

impl Pipeline {
    /// The public [`Stage`] that this state belongs to.
    pub(super) fn stage(&self) -> Stage {
        match self {
            Self::Start | Self::Digest(_) | Self::Digested => Stage::Rasterize,
            Self::Raster(raster) => raster.stage(),
            Self::Connect(_) | Self::MeasureSteps(_) | Self::Lintels(_) | Self::Obstacles(_) => {
                Stage::Link
            }
            Self::Erode(_) => Stage::Erode,
            Self::MarkAreas(_) => Stage::Mark,
            Self::Distance(_) => Stage::Distance,
            Self::Watershed(_) | Self::MergeRegions(_) => Stage::Regions,
            Self::Trace(_) => Stage::Trace,
            Self::Simplify(_) | Self::Mitre(_) => Stage::Simplify,
            Self::PolyMesh(_) => Stage::Polygons,
            Self::BorderPortals(_) => Stage::Portals,
            Self::DetailMesh(_) => Stage::Detail,
            Self::Seal(_) | Self::Done(_) => Stage::Seal,
        }
    }

    /// The factor from this stage's metered work to units of the caller's budget, so that a unit
    /// takes about the same time in every stage.
    pub(super) fn work_weight(&self) -> usize {
        match self.stage() {
            Stage::Rasterize => 3,
            Stage::Link
            | Stage::Erode
            | Stage::Mark
            | Stage::Distance
            | Stage::Regions
            | Stage::Seal => 1,
            _ => 2,
        }
    }

    /// Does one batch of the current stage, and starts the next stage if that batch was the last.
    pub(super) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        observer: &mut impl Observer,
        context: &mut BakeContext<'_>,
    ) -> Result<()> {
        let stage = self.stage();
        // Unwraps a stage's output, or returns if the stage has more batches to do.
        macro_rules! finished {
            ($output:expr) => {
                match $output {
                    Some(output) => output,
                    None => return Ok(()),
                }
            };
        }
        *self = match self {
            Self::Start => Self::Digest(DigestStage::new(context)),
            Self::Digest(digest) => {
                *context.digest = finished!(digest.advance(source, context)?);
                Self::Digested
            }
            Self::Digested => {
                Self::rasterize(HeightScale::finest(context.config), observer, context)?
            }
            Self::Raster(raster) => match raster.advance(source, observer, context) {
                Err(too_tall @ Error::Limit(Limit::TileHeight)) => {
                    let scale = raster.scale().coarser(context.config).ok_or(too_tall)?;
                    Self::rasterize(scale, observer, context)?
                }
                outcome => {
                    let filtered = finished!(outcome?);
                    StageReporter::new(observer, context, stage).end_of_stage();
                    Self::Connect(ConnectStage::new(filtered, context)?)
                }
            },
            Self::Connect(connect) => {
                let doubtful_steps = finished!(connect.advance(context)?);
                Self::MeasureSteps(MeasureStepsStage::new(doubtful_steps))
            }
            Self::MeasureSteps(steps) => {
                let (field, ceilings) = finished!(steps.advance(source, context)?);
                Self::Lintels(LintelStage::new(field, ceilings))
            }
            Self::Lintels(lintels) => {
                Self::Obstacles(MarkAreasStage::for_obstacles(finished!(lintels.advance(context))))
            }
            Self::Obstacles(obstacles) => {
                let field = finished!(obstacles.advance(source, context)?);
                StageReporter::new(observer, context, stage).open_spans(&field);
                Self::Erode(ErodeStage::new(field, context)?)
            }
            Self::Erode(erode) => {
                let field = finished!(erode.advance(source, context)?);
                StageReporter::new(observer, context, stage).open_spans(&field);
                Self::MarkAreas(MarkAreasStage::for_areas(field, context)?)
            }
            Self::MarkAreas(mark) => {
                let field = finished!(mark.advance(source, context)?);
                StageReporter::new(observer, context, stage).open_spans(&field);
                Self::Distance(DistanceStage::new(field))
            }
            Self::Distance(distance) => {
                let field = finished!(distance.advance(context));
                StageReporter::new(observer, context, stage).open_spans(&field);
                Self::Watershed(WatershedStage::new(field, context)?)
            }
            Self::Watershed(watershed) => {
                let basins = finished!(watershed.advance(context)?);
                Self::MergeRegions(MergeRegionsStage::new(basins))
            }
            Self::MergeRegions(regions) => {
                let (field, region_count) = finished!(regions.advance(context));
                StageReporter::new(observer, context, stage).open_spans(&field);
                Self::Trace(TraceStage::new(field, region_count, context)?)
            }
            Self::Trace(trace) => {
                let raw_contours = finished!(trace.advance(context)?);
                StageReporter::new(observer, context, stage).raw_contours(&raw_contours);
                Self::Simplify(SimplifyStage::new(raw_contours, context)?)
            }
            Self::Simplify(simplify) => {
                Self::Mitre(MitreStage::new(finished!(simplify.advance(context)?)))
            }
            Self::Mitre(mitre) => {
                let contours = finished!(mitre.advance(context));
                StageReporter::new(observer, context, stage).simplified_contours(&contours);
                Self::PolyMesh(PolyMeshStage::new(contours, context)?)
            }
            Self::PolyMesh(polygons) => {
                let draft = finished!(polygons.advance(context)?);
                StageReporter::new(observer, context, stage).polygons(&draft);
                Self::BorderPortals(BorderPortalStage::new(draft, context)?)
            }
            Self::BorderPortals(portals) => {
                let draft = finished!(portals.advance(context)?);
                StageReporter::new(observer, context, stage).end_of_stage();
                Self::DetailMesh(DetailMeshStage::new(draft, context)?)
            }
            Self::DetailMesh(detail) => {
                let draft = finished!(detail.advance(context)?);
                StageReporter::new(observer, context, stage).polygons(&draft);
                Self::Seal(SealStage::new(draft, context)?)
            }
            Self::Seal(seal) => {
                let tile = finished!(seal.advance(context));
                StageReporter::new(observer, context, stage).end_of_stage();
                Self::Done(tile)
            }
            Self::Done(_) => return Ok(()),
        };
        Ok(())
    }

    /// Starts the tile afresh, with heights on this scale.
    fn rasterize(
        scale: HeightScale,
        observer: &mut impl Observer,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        context.arena.clear();
        observer.observe(Event::Started(context.window.coord));
        RasterStage::new(scale, context).map(Self::Raster)
    }
}
