//! Columns of solid spans: what the rasteriser writes and the filter reads.
//!
//! Each column is a list sorted by height, whose first span sits in the column's own slot. Spans
//! that touch are merged. A merged span remembers its highest *walkable* top beside its top, and
//! whether that is near enough is decided only after the last triangle. So merging commutes, and
//! the order of triangles leaves no trace.

use bytemuck::{Pod, Zeroable};
use wide::i32x4;

use super::{pending::Pending, workshop::Meter};
use crate::error::Limit;

/// Heights are levels above [`Levels::zero`], from 1.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Solid {
    pub(super) bottom: u16,
    pub(super) top: u16,
    pub(super) surface: Surface,
    /// The slot of the span above, or else slot 0, which is always empty.
    pub(super) next: u16,
}

/// What a span is like to stand on. As one word, the greater is the one that a merge keeps.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Surface {
    /// Faces of solids that cross the middle of the column here: +1 if up, -1 if down.
    pub(super) winding: i8,
    /// The area of `floor`. Of equally high ones, the highest area.
    pub(super) area: u8,
    /// The highest walkable top within the span, or 0.
    pub(super) floor: u16,
}

impl Surface {
    #[inline(always)]
    pub(super) fn from_bits(bits: u32) -> Self {
        bytemuck::cast(bits)
    }

    /// The bits of four with these floors.
    #[inline(always)]
    pub(super) fn four(floors: i32x4, area: u8) -> i32x4 {
        floors << 16_u32 | i32::from(area) << 8
    }
}

impl Solid {
    /// What an empty column holds.
    pub(super) const NONE: Self = Self {
        bottom: u16::MAX,
        top: 0,
        surface: Surface { winding: 0, area: 0, floor: 0 },
        next: 0,
    };

    #[inline]
    pub(super) fn is_none(&self) -> bool {
        self.top == 0
    }

    #[inline(always)]
    fn absorb(&mut self, other: &Self) {
        let [ours, theirs] = [self.surface, other.surface].map(bytemuck::cast::<Surface, u32>);
        let winding = self.surface.winding.wrapping_add(other.surface.winding);
        self.surface = Surface { winding, ..Surface::from_bits(ours.max(theirs)) };
        self.bottom = self.bottom.min(other.bottom);
        self.top = self.top.max(other.top);
    }
}

/// The slot of a strip's first column.
pub(super) const FIRST_COLUMN: usize = 1;

/// Why a span could not be added.
#[derive(Clone, Copy, Debug)]
pub(super) enum Overflow {
    Slots,
    Limit(Limit),
}

/// Which slots are in use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Occupancy {
    /// Slots before this are the columns' own.
    pub(super) columns_end: usize,
    /// Slots from here on have never been used.
    pub(super) used: usize,
    first_free: u16,
}

impl Occupancy {
    pub(super) fn new(columns: usize) -> Self {
        Self { columns_end: FIRST_COLUMN + columns, used: FIRST_COLUMN + columns, first_free: 0 }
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
}

impl Solids<'_> {
    #[inline(always)]
    fn at(&mut self, index: usize) -> &mut Solid {
        &mut self.slots[self.slots.len().wrapping_sub(index + 1)]
    }

    /// Moves spans from the queue to their columns, until it is empty or the batch is full.
    #[inline(never)]
    pub(super) fn drain(
        &mut self,
        pending: &mut Pending,
        meter: &mut Meter,
    ) -> Result<(), Overflow> {
        let mut own = Solids { slots: &mut *self.slots, occupancy: self.occupancy };
        let mut steps = 0;
        let mut outcome = Ok(());
        meter.charge(pending.len() / 2);
        while let Some((column, span)) = pending.last() {
            // Its column may have been given up since it was queued.
            let added =
                if column < own.occupancy.columns_end { own.add(column, span) } else { Some(0) };
            let Some(walked) = added else {
                outcome = Err(Overflow::Slots);
                break;
            };
            pending.drop_last();
            steps += walked;
            if steps >= Limit::ColumnSolids.maximum() {
                if walked >= Limit::ColumnSolids.maximum() {
                    outcome = Err(Overflow::Limit(Limit::ColumnSolids));
                }
                break;
            }
        }
        meter.charge(steps / 8);
        self.occupancy = own.occupancy;
        outcome
    }

    /// Returns how many spans it passed. If there is no slot for it, nothing changes.
    #[inline(always)]
    fn add(&mut self, mut index: usize, new: Solid) -> Option<usize> {
        let mut walked = 0;
        while self.at(index).top < new.bottom {
            let span = self.at(index);
            if span.next == 0 {
                if span.is_none() {
                    *span = new;
                } else {
                    self.at(index).next = self.allocate(new)?;
                }
                return Some(walked);
            }
            (index, walked) = (span.next.into(), walked + 1);
        }
        let span = self.at(index);
        if new.top < span.bottom {
            // The newcomer takes this slot, so no link from below needs mending.
            let above = *span;
            *self.at(index) = Solid { next: self.allocate(above)?, ..new };
            return Some(walked);
        }
        span.absorb(&new);
        let mut above = span.next;
        while self.at(above.into()).bottom <= new.top {
            let swallowed = self.free(above);
            self.at(index).absorb(&swallowed);
            (self.at(index).next, above, walked) = (swallowed.next, swallowed.next, walked + 1);
        }
        Some(walked)
    }

    /// Gives up the last column and frees its slots, which it counts.
    pub(super) fn drop_last_column(&mut self) -> usize {
        self.occupancy.columns_end -= 1;
        let mut next = self.occupancy.columns_end as u16;
        let mut freed = 0;
        while next != 0 {
            (next, freed) = (self.free(next).next, freed + 1);
        }
        freed
    }

    /// Returns what the slot held.
    #[inline(always)]
    fn free(&mut self, index: u16) -> Solid {
        let span = *self.at(index.into());
        self.at(index.into()).next = core::mem::replace(&mut self.occupancy.first_free, index);
        span
    }

    #[inline]
    fn allocate(&mut self, span: Solid) -> Option<u16> {
        let mut index = self.occupancy.first_free;
        if index != 0 {
            self.occupancy.first_free = self.at(index.into()).next;
        } else if self.occupancy.used < self.slots.len() {
            index = self.occupancy.used as u16;
            self.occupancy.used += 1;
        } else {
            return None;
        }
        *self.at(index.into()) = span;
        Some(index)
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

    /// Whether all levels from `bottom` to `top` are heights once [`Self::zero`] is taken off.
    #[inline(always)]
    pub(super) fn hold(&self, [bottom, top]: [i32; 2]) -> bool {
        (self.usable[0] <= bottom) & (top <= self.usable[1])
    }

    /// The levels of a span's ends, cut to the bounds, unless it is outside them.
    pub(super) fn cut_to_fit(
        &mut self,
        bottom: i32,
        top: i32,
    ) -> Result<Option<[i32; 2]>, Overflow> {
        let bottom = bottom.max(self.bounds[0]);
        let top = top.min(self.bounds[1]);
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
        Ok(Some([bottom, top]))
    }
}
