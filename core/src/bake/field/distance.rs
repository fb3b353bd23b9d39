//! The `Erode` and `Distance` stages. Connected spans come in; each leaves with its distance from
//! an edge.
//!
//! Two sweeps spread a chamfer distance: 2 for a side, 3 for a diagonal. Eroding lowers every
//! remaining distance by the same amount, so the distance field that erodes also serves the
//! watershed. A tile is measured again, from the borders between area classes, only if it has
//! several classes or was eroded strictly.

use crate::{
    bake::{
        context::BakeContext,
        raster::{AreaTag, CompactHeightfield, OpenSpan, region},
    },
    geometry::Area,
    memory::SplitBorrow,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DistancePurpose {
    /// Measure from missing connections, and remove the spans within the agent's radius of one.
    Erode,
    /// Measure from borders between area classes too, and remove the spans that volumes block.
    Partition,
}

#[derive(Clone, Debug)]
pub(crate) struct DistanceStage {
    field: CompactHeightfield,
    purpose: DistancePurpose,
    /// How many spans each of the two sweeps has visited.
    forward: usize,
    backward: usize,
}

impl DistanceStage {
    pub(crate) fn new(field: CompactHeightfield, purpose: DistancePurpose) -> Self {
        let done = if purpose == DistancePurpose::Partition && !field.has_mixed_classes {
            field.spans.len()
        } else {
            0
        };
        Self { field, purpose, forward: done, backward: done }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<CompactHeightfield> {
        let (spans, area_tags) = (self.field.spans, self.field.area_tags).split(context.bytes);
        let len = spans.len();
        if self.forward < len {
            for index in context.meter.take_batch(&mut self.forward, len) {
                spans[index].distance = self.forward_distance(spans, index);
            }
            return None;
        }
        let min_distance = if self.purpose == DistancePurpose::Erode {
            2 * context.config.radius_cells
        } else {
            0
        };
        for index in
            context.meter.take_batch(&mut self.backward, len).map(|from_end| len - 1 - from_end)
        {
            let distance = backward_distance(spans, index);
            let span = &mut spans[index];
            span.distance = distance;
            span.area_class =
                if i32::from(distance) < min_distance { OpenSpan::ERODED } else { span.area_class };
            let is_blocked = self.purpose == DistancePurpose::Partition
                && AreaTag::of_class(area_tags, span.area_class).area() == Area::BLOCKED;
            span.region = if is_blocked | (span.area_class == OpenSpan::ERODED) {
                region::REMOVED
            } else {
                region::OUTSIDE
            };
        }
        debug_assert!(
            self.backward < len
                || spans
                    .iter()
                    .all(|span| matches!(span.region, region::REMOVED | region::OUTSIDE)),
            "the watershed needs every span removed or unassigned"
        );
        (self.backward == len).then_some(self.field)
    }

    #[inline(always)]
    fn forward_distance(&self, spans: &[OpenSpan], index: usize) -> u8 {
        let span = &spans[index];
        let neighbors @ [west, _, _, south] = span.neighbors(index);
        let differs = |&neighbor: &usize| spans[neighbor].area_class != span.area_class;
        if !span.is_enclosed()
            || (self.purpose == DistancePurpose::Partition && neighbors.iter().any(differs))
        {
            return 0;
        }
        let diagonals =
            [west - usize::from(spans[west].south), south + usize::from(spans[south].east)];
        chamfer_step(spans, [west, south], diagonals, u8::MAX)
    }
}

#[inline(always)]
fn backward_distance(spans: &[OpenSpan], index: usize) -> u8 {
    let [_, north, east, _] = spans[index].neighbors(index);
    let diagonals = [east + usize::from(spans[east].north), north - usize::from(spans[north].west)];
    chamfer_step(spans, [east, north], diagonals, spans[index].distance)
}

#[inline(always)]
fn chamfer_step(spans: &[OpenSpan], sides: [usize; 2], diagonals: [usize; 2], so_far: u8) -> u8 {
    let least = |pair: [usize; 2]| u32::from(spans[pair[0]].distance.min(spans[pair[1]].distance));
    (least(diagonals) + 3).min(so_far.into()).min(least(sides) + 2) as u8
}
