//! A navmesh as Detour's tiles, in the set file that RecastDemo saves and loads. Detour has y up.
//!
//! Polygons become `piece`s, which `seams` cuts further wherever Detour would join two tiles
//! otherwise than we do. `links` finds each link its tile, and `tile` writes the bytes.

mod layout;
mod links;
mod piece;
mod seams;
mod tile;
mod tree;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use bytemuck::bytes_of;
use trailcast::{Area, Grid, TileCoord, Vec3};

use crate::navmesh::LoadedNavMesh;
use layout::{REFERENCE_BITS, SetHeader};
use piece::Piece;

/// The pieces of each tile.
type Tiles = BTreeMap<TileCoord, Vec<Piece>>;

/// The flags that polygons get. Those that nothing here names get 1.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// Of several for one area, the last counts.
    pub by_area: Vec<(Area, u16)>,
    /// These win over an area's.
    pub by_tag: Vec<(u32, u16)>,
}

impl Flags {
    fn of(&self, area: Area, tag: u32) -> u16 {
        let by_tag = self.by_tag.iter().rfind(|rule| rule.0 == tag).map(|rule| rule.1);
        let by_area = self.by_area.iter().rfind(|rule| rule.0 == area).map(|rule| rule.1);
        by_tag.or(by_area).unwrap_or(1)
    }
}

/// A tile set, and what is in it.
#[derive(Debug)]
pub struct Export {
    /// The file.
    pub bytes: Vec<u8>,
    /// A few of ours may have been cut in two.
    pub polygons: usize,
    /// Off-mesh connections.
    pub links: usize,
    /// How Detour's paths will differ from ours.
    pub warnings: Vec<String>,
}

/// Converts a navmesh, or says what in it Detour can't hold.
pub fn write(navmesh: &LoadedNavMesh, flags: &Flags) -> Result<Export> {
    let grid = navmesh.grid();
    let mut warnings = Vec::new();
    check_references(navmesh.tiles().map(|tile| tile.polygons().len()))?;
    for tile in navmesh.tiles() {
        tile.validate().with_context(|| format!("tile {}", tile.coord()))?;
    }
    let (mut tiles, sources) = piece::gather(navmesh, flags)?;
    for pieces in tiles.values_mut() {
        piece::thin_out(pieces, grid)?;
    }
    let joins = seams::mend(&mut tiles, &sources, grid, &mut warnings)?;
    let links = links::place(navmesh, &sources, &mut warnings)?;
    let polygons_of =
        |(coord, pieces): (_, &Vec<Piece>)| pieces.len() + links.starting_in(coord).len();
    let tile_bits = check_references(tiles.iter().map(polygons_of))?;

    let [origin, _] = corners_of(grid, TileCoord::new(0, 0));
    let polygon_bits = REFERENCE_BITS - tile_bits;
    let header = SetHeader {
        magic: SetHeader::MAGIC,
        version: 1,
        tiles: tiles.len() as u32,
        origin: origin.into(),
        tile_size: grid.tile_size(),
        max_tiles: 1 << tile_bits,
        max_polygons: 1 << polygon_bits,
    };
    let mut bytes = bytes_of(&header).to_vec();
    for (index, (coord, pieces)) in (0_u32..).zip(&tiles) {
        let tile = tile::write(grid, *coord, pieces, joins[coord], &links);
        let tile = tile.with_context(|| format!("tile {coord}"))?;
        let reference = 1 << REFERENCE_BITS | index << polygon_bits;
        bytes.extend([bytes_of(&[reference, tile.len() as u32]), &tile].concat());
    }
    let polygons = tiles.values().map(Vec::len).sum();
    Ok(Export { bytes, polygons, links: links.count(), warnings })
}

/// Returns the bits that a reference needs for its tile, given each tile's number of polygons.
fn check_references(polygons: impl Iterator<Item = usize>) -> Result<u32> {
    let (tiles, most) = polygons.fold((0, 0), |(tiles, most), count| (tiles + 1, count.max(most)));
    let [tile_bits, polygon_bits] =
        [tiles, most].map(|count: usize| count.next_power_of_two().ilog2());
    ensure!(
        tile_bits + polygon_bits <= REFERENCE_BITS,
        "Detour's references have {REFERENCE_BITS} bits, but {tiles} tiles need {tile_bits} and the \
         {most} polygons of the fullest need {polygon_bits}; bake with another --tile-size, or in parts"
    );
    Ok(tile_bits)
}

/// With y up, the corners of a tile that have the least and the greatest x and z.
fn corners_of(grid: &Grid, coord: TileCoord) -> [Vec3; 2] {
    let footprint = grid.footprint(coord);
    let [first, second] = [footprint.min, footprint.max].map(|corner| grid.up().to_y_up(corner));
    [first.min(second), first.max(second)]
}

/// A point with y up, as the user would give it.
fn place_name(grid: &Grid, point: Vec3) -> String {
    let Vec3 { x, y, z } = grid.up().to_world(point);
    format!("{x:.2},{y:.2},{z:.2}")
}
