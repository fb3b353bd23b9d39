//! Moves the bodies one at a time, each only where it makes and deepens no overlap.
//!
//! The solver's velocities can conflict, as when a body is pushed against a wall. This is what holds
//! whatever they are. Those that are last in rank move first, to make room. A body that is still in the way
//! of another tries again after the rest, and then slides, or stays.

use core::ops::ControlFlow;

use super::{
    body::{AgentBody, Contacts, MAX_CONTACTS, Role, SolveState},
    ground::CurrentPolygon,
    half_planes::{HalfPlane, bearing, fit},
    state::{AgentFlags, Phase},
    substep::Substep,
    tables::{CrowdContext, CrowdTables},
};
use crate::{
    math::{Vec2, Vec3, max},
    nav::{NavFilter, PolygonRef},
};

/// For so many thinks, a body that another storey's has stopped heeds that storey.
const WARY_THINKS: u8 = 12;

impl CrowdTables<'_> {
    /// The first `ranked` of the queue are the bodies that have contacts.
    pub(super) fn move_bodies(
        &mut self,
        ranked: usize,
        context: &CrowdContext<'_, impl NavFilter>,
        substep: &Substep,
    ) {
        let decided = self.bodies.len()..self.bodies.len() + ranked;
        for index in decided.clone().rev() {
            let Some(&[_, slot]) = self.queues.get(index) else { continue };
            self.try_to_move(slot as usize, false, context, substep);
        }
        for index in decided {
            let Some(&[_, slot]) = self.queues.get(index) else { continue };
            self.try_to_move(slot as usize, true, context, substep);
        }
        let mut is_any_on_link = false;
        for slot in 0..self.bodies.len() {
            self.try_to_move(slot, true, context, substep);
            is_any_on_link |= self.bodies.get(slot).is_some_and(|body| body.role == Role::FIXED);
        }
        // These go last, since they may go farther than any contacts reach.
        for slot in (0..self.bodies.len()).take_while(|_| is_any_on_link) {
            self.cross_link(slot, context, substep);
        }
    }

    #[inline(always)]
    fn try_to_move(
        &mut self,
        slot: usize,
        is_last_try: bool,
        context: &CrowdContext<'_, impl NavFilter>,
        substep: &Substep,
    ) {
        let body = self.bodies.get(slot);
        if body.is_some_and(|it| {
            it.solve_state == SolveState::DECIDED
                && it.role > Role::FIXED
                && (it.intent != Vec2::ZERO || it.velocity != Vec2::ZERO)
        }) {
            self.walk(slot, is_last_try, context, substep);
        }
    }

    fn walk(
        &mut self,
        slot: usize,
        is_last_try: bool,
        context: &CrowdContext<'_, impl NavFilter>,
        substep: &Substep,
    ) {
        let Some((&body, state)) = self.bodies.get(slot).zip(self.states.get(slot)) else { return };
        let unwalked = if body.intent == Vec2::ZERO { Vec2::ZERO } else { state.unwalked };
        let wanted = body.intent * substep.seconds + unwalked;
        let mut reached = self.reach(slot, wanted, context, substep);
        if reached.is_none() && is_last_try {
            let slide = self.slide(slot, &body, wanted);
            let mut moves = [slide, slide * 0.5].into_iter();
            reached = moves.find_map(|it| self.reach(slot, it, context, substep));
        } else if reached.is_none() {
            return;
        }
        let Some((body, state)) = self.bodies.get_mut(slot).zip(self.states.get_mut(slot)) else {
            return;
        };
        body.solve_state = SolveState::MOVED;
        let (position, polygon) = reached.unwrap_or((body.position, None));
        let moved = Vec2::from_xz(position - body.position);
        // Far from the origin a short move is mostly rounding, which mustn't feed back into the velocity.
        let is_as_wanted = Vec2::from_xz(position) == body.center() + wanted;
        body.velocity = if is_as_wanted {
            body.intent
        } else {
            (moved * (1.0 / substep.seconds)).no_longer_than(body.speed)
        };
        state.unwalked = if is_as_wanted { wanted - moved } else { Vec2::ZERO };
        body.position = position;
        if let Some(polygon) = polygon {
            state.ground = CurrentPolygon::on(&context.tiles, polygon);
        }
    }

    /// Where a move along the ground ends, and in which polygon if that is another; or `None` if there is no
    /// room there.
    #[inline(always)]
    fn reach(
        &mut self,
        slot: usize,
        offset: Vec2,
        context: &CrowdContext<'_, impl NavFilter>,
        substep: &Substep,
    ) -> Option<(Vec3, Option<PolygonRef>)> {
        let (body, state) = self.bodies.get(slot).zip(self.states.get(slot))?;
        if offset == Vec2::ZERO {
            return Some((body.position, None));
        }
        let target = body.center() + offset;
        let reached = match state.ground.step_within(&context.tiles, body.position, target) {
            Some(position) => (position, None),
            None => {
                let longest = body.speed * substep.seconds;
                let (position, polygon) = state.ground.step_out(
                    &context.navigator(state),
                    body.position,
                    target,
                    longest,
                )?;
                (position, Some(polygon).filter(|&it| it != state.ground.polygon))
            }
        };
        self.has_room(slot, reached.0, false, substep).then_some(reached)
    }

    /// Whether a body at `position` would overlap no other more than it did when the substep began.
    #[inline(always)]
    fn has_room(&mut self, slot: usize, position: Vec3, is_far: bool, substep: &Substep) -> bool {
        let Some((body, contacts)) = self.bodies.get(slot).zip(self.contacts.get(slot)) else {
            return false;
        };
        let is_in_the_way = |other: &AgentBody| {
            let reach = body.radius + other.radius;
            let distance = Vec2::from_xz(other.position - position).length_squared();
            let before = other.origin - body.origin;
            distance < reach * reach
                && (other.position.y - position.y).abs() < substep.storey
                && (distance < Vec2::from_xz(before).length_squared()
                    || before.y.abs() >= substep.storey)
        };
        if contacts.is_partial == 0 && !is_far {
            return !contacts
                .slots()
                .iter()
                .filter_map(|&it| self.bodies.get(it as usize))
                .any(is_in_the_way);
        }
        let range = body.radius + substep.widest_radius + 1.01 * substep.longest_move;
        let mut has_room = true;
        let mut meets_storey = false;
        self.grid.for_each_near(Vec2::from_xz(position), range, |other| {
            if let Some(it) = self
                .bodies
                .get(other as usize)
                .filter(|it| other as usize != slot && is_in_the_way(it))
            {
                has_room = false;
                meets_storey = (it.origin.y - body.origin.y).abs() >= substep.storey;
            }
            if has_room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if meets_storey && let Some(body) = self.bodies.get_mut(slot) {
            body.wary_thinks = WARY_THINKS;
        }
        has_room
    }

    /// The part of a move that leads into none of a body's contacts, where they now are.
    fn slide(&self, slot: usize, body: &AgentBody, wanted: Vec2) -> Vec2 {
        let mut planes = heapless::Vec::<HalfPlane, MAX_CONTACTS>::new();
        for &other in self.contacts.get(slot).map_or(&[][..], Contacts::slots) {
            let Some(it) = self.bodies.get(other as usize) else { continue };
            let (normal, distance) = bearing(it.center() - body.center(), [slot as u32, other]);
            let limit = max(distance - 1.002 * (body.radius + it.radius), 0.0);
            let _ = planes.push(HalfPlane { normal, limit });
        }
        fit(wanted, &planes).no_longer_than(wanted.length())
    }

    fn cross_link(
        &mut self,
        slot: usize,
        context: &CrowdContext<'_, impl NavFilter>,
        substep: &Substep,
    ) {
        let Some((body, state)) = self.bodies.get_mut(slot).zip(self.states.get(slot)) else {
            return;
        };
        if body.role != Role::FIXED || state.phase != Phase::CROSSING {
            return;
        }
        let is_finished = state.flags.has(AgentFlags::FINISHES_LINK);
        let distance =
            if is_finished { f32::INFINITY } else { 0.9999 * state.link_speed * substep.seconds };
        let (position, next) = state.traversal.advance(body.position, distance);
        let has_room = self.has_room(slot, position, true, substep);
        let Some((body, state)) = self.bodies.get_mut(slot).zip(self.states.get_mut(slot)) else {
            return;
        };
        body.velocity = if has_room { body.intent } else { Vec2::ZERO };
        if has_room {
            body.position = position;
            state.traversal.next = next;
            if state.traversal.has_ended() {
                state.land(body, context, self.routes.of(slot));
            }
        }
    }
}
