//! Narrows the gates around each wall, until they keep the erosion's distance from it.
//!
//! A grown wall is convex, so it covers one chord of each grid line. The chord shuts the sides that
//! it covers, and narrows the two at its ends.

use core::ops::Range;

use super::{
    measure::MeasuredWalls,
    wall::{Supports, Wall},
};
use crate::{
    bake::{
        context::{BakeContext, TileWindow, WorkMeter},
        field::probes::{Probe, row_probes},
        raster::{HeightScale, OpenSpan, SpanGates, column_spans},
    },
    math::nearest_integer,
    memory::SplitBorrow,
};

#[derive(Clone, Debug)]
pub(crate) struct StampWallsStage {
    measured: MeasuredWalls,
    row: usize,
    wall: usize,
    /// The axis and the grid line at which the current wall's stamp resumes.
    resume: (usize, i32),
}

impl StampWallsStage {
    pub(crate) fn new(measured: MeasuredWalls) -> Self {
        Self { measured, row: 0, wall: 0, resume: (0, 0) }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<MeasuredWalls> {
        let MeasuredWalls { field, walls: table } = self.measured;
        let (columns, spans, gates, rows, walls) =
            (field.columns, field.spans, field.gates, table.rows, table.probes)
                .split(context.bytes);
        let radius = context.config.clearance.erosion;
        let mut stamper = Stamper {
            columns,
            spans,
            gates,
            window: context.window,
            gate_bits: context.config.gate_bits(),
        };
        while context.meter.has_room() {
            let Some(wall) = walls.get(self.wall) else { return Some(self.measured) };
            context.meter.charge(1);
            if self.wall >= rows[self.row + 1] as usize {
                self.row += 1;
                continue;
            }
            if let Some(shape) = wall.grown(radius) {
                context.meter.charge(24);
                let reach = wall.storey_reach(radius, &field.scale);
                let stamp = Stamp {
                    shape,
                    cell: wall.cell(self.row),
                    cells: cells_to_stamp(
                        wall,
                        self.row,
                        (rows, walls),
                        &context.window,
                        &field.scale,
                    ),
                    floors: wall.ground() - reach..wall.ground() + reach + 1,
                };
                if !stamper.apply(&stamp, &mut self.resume, &mut context.meter) {
                    break;
                }
            }
            self.wall += 1;
            self.resume = (0, 0);
        }
        None
    }
}

/// The cells, on x and on z, in which no other wall is sure to be nearer than this one: those in
/// front of it or level with it, and not in front of a wall that hides it.
#[inline]
fn cells_to_stamp(
    wall: &Wall,
    row: usize,
    (rows, walls): (&[u32], &[Wall]),
    window: &TileWindow,
    scale: &HeightScale,
) -> [Range<i32>; 2] {
    let cell = wall.cell(row);
    let is_hidden_from = |axis: usize, offset: isize| {
        let mut place = [wall.x(), row];
        place[axis] = place[axis].wrapping_add_signed(offset);
        let in_row = &walls[row_probes(rows, place[1])];
        let candidates = &in_row[in_row.partition_point(|other| other.x() < place[0])..];
        // Missing a wall among many storeys costs only time.
        let in_column = candidates.iter().take(16).take_while(|other| other.x() == place[0]);
        in_column.into_iter().any(|other| wall.is_hidden_by(other, scale))
    };
    [0, 1].map(|axis| {
        let step = wall.step()[axis];
        let inner = window.inner(axis, 1);
        let stops_below = step < 0 || (step == 0 && is_hidden_from(axis, -1));
        let stops_above = step > 0 || (step == 0 && is_hidden_from(axis, 1));
        let start = if stops_below { cell[axis] } else { 0 };
        let end = if stops_above { cell[axis] + 1 } else { i32::MAX };
        start.max(inner.start as i32)..end.min(inner.end as i32)
    })
}

/// A grown wall, and where it applies.
struct Stamp {
    /// Around the centre of `cell`.
    shape: Supports,
    cell: [i32; 2],
    cells: [Range<i32>; 2],
    floors: Range<i32>,
}

struct Stamper<'a> {
    columns: &'a [u32],
    spans: &'a [OpenSpan],
    gates: &'a mut [SpanGates],
    window: TileWindow,
    gate_bits: u32,
}

impl Stamper<'_> {
    /// Stamps the grid lines from `resume` on. Returns false if the batch ended first.
    #[inline]
    fn apply(&mut self, stamp: &Stamp, resume: &mut (usize, i32), meter: &mut WorkMeter) -> bool {
        for axis in resume.0..2 {
            let chords = stamp.shape.chords(axis);
            let center = stamp.cell[axis];
            // The lines that cross the shape, counted from the cell's lower side.
            let [ahead, behind] = [0, 8].map(|turn| stamp.shape.0[4 * axis + turn]);
            let first = (center - nearest_integer(behind - 1.0)).max(stamp.cells[axis].start);
            let last = (center + nearest_integer(ahead)).min(stamp.cells[axis].end);
            let last = last.min([self.window.width, self.window.depth][axis] as i32 - 1);
            for line in first.max(resume.1)..last + 1 {
                if !meter.has_room() {
                    *resume = (axis, line);
                    return false;
                }
                let chord = chords.at((line - center) as f32 - 0.5);
                meter.charge(4 + self.narrow_sides(stamp, (axis, line as usize), chord));
            }
            resume.1 = 0;
        }
        true
    }

    /// Narrows the sides under a chord of one grid line, and returns the work done. A chord that
    /// covers neither end of a side is too shallow to matter.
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
        let mut visited = 0;
        for cell in cells {
            let [from, to] = [low, high].map(|end| (end - (cell << bits)).clamp(0, side));
            let insets = [if from == 0 { to } else { 0 }, if to == side { side - from } else { 0 }];
            let column = column_spans(self.columns, first_column + cell as usize * stride);
            visited += 4 + column.len();
            for (span, gates) in self.spans[column.clone()].iter().zip(&mut self.gates[column]) {
                if stamp.floors.contains(&span.floor().into()) {
                    gates.narrow(axis, insets.map(|inset| inset as u8));
                }
            }
        }
        visited / 4
    }
}
