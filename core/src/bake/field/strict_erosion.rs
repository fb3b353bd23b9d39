//! Erode, when it is strict. Linked spans come in; those go that have any point within the agent's
//! radius of a cell that it can't step into.
//!
//! Plain erosion measures by chamfer, which is up to 12% generous on a slant. This is exact, in
//! four sweeps. Two along the rows find each span's gap to the end of its run. A span with a small
//! gap rules out those that lie above and below it within the circle round that end, and two sweeps
//! along the columns count them off. The count is kept in the span's `region`.

use super::{
    field::{Field, Span},
    workshop::Workshop,
};
use crate::tile::Side;

const SWEEPS: [Side; 4] = [Side::West, Side::East, Side::South, Side::North];

#[derive(Clone, Debug)]
pub(super) struct Clearance {
    field: Field,
    /// Each takes from the neighbour on its side, and so starts from that side.
    sweep: usize,
    done: usize,
}

impl Clearance {
    pub(super) fn new(field: Field) -> Self {
        // The erosion that follows doesn't know how far these spans go.
        Self { field: Field { mixed: true, ..field }, sweep: 0, done: 0 }
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Option<Field> {
        let Some(&side) = SWEEPS.get(self.sweep) else { return Some(self.field) };
        let spans = self.field.spans.of_mut(shop.bytes);
        let radius = shop.rules.radius as u16;
        let len = spans.len();
        for step in shop.meter.take(&mut self.done, len) {
            let index =
                if matches!(side, Side::West | Side::South) { step } else { len - 1 - step };
            let before = spans[index].neighbor(index, side).map(|neighbor| spans[neighbor].region);
            let span = &mut spans[index];
            let gap = || before.map_or(0, |gap| radius.min(gap + 1));
            let count = || before.map_or(radius, |count| count.saturating_sub(1));
            span.region = match side {
                Side::West => gap(),
                Side::East => span.region.min(gap()),
                Side::South => rows_ruled_out(span.region, radius).max(count()),
                Side::North => span.region.max(count()),
            };
            if side == Side::North && span.region > 0 {
                span.kind = Span::ERODED;
            }
        }
        if self.done == len {
            (self.sweep, self.done) = (self.sweep + 1, 0);
        }
        None
    }
}

/// In one direction, its own included. Rows that are side by side have no gap between them.
fn rows_ruled_out(gap: u16, radius: u16) -> u16 {
    (radius * radius - gap * gap).checked_sub(1).map_or(0, |room| room.isqrt() + 2)
}
