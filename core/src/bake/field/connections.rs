//! The first part of the `Link` stage. Open spans come in; each leaves with its neighbour
//! connections: the spans that an agent can step to. Steps that are in doubt are listed for
//! `steps`.
//!
//! A connection is made once, for both its ends, so connections are mutual whatever the settings.

use core::ops::Range;

use bytemuck::Zeroable;

use super::{
    lintels::{Ceilings, OPEN_SKY},
    probes::ProbeTable,
    riser::Riser,
    steps::DoubtfulSteps,
};
use crate::{
    bake::{
        context::BakeContext,
        raster::{
            ColumnRow, CompactHeightfield, FilteredField, FilteredSpan, HeightScale, OpenSpan,
            SpanGraphMut,
        },
    },
    error::{Error, Limit, Result},
    geometry::Area,
    memory::{ArenaMark, SliceVec, SplitBorrow},
    tile::Side,
};

#[derive(Clone, Debug)]
enum ConnectPhase {
    /// Turning filtered spans into open ones. `area_bits` has a bit for each area met so far.
    Unpack {
        next: usize,
        area_bits: u64,
    },
    ClearFarOffsets {
        next: usize,
    },
    Connect {
        x: usize,
        z: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct ConnectStage {
    output: DoubtfulSteps,
    phase: ConnectPhase,
    /// What to subtract from the spans' heights so that they count from the field's base.
    base_height: i16,
    mark_before_risers: ArenaMark,
}

impl ConnectStage {
    /// The window's outermost ring has no open spans. So a column with spans always has a column to
    /// its west and one to its south.
    const FIRST_COLUMN: ConnectPhase = ConnectPhase::Connect { x: 1, z: 1 };

    pub(crate) fn new(
        FilteredField { field, base_height, has_areas }: FilteredField,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        let len = field.spans.len();
        let classes = context.arena.take(if has_areas { len } else { 0 })?;
        let ceilings =
            Ceilings { heights: context.arena.take_back(len)?, lowest_headroom: OPEN_SKY };
        let mark_before_risers = context.arena.mark();
        let field = CompactHeightfield { classes, ..field };
        Ok(Self {
            output: DoubtfulSteps { field, ceilings, risers: ProbeTable::new(context)? },
            phase: ConnectPhase::Unpack { next: 0, area_bits: 0 },
            base_height,
            mark_before_risers,
        })
    }

    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<DoubtfulSteps>> {
        let DoubtfulSteps { field, ceilings, .. } = &mut self.output;
        match &mut self.phase {
            _ if field.spans.len() == 0 => return Ok(Some(self.output)),
            ConnectPhase::Unpack { next, area_bits } => {
                let batch = context.meter.take_quick_batch(next, field.spans.len());
                let (spans, classes, heights) =
                    (field.spans, field.classes, ceilings.heights).split(context.bytes);
                let spans = &mut spans[batch.clone()];
                for (class, span) in classes.iter_mut().skip(batch.start).zip(&*spans) {
                    *class = bytemuck::cast::<_, FilteredSpan>(*span).area;
                    *area_bits |= 1 << (*class % Area::COUNT);
                }
                let headroom = unpack(spans, &mut heights[batch], self.base_height);
                ceilings.lowest_headroom = ceilings.lowest_headroom.min(headroom);
                field.has_mixed_classes = area_bits.count_ones() > 1;
                if *next == field.spans.len() {
                    self.phase = Self::FIRST_COLUMN;
                }
            }
            ConnectPhase::ClearFarOffsets { next } => {
                let batch = context.meter.take_quick_batch(next, field.far.len());
                field.far.slice_mut(context.bytes)[batch].fill(Zeroable::zeroed());
                if *next == field.far.len() {
                    self.phase = Self::FIRST_COLUMN;
                }
            }
            ConnectPhase::Connect { z, .. } if *z == context.window.depth => {
                debug_assert!(field.graph(context.bytes).is_mutual());
                return Ok(Some(self.output));
            }
            &mut ConnectPhase::Connect { x, z } => self.connect([x, z], context)?,
        }
        Ok(None)
    }

    /// Connects one batch of columns.
    fn connect(&mut self, [mut x, mut z]: [usize; 2], context: &mut BakeContext<'_>) -> Result<()> {
        let DoubtfulSteps { field, ceilings, risers: table } = &mut self.output;
        let slots = context.arena.with_free_space(table.probes);
        let extents =
            (field.columns.words, field.spans, field.far, ceilings.heights, table.rows, slots);
        let (words, spans, far, ceilings, rows, slots) = extents.split(context.bytes);
        let columns = field.columns.view(words);
        let mut connector = Connector {
            ceilings: &ceilings[..spans.len()],
            graph: SpanGraphMut { spans, far },
            risers: context.arena.slice_vec(table.probes, slots),
            scale: field.scale,
            // Only the open sky is this high above any floor.
            headroom: field.scale.headroom.min(Limit::TileHeight.maximum() as i32 + 100),
        };
        let end = context.window.width - 1;
        while z < context.window.depth && context.meter.has_room() {
            let pair = [columns.row(z - 1), columns.row(z)];
            let xs = x..end.min(x + 64);
            let spans = pair[0].spans(xs.clone()).len() + pair[1].spans(xs.clone()).len();
            context.meter.charge(8 + spans / 2);
            x = xs.end;
            match connector.connect_row(pair, xs) {
                Err(Failure::Full(error)) => return Err(error),
                Err(Failure::TooFar) => return self.start_again_with_far_offsets(context),
                Ok(()) => rows[z + 1] = connector.risers.len() as u32,
            }
            if x == end {
                (x, z) = (1, z + 1);
            }
        }
        self.phase = ConnectPhase::Connect { x, z };
        let len = connector.risers.len();
        context.arena.resize(&mut table.probes, len)
    }

    fn start_again_with_far_offsets(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        if self.output.field.far.len() > 0 {
            // The end of one row and the start of the next have more spans than a row may.
            return Err(Error::Limit(Limit::RowFloors));
        }
        context.arena.rewind(self.mark_before_risers);
        self.output.field.far = context.arena.take(self.output.field.spans.len())?;
        self.output.risers = ProbeTable::new(context)?;
        self.phase = ConnectPhase::ClearFarOffsets { next: 0 };
        Ok(())
    }
}

/// Turns filtered spans into open ones whose heights count from `base`, and returns the least
/// headroom among them.
fn unpack(spans: &mut [OpenSpan], ceilings: &mut [u16], base: i16) -> u16 {
    let mut lowest_headroom = OPEN_SKY;
    for (span, ceiling) in spans.iter_mut().zip(ceilings) {
        let filtered: FilteredSpan = bytemuck::cast(*span);
        let rebased = |height: i16| height.wrapping_sub(base).cast_unsigned();
        *span = OpenSpan::new(rebased(filtered.floor), filtered.footing);
        *ceiling = if filtered.ceiling == i16::MAX { OPEN_SKY } else { rebased(filtered.ceiling) };
        lowest_headroom = lowest_headroom.min(*ceiling - rebased(filtered.floor));
    }
    lowest_headroom
}

/// Connects columns for as long as each is empty, or has as many spans as those to its west and its
/// south with a plain step to each. Most do. Returns how many columns are finished.
#[inline(never)]
fn connect_level_columns(
    spans: &mut [OpenSpan],
    ceilings: &[u16],
    [south_row, row]: [ColumnRow<'_>; 2],
    xs: Range<usize>,
    [headroom, climb]: [i32; 2],
) -> usize {
    let ceilings = &ceilings[..spans.len()];
    let mut storeys = row.column(xs.start - 1).len();
    let is_level = |(own, south): &(Range<usize>, Range<usize>)| {
        let sideways = core::mem::replace(&mut storeys, own.end - own.start);
        let backwards = own.start - south.start;
        let is_alike = (sideways == storeys) & (south.end - south.start == storeys);
        if !is_alike
            || sideways > OpenSpan::max_offset(Side::West)
            || backwards > OpenSpan::max_offset(Side::South)
        {
            return storeys == 0;
        }
        own.clone().all(|index| {
            let floor = i32::from(spans[index].floor());
            let ceiling = ceilings[index];
            let is_plain = |other: usize| {
                let other_floor = i32::from(spans[other].floor());
                spans[other].footing().is_on_top()
                    && ((floor - other_floor + climb) as u32) <= 2 * climb as u32
                    && i32::from(ceiling.min(ceilings[other])) - floor.max(other_floor) >= headroom
            };
            let [west, south] = [index - sideways, index - backwards];
            if !(spans[index].footing().is_on_top() && is_plain(west) && is_plain(south)) {
                return false;
            }
            let mut graph = SpanGraphMut { spans, far: &mut [] };
            graph.connect([west, index], Side::East);
            graph.connect([south, index], Side::North);
            if index > own.start {
                graph[index].set_stacked();
            }
            true
        })
    };
    row.columns(xs.clone()).zip(south_row.columns(xs)).take_while(is_level).count()
}

/// What lies between two spans of adjacent columns.
enum StepKind {
    Walkable,
    Doubtful,
    Impassable,
}

enum Failure {
    /// Two spans are too far apart to hold their connection.
    TooFar,
    Full(Error),
}

struct Connector<'a> {
    graph: SpanGraphMut<'a>,
    ceilings: &'a [u16],
    risers: SliceVec<'a, Riser>,
    scale: HeightScale,
    headroom: i32,
}

impl Connector<'_> {
    /// Connects some of a row's columns to the west, and to the row before.
    #[inline(never)]
    fn connect_row(
        &mut self,
        [south_row, row]: [ColumnRow<'_>; 2],
        xs: Range<usize>,
    ) -> Result<(), Failure> {
        let mut x = xs.start;
        while x < xs.end {
            if self.graph.far.is_empty() {
                let limits = [self.headroom, self.scale.certain_climb];
                x += connect_level_columns(
                    self.graph.spans,
                    self.ceilings,
                    [south_row, row],
                    x..xs.end,
                    limits,
                );
            }
            if x < xs.end {
                let own = row.column(x);
                (own.start + 1..own.end).for_each(|upper| self.graph[upper].set_stacked());
                self.connect_columns([row.column(x - 1), own.clone()], Side::East, x)?;
                self.connect_columns([south_row.column(x), own], Side::North, x)?;
                x += 1;
            }
        }
        Ok(())
    }

    /// Walks up two adjacent columns, and connects the spans that an agent can step between.
    /// `later` is at `x`, on that `side` of `earlier`.
    #[inline(always)]
    fn connect_columns(
        &mut self,
        [mut earlier, mut later]: [Range<usize>; 2],
        side: Side,
        x: usize,
    ) -> Result<(), Failure> {
        while !earlier.is_empty() && !later.is_empty() {
            let pair = [earlier.start, later.start];
            match self.judge_step(pair) {
                StepKind::Impassable => {
                    let is_earlier_lower = self.ceilings[pair[0]] < self.ceilings[pair[1]];
                    earlier.start += usize::from(is_earlier_lower);
                    later.start += usize::from(!is_earlier_lower);
                    continue;
                }
                _ if !self.graph.can_reach(pair[1] - pair[0], side) => return Err(Failure::TooFar),
                StepKind::Walkable => self.graph.connect(pair, side),
                StepKind::Doubtful => {
                    let riser = Riser::new(self.graph.spans, pair, (side, x), &self.scale);
                    self.risers.push(riser).map_err(Failure::Full)?;
                }
            }
            earlier.start += 1;
            later.start += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn judge_step(&self, pair: [usize; 2]) -> StepKind {
        let [first, second] = [&self.graph[pair[0]], &self.graph[pair[1]]];
        let floors = [i32::from(first.floor()), i32::from(second.floor())];
        let top = floors[0].max(floors[1]);
        if i32::from(self.ceilings[pair[0]].min(self.ceilings[pair[1]])) - top < self.headroom {
            return StepKind::Impassable;
        }
        let is_plain = first.footing().is_on_top() & second.footing().is_on_top();
        if is_plain && top - floors[0].min(floors[1]) <= self.scale.certain_climb {
            return StepKind::Walkable;
        }
        judge_uneven_step(first, second, &self.scale)
    }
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
