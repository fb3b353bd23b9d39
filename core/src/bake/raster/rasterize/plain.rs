//! Rasterises a triangle one column at a time.

use core::ops::Range;

use super::{
    face::Face,
    rasterizer::Rasterizer,
    views::{ALMOST_HALF, AxisBounds, HeightPlane, Silhouette, extent, sorted},
};
use crate::{
    bake::raster::{
        cell_triangle::CellTriangle,
        heightfield::{BLOCK_DEPTH, BLOCK_WIDTH},
        solid_span::{NOTHING, SolidSpan},
        surface::{Ground, WINDING_MASK},
    },
    error::{Error, Limit, Result},
    geometry::Triangle,
    math::nearest_integer,
};

/// The work of a block that no CPU can write at once, as its spans may need clipping.
const CLIPPING_WORK: usize = 8;

/// Where a triangle's heights over a cell come from.
enum Heights {
    /// They are the same everywhere.
    Level([i32; 2]),
    /// The triangle is in one row, and this is its silhouette along x.
    AlongX(Silhouette<f32>),
    /// The triangle is in one column, and this is its silhouette along z.
    AlongZ(Silhouette<f32>),
    Sloping {
        plane: HeightPlane<f32>,
        front_view: Silhouette<f32>,
    },
}

struct PreparedTriangle {
    /// The window's cells under the triangle's box, on x and on z.
    cells: [Range<i32>; 2],
    /// The triangle from above, unless it is in one row or column.
    top_view: Option<Silhouette<f32>>,
    heights: Heights,
    ground: Option<Ground>,
    face: Option<Face>,
    /// What each block costs beyond the usual.
    extra_work: usize,
}

/// What a triangle has in one row of cells.
struct PreparedRow {
    z: i32,
    columns: Range<i32>,
    bounds: AxisBounds<f32>,
}

#[inline(always)]
fn round_outwards([low, high]: [f32; 2], almost_half: f32) -> [i32; 2] {
    [nearest_integer(low - almost_half), nearest_integer(high + almost_half)]
}

