//! Lists a wall for each missing connection, and measures it on the triangles and the obstacles.
//!
//! What is in the agent's way depends on the ground that it stands on. That isn't known while
//! triangles are rasterised, so this takes a second pass.

use bytemuck::Zeroable;

use super::{
    outline::{WallMeasurer, lowest_toe},
    wall::{Wall, WallKind},
};
use crate::{
    bake::{
        context::BakeContext,
        field::{
            probes::{Probe, ProbeIndex, ProbeSearch, ProbeTable},
            triangle_scan::TriangleScan,
        },
        input::{Source, Volume},
        raster::{CompactHeightfield, OpenSpan, SpanGates},
    },
    error::Result,
    math::{Vec2, Vec3, ceil, lanes::LaneIndices},
    memory::SplitBorrow,
    tile::Side,
};

/// The connected spans, and the walls beside them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeasuredWalls {
    pub(super) field: CompactHeightfield,
    pub(super) walls: ProbeTable<Wall>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box the chunk in")]
enum MeasurePhase {
    List { column: usize, span: usize },
    Index,
    Triangles(TriangleScan),
    Obstacles { volume: u32, search: Option<ProbeSearch> },
}

#[derive(Clone, Debug)]
pub(crate) struct MeasureWallsStage {
    output: MeasuredWalls,
    phase: MeasurePhase,
    lowest_toe: i32,
}

impl MeasureWallsStage {
    pub(crate) fn new(field: CompactHeightfield, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(field.spans.end()));
        let field = CompactHeightfield { gates: context.arena.take(field.spans.len())?, ..field };
        Ok(Self {
            output: MeasuredWalls { field, walls: ProbeTable::new(context)? },
            phase: MeasurePhase::List { column: 0, span: 0 },
            lowest_toe: lowest_toe(context.config, &field.scale),
        })
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<MeasuredWalls>> {
        let MeasuredWalls { field, walls: table } = &mut self.output;
        match &mut self.phase {
            MeasurePhase::List { column, .. }
                if *column == context.window.column_count() || field.spans.len() == 0 =>
            {
                if table.probes.len() == 0 {
                    return Ok(Some(self.output));
                }
                self.phase = MeasurePhase::Index;
            }
            MeasurePhase::List { .. } => self.list(context)?,
            MeasurePhase::Index if table.is_indexed() => {
                let scan =
                    TriangleScan::new(field, 0..context.window.depth, table.grounds, context);
                self.phase = MeasurePhase::Triangles(scan);
            }
            MeasurePhase::Index => table.index(context)?,
            MeasurePhase::Triangles(scan) => {
                let (rows, walls, blocks) =
                    (table.rows, table.probes, table.blocks).split(context.bytes);
                let mut measurer = WallMeasurer::new(walls, context.config, field);
                let pass = (context.config, &context.window, &mut context.meter);
                if scan.advance(source, pass, ProbeIndex { rows, blocks }, &mut measurer)? {
                    self.phase = MeasurePhase::Obstacles { volume: field.volumes[0], search: None };
                }
            }
            MeasurePhase::Obstacles { volume, .. } if *volume >= field.volumes[1] => {
                return Ok(Some(self.output));
            }
            MeasurePhase::Obstacles { volume, search } => {
                *search = match source.volume(*volume).filter(Volume::is_obstacle) {
                    Some(obstacle) => {
                        add_obstacle(&obstacle, search.take(), &self.output, context)?
                    }
                    None => None,
                };
                if search.is_none() {
                    *volume = context.volume_after(source, *volume);
                }
            }
        }
        Ok(None)
    }

