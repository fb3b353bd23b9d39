//! One step of the walk around a contour, and the vertices that it leaves.

use super::{
    raw::{RawVertex, beyond},
    vertex_fan::{VertexFan, height_in_cell},
};
use crate::{
    bake::{
        context::WorkMeter,
        field::{GateLookup, Gates, PackedGateReader},
        input::BakeConfig,
        raster::{CompactHeightfield, HeightScale, SpanGraph, region},
    },
    error::Result,
    math::batch::HAS_SIMD,
    memory::SliceVec,
    tile::{Side, TilePoint, orient_2d},
};

/// The state of a walk around one contour.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContourWalk {
    /// The span and the side at which the contour began.
    pub(super) start: (usize, Side),
    pub(super) first_raw_vertex: usize,
    pub(super) span: usize,
    pub(super) side: Side,
    /// The span's cell, counted from the tile's origin.
    pub(super) cell: [i32; 2],
    /// The edge last passed: its side, and the region beyond.
    pub(super) previous: (Side, u16),
    /// Whether that edge is the side before this one, in the same cell.
    pub(super) has_turned: bool,
    /// The span and the point in its cell of the last vertex, which has no height yet.
    pub(super) last_vertex: (usize, [i32; 2]),
}

type GateReader<'a> = Gates<'a, PackedGateReader<'a>>;

/// The region beyond a span's side, given what is `toward` that side. Everything unwalkable counts
/// as [`region::REMOVED`].
#[inline(always)]
pub(super) fn region_beyond(regions: &[u16], [index, toward]: [usize; 2]) -> u16 {
    let region = regions[toward];
    if (toward == index) | region::is_wall(region) { region::REMOVED } else { region }
}

/// Appends the vertices that a walk passes. Only those that can matter are kept: where the contour
/// turns, where its neighbour changes, and at intervals along a wall.
pub(super) struct ContourWriter<'a> {
    pub(super) vertices: SliceVec<'a, RawVertex>,
    regions: &'a [u16],
    classes: &'a [u8],
    scale: HeightScale,
    has_volumes: bool,
    /// A cell is `1 << bits` subcells wide, and `1 << gate_bits` units of insets.
    bits: u32,
    gate_bits: u32,
    /// A straight wall keeps a vertex at least this often, so that a long edge can be split.
    stride: i64,
}

impl<'a> ContourWriter<'a> {
    pub(super) fn new(
        vertices: SliceVec<'a, RawVertex>,
        (regions, classes): (&'a [u16], &'a [u8]),
        field: &CompactHeightfield,
        config: &BakeConfig,
    ) -> Self {
        let bits = config.grid.subcell_bits();
        Self {
            vertices,
            regions,
            classes,
            scale: field.scale,
            has_volumes: field.volumes[0] < field.volumes[1],
            bits,
            gate_bits: config.gate_bits(),
            stride: match i64::from(config.max_edge_cells) {
                0 => 1 << 16,
                cells => (cells / 4) << bits,
            },
        }
    }

