//! Step 3. A column of solid spans comes in; the tops that can be stood on go out.

use super::{
    settings::Rules,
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
struct Gap {
    floor: i32,
    /// The slot of the span above, unless that is the sky.
    above: Option<usize>,
}

pub(super) struct Filter<'a> {
    pub(super) slots: &'a [Solid],
    pub(super) rules: &'a Rules,
    /// Whether any triangle was marked solid.
    pub(super) any_solid: bool,
}

impl Filter<'_> {
    /// Calls `verdict` with each span of a column, the ceiling above it, and its area or its flaw.
    /// Returns the work done.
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
        let mut beside =
            neighbors.map(|columns| columns.map(|above| Gap { floor: -SKY, above: Some(above) }));
        let mut winding_above = if self.any_solid { self.total_winding(span) } else { 0 };
        let (mut walkable_below, mut steps): (Option<&Solid>, usize) = (None, 0);
        loop {
            let above = self.above(span);
            let (floor, ceiling) =
                (i32::from(span.top), above.map_or(SKY, |above| above.bottom.into()));
            let walkable = is_walkable(span, self.rules).then_some(span);
            // A kerb or a stair's edge can be stepped on if it is within climb of ground below it.
            let stepped_on =
                walkable_below.filter(|below| floor - i32::from(below.top) <= self.rules.climb);
            winding_above = winding_above.wrapping_sub(span.winding);

            let area = match (walkable.or(stepped_on), &mut beside) {
                (None, _) => Err(Flaw::Unwalkable),
                _ if winding_above > 0 => Err(Flaw::InsideSolid),
                _ if ceiling - floor < self.rules.height => Err(Flaw::Headroom),
                (_, None) => Err(Flaw::Rim),
                (Some(ground), Some(beside)) => {
                    self.check_footing(floor, ceiling, beside, &mut steps).map(|()| ground.area)
                }
            };
            verdict(span, ceiling, area);

            steps += 1;
            if steps > 5 * Limit::ColumnSolids.maximum() {
                return Err(Error::Limit(Limit::ColumnSolids));
            }
            let Some(above) = above else { return Ok(2 + steps / 4) };
            (walkable_below, span) = (walkable, above);
        }
    }

    /// Looks at every gap beside a floor that the agent fits into from it.
    #[inline(always)]
    fn check_footing(
        &self,
        floor: i32,
        ceiling: i32,
        beside: &mut [Gap; 4],
        steps: &mut usize,
    ) -> Result<(), Flaw> {
        let Rules { height, climb, .. } = *self.rules;
        let (mut lowest, mut highest) = (floor, floor);
        for first in beside {
            // A gap too low for this floor is too low for those above, so each is skipped once.
            while self.ceiling(first) < floor + height {
                *first = self.next_gap(first);
                *steps += 1;
            }
            let mut gap = *first;
            while gap.floor <= floor + climb {
                if self.ceiling(&gap).min(ceiling) - gap.floor.max(floor) >= height {
                    if gap.floor < floor - climb {
                        return Err(Flaw::Ledge);
                    }
                    (lowest, highest) = (lowest.min(gap.floor), highest.max(gap.floor));
                }
                gap = self.next_gap(&gap);
                *steps += 1;
            }
        }
        if highest - lowest > climb { Err(Flaw::Uneven) } else { Ok(()) }
    }

    /// An empty column's is above any floor too.
    #[inline(always)]
    fn ceiling(&self, gap: &Gap) -> i32 {
        let above = gap.above.map(|above| slot(self.slots, above)).filter(|above| !above.is_none());
        above.map_or(SKY, |above| above.bottom.into())
    }

    #[inline(always)]
    fn next_gap(&self, gap: &Gap) -> Gap {
        let Some(span) = gap.above.map(|above| slot(self.slots, above)) else {
            return Gap { floor: SKY, above: None };
        };
        Gap { floor: span.top.into(), above: (span.next != 0).then_some(span.next.into()) }
    }

    #[inline(always)]
    fn above(&self, span: &Solid) -> Option<&Solid> {
        (span.next != 0).then(|| slot(self.slots, span.next.into()))
    }

    /// Counting faces from above, not from below, also finds the inside of a box with no bottom.
    fn total_winding(&self, first: &Solid) -> i8 {
        let spans = core::iter::successors(Some(first), |span| self.above(span));
        spans.fold(0, |sum, span| sum.wrapping_add(span.winding))
    }
}

/// Whether a span's walkable top is within climb of its real one.
#[inline(always)]
pub(super) fn is_walkable(span: &Solid, rules: &Rules) -> bool {
    (span.floor != 0) & (i32::from(span.top - span.floor) <= rules.climb)
}
