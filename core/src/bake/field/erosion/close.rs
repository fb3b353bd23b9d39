//! Acts on the gates that the walls have left. A span with none is removed, and a shut side between
//! two spans that stay loses its connection.
//!
//! Gates show only a cell's outline. Two kinds of cell also need a look at points inside them:
//!
//! - In a *throat*, walls' margins come in from two sides. They may meet between the gates.
//! - In the *corner* of a room, the hull of the two gates would cut the corner off.

use core::ops::Range;

use super::measure::MeasuredWalls;
use crate::{
    bake::{
        context::{BakeContext, TileWindow},
        field::{
            gates::Gates,
            inner_spans::InnerSpans,
            probes::{Probe, ProbeIndex, ProbeSearch},
        },
        raster::{CompactHeightfield, Removal, disconnect_side},
    },
    error::Result,
    math::{Aabb, Vec2, Vec3},
    memory::SplitBorrow,
    tile::Side,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum CellKind {
    Throat,
    Corner,
}

type Points = heapless::Vec<Vec2, 4>;

/// A search, which may take several batches, for a wall whose margin holds any of some points.
#[derive(Clone, Debug)]
struct PointTest {
    span: usize,
    kind: CellKind,
    /// In the window's cells.
    points: Points,
    search: ProbeSearch,
}

#[derive(Clone, Debug)]
pub(crate) struct CloseGatesStage {
    measured: MeasuredWalls,
    cursor: InnerSpans,
    /// The spans that remain of the cursor's last run.
    run: Range<usize>,
    test: Option<PointTest>,
}

impl CloseGatesStage {
    pub(crate) fn new(measured: MeasuredWalls) -> Self {
        Self { measured, cursor: InnerSpans::default(), run: 0..0, test: None }
    }

    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<CompactHeightfield>> {
        let MeasuredWalls { field, walls } = self.measured;
        if let Some(test) = self.test.take() {
            self.test = self.test_points(test, context);
        } else if field.spans.len() == 0 || self.close_spans(context) {
            walls.release(context)?;
            return Ok(Some(field));
        }
        Ok(None)
    }

    /// Goes through one batch of spans, or up to the first that needs a test. Returns whether
    /// none was left.
    fn close_spans(&mut self, context: &mut BakeContext<'_>) -> bool {
        let field = self.measured.field;
        let (columns, spans, gates) =
            (field.columns, field.spans, field.gates).split(context.bytes);
        let side_length = 1 << context.config.gate_bits();
        let window = context.window;
        // Contours also look at the ring of cells around the tile.
        let with_ring = TileWindow { border: window.border.saturating_sub(1), ..window };
        while context.meter.has_room() && self.test.is_none() {
            if self.run.is_empty() {
                let run = self.cursor.next_run(&with_ring, columns, &mut context.meter);
                let Some(run) = run else { return true };
                self.run = run;
            }
            let is_touched = |&index: &usize| {
                let span = &spans[index];
                let [_, north, east, _] = span.neighbors(index);
                let is_wide_open = gates[index].are_wide_open()
                    & gates[north].are_wide_open()
                    & gates[east].are_wide_open();
                !(span.is_enclosed() & is_wide_open) && !span.is_removed()
            };
            let Some(index) = self.run.find(is_touched) else { continue };
            let span = spans[index];
            context.meter.charge(4);
            let reader = Gates { spans, gates, side_length };
            let insets = reader.all_insets(index);
            if insets.iter().all(Option::is_none) {
                spans[index].remove(Removal::Eroded);
                continue;
            }
            // Each gate begins a mouth, unless it goes on from the gate before.
            let gate_count = insets.iter().flatten().count();
            let open_corners =
                Side::ALL.into_iter().filter(|&side| is_corner_open(&insets, side)).count();
            let inner_points = match (gate_count, gate_count - open_corners) {
                (_, 2..) => {
                    throat_points(&reader, &insets).map(|points| (CellKind::Throat, points))
                }
                (2, _) => {
                    corner_point(&reader, index, &insets).map(|points| (CellKind::Corner, points))
                }
                _ => None,
            };
            if let Some((kind, points)) = inner_points {
                let column = columns.partition_point(|&start| start as usize <= index) - 1;
                let cell =
                    Vec2 { x: (column % window.width) as f32, z: (column / window.width) as f32 };
                let points: Points =
                    points.iter().map(|&point| cell + point * (1.0 / side_length as f32)).collect();
                let radius = context.config.clearance.erosion_cells;
                let reach = Vec3::new(radius, field.scale.headroom as f32, radius);
                let around =
                    Aabb::around(points.iter().map(|point| point.at_height(span.floor().into())));
                let search = ProbeSearch::touching(
                    &Aabb::new(around.min - reach, around.max + reach),
                    &window,
                );
                self.test = Some(PointTest { span: index, kind, points, search });
            }
            // Connections to removed spans stay, as they give the contour its heights.
            for side in [Side::West, Side::South] {
                let neighbor = span.neighbors(index)[side as usize];
                if insets[side as usize].is_none() && !spans[neighbor].is_removed() {
                    disconnect_side(spans, index, side);
                }
            }
        }
        false
    }

    /// Tests for one batch, and returns the test unless it is finished.
    fn test_points(&self, mut test: PointTest, context: &mut BakeContext<'_>) -> Option<PointTest> {
        let MeasuredWalls { field, walls: table } = self.measured;
        let (spans, gates, rows, walls, blocks) =
            (field.spans, field.gates, table.rows, table.probes, table.blocks).split(context.bytes);
        let index = ProbeIndex { rows, blocks };
        let clearance = &context.config.clearance;
        let floor = i32::from(spans[test.span].floor());
        let mut is_blocked = false;
        let is_finished = test.search.advance(index, &mut context.meter, |number, meter| {
            meter.charge(8 * test.points.len());
            let wall = &walls[number];
            let center = to_vec2(index.cell(number)) + Vec2 { x: 0.5, z: 0.5 };
            is_blocked |= wall.faces(test.points[0] - center)
                && (wall.ground() - floor).abs() <= wall.storey_reach(clearance, &field.scale)
                && wall.grown(clearance).is_some_and(|shape| {
                    test.points.iter().any(|&point| shape.contains(point - center))
                });
        });
        match (test.kind, is_blocked) {
            (CellKind::Throat, true) => spans[test.span].remove(Removal::Eroded),
            (_, false) if !is_finished => return Some(test),
            (CellKind::Corner, false) => gates[test.span].set_square_corner(),
            _ => {}
        }
        None
    }
}

/// Whether a cell's gates both reach the corner at which a side starts.
#[inline]
fn is_corner_open(insets: &[Option<[i32; 2]>; 4], side: Side) -> bool {
    matches!((insets[side.turned(3) as usize], insets[side as usize]), (Some([_, 0]), Some([0, _])))
}

fn to_vec2([x, z]: [i32; 2]) -> Vec2 {
    Vec2 { x: x as f32, z: z as f32 }
}

/// Points on the way through a cell, if it has two mouths: runs of gates with no break in them.
#[inline]
fn throat_points(gates: &Gates<'_>, insets: &[Option<[i32; 2]>; 4]) -> Option<Points> {
    let mut mouths = Side::ALL.into_iter().filter_map(|first| {
        let [from_start, _] = insets[first as usize].filter(|_| !is_corner_open(insets, first))?;
        let mut sides = (0..4).map(|turns| first.turned(turns));
        let last = sides.find(|side| !is_corner_open(insets, side.turned(1)))?;
        Some([(first, from_start), (last, gates.side_length - insets[last as usize]?[1])])
    });
    let middle = |ends: [(Side, i32); 2]| {
        let [start, end] = ends.map(|(side, along)| to_vec2(gates.point(side, along)));
        start.lerp(end, 0.5)
    };
    let [from, to] = [mouths.next()?, mouths.next()?].map(middle);
    Some([0.125, 0.375, 0.625, 0.875].map(|fraction| from.lerp(to, fraction)).into())
}

/// The corner of a room, for a span with just two gates, if a wall runs straight away from each.
#[inline]
fn corner_point(gates: &Gates<'_>, index: usize, insets: &[Option<[i32; 2]>; 4]) -> Option<Points> {
    let second = Side::ALL.into_iter().find(|&side| is_corner_open(insets, side))?;
    let first = second.turned(3);
    let straight_inset = |side: Side, end: usize| {
        let inset = insets[side as usize]?[end];
        let beyond = gates.insets(gates.spans[index].neighbors(index)[side as usize], side)?;
        (beyond[end] == inset).then_some(inset)
    };
    let start = gates.point(first, straight_inset(first, 0)?);
    let end = gates.point(second, gates.side_length - straight_inset(second, 1)?);
    Some([to_vec2(start) + to_vec2(end) - to_vec2(gates.point(second, 0))].into())
}
