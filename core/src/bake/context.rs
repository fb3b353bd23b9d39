//! What every stage works with: the scratch, the settings in cells, the tile's columns and a meter
//! of work.
//!
//! A stage is a plain struct of extents and cursors. Its `advance` does one batch of work, and
//! returns its output once it has finished. Batches don't depend on the caller's budget, so neither
//! does the tile.

use core::ops::Range;

use super::input::{BakeConfig, Source};
use crate::{
    math::{Aabb, MAX_COORDINATE, Vec3},
    memory::Arena,
    scene::PlaneWindow,
    tile::{TileCoord, TileDigest},
};

/// A batch ends once it has done this much work. A unit is about one span or vertex visited.
const BATCH_WORK: usize = 512;

/// The scratch that stages aim to stay within, for each column: 61 KiB for a default tile, which
/// leaves room in 64 KiB for the baker itself.
const TARGET_BYTES_PER_COLUMN: usize = 39;

/// Counts the work of the current batch.
#[derive(Default)]
pub(crate) struct WorkMeter {
    pub(crate) work: usize,
}

impl WorkMeter {
    #[inline]
    pub(crate) fn charge(&mut self, work: usize) {
        self.work += work;
    }

    /// Whether the current batch may do more work.
    #[inline]
    pub(crate) fn has_room(&self) -> bool {
        self.work < BATCH_WORK
    }

    /// Takes up to one batch of the items from `next` to `end`, charges a unit for each, and moves
    /// `next` past them.
    #[inline]
    pub(crate) fn take_batch(&mut self, next: &mut usize, end: usize) -> Range<usize> {
        debug_assert!(*next <= end, "a cursor is past its end");
        let items = *next..end.min(*next + BATCH_WORK);
        self.charge(items.len() + 1);
        *next = items.end;
        items
    }

    /// As [`Self::take_batch`], for items that take a few instructions each.
    #[inline]
    pub(crate) fn take_quick_batch(&mut self, next: &mut usize, end: usize) -> Range<usize> {
        debug_assert!(*next <= end, "a cursor is past its end");
        let items = *next..end.min(*next + 4 * BATCH_WORK);
        self.charge(items.len() / 4 + 1);
        *next = items.end;
        items
    }
}

/// What a stage borrows from the baker while it works.
pub(crate) struct BakeContext<'a> {
    /// The scratch, which `arena` divides into extents.
    pub(crate) bytes: &'a mut [u8],
    pub(crate) arena: &'a mut Arena,
    pub(crate) config: &'a BakeConfig,
    pub(crate) window: TileWindow,
    pub(crate) meter: WorkMeter,
    /// The digest that the tile is sealed with.
    pub(crate) digest: &'a mut TileDigest,
}

impl BakeContext<'_> {
    /// Whether the arena's front ends at the byte offset `end`, with nothing allocated at its back.
    /// For assertions.
    pub(crate) fn scratch_ends_at(&self, end: usize) -> bool {
        self.arena.used() == end.next_multiple_of(4)
    }

    /// A stage that can trade time for memory keeps the scratch within this, however much there is
    /// to spare. The high-water mark is then a good size for the scratch.
    pub(crate) fn target_bytes(&self) -> usize {
        self.window.column_count().saturating_mul(TARGET_BYTES_PER_COLUMN)
    }

    /// What such a stage may add to the scratch that is in use. A tile that is over the target
    /// anyway gets a share of its own size, so that its time stays in proportion.
    pub(crate) fn spare_bytes(&self) -> usize {
        let used = self.arena.used();
        self.target_bytes().checked_sub(used).unwrap_or(used / 4).max(used / 32)
    }

    /// The index of the next volume after `index` that may affect the tile.
    pub(crate) fn volume_after(&self, source: &(impl Source + ?Sized), index: u32) -> u32 {
        let first = index.saturating_add(1);
        source.next_volume(first, &self.window.volume_bounds(self.config)).max(first)
    }
}

