//! The first part of the `Regions` stage: watershed partitioning. Spans with distances come in;
//! basins of the distance field go out.
//!
//! Spans are sorted by distance with a counting sort, and visited from the farthest from an edge to
//! the nearest. Each joins the basin of its farthest neighbour that has one, or else starts a
//! basin. So basins grow from the middles of rooms and meet in doorways. No basin takes two spans
//! of one column, so no basin overlaps itself in 2D.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::inner_spans::InnerSpans;
use crate::{
    bake::{
        context::BakeContext,
        raster::{CompactHeightfield, OpenSpan, column_containing, region},
    },
    error::{Limit, Result},
    memory::{ArenaMark, Extent, SliceVec, SplitBorrow},
};

/// A catchment basin, and its node in two union-find forests: one of regions, and one of islands.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Basin {
    pub(super) cells: u32,
    /// The number of cells in the basin's island, or `u32::MAX` if the island reaches the tile's
    /// border.
    pub(super) island_cells: u32,
    /// The basin's parents in the forests of regions and of islands. At first both are the basin
    /// itself.
    pub(super) region_parent: u16,
    pub(super) island_parent: u16,
    /// The number of basins in the island.
    pub(super) island_basins: u16,
    /// The final number of the basin's region, once basins have merged.
    pub(super) label: u16,
    /// A basin that lies over or under another gets one of 64 bits. `overlap_bits` has the bits of
    /// the region's own basins, and `overlaps` the bits of all basins that they overlap. Two basins
    /// may share a bit, which can only forbid a merge that was safe.
    pub(super) overlap_bits: [u32; 2],
    pub(super) overlaps: [u32; 2],
}

/// The watershed's output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WatershedBasins {
    pub(crate) field: CompactHeightfield,
    pub(super) basins: Extent<Basin>,
    /// The spans that border another basin, the farthest from an edge first.
    pub(crate) boundary_spans: Extent<u32>,
    pub(crate) mark_before_basins: ArenaMark,
}

#[derive(Clone, Debug)]
enum WatershedPhase {
    Count(InnerSpans),
    Sort(InnerSpans),
    Flood { next: usize },
}

#[derive(Clone, Debug)]
pub(crate) struct WatershedStage {
    output: WatershedBasins,
    phase: WatershedPhase,
    /// For each flood level, its number of spans, and then its next position in `order`.
    levels: Extent<u32>,
    /// The spans' indices, sorted by flood level. The boundary spans overwrite the part that has
    /// been flooded.
    order: Extent<u32>,
    next_bit: u32,
}

/// A span's flood level: its distance in whole cells, inverted so that the farthest comes first.
#[inline(always)]
fn flood_level(span: &OpenSpan) -> usize {
    usize::from(!span.distance >> 1)
}

impl WatershedStage {
    pub(crate) fn new(field: CompactHeightfield, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(field.area_tags.end()));
        let levels = context.arena.take_back(128)?;
        levels.slice_mut(context.bytes).fill(0);
        let mark_before_basins = context.arena.mark();
        let output = WatershedBasins {
            field,
            basins: context.arena.take(0)?,
            boundary_spans: Extent::default(),
            mark_before_basins,
        };
        Ok(Self {
            output,
            phase: WatershedPhase::Count(InnerSpans::default()),
            levels,
            order: Extent::default(),
            next_bit: 0,
        })
    }

    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<WatershedBasins>> {
        let CompactHeightfield { columns, spans, .. } = self.output.field;
        let slots = context.arena.with_free_space(self.output.basins);
        let (columns, spans, levels, order, slots) =
            (columns, spans, self.levels, self.order, slots).split(context.bytes);
        match &mut self.phase {
            WatershedPhase::Count(cursor) => {
                while context.meter.has_room() {
                    let Some(run) = cursor.next_run(&context.window, columns, &mut context.meter)
                    else {
                        let total = levels
                            .iter_mut()
                            .fold(0, |start, level| start + core::mem::replace(level, start));
                        self.order = context.arena.take_back(total as usize)?;
                        self.phase = WatershedPhase::Sort(InnerSpans::default());
                        break;
                    };
                    for span in spans[run].iter_mut().filter(|span| span.region == region::OUTSIDE)
                    {
                        span.region = region::PENDING;
                        levels[flood_level(span)] += 1;
                    }
                }
            }
            WatershedPhase::Sort(cursor) => {
                while context.meter.has_room() {
                    let Some(run) = cursor.next_run(&context.window, columns, &mut context.meter)
                    else {
                        self.phase = WatershedPhase::Flood { next: 0 };
                        break;
                    };
                    for (index, span) in run
                        .clone()
                        .zip(&spans[run])
                        .filter(|(_, span)| span.region == region::PENDING)
                    {
                        let position = &mut levels[flood_level(span)];
                        order[*position as usize] = index as u32;
                        *position += 1;
                    }
                }
            }
            WatershedPhase::Flood { next } => {
                let basins = context.arena.slice_vec(self.output.basins, slots);
                let mut flooder = BasinFlooder { spans, basins, next_bit: self.next_bit, work: 0 };
                let mut boundary_spans = self.output.boundary_spans.len();
                while *next < order.len() && context.meter.has_room() {
                    let index = order[*next];
                    order[boundary_spans] = index;
                    boundary_spans += usize::from(flooder.assign(index as usize)?);
                    context.meter.charge(2 + core::mem::take(&mut flooder.work));
                    *next += 1;
                }
                self.next_bit = flooder.next_bit;
                self.output.boundary_spans = self.order.with_len(boundary_spans);
                context.arena.resize(&mut self.output.basins, flooder.basins.len())?;
                debug_assert!(
                    *next < order.len()
                        || flooder.spans.iter().all(|span| span.region != region::PENDING),
                    "a span inside the tile has no basin"
                );
                return Ok((*next == order.len()).then_some(self.output));
            }
        }
        Ok(None)
    }
}

