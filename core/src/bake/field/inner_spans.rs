//! A cursor over the open spans inside a tile, which skips those in its border.

use core::ops::Range;

use crate::bake::{
    context::{TileWindow, WorkMeter},
    raster::Columns,
};

/// The position of a scan over the spans inside the tile.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InnerSpans {
    /// The current row, counted from the first row inside the border.
    pub(crate) row: usize,
    /// The index of the next span.
    pub(crate) next: usize,
}

impl InnerSpans {
    /// The next run of spans, all in `self.row`, or `None` after the last row. A run may be empty.
    #[inline]
    pub(crate) fn next_run(
        &mut self,
        window: &TileWindow,
        columns: Columns<'_>,
        meter: &mut WorkMeter,
    ) -> Option<Range<usize>> {
        for attempt in 0..2 {
            self.row += attempt;
            let row = self.row + window.border;
            if row >= window.depth - window.border {
                return None;
            }
            let Range { start, end } = columns.row(row).spans(window.inner(0, 0));
            self.next = self.next.max(start);
            if self.next < end || attempt == 1 {
                return Some(meter.take_quick_batch(&mut self.next, end));
            }
        }
        None
    }
}
