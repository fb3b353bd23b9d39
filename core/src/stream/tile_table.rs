//! The tile table: the tiles that a streamer tracks, which of them are out of date, and which to
//! bake next.

use bytemuck::{Pod, Zeroable};

use super::focus::WantedTiles;
use crate::{
    error::{Buffer, Result},
    memory::{Layout, StorageVec, Usage},
    tile::{TileCoord, TileRange},
};

/// The states of a [`TileEntry`].
pub(super) mod state {
    /// The navmesh has the tile as a fresh bake would give it.
    pub(crate) const CURRENT: u32 = 0;
    /// The tile is missing or out of date.
    pub(crate) const DUE: u32 = 1;
    /// Baking or loading the tile failed, and the error has been reported.
    pub(crate) const FAILED: u32 = 2;
}

/// What the streamer knows of one tile.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct TileEntry {
    pub(super) coord: TileCoord,
    /// The source's fingerprint within the tile's reach, when work on the tile last began or ended.
    pub(super) fingerprint: u64,
    /// One of the constants in [`state`].
    pub(super) state: u32,
    /// The table's pick count when the tile last became due.
    due_since: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TileTable {
    /// Sorted by coordinate, with no duplicates.
    entries: StorageVec<TileEntry>,
    /// Counts the tiles that have been picked, and wraps.
    pick_count: u32,
    /// The tile that the baker has begun and not finished.
    pub(super) in_progress: Option<TileCoord>,
    /// The index of the entry that was last compared with the source.
    last_checked: usize,
    /// How many entries are yet to be compared with the source since its last edit.
    unchecked: usize,
}

impl TileTable {
    pub(super) const fn new(layout: &mut Layout, capacity: usize) -> Self {
        let entries = StorageVec::new(Buffer::StreamedTiles, layout, capacity);
        Self { entries, pick_count: 0, in_progress: None, last_checked: 0, unchecked: 0 }
    }

    pub(super) fn usage(&self) -> Usage {
        self.entries.usage()
    }

    pub(super) fn check_room(&self, tiles: u64) -> Result<()> {
        Buffer::StreamedTiles.check(self.usage().capacity, tiles.try_into().unwrap_or(usize::MAX))
    }