struct BasinFlooder<'a> {
    spans: &'a mut [OpenSpan],
    basins: SliceVec<'a, Basin>,
    next_bit: u32,
    work: usize,
}

impl BasinFlooder<'_> {
    /// Gives a span its basin, and returns whether the span borders another basin.
    #[inline(always)]
    fn assign(&mut self, index: usize) -> Result<bool> {
        let span = self.spans[index];
        debug_assert_eq!(span.region, region::PENDING, "each span is flooded once");
        let neighbors = span.neighbors(index).map(|neighbor| &self.spans[neighbor]);
        let regions = neighbors.map(|neighbor| neighbor.region);
        // Each neighbour's basin, packed so that the greatest is the farthest from an edge. Zero
        // means that the span can't join that neighbour.
        let candidates = neighbors.map(|neighbor| {
            let can_join =
                (neighbor.region < region::PENDING) & (neighbor.area_class == span.area_class);
            if can_join {
                1 << 24 | u32::from(neighbor.distance) << 16 | u32::from(neighbor.region)
            } else {
                0
            }
        });
        let column = column_containing(self.spans, index);
        let basin = match (column.len() == 1, candidates.into_iter().fold(0, u32::max)) {
            (true, 0) => self.start_basin()?,
            (true, best) => best as u16,
            (false, _) => self.choose_in_stacked_column(column, candidates)?,
        };
        self.spans[index].region = basin;
        let entry = &mut self.basins[usize::from(basin)];
        entry.cells += 1;
        let on_border =
            regions.into_iter().fold(false, |any, region| any | (region == region::OUTSIDE));
        entry.island_cells =
            if on_border { u32::MAX } else { entry.island_cells.saturating_add(1) };
        Ok(regions
            .into_iter()
            .fold(false, |any, region| any | ((region < region::PENDING) & (region != basin))))
    }

    fn start_basin(&mut self) -> Result<u16> {
        let id = Limit::TileRegions.check(self.basins.len() + 1)? as u16 - 1;
        self.basins.push(Basin {
            region_parent: id,
            island_parent: id,
            island_basins: 1,
            label: region::PENDING,
            ..Basin::zeroed()
        })?;
        Ok(id)
    }

    /// Chooses the best candidate basin that has no other span in this column, or starts a basin.
    fn choose_in_stacked_column(
        &mut self,
        column: Range<usize>,
        candidates: [u32; 4],
    ) -> Result<u16> {
        self.work += column.len();
        let is_taken =
            |basin: u16| self.spans[column.clone()].iter().any(|span| span.region == basin);
        let best = candidates.into_iter().fold(0, |best, candidate| {
            if candidate > best && !is_taken(candidate as u16) { candidate } else { best }
        });
        let basin = if best == 0 { self.start_basin()? } else { best as u16 };
        for other in column {
            let other = self.spans[other].region;
            if other < region::PENDING {
                self.note_overlap(basin, other);
                self.note_overlap(other, basin);
            }
        }
        Ok(basin)
    }

    fn note_overlap(&mut self, basin: u16, other: u16) {
        let other = &mut self.basins[usize::from(other)];
        if other.overlap_bits == [0; 2] {
            other.overlap_bits = bytemuck::cast(1_u64 << self.next_bit);
            self.next_bit = (self.next_bit + 1) % 64;
        }
        let overlap_bits = other.overlap_bits;
        let overlaps = &mut self.basins[usize::from(basin)].overlaps;
        *overlaps = union(*overlaps, overlap_bits);
    }
}

pub(super) fn union(first: [u32; 2], second: [u32; 2]) -> [u32; 2] {
    [first[0] | second[0], first[1] | second[1]]
}
