//! Link. Open spans come in; each leaves knowing the neighbours that it can step to.
//!
//! A link is made once, for both its ends, so links are symmetric whatever the settings.

use super::{
    field::{Field, Span, column},
    rules::Rules,
    workshop::{Meter, Workshop},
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
        let width = shop.frame.width;
        let excess = self.excess;
        let mut next = self.column;
        let mut meter = Meter::default();
        while next < end && meter.has_room() {
            let here = column(columns, next);
            next += 1;
            meter.charge(1);
            if here.is_empty() {
                continue;
            }
            let (before, rest) = spans.split_at_mut(here.start);
            let own = &mut rest[..here.len()];
            let mut stacked = 0;
            for span in &mut *own {
                span.level = (span.level - excess) | stacked;
                span.region -= if span.region == u16::MAX { 0 } else { excess };
                stacked = Span::STACKED;
            }
            let west = columns[next - 2] as usize;
            let south = column(columns, next - 1 - width);
            meter.charge(own.len() + (here.start - west + south.len()) / 4);
            pair(
                [&mut before[west..], own],
                here.start - west,
                shop.rules,
                |west, east, offset| {
                    (west.east, east.west) = (offset as u8, offset as u8);
                },
            );
            pair(
                [&mut before[south.clone()], own],
                here.start - south.start,
                shop.rules,
                |south, north, offset| {
                    (south.north, north.south) = (offset as u16, offset as u16);
                },
            );
        }
        shop.meter.charge(meter.work);
        self.column = next;
        (next == end).then_some(self.field)
    }
}

/// Climbs two columns side by side, and joins the spans that an agent can step between. Their first
/// spans are so far `apart`.
#[inline(always)]
fn pair(
    [earlier, later]: [&mut [Span]; 2],
    apart: usize,
    rules: &Rules,
    join: impl Fn(&mut Span, &mut Span, usize),
) {
    let mut storeys = [0, 0];
    while let (Some(first), Some(second)) = (earlier.get_mut(storeys[0]), later.get_mut(storeys[1]))
    {
        let floors = [first.floor(), second.floor()].map(i32::from);
        let ceiling = i32::from(first.region.min(second.region));
        if (floors[0] - floors[1]).abs() <= rules.climb
            && ceiling - floors[0].max(floors[1]) >= rules.height
        {
            join(first, second, apart + storeys[1] - storeys[0]);
            storeys = [storeys[0] + 1, storeys[1] + 1];
        } else if first.region < second.region {
            storeys[0] += 1;
        } else {
            storeys[1] += 1;
        }
    }
}
