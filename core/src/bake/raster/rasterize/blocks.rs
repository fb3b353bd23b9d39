//! Rasterises a triangle a block at a time: two rows of eight columns, in sixteen-bit lanes.

use core::ops::Range;

use wide::{f32x4, i16x8};

use super::{
    face::Face,
    rasterizer::{Rasterizer, SideView},
    setup::{TriangleGroup, round_outwards, shape},
    views::{ALMOST_HALF, AxisBounds, Silhouette},
};
use crate::{
    bake::raster::{
        heightfield::{BLOCK_DEPTH, BLOCK_WIDTH},
        solid_span::{NOTHING, SolidRow, StoredRow},
        surface::{Ground, WINDING_MASK},
    },
    error::Result,
    geometry::Triangle,
    math::lanes::{COUNT_TO_EIGHT, COUNT_TO_FOUR, LaneIndices, narrow},
};

/// The bottoms and the tops of a row's eight spans.
type RowHeights = [i16x8; 2];

/// What all of a triangle's spans share.
struct Coverage {
    /// The window's cells under the triangle's box, on x and on z.
    cells: [Range<i32>; 2],
    ground: Option<Ground>,
    face: Option<Face>,
}

/// Rounds levels outwards, to the heights that are stored.
#[derive(Clone, Copy)]
struct HeightRounder {
    almost_half: f32,
    origins: [i32; 2],
}

impl HeightRounder {
    /// The lowest and highest levels in four cells, and in four more.
    #[inline(always)]
    fn round(self, first: [f32x4; 2], second: [f32x4; 2]) -> RowHeights {
        let first = round_outwards(first, self.almost_half);
        let second = round_outwards(second, self.almost_half);
        let end = |at: usize| narrow(first[at] - self.origins[at], second[at] - self.origins[at]);
        [end(0), end(1)]
    }
}

/// The grid's four cells from `first` on.
#[inline(always)]
fn cells_from(first: i32) -> f32x4 {
    COUNT_TO_FOUR + first as f32
}

#[inline(always)]
fn splat_lane(values: &i16x8, lane: usize) -> i16x8 {
    i16x8::splat(values.as_array()[lane % 8])
}

