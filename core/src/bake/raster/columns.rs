//! Which open spans are in which column. Spans are stored column by column, row by row.

use core::ops::Range;

use super::heightfield::BLOCK_WIDTH;
use crate::{bake::context::BakeContext, error::Result, memory::Extent};

/// The words before a row's offsets, which hold the index of its first span.
const HEADER_WORDS: usize = 2;

/// For each row, a header and then the offset from its first span to each column's start and to the
/// row's end. Rows are padded to whole blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ColumnTable {
    pub(crate) words: Extent<u16>,
    stride: u32,
}

impl ColumnTable {
    pub(super) fn new(context: &mut BakeContext<'_>) -> Result<Self> {
        let table = Self::at_start(context.window.width, context.window.depth);
        Ok(Self { words: context.arena.take(table.words.len())?, ..table })
    }

    /// A table for a window, at the start of a buffer.
    pub(crate) fn at_start(width: usize, depth: usize) -> Self {
        let stride = HEADER_WORDS + width.next_multiple_of(BLOCK_WIDTH) + 1;
        Self { words: Extent::new(0, stride * depth), stride: stride as u32 }
    }

    /// `words` is the slice of [`Self::words`].
    #[inline(always)]
    pub(crate) fn view(self, words: &[u16]) -> Columns<'_> {
        Columns { words, stride: self.stride as usize }
    }

    /// Sets a row's first span, and returns the offsets to the ends of its columns to be filled in.
    pub(crate) fn write_row(self, words: &mut [u16], z: usize, first: usize) -> &mut [u16] {
        let row = &mut words[z * self.stride as usize..][..self.stride as usize];
        row[..=HEADER_WORDS].copy_from_slice(&[first as u16, (first >> 16) as u16, 0]);
        &mut row[HEADER_WORDS + 1..]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    words: &'a [u16],
    stride: usize,
}

impl<'a> Columns<'a> {
    #[inline(always)]
    pub(crate) fn row(self, z: usize) -> ColumnRow<'a> {
        let (header, offsets) = self.words[z * self.stride..][..self.stride].split_at(HEADER_WORDS);
        ColumnRow { first: usize::from(header[0]) | usize::from(header[1]) << 16, offsets }
    }

    /// The indices of a column's spans.
    #[inline(always)]
    pub(crate) fn spans(self, x: usize, z: usize) -> Range<usize> {
        self.row(z).column(x)
    }

    /// [`ColumnRow::start`] for the five columns from `x`. Those past the row are empty.
    #[inline(always)]
    pub(crate) fn four_columns(self, x: usize, z: usize) -> impl Fn(usize) -> usize {
        let ColumnRow { first, offsets } = self.row(z);
        let last = offsets.len() - 1;
        move |column| first + usize::from(offsets[last.min(x + column)])
    }
}

/// One row's columns.
#[derive(Clone, Copy)]
pub(crate) struct ColumnRow<'a> {
    first: usize,
    offsets: &'a [u16],
}

impl ColumnRow<'_> {
    /// The index at which a column's spans start, and the last column's end.
    #[inline(always)]
    pub(crate) fn start(self, x: usize) -> usize {
        self.first + usize::from(self.offsets[x])
    }

    #[inline(always)]
    pub(crate) fn column(self, x: usize) -> Range<usize> {
        self.spans(x..x + 1)
    }

    /// [`Self::column`] for each of a range.
    #[inline(always)]
    pub(crate) fn columns(self, xs: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let start = move |offset: u16| self.first + usize::from(offset);
        self.offsets[xs.start..=xs.end].windows(2).map(move |ends| start(ends[0])..start(ends[1]))
    }

    /// The indices of the spans in a range of columns.
    #[inline(always)]
    pub(crate) fn spans(self, xs: Range<usize>) -> Range<usize> {
        self.start(xs.start)..self.start(xs.end)
    }

    #[inline(always)]
    pub(crate) fn all(self) -> Range<usize> {
        self.first..self.start(self.offsets.len() - 1)
    }

    /// The column of one of the row's spans.
    #[inline]
    pub(crate) fn x_of(self, span: usize) -> usize {
        self.offsets.partition_point(|&offset| self.first + usize::from(offset) <= span) - 1
    }
}
