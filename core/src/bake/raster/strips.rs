//! Rasterize and Filter in turn. A source comes in; open spans go out, not yet linked.
//!
//! Solid spans are the largest thing that the baker makes, and the shortest lived. So a tile is
//! rasterised in strips of rows, and each is filtered before the next. Most tiles are one strip. A
//! strip that outgrows its slots sheds its last rows, which costs time and changes nothing.

use core::ops::Range;

use bytemuck::Zeroable;

use super::{
    Chunk, Cursor, Observer, Source, Stage, Supply,
    canvas::Canvas,
    field::{Field, Span},
    filter::Filter,
    pending::Pending,
    rasterize::Fill,
    report::report_solid,
    solids::{FIRST_COLUMN, Levels, Occupancy, Overflow, Solid, Solids},
    workshop::{Meter, Workshop},
};
use crate::{
    error::{Error, Limit, Result},
    geometry::Area,
    memory::{Extent, Mark, Split},
};

/// Filtering a row takes the rows on both sides of it.
const MIN_ROWS: usize = 3;

/// Strips are sized to keep the scratch within this for each column, however much there is to
/// spare: 58 KiB for a default tile. The high-water mark is then a size worth copying.
const BYTES_PER_COLUMN: usize = 37;

#[derive(Clone, Debug)]
enum Phase {
    Plan,
    Clear {
        next: usize,
    },
    /// The source is asked for the `planned` rows throughout, so that its cursor holds.
    Rasterize {
        planned: Range<usize>,
        cursor: Cursor,
        supply: Supply,
        fill: Option<Fill>,
    },
    Filter,
}

#[derive(Clone, Debug)]
pub(super) struct Strips {
    field: Field,
    side_view: [Extent<f32>; 2],
    without_solids: Mark,
    phase: Phase,
    chunk: Chunk,
    pending: Pending,
    /// The strip in hand, and the most rows that the next may have.
    rows: Range<usize>,
    max_rows: usize,
    /// The slots that the strip may fill.
    slots: Extent<Solid>,
    occupancy: Occupancy,
    levels: Levels,
    any_solid: bool,
    /// The next column to filter.
    column: usize,
    /// The lowest and highest solid so far, and a bit for each area.
    heights: [u16; 2],
    areas: u64,
}

impl Strips {
    pub(super) fn new(shop: &mut Workshop<'_>) -> Result<Self> {
        let columns = shop.arena.take(shop.frame.columns() + 1)?;
        // Blocks of four may start at any column.
        let padded_width = shop.frame.width + 4;
        let side_view = [shop.arena.take_back(padded_width)?, shop.arena.take_back(padded_width)?];
        Ok(Self {
            field: Field { columns, spans: shop.arena.take(0)?, ..Field::default() },
            side_view,
            without_solids: shop.arena.mark_back(),
            phase: Phase::Plan,
            chunk: Chunk::default(),
            pending: Pending::EMPTY,
            rows: 0..0,
            max_rows: shop.frame.depth,
            slots: Extent::default(),
            occupancy: Occupancy::default(),
            levels: Levels::new(shop.rules.clip.map(|corner| corner[1])),
            any_solid: false,
            column: 0,
            heights: [u16::MAX, 0],
            areas: 0,
        })
    }

    pub(super) fn stage(&self) -> Stage {
        if matches!(self.phase, Phase::Filter) { Stage::Filter } else { Stage::Rasterize }
    }

    /// Once finished, returns the field and the height that its base has among the spans' heights.
    pub(super) fn advance<O: Observer>(
        &mut self,
        source: &(impl Source + ?Sized),
        observer: &mut O,
        shop: &mut Workshop<'_>,
    ) -> Result<Option<(Field, u16)>> {
        match &mut self.phase {
            Phase::Plan => self.plan(shop)?,
            Phase::Clear { next } => {
                let slots = self.slots.of_mut(shop.bytes);
                let end = self.occupancy.columns_end;
                let len = slots.len();
                let heads = *next..end.min(*next + 2048);
                slots[len - heads.end..len - heads.start].fill(Solid::NONE);
                shop.meter.charge(1 + heads.len() / 16);
                *next = heads.end;
                if *next == end {
                    self.phase = Phase::Rasterize {
                        planned: self.rows.clone(),
                        cursor: Cursor::default(),
                        supply: Supply::More,
                        fill: None,
                    };
                }
            }
            Phase::Rasterize { planned, cursor, supply: supply @ Supply::More, fill: None }
                if self.chunk.triangles.is_empty() =>
            {
                *supply = source.pull(
                    &shop.frame.reach(shop.rules, planned.clone()),
                    cursor,
                    &mut self.chunk,
                )?;
                shop.meter.charge(1 + core::mem::take(&mut self.chunk.work) as usize);
            }
            Phase::Rasterize { .. } => self.rasterize(shop)?,
            Phase::Filter if self.column == shop.frame.columns() => {
                return self.finish(shop).map(Some);
            }
            Phase::Filter => self.filter(observer, shop)?,
        }
        Ok(None)
    }

