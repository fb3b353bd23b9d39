//! Polygons. Contours come in; convex polygons go out, each knowing its neighbours.
//!
//! One region at a time is loaded into a [`Patch`], triangulated, merged and written to the tile.
//! Then polygons are joined across the contours that regions share.

use bytemuck::Zeroable;

use super::{
    field::{Field, Mark},
    merge::Merge,
    patch::{HalfEdge, NO_EDGE, Patch},
    simplify::{Contours, NO_VERTEX},
    trace::beyond,
    triangulate::Triangulate,
    workshop::Workshop,
};
use crate::{
    error::{Error, Limit, Result},
    memory::{
        Extent, NONE, Split, {self},
    },
    tile::{Header, MAX_CORNERS, Neighbor, Point, Portal, StoredPolygon},
};

/// The tile so far. Its sections are written in order, at the front of the scratch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Draft {
    pub(super) field: Field,
    pub(super) header: Extent<Header>,
    pub(super) polygons: Extent<StoredPolygon>,
    pub(super) portals: Extent<Portal>,
    pub(super) details: Extent<Point>,
}

#[derive(Clone, Debug)]
enum Phase {
    /// Counting the region's vertices and rings, from this ring on.
    Measure {
        ring: u32,
        vertices: usize,
        rings: usize,
    },
    /// Copying a ring's vertices, `done` so far; `last` is the one just copied.
    Load {
        ring: u32,
        done: u16,
        last: u16,
        has_holes: bool,
    },
    Triangulate(Triangulate),
    Merge(Merge),
    /// Each face is numbered, and then written.
    Number {
        next: usize,
        polygons: usize,
    },
    Write {
        next: usize,
    },
    /// Looking along a row for the edge that runs against the one from `vertex`.
    Join {
        vertex: usize,
        candidate: Option<u16>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Polygons {
    contours: Contours,
    draft: Draft,
    phase: Phase,
    region: usize,
    /// The patch's room, how much of it is in use, and its list of suspects.
    room: Extent<HalfEdge>,
    edges: usize,
    suspects: u16,
    without_patch: memory::Mark,
}

impl Polygons {
    pub(super) fn new(contours: Contours, shop: &mut Workshop<'_>) -> Result<Self> {
        let field = contours.outlines.field;
        let header = shop.arena.take(1)?;
        let base = if contours.outlines.regions == 0 { 0 } else { field.base };
        header.of_mut(shop.bytes).fill(Header {
            grid: shop.rules.grid,
            coord: shop.frame.coord,
            base,
            ..Header::zeroed()
        });
        Ok(Self {
            contours,
            draft: Draft { field, header, polygons: shop.arena.take(0)?, ..Draft::default() },
            phase: first_phase(&contours, 0, shop),
            region: 0,
            room: Extent::default(),
            edges: 0,
            suspects: NO_EDGE,
            without_patch: shop.arena.mark_back(),
        })
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Result<Option<Draft>> {
        match self.phase {
            Phase::Measure { .. } => self.measure(shop)?,
            Phase::Write { next } => self.write(next, shop)?,
            Phase::Join { .. } => return self.join(shop),
            _ => self.shape_patch(shop)?,
        }
        Ok(None)
    }

    fn measure(&mut self, shop: &mut Workshop<'_>) -> Result<()> {
        let Phase::Measure { ring, vertices, rings } = &mut self.phase else { return Ok(()) };
        let all = self.contours.outlines.rings.of(shop.bytes);
        while shop.meter.has_room() {
            shop.meter.charge(1);
            if let Some(next) = all.get(*ring as usize) {
                (*ring, *vertices, *rings) =
                    (next.next, *vertices + usize::from(next.vertices), *rings + 1);
                continue;
            }
            // A triangulation has a diagonal for each vertex, and three more for each hole.
            self.room =
                shop.arena.take_back(3 * Limit::PatchVertices.check(*vertices)? + 6 * *rings)?;
            let ring = self.contours.first_rings.of(shop.bytes)[self.region];
            (self.edges, self.phase) =
                (0, Phase::Load { ring, done: 0, last: NO_VERTEX, has_holes: *rings > 1 });
            break;
        }
        Ok(())
    }

    /// The phases that work on the patch alone.
    fn shape_patch(&mut self, shop: &mut Workshop<'_>) -> Result<()> {
        let Contours { outlines, vertices, .. } = self.contours;
        let (corners, rings, vertices, room) =
            (outlines.corners, outlines.rings, vertices, self.room).split(shop.bytes);
        let mut patch = Patch {
            edges: shop.arena.vector(self.room.with_len(self.edges), room),
            suspects: self.suspects,
        };
        while shop.meter.has_room() {
            shop.meter.charge(2);
            match &mut self.phase {
                Phase::Load { ring: NONE, has_holes, .. } => {
                    self.phase = Phase::Triangulate(Triangulate::new(&patch, *has_holes));
                }
                Phase::Load { ring, done, .. } if *done == rings[*ring as usize].vertices => {
                    (*ring, *done) = (rings[*ring as usize].next, 0);
                }
                Phase::Load { ring, done, last, .. } => {
                    let after = (*done > 0).then(|| patch.len() - 1);
                    *last = after.map_or(rings[*ring as usize].first_vertex, |_| {
                        vertices[usize::from(*last)].next
                    });
                    patch.extend_outline(
                        after,
                        corners[vertices[usize::from(*last)].corner as usize].at,
                        *last,
                    )?;
                    *done += 1;
                }
                Phase::Triangulate(triangulate) => {
                    if triangulate.advance(&mut patch, &mut shop.meter)? {
                        self.phase = Phase::Merge(Merge::new());
                    }
                }
                Phase::Merge(merge) => {
                    if merge.advance(&mut patch, shop.rules.max_corners, &mut shop.meter) {
                        self.phase = Phase::Number { next: 0, polygons: self.draft.polygons.len() };
                    }
                }
                Phase::Number { next, .. } if *next == patch.edges.len() => {
                    self.phase = Phase::Write { next: 0 }
                }
                Phase::Number { next, polygons } => {
                    if let Some(face) = face_from(&patch, *next as u16) {
                        *polygons = Limit::TilePolygons.check(*polygons + 1)?;
                        face.into_iter().for_each(|edge| patch[edge].link = *polygons as u16 - 1);
                    }
                    *next += 1;
                }
                _ => break,
            }
        }
        (self.edges, self.suspects) = (patch.edges.len(), patch.suspects);
        Ok(())
    }

    fn write(&mut self, mut next: usize, shop: &mut Workshop<'_>) -> Result<()> {
        let Contours { outlines, vertices, first_rings, .. } = self.contours;
        let ring = outlines.rings.of(shop.bytes)[first_rings.of(shop.bytes)[self.region] as usize];
        let mark = Mark::of_kind(outlines.field.marks.of(shop.bytes), ring.kind as u8);
        let extents =
            (outlines.corners, vertices, self.room, shop.arena.stretch(self.draft.polygons));
        let (corners, vertices, edges, room) = extents.split(shop.bytes);
        let patch = Patch {
            edges: shop.arena.vector(self.room.with_len(self.edges), edges),
            suspects: NO_EDGE,
        };
        let mut polygons = shop.arena.vector(self.draft.polygons, room);

        let bits = shop.rules.grid.subcell_bits();
        let batch = shop.meter.take(&mut next, self.edges);
        shop.meter.charge(2 * batch.len());
        for face in batch.filter_map(|edge| face_from(&patch, edge as u16)) {
            let heights = face.iter().map(|&edge| patch[edge].at.y);
            let mut polygon = StoredPolygon {
                corners: [patch[face[0]].at.in_subcells(bits); MAX_CORNERS],
                neighbors: [Neighbor::Wall.pack(); MAX_CORNERS],
                heights: heights.fold([u16::MAX, 0], |[low, high], y| [low.min(y), high.max(y)]),
                tag: mark.tag,
                region: ring.region,
                area: mark.area().id(),
                len: face.len() as u8,
                ..StoredPolygon::zeroed()
            };
            for (index, edge) in face.into_iter().map(|edge| patch[edge]).enumerate() {
                polygon.corners[index] = edge.at.in_subcells(bits);
                if edge.twin != NO_EDGE {
                    polygon.neighbors[index] = Neighbor::Polygon(patch[edge.twin].link).pack();
                    continue;
                }
                let vertex = &mut vertices[usize::from(edge.vertex)];
                vertex.polygon = edge.link;
                if corners[vertex.corner as usize].beyond == beyond::BORDER {
                    polygon.neighbors[index] = Neighbor::Border(0).pack();
                }
            }
            polygons.push(polygon)?;
        }
        let len = polygons.len();
        shop.arena.resize(&mut self.draft.polygons, len)?;

        self.phase = Phase::Write { next };
        if next == self.edges {
            shop.arena.rewind_back(self.without_patch);
            self.region += 1;
            self.phase = first_phase(&self.contours, self.region, shop);
        }
        Ok(())
    }

    fn join(&mut self, shop: &mut Workshop<'_>) -> Result<Option<Draft>> {
        let Phase::Join { vertex, candidate } = &mut self.phase else { return Ok(None) };
        let Contours { outlines, vertices, rows, .. } = self.contours;
        let (corners, vertices, rows, polygons) =
            (outlines.corners, vertices, rows, self.draft.polygons).split(shop.bytes);
        let shared_edge = |index: usize| {
            let [start, end] = [index, vertices[index].next.into()]
                .map(|index| corners[vertices[index].corner as usize]);
            (start.beyond >= beyond::SAME_KIND).then_some((start.at, end.at))
        };
        while shop.meter.has_room() {
            shop.meter.charge(2);
            if *vertex == vertices.len() {
                shop.arena.rewind_back(memory::Mark::default());
                return Ok(Some(self.draft));
            }
            if let Some((start, end)) = shared_edge(*vertex) {
                let index = usize::from(candidate.unwrap_or(rows[usize::from(end.z)]));
                let other = vertices.get(index).ok_or(Error::Triangulation)?;
                if shared_edge(index) != Some((end, start)) {
                    *candidate = Some(other.next_in_row);
                    continue;
                }
                let polygon = &mut polygons[usize::from(vertices[*vertex].polygon)];
                let start = start.in_subcells(shop.rules.grid.subcell_bits());
                let edge = polygon
                    .corners
                    .iter()
                    .position(|&corner| corner == start)
                    .ok_or(Error::Triangulation)?;
                polygon.neighbors[edge] = Neighbor::Polygon(other.polygon).pack();
            }
            (*vertex, *candidate) = (*vertex + 1, None);
        }
        Ok(None)
    }
}

fn first_phase(contours: &Contours, region: usize, shop: &Workshop<'_>) -> Phase {
    match contours.first_rings.of(shop.bytes).get(region) {
        Some(&ring) => Phase::Measure { ring, vertices: 0, rings: 0 },
        None => Phase::Join { vertex: 0, candidate: None },
    }
}

/// The edges of a face, if `first` is the lowest of them. So each face is met once.
fn face_from(patch: &Patch<'_>, first: u16) -> Option<heapless::Vec<u16, MAX_CORNERS>> {
    let is_lowest = patch[first].next != NO_EDGE && patch.face(first).all(|edge| edge >= first);
    is_lowest.then(|| patch.face(first).take(MAX_CORNERS).collect())
}
