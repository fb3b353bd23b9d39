//! The compact heightfield: a tile's open spans, which the filters produce and all later stages
//! read.
//!
//! Spans are stored column by column, row by row. A neighbour connection is the offset to the
//! neighbour in that order. A missing neighbour has offset zero, so it reads as the span itself.
//! Most stages therefore run over one flat array, with no coordinates and few branches.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::{
    bake::{context::BakeContext, input::Volume},
    geometry::Area,
    memory::Extent,
    tile::Side,
};

/// The open space above a walkable floor, like Recast's `rcCompactSpan`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OpenSpan {
    /// The floor's height, and the flag [`OpenSpan::STACKED`].
    pub(crate) packed_floor: u16,
    /// The offsets to the four connected neighbours, or zero.
    pub(crate) west: u8,
    pub(crate) east: u8,
    pub(crate) south: u16,
    pub(crate) north: u16,
    /// A region, or one of the values in [`region`]. Until the spans are connected, it holds the
    /// ceiling's height.
    pub(crate) region: u16,
    /// Only spans of one class can share a region. A class below [`Area::COUNT`] is the triangle's
    /// area. From there on, classes index [`CompactHeightfield::area_tags`], except for
    /// [`OpenSpan::ERODED`].
    pub(crate) area_class: u8,
    /// The distance to the nearest edge, in half cells. Once regions are built, the low bits hold
    /// the [`OpenSpan::TRACED`] flags.
    pub(crate) distance: u8,
}

/// The values of [`OpenSpan::region`] that aren't regions.
pub(crate) mod region {
    /// Walkable, inside the tile, and waiting for a region.
    pub(crate) const PENDING: u16 = 0xfffc;
    /// Walkable, but in the tile's border.
    pub(crate) const OUTSIDE: u16 = 0xfffd;
    /// On an island that was too small.
    pub(crate) const SMALL_ISLAND: u16 = 0xfffe;
    /// Eroded or blocked.
    pub(crate) const REMOVED: u16 = 0xffff;
}

impl OpenSpan {
    /// Set in `packed_floor` if the span before is in the same column.
    pub(crate) const STACKED: u16 = 0x8000;
    /// For each [`Side`], the flag that is set in `distance` once that side is part of a contour.
    /// Contours start only on west and south sides, so the others need no flag.
    pub(crate) const TRACED: [u8; 4] = [1, 0, 0, 2];
    /// The area class of a span that erosion removed.
    pub(crate) const ERODED: u8 = u8::MAX;

    #[inline]
    pub(crate) fn floor(&self) -> u16 {
        self.packed_floor & !Self::STACKED
    }

    /// The indices of the span's neighbours in [`Side`]'s order, given the span's own index.
    #[inline(always)]
    pub(crate) fn neighbors(&self, index: usize) -> [usize; 4] {
        [
            index - usize::from(self.west),
            index + usize::from(self.north),
            index + usize::from(self.east),
            index - usize::from(self.south),
        ]
    }

    #[inline(always)]
    pub(crate) fn neighbor(&self, index: usize, side: Side) -> Option<usize> {
        Some(self.neighbors(index)[side as usize]).filter(|&neighbor| neighbor != index)
    }

    #[inline(always)]
    pub(crate) fn is_enclosed(&self) -> bool {
        (self.west != 0) & (self.east != 0) & (self.south != 0) & (self.north != 0)
    }
}

/// The area and the tag that volumes have left on a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AreaTag {
    pub(crate) tag: u32,
    /// The area, with [`AreaTag::BY_VOLUME`] set unless it is still the triangle's.
    ranked_area: u32,
}

impl AreaTag {
    const BY_VOLUME: u32 = 0x100;

    pub(crate) fn of_class(area_tags: &[Self], area_class: u8) -> Self {
        let marked =
            area_class.checked_sub(Area::COUNT).and_then(|index| area_tags.get(usize::from(index)));
        marked.copied().unwrap_or(Self { tag: 0, ranked_area: area_class.into() })
    }

    pub(crate) fn area(self) -> Area {
        Area(self.ranked_area as u8)
    }

    /// Applies a volume. The area and the tag are chosen separately and the highest of each wins,
    /// so the order of volumes doesn't matter.
    pub(crate) fn with_volume(self, volume: &Volume<'_>) -> Self {
        let ranked_area = volume.area.map_or(0, |area| Self::BY_VOLUME | u32::from(area.id()));
        Self { tag: self.tag.max(volume.tag), ranked_area: self.ranked_area.max(ranked_area) }
    }
}

/// A tile's open spans, like Recast's `rcCompactHeightfield`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompactHeightfield {
    /// The index of each column's first span, followed by the total number of spans.
    pub(crate) columns: Extent<u32>,
    pub(crate) spans: Extent<OpenSpan>,
    /// The distinct combinations of area and tag that volumes have given to spans.
    pub(crate) area_tags: Extent<AreaTag>,
    /// The grid's level that height 0 stands for.
    pub(crate) base: i32,
    /// Whether spans may be of more than one area class, so that the `Distance` stage must measure
    /// again. Strict erosion sets it too.
    pub(crate) has_mixed_classes: bool,
}

/// The indices of a column's spans.
#[inline(always)]
pub(crate) fn column_spans(columns: &[u32], column: usize) -> Range<usize> {
    columns[column] as usize..columns[column + 1] as usize
}

/// The indices of the spans in the same column as the span at `index`.
#[inline(always)]
pub(crate) fn column_containing(spans: &[OpenSpan], index: usize) -> Range<usize> {
    let is_stacked = |index: usize| {
        spans.get(index).is_some_and(|span| span.packed_floor & OpenSpan::STACKED != 0)
    };
    let mut column = index..index + 1;
    while is_stacked(column.start) {
        column.start -= 1;
    }
    while is_stacked(column.end) {
        column.end += 1;
    }
    column
}

impl CompactHeightfield {
    /// Whether `columns` divides all the spans among the tile's columns, in order. For assertions.
    pub(crate) fn columns_partition_spans(&self, context: &BakeContext<'_>) -> bool {
        let columns = self.columns.slice(context.bytes);
        columns.len() == context.window.column_count() + 1
            && columns.is_sorted()
            && columns.first() == Some(&0)
            && columns.last() == Some(&(self.spans.len() as u32))
    }
}
