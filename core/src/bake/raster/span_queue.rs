//! Spans on their way from the rasteriser to their columns.
//!
//! The rasteriser writes four at a time and counts those that are real, so no branch of its depends
//! on a row's length. They then go into their columns in one tight loop.

use wide::i32x4;

use super::solids::{Solid, Surface};

/// The queue is emptied once it holds this many.
const ENOUGH: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Pending {
    columns: [i32; ENOUGH + 4],
    /// The bottom, and above it the top.
    heights: [i32; ENOUGH + 4],
    surfaces: [i32; ENOUGH + 4],
    len: usize,
}

impl Pending {
    pub(super) const EMPTY: Self = Self {
        columns: [0; ENOUGH + 4],
        heights: [0; ENOUGH + 4],
        surfaces: [0; ENOUGH + 4],
        len: 0,
    };

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.len >= ENOUGH
    }

    /// Adds the first `count` of four spans. The queue must not be full.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        count: usize,
        columns: i32x4,
        [bottoms, tops]: [i32x4; 2],
        surfaces: i32x4,
    ) {
        let at = self.len % ENOUGH;
        self.columns[at..at + 4].copy_from_slice(columns.as_array());
        self.heights[at..at + 4].copy_from_slice((bottoms | tops << 16_u32).as_array());
        self.surfaces[at..at + 4].copy_from_slice(surfaces.as_array());
        self.len += count;
    }

    /// The last span, and its column.
    #[inline(always)]
    pub(super) fn last(&self) -> Option<(usize, Solid)> {
        let at = self.len.wrapping_sub(1);
        let heights = *self.heights.get(at)?;
        let surface = Surface::from_bits(self.surfaces[at] as u32);
        Some((
            self.columns[at] as usize,
            Solid { bottom: heights as u16, top: (heights >> 16) as u16, surface, next: 0 },
        ))
    }

    #[inline(always)]
    pub(super) fn drop_last(&mut self) {
        self.len -= 1;
    }
}
