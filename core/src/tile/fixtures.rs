//! Small tiles for unit tests, written by hand so that they don't depend on the baker.

use std::vec::Vec;

use bytemuck::{Zeroable, bytes_of, cast_slice};

use super::{
    BorderPortal, Grid, Neighbor, PolygonBounds, Side, StoredPolygon, TILE_FORMAT, TileCoord,
    TileHeader, TilePoint, TileRange,
};
use crate::math::Vec3;

/// Tiles of 16 by 16 cells, and so 8 by 8 world units, whose origin is at (1, 0, 2).
pub(super) const GRID: Grid = Grid {
    origin: Vec3::new(1.0, 0.0, 2.0),
    cell_size: 0.5,
    cell_height: 0.25,
    tile_cells: [16; 2],
    range: TileRange { first: TileCoord::new(-9, -9), last: TileCoord::new(9, 9) },
    agent_radius: 0.5,
    agent_height: 2.0,
    agent_climb: 0.5,
    ..Grid::NONE
};

/// The side of one of those tiles, in subcells.
pub(super) const TILE_SIDE: u16 = 1 << 15;

/// A flat rectangle at height 0, with walls on its west, north, east and south, in that order.
pub(super) fn rectangle([west, south]: [u16; 2], [east, north]: [u16; 2]) -> StoredPolygon {
    let first = (west, south);
    let vertices = [first, (west, north), (east, north), (east, south), first, first];
    StoredPolygon {
        corners: vertices.map(|(x, z)| TilePoint { x, y: 0, z }),
        neighbors: [Neighbor::Wall.pack(); 6],
        len: 4,
        ..StoredPolygon::zeroed()
    }
}

/// A tile that is covered by a west half and an east half. Each half has a border portal on its
/// outer side, and the east half rises by 8 cells towards that side. `edit` may damage the two
/// polygons.
pub(super) fn two_halves(coord: TileCoord, edit: impl FnOnce(&mut [StoredPolygon; 2])) -> Vec<u8> {
    let mut west = rectangle([0, 0], [TILE_SIDE / 2, TILE_SIDE]);
    west.neighbors[0] = Neighbor::Border(0).pack();
    west.neighbors[2] = Neighbor::Polygon(1).pack();
    let mut east = rectangle([TILE_SIDE / 2, 0], [TILE_SIDE; 2]);
    east.neighbors[0] = Neighbor::Polygon(0).pack();
    east.neighbors[2] = Neighbor::Border(1).pack();
    east.corners[2].y = 8;
    east.corners[3].y = 8;
    east.heights = [0, 8];
    let mut polygons = [west, east];
    edit(&mut polygons);

    let portals =
        [(0, Side::West, 0), (1, Side::East, 8)].map(|(polygon, side, height)| BorderPortal {
            polygon,
            side: side as u16,
            edge: [0, TILE_SIDE],
            interval: [0, TILE_SIDE],
            heights: [height; 2],
        });
    let header = TileHeader {
        grid: GRID,
        coord,
        polygons: 2,
        portal_ends: [1, 1, 2, 2],
        ..TileHeader::zeroed()
    };
    let group = PolygonBounds::around(&polygons);
    let mut bytes =
        [bytes_of(&header), cast_slice(&polygons), cast_slice(&portals), bytes_of(&group)].concat();
    TILE_FORMAT.seal(&mut bytes);
    bytes
}
