//! Agents take a link one at a time. One claims it, the others clear its landing, and then it crosses.

use core::ops::ControlFlow;

use super::{
    body::{AgentBody, Role},
    state::{AgentFlags, AgentState, LinkTraversal, Phase},
    substep::Substep,
    tables::{CrowdContext, CrowdTables},
};
use crate::{
    math::{Aabb, Vec2, Vec3, max},
    nav::{LoadedTiles, NavFilter, PolygonRef},
};

/// An agent whose landing stays taken for so long lets another try.
const MAX_WAIT_SECONDS: f32 = 3.0;

/// How much wider than a touch a landing is kept clear.
pub(super) const LANDING_MARGIN: f32 = 1.05;

impl LinkTraversal {
    fn over(tiles: &LoadedTiles<'_>, link: PolygonRef) -> Option<Self> {
        let (slot, end) = tiles.link_at(tiles.resolve(link).ok()?)?;
        let [near, far] = slot.anchors_from(end);
        (near.is_on_ground() && far.is_on_ground()).then_some(())?;
        let [start, end] = [near.position, far.position];
        let up = tiles.grid().up();
        let way = match slot.link.unpack().way(up).map(|way| way.map(|point| up.to_y_up(point))) {
            Some([_, over_start, over_end, _]) => [start, over_start, over_end, end],
            None => [start, start, end, end],
        };
        Some(Self { id: slot.link.id, way, next: 0, wait_seconds: 0.0 })
    }

    pub(super) fn landing(&self) -> Vec3 {
        self.way[3]
    }

    /// Where `distance` more along the way leads from `position`, and which point is next from there.
    pub(super) fn advance(&self, mut position: Vec3, mut distance: f32) -> (Vec3, u32) {
        for (&point, next) in self.way.iter().zip(0..).skip(self.next as usize) {
            let length = position.distance(point);
            if length > distance {
                return (position.lerp(point, distance / length), next);
            }
            distance -= length;
            position = point;
        }
        (position, self.way.len() as u32)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.next as usize == self.way.len()
    }

    /// Whether two agents could get in each other's way anywhere along their links.
    fn conflicts_with(&self, other: &Self, reach: f32, storey: f32) -> bool {
        let [own, its] = [self, other].map(|it| Aabb::around(it.way));
        let lines = [self, other].map(|it| [it.way[0], it.way[3]].map(Vec2::from_xz));
        let pairs = [lines, [lines[1], lines[0]]];
        let is_near = |&[line, ends]: &[[Vec2; 2]; 2]| {
            ends.iter().any(|end| end.closest_on_segment(line).distance(*end) < reach)
        };
        let straddles = |&[[from, to], ends]: &[[Vec2; 2]; 2]| {
            let [first, second] = ends.map(|end| (to - from).cross(end - from));
            first * second < 0.0
        };
        max(own.min.y - its.max.y, its.min.y - own.max.y) < storey
            && (pairs.iter().any(is_near) || pairs.iter().all(straddles))
    }
}

impl AgentState {
    fn is_at_link(&self, body: &AgentBody) -> bool {
        self.phase == Phase::WALKING
            && self.corridor.link != PolygonRef::NONE
            && self.corridor.corner.distance(body.center()) <= body.radius
            && !self.flags.has(AgentFlags::LINK_EVENTS)
    }

    pub(super) fn land(
        &mut self,
        body: &mut AgentBody,
        context: &CrowdContext<'_, impl NavFilter>,
        slots: &mut [PolygonRef],
    ) {
        self.flags.set(AgentFlags::LINK_ENDED, true);
        self.leave_ground(Phase::STRANDED);
        body.velocity = body.velocity.no_longer_than(body.speed);
        let navigator = context.navigator(self);
        let wanted_route = self.flags.has(AgentFlags::WANTS_ROUTE);
        let mut corridor = self.corridor;
        let has_route = corridor.is_still_valid((&navigator, &context.tiles), slots)
            && corridor.take_link(&navigator, slots);
        self.corridor.has_corner = 0;
        self.find_ground(body, context);
        if has_route && self.phase.is_on_ground() {
            self.corridor = corridor;
            self.flags.set(AgentFlags::WANTS_ROUTE, wanted_route);
            self.follow_route(body, context, slots);
        }
    }
}

