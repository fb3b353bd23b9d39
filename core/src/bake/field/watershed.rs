//! The first part of the `Regions` stage: watershed partitioning. Spans with distances come in;
//! basins of the distance field go out.
//!
//! Spans are sorted by distance with a counting sort, and flooded from the farthest from an edge to
//! the nearest. So basins grow from the middles of rooms and meet in doorways. A crowded tile has
//! no room for the whole order, and sorts it a window at a time.

use super::{
    basin::Basin,
    flood::{BasinFlooder, OverlapBits, note_overlaps},
    inner_spans::InnerSpans,
};
use crate::{
    bake::{
        context::BakeContext,
        raster::{CompactHeightfield, OpenSpan, SpanGraphMut, region},
    },
    error::{Error, Result},
    memory::{ArenaMark, Extent, SplitBorrow},
};

/// The watershed's output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WatershedBasins {
    pub(super) field: CompactHeightfield,
    pub(super) basins: Extent<Basin>,
    /// The spans that border another basin, the nearest to an edge first.
    pub(super) boundary_spans: Extent<u32>,
    /// The ends of the scratch before the watershed.
    pub(super) marks: [ArenaMark; 2],
}

#[derive(Clone, Debug)]
enum WatershedPhase {
    Count(InnerSpans),
    Sort(InnerSpans),
    Flood { next: usize },
    NoteOverlaps { x: usize, z: usize },
}

/// One for each distance in whole cells.
const LEVELS: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct WatershedStage {
    output: WatershedBasins,
    phase: WatershedPhase,
    /// For each flood level, its number of spans. While sorting, it is the level's next position in
    /// the order.
    levels: Extent<[u32; LEVELS]>,
    /// The spans' indices by flood level, from the position `flooded` on.
    window: Extent<u32>,
    flooded: usize,
    total: usize,
    bits: OverlapBits,
}

/// A span's flood level: its distance in whole cells, inverted so that the farthest comes first.
#[inline(always)]
fn flood_level(span: &OpenSpan) -> usize {
    usize::from(!span.state >> 1)
}

impl WatershedStage {
    pub(crate) fn new(field: CompactHeightfield, context: &mut BakeContext<'_>) -> Result<Self> {
        let marks = [context.arena.mark(), context.arena.mark_back()];
        let levels = context.arena.take_back(1)?;
        levels.slice_mut(context.bytes).fill([0; LEVELS]);
        let basins = context.arena.take(0)?;
        Ok(Self {
            output: WatershedBasins { field, basins, boundary_spans: Extent::default(), marks },
            phase: WatershedPhase::Count(InnerSpans::default()),
            levels,
            window: Extent::default(),
            flooded: 0,
            total: 0,
            bits: OverlapBits::default(),
        })
    }

    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<WatershedBasins>> {
        match self.phase {
            WatershedPhase::Count(cursor) => self.count(cursor, context)?,
            WatershedPhase::Sort(cursor) => self.sort(cursor, context),
            WatershedPhase::Flood { next } => self.flood(next, context)?,
            WatershedPhase::NoteOverlaps { z, .. }
                if self.bits.given == 0 || z == context.window.inner(1, 0).end =>
            {
                debug_assert!(
                    !self.output.field.regions.slice(context.bytes).contains(&region::PENDING)
                );
                return Ok(Some(self.output));
            }
            WatershedPhase::NoteOverlaps { x, z } => self.note_overlaps([x, z], context),
        }
        Ok(None)
    }

    fn count(&mut self, mut cursor: InnerSpans, context: &mut BakeContext<'_>) -> Result<()> {
        let CompactHeightfield { columns, spans, regions, .. } = self.output.field;
        let (words, spans, regions, levels) =
            (columns.words, spans, regions, self.levels).split(context.bytes);
        let levels = &mut levels[0];
        while context.meter.has_room() {
            let Some(run) =
                cursor.next_run(&context.window, columns.view(words), &mut context.meter)
            else {
                self.total = counts_to_starts(levels);
                // The rest is for the basins and the boundary spans.
                let room = context.spare_bytes() / 4 / size_of::<u32>();
                self.window = context.arena.take_back(self.total.min(room.max(256)))?;
                self.phase = WatershedPhase::Sort(InnerSpans::default());
                return Ok(());
            };
            for (span, region) in spans[run.clone()].iter().zip(&mut regions[run]) {
                if *region == region::OUTSIDE {
                    *region = region::PENDING;
                    levels[flood_level(span)] += 1;
                }
            }
        }
        self.phase = WatershedPhase::Count(cursor);
        Ok(())
    }

