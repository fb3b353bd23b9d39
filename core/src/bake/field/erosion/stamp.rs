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
        field::probes::{Probe, ProbeIndex, ProbeSearch},
        raster::{HeightScale, OpenSpan, SpanGates, column_spans},
    },
    math::nearest_integer,
    memory::SplitBorrow,
};

#[derive(Clone, Debug)]
pub(crate) struct StampWallsStage {
    measured: MeasuredWalls,
    wall: usize,
    /// The axis and the grid line at which the current wall's stamp resumes.
    resume: (usize, i32),
}

impl StampWallsStage {
    pub(crate) fn new(measured: MeasuredWalls) -> Self {
        Self { measured, wall: 0, resume: (0, 0) }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<MeasuredWalls> {
        let MeasuredWalls { field, walls: table } = self.measured;
        let (columns, spans, gates, rows, walls, blocks) =
            (field.columns, field.spans, field.gates, table.rows, table.probes, table.blocks)
                .split(context.bytes);
        let index = ProbeIndex { rows, blocks };
        let radius = context.config.clearance.erosion;
        let window = context.window;
        let mut stamper =
            Stamper { columns, spans, gates, window, gate_bits: context.config.gate_bits() };
        while context.meter.has_room() {
            let Some(wall) = walls.get(self.wall) else { return Some(self.measured) };
            context.meter.charge(2);
            if let Some(shape) = wall.grown(radius) {
                context.meter.charge(32);
                let reach = wall.storey_reach(radius, &field.scale);
                let stamp = Stamp {
                    shape,
                    cell: index.cell(self.wall),
                    cells: cells_to_stamp(self.wall, (index, walls), &window, &field.scale),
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
#[inline(always)]
fn cells_to_stamp(
    number: usize,
    (index, walls): (ProbeIndex<'_>, &[Wall]),
    window: &TileWindow,
    scale: &HeightScale,
) -> [Range<i32>; 2] {
    let wall = &walls[number];
    let cell @ [x, z] = index.cell(number);
    let step = wall.step();
    // Whether the cells stop at the wall's own, below it and above it.
    let mut stops = [[step[0] < 0, step[0] > 0], [step[1] < 0, step[1] > 0]];
    if wall.kind() != WallKind::Diagonal {
        let along = usize::from(step[0] != 0);
        let [along_x, along_z] = [step[1].abs(), step[0].abs()];
        let first = [x - along_x, wall.ground() - scale.max_rise, z - along_z];
        let last = [x + along_x, wall.ground() + scale.max_rise, z + along_z];
        // One batch will do, since missing a neighbour costs only time.
        ProbeSearch::within(first, last, window).advance(
            index,
            &mut WorkMeter::default(),
            |other, meter| {
                meter.charge(16);
                let offset = index.cell(other)[along] - cell[along];
                if offset != 0 && wall.is_hidden_by(&walls[other]) {
                    stops[along][usize::from(offset > 0)] = true;
                }
            },
        );
    }
    let range = |axis: usize| {
        let inner = window.inner(axis, 1);
        let start = if stops[axis][0] { cell[axis] } else { 0 };
        let end = if stops[axis][1] { cell[axis] + 1 } else { i32::MAX };
        start.max(inner.start as i32)..end.min(inner.end as i32)
    };
    [range(0), range(1)]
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
        (resume.0 > 0 || self.apply_on_axis::<0>(stamp, resume, meter))
            && self.apply_on_axis::<1>(stamp, resume, meter)
    }

    #[inline(always)]
    fn apply_on_axis<const AXIS: usize>(
        &mut self,
        stamp: &Stamp,
        resume: &mut (usize, i32),
        meter: &mut WorkMeter,
    ) -> bool {
        let chords = stamp.shape.chords(AXIS);
        let center = stamp.cell[AXIS];
        // The lines that cross the shape, counted from the cell's lower side.
        let [ahead, behind] = [stamp.shape.0[4 * AXIS], stamp.shape.0[4 * AXIS + 8]];
        let first = (center - nearest_integer(behind - 1.0)).max(stamp.cells[AXIS].start);
        let last = (center + nearest_integer(ahead)).min(stamp.cells[AXIS].end);
        let last = last.min([self.window.width, self.window.depth][AXIS] as i32 - 1);
        for line in first.max(resume.1)..last + 1 {
            if !meter.has_room() {
                *resume = (AXIS, line);
                return false;
            }
            let chord = chords.at((line - center) as f32 - 0.5);
            meter.charge(4 + self.narrow_sides(stamp, (AXIS, line as usize), chord));
        }
        resume.1 = 0;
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
            let from = low - (cell << bits);
            let to = high - (cell << bits);
            let insets = match (from <= 0, to >= side) {
                (true, true) => [side as u8; 2],
                (true, false) => [to as u8, 0],
                (false, true) => [0, (side - from) as u8],
                (false, false) => break,
            };
            for span in column_spans(self.columns, first_column + cell as usize * stride) {
                visited += 1;
                if stamp.floors.contains(&self.spans[span].floor().into()) {
                    self.gates[span].narrow(axis, insets);
                }
            }
            visited += 4;
        }
        visited / 4
    }
}
