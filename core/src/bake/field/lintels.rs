//! The third part of the `Link` stage. Connected spans come in; those under a lintel that is too
//! near to higher ground are removed.
//!
//! A body is wider than a cell, so its feet rise onto a step while its head is still under the
//! lintel before it. A capsule passes between the two edges only if their gap is at least its
//! diameter, once its straight part is taken out of the gap's height.

use crate::{
    bake::{
        context::{BakeContext, WorkMeter},
        raster::{CompactHeightfield, HeightScale, OpenSpan, Removal, disconnect},
    },
    math::{ceil, max},
    tile::Side,
};

#[derive(Clone, Debug)]
pub(crate) struct LintelStage {
    field: CompactHeightfield,
    next: usize,
}

impl LintelStage {
    pub(crate) fn new(field: CompactHeightfield) -> Self {
        Self { field, next: if field.has_ceilings { 0 } else { field.spans.len() } }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<CompactHeightfield> {
        let spans = self.field.spans.slice_mut(context.bytes);
        let scale = self.field.scale;
        let grid = &context.config.grid;
        let capsule = Capsule {
            diameter_cells: 2.0 * (grid.agent_radius + context.config.skin) / grid.cell_size,
            heights_per_cell: grid.cell_size / grid.cell_height * scale.cell_height() as f32,
            scale,
        };
        // No ground within a diameter is higher than this.
        let max_rise = scale.climb + ceil(capsule.diameter_cells) * scale.max_rise;
        let is_low =
            |span: &OpenSpan| span.ceiling() - i32::from(span.floor()) < scale.headroom + max_rise;
        let meter = &mut context.meter;
        while self.next < spans.len() && meter.has_room() {
            let run = &spans[self.next..spans.len().min(self.next + 256)];
            let skipped = run.iter().position(is_low).unwrap_or(run.len() - 1);
            let index = self.next + skipped;
            self.next = index + 1;
            meter.charge(2 + skipped / 4);
            if is_low(&spans[index]) && capsule.is_blocked_under(spans, index, meter) {
                disconnect(spans, index);
                spans[index].remove(Removal::Lintel);
            }
        }
        (self.next == spans.len()).then_some(self.field)
    }
}

struct Capsule {
    diameter_cells: f32,
    /// A cell's width in the units of span heights.
    heights_per_cell: f32,
    scale: HeightScale,
}

impl Capsule {
    /// Whether the capsule is caught between a span's ceiling and any floor nearby. Only where the
    /// ceiling rises can that be so, as elsewhere the next span is at least as bad.
    #[inline]
    fn is_blocked_under(&self, spans: &[OpenSpan], index: usize, meter: &mut WorkMeter) -> bool {
        let span = &spans[index];
        let neighbors = span.neighbors(index);
        Side::ALL.into_iter().any(|side| {
            let ceiling_rise = spans[neighbors[side as usize]].ceiling() - span.ceiling();
            let is_sloping = ceiling_rise <= self.scale.max_rise;
            ceiling_rise > 0
                && [None, Some(side.turned(1)), Some(side.turned(3))].into_iter().any(|sidestep| {
                    self.is_blocked_along(spans, index, (side, sidestep), is_sloping, meter)
                })
        })
    }

    /// Walks from a span towards `side`, and diagonally if there is a side to `sidestep` to.
    fn is_blocked_along(
        &self,
        spans: &[OpenSpan],
        start: usize,
        (side, sidestep): (Side, Option<Side>),
        is_ceiling_sloping: bool,
        meter: &mut WorkMeter,
    ) -> bool {
        let step = |index: usize| {
            let ahead = spans[index].neighbor(index, side)?;
            sidestep.map_or(Some(ahead), |sidestep| spans[ahead].neighbor(ahead, sidestep))
        };
        let stride = if sidestep.is_some() { core::f32::consts::SQRT_2 } else { 1.0 };
        let highest_floor = spans[start].ceiling() - self.scale.headroom;
        let mut index = start;
        // An edge may be anywhere in its cell, so only the cells between count. A slope is at its
        // worst on its cell's far side.
        let mut between = f32::from(u8::from(is_ceiling_sloping));
        while between * stride < self.diameter_cells
            && let Some(next) = step(index)
        {
            meter.charge(2);
            index = next;
            let gap = (between + f32::from(spans[index].footing().slope().min(1))) * stride;
            let excess = (i32::from(spans[index].floor()) - highest_floor) as f32;
            let rise = max(self.diameter_cells - excess / self.heights_per_cell, 0.0);
            if excess > 0.0 && gap * gap + rise * rise < self.diameter_cells * self.diameter_cells {
                return true;
            }
            between += 1.0;
        }
        false
    }
}
