//! Every bend of the cheapest way through a leg: at corners, and where the cost of the ground
//! changes.
//!
//! A taut string would cut across dear ground to save a little length. So wherever the cost
//! changes the string is pinned to the opening, and each pin is slid to where it is cheapest, given
//! the bends on either side. The way then refracts as light does, and is taut between pins.

use super::{
    Ground, NavFilter, Navigator,
    filter::payable,
    funnel::{Plan, Post},
    route::Leg,
};
use crate::{
    error::Result,
    math::{MAX_COORDINATE, Vec2, Vec3},
};

/// A pin is placed together with so many that follow it, in so many rounds at most.
const PINS: usize = 4;
const ROUNDS: usize = 8;

/// How far the way through a leg has been followed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pull {
    pub(super) apex: Post,
    /// The next pin, or the leg's end, once that is known.
    stop: Option<Post>,
}

impl Pull {
    pub(super) fn from(apex: Post) -> Self {
        Self { apex, stop: None }
    }
}

#[derive(Clone, Copy)]
struct Pin {
    post: Post,
    opening: [Plan; 2],
    /// Of the ground before it, and after.
    rates: [f32; 2],
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The next corner or pin, unless the way goes straight on to the leg's end.
    pub(super) fn next_bend(&self, leg: &Leg<'_>, pull: &mut Pull) -> Result<Option<Post>> {
        let stop = match pull.stop {
            Some(stop) => stop,
            None if self.filter.is_uniform() => self.map.last_post(leg),
            None => self.next_pin(leg, pull.apex)?,
        };
        let corner = self.map.next_corner(leg, pull.apex, stop)?;
        *pull = Pull { apex: corner.unwrap_or(stop), stop: corner.and(Some(stop)) };
        Ok(Some(pull.apex).filter(|bend| corner.is_some() || bend.enters < leg.polygons.len()))
    }

    /// Calls `visit` with each bend between a leg's ends, with y up, for as long as it returns
    /// `Some`. Returns whether it always did.
    pub(super) fn pull_string(
        &self,
        leg: &Leg<'_>,
        mut visit: impl FnMut(Vec3) -> Option<()>,
    ) -> Result<bool> {
        let map = &self.map;
        let mut pull = Pull::from(self.map.first_post(leg));
        let mut last = pull.apex.plan;
        let end = map.last_post(leg).plan;
        while let Some(bend) = self.next_bend(leg, &mut pull)? {
            if bend.is_straight || core::mem::replace(&mut last, bend.plan) == bend.plan {
                continue;
            }
            let position =
                map.position_of(leg, bend.enters, bend.plan.map(|units| (units, 0.0)))?;
            let is_end = bend.plan == end
                && 2.0 * (position.y - leg.end.position.y).abs() < map.grid().agent_height;
            if !is_end && visit(position).is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The first pin after `apex`, or else the leg's end.
    #[inline(never)]
    fn next_pin(&self, leg: &Leg<'_>, apex: Post) -> Result<Post> {
        let map = &self.map;
        let end = self.map.last_post(leg);
        let mut pins = heapless::Vec::<Pin, PINS>::new();
        let rate_of =
            |ground: Ground<'_>| payable(self.filter.cost(&ground)).unwrap_or(MAX_COORDINATE);
        let rates =
            leg.polygons.iter().map(|polygon| Ground::at(map, polygon.place).map_or(1.0, rate_of));
        let mut before = None;
        let mut last = apex;
        for (enters, rate) in (apex.enters..).zip(rates.skip(apex.enters)) {
            let Some(old) = before.replace(rate).filter(|&old| old != rate) else { continue };
            // It starts on the taut way.
            let opening = map.entrance(leg, enters)?;
            let mut next = map.next_corner(leg, last, end)?;
            while let Some(corner) = next.filter(|corner| corner.enters < enters) {
                (last, next) = (corner, map.next_corner(leg, corner, end)?);
            }
            let plan = cheapest_on(opening, [last.plan, next.unwrap_or(end).plan], [1.0; 2]);
            if pins
                .push(Pin { post: Post::free(plan, enters), opening, rates: [old, rate] })
                .is_err()
                || pins.is_full()
            {
                break;
            }
        }
        for _ in 0..ROUNDS {
            if pins.is_empty() || !self.slide_pins(leg, [apex, end], &mut pins)? {
                break;
            }
        }
        Ok(pins.first().map_or(end, |pin| pin.post))
    }

    /// Moves each pin in turn, and returns whether any moved.
    #[inline(never)]
    fn slide_pins(&self, leg: &Leg<'_>, [start, end]: [Post; 2], pins: &mut [Pin]) -> Result<bool> {
        let map = &self.map;
        let mut has_moved = false;
        for index in 0..pins.len() {
            let post =
                |index: usize, otherwise: Post| pins.get(index).map_or(otherwise, |pin| pin.post);
            let mut from = post(index.wrapping_sub(1), start);
            let [stop, beyond] = [1, 2].map(|ahead| post(index + ahead, end));
            let Some([pin, rest @ ..]) = pins.get_mut(index..) else { break };
            while let Some(corner) = map.next_corner(leg, from, pin.post)? {
                from = corner;
            }
            let old = pin.post.plan;
            let to = map.next_corner(leg, pin.post, stop)?.unwrap_or(stop).plan;
            pin.post.plan = cheapest_on(pin.opening, [from.plan, to], pin.rates);
            // Two pins on the sides of a wedge would only creep towards its tip, one after the
            // other.
            if let Some(next) = rest.first_mut().filter(|next| next.post.plan == to)
                && let Some(&tip) = pin.opening.iter().find(|&end| next.opening.contains(end))
            {
                let after = map.next_corner(leg, next.post, beyond)?.unwrap_or(beyond).plan;
                let cost = |first: Plan, second: Plan| {
                    let length = |from: Plan, to: Plan| offset(from, to).distance(Vec2::default());
                    pin.rates[0] * length(from.plan, first)
                        + pin.rates[1] * length(first, second)
                        + next.rates[1] * length(second, after)
                };
                if cost(tip, tip) < cost(pin.post.plan, to) {
                    (pin.post.plan, next.post.plan) = (tip, tip);
                }
            }
            let [back, on] = [from.plan, to].map(|end| offset(pin.post.plan, end));
            pin.post.is_straight =
                back.dot(on) < 0.0 && back.cross(on).abs() <= 2.0 * back.distance(on);
            has_moved |= pin.post.plan != old;
        }
        Ok(has_moved)
    }
}

fn offset(from: Plan, to: Plan) -> Vec2 {
    Vec2 { x: (to[0] - from[0]) as f32, z: (to[1] - from[1]) as f32 }
}

/// The point of an opening that makes the way between two others cheapest, at a rate on each side.
fn cheapest_on([right, left]: [Plan; 2], ends: [Plan; 2], rates: [f32; 2]) -> Plan {
    let across = offset(right, left);
    let ends = ends.map(|end| offset(right, end));
    // The cost is convex, so its slope changes sign once.
    let slope = |point: Vec2, end: Vec2, rate: f32| {
        rate * across.dot(point - end) / (point.distance(end) + 1e-3)
    };
    let mut fraction = 0.5;
    let mut step = 0.25;
    for _ in 0..18 {
        let is_rising = slope(across * fraction, ends[0], rates[0])
            + slope(across * fraction, ends[1], rates[1])
            > 0.0;
        (fraction, step) = (if is_rising { fraction - step } else { fraction + step }, 0.5 * step);
    }
    let units = |length: f32| i64::from(crate::math::floor(length * fraction + 0.5));
    [right[0] + units(across.x), right[1] + units(across.z)]
}
