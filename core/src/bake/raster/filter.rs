//! The span filters. A column of solid spans comes in; the tops that an agent can stand on go out.
//!
//! Recast's three filters (low-hanging obstacles, ledges and low ceilings) run here in one pass up
//! each column, with a fourth for floors inside closed solids.
//!
//! To add a filter:
//!
//! 1. Give [`SpanRejection`] a variant, and add its test in [`SpanFilter::filter_column`]. A filter
//!    sees heights, an area and four neighbouring columns, but no triangles.
//! 2. Add a `DropReason` in `bake/observer.rs`, with arms in `report_solid` (`report.rs`) and in
//!    `Color::of_drop` (`draw/color.rs`).
//! 3. Add an arm to the harness's `diagnose_span`, as clippy will ask.
//! 4. Test it in the suite's `bake/stages.rs`, and describe it in docs/baking.md.

use super::{
    compact_heightfield::Footing,
    height_scale::{HeightScale, UNBOUNDED},
    heightfield::{SolidSpan, slot},
    surface::SpanSurface,
};
use crate::error::{Error, Limit, Result};

/// Which filter rejected a solid span's top. Each is described at the `DropReason` of the same
/// name.
#[derive(Clone, Copy, Debug)]
pub(super) enum SpanRejection {
    Unwalkable,
    InsideSolid,
    Headroom,
    Ledge,
    Rim,
}

/// Applies the filters to the columns of one strip.
pub(super) struct SpanFilter<'a> {
    pub(super) slots: &'a [SolidSpan],
    pub(super) scale: HeightScale,
    /// Whether any triangle was marked solid.
    pub(super) has_closed_solids: bool,
}

impl<'a> SpanFilter<'a> {
    /// Calls `visit` with each span of the column that starts in `head_slot`, the ceiling above
    /// the span, and its area and footing or the reason for rejecting it. A column on the rim has
    /// no `neighbors`. Returns the work done.
    #[inline(always)]
    pub(super) fn filter_column(
        &self,
        head_slot: usize,
        neighbors: Option<[usize; 4]>,
        mut visit: impl FnMut(&SolidSpan, i32, Result<(u8, Footing), SpanRejection>),
    ) -> Result<usize> {
        let mut span = slot(self.slots, head_slot);
        if span.is_empty() {
            return Ok(1);
        }
        let [west, east, south, north] = neighbors.unwrap_or_default();
        let mut supports = [
            slot(self.slots, west),
            slot(self.slots, east),
            slot(self.slots, south),
            slot(self.slots, north),
        ];
        let mut winding_above = if self.has_closed_solids { self.total_winding(span) } else { 0 };
        let mut ground = SpanSurface::NONE;
        let mut steps = 0;
        while !span.is_empty() {
            let above = self.above(span);
            let floor = i32::from(span.top);
            let ceiling = ceiling_under(above, &self.scale);
            debug_assert!(
                above.is_empty() || span.top < above.bottom,
                "spans that touch are merged"
            );
            winding_above = winding_above.wrapping_sub(span.surface.double_winding());
            // The low-hanging obstacle filter: a kerb or a stair's edge is walkable if it is within
            // the agent's climb of the highest ground below.
            if span.surface.floor() != 0 {
                ground = span.surface;
            }

            // The filters, in order. The first that rejects the span gives the reason.
            let outcome = if !is_walkable(floor, ground, &self.scale) {
                Err(SpanRejection::Unwalkable)
            } else if winding_above > 0 {
                Err(SpanRejection::InsideSolid)
            } else if ceiling - floor < self.scale.headroom {
                Err(SpanRejection::Headroom)
            } else if neighbors.is_none() {
                Err(SpanRejection::Rim)
            } else {
                self.check_ledge(floor, &mut supports, &mut steps)
            };
            let footing = || Footing::new(floor - ground.floor(), ground.slope(), &self.scale);
            visit(span, ceiling, outcome.map(|()| (ground.area(), footing())));

            steps += 1;
            if steps > 5 * Limit::ColumnSolids.maximum() {
                return Err(Error::Limit(Limit::ColumnSolids));
            }
            span = above;
        }
        Ok(2 + steps / 8)
    }

    /// The ledge filter. Each neighbouring column needs a span that starts below the agent's head,
    /// and doesn't end far below its feet. `supports` has the lowest span of each that may do.
    #[inline(always)]
    fn check_ledge(
        &self,
        floor: i32,
        supports: &mut [&'a SolidSpan; 4],
        steps: &mut usize,
    ) -> Result<(), SpanRejection> {
        // Less the skirt, to compare with stored bottoms.
        let head = floor + self.scale.headroom - self.scale.cell_height();
        let head = head.min(SolidSpan::EMPTY.bottom.into());
        let lowest = floor - self.scale.max_step();
        for support in supports {
            // A span too low for this floor is too low for those above, so each is skipped once.
            while i32::from(support.top) < lowest && support.next != 0 {
                *support = self.above(support);
                *steps += 1;
            }
            if (i32::from(support.top) < lowest) | (i32::from(support.bottom) >= head) {
                return Err(SpanRejection::Ledge);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn above(&self, span: &SolidSpan) -> &'a SolidSpan {
        slot(self.slots, span.next.into())
    }

    /// Twice the sum of a column's windings. Counting faces from above, not from below, also finds
    /// the inside of a box with no bottom.
    fn total_winding(&self, first: &SolidSpan) -> i8 {
        let spans =
            core::iter::successors(Some(first), |span| (span.next != 0).then(|| self.above(span)));
        spans.fold(0, |sum, span| sum.wrapping_add(span.surface.double_winding()))
    }
}

#[inline(always)]
fn ceiling_under(span: &SolidSpan, scale: &HeightScale) -> i32 {
    if span.is_empty() { UNBOUNDED } else { i32::from(span.bottom) + scale.cell_height() }
}

/// Whether a span's top is within the agent's climb of some ground, and that ground isn't blocked.
#[inline(always)]
pub(super) fn is_walkable(top: i32, ground: SpanSurface, scale: &HeightScale) -> bool {
    // Rounding can lift a face that is flush with the ground by one unit.
    (ground.floor() != 0) & !ground.is_blocked() & (top - ground.floor() <= scale.climb.max(1))
}
