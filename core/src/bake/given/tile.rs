//! Runs the stages that turn given polygons into a tile, and lays the tile out in the scratch.

use bytemuck::Zeroable;

use super::{
    PolygonData, TileData,
    adjacency::{UNMATCHED, join_polygons, make_portals},
    detail::{add_detail, most_half_edges},
    frame::TileFrame,
    outline::{OutlineVertex, clip, is_same_outline},
    partition::{Ear, partition},
    weld::{merge_vertices, sort_points, split_edges},
};
use crate::{
    bake::polymesh::{HalfEdge, HalfEdgeMesh, NO_EDGE},
    error::{Buffer, Error, Limit, Result, require},
    math::{Aabb, floor},
    memory::{Arena, Envelope, Extent, SplitBorrow, aligned},
    tile::{
        GROUP_SIZE, Neighbor, PolygonBounds, StoredPolygon, TILE_FORMAT, Tile, TileCoord,
        TileHeader, TilePoint,
    },
};

impl<'a> Tile<'a> {
    /// Makes a tile of the parts of some finished polygons that lie in it, and leaves it in `scratch`.
    ///
    /// Outlines are kept to within the [weld distance](TileData::with_weld_distance), and heights to
    /// within half a cell height, so give the grid a low one. The tile has no digest, since no
    /// triangles were baked: it is for navmeshes that no [`Streamer`](crate::Streamer) rebakes.
    ///
    /// ```
    /// use trailcast::{PolygonData, Tile, TileData, Vec3, prelude::*};
    ///
    /// // A room, and a catwalk that meets the middle of its side.
    /// let room = [[1., 0., 1.], [1., 0., 5.], [5., 0., 5.], [5., 0., 1.]].map(Vec3::from);
    /// let catwalk = [[5., 0., 3.], [5., 0., 3.3], [9., 1., 3.3], [9., 1., 3.]].map(Vec3::from);
    /// let polygons = [PolygonData::new(&room), PolygonData::new(&catwalk)];
    ///
    /// let grid = BakeSettings::default().grid()?;
    /// let data = TileData::new(&grid, &polygons);
    /// let mut scratch = vec![0; data.scratch_bytes()];
    /// let tile = Tile::from_polygons(&data, TileCoord::new(0, 0), &mut scratch)?;
    /// assert!((tile.walkable_area() - 17.2).abs() < 0.01);
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// # Errors
    /// The scratch is too small, the tile is outside the grid or passes a [`Limit`], or a polygon or a
    /// distance is out of range.
    pub fn from_polygons(
        data: &TileData<'_>,
        coord: TileCoord,
        scratch: &'a mut [u8],
    ) -> Result<Self> {
        data.check()?;
        require(data.grid.range.contains(coord), "the tile", "within the settings' bounds")?;
        let bytes = aligned(scratch);
        let base = base_of(data, coord)?;
        let mut builder = TileBuilder {
            given: data.polygons,
            frame: TileFrame::new(data, coord, base),
            arena: Arena::new(Buffer::BakeScratch, bytes)?,
            bytes,
        };
        let outlines = builder.clip_outlines()?;
        let outlines = builder.weld(outlines)?;

        let header = builder.arena.take::<TileHeader>(1)?;
        let polygons = builder.partition(outlines)?;
        let portal_ends = builder.join(polygons)?;
        let details = builder.add_details(polygons)?;
        let TileBuilder { mut arena, bytes, .. } = builder;
        let groups = arena.take::<PolygonBounds>(polygons.len().div_ceil(GROUP_SIZE))?;
        let tile = Extent::<u8>::new(header.offset(), groups.end() - header.offset());
        let (header, polygons, groups) = (header, polygons, groups).split(bytes);
        for (group, members) in groups.iter_mut().zip(polygons.chunks(GROUP_SIZE)) {
            *group = PolygonBounds::around(members);
        }
        header.fill(TileHeader {
            envelope: Envelope::BLANK,
            grid: *data.grid,
            coord,
            base,
            polygons: polygons.len() as u32,
            portal_ends,
            details: details as u32,
        });
        TILE_FORMAT.seal(tile.slice_mut(bytes));
        Self::from_bytes(tile.slice(bytes))
    }
}

/// A height in cells that is far enough under all of a tile's ground for the reach of its portals.
fn base_of(data: &TileData<'_>, coord: TileCoord) -> Result<i32> {
    let frame = TileFrame::new(data, coord, 0);
    let mut bounds = Aabb::EMPTY;
    for polygon in data.polygons {
        let corners = clip(polygon, &frame)?;
        let surface = if corners.is_empty() { &[] } else { polygon.surface.as_flattened() };
        let points = corners.iter().map(|it| it.0).chain(surface.iter().map(|&it| frame.local(it)));
        bounds = bounds.union(&Aabb::around(points));
    }
    if bounds.is_empty() {
        return Ok(0);
    }
    Limit::GridReach.check(bounds.min.y.abs() as usize)?;
    Limit::TileHeight.check(bounds.size().y as usize)?;
    Ok(floor(bounds.min.y) - i32::from(frame.step / 2))
}

/// Each stage appends its result at the front of the scratch, and works at the back.
struct TileBuilder<'a, 'b> {
    given: &'b [PolygonData<'b>],
    frame: TileFrame,
    arena: Arena,
    bytes: &'a mut [u8],
}