    /// Writes the vertices around the start of the walk's side, and moves on to the next side.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        walk: &mut ContourWalk,
        gates: &GateReader<'_>,
        meter: &mut WorkMeter,
    ) -> Result<()> {
        // With SIMD there is room for a copy of the step for each side, whose turns are constants.
        match walk.side {
            side if !HAS_SIMD => self.step_on(side, walk, gates, meter),
            Side::West => self.step_on(Side::West, walk, gates, meter),
            Side::North => self.step_on(Side::North, walk, gates, meter),
            Side::East => self.step_on(Side::East, walk, gates, meter),
            Side::South => self.step_on(Side::South, walk, gates, meter),
        }
    }

    #[inline(always)]
    fn step_on(
        &mut self,
        side: Side,
        walk: &mut ContourWalk,
        gates: &GateReader<'_>,
        meter: &mut WorkMeter,
    ) -> Result<()> {
        let ContourWalk { span, cell, previous, .. } = *walk;
        let graph = gates.graph;
        let neighbor = graph.toward(span, side);
        let other_region = region_beyond(self.regions, [span, neighbor]);
        let has_turned = other_region != self.regions[span];
        let beyond = match other_region {
            _ if !has_turned => None,
            region::REMOVED => Some(beyond::WALL),
            region::OUTSIDE => Some(beyond::NEXT_TILE),
            _ if self.classes.get(neighbor) == self.classes.get(span) => Some(beyond::SAME_CLASS),
            _ => Some(beyond::OTHER_CLASS),
        };

        meter.charge(1);
        let fan = VertexFan::around(graph, span, side);
        match (fan.clear_regions(self.regions), beyond) {
            (Some(_), None) => {}
            (Some([a, b, c, d]), Some(beyond)) => {
                let turns = side != previous.0;
                // Both regions at a border must agree on its junctions, so that test is symmetric.
                let borders =
                    u8::from(a != b) + u8::from(b != c) + u8::from(c != d) + u8::from(d != a);
                let is_junction = other_region != previous.1
                    || if beyond == beyond::NEXT_TILE { turns } else { borders != 2 };
                if turns || is_junction {
                    let flags = u8::from(is_junction) * RawVertex::JUNCTION;
                    self.write(walk, graph, gates.point(side, 0), beyond, flags)?;
                }
            }
            (None, _) => {
                meter.charge(2);
                let has_no_margin =
                    self.has_volumes && fan.touches_blocked_volume(graph, self.regions);
                let flags = u8::from(has_no_margin) * RawVertex::NO_MARGIN;
                self.write_beside_wall(side, walk, gates, beyond, flags)?;
            }
        }

        walk.has_turned = has_turned;
        if has_turned {
            walk.previous = (side, other_region);
            walk.side = side.turned(1);
        } else {
            walk.cell = [cell[0] + side.step()[0], cell[1] + side.step()[1]];
            walk.span = neighbor;
            walk.side = side.turned(3);
        }
        Ok(())
    }

    /// Writes the ends of the gates on both sides of a cell's corner that isn't clear.
    #[inline(always)]
    fn write_beside_wall(
        &mut self,
        side: Side,
        walk: &mut ContourWalk,
        gates: &GateReader<'_>,
        beyond: Option<u8>,
        flags: u8,
    ) -> Result<()> {
        let span = walk.span;
        let junction = flags | RawVertex::JUNCTION;
        if walk.has_turned
            && walk.previous.1 != region::REMOVED
            && let Some([_, end]) = self.gate_ends(gates, span, side.turned(3))
        {
            self.write(walk, gates.graph, end, beyond::WALL, junction)?;
        }
        let (point, beyond, flags) = match (self.gate_ends(gates, span, side), beyond) {
            (Some([start, _]), Some(beyond)) => (start, beyond, junction),
            (Some([start, _]), None) => (start, beyond::WALL, flags),
            (None, _) if self.has_gate(gates.graph, span, side.turned(1)) => return Ok(()),
            (None, _) => match self.inner_vertex(gates, span, side) {
                Some(point) => (point, beyond::WALL, flags),
                None => return Ok(()),
            },
        };
        self.write(walk, gates.graph, point, beyond, flags)
    }

    /// Whether no wall is beyond a span's side. Erosion has cut the connection across any such side
    /// that is shut.
    #[inline(always)]
    fn has_gate(&self, graph: SpanGraph<'_>, span: usize, side: Side) -> bool {
        region_beyond(self.regions, [span, graph.toward(span, side)]) != region::REMOVED
    }

    /// The start and end of the gate on a span's side, unless a wall is beyond that side.
    #[inline(always)]
    fn gate_ends(&self, gates: &GateReader<'_>, span: usize, side: Side) -> Option<[[i32; 2]; 2]> {
        if !self.has_gate(gates.graph, span, side) {
            return None;
        }
        let [start, end] = gates.insets(span, side)?;
        Some([gates.point(side, start.max(1)), gates.point(side, gates.side_length - end.max(1))])
    }

    /// The vertex that a wall on this side and the next has inside its cell, if it needs one: to
    /// keep a corner square, or to give a cell with one gate some area.
    #[inline(never)]
    fn inner_vertex(&self, gates: &GateReader<'_>, span: usize, side: Side) -> Option<[i32; 2]> {
        let gate = |turns: usize| self.gate_ends(gates, span, side.turned(turns));
        let has_corner = gates.lookup.of(span).has_square_corner();
        if !has_corner && self.has_gate(gates.graph, span, side.turned(3)) {
            return None;
        }
        let [start, end] = gate(2)?;
        Some(match gate(3) {
            None => [0, 1].map(|axis| (start[axis] + end[axis]) / 2 + side.step()[axis]),
            Some([_, end]) => {
                let shared = gates.point(side.turned(3), 0);
                [0, 1].map(|axis| start[axis] + end[axis] - shared[axis])
            }
        })
    }

    /// Writes the vertex at a point of the walk's cell, in the units of insets.
    #[inline(never)]
    fn write(
        &mut self,
        walk: &mut ContourWalk,
        graph: SpanGraph<'_>,
        point: [i32; 2],
        beyond: u8,
        mut flags: u8,
    ) -> Result<()> {
        let Self { bits, gate_bits, stride, .. } = *self;
        let along =
            |axis: usize| ((walk.cell[axis] << bits) + (point[axis] << (bits - gate_bits))) as u16;
        let [x, z] = [along(0), along(1)];
        let position = TilePoint { x, y: 0, z };
        if let [.., before, last] = &mut self.vertices[walk.first_raw_vertex..]
            && last.flags & RawVertex::JUNCTION == 0
            && last.beyond == beyond::WALL
            && orient_2d(before.position, last.position, position) == 0
            && before.position.dot(position, position) <= stride * stride
        {
            flags |= last.flags;
            *last = RawVertex { position, beyond, flags };
        } else {
            self.set_last_height(walk, graph);
            self.vertices.push(RawVertex { position, beyond, flags })?;
        }
        walk.last_vertex = (walk.span, point);
        Ok(())
    }

    /// Most vertices of a straight wall are replaced by the next, so heights are left until now.
    pub(super) fn set_last_height(&mut self, walk: &ContourWalk, graph: SpanGraph<'_>) {
        if let Some(last) = self.vertices[walk.first_raw_vertex..].last_mut() {
            let (span, point) = walk.last_vertex;
            last.position.y = height_in_cell(graph, span, (point, self.gate_bits), &self.scale);
        }
    }
}
