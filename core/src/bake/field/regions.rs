//! The last part of the `Regions` stage. Basins come in; regions go out, numbered from zero.
//!
//! Small basins merge, across their widest borders first, but never with a basin that they overlap.
//! They first merge only with each other, so that a large basin can't swallow a whole maze. An
//! island that is too small is dropped, unless it may continue in the next tile.

use super::{
    inner_spans::InnerSpans,
    watershed::{Basin, WatershedBasins, union},
};
use crate::{
    bake::{
        context::BakeContext,
        raster::{CompactHeightfield, OpenSpan, column_containing, region},
    },
    memory::{ArenaMark, SplitBorrow},
};

#[derive(Clone, Debug)]
enum RegionPhase {
    /// Merging pairs of basins that are both small.
    MergeSmall { next: usize },
    /// Merging pairs of which either is small.
    MergeRest { next: usize },
    /// Numbering the merged regions, and dropping small islands.
    Number { next: usize },
    /// Replacing each span's basin with its region.
    Relabel(InnerSpans),
}

#[derive(Clone, Debug)]
pub(crate) struct MergeRegionsStage {
    watershed: WatershedBasins,
    phase: RegionPhase,
    region_count: u16,
}

impl MergeRegionsStage {
    pub(crate) fn new(watershed: WatershedBasins) -> Self {
        Self { watershed, phase: RegionPhase::MergeSmall { next: 0 }, region_count: 0 }
    }

    /// Does one batch. Once finished, returns the field and its number of regions.
    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Option<(CompactHeightfield, usize)> {
        let WatershedBasins { field, basins, boundary_spans, mark_before_basins } = self.watershed;
        let (columns, spans, basins, boundary_spans) =
            (field.columns, field.spans, basins, boundary_spans).split(context.bytes);
        let max_small_cells = context.config.merge_region_cells;
        while context.meter.has_room() {
            match &mut self.phase {
                RegionPhase::MergeSmall { next } if *next == boundary_spans.len() => {
                    self.phase = RegionPhase::MergeRest { next: 0 }
                }
                RegionPhase::MergeRest { next } if *next == boundary_spans.len() => {
                    self.phase = RegionPhase::Number { next: 0 }
                }
                RegionPhase::Number { next } if *next == basins.len() => {
                    self.phase = RegionPhase::Relabel(InnerSpans::default());
                }
                RegionPhase::MergeSmall { next } => {
                    merge_around(spans, basins, boundary_spans[*next] as usize, |cells| {
                        cells[0].max(cells[1]) <= max_small_cells
                    });
                    *next += 1;
                }
                RegionPhase::MergeRest { next } => {
                    merge_around(spans, basins, boundary_spans[*next] as usize, |cells| {
                        cells[0].min(cells[1]) <= max_small_cells
                    });
                    *next += 1;
                }
                RegionPhase::Number { next } => {
                    let root = find_root(basins, *next, region_parent);
                    let island = find_root(basins, *next, island_parent);
                    // A lone cell has no gate, and so no outline.
                    if basins[island].island_cells < context.config.min_region_cells.max(2) {
                        basins[root].label = region::SMALL_ISLAND;
                    } else if basins[root].label == region::PENDING {
                        basins[root].label = self.region_count;
                        self.region_count += 1;
                    }
                    basins[*next].label = basins[root].label;
                    *next += 1;
                }
                RegionPhase::Relabel(cursor) => {
                    let Some(run) = cursor.next_run(&context.window, columns, &mut context.meter)
                    else {
                        debug_assert!(regions_are_valid(spans, self.region_count));
                        context.arena.rewind(mark_before_basins);
                        context.arena.rewind_back(ArenaMark::default());
                        return Some((field, self.region_count.into()));
                    };
                    for span in &mut spans[run] {
                        span.region = basins
                            .get(usize::from(span.region))
                            .map_or(span.region, |basin| basin.label);
                        span.distance &= !OpenSpan::TRACED.into_iter().sum::<u8>();
                    }
                }
            }
            context.meter.charge(4);
        }
        None
    }
}

fn region_parent(basin: &mut Basin) -> &mut u16 {
    &mut basin.region_parent
}

fn island_parent(basin: &mut Basin) -> &mut u16 {
    &mut basin.island_parent
}

/// The root of a basin's set, by union-find with path halving.
#[inline(always)]
fn find_root(
    basins: &mut [Basin],
    mut index: usize,
    parent_of: fn(&mut Basin) -> &mut u16,
) -> usize {
    loop {
        let parent = usize::from(*parent_of(&mut basins[index]));
        if parent == index {
            return index;
        }
        let grandparent = *parent_of(&mut basins[parent]);
        *parent_of(&mut basins[index]) = grandparent;
        index = grandparent.into();
    }
}

/// Unites a span's island with its neighbours' islands. Unites their regions too, where `may_merge`
/// accepts the two sizes in cells.
#[inline]
fn merge_around(
    spans: &[OpenSpan],
    basins: &mut [Basin],
    index: usize,
    may_merge: impl Fn([u32; 2]) -> bool,
) {
    let span = &spans[index];
    for neighbor in span.neighbors(index).map(|neighbor| &spans[neighbor]) {
        if neighbor.region >= region::PENDING || neighbor.region == span.region {
            continue;
        }
        let pair = [span.region, neighbor.region].map(usize::from);
        if let Some((id, first, second)) =
            distinct_roots(basins, pair, island_parent, |basin| basin.island_basins.into())
        {
            first.island_basins += second.island_basins;
            first.island_cells = first.island_cells.saturating_add(second.island_cells);
            second.island_parent = id;
        }
        if let Some((id, first, second)) =
            distinct_roots(basins, pair, region_parent, |basin| basin.cells)
            && neighbor.area_class == span.area_class
            && may_merge([first.cells, second.cells])
            && (first.overlap_bits[0] & second.overlaps[0])
                | (first.overlap_bits[1] & second.overlaps[1])
                == 0
        {
            first.cells += second.cells;
            first.overlap_bits = union(first.overlap_bits, second.overlap_bits);
            first.overlaps = union(first.overlaps, second.overlaps);
            second.region_parent = id;
        }
    }
}

/// If two basins are in different sets, the larger root's index and both roots, the larger first.
/// Union by size keeps every path to a root short.
#[inline(always)]
fn distinct_roots(
    basins: &mut [Basin],
    pair: [usize; 2],
    parent_of: fn(&mut Basin) -> &mut u16,
    size: fn(&Basin) -> u32,
) -> Option<(u16, &mut Basin, &mut Basin)> {
    let mut indices =
        [find_root(basins, pair[0], parent_of), find_root(basins, pair[1], parent_of)];
    if size(&basins[indices[0]]) < size(&basins[indices[1]]) {
        indices.reverse();
    }
    let [larger, smaller] = basins.get_disjoint_mut(indices).ok()?;
    Some((indices[0] as u16, larger, smaller))
}

/// Whether every region is below `region_count`, keeps to one area class, and has at most one span
/// in a column. For assertions.
fn regions_are_valid(spans: &[OpenSpan], region_count: u16) -> bool {
    let mut in_regions =
        spans.iter().enumerate().filter(|(_, span)| span.region <= region::PENDING);
    in_regions.all(|(index, span)| {
        let shares_region = |other: usize| spans[other].region == span.region;
        let changes_class =
            |other: usize| shares_region(other) && spans[other].area_class != span.area_class;
        span.region < region_count
            && !span.neighbors(index).into_iter().any(changes_class)
            && !(column_containing(spans, index).start..index).any(shares_region)
    })
}
