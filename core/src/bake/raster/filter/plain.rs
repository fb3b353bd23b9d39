//! Filters one column.

use super::span_filter::{RowOutput, SpanFilter};
use crate::{
    bake::raster::{
        height_scale::{HeightScale, UNBOUNDED},
        heightfield::ColumnCursor,
        open_span::{FilteredSpan, Footing},
        solid_span::SolidSpan,
        surface::{BLOCKED, WINDING_TO_SIGN, area_of, slope_of},
    },
    error::{Limit, Result},
};

/// Which filter rejected a solid span's top. Each is described at the `DropReason` of the same
/// name.
#[derive(Clone, Copy, Debug)]
pub(in crate::bake::raster) enum SpanRejection {
    Unwalkable,
    InsideSolid,
    /// With the headroom that there is.
    Headroom(i32),
    Ledge,
    Rim,
}

impl<'a> SpanFilter<'a> {
    /// Adds a column's open spans to `len`, and writes them there if they fit. Returns the work
    /// done.
    #[inline(never)]
    pub(super) fn write_column(
        &self,
        [x, z]: [usize; 2],
        len: &mut usize,
        output: &mut RowOutput<'_>,
    ) -> Result<usize> {
        let start = *len;
        let work = self.filter_column([x, z], |_, outcome| {
            if let Ok(span) = outcome {
                output.spans.get_mut(*len).into_iter().for_each(|slot| *slot = span);
                *len += 1;
            }
        });
        Limit::ColumnFloors.check(*len - start)?;
        output.ends[x] = *len as u16;
        Ok(work)
    }

    /// Calls `visit` with each of a column's solid spans, and the open span above it or the reason
    /// why there is none. Returns the work done.
    #[inline(always)]
    pub(in crate::bake::raster) fn filter_column(
        &self,
        [x, z]: [usize; 2],
        mut visit: impl FnMut(&SolidSpan, Result<FilteredSpan, SpanRejection>),
    ) -> usize {
        let mut column = self.strip.column(x, z);
        if column.span.is_empty() {
            return 1;
        }
        let mut supports = (!self.is_on_rim(0, x) && !self.is_on_rim(1, z)).then(|| {
            [[x - 1, z], [x + 1, z], [x, z - 1], [x, z + 1]].map(|[x, z]| self.strip.column(x, z))
        });
        let mut winding_above = if self.has_closed_solids { total_winding(column) } else { 0 };
        let mut ground = SolidSpan::EMPTY;
        let mut steps = 0;
        while !column.span.is_empty() {
            let span = column.advance();
            let above = column.span;
            steps += 1;
            winding_above = winding_above.wrapping_sub(span.surface << WINDING_TO_SIGN);
            // The low-hanging obstacle filter: a kerb or a stair's edge is walkable if it is within
            // the agent's climb of the highest ground below.
            if span.floor != SolidSpan::EMPTY.floor {
                ground = span;
            }
            if above.bottom() <= span.top {
                continue;
            }
            let ceiling = above.bottom().saturating_add(self.scale.cell_height() as i16);
            let headroom =
                if above.is_empty() { UNBOUNDED } else { i32::from(ceiling) - i32::from(span.top) };

            // The filters, in order. The first that rejects the span gives the reason.
            let outcome = if !is_walkable(span.top, &ground, &self.scale) {
                Err(SpanRejection::Unwalkable)
            } else if winding_above > 0 {
                Err(SpanRejection::InsideSolid)
            } else if headroom < self.scale.headroom {
                Err(SpanRejection::Headroom(headroom))
            } else if let Some(supports) = &mut supports {
                self.check_ledge(span.top, supports, &mut steps)
            } else {
                Err(SpanRejection::Rim)
            };
            let depth = i32::from(span.top) - i32::from(ground.floor);
            let open = |()| FilteredSpan {
                floor: span.top,
                ceiling,
                area: area_of(ground.surface),
                footing: Footing::new(depth, slope_of(ground.surface), &self.scale),
            };
            visit(&span, outcome.map(open));
        }
        2 + steps / 2
    }

    /// The ledge filter. Each neighbouring column needs a span that starts below the agent's head,
    /// and doesn't end far below its feet. `supports` has the lowest span of each that may do.
    #[inline(always)]
    fn check_ledge(
        &self,
        floor: i16,
        supports: &mut [ColumnCursor<'a>; 4],
        steps: &mut usize,
    ) -> Result<(), SpanRejection> {
        // Less the skirt, to compare with stored bottoms.
        let head = i32::from(floor) + self.scale.headroom - self.scale.cell_height();
        let lowest = i32::from(floor) - self.scale.max_step();
        for support in supports {
            // A span too low for this floor is too low for those above, so each is skipped once.
            while !support.span.is_empty() && i32::from(support.span.top) < lowest {
                support.advance();
                *steps += 1;
            }
            if support.span.is_empty() || i32::from(support.span.bottom()) >= head {
                return Err(SpanRejection::Ledge);
            }
        }
        Ok(())
    }
}

/// The sum of a column's windings, shifted up to the sign. Counting faces from above, not from
/// below, also finds the inside of a box with no bottom.
fn total_winding(mut column: ColumnCursor<'_>) -> i16 {
    let mut total = 0_i16;
    while !column.span.is_empty() {
        total = total.wrapping_add(column.advance().surface << WINDING_TO_SIGN);
    }
    total
}

/// Whether a top is within the agent's climb of some span's floor, and that floor isn't blocked.
#[inline(always)]
pub(in crate::bake::raster) fn is_walkable(
    top: i16,
    ground: &SolidSpan,
    scale: &HeightScale,
) -> bool {
    // Rounding can lift a face that is flush with the ground by one unit.
    (ground.floor != SolidSpan::EMPTY.floor)
        & (ground.surface < BLOCKED)
        & (i32::from(top) - i32::from(ground.floor) <= scale.climb.max(1))
}
