//! Sets up four triangles for rasterising, one in each lane. `plain` has the same steps for one.

use wide::{f32x4, i32x4};

use super::{
    rasterizer::Rasterizer,
    views::{ALMOST_HALF, HeightPlane, Silhouette, cross, extent, sorted},
};
use crate::{
    bake::raster::{
        cell_triangle::SNAP,
        height_scale::{SLOPE_STEPS, coded_gradient},
    },
    error::Limit,
    geometry::Triangle,
    math::{UpAxis, lanes::round},
};

/// The bits of a triangle's [`TriangleGroup::shapes`].
pub(super) mod shape {
    /// It is in more than one column.
    pub(in super::super) const WIDE: i32 = 1;
    /// It is in more than one row.
    pub(in super::super) const DEEP: i32 = 2;
    /// Its spans may differ in height.
    pub(in super::super) const TALL: i32 = 4;
    /// It misses the strip.
    pub(in super::super) const OUTSIDE: i32 = 8;
    /// It needs the plain rasteriser.
    pub(in super::super) const RARE: i32 = 16;
}

/// Four triangles. A view is valid only for those that need it.
#[derive(Default)]
pub(super) struct TriangleGroup {
    pub(super) shapes: i32x4,
    /// The start and end of the window's cells under each triangle's box, on x and on z.
    pub(super) cells: [[i32x4; 2]; 2],
    /// The heights to store for the lowest bottom and the highest top.
    pub(super) heights: [i32x4; 2],
    /// The slope code, or -1 where it is too steep to walk.
    pub(super) slopes: i32x4,
    /// The vertices' x and z.
    pub(super) outlines: [[f32x4; 3]; 2],
    pub(super) top_view: Silhouette<f32x4>,
    pub(super) front_view: Silhouette<f32x4>,
    pub(super) side_view: Silhouette<f32x4>,
    pub(super) plane: HeightPlane<f32x4>,
}

#[inline(always)]
pub(super) fn round_outwards([low, high]: [f32x4; 2], almost_half: f32) -> [i32x4; 2] {
    [round(low - almost_half), round(high + almost_half)]
}

#[inline(always)]
fn as_mask(comparison: f32x4) -> i32x4 {
    bytemuck::cast(comparison)
}

/// The three vertices' coordinates on each axis, with y up.
#[inline(always)]
fn transpose(triangles: [&Triangle; 4], up: UpAxis) -> [[f32x4; 3]; 3] {
    // Each of these is one load.
    let front = |index: usize| {
        let [a, b, _] = &triangles[index].corners;
        f32x4::from_array([a.x, a.y, a.z, b.x])
    };
    let middle = |index: usize| {
        let [_, b, c] = &triangles[index].corners;
        f32x4::from_array([b.y, b.z, c.x, c.y])
    };
    let [ax, ay, az, bx] = f32x4::transpose([front(0), front(1), front(2), front(3)]);
    let [by, bz, cx, cy] = f32x4::transpose([middle(0), middle(1), middle(2), middle(3)]);
    let cz = f32x4::from_array(triangles.map(|triangle| triangle.corners[2].z));
    match up {
        UpAxis::Y => [[ax, bx, cx], [ay, by, cy], [az, bz, cz]],
        UpAxis::Z => [[ax, bx, cx], [az, bz, cz], [-ay, -by, -cy]],
    }
}

