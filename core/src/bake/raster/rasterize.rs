//! Conservative rasterisation. A triangle comes in; a solid span goes into every column that it
//! passes through.
//!
//! Nothing is clipped. By the separating axis theorem, the heights that a triangle has within a
//! column are those allowed by all of: its plane over the cell, its silhouette from the side over
//! the cell's x, and its silhouette from the front over the cell's z. The last two are found once
//! for each x and once for each z, so a cell costs one plane step, four cells at a time. A triangle
//! within one row or column of cells, as most walls are, needs only one silhouette.
//!
//! All arithmetic is in the grid's own cells, so a column is the same in every tile and strip.

use core::ops::Range;

use wide::{f32x4, i32x4};

use super::{
    cell_triangle::CellTriangle,
    height_scale::HeightScale,
    heightfield::RasterOverflow,
    silhouette::{LANES, Silhouette, sorted_by},
    span_writer::{SpanAttributes, SpanRun, SpanWriter},
    surface::SurfaceTemplate,
};
use crate::{
    bake::input::BakeConfig,
    error::{Error, Limit, Result},
    geometry::Triangle,
    math::{
        Vec3,
        batch::{QuadBatch, map_first_lanes},
        lanes::{round, to_vec3},
        max, min,
    },
};

/// A triangle that overlaps a cell by less than this, half the snapping step, doesn't enter the
/// cell.
const SLIVER: f32 = 1.0 / 512.0;

#[inline(always)]
fn round_down(values: f32x4) -> i32x4 {
    round(values - (0.5 - SLIVER))
}

#[inline(always)]
fn round_up(values: f32x4) -> i32x4 {
    round(values + (0.5 - SLIVER))
}

/// The levels of spans' bottoms and tops, from their heights in cell heights.
#[inline(always)]
fn to_levels([bottoms, tops]: [f32x4; 2], scale: HeightScale) -> [i32x4; 2] {
    let units = scale.cell_height() as f32;
    let almost_half = 0.5 - SLIVER * units;
    [round(bottoms * units - almost_half), round(tops * units + almost_half)]
}

/// What bounds a triangle's height over a cell: its plane, its front view and its own range.
#[derive(Clone, Copy, Debug, Default)]
struct HeightPlane {
    front_view: Silhouette,
    /// The plane's rise for a cell of x and of z.
    gradient: [f32; 2],
    /// How far the plane rises or falls within a cell from its height at the centre.
    spread: f32,
    heights: [f32; 2],
}

/// How a triangle lies over the cells. Where it has no silhouette or plane to give its heights, all
/// its spans are the same.
#[derive(Clone, Debug)]
enum TriangleFootprint {
    /// The triangle is in one row or column, along x (0) or z (1).
    Line { axis: usize, view: Option<Silhouette> },
    /// The triangle covers several rows and columns. In the first row that remains, the cells
    /// before `resume_x` are done.
    Rows { top_view: Silhouette, height_plane: Option<HeightPlane>, resume_x: i32 },
}

/// A triangle that is being rasterised.
#[derive(Clone, Debug)]
pub(super) struct TriangleRasterizer {
    attributes: SpanAttributes,
    /// The cells that remain to be written, on x and on z.
    cells: [Range<i32>; 2],
    /// The triangle's lowest and highest level.
    levels: [i32; 2],
    footprint: TriangleFootprint,
}

