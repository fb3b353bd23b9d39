//! The `Simplify` stage. Raw contours come in; simplified contours go out, with far fewer vertices.
//!
//! Each contour starts as its junctions, and an edge that deviates too far is split at its farthest
//! raw vertex (Douglas and Peucker). That alone can make contours cross. They can't once no vertex
//! lies between any edge and the raw vertices that it replaces (Saalfeld, 1999), so edges are also
//! split until that holds. A split on one side of a boundary between regions puts a vertex on the
//! other side's raw contour, so the same rule makes the two sides match.
//!
//! A *junction* is a raw vertex at which the neighbouring region changes. A *chain* is the run of
//! raw vertices that one edge replaces, and a *step* is a position along that run.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    chain::RawChain,
    raw::{Contour, RawContours, RawVertex, beyond},
    vertex_rows::VertexRows,
};
use crate::{
    bake::{
        context::{BakeContext, WorkMeter},
        input::BakeConfig,
    },
    error::{Limit, Result},
    memory::{Extent, NONE, SliceVec, SplitBorrow},
    tile::{PolygonBounds, TilePoint},
};

/// The end of a list of vertices.
pub(crate) const NO_VERTEX: u16 = u16::MAX;

/// A chain with more steps is split at its median without a test, so that no test takes long.
const MAX_CHAIN_STEPS: usize = 1024;

/// A boundary between regions of one area class is no obstacle to an agent, so its tolerance is
/// this many times larger.
const INNER_BOUNDARY_TOLERANCE_SCALE: f32 = 4.0;

/// A wall's error is nearly all to one side, where it costs ground, so its tolerance is smaller.
const WALL_TOLERANCE_SCALE: f32 = 0.85;

/// A chain of up to this many steps may be an arc around a corner.
const MAX_ARC_STEPS: usize = 3;

/// Such an arc may bulge this many times as far as a vertex may: erosion's skin makes up the rest.
const BULGE_TOLERANCE_SCALE: f32 = 1.3;

/// A vertex of a simplified contour: a raw vertex that is kept, or the tip of a mitre.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ContourVertex {
    pub(super) raw_vertex: u32,
    pub(crate) position: TilePoint,
    /// What lies [`beyond`] the edge that starts here.
    pub(crate) beyond: u8,
    padding: u8,
    pub(crate) contour: u16,
    pub(crate) next: u16,
    /// The next vertex in the same list of [`VertexRows`], in any contour.
    pub(crate) next_in_row: u16,
    /// The polygon that has the edge from this vertex. The `Polygons` stage fills it in.
    pub(crate) polygon: u16,
}

/// The `Simplify` stage's output, like Recast's `rcContourSet`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SimplifiedContours {
    pub(crate) raw_contours: RawContours,
    pub(crate) vertices: Extent<ContourVertex>,
    pub(crate) layout: VertexRows,
    /// The first vertex in each of those lists.
    pub(crate) rows: Extent<u16>,
    /// Each region's first contour.
    pub(crate) first_contours: Extent<u32>,
}

impl SimplifiedContours {
    /// Whether every region has a contour, and every vertex leads on to another of its own contour.
    /// For assertions.
    fn is_consistent(&self, bytes: &[u8]) -> bool {
        let vertices = self.vertices.slice(bytes);
        let contours = self.raw_contours.contours.slice(bytes);
        let total: usize = contours.iter().map(|contour| usize::from(contour.vertex_count)).sum();
        total == vertices.len()
            && !self.first_contours.slice(bytes).contains(&NONE)
            && vertices
                .iter()
                .all(|vertex| vertices[usize::from(vertex.next)].contour == vertex.contour)
    }
}

/// A search, which may take several batches, for a vertex between one edge and its raw chain.
#[derive(Clone, Debug)]
struct IntersectionSearch {
    bounds: PolygonBounds,
    farthest: usize,
    bands: Range<u32>,
    row: u16,
    candidate: u16,
}

/// The position of a scan over one contour's raw vertices.
#[derive(Clone, Copy, Debug, Default)]
struct JunctionScan {
    next: usize,
    /// The raw vertex with the least `key_2d` so far.
    least: usize,
    last_kept: Option<u16>,
}

