//! Decides every body's velocity, by priority inheritance, as in PIBT (Okumura et al., 2019).
//!
//! In order of rank, each body fits the velocity that it wants to its walls and to the neighbours that have
//! already decided. Whoever is then in its way decides next, ahead of its own rank, and steps aside.
//! So the right of way passes down a whole chain of bodies, and the first in rank is never held up for good.
//! A body lets one that walks ahead of it decide first, so that a stream follows and doesn't shove.

use super::{
    body::{AgentBody, MAX_CONTACTS, Role, SolveState},
    ground::MAX_WALLS,
    half_planes::{HalfPlane, bearing, fit},
    links::LANDING_MARGIN,
    state::{AgentState, Recovery},
    substep::Substep,
    tables::CrowdTables,
};
use crate::{
    math::{Vec2, clamp, max, min},
    memory::NONE,
};

/// Bodies keep so many times their radii apart, and take this long to close any gap beyond that.
const PERSONAL_SPACE: f32 = 1.04;
const CLOSING_SECONDS: f32 = 0.2;

/// The share of the gap to a leader that a body closes in a second.
const FOLLOWING_RATE: f32 = 2.7;

/// The share of the change to its wanted velocity that a body makes in a second, which damps jitter.
const EASING_RATE: f32 = 9.0;

/// The share of its own speed at which a body expects one with the same heading to make room.
const TRUSTED_SPEED: f32 = 0.5;

/// How much faster a body steps aside than it is pushed, head on.
const SIDESTEP: f32 = 1.6;

/// One for each contact and each wall, and one for a link's landing.
type Limits = heapless::Vec<HalfPlane, { MAX_CONTACTS + MAX_WALLS + 1 }>;

/// What a body's contacts ask of it.
#[derive(Default)]
struct Constraints {
    /// The limits that its velocity must keep to.
    limits: Limits,
    /// Those that only its intent keeps to, towards bodies that have yet to decide.
    courtesies: heapless::Vec<HalfPlane, MAX_CONTACTS>,
    /// The bodies that it may push, and the velocities at which it would miss each.
    pushable: heapless::Vec<(u32, HalfPlane), MAX_CONTACTS>,
    /// The most speed at which it follows the bodies ahead.
    pace: f32,
    /// The way out of the bodies that it overlaps, or zero.
    escape: Vec2,
}