/// The columns that one tile is baked in: the tile and its border, row by row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileWindow {
    pub(crate) coord: TileCoord,
    /// The grid's cell in column 0.
    pub(crate) first_cell: [i32; 2],
    /// The number of columns along x, border included.
    pub(crate) width: usize,
    /// The number of rows along z, border included.
    pub(crate) depth: usize,
    /// The border's width in cells.
    pub(crate) border: usize,
}

impl TileWindow {
    pub(crate) fn new(config: &BakeConfig, coord: TileCoord) -> Self {
        let first_cell =
            config.grid.first_cell_of(coord).map(|cell| cell - config.border_cells as i32);
        let [width, depth] = config.columns;
        Self { coord, first_cell, width, depth, border: config.border_cells }
    }

    pub(crate) fn column_count(&self) -> usize {
        self.width * self.depth
    }

    /// The columns of the tile itself, and of `margin` cells around it, on x (0) or z (1).
    pub(crate) fn inner(&self, axis: usize, margin: usize) -> Range<usize> {
        let skipped = self.border.saturating_sub(margin);
        skipped..[self.width, self.depth][axis] - skipped
    }

    /// The centre of a cell, `y` cell heights above the grid's origin, with y up.
    pub(crate) fn cell_center(&self, config: &BakeConfig, cell: [usize; 2], y: f32) -> Vec3 {
        let [x, z] = cell.map(|cell| cell as f32 + 0.5);
        self.point(config, Vec3::new(x, y, z))
    }

    /// Converts a point from the window's cells to world units, with y up.
    pub(crate) fn point(&self, config: &BakeConfig, in_cells: Vec3) -> Vec3 {
        (in_cells + self.corner()) * config.grid.cell() + config.grid.origin
    }

    /// Converts a box with y up from world units to the window's cells.
    pub(crate) fn box_in_cells(&self, config: &BakeConfig, bounds: &Aabb) -> Aabb {
        let in_cells =
            |point: Vec3| (point - config.grid.origin) / config.grid.cell() - self.corner();
        Aabb::new(in_cells(bounds.min), in_cells(bounds.max))
    }

    /// The window's first cell, at the height of the grid's origin.
    fn corner(&self) -> Vec3 {
        Vec3::new(self.first_cell[0] as f32, 0.0, self.first_cell[1] as f32)
    }

    /// A box in world space that overlaps every volume that affects the tile. A grown volume
    /// reaches a radius and under a cell past its outline.
    pub(crate) fn volume_bounds(&self, config: &BakeConfig) -> Aabb {
        let Aabb { min, max } = self.world_bounds(config, 0..self.depth);
        let margin = config.grid.agent_radius + 2.0 * config.grid.cell_size;
        Aabb::new(min - margin, max + margin).padded()
    }

    /// A box in world space that overlaps every triangle in these rows, padded for rounding.
    pub(crate) fn world_bounds(&self, config: &BakeConfig, rows: Range<usize>) -> Aabb {
        let [x, z] = self.first_cell.map(|cell| cell as f32);
        let corner = |cell: Vec3, margin: f32, y: f32| {
            let point = (cell + margin * 0.125) * config.grid.cell() + config.grid.origin;
            let slack = (point.abs() + config.grid.origin.abs()) * (margin * 4.0 * f32::EPSILON);
            config.grid.up().to_world(Vec3 { y, ..point + slack })
        };
        Aabb::around([
            corner(Vec3::new(x, 0.0, z + rows.start as f32), -1.0, -MAX_COORDINATE),
            corner(Vec3::new(x + self.width as f32, 0.0, z + rows.end as f32), 1.0, MAX_COORDINATE),
        ])
    }

    /// The window as a scene needs it, to cut its planes.
    pub(crate) fn for_planes(&self, config: &BakeConfig) -> PlaneWindow {
        PlaneWindow {
            bounds: self.world_bounds(config, 0..self.depth),
            up: config.grid.up(),
            agent_height: config.grid.agent_height(),
            slope_cosine_squared: config.slope_cosine_squared,
        }
    }
}
