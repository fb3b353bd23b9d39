//! One tile's bytes, as `dtNavMesh::addTile` takes them.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use bytemuck::{bytes_of, cast_slice};
use trailcast::{Aabb, Grid, TileCoord, Vec3};

use super::{
    corners_of,
    layout::{Connection, Detail, EXTERNAL, LINK_BYTES, Polygon, TileHeader},
    links::{Departure, Links},
    piece::{Beyond, Piece},
    tree,
};
use crate::export::Vertices;

/// `joins` is the number of ways from its polygons into other tiles.
pub(super) fn write(
    grid: &Grid,
    coord: TileCoord,
    pieces: &[Piece],
    joins: usize,
    links: &Links,
) -> Result<Vec<u8>> {
    let departures = links.starting_in(&coord);
    let (mut vertices, mut polygons) = ground(pieces);
    let connect = |departure| connect(departure, &mut vertices, &mut polygons);
    let connections: Vec<Connection> = departures.iter().map(connect).collect();
    ensure!(
        vertices.len() <= u16::MAX.into() && polygons.len() < EXTERNAL.into(),
        "its {} vertices and {} polygons are more than Detour can number; lower --tile-size",
        vertices.len(),
        polygons.len()
    );
    let mut surface = Surface::default();
    pieces.iter().try_for_each(|piece| surface.add(piece))?;

    let heights = pieces.iter().fold(Aabb::EMPTY, |all, piece| all.union(&piece.bounds()));
    let [low, high] = corners_of(grid, coord);
    let bounds = Aabb::new(Vec3 { y: heights.min.y, ..low }, Vec3 { y: heights.max.y, ..high });
    let (nodes, node_scale) = tree::build(pieces, &bounds, grid.cell_size());
    let edges: usize = pieces.iter().map(|piece| piece.outline.len()).sum();
    // Detour silently drops the links that it has no room for.
    let max_links = edges + 2 * joins + 3 * departures.len() + 2 * links.ending_in(&coord);
    let header = TileHeader {
        magic: TileHeader::MAGIC,
        version: 7,
        coord: [coord.x, coord.z],
        layer: 0,
        user_id: 0,
        polygons: polygons.len() as u32,
        vertices: vertices.len() as u32,
        max_links: max_links as u32,
        details: pieces.len() as u32,
        detail_vertices: surface.vertices.len() as u32,
        detail_triangles: surface.triangles.len() as u32,
        nodes: nodes.len() as u32,
        connections: connections.len() as u32,
        first_connection: pieces.len() as u32,
        agent_height: grid.agent_height(),
        agent_radius: grid.agent_radius(),
        agent_climb: grid.agent_climb(),
        bounds: [bounds.min.into(), bounds.max.into()],
        node_scale,
    };
    let sections: [&[u8]; 9] = [
        bytes_of(&header),
        cast_slice(&vertices),
        cast_slice(&polygons),
        &vec![0; max_links * LINK_BYTES],
        cast_slice(&surface.details),
        cast_slice(&surface.vertices),
        cast_slice(&surface.triangles),
        cast_slice(&nodes),
        cast_slice(&connections),
    ];
    Ok(sections.concat())
}

fn ground(pieces: &[Piece]) -> (Vec<[f32; 3]>, Vec<Polygon>) {
    let mut vertices = Vertices::default();
    let mut owners = HashMap::new();
    for (index, piece) in pieces.iter().enumerate() {
        for (ends, _) in piece.edges().filter(|&(_, beyond)| beyond == Beyond::Piece) {
            owners.insert(ends.map(|end| vertices.place(end)), index + 1);
        }
    }
    let polygon = |piece: &Piece| {
        let flags = piece.flags;
        let area = piece.area.id();
        let len = piece.outline.len() as u8;
        let mut polygon = Polygon { flags, area, len, ..Polygon::default() };
        for (edge, (ends, beyond)) in piece.edges().enumerate() {
            let [from, to] = ends.map(|end| vertices.place(end));
            polygon.corners[edge] = from as u16;
            polygon.neighbors[edge] = match beyond {
                Beyond::Wall => 0,
                Beyond::Piece => owners.get(&[to, from]).map_or(0, |&owner| owner as u16),
                Beyond::Tile(side) => EXTERNAL | u16::from(side.0),
            };
        }
        polygon
    };
    let polygons = pieces.iter().map(polygon).collect();
    (vertices.points, polygons)
}

/// A connection is also a polygon of two vertices. They are its own, since Detour moves them.
fn connect(
    &Departure { connection, area, flags }: &Departure,
    vertices: &mut Vec<[f32; 3]>,
    polygons: &mut Vec<Polygon>,
) -> Connection {
    let area = area.id() | Polygon::CONNECTION;
    let mut polygon = Polygon { flags, area, len: 2, ..Polygon::default() };
    for (corner, end) in polygon.corners.iter_mut().zip(connection.ends) {
        *corner = vertices.len() as u16;
        vertices.push(end);
    }
    polygons.push(polygon);
    Connection { polygon: (polygons.len() - 1) as u16, ..connection }
}

#[derive(Default)]
struct Surface {
    details: Vec<Detail>,
    vertices: Vec<[f32; 3]>,
    /// Three vertices, and two bits for each edge. The lower says that it is on the outline.
    triangles: Vec<[u8; 4]>,
}

impl Surface {
    fn add(&mut self, piece: &Piece) -> Result<()> {
        let mut own = Vertices::default();
        piece.outline.iter().for_each(|&(corner, _)| _ = own.place(corner));
        let corners = own.points.len();
        ensure!(corners == piece.outline.len() && !piece.surface.is_empty(), TOO_FINE);
        let triangles =
            piece.surface.iter().map(|triangle| triangle.map(|corner| own.place(corner)));
        let triangles: Vec<[usize; 3]> = triangles.collect();
        u8::try_from(own.points.len() - 1).ok().context(TOO_FINE)?;

        let edges_of = |&[a, b, c]: &[usize; 3]| [[a, b], [b, c], [c, a]];
        let edges: HashSet<[usize; 2]> = triangles.iter().flat_map(edges_of).collect();
        self.details.push(Detail {
            first_vertex: self.vertices.len() as u32,
            first_triangle: self.triangles.len() as u32,
            vertices: (own.points.len() - corners) as u8,
            triangles: triangles.len() as u8,
            padding: [0; 2],
        });
        self.vertices.extend(&own.points[corners..]);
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
                        far from 0,0,0; move the level nearer, or raise --cell-size";
