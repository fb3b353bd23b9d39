//! A source's triangle in the grid's own units, and whether it can be walked on. Every pass over
//! the triangles starts here, so all agree on where a triangle lies.

use wide::f32x4;

use super::height_scale::{SLOPE_STEPS, coded_gradient};
use crate::{
    bake::input::BakeConfig,
    geometry::Triangle,
    math::{
        Vec3,
        lanes::{cross, to_f32x4, to_vec3},
        max, min, nearest_integer,
    },
};

/// Adding and subtracting this snaps vertices to 1/256 of a cell, so geometry that is meant to lie
/// on the grid does, in any units.
pub(super) const SNAP: f32 = 49_152.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CellTriangle {
    /// In cells and cell heights from the grid's origin, with y up.
    pub(crate) vertices: [Vec3; 3],
    /// In world proportions, with y up, and of any length.
    pub(crate) normal: Vec3,
}

impl CellTriangle {
    /// The vertices of [`Self::new`], in the first three lanes.
    #[inline(always)]
    pub(crate) fn snap(triangle: &Triangle, config: &BakeConfig) -> [f32x4; 3] {
        let grid = &config.grid;
        let origin = to_f32x4(grid.origin);
        let cell = f32x4::from_array([grid.cell_size, grid.cell_height, grid.cell_size, 1.0]);
        let snap = |index: usize| ((corner(triangle, index, config) - origin) / cell + SNAP) - SNAP;
        [snap(0), snap(1), snap(2)]
    }

    /// `snapped` is the result of [`Self::snap`].
    #[inline(always)]
    pub(crate) fn new(triangle: &Triangle, [a, b, c]: [f32x4; 3], config: &BakeConfig) -> Self {
        let edge = |to: usize| {
            (corner(triangle, to, config) - corner(triangle, 0, config)) / config.grid.cell_size
        };
        Self {
            vertices: [to_vec3(a), to_vec3(b), to_vec3(c)],
            normal: to_vec3(cross(edge(1), edge(2))),
        }
    }

    /// Whether the triangle faces up, and is no steeper than the slope limit.
    #[inline(always)]
    pub(crate) fn is_gentle(&self, config: &BakeConfig) -> bool {
        let normal = self.normal;
        (normal.y > 0.0) & (normal.y * normal.y > config.slope_cosine_squared * normal.dot(normal))
    }

    /// A gentle triangle's greater gradient, along x or z, in [`SLOPE_STEPS`] and rounded up.
    #[inline(always)]
    pub(super) fn slope_code(&self, config: &BakeConfig) -> u8 {
        let Vec3 { x, y, z } = self.normal;
        let fraction = max(x.abs(), z.abs()) / (y * coded_gradient(config));
        // Adding a little under a half rounds up, yet leaves a floor that is all but flat at 0.
        nearest_integer(min(fraction, 1.0) * SLOPE_STEPS as f32 + 0.499) as u8
    }
}

#[inline(always)]
fn corner(triangle: &Triangle, index: usize, config: &BakeConfig) -> f32x4 {
    to_f32x4(config.grid.up().to_y_up(triangle.corners[index]))
}
