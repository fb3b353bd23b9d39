//! Step 2. A triangle comes in; a solid span goes into every column that it passes through.
//!
//! Nothing is clipped. By the separating axis theorem, the heights that a triangle has within a
//! column are those allowed by all of: its plane over the cell, its silhouette from the side over
//! the cell's x, and its silhouette from the front over the cell's z. The last two are found once
//! for each column and each row, so a cell costs one plane step, four cells at a time.
//!
//! All arithmetic is in the grid's own cells, so a column is the same in every tile and strip.

use core::ops::Range;

use wide::f32x4;

use super::{
    settings::Rules,
    solids::{Levels, Overflow, Solid, Solids},
    workshop::Meter,
};
use crate::{
    error::{Error, Limit, Result},
    geometry::{Area, Triangle},
    math::{
        Vec3,
        lanes::{narrow, round, widen},
        max, min,
    },
};

/// Corners snap to 1/256 of a cell, so geometry that is meant to lie on the grid does, in any
/// units.
const SNAP: f32 = 49_152.0;

/// An overlap thinner than half of that doesn't count.
const SLIVER: f32 = 1.0 / 512.0;

const LANES: f32x4 = f32x4::from_array([0.0, 1.0, 2.0, 3.0]);

#[inline(always)]
fn round_down(values: f32x4) -> [i32; 4] {
    round(values - (0.5 - SLIVER)).to_array()
}

#[inline(always)]
fn round_up(values: f32x4) -> [i32; 4] {
    round(values + (0.5 - SLIVER)).to_array()
}

/// The rows being rasterised.
pub(super) struct Canvas<'a> {
    pub(super) solids: Solids<'a>,
    pub(super) levels: Levels,
    /// For the triangle in hand, its lowest and highest y over each column's x, by fours.
    pub(super) side_view: [&'a mut [f32]; 2],
    /// The grid's cells that may be written, on x and on z.
    pub(super) cells: [Range<i32>; 2],
    /// The grid's cell in column 0.
    pub(super) first_cell: [i32; 2],
    pub(super) width: usize,
}

/// A triangle seen along one axis. Its corners are sorted by `u`, and it gives ranges of `v`.
#[derive(Clone, Copy, Debug, Default)]
struct Silhouette {
    u: [f32; 3],
    v: [f32; 2],
    /// Of the long edge, and of the two short ones.
    slopes: [f32; 3],
}

impl Silhouette {
    #[inline(always)]
    fn new(u: [f32; 3], mut v: [f32; 3]) -> Self {
        if u[0] == u[2] {
            // Seen edge on, the two corners that are read must be the extremes.
            (v[0], v[1]) = (min(min(v[0], v[1]), v[2]), max(max(v[0], v[1]), v[2]));
        }
        let run = f32x4::from_array([u[2] - u[0], u[1] - u[0], u[2] - u[1], 1.0]);
        let rise = f32x4::from_array([v[2] - v[0], v[1] - v[0], v[2] - v[1], 0.0]);
        let slopes = narrow(run.simd_gt(0.0) & (rise / run)).to_array();
        Self { u, v: [v[0], v[1]], slopes }
    }

    /// The least and greatest `v` over each of four cells of `u`, from `first`.
    #[inline(always)]
    fn ranges(&self, first: i32) -> (f32x4, f32x4) {
        let [start, middle, end] = self.u.map(f32x4::splat);
        let cells = LANES + first as f32;
        let (from, to) =
            (cells.fast_max(start).fast_min(end), (cells + 1.0).fast_max(start).fast_min(end));
        let long = |u: f32x4| (u - start) * self.slopes[0] + self.v[0];
        let short = |u: f32x4| {
            let offset = u - middle;
            offset.fast_min(f32x4::ZERO) * self.slopes[1]
                + offset.fast_max(f32x4::ZERO) * self.slopes[2]
                + self.v[1]
        };
        let (first, rest) = (
            long(from),
            [long(to), short(from), short(to), short(middle.fast_max(from).fast_min(to))],
        );
        (
            rest.into_iter().fold(first, f32x4::fast_min),
            rest.into_iter().fold(first, f32x4::fast_max),
        )
    }
}

