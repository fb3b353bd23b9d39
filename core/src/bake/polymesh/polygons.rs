//! The `Polygons` stage. Simplified contours come in; the poly mesh goes out: convex polygons, each
//! with its neighbours.
//!
//! One region at a time is loaded into a [`HalfEdgeMesh`], triangulated, merged and written to the
//! tile. Then polygons are connected across the contour edges that regions share.

use bytemuck::Zeroable;

use super::{
    draft::TileDraft,
    half_edge::{HalfEdge, HalfEdgeMesh, NO_EDGE},
    merge::ConvexMerger,
    triangulate::Triangulator,
};
use crate::{
    bake::{
        context::BakeContext,
        contour::{NO_VERTEX, SimplifiedContours, beyond},
        raster::AreaTag,
    },
    error::{Error, Limit, Result},
    memory::{ArenaMark, Extent, NONE, SplitBorrow},
    tile::{MAX_POLYGON_VERTICES, Neighbor, StoredPolygon, TileHeader},
};

#[derive(Clone, Debug)]
enum PolyMeshPhase {
    /// Counting the region's vertices and contours, from `contour` on.
    Measure {
        contour: u32,
        vertices: usize,
        contours: usize,
    },
    /// Copying a contour's vertices into the mesh. `done` counts them, and `last` is the latest.
    Load {
        contour: u32,
        done: u16,
        last: u16,
        has_holes: bool,
    },
    Triangulate(Triangulator),
    Merge(ConvexMerger),
    /// Giving each face of the mesh its polygon's index, before any is written.
    Number {
        next: usize,
        polygons: usize,
    },
    Write {
        next: usize,
    },
    /// Searching a row of vertices for the edge that runs opposite to the edge from `vertex`.
    ConnectRegions {
        vertex: usize,
        candidate: Option<u16>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct PolyMeshStage {
    simplified: SimplifiedContours,
    draft: TileDraft,
    phase: PolyMeshPhase,
    region: usize,
    /// The scratch for the current region's half-edges, of which `edge_count` are in use.
    edge_slots: Extent<HalfEdge>,
    edge_count: usize,
    flip_queue: u16,
    mark_before_mesh: ArenaMark,
}

impl PolyMeshStage {
    pub(crate) fn new(
        simplified: SimplifiedContours,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        let field = simplified.raw_contours.field;
        let header = context.arena.take(1)?;
        let base = if simplified.raw_contours.region_count == 0 { 0 } else { field.base };
        header.slice_mut(context.bytes).fill(TileHeader {
            grid: context.config.grid,
            coord: context.window.coord,
            base,
            ..TileHeader::zeroed()
        });
        Ok(Self {
            simplified,
            draft: TileDraft {
                field,
                header,
                polygons: context.arena.take(0)?,
                ..TileDraft::default()
            },
            phase: first_phase(&simplified, 0, context),
            region: 0,
            edge_slots: Extent::default(),
            edge_count: 0,
            flip_queue: NO_EDGE,
            mark_before_mesh: context.arena.mark_back(),
        })
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Result<Option<TileDraft>> {
        match self.phase {
            PolyMeshPhase::Measure { .. } => self.measure(context)?,
            PolyMeshPhase::Write { next } => self.write(next, context)?,
            PolyMeshPhase::ConnectRegions { .. } => return self.connect_regions(context),
            _ => self.build_region_mesh(context)?,
        }
        Ok(None)
    }

    fn measure(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        debug_assert!(matches!(self.phase, PolyMeshPhase::Measure { .. }));
        let PolyMeshPhase::Measure { contour, vertices, contours } = &mut self.phase else {
            return Ok(());
        };
        let all_contours = self.simplified.raw_contours.contours.slice(context.bytes);
        while context.meter.has_room() {
            context.meter.charge(1);
            if let Some(next) = all_contours.get(*contour as usize) {
                *contour = next.next;
                *vertices += usize::from(next.vertex_count);
                *contours += 1;
                continue;
            }
            // Each vertex needs a half-edge on its contour and at most one diagonal, which is two
            // more. Each hole adds three diagonals.
            self.edge_slots = context
                .arena
                .take_back(3 * Limit::PatchVertices.check(*vertices)? + 6 * *contours)?;
            let contour = self.simplified.first_contours.slice(context.bytes)[self.region];
            self.edge_count = 0;
            self.phase =
                PolyMeshPhase::Load { contour, done: 0, last: NO_VERTEX, has_holes: *contours > 1 };
            break;
        }
        Ok(())
    }

    /// Runs the phases that change only the half-edge mesh.
    fn build_region_mesh(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        let SimplifiedContours { raw_contours, vertices, .. } = self.simplified;
        let (contours, vertices, edges) =
            (raw_contours.contours, vertices, self.edge_slots).split(context.bytes);
        let mut mesh = HalfEdgeMesh {
            edges: context.arena.slice_vec(self.edge_slots.with_len(self.edge_count), edges),
            flip_queue: self.flip_queue,
        };
        while context.meter.has_room() {
            context.meter.charge(2);
            match &mut self.phase {
                PolyMeshPhase::Load { contour: NONE, has_holes, .. } => {
                    self.phase = PolyMeshPhase::Triangulate(Triangulator::new(&mesh, *has_holes));
                }
                PolyMeshPhase::Load { contour, done, .. }
                    if *done == contours[*contour as usize].vertex_count =>
                {
                    *contour = contours[*contour as usize].next;
                    *done = 0;
                }
                PolyMeshPhase::Load { contour, done, last, .. } => {
                    let after = (*done > 0).then(|| mesh.len() - 1);
                    *last = after.map_or(contours[*contour as usize].any_vertex, |_| {
                        vertices[usize::from(*last)].next
                    });
                    mesh.extend_outline(after, vertices[usize::from(*last)].position, *last)?;
                    *done += 1;
                }
                PolyMeshPhase::Triangulate(triangulator) => {
                    if triangulator.advance(&mut mesh, &mut context.meter)? {
                        self.phase = PolyMeshPhase::Merge(ConvexMerger::new());
                    }
                }
                PolyMeshPhase::Merge(merger) => {
                    let max_vertices = context.config.max_polygon_vertices;
                    if merger.advance(&mut mesh, max_vertices, &mut context.meter) {
                        self.phase =
                            PolyMeshPhase::Number { next: 0, polygons: self.draft.polygons.len() };
                    }
                }
                PolyMeshPhase::Number { next, .. } if *next == mesh.edges.len() => {
                    self.phase = PolyMeshPhase::Write { next: 0 }
                }
                PolyMeshPhase::Number { next, polygons } => {
                    if let Some(face) = face_from(&mesh, *next as u16) {
                        *polygons = Limit::TilePolygons.check(*polygons + 1)?;
                        face.into_iter().for_each(|edge| mesh[edge].link = *polygons as u16 - 1);
                    }
                    *next += 1;
                }
                _ => break,
            }
        }
        self.edge_count = mesh.edges.len();
        self.flip_queue = mesh.flip_queue;
        Ok(())
    }

    fn write(&mut self, mut next: usize, context: &mut BakeContext<'_>) -> Result<()> {
        let SimplifiedContours { raw_contours, vertices, first_contours, .. } = self.simplified;
        let contour = raw_contours.contours.slice(context.bytes)
            [first_contours.slice(context.bytes)[self.region] as usize];
        let area_tag = AreaTag::of_class(
            raw_contours.field.area_tags.slice(context.bytes),
            contour.area_class as u8,
        );
        let extents =
            (vertices, self.edge_slots, context.arena.with_free_space(self.draft.polygons));
        let (vertices, edges, polygon_slots) = extents.split(context.bytes);
        let mesh = HalfEdgeMesh {
            edges: context.arena.slice_vec(self.edge_slots.with_len(self.edge_count), edges),
            flip_queue: NO_EDGE,
        };
        let mut polygons = context.arena.slice_vec(self.draft.polygons, polygon_slots);

        let batch = context.meter.take_batch(&mut next, self.edge_count);
        context.meter.charge(2 * batch.len());
        for face in batch.filter_map(|edge| face_from(&mesh, edge as u16)) {
            let heights = face.iter().map(|&edge| mesh[edge].position.y);
            let mut polygon = StoredPolygon {
                corners: [mesh[face[0]].position; MAX_POLYGON_VERTICES],
                neighbors: [Neighbor::Wall.pack(); MAX_POLYGON_VERTICES],
                heights: heights.fold([u16::MAX, 0], |[low, high], y| [low.min(y), high.max(y)]),
                tag: area_tag.tag,
                region: contour.region,
                area: area_tag.area().id(),
                len: face.len() as u8,
                ..StoredPolygon::zeroed()
            };
            for (index, edge) in face.into_iter().map(|edge| mesh[edge]).enumerate() {
                polygon.corners[index] = edge.position;
                if edge.twin != NO_EDGE {
                    polygon.neighbors[index] = Neighbor::Polygon(mesh[edge.twin].link).pack();
                    continue;
                }
                let vertex = &mut vertices[usize::from(edge.vertex)];
                vertex.polygon = edge.link;
                if vertex.beyond == beyond::NEXT_TILE {
                    polygon.neighbors[index] = Neighbor::Border(0).pack();
                }
            }
            polygons.push(polygon)?;
        }
        let len = polygons.len();
        context.arena.resize(&mut self.draft.polygons, len)?;

        self.phase = PolyMeshPhase::Write { next };
        if next == self.edge_count {
            context.arena.rewind_back(self.mark_before_mesh);
            self.region += 1;
            self.phase = first_phase(&self.simplified, self.region, context);
        }
        Ok(())
    }

    fn connect_regions(&mut self, context: &mut BakeContext<'_>) -> Result<Option<TileDraft>> {
        debug_assert!(matches!(self.phase, PolyMeshPhase::ConnectRegions { .. }));
        let PolyMeshPhase::ConnectRegions { vertex, candidate } = &mut self.phase else {
            return Ok(None);
        };
        let SimplifiedContours { vertices, layout, rows, .. } = self.simplified;
        let (vertices, rows, polygons) = (vertices, rows, self.draft.polygons).split(context.bytes);
        let shared_edge = |index: usize| {
            let [start, end] = [index, vertices[index].next.into()].map(|index| vertices[index]);
            (start.beyond >= beyond::SAME_CLASS).then_some((start.position, end.position))
        };
        while context.meter.has_room() {
            context.meter.charge(2);
            if *vertex == vertices.len() {
                context.arena.rewind_back(ArenaMark::default());
                debug_assert!(self.draft.polygons_are_valid(context));
                return Ok(Some(self.draft));
            }
            if let Some((start, end)) = shared_edge(*vertex) {
                let index = usize::from(candidate.unwrap_or(rows[layout.list_of(end)]));
                let other = vertices.get(index).ok_or(Error::Triangulation)?;
                if shared_edge(index) != Some((end, start)) {
                    *candidate = Some(other.next_in_row);
                    continue;
                }
                let polygon = &mut polygons[usize::from(vertices[*vertex].polygon)];
                let edge = polygon
                    .corners
                    .iter()
                    .position(|&point| point == start)
                    .ok_or(Error::Triangulation)?;
                polygon.neighbors[edge] = Neighbor::Polygon(other.polygon).pack();
            }
            *vertex += 1;
            *candidate = None;
        }
        Ok(None)
    }
}

fn first_phase(
    simplified: &SimplifiedContours,
    region: usize,
    context: &BakeContext<'_>,
) -> PolyMeshPhase {
    match simplified.first_contours.slice(context.bytes).get(region) {
        Some(&contour) => PolyMeshPhase::Measure { contour, vertices: 0, contours: 0 },
        None => PolyMeshPhase::ConnectRegions { vertex: 0, candidate: None },
    }
}

/// The edges of a face, if `first` has the lowest index among them. So each face is met once.
fn face_from(
    mesh: &HalfEdgeMesh<'_>,
    first: u16,
) -> Option<heapless::Vec<u16, MAX_POLYGON_VERTICES>> {
    let is_lowest = mesh[first].next != NO_EDGE && mesh.face(first).all(|edge| edge >= first);
    debug_assert!(
        !is_lowest || mesh.face(first).count() <= MAX_POLYGON_VERTICES,
        "a face would be cut short"
    );
    is_lowest.then(|| mesh.face(first).take(MAX_POLYGON_VERTICES).collect())
}
