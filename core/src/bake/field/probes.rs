//! Probes: cells where the heightfield is too coarse, and the triangles are read again.
//!
//! A probe is filed under a column, and looks at that column's cell or at one that touches it. An
//! index holds those cells and the probes' heights in blocks of eight, so that a box is tested
//! against eight probes at once.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use wide::{f32x4, i16x8};

use crate::{
    bake::context::{BakeContext, TileWindow, WorkMeter},
    error::Result,
    math::{
        Aabb,
        lanes::{self, LaneIndices, to_f32x4},
    },
    memory::{Extent, SplitBorrow},
};

/// In a window up to this wide, it is quicker to test whole rows than to search each for a range.
const NARROW_WINDOW: usize = 128;

/// The most blocks that are passed over between two looks at the meter.
const MAX_RUN: usize = 256;

pub(super) trait Probe: Pod {
    /// The cell that the probe looks at, given the row that it is filed under.
    fn cell(&self, row: usize) -> [i32; 2];

    /// The height of the ground that the probe measures from.
    fn ground(&self) -> i32;
}

/// The x, the height and the z of eight probes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ProbeBlock([[i16; 8]; 3]);

impl ProbeBlock {
    const UNUSED: Self = Self([[i16::MIN; 8]; 3]);
}

/// Where a tile's probes lie in the scratch. They are sorted by row, and then by column.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProbeTable<T> {
    /// The index of each row's first probe, followed by the total number of probes.
    pub(super) rows: Extent<u32>,
    pub(super) probes: Extent<T>,
    pub(super) blocks: Extent<ProbeBlock>,
    /// The lowest and highest ground of the probes in the blocks.
    pub(super) grounds: [i32; 2],
    /// How many probes are in the blocks.
    indexed: usize,
}

impl<T: Probe> ProbeTable<T> {
    /// An empty table, whose probes can grow at the front of the scratch.
    pub(super) fn new(context: &mut BakeContext<'_>) -> Result<Self> {
        let rows = context.arena.take(context.window.depth + 1)?;
        rows.slice_mut(context.bytes).fill(0);
        context.meter.charge(rows.len() / 16);
        Ok(Self {
            rows,
            probes: context.arena.take(0)?,
            blocks: Extent::default(),
            grounds: [i32::MAX, i32::MIN],
            indexed: 0,
        })
    }

    pub(super) fn is_indexed(&self) -> bool {
        self.indexed == self.probes.len()
    }

    /// Adds one batch of probes to the index. No probe may be added to the table afterwards.
    pub(super) fn index(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        if self.indexed == 0 {
            self.blocks = context.arena.take(self.probes.len().div_ceil(8))?;
        }
        let (rows, probes, blocks) = (self.rows, self.probes, self.blocks).split(context.bytes);
        if self.indexed == 0 {
            // No box holds the lanes that are left over.
            blocks.last_chunk_mut().into_iter().for_each(|last| *last = [ProbeBlock::UNUSED]);
        }
        let mut row = rows.partition_point(|&start| start as usize <= self.indexed) - 1;
        for index in context.meter.take_batch(&mut self.indexed, probes.len()) {
            while rows[row + 1] as usize <= index {
                row += 1;
            }
            let [x, z] = probes[index].cell(row);
            let ground = probes[index].ground();
            self.grounds = [self.grounds[0].min(ground), self.grounds[1].max(ground)];
            for (lanes, value) in blocks[index / 8].0.iter_mut().zip([x, ground, z]) {
                lanes[index % 8] = value as i16;
            }
        }
        Ok(())
    }

    /// The most probes that fit in so many bytes, with their index.
    pub(super) fn capacity_of(bytes: usize) -> usize {
        bytes / (8 * size_of::<T>() + size_of::<ProbeBlock>()) * 8
    }

    /// Frees the table, and whatever was allocated after it at the front.
    pub(super) fn release(mut self, context: &mut BakeContext<'_>) -> Result<()> {
        context.arena.resize(&mut self.rows, 0)
    }
}

/// A table's index, borrowed from the scratch.
#[derive(Clone, Copy)]
pub(super) struct ProbeIndex<'a> {
    pub(super) rows: &'a [u32],
    pub(super) blocks: &'a [ProbeBlock],
}

impl ProbeIndex<'_> {
    /// The cell that a probe looks at.
    #[inline(always)]
    pub(super) fn cell(&self, probe: usize) -> [i32; 2] {
        let [x, _, z] = &self.blocks[probe / 8].0;
        [x[probe % 8].into(), z[probe % 8].into()]
    }
}

/// A search for the probes whose cells and heights are in a box.
#[derive(Clone, Debug)]
pub(super) struct ProbeSearch {
    /// The values just below the box on x, y and z, and from the fifth on those just above it.
    corners: [i16; 8],
    /// The rows that remain, and the first block that may.
    rows: Range<usize>,
    next_block: usize,
    is_narrow: bool,
}

impl ProbeSearch {
    /// For the cells that a box touches, and the heights within it.
    #[inline(always)]
    pub(super) fn touching([min, max]: [f32x4; 2], window: &TileWindow) -> Self {
        const MARGIN: f32 = 1.0 / 128.0;
        // Rounding after taking off a little under a half is a floor.
        const TO_FLOOR: f32 = 0.5 - 1.0 / 512.0;
        let limit = f32x4::splat(65_536.0);
        let round = |values: f32x4| lanes::round(values.fast_max(-limit).fast_min(limit));
        let below = round(min - (MARGIN + TO_FLOOR)) - 1;
        let above = round(max + (MARGIN - TO_FLOOR)) + 1;
        let corners = lanes::narrow(below, above).to_array();
        let row = |z: i32| z.clamp(0, window.depth as i32) as usize;
        Self {
            corners,
            // A probe may look into the row before or after its own.
            rows: row(corners[2].into())..row(i32::from(corners[6]) + 1),
            next_block: 0,
            is_narrow: window.width <= NARROW_WINDOW,
        }
    }

