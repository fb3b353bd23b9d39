//! Stamps each wall, together with the like walls that continue it in a straight line.

use super::{
    stamp::{Stamp, Stamper},
    state::Erosion,
    wall::{Wall, WallKind},
};
use crate::{
    bake::{
        context::{BakeContext, TileWindow, WorkMeter},
        field::probes::Probe,
        input::Clearance,
        raster::HeightScale,
    },
    memory::SplitBorrow,
};

/// The most walls that are stamped as one.
const MAX_RUN: i32 = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct RunStamper {
    row: usize,
    wall: usize,
    /// The stamp that a batch ended in.
    unfinished: Option<Stamp>,
}

impl RunStamper {
    /// Works for one batch, and returns whether all the walls are stamped.
    pub(super) fn advance(&mut self, erosion: &Erosion, context: &mut BakeContext<'_>) -> bool {
        let Erosion { field, gates, first_gated, walls: table } = *erosion;
        let (words, spans, gates, rows, walls) =
            (field.columns.words, field.spans, gates, table.rows, table.probes)
                .split(context.bytes);
        let window = context.window;
        let mut stamper = Stamper {
            columns: field.columns.view(words),
            spans: &spans[first_gated..][..gates.len()],
            gates,
            first_gated,
            size: [window.width as i32, window.depth as i32],
            gate_bits: context.config.gate_bits(),
        };
        let clearance = &context.config.clearance;
        let mut table = WallRows {
            rows,
            walls,
            scale: field.scale,
            reaches: [false, true]
                .map(|is_measured| Wall::storey_reach(is_measured, clearance, &field.scale)),
        };
        let meter = &mut context.meter;
        let mut next = self.unfinished.take();
        loop {
            if let Some(stamp) = &mut next
                && !stamper.apply(stamp, meter)
            {
                self.unfinished = next;
                return false;
            }
            if self.wall == table.walls.len() || !meter.has_room() {
                return self.wall == table.walls.len();
            }
            while self.wall == rows[self.row + 1] as usize {
                self.row += 1;
            }
            next = table.take_stamp([self.wall, self.row], clearance, &window, meter);
            self.wall += 1;
        }
    }
}

struct WallRows<'a> {
    rows: &'a [u32],
    walls: &'a mut [Wall],
    scale: HeightScale,
    /// [`Wall::storey_reach`] without and with a measured shape.
    reaches: [i32; 2],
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
        meter.charge(8);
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
                meter.charge(2);
                if len == MAX_RUN || !self.walls[next].continues(&wall) {
                    cells.end = cells.end.min(cell[along] + len);
                    break;
                }
                self.walls[next].set_stamped();
                len += 1;
            }
            shape.stretch(along, (len - 1) as f32);
        }
        let reach = self.reaches[usize::from(wall.is_measured())];
        let floors = wall.ground() - reach..wall.ground() + reach + 1;
        Some(Stamp { shape, cell, cells, floors, resume: [0; 2] })
    }

    /// The wall that is `offset` cells from this one on x (0) or z (1), and hides it from there on.
    #[inline(always)]
    fn occluder(&self, wall: &Wall, row: usize, axis: usize, offset: i32) -> Option<usize> {
        let mut place = [wall.x(), row as i32];
        place[axis] += offset;
        let &[start, end, ..] = self.rows.get(place[1] as usize..)? else { return None };
        let in_row = &self.walls[start as usize..end as usize];
        let is_before = |other: &Wall| other.x() < place[0];
        let first = match in_row.len() {
            0..=16 => in_row.iter().take_while(|other| is_before(other)).count(),
            _ => in_row.partition_point(is_before),
        };
        for (index, other) in in_row.iter().enumerate().skip(first) {
            if other.x() != place[0] || !other.may_hide_others() {
                break;
            } else if wall.is_occluded_by(other, &self.scale) {
                return Some(start as usize + index);
            }
        }
        None
    }
}
