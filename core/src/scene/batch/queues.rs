//! The queues of the rays in flight: a byte for each ray that names its next step.
//!
//! Joining a queue is one store, to an address that doesn't depend on the step's outcome. That is a
//! third faster than appending to a list for each queue.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use wide::i8x32;

/// The most rays in flight. Twice as many no longer fit in the first-level cache.
pub(super) const MAX_IN_FLIGHT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Queue(pub(super) u8);

impl Queue {
    /// The queue of a slot that has no ray.
    pub(super) const NONE: Self = Self(u8::MAX);

    #[inline(always)]
    pub(super) fn select(condition: bool, if_true: Self, if_false: Self) -> Self {
        select_unpredictable(condition, if_true, if_false)
    }
}

/// The queue that each slot's flight is in.
#[repr(align(32))]
pub(super) struct Queues([Queue; MAX_IN_FLIGHT]);

impl Queues {
    pub(super) const EMPTY: Self = Self([Queue::NONE; MAX_IN_FLIGHT]);

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.slots_in(Queue::NONE).0 == u32::MAX
    }

    /// Moves a flight to `queue`.
    #[inline(always)]
    #[expect(clippy::indexing_slicing, reason = "the remainder is in range")]
    pub(super) fn set(&mut self, slot: usize, queue: Queue) {
        self.0[slot % MAX_IN_FLIGHT] = queue;
    }

    /// The slots that are in `queue` now.
    #[inline(always)]
    pub(super) fn slots_in(&self, queue: Queue) -> Slots {
        let queues: i8x32 = bytemuck::cast(self.0);
        Slots(queues.simd_eq(i8x32::splat(queue.0.cast_signed())).to_bitmask())
    }
}

/// A bit for each of some slots.
pub(super) struct Slots(u32);

impl Iterator for Slots {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let slot = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flight_is_in_only_the_last_queue_that_it_joined() {
        let mut queues = Queues::EMPTY;
        assert!(queues.is_empty());
        for (slot, queue) in [(31, 0), (4, 1), (0, 0), (16, 0), (4, 0), (16, 2)] {
            queues.set(slot, Queue(queue));
            assert!(!queues.is_empty());
        }
        assert!(queues.slots_in(Queue(0)).eq([0, 4, 31]));
        assert!(queues.slots_in(Queue(1)).eq([]));
        assert!(queues.slots_in(Queue(2)).eq([16]));
    }
}
