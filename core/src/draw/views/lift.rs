//! The offset that keeps navigation views above the level. A navmesh may lie one cell height under
//! the ground, so it is drawn that much higher, and paths and searches higher still.

use crate::{math::Vec3, tile::Grid};

/// An upward offset of `height_cells` cell heights.
pub(super) fn lift(grid: &Grid, height_cells: f32) -> Vec3 {
    grid.up().vector() * (height_cells * grid.cell_height())
}