impl TileBuilder<'_, '_> {
    fn clip_outlines(&mut self) -> Result<Extent<OutlineVertex>> {
        let mut outlines = self.arena.take(0)?;
        let slots = self.arena.with_free_space(outlines).slice_mut(self.bytes);
        let mut vertices = self.arena.slice_vec(outlines, slots);
        for (source, polygon) in (0..).zip(self.given) {
            for (corner, is_wall) in clip(polygon, &self.frame)? {
                let point = self.frame.round(self.frame.snapped(corner));
                vertices.push(OutlineVertex { point, is_wall: is_wall.into(), source })?;
            }
        }
        let most = Limit::TilePolygons.maximum() * 6;
        (vertices.len() <= most).then_some(()).ok_or(Error::Limit(Limit::TilePolygons))?;
        self.arena.resize(&mut outlines, vertices.len()).map(|()| outlines)
    }

    fn weld(&mut self, mut outlines: Extent<OutlineVertex>) -> Result<Extent<OutlineVertex>> {
        // The second round is for the edges that only a vertex of the first has come near.
        for round in 0..2 {
            let mark = self.arena.mark_back();
            let points = self.arena.take_back(outlines.len())?;
            let mut split = self.arena.take(0)?;
            let (vertices, points, slots) =
                (outlines, points, self.arena.with_free_space(split)).split(self.bytes);
            if round == 0 {
                sort_points(vertices, points);
                merge_vertices(vertices, points, &self.frame);
            }
            sort_points(vertices, points);
            let mut list = self.arena.slice_vec(split, slots);
            split_edges(vertices, points, &self.frame, &mut list)?;
            self.arena.resize(&mut split, list.len())?;
            self.arena.rewind_back(mark);
            outlines = split;
        }
        Ok(outlines)
    }

    /// Until the details are added, a polygon's `detail_start` is the index of its source.
    fn partition(&mut self, outlines: Extent<OutlineVertex>) -> Result<Extent<StoredPolygon>> {
        let mut polygons = self.arena.take(0)?;
        let (vertices, slots) = (outlines, self.arena.with_free_space(polygons)).split(self.bytes);
        let mut list = self.arena.slice_vec(polygons, slots);
        for outline in vertices.chunk_by_mut(is_same_outline) {
            Limit::PatchVertices.check(outline.len())?;
            partition(outline, |ear| {
                let polygon = polygon_of(ear, &self.given[ear[0].source as usize]);
                Limit::TilePolygons.check(list.push(polygon)? + 1).map(drop)
            })?;
        }
        self.arena.resize(&mut polygons, list.len()).map(|()| polygons)
    }

    /// Returns where each side's portals end.
    fn join(&mut self, polygons: Extent<StoredPolygon>) -> Result<[u16; 4]> {
        let mark = self.arena.mark_back();
        let edge_count = polygons.slice(self.bytes).iter().map(|it| usize::from(it.len)).sum();
        let edges = self.arena.take_back(edge_count)?;
        let mut portals = self.arena.take(0)?;
        let (polygons, edges, slots) =
            (polygons, edges, self.arena.with_free_space(portals)).split(self.bytes);
        join_polygons(polygons, edges, &self.frame);
        let ends = make_portals(polygons, &self.frame, &mut self.arena.slice_vec(portals, slots))?;
        self.arena.rewind_back(mark);
        self.arena.resize(&mut portals, ends[3].into()).map(|()| ends)
    }

    /// Returns the number of detail entries.
    fn add_details(&mut self, polygons: Extent<StoredPolygon>) -> Result<usize> {
        let triangles = self.given.iter().map(|polygon| polygon.surface.len()).max().unwrap_or(0);
        let edges = self.arena.take_back::<HalfEdge>(most_half_edges(triangles)?)?;
        let mut details = self.arena.take::<TilePoint>(0)?;
        let (polygons, edge_slots, slots) =
            (polygons, edges, self.arena.with_free_space(details)).split(self.bytes);
        let mut list = self.arena.slice_vec(details, slots);
        for polygon in polygons {
            let surface = self.given[core::mem::take(&mut polygon.detail_start) as usize].surface;
            if !surface.is_empty() {
                let edges = self.arena.slice_vec(edges.with_len(0), edge_slots);
                let mesh = HalfEdgeMesh { edges, flip_queue: NO_EDGE };
                add_detail(polygon, surface, &self.frame, (mesh, &mut list))?;
            }
        }
        if list.len() % 2 == 1 {
            list.push(TilePoint::default())?;
        }
        self.arena.resize(&mut details, list.len()).map(|()| details.len())
    }
}

fn polygon_of(ear: &Ear, source: &PolygonData<'_>) -> StoredPolygon {
    let mut polygon = StoredPolygon {
        corners: [ear[0].point; _],
        neighbors: [Neighbor::Wall.pack(); _],
        heights: [u16::MAX, 0],
        detail_start: ear[0].source,
        tag: source.tag,
        area: source.area.id(),
        len: ear.len() as u8,
        ..StoredPolygon::zeroed()
    };
    for (index, &OutlineVertex { point, is_wall, .. }) in ear.iter().enumerate() {
        polygon.corners[index] = point;
        polygon.neighbors[index] = if is_wall == 0 { UNMATCHED } else { Neighbor::Wall }.pack();
        polygon.heights = [polygon.heights[0].min(point.y), polygon.heights[1].max(point.y)];
    }
    polygon
}
