//! Rasterising and filtering. Triangles come in; a [`CompactHeightfield`] of open spans goes out,
//! with no neighbour connections yet.
//!
//! `strips` runs both stages, a strip of rows at a time. `rasterize` turns triangles into the solid
//! spans of a `heightfield`, and `settle` sorts its columns. `filter` then decides which of their
//! tops become open spans: a new span filter goes there.
//!
//! A *level* counts the units of the tile's [`HeightScale`] from the grid's origin. Spans store
//! 16-bit *heights*, which count from a level that is chosen for the tile.

mod area_tag;
mod cell_triangle;
mod columns;
mod compact_heightfield;
mod filter;
mod gates;
mod height_encoding;
mod height_scale;
mod heightfield;
mod open_span;
mod rasterize;
mod report;
mod settle;
mod solid_span;
mod span_graph;
mod strips;
mod surface;
#[cfg(test)]
mod tests;

pub(super) use area_tag::{AreaTag, REMOVED_CLASS};
pub(super) use cell_triangle::CellTriangle;
#[cfg(test)]
pub(super) use columns::ColumnTable;
pub(super) use columns::{ColumnRow, Columns};
pub(super) use compact_heightfield::{CompactHeightfield, region};
pub(super) use gates::{GateGroup, PackedGates, SpanGates};
pub(super) use height_scale::{HeightScale, UNBOUNDED};
pub(super) use open_span::{FilteredSpan, OpenSpan, Removal, column_containing};
pub(super) use span_graph::{SpanGraph, SpanGraphMut};
pub(super) use strips::{FilteredField, RasterStage};
