//! The `Rasterize` and `Filter` stages, which alternate. A source comes in; open spans go out, not
//! yet connected.
//!
//! Solid spans are the largest thing that the baker makes, and the shortest lived. So a tile is
//! rasterised in strips of rows, and each is filtered before the next. Most tiles are one strip. A
//! strip that outgrows its layers sheds its last rows, which costs time and changes nothing.
//!
//! A strip is whole rows of blocks. Strips overlap by one, since a row is filtered against both of
//! its neighbours.

use core::ops::Range;

use bytemuck::Zeroable;

use super::{
    columns::ColumnTable,
    compact_heightfield::CompactHeightfield,
    filter::{RowOutput, SpanFilter},
    height_encoding::HeightEncoding,
    height_scale::HeightScale,
    heightfield::{BLOCK_DEPTH, BLOCK_WIDTH, Block, Layer, LayerUsage, SolidHeightfield, Strip},
    open_span::FilteredSpan,
    rasterize::{BlockCursor, Rasterizer, SideView},
    report::report_solids,
    settle::Settler,
};
use crate::{
    bake::{
        context::{BakeContext, WorkMeter},
        input::{Chunk, Cursor, Source, Supply},
        observer::{Observer, Stage},
    },
    error::{Error, Limit, Result},
    geometry::Area,
    memory::{ArenaMark, Extent, SplitBorrow},
};

/// Filtering a row takes the rows on both sides of it.
const MIN_ROWS: usize = 2 * BLOCK_DEPTH;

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
    },
    Settle,
    Filter,
}

/// The filters' output. The field's spans are still [`FilteredSpan`]s.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FilteredField {
    pub(crate) field: CompactHeightfield,
    /// The field's base, as the height of a solid span.
    pub(crate) base_height: i16,
    /// Whether any span is other than plain ground.
    pub(crate) has_areas: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct RasterStage {
    columns: ColumnTable,
    spans: Extent<FilteredSpan>,
    side_views: Extent<SideView>,
    mark_before_strip: ArenaMark,
    phase: RasterPhase,
    chunk: Chunk,
    block_cursor: BlockCursor,
    /// The rows of the current strip. The last may be beyond the window.
    rows: Range<usize>,
    /// The most rows that the next strip may have.
    max_rows: usize,
    /// The strip's blocks. Those of rows that it has shed stay until they are freed.
    blocks: Extent<Block>,
    /// The layers that the strip may fill.
    layers: Extent<Layer>,
    usage: LayerUsage,
    settler: Settler,
    encoding: HeightEncoding,
    has_closed_solids: bool,
    has_areas: bool,
    /// The next column to filter, and the first open span in its row.
    cell: [usize; 2],
    row_start: usize,
}

