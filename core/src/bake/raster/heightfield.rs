//! The heightfield: columns of solid spans, which the rasteriser writes and the filters read.
//!
//! Each column is a linked list sorted by height, whose first span sits in the column's own slot.
//! Spans that touch are merged. A merged span keeps its highest *walkable* top as well as its real
//! top, and whether the two are within the agent's climb is decided only after the last triangle.
//! So merging commutes, and the heightfield doesn't depend on the order of triangles.

use bytemuck::{Pod, Zeroable};

use super::surface::SpanSurface;
use crate::error::Limit;

/// A run of solid cells in one column, like Recast's `rcSpan`. Heights are above 0, and count from
/// the tile's `HeightEncoding::zero`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SolidSpan {
    /// The span's lower end, less a *skirt* of one cell height. Spans that are no farther apart
    /// than that touch and so merge, which keeps columns short.
    pub(super) bottom: u16,
    pub(super) top: u16,
    pub(super) surface: SpanSurface,
    /// The slot of the span above, or else slot 0, which is always empty.
    pub(super) next: u16,
}

impl SolidSpan {
    /// What an empty column holds.
    pub(super) const EMPTY: Self =
        Self { bottom: u16::MAX, top: 0, surface: SpanSurface::NONE, next: 0 };

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.top == 0
    }

    #[inline(always)]
    fn merge_with(&mut self, other: &Self) {
        self.surface = self.surface.merged(other.surface);
        self.bottom = self.bottom.min(other.bottom);
        self.top = self.top.max(other.top);
    }
}

/// The slot of a strip's first column.
pub(super) const FIRST_COLUMN: usize = 1;

/// Why a span could not be added.
#[derive(Clone, Copy, Debug)]
pub(super) enum RasterOverflow {
    /// The strip has no free slot.
    Slots,
    Limit(Limit),
}

/// Which of a heightfield's slots are in use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SlotUsage {
    /// The slots before this index are the heads of columns.
    pub(super) columns_end: usize,
    /// Slots from here on have never been used.
    pub(super) used: usize,
    /// The head of the list of freed slots, or 0.
    first_free: u16,
}

impl SlotUsage {
    pub(super) fn new(columns: usize) -> Self {
        Self { columns_end: FIRST_COLUMN + columns, used: FIRST_COLUMN + columns, first_free: 0 }
    }
}

/// The span in a slot. Slots count from the end of the slice, so that they grow down from the back
/// of the scratch while open spans grow up from its front.
#[inline(always)]
pub(super) fn slot(slots: &[SolidSpan], index: usize) -> &SolidSpan {
    &slots[slots.len().wrapping_sub(index + 1)]
}

/// The solid spans of one strip of rows, like Recast's `rcHeightfield`.
pub(super) struct SolidHeightfield<'a> {
    pub(super) slots: &'a mut [SolidSpan],
    pub(super) slot_usage: SlotUsage,
}

impl SolidHeightfield<'_> {
    #[inline(always)]
    fn slot_mut(&mut self, index: usize) -> &mut SolidSpan {
        &mut self.slots[self.slots.len().wrapping_sub(index + 1)]
    }

    /// Adds a span to the column in slot `index`, and merges it with the spans that it touches.
    /// Returns how many spans were visited, or `None`, with nothing changed, if there is no free
    /// slot.
    #[inline(always)]
    pub(super) fn add_span(&mut self, mut index: usize, new: SolidSpan) -> Option<usize> {
        let mut visited = 0;
        while self.slot_mut(index).top < new.bottom {
            let span = self.slot_mut(index);
            if span.next == 0 {
                if span.is_empty() {
                    *span = new;
                } else {
                    self.slot_mut(index).next = self.allocate(new)?;
                }
                return Some(visited);
            }
            index = span.next.into();
            visited += 1;
        }
        let span = self.slot_mut(index);
        if new.top < span.bottom {
            // The new span takes this slot, so the link from below stays valid.
            let above = *span;
            *self.slot_mut(index) = SolidSpan { next: self.allocate(above)?, ..new };
            return Some(visited);
        }
        span.merge_with(&new);
        let mut above = span.next;
        while self.slot_mut(above.into()).bottom <= new.top {
            let merged = self.free(above);
            self.slot_mut(index).merge_with(&merged);
            self.slot_mut(index).next = merged.next;
            above = merged.next;
            visited += 1;
        }
        Some(visited)
    }

    /// Removes the strip's last column, and returns how many slots that freed.
    pub(super) fn drop_last_column(&mut self) -> usize {
        debug_assert!(self.slot_usage.columns_end > FIRST_COLUMN, "the strip has no column");
        self.slot_usage.columns_end -= 1;
        let mut next = self.slot_usage.columns_end as u16;
        let mut freed = 0;
        while next != 0 {
            next = self.free(next).next;
            freed += 1;
        }
        freed
    }

    /// Puts a slot on the free list, and returns the span that it held.
    #[inline(always)]
    fn free(&mut self, index: u16) -> SolidSpan {
        debug_assert!(index != 0, "slot 0 ends every list, and is never freed");
        let span = *self.slot_mut(index.into());
        self.slot_mut(index.into()).next =
            core::mem::replace(&mut self.slot_usage.first_free, index);
        span
    }

    #[inline]
    fn allocate(&mut self, span: SolidSpan) -> Option<u16> {
        let mut index = self.slot_usage.first_free;
        if index != 0 {
            self.slot_usage.first_free = self.slot_mut(index.into()).next;
        } else if self.slot_usage.used < self.slots.len() {
            index = self.slot_usage.used as u16;
            self.slot_usage.used += 1;
        } else {
            return None;
        }
        *self.slot_mut(index.into()) = span;
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    /// The bottoms and tops in one column, after adding these spans in this order.
    fn column_of(spans: &[[u16; 2]]) -> Vec<[u16; 2]> {
        let mut slots = [SolidSpan::EMPTY; 8];
        let mut heightfield = SolidHeightfield { slots: &mut slots, slot_usage: SlotUsage::new(1) };
        for &[bottom, top] in spans {
            heightfield
                .add_span(FIRST_COLUMN, SolidSpan { bottom, top, ..SolidSpan::EMPTY })
                .unwrap();
        }
        let above = |span: &&SolidSpan| Some(slot(&slots, span.next.into()));
        core::iter::successors(Some(slot(&slots, FIRST_COLUMN)), above)
            .take_while(|span| !span.is_empty())
            .map(|span| [span.bottom, span.top])
            .collect()
    }

    #[test]
    fn spans_that_touch_merge_whatever_their_order() {
        let mut spans = [[1, 3], [9, 10], [5, 6], [3, 5], [12, 12]];
        for _ in 0..spans.len() {
            spans.rotate_left(1);
            assert_eq!(column_of(&spans), [[1, 6], [9, 10], [12, 12]]);
        }
    }
}
