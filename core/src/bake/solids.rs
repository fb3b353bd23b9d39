//! Columns of solid spans: what the rasteriser writes and the filter reads.
//!
//! Each column is a list sorted by height, whose first span sits in the column's own slot. Spans
//! that touch are merged. A merged span remembers its highest *walkable* top beside its top, and
//! whether that is near enough is decided only after the last triangle. So merging commutes, and
//! the order of triangles leaves no trace.

use bytemuck::{Pod, Zeroable};

use crate::error::Limit;

/// Heights are levels above [`Levels::zero`], from 1.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Solid {
    pub(super) bottom: u16,
    pub(super) top: u16,
    /// The highest walkable top within the span, or 0.
    pub(super) floor: u16,
    /// The area of that top. Of equally high ones, the highest area.
    pub(super) area: u8,
    /// Faces of solids that cross the middle of the column here: +1 if up, -1 if down.
    pub(super) winding: i8,
    /// The span above, or 0.
    pub(super) next: u16,
}

impl Solid {
    /// What an empty column holds. Merging a span into it gives that span.
    pub(super) const NONE: Self =
        Self { bottom: u16::MAX, top: 0, floor: 0, area: 0, winding: 0, next: 0 };

    #[inline]
    pub(super) fn is_none(&self) -> bool {
        self.top == 0
    }

    #[inline(always)]
    fn absorb(&mut self, other: &Self) {
        let surface = |span: &Self| u32::from(span.floor) << 8 | u32::from(span.area);
        let highest = surface(self).max(surface(other));
        (self.floor, self.area) = ((highest >> 8) as u16, highest as u8);
        self.bottom = self.bottom.min(other.bottom);
        self.top = self.top.max(other.top);
        self.winding = self.winding.wrapping_add(other.winding);
    }
}

/// Why a span could not be added.
#[derive(Clone, Copy, Debug)]
pub(super) enum Overflow {
    Slots,
    Limit(Limit),
}

/// Which slots are in use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Occupancy {
    /// Slots from here on have never been used.
    pub(super) used: usize,
    first_free: u16,
}

impl Occupancy {
    pub(super) fn new(columns: usize) -> Self {
        Self { used: columns, first_free: 0 }
    }
}

/// Slots count from the end of the slice, so that they grow down from the back of the scratch while
/// open spans grow up from its front.
#[inline(always)]
pub(super) fn slot(slots: &[Solid], index: usize) -> &Solid {
    &slots[slots.len().wrapping_sub(index + 1)]
}

pub(super) struct Solids<'a> {
    pub(super) slots: &'a mut [Solid],
    pub(super) occupancy: Occupancy,
    /// Spans passed on the way up columns.
    pub(super) walked: usize,
}

impl Solids<'_> {
    #[inline(always)]
    fn at(&mut self, index: usize) -> &mut Solid {
        &mut self.slots[self.slots.len().wrapping_sub(index + 1)]
    }

    #[inline(always)]
    pub(super) fn add(&mut self, column: usize, new: Solid) -> Result<(), Overflow> {
        let first = self.at(column);
        let touches = (new.bottom <= first.top) & (first.bottom <= new.top);
        if first.is_none() | (touches & ((first.next == 0) | (new.top <= first.top))) {
            first.absorb(&new);
            Ok(())
        } else {
            self.insert(column, new)
        }
    }

    fn insert(&mut self, mut index: usize, new: Solid) -> Result<(), Overflow> {
        let limit = self.walked + Limit::ColumnSolids.maximum();
        while self.at(index).top < new.bottom {
            let next = self.at(index).next;
            if next == 0 {
                self.at(index).next = self.allocate(new)?;
                return Ok(());
            }
            index = next.into();
            self.count_step(limit)?;
        }
        let mut span = *self.at(index);
        if new.top < span.bottom {
            // The newcomer takes this slot, so no link from below needs mending.
            *self.at(index) = Solid { next: self.allocate(span)?, ..new };
            return Ok(());
        }
        span.absorb(&new);
        while span.next != 0 && self.at(span.next.into()).bottom <= span.top {
            let (swallowed, first_free) = (span.next, self.occupancy.first_free);
            span.absorb(self.at(swallowed.into()));
            span.next = core::mem::replace(&mut self.at(swallowed.into()).next, first_free);
            self.occupancy.first_free = swallowed;
            self.count_step(limit)?;
        }
        *self.at(index) = span;
        Ok(())
    }

    #[inline]
    fn count_step(&mut self, limit: usize) -> Result<(), Overflow> {
        self.walked += 1;
        if self.walked < limit { Ok(()) } else { Err(Overflow::Limit(Limit::ColumnSolids)) }
    }

    #[inline]
    fn allocate(&mut self, span: Solid) -> Result<u16, Overflow> {
        let mut index = self.occupancy.first_free;
        if index != 0 {
            self.occupancy.first_free = self.at(index.into()).next;
        } else if self.occupancy.used < self.slots.len() {
            index = self.occupancy.used as u16;
            self.occupancy.used += 1;
        } else {
            return Err(Overflow::Slots);
        }
        *self.at(index.into()) = span;
        Ok(index)
    }
}

/// Fits the grid's levels into sixteen bits, though the tile's range isn't known before its last
/// triangle: the first span is put in the middle. Every range within [`Limit::TileHeight`] then
/// fits, whichever span came first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Levels {
    /// The grid's level that height 0 stands for.
    pub(super) zero: i32,
    /// Levels that are within the bounds, and fit. There are none before the first span.
    usable: [i32; 2],
    bounds: [i32; 2],
}

impl Levels {
    pub(super) fn new(bounds: [i32; 2]) -> Self {
        Self { zero: 0, usable: [i32::MAX, i32::MIN], bounds }
    }

    /// The heights of a span's ends, unless it is outside the bounds.
    #[inline(always)]
    pub(super) fn fit(&mut self, bottom: i32, top: i32) -> Result<Option<[u16; 2]>, Overflow> {
        if (self.usable[0] <= bottom) & (top <= self.usable[1]) {
            Ok(Some([(bottom - self.zero) as u16, (top - self.zero) as u16]))
        } else {
            self.cut_to_fit(bottom, top)
        }
    }

    #[cold]
    fn cut_to_fit(&mut self, bottom: i32, top: i32) -> Result<Option<[u16; 2]>, Overflow> {
        let (bottom, top) = (bottom.max(self.bounds[0]), top.min(self.bounds[1]));
        if bottom > top {
            return Ok(None);
        }
        if self.usable[0] > self.usable[1] {
            self.zero = bottom - 0x7fff;
            self.usable =
                [self.bounds[0].max(self.zero + 1), self.bounds[1].min(self.zero + 0xfffe)];
        }
        if bottom < self.usable[0] || top > self.usable[1] {
            return Err(Overflow::Limit(Limit::TileHeight));
        }
        Ok(Some([(bottom - self.zero) as u16, (top - self.zero) as u16]))
    }
}
