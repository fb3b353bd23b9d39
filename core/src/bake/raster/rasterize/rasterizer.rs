//! What both rasterisers share: the strip that they write, and their place in a triangle.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::views::SLIVER;
use crate::bake::{
    context::WorkMeter,
    input::BakeConfig,
    raster::{
        height_encoding::HeightEncoding,
        heightfield::{BLOCK_DEPTH, BLOCK_WIDTH, SolidHeightfield},
    },
};

/// The `AxisBounds` of a block's columns, for the sloping triangle that is being rasterised.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::bake::raster) struct SideView {
    pub(super) range: [[f32; BLOCK_WIDTH]; 2],
    pub(super) rise: [f32; BLOCK_WIDTH],
}

/// The block at which a triangle goes on after a pause.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::bake::raster) struct BlockCursor {
    /// The first of the window's two rows that the block is in.
    row: i32,
    across: usize,
}

/// Writes triangles into one strip's heightfield.
pub(in crate::bake::raster) struct Rasterizer<'a> {
    pub(in crate::bake::raster) heightfield: SolidHeightfield<'a>,
    /// One for each block in a row.
    pub(in crate::bake::raster) side_views: &'a mut [SideView],
    pub(in crate::bake::raster) config: &'a BakeConfig,
    pub(in crate::bake::raster) encoding: HeightEncoding,
    pub(in crate::bake::raster) meter: WorkMeter,
    pub(in crate::bake::raster) cursor: BlockCursor,
    /// The grid's cell in the window's first column.
    pub(in crate::bake::raster) first_cell: [i32; 2],
    /// The window's row in which the strip starts.
    pub(in crate::bake::raster) first_row: i32,
    /// The window's cells that may be written, on x and on z.
    pub(in crate::bake::raster) cells: [Range<i32>; 2],
}

impl Rasterizer<'_> {
    /// As `ALMOST_HALF`, for heights in levels.
    #[inline(always)]
    pub(super) fn almost_half_level(&self) -> f32 {
        0.5 - SLIVER * self.encoding.scale.cell_height() as f32
    }

    #[inline(always)]
    pub(super) fn may_go_on(&self) -> bool {
        self.meter.has_room() & !self.heightfield.is_full()
    }

    /// Whether the triangle is at its start, and so has no side views yet.
    #[inline(always)]
    pub(super) fn is_fresh(&self) -> bool {
        self.cursor == BlockCursor::default()
    }

    /// The first row of the first block that remains of a triangle in these rows.
    #[inline(always)]
    pub(super) fn first_block_row(&self, rows: &Range<i32>) -> i32 {
        (rows.start & -(BLOCK_DEPTH as i32)).max(self.cursor.row)
    }

    /// The blocks that remain under some columns, in the two rows from `row`.
    #[inline(always)]
    pub(super) fn blocks_under(&self, columns: Range<i32>, row: i32) -> Range<usize> {
        let done = if row == self.cursor.row { self.cursor.across } else { 0 };
        (columns.start as usize / BLOCK_WIDTH).max(done)
            ..(columns.end as usize).div_ceil(BLOCK_WIDTH)
    }

    /// The index in the strip of the first block in the two rows from `row`.
    #[inline(always)]
    pub(super) fn first_block(&self, row: i32) -> usize {
        (row - self.first_row) as usize / BLOCK_DEPTH * self.side_views.len()
    }

    /// Charges for writing to a block, and returns whether the next may follow.
    #[inline(always)]
    pub(super) fn finish_block(&mut self, block: usize, extra_work: usize) -> bool {
        self.meter.charge(1 + usize::from(self.heightfield.blocks[block].len / 4) + extra_work);
        self.may_go_on()
    }

    /// Charges for a row of blocks, and returns whether the next may follow.
    #[inline(always)]
    pub(super) fn finish_rows(&mut self) -> bool {
        self.meter.charge(1);
        self.meter.has_room()
    }

    /// Notes where the triangle goes on, and returns that it isn't finished.
    #[inline(always)]
    pub(super) fn pause(&mut self, row: i32, across: usize) -> bool {
        self.cursor = BlockCursor { row, across };
        false
    }
}
