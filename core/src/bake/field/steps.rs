//! The second part of the `Link` stage. Doubtful steps come in; each is measured on the triangles,
//! and becomes a connection or a ledge.

use super::{
    lintels::Ceilings,
    probes::{ProbeIndex, ProbeTable},
    riser::{Riser, RiserSampler},
    triangle_scan::TriangleScan,
};
use crate::{
    bake::{
        context::BakeContext,
        input::Source,
        raster::{CompactHeightfield, Removal, SpanGraphMut},
    },
    error::Result,
    memory::SplitBorrow,
};

/// The connected spans, and the steps between them that remain in doubt.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoubtfulSteps {
    pub(super) field: CompactHeightfield,
    pub(super) ceilings: Ceilings,
    pub(super) risers: ProbeTable<Riser>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box the chunk in")]
enum StepsPhase {
    Index,
    Sample(TriangleScan),
    Judge {
        next: usize,
    },
    /// As for a higher ledge, the cell that holds the edge is no floor. All risers are judged
    /// first, so that their order leaves no trace.
    RemoveLedges {
        next: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct MeasureStepsStage {
    steps: DoubtfulSteps,
    phase: StepsPhase,
}

impl MeasureStepsStage {
    pub(crate) fn new(steps: DoubtfulSteps) -> Self {
        let has_risers = steps.risers.probes.len() > 0;
        Self {
            steps,
            phase: if has_risers { StepsPhase::Index } else { StepsPhase::Judge { next: 0 } },
        }
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<(CompactHeightfield, Ceilings)>> {
        let DoubtfulSteps { field, ceilings, risers: table } = &mut self.steps;
        match &mut self.phase {
            StepsPhase::Index if table.is_indexed() => {
                let starts = table.rows.slice(context.bytes);
                // A riser looks into the row before its own, and just beyond.
                let first = starts.partition_point(|&start| start == 0).saturating_sub(2);
                let end = starts.partition_point(|&start| (start as usize) < table.probes.len());
                let scan = TriangleScan::new(field, first..end, table.grounds, context);
                self.phase = StepsPhase::Sample(scan);
            }
            StepsPhase::Index => table.index(context)?,
            StepsPhase::Sample(scan) => {
                let (rows, risers, blocks) =
                    (table.rows, table.probes, table.blocks).split(context.bytes);
                let mut sampler = RiserSampler::new(risers, context.config, field.scale);
                let pass = (context.config, &context.window, &mut context.meter);
                if scan.advance(source, pass, ProbeIndex { rows, blocks }, &mut sampler)? {
                    self.phase = StepsPhase::Judge { next: 0 };
                }
            }
            StepsPhase::Judge { next } if *next == table.probes.len() => {
                self.phase = StepsPhase::RemoveLedges { next: 0 };
            }
            StepsPhase::Judge { next } => {
                let (spans, far, risers) =
                    (field.spans, field.far, table.probes).split(context.bytes);
                let mut graph = SpanGraphMut { spans, far };
                while *next < risers.len() && context.meter.has_room() {
                    let riser = &mut risers[*next];
                    if riser.is_climbable(graph.spans, (context.config, &field.scale)) {
                        graph.connect([riser.lower as usize, riser.upper as usize], riser.side());
                    } else {
                        riser.is_ledge = 1;
                    }
                    context.meter.charge(12);
                    *next += 1;
                }
            }
            StepsPhase::RemoveLedges { next } if *next == table.probes.len() => {
                table.release(context)?;
                return Ok(Some((*field, *ceilings)));
            }
            StepsPhase::RemoveLedges { next } => {
                let (spans, far, risers) =
                    (field.spans, field.far, table.probes).split(context.bytes);
                let mut graph = SpanGraphMut { spans, far };
                let batch = context.meter.take_batch(next, risers.len());
                for riser in risers[batch].iter().filter(|riser| riser.is_ledge != 0) {
                    graph.disconnect(riser.upper as usize);
                    graph[riser.upper as usize].remove(Removal::Ledge);
                }
            }
        }
        Ok(None)
    }
}
