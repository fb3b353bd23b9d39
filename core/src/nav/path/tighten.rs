//! Tightening: string-pulls a leg, and edits its route until the path has corners only at walls, or
//! at ground that costs more.
//!
//! A string-pulled path can catch on a vertex in open ground. The route is then flipped to the
//! other side of that vertex, and the funnel backs up to the corner before. The old path still fits
//! the new route, so each flip shortens the path, and the flips come to an end.
//!
//! One pass nearly always does. Another is needed only if a flip has straightened an earlier corner
//! too, or may have moved a refraction point.

use core::cell::Cell;

use super::{
    flip::{MAX_FLIP_POLYGONS, RouteFlip},
    funnel::FunnelVertex,
    leg::{CachedPortal, Leg},
    leg_point::{LegPoint, orient_2d},
    route_buffer::RouteBuffer,
    string_pull::{Pulled, StringPull},
};
use crate::{
    error::Result,
    nav::{filter::NavFilter, navigator::Navigator, search::Budget, tiles::Anchor},
};

/// The units of the budget that a flip takes.
const FLIP_UNITS: u32 = 4;

/// The tightening of one leg of a route. It borrows nothing, so a sliced search can store it.
#[derive(Clone, Copy, Debug)]
pub(super) struct LegTightening {
    ends: [Anchor; 2],
    /// Where the leg lies in the route.
    first: usize,
    len: usize,
    pub(super) pull: StringPull,
    /// The bend before the apex.
    behind: LegPoint,
    has_flipped_since_apex: bool,
    needs_another_pass: bool,
    /// The flips end by themselves, unless a tile is damaged or refraction points move with the
    /// route. The bound is for those cases.
    flips_left: usize,
}

impl LegTightening {
    /// Starts on a leg whose first polygon is at index `first` of its route.
    pub(super) fn new(
        navigator: &Navigator<'_, impl NavFilter>,
        leg: &Leg<'_>,
        first: usize,
    ) -> Self {
        let start = navigator.tiles.start_vertex(leg);
        let len = leg.polygons.len();
        Self {
            ends: [*leg.start, *leg.end],
            first,
            len,
            pull: StringPull::starting_at(start),
            behind: start.point,
            has_flipped_since_apex: false,
            needs_another_pass: false,
            flips_left: (len + MAX_FLIP_POLYGONS).saturating_mul(len + MAX_FLIP_POLYGONS),
        }
    }

    /// The index in the route just past the leg.
    pub(super) fn end_index(&self) -> usize {
        self.first + self.len
    }

    #[inline]
    pub(super) fn leg<'a>(&'a self, buffer: &'a RouteBuffer<'_>) -> Leg<'a> {
        let [start, end] = &self.ends;
        let polygons = buffer.polygons().get(self.first..self.end_index()).unwrap_or_default();
        Leg { start, end, polygons, link: None, portal_cache: &[] }
    }

    /// Moves the apex on to the next bend that stays, or to the leg's end. The route stays
    /// connected whatever happens.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        buffer: &mut RouteBuffer<'_>,
        portal_cache: &[Cell<CachedPortal>],
        budget: &mut Budget,
    ) -> Result<Pulled> {
        loop {
            let apex = self.pull.apex();
            let [start, end] = &self.ends;
            let polygons = buffer.polygons().get(self.first..self.end_index()).unwrap_or_default();
            let leg = Leg { start, end, polygons, link: None, portal_cache };
            let pulled = navigator.pull(&leg, &mut self.pull, budget)?;
            if pulled == Pulled::OutOfBudget {
                return Ok(pulled);
            }
            let bend = self.pull.apex();
            if self.flips_left > 0 && navigator.tiles.is_in_open_ground(&leg, bend) {
                budget.charge(FLIP_UNITS);
                if let Some(flip) = navigator.flip(&leg, bend)
                    && self.apply(&flip, buffer, [apex, bend], navigator.filter.is_uniform())
                {
                    continue;
                }
            }
            if core::mem::take(&mut self.has_flipped_since_apex) {
                let turn = orient_2d(self.behind, apex.point, bend.point);
                self.needs_another_pass |=
                    apex.hand.is_some_and(|hand| hand.of([turn >= 0, turn <= 0]));
            }
            self.behind = apex.point;
            return Ok(pulled);
        }
    }

    /// Flips the route round `corner`, and backs up to `apex` if it can. Returns whether the buffer
    /// had room.
    fn apply(
        &mut self,
        RouteFlip { old, new }: &RouteFlip,
        buffer: &mut RouteBuffer<'_>,
        [apex, corner]: [FunnelVertex; 2],
        is_uniform: bool,
    ) -> bool {
        let replaced = self.first + old.start..self.first + old.end;
        debug_assert_eq!(
            new.first(),
            buffer.polygons().get(replaced.start),
            "a flip keeps its ends"
        );
        debug_assert_eq!(
            new.last(),
            buffer.polygons().get(replaced.end - 1),
            "a flip keeps its ends"
        );
        if !buffer.try_splice(replaced, new) {
            return false;
        }
        self.len = self.len - old.len() + new.len();
        self.flips_left -= 1;
        if (is_uniform || self.pull.is_even) && apex.leg_index <= old.start {
            self.pull.restart_at(apex);
            self.has_flipped_since_apex = true;
        } else {
            self.pull.restart_at(FunnelVertex { leg_index: old.start + new.len() - 1, ..corner });
            self.needs_another_pass = true;
        }
        true
    }

    /// Goes back to the leg's start if the bends so far may be wrong, and returns whether it did.
    pub(super) fn start_another_pass(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        if self.needs_another_pass {
            self.behind = navigator.tiles.leg_point_of(&self.ends[0]);
            self.pull.restart_at(FunnelVertex::unattached(self.behind, 0));
        }
        core::mem::take(&mut self.needs_another_pass)
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Tightens the first few bends of a route. It stays connected even on an error.
    pub(in crate::nav) fn tighten_ahead(
        &self,
        [start, end]: &[Anchor; 2],
        buffer: &mut RouteBuffer<'_>,
        bends: usize,
    ) -> Result<()> {
        let mut tightening =
            LegTightening::new(self, &self.tiles.leg(start, buffer.polygons(), end)?, 0);
        loop {
            for _ in 0..bends {
                if tightening.advance(self, buffer, &[], &mut Budget::unlimited())? == Pulled::End {
                    break;
                }
            }
            if !tightening.start_another_pass(self) {
                return buffer.check_room();
            }
        }
    }
}
