//! The `Distance` stage. Eroded spans come in; each leaves with its distance from an edge, from a
//! removed span or from another area class.
//!
//! Two sweeps spread a chamfer distance: 2 for a side, 3 for a diagonal.

use core::ops::Range;

use crate::{
    bake::{
        context::BakeContext,
        raster::{CompactHeightfield, SpanGraph, SpanGraphMut, region},
    },
    memory::SplitBorrow,
    tile::Side,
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
        let CompactHeightfield { spans, far, classes, regions, .. } = self.field;
        let (spans, far, classes, regions) = (spans, far, classes, regions).split(context.bytes);
        let len = spans.len();
        let mut graph = SpanGraphMut { spans, far };
        if self.forward < len {
            let batch = context.meter.take_batch(&mut self.forward, len);
            let classes = if self.field.has_mixed_classes { &*classes } else { &[] };
            graph.specialized(
                #[inline(always)]
                |graph| sweep_forwards(graph, batch, classes, regions),
            );
            return None;
        }
        let from_end = context.meter.take_batch(&mut self.backward, len);
        graph.specialized(
            #[inline(always)]
            |graph| sweep_backwards(graph, len - from_end.end..len - from_end.start),
        );
        (self.backward == len).then_some(self.field)
    }
}

/// A distance overwrites what says that a span is removed, so this also notes that in `regions`.
#[inline(always)]
fn sweep_forwards(
    graph: &mut SpanGraphMut<'_>,
    spans: Range<usize>,
    classes: &[u8],
    regions: &mut [u16],
) {
    for index in spans {
        let view = graph.view();
        let differs = |neighbor: usize| classes[neighbor] != classes[index];
        graph[index].state = if view[index].is_removed() {
            regions[index] = regions[index].max(region::REMOVED);
            0
        } else if !view[index].is_enclosed()
            || (!classes.is_empty() && view.neighbors(index).into_iter().any(differs))
        {
            0
        } else {
            distance_from(view, index, [Side::West, Side::South, Side::East]).min(255) as u8
        };
    }
}

#[inline(always)]
fn sweep_backwards(graph: &mut SpanGraphMut<'_>, spans: Range<usize>) {
    for index in spans.rev() {
        // Nothing is nearer than a side.
        if graph[index].state > 2 {
            let distance =
                distance_from(graph.view(), index, [Side::East, Side::North, Side::West]);
            graph[index].state = distance.min(graph[index].state.into()) as u8;
        }
    }
}

/// The least distance by way of the four neighbours that a sweep has passed: the one `behind` in
/// the row, the one in the row `before`, and the diagonal ones.
#[inline(always)]
fn distance_from(graph: SpanGraph<'_>, index: usize, [behind, before, ahead]: [Side; 3]) -> u32 {
    let sides = [graph.toward(index, behind), graph.toward(index, before)];
    let diagonals = [graph.toward(sides[0], before), graph.toward(sides[1], ahead)];
    let least = |[a, b]: [usize; 2]| u32::from(graph[a].state).min(graph[b].state.into());
    (least(sides) + 2).min(least(diagonals) + 3)
}
