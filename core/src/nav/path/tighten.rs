//! A route comes in; it goes out with no corner but at a wall, or at ground that costs more.
//!
//! A string that is pulled through polygons can catch on a vertex in open ground, such as the
//! corner of four tiles. The route is then taken round that vertex the other way. The old path
//! still fits the new route, so each such flip shortens it, and the flips come to an end.

use core::ops::Range;

use super::{
    Ground, NavFilter, Navigator, PolygonRef,
    bends::Pull,
    funnel::Post,
    navigator::Anchor,
    route::{Leg, Trail},
};
use crate::{
    error::Result,
    math::{max, min},
};

/// The most polygons that a flip takes in, and half of the stretch of the route that it looks at.
pub(super) const MAX_FAN: usize = 32;

/// Other polygons for a stretch of a leg.
struct Flip {
    old: Range<usize>,
    /// It has the same first and last polygon as the old stretch.
    new: heapless::Vec<PolygonRef, MAX_FAN>,
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The route stays whole even on an error.
    pub(super) fn tighten(
        &self,
        mut start: Anchor,
        trail: &mut Trail<'_>,
        end: &Anchor,
    ) -> Result<()> {
        let mut first = 0;
        loop {
            self.tighten_leg(start, trail, first, end, usize::MAX)?;
            let leg = trail.leg(&self.map, start, first, end)?;
            let Some(landing) = leg.link.and_then(|link| self.map.far_end(link.place)) else {
                return Ok(());
            };
            (start, first) = (*landing, first + leg.polygons.len() + 1);
        }
    }

    /// Tightens so many corners of the leg that starts at `first`.
    pub(super) fn tighten_leg(
        &self,
        start: Anchor,
        trail: &mut Trail<'_>,
        first: usize,
        end: &Anchor,
        corners: usize,
    ) -> Result<()> {
        // The bound is for damaged tiles, and for pins that move as the route does.
        for _ in 0..trail.len + MAX_FAN {
            if !self.flip_corners(start, trail, first, end, corners)? {
                break;
            }
        }
        Ok(())
    }

    /// One pass of that. Returns whether it changed anything.
    fn flip_corners(
        &self,
        start: Anchor,
        trail: &mut Trail<'_>,
        first: usize,
        end: &Anchor,
        corners: usize,
    ) -> Result<bool> {
        let mut leg = trail.leg(&self.map, start, first, end)?;
        let mut pull = Pull::from(self.map.first_post(&leg));
        let mut has_flipped = false;
        for _ in 0..corners {
            let Some(corner) = self.next_bend(&leg, &mut pull)? else { break };
            if let Some(Flip { old, new }) = self.flip(&leg, corner) {
                trail.splice(first + old.start..first + old.end, &new)?;
                leg = trail.leg(&self.map, start, first, end)?;
                (pull, has_flipped) =
                    (Pull::from(Post { enters: old.start + new.len() - 1, ..corner }), true);
            }
        }
        Ok(has_flipped)
    }

    /// The other way round a corner, if it is open and costs no more.
    #[inline(never)]
    fn flip(&self, leg: &Leg<'_>, corner: Post) -> Option<Flip> {
        let map = &self.map;
        let side = corner.side?;
        let mut first = corner.enters.checked_sub(1)?;
        while first > 0 && map.entrance(leg, first).ok()?.get(side) == Some(&corner.plan) {
            first -= 1;
        }
        let nearby = first.saturating_sub(MAX_FAN)..corner.enters + MAX_FAN;
        let mut new = heapless::Vec::<PolygonRef, MAX_FAN>::new();
        new.push(*leg.polygons.get(first)?).ok()?;
        for _ in 0..MAX_FAN {
            let face = map.face(new.last()?.place)?;
            let [x, z] = map.corner(face.place, leg.start.place);
            let is_corner = |end: &crate::tile::Point| {
                [x + i64::from(end.x), z + i64::from(end.z)] == corner.plan
            };
            let mut next = None;
            map.for_each_crossing(&face, |crossing| {
                if crossing.ends.get(1 - side).is_some_and(is_corner) {
                    next = Some(crossing.into);
                }
            });
            let next = map.reference(next?);
            let mut known = leg.polygons.iter().enumerate().take(nearby.end).skip(nearby.start);
            match known.rfind(|(_, polygon)| **polygon == next).map(|(index, _)| index) {
                Some(last) if last >= corner.enters => {
                    new.push(next).ok()?;
                    let is_worth_it = self.costs_no_more(&new, leg.polygons.get(first..=last)?);
                    return is_worth_it.then_some(Flip { old: first..last + 1, new });
                }
                // The route has been here before, so what it did since is a loop.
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

    /// Whether the agent can go through some polygons, none of which costs more than any of the old
    /// ones, for no more in tolls. A shorter way through them is then a cheaper one.
    pub(super) fn costs_no_more(&self, new: &[PolygonRef], old: &[PolygonRef]) -> bool {
        let tally = |polygons: &[PolygonRef]| {
            let mut grounds = polygons.iter().map(|polygon| Ground::at(&self.map, polygon.place));
            let mut from = grounds.next()??;
            let first = self.rate(&from)?;
            grounds.try_fold((first, first, 0.0), |(least, most, tolls), to| {
                let (rate, toll) = self.fare(&core::mem::replace(&mut from, to?), &to?)?;
                Some((min(least, rate), max(most, rate), tolls + toll))
            })
        };
        tally(new).zip(tally(old)).is_some_and(
            |((_, dearest, new_tolls), (cheapest, _, old_tolls))| {
                dearest <= cheapest && new_tolls <= old_tolls
            },
        )
    }
}
