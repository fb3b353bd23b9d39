//! Narrows the gates around each wall, until they keep the erosion's distance from it.
//!
//! A grown wall is convex, so it covers one chord of each grid line. The chord shuts the sides that
//! it covers, and narrows the two at its ends.

use core::ops::Range;

use super::{
    measure::MeasuredWalls,
    wall::{Supports, Wall, WallKind},
};
use crate::{
    bake::{
        context::{BakeContext, TileWindow, WorkMeter},
        field::probes::Probe,
        input::Clearance,
        raster::{HeightScale, OpenSpan, SpanGates, column_spans},
    },
    math::nearest_integer,
    memory::SplitBorrow,
};

/// The most walls that are stamped as one.
const MAX_RUN: i32 = 32;

#[derive(Clone, Debug)]
pub(crate) struct StampWallsStage {
    measured: MeasuredWalls,
    row: usize,
    wall: usize,
    /// The stamp that a batch ended in.
    stamp: Option<Stamp>,
}

impl StampWallsStage {
    pub(crate) fn new(measured: MeasuredWalls) -> Self {
        Self { measured, row: 0, wall: 0, stamp: None }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<MeasuredWalls> {
        let MeasuredWalls { field, walls: table } = self.measured;
        let (columns, spans, gates, rows, walls) =
            (field.columns, field.spans, field.gates, table.rows, table.probes)
                .split(context.bytes);
        let clearance = &context.config.clearance;
        let window = context.window;
        let mut stamper =
            Stamper { columns, spans, gates, window, gate_bits: context.config.gate_bits() };
        while context.meter.has_room() {
            if let Some(stamp) = &mut self.stamp {
                if stamper.apply(stamp, &mut context.meter) {
                    self.stamp = None;
                }
            } else if self.wall == walls.len() {
                return Some(self.measured);
            } else if self.wall == rows[self.row + 1] as usize {
                context.meter.charge(1);
                self.row += 1;
            } else {
                let mut table = WallRows { rows, walls, scale: field.scale };
                self.stamp =
                    table.take_stamp([self.wall, self.row], clearance, &window, &mut context.meter);
                self.wall += 1;
            }
        }
        None
    }
}

/// A grown wall or a run of them, and where it applies.
#[derive(Clone, Debug)]
struct Stamp {
    /// Around the centre of `cell`.
    shape: Supports,
    cell: [i32; 2],
    /// The cells, on x and on z, in which no other wall is sure to be nearer: those in front of the
    /// wall or level with it, and not in front of a wall that hides it.
    cells: [Range<i32>; 2],
    floors: Range<i32>,
    /// The first grid line that isn't stamped yet, on x and on z.
    next_lines: [i32; 2],
}

struct WallRows<'a> {
    rows: &'a [u32],
    walls: &'a mut [Wall],
    scale: HeightScale,
}

impl WallRows<'_> {
    /// The stamp of a wall, together with the like walls that continue it in a straight line.
    #[inline(always)]
    fn take_stamp(
        &mut self,
        [first, row]: [usize; 2],
        clearance: &Clearance,
        window: &TileWindow,
        meter: &mut WorkMeter,
    ) -> Option<Stamp> {
        meter.charge(1);
        let wall = self.walls[first];
        if wall.is_stamped() {
            return None;
        }
        let mut shape = wall.grown(clearance)?;
        meter.charge(32);
        let cell = wall.cell(row);
        let step = wall.step();
        let range = |axis: usize| {
            let inner = window.inner(axis, 1);
            let start = if step[axis] < 0 { cell[axis] } else { 0 };
            let end = if step[axis] > 0 { cell[axis] + 1 } else { i32::MAX };
            start.max(inner.start as i32)..end.min(inner.end as i32)
        };
        let mut cells = [range(0), range(1)];

        if wall.kind() != WallKind::Diagonal {
            let along = usize::from(step[0] != 0);
            let cells = &mut cells[along];
            if self.occluder(&wall, row, along, -1).is_some() {
                cells.start = cells.start.max(cell[along]);
            }
            let mut len = 1;
            while let Some(next) = self.occluder(&wall, row, along, len) {
                meter.charge(8);
                if len == MAX_RUN || !self.walls[next].continues(&wall) {
                    cells.end = cells.end.min(cell[along] + len);
                    break;
                }
                self.walls[next].set_stamped();
                len += 1;
            }
            shape.stretch(along, (len - 1) as f32);
        }
        let reach = wall.storey_reach(clearance, &self.scale);
        let floors = wall.ground() - reach..wall.ground() + reach + 1;
        Some(Stamp { shape, cell, cells, floors, next_lines: [0; 2] })
    }

    /// The wall that is `offset` cells from this one on x (0) or z (1), and hides it from there on.
    #[inline(always)]
    fn occluder(&self, wall: &Wall, row: usize, axis: usize, offset: i32) -> Option<usize> {
        let mut place = [wall.x(), row as i32];
        place[axis] += offset;
        let &[start, end, ..] = self.rows.get(place[1] as usize..)? else { return None };
        let in_row = &self.walls[start as usize..end as usize];
        let first = in_row.partition_point(|other| other.x() < place[0]);
        // Missing a wall among many storeys costs only time.
        let mut in_column =
            in_row[first..].iter().take(16).take_while(|other| other.x() == place[0]);
        Some(
            start as usize
                + first
                + in_column.position(|other| wall.is_occluded_by(other, &self.scale))?,
        )
    }
}

