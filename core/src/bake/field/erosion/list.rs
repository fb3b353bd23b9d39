//! Lists a wall for each missing connection.
//!
//! Walls hide and continue one another only along a *line*: a column of cells for those that face
//! west or east, and otherwise a row. So a share of whole lines gives the same stamps alone as with
//! all the rest. The window's rows are the first lines, and its columns the last.

use core::ops::Range;

use super::{
    outline::lowest_toe,
    state::Erosion,
    wall::{Wall, WallKind},
};
use crate::{
    bake::{
        context::{BakeContext, TileWindow},
        field::probes::{Probe, ProbeTable},
        raster::SpanGraph,
    },
    error::Result,
    math::{ceil, lanes::LaneIndices},
    memory::{SliceVec, SplitBorrow},
    tile::Side,
};

pub(super) fn line_count(window: &TileWindow) -> usize {
    window.depth + window.width
}

/// The rows of spans that a share's walls are filed under.
pub(super) fn rows_of(lines: &Range<usize>, window: &TileWindow) -> Range<usize> {
    if lines.end <= window.depth { lines.clone() } else { 0..window.depth }
}

/// How much of a share is listed.
pub(super) enum Listed {
    Some,
    All,
    /// The share needs more room than it may have.
    TooMany,
}

#[derive(Clone, Debug)]
pub(super) struct WallLister {
    lines: Range<usize>,
    /// The most walls that the share may have.
    capacity: usize,
    z: usize,
    next_span: usize,
    /// The column of the last wall, and how many walls that column has in any share.
    x: usize,
    walls_in_column: usize,
}

impl WallLister {
    pub(super) fn new(lines: Range<usize>, context: &BakeContext<'_>) -> Self {
        let room = context.spare_bytes().min(context.arena.free_bytes());
        // One line is the last resort, so it gets all the free scratch.
        let capacity =
            if lines.len() > 1 { ProbeTable::<Wall>::capacity_of(room) } else { usize::MAX };
        let z = rows_of(&lines, &context.window).start;
        Self { lines, capacity, z, next_span: 0, x: 0, walls_in_column: 0 }
    }

    pub(super) fn advance(
        &mut self,
        Erosion { field, walls: table, .. }: &mut Erosion,
        context: &mut BakeContext<'_>,
    ) -> Result<Listed> {
        let window = context.window;
        let slots = context.arena.with_free_space(table.probes);
        let (words, spans, far, rows, slots) =
            (field.columns.words, field.spans, field.far, table.rows, slots).split(context.bytes);
        let graph = SpanGraph { spans, far };
        let slots = if self.capacity < slots.len() { &mut slots[..self.capacity] } else { slots };
        let erosion = context.config.clearance.erosion_cells;
        let mut writer = WallWriter {
            walls: context.arena.slice_vec(table.probes, slots),
            reach: [0, 1].map(|axis| window.inner(axis, ceil(erosion) as usize)),
            first_column_line: window.depth,
        };
        let lowest_toe = lowest_toe(context.config, &field.scale);
        let end_row = if erosion > 0.0 { rows_of(&self.lines, &window).end } else { self.z };

        while self.z < end_row && context.meter.has_room() {
            let row = field.columns.view(words).row(self.z);
            self.next_span = self.next_span.max(row.start(0));
            let batch = self.next_span..row.all().end.min(self.next_span + 256);
            context.meter.charge(2 + batch.len() / 4);
            self.next_span = batch.end;
            for (index, span) in batch.clone().zip(&spans[batch]) {
                if (span.is_enclosed() & span.footing().is_on_top()) || span.is_removed() {
                    continue;
                }
                while row.start(self.x + 1) <= index {
                    self.x += 1;
                    self.walls_in_column = 0;
                }
                context.meter.charge(2);
                let ground = span.ground(&field.scale);
                let has_toe = i32::from(span.floor()) - ground > lowest_toe;
                match self.list_span(graph, index, (ground, has_toe), &mut writer) {
                    Err(_) if self.lines.len() > 1 => return Ok(Listed::TooMany),
                    outcome => outcome?,
                }
            }
            if self.next_span == row.all().end {
                self.z += 1;
                self.x = 0;
                self.walls_in_column = 0;
                rows[self.z] = writer.walls.len() as u32;
            }
        }
        let len = writer.walls.len();
        context.arena.resize(&mut table.probes, len)?;
        if self.z < end_row {
            return Ok(Listed::Some);
        }
        rows[end_row..].fill(len as u32);
        Ok(Listed::All)
    }

    #[inline(always)]
    fn list_span(
        &mut self,
        graph: SpanGraph<'_>,
        index: usize,
        (ground, has_toe): (i32, bool),
        writer: &mut WallWriter<'_>,
    ) -> Result<()> {
        let missing = graph[index].missing_sides();
        for side in LaneIndices(missing).map(|side| Side::West.turned(side)) {
            self.list(side, WallKind::Side, ground, writer)?;
            if missing >> side.turned(1) as u32 & 1 == 1 {
                self.list(side, WallKind::Diagonal, ground, writer)?;
            }
        }
        if has_toe {
            for side in Side::ALL.into_iter().filter(|&side| rises_to_wall(graph, index, side)) {
                self.list(side, WallKind::Toe, ground, writer)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn list(
        &mut self,
        side: Side,
        kind: WallKind,
        ground: i32,
        writer: &mut WallWriter<'_>,
    ) -> Result<()> {
        let wall = Wall::new(self.x, side, kind, ground, self.walls_in_column);
        let [x, z] = wall.cell(self.z);
        if !(writer.reach[0].contains(&(x as usize)) & writer.reach[1].contains(&(z as usize))) {
            return Ok(());
        }
        self.walls_in_column += 1;
        let is_in_column_line =
            kind != WallKind::Diagonal && matches!(side, Side::West | Side::East);
        let line = if is_in_column_line { writer.first_column_line + self.x } else { self.z };
        if self.lines.contains(&line) {
            writer.walls.push(wall)?;
        }
        Ok(())
    }
}

struct WallWriter<'a> {
    walls: SliceVec<'a, Wall>,
    /// The cells within the erosion's reach of the tile, on x and on z. No other walls matter.
    reach: [Range<usize>; 2],
    first_column_line: usize,
}

/// Whether the spans towards one side rise ever farther above their ground, and end at a missing
/// connection. They are then a steep bank that leads up to a wall, and no step.
fn rises_to_wall(spans: SpanGraph<'_>, mut index: usize, side: Side) -> bool {
    while let Some(next) = spans.neighbor(index, side) {
        if !spans[next].footing().is_deeper_than(spans[index].footing()) {
            return false;
        }
        index = next;
    }
    true
}
