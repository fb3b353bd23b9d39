//! Rasterize. A triangle comes in; a solid span goes into every column that it passes through.
//!
//! Nothing is clipped. By the separating axis theorem, the heights that a triangle has within a
//! column are those allowed by all of: its plane over the cell, its silhouette from the side over
//! the cell's x, and its silhouette from the front over the cell's z. The last two are found once
//! for each column and each row, so a cell costs one plane step, four cells at a time.
//! A triangle within one row or column of cells, as most walls are, needs only one silhouette.
//!
//! All arithmetic is in the grid's own cells, so a column is the same in every tile and strip.

use core::ops::Range;

use wide::{f32x4, i32x4};

use super::{
    canvas::{Brush, Canvas, Stroke},
    rules::Rules,
    silhouette::{LANES, Silhouette, sorted_by},
    solids::Overflow,
};
use crate::{
    error::{Error, Limit, Result},
    geometry::{Area, Triangle},
    math::{
        Vec3,
        batch::{Quad, first_of_four},
        lanes::{cross, narrow, round, widen},
        max, min,
    },
};

/// Corners snap to 1/256 of a cell, so geometry that is meant to lie on the grid does, in any
/// units.
const SNAP: f32 = 49_152.0;

/// An overlap thinner than half of that doesn't count.
const SLIVER: f32 = 1.0 / 512.0;

#[inline(always)]
fn round_down(values: f32x4) -> i32x4 {
    round(values - (0.5 - SLIVER))
}

#[inline(always)]
fn round_up(values: f32x4) -> i32x4 {
    round(values + (0.5 - SLIVER))
}

/// How a triangle's height varies.
#[derive(Clone, Copy, Debug, Default)]
struct Relief {
    front_view: Silhouette,
    /// The plane's rise for a cell of x and of z.
    gradient: [f32; 2],
    /// How far the plane strays over a cell from its height at the middle.
    spread: f32,
    heights: [f32; 2],
}

/// How a triangle lies over the cells. Where it has no silhouette or relief to give its heights,
/// every span is the same.
#[derive(Clone, Debug)]
enum Footprint {
    /// In one row or column, along x (0) or z (1).
    Line { axis: usize, view: Option<Silhouette> },
    /// In the first row, the cells before `resume_x` are done.
    Patch { top_view: Silhouette, relief: Option<Relief>, resume_x: i32 },
}

/// A triangle that is being rasterised.
#[derive(Clone, Debug)]
pub(super) struct Fill {
    brush: Brush,
    /// The cells still to do.
    cells: [Range<i32>; 2],
    /// Its lowest and highest.
    levels: [i32; 2],
    footprint: Footprint,
}

