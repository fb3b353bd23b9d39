//! Sums up the agents that share each goal. Those that want a route share a flood, and those that have
//! arrived make a cluster, which later ones join without pushing to its middle.
//!
//! A group that comes from one side would pile up on that side. So while newcomers join, the whole
//! cluster drifts, until its centroid is on the goal.

use bytemuck::Zeroable;

use super::{
    body::{AgentBody, Role},
    state::{AgentFlags, AgentState, GoalGroup, Order, Phase},
    tables::CrowdTables,
};
use crate::{
    math::{Vec2, max, min, square_root},
    memory::{NONE, hash_u64},
    nav::PathStatus,
};

/// The share of a cluster's disc that its bodies cover. Discs jam at about 0.84.
const PACKING: f32 = 0.72;

/// The share of its way to the goal that a cluster drifts in a second.
const DRIFT_RATE: f32 = 0.7;

impl CrowdTables<'_> {
    /// It also points chasers at where their target now is, all at once, so that they share a goal.
    pub(super) fn count_groups(&mut self) {
        let Self { bodies, states, queues, grid, .. } = self;
        let buckets = grid.borrow_buckets();
        buckets.fill(NONE);
        // For each agent, the first with its goal, which gathers the sums, and whether it is in the cluster.
        for ((slot, body), membership) in bodies.iter().enumerate().zip(&mut **queues) {
            *membership = [NONE, 0];
            let Some(state) = states.get_mut(slot) else { break };
            if body.role == Role::FREE || !state.order.has_goal() {
                continue;
            }
            state.group = GoalGroup::zeroed();
            if state.order == Order::CHASE
                && let Some(target) = bodies.get(state.target[0] as usize)
            {
                state.goal = target.position;
                state.group.area = target.radius * target.radius;
            }
            let share = state.share_of_group(body);
            let first = first_with_goal(buckets, states, slot as u32);
            *membership = [first, (share.area > 0.0).into()];
            states.get_mut(first as usize).into_iter().for_each(|first| first.group.add(&share));
        }
        for ((slot, body), &[first, is_member]) in bodies.iter().enumerate().zip(&**queues) {
            let group = states.get(first as usize).map(|first| first.group);
            if let Some((group, state)) = group.zip(states.get_mut(slot)) {
                state.join(&group, body, is_member != 0);
            }
        }
    }
}

impl GoalGroup {
    fn add(&mut self, share: &Self) {
        self.area += share.area;
        self.moment = self.moment + share.moment;
        self.settled += share.settled;
        self.newcomers += share.newcomers;
        self.requests += share.requests;
    }
}

impl AgentState {
    fn share_of_group(&self, body: &AgentBody) -> GoalGroup {
        let is_settled = self.phase == Phase::SETTLED;
        let to_goal = Vec2::from_xz(self.goal) - body.center();
        let reach = 1.6 * self.cluster_radius + 6.0 * body.radius;
        let is_joining = self.order == Order::GO
            && self.corridor.is_on_last_stretch()
            && to_goal.length_squared() < reach * reach;
        let area = if is_settled || is_joining { body.radius * body.radius } else { 0.0 };
        GoalGroup {
            area,
            // A goal that can't be reached, or that is a body, is no place for a centroid.
            moment: if is_joining { to_goal * area } else { Vec2::ZERO },
            settled: is_settled.into(),
            newcomers: (is_joining && !self.flags.has(AgentFlags::HAS_ARRIVED)).into(),
            requests: self.flags.has(AgentFlags::WANTS_ROUTE).into(),
        }
    }

    fn join(&mut self, group: &GoalGroup, body: &AgentBody, is_member: bool) {
        self.group = *group;
        // Until another has settled, each goes to the goal itself, since the game may remove it there.
        let has_cluster =
            self.order == Order::CHASE || group.settled > u32::from(self.phase == Phase::SETTLED);
        let own_area = if is_member { body.radius * body.radius } else { 0.0 };
        let area = if has_cluster { max(group.area - own_area, 0.0) } else { 0.0 };
        // Chasers can't drift over their target, so they may all be on one side of it.
        let share = if self.order == Order::CHASE { 0.5 } else { 1.0 };
        let radius = square_root(area / (share * PACKING));
        if core::mem::replace(&mut self.cluster_radius, radius) > radius {
            // Closing up after some have left is no dispute.
            self.disputes = 0;
        }
        let drifts = group.settled > 0 && group.newcomers > 0 && is_member;
        if drifts {
            // Wherever it had made do with, there may be room now.
            self.disputes = 0;
            self.leash = min(self.leash, body.radius);
        }
        self.drift = if drifts { group.moment * (DRIFT_RATE / group.area) } else { Vec2::ZERO };
    }
}

/// The first agent with this one's goal, by open addressing. Those that can't reach it are a group apart.
fn first_with_goal(buckets: &mut [u32], states: &[AgentState], slot: u32) -> u32 {
    let goal_of = |slot: u32| {
        states.get(slot as usize).map(|it| (it.goal, it.corridor.status() == PathStatus::Complete))
    };
    let [x, y, z] =
        goal_of(slot).unwrap_or_default().0.to_array().map(|it| u64::from((it + 0.0).to_bits()));
    let start = (hash_u64(hash_u64(x << 32 | z) ^ y) >> 33) as usize;
    let mask = buckets.len().saturating_sub(1);
    for bucket in start..start.saturating_add(buckets.len()) {
        let Some(first) = buckets.get_mut(bucket & mask) else { break };
        if *first == NONE {
            *first = slot;
        }
        if goal_of(*first) == goal_of(slot) {
            return *first;
        }
    }
    slot
}