#[inline(always)]
fn sorted_by(corners: [Vec3; 3], key: impl Fn(&Vec3) -> f32) -> [Vec3; 3] {
    // Ranks are sums of comparisons, so there is no branch to mispredict.
    let [a, b, c] = corners.each_ref().map(key);
    let (ab, ac, bc) = (usize::from(a > b), usize::from(a > c), usize::from(b > c));
    let mut sorted = [Vec3::ZERO; 4];
    for (rank, corner) in [ab + ac, 1 - ab + bc, 2 - ac - bc].into_iter().zip(corners) {
        sorted[rank % 4] = corner;
    }
    [sorted[0], sorted[1], sorted[2]]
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

/// A triangle that is being rasterised.
#[derive(Clone, Debug)]
pub(super) struct Fill {
    /// In cells.
    corners: [Vec3; 3],
    /// The cells still to do. In the first row, those before `resume_x` are done.
    cells: [Range<i32>; 2],
    resume_x: i32,
    top_view: Silhouette,
    /// Without one, every span is `levels`.
    relief: Option<Relief>,
    levels: [i32; 2],
    /// All ones if it is walkable.
    walkable: u16,
    area: u8,
    solid: bool,
}

impl Fill {
    /// Gets a triangle ready, unless it misses the canvas.
    #[inline(always)]
    pub(super) fn new(
        triangle: &Triangle,
        rules: &Rules,
        canvas: &mut Canvas<'_>,
        meter: &mut Meter,
    ) -> Result<Option<Self>> {
        let grid = &rules.grid;
        let (origin, cell) = (
            widen(grid.origin),
            f32x4::from_array([grid.cell_size, grid.cell_height, grid.cell_size, 1.0]),
        );
        let world = triangle.corners.map(|corner| widen(grid.up().to_y_up(corner)));
        let [a, b, c] = world.map(|corner| ((corner - origin) / cell + SNAP) - SNAP);
        let in_reach = |corner: f32x4| corner.abs().simd_le(Limit::GridReach.maximum() as f32);
        if !(in_reach(a) & in_reach(b) & in_reach(c)).all() {
            return Err(out_of_reach(triangle));
        }
        let (low, high) = (a.fast_min(b).fast_min(c), a.fast_max(b).fast_max(c));
        let (first, beyond) = (round_down(low), round_up(high));

        let edge = |to: usize| narrow((world[to] - world[0]) / grid.cell_size);
        let normal = edge(1).cross(edge(2));
        let cells = [(0, normal.x), (2, normal.z)].map(|(axis, facing)| {
            // A wall exactly between two cells goes in the one behind its face.
            let between = first[axis] >= beyond[axis];
            let first = first[axis] - i32::from(between & (facing > 0.0));
            let allowed = &canvas.cells[axis / 2];
            first.max(allowed.start)..beyond[axis].max(first + 1).min(allowed.end)
        });
        meter.charge(4);
        if cells[0].is_empty() | cells[1].is_empty() {
            return Ok(None);
        }

        let corners = [a, b, c].map(narrow);
        let by_z = sorted_by(corners, |corner| corner.z);
        let z = by_z.map(|corner| corner.z);
        let one_cell = (beyond[0] - first[0] <= 1) & (beyond[2] - first[2] <= 1);
        let relief = (!one_cell & (beyond[1] - first[1] > 1)).then(|| {
            meter.charge(4 + cells[0].len() / 4);
            write_side_view(corners, &cells[0], &mut canvas.side_view);
            let front_view = Silhouette::new(z, by_z.map(|corner| corner.y));
            Relief::new(corners, front_view, [narrow(low), narrow(high)])
        });
        let gentle = normal.y * normal.y > rules.slope_cosine_squared * normal.dot(normal);
        let walkable = (normal.y > 0.0) & gentle & (triangle.area != Area::BLOCKED);
        Ok(Some(Self {
            corners,
            resume_x: cells[0].start,
            cells,
            top_view: Silhouette::new(z, by_z.map(|corner| corner.x)),
            relief,
            levels: [first[1], beyond[1]],
            walkable: if walkable { u16::MAX } else { 0 },
            area: if walkable { triangle.area.id() } else { 0 },
            solid: triangle.solid,
        }))
    }

    /// Goes on until the batch is full. Returns whether the triangle is finished.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        canvas: &mut Canvas<'_>,
        meter: &mut Meter,
    ) -> Result<bool, Overflow> {
        let Range { start: leftmost, end: beyond } = self.cells[0];
        while !self.cells[1].is_empty() {
            let (left, right) = self.top_view.ranges(self.cells[1].start);
            let (left, right) = (round_down(left), round_up(right));
            let front_view =
                self.relief.as_ref().map(|relief| relief.front_view.ranges(self.cells[1].start));
            for lane in 0..self.cells[1].len().min(4) {
                // A row no wider than a sliver still gets its cell, or thin walls would have gaps.
                let thin = left[lane] >= right[lane];
                let first = left[lane] - i32::from(thin & (left[lane] == beyond));
                let mut row = first.max(self.resume_x)..right[lane].max(first + 1).min(beyond);
                let heights =
                    front_view.map(|(low, high)| [low.as_array()[lane], high.as_array()[lane]]);
                self.fill_row(&mut row, heights, canvas, meter)?;
                if !row.is_empty() {
                    self.resume_x = row.start;
                    return Ok(false);
                }
                self.resume_x = leftmost;
                self.cells[1].start += 1;
            }
            meter.charge(2);
            if !meter.has_room() {
                break;
            }
        }
        Ok(self.cells[1].is_empty())
    }

    /// Fills cells from the start of `row`, and shortens it, until the batch is full.
    #[inline(always)]
    fn fill_row(
        &self,
        row: &mut Range<i32>,
        heights: Option<[f32; 2]>,
        canvas: &mut Canvas<'_>,
        meter: &mut Meter,
    ) -> Result<(), Overflow> {
        let z = self.cells[1].start;
        let row_start = (z - canvas.first_cell[1]) as usize * canvas.width;
        while row.start < row.end && meter.has_room() {
            let (bottoms, tops) = match (&self.relief, heights) {
                (Some(relief), Some(heights)) => {
                    let at = (row.start - self.cells[0].start) as usize;
                    let side_view =
                        canvas.side_view.each_ref().map(|view| f32x4::from(&view[at..at + 4]));
                    relief.levels(self.corners[0], [row.start, z], side_view, heights)
                }
                _ => ([self.levels[0]; 4], [self.levels[1]; 4]),
            };
            let count = row.len().min(4);
            for (lane, x) in (row.start..).take(count).enumerate() {
                let Some([bottom, top]) = canvas.levels.fit(bottoms[lane], tops[lane])? else {
                    continue;
                };
                let winding = if self.solid { winding_at(&self.corners, x, z) } else { 0 };
                let span = Solid {
                    bottom,
                    top,
                    floor: top & self.walkable,
                    area: self.area,
                    winding,
                    next: 0,
                };
                canvas.solids.add(row_start + (x - canvas.first_cell[0]) as usize, span)?;
            }
            row.start += 4;
            meter.charge(count + core::mem::take(&mut canvas.solids.walked) / 4);
        }
        Ok(())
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
        let ranges = view.ranges(x);
        (*low, *high) = (ranges.0.to_array(), ranges.1.to_array());
    }
}

