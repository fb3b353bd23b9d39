//! Filters a row of eight columns at once. `plain` says what each filter is for.

use bytemuck::Zeroable;
use wide::i16x8;

use super::span_filter::{RowOutput, SpanFilter};
use crate::{
    bake::raster::{
        heightfield::{BLOCK_WIDTH, BlockRow},
        open_span::{FilteredSpan, Footing},
        solid_span::{NOTHING, StoredRow},
        surface::{BLOCKED, WINDING_TO_SIGN, area_of, slope_of},
    },
    math::lanes::{COUNT_TO_EIGHT, LaneIndices, mask_of_eight},
};

/// Each floor is tested against every layer around it. With more layers than this, the plain
/// filter's one pass is quicker.
const MAX_LAYERS: usize = 16;

/// The open spans above one layer of solid spans.
pub(super) struct AcceptedLayer {
    /// A bit for each column that has one.
    columns: u32,
    /// How many open spans each column has below this one.
    ranks: i16x8,
    floors: i16x8,
    ceilings: i16x8,
    /// How far each floor is above its ground, and that ground's surface.
    depths: i16x8,
    surfaces: i16x8,
}

/// A block's open spans, in one row.
pub(super) struct AcceptedLayers {
    layers: heapless::Vec<AcceptedLayer, MAX_LAYERS>,
    counts: i16x8,
}

impl AcceptedLayers {
    pub(super) fn new() -> Self {
        Self { layers: heapless::Vec::new(), counts: i16x8::ZERO }
    }
}

/// The heights between which each of eight floors needs a solid span beside it.
#[derive(Clone, Copy)]
struct SupportRange {
    /// A support's top is above this.
    below: i16x8,
    /// A support's depth is above this, which is to say that it starts below the agent's head.
    head_depth: i16x8,
}

impl SupportRange {
    #[inline(always)]
    fn is_met_by(&self, row: &StoredRow) -> i16x8 {
        let row = row.load();
        row.top.simd_gt(self.below) & row.depth.simd_gt(self.head_depth)
    }

    /// A bit for each column of a block's row that has a support.
    #[inline(always)]
    fn supported(&self, rows: BlockRow<'_>) -> u32 {
        rows.fold(i16x8::ZERO, |found, row| found | self.is_met_by(row)).to_bitmask()
    }

    /// Gives each lane the range of the lane that is `STEPS` after it, going round.
    #[inline(always)]
    fn rotated<const STEPS: usize>(&self) -> Self {
        let rotated = |lanes: i16x8| {
            i16x8::from_array(core::array::from_fn(|lane| lanes.as_array()[(lane + STEPS) % 8]))
        };
        Self { below: rotated(self.below), head_depth: rotated(self.head_depth) }
    }
}

/// A row of eight columns, and the rows of eight to its west, east, south and north.
#[derive(Clone, Copy)]
pub(super) struct Neighborhood<'a> {
    /// What filtering the row costs.
    pub(super) work: usize,
    own: BlockRow<'a>,
    around: [BlockRow<'a>; 4],
}

impl Neighborhood<'_> {
    /// A bit for each column that has a support on all four sides.
    #[inline(always)]
    fn supported(&self, range: SupportRange) -> u32 {
        // Rather than shift every layer, shift the ranges. The lane that goes round is the one that
        // looks into the next block.
        let [to_west, to_east] = [range.rotated::<1>(), range.rotated::<7>()];
        let [within_west, within_east] = self.own.fold([i16x8::ZERO; 2], |[west, east], row| {
            [west | to_west.is_met_by(row), east | to_east.is_met_by(row)]
        });
        let [west, east, south, north] = self.around;
        (within_west.to_bitmask() << 1 | to_west.supported(west) >> 7)
            & (within_east.to_bitmask() >> 1 | (to_east.supported(east) & 1) << 7)
            & range.supported(south)
            & range.supported(north)
    }
}

/// A length in sixteen bits. A tile in which that makes a difference is too tall anyway.
#[inline(always)]
fn saturated(length: i32) -> i16x8 {
    i16x8::splat(length.min(i16::MAX as i32 - 1) as i16)
}

