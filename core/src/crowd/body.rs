//! The part of an agent that its neighbours read.

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec2, Vec3};

pub(super) const MAX_CONTACTS: usize = 11;

/// How a body takes part in avoidance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Role(pub(super) u8);

/// In order of right of way.
impl Role {
    /// The slot has no agent.
    pub(super) const FREE: Self = Self(0);
    /// Nothing pushes it: it is placed by the game, is on a link, or has no ground.
    pub(super) const FIXED: Self = Self(1);
    pub(super) const MOVING: Self = Self(2);
    /// It is going back to where it was pushed from, or is giving way to end a deadlock.
    pub(super) const YIELDING: Self = Self(3);
    pub(super) const RESTING: Self = Self(4);
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AgentBody {
    pub(super) position: Vec3,
    /// Where it was when this substep began.
    pub(super) origin: Vec3,
    pub(super) velocity: Vec2,
    /// The velocity that it wants, and once the solver has decided, the one that it will try.
    pub(super) intent: Vec2,
    /// The way that its path leads, as a unit vector, or zero.
    pub(super) heading: Vec2,
    pub(super) radius: f32,
    pub(super) speed: f32,
    pub(super) acceleration: f32,
    /// The lowest has the right of way.
    pub(super) rank: u32,
    /// The slot of the agent whose landing it must keep off, or `NONE`.
    pub(super) evicted_by: u32,
    pub(super) role: Role,
    pub(super) solve_state: SolveState,
    /// For so many more thinks, it heeds agents that are a storey above or below.
    pub(super) wary_thinks: u8,
    /// Whether it was last pushed on behalf of an agent that has yet to arrive.
    pub(super) is_pushed_by_traffic: u8,
}

/// How far a body has got in a substep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct SolveState(u8);

impl SolveState {
    pub(super) const UNDECIDED: Self = Self(0);
    /// It has been pushed, or waits for a leader, and decides before its rank comes up.
    pub(super) const QUEUED: Self = Self(1);
    pub(super) const DECIDED: Self = Self(2);
    pub(super) const MOVED: Self = Self(3);
}

impl AgentBody {
    #[inline]
    pub(super) fn center(&self) -> Vec2 {
        Vec2::from_xz(self.position)
    }

    /// Ranks by role, then by priority, and then by the length of path that is left.
    #[inline]
    pub(super) fn set_role(&mut self, role: Role, priority: u8, distance_left: f32) {
        let order = u32::from(role.0 - 1) << 8 | u32::from(!priority);
        self.role = role;
        self.rank = order << 22 | distance_left.abs().to_bits() >> 9;
    }

    /// Whether two bodies have the same role and priority.
    #[inline]
    pub(super) fn is_peer_of(&self, other: &Self) -> bool {
        self.rank >> 22 == other.rank >> 22
    }
}

/// The bodies that one could touch in this substep, or the nearest of them.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Contacts {
    slots: [u32; MAX_CONTACTS],
    len: u16,
    /// Not zero if any were left out, as too many or as on another storey.
    pub(super) is_partial: u16,
}

impl Contacts {
    #[inline]
    pub(super) fn slots(&self) -> &[u32] {
        self.slots.get(..self.len.into()).unwrap_or_default()
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.is_partial = 0;
    }

    #[inline]
    pub(super) fn add(&mut self, slot: u32, gap_to: impl Fn(u32) -> f32) {
        if let Some(free) = self.slots.get_mut(usize::from(self.len)) {
            *free = slot;
            self.len += 1;
            return;
        }
        self.is_partial = 1;
        let farthest =
            self.slots.iter_mut().reduce(|a, b| if gap_to(*b) > gap_to(*a) { b } else { a });
        farthest.into_iter().filter(|it| gap_to(slot) < gap_to(**it)).for_each(|it| *it = slot);
    }
}
