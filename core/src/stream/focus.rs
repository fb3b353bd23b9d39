//! The places around which tiles are wanted.

use crate::{
    error::{Result, require},
    math::{Aabb, IntoVec3, Vec3},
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
    pub fn new(center: impl IntoVec3, radius: f32) -> Self {
        Self(Aabb::centered(center, Vec3::splat(radius)))
    }

    /// Wants the tiles under a box, such as a whole level's. [`Grid::tiles_in`] counts them.
    pub const fn over(bounds: Aabb) -> Self {
        Self(bounds)
    }

    /// The most tiles that a focus of this radius wants, anywhere within 10,000 tiles of the origin.
    /// Beyond, rounding can add a row and a column. A [grid](Grid::tile_size) or its
    /// [settings](crate::BakeSettings::tile_size) give the size of a tile.
    pub const fn most_tiles(radius: f32, [width, depth]: [f32; 2]) -> usize {
        const fn along(radius: f32, side: f32) -> usize {
            // The extra hundredth of a tile is for rounding.
            let whole = if side > 0.0 { (2.0 * radius / side + 0.01) as usize } else { 0 };
            whole.saturating_add(2)
        }
        along(radius, width).saturating_mul(along(radius, depth))
    }

    /// The tiles that may be kept for it.
    pub(super) fn kept(&self, grid: &Grid) -> TileRange {
        let wanted = grid.tiles_in(&self.0);
        if wanted.count() == 0 { wanted } else { wanted.grown(MARGIN).intersection(&grid.range) }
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
