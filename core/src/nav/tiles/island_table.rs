//! The tables that say which island each polygon is on. `islands.rs` fills them.

use crate::memory::{Extent, Layout, Usage};

/// A union-find forest over all loaded polygons, which are numbered from 1. Its arrays lie at the
/// back of the storage, so they can be written while the rest is read.
#[derive(Clone, Copy, Debug)]
pub(super) struct IslandTable {
    /// For each tile slot, the number of the tile's first polygon.
    pub(super) first_numbers: Extent<u32>,
    /// The parent of polygon number `n`, at index `n - 1`.
    pub(super) parents: Extent<u32>,
    /// How many polygons are loaded.
    pub(super) polygons: u32,
    high_water: u32,
    pub(super) phase: IslandPhase,
}

/// How far the islands have been rebuilt. `tile` is a rank among the loaded tiles, and `next` is a
/// polygon number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IslandPhase {
    Number { tile: usize, next: u32 },
    Join { tile: usize },
    Flatten { next: u32 },
    Current,
}

impl IslandTable {
    pub(super) const fn new(layout: &mut Layout, tiles: usize, polygons: usize) -> Self {
        let parents = layout.take_back(polygons);
        let first_numbers = layout.take_back(if polygons > 0 { tiles } else { 0 });
        Self { first_numbers, parents, polygons: 0, high_water: 0, phase: IslandPhase::Current }
    }

    pub(super) fn usage(&self) -> Usage {
        let used = self.polygons as usize;
        let high_water = self.high_water as usize;
        Usage { used, high_water, capacity: self.parents.len() }
    }

    pub(super) fn invalidate(&mut self) {
        self.phase = IslandPhase::Number { tile: 0, next: 1 };
    }

    /// Takes over another table's islands, or leaves them to be found again if they don't fit.
    pub(super) fn copy_from(&mut self, bytes: &mut [u8], from: &Self, from_bytes: &[u8]) {
        self.count_polygons(from.polygons as usize, self.polygons as usize);
        self.first_numbers.copy_from(bytes, from.first_numbers, from_bytes);
        self.parents.copy_from(bytes, from.parents, from_bytes);
        self.phase = from.phase;
        if self.parents.len().min(from.parents.len()) < from.polygons as usize {
            self.invalidate();
        }
    }

    /// Counts the polygons of a tile that was added or removed.
    pub(super) fn count_polygons(&mut self, added: usize, removed: usize) {
        debug_assert!(removed <= self.polygons as usize, "only counted polygons are removed");
        self.polygons = self.polygons.wrapping_add(added as u32).wrapping_sub(removed as u32);
        self.high_water = self.high_water.max(self.polygons);
    }
}
