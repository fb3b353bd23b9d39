//! Keeps only the gates that contours will read, and so makes room for the spans' regions.

use super::state::Erosion;
use crate::{
    bake::{
        context::BakeContext,
        raster::{CompactHeightfield, GateGroup, PackedGates, region},
    },
    error::Result,
    memory::{Extent, SplitBorrow},
};

#[derive(Clone, Debug)]
pub(super) struct GatePacker {
    groups: Extent<GateGroup>,
    groups_done: usize,
    kept: usize,
    regions_done: usize,
}

impl GatePacker {
    pub(super) fn new(erosion: &Erosion, context: &mut BakeContext<'_>) -> Result<Self> {
        let groups =
            context.arena.take_back(erosion.field.spans.len().div_ceil(GateGroup::SPANS))?;
        Ok(Self { groups, groups_done: 0, kept: 0, regions_done: 0 })
    }

    pub(super) fn advance(
        &mut self,
        erosion: &mut Erosion,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<CompactHeightfield>> {
        if self.groups_done < self.groups.len() {
            self.pack(erosion, context);
            return Ok(None);
        }
        let field = &mut erosion.field;
        if self.regions_done == 0 {
            context.arena.resize(&mut erosion.gates, self.kept)?;
            field.gates = PackedGates { groups: self.groups, gates: erosion.gates };
            field.regions = context.arena.take(field.spans.len())?;
        }
        let batch = self.regions_done..field.regions.len().min(self.regions_done + 16_384);
        context.meter.charge(1 + batch.len() / 64);
        self.regions_done = batch.end;
        field.regions.slice_mut(context.bytes)[batch].fill(region::OUTSIDE);
        Ok((self.regions_done == field.regions.len()).then_some(*field))
    }

    /// Moves one batch of gates down over those that aren't kept.
    fn pack(&mut self, erosion: &Erosion, context: &mut BakeContext<'_>) {
        let (spans, gates, groups) =
            (erosion.field.spans, erosion.gates, self.groups).split(context.bytes);
        let gated = erosion.first_gated..erosion.first_gated + gates.len();
        let mut kept = self.kept;
        while self.groups_done < groups.len() && context.meter.has_room() {
            let first_span = self.groups_done * GateGroup::SPANS;
            let mut group = GateGroup { first: kept as u32, members: 0 };
            for span in first_span.max(gated.start)..gated.end.min(first_span + GateGroup::SPANS) {
                let own = gates[span - gated.start].untested();
                if !own.are_wide_open() && !spans[span].is_removed() {
                    gates[kept] = own;
                    kept += 1;
                    group.members |= 1 << (span % GateGroup::SPANS);
                }
            }
            groups[self.groups_done] = group;
            self.groups_done += 1;
            context.meter.charge(8);
        }
        self.kept = kept;
    }
}
