//! The `Link` stage. Open spans come in; each leaves with its neighbour connections: the spans that
//! an agent can step to.
//!
//! A connection is made once, for both its ends, so connections are mutual whatever the settings.

use crate::{
    bake::{
        context::{BakeContext, WorkMeter},
        input::BakeConfig,
        raster::{CompactHeightfield, OpenSpan, column_spans},
    },
    memory::SplitBorrow,
    tile::Side,
};

#[derive(Clone, Debug)]
pub(crate) struct ConnectStage {
    field: CompactHeightfield,
    /// What to subtract from the spans' heights so that they count from the field's base.
    base_height: u16,
    /// The next column to connect.
    column: usize,
}

impl ConnectStage {
    pub(crate) fn new(
        field: CompactHeightfield,
        base_height: u16,
        context: &BakeContext<'_>,
    ) -> Self {
        // The window's outermost ring has no open spans. So a column with spans always has a column
        // to its west and one to its south.
        Self {
            field,
            base_height,
            column: (context.window.width + 1).min(context.window.column_count()),
        }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<CompactHeightfield> {
        let (columns, spans) = (self.field.columns, self.field.spans).split(context.bytes);
        let end = if spans.is_empty() { self.column } else { context.window.column_count() };
        let width = context.window.width;
        let base_height = self.base_height;
        let mut next = self.column;
        let mut meter = WorkMeter::default();
        while next < end && meter.has_room() {
            let span_range = column_spans(columns, next);
            next += 1;
            meter.charge(1);
            if span_range.is_empty() {
                continue;
            }
            let (before, rest) = spans.split_at_mut(span_range.start);
            let current = &mut rest[..span_range.len()];
            let mut stacked = 0;
            for span in &mut *current {
                debug_assert!(
                    span.packed_floor - base_height < OpenSpan::STACKED,
                    "a floor is above the tile's height limit"
                );
                span.packed_floor = (span.packed_floor - base_height) | stacked;
                span.region -= if span.region == u16::MAX { 0 } else { base_height };
                stacked = OpenSpan::STACKED;
            }
            let west = columns[next - 2] as usize;
            let south = column_spans(columns, next - 1 - width);
            meter.charge(current.len() + (span_range.start - west + south.len()) / 4);
            connect_columns(
                [&mut before[west..], current],
                span_range.start - west,
                context.config,
                |west, east, offset| {
                    (west.east, east.west) = (offset as u8, offset as u8);
                },
            );
            connect_columns(
                [&mut before[south.clone()], current],
                span_range.start - south.start,
                context.config,
                |south, north, offset| {
                    (south.north, north.south) = (offset as u16, offset as u16);
                },
            );
        }
        context.meter.charge(meter.work);
        self.column = next;
        debug_assert!(next < end || connections_are_mutual(spans));
        (next == end).then_some(self.field)
    }
}

/// Walks up two adjacent columns, and connects the spans that an agent can step between.
/// `first_offset` is the offset from the first span of `earlier` to the first span of `later`.
#[inline(always)]
fn connect_columns(
    [earlier, later]: [&mut [OpenSpan]; 2],
    first_offset: usize,
    config: &BakeConfig,
    connect: impl Fn(&mut OpenSpan, &mut OpenSpan, usize),
) {
    let mut layers = [0, 0];
    while let (Some(first), Some(second)) = (earlier.get_mut(layers[0]), later.get_mut(layers[1])) {
        let floors = [first.floor(), second.floor()].map(i32::from);
        // Until this stage ends, `region` holds a span's ceiling.
        let ceiling = i32::from(first.region.min(second.region));
        if (floors[0] - floors[1]).abs() <= config.climb_cells
            && ceiling - floors[0].max(floors[1]) >= config.height_cells
        {
            connect(first, second, first_offset + layers[1] - layers[0]);
            layers = [layers[0] + 1, layers[1] + 1];
        } else if first.region < second.region {
            layers[0] += 1;
        } else {
            layers[1] += 1;
        }
    }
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
