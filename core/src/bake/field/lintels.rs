//! The third part of the `Link` stage. Connected spans come in; those under a lintel that is too
//! near to higher ground are removed.
//!
//! A body is wider than a cell, so its feet rise onto a step while its head is still under the
//! lintel before it. A capsule passes between the two edges only if their gap is at least its
//! diameter, once its straight part is taken out of the gap's height.

use crate::{
    bake::{
        context::{BakeContext, WorkMeter},
        raster::{CompactHeightfield, HeightScale, Removal, SpanGraph, SpanGraphMut, UNBOUNDED},
    },
    math::{ceil, max},
    memory::{ArenaMark, Extent, SplitBorrow},
    tile::Side,
};

/// The ceiling of a span that has nothing above it.
pub(super) const OPEN_SKY: u16 = u16::MAX;

/// The spans' ceilings. They lie at the back of the scratch until lintels are done.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ceilings {
    pub(super) heights: Extent<u16>,
    /// The least height of a ceiling above its floor.
    pub(super) lowest_headroom: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct LintelStage {
    field: CompactHeightfield,
    ceilings: Ceilings,
    next: usize,
}

impl LintelStage {
    pub(crate) fn new(field: CompactHeightfield, ceilings: Ceilings) -> Self {
        Self { field, ceilings, next: 0 }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<CompactHeightfield> {
        let CompactHeightfield { spans, far, scale, .. } = self.field;
        let (spans, far, ceilings) = (spans, far, self.ceilings.heights).split(context.bytes);
        let mut graph = SpanGraphMut { spans, far };
        let grid = &context.config.grid;
        let capsule = Capsule {
            ceilings,
            diameter_cells: 2.0 * (grid.agent_radius + context.config.skin) / grid.cell_size,
            heights_per_cell: grid.cell_size / grid.cell_height * scale.cell_height() as f32,
            scale,
        };
        // No ground within a diameter is higher than this.
        let max_rise = scale.climb + ceil(capsule.diameter_cells) * scale.max_rise;
        let safe_headroom = scale.headroom + max_rise;
        let len =
            if safe_headroom > self.ceilings.lowest_headroom.into() { ceilings.len() } else { 0 };
        let meter = &mut context.meter;
        while self.next < len && meter.has_room() {
            let batch = self.next..len.min(self.next + 256);
            meter.charge(batch.len() / 4);
            for index in batch {
                self.next = index + 1;
                if i32::from(ceilings[index]) - i32::from(graph[index].floor()) >= safe_headroom {
                    continue;
                }
                if capsule.is_blocked_under(graph.view(), index, meter) {
                    graph.disconnect(index);
                    graph[index].remove(Removal::Lintel);
                }
                if !meter.has_room() {
                    break;
                }
            }
        }
        if self.next < len {
            return None;
        }
        context.arena.rewind_back(ArenaMark::default());
        Some(self.field)
    }
}

struct Capsule<'a> {
    ceilings: &'a [u16],
    diameter_cells: f32,
    /// A cell's width in the units of span heights.
    heights_per_cell: f32,
    scale: HeightScale,
}

impl Capsule<'_> {
    #[inline(always)]
    fn ceiling(&self, span: usize) -> i32 {
        if self.ceilings[span] == OPEN_SKY { UNBOUNDED } else { self.ceilings[span].into() }
    }

    /// Whether the capsule is caught between a span's ceiling and any floor nearby. Only where the
    /// ceiling rises can that be so, as elsewhere the next span is at least as bad.
    #[inline]
    fn is_blocked_under(&self, spans: SpanGraph<'_>, index: usize, meter: &mut WorkMeter) -> bool {
        meter.charge(1);
        let neighbors = spans.neighbors(index);
        // Most low ceilings are level.
        if neighbors.iter().all(|&neighbor| self.ceilings[neighbor] <= self.ceilings[index]) {
            return false;
        }
        Side::ALL.into_iter().any(|side| {
            let ceiling_rise = self.ceiling(neighbors[side as usize]) - self.ceiling(index);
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
        spans: SpanGraph<'_>,
        start: usize,
        (side, sidestep): (Side, Option<Side>),
        is_ceiling_sloping: bool,
        meter: &mut WorkMeter,
    ) -> bool {
        let step = |index: usize| {
            let ahead = spans.neighbor(index, side)?;
            sidestep.map_or(Some(ahead), |sidestep| spans.neighbor(ahead, sidestep))
        };
        let stride = if sidestep.is_some() { core::f32::consts::SQRT_2 } else { 1.0 };
        let highest_floor = self.ceiling(start) - self.scale.headroom;
        let mut index = start;
        // An edge may be anywhere in its cell, so only the cells between count. A slope is at its
        // worst on its cell's far side.
        let mut between = f32::from(u8::from(is_ceiling_sloping));
        while between * stride < self.diameter_cells
            && let Some(next) = step(index)
        {
            meter.charge(1);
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
