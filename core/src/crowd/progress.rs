//! When an agent has arrived, when it goes back after a push, and what it tries when it is stuck.

use super::{
    body::{AgentBody, Contacts, Role},
    state::{AgentFlags, AgentState, Order, Phase, Recovery},
    tables::CrowdTables,
};
use crate::{
    math::{max, min},
    memory::hash_u64,
    nav::PathStatus,
};

/// In radii: how near an agent goes to its goal, and how far it lets itself be pushed from there.
const ARRIVAL_RADII: f32 = 0.1;
const LEASH_RADII: f32 = 0.4;

/// An agent has stalled if it gets no nearer in so many thinks, which is 1.6 s.
const THINKS_TO_STALL: u8 = 12;

/// After so many pushes by others that have also arrived, an agent accepts where it is.
const MAX_DISPUTES: u16 = 24;

/// An agent that has stalled so often in one place makes those behind it back off too, as from a dead end.
const STALLS_TO_BACK_ALL_OFF: u8 = 4;

/// After so many stalls without moving, an agent may back off whatever its rank. That breaks an arch of
/// bodies, whose first in rank may be far from where it is wedged.
const FROZEN_STALLS: u8 = 4;

/// What is true of any of the bodies that a stalled agent touches.
#[derive(Default)]
struct Blockers {
    is_fixed: bool,
    is_ahead_in_rank: bool,
    /// It is heading into the agent, and not just following it.
    is_opposed: bool,
    /// It has settled nearer to much the same goal.
    is_in_cluster: bool,
}

impl AgentState {
    #[inline]
    pub(super) fn settle_if_there(&mut self, body: &AgentBody, left: f32) {
        let is_alone = self.cluster_radius == 0.0;
        let radii = match self.order {
            _ if is_alone => ARRIVAL_RADII,
            Order::CHASE => 1.0,
            _ => 0.5,
        };
        let near =
            self.cluster_radius + max(radii * body.radius, f32::EPSILON * body.position.max_abs());
        if left <= near
            && (!is_alone || body.velocity.length_squared() < 0.3 * body.radius * body.acceleration)
            && self.corridor.len() > 0
            && self.corridor.is_partial == 0
            && self.corridor.goal == self.goal
            && !self.flags.has(AgentFlags::WANTS_ROUTE)
        {
            self.settle(body, 0.0);
        }
    }

    /// Whether it has been at its goal before, and so has only been pushed from there.
    #[inline]
    pub(super) fn is_going_back(&self) -> bool {
        self.order == Order::GO && self.flags.has(AgentFlags::HAS_ARRIVED)
    }

    pub(super) fn settle(&mut self, body: &AgentBody, leash: f32) {
        if !self.flags.has(AgentFlags::HAS_ARRIVED)
            && self.corridor.status() == PathStatus::Complete
        {
            self.flags.set(AgentFlags::HAS_ARRIVED, true);
            self.flags.set(AgentFlags::ARRIVED, true);
        }
        self.phase = Phase::SETTLED;
        self.leash = max(
            leash,
            max(LEASH_RADII * body.radius, 2.0 * f32::EPSILON * body.position.max_abs()),
        );
    }

    fn go_back_if_pushed(&mut self, body: &AgentBody, left: f32) {
        if body.is_pushed_by_traffic != 0 || self.order == Order::CHASE {
            self.disputes = 0;
        }
        // Any place in a cluster will do, as that grows and shrinks.
        let is_in_cluster =
            self.cluster_radius > 0.0 && left <= self.cluster_radius + 1.5 * body.radius;
        if left <= self.leash || is_in_cluster {
            return;
        }
        self.disputes += 1;
        if self.disputes > MAX_DISPUTES {
            self.leash = left + body.radius;
        } else {
            self.wake();
        }
    }

    /// A number under 8, so that agents that are stuck together don't all do the same.
    fn random_eighth(&self, slot: usize) -> u64 {
        hash_u64((slot as u64) << 16 | u64::from(self.frozen_stalls) << 8 | u64::from(self.stalls))
            >> 61
    }

    fn back_all_off(&mut self, body: &AgentBody) {
        self.wake();
        self.recovery = Recovery::YIELD;
        self.stalls = STALLS_TO_BACK_ALL_OFF;
        self.stall_position = body.center();
    }

    fn try_another_recovery(&mut self, slot: usize, blockers: &Blockers) {
        self.stalls = self.stalls.checked_add(1).unwrap_or(STALLS_TO_BACK_ALL_OFF);
        self.recovery = match self.random_eighth(slot) {
            _ if self.stalls % 2 == 1 && !blockers.is_fixed => Recovery::INSIST,
            1..7 if blockers.is_opposed => Recovery::YIELD,
            ..4 => Recovery::VEER_RIGHT,
            _ => Recovery::VEER_LEFT,
        };
        if self.stalls.is_multiple_of(4) {
            self.ask_for_route();
        }
    }
}

