//! The `Detail` stage. Flat polygons come in; each leaves with a detail mesh that follows the
//! ground.
//!
//! The worst height sample on each edge becomes a vertex, until no sample is beyond the allowed
//! error. The samples inside each triangle are then inserted likewise, and the triangles are kept
//! Delaunay (Garland and Heckbert, 1995). A polygon that needs no new vertex stores nothing.

use super::{
    draft::TileDraft,
    ground_sampler::GroundSampler,
    half_edge::{HalfEdge, HalfEdgeMesh, NO_EDGE},
    sample_search::SampleSearch,
    triangulate::Triangulator,
};
use crate::{
    bake::{
        context::{BakeContext, WorkMeter},
        raster::SpanGraph,
    },
    error::{Limit, Result},
    memory::{ArenaMark, Extent, SplitBorrow},
    tile::{Neighbor, StoredPolygon, TilePoint},
};

/// A flag in the `vertex` of a triangle's first edge, set once all the triangle's samples are
/// within the allowed error.
const WITHIN_ERROR: u16 = 0x8000;

#[derive(Clone, Debug)]
enum DetailPhase {
    Start,
    /// Refining the polygon's edge `side`, at its half-edge `edge`.
    Outline {
        side: u16,
        edge: u16,
        search: SampleSearch,
    },
    Triangulate(Triangulator),
    /// Passes over all triangles, until a pass adds no vertex.
    Interior {
        edge: u16,
        count_at_pass_start: u16,
        search: SampleSearch,
    },
    /// Writing the detail mesh to `output` at the back of the scratch, since the half-edges occupy
    /// the end of the tile.
    Write {
        next: usize,
        output: Option<Extent<TilePoint>>,
        triangles: usize,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct DetailMeshStage {
    draft: TileDraft,
    polygon: usize,
    phase: DetailPhase,
    edges: Extent<HalfEdge>,
    flip_queue: u16,
    /// The number of vertices: the polygon's own, and those added so far.
    vertex_count: u16,
}

impl DetailMeshStage {
    pub(crate) fn new(draft: TileDraft, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(draft.portals.end()), "the portals end the scratch");
        let draft = TileDraft { details: context.arena.take(0)?, ..draft };
        let polygon =
            if context.config.detail_spacing_cells == 0 { draft.polygons.len() } else { 0 };
        Ok(Self {
            draft,
            polygon,
            phase: DetailPhase::Start,
            edges: context.arena.take(0)?,
            flip_queue: NO_EDGE,
            vertex_count: 0,
        })
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Result<Option<TileDraft>> {
        if self.polygon == self.draft.polygons.len() {
            debug_assert!(self.draft.details_are_valid(context.bytes));
            return Ok(Some(self.draft));
        }
        if matches!(self.phase, DetailPhase::Write { .. }) {
            self.write(context)?;
        } else {
            self.refine(context)?;
        }
        Ok(None)
    }

    fn refine(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        let TileDraft { field, polygons, .. } = self.draft;
        let slots = context.arena.with_free_space(self.edges);
        let (words, spans, far, regions, polygons, slots) =
            (field.columns.words, field.spans, field.far, field.regions, polygons, slots)
                .split(context.bytes);
        let sampler = GroundSampler {
            columns: field.columns.view(words),
            graph: SpanGraph { spans, far },
            regions,
            window: &context.window,
            config: context.config,
            scale: field.scale,
            height_unit: field.scale.in_cell_heights(1),
        };
        let mut mesh = HalfEdgeMesh {
            edges: context.arena.slice_vec(self.edges, slots),
            flip_queue: self.flip_queue,
        };
        let polygon = &polygons[self.polygon];
        let meter = &mut context.meter;
        let polygon_vertex_count = u16::from(polygon.len);
        while meter.has_room() {
            meter.charge(2);
            match &mut self.phase {
                DetailPhase::Start if sampler.is_plainly_level(polygon.vertices(), meter) => {
                    self.vertex_count = polygon_vertex_count;
                    self.phase = DetailPhase::Write { next: 0, output: None, triangles: 0 };
                }
                DetailPhase::Start => {
                    for (vertex, &position) in (0_u16..).zip(polygon.vertices()) {
                        mesh.extend_outline(vertex.checked_sub(1), position, vertex)?;
                    }
                    self.vertex_count = polygon_vertex_count;
                    self.phase =
                        DetailPhase::Outline { side: 0, edge: 0, search: SampleSearch::default() };
                }
                DetailPhase::Outline { side, .. } if *side < polygon_vertex_count => {
                    self.refine_outline(&mut mesh, &sampler, polygons, meter)?;
                }
                DetailPhase::Outline { .. } if self.vertex_count > polygon_vertex_count => {
                    self.phase = DetailPhase::Triangulate(Triangulator::new(&mesh, false));
                }
                DetailPhase::Outline { .. } => {
                    // The triangle fan that the polygon has without a detail mesh.
                    (2..polygon_vertex_count - 1)
                        .try_fold(0, |hub, vertex| mesh.connect(hub, vertex))?;
                    self.start_interior();
                }
                DetailPhase::Triangulate(triangulator) => {
                    if triangulator.advance(&mut mesh, meter)? {
                        self.start_interior();
                    }
                }
                DetailPhase::Interior { .. } => {
                    self.refine_interior(&mut mesh, &sampler, polygon, meter)?;
                }
                DetailPhase::Write { .. } => break,
            }
        }
        self.flip_queue = mesh.flip_queue;
        let len = mesh.edges.len();
        context.arena.resize(&mut self.edges, len)
    }

    fn start_interior(&mut self) {
        self.phase = DetailPhase::Interior {
            edge: 0,
            count_at_pass_start: self.vertex_count,
            search: SampleSearch::default(),
        };
    }

    fn refine_outline(
        &mut self,
        mesh: &mut HalfEdgeMesh<'_>,
        sampler: &GroundSampler<'_>,
        polygons: &[StoredPolygon],
        meter: &mut WorkMeter,
    ) -> Result<()> {
        debug_assert!(matches!(self.phase, DetailPhase::Outline { .. }));
        let DetailPhase::Outline { side, edge, search } = &mut self.phase else { return Ok(()) };
        let polygon = &polygons[self.polygon];
        let polygon_edge = polygons[self.polygon].edge((*side).into());
        let other = if let Neighbor::Polygon(index) = polygon_edge.neighbor {
            &polygons[usize::from(index)]
        } else {
            polygon
        };
        let part = [mesh[*edge].position, mesh.end(*edge)];
        if !sampler.search_edge(
            [polygon_edge.from, polygon_edge.to],
            part,
            [polygon.region, other.region],
            search,
            meter,
        ) {
            return Ok(());
        }
        if let Some((sample, _)) = core::mem::take(search).worst {
            mesh.extend_outline(Some(*edge), sample, next_vertex(&mut self.vertex_count)?)?;
        } else {
            // The half-edges that start at the polygon's own vertices have the lowest indices.
            *edge = mesh[*edge].next;
            *side += u16::from(*edge < polygon.len.into());
        }
        Ok(())
    }

    fn refine_interior(
        &mut self,
        mesh: &mut HalfEdgeMesh<'_>,
        sampler: &GroundSampler<'_>,
        polygon: &StoredPolygon,
        meter: &mut WorkMeter,
    ) -> Result<()> {
        debug_assert!(matches!(self.phase, DetailPhase::Interior { .. }));
        let DetailPhase::Interior { edge, count_at_pass_start, search } = &mut self.phase else {
            return Ok(());
        };
        if mesh.flip_queue != NO_EDGE {
            if let Some(diagonal) = mesh.flip_next() {
                mark_for_resampling(mesh, diagonal);
                mark_for_resampling(mesh, mesh[diagonal].twin);
            }
        } else if *edge == mesh.len() {
            if *count_at_pass_start == self.vertex_count {
                self.phase = DetailPhase::Write { next: 0, output: None, triangles: 0 };
            } else {
                self.start_interior();
            }
        } else if let Some(sides) =
            triangle_from(mesh, *edge).filter(|_| mesh[*edge].vertex & WITHIN_ERROR == 0)
        {
            let triangle = sides.map(|side| mesh[side].position);
            let on_outline = sides.map(|side| mesh[side].twin == NO_EDGE);
            if sampler.search_triangle(triangle, on_outline, polygon.region, search, meter) {
                match core::mem::take(search).worst {
                    Some((sample, _)) => {
                        mesh.insert(*edge, sample, next_vertex(&mut self.vertex_count)?)?;
                    }
                    None => mesh[*edge].vertex |= WITHIN_ERROR,
                }
            }
        } else {
            *edge += 1;
        }
        Ok(())
    }

    fn write(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        debug_assert!(matches!(self.phase, DetailPhase::Write { .. }));
        let DetailPhase::Write { next, output, triangles } = &mut self.phase else { return Ok(()) };
        let polygon_vertex_count =
            usize::from(self.draft.polygons.slice(context.bytes)[self.polygon].len);
        let added = usize::from(self.vertex_count) - polygon_vertex_count;
        if added == 0 {
            return self.finish_polygon(Extent::default(), context);
        }
        let output = match *output {
            Some(output) => output,
            None => *output.insert(context.arena.take_back(added + self.edges.len() / 3)?),
        };
        let (polygons, edges, points) =
            (self.draft.polygons, self.edges, output).split(context.bytes);
        let mesh =
            HalfEdgeMesh { edges: context.arena.slice_vec(self.edges, edges), flip_queue: NO_EDGE };
        let polygon = &mut polygons[self.polygon];
        for edge in context.meter.take_batch(next, self.edges.len()).map(|edge| edge as u16) {
            let position = mesh[edge].position;
            let vertex = |edge: u16| mesh[edge].vertex & !WITHIN_ERROR;
            if let Some(added_index) = usize::from(vertex(edge)).checked_sub(polygon_vertex_count) {
                points[added_index] = position;
                polygon.heights =
                    [polygon.heights[0].min(position.y), polygon.heights[1].max(position.y)];
            }
            if let Some(sides) = triangle_from(&mesh, edge) {
                points[added + *triangles] = bytemuck::cast(sides.map(vertex));
                *triangles += 1;
            }
        }
        if *next < self.edges.len() {
            return Ok(());
        }
        debug_assert_eq!(added + *triangles, output.len(), "part of the output is unwritten");
        polygon.detail_start = self.draft.details.len() as u32;
        polygon.detail_vertices = added as u16;
        polygon.detail_triangles = *triangles as u16;
        self.finish_polygon(output, context)
    }

    /// Drops the half-edges, moves `output` to the end of the tile, and turns to the next polygon.
    fn finish_polygon(
        &mut self,
        output: Extent<TilePoint>,
        context: &mut BakeContext<'_>,
    ) -> Result<()> {
        let end = self.draft.details.end();
        let len = self.draft.details.len() + output.len();
        context.arena.rewind_back(ArenaMark::default());
        context.arena.resize(&mut self.draft.details, len)?;
        context.bytes.copy_within(output.offset()..output.end(), end);
        context.meter.charge(1 + output.len() / 16);
        self.edges = context.arena.take(0)?;
        self.polygon += 1;
        self.phase = DetailPhase::Start;
        Ok(())
    }
}

fn next_vertex(vertex_count: &mut u16) -> Result<u16> {
    *vertex_count = Limit::PatchVertices.check(usize::from(*vertex_count) + 1)? as u16;
    Ok(*vertex_count - 1)
}

/// A triangle's edges, if `first` has the lowest index among them. So each triangle is met once.
fn triangle_from(mesh: &HalfEdgeMesh<'_>, first: u16) -> Option<[u16; 3]> {
    let HalfEdge { next, previous, .. } = mesh[first];
    (first < next && first < previous).then_some([first, next, previous])
}

fn mark_for_resampling(mesh: &mut HalfEdgeMesh<'_>, edge: u16) {
    for side in [edge, mesh[edge].next, mesh[edge].previous] {
        mesh[side].vertex &= !WITHIN_ERROR;
    }
}