    /// The bytes in use that strips aim to stay within, and the least that a strip gets regardless.
    fn aims(shop: &Workshop<'_>) -> (usize, usize) {
        (shop.frame.columns() * BYTES_PER_COLUMN, 16 * shop.frame.width * size_of::<Solid>())
    }

    fn plan(&mut self, shop: &mut Workshop<'_>) -> Result<()> {
        shop.arena.rewind_back(self.without_solids);
        shop.meter.charge(1);
        let width = shop.frame.width;
        let (aim, least) = Self::aims(shop);
        let as_slots =
            |bytes: usize| (bytes / size_of::<Solid>()).min(Limit::StripSolids.maximum());
        // A third is left for the open spans that the strip will give.
        let mut slots = as_slots(
            aim.saturating_sub(shop.arena.used()).max(least).min(shop.arena.room()) / 3 * 2,
        );
        self.max_rows = self.max_rows.min(slots / (2 * width)).max(MIN_ROWS);
        if self.max_rows == MIN_ROWS {
            slots = as_slots(shop.arena.room());
        }
        let first_row = (self.column / width).saturating_sub(1);
        self.rows = first_row..shop.frame.depth.min(first_row + self.max_rows);
        self.occupancy = Occupancy::new(self.rows.len() * width);
        shop.arena.check_room(self.occupancy.used * size_of::<Solid>())?;
        self.slots = Extent::new(shop.arena.back_offset() - slots * size_of::<Solid>(), slots);
        self.chunk.triangles.clear();
        self.pending = Pending::EMPTY;
        self.phase = Phase::Clear { next: 0 };
        Ok(())
    }

    /// Tries again with half the rows, if there are rows to lose.
    fn retreat(&mut self, otherwise: Error) -> Result<()> {
        if self.max_rows == MIN_ROWS {
            return Err(otherwise);
        }
        self.max_rows = (self.rows.len() / 2 + 1).max(MIN_ROWS);
        self.phase = Phase::Plan;
        Ok(())
    }

    fn rasterize(&mut self, shop: &mut Workshop<'_>) -> Result<()> {
        let Phase::Rasterize { supply, fill: in_hand, .. } = &mut self.phase else { return Ok(()) };
        let frame = shop.frame;
        let [first, beyond] = shop.rules.clip;
        let (slots, lows, highs) =
            (self.slots, self.side_view[0], self.side_view[1]).split(shop.bytes);
        let [x, z] = [frame.first_cell[0], frame.first_cell[1] + self.rows.start as i32];
        let mut canvas = Canvas {
            solids: Solids { slots, occupancy: self.occupancy },
            pending: &mut self.pending,
            meter: &mut shop.meter,
            levels: self.levels,
            side_view: [lows, highs],
            cells: [
                x.max(first[0])..(x + frame.width as i32).min(beyond[0]),
                z.max(first[2])..(z + self.rows.len() as i32).min(beyond[2]),
            ],
            first_cell: [x, z],
            width: frame.width as i32,
        };
        let columns_end = FIRST_COLUMN + self.rows.len() * frame.width;
        while canvas.solids.occupancy.columns_end > columns_end && canvas.meter.has_room() {
            canvas
                .meter
                .charge(1 + Limit::ColumnSolids.check(canvas.solids.drop_last_column())? / 8);
        }
        let mut overflow = None;
        while canvas.meter.has_room() && overflow.is_none() {
            if in_hand.is_none() {
                let Some(triangle) = self.chunk.triangles.pop() else { break };
                self.any_solid |= triangle.solid;
                *in_hand = Fill::new(&triangle, shop.rules, &mut canvas)?;
            }
            match in_hand.as_mut().map(|fill| fill.advance(&mut canvas)) {
                Some(Ok(true)) | None => *in_hand = None,
                Some(Ok(false)) => {}
                Some(Err(cause)) => overflow = Some(cause),
            }
        }
        let is_painted =
            *supply == Supply::Done && in_hand.is_none() && self.chunk.triangles.is_empty();
        if is_painted && canvas.meter.has_room() {
            overflow = canvas.solids.drain(canvas.pending, canvas.meter).err();
        }
        (self.occupancy, self.levels) = (canvas.solids.occupancy, canvas.levels);

        let used = self.occupancy.used;
        let finished = is_painted && self.pending.len() == 0;
        match overflow {
            Some(Overflow::Limit(limit)) => return Err(Error::Limit(limit)),
            Some(Overflow::Slots) if self.rows.len() > MIN_ROWS + 1 => {
                self.rows.end -= 1;
                self.max_rows = self.rows.len();
            }
            Some(Overflow::Slots) => {
                let short = shop.arena.short_of((used + 1) * size_of::<Solid>());
                self.retreat(Limit::StripSolids.check(used + 1).err().unwrap_or(short))?;
            }
            None if finished => {
                // The arena pads after the slots, but they count from their end, which must not
                // move.
                let end = self.slots.end();
                let claimed = shop.arena.take_back::<Solid>(used)?;
                self.slots = Extent::new(claimed.offset() + (end - claimed.end()), used);
                self.phase = Phase::Filter;
            }
            None => {}
        }
        Ok(())
    }

