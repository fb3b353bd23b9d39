//! The first part of the `Link` stage. Open spans come in; each leaves with its neighbour
//! connections: the spans that an agent can step to. Steps that are in doubt are listed for
//! `steps`.
//!
//! A connection is made once, for both its ends, so connections are mutual whatever the settings.

use core::ops::Range;

use super::{probes::ProbeTable, riser::Riser, steps::DoubtfulSteps};
use crate::{
    bake::{
        context::{BakeContext, WorkMeter},
        raster::{CompactHeightfield, HeightScale, OpenSpan, column_spans, connect},
    },
    error::Result,
    memory::{SliceVec, SplitBorrow},
    tile::Side,
};

#[derive(Clone, Debug)]
pub(crate) struct ConnectStage {
    output: DoubtfulSteps,
    /// What to subtract from the spans' heights so that they count from the field's base.
    base_height: u16,
    /// The next column to connect.
    column: usize,
}

impl ConnectStage {
    pub(crate) fn new(
        field: CompactHeightfield,
        base_height: u16,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        let risers = ProbeTable::new(context)?;
        // The window's outermost ring has no open spans. So a column with spans always has a column
        // to its west and one to its south.
        let first = if field.spans.len() == 0 { usize::MAX } else { context.window.width + 1 };
        Ok(Self {
            output: DoubtfulSteps { field, risers },
            base_height,
            column: first.min(context.window.column_count()),
        })
    }

    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<DoubtfulSteps>> {
        if self.column == context.window.column_count() {
            debug_assert!(connections_are_mutual(self.output.field.spans.slice(context.bytes)));
            return Ok(Some(self.output));
        }
        let DoubtfulSteps { field, risers: table } = &mut self.output;
        let slots = context.arena.with_free_space(table.probes);
        let (columns, spans, rows, slots) =
            (field.columns, field.spans, table.rows, slots).split(context.bytes);
        let risers = context.arena.slice_vec(table.probes, slots);
        let mut connector = Connector { spans, risers, scale: field.scale };
        let width = context.window.width;
        let row = self.column / width;
        let mut meter = WorkMeter::default();
        let mut column = self.column;
        while column < (row + 1) * width && meter.has_room() {
            let own = column_spans(columns, column);
            meter.charge(1);
            if !own.is_empty() {
                connector.rebase(own.clone(), self.base_height);
                let west = columns[column - 1] as usize..own.start;
                let south = column_spans(columns, column - width);
                meter.charge(own.len() + (west.len() + south.len()) / 4);
                let x = column - row * width;
                connector.connect_columns([west, own.clone()], Side::East, x)?;
                connector.connect_columns([south, own], Side::North, x)?;
            }
            column += 1;
        }
        self.column = column;
        context.meter.charge(meter.work);
        let len = connector.risers.len();
        rows[row + 1] = len as u32;
        context.arena.resize(&mut table.probes, len)?;
        Ok(None)
    }
}

/// What lies between two spans of adjacent columns.
enum StepKind {
    Walkable,
    Doubtful,
    Impassable,
}

struct Connector<'a> {
    spans: &'a mut [OpenSpan],
    risers: SliceVec<'a, Riser>,
    scale: HeightScale,
}

impl Connector<'_> {
    /// Makes a column's heights count from the field's base, and flags its upper spans.
    #[inline(always)]
    fn rebase(&mut self, column: Range<usize>, base_height: u16) {
        let mut stacked = 0;
        for span in &mut self.spans[column] {
            debug_assert!(
                span.packed_floor - base_height < OpenSpan::STACKED,
                "a floor is above the tile's height limit"
            );
            span.packed_floor = (span.packed_floor - base_height) | stacked;
            span.region -= if span.region == OpenSpan::OPEN_SKY { 0 } else { base_height };
            stacked = OpenSpan::STACKED;
        }
    }

    /// Walks up two adjacent columns, and connects the spans that an agent can step between.
    /// `later` is at `x`, on that `side` of `earlier`.
    #[inline(always)]
    fn connect_columns(
        &mut self,
        [mut earlier, mut later]: [Range<usize>; 2],
        side: Side,
        x: usize,
    ) -> Result<()> {
        while !earlier.is_empty() && !later.is_empty() {
            let pair = [earlier.start, later.start];
            let [first, second] = [&self.spans[earlier.start], &self.spans[later.start]];
            match judge_step(first, second, &self.scale) {
                StepKind::Walkable => connect(self.spans, pair, side),
                StepKind::Doubtful => {
                    self.risers.push(Riser::new(self.spans, pair, (side, x), &self.scale))?;
                }
                StepKind::Impassable => {
                    let lower_ceiling =
                        if first.region < second.region { &mut earlier } else { &mut later };
                    lower_ceiling.start += 1;
                    continue;
                }
            }
            earlier.start += 1;
            later.start += 1;
        }
        Ok(())
    }
}

#[inline(always)]
fn judge_step(first: &OpenSpan, second: &OpenSpan, scale: &HeightScale) -> StepKind {
    let top = i32::from(first.floor().max(second.floor()));
    let ceiling = first.region.min(second.region);
    if ceiling != OpenSpan::OPEN_SKY && i32::from(ceiling) - top < scale.headroom {
        return StepKind::Impassable;
    }
    let is_plain = first.footing().is_on_top() & second.footing().is_on_top();
    if is_plain && i32::from(first.floor().abs_diff(second.floor())) <= scale.certain_climb {
        return StepKind::Walkable;
    }
    judge_uneven_step(first, second, scale)
}

#[inline(never)]
fn judge_uneven_step(first: &OpenSpan, second: &OpenSpan, scale: &HeightScale) -> StepKind {
    let top = i32::from(first.floor().max(second.floor()));
    // Measuring from the ground, not from the floor, keeps a steep bank from passing as a stair.
    let step = top - first.ground(scale).min(second.ground(scale));
    if step <= scale.certain_climb {
        return StepKind::Walkable;
    }
    // A slope is no step, however low the climb. But a lip may hide where two slopes meet.
    let slopes = [first, second].map(|span| span.footing().slope());
    if slopes[0].abs_diff(slopes[1]) <= 1 && step <= scale.rise(slopes[0].max(slopes[1])) {
        return StepKind::Walkable;
    }
    if step <= scale.max_step() { StepKind::Doubtful } else { StepKind::Impassable }
}

/// Whether each span is its neighbours' neighbour. For assertions.
fn connections_are_mutual(spans: &[OpenSpan]) -> bool {
    spans.iter().enumerate().all(|(index, span)| {
        Side::ALL.into_iter().all(|side| {
            span.neighbor(index, side)
                .is_none_or(|other| spans[other].neighbor(other, side.turned(2)) == Some(index))
        })
    })
}
