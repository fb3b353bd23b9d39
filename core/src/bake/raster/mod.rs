//! Rasterising and filtering. Triangles come in; a [`CompactHeightfield`] of open spans goes out,
//! with no neighbour connections yet.
//!
//! `strips` runs both stages, a strip of rows at a time. `rasterize` turns a triangle into solid
//! spans, which pass through `span_writer` and `span_queue` into the `heightfield`. `filter` then
//! decides which of their tops become open spans: a new span filter goes there.
//!
//! A *level* counts cell heights from the grid's origin. Spans store 16-bit *heights*, which count
//! from a level that is chosen for the tile.

mod compact_heightfield;
mod filter;
mod height_encoding;
mod heightfield;
mod rasterize;
mod report;
mod silhouette;
mod span_queue;
mod span_writer;
mod strips;

pub(super) use compact_heightfield::{
    AreaTag, CompactHeightfield, OpenSpan, column_containing, column_spans, region,
};
pub(super) use strips::RasterStage;