    /// Filters columns of one row.
    fn filter<O: Observer>(&mut self, observer: &mut O, shop: &mut Workshop<'_>) -> Result<()> {
        let frame = shop.frame;
        let rules = shop.rules;
        let (aim, least) = Self::aims(shop);
        let row = self.column / frame.width;
        let first_column = self.rows.start * frame.width;
        let has_progressed = row > self.rows.start + 1;
        let is_bulky = shop.arena.used() > aim && self.slots.len() * size_of::<Solid>() > least;
        if (row + 1 == self.rows.end && self.rows.end < frame.depth) || (has_progressed && is_bulky)
        {
            self.phase = Phase::Plan;
            return Ok(());
        }

        let room = shop.arena.stretch(self.field.spans);
        let (columns, room, slots) = (self.field.columns, room, self.slots).split(shop.bytes);
        let filter = Filter { slots, rules, any_solid: self.any_solid };
        let row_start = row * frame.width;
        let row_end = (row + 1) * frame.width;
        let inner =
            if row == 0 || row + 1 == frame.depth { 0..0 } else { row_start + 1..row_end - 1 };
        let mut len = self.field.spans.len();
        let mut column = self.column;
        let mut meter = Meter::default();
        let [mut lowest, mut highest] = self.heights;
        let mut areas = self.areas;
        let mut is_short = false;
        while column < row_end && meter.has_room() {
            let slot = FIRST_COLUMN + column - first_column;
            let start = len;
            let neighbors = inner
                .contains(&column)
                .then(|| [slot - 1, slot + 1, slot - frame.width, slot + frame.width]);
            columns[column] = start as u32;
            meter.charge(filter.judge(slot, neighbors, |solid, ceiling, verdict| {
                (lowest, highest) = (lowest.min(solid.bottom), highest.max(solid.top));
                let Ok(kind) = verdict else { return };
                areas |= 1 << (kind % Area::COUNT);
                let region = ceiling.min(u16::MAX.into()) as u16;
                if let Some(span) = room.get_mut(len) {
                    *span = Span { level: solid.top, region, kind, ..Span::zeroed() };
                }
                len += 1;
            })?);
            if len > room.len() {
                (len, is_short) = (start, true);
                break;
            }
            Limit::ColumnFloors.check(len - start)?;
            if O::ACTIVE {
                let place = |height: u16| {
                    rules.grid.up().to_world(frame.middle(
                        rules,
                        column,
                        self.levels.zero + i32::from(height),
                    ))
                };
                filter.judge(slot, neighbors, |solid, ceiling, verdict| {
                    report_solid(observer, rules, place, (solid, ceiling, verdict));
                })?;
            }
            column += 1;
        }
        (self.column, self.heights, self.areas) = (column, [lowest, highest], areas);
        shop.meter.charge(meter.work);
        Limit::RowFloors.check(len - columns[row_start] as usize)?;
        let missing = (room.len() + 1 - len) * size_of::<Span>();
        shop.arena.resize(&mut self.field.spans, len)?;
        match is_short {
            true if has_progressed => self.phase = Phase::Plan,
            true => self.retreat(shop.arena.short_of(missing))?,
            false => {}
        }
        Ok(())
    }

    fn finish(&mut self, shop: &mut Workshop<'_>) -> Result<(Field, u16)> {
        let [lowest, highest] = self.heights;
        Limit::TileHeight.check(highest.saturating_sub(lowest).into())?;
        self.field.columns.of_mut(shop.bytes)[self.column] = self.field.spans.len() as u32;
        shop.arena.rewind_back(Mark::default());
        let base = self.levels.zero + i32::from(lowest);
        Ok((Field { base, mixed: self.areas.count_ones() > 1, ..self.field }, lowest))
    }
}
