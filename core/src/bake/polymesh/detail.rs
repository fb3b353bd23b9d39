//! Detail. Flat polygons come in; each leaves with triangles that follow the ground.
//!
//! The worst sample on each edge becomes a vertex until none is beyond the allowed error. Then the
//! same for the samples inside each triangle, which are kept Delaunay (Garland and Heckbert, 1995).
//! A polygon that needs no vertex stores nothing.

use super::{
    ground::Ground,
    patch::{HalfEdge, NO_EDGE, Patch},
    polygons::Draft,
    samples::Search,
    triangulate::Triangulate,
    workshop::{Meter, Workshop},
};
use crate::{
    error::{Limit, Result},
    memory::{Extent, Mark, Split},
    tile::{Neighbor, Point, StoredPolygon},
};

/// Set in the `vertex` of a triangle's first edge once no sample in it is too far off.
const SETTLED: u16 = 0x8000;

#[derive(Clone, Debug)]
enum Phase {
    Start,
    /// On the polygon's edge `side`, at the piece `edge` of it.
    Outline {
        side: u16,
        edge: u16,
        search: Search,
    },
    Triangulate(Triangulate),
    /// Passes over all triangles, until one ends with the `settled` vertices that it began with.
    Inside {
        edge: u16,
        settled: u16,
        search: Search,
    },
    /// Writing to `output`, since the patch is in the way at the end of the tile.
    Write {
        next: usize,
        output: Option<Extent<Point>>,
        triangles: usize,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Detail {
    draft: Draft,
    polygon: usize,
    phase: Phase,
    edges: Extent<HalfEdge>,
    suspects: u16,
    /// The polygon's corners, and the vertices added so far.
    vertices: u16,
}

impl Detail {
    pub(super) fn new(draft: Draft, shop: &mut Workshop<'_>) -> Result<Self> {
        let draft = Draft { details: shop.arena.take(0)?, ..draft };
        let polygon = if shop.rules.detail_spacing == 0 { draft.polygons.len() } else { 0 };
        Ok(Self {
            draft,
            polygon,
            phase: Phase::Start,
            edges: shop.arena.take(0)?,
            suspects: NO_EDGE,
            vertices: 0,
        })
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Result<Option<Draft>> {
        if self.polygon == self.draft.polygons.len() {
            return Ok(Some(self.draft));
        }
        if matches!(self.phase, Phase::Write { .. }) {
            self.write(shop)?;
        } else {
            self.refine(shop)?;
        }
        Ok(None)
    }

    fn refine(&mut self, shop: &mut Workshop<'_>) -> Result<()> {
        let Draft { field, polygons, .. } = self.draft;
        let (columns, spans, polygons, room) =
            (field.columns, field.spans, polygons, shop.arena.stretch(self.edges))
                .split(shop.bytes);
        let ground = Ground { columns, spans, frame: &shop.frame, rules: shop.rules };
        let mut patch =
            Patch { edges: shop.arena.vector(self.edges, room), suspects: self.suspects };
        let polygon = &polygons[self.polygon];
        let meter = &mut shop.meter;
        let corners = u16::from(polygon.len);
        while meter.has_room() {
            meter.charge(2);
            match &mut self.phase {
                Phase::Start => {
                    for (vertex, &corner) in (0_u16..).zip(polygon.corners()) {
                        patch.extend_outline(vertex.checked_sub(1), corner, vertex)?;
                    }
                    (self.vertices, self.phase) =
                        (corners, Phase::Outline { side: 0, edge: 0, search: Search::default() });
                }
                Phase::Outline { side, .. } if *side < corners => {
                    self.refine_outline(&mut patch, &ground, polygons, meter)?;
                }
                Phase::Outline { .. } if self.vertices > corners => {
                    self.phase = Phase::Triangulate(Triangulate::new(&patch, false));
                }
                Phase::Outline { .. } => {
                    // The fan that the polygon has without detail.
                    (2..corners - 1).try_fold(0, |hub, corner| patch.connect(hub, corner))?;
                    self.start_inside();
                }
                Phase::Triangulate(triangulate) => {
                    if triangulate.advance(&mut patch, meter)? {
                        self.start_inside();
                    }
                }
                Phase::Inside { .. } => self.refine_inside(&mut patch, &ground, polygon, meter)?,
                Phase::Write { .. } => break,
            }
        }
        self.suspects = patch.suspects;
        let len = patch.edges.len();
        shop.arena.resize(&mut self.edges, len)
    }

    fn start_inside(&mut self) {
        self.phase = Phase::Inside { edge: 0, settled: self.vertices, search: Search::default() };
    }

    fn refine_outline(
        &mut self,
        patch: &mut Patch<'_>,
        ground: &Ground<'_>,
        polygons: &[StoredPolygon],
        meter: &mut Meter,
    ) -> Result<()> {
        let Phase::Outline { side, edge, search } = &mut self.phase else { return Ok(()) };
        let polygon = &polygons[self.polygon];
        let whole = polygons[self.polygon].edge((*side).into());
        let other = if let Neighbor::Polygon(index) = whole.beyond {
            &polygons[usize::from(index)]
        } else {
            polygon
        };
        let part = [patch[*edge].at, patch.end(*edge)];
        if !ground.search_edge(
            [whole.from, whole.to],
            part,
            [polygon.region, other.region],
            search,
            meter,
        ) {
            return Ok(());
        }
        if let Some((sample, _)) = core::mem::take(search).worst {
            patch.extend_outline(Some(*edge), sample, next_vertex(&mut self.vertices)?)?;
        } else {
            // The polygon's corners have the first edges.
            *edge = patch[*edge].next;
            *side += u16::from(*edge < polygon.len.into());
        }
        Ok(())
    }

    fn refine_inside(
        &mut self,
        patch: &mut Patch<'_>,
        ground: &Ground<'_>,
        polygon: &StoredPolygon,
        meter: &mut Meter,
    ) -> Result<()> {
        let Phase::Inside { edge, settled, search } = &mut self.phase else { return Ok(()) };
        if patch.suspects != NO_EDGE {
            if let Some(diagonal) = patch.flip_next() {
                unsettle(patch, diagonal);
                unsettle(patch, patch[diagonal].twin);
            }
        } else if *edge == patch.len() {
            if *settled == self.vertices {
                self.phase = Phase::Write { next: 0, output: None, triangles: 0 };
            } else {
                self.start_inside();
            }
        } else if let Some(sides) =
            triangle_from(patch, *edge).filter(|_| patch[*edge].vertex & SETTLED == 0)
        {
            let corners = sides.map(|side| patch[side].at);
            let on_outline = sides.map(|side| patch[side].twin == NO_EDGE);
            if ground.search_triangle(corners, on_outline, polygon.region, search, meter) {
                match core::mem::take(search).worst {
                    Some((sample, _)) => {
                        patch.insert(*edge, sample, next_vertex(&mut self.vertices)?)?;
                    }
                    None => patch[*edge].vertex |= SETTLED,
                }
            }
        } else {
            *edge += 1;
        }
        Ok(())
    }

    fn write(&mut self, shop: &mut Workshop<'_>) -> Result<()> {
        let Phase::Write { next, output, triangles } = &mut self.phase else { return Ok(()) };
        let corners = usize::from(self.draft.polygons.of(shop.bytes)[self.polygon].len);
        let added = usize::from(self.vertices) - corners;
        if added == 0 {
            return self.finish_polygon(Extent::default(), shop);
        }
        let output = match *output {
            Some(output) => output,
            None => *output.insert(shop.arena.take_back(added + self.edges.len() / 3)?),
        };
        let (polygons, edges, points) = (self.draft.polygons, self.edges, output).split(shop.bytes);
        let patch = Patch { edges: shop.arena.vector(self.edges, edges), suspects: NO_EDGE };
        let polygon = &mut polygons[self.polygon];
        for edge in shop.meter.take(next, self.edges.len()).map(|edge| edge as u16) {
            let at = patch[edge].at;
            let vertex = |edge: u16| patch[edge].vertex & !SETTLED;
            if let Some(place) = usize::from(vertex(edge)).checked_sub(corners) {
                points[place] = at;
                polygon.heights = [polygon.heights[0].min(at.y), polygon.heights[1].max(at.y)];
            }
            if let Some(sides) = triangle_from(&patch, edge) {
                points[added + *triangles] = bytemuck::cast(sides.map(vertex));
                *triangles += 1;
            }
        }
        if *next < self.edges.len() {
            return Ok(());
        }
        polygon.detail_start = self.draft.details.len() as u32;
        (polygon.detail_vertices, polygon.detail_triangles) = (added as u16, *triangles as u16);
        self.finish_polygon(output, shop)
    }

    /// Drops the patch, moves `output` to the end of the tile, and turns to the next polygon.
    fn finish_polygon(&mut self, output: Extent<Point>, shop: &mut Workshop<'_>) -> Result<()> {
        let end = self.draft.details.end();
        let len = self.draft.details.len() + output.len();
        shop.arena.rewind_back(Mark::default());
        shop.arena.resize(&mut self.draft.details, len)?;
        shop.bytes.copy_within(output.offset()..output.end(), end);
        shop.meter.charge(1 + output.len() / 16);
        (self.polygon, self.phase, self.edges) =
            (self.polygon + 1, Phase::Start, shop.arena.take(0)?);
        Ok(())
    }
}

fn next_vertex(vertices: &mut u16) -> Result<u16> {
    *vertices = Limit::PatchVertices.check(usize::from(*vertices) + 1)? as u16;
    Ok(*vertices - 1)
}

/// A triangle's edges, if `first` is the lowest of them. So each triangle is met once.
fn triangle_from(patch: &Patch<'_>, first: u16) -> Option<[u16; 3]> {
    let HalfEdge { next, previous, .. } = patch[first];
    (first < next && first < previous).then_some([first, next, previous])
}

fn unsettle(patch: &mut Patch<'_>, edge: u16) {
    for side in [edge, patch[edge].next, patch[edge].previous] {
        patch[side].vertex &= !SETTLED;
    }
}
