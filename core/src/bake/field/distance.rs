//! Erode and Distance. Linked spans come in; each leaves knowing how far it is
//! from an edge.
//!
//! Two sweeps spread a chamfer distance: 2 for a side, 3 for a diagonal. Eroding lowers every
//! remaining distance by the same amount, so the field that erodes also serves the watershed. Only
//! a tile with several kinds of ground is measured again, from the borders between them.

use super::{
    field::{Field, Mark, Span, region},
    workshop::Workshop,
};
use crate::{geometry::Area, memory::Split};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Measure from missing links, and drop what is within the agent's radius.
    Erode,
    /// Measure from other kinds too, and drop what volumes block.
    Separate,
}

#[derive(Clone, Debug)]
pub(super) struct Distance {
    field: Field,
    purpose: Purpose,
    forward: usize,
    backward: usize,
}

impl Distance {
    pub(super) fn new(field: Field, purpose: Purpose) -> Self {
        let done = if purpose == Purpose::Separate && !field.mixed { field.spans.len() } else { 0 };
        Self { field, purpose, forward: done, backward: done }
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Option<Field> {
        let (spans, marks) = (self.field.spans, self.field.marks).split(shop.bytes);
        let len = spans.len();
        if self.forward < len {
            for index in shop.meter.take(&mut self.forward, len) {
                spans[index].distance = self.measure_from_before(spans, index);
            }
            return None;
        }
        let too_near = if self.purpose == Purpose::Erode { 2 * shop.rules.radius } else { 0 };
        for index in shop.meter.take(&mut self.backward, len).map(|from_end| len - 1 - from_end) {
            let distance = measure_from_after(spans, index);
            let span = &mut spans[index];
            span.distance = distance;
            span.kind = if i32::from(distance) < too_near { Span::ERODED } else { span.kind };
            let blocked = self.purpose == Purpose::Separate
                && Mark::of_kind(marks, span.kind).area() == Area::BLOCKED;
            span.region = if blocked | (span.kind == Span::ERODED) {
                region::REMOVED
            } else {
                region::OUTSIDE
            };
        }
        (self.backward == len).then_some(self.field)
    }

    #[inline(always)]
    fn measure_from_before(&self, spans: &[Span], index: usize) -> u8 {
        let span = &spans[index];
        let neighbors @ [west, _, _, south] = span.neighbors(index);
        let differs = |&neighbor: &usize| spans[neighbor].kind != span.kind;
        if !span.is_enclosed()
            || (self.purpose == Purpose::Separate && neighbors.iter().any(differs))
        {
            return 0;
        }
        let diagonals =
            [west - usize::from(spans[west].south), south + usize::from(spans[south].east)];
        nearest(spans, [west, south], diagonals, u8::MAX)
    }
}

#[inline(always)]
fn measure_from_after(spans: &[Span], index: usize) -> u8 {
    let [_, north, east, _] = spans[index].neighbors(index);
    let diagonals = [east + usize::from(spans[east].north), north - usize::from(spans[north].west)];
    nearest(spans, [east, north], diagonals, spans[index].distance)
}

#[inline(always)]
fn nearest(spans: &[Span], sides: [usize; 2], diagonals: [usize; 2], so_far: u8) -> u8 {
    let least = |pair: [usize; 2]| u32::from(spans[pair[0]].distance.min(spans[pair[1]].distance));
    (least(diagonals) + 3).min(so_far.into()).min(least(sides) + 2) as u8
}
