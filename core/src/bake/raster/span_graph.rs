//! Follows, makes and cuts the connections between open spans.

use core::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use super::open_span::OpenSpan;
use crate::{math::batch::HAS_SIMD, tile::Side};

/// A span's offsets by [`Side`], in a tile that is too wide or too crowded for its spans to hold
/// them.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct FarOffsets([u16; 4]);

/// A tile's spans, with their connections.
#[derive(Clone, Copy)]
pub(crate) struct SpanGraph<'a> {
    pub(crate) spans: &'a [OpenSpan],
    pub(crate) far: &'a [FarOffsets],
}

impl SpanGraph<'_> {
    /// The index of a span's neighbour on one side, or else the span's own.
    #[inline(always)]
    pub(crate) fn toward(&self, index: usize, side: Side) -> usize {
        let offset = if self.far.is_empty() {
            self.spans[index].offset(side)
        } else {
            self.far[index].0[side as usize].into()
        };
        if matches!(side, Side::West | Side::South) { index - offset } else { index + offset }
    }

    /// [`Self::toward`] each [`Side`].
    #[inline(always)]
    pub(crate) fn neighbors(&self, index: usize) -> [usize; 4] {
        let toward = |side: Side| self.toward(index, side);
        [toward(Side::West), toward(Side::North), toward(Side::East), toward(Side::South)]
    }

    #[inline(always)]
    pub(crate) fn neighbor(&self, index: usize, side: Side) -> Option<usize> {
        Some(self.toward(index, side)).filter(|&neighbor| neighbor != index)
    }

    /// Whether each span is its neighbours' neighbour. For assertions.
    pub(crate) fn is_mutual(&self) -> bool {
        (0..self.spans.len()).all(|index| {
            Side::ALL.into_iter().all(|side| {
                self.neighbor(index, side)
                    .is_none_or(|other| self.neighbor(other, side.turned(2)) == Some(index))
            })
        })
    }
}

impl Index<usize> for SpanGraph<'_> {
    type Output = OpenSpan;

    #[inline(always)]
    fn index(&self, index: usize) -> &OpenSpan {
        &self.spans[index]
    }
}

/// A [`SpanGraph`] that can be changed.
pub(crate) struct SpanGraphMut<'a> {
    pub(crate) spans: &'a mut [OpenSpan],
    pub(crate) far: &'a mut [FarOffsets],
}

impl SpanGraphMut<'_> {
    #[inline(always)]
    pub(crate) fn view(&self) -> SpanGraph<'_> {
        SpanGraph { spans: self.spans, far: self.far }
    }

    /// Runs `work`, which is compiled once more for tiles with no [`FarOffsets`]. That takes their
    /// test out of a hot loop.
    #[inline(always)]
    pub(crate) fn specialized<T>(&mut self, work: impl FnOnce(&mut SpanGraphMut<'_>) -> T) -> T {
        if HAS_SIMD && self.far.is_empty() {
            work(&mut SpanGraphMut { spans: self.spans, far: &mut [] })
        } else {
            work(self)
        }
    }

    /// Whether a connection on this side can be as long as `offset`.
    #[inline(always)]
    pub(crate) fn can_reach(&self, offset: usize, side: Side) -> bool {
        offset <= if self.far.is_empty() { OpenSpan::max_offset(side) } else { u16::MAX.into() }
    }

    /// Connects two spans. The second is on that `side` of the first.
    #[inline(always)]
    pub(crate) fn connect(&mut self, [first, second]: [usize; 2], side: Side) {
        let is_backwards = matches!(side, Side::West | Side::South);
        let offset = if is_backwards { first - second } else { second - first };
        self.set_offset(first, side, offset);
        self.set_offset(second, side.turned(2), offset);
    }

    /// Cuts a span's connection on one side, if it has one.
    #[inline(always)]
    pub(crate) fn disconnect_side(&mut self, index: usize, side: Side) {
        if let Some(neighbor) = self.view().neighbor(index, side) {
            self.set_offset(index, side, 0);
            self.set_offset(neighbor, side.turned(2), 0);
        }
    }

    /// Cuts all of a span's connections.
    pub(crate) fn disconnect(&mut self, index: usize) {
        Side::ALL.into_iter().for_each(|side| self.disconnect_side(index, side));
    }

    #[inline(always)]
    fn set_offset(&mut self, index: usize, side: Side, offset: usize) {
        if self.far.is_empty() {
            self.spans[index].set_offset(side, offset);
        } else {
            self.spans[index].set_offset(side, offset.min(1));
            self.far[index].0[side as usize] = offset as u16;
        }
    }
}

impl Index<usize> for SpanGraphMut<'_> {
    type Output = OpenSpan;

    #[inline(always)]
    fn index(&self, index: usize) -> &OpenSpan {
        &self.spans[index]
    }
}

impl IndexMut<usize> for SpanGraphMut<'_> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut OpenSpan {
        &mut self.spans[index]
    }
}