#[derive(Clone, Debug)]
enum SimplifyPhase {
    /// Emptying each region's list of contours.
    Clear { next: usize },
    /// Keeping each contour's junctions.
    Seed { contour: usize, scan: JunctionScan },
    /// Splitting each edge until it is within the tolerance.
    Approximate { vertex: usize },
    /// Passes over all edges, until a pass adds no vertex.
    FixTopology { vertex: usize, count_at_pass_start: usize, search: Option<IntersectionSearch> },
}

#[derive(Clone, Debug)]
pub(crate) struct SimplifyStage {
    output: SimplifiedContours,
    /// The lowest and highest vertex of each region.
    region_heights: Extent<[u16; 2]>,
    phase: SimplifyPhase,
}

impl SimplifyStage {
    pub(crate) fn new(raw_contours: RawContours, context: &mut BakeContext<'_>) -> Result<Self> {
        let layout = VertexRows::new(&raw_contours, context);
        let rows = context.arena.take_back(layout.list_count())?;
        rows.slice_mut(context.bytes).fill(NO_VERTEX);
        context.meter.charge(rows.len() / 16);
        let first_contours = context.arena.take_back(raw_contours.region_count)?;
        let output = SimplifiedContours {
            raw_contours,
            vertices: context.arena.take(0)?,
            layout,
            rows,
            first_contours,
        };
        let region_heights = context.arena.take_back(raw_contours.region_count)?;
        Ok(Self { output, region_heights, phase: SimplifyPhase::Clear { next: 0 } })
    }

    pub(crate) fn advance(
        &mut self,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<SimplifiedContours>> {
        let SimplifiedContours { raw_contours, vertices, layout, rows, first_contours } =
            self.output;
        let extents = (
            raw_contours.raw_vertices,
            raw_contours.contours,
            rows,
            first_contours,
            self.region_heights,
            context.arena.with_free_space(vertices),
        );
        let (raw_vertices, contours, rows, first_contours, region_heights, slots) =
            extents.split(context.bytes);
        let mut simplifier = ContourSimplifier {
            raw_vertices,
            contours,
            layout,
            rows,
            region_heights,
            vertices: context.arena.slice_vec(vertices, slots),
            config: context.config,
            bits: context.config.grid.subcell_bits(),
        };
        let meter = &mut context.meter;
        let mut finished = false;
        while meter.has_room() && !finished {
            meter.charge(1);
            match &mut self.phase {
                SimplifyPhase::Clear { next } if *next < first_contours.len() => {
                    let len = first_contours.len();
                    let batch = meter.take_batch(next, len);
                    first_contours[batch.clone()].fill(NONE);
                    simplifier.region_heights[batch].fill([u16::MAX, 0]);
                }
                SimplifyPhase::Clear { .. } => {
                    self.phase = SimplifyPhase::Seed { contour: 0, scan: JunctionScan::default() }
                }
                SimplifyPhase::Seed { contour, .. } if *contour == simplifier.contours.len() => {
                    self.phase = SimplifyPhase::Approximate { vertex: 0 }
                }
                SimplifyPhase::Seed { contour, scan } => {
                    if simplifier.seed_junctions(*contour, scan, meter)? {
                        let first =
                            &mut first_contours[usize::from(simplifier.contours[*contour].region)];
                        simplifier.contours[*contour].next =
                            core::mem::replace(first, *contour as u32);
                        *contour += 1;
                        *scan = JunctionScan::default();
                    }
                }
                SimplifyPhase::Approximate { vertex } if *vertex == simplifier.vertices.len() => {
                    self.phase = SimplifyPhase::FixTopology {
                        vertex: 0,
                        count_at_pass_start: *vertex,
                        search: None,
                    };
                }
                SimplifyPhase::Approximate { vertex } => {
                    match simplifier.find_error_split(*vertex, meter) {
                        Some(step) => simplifier.split(*vertex, step)?,
                        None => *vertex += 1,
                    }
                }
                SimplifyPhase::FixTopology { vertex, count_at_pass_start, .. }
                    if *vertex == simplifier.vertices.len() =>
                {
                    finished = *count_at_pass_start == *vertex;
                    *count_at_pass_start = *vertex;
                    *vertex = 0;
                }
                SimplifyPhase::FixTopology { vertex, search, .. } => {
                    match simplifier.find_topology_split(*vertex, search, meter) {
                        Some(step) => simplifier.split(*vertex, step)?,
                        // A saved search means that the batch ended first, so stay on this edge.
                        None => *vertex += usize::from(search.is_none()),
                    }
                }
            }
        }
        let len = simplifier.vertices.len();
        context.arena.resize(&mut self.output.vertices, len)?;
        debug_assert!(!finished || self.output.is_consistent(context.bytes));
        Ok(finished.then_some(self.output))
    }
}

/// All the contours of a tile, borrowed from the scratch for one batch.
struct ContourSimplifier<'a> {
    raw_vertices: &'a [RawVertex],
    contours: &'a mut [Contour],
    layout: VertexRows,
    rows: &'a mut [u16],
    region_heights: &'a mut [[u16; 2]],
    vertices: SliceVec<'a, ContourVertex>,
    config: &'a BakeConfig,
    /// A cell is `1 << bits` subcells wide.
    bits: u32,
}

