//! The `Trace` stage. Regions come in; their raw contours go out, holes included.
//!
//! A contour is walked one cell side at a time, with its region on the left. Along another region
//! or tile it follows the sides of cells. Along a wall it runs through them, from the end of one
//! gate to the start of the next, and so around the hull of each cell's gates. Those ends stay a
//! unit away from the corners of cells, so no two walls touch.

use bytemuck::Zeroable;

use super::{
    raw::{Contour, RawContours, RawVertex, beyond},
    vertex_fan::{VertexFan, height_in_cell},
};
use crate::{
    bake::{
        context::{BakeContext, TileWindow, WorkMeter},
        field::{Gates, InnerSpans},
        input::BakeConfig,
        raster::{CompactHeightfield, HeightScale, OpenSpan, region},
    },
    error::{Limit, Result},
    memory::{SliceVec, SplitBorrow},
    tile::{Side, TilePoint, orient_2d},
};

/// The state of a walk around one contour.
#[derive(Clone, Copy, Debug)]
struct ContourWalk {
    /// The span and the side at which the contour began.
    start: (usize, Side),
    first_raw_vertex: usize,
    span: usize,
    side: Side,
    /// The span's cell, counted from the tile's origin.
    cell: [i32; 2],
    /// The edge last passed: its side, and the region beyond.
    previous: (Side, u16),
    /// Whether that edge is the side before this one, in the same cell.
    has_turned: bool,
    /// The span and the point in its cell of the last vertex, which has no height yet.
    last_vertex: (usize, [i32; 2]),
}

#[derive(Clone, Debug)]
pub(crate) struct TraceStage {
    raw_contours: RawContours,
    cursor: InnerSpans,
    walk: Option<ContourWalk>,
}

/// The region beyond a span's side. Everything unwalkable counts as [`region::REMOVED`].
#[inline(always)]
fn region_beyond(spans: &[OpenSpan], index: usize, side: Side) -> u16 {
    let region = spans[index]
        .neighbor(index, side)
        .map_or(region::REMOVED, |neighbor| spans[neighbor].region);
    if region::is_wall(region) { region::REMOVED } else { region }
}

impl TraceStage {
    pub(crate) fn new(
        field: CompactHeightfield,
        region_count: usize,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(field.area_tags.end()), "the basins are released");
        let raw_contours = RawContours {
            field,
            region_count,
            raw_vertices: context.arena.take(0)?,
            contours: context.arena.take_back(0)?,
        };
        Ok(Self { raw_contours, cursor: InnerSpans::default(), walk: None })
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Result<Option<RawContours>> {
        if let Some(walk) = self.walk.take() {
            self.walk = self.walk_contour(walk, context)?;
            return Ok(None);
        }
        let columns = self.raw_contours.field.columns.slice(context.bytes);
        let spans = self.raw_contours.field.spans.slice(context.bytes);
        let starts_contour = |index: usize, side: Side| {
            let span = &spans[index];
            let neighbor = span.neighbors(index)[side as usize];
            let on_edge = (neighbor == index) | (spans[neighbor].region != span.region);
            on_edge
                & (span.region < region::PENDING)
                & (span.distance & OpenSpan::TRACED[side as usize] == 0)
        };
        // Every contour has a west side, except a slit along x.
        let contour_start_at = |index: usize| {
            let may_be_slit = spans[index].south == 0 && !starts_contour(index, Side::West);
            let side = if may_be_slit { Side::South } else { Side::West };
            starts_contour(index, side).then_some((index, side))
        };
        while context.meter.has_room() {
            let Some(mut run) = self.cursor.next_run(&context.window, columns, &mut context.meter)
            else {
                debug_assert!(self.raw_contours.is_consistent(context.bytes));
                return Ok(Some(self.raw_contours));
            };
            if let Some(start @ (span, side)) = run.find_map(contour_start_at) {
                self.cursor.next = span;
                self.walk = Some(ContourWalk {
                    start,
                    first_raw_vertex: self.raw_contours.raw_vertices.len(),
                    span,
                    side: side.turned(1),
                    cell: cell_of(span, self.cursor.row, columns, &context.window),
                    previous: (side, region_beyond(spans, span, side)),
                    has_turned: true,
                    last_vertex: (span, [0; 2]),
                });
                break;
            }
        }
        Ok(None)
    }

