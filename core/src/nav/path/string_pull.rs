//! String-pulling with costs: every bend of the cheapest path through a leg, at corners and where
//! the cost per unit changes.
//!
//! A plain string-pulled path would cut across expensive ground to save a little length. So each
//! portal at which the cost changes gets a refraction point, which slides along the portal to where
//! the path is cheapest, given the bends on either side. The path then refracts as light does, and
//! the funnel algorithm runs between refraction points.

use super::{
    funnel::{FunnelVertex, LegPoint},
    leg::Leg,
};
use crate::{
    error::Result,
    math::{MAX_COORDINATE, Vec2, Vec3, floor},
    nav::{
        filter::{Ground, NavFilter, valid_cost},
        navigator::Navigator,
    },
};

/// How many consecutive refraction points are optimised together.
const MAX_REFRACTIONS: usize = 4;
/// The most passes over those points.
const MAX_ROUNDS: usize = 8;

/// A cursor over the bends of a leg's path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StringPull {
    pub(crate) apex: FunnelVertex,
    /// The next refraction point, or else the leg's end, once that is known.
    stop: Option<FunnelVertex>,
}

impl StringPull {
    pub(crate) fn starting_at(apex: FunnelVertex) -> Self {
        Self { apex, stop: None }
    }
}

/// A point that slides along a portal at which the cost per unit changes.
#[derive(Clone, Copy)]
struct Refraction {
    vertex: FunnelVertex,
    portal: [LegPoint; 2],
    /// The cost per unit before the portal, and after it.
    unit_costs: [f32; 2],
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The next corner or refraction point, or `None` if the path goes straight on to the leg's
    /// end.
    pub(in crate::nav) fn next_bend(
        &self,
        leg: &Leg<'_>,
        pull: &mut StringPull,
    ) -> Result<Option<FunnelVertex>> {
        let stop = match pull.stop {
            Some(stop) => stop,
            None if self.filter.is_uniform() => self.tiles.end_vertex(leg),
            None => self.next_refraction(leg, pull.apex)?,
        };
        let corner = self.tiles.next_corner(leg, pull.apex, stop)?;
        *pull = StringPull { apex: corner.unwrap_or(stop), stop: corner.and(Some(stop)) };
        Ok(Some(pull.apex).filter(|bend| corner.is_some() || bend.leg_index < leg.polygons.len()))
    }

    /// Calls `visit` with each bend between a leg's ends, with y up.
    pub(super) fn pull_string(&self, leg: &Leg<'_>, mut visit: impl FnMut(Vec3)) -> Result<()> {
        let tiles = &self.tiles;
        let mut pull = StringPull::starting_at(tiles.start_vertex(leg));
        let mut last = pull.apex.point;
        let end = tiles.end_vertex(leg).point;
        while let Some(bend) = self.next_bend(leg, &mut pull)? {
            if bend.is_straight || core::mem::replace(&mut last, bend.point) == bend.point {
                continue;
            }
            let position =
                tiles.position_of(leg, bend.leg_index, bend.point.map(|units| (units, 0.0)))?;
            let is_end = bend.point == end
                && 2.0 * (position.y - leg.end.position.y).abs() < tiles.grid().agent_height;
            if !is_end {
                visit(position);
            }
        }
        Ok(())
    }

    /// The first refraction point after `apex`, or else the leg's end.
    #[inline(never)]
    fn next_refraction(&self, leg: &Leg<'_>, apex: FunnelVertex) -> Result<FunnelVertex> {
        let tiles = &self.tiles;
        let end = tiles.end_vertex(leg);
        let mut refractions = heapless::Vec::<Refraction, MAX_REFRACTIONS>::new();
        let unit_cost_of =
            |ground: Ground<'_>| valid_cost(self.filter.cost(&ground)).unwrap_or(MAX_COORDINATE);
        let unit_costs = leg
            .polygons
            .iter()
            .map(|polygon| Ground::at(tiles, polygon.index).map_or(1.0, unit_cost_of));
        let mut before = None;
        let mut last = apex;
        for (leg_index, unit_cost) in (apex.leg_index..).zip(unit_costs.skip(apex.leg_index)) {
            let Some(old) = before.replace(unit_cost).filter(|&old| old != unit_cost) else {
                continue;
            };
            // A refraction point starts on the string-pulled path.
            let portal = tiles.leg_portal(leg, leg_index)?;
            let mut next = tiles.next_corner(leg, last, end)?;
            while let Some(corner) = next.filter(|corner| corner.leg_index < leg_index) {
                last = corner;
                next = tiles.next_corner(leg, corner, end)?;
            }
            let point = cheapest_on(portal, [last.point, next.unwrap_or(end).point], [1.0; 2]);
            let pushed = refractions.push(Refraction {
                vertex: FunnelVertex::unattached(point, leg_index),
                portal,
                unit_costs: [old, unit_cost],
            });
            debug_assert!(pushed.is_ok(), "the loop ends once the list is full");
            if refractions.is_full() {
                break;
            }
        }
        for _ in 0..MAX_ROUNDS {
            if refractions.is_empty()
                || !self.slide_refractions(leg, [apex, end], &mut refractions)?
            {
                break;
            }
        }
        Ok(refractions.first().map_or(end, |refraction| refraction.vertex))
    }