impl Fill {
    /// Gets a triangle ready, unless it misses the canvas.
    #[inline(always)]
    pub(super) fn new(
        triangle: &Triangle,
        rules: &Rules,
        canvas: &mut Canvas<'_>,
    ) -> Result<Option<Self>> {
        let grid = &rules.grid;
        let origin = widen(grid.origin);
        let cell = f32x4::from_array([grid.cell_size, grid.cell_height, grid.cell_size, 1.0]);
        let corner = |index: usize| widen(grid.up().to_y_up(triangle.corners[index]));
        let world = [corner(0), corner(1), corner(2)];
        let in_cells = |index: usize| ((world[index] - origin) / cell + SNAP) - SNAP;
        let a = in_cells(0);
        let b = in_cells(1);
        let c = in_cells(2);
        let in_reach = |corner: f32x4| corner.abs().simd_le(Limit::GridReach.maximum() as f32);
        if !(in_reach(a) & in_reach(b) & in_reach(c)).all() {
            return Err(out_of_reach(triangle));
        }
        let low = a.fast_min(b).fast_min(c);
        let high = a.fast_max(b).fast_max(c);
        let first = round_down(low).to_array();
        let beyond = round_up(high).to_array();

        let edge = |to: usize| (world[to] - world[0]) / grid.cell_size;
        let normal = narrow(cross(edge(1), edge(2)));
        let cells_along = |axis: usize, facing: f32| {
            // A wall exactly between two cells goes in the one behind its face.
            let between = first[axis] >= beyond[axis];
            let first = first[axis] - i32::from(between & (facing > 0.0));
            let allowed = &canvas.cells[axis / 2];
            first.max(allowed.start)..beyond[axis].max(first + 1).min(allowed.end)
        };
        let cells = [cells_along(0, normal.x), cells_along(2, normal.z)];
        canvas.meter.charge(4);
        if cells[0].is_empty() | cells[1].is_empty() {
            return Ok(None);
        }

        let corners = [narrow(a), narrow(b), narrow(c)];
        let levels = [first[1], beyond[1]];
        let [is_wide, is_tall, is_deep] = [0, 1, 2].map(|axis| beyond[axis] - first[axis] > 1);
        let footprint = if is_wide & is_deep {
            let by_z = sorted_by(corners, |corner| corner.z);
            let z = by_z.map(|corner| corner.z);
            let relief = is_tall.then(|| {
                canvas.meter.charge(4 + cells[0].len() / 4);
                write_side_view(corners, &cells[0], &mut canvas.side_view);
                let front_view = Silhouette::new(z, by_z.map(|corner| corner.y));
                Relief::new(corners, front_view, [narrow(low), narrow(high)])
            });
            let top_view = Silhouette::new(z, by_z.map(|corner| corner.x));
            Footprint::Patch { top_view, relief, resume_x: cells[0].start }
        } else {
            let along = |corner: &Vec3| if is_deep { corner.z } else { corner.x };
            let view = (is_tall & (is_wide | is_deep)).then(|| {
                let sorted = sorted_by(corners, along);
                Silhouette::new(sorted.each_ref().map(along), sorted.map(|corner| corner.y))
            });
            Footprint::Line { axis: usize::from(is_deep), view }
        };
        let gentle = normal.y * normal.y > rules.slope_cosine_squared * normal.dot(normal);
        let walkable = (normal.y > 0.0) & gentle & (triangle.area != Area::BLOCKED);
        let brush = Brush {
            corners,
            walkable: -i32::from(walkable),
            area: if walkable { triangle.area.id() } else { 0 },
            solid: triangle.solid,
            // Rounding can take a span a level beyond the triangle's own.
            is_plain: !triangle.solid & canvas.levels.hold([levels[0] - 1, levels[1] + 1]),
        };
        Ok(Some(Self { brush, cells, levels, footprint }))
    }

    /// Goes on until the batch is full. Returns whether the triangle is finished.
    #[inline(always)]
    pub(super) fn advance(&mut self, canvas: &mut Canvas<'_>) -> Result<bool, Overflow> {
        let Self { brush, cells, levels, footprint } = self;
        let flat = [i32x4::splat(levels[0]), i32x4::splat(levels[1])];
        match footprint {
            Footprint::Line { axis, view } => {
                let axis = *axis % 2;
                let mut first = [cells[0].start, cells[1].start];
                while first[axis] < cells[axis].end && canvas.is_ready()? {
                    let levels = view.as_ref().map_or(flat, |view| {
                        let [low, high] = view.ranges(first[axis]..cells[axis].end);
                        [round_down(low), round_up(high)]
                    });
                    let count = (cells[axis].end - first[axis]).min(4);
                    canvas.paint(brush, Stroke { first, axis, count, levels })?;
                    first[axis] += 4;
                    cells[axis].start = first[axis];
                }
                Ok(cells[axis].is_empty())
            }
            Footprint::Patch { top_view, relief, resume_x } => {
                let [columns, rows] = cells;
                while rows.start < rows.end {
                    let [left, right] = top_view.ranges(rows.clone());
                    let left = round_down(left).to_array();
                    let right = round_up(right).to_array();
                    let front_view = relief
                        .as_ref()
                        .map(|relief| (relief, relief.front_view.ranges(rows.clone())));
                    for lane in 0..((rows.end - rows.start) as usize).min(4) {
                        // A row no wider than a sliver still gets its cell, or thin walls would have gaps.
                        let first = left[lane]
                            - i32::from((left[lane] >= right[lane]) & (left[lane] == columns.end));
                        let mut x = first.max(*resume_x);
                        let end = right[lane].max(first + 1).min(columns.end);
                        while x < end {
                            *resume_x = x;
                            if !canvas.is_ready()? {
                                return Ok(false);
                            }
                            let levels = front_view.map_or(flat, |(relief, [low, high])| {
                                let at = (x - columns.start) as usize;
                                let side = |view: &[f32]| f32x4::from(&view[at..at + 4]);
                                let side_view =
                                    [side(canvas.side_view[0]), side(canvas.side_view[1])];
                                relief.levels(
                                    brush.corners[0],
                                    (x..end, rows.start),
                                    side_view,
                                    [low.as_array()[lane], high.as_array()[lane]],
                                )
                            });
                            let first = [x, rows.start];
                            let count = (end - x).min(4);
                            canvas.paint(brush, Stroke { first, axis: 0, count, levels })?;
                            x += 4;
                        }
                        (*resume_x, rows.start) = (columns.start, rows.start + 1);
                    }
                    canvas.meter.charge(4);
                    if !canvas.meter.has_room() {
                        break;
                    }
                }
                Ok(rows.start >= rows.end)
            }
        }
    }
}

