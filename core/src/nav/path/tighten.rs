//! Tightening: edits a route until its path has corners only at walls, or at ground that costs
//! more.
//!
//! A string-pulled path can catch on a vertex in open ground, such as where four tiles meet. The
//! route is then flipped to the other side of that vertex. The old path still fits the new route,
//! so each flip shortens the path, and the flips come to an end.

use core::ops::Range;

use super::{funnel::FunnelVertex, leg::Leg, route_buffer::RouteBuffer, string_pull::StringPull};
use crate::{
    error::Result,
    math::{max, min},
    nav::{
        filter::{Ground, NavFilter},
        navigator::Navigator,
        tiles::{Anchor, PolygonRef},
    },
    tile::TilePoint,
};

/// The most polygons that a flip brings in, and how far it looks along the route to each side of
/// the corner.
pub(super) const MAX_FLIP_POLYGONS: usize = 32;

/// The polygons that take a leg round the other side of a vertex, and the range that they replace.
struct RouteFlip {
    old: Range<usize>,
    /// Starts and ends with the same polygons as the `old` range.
    new: heapless::Vec<PolygonRef, MAX_FLIP_POLYGONS>,
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Tightens every leg. The route stays connected even on an error.
    pub(super) fn tighten(
        &self,
        mut start: Anchor,
        buffer: &mut RouteBuffer<'_>,
        end: &Anchor,
    ) -> Result<()> {
        let mut first = 0;
        loop {
            self.tighten_leg(start, buffer, first, end, usize::MAX)?;
            let leg = buffer.leg(&self.tiles, start, first, end)?;
            let Some(landing) = leg.link.and_then(|link| self.tiles.far_end(link.index)) else {
                return Ok(());
            };
            start = *landing;
            first += leg.polygons.len() + 1;
        }
    }

    /// Tightens the first `corners` corners of the leg that starts at index `first`.
    pub(in crate::nav) fn tighten_leg(
        &self,
        start: Anchor,
        buffer: &mut RouteBuffer<'_>,
        first: usize,
        end: &Anchor,
        corners: usize,
    ) -> Result<()> {
        // The flips end by themselves, unless a tile is damaged or refraction points move with the
        // route. The bound is for those cases.
        for _ in 0..buffer.len + MAX_FLIP_POLYGONS {
            if !self.flip_corners(start, buffer, first, end, corners)? {
                break;
            }
        }
        Ok(())
    }

    /// Makes one pass over a leg's first `corners` corners. Returns whether it flipped any.
    fn flip_corners(
        &self,
        start: Anchor,
        buffer: &mut RouteBuffer<'_>,
        first: usize,
        end: &Anchor,
        corners: usize,
    ) -> Result<bool> {
        let mut leg = buffer.leg(&self.tiles, start, first, end)?;
        let mut pull = StringPull::starting_at(self.tiles.start_vertex(&leg));
        let mut has_flipped = false;
        for _ in 0..corners {
            let Some(corner) = self.next_bend(&leg, &mut pull)? else { break };
            if let Some(RouteFlip { old, new }) = self.flip(&leg, corner) {
                debug_assert_eq!(new.first(), leg.polygons.get(old.start), "a flip keeps its ends");
                debug_assert_eq!(
                    new.last(),
                    leg.polygons.get(old.end - 1),
                    "a flip keeps its ends"
                );
                buffer.splice(first + old.start..first + old.end, &new)?;
                leg = buffer.leg(&self.tiles, start, first, end)?;
                pull = StringPull::starting_at(FunnelVertex {
                    leg_index: old.start + new.len() - 1,
                    ..corner
                });
                has_flipped = true;
            }
        }
        Ok(has_flipped)
    }

    /// The flip round the other side of a corner, if that side is passable and costs no more.
    #[inline(never)]
    fn flip(&self, leg: &Leg<'_>, corner: FunnelVertex) -> Option<RouteFlip> {
        let tiles = &self.tiles;
        let side = corner.side?;
        let mut first = corner.leg_index.checked_sub(1)?;
        while first > 0 && tiles.leg_portal(leg, first).ok()?.get(side) == Some(&corner.point) {
            first -= 1;
        }
        let nearby = first.saturating_sub(MAX_FLIP_POLYGONS)..corner.leg_index + MAX_FLIP_POLYGONS;
        let mut new = heapless::Vec::<PolygonRef, MAX_FLIP_POLYGONS>::new();
        new.push(*leg.polygons.get(first)?).ok()?;
        for _ in 0..MAX_FLIP_POLYGONS {
            let view = tiles.polygon(new.last()?.index)?;
            let [x, z] = tiles.tile_origin(view.index, leg.start.polygon);
            let is_corner =
                |end: &TilePoint| [x + i64::from(end.x), z + i64::from(end.z)] == corner.point;
            let mut next = None;
            tiles.for_each_portal(&view, |portal| {
                if portal.ends.get(1 - side).is_some_and(is_corner) {
                    next = Some(portal.into);
                }
            });
            let next = tiles.reference(next?);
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
        let cost_range = |polygons: &[PolygonRef]| {
            let mut grounds = polygons.iter().map(|polygon| Ground::at(&self.tiles, polygon.index));
            let mut from = grounds.next()??;
            let first = self.unit_cost(&from)?;
            grounds.try_fold((first, first, 0.0), |(least, most, tolls), to| {
                let (unit_cost, toll) =
                    self.step_cost(&core::mem::replace(&mut from, to?), &to?)?;
                Some((min(least, unit_cost), max(most, unit_cost), tolls + toll))
            })
        };
        cost_range(new).zip(cost_range(old)).is_some_and(
            |((_, most_expensive, new_tolls), (cheapest, _, old_tolls))| {
                most_expensive <= cheapest && new_tolls <= old_tolls
            },
        )
    }
}
