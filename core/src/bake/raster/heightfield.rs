//! The heightfield: columns of solid spans, which the rasteriser writes and the filters read.
//!
//! Columns are grouped in *blocks* of eight by two. A block is a list of *layers*, and a layer has
//! room for one span in each column, so that one instruction works on a row of eight.
//!
//! A new span merges into the first one of its column that it touches, or else takes the first
//! free place. So a column is unsorted, and its spans may overlap, until `settle` has run. Merging
//! takes a maximum of each field, so the result doesn't depend on the order of triangles.

use bytemuck::{Pod, Zeroable};
use wide::i16x8;

use super::solid_span::{SolidRow, SolidSpan, StoredRow};

pub(super) const BLOCK_WIDTH: usize = 8;
pub(super) const BLOCK_DEPTH: usize = 2;

/// The index of a layer, counted from 1.
pub(super) type LayerId = u16;

pub(super) const NO_LAYER: LayerId = 0;

/// One span for each of a block's columns.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Layer {
    pub(super) rows: [StoredRow; BLOCK_DEPTH],
    pub(super) next: LayerId,
    padding: u16,
}

/// A block's list of layers.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub(super) first: LayerId,
    pub(super) len: u16,
}

/// Which of a strip's layers are in use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LayerUsage {
    /// Layers after this many have never been used.
    pub(super) high_water: usize,
    /// The layers that are in blocks.
    pub(super) live: usize,
    /// The most layers in any block.
    pub(super) deepest: u16,
    first_free: LayerId,
}

/// Layers count from the end of the slice, so that they grow down from the back of the scratch
/// while open spans grow up from its front. [`NO_LAYER`] is then just out of range.
#[inline(always)]
pub(super) fn layer(layers: &[Layer], id: LayerId) -> Option<&Layer> {
    layers.get(layers.len().wrapping_sub(id.into()))
}

#[inline(always)]
pub(super) fn layer_mut(layers: &mut [Layer], id: LayerId) -> Option<&mut Layer> {
    layers.get_mut(layers.len().wrapping_sub(id.into()))
}

/// The solid spans of one strip of rows, like Recast's `rcHeightfield`.
pub(super) struct SolidHeightfield<'a> {
    pub(super) blocks: &'a mut [Block],
    pub(super) layers: &'a mut [Layer],
    pub(super) usage: LayerUsage,
}

