//! Triangles come in; convex polygons go out. Diagonals are removed, the longest first, wherever
//! the two faces make one that is strictly convex and not too large (Hertel and Mehlhorn, 1983).

use super::{
    patch::{NO_EDGE, Patch},
    workshop::Meter,
};
use crate::tile::turn;

/// Diagonals are sorted into lists by length, two lists to each doubling of its square.
const LISTS: usize = 56;

#[derive(Clone, Debug)]
pub(super) struct Merge {
    lists: [u16; LISTS],
    /// The next edge to list, and then how many lists may still hold any.
    next: usize,
    unemptied: usize,
}

impl Merge {
    pub(super) fn new() -> Self {
        Self { lists: [NO_EDGE; LISTS], next: 0, unemptied: 0 }
    }

    /// Goes on until the batch is full. Returns whether it has finished.
    pub(super) fn advance(
        &mut self,
        patch: &mut Patch<'_>,
        max_corners: usize,
        meter: &mut Meter,
    ) -> bool {
        for edge in meter.take(&mut self.next, patch.edges.len()).map(|edge| edge as u16) {
            if patch[edge].twin < edge {
                let squared = patch[edge].at.dot(patch.end(edge), patch.end(edge)) as f32;
                let list = (squared.to_bits().saturating_sub(1.0_f32.to_bits()) as usize >> 22)
                    .min(LISTS - 1);
                patch[edge].link = core::mem::replace(&mut self.lists[list], edge);
                self.unemptied = self.unemptied.max(list + 1);
            }
        }
        while self.next == patch.edges.len() && meter.has_room() {
            let Some(longest) = self.lists[..self.unemptied].last_mut() else { return true };
            if *longest == NO_EDGE {
                self.unemptied -= 1;
                continue;
            }
            let diagonal = *longest;
            let twin = patch[*longest].twin;
            *longest = patch[diagonal].link;
            meter.charge(8);
            let stays_convex = |half: u16, other: u16| {
                turn(patch.before(half), patch[half].at, patch.end(patch[other].next)) > 0
            };
            if stays_convex(diagonal, twin)
                && stays_convex(twin, diagonal)
                && patch.face(diagonal).count() + patch.face(twin).count() - 2 <= max_corners
            {
                patch.detach(diagonal);
            }
        }
        false
    }
}