impl Rasterizer<'_> {
    /// Writes one of a group's triangles, until the batch or the strip is full. Returns whether the
    /// triangle is finished.
    #[inline(always)]
    pub(super) fn write_member(
        &mut self,
        group: &TriangleGroup,
        lane: usize,
        triangle: &Triangle,
    ) -> Result<bool> {
        const FLAT_AREA: i32 = shape::WIDE | shape::DEEP;
        const ALONG_X: i32 = shape::WIDE | shape::TALL;
        const ALONG_Z: i32 = shape::DEEP | shape::TALL;
        const SLOPING: i32 = FLAT_AREA | shape::TALL;

        let own = |lanes: &wide::i32x4| lanes.as_array()[lane % 4];
        let shape = own(&group.shapes);
        if shape >= shape::RARE {
            return self.write_plainly(triangle);
        }
        self.meter.charge(1);
        if shape >= shape::OUTSIDE {
            return Ok(true);
        }
        let outline = |axis: usize| group.outlines[axis].map(|at| at.as_array()[lane % 4]);
        let range = |[start, end]: &[wide::i32x4; 2]| own(start)..own(end);
        let coverage = Coverage {
            cells: [range(&group.cells[0]), range(&group.cells[1])],
            ground: Ground::new(own(&group.slopes).try_into().ok(), triangle.area),
            face: if triangle.solid { Face::new(outline(0), outline(1)) } else { None },
        };
        let rounder = HeightRounder {
            almost_half: self.almost_half_level(),
            origins: self.encoding.origins(),
        };
        let [first_x, first_z] = self.first_cell;
        let block_cells = |across: usize| {
            let first = cells_from(first_x + (across * BLOCK_WIDTH) as i32);
            [first, first + 4.0]
        };

        Ok(match shape {
            ALONG_X => {
                let side_view = group.side_view.lane(lane);
                self.write_blocks(
                    &coverage,
                    None,
                    |_| (),
                    #[inline(always)]
                    |(), _, across, _| {
                        let [first, second] = block_cells(across);
                        [rounder.round(side_view.range(first), side_view.range(second)); 2]
                    },
                )
            }
            ALONG_Z => {
                let front_view = group.front_view.lane(lane);
                let four_rows = |z: i32| {
                    let range = front_view.range(cells_from(first_z + z));
                    rounder.round(range, range)
                };
                self.write_blocks(
                    &coverage,
                    None,
                    four_rows,
                    #[inline(always)]
                    |[bottoms, tops], row, _, _| {
                        let heights =
                            |row: usize| [splat_lane(bottoms, row), splat_lane(tops, row)];
                        [heights(row), heights(row + 1)]
                    },
                )
            }
            SLOPING => {
                let plane = group.plane.lane(lane);
                if self.is_fresh() {
                    let side_view = group.side_view.lane(lane);
                    let blocks = self.blocks_under(coverage.cells[0].clone(), 0);
                    self.meter.charge(blocks.len());
                    for across in blocks {
                        let [first, second] = block_cells(across);
                        let halves =
                            [plane.column(&side_view, first), plane.column(&side_view, second)];
                        self.side_views[across] = SideView::of_halves(halves);
                    }
                }
                let front_view = group.front_view.lane(lane);
                let four_rows = |z: i32| plane.row(&front_view, cells_from(first_z + z));
                let top_view = group.top_view.lane(lane);
                self.write_blocks(
                    &coverage,
                    Some(&top_view),
                    four_rows,
                    #[inline(always)]
                    |rows, row, across, views| {
                        let [first, second] = views[across].halves();
                        let heights = |row: AxisBounds<f32x4>| {
                            rounder.round(plane.heights(&first, &row), plane.heights(&second, &row))
                        };
                        [heights(rows.lane(row)), heights(rows.lane(row + 1))]
                    },
                )
            }
            _ => {
                let [bottom, top] = &group.heights;
                let heights = [i16x8::splat(own(bottom) as i16), i16x8::splat(own(top) as i16)];
                let top_view = group.top_view.lane(lane);
                let top_view = (shape == FLAT_AREA).then_some(&top_view);
                self.write_blocks(&coverage, top_view, |_| (), |(), _, _, _| [heights; 2])
            }
        })
    }

    /// Writes the blocks that a triangle covers. With no `top_view`, it covers all of its box.
    ///
    /// `four_rows` finds what the four rows from a z have in common. `heights` takes that, the
    /// block's first row among the four, and its place in the row.
    #[inline(always)]
    fn write_blocks<Rows>(
        &mut self,
        coverage: &Coverage,
        top_view: Option<&Silhouette<f32x4>>,
        four_rows: impl Fn(i32) -> Rows,
        heights: impl Fn(&Rows, usize, usize, &[SideView]) -> [RowHeights; BLOCK_DEPTH],
    ) -> bool {
        let rows = &coverage.cells[1];
        let extra_work = if coverage.face.is_some() { Face::WORK } else { 0 };
        let mut first_z = self.first_block_row(rows);
        while first_z < rows.end {
            let [starts, ends] = self.columns_in_rows(coverage, top_view, first_z);
            let shared = four_rows(first_z);
            for row in [0, BLOCK_DEPTH] {
                let z = first_z + row as i32;
                if z >= rows.end {
                    return true;
                }
                let first_block = self.first_block(z);
                let start = starts.as_array()[row].min(starts.as_array()[row + 1]);
                let end = ends.as_array()[row].max(ends.as_array()[row + 1]);
                for across in self.blocks_under(start.into()..end.into(), z) {
                    let x = COUNT_TO_EIGHT + (across * BLOCK_WIDTH) as i16;
                    let covers = |row: usize| {
                        !splat_lane(&starts, row).simd_gt(x) & splat_lane(&ends, row).simd_gt(x)
                    };
                    let heights = heights(&shared, row, across, self.side_views);
                    self.add(
                        coverage,
                        (first_block + across, [across as i32, z]),
                        heights,
                        [covers(row), covers(row + 1)],
                    );
                    if !self.finish_block(first_block + across, extra_work) {
                        return self.pause(z, across + 1);
                    }
                }
                if !self.finish_rows() {
                    return self.pause(z + BLOCK_DEPTH as i32, 0);
                }
            }
            first_z += 4;
        }
        true
    }

    /// The start and end of the columns that a triangle covers, in the four rows from `z`. A row
    /// with none starts after every column, and ends before them.
    #[inline(always)]
    fn columns_in_rows(
        &self,
        Coverage { cells: [columns, rows], .. }: &Coverage,
        top_view: Option<&Silhouette<f32x4>>,
        z: i32,
    ) -> [i16x8; 2] {
        let mut starts = i16x8::splat(columns.start as i16);
        let mut ends = i16x8::splat(columns.end as i16);
        if let Some(top_view) = top_view {
            let range = top_view.range(cells_from(self.first_cell[1] + z));
            let [left, right] = round_outwards(range, ALMOST_HALF);
            let [left, right] = [left - self.first_cell[0], right - self.first_cell[0]];
            let [left, right] = [narrow(left, left), narrow(right, right)];
            // A row no wider than a sliver still gets its cell, or thin walls would have gaps.
            let first = left + (!right.simd_gt(left) & left.simd_eq(ends));
            starts = starts.max(first);
            ends = ends.min(right.max(first + 1));
        }
        let zs = COUNT_TO_EIGHT + z as i16;
        let is_covered =
            !zs.simd_lt(rows.start as i16) & zs.simd_lt(rows.end as i16) & ends.simd_gt(starts);
        [starts.max(!is_covered & i16::MAX), ends & is_covered]
    }

    /// Adds a triangle's spans to the covered columns of a block, which is `across` row `z`.
    #[inline(always)]
    fn add(
        &mut self,
        coverage: &Coverage,
        (block, [across, z]): (usize, [i32; 2]),
        heights: [RowHeights; BLOCK_DEPTH],
        covered: [i16x8; BLOCK_DEPTH],
    ) {
        let spans = |[bottom, top]: RowHeights| SolidRow {
            depth: !bottom,
            top,
            floor: coverage.ground.map_or(NOTHING.into(), |ground| top + ground.rank),
            surface: coverage.ground.map_or(NOTHING, |ground| ground.surface).into(),
        };
        let new = [spans(heights[0]), spans(heights[1])];
        if let Some(face) = &coverage.face {
            self.add_with_windings(block, new, covered, face, [across * BLOCK_WIDTH as i32, z]);
        } else if coverage.ground.is_some() {
            self.heightfield.add_rows(
                block,
                &new,
                covered,
                #[inline(always)]
                |row, new, mask| {
                    row.merge_extents(new, mask);
                    row.merge_floors(new, mask);
                },
            );
        } else {
            self.heightfield.add_rows(block, &new, covered, StoredRow::merge_extents);
        }
    }

    #[inline(never)]
    fn add_with_windings(
        &mut self,
        block: usize,
        mut new: [SolidRow; BLOCK_DEPTH],
        covered: [i16x8; BLOCK_DEPTH],
        face: &Face,
        [x, z]: [i32; 2],
    ) {
        let [x, z] = [self.first_cell[0] + x, self.first_cell[1] + z];
        for (row, spans) in new.iter_mut().enumerate() {
            let mut windings = [0; BLOCK_WIDTH];
            for lane in LaneIndices(covered[row].to_bitmask()) {
                windings[lane] = face.winding_at([x + lane as i32, z + row as i32]) & WINDING_MASK;
            }
            spans.surface |= i16x8::from_array(windings);
        }
        self.heightfield.add_rows(block, &new, covered, |row, new, mask| {
            row.merge_extents(new, mask);
            row.merge_floors(new, mask);
            row.add_windings(new, mask);
        });
    }
}

impl SideView {
    #[inline(always)]
    fn of_halves([first, second]: [AxisBounds<f32x4>; 2]) -> Self {
        let join = |first: f32x4, second: f32x4| bytemuck::cast([first, second]);
        Self {
            range: [join(first.range[0], second.range[0]), join(first.range[1], second.range[1])],
            rise: join(first.rise, second.rise),
        }
    }

    #[inline(always)]
    fn halves(&self) -> [AxisBounds<f32x4>; 2] {
        let [lows, highs, rises]: [[f32x4; 2]; 3] = bytemuck::cast(*self);
        let half = |at: usize| AxisBounds { range: [lows[at], highs[at]], rise: rises[at] };
        [half(0), half(1)]
    }
}
