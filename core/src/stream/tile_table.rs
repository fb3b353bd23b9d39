//! The tiles that a streamer keeps, and which of them need work.

use bytemuck::{Pod, Zeroable};

use super::focus::Interest;
use crate::{
    error::{Buffer, Result},
    memory::{Layout, List, Usage},
    tile::{TileCoord, TileRange},
};

/// The states of an [`Entry`].
pub(super) mod state {
    /// The navmesh has the tile as a fresh bake would give it.
    pub(crate) const CURRENT: u32 = 0;
    /// It is missing or out of date.
    pub(crate) const DUE: u32 = 1;
    /// It was due, and its error has been reported.
    pub(crate) const FAILED: u32 = 2;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Entry {
    pub(super) coord: TileCoord,
    /// The source's, within the tile's reach, when work on it last began.
    pub(super) fingerprint: u64,
    pub(super) state: u32,
    /// The turn at which it last fell due.
    since: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Roster {
    /// By coordinate.
    entries: List<Entry>,
    /// Counts the tiles that have been picked, and wraps.
    turn: u32,
    /// The tile that the baker has begun.
    pub(super) in_hand: Option<TileCoord>,
    /// The next entry to compare with the source, and how many are left since its last edit.
    next_check: usize,
    unchecked: usize,
}

impl Roster {
    pub(super) const fn new(layout: &mut Layout, capacity: usize) -> Self {
        let entries = List::new(Buffer::StreamedTiles, layout, capacity);
        Self { entries, turn: 0, in_hand: None, next_check: 0, unchecked: 0 }
    }

    pub(super) fn usage(&self) -> Usage {
        self.entries.usage()
    }

    pub(super) fn check_room(&self, tiles: u64) -> Result<()> {
        Buffer::StreamedTiles.check(self.usage().capacity, tiles.try_into().unwrap_or(usize::MAX))
    }

    pub(super) fn entries<'a>(&self, bytes: &'a [u8]) -> &'a [Entry] {
        self.entries.of(bytes)
    }

    /// Its place, or else where it would go.
    pub(super) fn find(&self, bytes: &[u8], tile: TileCoord) -> Result<usize, usize> {
        self.entries(bytes).binary_search_by_key(&tile, |entry| entry.coord)
    }

    pub(super) fn get(&self, bytes: &[u8], tile: TileCoord) -> Option<Entry> {
        self.entries(bytes).get(self.find(bytes, tile).ok()?).copied()
    }

    /// Lists a tile as due, unless it is listed.
    pub(super) fn enlist(&mut self, bytes: &mut [u8], coord: TileCoord) -> Result<()> {
        let Err(index) = self.find(bytes, coord) else { return Ok(()) };
        self.entries.insert(
            bytes,
            index,
            Entry { coord, fingerprint: 0, state: state::DUE, since: self.turn },
        )?;
        self.after_shift();
        Ok(())
    }

    pub(super) fn strike(&mut self, bytes: &mut [u8], tile: TileCoord) {
        if let Ok(index) = self.find(bytes, tile) {
            self.entries.remove(bytes, index);
            self.in_hand.take_if(|in_hand| *in_hand == tile);
            self.after_shift();
        }
    }

    fn after_shift(&mut self) {
        if self.unchecked > 0 {
            self.check_all();
        }
    }

    pub(super) fn record(
        &mut self,
        bytes: &mut [u8],
        tile: TileCoord,
        state: u32,
        fingerprint: u64,
    ) {
        let index = self.find(bytes, tile).ok();
        if let Some(entry) = index.and_then(|index| self.entries.of_mut(bytes).get_mut(index)) {
            *entry = Entry { state, fingerprint, ..*entry };
        }
    }

    /// Makes the listed tiles in a range due. The one in hand starts again, at the back of the
    /// queue.
    pub(super) fn spoil(&mut self, bytes: &mut [u8], range: TileRange) {
        let dropped = self.in_hand.take_if(|tile| range.contains(*tile));
        let first = self.find(bytes, range.first).unwrap_or_else(|index| index);
        let entries = self
            .entries
            .of_mut(bytes)
            .iter_mut()
            .skip(first)
            .take_while(|entry| entry.coord <= range.last);
        for entry in entries.filter(|entry| range.contains(entry.coord)) {
            if entry.state != state::DUE || dropped == Some(entry.coord) {
                (entry.state, entry.since) = (state::DUE, self.turn);
            }
        }
    }

    /// The due tile to work on. The nearest and the oldest take turns, so that a tile that changes
    /// all the time starves no other.
    pub(super) fn pick(&mut self, bytes: &[u8], interest: &Interest<'_>) -> Option<TileCoord> {
        let age = |entry: &Entry| {
            if self.turn.is_multiple_of(2) { 0 } else { self.turn.wrapping_sub(entry.since) }
        };
        let due = self.entries(bytes).iter().filter(|entry| entry.state == state::DUE);
        let (_, (_, tile)) =
            due.map(|entry| (u32::MAX - age(entry), interest.remoteness(entry.coord))).min()?;
        self.turn = self.turn.wrapping_add(1);
        Some(tile)
    }

    /// Notes that any tile may have changed.
    pub(super) fn check_all(&mut self) {
        self.unchecked = self.usage().used;
    }

    pub(super) fn has_unchecked(&self) -> bool {
        self.unchecked > 0
    }

    /// The next entry to compare with the source. They go round, so none is put off for ever.
    pub(super) fn next_unchecked(&mut self, bytes: &[u8]) -> Option<Entry> {
        self.unchecked = self.unchecked.checked_sub(1)?;
        self.next_check = (self.next_check + 1).checked_rem(self.usage().used)?;
        self.entries(bytes).get(self.next_check).copied()
    }
}
