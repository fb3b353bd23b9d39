//! A loose quadtree over the tiles, flattened to a sort key. Among things that are sorted by it,
//! those near a tile are found by a few searches, however many there are and however large.

use bytemuck::{Pod, Zeroable};

use super::{TileCoord, TileRange};

/// Where a thing is filed. It is at most `1 << level` tiles wide, and its first tile is in `cell`,
/// which is that wide too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LooseCell {
    level: u32,
    cell: TileCoord,
}

impl LooseCell {
    pub(crate) const FIRST: Self = Self { level: 0, cell: TileCoord::new(i32::MIN, i32::MIN) };

    /// The cell of a thing that is near every tile.
    pub(crate) const EVERYWHERE: Self = Self { level: 31, cell: TileCoord::new(-1, -1) };

    pub(crate) fn of(TileRange { first, last }: TileRange) -> Self {
        let spans = last.x.abs_diff(first.x) | last.z.abs_diff(first.z);
        match u32::BITS - spans.leading_zeros() {
            31.. => Self::EVERYWHERE,
            level => Self { level, cell: TileCoord::new(first.x >> level, first.z >> level) },
        }
    }

    /// This cell, if a thing in it may overlap `tiles`. Otherwise a later one, with no such cell in
    /// between.
    pub(crate) fn skip_to_near(self, tiles: TileRange) -> Self {
        let Self { level, cell: TileCoord { x, z } } = self;
        if level >= Self::EVERYWHERE.level {
            return self;
        }
        let lowest = |first: i32| first.saturating_sub((1 << level) - 1) >> level;
        let first = TileCoord::new(lowest(tiles.first.x), lowest(tiles.first.z));
        let last = TileCoord::new(tiles.last.x >> level, tiles.last.z >> level);
        let cell = if x < first.x {
            first
        } else if x <= last.x && z <= last.z {
            TileCoord::new(x, z.max(first.z))
        } else if x < last.x {
            TileCoord::new(x + 1, first.z)
        } else {
            return Self { level: level + 1, ..Self::FIRST };
        };
        Self { level, cell }
    }

    /// The first index from `first` on whose thing may overlap `tiles`, in a sorted list of `len`.
    /// If there is none, it is `len` or more.
    pub(crate) fn next_near(
        tiles: TileRange,
        mut first: u32,
        len: u32,
        cell_at: impl Fn(u32) -> Self,
    ) -> u32 {
        while first < len {
            let cell = cell_at(first);
            let wanted = cell.skip_to_near(tiles);
            if wanted == cell {
                break;
            }
            let mut end = len;
            first += 1;
            while first < end {
                let middle = first.midpoint(end);
                if cell_at(middle) < wanted { first = middle + 1 } else { end = middle }
            }
        }
        first
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;
    use std::vec::Vec;

    use super::*;
    use crate::memory::hash_u64;

    /// The indices that a walk through sorted ranges stops at, and how many cells it read.
    fn near(ranges: &[TileRange], tiles: TileRange) -> (Vec<u32>, u32) {
        let reads = Cell::new(0);
        let len = ranges.len() as u32;
        let next = |first| {
            let cell_at = |index| {
                reads.set(reads.get() + 1);
                LooseCell::of(ranges[index as usize])
            };
            Some(LooseCell::next_near(tiles, first, len, cell_at)).filter(|&index| index < len)
        };
        (core::iter::successors(next(0), |index| next(index + 1)).collect(), reads.get())
    }

    #[test]
    fn no_range_that_overlaps_is_missed_at_any_size() {
        let range = |seed: u64| {
            let random = |draw: u64| (hash_u64(seed * 8 + draw) >> 32) as i32;
            let shift = if seed.is_multiple_of(4) { random(0) & 31 } else { 27 };
            let [a, b, c, d] = [1, 2, 3, 4].map(|draw| random(draw) >> shift);
            let [first, last] = [TileCoord::new(a, b), TileCoord::new(c, d)].map(TileRange::of);
            if seed.is_multiple_of(3) { first } else { first.union(&last) }
        };
        let mut ranges: Vec<_> = (0..500).map(range).collect();
        ranges.sort_by_key(|&range| LooseCell::of(range));
        for tiles in (500..1000).map(range) {
            let (found, _) = near(&ranges, tiles);
            for (range, index) in ranges.iter().zip(0..) {
                let overlaps = range.intersection(&tiles).count() > 0;
                assert!(!overlaps || found.contains(&index), "{range:?} and {tiles:?}");
            }
        }
    }

    #[test]
    fn one_huge_range_doesn_t_slow_the_search_among_small_ones() {
        let world = TileRange::of(TileCoord::new(0, 0)).grown(100);
        let mut ranges: Vec<_> = world.iter().map(TileRange::of).chain([world]).collect();
        ranges.sort_by_key(|&range| LooseCell::of(range));
        let tile = TileRange::of(TileCoord::new(7, -9));
        let (found, reads) = near(&ranges, tile);
        assert!(found.iter().map(|&index| ranges[index as usize]).eq([tile, world]));
        assert!(reads < 50, "{reads}");
    }
}
