//! Rasterising and filtering. Triangles come in; a [`CompactHeightfield`] of open spans goes out,
//! with no neighbour connections yet.
//!
//! `strips` runs both stages, a strip of rows at a time. `rasterize` turns a triangle into solid
//! spans, which pass through `span_writer` and `span_queue` into the `heightfield`. `filter` then
//! decides which of their tops become open spans: a new span filter goes there.
//!
//! A *level* counts the units of the tile's [`HeightScale`] from the grid's origin. Spans store
//! 16-bit *heights*, which count from a level that is chosen for the tile.

mod cell_triangle;
mod compact_heightfield;
mod filter;
mod gates;
mod height_encoding;
mod height_scale;
mod heightfield;
mod rasterize;
mod report;
mod silhouette;
mod span_queue;
mod span_writer;
mod strips;
mod surface;

pub(super) use cell_triangle::CellTriangle;
pub(super) use compact_heightfield::{
    AreaTag, CompactHeightfield, OpenSpan, Removal, column_containing, column_spans, connect,
    disconnect, disconnect_side, region,
};
pub(super) use gates::SpanGates;
pub(super) use height_scale::HeightScale;
pub(super) use strips::RasterStage;
