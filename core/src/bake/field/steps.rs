//! The second part of the `Link` stage. Doubtful steps come in; each is measured on the triangles,
//! and becomes a connection or a ledge.

use super::{
    probes::{ProbeIndex, ProbeTable},
    riser::{Riser, RiserSampler},
    triangle_scan::TriangleScan,
};
use crate::{
    bake::{
        context::BakeContext,
        input::Source,
        raster::{CompactHeightfield, Removal, connect, disconnect},
    },
    error::Result,
    memory::SplitBorrow,
};

/// The connected spans, and the steps between them that remain in doubt.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoubtfulSteps {
    pub(super) field: CompactHeightfield,
    pub(super) risers: ProbeTable<Riser>,
}

#[derive(Clone, Debug)]
pub(crate) struct MeasureStepsStage {
    steps: DoubtfulSteps,
    scan: Option<TriangleScan>,
    /// The next riser to judge.
    next: usize,
}

impl MeasureStepsStage {
    pub(crate) fn new(steps: DoubtfulSteps, context: &BakeContext<'_>) -> Self {
        let total = steps.risers.probes.len() as u32;
        let scan = (total > 0).then(|| {
            let starts = steps.risers.rows.slice(context.bytes);
            // A riser in the first row that has any may look at the row before.
            let first = starts.partition_point(|&start| start == 0).saturating_sub(2);
            let end = starts.partition_point(|&start| start < total);
            TriangleScan::new(&steps.field, first..end, context)
        });
        Self { steps, scan, next: 0 }
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<CompactHeightfield>> {
        let DoubtfulSteps { field, risers: table } = self.steps;
        if !table.is_indexed() {
            return self.steps.risers.index(context).map(|()| None);
        }
        let (spans, rows, risers, blocks) =
            (field.spans, table.rows, table.probes, table.blocks).split(context.bytes);
        if let Some(scan) = &mut self.scan {
            let pass = (context.config, &context.window, &mut context.meter);
            let mut sampler = RiserSampler { risers, config: context.config, scale: field.scale };
            if scan.advance(source, pass, ProbeIndex { rows, blocks }, &mut sampler)? {
                self.scan = None;
            }
            return Ok(None);
        }
        while context.meter.has_room() {
            let Some(riser) = risers.get(self.next) else {
                table.release(context)?;
                return Ok(Some(field));
            };
            self.next += 1;
            context.meter.charge(32);
            let [lower, upper] = [riser.lower, riser.upper].map(|index| index as usize);
            if spans[lower].is_removed() || spans[upper].is_removed() {
                continue;
            }
            if riser.is_climbable(spans, (context.config, &field.scale)) {
                connect(spans, [lower, upper], riser.side());
            } else {
                // As for a higher ledge, the cell that holds the edge is no floor.
                disconnect(spans, upper);
                spans[upper].remove(Removal::Ledge);
            }
        }
        Ok(None)
    }
}
