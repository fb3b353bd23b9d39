//! The places around which tiles are wanted.

use crate::{
    error::{Result, require},
    math::{Aabb, Vec3, floor},
    memory::scramble,
    tile::{Grid, TileCoord, TileRange},
};

/// A tile is kept this many beyond a focus, so that one that wanders on a border loads nothing
/// twice.
const MARGIN: i32 = 1;

/// A point of interest, such as a player: the tiles under a square around it are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Focus(Aabb);

impl Focus {
    /// Wants the tiles within `radius` of a point on each level axis.
    pub fn new(center: impl Into<Vec3>, radius: f32) -> Self {
        Self(Aabb::centered(center, Vec3::splat(radius)))
    }

    /// Wants the tiles under a box, such as a whole level's.
    pub const fn over(bounds: Aabb) -> Self {
        Self(bounds)
    }

    /// The most tiles that a focus of this size wants, wherever it is.
    pub fn most_tiles(&self, grid: &Grid) -> usize {
        let size = grid.up().to_y_up(self.0.size()).abs() / grid.cell_size;
        // The extra hundredth of a tile is for rounding.
        let along =
            |cells: f32, side: u16| floor(cells / f32::from(side) + 0.01).max(0) as usize + 2;
        along(size.x, grid.tile_cells[0]).saturating_mul(along(size.z, grid.tile_cells[1]))
    }
}

/// Some foci, on the tiles of one navmesh.
#[derive(Clone, Copy)]
pub(super) struct Interest<'a> {
    foci: &'a [Focus],
    grid: Grid,
    extent: TileRange,
}

impl<'a> Interest<'a> {
    pub(super) fn new(foci: &'a [Focus], grid: &Grid, extent: TileRange) -> Result<Self> {
        let is_sound = |Focus(bounds): &Focus| !bounds.is_empty() && bounds.size().is_finite();
        require(foci.iter().all(is_sound), "a focus", "finite, with no negative size")?;
        Ok(Self { foci, grid: *grid, extent })
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = TileRange> {
        let ranges = self
            .foci
            .iter()
            .map(|Focus(bounds)| self.grid.tiles_in(bounds).intersection(&self.extent));
        ranges.filter(|range| range.count() > 0)
    }

    /// A number that changes when the wanted tiles do.
    pub(super) fn key(&self) -> u64 {
        self.ranges()
            .fold(1, |key, range| scramble(scramble(key ^ range.first.key()) ^ range.last.key()))
    }

    pub(super) fn wants(&self, tile: TileCoord) -> bool {
        self.ranges().any(|range| range.contains(tile))
    }

    pub(super) fn keeps(&self, tile: TileCoord) -> bool {
        self.ranges().any(|range| range.grown(MARGIN).contains(tile))
    }

    /// What orders tiles from the nearest to a focus to the farthest.
    pub(super) fn remoteness(&self, tile: TileCoord) -> (u64, TileCoord) {
        let squared = |Focus(bounds): &Focus| {
            let center = self.grid.tile_at(bounds.center());
            u64::from(center.x.abs_diff(tile.x))
                .pow(2)
                .saturating_add(u64::from(center.z.abs_diff(tile.z)).pow(2))
        };
        (self.foci.iter().map(squared).min().unwrap_or(0), tile)
    }
}
