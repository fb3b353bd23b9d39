//! The last part of the `Regions` stage. Basins come in; regions go out, numbered from zero.
//!
//! Small basins merge, across their widest borders first, but never with a basin that they overlap.
//! They first merge only with each other, so that a large basin can't swallow a whole maze. An
//! island that is too small is dropped, unless it may continue in the next tile.

use super::{basin::Basin, inner_spans::InnerSpans, watershed::WatershedBasins};
use crate::{
    bake::{
        context::BakeContext,
        raster::{CompactHeightfield, OpenSpan, SpanGraph, column_containing, region},
    },
    memory::SplitBorrow,
};

#[derive(Clone, Debug)]
enum RegionPhase {
    /// Merging pairs of basins that are both small, and then pairs of which either is.
    Merge { next: usize, both_small: bool },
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
        Self { watershed, phase: RegionPhase::Merge { next: 0, both_small: true }, region_count: 0 }
    }

    /// Does one batch. Once finished, returns the field and its number of regions.
    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Option<(CompactHeightfield, usize)> {
        let WatershedBasins { field, basins, boundary_spans, marks } = self.watershed;
        let CompactHeightfield { columns, spans, far, classes, regions, .. } = field;
        let (words, spans, far, classes, regions, basins, boundary_spans) =
            (columns.words, spans, far, classes, regions, basins, boundary_spans)
                .split(context.bytes);
        let max_small_cells = context.config.merge_region_cells;
        while context.meter.has_room() {
            match &mut self.phase {
                RegionPhase::Merge { next, both_small } if *next == boundary_spans.len() => {
                    self.phase = match both_small {
                        true => RegionPhase::Merge { next: 0, both_small: false },
                        false => RegionPhase::Number { next: 0 },
                    }
                }
                RegionPhase::Number { next } if *next == basins.len() => {
                    self.phase = RegionPhase::Relabel(InnerSpans::default());
                }
                &mut RegionPhase::Merge { ref mut next, both_small } => {
                    let may_merge = |[first, second]: [u32; 2]| {
                        max_small_cells
                            >= if both_small { first.max(second) } else { first.min(second) }
                    };
                    let graph = SpanGraph { spans, far };
                    // A pair that has just been tried would only be refused again.
                    let mut last_pair = [region::PENDING; 2];
                    for position in context.meter.take_batch(next, boundary_spans.len()) {
                        let span = boundary_spans[boundary_spans.len() - 1 - position] as usize;
                        for neighbor in graph.neighbors(span) {
                            let pair = [regions[span], regions[neighbor]];
                            if pair[1] < region::PENDING && pair[0] != pair[1] && pair != last_pair
                            {
                                last_pair = pair;
                                let is_alike = classes.get(span) == classes.get(neighbor);
                                unite(basins, pair, |cells| is_alike && may_merge(cells));
                                context.meter.charge(2);
                            }
                        }
                    }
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
                    let Some(run) =
                        cursor.next_run(&context.window, columns.view(words), &mut context.meter)
                    else {
                        debug_assert!(regions_are_valid(&field, context.bytes, self.region_count));
                        context.arena.rewind(marks[0]);
                        context.arena.rewind_back(marks[1]);
                        return Some((field, self.region_count.into()));
                    };
                    for (span, region) in spans[run.clone()].iter_mut().zip(&mut regions[run]) {
                        *region =
                            basins.get(usize::from(*region)).map_or(*region, |basin| basin.label);
                        span.state &= !OpenSpan::TRACED.into_iter().sum::<u8>();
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

/// Unites two adjacent basins' islands. Unites their regions too, unless they overlap, if
/// `may_merge` accepts the two sizes in cells.
#[inline]
fn unite(basins: &mut [Basin], pair: [u16; 2], may_merge: impl Fn([u32; 2]) -> bool) {
    let pair = pair.map(usize::from);
    if let Some((id, first, second)) =
        distinct_roots(basins, pair, island_parent, |basin| basin.island_basins.into())
    {
        first.island_basins += second.island_basins;
        first.island_cells = first.island_cells.saturating_add(second.island_cells);
        second.island_parent = id;
    }
    if let Some((id, first, second)) =
        distinct_roots(basins, pair, region_parent, |basin| basin.cells)
        && may_merge([first.cells, second.cells])
        && first.overlap_bits & second.overlaps == 0
    {
        first.cells += second.cells;
        first.overlap_bits |= second.overlap_bits;
        first.overlaps |= second.overlaps;
        second.region_parent = id;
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
fn regions_are_valid(field: &CompactHeightfield, bytes: &[u8], region_count: u16) -> bool {
    let graph = field.graph(bytes);
    let regions = field.regions.slice(bytes);
    (0..regions.len()).filter(|&index| regions[index] <= region::PENDING).all(|index| {
        let shares_region = |other: usize| regions[other] == regions[index];
        let changes_class = |other: usize| {
            shares_region(other) && field.class_of(bytes, other) != field.class_of(bytes, index)
        };
        regions[index] < region_count
            && !graph.neighbors(index).into_iter().any(changes_class)
            && !(column_containing(graph.spans, index).start..index).any(shares_region)
    })
}
