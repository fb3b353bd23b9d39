//! What every stage works with: the scratch, the rules, the tile's place, and a meter of work.
//!
//! A stage is a plain struct of extents and cursors. Its `advance` does one batch of work, and
//! returns its output once it has finished. Batches don't depend on the caller's budget, so neither
//! does the tile.

use core::ops::Range;

use super::rules::Rules;
use crate::{
    math::{Aabb, MAX_COORDINATE, Vec3},
    memory::Arena,
    tile::TileCoord,
};

/// A batch ends once it has done this much work. A unit is about one span or vertex visited.
const BATCH: usize = 512;

#[derive(Default)]
pub(super) struct Meter {
    pub(super) work: usize,
}

impl Meter {
    #[inline]
    pub(super) fn charge(&mut self, work: usize) {
        self.work += work;
    }

    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.work < BATCH
    }

    /// Takes as many of the items from `next` to `end` as fill a batch at one unit each.
    #[inline]
    pub(super) fn take(&mut self, next: &mut usize, end: usize) -> Range<usize> {
        let items = *next..end.min(*next + BATCH);
        self.charge(items.len() + 1);
        *next = items.end;
        items
    }
}

pub(super) struct Workshop<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) arena: &'a mut Arena,
    pub(super) rules: &'a Rules,
    pub(super) frame: Frame,
    pub(super) meter: Meter,
}

/// The columns that one tile is baked in: the tile and its border, row by row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub(super) coord: TileCoord,
    /// The grid's cell in column 0.
    pub(super) first_cell: [i32; 2],
    pub(super) width: usize,
    pub(super) depth: usize,
    pub(super) border: usize,
}

impl Frame {
    pub(super) fn new(rules: &Rules, coord: TileCoord) -> Self {
        let first_cell = rules.grid.first_cell_of(coord).map(|cell| cell - rules.border as i32);
        let [width, depth] = rules.columns;
        Self { coord, first_cell, width, depth, border: rules.border }
    }

    pub(super) fn columns(&self) -> usize {
        self.width * self.depth
    }

    /// The middle of a column at a level of the grid, with y up.
    pub(super) fn middle(&self, rules: &Rules, column: usize, level: i32) -> Vec3 {
        let (x, z) = ((column % self.width) as i32, (column / self.width) as i32);
        let cell = Vec3::new(
            (self.first_cell[0] + x) as f32 + 0.5,
            level as f32,
            (self.first_cell[1] + z) as f32 + 0.5,
        );
        cell * rules.grid.cell() + rules.grid.origin
    }

    /// A box in the world that every triangle in these rows reaches, with room for rounding.
    pub(super) fn reach(&self, rules: &Rules, rows: Range<usize>) -> Aabb {
        let [x, z] = self.first_cell.map(|cell| cell as f32);
        let corner = |cell: Vec3, margin: f32, y: f32| {
            let point = (cell + margin * 0.125) * rules.grid.cell() + rules.grid.origin;
            let slack = (point.abs() + rules.grid.origin.abs()) * (margin * 4.0 * f32::EPSILON);
            rules.grid.up().to_world(Vec3 { y, ..point + slack })
        };
        Aabb::around([
            corner(Vec3::new(x, 0.0, z + rows.start as f32), -1.0, -MAX_COORDINATE),
            corner(Vec3::new(x + self.width as f32, 0.0, z + rows.end as f32), 1.0, MAX_COORDINATE),
        ])
    }
}