impl CrowdTables<'_> {
    /// Wakes an agent that has been pushed too far, and helps one that has got no nearer for a while.
    pub(super) fn judge_progress(&mut self, slot: usize) {
        let Some((body, state)) = self.bodies.get(slot).zip(self.states.get_mut(slot)) else {
            return;
        };
        let left = state.corridor.distance_left(body.center());
        if state.distance_before == f32::INFINITY {
            state.distance_before = left;
        }
        let gain = state.distance_before - left;
        state.thinks += 1;
        let is_due = state.thinks >= THINKS_TO_STALL;
        if is_due {
            state.thinks = 0;
            let is_frozen = state.phase == Phase::WALKING && gain.abs() < 0.25 * body.radius;
            state.frozen_stalls = if is_frozen { state.frozen_stalls.wrapping_add(1) } else { 0 };
            state.distance_before = left;
        }
        let is_going_back = state.is_going_back();
        let has_advanced = gain > min(body.radius, 0.25 * min(body.speed, body.acceleration));
        if state.phase == Phase::SETTLED {
            state.go_back_if_pushed(body, left);
        } else if has_advanced && (is_due || state.recovery != Recovery::NONE) {
            state.recovery = Recovery::NONE;
        } else if is_due && state.phase == Phase::WALKING && state.corridor.len() > 0 {
            self.handle_stall(slot, left, gain);
        } else if body.role == Role::MOVING && self.is_behind_a_yielding_one(slot) {
            if let Some(state) = self.states.get_mut(slot) {
                state.back_all_off(body);
            }
        } else if is_going_back && self.is_place_taken(slot, left) {
            let agent = self.bodies.get(slot).zip(self.states.get_mut(slot));
            agent.into_iter().for_each(|(body, state)| state.settle(body, left + body.radius));
        }
    }

    /// The bodies that one touches, and their agents' states.
    fn touched(&self, slot: usize) -> impl Iterator<Item = (&AgentBody, &AgentState)> {
        let others = self.contacts.get(slot).map_or(&[][..], Contacts::slots).iter();
        let agents = others.filter_map(|&other| {
            self.bodies.get(other as usize).zip(self.states.get(other as usize))
        });
        agents.filter(|(body, _)| body.role != Role::FREE)
    }

    /// Whether an agent follows one that is backing off, and so is in the way of that.
    fn is_behind_a_yielding_one(&self, slot: usize) -> bool {
        let Some((body, state)) = self.bodies.get(slot).zip(self.states.get(slot)) else {
            return false;
        };
        self.touched(slot).any(|(it, its)| {
            it.role == Role::YIELDING
                && its.recovery == Recovery::YIELD
                && its.stalls >= STALLS_TO_BACK_ALL_OFF
                && its.priority >= state.priority
                && it.heading.dot(body.heading) > 0.5
                && (it.center() - body.center()).dot(it.heading + body.heading) > body.radius
        })
    }

    /// Whether an agent near its goal touches one that has settled on it, and has as good a claim.
    fn is_place_taken(&self, slot: usize, left: f32) -> bool {
        let Some((body, state)) = self.bodies.get(slot).zip(self.states.get(slot)) else {
            return false;
        };
        state.cluster_radius == 0.0
            && self.touched(slot).any(|(it, its)| {
                let reach = body.radius + it.radius;
                let has_claim = its.goal.distance(state.goal) < reach || its.leash > it.radius;
                its.phase == Phase::SETTLED
                    && has_claim
                    && left < 2.0 * reach
                    && it.position.distance(state.goal) < reach
            })
    }

    fn handle_stall(&mut self, slot: usize, left: f32, gain: f32) {
        let Some((body, state)) = self.bodies.get(slot).zip(self.states.get(slot)) else { return };
        let mut blockers = Blockers::default();
        for (it, its) in self.touched(slot) {
            blockers.is_fixed |= it.role == Role::FIXED;
            blockers.is_ahead_in_rank |= it.role != Role::FIXED && it.rank < body.rank;
            blockers.is_opposed |= it.heading.dot(body.center() - it.center()) > 0.0
                && it.heading.dot(body.heading) < 0.5;
            blockers.is_in_cluster |= its.phase == Phase::SETTLED
                && its.goal.distance(state.goal) < body.radius + it.radius
                && its.corridor.distance_left(it.center()) < left;
        }
        let Some(state) = self.states.get_mut(slot) else { return };
        if state.is_going_back() {
            state.disputes = if body.is_pushed_by_traffic != 0 { 0 } else { state.disputes + 3 };
        }
        let is_recovery_working = match state.recovery {
            Recovery::YIELD => blockers.is_opposed && gain < -0.5 * body.radius,
            Recovery::VEER_LEFT | Recovery::VEER_RIGHT => {
                blockers.is_fixed && body.velocity.length() > 0.2 * body.speed
            }
            _ => false,
        };
        if state.stall_position.distance(body.center()) > 4.0 * body.radius {
            state.stall_position = body.center();
            state.stalls = 0;
        }
        // Only the first in rank of a jam acts, so that a queue that is moving stays in order.
        let is_queuing =
            blockers.is_ahead_in_rank && !blockers.is_fixed && state.recovery != Recovery::YIELD;
        if state.disputes > MAX_DISPUTES || blockers.is_in_cluster && state.stalls > 3 {
            state.settle(body, left + 2.0 * body.radius);
        } else if is_queuing
            && state.frozen_stalls >= FROZEN_STALLS
            && state.random_eighth(slot) < 3
        {
            state.back_all_off(body);
        } else if is_queuing {
            state.recovery = Recovery::NONE;
        } else if !is_recovery_working {
            state.try_another_recovery(slot, &blockers);
        }
    }
}
