//! Foci: the points of interest around which tiles are wanted.

use bytemuck::{Pod, Zeroable};

use crate::{
    error::{Result, require},
    math::{Aabb, IntoVec3, Vec3},
    memory::hash_u64,
    tile::{Grid, TileCoord, TileRange},
};

/// Hysteresis: a loaded tile is kept up to this many tiles beyond a focus, so that a focus that
/// wanders on a border loads nothing twice.
const KEEP_MARGIN_TILES: i32 = 1;

/// A point of interest, such as a player: the tiles under a square around it are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Focus(Aabb);

impl Focus {
    /// Wants the tiles within `radius` of a point on each horizontal axis.
    pub fn new(center: impl IntoVec3, radius: f32) -> Self {
        Self(Aabb::centered(center, Vec3::splat(radius)))
    }

    /// Wants the tiles under a box, such as a whole level's. [`Grid::tiles_in`] counts them.
    pub const fn over(bounds: Aabb) -> Self {
        Self(bounds)
    }

    /// The most tiles that a focus of this radius wants, anywhere within 10,000 tiles of the
    /// origin. Farther out, rounding can add a row and a column. A [grid](Grid::tile_size) or its
    /// [settings](crate::BakeSettings::tile_size) give the size of a tile.
    pub const fn most_tiles(radius: f32, [width, depth]: [f32; 2]) -> usize {
        const fn along(radius: f32, side: f32) -> usize {
            // The extra hundredth of a tile is for rounding.
            let whole = if side > 0.0 { (2.0 * radius / side + 0.01) as usize } else { 0 };
            whole.saturating_add(2)
        }
        along(radius, width).saturating_mul(along(radius, depth))
    }

    /// The tiles that may stay loaded for this focus: those that it wants, and the margin around
    /// them.
    pub(super) fn kept_tiles(&self, grid: &Grid) -> TileRange {
        let wanted = grid.tiles_in(&self.0);
        if wanted.count() == 0 {
            wanted
        } else {
            wanted.grown(KEEP_MARGIN_TILES).intersection(&grid.range)
        }
    }
}

/// The tiles of one navmesh that some foci want.
#[derive(Clone, Copy)]
pub(super) struct WantedTiles<'a> {
    foci: &'a [Focus],
    grid: Grid,
    /// Every tile outside this range is known to be empty, and so is never wanted.
    extent: TileRange,
}

impl<'a> WantedTiles<'a> {
    pub(super) fn new(foci: &'a [Focus], grid: &Grid, extent: TileRange) -> Result<Self> {
        let is_valid = |Focus(bounds): &Focus| !bounds.is_empty() && bounds.size().is_finite();
        require(foci.iter().all(is_valid), "a focus", "finite, with no negative size")?;
        Ok(Self { foci, grid: *grid, extent })
    }

    /// The tiles that each focus wants, for the foci that want any.
    pub(super) fn ranges(&self) -> impl Iterator<Item = TileRange> {
        (0..self.focus_count()).map(|focus| self.range(focus)).filter(|range| range.count() > 0)
    }

    pub(super) fn focus_count(&self) -> usize {
        self.foci.len()
    }

    /// The tiles that one focus wants.
    pub(super) fn range(&self, focus: usize) -> TileRange {
        let under = |Focus(bounds): &Focus| self.grid.tiles_in(bounds).intersection(&self.extent);
        self.foci.get(focus).map_or(TileRange::EMPTY, under)
    }

    /// `N` ranges that hold all the wanted tiles. Each focus's tiles join the range to which that
    /// adds the fewest others, so up to `N` foci add none.
    pub(super) fn merged_ranges<const N: usize>(&self) -> [TileRange; N] {
        let mut merged = [TileRange::EMPTY; N];
        for range in self.ranges() {
            let added = |other: &TileRange| {
                let both = other.count().saturating_add(range.count())
                    - other.intersection(&range).count();
                other.union(&range).count().saturating_sub(both)
            };
            if let Some(nearest) = merged.iter_mut().min_by_key(|other| added(other)) {
                *nearest = nearest.union(&range);
            }
        }
        merged
    }

    /// A hash that changes when the wanted tiles do, or when another focus comes to want them.
    pub(super) fn key(&self) -> u64 {
        let ranges = (0..self.focus_count()).map(|focus| self.range(focus));
        ranges
            .map(|range| if range.count() > 0 { range } else { TileRange::EMPTY })
            .fold(1, |key, range| hash_u64(hash_u64(key ^ range.first.key()) ^ range.last.key()))
    }

