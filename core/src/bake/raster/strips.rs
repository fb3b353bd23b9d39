//! The `Rasterize` and `Filter` stages, which alternate. A source comes in; open spans go out, not
//! yet connected.
//!
//! Solid spans are the largest thing that the baker makes, and the shortest lived. So a tile is
//! rasterised in strips of rows, and each is filtered before the next. Most tiles are one strip. A
//! strip that outgrows its slots sheds its last rows, which costs time and changes nothing.
//!
//! A *slot* holds one solid span. Strips overlap by two rows, since a row is filtered against both
//! of its neighbours.

use core::ops::Range;

use bytemuck::Zeroable;

use super::{
    compact_heightfield::{CompactHeightfield, OpenSpan},
    filter::SpanFilter,
    height_encoding::HeightEncoding,
    height_scale::HeightScale,
    heightfield::{FIRST_COLUMN, RasterOverflow, SlotUsage, SolidHeightfield, SolidSpan},
    rasterize::TriangleRasterizer,
    report::report_solid,
    span_queue::SpanQueue,
    span_writer::SpanWriter,
};
use crate::{
    bake::{
        context::{BakeContext, TileWindow, WorkMeter},
        input::{Chunk, Cursor, Source, Supply},
        observer::{Observer, Stage},
    },
    error::{Error, Limit, Result},
    geometry::Area,
    memory::{ArenaMark, Extent, SplitBorrow},
};

/// Filtering a row takes the rows on both sides of it.
const MIN_ROWS: usize = 3;

/// Strips are sized to keep the scratch within this many bytes for each column, however much there
/// is to spare: 58 KiB for a default tile. The high-water mark is then a good size for the scratch.
const BYTES_PER_COLUMN: usize = 37;

#[derive(Clone, Debug)]
enum RasterPhase {
    PlanStrip,
    Clear {
        next: usize,
    },
    /// The source is asked for the `planned` rows even after the strip sheds some, so that its
    /// cursor stays valid.
    Rasterize {
        planned: Range<usize>,
        cursor: Cursor,
        supply: Supply,
        rasterizer: Option<TriangleRasterizer>,
    },
    Filter,
}

#[derive(Clone, Debug)]
pub(crate) struct RasterStage {
    field: CompactHeightfield,
    /// The scratch for `SpanWriter::side_view`.
    side_view: [Extent<f32>; 2],
    mark_before_slots: ArenaMark,
    phase: RasterPhase,
    chunk: Chunk,
    queue: SpanQueue,
    /// The rows of the current strip.
    rows: Range<usize>,
    /// The most rows that the next strip may have.
    max_rows: usize,
    /// The slots that the strip may fill.
    slots: Extent<SolidSpan>,
    slot_usage: SlotUsage,
    encoding: HeightEncoding,
    has_closed_solids: bool,
    /// The next column to filter.
    column: usize,
    /// The lowest and highest height of any solid span so far.
    heights: [u16; 2],
    /// A bit for each area that an open span has.
    area_bits: u64,
    lowest_ceiling: u16,
}