impl Relief {
    #[inline(always)]
    fn new([a, b, c]: [Vec3; 3], front_view: Silhouette, [low, high]: [Vec3; 2]) -> Self {
        let (normal, length) = ((b - a).cross(c - a), max(high.x - low.x, high.z - low.z));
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

    /// The levels of the bottoms and tops of the spans in four cells of a row.
    #[inline(always)]
    fn levels(
        &self,
        corner: Vec3,
        [x, z]: [i32; 2],
        side_view: [f32x4; 2],
        front_view: [f32; 2],
    ) -> ([i32; 4], [i32; 4]) {
        let row_height = corner.y + (z as f32 + 0.5 - corner.z) * self.gradient[1];
        let middles = (LANES + (x as f32 + 0.5) - corner.x) * self.gradient[0] + row_height;
        let lowest = side_view[0].fast_max(f32x4::splat(max(front_view[0], self.heights[0])));
        let highest = side_view[1].fast_min(f32x4::splat(min(front_view[1], self.heights[1])));
        // In a cell that is barely touched, rounding can make the three disagree.
        let top = (middles + self.spread).fast_max(lowest).fast_min(highest);
        let bottom = (middles - self.spread).fast_max(lowest).fast_min(top);
        (round_down(bottom), round_up(top))
    }
}

/// +1 if the triangle faces up over the middle of a cell, -1 if down, 0 if it isn't there. The test
/// is exact, and gives a point on an edge to one side, so a closed skin always sums to zero.
fn winding_at(corners: &[Vec3; 3], x: i32, z: i32) -> i8 {
    let from_middle =
        |coordinate: f32, cell: i32| (coordinate * 256.0) as i64 - (i64::from(cell) * 256 + 128);
    let [a, b, c] = corners.map(|corner| (from_middle(corner.x, x), from_middle(corner.z, z)));
    let side = |from: (i64, i64), to: (i64, i64)| {
        (from.1 * to.0).cmp(&(from.0 * to.1)).then(from.cmp(&to)) as i8
    };
    (side(a, b) + side(b, c) + side(c, a)) / 3
}