impl TriangleGroup {
    #[inline(never)]
    pub(super) fn set_up(&mut self, triangles: [&Triangle; 4], rasterizer: &Rasterizer<'_>) {
        let Rasterizer { config, encoding, .. } = rasterizer;
        let grid = &config.grid;
        let world = transpose(triangles, grid.up());
        let snap = |[a, b, c]: [f32x4; 3], origin: f32, cell: f32| {
            let snap = |value: f32x4| ((value - origin) / cell + SNAP) - SNAP;
            [snap(a), snap(b), snap(c)]
        };
        let x = snap(world[0], grid.origin.x, grid.cell_size);
        let y = snap(world[1], grid.origin.y, grid.cell_height);
        let z = snap(world[2], grid.origin.z, grid.cell_size);
        let units = encoding.scale.cell_height() as f32;
        let y = [y[0] * units, y[1] * units, y[2] * units];
        self.outlines = [x, z];

        // A sum of magnitudes also catches a NaN. Near the limit, the plain rasteriser decides.
        let sum = |[a, b, c]: [f32x4; 3]| a.abs() + b.abs() + c.abs();
        let limit = 0.99 * Limit::GridReach.maximum() as f32;
        let is_near = as_mask((sum(x) + sum(y) + sum(z)).simd_le(limit));

        let edge = |to: usize| {
            let along = |axis: usize| (world[axis][to] - world[axis][0]) / grid.cell_size;
            [along(0), along(1), along(2)]
        };
        let normal = cross([edge(1), edge(2)]);
        self.slopes = slope_codes(normal, config.slope_cosine_squared, coded_gradient(config));

        let mut cells_along = |axis: usize, values: [f32x4; 3], facing: f32x4| {
            let [first, end] = round_outwards(extent(values), ALMOST_HALF);
            let [first, end] =
                [first - rasterizer.first_cell[axis], end - rasterizer.first_cell[axis]];
            let is_long = (end - first).simd_gt(1);
            // Adding a mask takes one off, and subtracting one adds one.
            let is_between = !end.simd_gt(first);
            let is_behind = is_between & as_mask(facing.simd_gt(0.0));
            let allowed = &rasterizer.cells[axis];
            let start = (first + is_behind).max(allowed.start.into());
            let end = (end - (is_between ^ is_behind)).min(allowed.end.into());
            self.cells[axis] = [start, end];
            [is_long, end.simd_gt(start)]
        };
        let [is_wide, has_columns] = cells_along(0, x, normal[0]);
        let [is_deep, has_rows] = cells_along(1, z, normal[2]);

        let [bottom, top] = round_outwards(extent(y), rasterizer.almost_half_level());
        let origins = encoding.origins();
        self.heights = [bottom - origins[0], top - origins[1]];
        let is_tall = (top - bottom).simd_gt(1);
        // Rounding can take a span a level beyond the triangle's own.
        let fits = bottom.simd_gt(encoding.usable[0]) & top.simd_lt(encoding.usable[1]);

        let is_inside = has_columns & has_rows;
        self.shapes = (is_wide & shape::WIDE)
            | (is_deep & shape::DEEP)
            | (is_tall & shape::TALL)
            | (!is_inside & shape::OUTSIDE)
            | ((!is_near | (is_inside & !fits)) & shape::RARE);

        if (is_inside & is_deep).any() {
            let [z, x, y] = sorted([z, x, y]);
            self.top_view = Silhouette::new(z, x);
            self.front_view = Silhouette::new(z, y);
        }
        let needs_side_view = is_inside & is_wide & is_tall;
        if needs_side_view.any() {
            let [x, y] = sorted([x, y]);
            self.side_view = Silhouette::new(x, y);
        }
        if (needs_side_view & is_deep).any() {
            self.plane = HeightPlane::new([x, y, z]);
        }
    }
}

/// As `CellTriangle::slope_code`, with -1 for a triangle that isn't gentle.
#[inline(always)]
fn slope_codes([x, y, z]: [f32x4; 3], cosine_squared: f32, coded_gradient: f32) -> i32x4 {
    let is_gentle = y.simd_gt(0.0) & (y * y).simd_gt((x * x + y * y + z * z) * cosine_squared);
    let fraction = x.abs().fast_max(z.abs()) / (y * coded_gradient);
    round(fraction.fast_min(f32x4::ONE) * SLOPE_STEPS as f32 + 0.499) | !as_mask(is_gentle)
}
