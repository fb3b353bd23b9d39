//! Converts a navmesh to Detour's tiles, in the tile set file that RecastDemo saves and loads.
//! Detour has y up.
//!
//! `polygon` copies the polygons into a form that can be split. `borders` splits them wherever
//! Detour would link two tiles differently from Trailcast. `links` assigns each off-mesh link to a
//! tile, and `tile` writes the bytes.

mod borders;
mod links;
mod polygon;
mod tile;
mod tree;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use bytemuck::bytes_of;
use trailcast::{Area, Grid, TileCoord, Vec3};

use crate::detour::{NavMeshSetHeader, REFERENCE_BITS};
use crate::navmesh::LoadedNavMesh;
use polygon::ExportPolygon;

/// The polygons of each tile.
type PolygonsByTile = BTreeMap<TileCoord, Vec<ExportPolygon>>;

/// Rules that give polygons their Detour flags. A polygon that no rule matches keeps its own, which
/// are 1 unless they were imported or changed.
#[derive(Clone, Debug, Default)]
pub struct PolygonFlagRules {
    /// Flags by area. The last rule for an area wins.
    pub by_area: Vec<(Area, u16)>,
    /// Flags by tag, which override flags by area.
    pub by_tag: Vec<(u32, u16)>,
}

impl PolygonFlagRules {
    fn of(&self, area: Area, tag: u32, own: u32) -> u16 {
        let by_tag = self.by_tag.iter().rfind(|rule| rule.0 == tag).map(|rule| rule.1);
        let by_area = self.by_area.iter().rfind(|rule| rule.0 == area).map(|rule| rule.1);
        by_tag.or(by_area).or(own.try_into().ok()).unwrap_or(1)
    }
}

/// An exported tile set, with its counts and warnings.
#[derive(Debug)]
pub struct DetourExport {
    /// The contents of the file.
    pub bytes: Vec<u8>,
    /// The number of polygons, which differs from the navmesh's if any were split or left out.
    pub polygons: usize,
    /// The number of off-mesh connections.
    pub links: usize,
    /// The ways in which Detour's paths will differ from Trailcast's.
    pub warnings: Vec<String>,
}

/// Converts a navmesh, or fails with what Detour can't represent.
pub fn write(navmesh: &LoadedNavMesh, flags: &PolygonFlagRules) -> Result<DetourExport> {
    let grid = navmesh.grid();
    let mut warnings = Vec::new();
    check_references(navmesh.tiles().map(|tile| tile.polygons().len()))?;
    for tile in navmesh.tiles() {
        tile.validate().with_context(|| format!("tile {}", tile.coord()))?;
    }
    let (mut tiles, topology) = polygon::gather(navmesh, flags)?;
    for polygons in tiles.values_mut() {
        polygon::split_overdetailed(polygons, grid)?;
    }
    let border_links = borders::match_links(&mut tiles, &topology, grid, &mut warnings)?;
    let links = links::convert(navmesh, &topology, &mut warnings)?;
    let polygons_of = |(coord, polygons): (_, &Vec<ExportPolygon>)| {
        polygons.len() + links.starting_in(coord).len()
    };
    let tile_bits = check_references(tiles.iter().map(polygons_of))?;

    let [origin, _] = tile_footprint(grid, TileCoord::new(0, 0));
    let polygon_bits = REFERENCE_BITS - tile_bits;
    let header = NavMeshSetHeader {
        magic: NavMeshSetHeader::MAGIC,
        version: 1,
        tiles: tiles.len() as u32,
        origin: origin.into(),
        tile_size: grid.tile_size(),
        max_tiles: 1 << tile_bits,
        max_polygons: 1 << polygon_bits,
    };
    let mut bytes = bytes_of(&header).to_vec();
    for (index, (coord, polygons)) in (0_u32..).zip(&tiles) {
        let tile = tile::write(grid, *coord, polygons, border_links[coord], &links);
        let tile = tile.with_context(|| format!("tile {coord}"))?;
        let reference = 1 << REFERENCE_BITS | index << polygon_bits;
        bytes.extend([bytes_of(&[reference, tile.len() as u32]), &tile].concat());
    }
    let polygons = tiles.values().map(Vec::len).sum();
    Ok(DetourExport { bytes, polygons, links: links.count(), warnings })
}

/// Checks that a `dtPolyRef` can address every polygon, given each tile's polygon count. Returns
/// the bits needed for the tile index.
fn check_references(polygons: impl Iterator<Item = usize>) -> Result<u32> {
    let (tiles, max_polygons) =
        polygons.fold((0, 0), |(tiles, max_polygons), count| (tiles + 1, count.max(max_polygons)));
    let [tile_bits, polygon_bits] =
        [tiles, max_polygons].map(|count: usize| count.next_power_of_two().ilog2());
    ensure!(
        tile_bits + polygon_bits <= REFERENCE_BITS,
        "Detour's references have {REFERENCE_BITS} bits, but {tiles} tiles need {tile_bits} and the \
         {max_polygons} polygons of the fullest need {polygon_bits}; bake with another `BakeSettings::tile_cells`, or in parts"
    );
    Ok(tile_bits)
}

/// The climb that Detour is given, which it uses as the tolerance between two tiles' heights. Those
/// are rounded to cell heights, so on a slope an agent that climbs less needs that much.
fn walkable_climb(grid: &Grid) -> f32 {
    grid.agent_climb().max(grid.cell_height().min(0.25 * grid.agent_height()))
}

/// The minimum and maximum corners of a tile's footprint, with y up.
fn tile_footprint(grid: &Grid, coord: TileCoord) -> [Vec3; 2] {
    let footprint = grid.footprint(coord);
    let [first, second] = [footprint.min, footprint.max].map(|point| grid.up().to_y_up(point));
    [first.min(second), first.max(second)]
}

/// Formats a y-up point for a message, in the level's own axes.
fn format_point(grid: &Grid, point: Vec3) -> String {
    let Vec3 { x, y, z } = grid.up().to_world(point);
    format!("{x:.2},{y:.2},{z:.2}")
}
