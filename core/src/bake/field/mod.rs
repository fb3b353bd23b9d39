//! The stages that work on the compact heightfield. Unconnected open spans come in; they go out
//! connected, eroded, marked with areas and partitioned into regions.
//!
//! The order is `connections`, `steps`, `lintels`, `areas` (for obstacles), `erosion`, `areas`,
//! `distance`, `watershed` and `regions`. A filter that needs neighbour connections belongs here,
//! as a stage of its own like `lintels`; a filter on solid spans belongs in `raster/filter/`.

mod areas;
mod basin;
mod connections;
mod distance;
mod erosion;
mod flood;
mod gates;
mod inner_spans;
mod lintels;
mod probes;
mod regions;
mod riser;
mod steps;
mod triangle_scan;
mod watershed;

pub(super) use areas::MarkAreasStage;
pub(super) use connections::ConnectStage;
pub(super) use distance::DistanceStage;
pub(super) use erosion::ErodeStage;
pub(super) use gates::{GateLookup, Gates, PackedGateReader};
pub(super) use inner_spans::InnerSpans;
pub(super) use lintels::LintelStage;
pub(super) use regions::MergeRegionsStage;
pub(super) use steps::MeasureStepsStage;
pub(super) use watershed::WatershedStage;
