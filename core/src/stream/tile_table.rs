//! The tile table: the tiles that a streamer tracks, which of them are out of date, and which to
//! work on next.

use bytemuck::{Pod, Zeroable};

use super::focus::WantedTiles;
use crate::{
    error::{Buffer, Result},
    memory::{Layout, StorageVec, Usage},
    tile::{TileCoord, TileDigest, TileRange},
};

/// The states of a [`TileEntry`].
pub(super) mod state {
    /// The navmesh has the tile as a fresh bake would give it.
    pub(crate) const CURRENT: u16 = 0;
    /// The tile is missing, or an edit has come near it.
    pub(crate) const DUE: u16 = 1;
    /// Baking or loading the tile failed, and the error has been reported.
    pub(crate) const FAILED: u16 = 2;
    /// The tile was baked before the streamer met it, and hasn't been compared with the world.
    pub(crate) const UNCHECKED: u16 = 3;
}

/// What the navmesh held for a [`TileEntry`] when that was last current.
pub(super) mod held {
    pub(crate) const UNKNOWN: u8 = 0;
    pub(crate) const NO_POLYGONS: u8 = 1;
    pub(crate) const TILE_WITH_DIGEST: u8 = 2;
    pub(crate) const TILE_WITHOUT_DIGEST: u8 = 3;
}

/// Hashes that change when an edit of the source comes near a tile. They are far cheaper than its
/// digest, but mean nothing once the program ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fingerprint {
    pub(super) triangles: u32,
    pub(super) volumes: u32,
}

/// What the streamer knows of one tile.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TileEntry {
    pub(super) coord: TileCoord,
    /// The source's fingerprint when the tile was admitted, or when work on it last ended.
    pub(super) fingerprint: Fingerprint,
    /// The digest of the world for which `held` was right.
    pub(super) digest: TileDigest,
    /// One of the constants in [`held`].
    pub(super) held: u8,
    /// 1 if the generated links that start in the tile are out of date.
    pub(super) has_due_links: u8,
    /// One of the constants in [`state`].
    pub(super) state: u16,
    /// The table's pick count when the tile last became due.
    pub(super) due_since: u32,
}

impl TileEntry {
    pub(super) fn new(coord: TileCoord, state: u16) -> Self {
        Self { coord, state, digest: TileDigest::STALE, held: held::UNKNOWN, ..Self::zeroed() }
    }

    pub(super) fn holding(self, held: u8) -> Self {
        Self { held, ..self }
    }

    pub(super) fn with_fingerprint(self, fingerprint: Fingerprint) -> Self {
        Self { fingerprint, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TileTable {
    /// Sorted by coordinate, with no duplicates.
    entries: StorageVec<TileEntry>,
    /// How many entries are in each state.
    counts: [usize; 4],
    due_links: usize,
    /// Counts the tiles that have been picked, and wraps.
    pick_count: u32,
    /// The tile whose fingerprint was last compared with the source's.
    last_compared: TileCoord,
    /// How many entries are yet to be compared since the source's last edit.
    uncompared: usize,
}

impl TileTable {
    pub(super) const fn new(layout: &mut Layout, capacity: usize) -> Self {
        Self {
            entries: StorageVec::new(Buffer::StreamedTiles, layout, capacity),
            counts: [0; 4],
            due_links: 0,
            pick_count: 0,
            last_compared: TileCoord::new(0, 0),
            uncompared: 0,
        }
    }

    pub(super) fn usage(&self) -> Usage {
        self.entries.usage()
    }

    pub(super) fn check_room_for(&self, other: &Self) -> Result<()> {
        self.entries.check_room_for(&other.entries)
    }

    /// Becomes a copy of a table that it has room for.
    pub(super) fn copy_from(&mut self, bytes: &mut [u8], from: &Self, from_bytes: &[u8]) {
        self.entries.copy_from(bytes, &from.entries, from_bytes);
        *self = Self { entries: self.entries, ..*from };
    }

    pub(super) fn count(&self, state: u16) -> usize {
        self.counts.get(usize::from(state)).copied().unwrap_or(0)
    }

    fn recount(counts: &mut [usize; 4], state: u16, change: isize) {
        if let Some(count) = counts.get_mut(usize::from(state)) {
            *count = count.wrapping_add_signed(change);
        }
    }

    pub(super) fn entries<'a>(&self, bytes: &'a [u8]) -> &'a [TileEntry] {
        self.entries.slice(bytes)
    }

    /// The index of a tile's entry, or else the index at which to insert it.
    fn find(&self, bytes: &[u8], tile: TileCoord) -> Result<usize, usize> {
        self.entries(bytes).binary_search_by_key(&tile, |entry| entry.coord)
    }

    pub(super) fn get(&self, bytes: &[u8], tile: TileCoord) -> Option<TileEntry> {
        self.entries(bytes).get(self.find(bytes, tile).ok()?).copied()
    }

    /// Adds an entry, or replaces the tile's old one. A due tile goes to the back of the queue.
    pub(super) fn set(&mut self, bytes: &mut [u8], entry: TileEntry) -> Result<()> {
        let entry = TileEntry { due_since: self.pick_count, ..entry };
        match self.find(bytes, entry.coord) {
            Ok(index) => {
                if let Some(old) = self.entries.slice_mut(bytes).get_mut(index) {
                    let old = core::mem::replace(old, entry);
                    Self::recount(&mut self.counts, old.state, -1);
                    self.due_links -= usize::from(old.has_due_links);
                }
            }
            Err(index) => {
                self.entries.insert(bytes, index, entry)?;
                // A round of comparisons that is under way may now spend a turn on this entry.
                self.uncompared += usize::from(self.uncompared > 0);
            }
        }
        Self::recount(&mut self.counts, entry.state, 1);
        self.due_links += usize::from(entry.has_due_links);
        debug_assert_eq!(self.counts.iter().sum::<usize>(), self.usage().used);
        Ok(())
    }

    /// Removes a tile if the table has it.
    pub(super) fn remove(&mut self, bytes: &mut [u8], tile: TileCoord) {
        if let (Ok(index), Some(entry)) = (self.find(bytes, tile), self.get(bytes, tile)) {
            self.entries.remove(bytes, index);
            Self::recount(&mut self.counts, entry.state, -1);
            self.due_links -= usize::from(entry.has_due_links);
            self.uncompared = self.uncompared.min(self.usage().used);
        }
    }

    fn entries_in<'a>(
        &self,
        bytes: &'a mut [u8],
        range: TileRange,
    ) -> impl Iterator<Item = &'a mut TileEntry> + use<'a> {
        let first = self.find(bytes, range.first).unwrap_or_else(|index| index);
        let entries = self.entries.slice_mut(bytes).iter_mut().skip(first);
        entries
            .take_while(move |it| it.coord <= range.last)
            .filter(move |it| range.contains(it.coord))
    }