impl Rasterizer<'_> {
    /// Writes a triangle until the batch or the strip is full. Returns whether it is finished.
    #[inline(never)]
    pub(super) fn write_plainly(&mut self, triangle: &Triangle) -> Result<bool> {
        self.meter.charge(1);
        let Some(triangle) = self.prepare(triangle)? else { return Ok(true) };
        // The tile's first span is all that its faster twin was waiting for.
        let hands_over = !self.encoding.is_anchored();
        let rows = &triangle.cells[1];
        for z in (self.first_block_row(rows)..rows.end).step_by(BLOCK_DEPTH) {
            let pair = [self.prepare_row(&triangle, z), self.prepare_row(&triangle, z + 1)];
            let [first, second] = [&pair[0].columns, &pair[1].columns];
            let columns = first.start.min(second.start)..first.end.max(second.end);
            for across in self.blocks_under(columns, z) {
                let block = self.first_block(z) + across;
                let start = (across * BLOCK_WIDTH) as i32;
                for row in &pair {
                    let end = row.columns.end.min(start + BLOCK_WIDTH as i32);
                    for x in row.columns.start.max(start)..end {
                        if let Some(span) = self.span_at(&triangle, x, row)? {
                            self.heightfield.add_span(block, [x as usize, row.z as usize], span);
                        }
                    }
                }
                if !self.finish_block(block, triangle.extra_work)
                    || (hands_over && self.encoding.is_anchored())
                {
                    return Ok(self.pause(z, across + 1));
                }
            }
            if !self.finish_rows() {
                return Ok(self.pause(z + BLOCK_DEPTH as i32, 0));
            }
        }
        Ok(true)
    }

    /// Sets a triangle up, or returns `None` if it misses the strip.
    fn prepare(&mut self, triangle: &Triangle) -> Result<Option<PreparedTriangle>> {
        let config = self.config;
        let in_cells = CellTriangle::new(triangle, CellTriangle::snap(triangle, config), config);
        let [a, b, c] = in_cells.vertices;
        let [x, y, z] = [[a.x, b.x, c.x], [a.y, b.y, c.y], [a.z, b.z, c.z]];
        let reach = Limit::GridReach.maximum();
        if ![x, y, z].as_flattened().iter().all(|value| value.abs() <= reach as f32) {
            return Err(out_of_range_error(triangle));
        }

        let cells_along = |axis: usize, values: [f32; 3], facing: f32| {
            let [first, end] = round_outwards(extent(values), ALMOST_HALF)
                .map(|cell| cell - self.first_cell[axis]);
            let is_long = end - first > 1;
            // A wall exactly between two cells goes in the one behind its face.
            let first = first - i32::from(first >= end && facing > 0.0);
            let allowed = &self.cells[axis];
            (first.max(allowed.start)..end.max(first + 1).min(allowed.end), is_long)
        };
        let (columns, is_wide) = cells_along(0, x, in_cells.normal.x);
        let (rows, is_deep) = cells_along(1, z, in_cells.normal.z);
        if columns.is_empty() || rows.is_empty() {
            return Ok(None);
        }

        // Beyond this, rounding fails. The tile is then baked again with coarser heights.
        let scale = self.encoding.scale;
        let [lowest, highest] = round_outwards(extent(y), ALMOST_HALF);
        if (-lowest).max(highest) > reach as i32 >> scale.bits {
            return Err(Error::Limit(Limit::TileHeight));
        }
        let y = y.map(|y| y * scale.cell_height() as f32);
        let levels = round_outwards(extent(y), self.almost_half_level());

        let view = |u: [f32; 3], v: [f32; 3]| {
            let [u, v] = sorted([u, v]);
            Silhouette::new(u, v)
        };
        let heights = match (is_wide, is_deep) {
            _ if levels[1] - levels[0] <= 1 => Heights::Level(levels),
            (false, false) => Heights::Level(levels),
            (true, false) => Heights::AlongX(view(x, y)),
            (false, true) => Heights::AlongZ(view(z, y)),
            (true, true) => {
                let plane = HeightPlane::new([x, y, z]);
                if self.is_fresh() {
                    self.write_side_views(&plane, &view(x, y), columns.clone());
                }
                Heights::Sloping { plane, front_view: view(z, y) }
            }
        };
        let slope = in_cells.is_gentle(config).then(|| in_cells.slope_code(config));
        let face = triangle.solid.then(|| Face::new(x, z)).flatten();
        let fits = self.encoding.usable[0] < levels[0] && levels[1] < self.encoding.usable[1];
        Ok(Some(PreparedTriangle {
            cells: [columns, rows],
            top_view: (is_wide && is_deep).then(|| view(z, x)),
            heights,
            ground: Ground::new(slope, triangle.area),
            face,
            extra_work: face.map_or(0, |_| Face::WORK) + if fits { 0 } else { CLIPPING_WORK },
        }))
    }

    fn write_side_views(
        &mut self,
        plane: &HeightPlane<f32>,
        side_view: &Silhouette<f32>,
        columns: Range<i32>,
    ) {
        self.meter.charge(self.blocks_under(columns.clone(), 0).len());
        for x in columns {
            let bounds = plane.column(side_view, (self.first_cell[0] + x) as f32);
            let view = &mut self.side_views[x as usize / BLOCK_WIDTH];
            let lane = x as usize % BLOCK_WIDTH;
            [view.range[0][lane], view.range[1][lane]] = bounds.range;
            view.rise[lane] = bounds.rise;
        }
    }

    #[inline(never)]
    fn prepare_row(&self, triangle: &PreparedTriangle, z: i32) -> PreparedRow {
        const NO_COLUMNS: Range<i32> = Range { start: i32::MAX, end: 0 };
        let mut bounds = AxisBounds { range: [0.0; 2], rise: 0.0 };
        if !triangle.cells[1].contains(&z) {
            return PreparedRow { z, columns: NO_COLUMNS, bounds };
        }
        let cell = (self.first_cell[1] + z) as f32;
        let mut columns = triangle.cells[0].clone();
        if let Some(top_view) = &triangle.top_view {
            let [left, right] =
                round_outwards(top_view.range(cell), ALMOST_HALF).map(|x| x - self.first_cell[0]);
            // A row no wider than a sliver still gets its cell, or thin walls would have gaps.
            let first = left - i32::from(left >= right && left == columns.end);
            columns = first.max(columns.start)..right.max(first + 1).min(columns.end);
        }
        match &triangle.heights {
            Heights::AlongZ(front_view) => bounds.range = front_view.range(cell),
            Heights::Sloping { plane, front_view } => bounds = plane.row(front_view, cell),
            Heights::Level(_) | Heights::AlongX(_) => {}
        }
        PreparedRow { z, columns: if columns.is_empty() { NO_COLUMNS } else { columns }, bounds }
    }

    /// A triangle's span in one cell, unless the bounds cut it away.
    #[inline(always)]
    fn span_at(
        &mut self,
        triangle: &PreparedTriangle,
        x: i32,
        row: &PreparedRow,
    ) -> Result<Option<SolidSpan>> {
        let cell = [self.first_cell[0] + x, self.first_cell[1] + row.z];
        let round = |heights: [f32; 2]| round_outwards(heights, self.almost_half_level());
        let levels = match &triangle.heights {
            Heights::Level(levels) => *levels,
            Heights::AlongX(side_view) => round(side_view.range(cell[0] as f32)),
            Heights::AlongZ(_) => round(row.bounds.range),
            Heights::Sloping { plane, .. } => {
                let view = &self.side_views[x as usize / BLOCK_WIDTH];
                let lane = x as usize % BLOCK_WIDTH;
                let range = [view.range[0][lane], view.range[1][lane]];
                round(plane.heights(&AxisBounds { range, rise: view.rise[lane] }, &row.bounds))
            }
        };
        let Some([bottom, top]) = self.encoding.encode(levels)? else { return Ok(None) };
        let winding = triangle.face.as_ref().map_or(0, |face| face.winding_at(cell) & WINDING_MASK);
        Ok(Some(SolidSpan {
            depth: !bottom,
            top,
            floor: triangle.ground.map_or(NOTHING, |ground| top + ground.rank),
            surface: triangle.ground.map_or(NOTHING, |ground| ground.surface) | winding,
        }))
    }
}

#[cold]
fn out_of_range_error(triangle: &Triangle) -> Error {
    let not_finite =
        triangle.corners.into_iter().find_map(|vertex| vertex.checked("a triangle's corner").err());
    not_finite.unwrap_or(Error::Limit(Limit::GridReach))
}
