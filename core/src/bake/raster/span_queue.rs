//! A queue of solid spans between the rasteriser and the heightfield.
//!
//! The rasteriser always writes four spans and counts only the valid ones, so it never branches on
//! a row's length. The spans then go into their columns in one tight loop.

use wide::i32x4;

use super::{
    heightfield::{RasterOverflow, SolidHeightfield, SolidSpan},
    surface::SpanSurface,
};
use crate::{bake::context::WorkMeter, error::Limit};

/// The queue is flushed once it holds this many spans.
const FLUSH_LEN: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct SpanQueue {
    columns: [i32; FLUSH_LEN + 4],
    /// Each span's bottom in the low sixteen bits, and its top in the high sixteen.
    heights: [i32; FLUSH_LEN + 4],
    surfaces: [i32; FLUSH_LEN + 4],
    len: usize,
}

impl SpanQueue {
    pub(super) const EMPTY: Self = Self {
        columns: [0; FLUSH_LEN + 4],
        heights: [0; FLUSH_LEN + 4],
        surfaces: [0; FLUSH_LEN + 4],
        len: 0,
    };

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.len >= FLUSH_LEN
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
        debug_assert!(!self.is_full() && count <= 4);
        let index = self.len % FLUSH_LEN;
        self.columns[index..index + 4].copy_from_slice(columns.as_array());
        self.heights[index..index + 4].copy_from_slice((bottoms | tops << 16_u32).as_array());
        self.surfaces[index..index + 4].copy_from_slice(surfaces.as_array());
        self.len += count;
    }

    /// Moves spans from the queue to their columns, until it is empty or the batch is full.
    #[inline(never)]
    pub(super) fn flush(
        &mut self,
        heightfield: &mut SolidHeightfield<'_>,
        meter: &mut WorkMeter,
    ) -> Result<(), RasterOverflow> {
        let mut local =
            SolidHeightfield { slots: &mut *heightfield.slots, slot_usage: heightfield.slot_usage };
        let mut total_visited = 0;
        let mut outcome = Ok(());
        meter.charge(self.len() / 2);
        while let Some((column, span)) = self.last() {
            // The strip may have shed this span's column since the span was queued.
            let added = if column < local.slot_usage.columns_end {
                local.add_span(column, span)
            } else {
                Some(0)
            };
            let Some(visited) = added else {
                outcome = Err(RasterOverflow::Slots);
                break;
            };
            self.drop_last();
            total_visited += visited;
            if total_visited >= Limit::ColumnSolids.maximum() {
                if visited >= Limit::ColumnSolids.maximum() {
                    outcome = Err(RasterOverflow::Limit(Limit::ColumnSolids));
                }
                break;
            }
        }
        meter.charge(total_visited / 8);
        heightfield.slot_usage = local.slot_usage;
        outcome
    }

    /// The last span in the queue, and its column's slot.
    #[inline(always)]
    fn last(&self) -> Option<(usize, SolidSpan)> {
        let index = self.len.wrapping_sub(1);
        let heights = *self.heights.get(index)?;
        let surface = SpanSurface(self.surfaces[index] as u32);
        Some((
            self.columns[index] as usize,
            SolidSpan { bottom: heights as u16, top: (heights >> 16) as u16, surface, next: 0 },
        ))
    }

    #[inline(always)]
    fn drop_last(&mut self) {
        self.len -= 1;
    }
}
