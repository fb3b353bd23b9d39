//! Finishes the route that a search has found: tightens each leg, and in the same pass adds up the
//! path's cost and writes its points.

use super::{
    leg::{CachedPortal, DISCONNECTED_ROUTE},
    leg_point::LegPoint,
    route_buffer::RouteBuffer,
    string_pull::Pulled,
    tighten::LegTightening,
};
use crate::{
    error::Result,
    math::Vec3,
    nav::{filter::NavFilter, navigator::Navigator, search::Budget, tiles::Anchor},
};

/// How many steps' tolls are added up for one unit of the budget.
const TOLLS_PER_UNIT: usize = 16;

/// The cost and the number of points of a path, or of its first part.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PathTotals {
    pub(super) cost: f32,
    pub(super) points: usize,
}

/// It borrows nothing, so a sliced search can store it.
#[derive(Clone, Copy, Debug)]
pub(super) struct RouteFinish {
    leg: LegTightening,
    totals: PathTotals,
    /// The totals up to the leg's start, for another pass over it.
    totals_at_start: PathTotals,
    last_point: LegPoint,
    /// Once every leg is tight, how many steps' tolls have been added.
    tolls_added: Option<usize>,
}

impl RouteFinish {
    /// `is_even` says that the whole route is known to have one cost per unit.
    pub(super) fn new(
        navigator: &Navigator<'_, impl NavFilter>,
        [start, end]: [&Anchor; 2],
        buffer: &RouteBuffer<'_>,
        is_even: bool,
    ) -> Result<Self> {
        Self::at_leg(navigator, [start, end], buffer, (0, PathTotals::default()), is_even)
    }

    /// Goes on with the leg at index `first` of the route. Its start is counted as a point now, and
    /// written when it ends.
    fn at_leg(
        navigator: &Navigator<'_, impl NavFilter>,
        [start, end]: [&Anchor; 2],
        buffer: &RouteBuffer<'_>,
        (first, before): (usize, PathTotals),
        is_even: bool,
    ) -> Result<Self> {
        let rest = buffer.polygons().get(first..).unwrap_or_default();
        let mut leg = LegTightening::new(navigator, &navigator.tiles.leg(start, rest, end)?, first);
        leg.pull.is_even = is_even;
        let totals = PathTotals { points: before.points + 1, ..before };
        let last_point = leg.pull.apex().point;
        Ok(Self { leg, totals, totals_at_start: totals, last_point, tolls_added: None })
    }

    /// Returns the totals once it has finished. It writes as many points as fit in `points`, and
    /// with `None` doesn't count them either.
    #[inline(never)]
    pub(super) fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        (buffer, end): (&mut RouteBuffer<'_>, &Anchor),
        mut points: Option<&mut [Vec3]>,
        budget: &mut Budget,
    ) -> Result<Option<PathTotals>> {
        let tiles = &navigator.tiles;
        let wants_points = points.is_some();
        let mut write = |index: usize, point: Vec3| {
            if let Some(slot) = points.as_mut().and_then(|points| points.get_mut(index)) {
                *slot = tiles.grid().up().to_world(point);
            }
        };
        let portal_cache = CachedPortal::empty_cache();
        while self.tolls_added.is_none() {
            let apex = self.leg.pull.apex();
            let pulled = self.leg.advance(navigator, buffer, &portal_cache, budget)?;
            if pulled == Pulled::OutOfBudget {
                return Ok(None);
            }
            let bend = self.leg.pull.apex();
            let leg = self.leg.leg(buffer);
            self.totals.cost += navigator.segment_cost(&leg, [apex, bend]);
            if pulled == Pulled::Bend {
                if wants_points
                    && let Some(point) = tiles.path_point(&leg, bend, &mut self.last_point)?
                {
                    write(self.totals.points, point);
                    self.totals.points += 1;
                }
                continue;
            }

            let [start, last] = [leg.start.position, leg.end.position];
            // A leg has no length if the path starts or ends at an end of a link. Its one point is
            // written only once.
            let is_point = start == last && leg.polygons.len() < buffer.len;
            if self.leg.start_another_pass(navigator) {
                self.totals = self.totals_at_start;
                self.last_point = self.leg.pull.apex().point;
                continue;
            }
            write(self.totals_at_start.points - 1, start);
            if !is_point {
                write(self.totals.points, last);
                self.totals.points += 1;
            }
            self.take_link(navigator, buffer, end)?;
        }
        Ok(self.add_tolls(navigator, buffer, budget))
    }

    /// Goes on from a leg's end to the next leg, or else to the tolls.
    fn take_link(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        buffer: &RouteBuffer<'_>,
        end: &Anchor,
    ) -> Result<()> {
        let index = self.leg.end_index();
        let Some(&link) = buffer.polygons().get(index) else {
            self.tolls_added = Some(0);
            return Ok(());
        };
        let landing = navigator.tiles.far_end(link.index).ok_or(DISCONNECTED_ROUTE)?;
        self.totals.cost += navigator.link_cost(link);
        let is_even = self.leg.pull.is_even;
        *self = Self::at_leg(navigator, [landing, end], buffer, (index + 1, self.totals), is_even)?;
        Ok(())
    }

    fn add_tolls(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        buffer: &RouteBuffer<'_>,
        budget: &mut Budget,
    ) -> Option<PathTotals> {
        while let Some(first) = self.tolls_added.filter(|&added| added + 1 < buffer.len) {
            budget.spend().then_some(())?;
            let steps = first..buffer.len.min(first + TOLLS_PER_UNIT + 1);
            self.totals.cost = navigator.add_tolls(self.totals.cost, buffer.polygons().get(steps)?);
            self.tolls_added = Some(first + TOLLS_PER_UNIT);
        }
        Some(self.totals)
    }
}
