//! The `Distance` stage. Eroded spans come in; each leaves with its distance from an edge, from a
//! removed span or from another area class.
//!
//! Two sweeps spread a chamfer distance: 2 for a side, 3 for a diagonal.

use crate::bake::{
    context::BakeContext,
    raster::{CompactHeightfield, OpenSpan, region},
};

#[derive(Clone, Debug)]
pub(crate) struct DistanceStage {
    field: CompactHeightfield,
    /// How many spans each of the two sweeps has visited.
    forward: usize,
    backward: usize,
}

impl DistanceStage {
    pub(crate) fn new(field: CompactHeightfield) -> Self {
        Self { field, forward: 0, backward: 0 }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<CompactHeightfield> {
        let spans = self.field.spans.slice_mut(context.bytes);
        let len = spans.len();
        if self.forward < len {
            for index in context.meter.take_batch(&mut self.forward, len) {
                spans[index].distance = self.forward_distance(spans, index);
            }
            return None;
        }
        for index in
            context.meter.take_batch(&mut self.backward, len).map(|from_end| len - 1 - from_end)
        {
            let distance = backward_distance(spans, index);
            let span = &mut spans[index];
            span.distance = distance;
            span.region = match span.region {
                region::BLOCKED => region::BLOCKED,
                _ if span.is_removed() => region::REMOVED,
                _ => region::OUTSIDE,
            };
        }
        (self.backward == len).then_some(self.field)
    }

    #[inline(always)]
    fn forward_distance(&self, spans: &[OpenSpan], index: usize) -> u8 {
        let span = &spans[index];
        let neighbors @ [west, _, _, south] = span.neighbors(index);
        let differs = |&neighbor: &usize| spans[neighbor].area_class != span.area_class;
        if !span.is_enclosed()
            || span.is_removed()
            || (self.field.has_mixed_classes && neighbors.iter().any(differs))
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