    pub(super) fn wants(&self, tile: TileCoord) -> bool {
        self.ranges().any(|range| range.contains(tile))
    }

    /// Whether a tile is wanted, or within the margin around a wanted tile.
    pub(super) fn keeps(&self, tile: TileCoord) -> bool {
        self.ranges().any(|range| range.grown(KEEP_MARGIN_TILES).contains(tile))
    }

    /// A key that sorts tiles by their distance to the nearest focus, and then by coordinate.
    pub(super) fn distance_key(&self, tile: TileCoord) -> (u64, TileCoord) {
        let squared = |Focus(bounds): &Focus| {
            let center = self.grid.tile_at(bounds.center());
            u64::from(center.x.abs_diff(tile.x))
                .pow(2)
                .saturating_add(u64::from(center.z.abs_diff(tile.z)).pow(2))
        };
        (self.foci.iter().map(squared).min().unwrap_or(0), tile)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Tiles of 8 by 8 world units, from -9 to 9 on both axes.
    pub(in crate::stream) const GRID: Grid = Grid {
        cell_size: 0.5,
        cell_height: 0.25,
        tile_cells: [16; 2],
        range: TileRange { first: TileCoord::new(-9, -9), last: TileCoord::new(9, 9) },
        ..Grid::NONE
    };

    #[test]
    fn a_focus_wants_the_tiles_under_it_and_keeps_one_more_ring() {
        let foci = [Focus::new([7., 0., 4.], 2.0)];
        let wanted = WantedTiles::new(&foci, &GRID, GRID.range).unwrap();
        for tile in GRID.range.iter() {
            let is_kept = (-1..=2).contains(&tile.x) && (-1..=1).contains(&tile.z);
            assert_eq!(wanted.wants(tile), (0..=1).contains(&tile.x) && tile.z == 0);
            assert_eq!(wanted.keeps(tile), is_kept);
            assert_eq!(foci[0].kept_tiles(&GRID).contains(tile), is_kept);
        }
    }

    #[test]
    fn most_tiles_is_the_worst_case_over_all_positions() {
        for radius in [0.5, 3.0, 5.0, 11.0] {
            let count = |eighths: i32| {
                GRID.tiles_in(&Focus::new([eighths as f32 / 8.0; 3], radius).0).count()
            };
            let worst = (0..64).map(count).max().unwrap();
            assert_eq!(Focus::most_tiles(radius, GRID.tile_size()) as u64, worst);
        }
    }

    #[test]
    fn the_key_changes_only_when_the_wanted_tiles_do() {
        let key =
            |x| WantedTiles::new(&[Focus::new([x, 0., 4.], 1.0)], &GRID, GRID.range).unwrap().key();
        assert_eq!(key(2.0), key(6.0));
        assert_ne!(key(6.0), key(7.5));
    }

    #[test]
    fn foci_beyond_the_last_range_join_the_nearest() {
        let foci = [4., 68., 4., 52.].map(|x| Focus::new([x, 0., 4.], 1.0));
        let wanted = WantedTiles::new(&foci, &GRID, GRID.range).unwrap();
        let columns = |range: TileRange| range.first.x..=range.last.x;
        assert_eq!(wanted.merged_ranges().map(columns), [0..=0, 8..=8, 6..=6]);
        assert_eq!(wanted.merged_ranges().map(columns), [0..=0, 6..=8]);
    }

    #[test]
    fn distance_is_measured_to_the_nearest_focus() {
        let foci = [Focus::new([4., 0., 4.], 1.0), Focus::new([68., 0., 4.], 1.0)];
        let wanted = WantedTiles::new(&foci, &GRID, GRID.range).unwrap();
        let squared =
            [(0, 0), (3, 1), (6, -1)].map(|(x, z)| wanted.distance_key(TileCoord::new(x, z)).0);
        assert_eq!(squared, [0, 10, 5]);
    }

    #[test]
    fn a_negative_or_non_finite_radius_is_refused() {
        for radius in [-1.0, f32::NAN, f32::INFINITY] {
            assert!(WantedTiles::new(&[Focus::new([0.0; 3], radius)], &GRID, GRID.range).is_err());
        }
    }
}