impl<'a> ContourSimplifier<'a> {
    /// Keeps a contour's junctions, for one batch. Returns whether the contour is finished.
    fn seed_junctions(
        &mut self,
        index: usize,
        scan: &mut JunctionScan,
        meter: &mut WorkMeter,
    ) -> Result<bool> {
        let raw_vertices = self.contours[index].raw_vertices(self.raw_vertices);
        while let Some(vertex) = raw_vertices.get(scan.next) {
            if !meter.has_room() {
                return Ok(false);
            }
            if vertex.flags & RawVertex::JUNCTION != 0 {
                let after = scan.last_kept.unwrap_or(NO_VERTEX);
                scan.last_kept = Some(self.keep_vertex(index, scan.next, after)?);
            }
            if vertex.position.key_2d() < raw_vertices[scan.least].position.key_2d() {
                scan.least = scan.next;
            }
            let [lowest, highest] =
                &mut self.region_heights[usize::from(self.contours[index].region)];
            *lowest = vertex.position.y.min(*lowest);
            *highest = vertex.position.y.max(*highest);
            scan.next += 1;
            meter.charge(1);
        }
        // A contour with no junction starts from its least vertex, so that the contour on its other
        // side starts from the same one.
        if scan.last_kept.is_none() {
            self.keep_vertex(index, scan.least, NO_VERTEX)?;
        }
        Ok(true)
    }

    /// Keeps one of a contour's raw vertices, and links it in after the vertex `after` if there is
    /// one.
    fn keep_vertex(&mut self, contour: usize, raw_vertex: usize, after: u16) -> Result<u16> {
        let index = Limit::TileVertices.check(self.vertices.len() + 1)? as u16 - 1;
        let raw_vertex = self.contours[contour].first_raw_vertex + raw_vertex as u32;
        let next = match self.vertices.get_mut(usize::from(after)) {
            Some(before) => core::mem::replace(&mut before.next, index),
            None => index,
        };
        let RawVertex { position, beyond, .. } = self.raw_vertices[raw_vertex as usize];
        let row = &mut self.rows[self.layout.list_of(position)];
        let next_in_row = core::mem::replace(row, index);
        self.vertices.push(ContourVertex {
            raw_vertex,
            position,
            beyond,
            padding: 0,
            contour: contour as u16,
            next,
            next_in_row,
            polygon: 0,
        })?;
        let contour = &mut self.contours[contour];
        contour.any_vertex = index;
        contour.vertex_count += 1;
        Ok(index)
    }

    fn split(&mut self, vertex: usize, step: usize) -> Result<()> {
        let raw_vertex = self.chain(vertex).index(step);
        self.keep_vertex(self.vertices[vertex].contour.into(), raw_vertex, vertex as u16).map(drop)
    }

