//! Writes one tile's bytes, as `dtNavMesh::addTile` takes them.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use bytemuck::{bytes_of, cast_slice};
use trailcast::{Aabb, Grid, TileCoord, Vec3};

use super::{
    links::{OutgoingConnection, TileConnections},
    polygon::{ExportPolygon, Neighbor},
    tile_footprint, tree, walkable_climb,
};
use crate::detour::{
    DtMeshHeader, DtOffMeshConnection, DtPoly, DtPolyDetail, EXT_LINK, LINK_BYTES,
};
use crate::export::VertexPool;

/// Returns a tile's bytes. `border_links` is the number of links from its polygons into other
/// tiles.
pub(super) fn write(
    grid: &Grid,
    coord: TileCoord,
    polygons: &[ExportPolygon],
    border_links: usize,
    links: &TileConnections,
) -> Result<Vec<u8>> {
    let outgoing = links.starting_in(&coord);
    let (mut vertices, mut records) = ground_polygons(polygons);
    let append_connection = |connection| append_connection(connection, &mut vertices, &mut records);
    let connections: Vec<DtOffMeshConnection> = outgoing.iter().map(append_connection).collect();
    ensure!(
        vertices.len() <= u16::MAX.into() && records.len() < EXT_LINK.into(),
        "its {} vertices and {} polygons are more than Detour can number; lower `BakeSettings::tile_cells`",
        vertices.len(),
        records.len()
    );
    let mut detail = DetailMesh::default();
    polygons.iter().try_for_each(|polygon| detail.add(polygon))?;

    let heights = polygons.iter().fold(Aabb::EMPTY, |all, polygon| all.union(&polygon.bounds()));
    let [low, high] = tile_footprint(grid, coord);
    let bounds = Aabb::new(Vec3 { y: heights.min.y, ..low }, Vec3 { y: heights.max.y, ..high });
    let (nodes, quantization_factor) = tree::build(polygons, &bounds, grid.cell_size());
    let edges: usize = polygons.iter().map(|polygon| polygon.outline.len()).sum();
    // Detour silently drops the links that it has no room for.
    let max_links = edges + 2 * border_links + 3 * outgoing.len() + 2 * links.ending_in(&coord);
    let header = DtMeshHeader {
        magic: DtMeshHeader::MAGIC,
        version: 7,
        coord: [coord.x, coord.z],
        layer: 0,
        user_id: 0,
        polygons: records.len() as u32,
        vertices: vertices.len() as u32,
        max_links: max_links as u32,
        details: polygons.len() as u32,
        detail_vertices: detail.vertices.len() as u32,
        detail_triangles: detail.triangles.len() as u32,
        nodes: nodes.len() as u32,
        connections: connections.len() as u32,
        first_connection: polygons.len() as u32,
        agent_height: grid.agent_height(),
        agent_radius: grid.agent_radius(),
        agent_climb: walkable_climb(grid),
        bounds: [bounds.min.into(), bounds.max.into()],
        quantization_factor,
    };
    let sections: [&[u8]; 9] = [
        bytes_of(&header),
        cast_slice(&vertices),
        cast_slice(&records),
        &vec![0; max_links * LINK_BYTES],
        cast_slice(&detail.details),
        cast_slice(&detail.vertices),
        cast_slice(&detail.triangles),
        cast_slice(&nodes),
        cast_slice(&connections),
    ];
    Ok(sections.concat())
}

/// The tile's shared vertices, and a `dtPoly` for each of its polygons.
fn ground_polygons(polygons: &[ExportPolygon]) -> (Vec<[f32; 3]>, Vec<DtPoly>) {
    let mut vertices = VertexPool::default();
    let mut owners = HashMap::new();
    for (index, polygon) in polygons.iter().enumerate() {
        for (ends, _) in polygon.edges().filter(|&(_, neighbor)| neighbor == Neighbor::Internal) {
            owners.insert(ends.map(|end| vertices.index_of(end)), index + 1);
        }
    }
    let record = |polygon: &ExportPolygon| {
        let flags = polygon.flags;
        let area = polygon.area.id();
        let len = polygon.outline.len() as u8;
        let mut record = DtPoly { flags, area, len, ..DtPoly::default() };
        for (edge, (ends, neighbor)) in polygon.edges().enumerate() {
            let [from, to] = ends.map(|end| vertices.index_of(end));
            record.vertices[edge] = from as u16;
            record.neighbors[edge] = match neighbor {
                Neighbor::Wall => 0,
                Neighbor::Internal => owners.get(&[to, from]).map_or(0, |&owner| owner as u16),
                Neighbor::Tile(side) => EXT_LINK | u16::from(side.0),
            };
        }
        record
    };
    let records = polygons.iter().map(record).collect();
    (vertices.points, records)
}

/// Appends the two-vertex polygon that stands for an off-mesh connection. Its vertices aren't
/// shared, since Detour moves them.
fn append_connection(
    &OutgoingConnection { connection, area, flags }: &OutgoingConnection,
    vertices: &mut Vec<[f32; 3]>,
    records: &mut Vec<DtPoly>,
) -> DtOffMeshConnection {
    let area = area.id() | DtPoly::OFF_MESH_CONNECTION;
    let mut record = DtPoly { flags, area, len: 2, ..DtPoly::default() };
    for (index, end) in record.vertices.iter_mut().zip(connection.ends) {
        *index = vertices.len() as u16;
        vertices.push(end);
    }
    records.push(record);
    DtOffMeshConnection { polygon: (records.len() - 1) as u16, ..connection }
}

/// The three detail mesh arrays of a tile.
#[derive(Default)]
struct DetailMesh {
    details: Vec<DtPolyDetail>,
    vertices: Vec<[f32; 3]>,
    /// Three vertex indices, then two bits of flags for each edge. The lower bit marks an edge on
    /// the polygon's boundary.
    triangles: Vec<[u8; 4]>,
}

impl DetailMesh {
    fn add(&mut self, polygon: &ExportPolygon) -> Result<()> {
        let mut local = VertexPool::default();
        polygon.outline.iter().for_each(|&(vertex, _)| _ = local.index_of(vertex));
        let outline_len = local.points.len();
        ensure!(outline_len == polygon.outline.len() && !polygon.surface.is_empty(), TOO_FINE);
        let triangles =
            polygon.surface.iter().map(|triangle| triangle.map(|vertex| local.index_of(vertex)));
        let triangles: Vec<[usize; 3]> = triangles.collect();
        u8::try_from(local.points.len() - 1).ok().context(TOO_FINE)?;

        let edges_of = |&[a, b, c]: &[usize; 3]| [[a, b], [b, c], [c, a]];
        let edges: HashSet<[usize; 2]> = triangles.iter().flat_map(edges_of).collect();
        self.details.push(DtPolyDetail {
            first_vertex: self.vertices.len() as u32,
            first_triangle: self.triangles.len() as u32,
            vertices: (local.points.len() - outline_len) as u8,
            triangles: triangles.len() as u8,
            padding: [0; 2],
        });
        self.vertices.extend(&local.points[outline_len..]);
        self.triangles.extend(triangles.iter().map(|triangle| {
            let [ab, bc, ca] =
                edges_of(triangle).map(|[from, to]| u8::from(!edges.contains(&[to, from])));
            let [a, b, c] = triangle.map(|vertex| vertex as u8);
            [a, b, c, ab | bc << 2 | ca << 4]
        }));
        Ok(())
    }
}

const TOO_FINE: &str = "a polygon is too small for Detour's floats to tell its corners apart this \
                        far from 0,0,0; move the level nearer, or raise `BakeSettings::cell_size`";