    /// Walks on for one batch, and returns the walk unless the contour has closed.
    fn walk_contour(
        &mut self,
        mut walk: ContourWalk,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<ContourWalk>> {
        let RawContours { field, raw_vertices, .. } = self.raw_contours;
        let slots = context.arena.with_free_space(raw_vertices);
        let (spans, gates, slots) = (field.spans, field.gates, slots).split(context.bytes);
        let OpenSpan { region: own_region, area_class, .. } = spans[walk.start.0];
        let mut writer = ContourWriter {
            vertices: context.arena.slice_vec(raw_vertices, slots),
            config: context.config,
            scale: field.scale,
        };
        let side_length = 1 << context.config.gate_bits();
        let mut is_closed = false;
        while !is_closed && context.meter.has_room() {
            let ContourWalk { span, side, cell, .. } = walk;
            debug_assert_eq!(spans[span].region, own_region, "the walk has left its region");
            writer.write_side(
                &mut walk,
                &Gates { spans, gates, side_length },
                &mut context.meter,
            )?;
            let other_region = region_beyond(spans, span, side);
            walk.has_turned = other_region != own_region;
            if walk.has_turned {
                spans[span].distance |= OpenSpan::TRACED[side as usize];
                is_closed = (span, side) == walk.start;
                walk.previous = (side, other_region);
                walk.side = side.turned(1);
            } else {
                walk.cell = [cell[0] + side.step()[0], cell[1] + side.step()[1]];
                walk.span = spans[span].neighbors(span)[side as usize];
                walk.side = side.turned(3);
            }
        }

        if is_closed {
            writer.set_last_height(&walk, spans);
        }
        let len = writer.vertices.len();
        context.arena.resize(&mut self.raw_contours.raw_vertices, len)?;
        if !is_closed {
            return Ok(Some(walk));
        }
        let first_raw_vertex = walk.first_raw_vertex as u32;
        let raw_vertex_count = (len - walk.first_raw_vertex) as u32;
        debug_assert!(raw_vertex_count >= 3, "every contour has an area");
        let slot = context.arena.take_back(1)?;
        slot.slice_mut(context.bytes).fill(Contour {
            first_raw_vertex,
            raw_vertex_count,
            region: own_region,
            area_class: area_class.into(),
            ..Contour::zeroed()
        });
        self.raw_contours.contours =
            slot.with_len(Limit::TileVertices.check(self.raw_contours.contours.len() + 1)?);
        Ok(None)
    }
}

/// Appends the vertices that a walk passes. Only those that can matter are kept: where the contour
/// turns, where its neighbour changes, and at intervals along a wall.
struct ContourWriter<'a> {
    vertices: SliceVec<'a, RawVertex>,
    config: &'a BakeConfig,
    scale: HeightScale,
}