    /// How many tiles have generated links that are out of date.
    pub(super) fn due_links(&self) -> usize {
        self.due_links
    }

    pub(super) fn mark_links_due(&mut self, bytes: &mut [u8], range: TileRange) {
        for entry in self.entries_in(bytes, range) {
            self.due_links += usize::from(core::mem::replace(&mut entry.has_due_links, 1) == 0);
        }
    }

    /// Unmarks the next tile after `last` whose links are due, round robin. Returns that tile, and
    /// how many entries were passed over.
    pub(super) fn take_due_links(
        &mut self,
        bytes: &mut [u8],
        last: TileCoord,
    ) -> Option<(TileCoord, usize)> {
        self.due_links = self.due_links.checked_sub(1)?;
        let entries = self.entries.slice_mut(bytes);
        let (before, after) = entries.split_at_mut(entries.partition_point(|it| it.coord <= last));
        let mut in_turn = after.iter_mut().chain(before).enumerate();
        let (passed, entry) = in_turn.find(|(_, entry)| entry.has_due_links != 0)?;
        entry.has_due_links = 0;
        Some((entry.coord, passed))
    }

    /// Marks the table's tiles in a range as due.
    pub(super) fn mark_due(&mut self, bytes: &mut [u8], range: TileRange) {
        for entry in self.entries_in(bytes, range) {
            if entry.state != state::DUE {
                Self::recount(&mut self.counts, entry.state, -1);
                Self::recount(&mut self.counts, state::DUE, 1);
                entry.state = state::DUE;
                entry.due_since = self.pick_count;
            }
        }
    }

    /// Picks the due tile to work on next. The nearest and the oldest take turns, so that a tile
    /// that changes all the time starves no other.
    pub(super) fn pick_next(
        &mut self,
        bytes: &[u8],
        wanted: &WantedTiles<'_>,
    ) -> Option<TileCoord> {
        let age = |entry: &TileEntry| {
            if self.pick_count.is_multiple_of(2) {
                0
            } else {
                self.pick_count.wrapping_sub(entry.due_since)
            }
        };
        let due = self.entries(bytes).iter().filter(|entry| entry.state == state::DUE);
        let (_, (_, tile)) =
            due.map(|entry| (u32::MAX - age(entry), wanted.distance_key(entry.coord))).min()?;
        self.pick_count = self.pick_count.wrapping_add(1);
        Some(tile)
    }

    /// Starts a round in which every entry's fingerprint is compared with the source's.
    pub(super) fn compare_all(&mut self) {
        self.uncompared = self.usage().used;
    }

