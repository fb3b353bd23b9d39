//! Filter. A column of solid spans comes in; the tops that can be stood on go out.

use super::{
    rules::Rules,
    solids::{Solid, slot},
};
use crate::error::{Error, Limit, Result};

/// Above every span.
pub(super) const SKY: i32 = 1 << 20;

/// Why a top can't be stood on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Flaw {
    Unwalkable,
    InsideSolid,
    Headroom,
    Ledge,
    Uneven,
    Rim,
}

/// The room between two solid spans.
#[derive(Clone, Copy)]
struct Gap<'a> {
    floor: i32,
    /// It is empty if that is the sky.
    above: &'a Solid,
}

pub(super) struct Filter<'a> {
    pub(super) slots: &'a [Solid],
    pub(super) rules: &'a Rules,
    /// Whether any triangle was marked solid.
    pub(super) any_solid: bool,
}

impl<'a> Filter<'a> {
    /// Calls `verdict` with each span of the column in a slot, the ceiling above it, and its area or
    /// its flaw. The rim has no `neighbors`. Returns the work done.
    #[inline(always)]
    pub(super) fn judge(
        &self,
        column: usize,
        neighbors: Option<[usize; 4]>,
        mut verdict: impl FnMut(&Solid, i32, Result<u8, Flaw>),
    ) -> Result<usize> {
        let mut span = slot(self.slots, column);
        if span.is_none() {
            return Ok(1);
        }
        let pit = |column: usize| Gap { floor: -SKY, above: slot(self.slots, column) };
        let [west, east, south, north] = neighbors.unwrap_or_default();
        let mut beside = [pit(west), pit(east), pit(south), pit(north)];
        let mut winding_above = if self.any_solid { self.total_winding(span) } else { 0 };
        // The highest that can be stepped on from the span below, and that span's area.
        let mut step_up = (-SKY, 0);
        let mut steps = 0;
        while !span.is_none() {
            let above = self.above(span);
            let floor = i32::from(span.top);
            let ceiling = underside(above);
            let is_walkable = is_walkable(span, self.rules);
            // A kerb or a stair's edge can be stepped on if it is within climb of ground below it.
            let area = if is_walkable { span.surface.area } else { step_up.1 };
            winding_above = winding_above.wrapping_sub(span.surface.winding);

            let footing = if !is_walkable & (floor > step_up.0) {
                Err(Flaw::Unwalkable)
            } else if winding_above > 0 {
                Err(Flaw::InsideSolid)
            } else if ceiling - floor < self.rules.height {
                Err(Flaw::Headroom)
            } else if neighbors.is_none() {
                Err(Flaw::Rim)
            } else {
                self.check_footing(floor, ceiling, &mut beside, &mut steps)
            };
            verdict(span, ceiling, footing.map(|()| area));

            steps += 1;
            if steps > 5 * Limit::ColumnSolids.maximum() {
                return Err(Error::Limit(Limit::ColumnSolids));
            }
            (step_up, span) =
                ((if is_walkable { floor + self.rules.climb } else { -SKY }, area), above);
        }
        Ok(2 + steps / 8)
    }

    /// In each column beside a floor, the agent goes into the lowest gap that clears its head. The
    /// next starts at its head or above, and so is in reach only if it climbs its own height.
    #[inline(always)]
    fn check_footing(
        &self,
        floor: i32,
        ceiling: i32,
        beside: &mut [Gap<'a>; 4],
        steps: &mut usize,
    ) -> Result<(), Flaw> {
        let Rules { height, climb, .. } = *self.rules;
        let mut lowest = floor;
        let mut highest = floor;
        let head = (floor + height).min(Solid::NONE.bottom.into());
        let reach = (floor + climb).min(ceiling - height);
        let step_to = |gap: &Gap<'_>| {
            if gap.floor <= reach.min(underside(gap.above) - height) { gap.floor } else { floor }
        };
        for gap in beside {
            // A gap too low for this floor is too low for those above, so each is skipped once.
            while i32::from(gap.above.bottom) < head {
                *gap = self.next_gap(gap);
                *steps += 1;
            }
            lowest = lowest.min(gap.floor);
            highest = highest.max(step_to(gap));
            if climb == height && !gap.above.is_none() {
                highest = highest.max(step_to(&self.next_gap(gap)));
            }
        }
        if lowest < floor - climb {
            return Err(Flaw::Ledge);
        }
        if highest - lowest > climb { Err(Flaw::Uneven) } else { Ok(()) }
    }

    #[inline(always)]
    fn next_gap(&self, gap: &Gap<'a>) -> Gap<'a> {
        Gap { floor: gap.above.top.into(), above: self.above(gap.above) }
    }

    #[inline(always)]
    fn above(&self, span: &Solid) -> &'a Solid {
        slot(self.slots, span.next.into())
    }

    /// Counting faces from above, not from below, also finds the inside of a box with no bottom.
    fn total_winding(&self, first: &Solid) -> i8 {
        let spans =
            core::iter::successors(Some(first), |span| (span.next != 0).then(|| self.above(span)));
        spans.fold(0, |sum, span| sum.wrapping_add(span.surface.winding))
    }
}

#[inline(always)]
fn underside(span: &Solid) -> i32 {
    if span.bottom == Solid::NONE.bottom { SKY } else { span.bottom.into() }
}

/// Whether a span's walkable top is within climb of its real one.
#[inline(always)]
pub(super) fn is_walkable(span: &Solid, rules: &Rules) -> bool {
    (span.surface.floor != 0) & (i32::from(span.top - span.surface.floor) <= rules.climb)
}