    pub(super) fn entries<'a>(&self, bytes: &'a [u8]) -> &'a [TileEntry] {
        self.entries.slice(bytes)
    }

    /// The index of a tile's entry, or else the index at which to insert it.
    pub(super) fn find(&self, bytes: &[u8], tile: TileCoord) -> Result<usize, usize> {
        self.entries(bytes).binary_search_by_key(&tile, |entry| entry.coord)
    }

    pub(super) fn get(&self, bytes: &[u8], tile: TileCoord) -> Option<TileEntry> {
        self.entries(bytes).get(self.find(bytes, tile).ok()?).copied()
    }

    /// Adds a tile as due, unless the table has it already.
    pub(super) fn insert(&mut self, bytes: &mut [u8], coord: TileCoord) -> Result<()> {
        let Err(index) = self.find(bytes, coord) else { return Ok(()) };
        self.entries.insert(
            bytes,
            index,
            TileEntry { coord, fingerprint: 0, state: state::DUE, due_since: self.pick_count },
        )?;
        debug_assert_eq!(self.find(bytes, coord), Ok(index), "the entries are out of order");
        self.restart_checks();
        self.assert_invariants(bytes);
        Ok(())
    }

    /// Removes a tile if the table has it, and abandons any bake of it.
    pub(super) fn remove(&mut self, bytes: &mut [u8], tile: TileCoord) {
        if let Ok(index) = self.find(bytes, tile) {
            self.entries.remove(bytes, index);
            self.in_progress.take_if(|in_progress| *in_progress == tile);
            self.restart_checks();
            self.assert_invariants(bytes);
        }
    }

    fn assert_invariants(&self, bytes: &[u8]) {
        debug_assert!(self.unchecked <= self.usage().used);
        debug_assert!(self.in_progress.is_none_or(|tile| self.find(bytes, tile).is_ok()));
    }

    /// Inserting or removing an entry shifts the others, so a round of checks that is under way
    /// starts again.
    fn restart_checks(&mut self) {
        if self.unchecked > 0 {
            self.check_all();
        }
    }

    /// Sets the state and fingerprint of a tile that is in the table.
    pub(super) fn record(
        &mut self,
        bytes: &mut [u8],
        tile: TileCoord,
        state: u32,
        fingerprint: u64,
    ) {
        let index = self.find(bytes, tile).ok();
        debug_assert!(index.is_some(), "the tile isn't in the table");
        if let Some(entry) = index.and_then(|index| self.entries.slice_mut(bytes).get_mut(index)) {
            *entry = TileEntry { state, fingerprint, ..*entry };
        }
    }

    /// Marks the table's tiles in a range as due. If the tile in progress is among them, its bake
    /// is abandoned and it goes to the back of the queue.
    pub(super) fn mark_due(&mut self, bytes: &mut [u8], range: TileRange) {
        let abandoned = self.in_progress.take_if(|tile| range.contains(*tile));
        let first = self.find(bytes, range.first).unwrap_or_else(|index| index);
        let entries = self
            .entries
            .slice_mut(bytes)
            .iter_mut()
            .skip(first)
            .take_while(|entry| entry.coord <= range.last);
        for entry in entries.filter(|entry| range.contains(entry.coord)) {
            if entry.state != state::DUE || abandoned == Some(entry.coord) {
                entry.state = state::DUE;
                entry.due_since = self.pick_count;
            }
        }
    }

    /// Picks the due tile to bake next. The nearest and the oldest take turns, so that a tile that
    /// changes all the time starves no other.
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

    /// Starts a round of checks in which every entry is compared with the source.
    pub(super) fn check_all(&mut self) {
        self.unchecked = self.usage().used;
    }

    pub(super) fn has_unchecked(&self) -> bool {
        self.unchecked > 0
    }

    /// The next entry to compare with the source, round robin, so that none is put off for ever.
    pub(super) fn next_unchecked(&mut self, bytes: &[u8]) -> Option<TileEntry> {
        self.unchecked = self.unchecked.checked_sub(1)?;
        self.last_checked = (self.last_checked + 1).checked_rem(self.usage().used)?;
        self.entries(bytes).get(self.last_checked).copied()
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, vec, vec::Vec};

    use super::*;
    use crate::{
        memory::hash_u64,
        stream::{Focus, focus::tests::GRID},
    };

    /// A table with these columns of row 0, all due.
    fn table_of(capacity: usize, columns: &[i32]) -> (TileTable, Vec<u8>) {
        let mut bytes = vec![0xff; 1024];
        let mut table = TileTable::new(
            &mut Layout::over(Buffer::StreamerStorage, &bytes, 0).unwrap(),
            capacity,
        );
        for &x in columns {
            table.insert(&mut bytes, TileCoord::new(x, 0)).unwrap();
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
                0 => {
                    let fits = model.len() < CAPACITY || model.contains_key(&tile);
                    assert_eq!(table.insert(&mut bytes, tile).is_ok(), fits);
                    if fits {
                        model.entry(tile).or_insert(state::DUE);
                    }
                }
                1 => {
                    table.remove(&mut bytes, tile);
                    model.remove(&tile);
                }
                2 => {
                    let range = TileRange::of(tile).grown(random(3) / 3);
                    table.mark_due(&mut bytes, range);
                    model
                        .iter_mut()
                        .filter(|(tile, _)| range.contains(**tile))
                        .for_each(|(_, state)| *state = state::DUE);
                }
                _ => {
                    if let Some(state) = model.get_mut(&tile) {
                        *state = state::CURRENT;
                        table.record(&mut bytes, tile, state::CURRENT, 0);
                    }
                }
            }
            let stored = table.entries(&bytes).iter().map(|entry| (entry.coord, entry.state));
            assert!(stored.eq(model.clone()), "after edit {edit}");
        }
    }

    #[test]
    fn a_near_tile_that_keeps_changing_starves_no_other() {
        let (mut table, mut bytes) = table_of(4, &[0, 3, 5]);
        let foci = [Focus::new([4., 0., 4.], 1.0)];
        let wanted = WantedTiles::new(&foci, &GRID, GRID.range).unwrap();
        let picks = [(); 6].map(|()| {
            let tile = table.pick_next(&bytes, &wanted).unwrap();
            table.record(&mut bytes, tile, state::CURRENT, 0);
            table.mark_due(&mut bytes, TileRange::of(TileCoord::new(0, 0)));
            tile.x
        });
        assert_eq!(picks, [0, 3, 0, 5, 0, 0]);
    }

    #[test]
    fn only_an_edit_of_the_tile_in_progress_abandons_its_bake() {
        let (mut table, mut bytes) = table_of(4, &[0, 1]);
        let [baking, other] = [0, 1].map(|x| TileCoord::new(x, 0));
        table.in_progress = Some(baking);
        table.mark_due(&mut bytes, TileRange::of(other));
        table.remove(&mut bytes, other);
        assert_eq!(table.in_progress, Some(baking));
        table.mark_due(&mut bytes, TileRange::of(baking));
        assert_eq!(table.in_progress, None);
    }

    #[test]
    fn a_round_of_checks_misses_no_tile_when_entries_shift() {
        let (mut table, mut bytes) = table_of(4, &[0, 1, 2, 3]);
        table.check_all();
        table.next_unchecked(&bytes).unwrap();
        table.remove(&mut bytes, TileCoord::new(0, 0));
        let mut checked: Vec<_> = core::iter::from_fn(|| table.next_unchecked(&bytes))
            .map(|entry| entry.coord.x)
            .collect();
        checked.sort();
        assert_eq!(checked, [1, 2, 3]);
        assert!(!table.has_unchecked());
    }
}
