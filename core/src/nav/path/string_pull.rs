//! String-pulling with costs: every bend of the cheapest path through a leg, at corners and where
//! the cost per unit changes. The funnel algorithm runs from one refraction point to the next.

use super::{
    funnel::{Funnel, FunnelVertex},
    leg::Leg,
    leg_point::LegPoint,
};
use crate::{
    error::Result,
    math::{Vec2, Vec3},
    nav::{filter::NavFilter, navigator::Navigator, search::Budget, tiles::LoadedTiles},
};

/// How many portals narrow the funnel for one unit of the budget.
const PORTALS_PER_UNIT: usize = 8;

/// The units of the budget that placing a refraction point takes, on average.
const REFRACTION_UNITS: u32 = 16;

/// A cursor over the bends of a leg's path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StringPull {
    funnel: Funnel,
    /// The next refraction point, once the funnel has come to its portal.
    refraction: Option<FunnelVertex>,
    /// Whether the leg is known to have one cost per unit all along.
    pub(super) is_even: bool,
}

/// What a [`StringPull`] came to next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pulled {
    /// A corner or a refraction point, which is now the apex.
    Bend,
    /// The leg's end, which is now the apex.
    End,
    OutOfBudget,
}

impl StringPull {
    pub(crate) fn starting_at(apex: FunnelVertex) -> Self {
        Self { funnel: Funnel::new(apex), refraction: None, is_even: false }
    }

    /// Goes on from `apex`, and forgets what lay ahead.
    pub(super) fn restart_at(&mut self, apex: FunnelVertex) {
        self.funnel = Funnel::new(apex);
        self.refraction = None;
    }

    /// The last bend, or the leg's start or end.
    #[inline]
    pub(crate) fn apex(&self) -> FunnelVertex {
        self.funnel.apex
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The next corner or refraction point, or `None` if the path goes straight on to the leg's
    /// end.
    pub(in crate::nav) fn next_bend(
        &self,
        leg: &Leg<'_>,
        pull: &mut StringPull,
    ) -> Result<Option<FunnelVertex>> {
        let pulled = self.pull(leg, pull, &mut Budget::unlimited())?;
        Ok((pulled == Pulled::Bend).then(|| pull.apex()))
    }

    /// Moves the apex on to the next bend, or to the leg's end.
    #[inline(never)]
    pub(super) fn pull(
        &self,
        leg: &Leg<'_>,
        pull: &mut StringPull,
        budget: &mut Budget,
    ) -> Result<Pulled> {
        let may_refract = !self.filter.is_uniform() && !pull.is_even;
        while budget.spend() {
            let refraction = pull.refraction.filter(|_| may_refract);
            let stop_index = refraction.map_or(leg.polygons.len(), |stop| stop.leg_index);
            let ahead = pull.funnel.next..stop_index.min(pull.funnel.next + PORTALS_PER_UNIT);
            let change = (may_refract && refraction.is_none())
                .then(|| self.first_change_of_cost(leg, ahead.clone()))
                .flatten();
            let mut corner = pull.funnel.advance(&self.tiles, leg, change.unwrap_or(ahead.end))?;
            if corner.is_none() {
                if let Some(change) = change {
                    budget.charge(REFRACTION_UNITS);
                    pull.refraction = Some(self.refraction_at(leg, pull.apex(), change)?);
                    continue;
                } else if ahead.end < stop_index {
                    continue;
                }
                let stop = refraction.unwrap_or_else(|| self.tiles.end_vertex(leg));
                corner = pull.funnel.close(stop);
                if corner.is_none() {
                    pull.restart_at(stop);
                    return Ok(if refraction.is_some() { Pulled::Bend } else { Pulled::End });
                }
            }
            pull.funnel = Funnel::new(corner.unwrap_or(pull.apex()));
            return Ok(Pulled::Bend);
        }
        Ok(Pulled::OutOfBudget)
    }

    /// Calls `visit` with each bend between a leg's ends, with y up.
    pub(super) fn pull_string(&self, leg: &Leg<'_>, mut visit: impl FnMut(Vec3)) -> Result<()> {
        let mut pull = StringPull::starting_at(self.tiles.start_vertex(leg));
        let mut last = pull.apex().point;
        while let Some(bend) = self.next_bend(leg, &mut pull)? {
            self.tiles.path_point(leg, bend, &mut last)?.map(&mut visit);
        }
        Ok(())
    }
}

impl LoadedTiles<'_> {
    /// A bend's position with y up, unless the path doesn't turn there, or already has that point
    /// as its `last` or as the leg's end.
    pub(super) fn path_point(
        &self,
        leg: &Leg<'_>,
        bend: FunnelVertex,
        last: &mut LegPoint,
    ) -> Result<Option<Vec3>> {
        if bend.is_straight || core::mem::replace(last, bend.point) == bend.point {
            return Ok(None);
        }
        let position = self.position_of(leg, bend.leg_index, (bend.point, Vec2::default()))?;
        let is_end = bend.point == self.leg_point_of(leg.end)
            && 2.0 * (position.y - leg.end.position.y).abs() < self.grid().agent_height;
        Ok((!is_end).then_some(position))
    }
}
