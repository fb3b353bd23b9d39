//! The watershed's one step: a span joins the basin of its farthest neighbour that has one, or else
//! starts a basin. No basin takes two spans of one column, so no basin overlaps itself in 2D.

use super::basin::Basin;
use crate::{
    bake::raster::{SpanGraph, column_containing, region},
    error::{Limit, Result},
    memory::SliceVec,
};

/// How far the basins' overlap bits have been handed out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OverlapBits {
    pub(super) given: u32,
    /// How many basins have a span that shares its column, and no bit yet.
    waiting: u32,
}

pub(super) struct BasinFlooder<'a> {
    pub(super) regions: &'a mut [u16],
    /// Empty if all spans are of one class.
    pub(super) classes: &'a [u8],
    pub(super) basins: SliceVec<'a, Basin>,
    pub(super) bits: OverlapBits,
    /// No two floors of a column are nearer than this.
    pub(super) headroom: i32,
    /// The work done beyond a unit for each span.
    pub(super) work: usize,
}

impl BasinFlooder<'_> {
    /// Gives a span its basin, and returns whether the span borders another basin.
    #[inline(always)]
    pub(super) fn assign(&mut self, graph: SpanGraph<'_>, index: usize) -> Result<bool> {
        let regions = &self.regions[..graph.spans.len()];
        debug_assert_eq!(regions[index], region::PENDING, "each span is flooded once");
        let [west, north, east, south] = graph.neighbors(index);
        let around = [regions[west], regions[north], regions[east], regions[south]];

        // Nearly always, the neighbours that have a basin all have the same.
        let mut basin = around[0].min(around[1]).min(around[2].min(around[3]));
        let borders_other = |basin: u16| {
            let is_other = |region: u16| (region < region::PENDING) & (region != basin);
            is_other(around[0]) | is_other(around[1]) | is_other(around[2]) | is_other(around[3])
        };
        let mut is_boundary = borders_other(basin);
        if is_boundary
            || basin >= region::PENDING
            || !self.classes.is_empty()
            || (shares_column(graph, index)
                && !self.is_routine_overlap(basin, graph[index].floor()))
        {
            basin = self.choose(graph, index)?;
            is_boundary = borders_other(basin);
        }
        self.regions[index] = basin;
        let entry = &mut self.basins[usize::from(basin)];
        entry.cells += 1;
        let is_on_border = around.into_iter().fold(false, |any, it| any | (it == region::OUTSIDE));
        entry.island_cells =
            if is_on_border { u32::MAX } else { entry.island_cells.saturating_add(1) };
        Ok(is_boundary)
    }

    /// Whether a basin can take a span that shares its column, without a look at that column: it
    /// can't be there already, and no basin there needs a bit. That keeps the time for a span the
    /// same however many storeys there are.
    #[inline(always)]
    fn is_routine_overlap(&mut self, basin: u16, floor: u16) -> bool {
        let basin = &mut self.basins[usize::from(basin)];
        let [lowest, highest] = basin.stacked_floors;
        let floors = [lowest.min(floor), highest.max(floor)];
        let is_routine = self.bits.waiting == 0
            && basin.overlap_bits != 0
            && i32::from(floors[1] - floors[0]) < self.headroom;
        if is_routine {
            basin.stacked_floors = floors;
        }
        is_routine
    }

    /// Chooses the basin of the farthest neighbour that the span can join, or starts a basin.
    #[inline(never)]
    fn choose(&mut self, graph: SpanGraph<'_>, index: usize) -> Result<u16> {
        // Each neighbour's basin, packed so that the greatest is the farthest from an edge. Zero
        // means that the span can't join that neighbour.
        let candidate = |neighbor: usize| {
            let region = self.regions[neighbor];
            let can_join =
                region < region::PENDING && self.classes.get(neighbor) == self.classes.get(index);
            u32::from(can_join)
                * (1 << 24 | u32::from(graph[neighbor].state) << 16 | u32::from(region))
        };
        let [west, north, east, south] = graph.neighbors(index);
        let candidates = [candidate(west), candidate(north), candidate(east), candidate(south)];
        let mut best = candidates.into_iter().fold(0, u32::max);
        self.work += 2;
        if best != 0
            && shares_column(graph, index)
            && self.is_routine_overlap(best as u16, graph[index].floor())
        {
            return Ok(best as u16);
        }

        let column = column_containing(graph.spans, index);
        let regions = &self.regions[column.clone()];
        let is_taken =
            |candidate: u32| regions.iter().any(|&region| u32::from(region) == candidate & 0xffff);
        if column.len() > 1 && is_taken(best) {
            best = candidates.into_iter().filter(|&other| !is_taken(other)).fold(0, u32::max);
        }
        let basin = if best == 0 { self.start_basin()? } else { best as u16 };
        if column.len() > 1 {
            self.work += column.len() / 2;
            self.note_stacked_floor(basin, graph[index].floor());
            for other in column {
                if self.regions[other] < region::PENDING {
                    self.give_bit(self.regions[other]);
                    self.give_bit(basin);
                }
            }
        }
        Ok(basin)
    }

    fn start_basin(&mut self) -> Result<u16> {
        let id = Limit::TileRegions.check(self.basins.len() + 1)? as u16 - 1;
        self.basins.push(Basin::new(id))?;
        Ok(id)
    }

    #[inline]
    fn note_stacked_floor(&mut self, basin: u16, floor: u16) {
        let basin = &mut self.basins[usize::from(basin)];
        self.bits.waiting += u32::from(!basin.has_stacked_spans());
        let [lowest, highest] = basin.stacked_floors;
        basin.stacked_floors = [lowest.min(floor), highest.max(floor)];
    }

    #[inline]
    fn give_bit(&mut self, basin: u16) {
        let basin = &mut self.basins[usize::from(basin)];
        if basin.overlap_bits == 0 {
            basin.overlap_bits = 1 << (self.bits.given % u64::BITS);
            self.bits.given += 1;
            self.bits.waiting -= 1;
        }
    }
}

#[inline(always)]
fn shares_column(graph: SpanGraph<'_>, index: usize) -> bool {
    graph[index].is_stacked() | graph.spans.get(index + 1).is_some_and(|above| above.is_stacked())
}

/// Tells each basin in a column, given as its spans' regions, about the others.
#[inline]
pub(super) fn note_overlaps(column: &[u16], basins: &mut [Basin]) {
    let mut all_bits = 0;
    let mut shared_bits = 0;
    for basin in column.iter().filter_map(|&region| basins.get(usize::from(region))) {
        shared_bits |= all_bits & basin.overlap_bits;
        all_bits |= basin.overlap_bits;
    }
    for &region in column {
        if let Some(basin) = basins.get_mut(usize::from(region)) {
            basin.overlaps |= all_bits & !basin.overlap_bits | shared_bits;
        }
    }
}