    fn sort(&mut self, mut cursor: InnerSpans, context: &mut BakeContext<'_>) {
        let CompactHeightfield { columns, spans, regions, .. } = self.output.field;
        let (words, spans, regions, levels, window) =
            (columns.words, spans, regions, self.levels, self.window).split(context.bytes);
        let levels = &mut levels[0];
        while context.meter.has_room() {
            let Some(run) =
                cursor.next_run(&context.window, columns.view(words), &mut context.meter)
            else {
                // Each level's position is now the next one's start.
                levels.copy_within(..LEVELS - 1, 1);
                levels[0] = 0;
                self.window = self.window.with_len(window.len().min(self.total - self.flooded));
                self.phase = WatershedPhase::Flood { next: 0 };
                return;
            };
            for (index, (span, &region)) in
                run.clone().zip(spans[run.clone()].iter().zip(&regions[run]))
            {
                if region <= region::PENDING {
                    let position = &mut levels[flood_level(span)];
                    if let Some(slot) =
                        window.get_mut((*position as usize).wrapping_sub(self.flooded))
                    {
                        *slot = index as u32;
                    }
                    *position += 1;
                }
            }
        }
        self.phase = WatershedPhase::Sort(cursor);
    }

    fn flood(&mut self, first: usize, context: &mut BakeContext<'_>) -> Result<()> {
        let WatershedBasins { field, basins, .. } = self.output;
        let slots = context.arena.with_free_space(basins);
        let (spans, far, classes, regions, window, slots) =
            (field.spans, field.far, field.classes, field.regions, self.window, slots)
                .split(context.bytes);
        let mut flooder = BasinFlooder {
            regions,
            classes: if field.has_mixed_classes { classes } else { &[] },
            basins: context.arena.slice_vec(basins, slots),
            bits: self.bits,
            headroom: field.scale.headroom,
            work: 0,
        };
        // The boundary spans gather at the start of the window, over those that are flooded.
        let mut boundary_count = 0;
        let mut next = first;
        let end = window.len().min(first + 512);
        SpanGraphMut { spans, far }.specialized(
            #[inline(always)]
            |graph| {
                while next < end && flooder.work < 512 {
                    let index = window[next];
                    if flooder.assign(graph.view(), index as usize)? {
                        window[boundary_count] = index;
                        boundary_count += 1;
                    }
                    next += 1;
                }
                Ok::<_, Error>(())
            },
        )?;
        context.meter.charge(1 + (next - first) * 3 / 2 + flooder.work);
        self.bits = flooder.bits;
        let basin_count = flooder.basins.len();
        context.arena.resize(&mut self.output.basins, basin_count)?;
        self.keep_boundary_spans(boundary_count, context)?;

        self.phase = WatershedPhase::Flood { next };
        if next == self.window.len() {
            self.flooded += next;
            let border = context.window.border;
            self.phase = match self.flooded < self.total {
                true => WatershedPhase::Sort(InnerSpans::default()),
                false => WatershedPhase::NoteOverlaps { x: border, z: border },
            };
        }
        Ok(())
    }

    /// Moves spans from the start of the window to the list, which grows down from the back.
    fn keep_boundary_spans(&mut self, count: usize, context: &mut BakeContext<'_>) -> Result<()> {
        let added = context.arena.take_back(count)?;
        let (found, slots) = (self.window.with_len(count), added).split(context.bytes);
        slots.copy_from_slice(found);
        slots.reverse();
        self.output.boundary_spans = added.with_len(self.output.boundary_spans.len() + count);
        Ok(())
    }

    fn note_overlaps(&mut self, [mut x, mut z]: [usize; 2], context: &mut BakeContext<'_>) {
        let WatershedBasins { field, basins, .. } = self.output;
        let (words, regions, basins) =
            (field.columns.words, field.regions, basins).split(context.bytes);
        let [xs, zs] = [0, 1].map(|axis| context.window.inner(axis, 0));
        while z < zs.end && context.meter.has_room() {
            let row = field.columns.view(words).row(z);
            let run = x..xs.end.min(x + 32);
            context.meter.charge(4 + row.spans(run.clone()).len() / 4);
            (x, z) = if run.end == xs.end { (xs.start, z + 1) } else { (run.end, z) };
            for column in row.columns(run).filter(|column| column.len() > 1) {
                note_overlaps(&regions[column], basins);
            }
        }
        self.phase = WatershedPhase::NoteOverlaps { x, z };
    }
}

/// Replaces each count with the sum of those before it, and returns the total.
fn counts_to_starts(counts: &mut [u32]) -> usize {
    counts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start)) as usize
}