#[cold]
fn out_of_reach(triangle: &Triangle) -> Error {
    let not_finite =
        triangle.corners.into_iter().find_map(|corner| corner.checked("a triangle's corner").err());
    not_finite.unwrap_or(Error::Limit(Limit::GridReach))
}

#[inline(always)]
fn write_side_view(corners: [Vec3; 3], cells: &Range<i32>, [lows, highs]: &mut [&mut [f32]; 2]) {
    let by_x = sorted_by(corners, |corner| corner.x);
    let view = Silhouette::new(by_x.map(|corner| corner.x), by_x.map(|corner| corner.y));
    let blocks = lows.as_chunks_mut().0.iter_mut().zip(highs.as_chunks_mut().0);
    for (x, (low, high)) in cells.clone().step_by(4).zip(blocks) {
        let [lows, highs] = view.ranges(x..cells.end);
        (*low, *high) = (lows.to_array(), highs.to_array());
    }
}

impl Relief {
    #[inline(always)]
    fn new([a, b, c]: [Vec3; 3], front_view: Silhouette, [low, high]: [Vec3; 2]) -> Self {
        let normal = (b - a).cross(c - a);
        let length = max(high.x - low.x, high.z - low.z);
        let heights = [low.y, high.y];
        // In plan a wall or a sliver is a line. Its plane is then all rounding error, and says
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

    /// The levels of the bottoms and tops of the spans in the first four of a row's cells.
    #[inline(always)]
    fn levels(
        &self,
        corner: Vec3,
        (cells, z): (Range<i32>, i32),
        [lows, highs]: [f32x4; 2],
        front_view: [f32; 2],
    ) -> [i32x4; 2] {
        let row_height = corner.y + (z as f32 + 0.5 - corner.z) * self.gradient[1];
        let floor = Quad::splat(max(front_view[0], self.heights[0]));
        let ceiling = Quad::splat(min(front_view[1], self.heights[1]));
        let [bottoms, tops] = first_of_four(
            cells.end - cells.start,
            [LANES, lows, highs],
            #[inline(always)]
            |[lanes, lows, highs]| {
                let middles =
                    (lanes + (cells.start as f32 + 0.5) - corner.x) * self.gradient[0] + row_height;
                let lowest = lows.fast_max(floor);
                let highest = highs.fast_min(ceiling);
                // In a cell that is barely touched, rounding can make the three disagree.
                let top = (middles + self.spread).fast_max(lowest).fast_min(highest);
                [(middles - self.spread).fast_max(lowest).fast_min(top), top]
            },
        );
        [round_down(bottoms), round_up(tops)]
    }
}