struct Stamper<'a> {
    columns: &'a [u32],
    spans: &'a [OpenSpan],
    gates: &'a mut [SpanGates],
    window: TileWindow,
    gate_bits: u32,
}

impl Stamper<'_> {
    /// Stamps the grid lines that remain. Returns false if the batch ended first.
    #[inline]
    fn apply(&mut self, stamp: &mut Stamp, meter: &mut WorkMeter) -> bool {
        self.apply_on_axis::<0>(stamp, meter) && self.apply_on_axis::<1>(stamp, meter)
    }

    #[inline(always)]
    fn apply_on_axis<const AXIS: usize>(
        &mut self,
        stamp: &mut Stamp,
        meter: &mut WorkMeter,
    ) -> bool {
        let chords = stamp.shape.chords(AXIS);
        let center = stamp.cell[AXIS];
        // The lines that cross the shape, counted from the cell's lower side.
        let [ahead, behind] = [stamp.shape.0[4 * AXIS], stamp.shape.0[4 * AXIS + 8]];
        let first = (center - nearest_integer(behind - 1.0)).max(stamp.cells[AXIS].start);
        let last = (center + nearest_integer(ahead)).min(stamp.cells[AXIS].end);
        let last = last.min([self.window.width, self.window.depth][AXIS] as i32 - 1);
        for line in first.max(stamp.next_lines[AXIS])..last + 1 {
            if !meter.has_room() {
                stamp.next_lines[AXIS] = line;
                return false;
            }
            let chord = chords.at((line - center) as f32 - 0.5);
            meter.charge(4 + self.narrow_sides(stamp, (AXIS, line as usize), chord));
        }
        stamp.next_lines[AXIS] = last + 1;
        true
    }

    /// Narrows the sides under a chord of one grid line, and returns the work done. A chord that
    /// covers neither end of a side is left out, as contours cut such chords anyway.
    #[inline(always)]
    fn narrow_sides(
        &mut self,
        stamp: &Stamp,
        (axis, line): (usize, usize),
        chord: [f32; 2],
    ) -> usize {
        let bits = self.gate_bits;
        let side = 1 << bits;
        let center = (stamp.cell[1 - axis] << bits) + side / 2;
        // Both ends round outwards.
        let low = center + nearest_integer(chord[0] * side as f32 - 0.45);
        let high = center + nearest_integer(chord[1] * side as f32 + 0.45);
        let allowed = &stamp.cells[1 - axis];
        let cells = (low >> bits).max(allowed.start)..((high + side - 1) >> bits).min(allowed.end);
        let (first_column, stride) =
            if axis == 0 { (line, self.window.width) } else { (line * self.window.width, 1) };
        let floors = stamp.floors.clone();
        let gates = &mut self.gates[..self.spans.len()];
        let mut visited = 4 * cells.len();
        for cell in cells {
            let from = low - (cell << bits);
            let to = high - (cell << bits);
            let insets = match (from <= 0, to >= side) {
                (true, true) => [side as u8; 2],
                (true, false) => [to as u8, 0],
                (false, true) => [0, (side - from) as u8],
                (false, false) => break,
            };
            // Floors are sorted, and at most two are in reach.
            for span in column_spans(self.columns, first_column + cell as usize * stride) {
                let floor = i32::from(self.spans[span].floor());
                if floor >= floors.end {
                    break;
                } else if floor >= floors.start {
                    gates[span].narrow(axis, insets);
                } else {
                    visited += 1;
                }
            }
        }
        visited / 4
    }
}