    /// The raw vertices that the edge from a vertex replaces.
    fn chain(&self, vertex: usize) -> RawChain<'a> {
        let ContourVertex { raw_vertex, contour, next, .. } = self.vertices[vertex];
        let contour = &self.contours[usize::from(contour)];
        let ends = [raw_vertex, self.vertices[usize::from(next)].raw_vertex];
        RawChain::between(contour, self.raw_vertices, ends)
    }

    /// The step at which to split the edge from a vertex, if it deviates too far or is too long.
    fn find_error_split(&self, vertex: usize, meter: &mut WorkMeter) -> Option<usize> {
        let chain = self.chain(vertex);
        if chain.steps == 1 || chain.steps > MAX_CHAIN_STEPS {
            return (chain.steps > 1).then(|| chain.median());
        }
        meter.charge(2 * chain.steps);
        let scale = match chain.beyond() {
            beyond::SAME_CLASS => INNER_BOUNDARY_TOLERANCE_SCALE,
            beyond::WALL => WALL_TOLERANCE_SCALE,
            _ => 1.0,
        };
        let cell = (1 << self.bits) as f32;
        let tolerance = self.config.edge_error_cells * cell * scale;
        let (farthest, distance_squared) = chain.farthest();
        if distance_squared > tolerance * tolerance {
            return Some(farthest);
        }
        if chain.beyond() != beyond::WALL {
            return None;
        }
        // An edge may cut only slightly into the margin that erosion left.
        let (deepest, depth_squared) = chain.deepest();
        let margin = self.config.clearance.tolerance_cells * cell;
        if depth_squared > margin * margin || (depth_squared > 0.0 && !chain.has_margin()) {
            return Some(deepest);
        }
        // Raw edges are chords of the arc around a corner, which may bulge more between vertices.
        if chain.steps <= MAX_ARC_STEPS && depth_squared > 0.0 {
            let ratio = chain.bulge_ratio(deepest) / BULGE_TOLERANCE_SCALE;
            if depth_squared * ratio * ratio > margin * margin {
                return Some(deepest);
            }
        }
        let max_edge = i64::from(self.config.max_edge_cells) << self.bits;
        (max_edge > 0 && chain.length_squared() > max_edge * max_edge).then(|| chain.halfway())
    }

    /// The step at which to split the edge from a vertex, if it passes another vertex on the wrong
    /// side or would collapse its contour. If the batch ends first, the search is left in `search`.
    fn find_topology_split(
        &self,
        vertex: usize,
        search: &mut Option<IntersectionSearch>,
        meter: &mut WorkMeter,
    ) -> Option<usize> {
        let chain = self.chain(vertex);
        let contour = &self.contours[usize::from(self.vertices[vertex].contour)];
        // Two more for the rounding of the climb and of the heights.
        let climb = self.config.climb_cells + 2;
        let mut state = match search.take() {
            Some(state) => state,
            None => {
                // A split made for another reason leaves halves that must meet the tolerance too.
                if let Some(step) = self.find_error_split(vertex, meter) {
                    return Some(step);
                }
                let (farthest, distance) = chain.farthest();
                if distance <= 0.0 {
                    return None;
                }
                if contour.vertex_count < 3 || chain.length_squared() == 0 {
                    return Some(farthest);
                }
                let bounds = chain.bounds();
                let [lowest, highest] = self.region_heights[usize::from(contour.region)];
                let bands =
                    self.layout.bands_of([i32::from(lowest) - climb, i32::from(highest) + climb]);
                let row = bounds.low.z >> self.bits;
                let candidate = self.rows[self.layout.list(bands.start, row)];
                IntersectionSearch { bounds, farthest, bands, row, candidate }
            }
        };
        let PolygonBounds { low, high } = state.bounds;
        let ends = chain.ends().map(|end| end.key_2d());
        let same_storey = i32::from(low.y) - climb..=i32::from(high.y) + climb;
        loop {
            meter.charge(1);
            if let Some(other) = self.vertices.get(usize::from(state.candidate)) {
                state.candidate = other.next_in_row;
                let position = other.position;
                if (low.x..=high.x).contains(&position.x)
                    && !ends.contains(&position.key_2d())
                    && (same_storey.contains(&position.y.into())
                        || self.contours[usize::from(other.contour)].region == contour.region)
                {
                    meter.charge(chain.steps);
                    if chain.encloses(position) {
                        return Some(state.farthest);
                    }
                }
            } else {
                state.row += 1;
                if state.row > high.z >> self.bits {
                    state.row = low.z >> self.bits;
                    state.bands.start += 1;
                }
                if state.bands.is_empty() {
                    return None;
                }
                state.candidate = self.rows[self.layout.list(state.bands.start, state.row)];
            }
            if !meter.has_room() {
                *search = Some(state);
                return None;
            }
        }
    }
}
