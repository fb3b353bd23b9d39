//! The compact heightfield: a tile's open spans, which the filters produce and all later stages
//! read.
//!
//! A span is six bytes. What only some stages or some tiles need lies beside the spans, in arrays
//! with the same indices, so a tile of four full storeys fits in 64 KiB.

use core::ops::Range;

use super::{
    area_tag::AreaTag,
    columns::{ColumnTable, Columns},
    gates::PackedGates,
    height_scale::HeightScale,
    open_span::OpenSpan,
    span_graph::{FarOffsets, SpanGraph},
};
use crate::{
    geometry::Area,
    math::{Aabb, ceil, floor},
    memory::Extent,
};

/// The values of [`CompactHeightfield::regions`] that aren't regions.
pub(crate) mod region {
    /// Walkable, inside the tile, and waiting for a region.
    pub(crate) const PENDING: u16 = 0xfffb;
    /// Walkable, but in the tile's border.
    pub(crate) const OUTSIDE: u16 = 0xfffc;
    /// On an island that was too small.
    pub(crate) const SMALL_ISLAND: u16 = 0xfffd;
    /// Removed, for any reason but the next.
    pub(crate) const REMOVED: u16 = 0xfffe;
    /// In a blocked volume that isn't grown.
    pub(crate) const BLOCKED: u16 = 0xffff;

    /// Whether a span with this value won't be walked on.
    #[inline(always)]
    pub(crate) fn is_wall(region: u16) -> bool {
        region >= SMALL_ISLAND
    }
}

/// A tile's open spans, like Recast's `rcCompactHeightfield`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompactHeightfield {
    pub(crate) columns: ColumnTable,
    pub(crate) spans: Extent<OpenSpan>,
    /// Empty unless some connection is too long for its span to hold.
    pub(crate) far: Extent<FarOffsets>,
    /// Each span's area class. It is empty if all can only be plain ground.
    pub(crate) classes: Extent<u8>,
    /// Whether spans may be of more than one area class.
    pub(crate) has_mixed_classes: bool,
    /// These two are filled in when erosion ends. Each span has a region, or a value of [`region`].
    pub(crate) gates: PackedGates,
    pub(crate) regions: Extent<u16>,
    /// The distinct combinations of area and tag that volumes have given to spans.
    pub(crate) area_tags: Extent<AreaTag>,
    /// The cell heights from the grid's origin to height 0.
    pub(crate) base: i32,
    pub(crate) scale: HeightScale,
    /// The start and end of a range of indices that holds every volume which reaches the tile.
    pub(crate) volumes: [u32; 2],
}

impl CompactHeightfield {
    #[inline]
    pub(crate) fn graph<'a>(&self, bytes: &'a [u8]) -> SpanGraph<'a> {
        SpanGraph { spans: self.spans.slice(bytes), far: self.far.slice(bytes) }
    }

    #[inline]
    pub(crate) fn columns<'a>(&self, bytes: &'a [u8]) -> Columns<'a> {
        self.columns.view(self.columns.words.slice(bytes))
    }

    #[inline]
    pub(crate) fn class_of(&self, bytes: &[u8], span: usize) -> u8 {
        self.classes.slice(bytes).get(span).copied().unwrap_or(Area::GROUND.id())
    }

    /// The floors that count as inside a box, whose heights are in cell heights from the grid's
    /// origin. A floor is the highest ground in its cell, so the box is rounded outwards.
    pub(crate) fn floors_within(&self, bounds: &Aabb) -> Range<i32> {
        let [below, top] = [floor(bounds.min.y).saturating_sub(1), ceil(bounds.max.y)]
            .map(|level| level.saturating_sub(self.base).saturating_mul(self.scale.cell_height()));
        below.saturating_add(1)..top.saturating_add(1)
    }
}