impl RasterStage {
    pub(crate) fn new(scale: HeightScale, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(0), "a tile starts with an empty scratch");
        let columns = context.arena.take(context.window.column_count() + 1)?;
        // Blocks of four may start at any column.
        let padded_width = context.window.width + 4;
        let side_view =
            [context.arena.take_back(padded_width)?, context.arena.take_back(padded_width)?];
        Ok(Self {
            field: CompactHeightfield {
                columns,
                spans: context.arena.take(0)?,
                ..CompactHeightfield::default()
            },
            side_view,
            mark_before_slots: context.arena.mark_back(),
            phase: RasterPhase::PlanStrip,
            chunk: Chunk::default(),
            queue: SpanQueue::EMPTY,
            rows: 0..0,
            max_rows: context.window.depth,
            slots: Extent::default(),
            slot_usage: SlotUsage::default(),
            encoding: HeightEncoding::new(scale, context.config),
            has_closed_solids: false,
            column: 0,
            heights: [u16::MAX, 0],
            area_bits: 0,
            lowest_ceiling: OpenSpan::OPEN_SKY,
        })
    }

    pub(crate) fn stage(&self) -> Stage {
        if matches!(self.phase, RasterPhase::Filter) { Stage::Filter } else { Stage::Rasterize }
    }

    pub(crate) fn scale(&self) -> HeightScale {
        self.encoding.scale
    }

    /// Does one batch. Once finished, returns the compact heightfield and its base as a span
    /// height, which the next stage subtracts from every span.
    pub(crate) fn advance<O: Observer>(
        &mut self,
        source: &(impl Source + ?Sized),
        observer: &mut O,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<(CompactHeightfield, u16)>> {
        match &mut self.phase {
            RasterPhase::PlanStrip => self.plan_strip(context)?,
            RasterPhase::Clear { next } => {
                let slots = self.slots.slice_mut(context.bytes);
                let end = self.slot_usage.columns_end;
                let len = slots.len();
                let heads = *next..end.min(*next + 2048);
                slots[len - heads.end..len - heads.start].fill(SolidSpan::EMPTY);
                context.meter.charge(1 + heads.len() / 16);
                *next = heads.end;
                if *next == end {
                    self.phase = RasterPhase::Rasterize {
                        planned: self.rows.clone(),
                        cursor: Cursor::default(),
                        supply: Supply::More,
                        rasterizer: None,
                    };
                }
            }
            RasterPhase::Rasterize {
                planned,
                cursor,
                supply: supply @ Supply::More,
                rasterizer: None,
            } if self.chunk.triangles.is_empty() => {
                *supply = source.pull(
                    &context.window.world_bounds(context.config, planned.clone()),
                    cursor,
                    &mut self.chunk,
                )?;
                context.meter.charge(1 + core::mem::take(&mut self.chunk.work) as usize);
            }
            RasterPhase::Rasterize { .. } => self.rasterize(context)?,
            RasterPhase::Filter if self.column == context.window.column_count() => {
                return self.finish(context).map(Some);
            }
            RasterPhase::Filter => self.filter(observer, context)?,
        }
        Ok(None)
    }

    /// The scratch bytes that strips aim to stay within, and the least that a strip gets
    /// regardless.
    fn memory_targets(context: &BakeContext<'_>) -> (usize, usize) {
        let TileWindow { width, depth, .. } = context.window;
        (width * depth * BYTES_PER_COLUMN, 16 * width * size_of::<SolidSpan>())
    }

    /// Chooses the next strip's rows and slots.
    fn plan_strip(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        context.arena.rewind_back(self.mark_before_slots);
        context.meter.charge(1);
        let width = context.window.width;
        let (target_bytes, min_strip_bytes) = Self::memory_targets(context);
        let as_slots =
            |bytes: usize| (bytes / size_of::<SolidSpan>()).min(Limit::StripSolids.maximum());
        let spare_bytes = target_bytes.saturating_sub(context.arena.used()).max(min_strip_bytes);
        // A third is left for the open spans that the strip will give.
        let mut slots = as_slots(spare_bytes.min(context.arena.free_bytes()) / 3 * 2);
        // Allow two slots for each column.
        self.max_rows = self.max_rows.min(slots / (2 * width)).max(MIN_ROWS);
        // A strip of the fewest rows is the last resort, so it gets all the free scratch.
        if self.max_rows == MIN_ROWS {
            slots = as_slots(context.arena.free_bytes());
        }
        let first_row = (self.column / width).saturating_sub(1);
        self.rows = first_row..context.window.depth.min(first_row + self.max_rows);
        self.slot_usage = SlotUsage::new(self.rows.len() * width);
        context.arena.check_room(self.slot_usage.used * size_of::<SolidSpan>())?;
        self.slots =
            Extent::new(context.arena.back_offset() - slots * size_of::<SolidSpan>(), slots);
        self.chunk.triangles.clear();
        self.queue = SpanQueue::EMPTY;
        self.phase = RasterPhase::Clear { next: 0 };
        Ok(())
    }

    /// Plans the strip again with half the rows, or fails with `otherwise` if it has the fewest
    /// possible.
    fn retry_with_fewer_rows(&mut self, otherwise: Error) -> Result<()> {
        if self.max_rows == MIN_ROWS {
            return Err(otherwise);
        }
        self.max_rows = (self.rows.len() / 2 + 1).max(MIN_ROWS);
        self.phase = RasterPhase::PlanStrip;
        Ok(())
    }

    fn rasterize(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        debug_assert!(matches!(self.phase, RasterPhase::Rasterize { .. }));
        let RasterPhase::Rasterize { supply, rasterizer: current, .. } = &mut self.phase else {
            return Ok(());
        };
        let window = context.window;
        let [first, end_cell] = context.config.clip_cells;
        let (slots, lows, highs) =
            (self.slots, self.side_view[0], self.side_view[1]).split(context.bytes);
        let x = window.first_cell[0];
        let z = window.first_cell[1] + self.rows.start as i32;
        let mut writer = SpanWriter {
            heightfield: SolidHeightfield { slots, slot_usage: self.slot_usage },
            queue: &mut self.queue,
            meter: &mut context.meter,
            encoding: self.encoding,
            side_view: [lows, highs],
            cells: [
                x.max(first[0])..(x + window.width as i32).min(end_cell[0]),
                z.max(first[2])..(z + self.rows.len() as i32).min(end_cell[2]),
            ],
            first_cell: [x, z],
            width: window.width as i32,
        };
        let columns_end = FIRST_COLUMN + self.rows.len() * window.width;
        // Free the columns of any rows that were shed.
        while writer.heightfield.slot_usage.columns_end > columns_end && writer.meter.has_room() {
            let freed = Limit::ColumnSolids.check(writer.heightfield.drop_last_column())?;
            writer.meter.charge(1 + freed / 8);
        }
        let mut overflow = None;
        while writer.meter.has_room() && overflow.is_none() {
            if current.is_none() {
                let Some(triangle) = self.chunk.triangles.pop() else { break };
                self.has_closed_solids |= triangle.solid;
                *current = TriangleRasterizer::new(&triangle, context.config, &mut writer)?;
            }
            match current.as_mut().map(|rasterizer| rasterizer.advance(&mut writer)) {
                Some(Ok(true)) | None => *current = None,
                Some(Ok(false)) => {}
                Some(Err(cause)) => overflow = Some(cause),
            }
        }
        let is_rasterized =
            *supply == Supply::Done && current.is_none() && self.chunk.triangles.is_empty();
        if is_rasterized && writer.meter.has_room() {
            overflow = writer.queue.flush(&mut writer.heightfield, writer.meter).err();
        }
        self.slot_usage = writer.heightfield.slot_usage;
        self.encoding = writer.encoding;

        let used = self.slot_usage.used;
        let finished = is_rasterized && self.queue.len() == 0;
        match overflow {
            Some(RasterOverflow::Limit(limit)) => return Err(Error::Limit(limit)),
            // A strip of `MIN_ROWS` is planned again instead, to get all the free scratch.
            Some(RasterOverflow::Slots) if self.rows.len() > MIN_ROWS + 1 => {
                self.rows.end -= 1;
                self.max_rows = self.rows.len();
            }
            Some(RasterOverflow::Slots) => {
                let scratch_full = context.arena.full_error((used + 1) * size_of::<SolidSpan>());
                self.retry_with_fewer_rows(
                    Limit::StripSolids.check(used + 1).err().unwrap_or(scratch_full),
                )?;
            }
            None if finished => {
                // The arena pads after the slots, but slots are indexed from their end, which must
                // not move.
                let end = self.slots.end();
                let claimed = context.arena.take_back::<SolidSpan>(used)?;
                self.slots = Extent::new(claimed.offset() + (end - claimed.end()), used);
                self.phase = RasterPhase::Filter;
            }
            None => {}
        }
        Ok(())
    }

    /// Filters one batch of a row's columns, and appends their open spans.
    fn filter<O: Observer>(
        &mut self,
        observer: &mut O,
        context: &mut BakeContext<'_>,
    ) -> Result<()> {
        let window = context.window;
        let config = context.config;
        let (target_bytes, min_strip_bytes) = Self::memory_targets(context);
        let row = self.column / window.width;
        let first_column = self.rows.start * window.width;
        // Planning a new strip helps only once this one has finished a row.
        let has_progressed = row > self.rows.start + 1;
        let is_over_target = context.arena.used() > target_bytes
            && self.slots.len() * size_of::<SolidSpan>() > min_strip_bytes;
        if (row + 1 == self.rows.end && self.rows.end < window.depth)
            || (has_progressed && is_over_target)
        {
            self.phase = RasterPhase::PlanStrip;
            return Ok(());
        }

        debug_assert!(self.rows.contains(&row), "the row to filter is outside the strip");
        debug_assert_eq!(self.queue.len(), 0, "spans are still queued");
        let open_spans = context.arena.with_free_space(self.field.spans);
        let (columns, open_spans, slots) =
            (self.field.columns, open_spans, self.slots).split(context.bytes);
        let scale = self.scale();
        let filter = SpanFilter { slots, scale, has_closed_solids: self.has_closed_solids };
        let row_start = row * window.width;
        let row_end = (row + 1) * window.width;
        let inner =
            if row == 0 || row + 1 == window.depth { 0..0 } else { row_start + 1..row_end - 1 };
        let mut len = self.field.spans.len();
        let mut column = self.column;
        let mut meter = WorkMeter::default();
        let [mut lowest, mut highest] = self.heights;
        let mut area_bits = self.area_bits;
        let mut lowest_ceiling = self.lowest_ceiling;
        let mut is_scratch_full = false;
        while column < row_end && meter.has_room() {
            let slot = FIRST_COLUMN + column - first_column;
            let start = len;
            let neighbors = inner
                .contains(&column)
                .then(|| [slot - 1, slot + 1, slot - window.width, slot + window.width]);
            columns[column] = start as u32;
            meter.charge(filter.filter_column(slot, neighbors, |solid, ceiling, outcome| {
                lowest = lowest.min(solid.bottom);
                highest = highest.max(solid.top);
                let Ok((area, footing)) = outcome else { return };
                area_bits |= 1 << (area % Area::COUNT);
                let region = ceiling.min(OpenSpan::OPEN_SKY.into()) as u16;
                lowest_ceiling = lowest_ceiling.min(region);
                if let Some(span) = open_spans.get_mut(len) {
                    *span = OpenSpan {
                        packed_floor: solid.top,
                        region,
                        area_class: area,
                        distance: footing.0,
                        ..OpenSpan::zeroed()
                    };
                }
                len += 1;
            })?);
            if len > open_spans.len() {
                len = start;
                is_scratch_full = true;
                break;
            }
            Limit::ColumnFloors.check(len - start)?;
            if O::ACTIVE {
                let position_at = |height: i32| {
                    let y = scale.in_cell_heights(self.encoding.zero + height);
                    config.grid.up().to_world(window.cell_center(config, column, y))
                };
                filter.filter_column(slot, neighbors, |solid, ceiling, outcome| {
                    report_solid(
                        observer,
                        (config, &scale),
                        position_at,
                        (solid, ceiling, outcome.err()),
                    );
                })?;
            }
            column += 1;
        }
        self.column = column;
        self.heights = [lowest, highest];
        self.area_bits = area_bits;
        self.lowest_ceiling = lowest_ceiling;
        context.meter.charge(meter.work);
        Limit::RowFloors.check(len - columns[row_start] as usize)?;
        let missing = (open_spans.len() + 1 - len) * size_of::<OpenSpan>();
        context.arena.resize(&mut self.field.spans, len)?;
        match is_scratch_full {
            true if has_progressed => self.phase = RasterPhase::PlanStrip,
            true => self.retry_with_fewer_rows(context.arena.full_error(missing))?,
            false => {}
        }
        Ok(())
    }

    fn finish(&mut self, context: &mut BakeContext<'_>) -> Result<(CompactHeightfield, u16)> {
        let scale = self.scale();
        let [skirt, highest] = self.heights;
        // The tile's base is a whole number of cell heights.
        let lowest = skirt.saturating_add(scale.cell_height() as u16) >> scale.bits << scale.bits;
        Limit::TileHeight.check(highest.saturating_sub(lowest).into())?;
        self.field.columns.slice_mut(context.bytes)[self.column] = self.field.spans.len() as u32;
        context.arena.rewind_back(ArenaMark::default());
        let base = (self.encoding.zero + i32::from(lowest)) >> scale.bits;
        let field = CompactHeightfield {
            base,
            has_ceilings: self.lowest_ceiling < OpenSpan::OPEN_SKY,
            scale,
            has_mixed_classes: self.area_bits.count_ones() > 1,
            ..self.field
        };
        debug_assert!(field.columns_partition_spans(context));
        debug_assert!(context.scratch_ends_at(field.spans.end()), "the solid spans are released");
        Ok((field, lowest))
    }
}