impl TriangleRasterizer {
    /// Sets a triangle up for rasterising, or returns `None` if it misses the strip.
    #[inline(always)]
    pub(super) fn new(
        triangle: &Triangle,
        config: &BakeConfig,
        writer: &mut SpanWriter<'_>,
    ) -> Result<Option<Self>> {
        let snapped @ [a, b, c] = CellTriangle::snap(triangle, config);
        let is_in_range = |vertex: f32x4| vertex.abs().simd_le(Limit::GridReach.maximum() as f32);
        if !(is_in_range(a) & is_in_range(b) & is_in_range(c)).all() {
            return Err(out_of_range_error(triangle));
        }
        let low = a.fast_min(b).fast_min(c);
        let high = a.fast_max(b).fast_max(c);
        let first = round_down(low).to_array();
        let end_cell = round_up(high).to_array();

        let in_cells @ CellTriangle { vertices, normal } =
            CellTriangle::new(triangle, snapped, config);
        let cells_along = |axis: usize, facing: f32| {
            // A wall exactly between two cells goes in the one behind its face.
            let is_between_cells = first[axis] >= end_cell[axis];
            let first = first[axis] - i32::from(is_between_cells & (facing > 0.0));
            let allowed = &writer.cells[axis / 2];
            first.max(allowed.start)..end_cell[axis].max(first + 1).min(allowed.end)
        };
        let cells = [cells_along(0, normal.x), cells_along(2, normal.z)];
        writer.meter.charge(4);
        if cells[0].is_empty() | cells[1].is_empty() {
            return Ok(None);
        }

        let scale = writer.encoding.scale;
        // Beyond this, `round` fails. The tile is then baked again with coarser heights.
        if (-first[1]).max(end_cell[1]) > Limit::GridReach.maximum() as i32 >> scale.bits {
            return Err(Error::Limit(Limit::TileHeight));
        }
        let levels = to_levels([low, high], scale).map(|lanes| lanes.to_array()[1]);
        let is_tall = levels[1] - levels[0] > 1;
        let [is_wide, is_deep] = [0, 2].map(|axis| end_cell[axis] - first[axis] > 1);
        let footprint = if is_wide & is_deep {
            let by_z = sorted_by(vertices, |vertex| vertex.z);
            let z = by_z.map(|vertex| vertex.z);
            let height_plane = is_tall.then(|| {
                writer.meter.charge(4 + cells[0].len() / 4);
                write_side_view(vertices, &cells[0], &mut writer.side_view);
                let front_view = Silhouette::new(z, by_z.map(|vertex| vertex.y));
                HeightPlane::new(vertices, front_view, [to_vec3(low), to_vec3(high)])
            });
            let top_view = Silhouette::new(z, by_z.map(|vertex| vertex.x));
            TriangleFootprint::Rows { top_view, height_plane, resume_x: cells[0].start }
        } else {
            let along = |vertex: &Vec3| if is_deep { vertex.z } else { vertex.x };
            let view = (is_tall & (is_wide | is_deep)).then(|| {
                let sorted = sorted_by(vertices, along);
                Silhouette::new(sorted.each_ref().map(along), sorted.map(|vertex| vertex.y))
            });
            TriangleFootprint::Line { axis: usize::from(is_deep), view }
        };
        let attributes = SpanAttributes {
            vertices,
            surface: SurfaceTemplate::new(&in_cells, triangle.area, config),
            is_solid: triangle.solid,
            // Rounding can take a span a level beyond the triangle's own.
            is_fast_path: !triangle.solid & writer.encoding.fits([levels[0] - 1, levels[1] + 1]),
        };
        Ok(Some(Self { attributes, cells, levels, footprint }))
    }

    /// Writes spans until the batch is full. Returns whether the triangle is finished.
    #[inline(always)]
    pub(super) fn advance(&mut self, writer: &mut SpanWriter<'_>) -> Result<bool, RasterOverflow> {
        let Self { attributes, cells, levels, footprint } = self;
        let flat = [i32x4::splat(levels[0]), i32x4::splat(levels[1])];
        let scale = writer.encoding.scale;
        match footprint {
            TriangleFootprint::Line { axis, view } => {
                let axis = *axis % 2;
                let mut first = [cells[0].start, cells[1].start];
                while first[axis] < cells[axis].end && writer.make_room()? {
                    let levels = view.as_ref().map_or(flat, |view| {
                        to_levels(view.ranges(first[axis]..cells[axis].end), scale)
                    });
                    let count = (cells[axis].end - first[axis]).min(4);
                    writer.write(attributes, SpanRun { first, axis, count, levels })?;
                    first[axis] += 4;
                    cells[axis].start = first[axis];
                }
                Ok(cells[axis].is_empty())
            }
            TriangleFootprint::Rows { top_view, height_plane, resume_x } => {
                let [columns, rows] = cells;
                while rows.start < rows.end {
                    let [left, right] = top_view.ranges(rows.clone());
                    let left = round_down(left).to_array();
                    let right = round_up(right).to_array();
                    let front_view = height_plane.as_ref().map(|height_plane| {
                        (height_plane, height_plane.front_view.ranges(rows.clone()))
                    });
                    for lane in 0..((rows.end - rows.start) as usize).min(4) {
                        // A row no wider than a sliver still gets its cell, or thin walls would
                        // have gaps.
                        let first = left[lane]
                            - i32::from((left[lane] >= right[lane]) & (left[lane] == columns.end));
                        let mut x = first.max(*resume_x);
                        let end = right[lane].max(first + 1).min(columns.end);
                        while x < end {
                            *resume_x = x;
                            if !writer.make_room()? {
                                return Ok(false);
                            }
                            let levels = front_view.map_or(flat, |(height_plane, [low, high])| {
                                let offset = (x - columns.start) as usize;
                                let side = |view: &[f32]| f32x4::from(&view[offset..offset + 4]);
                                let side_view =
                                    [side(writer.side_view[0]), side(writer.side_view[1])];
                                let heights = height_plane.heights(
                                    attributes.vertices[0],
                                    (x..end, rows.start),
                                    side_view,
                                    [low.as_array()[lane], high.as_array()[lane]],
                                );
                                to_levels(heights, scale)
                            });
                            let first = [x, rows.start];
                            let count = (end - x).min(4);
                            writer.write(attributes, SpanRun { first, axis: 0, count, levels })?;
                            x += 4;
                        }
                        *resume_x = columns.start;
                        rows.start += 1;
                    }
                    writer.meter.charge(4);
                    if !writer.meter.has_room() {
                        break;
                    }
                }
                Ok(rows.start >= rows.end)
            }
        }
    }
}

