//! Regions, last part. Basins come in; regions go out, numbered from zero.
//!
//! Small basins merge, across their widest openings first, but never with one that they overlap.
//! They first merge only with each other, so that a large one can't swallow a whole maze. Islands
//! that are too small, and can't go on in the next tile, are dropped.

use super::{
    field::{Field, InnerSpans, Span, region},
    watershed::{Basin, Basins, union},
    workshop::Workshop,
};
use crate::memory::{Mark, Split};

#[derive(Clone, Debug)]
enum Phase {
    MergeSmall { next: usize },
    MergeRest { next: usize },
    Number { next: usize },
    Relabel(InnerSpans),
}

#[derive(Clone, Debug)]
pub(super) struct Regions {
    found: Basins,
    phase: Phase,
    count: u16,
}

impl Regions {
    pub(super) fn new(found: Basins) -> Self {
        Self { found, phase: Phase::MergeSmall { next: 0 }, count: 0 }
    }

    /// Once finished, returns the field and its number of regions.
    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Option<(Field, usize)> {
        let Basins { field, basins, contacts, without_basins } = self.found;
        let (columns, spans, basins, contacts) =
            (field.columns, field.spans, basins, contacts).split(shop.bytes);
        let small = shop.rules.merge_region;
        while shop.meter.has_room() {
            match &mut self.phase {
                Phase::MergeSmall { next } if *next == contacts.len() => {
                    self.phase = Phase::MergeRest { next: 0 }
                }
                Phase::MergeRest { next } if *next == contacts.len() => {
                    self.phase = Phase::Number { next: 0 }
                }
                Phase::Number { next } if *next == basins.len() => {
                    self.phase = Phase::Relabel(InnerSpans::default());
                }
                Phase::MergeSmall { next } => {
                    merge_around(spans, basins, contacts[*next] as usize, |cells| {
                        cells[0].max(cells[1]) <= small
                    });
                    *next += 1;
                }
                Phase::MergeRest { next } => {
                    merge_around(spans, basins, contacts[*next] as usize, |cells| {
                        cells[0].min(cells[1]) <= small
                    });
                    *next += 1;
                }
                Phase::Number { next } => {
                    let root = find(basins, *next, region_link);
                    let island = find(basins, *next, island_link);
                    if basins[island].island_cells < shop.rules.min_region {
                        basins[root].label = region::STRANDED;
                    } else if basins[root].label == region::PENDING {
                        basins[root].label = self.count;
                        self.count += 1;
                    }
                    basins[*next].label = basins[root].label;
                    *next += 1;
                }
                Phase::Relabel(cursor) => {
                    let Some(run) = cursor.next_run(&shop.frame, columns, &mut shop.meter) else {
                        shop.arena.rewind(without_basins);
                        shop.arena.rewind_back(Mark::default());
                        return Some((field, self.count.into()));
                    };
                    for span in &mut spans[run] {
                        span.region = basins
                            .get(usize::from(span.region))
                            .map_or(span.region, |basin| basin.label);
                        span.distance &= !Span::TRACED.into_iter().sum::<u8>();
                    }
                }
            }
            shop.meter.charge(4);
        }
        None
    }
}

fn region_link(basin: &mut Basin) -> &mut u16 {
    &mut basin.region
}

fn island_link(basin: &mut Basin) -> &mut u16 {
    &mut basin.island
}

/// The basin that stands for a set. The way to it is halved in passing.
#[inline(always)]
fn find(basins: &mut [Basin], mut index: usize, link: fn(&mut Basin) -> &mut u16) -> usize {
    loop {
        let parent = usize::from(*link(&mut basins[index]));
        if parent == index {
            return index;
        }
        let grandparent = *link(&mut basins[parent]);
        *link(&mut basins[index]) = grandparent;
        index = grandparent.into();
    }
}

/// Joins a span's island to its neighbours', and its region too if the sizes of both `may_merge`.
#[inline]
fn merge_around(
    spans: &[Span],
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
            roots(basins, pair, island_link, |basin| basin.island_basins.into())
        {
            first.island_basins += second.island_basins;
            first.island_cells = first.island_cells.saturating_add(second.island_cells);
            second.island = id;
        }
        if let Some((id, first, second)) = roots(basins, pair, region_link, |basin| basin.cells)
            && neighbor.kind == span.kind
            && may_merge([first.cells, second.cells])
            && (first.bits[0] & second.overlaps[0]) | (first.bits[1] & second.overlaps[1]) == 0
        {
            first.cells += second.cells;
            (first.bits, first.overlaps) =
                (union(first.bits, second.bits), union(first.overlaps, second.overlaps));
            second.region = id;
        }
    }
}

/// The roots of two basins' sets if they differ, the larger first, with its index. Keeping the
/// larger as the root keeps every way to a root short.
#[inline(always)]
fn roots(
    basins: &mut [Basin],
    pair: [usize; 2],
    link: fn(&mut Basin) -> &mut u16,
    size: fn(&Basin) -> u32,
) -> Option<(u16, &mut Basin, &mut Basin)> {
    let mut roots = [find(basins, pair[0], link), find(basins, pair[1], link)];
    if size(&basins[roots[0]]) < size(&basins[roots[1]]) {
        roots.reverse();
    }
    let [larger, smaller] = basins.get_disjoint_mut(roots).ok()?;
    Some((roots[0] as u16, larger, smaller))
}
