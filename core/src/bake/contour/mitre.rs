//! The end of the `Simplify` stage. Contours come in with an arc around each corner of a wall; they
//! go out with most arcs replaced by one vertex.
//!
//! An edge may cut only slightly into an arc, so an arc takes several. But a contour may stray far
//! the other way. So two reflex vertices are replaced by the point where their outer edges meet.

use super::{
    chain::{RawChain, encloses},
    raw::{Contour, beyond},
    simplify::{ContourVertex, SimplifiedContours},
    vertex_fan::height_in_cell,
};
use crate::{
    bake::context::{BakeContext, WorkMeter},
    math::{floor, square_root},
    memory::SplitBorrow,
    tile::{TilePoint, orient_2d},
};

/// A second pass joins the mitres that the first made side by side.
const PASSES: usize = 2;

/// A corner with more raw vertices than this is left as it is, so that no test takes long.
const MAX_CORNER_STEPS: usize = 512;

/// The cosine of the sharpest turn that is made: a right angle and a little. A body that is pushed
/// aside at a sharper corner has to go back to get round it.
const MIN_TURN_COSINE: f32 = -0.05;

/// A mitre, and the position of the check that it meets no edge of its region.
#[derive(Clone, Copy, Debug)]
struct Mitre {
    /// Four consecutive vertices, of which the middle two are replaced.
    vertices: [u16; 4],
    tip: TilePoint,
    contour: u32,
    /// How many of that contour's edges are checked, and the vertex at which the next starts.
    checked: u16,
    next: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct MitreStage {
    contours: SimplifiedContours,
    /// Counts the vertices of all passes.
    next: usize,
    mitre: Option<Mitre>,
}

impl MitreStage {
    pub(crate) fn new(contours: SimplifiedContours) -> Self {
        Self { contours, next: 0, mitre: None }
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<SimplifiedContours> {
        let SimplifiedContours { raw_contours, vertices, .. } = self.contours;
        while context.meter.has_room() {
            context.meter.charge(2);
            if let Some(mitre) = &mut self.mitre {
                let (contours, vertices) = (raw_contours.contours, vertices).split(context.bytes);
                let is_clear = mitre.is_clear(contours, vertices, &mut context.meter)?;
                if is_clear {
                    mitre.apply(contours, vertices);
                }
                // The new vertex may make a mitre with the next one too.
                self.next += usize::from(!is_clear);
                self.mitre = None;
            } else if self.next < PASSES * vertices.len() {
                self.mitre = self.propose(self.next % vertices.len(), context);
                self.next += usize::from(self.mitre.is_none());
            } else {
                return Some(self.contours);
            }
        }
        None
    }

    /// The mitre of the two vertices after `first`, if there is one within the allowed error.
    fn propose(&self, first: usize, context: &mut BakeContext<'_>) -> Option<Mitre> {
        let BakeContext { config, window, .. } = *context;
        let SimplifiedContours { raw_contours, vertices, first_contours, .. } = self.contours;
        let vertices = vertices.slice(context.bytes);
        let mut indices = [first as u16; 4];
        for at in 1..4 {
            indices[at] = vertices[usize::from(indices[at - 1])].next;
        }
        let chosen = indices.map(|index| &vertices[usize::from(index)]);
        let [a, b, c, d] = chosen.map(|vertex| vertex.position);
        if chosen[..3].iter().any(|vertex| vertex.beyond != beyond::WALL) {
            return None;
        }
        let mut tip = meeting_point([a, b, c, d], config.grid.tile_subcells())?;

        let bits = config.grid.subcell_bits();
        let max_edge = i64::from(config.max_edge_cells) << bits;
        let contour = &raw_contours.contours.slice(context.bytes)[usize::from(chosen[0].contour)];
        let corner = RawChain::between(
            contour,
            raw_contours.raw_vertices.slice(context.bytes),
            [chosen[0].raw_vertex, chosen[3].raw_vertex],
        );
        if contour.vertex_count < 5
            || (max_edge > 0 && tip.dot(a, a).max(tip.dot(d, d)) > max_edge * max_edge)
            || corner.steps > MAX_CORNER_STEPS
        {
            return None;
        }
        context.meter.charge(16 + 2 * corner.steps);
        if corner.distance_to(tip) > config.edge_error_cells * (1 << bits) as f32 {
            return None;
        }

        let field = raw_contours.field;
        let regions = field.regions.slice(context.bytes);
        let [x, z] = [tip.x, tip.z].map(|at| usize::from(at >> bits) + window.border);
        let span = field
            .columns(context.bytes)
            .spans(x, z)
            .find(|&span| regions[span] == contour.region)?;
        let in_cell = [tip.x, tip.z].map(|at| i32::from(at % (1 << bits)) << 6 >> bits);
        tip.y = height_in_cell(field.graph(context.bytes), span, (in_cell, 6), &field.scale);
        let contour = first_contours.slice(context.bytes)[usize::from(contour.region)];
        Some(Mitre { vertices: indices, tip, contour, checked: 0, next: 0 })
    }
}

/// Where the first and last of three edges meet, if both vertices between them are reflex, the
/// whole turn isn't too sharp, and the point is inside the tile.
fn meeting_point([a, b, c, d]: [TilePoint; 4], size: [u16; 2]) -> Option<TilePoint> {
    if orient_2d(a, b, c) >= 0 || orient_2d(b, c, d) >= 0 {
        return None;
    }
    let [from, to] = [a, b].map(|end| orient_2d(c, d, end));
    let [entering, leaving] = [(a, b), (c, d)].map(|(from, to)| to.to_vec2() - from.to_vec2());
    let lengths = square_root(entering.length_squared() * leaving.length_squared());
    if from >= to || entering.dot(leaving) < MIN_TURN_COSINE * lengths {
        return None;
    }
    let point = b.to_vec2() + entering * (to as f32 / (from - to) as f32);
    let round = |at: f32, size: u16| u16::try_from(floor(at + 0.5)).ok().filter(|&at| at < size);
    let tip = TilePoint { x: round(point.x, size[0])?, y: 0, z: round(point.z, size[1])? };
    (orient_2d(b, c, tip) > 0).then_some(tip)
}

impl Mitre {
    /// Whether the ground that the mitre gives up is free of the region's other edges, or `None` if
    /// the batch ended first.
    fn is_clear(
        &mut self,
        contours: &[Contour],
        vertices: &[ContourVertex],
        meter: &mut WorkMeter,
    ) -> Option<bool> {
        let [a, b, c, d] = self.vertices.map(|index| vertices[usize::from(index)].position);
        while let Some(contour) = contours.get(self.contour as usize) {
            if self.checked == contour.vertex_count {
                self.contour = contour.next;
                self.checked = 0;
                continue;
            }
            if !meter.has_room() {
                return None;
            }
            meter.charge(2);
            let start = if self.checked == 0 { contour.any_vertex } else { self.next };
            self.next = vertices[usize::from(start)].next;
            self.checked += 1;
            if self.vertices[..3].contains(&start) {
                continue;
            }
            let edge = [start, self.next].map(|index| vertices[usize::from(index)].position);
            let starts_at_d = start == self.vertices[3];
            let ends_at_a = self.next == self.vertices[0];
            if (!ends_at_a && segments_meet(edge, [a, self.tip]))
                || (!starts_at_d && segments_meet(edge, [self.tip, d]))
                || (!starts_at_d && encloses([a, b, c, d, self.tip].into_iter(), edge[0]))
            {
                return Some(false);
            }
        }
        Some(true)
    }

    fn apply(&self, contours: &mut [Contour], vertices: &mut [ContourVertex]) {
        let [_, kept, dropped, after] = self.vertices;
        vertices[usize::from(dropped)].beyond = beyond::NOTHING;
        let vertex = &mut vertices[usize::from(kept)];
        vertex.position = self.tip;
        vertex.next = after;
        let contour = &mut contours[usize::from(vertex.contour)];
        contour.any_vertex = kept;
        contour.vertex_count -= 1;
    }
}

/// Whether two segments cross or touch.
#[inline]
fn segments_meet(first: [TilePoint; 2], second: [TilePoint; 2]) -> bool {
    let overlaps = |along: fn(TilePoint) -> u16| {
        let [[a, b], [c, d]] = [first, second].map(|ends| ends.map(along));
        a.min(b) <= c.max(d) && c.min(d) <= a.max(b)
    };
    let straddles = |[from, to]: [TilePoint; 2], ends: [TilePoint; 2]| {
        orient_2d(from, to, ends[0]).signum() * orient_2d(from, to, ends[1]).signum() <= 0
    };
    overlaps(|point| point.x)
        && overlaps(|point| point.z)
        && straddles(first, second)
        && straddles(second, first)
}
