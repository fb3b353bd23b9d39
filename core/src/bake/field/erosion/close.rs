//! Acts on the gates that the walls have left. A span with none is removed, and a shut side between
//! two spans that stay loses its connection.
//!
//! Gates show only a cell's outline. Two kinds of cell also need a look at points inside them:
//!
//! - In a *throat*, walls' margins come in from two sides. They may meet between the gates.
//! - In the *corner* of a room, the hull of the two gates would cut the corner off.

use core::ops::Range;

use super::{state::Erosion, wall::Wall};
use crate::{
    bake::{
        context::{BakeContext, TileWindow},
        field::{
            gates::{GateLookup, GateRun, Gates},
            inner_spans::InnerSpans,
            probes::{Probe, ProbeIndex, ProbeSearch},
        },
        raster::{OpenSpan, Removal, SpanGates, SpanGraphMut},
    },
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

/// One pass over the spans, with one share of the walls.
#[derive(Clone, Debug)]
pub(super) struct GateCloser {
    /// Whether no other share is to come. Until then, a pass only notes which points are blocked.
    pub(super) is_last: bool,
    cursor: InnerSpans,
    /// The spans that remain of the cursor's last run.
    run: Range<usize>,
    test: Option<PointTest>,
}

impl GateCloser {
    pub(super) fn new(is_last: bool) -> Self {
        Self { is_last, cursor: InnerSpans::default(), run: 0..0, test: None }
    }

    /// Works for one batch, and returns whether the pass is finished.
    pub(super) fn advance(&mut self, erosion: &Erosion, context: &mut BakeContext<'_>) -> bool {
        while context.meter.has_room() {
            if let Some(test) = self.test.take() {
                self.test = self.test_points(test, erosion, context);
            } else if self.close_spans(erosion, context) {
                return true;
            }
        }
        false
    }

    /// Goes through one batch of spans, or up to the first that needs a test. Returns whether
    /// none was left.
    fn close_spans(&mut self, erosion: &Erosion, context: &mut BakeContext<'_>) -> bool {
        let Erosion { field, gates, first_gated, .. } = *erosion;
        let (words, spans, far, gates) =
            (field.columns.words, field.spans, field.far, gates).split(context.bytes);
        let columns = field.columns.view(words);
        let mut graph = SpanGraphMut { spans, far };
        let lookup = GateRun { first: first_gated, gates };
        let side_length = 1 << context.config.gate_bits();
        let window = context.window;
        // Contours also look at the ring of cells around the tile.
        let with_ring = TileWindow { border: window.border.saturating_sub(1), ..window };
        while context.meter.has_room() {
            if self.run.is_empty() {
                let Some(run) = self.cursor.next_run(&with_ring, columns, &mut context.meter)
                else {
                    return true;
                };
                context.meter.charge(run.len() / 2);
                self.run = run;
            }
            let found = graph.specialized(
                #[inline(always)]
                |graph| {
                    for index in self.run.clone() {
                        if let Some(kind) =
                            close_span(graph, index, (lookup, side_length), self.is_last)
                        {
                            self.run.start = index + 1;
                            return Some((index, kind));
                        }
                    }
                    self.run.start = self.run.end;
                    None
                },
            );
            let gates = Gates { graph: graph.view(), lookup, side_length };
            if let Some((span, kind)) = found
                && let Some(points) = inner_points(&gates, span, kind)
            {
                let z = self.cursor.row + with_ring.border;
                let cell = Vec2 { x: columns.row(z).x_of(span) as f32, z: z as f32 };
                let points: Points =
                    points.iter().map(|&point| cell + point * (1.0 / side_length as f32)).collect();
                let radius = context.config.clearance.erosion_cells;
                let reach = Vec3::new(radius, field.scale.headroom as f32, radius);
                let floor = graph[span].floor().into();
                let around = Aabb::around(points.iter().map(|point| point.at_height(floor)));
                let bounds = Aabb::new(around.min - reach, around.max + reach);
                let search = ProbeSearch::touching_box(&bounds, &window);
                self.test = Some(PointTest { span, kind, points, search });
                context.meter.charge(16);
                break;
            }
        }
        false
    }

    /// Tests for one batch, and returns the test unless it is finished.
    fn test_points(
        &self,
        mut test: PointTest,
        Erosion { field, gates, first_gated, walls: table }: &Erosion,
        context: &mut BakeContext<'_>,
    ) -> Option<PointTest> {
        let (spans, gates, rows, walls, blocks) =
            (field.spans, *gates, table.rows, table.probes, table.blocks).split(context.bytes);
        let index = ProbeIndex { rows, blocks };
        let clearance = &context.config.clearance;
        let reaches = [false, true]
            .map(|is_measured| Wall::storey_reach(is_measured, clearance, &field.scale));
        let floor = i32::from(spans[test.span].floor());
        let gates = &mut gates[test.span - first_gated];
        let mut is_blocked = gates.is_blocked_inside();
        let is_finished = test.search.advance(index, &mut context.meter, |number| {
            let wall = &walls[number];
            let center = to_vec2(index.cell(number)) + Vec2 { x: 0.5, z: 0.5 };
            is_blocked = is_blocked
                || wall.faces(test.points[0] - center)
                    && (wall.ground() - floor).abs() <= reaches[usize::from(wall.is_measured())]
                    && wall.grown(clearance).is_some_and(|shape| {
                        test.points.iter().any(|&point| shape.contains(point - center))
                    });
            1 + test.points.len()
        });
        match (test.kind, is_blocked) {
            (_, false) if !is_finished => return Some(test),
            (_, true) if !self.is_last => gates.set_blocked_inside(),
            (CellKind::Throat, true) => spans[test.span].remove(Removal::Eroded),
            (CellKind::Corner, false) if self.is_last => gates.set_square_corner(),
            _ => {}
        }
        None
    }
}

/// Looks at a span's gates, and acts on them if it `may_act`. Returns the kind of its cell, if that may
/// need a look inside.
#[inline(always)]
fn close_span(
    graph: &mut SpanGraphMut<'_>,
    index: usize,
    (lookup, side_length): (GateRun<'_>, i32),
    may_act: bool,
) -> Option<CellKind> {
    let [west, north, east, south] = graph.view().neighbors(index);
    let owners = [lookup.of(index), lookup.of(north), lookup.of(east)];
    let is_wide_open =
        owners[0].are_wide_open() & owners[1].are_wide_open() & owners[2].are_wide_open();
    if (is_wide_open & graph[index].is_enclosed()) || graph[index].is_removed() {
        return None;
    }
    let outline = CellOutline::new(&graph[index], owners, side_length);
    if outline.gates == 0 {
        if may_act {
            graph[index].remove(Removal::Eroded);
        }
        return None;
    }
    // Each gate begins a mouth, unless it goes on from the gate before.
    let mouths = outline.gates & !outline.open_corners;
    let kind =
        match (mouths & mouths.wrapping_sub(1) != 0, GATE_COUNTS[outline.gates as usize % 16]) {
            (true, _) => Some(CellKind::Throat),
            (false, 2) => Some(CellKind::Corner),
            _ => None,
        };
    // Connections to removed spans stay, as they give the contour its heights.
    let is_shut = |side: Side| may_act && outline.gates >> side as u32 & 1 == 0;
    if is_shut(Side::West) && !graph[west].is_removed() {
        graph.disconnect_side(index, Side::West);
    }
    if is_shut(Side::South) && !graph[south].is_removed() {
        graph.disconnect_side(index, Side::South);
    }
    kind
}

/// The number of bits in each set of sides.
const GATE_COUNTS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

/// What is open of a cell's outline, with a bit for each [`Side`].
struct CellOutline {
    gates: u32,
    /// Whether two gates both reach the corner at which the side starts.
    open_corners: u32,
}

impl CellOutline {
    /// Takes the gates of a span, and of its neighbours to the north and the east.
    #[inline(always)]
    fn new(span: &OpenSpan, [own, north, east]: [SpanGates; 3], side_length: i32) -> Self {
        // Each side's lower inset and then its upper one, in the bytes of one word.
        const ONES: u64 = 0x0001_0001_0001_0001;
        let word = |gates: SpanGates| u64::from(u32::from_le_bytes(bytemuck::cast(gates)));
        let insets = word(own) & 0xffff
            | word(north) & 0xffff_0000
            | (word(east) & 0xffff) << 32
            | word(own) >> 16 << 48;
        let [lower, upper] = [insets & (0x7f * ONES), insets >> 8 & (0x7f * ONES)];
        // One in each side's lane if it is under a limit, and those ones gathered into four bits.
        let is_under = |lanes: u64, limit: u64| !(lanes + (0x100 - limit) * ONES) >> 8 & ONES;
        let bits =
            |lanes: u64| (lanes.wrapping_mul(1 << 60 | 1 << 45 | 1 << 30 | 1 << 15) >> 60) as u32;

        // As in `Gates::insets`, an inset counts as at least one.
        let [lower_is_zero, upper_is_zero] = [is_under(lower, 1), is_under(upper, 1)];
        let blocked = lower + lower_is_zero + upper + upper_is_zero;
        let gates = bits(is_under(blocked, side_length as u64)) & !span.missing_sides();
        // The first two sides run upwards, and the others downwards.
        let [lower, upper] = [bits(lower_is_zero), bits(upper_is_zero)];
        let from_start = (lower & 0b0011 | upper & 0b1100) & gates;
        let to_end = (upper & 0b0011 | lower & 0b1100) & gates;
        Self { gates, open_corners: from_start & (to_end << 1 | to_end >> 3) }
    }
}

#[inline(never)]
fn inner_points(gates: &Gates<'_, GateRun<'_>>, index: usize, kind: CellKind) -> Option<Points> {
    let insets = gates.all_insets(index);
    match kind {
        CellKind::Throat => throat_points(gates, &insets),
        CellKind::Corner => corner_point(gates, index, &insets),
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
fn throat_points(gates: &Gates<'_, GateRun<'_>>, insets: &[Option<[i32; 2]>; 4]) -> Option<Points> {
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
fn corner_point(
    gates: &Gates<'_, GateRun<'_>>,
    index: usize,
    insets: &[Option<[i32; 2]>; 4],
) -> Option<Points> {
    let second = Side::ALL.into_iter().find(|&side| is_corner_open(insets, side))?;
    let first = second.turned(3);
    let straight_inset = |side: Side, end: usize| {
        let inset = insets[side as usize]?[end];
        let beyond = gates.insets(gates.graph.toward(index, side), side)?;
        (beyond[end] == inset).then_some(inset)
    };
    let start = gates.point(first, straight_inset(first, 0)?);
    let end = gates.point(second, gates.side_length - straight_inset(second, 1)?);
    Some([to_vec2(start) + to_vec2(end) - to_vec2(gates.point(second, 0))].into())
}
