//! The coordinates of tiles, and rectangles of them.

use bytemuck::{Pod, Zeroable};

use super::Side;

/// A tile's coordinates in the grid. With z up, `z` counts along the world's -y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct TileCoord {
    /// The column.
    pub x: i32,
    /// The row.
    pub z: i32,
}

impl TileCoord {
    /// The tile in column `x` and row `z`.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The adjacent tile across `side`.
    pub(crate) const fn neighbor(self, side: Side) -> Self {
        let [x, z] = side.step();
        Self::new(self.x.wrapping_add(x), self.z.wrapping_add(z))
    }

    /// The coordinates packed into one word, for hashing.
    pub(crate) const fn key(self) -> u64 {
        (self.x as u32 as u64) << 32 | self.z as u32 as u64
    }
}

impl core::fmt::Display for TileCoord {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(out, "({}, {})", self.x, self.z)
    }
}

/// A rectangle of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct TileRange {
    /// The tile with the smallest coordinates.
    pub first: TileCoord,
    /// The tile with the largest coordinates, which is included.
    pub last: TileCoord,
}

impl TileRange {
    /// The range that holds no tile.
    pub const EMPTY: Self = Self { first: TileCoord::new(0, 0), last: TileCoord::new(-1, -1) };

    /// The range that holds only `tile`.
    pub(crate) const fn of(tile: TileCoord) -> Self {
        Self { first: tile, last: tile }
    }

    /// Whether the tile is inside.
    #[inline]
    pub fn contains(&self, tile: TileCoord) -> bool {
        (self.first.x..=self.last.x).contains(&tile.x)
            && (self.first.z..=self.last.z).contains(&tile.z)
    }

    /// How many tiles are inside.
    #[inline]
    pub fn count(&self) -> u64 {
        let along = |first: i32, last: i32| (i64::from(last) - i64::from(first) + 1).max(0) as u64;
        along(self.first.x, self.last.x).saturating_mul(along(self.first.z, self.last.z))
    }

    /// Every tile inside, in [`TileCoord`]'s order.
    pub fn iter(self) -> impl Iterator<Item = TileCoord> + Clone {
        let Self { first, last } = self;
        core::iter::successors(self.contains(first).then_some(first), move |&TileCoord { x, z }| {
            if z < last.z {
                Some(TileCoord::new(x, z + 1))
            } else {
                (x < last.x).then(|| TileCoord::new(x + 1, first.z))
            }
        })
    }

    /// The tile at `index` of [`Self::iter`].
    pub(crate) fn nth(&self, index: u64) -> Option<TileCoord> {
        let rows = u64::from(self.last.z.abs_diff(self.first.z)) + 1;
        let along = |first: i32, offset: u64| first.wrapping_add(offset as i32);
        (index < self.count()).then(|| {
            TileCoord::new(along(self.first.x, index / rows), along(self.first.z, index % rows))
        })
    }

    /// This range, widened by `tiles` on every side.
    pub(crate) fn grown(&self, tiles: i32) -> Self {
        let moved =
            |TileCoord { x, z }, by| TileCoord::new(x.saturating_add(by), z.saturating_add(by));
        Self { first: moved(self.first, -tiles), last: moved(self.last, tiles) }
    }

    /// The smallest range that holds both.
    pub(crate) fn union(&self, other: &Self) -> Self {
        let both = Self {
            first: TileCoord::new(self.first.x.min(other.first.x), self.first.z.min(other.first.z)),
            last: TileCoord::new(self.last.x.max(other.last.x), self.last.z.max(other.last.z)),
        };
        match (self.count(), other.count()) {
            (0, _) => *other,
            (_, 0) => *self,
            _ => both,
        }
    }

    #[inline]
    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self {
            first: TileCoord::new(self.first.x.max(other.first.x), self.first.z.max(other.first.z)),
            last: TileCoord::new(self.last.x.min(other.last.x), self.last.z.min(other.last.z)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, vec::Vec};

    use super::*;

    fn range(first: [i32; 2], last: [i32; 2]) -> TileRange {
        TileRange {
            first: TileCoord::new(first[0], first[1]),
            last: TileCoord::new(last[0], last[1]),
        }
    }

    #[test]
    fn ranges_behave_as_sets_of_tiles() {
        let ranges = [
            TileRange::EMPTY,
            range([0, 0], [0, 0]),
            range([-2, -1], [1, 3]),
            range([1, 3], [4, 4]),
            range([3, -2], [2, 2]),
        ];
        let tiles = |range: TileRange| range.iter().collect::<BTreeSet<_>>();
        for left in ranges {
            let contained = (-5..5).flat_map(|x| (-5..5).map(move |z| TileCoord::new(x, z)));
            let contained: Vec<_> = contained.filter(|&tile| left.contains(tile)).collect();
            assert_eq!(left.iter().collect::<Vec<_>>(), contained);
            assert_eq!(left.count(), contained.len() as u64);
            assert!((0..).map_while(|index| left.nth(index)).eq(contained));
            for right in ranges {
                assert_eq!(tiles(left.intersection(&right)), &tiles(left) & &tiles(right));
                assert!(tiles(left.union(&right)).is_superset(&(&tiles(left) | &tiles(right))));
            }
        }
    }

    #[test]
    fn an_empty_range_adds_nothing_to_a_union() {
        let far = range([5, 6], [7, 8]);
        assert_eq!([far.union(&TileRange::EMPTY), TileRange::EMPTY.union(&far)], [far; 2]);
    }

    #[test]
    fn the_largest_range_saturates() {
        let all = range([i32::MIN; 2], [i32::MAX; 2]);
        assert_eq!((all.count(), all.grown(1)), (u64::MAX, all));
    }
}
