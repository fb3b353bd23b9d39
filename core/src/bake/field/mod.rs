//! The stages that work on the compact heightfield. Unconnected open spans come in; they go out
//! connected, eroded, marked with areas and partitioned into regions.
//!
//! The order is `connections`, `strict_erosion` (if the settings ask for it), `distance` (to
//! erode), `areas`, `distance` (for the watershed), `watershed` and `regions`. A filter that needs
//! neighbour connections belongs here, as a stage of its own; a filter on solid spans belongs in
//! `raster/filter.rs`.

mod areas;
mod connections;
mod distance;
mod inner_spans;
mod regions;
mod strict_erosion;
mod watershed;

pub(super) use areas::MarkAreasStage;
pub(super) use connections::ConnectStage;
pub(super) use distance::{DistancePurpose, DistanceStage};
pub(super) use inner_spans::InnerSpans;
pub(super) use regions::MergeRegionsStage;
pub(super) use strict_erosion::StrictErosionStage;
pub(super) use watershed::WatershedStage;
