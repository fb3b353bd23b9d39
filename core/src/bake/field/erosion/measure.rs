//! Lists a wall for each missing connection, and measures it on the triangles and the obstacles.
//!
//! What is in the agent's way lies between its climb and its head, above the ground that it stands
//! on. That ground isn't known while triangles are rasterised, so this takes a second pass.

use bytemuck::Zeroable;

use super::wall::{Supports, Wall, WallKind};
use crate::{
    bake::{
        context::BakeContext,
        field::probes::{ProbeCursor, ProbeTable, TriangleScan, WindowTriangle},
        input::{BakeConfig, Source, Volume, clip_to_square},
        raster::{CompactHeightfield, HeightScale, OpenSpan, SpanGates},
    },
    error::Result,
    geometry::Area,
    math::{Aabb, Vec2, Vec3, ceil, clamp, floor, max, min},
    memory::SplitBorrow,
    tile::Side,
};

/// Half a cell's side, and a hair more, so that a wall on a cell's side is found in that cell.
const HALF_CELL: f32 = 0.5 + 1.0 / 256.0;

/// The connected spans, and the walls beside them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeasuredWalls {
    pub(super) field: CompactHeightfield,
    pub(super) walls: ProbeTable<Wall>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box the chunk in")]
enum MeasurePhase {
    /// `grounds` is the range of the listed walls' grounds.
    List {
        column: usize,
        span: usize,
        grounds: [i32; 2],
    },
    Triangles(TriangleScan),
    Obstacles {
        volume: u32,
        cursor: Option<ProbeCursor>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct MeasureWallsStage {
    output: MeasuredWalls,
    phase: MeasurePhase,
}

impl MeasureWallsStage {
    pub(crate) fn new(field: CompactHeightfield, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(field.spans.end()));
        let field = CompactHeightfield { gates: context.arena.take(field.spans.len())?, ..field };
        Ok(Self {
            output: MeasuredWalls { field, walls: ProbeTable::new(context)? },
            phase: MeasurePhase::List { column: 0, span: 0, grounds: [i32::MAX, i32::MIN] },
        })
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<MeasuredWalls>> {
        let MeasuredWalls { field, walls: table } = self.output;
        match &mut self.phase {
            MeasurePhase::List { column, grounds, .. }
                if *column == context.window.column_count() || field.spans.len() == 0 =>
            {
                if table.probes.len() == 0 {
                    return Ok(Some(self.output));
                }
                let heights = [grounds[0] - 1, grounds[1] + field.scale.headroom];
                let scan = TriangleScan::new(&field, 0..context.window.depth, heights, context);
                self.phase = MeasurePhase::Triangles(scan);
            }
            MeasurePhase::List { .. } => self.list(context)?,
            MeasurePhase::Triangles(scan) => {
                let (rows, walls) = (table.rows, table.probes).split(context.bytes);
                let config = context.config;
                let pass = (config, &context.window, &mut context.meter);
                if scan.advance(source, pass, (rows, walls), |triangle, row, walls| {
                    add_triangle(triangle, row, walls, (config, &field.scale))
                })? {
                    self.phase = MeasurePhase::Obstacles { volume: field.volumes[0], cursor: None };
                }
            }
            MeasurePhase::Obstacles { volume, .. } if *volume >= field.volumes[1] => {
                return Ok(Some(self.output));
            }
            MeasurePhase::Obstacles { volume, cursor } => {
                let obstacle = source.volume(*volume).filter(Volume::is_obstacle);
                if let Some(obstacle) = obstacle {
                    add_obstacle(&obstacle, cursor, &self.output, context)?;
                } else {
                    *cursor = None;
                }
                *volume += u32::from(cursor.is_none());
            }
        }
        Ok(None)
    }

    /// Opens the gates of one batch of a row's spans, and lists their walls.
    fn list(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        debug_assert!(matches!(self.phase, MeasurePhase::List { .. }));
        let MeasurePhase::List { column, span: next, grounds } = &mut self.phase else {
            return Ok(());
        };
        let MeasuredWalls { field, walls: table } = &mut self.output;
        let window = context.window;
        let slots = context.arena.with_free_space(table.probes);
        let (columns, spans, gates, rows, slots) =
            (field.columns, field.spans, field.gates, table.rows, slots).split(context.bytes);
        let mut walls = context.arena.slice_vec(table.probes, slots);
        // Only walls within the erosion's reach of the tile matter.
        let erosion = context.config.clearance.erosion;
        let [xs, zs] = [0, 1].map(|axis| window.inner(axis, ceil(erosion) as usize));
        let row = *column / window.width;
        let row_end = (row + 1) * window.width;
        let batch = context.meter.take_batch(next, columns[row_end] as usize);
        gates[batch.clone()].fill(SpanGates::zeroed());

        let lowest_toe = lowest_toe(context.config, &field.scale);
        for (index, span) in batch.clone().zip(&spans[batch]) {
            if (span.is_enclosed() & span.footing().is_on_top())
                || span.is_removed()
                || erosion == 0.0
            {
                continue;
            }
            while columns[*column + 1] as usize <= index {
                *column += 1;
            }
            context.meter.charge(4);
            let ground = span.ground(&field.scale);
            let mut list = |side: Side, kind: WallKind| -> Result<()> {
                let wall = Wall::new(*column - row * window.width, side, kind, ground);
                let [x, z] = wall.cell(row).map(|at| at as usize);
                if xs.contains(&x) && zs.contains(&z) {
                    *grounds = [grounds[0].min(ground), grounds[1].max(ground)];
                    walls.push(wall)?;
                }
                Ok(())
            };
            let is_missing = |side: Side| span.neighbor(index, side).is_none();
            for side in Side::ALL {
                if is_missing(side) {
                    list(side, WallKind::Side)?;
                    if is_missing(side.turned(1)) {
                        list(side, WallKind::Diagonal)?;
                    }
                }
                if i32::from(span.floor()) - ground > lowest_toe
                    && rises_to_wall(spans, index, side)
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

/// Enlarges some walls of one row by a triangle, and returns the work done.
#[inline(always)]
fn add_triangle(
    triangle: &WindowTriangle,
    row: usize,
    walls: &mut [Wall],
    (config, scale): (&BakeConfig, &HeightScale),
) -> usize {
    let Aabb { min: low, max: high } = triangle.bounds;
    let lowest = lowest_obstruction(triangle, (config, scale));
    let mut slice = (None, Slice::new());
    let mut work = 0;
    for wall in walls {
        let band = [lowest, scale.headroom - 1].map(|rise| (wall.ground() + rise) as f32);
        let center = wall.center(row);
        let overlaps = |low: f32, high: f32, center: f32| {
            (low <= center + HALF_CELL) & (center - HALF_CELL <= high)
        };
        if !((high.y > band[0])
            & (low.y < band[1])
            & overlaps(low.x, high.x, center.x)
            & overlaps(low.z, high.z, center.z))
        {
            continue;
        }
        if slice.0.replace(wall.ground()) != Some(wall.ground()) {
            slice.1 = slice_between(triangle, band);
        }
        let mut shape = Supports::EMPTY;
        clip_to_square(&slice.1, center, HALF_CELL, |point| shape.add_point(point));
        work += 8 * slice.1.len();
        if !shape.is_empty() {
            wall.include(&shape);
        }
    }
    work
}

type Slice = heapless::Vec<Vec2, 6>;

/// The outline, seen from above, of a triangle's part between two heights.
#[inline]
fn slice_between(triangle: &WindowTriangle, [bottom, top]: [f32; 2]) -> Slice {
    let [a, b, c] = triangle.shape.vertices;
    let mut outline = Slice::new();
    for [from, to] in [[a, b], [b, c], [c, a]] {
        if max(from.y, to.y) < bottom || min(from.y, to.y) > top {
            continue;
        }
        for (end, other) in [(from, to), (to, from)] {
            let y = clamp(end.y, bottom, top);
            let fraction = if y == end.y { 0.0 } else { (y - end.y) / (other.y - end.y) };
            let point = Vec2::from_xz(end).lerp(Vec2::from_xz(other), fraction);
            outline.extend((outline.last() != Some(&point)).then_some(point));
        }
    }
    // An upright triangle, as most walls are, is a segment: its two extreme points will do.
    let [a, b, c] = [a, b, c].map(Vec2::from_xz);
    let size = triangle.bounds.size();
    if (b - a).cross(c - a).abs() <= max(size.x, size.z) * (1.0 / 128.0)
        && let Some(&first) = outline.first()
    {
        let along = |point: Vec2| if size.x > size.z { point.x } else { point.z };
        let ends = outline.iter().fold([first; 2], |[least, most], &point| {
            [
                if along(point) < along(least) { point } else { least },
                if along(point) > along(most) { point } else { most },
            ]
        });
        return ends.into_iter().collect();
    }
    outline
}

/// The height above the ground from which a triangle is in the agent's way.
#[inline]
fn lowest_obstruction(
    triangle: &WindowTriangle,
    (config, scale): (&BakeConfig, &HeightScale),
) -> i32 {
    /// The cosine of the steepest bank. A steeper face is a riser or a wall.
    const UPRIGHT_COSINE: f32 = 0.1;
    if triangle.area == Area::BLOCKED {
        return -1;
    }
    let climb = scale.climb.max(1);
    let normal = triangle.shape.normal;
    let is_bank = normal.y > 0.0
        && normal.y * normal.y > UPRIGHT_COSINE * UPRIGHT_COSINE * normal.dot(normal)
        && !triangle.shape.is_gentle(config);
    if is_bank { toe_height(normal, config, scale).min(climb) } else { climb }
}

/// A capsule can't stand on a steep bank, so it stops where its round foot meets the bank. That is a
/// radius short of where the bank has this height.
fn toe_height(normal: Vec3, config: &BakeConfig, scale: &HeightScale) -> i32 {
    let sine = libm::sqrtf(Vec2::from_xz(normal).length_squared());
    let radii = 2.0 * sine / (normal.length() + normal.y + sine);
    floor(radii * config.grid.agent_radius / config.grid.cell_height * scale.cell_height() as f32)
}

/// The least [`toe_height`] of any bank.
fn lowest_toe(config: &BakeConfig, scale: &HeightScale) -> i32 {
    toe_height(Vec3::new(config.max_gradient, 1.0, 0.0), config, scale)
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

/// Enlarges one run of walls by an obstacle. `cursor` is `None` before the first and after the last.
fn add_obstacle(
    obstacle: &Volume<'_>,
    cursor: &mut Option<ProbeCursor>,
    MeasuredWalls { field, walls: table }: &MeasuredWalls,
    context: &mut BakeContext<'_>,
) -> Result<()> {
    let BakeContext { config, window, .. } = *context;
    let Some(bounds) = obstacle.marked_bounds(config)? else {
        *cursor = None;
        return Ok(());
    };
    let bounds = window.box_in_cells(config, &bounds);
    let (rows, walls) = (table.rows, table.probes).split(context.bytes);
    let scan = cursor.get_or_insert_with(|| ProbeCursor::new(&bounds, &window));
    let Some((row, run)) = scan.next_run(rows, walls, &mut context.meter) else {
        *cursor = None;
        return Ok(());
    };
    let floors = field.floors_within(&bounds);
    for wall in walls[run].iter_mut().filter(|wall| floors.contains(&wall.ground())) {
        let center = wall.center(row);
        let outline = obstacle.outline_around(window.point(config, center.at_height(0.0)), config);
        context.meter.charge(8 * outline.len());
        let mut shape = Supports::EMPTY;
        clip_to_square(&outline, Vec2::default(), HALF_CELL, |point| shape.add_point(point));
        if !shape.is_empty() {
            wall.include(&shape);
        }
    }
    Ok(())
}
