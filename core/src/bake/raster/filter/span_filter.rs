//! What both filters read, and where they write.

use crate::bake::raster::{height_scale::HeightScale, heightfield::Strip, open_span::FilteredSpan};

/// Applies the filters to the columns of one strip.
pub(in crate::bake::raster) struct SpanFilter<'a> {
    pub(in crate::bake::raster) strip: Strip<'a>,
    pub(crate) scale: HeightScale,
    /// The window's width and depth.
    pub(crate) size: [usize; 2],
    /// Whether any triangle was marked solid.
    pub(crate) has_closed_solids: bool,
}

/// Where a row's open spans go.
pub(in crate::bake::raster) struct RowOutput<'a> {
    /// The free space from the row's first span on, of which `len` is used.
    pub(crate) spans: &'a mut [FilteredSpan],
    pub(crate) len: usize,
    /// The value of `len` after each column.
    pub(crate) ends: &'a mut [u16],
}

impl SpanFilter<'_> {
    /// Whether a column is in the window's outermost ring, or beyond it.
    #[inline(always)]
    pub(super) fn is_on_rim(&self, axis: usize, at: usize) -> bool {
        at == 0 || at + 1 >= self.size[axis]
    }
}
