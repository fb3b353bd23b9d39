//! Probes: cells where the heightfield is too coarse, and the triangles are read again.
//!
//! A probe is filed under a column, and looks at that column's cell or at one that touches it. An
//! index holds those cells and the probes' heights in blocks of eight, so that a box is tested
//! against eight probes at once.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use wide::i16x8;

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
    /// The values just outside the box, on x, y and z.
    below: [i16; 3],
    above: [i16; 3],
    rows: Range<usize>,
    is_narrow: bool,
    /// The probes that remain in the rows that have been taken.
    probes: Range<usize>,
}

impl ProbeSearch {
    /// For the cells that a box touches, and the heights within it.
    #[inline(always)]
    pub(super) fn touching(Aabb { min, max }: &Aabb, window: &TileWindow) -> Self {
        const MARGIN: f32 = 1.0 / 128.0;
        let [x, y, z, _] = lanes::floor(to_f32x4(*min) - MARGIN).to_array();
        let [last_x, last_y, last_z, _] = lanes::floor(to_f32x4(*max) + MARGIN).to_array();
        Self::within([x, y, z], [last_x, last_y, last_z], window)
    }

    /// For the cells and heights from `first` to `last` inclusive.
    #[inline(always)]
    pub(super) fn within(first: [i32; 3], last: [i32; 3], window: &TileWindow) -> Self {
        let narrow = |value: i32| value.clamp(-1, i16::MAX.into()) as i16;
        let row = |z: i32| z.clamp(0, window.depth as i32) as usize;
        Self {
            below: [narrow(first[0] - 1), narrow(first[1] - 1), narrow(first[2] - 1)],
            above: [narrow(last[0] + 1), narrow(last[1] + 1), narrow(last[2] + 1)],
            rows: row(first[2] - 1)..row(last[2] + 2),
            is_narrow: window.width <= NARROW_WINDOW,
            probes: 0..0,
        }
    }

    /// Calls `visit` with the index of each probe that is found, until the batch is full. Returns
    /// whether the search is finished.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        index: ProbeIndex<'_>,
        meter: &mut WorkMeter,
        mut visit: impl FnMut(usize, &mut WorkMeter),
    ) -> bool {
        let splat = |[x, y, z]: [i16; 3]| [i16x8::splat(x), i16x8::splat(y), i16x8::splat(z)];
        let corners = [splat(self.below), splat(self.above)];
        while !self.probes.is_empty() || !self.rows.is_empty() {
            if !meter.has_room() {
                return false;
            }
            if self.probes.is_empty() {
                self.take_rows(index);
            }
            let Range { start, end } = self.probes;
            let end = end.min(start / 8 * 8 + 128);
            self.probes.start = end;
            meter.charge(2 + (end - start) / 8);
            let mut first = start / 8 * 8;
            for block in &index.blocks[start / 8..end.div_ceil(8)] {
                for probe in LaneIndices(probes_between(block, &corners)).map(|lane| first + lane) {
                    if probe >= start && probe < end {
                        visit(probe, meter);
                        if !meter.has_room() {
                            self.probes.start = probe + 1;
                            return false;
                        }
                    }
                }
                first += 8;
            }
        }
        true
    }

    #[inline(always)]
    fn take_rows(&mut self, index: ProbeIndex<'_>) {
        let first = self.rows.start;
        self.rows.start = if self.is_narrow { self.rows.end } else { first + 1 };
        self.probes = index.rows[first] as usize..index.rows[self.rows.start] as usize;
        if !self.is_narrow {
            self.narrow_to_columns(index);
        }
    }

    /// Drops a row's whole blocks that are to either side of the box. Probes look up to a cell away
    /// from their columns, so their x is sorted only to within two.
    fn narrow_to_columns(&mut self, index: ProbeIndex<'_>) {
        let Range { start, end } = self.probes;
        let first = start.div_ceil(8).min(end / 8);
        let whole = &index.blocks[first..end / 8];
        let before = whole.partition_point(|block| block.0[0][7] + 2 <= self.below[0]);
        let within = whole.partition_point(|block| block.0[0][0] - 2 < self.above[0]);
        if before > 0 {
            self.probes.start = 8 * (first + before);
        }
        if within < whole.len() {
            self.probes.end = (8 * (first + within)).max(self.probes.start);
        }
    }
}

/// A bit for each of a block's probes that is strictly between two corners.
#[inline(always)]
fn probes_between(ProbeBlock(axes): &ProbeBlock, [below, above]: &[[i16x8; 3]; 2]) -> u32 {
    let is_between = |axis: usize| {
        let lanes = i16x8::from_array(axes[axis]);
        lanes.simd_gt(below[axis]) & lanes.simd_lt(above[axis])
    };
    (is_between(0) & is_between(1) & is_between(2)).to_bitmask()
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
            let mut blocks = std::vec![ProbeBlock::zeroed(); probes.len().div_ceil(8)];
            for (index, probe) in probes.iter().enumerate() {
                (0..3).for_each(|axis| blocks[index / 8].0[axis][index % 8] = probe[axis] as i16);
            }

            let first = [rng.i32(-5..width as i32), rng.i32(-2..9), rng.i32(-2..9)];
            let last = first.map(|first| first + rng.i32(0..30));
            let mut search = ProbeSearch::within(first, last, &window);
            let mut found = Vec::new();
            let index = ProbeIndex { rows: &rows, blocks: &blocks };
            while !search.advance(index, &mut WorkMeter::default(), |probe, meter| {
                found.push(probe);
                meter.charge(100);
            }) {}
            let is_inside = |&probe: &usize| {
                (0..3).all(|axis| (first[axis]..=last[axis]).contains(&probes[probe][axis]))
            };
            assert_eq!(found, (0..probes.len()).filter(is_inside).collect::<Vec<_>>());
        }
    }
}
