//! The first part of the `Erode` stage, with strict clearance. Connected spans come in; a span is
//! eroded if any point of it is within the agent's radius of a cell that it can't step into.
//!
//! Plain erosion uses a chamfer distance, which overestimates by up to 12% on a slant. This erosion
//! is exact, and takes four sweeps. Two along the rows find each span's gap to the nearer end of
//! its run. A span with a small gap erodes the spans north and south of it that are within the
//! radius of that end, and two sweeps along z count those off. The gap, and then the count, is kept
//! in the span's `region`.

use crate::{
    bake::{
        context::BakeContext,
        raster::{CompactHeightfield, OpenSpan},
    },
    tile::Side,
};

const SWEEPS: [Side; 4] = [Side::West, Side::East, Side::South, Side::North];

#[derive(Clone, Debug)]
pub(crate) struct StrictErosionStage {
    field: CompactHeightfield,
    /// The index of the current sweep. Each sweep reads the neighbour on its side, and so starts
    /// from that side.
    sweep: usize,
    /// How many spans the current sweep has visited.
    done: usize,
}

impl StrictErosionStage {
    pub(crate) fn new(field: CompactHeightfield) -> Self {
        // The chamfer distances that follow don't account for the spans eroded here, so the
        // `Distance` stage must measure again.
        Self { field: CompactHeightfield { has_mixed_classes: true, ..field }, sweep: 0, done: 0 }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<CompactHeightfield> {
        let Some(&side) = SWEEPS.get(self.sweep) else { return Some(self.field) };
        let spans = self.field.spans.slice_mut(context.bytes);
        let radius = context.config.radius_cells as u16;
        let len = spans.len();
        for step in context.meter.take_batch(&mut self.done, len) {
            let index =
                if matches!(side, Side::West | Side::South) { step } else { len - 1 - step };
            let previous =
                spans[index].neighbor(index, side).map(|neighbor| spans[neighbor].region);
            let span = &mut spans[index];
            let gap = || previous.map_or(0, |gap| radius.min(gap + 1));
            let count = || previous.map_or(radius, |count| count.saturating_sub(1));
            span.region = match side {
                Side::West => gap(),
                Side::East => span.region.min(gap()),
                Side::South => rows_eroded(span.region, radius).max(count()),
                Side::North => span.region.max(count()),
            };
            if side == Side::North && span.region > 0 {
                span.area_class = OpenSpan::ERODED;
            }
        }
        if self.done == len {
            self.sweep += 1;
            self.done = 0;
        }
        None
    }
}

/// How many rows a span with this gap erodes in one direction, its own row included. Adjacent rows
/// have no gap between them.
fn rows_eroded(gap: u16, radius: u16) -> u16 {
    debug_assert!(gap <= radius);
    (radius * radius - gap * gap)
        .checked_sub(1)
        .map_or(0, |max_dz_squared| max_dz_squared.isqrt() + 2)
}
