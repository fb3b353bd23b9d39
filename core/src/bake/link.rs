//! Step 4, first part. Open spans come in; each leaves knowing the neighbours that it can step to.
//!
//! A link is made once, for both its ends, so links are symmetric whatever the settings.

use core::ops::Range;

use super::{
    field::{Field, Span, column},
    settings::Rules,
    workshop::Workshop,
};
use crate::memory::Split;

#[derive(Clone, Debug)]
pub(super) struct Link {
    field: Field,
    /// What to take from the spans' heights so that they count from the field's base.
    excess: u16,
    column: usize,
}

impl Link {
    pub(super) fn new(field: Field, excess: u16, shop: &Workshop<'_>) -> Self {
        // The rim has no spans, so every column that has any has columns to its west and south.
        Self { field, excess, column: (shop.frame.width + 1).min(shop.frame.columns()) }
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Option<Field> {
        let (columns, spans) = (self.field.columns, self.field.spans).split(shop.bytes);
        let end = if spans.is_empty() { self.column } else { shop.frame.columns() };
        while self.column < end && shop.meter.has_room() {
            let here = column(columns, self.column);
            let mut stacked = 0;
            for span in &mut spans[here.clone()] {
                span.level = (span.level - self.excess) | stacked;
                stacked = Span::STACKED;
                if span.region != u16::MAX {
                    span.region -= self.excess;
                }
            }
            let west = column(columns, self.column - 1);
            let south = column(columns, self.column - shop.frame.width);
            shop.meter.charge(1 + here.len() + (west.len() + south.len()) / 2);
            pair(spans, west, here.clone(), shop.rules, |west, east, offset| {
                (west.east, east.west) = (offset as u8, offset as u8);
            });
            pair(spans, south, here, shop.rules, |south, north, offset| {
                (south.north, north.south) = (offset as u16, offset as u16);
            });
            self.column += 1;
        }
        (self.column == end).then_some(self.field)
    }
}

/// Climbs two columns side by side, and joins the spans that an agent can step between.
#[inline(always)]
fn pair(
    spans: &mut [Span],
    mut earlier: Range<usize>,
    mut later: Range<usize>,
    rules: &Rules,
    join: impl Fn(&mut Span, &mut Span, usize),
) {
    while !earlier.is_empty()
        && !later.is_empty()
        && let Ok([first, second]) = spans.get_disjoint_mut([earlier.start, later.start])
    {
        let floors = [first.floor(), second.floor()].map(i32::from);
        let ceiling = i32::from(first.region.min(second.region));
        if (floors[0] - floors[1]).abs() <= rules.climb
            && ceiling - floors[0].max(floors[1]) >= rules.height
        {
            join(first, second, later.start - earlier.start);
            (earlier.start, later.start) = (earlier.start + 1, later.start + 1);
        } else if first.region < second.region {
            earlier.start += 1;
        } else {
            later.start += 1;
        }
    }
}
