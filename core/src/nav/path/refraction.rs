//! Where a path crosses each change of cost.
//!
//! A plain string-pulled path would cut across expensive ground to save a little length. So each
//! portal at which the cost changes gets a refraction point, which slides along the portal to where
//! the path is cheapest, given the bends on either side. The path then refracts as light does.

use core::ops::Range;

use super::{funnel::FunnelVertex, leg::Leg, leg_point::LegPoint};
use crate::{
    error::Result,
    math::floor,
    nav::{filter::NavFilter, navigator::Navigator, search::snell_fraction},
};

/// How many consecutive refraction points are optimised together.
const MAX_REFRACTIONS: usize = 4;
/// The most passes over those points.
const MAX_ROUNDS: usize = 8;
/// How many portals to each side of a refraction point have a say in it, which bounds its work.
const HORIZON: usize = 32;
/// Enough to place a point to one tile unit on the longest portal.
const SNELL_BITS: u32 = 18;

/// A point that slides along a portal at which the cost per unit changes.
#[derive(Clone, Copy)]
struct Refraction {
    vertex: FunnelVertex,
    portal: [LegPoint; 2],
    /// The cost per unit before the portal, and after it.
    unit_costs: [f32; 2],
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The first of these polygons of a leg whose cost per unit isn't that of the one before.
    pub(super) fn first_change_of_cost(
        &self,
        leg: &Leg<'_>,
        mut among: Range<usize>,
    ) -> Option<usize> {
        let before = self.unit_cost_in(leg, among.start.wrapping_sub(1));
        among.find(|&leg_index| self.unit_cost_in(leg, leg_index) != before)
    }

    /// The refraction point on the portal at `change`, for a path that comes there from `apex`.
    #[inline(never)]
    pub(super) fn refraction_at(
        &self,
        leg: &Leg<'_>,
        apex: FunnelVertex,
        change: usize,
    ) -> Result<FunnelVertex> {
        let tiles = &self.tiles;
        // The apex has seen every portal so far from the front, so the earliest can be left out.
        let start =
            FunnelVertex { leg_index: apex.leg_index.max(change.saturating_sub(HORIZON)), ..apex };
        let mut end = tiles.end_vertex(leg);
        if change + HORIZON < end.leg_index {
            let portal = tiles.leg_portal(leg, change + HORIZON)?;
            let point = cheapest_on(portal, [apex.point, end.point], [1.0; 2]);
            end = FunnelVertex::unattached(point, change + HORIZON);
        }

        let mut refractions = heapless::Vec::<Refraction, MAX_REFRACTIONS>::new();
        let mut last = start;
        let mut unseen = change..end.leg_index;
        while !refractions.is_full()
            && let Some(leg_index) = self.first_change_of_cost(leg, unseen.clone())
        {
            unseen.start = leg_index + 1;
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
                unit_costs: [leg_index - 1, leg_index].map(|index| self.unit_cost_in(leg, index)),
            });
            debug_assert!(pushed.is_ok(), "the loop ends once the list is full");
        }
        for _ in 0..MAX_ROUNDS {
            if !self.slide_refractions(leg, [start, end], &mut refractions)? {
                break;
            }
        }
        // Only a filter that has changed its answers leaves none.
        let [right, _] = tiles.leg_portal(leg, change)?;
        Ok(refractions.first().map_or(FunnelVertex::unattached(right, change), |it| it.vertex))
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
                    refraction.unit_costs[0] * from.point.distance(first)
                        + refraction.unit_costs[1] * first.distance(second)
                        + next.unit_costs[1] * second.distance(after)
                };
                if cost(wedge_tip, wedge_tip) < cost(refraction.vertex.point, to) {
                    refraction.vertex.point = wedge_tip;
                    next.vertex.point = wedge_tip;
                }
            }
            let [backward, forward] =
                [from.point, to].map(|end| refraction.vertex.point.to_2d(end));
            refraction.vertex.is_straight = backward.dot(forward) < 0.0
                && backward.cross(forward).abs() <= 2.0 * backward.distance(forward);
            has_moved |= refraction.vertex.point != old;
        }
        Ok(has_moved)
    }
}

/// The point of a portal that makes the path between `ends` cheapest, given the cost per unit on
/// each side.
fn cheapest_on(
    [right, left]: [LegPoint; 2],
    ends: [LegPoint; 2],
    unit_costs: [f32; 2],
) -> LegPoint {
    let across = right.to_2d(left);
    let fraction = snell_fraction(across, ends.map(|end| right.to_2d(end)), unit_costs, SNELL_BITS);
    right.moved([across.x, across.z].map(|length| floor(length * fraction + 0.5)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crossing(portal: [[i32; 2]; 2], ends: [[i32; 2]; 2], unit_costs: [f32; 2]) -> [i32; 2] {
        cheapest_on(portal.map(LegPoint), ends.map(LegPoint), unit_costs).0
    }

    #[test]
    fn a_refraction_point_obeys_snell_s_law() {
        // At the origin the sines are 4/5 and 3/5, and 3 * 4/5 = 4 * 3/5.
        let ends = [[-300, -400], [400, 300]];
        assert_eq!(crossing([[0, 1000], [0, -1000]], ends, [3.0, 4.0]), [0, 0]);
        assert_eq!(crossing([[0, 1000], [0, -1000]], ends, [1.0, 1.0]), [0, -100]);
    }

    #[test]
    fn a_refraction_point_stays_on_its_portal() {
        assert_eq!(crossing([[0, 90], [0, 50]], [[-300, 0], [300, 0]], [1.0, 2.0]), [0, 50]);
    }
}