impl RasterStage {
    pub(crate) fn new(scale: HeightScale, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(0), "a tile starts with an empty scratch");
        Ok(Self {
            columns: ColumnTable::new(context)?,
            spans: context.arena.take(0)?,
            side_views: context.arena.take_back(context.window.width.div_ceil(BLOCK_WIDTH))?,
            mark_before_strip: context.arena.mark_back(),
            phase: RasterPhase::PlanStrip,
            chunk: Chunk::for_tile(context.window.for_planes(context.config)),
            block_cursor: BlockCursor::default(),
            rows: 0..0,
            max_rows: usize::MAX,
            blocks: Extent::default(),
            layers: Extent::default(),
            usage: LayerUsage::default(),
            settler: Settler::START,
            encoding: HeightEncoding::new(scale, context.config),
            has_closed_solids: false,
            has_areas: false,
            cell: [0; 2],
            row_start: 0,
        })
    }

    pub(crate) fn stage(&self) -> Stage {
        if matches!(self.phase, RasterPhase::Filter) { Stage::Filter } else { Stage::Rasterize }
    }

    pub(crate) fn scale(&self) -> HeightScale {
        self.encoding.scale
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        observer: &mut impl Observer,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<FilteredField>> {
        match &mut self.phase {
            RasterPhase::PlanStrip => self.plan_strip(context)?,
            RasterPhase::Clear { next } if *next < self.blocks.len() => {
                let blocks = *next..self.blocks.len().min(*next + 8192);
                context.meter.charge(1 + blocks.len() / 32);
                *next = blocks.end;
                self.blocks.slice_mut(context.bytes)[blocks].fill(Block::zeroed());
            }
            RasterPhase::Clear { .. } => {
                let planned = self.rows.start..self.rows.end.min(context.window.depth);
                let cursor = Cursor::default();
                self.phase = RasterPhase::Rasterize { planned, cursor, supply: Supply::More };
            }
            RasterPhase::Rasterize { planned, cursor, supply } => {
                if self.chunk.triangles.is_empty() && *supply == Supply::More {
                    let bounds = context.window.world_bounds(context.config, planned.clone());
                    *supply = source.pull(&bounds, cursor, &mut self.chunk)?;
                    context.meter.charge(1 + core::mem::take(&mut self.chunk.work) as usize);
                    self.has_closed_solids |= self.chunk.triangles.iter().any(|it| it.solid);
                }
                let is_last_chunk = *supply == Supply::Done;
                if self.rasterize(context)? && is_last_chunk {
                    self.claim_layers(context)?;
                }
            }
            RasterPhase::Settle => {
                let (blocks, layers) = (self.blocks, self.layers).split(context.bytes);
                if self.settler.advance(blocks, layers, &mut context.meter) {
                    self.phase = RasterPhase::Filter;
                }
            }
            RasterPhase::Filter if self.cell[1] == context.window.depth => {
                return self.finish(context).map(Some);
            }
            RasterPhase::Filter => self.filter(observer, context)?,
        }
        Ok(None)
    }

    /// The first row of a strip in which the next column can be filtered.
    fn first_row_needed(&self) -> usize {
        self.cell[1].saturating_sub(1) / BLOCK_DEPTH * BLOCK_DEPTH
    }

    /// The scratch that strips aim to stay within. A tile whose open spans are set to take most of
    /// the usual target gains nothing from narrow strips.
    fn target_bytes(&self, context: &BakeContext<'_>) -> usize {
        let bytes_per_row = self.row_start * size_of::<FilteredSpan>() / self.cell[1].max(2);
        context.target_bytes().max(bytes_per_row.saturating_mul(context.window.depth) / 4 * 5)
    }

    /// Chooses the next strip's rows and layers.
    fn plan_strip(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        context.arena.rewind_back(self.mark_before_strip);
        context.meter.charge(1);
        let stride = self.side_views.len();
        let spare_bytes = self.target_bytes(context).saturating_sub(context.arena.used());
        // A quarter is left for the open spans that the strip will give.
        let mut layers = spare_bytes.min(context.arena.free_bytes()) / 4 * 3 / size_of::<Layer>();
        layers = layers.min(Limit::StripSolids.maximum());
        // Allow one layer for each block, or as many as the last strip had.
        let layers_per_row = stride.max(self.usage.live * BLOCK_DEPTH / self.rows.len().max(1));
        self.max_rows = self.max_rows.min(layers / layers_per_row * BLOCK_DEPTH).max(MIN_ROWS);

        let first_row = self.first_row_needed();
        let end_row = context.window.depth.next_multiple_of(BLOCK_DEPTH);
        self.rows = first_row..end_row.min(first_row + self.max_rows);
        self.blocks = context.arena.take_back(self.rows.len() / BLOCK_DEPTH * stride)?;
        // A strip of the fewest rows is the last resort, so it gets all the free scratch.
        if self.max_rows == MIN_ROWS {
            layers = context.arena.free_bytes() / size_of::<Layer>();
            layers = layers.min(Limit::StripSolids.maximum());
        }
        self.layers =
            Extent::new(context.arena.back_offset() - layers * size_of::<Layer>(), layers);
        self.usage = LayerUsage::default();
        self.settler.rewind();
        self.chunk.triangles.clear();
        self.block_cursor = BlockCursor::default();
        self.phase = RasterPhase::Clear { next: 0 };
        Ok(())
    }

    /// Plans the strip again with half the rows, or fails with `otherwise` if it has the fewest
    /// possible.
    fn retry_with_fewer_rows(&mut self, otherwise: Error) -> Result<()> {
        if self.max_rows == MIN_ROWS {
            return Err(otherwise);
        }
        self.max_rows = (self.rows.len() / 2).next_multiple_of(BLOCK_DEPTH).max(MIN_ROWS);
        self.phase = RasterPhase::PlanStrip;
        Ok(())
    }

    /// Works on the chunk for one batch. Returns whether it is finished, with a layer to spare.
    fn rasterize(&mut self, context: &mut BakeContext<'_>) -> Result<bool> {
        let window = context.window;
        let (blocks, layers, side_views) =
            (self.blocks, self.layers, self.side_views).split(context.bytes);
        let mut heightfield = SolidHeightfield { blocks, layers, usage: self.usage };
        let blocks_kept = self.rows.len() / BLOCK_DEPTH * side_views.len();
        while self.blocks.len() > blocks_kept && context.meter.has_room() {
            self.blocks = self.blocks.with_len(self.blocks.len() - 1);
            context.meter.charge(1 + heightfield.free_block(self.blocks.len()) / 8);
        }

        let clipped = |axis: usize, cells: Range<usize>| {
            let [first, end] =
                context.config.clip_cells.map(|cell| cell[2 * axis] - window.first_cell[axis]);
            first.max(cells.start as i32)..end.min(cells.end as i32)
        };
        let mut rasterizer = Rasterizer {
            heightfield,
            side_views,
            config: context.config,
            encoding: self.encoding,
            meter: WorkMeter { work: context.meter.work },
            cursor: self.block_cursor,
            first_cell: window.first_cell,
            first_row: self.rows.start as i32,
            cells: [
                clipped(0, 0..window.width),
                clipped(1, self.rows.start..self.rows.end.min(window.depth)),
            ],
        };
        rasterizer.rasterize(&mut self.chunk)?;
        context.meter.work = rasterizer.meter.work;
        self.block_cursor = rasterizer.cursor;
        self.encoding = rasterizer.encoding;
        self.usage = rasterizer.heightfield.usage;
        Limit::ColumnSolids.check(self.usage.deepest.into())?;

        if self.blocks.len() > blocks_kept {
            return Ok(false);
        } else if !rasterizer.heightfield.is_full() {
            return Ok(self.chunk.triangles.is_empty());
        }
        // A strip of `MIN_ROWS` is planned again instead, to get all the free scratch.
        if self.rows.len() > MIN_ROWS + BLOCK_DEPTH {
            self.rows.end -= BLOCK_DEPTH;
        } else {
            let wanted = Limit::StripSolids.check(self.layers.len() + 1);
            let scratch_full = |layers| context.arena.full_error(layers * size_of::<Layer>());
            self.retry_with_fewer_rows(wanted.map_or_else(|limit| limit, scratch_full))?;
        }
        Ok(false)
    }

    /// Allocates the layers that the strip has used, and one more, since a strip that fills all of
    /// its layers sheds rows.
    fn claim_layers(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        self.layers = context.arena.take_back(self.layers.len().min(self.usage.high_water + 1))?;
        self.phase = RasterPhase::Settle;
        Ok(())
    }

    /// Filters one batch of the strip's columns, and appends their open spans.
    fn filter<O: Observer>(
        &mut self,
        observer: &mut O,
        context: &mut BakeContext<'_>,
    ) -> Result<()> {
        let window = context.window;
        let spare_bytes = self.target_bytes(context).saturating_sub(context.arena.used());
        let within_target = self.spans.len() + spare_bytes / size_of::<FilteredSpan>();
        let free_space = context.arena.with_free_space(self.spans);
        let (words, spans, blocks, layers) =
            (self.columns.words, free_space, self.blocks, self.layers).split(context.bytes);
        let filter = SpanFilter {
            strip: Strip {
                blocks,
                layers,
                stride: self.side_views.len(),
                first_row: self.rows.start,
            },
            scale: self.encoding.scale,
            size: [window.width, window.depth],
            has_closed_solids: self.has_closed_solids,
        };
        let end_row = if self.rows.end < window.depth { self.rows.end - 1 } else { window.depth };
        let mut len = self.spans.len();
        let mut missing = None;
        while self.cell[1] < end_row && missing.is_none() && context.meter.has_room() {
            // Until a new strip would start later than this one, the target must give way.
            let has_progressed = self.first_row_needed() > self.rows.start;
            let room =
                if has_progressed { within_target.clamp(len, spans.len()) } else { spans.len() };
            let [mut x, z] = self.cell;
            let mut output = RowOutput {
                spans: &mut spans[self.row_start..room],
                len: len - self.row_start,
                ends: self.columns.write_row(words, z, self.row_start),
            };
            missing = filter.filter_row((&mut x, z), &mut output, &mut context.meter)?;
            missing = missing.map(|wanted| wanted - output.len);
            len = self.row_start + output.len;
            for x in (self.cell[0]..x).filter(|_| O::ACTIVE) {
                let tile = (context.config, &window);
                report_solids(observer, tile, (&filter, self.encoding.zero), [x, z]);
            }
            self.cell[0] = x;
            if x == output.ends.len() {
                self.cell = [0, z + 1];
                self.row_start = len;
            }
        }
        self.has_areas |=
            spans[self.spans.len()..len].iter().any(|span| span.area != Area::GROUND.id());
        context.arena.resize(&mut self.spans, len)?;

        if let Some(missing) = missing.filter(|_| self.first_row_needed() == self.rows.start) {
            self.retry_with_fewer_rows(
                context.arena.full_error(missing * size_of::<FilteredSpan>()),
            )?;
        } else if missing.is_some() || (self.cell[1] == end_row && end_row < window.depth) {
            self.max_rows = usize::MAX;
            self.phase = RasterPhase::PlanStrip;
        }
        Ok(())
    }

    fn finish(&mut self, context: &mut BakeContext<'_>) -> Result<FilteredField> {
        let scale = self.scale();
        let [skirt, highest] = self.settler.heights();
        // The tile's base is a whole number of cell heights.
        let lowest = skirt.saturating_add(scale.cell_height() as i16) >> scale.bits << scale.bits;
        Limit::TileHeight.check((i32::from(highest) - i32::from(lowest)).max(0) as usize)?;
        context.arena.rewind_back(ArenaMark::default());
        debug_assert!(context.scratch_ends_at(self.spans.end()), "the solid spans are released");
        let field = CompactHeightfield {
            columns: self.columns,
            spans: Extent::new(self.spans.offset(), self.spans.len()),
            base: (self.encoding.zero + i32::from(lowest)) >> scale.bits,
            scale,
            ..CompactHeightfield::default()
        };
        Ok(FilteredField { field, base_height: lowest, has_areas: self.has_areas })
    }
}