impl CrowdTables<'_> {
    pub(super) fn share_links(&mut self, tiles: &LoadedTiles<'_>, substep: &Substep) {
        let mut claims = 0;
        for slot in 0..self.bodies.len() {
            let is_live = self.bodies.get(slot).is_some_and(|body| body.role != Role::FREE);
            if is_live && self.states.get(slot).is_some_and(|state| state.phase.holds_link()) {
                self.queues.get_mut(claims).into_iter().for_each(|claim| *claim = [0, slot as u32]);
                claims += 1;
            }
        }
        for slot in 0..self.bodies.len() {
            if let Some(state) =
                self.states.get_mut(slot).filter(|it| it.flags.has(AgentFlags::GAVE_UP_LINK))
            {
                state.flags.set(AgentFlags::GAVE_UP_LINK, false);
            } else if let Some(traversal) = self.free_link(slot, claims, tiles, substep)
                && let Some((state, claim)) =
                    self.states.get_mut(slot).zip(self.queues.get_mut(claims))
            {
                state.traversal = traversal;
                state.phase = Phase::CLAIMING;
                *claim = [0, slot as u32];
                claims += 1;
            }
        }
        for index in 0..claims {
            let Some(&[_, slot]) = self.queues.get(index) else { break };
            self.hold_link(slot, tiles.revision(), substep);
        }
    }

    /// The link that an agent stands at, if none of the first `claims` of the queue is in its way.
    #[inline]
    fn free_link(
        &self,
        slot: usize,
        claims: usize,
        tiles: &LoadedTiles<'_>,
        substep: &Substep,
    ) -> Option<LinkTraversal> {
        let agent = |slot: usize| self.bodies.get(slot).zip(self.states.get(slot));
        let (body, state) = agent(slot)
            .filter(|(body, state)| state.is_at_link(body) && body.role != Role::FREE)?;
        let traversal = LinkTraversal::over(tiles, state.corridor.link)?;
        let mut holders =
            self.queues.iter().take(claims).filter_map(|&[_, other]| agent(other as usize));
        let is_taken = holders.any(|(other, its)| {
            // Either may stand a radius from its link's start.
            let reach =
                LANDING_MARGIN * (body.radius + other.radius) + max(body.radius, other.radius);
            traversal.conflicts_with(&its.traversal, reach, substep.storey)
        });
        (!is_taken).then_some(traversal)
    }

    /// Clears a landing, and starts the traversal once it is clear.
    fn hold_link(&mut self, slot: u32, revision: u32, substep: &Substep) {
        let Self { bodies, states, grid, .. } = self;
        let Some((&own, state)) = bodies.get(slot as usize).zip(states.get_mut(slot as usize))
        else {
            return;
        };
        let landing = state.traversal.landing();
        let mut is_clear = true;
        let range = 2.0 * (own.radius + substep.widest_radius) + substep.longest_move;
        grid.for_each_near(Vec2::from_xz(landing), range, |other| {
            if other != slot
                && let Some(body) = bodies.get_mut(other as usize)
                && (body.position.y - landing.y).abs() < substep.storey
            {
                let distance = Vec2::from_xz(landing).distance(body.center());
                is_clear &= distance >= own.radius + body.radius;
                body.evicted_by = slot;
                if distance < LANDING_MARGIN * (own.radius + body.radius)
                    && body.role != Role::FIXED
                {
                    body.rank = 1;
                }
            }
            ControlFlow::Continue(())
        });
        let Some(body) = bodies.get_mut(slot as usize) else { return };
        if state.phase == Phase::CLAIMING {
            state.traversal.wait_seconds += substep.seconds;
            body.rank = 2;
            // The link may have been shut since the route was last checked.
            if is_clear && state.corridor.revision == revision {
                state.leave_ground(Phase::CROSSING);
                state.flags.set(AgentFlags::LINK_STARTED, true);
            } else if state.traversal.wait_seconds > MAX_WAIT_SECONDS {
                state.phase = Phase::WALKING;
                state.flags.set(AgentFlags::GAVE_UP_LINK, true);
            }
        }
        if state.phase == Phase::CROSSING {
            let (next, _) =
                state.traversal.advance(body.position, state.link_speed * substep.seconds);
            body.intent = Vec2::from_xz(next - body.position) * (1.0 / substep.seconds);
            body.role = Role::FIXED;
            body.rank = 0;
        }
    }
}