    /// Opens the gates of one batch of a row's spans, and lists their walls.
    fn list(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        debug_assert!(matches!(self.phase, MeasurePhase::List { .. }));
        let MeasurePhase::List { column, span: next } = &mut self.phase else {
            return Ok(());
        };
        let MeasuredWalls { field, walls: table } = &mut self.output;
        let window = context.window;
        let slots = context.arena.with_free_space(table.probes);
        let (columns, spans, gates, rows, slots) =
            (field.columns, field.spans, field.gates, table.rows, slots).split(context.bytes);
        let mut walls = context.arena.slice_vec(table.probes, slots);
        // Only walls within the erosion's reach of the tile matter.
        let erosion = context.config.clearance.erosion_cells;
        let [xs, zs] = [0, 1].map(|axis| window.inner(axis, ceil(erosion) as usize));
        let row = *column / window.width;
        let row_end = (row + 1) * window.width;
        let batch = context.meter.take_batch(next, columns[row_end] as usize);
        gates[batch.clone()].fill(SpanGates::zeroed());

        let is_within_reach =
            |[x, z]: [i32; 2]| xs.contains(&(x as usize)) & zs.contains(&(z as usize));
        for (index, span) in batch.clone().zip(&spans[batch]).filter(|_| erosion > 0.0) {
            if (span.is_enclosed() & span.footing().is_on_top()) || span.is_removed() {
                continue;
            }
            while columns[*column + 1] as usize <= index {
                *column += 1;
            }
            context.meter.charge(4);
            let ground = span.ground(&field.scale);
            let mut list = |side: Side, kind: WallKind| {
                let wall = Wall::new(*column - row * window.width, side, kind, ground);
                if is_within_reach(wall.cell(row)) { walls.push(wall).map(drop) } else { Ok(()) }
            };
            let missing = span.missing_sides();
            for side in LaneIndices(missing).map(|side| Side::West.turned(side)) {
                list(side, WallKind::Side)?;
                if missing >> side.turned(1) as u32 & 1 == 1 {
                    list(side, WallKind::Diagonal)?;
                }
            }
            if i32::from(span.floor()) - ground > self.lowest_toe {
                for side in Side::ALL.into_iter().filter(|&side| rises_to_wall(spans, index, side))
                {
                    list(side, WallKind::Toe)?;
                }
            }
        }
        if *next == columns[row_end] as usize {
            *column = row_end;
        }
        let len = walls.len();
        rows[row + 1] = len as u32;
        context.arena.resize(&mut table.probes, len)
    }
}

/// Whether the spans towards one side rise ever farther above their ground, and end at a missing
/// connection. They are then a steep bank that leads up to a wall, and no step.
fn rises_to_wall(spans: &[OpenSpan], mut index: usize, side: Side) -> bool {
    while let Some(next) = spans[index].neighbor(index, side) {
        if !spans[next].footing().is_deeper_than(spans[index].footing()) {
            return false;
        }
        index = next;
    }
    true
}

/// Enlarges the walls that an obstacle reaches, for one batch. Returns the search for them, unless
/// it is finished.
fn add_obstacle(
    obstacle: &Volume<'_>,
    search: Option<ProbeSearch>,
    MeasuredWalls { field, walls: table }: &MeasuredWalls,
    context: &mut BakeContext<'_>,
) -> Result<Option<ProbeSearch>> {
    let BakeContext { config, window, .. } = *context;
    context.meter.charge(obstacle.cover_test_work());
    let Some(bounds) = obstacle.marked_bounds(config)? else { return Ok(None) };
    let mut search = search.unwrap_or_else(|| {
        let mut bounds = window.box_in_cells(config, &bounds);
        let floors = field.floors_within(&bounds);
        bounds.min.y = floors.start as f32;
        bounds.max.y = floors.end as f32;
        ProbeSearch::touching(&bounds, &window)
    });
    let (rows, walls, blocks) = (table.rows, table.probes, table.blocks).split(context.bytes);
    let index = ProbeIndex { rows, blocks };
    let is_finished = search.advance(index, &mut context.meter, |wall, meter| {
        let [x, z] = index.cell(wall).map(|at| at as f32 + 0.5);
        let outline =
            obstacle.outline_around(window.point(config, Vec3::new(x, 0.0, z)), &config.grid);
        meter.charge(8 * outline.len());
        walls[wall].include(&outline, Vec2::default());
    });
    Ok((!is_finished).then_some(search))
}
