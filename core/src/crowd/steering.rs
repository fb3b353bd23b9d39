//! The velocity that each agent wants: towards its corner, less what it must brake, and swerving round
//! its neighbours.

use super::{
    body::{AgentBody, Role, SolveState},
    ground::LocalBoundary,
    state::{AgentFlags, AgentState, Order, Phase, Recovery},
    substep::{Substep, THINK_SECONDS},
    tables::{CrowdContext, CrowdTables},
};
use crate::{
    math::{Vec2, max, min, square_root},
    memory::NONE,
    nav::{NavFilter, PolygonRef},
};

/// How wide of a corner an agent aims.
const CORNER_CLEARANCE_RADII: f32 = 0.75;

/// Within this distance of its corner, an agent keeps right less and less.
const KEEP_RIGHT_RADII: f32 = 8.0;

/// An agent at full speed ranks as one at rest that is nearer to its goal by this factor, plus one.
const MOMENTUM_BONUS: f32 = 0.7;

/// The way that an agent would go if nobody were in it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    /// A unit vector, or zero.
    pub(super) heading: Vec2,
    pub(super) speed: f32,
    pub(super) to_corner: f32,
    pub(super) to_goal: f32,
}

impl CrowdTables<'_> {
    /// Sets every body's intent and rank. Returns whether any agent wants a route.
    pub(super) fn steer(
        &mut self,
        context: &CrowdContext<'_, impl NavFilter>,
        substep: &Substep,
    ) -> bool {
        let mut has_requests = false;
        for slot in 0..self.bodies.len() {
            let Some((body, state)) = self.bodies.get(slot).zip(self.states.get_mut(slot)) else {
                break;
            };
            if body.role == Role::FREE {
                continue;
            }
            state.think_seconds -= substep.seconds;
            if state.think_seconds < 0.0 {
                state.think_seconds += THINK_SECONDS;
                self.think(slot, context, substep);
            }
            let Some((body, state)) = self.bodies.get_mut(slot).zip(self.states.get_mut(slot))
            else {
                break;
            };
            body.evicted_by = NONE;
            body.solve_state = SolveState::UNDECIDED;
            body.heading = Vec2::ZERO;
            body.intent = if state.order == Order::PLACED { body.velocity } else { Vec2::ZERO };
            if !state.phase.is_on_ground() {
                body.set_role(Role::FIXED, state.priority, 0.0);
                continue;
            }
            if state.corridor.has_just_passed_corner(body.center()) {
                state.follow_route(body, context, self.routes.of(slot));
            }
            if !state.walls.are_current(body.center()) {
                let reach = max(0.2 * body.speed, body.radius);
                state.walls = LocalBoundary::gather(
                    &context.navigator(state),
                    (&state.ground, body.position),
                    reach,
                );
            }
            state.choose_intent(body);
            has_requests |= state.flags.has(AgentFlags::WANTS_ROUTE);
        }
        has_requests
    }

    /// The work that needn't be done at every substep.
    #[inline(never)]
    fn think(
        &mut self,
        slot: usize,
        context: &CrowdContext<'_, impl NavFilter>,
        substep: &Substep,
    ) {
        let Some((body, state)) = self.bodies.get_mut(slot).zip(self.states.get_mut(slot)) else {
            return;
        };
        body.wary_thinks = body.wary_thinks.saturating_sub(1);
        let slots = self.routes.of(slot);
        state.stay_if_told(body, context, slots);
        if state.phase.is_on_ground() && state.order.has_goal() {
            state.tend_route(body, context, slots);
            self.judge_progress(slot);
            self.anticipate(slot, substep);
        }
    }
}

impl AgentState {
    #[inline]
    pub(super) fn course(&self, body: &AgentBody) -> Course {
        let corridor = &self.corridor;
        let ahead =
            if corridor.has_corner != 0 { corridor.corner - body.center() } else { Vec2::ZERO };
        let to_corner = ahead.length();
        let to_goal = to_corner + corridor.beyond_corner();
        if to_corner < 1e-3 * body.radius {
            return Course { heading: Vec2::ZERO, speed: 0.0, to_corner, to_goal };
        }
        let mut heading = ahead * (1.0 / to_corner);
        if self.recovery == Recovery::NONE && (corridor.turn != 0.0 || self.keep_right > 0.01) {
            let radii = to_corner / body.radius;
            // Passing wide of a corner leaves room to turn, and keeps a stream off the wall.
            let wide = corridor.turn * min(CORNER_CLEARANCE_RADII / radii, 0.28);
            let keep_right = self.keep_right * min(radii / KEEP_RIGHT_RADII, 1.0);
            heading = (heading + heading.right() * (keep_right - wide)).direction();
        }
        let must_stop = corridor.len() == 0 || corridor.link != PolygonRef::NONE;
        let to_stop = if must_stop { to_corner } else { to_goal };
        // The velocity lags behind the intent, so braking starts early and its end is gentle.
        let braking = min(square_root(1.6 * body.acceleration * to_stop), 3.0 * to_stop);
        Course { heading, speed: min(body.speed, braking), to_corner, to_goal }
    }

    #[inline]
    fn choose_intent(&mut self, body: &mut AgentBody) {
        let mut role = Role::RESTING;
        let mut to_goal = 0.0;
        if self.order == Order::DRIVE {
            body.intent = Vec2::from_xz(self.goal).no_longer_than(body.speed);
            role = if body.intent == Vec2::ZERO { Role::RESTING } else { Role::MOVING };
        } else if self.order != Order::STAY && self.phase != Phase::SETTLED {
            let Course { heading, speed, to_goal: left, .. } = self.course(body);
            to_goal = left;
            self.settle_if_there(body, left);
            body.heading = heading;
            body.intent = (heading * self.swerve.x + heading.right() * self.swerve.z) * speed;
            role = match [self.is_going_back(), self.recovery == Recovery::YIELD] {
                _ if self.corridor.has_corner == 0 => Role::RESTING,
                // Chasers mustn't drive a target that stands still before them.
                _ if self.order == Order::CHASE
                    && left < self.cluster_radius + 4.0 * body.radius =>
                {
                    Role::RESTING
                }
                [true, true] => Role::RESTING,
                [false, false] => Role::MOVING,
                _ => Role::YIELDING,
            };
        }
        if self.drift != Vec2::ZERO {
            body.intent = (body.intent + self.drift.no_longer_than(0.9 * body.speed))
                .no_longer_than(body.speed);
            body.heading = body.intent.direction();
        }
        // A stream that is under way keeps the right of way, since each reversal of a doorway wastes it.
        body.set_role(role, self.priority, to_goal / (1.0 + MOMENTUM_BONUS * self.momentum));
    }
}
