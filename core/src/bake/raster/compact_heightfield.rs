//! The compact heightfield: a tile's open spans, which the filters produce and all later stages
//! read.
//!
//! Spans are stored column by column, row by row. A neighbour connection is the offset to the
//! neighbour in that order. A missing neighbour has offset zero, so it reads as the span itself.
//! Most stages therefore run over one flat array, with no coordinates and few branches.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    gates::SpanGates,
    height_scale::{HeightScale, UNBOUNDED},
};
use crate::{
    bake::{context::BakeContext, input::Volume},
    geometry::Area,
    math::{Aabb, ceil, floor},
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
    /// A region, or one of the values in [`region`]. Until erosion ends, it holds the ceiling's
    /// height.
    pub(crate) region: u16,
    /// Only spans of one class can share a region. A class below [`Area::COUNT`] is the triangle's
    /// area. From there on, classes index [`CompactHeightfield::area_tags`], except for
    /// [`OpenSpan::REMOVED`].
    pub(crate) area_class: u8,
    /// The distance to the nearest edge, in half cells. Before that is measured, it holds a
    /// [`Footing`] or a [`Removal`]. Once regions are built, the low bits hold the
    /// [`OpenSpan::TRACED`] flags.
    pub(crate) distance: u8,
}

/// The values of [`OpenSpan::region`] that aren't regions.
pub(crate) mod region {
    /// Walkable, inside the tile, and waiting for a region.
    pub(crate) const PENDING: u16 = 0xfffb;
    /// Walkable, but in the tile's border.
    pub(crate) const OUTSIDE: u16 = 0xfffc;
    /// On an island that was too small.
    pub(crate) const SMALL_ISLAND: u16 = 0xfffd;
    /// In a blocked volume that isn't grown.
    pub(crate) const BLOCKED: u16 = 0xfffe;
    /// Removed for any other reason.
    pub(crate) const REMOVED: u16 = 0xffff;

    /// Whether a span with this value won't be walked on.
    #[inline(always)]
    pub(crate) fn is_wall(region: u16) -> bool {
        region >= SMALL_ISLAND
    }
}

impl OpenSpan {
    /// Set in `packed_floor` if the span before is in the same column.
    pub(crate) const STACKED: u16 = 0x8000;
    /// For each [`Side`], the flag that is set in `distance` once that side is part of a contour.
    /// Contours start only on west and south sides, so the others need no flag.
    pub(crate) const TRACED: [u8; 4] = [1, 0, 0, 2];
    /// The area class of a span that won't be walked on.
    pub(crate) const REMOVED: u8 = u8::MAX;
    /// The ceiling of a span that has nothing above it.
    pub(crate) const OPEN_SKY: u16 = u16::MAX;

    #[inline]
    pub(crate) fn floor(&self) -> u16 {
        self.packed_floor & !Self::STACKED
    }

    /// Valid until erosion ends.
    #[inline]
    pub(crate) fn ceiling(&self) -> i32 {
        if self.region == Self::OPEN_SKY { UNBOUNDED } else { self.region.into() }
    }

    /// Valid until erosion ends, unless the span is removed.
    #[inline]
    pub(crate) fn footing(&self) -> Footing {
        Footing(self.distance)
    }

    /// The height of the walkable ground, which a step from this span starts at. It is below the
    /// floor if that is the top of a kerb's edge or of a steep bank.
    #[inline]
    pub(crate) fn ground(&self, scale: &HeightScale) -> i32 {
        i32::from(self.floor()) - self.footing().depth(scale)
    }

    #[inline]
    pub(crate) fn is_removed(&self) -> bool {
        self.area_class == Self::REMOVED
    }

    #[inline]
    pub(crate) fn remove(&mut self, cause: Removal) {
        self.area_class = Self::REMOVED;
        self.distance = cause as u8;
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
    fn set_offset(&mut self, side: Side, offset: usize) {
        match side {
            Side::West => self.west = offset as u8,
            Side::North => self.north = offset as u16,
            Side::East => self.east = offset as u8,
            Side::South => self.south = offset as u16,
        }
    }

    /// A bit for each [`Side`] that has no connection.
    #[inline(always)]
    pub(crate) fn missing_sides(&self) -> u32 {
        u32::from(self.west == 0)
            | u32::from(self.north == 0) << 1
            | u32::from(self.east == 0) << 2
            | u32::from(self.south == 0) << 3
    }

    #[inline(always)]
    pub(crate) fn is_enclosed(&self) -> bool {
        (self.west != 0) & (self.east != 0) & (self.south != 0) & (self.north != 0)
    }
}

/// The ground under an open span: its slope code in the low three bits, and in the rest its depth
/// below the span's floor, in 31sts of the agent's climb. Zero is plain, flat ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing(pub(super) u8);

impl Footing {
    const DEPTH_STEPS: i32 = 31;

    #[inline(always)]
    pub(super) fn new(depth: i32, slope: u8, scale: &HeightScale) -> Self {
        // One unit is only rounding.
        if depth <= 1 {
            return Self(slope);
        }
        let climb = scale.climb.max(depth);
        Self((((depth * Self::DEPTH_STEPS + climb - 1) / climb) as u8) << 3 | slope)
    }

    #[inline(always)]
    pub(crate) fn slope(self) -> u8 {
        self.0 & 7
    }