    /// Moves each refraction point in turn to its cheapest position, and returns whether any moved.
    #[inline(never)]
    fn slide_refractions(
        &self,
        leg: &Leg<'_>,
        [start, end]: [FunnelVertex; 2],
        refractions: &mut [Refraction],
    ) -> Result<bool> {
        let tiles = &self.tiles;
        let mut has_moved = false;
        for index in 0..refractions.len() {
            let vertex = |index: usize, otherwise: FunnelVertex| {
                refractions.get(index).map_or(otherwise, |refraction| refraction.vertex)
            };
            let mut from = vertex(index.wrapping_sub(1), start);
            let [stop, beyond] = [1, 2].map(|ahead| vertex(index + ahead, end));
            let Some([refraction, rest @ ..]) = refractions.get_mut(index..) else { break };
            while let Some(corner) = tiles.next_corner(leg, from, refraction.vertex)? {
                from = corner;
            }
            let old = refraction.vertex.point;
            let to = tiles.next_corner(leg, refraction.vertex, stop)?.unwrap_or(stop).point;
            refraction.vertex.point =
                cheapest_on(refraction.portal, [from.point, to], refraction.unit_costs);
            // Two refraction points on the sides of a wedge would only creep towards its tip if
            // moved one at a time, so the tip itself is tried.
            if let Some(next) = rest.first_mut().filter(|next| next.vertex.point == to)
                && let Some(&wedge_tip) =
                    refraction.portal.iter().find(|&end| next.portal.contains(end))
            {
                let after = tiles.next_corner(leg, next.vertex, beyond)?.unwrap_or(beyond).point;
                let cost = |first: LegPoint, second: LegPoint| {
                    let length =
                        |from: LegPoint, to: LegPoint| offset(from, to).distance(Vec2::default());
                    refraction.unit_costs[0] * length(from.point, first)
                        + refraction.unit_costs[1] * length(first, second)
                        + next.unit_costs[1] * length(second, after)
                };
                if cost(wedge_tip, wedge_tip) < cost(refraction.vertex.point, to) {
                    refraction.vertex.point = wedge_tip;
                    next.vertex.point = wedge_tip;
                }
            }
            let [backward, forward] =
                [from.point, to].map(|end| offset(refraction.vertex.point, end));
            refraction.vertex.is_straight = backward.dot(forward) < 0.0
                && backward.cross(forward).abs() <= 2.0 * backward.distance(forward);
            has_moved |= refraction.vertex.point != old;
        }
        Ok(has_moved)
    }
}

fn offset(from: LegPoint, to: LegPoint) -> Vec2 {
    Vec2 { x: (to[0] - from[0]) as f32, z: (to[1] - from[1]) as f32 }
}

/// The point of a portal that makes the path between `ends` cheapest, given the cost per unit on
/// each side. It is found by bisection.
fn cheapest_on(
    [right, left]: [LegPoint; 2],
    ends: [LegPoint; 2],
    unit_costs: [f32; 2],
) -> LegPoint {
    let across = offset(right, left);
    let ends = ends.map(|end| offset(right, end));
    // The cost is convex, so its slope changes sign once.
    let slope = |point: Vec2, end: Vec2, unit_cost: f32| {
        unit_cost * across.dot(point - end) / (point.distance(end) + 1e-3)
    };
    let mut fraction = 0.5;
    let mut step = 0.25;
    for _ in 0..18 {
        let is_rising = slope(across * fraction, ends[0], unit_costs[0])
            + slope(across * fraction, ends[1], unit_costs[1])
            > 0.0;
        fraction = if is_rising { fraction - step } else { fraction + step };
        step *= 0.5;
    }
    let units = |length: f32| i64::from(floor(length * fraction + 0.5));
    [right[0] + units(across.x), right[1] + units(across.z)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refraction_point_obeys_snell_s_law() {
        // At the origin the sines are 4/5 and 3/5, and 3 * 4/5 = 4 * 3/5.
        let ends = [[-300, -400], [400, 300]];
        assert_eq!(cheapest_on([[0, 1000], [0, -1000]], ends, [3.0, 4.0]), [0, 0]);
        assert_eq!(cheapest_on([[0, 1000], [0, -1000]], ends, [1.0, 1.0]), [0, -100]);
    }

    #[test]
    fn a_refraction_point_stays_on_its_portal() {
        assert_eq!(cheapest_on([[0, 90], [0, 50]], [[-300, 0], [300, 0]], [1.0, 2.0]), [0, 50]);
    }
}