impl SolidHeightfield<'_> {
    /// Whether no layer is free. Adding to a block takes at most one, so it can't fail until then.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.usage.live == self.layers.len()
    }

    /// Adds spans to those of a block's columns that are `pending`. `merge` merges the fields that these spans have, under a mask.
    #[inline(always)]
    pub(super) fn add_rows(
        &mut self,
        block: usize,
        new: &[SolidRow; BLOCK_DEPTH],
        mut pending: [i16x8; BLOCK_DEPTH],
        merge: impl Fn(&mut StoredRow, &SolidRow, i16x8),
    ) {
        let mut last = NO_LAYER;
        let mut id = self.blocks[block].first;
        while let Some(layer) = layer_mut(self.layers, id) {
            let is_apart = |row: usize| layer.rows[row].load().is_apart_from(&new[row]);
            let taken = [pending[0] & !is_apart(0), pending[1] & !is_apart(1)];
            // Passing a layer of another storey costs a quarter of a merge.
            if (taken[0] | taken[1]).any() {
                merge(&mut layer.rows[0], &new[0], taken[0]);
                merge(&mut layer.rows[1], &new[1], taken[1]);
                pending = [pending[0] ^ taken[0], pending[1] ^ taken[1]];
                if (pending[0] | pending[1]).none() {
                    return;
                }
            }
            last = core::mem::replace(&mut id, layer.next);
        }
        if (pending[0] | pending[1]).any() {
            let rows = [StoredRow::only(&new[0], pending[0]), StoredRow::only(&new[1], pending[1])];
            self.push_layer(block, last, rows);
        }
    }

    /// The plain twin of [`Self::add_rows`], for the column at `x` in a block's `row`.
    #[inline]
    pub(super) fn add_span(&mut self, block: usize, [x, row]: [usize; 2], new: SolidSpan) {
        let mut last = NO_LAYER;
        let mut id = self.blocks[block].first;
        loop {
            let Some(layer) = layer_mut(self.layers, id) else {
                id = self.push_layer(block, last, [StoredRow::EMPTY; BLOCK_DEPTH]);
                continue;
            };
            let spans = &mut layer.rows[row % BLOCK_DEPTH];
            let old = spans.get(x);
            if !old.is_apart_from(&new) {
                spans.set(x, old.merged(&new));
                return;
            }
            last = core::mem::replace(&mut id, layer.next);
        }
    }

    /// Appends a layer to a block, after its `last`.
    #[inline(always)]
    fn push_layer(
        &mut self,
        block: usize,
        last: LayerId,
        rows: [StoredRow; BLOCK_DEPTH],
    ) -> LayerId {
        debug_assert!(!self.is_full());
        let usage = &mut self.usage;
        let mut id = usage.first_free;
        if let Some(freed) = layer(self.layers, id) {
            usage.first_free = freed.next;
        } else {
            usage.high_water += 1;
            id = usage.high_water as LayerId;
        }
        usage.live += 1;
        let index = self.layers.len() - usize::from(id);
        self.layers[index] = Layer { rows, next: NO_LAYER, padding: 0 };

        let block = &mut self.blocks[block];
        block.len += 1;
        usage.deepest = usage.deepest.max(block.len);
        *layer_mut(self.layers, last).map_or(&mut block.first, |last| &mut last.next) = id;
        id
    }

    /// Empties a block, and returns how many layers that freed.
    pub(super) fn free_block(&mut self, block: usize) -> usize {
        let Block { mut first, len } = core::mem::replace(&mut self.blocks[block], Block::zeroed());
        while let Some(layer) = layer_mut(self.layers, first) {
            let next = core::mem::replace(&mut layer.next, self.usage.first_free);
            self.usage.first_free = core::mem::replace(&mut first, next);
        }
        self.usage.live -= usize::from(len);
        len.into()
    }
}

/// One row of a block: its spans in each layer, from the first.
#[derive(Clone, Copy)]
pub(super) struct BlockRow<'a> {
    pub(super) layers: &'a [Layer],
    pub(super) next: LayerId,
    pub(super) row: usize,
}

impl<'a> Iterator for BlockRow<'a> {
    type Item = &'a StoredRow;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a StoredRow> {
        let layer = layer(self.layers, self.next)?;
        self.next = layer.next;
        Some(&layer.rows[self.row % BLOCK_DEPTH])
    }
}

/// A finished strip, addressed by the window's rows.
#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    pub(super) blocks: &'a [Block],
    pub(super) layers: &'a [Layer],
    /// The blocks in a row of blocks.
    pub(super) stride: usize,
    pub(super) first_row: usize,
}

impl<'a> Strip<'a> {
    /// The block that is `across` blocks along the window's row `z`. It is empty past either end.
    #[inline(always)]
    pub(super) fn block(&self, across: usize, z: usize) -> Block {
        if across >= self.stride {
            return Block::zeroed();
        }
        self.blocks[(z - self.first_row) / BLOCK_DEPTH * self.stride + across]
    }

    #[inline(always)]
    pub(super) fn row_of(&self, block: Block, z: usize) -> BlockRow<'a> {
        BlockRow { layers: self.layers, next: block.first, row: z }
    }

    /// A column's spans, and then empty ones for ever.
    #[inline(always)]
    pub(super) fn column(&self, x: usize, z: usize) -> ColumnCursor<'a> {
        let mut column = ColumnCursor {
            rest: self.row_of(self.block(x / BLOCK_WIDTH, z), z),
            x,
            span: SolidSpan::EMPTY,
        };
        column.advance();
        column
    }
}

/// A position among one column's spans.
#[derive(Clone, Copy)]
pub(super) struct ColumnCursor<'a> {
    rest: BlockRow<'a>,
    x: usize,
    pub(super) span: SolidSpan,
}

impl ColumnCursor<'_> {
    /// Moves to the next span, and returns the one that it was at.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> SolidSpan {
        let next = self.rest.next().map_or(SolidSpan::EMPTY, |row| row.get(self.x));
        core::mem::replace(&mut self.span, next)
    }
}