    /// Whether the ground is the span's floor.
    #[inline(always)]
    pub(crate) fn is_on_top(self) -> bool {
        self.0 >> 3 == 0
    }

    pub(crate) fn is_deeper_than(self, other: Self) -> bool {
        self.0 >> 3 > other.0 >> 3
    }

    #[inline(always)]
    fn depth(self, scale: &HeightScale) -> i32 {
        i32::from(self.0 >> 3) * scale.climb / Self::DEPTH_STEPS
    }
}

/// Why an open span was removed. Each is described at the `DropReason` of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Removal {
    Ledge,
    Lintel,
    Blocked,
    Eroded,
}

/// The area and the tag that volumes have left on a span.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AreaTag {
    pub(crate) tag: u32,
    /// The area, with [`AreaTag::BY_VOLUME`] set unless it is still the triangle's.
    ranked_area: u16,
    /// How many spans have this area and tag. Once at its maximum, it stays there.
    span_count: u16,
}

impl PartialEq for AreaTag {
    fn eq(&self, other: &Self) -> bool {
        (self.tag, self.ranked_area) == (other.tag, other.ranked_area)
    }
}

impl AreaTag {
    const BY_VOLUME: u16 = 0x100;

    pub(crate) fn of_class(area_tags: &[Self], area_class: u8) -> Self {
        let marked =
            area_class.checked_sub(Area::COUNT).and_then(|index| area_tags.get(usize::from(index)));
        marked.copied().unwrap_or(Self { tag: 0, ranked_area: area_class.into(), span_count: 0 })
    }

    pub(crate) fn area(self) -> Area {
        Area(self.ranked_area as u8)
    }

    /// Applies a volume. The area and the tag are chosen separately and the highest of each wins,
    /// so the order of volumes doesn't matter.
    pub(crate) fn with_volume(self, volume: &Volume<'_>) -> Self {
        let ranked_area = volume.area.map_or(0, |area| Self::BY_VOLUME | u16::from(area.id()));
        let ranked_area = self.ranked_area.max(ranked_area);
        Self { tag: self.tag.max(volume.tag), ranked_area, span_count: 0 }
    }

    /// Counts a span that enters a class, or with -1 one that leaves it.
    pub(crate) fn count_span(area_tags: &mut [Self], area_class: u8, change: i16) {
        let marked = area_tags.get_mut(usize::from(area_class).wrapping_sub(Area::COUNT.into()));
        if let Some(marked) = marked.filter(|marked| marked.span_count < u16::MAX) {
            marked.span_count = marked.span_count.wrapping_add_signed(change);
        }
    }

    pub(crate) fn is_unused(&self) -> bool {
        self.span_count == 0
    }
}

/// A tile's open spans, like Recast's `rcCompactHeightfield`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompactHeightfield {
    /// The index of each column's first span, followed by the total number of spans.
    pub(crate) columns: Extent<u32>,
    pub(crate) spans: Extent<OpenSpan>,
    /// Each span's gates, from erosion on.
    pub(crate) gates: Extent<SpanGates>,
    /// The distinct combinations of area and tag that volumes have given to spans.
    pub(crate) area_tags: Extent<AreaTag>,
    /// The cell heights from the grid's origin to height 0.
    pub(crate) base: i32,
    pub(crate) scale: HeightScale,
    /// The start and end of a range of indices that holds every volume which reaches the tile.
    pub(crate) volumes: [u32; 2],
    /// Whether spans may be of more than one area class.
    pub(crate) has_mixed_classes: bool,
    /// Whether any span has something above it.
    pub(crate) has_ceilings: bool,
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

/// Connects two spans. The second is on that `side` of the first.
#[inline(always)]
pub(crate) fn connect(spans: &mut [OpenSpan], [first, second]: [usize; 2], side: Side) {
    spans[first].set_offset(side, first.abs_diff(second));
    spans[second].set_offset(side.turned(2), first.abs_diff(second));
}

/// Cuts a span's connection on one side, if it has one.
#[inline]
pub(crate) fn disconnect_side(spans: &mut [OpenSpan], index: usize, side: Side) {
    if let Some(neighbor) = spans[index].neighbor(index, side) {
        spans[index].set_offset(side, 0);
        spans[neighbor].set_offset(side.turned(2), 0);
    }
}

/// Cuts all of a span's connections.
pub(crate) fn disconnect(spans: &mut [OpenSpan], index: usize) {
    Side::ALL.into_iter().for_each(|side| disconnect_side(spans, index, side));
}

impl CompactHeightfield {
    /// The floors that count as inside a box, whose heights are in cell heights from the grid's
    /// origin. A floor is the highest ground in its cell, so the box is rounded outwards.
    pub(crate) fn floors_within(&self, bounds: &Aabb) -> Range<i32> {
        let [below, top] = [floor(bounds.min.y).saturating_sub(1), ceil(bounds.max.y)]
            .map(|level| level.saturating_sub(self.base).saturating_mul(self.scale.cell_height()));
        below.saturating_add(1)..top.saturating_add(1)
    }

    /// Whether `columns` divides all the spans among the tile's columns, in order. For assertions.
    pub(crate) fn columns_partition_spans(&self, context: &BakeContext<'_>) -> bool {
        let columns = self.columns.slice(context.bytes);
        columns.len() == context.window.column_count() + 1
            && columns.is_sorted()
            && columns.first() == Some(&0)
            && columns.last() == Some(&(self.spans.len() as u32))
    }
}