impl<'a> SpanFilter<'a> {
    /// The eight columns from `x` in row `z`, unless they have too many layers to filter at once.
    #[inline(always)]
    pub(super) fn shallow_block(&self, [x, z]: [usize; 2]) -> Option<Neighborhood<'a>> {
        let strip = &self.strip;
        let across = x / BLOCK_WIDTH;
        let own = strip.block(across, z);
        if own.len == 0 || self.is_on_rim(1, z) {
            let nothing = strip.row_of(Zeroable::zeroed(), z);
            let is_shallow = usize::from(own.len) <= MAX_LAYERS;
            return is_shallow.then_some(Neighborhood {
                work: 1,
                own: nothing,
                around: [nothing; 4],
            });
        }
        let [west, east] = [strip.block(across.wrapping_sub(1), z), strip.block(across + 1, z)];
        let [south, north] = [strip.block(across, z - 1), strip.block(across, z + 1)];
        let layers = usize::from(own.len);
        let layers_around = usize::from(west.len + east.len + south.len + north.len);
        (layers.max(layers_around / 4) <= MAX_LAYERS).then(|| Neighborhood {
            work: 4 + layers * (5 + layers_around / 8),
            own: strip.row_of(own, z),
            around: [
                strip.row_of(west, z),
                strip.row_of(east, z),
                strip.row_of(south, z - 1),
                strip.row_of(north, z + 1),
            ],
        })
    }

    /// Finds the open spans of the eight columns from `x`.
    #[inline(always)]
    pub(super) fn filter_block(
        &self,
        neighborhood: &Neighborhood<'_>,
        x: usize,
        accepted: &mut AcceptedLayers,
    ) {
        accepted.layers.clear();
        accepted.counts = i16x8::ZERO;
        let scale = &self.scale;
        let skirt = scale.cell_height();
        let xs = COUNT_TO_EIGHT + x as i16;
        let is_inner = xs.simd_gt(0) & xs.simd_lt(self.size[0] as i16 - 1);
        let mut winding_above = i16x8::ZERO;
        if self.has_closed_solids {
            let windings = neighborhood.own.map(|row| row.load().surface << WINDING_TO_SIGN);
            winding_above = windings.fold(i16x8::ZERO, |total, winding| total + winding);
        }
        let mut ground = i16x8::splat(NOTHING);
        let mut surfaces = i16x8::splat(BLOCKED);

        let mut rows = neighborhood.own;
        let mut next = rows.next();
        while let Some(row) = next {
            next = rows.next();
            let span = row.load();
            let above = next.unwrap_or(&StoredRow::EMPTY).load().bottom();
            winding_above -= span.surface << WINDING_TO_SIGN;
            let has_floor = span.floor.simd_gt(NOTHING);
            ground = has_floor.select(span.floor, ground);
            surfaces = has_floor.select(span.surface, surfaces);

            let depths = span.top.saturating_sub(ground);
            let is_walkable =
                surfaces.simd_lt(BLOCKED) & !depths.simd_gt(saturated(scale.climb.max(1)));
            // There is no gap above a span that is only part of a solid.
            let least_gap = saturated((scale.headroom - skirt - 1).max(0));
            let is_roomy =
                above.saturating_sub(span.top).simd_gt(least_gap) | above.simd_eq(i16::MAX);
            let is_outside_solids = !winding_above.simd_gt(0);
            let candidates =
                span.top.simd_gt(NOTHING) & is_inner & is_walkable & is_outside_solids & is_roomy;
            if candidates.none() {
                continue;
            }

            let columns = candidates.to_bitmask()
                & neighborhood.supported(SupportRange {
                    below: span.top.saturating_sub(saturated(scale.max_step() + 1)),
                    head_depth: !span.top.saturating_add(saturated(scale.headroom - skirt)),
                });
            _ = accepted.layers.push(AcceptedLayer {
                columns,
                ranks: accepted.counts,
                floors: span.top,
                ceilings: above.saturating_add(saturated(skirt)),
                depths,
                surfaces,
            });
            accepted.counts -= mask_of_eight(columns);
        }
    }

    /// Appends the open spans of the eight columns from `x` if they fit, and returns the length
    /// that the row then has.
    #[inline(always)]
    pub(super) fn write_block(
        &self,
        accepted: &AcceptedLayers,
        x: usize,
        output: &mut RowOutput<'_>,
    ) -> usize {
        let ends = running_totals(accepted.counts);
        let len = output.len + ends.as_array()[7] as usize;
        let Some(spans) = output.spans.get_mut(output.len..len) else { return len };
        let row_ends = (ends + output.len as i16).cast_unsigned();
        output.ends[x..x + BLOCK_WIDTH].copy_from_slice(row_ends.as_array());
        for layer in &accepted.layers {
            let places = ends - accepted.counts + layer.ranks;
            for lane in LaneIndices(layer.columns) {
                let own = |lanes: &i16x8| lanes.as_array()[lane];
                let surface = own(&layer.surfaces);
                spans[own(&places) as usize] = FilteredSpan {
                    floor: own(&layer.floors),
                    ceiling: own(&layer.ceilings),
                    area: area_of(surface),
                    footing: Footing::new(
                        own(&layer.depths).into(),
                        slope_of(surface),
                        &self.scale,
                    ),
                };
            }
        }
        len
    }
}

/// The sum of each lane and those before it.
#[inline(always)]
fn running_totals(counts: i16x8) -> i16x8 {
    let shifted = |lanes: i16x8, steps: usize| {
        let before = |lane: usize| lane.checked_sub(steps).map_or(0, |lane| lanes.as_array()[lane]);
        i16x8::from_array(core::array::from_fn(before))
    };
    let pairs = counts + shifted(counts, 1);
    let fours = pairs + shifted(pairs, 2);
    fours + shifted(fours, 4)
}