    pub(super) fn touching_box(bounds: &Aabb, window: &TileWindow) -> Self {
        Self::touching([to_f32x4(bounds.min), to_f32x4(bounds.max)], window)
    }

    /// Calls `visit` with the index of each probe that is found, until the batch is full. It
    /// returns the work that it did. Returns whether the search is finished.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        index: ProbeIndex<'_>,
        meter: &mut WorkMeter,
        mut visit: impl FnMut(usize) -> usize,
    ) -> bool {
        let splat = |axis: usize| i16x8::splat(self.corners[axis]);
        let corners = [[splat(0), splat(1), splat(2)], [splat(4), splat(5), splat(6)]];
        while !self.rows.is_empty() {
            let end_row = if self.is_narrow { self.rows.end } else { self.rows.start + 1 };
            let probes = index.rows[self.rows.start] as usize..index.rows[end_row] as usize;
            let mut blocks = probes.start / 8..probes.end.div_ceil(8);
            if !self.is_narrow {
                meter.charge(2);
                blocks = self.narrowed_to_columns(probes, index);
            }
            let first = blocks.start.max(self.next_block).min(blocks.end);
            let end = blocks.end.min(first + MAX_RUN);
            meter.charge((end - first) / 2);
            let mut next = first;
            while let Some((skipped, found)) = first_match(&index.blocks[next..end], &corners) {
                next += skipped + 1;
                for lane in LaneIndices(found) {
                    meter.charge(visit(8 * (next - 1) + lane));
                }
                if !meter.has_room() {
                    self.next_block = next;
                    return false;
                }
            }
            self.next_block = self.next_block.max(end);
            if end == blocks.end {
                self.rows.start = end_row;
            }
            if !self.rows.is_empty() && !meter.has_room() {
                return false;
            }
        }
        true
    }

    /// The blocks of a row's probes, less whole ones that are to either side of the box. Probes
    /// look up to a cell away from their columns, so their x is sorted only to within two.
    #[inline(never)]
    fn narrowed_to_columns(&self, probes: Range<usize>, index: ProbeIndex<'_>) -> Range<usize> {
        let first = probes.start.div_ceil(8).min(probes.end / 8);
        let whole = &index.blocks[first..probes.end / 8];
        let before = whole.partition_point(|block| block.0[0][7] + 2 <= self.corners[0]);
        let within = whole.partition_point(|block| block.0[0][0] - 2 < self.corners[4]);
        let start = if before > 0 { first + before } else { probes.start / 8 };
        start..if within < whole.len() { first + within } else { probes.end.div_ceil(8) }
    }
}

/// A bit for each of a block's probes that is strictly between two corners.
#[inline(always)]
fn probes_between(ProbeBlock(axes): &ProbeBlock, [below, above]: &[[i16x8; 3]; 2]) -> u32 {
    let is_between = |axis: usize| {
        let lanes = i16x8::from_array(axes[axis]);
        lanes.simd_gt(below[axis]) & above[axis].simd_gt(lanes)
    };
    (is_between(0) & is_between(1) & is_between(2)).to_bitmask()
}

/// The first of some blocks that has probes between two corners, and a bit for each of those. Out
/// of line, this loop keeps the corners in registers.
#[inline(never)]
fn first_match(blocks: &[ProbeBlock], corners: &[[i16x8; 3]; 2]) -> Option<(usize, u32)> {
    let matches = blocks.iter().map(|block| probes_between(block, corners));
    matches.enumerate().find(|&(_, found)| found != 0)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::tile::TileCoord;

    #[test]
    fn a_search_finds_just_the_probes_in_its_box_in_any_window() {
        let mut rng = fastrand::Rng::with_seed(3);
        for width in [40, 400].repeat(50) {
            let window = TileWindow {
                coord: TileCoord::default(),
                first_cell: [0; 2],
                width,
                depth: 9,
                border: 0,
            };
            let mut rows = std::vec![0, 0];
            let mut probes = Vec::new();
            for z in 1..8 {
                for x in 1..width as i32 - 1 {
                    for _ in 0..rng.usize(..3) {
                        probes.push([x + rng.i32(-1..2), rng.i32(0..9), z + rng.i32(-1..2)]);
                    }
                }
                rows.push(probes.len() as u32);
            }
            rows.push(probes.len() as u32);
            let mut blocks = std::vec![ProbeBlock::UNUSED; probes.len().div_ceil(8)];
            for (index, probe) in probes.iter().enumerate() {
                (0..3).for_each(|axis| blocks[index / 8].0[axis][index % 8] = probe[axis] as i16);
            }

            let first = [rng.i32(-5..width as i32), rng.i32(-2..9), rng.i32(-2..9)];
            let last = first.map(|first| first + rng.i32(0..30));
            let corners = [first, last].map(|corner| corner.map(|at| at as f32 + 0.5));
            let mut search = ProbeSearch::touching_box(&Aabb::new(corners[0], corners[1]), &window);
            let mut found = Vec::new();
            let index = ProbeIndex { rows: &rows, blocks: &blocks };
            while !search.advance(index, &mut WorkMeter::default(), |probe| {
                found.push(probe);
                100
            }) {}
            let is_inside = |&probe: &usize| {
                (0..3).all(|axis| (first[axis]..=last[axis]).contains(&probes[probe][axis]))
            };
            assert_eq!(found, (0..probes.len()).filter(is_inside).collect::<Vec<_>>());
        }
    }
}
