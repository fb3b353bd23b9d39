//! Regions, first part. Spans with distances come in; basins of the distance field go out.
//!
//! Spans are sorted by distance and visited from the farthest in. Each joins the basin of its
//! farthest neighbour that has one, or else starts its own. Basins so grow from the middles of
//! rooms and meet in doorways. No basin takes two spans of one column, so each lies flat in plan.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    field::{Field, InnerSpans, Span, column_around, region},
    workshop::Workshop,
};
use crate::{
    error::{Limit, Result},
    memory::{Extent, Mark, SliceVec, Split},
};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Basin {
    pub(super) cells: u32,
    /// The cells of its island, or all ones if that reaches the tile's border.
    pub(super) island_cells: u32,
    /// The basins that stand for its region and its island; at first, itself.
    pub(super) region: u16,
    pub(super) island: u16,
    /// The basins of its island.
    pub(super) island_basins: u16,
    /// The number of its region, once they have merged.
    pub(super) label: u16,
    /// A basin that lies over or under another gets one of 64 bits. `bits` are those of the
    /// region's basins, and `overlaps` those of all that they overlap. Two basins may share a bit,
    /// which can only forbid a merge that was safe.
    pub(super) bits: [u32; 2],
    pub(super) overlaps: [u32; 2],
}

/// What the watershed hands on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Basins {
    pub(super) field: Field,
    pub(super) basins: Extent<Basin>,
    /// Spans beside another basin, the farthest from an edge first.
    pub(super) contacts: Extent<u32>,
    pub(super) without_basins: Mark,
}

#[derive(Clone, Debug)]
enum Phase {
    Count(InnerSpans),
    Sort(InnerSpans),
    Flood { next: usize },
}

#[derive(Clone, Debug)]
pub(super) struct Watershed {
    found: Basins,
    phase: Phase,
    /// For each level, its number of spans, and then its next place in `order`.
    levels: Extent<u32>,
    /// The spans by level. Contacts overwrite the part that has been flooded.
    order: Extent<u32>,
    next_bit: u32,
}

/// Whole cells of distance, the farthest first.
#[inline(always)]
fn level(span: &Span) -> usize {
    usize::from(!span.distance >> 1)
}

impl Watershed {
    pub(super) fn new(field: Field, shop: &mut Workshop<'_>) -> Result<Self> {
        let levels = shop.arena.take_back(128)?;
        levels.of_mut(shop.bytes).fill(0);
        let without_basins = shop.arena.mark();
        let found = Basins {
            field,
            basins: shop.arena.take(0)?,
            contacts: Extent::default(),
            without_basins,
        };
        Ok(Self {
            found,
            phase: Phase::Count(InnerSpans::default()),
            levels,
            order: Extent::default(),
            next_bit: 0,
        })
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Result<Option<Basins>> {
        let Field { columns, spans, .. } = self.found.field;
        let room = shop.arena.stretch(self.found.basins);
        let (columns, spans, levels, order, room) =
            (columns, spans, self.levels, self.order, room).split(shop.bytes);
        match &mut self.phase {
            Phase::Count(cursor) => {
                while shop.meter.has_room() {
                    let Some(run) = cursor.next_run(&shop.frame, columns, &mut shop.meter) else {
                        let total = levels
                            .iter_mut()
                            .fold(0, |start, level| start + core::mem::replace(level, start));
                        self.order = shop.arena.take_back(total as usize)?;
                        self.phase = Phase::Sort(InnerSpans::default());
                        break;
                    };
                    for span in spans[run].iter_mut().filter(|span| span.region == region::OUTSIDE)
                    {
                        span.region = region::PENDING;
                        levels[level(span)] += 1;
                    }
                }
            }
            Phase::Sort(cursor) => {
                while shop.meter.has_room() {
                    let Some(run) = cursor.next_run(&shop.frame, columns, &mut shop.meter) else {
                        self.phase = Phase::Flood { next: 0 };
                        break;
                    };
                    for (index, span) in run
                        .clone()
                        .zip(&spans[run])
                        .filter(|(_, span)| span.region == region::PENDING)
                    {
                        let place = &mut levels[level(span)];
                        order[*place as usize] = index as u32;
                        *place += 1;
                    }
                }
            }
            Phase::Flood { next } => {
                let basins = shop.arena.vector(self.found.basins, room);
                let mut flood = Flood { spans, basins, next_bit: self.next_bit, work: 0 };
                let mut contacts = self.found.contacts.len();
                while *next < order.len() && shop.meter.has_room() {
                    let index = order[*next];
                    order[contacts] = index;
                    contacts += usize::from(flood.assign(index as usize)?);
                    shop.meter.charge(2 + core::mem::take(&mut flood.work));
                    *next += 1;
                }
                self.next_bit = flood.next_bit;
                self.found.contacts = self.order.with_len(contacts);
                shop.arena.resize(&mut self.found.basins, flood.basins.len())?;
                return Ok((*next == order.len()).then_some(self.found));
            }
        }
        Ok(None)
    }
}

struct Flood<'a> {
    spans: &'a mut [Span],
    basins: SliceVec<'a, Basin>,
    next_bit: u32,
    work: usize,
}

impl Flood<'_> {
    /// Gives a span its basin, and returns whether it is beside another.
    #[inline(always)]
    fn assign(&mut self, index: usize) -> Result<bool> {
        let span = self.spans[index];
        let neighbors = span.neighbors(index).map(|neighbor| &self.spans[neighbor]);
        let regions = neighbors.map(|neighbor| neighbor.region);
        // Packed so that the greatest is the farthest from an edge, and zero is no offer.
        let offers = neighbors.map(|neighbor| {
            let open = (neighbor.region < region::PENDING) & (neighbor.kind == span.kind);
            if open {
                1 << 24 | u32::from(neighbor.distance) << 16 | u32::from(neighbor.region)
            } else {
                0
            }
        });
        let column = column_around(self.spans, index);
        let basin = match (column.len() == 1, offers.into_iter().fold(0, u32::max)) {
            (true, 0) => self.start_basin()?,
            (true, best) => best as u16,
            (false, _) => self.choose_among_storeys(column, offers)?,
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
            region: id,
            island: id,
            island_basins: 1,
            label: region::PENDING,
            ..Basin::zeroed()
        })?;
        Ok(id)
    }

    /// Takes the best offer from a basin that has no other span in this column.
    fn choose_among_storeys(&mut self, column: Range<usize>, offers: [u32; 4]) -> Result<u16> {
        self.work += column.len();
        let is_taken =
            |basin: u16| self.spans[column.clone()].iter().any(|span| span.region == basin);
        let best = offers.into_iter().fold(0, |best, offer| {
            if offer > best && !is_taken(offer as u16) { offer } else { best }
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
        if other.bits == [0; 2] {
            other.bits = bytemuck::cast(1_u64 << self.next_bit);
            self.next_bit = (self.next_bit + 1) % 64;
        }
        let bits = other.bits;
        let overlaps = &mut self.basins[usize::from(basin)].overlaps;
        *overlaps = union(*overlaps, bits);
    }
}

pub(super) fn union(first: [u32; 2], second: [u32; 2]) -> [u32; 2] {
    [first[0] | second[0], first[1] | second[1]]
}