impl ContourWriter<'_> {
    /// Writes the vertices around the start of the walk's side.
    #[inline(always)]
    fn write_side(
        &mut self,
        walk: &mut ContourWalk,
        gates: &Gates<'_>,
        meter: &mut WorkMeter,
    ) -> Result<()> {
        let ContourWalk { span, side, previous, .. } = *walk;
        let spans = gates.spans;
        let fan = VertexFan::around(spans, span, side);
        meter.charge(2 + fan.len);
        let other_region = region_beyond(spans, span, side);
        let beyond = match other_region {
            _ if other_region == spans[span].region => None,
            region::REMOVED => Some(beyond::WALL),
            region::OUTSIDE => Some(beyond::NEXT_TILE),
            _ if spans[spans[span].neighbors(span)[side as usize]].area_class
                == spans[span].area_class =>
            {
                Some(beyond::SAME_CLASS)
            }
            _ => Some(beyond::OTHER_CLASS),
        };

        if fan.is_clear {
            let Some(beyond) = beyond else { return Ok(()) };
            let turns = side != previous.0;
            // Both regions at a border must agree on its junctions, so that test is symmetric.
            let is_junction = other_region != previous.1
                || if beyond == beyond::NEXT_TILE { turns } else { !fan.is_plain_border };
            if turns || is_junction {
                let flags = u8::from(is_junction) * RawVertex::JUNCTION;
                self.write(walk, spans, gates.point(side, 0), beyond, flags)?;
            }
            return Ok(());
        }

        meter.charge(8);
        let flags = u8::from(fan.touches_blocked_volume) * RawVertex::NO_MARGIN;
        let junction = flags | RawVertex::JUNCTION;
        if walk.has_turned
            && let Some([_, end]) = gate_ends(gates, span, previous.0)
        {
            self.write(walk, spans, end, beyond::WALL, junction)?;
        }
        match (gate_ends(gates, span, side), beyond) {
            (Some([start, _]), Some(beyond)) => self.write(walk, spans, start, beyond, junction),
            (Some([start, _]), None) => self.write(walk, spans, start, beyond::WALL, flags),
            (None, _) => match inner_vertex(gates, span, side) {
                Some(point) => self.write(walk, spans, point, beyond::WALL, flags),
                None => Ok(()),
            },
        }
    }

    /// Writes the vertex at a point of the walk's cell, in the units of insets.
    fn write(
        &mut self,
        walk: &mut ContourWalk,
        spans: &[OpenSpan],
        point: [i32; 2],
        beyond: u8,
        mut flags: u8,
    ) -> Result<()> {
        let bits = self.config.grid.subcell_bits();
        let gate_bits = self.config.gate_bits();
        let along =
            |axis: usize| ((walk.cell[axis] << bits) + (point[axis] << (bits - gate_bits))) as u16;
        let [x, z] = [along(0), along(1)];
        let position = TilePoint { x, y: 0, z };
        // A straight wall keeps a vertex now and then, so that a long edge can be split.
        let stride = match i64::from(self.config.max_edge_cells) {
            0 => 1 << 16,
            cells => (cells / 4) << bits,
        };
        if let [.., before, last] = &mut self.vertices[walk.first_raw_vertex..]
            && last.flags & RawVertex::JUNCTION == 0
            && last.beyond == beyond::WALL
            && orient_2d(before.position, last.position, position) == 0
            && before.position.dot(position, position) <= stride * stride
        {
            flags |= last.flags;
            *last = RawVertex { position, beyond, flags };
        } else {
            self.set_last_height(walk, spans);
            self.vertices.push(RawVertex { position, beyond, flags })?;
        }
        walk.last_vertex = (walk.span, point);
        Ok(())
    }

    /// Most vertices of a straight wall are replaced by the next, so heights are left until now.
    fn set_last_height(&mut self, walk: &ContourWalk, spans: &[OpenSpan]) {
        if let Some(last) = self.vertices[walk.first_raw_vertex..].last_mut() {
            let (span, point) = walk.last_vertex;
            last.position.y =
                height_in_cell(spans, span, (point, self.config.gate_bits()), &self.scale);
        }
    }
}

/// The start and end of the gate on a span's side, unless a wall is beyond that side.
#[inline]
fn gate_ends(gates: &Gates<'_>, span: usize, side: Side) -> Option<[[i32; 2]; 2]> {
    if region_beyond(gates.spans, span, side) == region::REMOVED {
        return None;
    }
    let [start, end] = gates.insets(span, side)?;
    Some([gates.point(side, start.max(1)), gates.point(side, gates.side_length - end.max(1))])
}

/// The vertex that a wall on this side has inside its cell, if it needs one: to keep a corner
/// square, or to give a cell with one gate some area.
#[inline]
fn inner_vertex(gates: &Gates<'_>, span: usize, side: Side) -> Option<[i32; 2]> {
    let gate = |turns: usize| gate_ends(gates, span, side.turned(turns));
    if gate(1).is_some() {
        return None;
    }
    match (gate(2), gate(3)) {
        (Some([start, end]), None) => {
            Some([0, 1].map(|axis| (start[axis] + end[axis]) / 2 + side.step()[axis]))
        }
        (Some([start, _]), Some([_, end])) if gates.gates[span].has_square_corner() => {
            let shared = gates.point(side.turned(3), 0);
            Some([0, 1].map(|axis| start[axis] + end[axis] - shared[axis]))
        }
        _ => None,
    }
}

/// The cell of a span in one of the tile's rows.
fn cell_of(span: usize, row: usize, columns: &[u32], window: &TileWindow) -> [i32; 2] {
    let starts = &columns[(row + window.border) * window.width..][..window.width];
    let x = starts.partition_point(|&start| start as usize <= span) - 1;
    [(x - window.border) as i32, row as i32]
}
