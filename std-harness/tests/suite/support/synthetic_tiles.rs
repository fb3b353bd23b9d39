//! Navmeshes made of given polygons, with no baking. The tiles' bytes are written from the manual's
//! description of the format alone.

use std::collections::BTreeMap;

use trailcast::{BakeSettings, Tile, TileCoord, TileSet, Triangle, Vec3};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use super::{baker, reseal};

const TILE_CELLS: i32 = 64;
const UNITS_PER_CELL: i32 = 512;

/// A navmesh of horizontal rectangles at height `y`, each given as its x and z ranges in metres.
/// Two are joined if they share a whole edge, or any part of the tile border at z = `border`.
pub(crate) fn navmesh_of_rectangles(all: &[[[i32; 2]; 2]], y: i32, border: i32) -> LoadedNavMesh {
    let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    settings.cell_size = Some(1.0);
    settings.cell_height = Some(1.0);
    settings.tile_cells = TILE_CELLS as u32;
    settings.origin = Vec3::new(0.0, 0.0, border as f32);
    let mut rows = BTreeMap::<i32, Vec<[[i32; 2]; 4]>>::new();
    for &[x, z] in all {
        let row = (z[0] - border).div_euclid(TILE_CELLS);
        let z = z.map(|z| z - border);
        let z = z.map(|z| z - row * TILE_CELLS);
        rows.entry(row).or_default().push([[x[0], z[0]], [x[0], z[1]], [x[1], z[1]], [x[1], z[0]]]);
    }
    let stored: Vec<Vec<u8>> =
        rows.iter().map(|(&row, polygons)| tile(&settings, row, polygons, y)).collect();
    let tiles: Vec<Tile<'_>> =
        stored.iter().map(|bytes| Tile::from_bytes(bytes).unwrap()).collect();
    tiles.iter().for_each(|tile| tile.validate().unwrap());
    let storage = vec![0; TileSet::storage_bytes(&tiles, &[])];
    load_all(TileSet::write(tiles[0].grid(), &tiles, &[], storage).unwrap()).unwrap()
}

fn tile(settings: &BakeSettings, row: i32, polygons: &[[[i32; 2]; 4]], y: i32) -> Vec<u8> {
    let point = |[x, z]: [i32; 2]| [x * UNITS_PER_CELL, 0, z * UNITS_PER_CELL];
    let ends = |polygon: &[[i32; 2]; 4], edge: usize| [polygon[edge], polygon[(edge + 1) % 4]];
    let beside = |[from, to]: [[i32; 2]; 2]| {
        polygons.iter().position(|other| (0..4).any(|edge| ends(other, edge) == [to, from]))
    };
    let mut neighbors: Vec<[i32; 4]> = polygons
        .iter()
        .map(|polygon| {
            [0, 1, 2, 3].map(|edge| beside(ends(polygon, edge)).map_or(0xffff, |at| at as i32))
        })
        .collect();

    // A rectangle's edges are in the order of the sides, of which 1 is +z and 3 is -z.
    let mut portals = Vec::new();
    let mut portal_ends = [0; 4];
    for (side, z) in [(0, -1), (1, TILE_CELLS), (2, -1), (3, 0)] {
        for (index, polygon) in
            polygons.iter().enumerate().filter(|(_, polygon)| polygon[side][1] == z)
        {
            let [low, high] = [polygon[0][0], polygon[2][0]].map(|x| x * UNITS_PER_CELL);
            neighbors[index][side] = 0x8000 | portals.len() as i32;
            portals.push([index as i32, side as i32, low, high, low, high, 0, 0]);
        }
        portal_ends[side] = portals.len() as i32;
    }

    let mut words = vec![y, y >> 16, polygons.len() as i32, 0];
    words.extend(portal_ends.into_iter().chain([0, 0]));
    for (polygon, neighbors) in polygons.iter().zip(neighbors) {
        words.extend([0, 1, 2, 3, 0, 0].into_iter().flat_map(|corner| point(polygon[corner])));
        words.extend(neighbors.into_iter().chain([0xffff; 2]).chain([0; 9]).chain([4 << 8]));
    }
    words.extend(portals.concat());
    for group in polygons.chunks(16) {
        let along = |axis: usize| group.iter().flatten().map(move |corner| corner[axis]);
        words.extend(point([0, 1].map(|axis| along(axis).min().unwrap())));
        words.extend(point([0, 1].map(|axis| along(axis).max().unwrap())));
    }

    // The envelope, the grid and the coordinates are copied from an empty baked tile.
    let nothing: &[Triangle] = &[];
    let mut bytes =
        baker(settings).bake(TileCoord::new(0, row), nothing).unwrap().as_bytes()[..92].to_vec();
    bytes.extend(words.into_iter().flat_map(|word| (word as u16).to_le_bytes()));
    let len = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&len.to_le_bytes());
    reseal(bytes)
}