    pub(super) fn has_uncompared(&self) -> bool {
        self.uncompared > 0
    }

    /// The next entry to compare with the source, round robin, so that none is put off for ever.
    pub(super) fn next_uncompared(&mut self, bytes: &[u8]) -> Option<TileEntry> {
        self.uncompared = self.uncompared.checked_sub(1)?;
        let entries = self.entries(bytes);
        let next = entries.partition_point(|entry| entry.coord <= self.last_compared);
        let entry = *entries.get(next).or(entries.first())?;
        self.last_compared = entry.coord;
        Some(entry)
    }
}

#[cfg(test)]
mod tests {
    use std::{
        collections::{BTreeMap, BTreeSet},
        vec,
        vec::Vec,
    };

    use super::*;
    use crate::{
        memory::hash_u64,
        stream::{Focus, focus::tests::GRID},
    };

    fn in_column(x: i32, state: u16) -> TileEntry {
        TileEntry::new(TileCoord::new(x, 0), state)
    }

    /// A table with these columns of row 0, all due.
    fn table_of(capacity: usize, columns: &[i32]) -> (TileTable, Vec<u8>) {
        let mut bytes = vec![0xff; 1024];
        let mut table = TileTable::new(
            &mut Layout::over(Buffer::StreamerStorage, &bytes, 0).unwrap(),
            capacity,
        );
        for &x in columns {
            table.set(&mut bytes, in_column(x, state::DUE)).unwrap();
        }
        (table, bytes)
    }

    #[test]
    fn the_table_follows_a_sorted_map_through_random_edits() {
        const CAPACITY: usize = 8;
        let (mut table, mut bytes) = table_of(CAPACITY, &[]);
        let mut model = BTreeMap::new();
        for edit in 0..2000 {
            let random = |draw: u64| (hash_u64(edit * 4 + draw) >> 40) as i32 % 4;
            let tile = TileCoord::new(random(0) - 2, random(1) - 2);
            match random(2) {
                0 | 1 => {
                    let entry = TileEntry::new(tile, random(3) as u16);
                    let fits = model.len() < CAPACITY || model.contains_key(&tile);
                    assert_eq!(table.set(&mut bytes, entry).is_ok(), fits);
                    if fits {
                        model.insert(tile, entry.state);
                    }
                }
                2 => {
                    table.remove(&mut bytes, tile);
                    model.remove(&tile);
                }
                _ => {
                    let range = TileRange::of(tile).grown(random(3) / 3);
                    table.mark_due(&mut bytes, range);
                    model
                        .iter_mut()
                        .filter(|(tile, _)| range.contains(**tile))
                        .for_each(|(_, state)| *state = state::DUE);
                }
            }
            let stored = table.entries(&bytes).iter().map(|entry| (entry.coord, entry.state));
            assert!(stored.eq(model.clone()), "after edit {edit}");
            for state in 0..4 {
                assert_eq!(table.count(state), model.values().filter(|&&it| it == state).count());
            }
        }
    }

    #[test]
    fn a_near_tile_that_keeps_changing_starves_no_other() {
        let (mut table, mut bytes) = table_of(4, &[0, 3, 5]);
        let foci = [Focus::new([4., 0., 4.], 1.0)];
        let wanted = WantedTiles::new(&foci, &GRID, GRID.range).unwrap();
        let picks = [(); 6].map(|()| {
            let tile = table.pick_next(&bytes, &wanted).unwrap();
            table.set(&mut bytes, TileEntry::new(tile, state::CURRENT)).unwrap();
            table.mark_due(&mut bytes, TileRange::of(TileCoord::new(0, 0)));
            tile.x
        });
        assert_eq!(picks, [0, 3, 0, 5, 0, 0]);
    }

    #[test]
    fn a_round_of_comparisons_misses_no_tile_when_entries_shift() {
        let (mut table, mut bytes) = table_of(5, &[0, 2, 4, 6]);
        table.compare_all();
        assert_eq!(table.next_uncompared(&bytes).unwrap().coord.x, 2);
        table.set(&mut bytes, in_column(3, state::DUE)).unwrap();
        table.remove(&mut bytes, TileCoord::new(2, 0));
        let compared = core::iter::from_fn(|| table.next_uncompared(&bytes));
        let compared: BTreeSet<_> = compared.map(|entry| entry.coord.x).collect();
        assert_eq!(compared, [0, 3, 4, 6].into());
        assert!(!table.has_uncompared());
    }

    #[test]
    fn a_round_of_comparisons_ends_when_the_last_entry_goes() {
        let (mut table, mut bytes) = table_of(1, &[0]);
        table.compare_all();
        table.remove(&mut bytes, TileCoord::new(0, 0));
        assert!(!table.has_uncompared());
    }
}
