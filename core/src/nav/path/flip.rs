//! Flipping a route to the other side of a vertex in open ground, such as where four tiles meet.

use core::ops::Range;

use super::{
    funnel::{FunnelVertex, Hand},
    leg::Leg,
    leg_point::LegPoint,
};
use crate::{
    math::{max, min},
    nav::{
        filter::{Ground, NavFilter},
        navigator::Navigator,
        tiles::{LoadedTiles, PolygonIndex, PolygonRef, PortalBatch},
    },
};

/// The most polygons that a flip brings in, and how far it looks along the route to each side of
/// the corner.
pub(super) const MAX_FLIP_POLYGONS: usize = 32;

/// The polygons that take a leg round the other side of a vertex, and the range that they replace.
pub(super) struct RouteFlip {
    pub(super) old: Range<usize>,
    /// Starts and ends with the same polygons as the `old` range.
    pub(super) new: heapless::Vec<PolygonRef, MAX_FLIP_POLYGONS>,
}

impl LoadedTiles<'_> {
    /// Whether a corner has ground all round it, and so isn't at a wall.
    #[inline]
    pub(crate) fn is_in_open_ground(&self, leg: &Leg<'_>, corner: FunnelVertex) -> bool {
        let Some((hand, first)) = corner.hand.zip(leg.polygons.get(corner.leg_index)) else {
            return false;
        };
        let mut polygon = first.index;
        for _ in 0..2 * MAX_FLIP_POLYGONS {
            match self.next_round(polygon, corner.point, hand) {
                Some(next) if next != first.index => polygon = next,
                last => return last.is_some(),
            }
        }
        false
    }

    /// The polygon beyond the portal that has `vertex` as its end on this hand.
    #[inline(never)]
    fn next_round(
        &self,
        polygon: PolygonIndex,
        vertex: LegPoint,
        hand: Hand,
    ) -> Option<PolygonIndex> {
        let local = self.origin_of(polygon).to(vertex);
        let mut batch = PortalBatch::default();
        let mut skipped = 0;
        loop {
            let adjacency = self.adjacency(polygon, skipped, &mut batch)?;
            let mut portals = adjacency.portals.iter();
            if let Some(portal) = portals.find(|it| hand.of(it.ends).map(i32::from) == local) {
                return Some(portal.into);
            }
            skipped += adjacency.has_more.then_some(adjacency.portals.len())?;
        }
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The flip round the other side of a corner, if that side is passable and costs no more.
    #[inline(never)]
    pub(super) fn flip(&self, leg: &Leg<'_>, corner: FunnelVertex) -> Option<RouteFlip> {
        let tiles = &self.tiles;
        let hand = corner.hand?;
        let mut first = corner.leg_index.checked_sub(1)?;
        while first > 0 && hand.of(tiles.leg_portal(leg, first).ok()?) == corner.point {
            first -= 1;
        }
        let nearby = first.saturating_sub(MAX_FLIP_POLYGONS)..corner.leg_index + MAX_FLIP_POLYGONS;
        let mut new = heapless::Vec::<PolygonRef, MAX_FLIP_POLYGONS>::new();
        new.push(*leg.polygons.get(first)?).ok()?;
        for _ in 0..MAX_FLIP_POLYGONS {
            let next =
                tiles.reference(tiles.next_round(new.last()?.index, corner.point, hand.other())?);
            let mut nearby_polygons =
                leg.polygons.iter().enumerate().take(nearby.end).skip(nearby.start);
            match nearby_polygons.rfind(|(_, polygon)| **polygon == next).map(|(index, _)| index) {
                Some(last) if last >= corner.leg_index => {
                    new.push(next).ok()?;
                    let is_worth_it = self.costs_no_more(&new, leg.polygons.get(first..=last)?);
                    return is_worth_it.then_some(RouteFlip { old: first..last + 1, new });
                }
                // The fan has come back to an earlier polygon of the route, so the route since then
                // is a loop.
                Some(earlier) => {
                    first = first.min(earlier);
                    new.clear();
                    (earlier == first).then_some(())?;
                }
                None => {}
            }
            new.push(next).ok()?;
        }
        None
    }

    /// Whether `new` is passable, none of its polygons costs more per unit than any of `old`, and
    /// its tolls are no higher. A shorter path through `new` is then a cheaper one.
    pub(in crate::nav) fn costs_no_more(&self, new: &[PolygonRef], old: &[PolygonRef]) -> bool {
        self.cost_range(new).zip(self.cost_range(old)).is_some_and(
            |(([_, most_expensive], new_tolls), ([cheapest, _], old_tolls))| {
                most_expensive <= cheapest && new_tolls <= old_tolls
            },
        )
    }

    /// The least and the greatest cost per unit along some polygons, and the sum of their tolls; or
    /// `None` if they can't be passed.
    fn cost_range(&self, polygons: &[PolygonRef]) -> Option<([f32; 2], f32)> {
        let (first, rest) = polygons.split_first()?;
        let mut from = Ground::at(&self.tiles, first.index)?;
        let mut range = [self.unit_cost(&from)?; 2];
        let mut tolls = 0.0;
        for polygon in rest {
            let to = Ground::at(&self.tiles, polygon.index)?;
            let (unit_cost, toll) = self.step_cost(&from, &to)?;
            range = [min(range[0], unit_cost), max(range[1], unit_cost)];
            tolls += toll;
            from = to;
        }
        Some((range, tolls))
    }
}