impl CrowdTables<'_> {
    /// The first `ranked` of the queue are the bodies that have contacts.
    pub(super) fn solve(&mut self, ranked: usize, substep: &Substep) {
        let slots = self.bodies.len();
        // The second half of the queue lists the bodies in the order in which they decide. From its far end
        // grows the stack of those that wait for a leader.
        let mut deciding = slots..slots;
        let mut stack = 2 * slots;
        for index in 0..ranked {
            let Some(&[_, first]) = self.queues.get(index) else { break };
            let root = self.bodies.get(first as usize);
            let Some(root) = root.filter(|it| it.solve_state == SolveState::UNDECIDED) else {
                continue;
            };
            let is_traffic = root.role <= Role::MOVING;
            let mut next = Some(first);
            while let Some(slot) = next {
                if let Some(body) = self.bodies.get_mut(slot as usize) {
                    body.solve_state = SolveState::QUEUED;
                }
                next = self.undecided_leader(slot);
                if next.is_some() {
                    stack -= 1;
                    self.enqueue(stack, slot);
                    continue;
                }
                self.enqueue(deciding.end, slot);
                deciding.end += 1;
                while let Some(&[_, slot]) = deciding.next().and_then(|at| self.queues.get(at)) {
                    self.decide(slot, (&mut deciding.end, is_traffic), substep);
                }
                next = self.queues.get(stack).map(|&[_, slot]| slot);
                stack += usize::from(next.is_some());
            }
        }
        (0..slots as u32).for_each(|slot| self.decide_alone(slot, substep));
    }

    /// Fixes the velocity of a body that has no contacts.
    #[inline]
    fn decide_alone(&mut self, slot: u32, substep: &Substep) {
        let Some((body, state)) =
            self.bodies.get(slot as usize).zip(self.states.get(slot as usize))
        else {
            return;
        };
        let is_still =
            body.intent == Vec2::ZERO && body.velocity == Vec2::ZERO && body.evicted_by == NONE;
        if body.solve_state != SolveState::UNDECIDED || body.role <= Role::FIXED || is_still {
            return;
        }
        let mut limits = Limits::new();
        limits.extend(self.landing_limit(slot, body));
        add_walls(body, state, substep, &mut limits);
        let velocity = body.approach(body.intent, &limits, 1.0, substep);
        self.set_decided(slot, velocity);
    }

    #[inline]
    fn set_decided(&mut self, slot: u32, velocity: Vec2) {
        if let Some(body) = self.bodies.get_mut(slot as usize) {
            body.intent = velocity;
            body.solve_state = SolveState::DECIDED;
        }
    }

    #[inline]
    fn enqueue(&mut self, index: usize, slot: u32) {
        self.queues.get_mut(index).into_iter().for_each(|entry| *entry = [0, slot]);
    }

    /// A contact that is ahead of a body, is going much the same way, and has yet to decide.
    #[inline]
    fn undecided_leader(&self, slot: u32) -> Option<u32> {
        let (body, contacts) =
            self.bodies.get(slot as usize).zip(self.contacts.get(slot as usize))?;
        contacts.slots().iter().copied().find(|&other| {
            self.bodies.get(other as usize).is_some_and(|it| {
                let offset = it.center() - body.center();
                it.solve_state == SolveState::UNDECIDED
                    && it.is_peer_of(body)
                    && it.heading.dot(body.heading) > 0.0
                    && offset.dot(it.heading + body.heading) > 0.0
                    && offset.dot(body.heading) > 0.1 * body.radius
            })
        })
    }

    /// Fixes one body's velocity, and queues those that it pushes from `queue_end` on.
    #[inline]
    fn decide(
        &mut self,
        slot: u32,
        (queue_end, is_traffic): (&mut usize, bool),
        substep: &Substep,
    ) {
        let Some((&body, state)) =
            self.bodies.get(slot as usize).zip(self.states.get(slot as usize))
        else {
            return;
        };
        let mut constraints = Constraints::default();
        self.heed_contacts(slot, &body, &mut constraints);
        let mut velocity = body.intent;
        if body.role != Role::FIXED {
            constraints.limits.extend(self.landing_limit(slot, &body));
            add_walls(&body, state, substep, &mut constraints.limits);
            // Nobody follows in a cluster, which moves as one, or while trying to get out of a jam.
            let follows = state.cluster_radius == 0.0 && state.recovery == Recovery::NONE;
            let pace = if follows { constraints.pace } else { body.speed };
            let intent = match constraints.escape {
                Vec2::ZERO => body.intent.no_longer_than(pace),
                escape => (escape * 4.0).no_longer_than(1.0) * body.speed,
            };
            let intent = fit(intent, &constraints.courtesies).no_longer_than(body.speed);
            let urgency = if constraints.escape == Vec2::ZERO { 1.0 } else { 4.0 };
            velocity = body.approach(intent, &constraints.limits, urgency, substep);
        }
        self.set_decided(slot, velocity);
        // One that is only giving way itself asks for no sidestep, or that would ripple outwards.
        let is_led_by_game = body.heading == Vec2::ZERO && body.role <= Role::MOVING;
        let insists = is_led_by_game || body.intent.dot(body.heading) > 0.3 * body.speed;
        for &(other, HalfPlane { normal, limit }) in &constraints.pushable {
            let Some(it) = self.bodies.get_mut(other as usize) else { continue };
            let closing = velocity.dot(normal);
            // One that only means to get out of the way may be held up, so it inherits too. A fellow in
            // the same stream is trusted more, or the right of way would spread over a whole queue.
            let fellowship = if it.is_peer_of(&body) { it.heading.dot(body.heading) } else { 0.0 };
            let receding = min(it.intent.dot(normal), TRUSTED_SPEED * fellowship * body.speed);
            if closing > min(limit, 0.0) + 1e-3 * body.speed && closing > limit + receding {
                let push = max(closing - it.intent.dot(normal) - limit, 0.0);
                it.give_way(velocity, normal, push, insists);
                it.is_pushed_by_traffic = is_traffic.into();
                self.enqueue(*queue_end, other);
                *queue_end += 1;
            }
        }
    }

    #[inline]
    fn heed_contacts(&self, slot: u32, body: &AgentBody, constraints: &mut Constraints) {
        let Constraints { limits, courtesies, pushable, pace, escape } = constraints;
        let per_second = 1.0 / CLOSING_SECONDS;
        *pace = body.speed;
        for &other in self.contacts.get(slot as usize).map_or(&[][..], |it| it.slots()) {
            let Some(it) = self.bodies.get(other as usize) else { continue };
            let (normal, distance) = bearing(it.center() - body.center(), [slot, other]);
            let reach = body.radius + it.radius;
            let gap = distance - PERSONAL_SPACE * reach;
            if distance < reach {
                *escape = *escape - normal * (1.25 - distance / reach);
            }
            let room = max(gap, 0.0) * FOLLOWING_RATE;
            if it.solve_state == SolveState::DECIDED {
                let _ = limits
                    .push(HalfPlane { normal, limit: it.intent.dot(normal) + gap * per_second });
                let ahead = normal.dot(body.heading);
                if ahead > 0.45 && it.heading.dot(body.heading) > 0.35 {
                    // It may go a little faster than its leader, and more so where it could pass.
                    let passing = (0.1 + 0.33 * (1.0 - ahead)) * body.speed;
                    *pace = min(*pace, max(it.intent.dot(body.heading), 0.0) + room + passing);
                }
                continue;
            }
            if it.solve_state == SolveState::UNDECIDED && it.role != Role::FIXED {
                let _ = pushable.push((other, HalfPlane { normal, limit: gap * per_second }));
            }
            let receding = it.velocity.dot(normal);
            if it.rank < body.rank {
                let _ = courtesies.push(HalfPlane { normal, limit: receding + room });
            } else if it.role == Role::MOVING && it.heading.dot(normal) >= 0.0 {
                // It pushes one that is walking away only a little faster than that is going.
                let push = max(max(receding, it.intent.dot(normal)), 0.0) + 0.16 * body.speed;
                let _ = courtesies.push(HalfPlane { normal, limit: push + room });
            }
        }
    }

    /// Keeps a body off the landing of an agent that holds a link.
    #[inline]
    fn landing_limit(&self, slot: u32, body: &AgentBody) -> Option<HalfPlane> {
        let holder = body.evicted_by as usize;
        let (holder, its) = self.bodies.get(holder).zip(self.states.get(holder))?;
        let offset = Vec2::from_xz(its.traversal.landing()) - body.center();
        let (normal, distance) = bearing(offset, [slot, body.evicted_by]);
        let gap = distance - LANDING_MARGIN * (body.radius + holder.radius);
        Some(HalfPlane { normal, limit: gap / (0.5 * CLOSING_SECONDS) })
    }
}

