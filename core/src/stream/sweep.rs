//! A resumable walk over the wanted tiles.

use super::focus::WantedTiles;
use crate::tile::TileCoord;

/// Visits the wanted tiles round robin. A restart only asks for one more whole round, from wherever
/// the walk is, so no tile is put off for ever by a world that changes in every frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TileSweep {
    /// The focus whose tiles are being visited, and the next of those tiles.
    focus: usize,
    tile: u64,
    /// The visits that are left, since the last restart and since the foci last moved.
    remaining: u64,
    unseen: u64,
}

impl TileSweep {
    pub(super) fn restart(&mut self, wanted: &WantedTiles<'_>) {
        self.remaining = wanted.ranges().map(|range| range.count()).fold(0, u64::saturating_add);
    }

    pub(super) fn restart_after_move(&mut self, wanted: &WantedTiles<'_>) {
        self.restart(wanted);
        self.unseen = self.remaining;
    }

    pub(super) fn is_done(&self) -> bool {
        self.remaining == 0
    }

    /// Whether every wanted tile has been visited since the foci last moved.
    pub(super) fn has_seen_all(&self) -> bool {
        self.unseen == 0
    }

    pub(super) fn next(&mut self, wanted: &WantedTiles<'_>) -> Option<TileCoord> {
        self.remaining = self.remaining.checked_sub(1)?;
        self.unseen = self.unseen.saturating_sub(1);
        for _ in 0..=wanted.focus_count() {
            if let Some(tile) = wanted.range(self.focus).nth(self.tile) {
                self.tile += 1;
                return Some(tile);
            }
            self.focus = (self.focus + 1).checked_rem(wanted.focus_count())?;
            self.tile = 0;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::stream::{Focus, focus::tests::GRID};

    #[test]
    fn a_round_visits_every_wanted_tile_once_from_wherever_it_starts() {
        let foci = [[8., 0., 8.], [999., 0., 0.], [-36., 0., 4.]].map(|at| Focus::new(at, 1.0));
        let wanted = WantedTiles::new(&foci, &GRID, GRID.range).unwrap();
        let expected = [(-5, 0), (0, 0), (0, 1), (1, 0), (1, 1)].map(|(x, z)| TileCoord::new(x, z));
        for head_start in 0..=5 {
            let mut sweep = TileSweep::default();
            sweep.restart_after_move(&wanted);
            (0..head_start).for_each(|_| _ = sweep.next(&wanted));
            sweep.restart(&wanted);
            assert_eq!(sweep.has_seen_all(), head_start == 5);
            let mut visited: Vec<_> = core::iter::from_fn(|| sweep.next(&wanted)).collect();
            visited.sort();
            assert_eq!(visited, expected);
            assert!(sweep.is_done());
        }
    }
}