#[cold]
fn out_of_range_error(triangle: &Triangle) -> Error {
    let not_finite =
        triangle.corners.into_iter().find_map(|vertex| vertex.checked("a triangle's corner").err());
    not_finite.unwrap_or(Error::Limit(Limit::GridReach))
}

#[inline(always)]
fn write_side_view(vertices: [Vec3; 3], cells: &Range<i32>, [lows, highs]: &mut [&mut [f32]; 2]) {
    let by_x = sorted_by(vertices, |vertex| vertex.x);
    let view = Silhouette::new(by_x.map(|vertex| vertex.x), by_x.map(|vertex| vertex.y));
    let blocks = lows.as_chunks_mut().0.iter_mut().zip(highs.as_chunks_mut().0);
    for (x, (low, high)) in cells.clone().step_by(4).zip(blocks) {
        let [lows, highs] = view.ranges(x..cells.end);
        *low = lows.to_array();
        *high = highs.to_array();
    }
}

impl HeightPlane {
    #[inline(always)]
    fn new([a, b, c]: [Vec3; 3], front_view: Silhouette, [low, high]: [Vec3; 2]) -> Self {
        let normal = (b - a).cross(c - a);
        let length = max(high.x - low.x, high.z - low.z);
        let heights = [low.y, high.y];
        // In 2D a wall or a sliver is a line. Its plane is then all rounding error, and says
        // nothing that the silhouettes don't.
        if normal.y.abs() <= 1e-4 * length * length {
            return Self { front_view, gradient: [0.0; 2], spread: 1e9, heights };
        }
        let gradient = [-normal.x / normal.y, -normal.z / normal.y];
        Self {
            front_view,
            gradient,
            spread: 0.5 * (gradient[0].abs() + gradient[1].abs()),
            heights,
        }
    }

    /// The bottoms and tops of the spans in the first four of a row's cells.
    #[inline(always)]
    fn heights(
        &self,
        vertex: Vec3,
        (cells, z): (Range<i32>, i32),
        [lows, highs]: [f32x4; 2],
        front_view: [f32; 2],
    ) -> [f32x4; 2] {
        let row_height = vertex.y + (z as f32 + 0.5 - vertex.z) * self.gradient[1];
        let min_y = QuadBatch::splat(max(front_view[0], self.heights[0]));
        let max_y = QuadBatch::splat(min(front_view[1], self.heights[1]));
        map_first_lanes(
            cells.end - cells.start,
            [LANES, lows, highs],
            #[inline(always)]
            |[lanes, lows, highs]| {
                let centers =
                    (lanes + (cells.start as f32 + 0.5) - vertex.x) * self.gradient[0] + row_height;
                let lowest = lows.fast_max(min_y);
                let highest = highs.fast_min(max_y);
                // In a cell that is barely touched, rounding can make the plane and the two
                // silhouettes disagree.
                let top = (centers + self.spread).fast_max(lowest).fast_min(highest);
                [(centers - self.spread).fast_max(lowest).fast_min(top), top]
            },
        )
    }
}
