//! The open spans of a tile: the floors that the middle stages work on.
//!
//! Spans are stored column by column, row by row, and name their neighbours by how far away they
//! are in that order. A missing neighbour is zero away, so it reads as the span itself. Most stages
//! therefore run over one flat array, with no coordinates and few branches.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    Volume,
    rules::Rules,
    workshop::{Frame, Meter},
};
use crate::{geometry::Area, memory::Extent, tile::Side};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Span {
    /// The floor's height, and [`Span::STACKED`].
    pub(super) level: u16,
    pub(super) west: u8,
    pub(super) east: u8,
    pub(super) south: u16,
    pub(super) north: u16,
    /// A region, or one of [`region`]'s marks. Until the spans are linked, the ceiling's height.
    pub(super) region: u16,
    /// Spans of one kind can share a region: an area, a volume's entry in [`Field::marks`], or
    /// [`Span::ERODED`].
    pub(super) kind: u8,
    /// Half cells to the nearest edge. After the regions, its low bits are [`Span::TRACED`].
    pub(super) distance: u8,
}

/// What a span has in place of a region.
pub(super) mod region {
    /// Walkable, inside the tile, and waiting for a region.
    pub(crate) const PENDING: u16 = 0xfffc;
    /// Walkable, but in the tile's border.
    pub(crate) const OUTSIDE: u16 = 0xfffd;
    /// On an island that was too small.
    pub(crate) const STRANDED: u16 = 0xfffe;
    /// Eroded or blocked.
    pub(crate) const REMOVED: u16 = 0xffff;
}

impl Span {
    /// Set in `level` if the span before is in the same column.
    pub(super) const STACKED: u16 = 0x8000;
    /// By [`Side`], what is set in `distance` once that side is part of an outline.
    pub(super) const TRACED: [u8; 4] = [1, 0, 0, 2];
    pub(super) const ERODED: u8 = u8::MAX;

    #[inline]
    pub(super) fn floor(&self) -> u16 {
        self.level & !Self::STACKED
    }

    /// The indices of its neighbours, in [`Side`]'s order, given its own.
    #[inline(always)]
    pub(super) fn neighbors(&self, index: usize) -> [usize; 4] {
        [
            index - usize::from(self.west),
            index + usize::from(self.north),
            index + usize::from(self.east),
            index - usize::from(self.south),
        ]
    }

    #[inline(always)]
    pub(super) fn neighbor(&self, index: usize, side: Side) -> Option<usize> {
        Some(self.neighbors(index)[side as usize]).filter(|&neighbor| neighbor != index)
    }

    #[inline(always)]
    pub(super) fn is_enclosed(&self) -> bool {
        (self.west != 0) & (self.east != 0) & (self.south != 0) & (self.north != 0)
    }
}

/// The area and the tag that volumes have left on a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mark {
    pub(super) tag: u32,
    /// The area, and [`Mark::BY_VOLUME`] unless it is still the triangle's.
    ranked_area: u32,
}

impl Mark {
    const BY_VOLUME: u32 = 0x100;

    pub(super) fn of_kind(marks: &[Self], kind: u8) -> Self {
        let volume = kind.checked_sub(Area::COUNT).and_then(|index| marks.get(usize::from(index)));
        volume.copied().unwrap_or(Self { tag: 0, ranked_area: kind.into() })
    }

    pub(super) fn area(self) -> Area {
        Area(self.ranked_area as u8)
    }

    /// The greater area wins, and apart from that the greater tag, so order leaves no trace.
    pub(super) fn under(self, volume: &Volume<'_>) -> Self {
        let ranked_area = volume.area.map_or(0, |area| Self::BY_VOLUME | u32::from(area.id()));
        Self { tag: self.tag.max(volume.tag), ranked_area: self.ranked_area.max(ranked_area) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Field {
    /// Where each column's spans start, and then where the last column's end.
    pub(super) columns: Extent<u32>,
    pub(super) spans: Extent<Span>,
    pub(super) marks: Extent<Mark>,
    /// The grid's level that height 0 stands for.
    pub(super) base: i32,
    /// Whether spans may be of more than one kind.
    pub(super) mixed: bool,
}

#[inline(always)]
pub(super) fn column(columns: &[u32], column: usize) -> Range<usize> {
    columns[column] as usize..columns[column + 1] as usize
}

/// The spans in the same column as one of them.
#[inline(always)]
pub(super) fn column_around(spans: &[Span], index: usize) -> Range<usize> {
    let is_stacked =
        |index: usize| spans.get(index).is_some_and(|span| span.level & Span::STACKED != 0);
    let mut column = index..index + 1;
    while is_stacked(column.start) {
        column.start -= 1;
    }
    while is_stacked(column.end) {
        column.end += 1;
    }
    column
}

/// A cursor over the spans inside the tile proper.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InnerSpans {
    /// Counted from the tile's first.
    pub(super) row: usize,
    pub(super) next: usize,
}

impl InnerSpans {
    /// The next run of spans, all in `self.row`.
    #[inline]
    pub(super) fn next_run(
        &mut self,
        frame: &Frame,
        columns: &[u32],
        meter: &mut Meter,
    ) -> Option<Range<usize>> {
        for attempt in 0..2 {
            self.row += attempt;
            let row = self.row + frame.border;
            if row >= frame.depth - frame.border {
                return None;
            }
            let [start, end] = [frame.border, frame.width - frame.border]
                .map(|x| columns[row * frame.width + x] as usize);
            self.next = self.next.max(start);
            if self.next < end || attempt == 1 {
                return Some(meter.take(&mut self.next, end));
            }
        }
        None
    }
}

/// The spans that meet at a corner of the grid and are linked around it.
pub(super) struct Fan {
    /// The lowest and highest of their floors.
    floors: [u16; 2],
    /// Whether they close around it, in two regions with one border between them.
    pub(super) is_plain_border: bool,
    pub(super) len: usize,
}

impl Fan {
    /// Around the corner at which `side` of a span starts.
    #[inline]
    pub(super) fn around(spans: &[Span], start: usize, start_side: Side) -> Self {
        let mut floors = [spans[start].floor(); 2];
        let mut changes = 0;
        let mut len = 1;
        // One way round, and if a link is missing, the other.
        for (cross, then) in [(0, 3), (3, 1)] {
            let mut index = start;
            let mut side = start_side;
            while let Some(next) = spans[index].neighbor(index, side.turned(cross)) {
                changes += u32::from(spans[next].region != spans[index].region);
                if next == start {
                    return Self { floors, is_plain_border: len == 4 && changes == 2, len };
                }
                (index, side, len) = (next, side.turned(then), len + 1);
                floors = [floors[0].min(spans[index].floor()), floors[1].max(spans[index].floor())];
            }
        }
        Self { floors, is_plain_border: false, len }
    }

    /// The ground's height at the corner. Each floor is at or above the ground all over its cell,
    /// so the lowest is the closest. But the top of a tall step must not sink into a storey under
    /// it.
    #[inline]
    pub(super) fn height(&self, rules: &Rules) -> u16 {
        self.floors[0].max(self.floors[1].saturating_sub((rules.height / 2) as u16))
    }
}