#[inline]
fn add_walls(body: &AgentBody, state: &AgentState, substep: &Substep, limits: &mut Limits) {
    let seconds = substep.reaction_seconds;
    let reach = body.speed * seconds;
    // A hair from the wall, a move stays within its polygon whatever the rounding.
    let margin = 0.004 * body.radius;
    for &[start, end] in state.walls.all() {
        let ends = [start, end].map(Vec2::from_xz);
        let fraction = body.center().closest_fraction(ends);
        let offset = ends[0].lerp(ends[1], fraction) - body.center();
        let height = start.y + (end.y - start.y) * fraction;
        if offset.length_squared() >= reach * reach
            || (height - body.position.y).abs() >= substep.storey
        {
            continue;
        }
        let distance = offset.length();
        let is_beside = fraction > 0.0 && fraction < 1.0;
        let normal =
            if is_beside { (ends[1] - ends[0]).direction().right() } else { offset.direction() };
        // At a wall's very end there is no direction to it, and the navmesh alone stops the move.
        if normal.dot(offset) > -margin && (is_beside || distance >= margin) {
            let _ = limits.push(HalfPlane { normal, limit: max(distance - margin, 0.0) / seconds });
        }
    }
}

impl AgentBody {
    /// The next velocity, on the way to the nearest to `intent` within the limits, at up to `urgency` times
    /// the body's acceleration. The limits then hold whatever that takes.
    #[inline]
    fn approach(
        &self,
        intent: Vec2,
        limits: &[HalfPlane],
        urgency: f32,
        substep: &Substep,
    ) -> Vec2 {
        let target = fit(intent, limits).no_longer_than(self.speed);
        let seconds = urgency * substep.seconds;
        let stops =
            target == Vec2::ZERO && self.velocity.length_squared() < 0.01 * self.speed * self.speed;
        let share = if stops { 1.0 } else { min(EASING_RATE * seconds, 1.0) };
        let eased = self.velocity
            + ((target - self.velocity) * share).no_longer_than(self.acceleration * seconds);
        // At any rate of steps, a limit takes effect in the same time.
        let velocity = eased.lerp(fit(eased, limits), substep.seconds / substep.reaction_seconds);
        // Bodies at rest would creep apart for ever, and rounding a position mustn't break the top speed.
        let creeps =
            intent == Vec2::ZERO && velocity.length_squared() < 1e-4 * self.speed * self.speed;
        let rounding = 1.5 * f32::EPSILON * self.position.max_abs() / substep.seconds;
        if creeps {
            Vec2::ZERO
        } else {
            velocity.no_longer_than(max(0.9999 * self.speed - rounding, 0.99 * self.speed))
        }
    }

    /// Gives way to a body that comes at it with `velocity`, and would close on it at `push` too fast along
    /// `normal`. If that insists, it steps to the side that it is already on, or else to that body's left,
    /// so that each has kept right.
    #[inline]
    fn give_way(&mut self, velocity: Vec2, normal: Vec2, push: f32, insists: bool) {
        let heading = velocity.direction();
        let along = self.heading.dot(heading);
        let pressure = min(1.5 * push / max(self.speed, 1e-9), 1.0);
        self.intent = self.intent * (1.0 - pressure * clamp(0.3 - along, 0.0, 1.0));
        if insists {
            let side = if normal.dot(heading.right()) > 0.06 { 1.0 } else { -1.0 };
            let opposition = if self.role == Role::RESTING { 0.75 } else { max(-along, 0.0) };
            self.intent = (self.intent + heading.right() * (side * SIDESTEP * opposition * push))
                .no_longer_than(self.speed);
        }
        self.solve_state = SolveState::QUEUED;
    }
}
