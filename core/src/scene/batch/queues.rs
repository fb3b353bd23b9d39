//! The queues of the rays in flight: a byte for each ray that names its next step.
//!
//! Joining a queue is one store, to an address that doesn't depend on the step's outcome. That is a
//! third faster than appending to a list for each queue.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use wide::i8x32;

use crate::bvh::Outcome;

/// The most rays in flight. More of them make each loop longer, and 64 are 5% faster than 32.
pub(super) const MAX_IN_FLIGHT: usize = 64;

/// A kind of step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Queue(u8);

impl Queue {
    /// The rays that are at a node.
    pub(super) const DESCEND: Self = Self::after(Outcome::AT_NODE);
    /// The rays that are at a leaf: a mesh's triangles, or a scene's shape.
    pub(super) const LEAF: Self = Self::after(Outcome::AT_LEAF);
    /// The rays that go on with a child from their stack.
    pub(super) const RESUME: Self = Self::after(Outcome::DEAD_END);
    /// The rays that have been through a tree. Unless the target moves one on, its slot is free.
    pub(super) const END_TREE: Self = Self::after(Outcome::EXHAUSTED);
    /// The rays that must be cast alone.
    pub(super) const TOO_DEEP: Self = Self::after(Outcome::STACK_FULL);
    /// The rays that need the distance to a triangle that they pierce.
    pub(super) const MEASURE: Self = Self(5);
    /// The slots for which no ray is left.
    pub(super) const NONE: Self = Self(6);

    #[inline(always)]
    pub(super) const fn after(outcome: Outcome) -> Self {
        Self(outcome.0)
    }

    /// The rays that are at a shape of this kind.
    #[inline(always)]
    pub(super) const fn at_shape(kind: u8) -> Self {
        Self(8 | kind)
    }

    #[inline(always)]
    pub(super) fn select(condition: bool, if_true: Self, if_false: Self) -> Self {
        select_unpredictable(condition, if_true, if_false)
    }
}

/// The queue that each slot's flight is in.
#[repr(align(64))]
pub(super) struct Queues([Queue; MAX_IN_FLIGHT]);

impl Queues {
    pub(super) const EMPTY: Self = Self([Queue::NONE; MAX_IN_FLIGHT]);

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.slots_in(Queue::NONE).0 == u64::MAX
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
        let [low, high]: [i8x32; 2] = bytemuck::cast(self.0);
        let bits =
            |half: i8x32| u64::from(half.simd_eq(i8x32::splat(queue.0.cast_signed())).to_bitmask());
        Slots(bits(low) | bits(high) << 32)
    }
}

/// A bit for each of some slots.
#[derive(Clone, Copy)]
pub(super) struct Slots(u64);

impl Slots {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self(u64::MAX);

    #[inline(always)]
    pub(super) fn set(&mut self, slot: usize, is_member: bool) {
        let bit = 1_u64.wrapping_shl(slot as u32);
        self.0 = if is_member { self.0 | bit } else { self.0 & !bit };
    }

    #[inline(always)]
    pub(super) fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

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
        for (slot, queue) in [(63, 0), (4, 1), (0, 0), (16, 0), (4, 0), (16, 2)] {
            queues.set(slot, Queue(queue));
            assert!(!queues.is_empty());
        }
        assert!(queues.slots_in(Queue(0)).eq([0, 4, 63]));
        let mut few = Slots::NONE;
        [(4, true), (63, true), (4, false)]
            .into_iter()
            .for_each(|(slot, is_in)| few.set(slot, is_in));
        assert!(queues.slots_in(Queue(0)).within(few).eq([63]));
        assert!(queues.slots_in(Queue(0)).without(few).eq([0, 4]));
        assert!(queues.slots_in(Queue(1)).eq([]));
        assert!(queues.slots_in(Queue(2)).eq([16]));
    }
}
