//! Converts Detour's tiles: their polygons with areas, flags and detail meshes, and their off-mesh
//! connections.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use trailcast::{
    Aabb, Area, BakeSettings, DEFAULT_FLAGS, Limit, Link, MAX_COORDINATE, PolygonData, UpAxis, Vec3,
};

use super::{
    detour_file::{self, DetourTile},
    tiling::{ForeignNavMesh, Imported, cell_height},
};
use crate::{annotations::Annotations, detour::DtPoly, memory};

/// The tag of the polygons that have no flags. Any other flags than the default are their own tag.
const NO_FLAGS_TAG: u32 = 1 << 16;

/// Imports the bytes of Detour's tile set, as RecastDemo saves it, or those of one tile.
///
/// Detour has y up. With z as `up`, its point x,y,z becomes x,-z,y. Polygons keep their areas, and their
/// flags as the [flags](trailcast::NavMesh::flags) of a tag.
///
/// # Errors
/// The bytes are cut short, damaged, or of another version or a fork of Detour.
pub fn detour(bytes: &[u8], up: UpAxis, annotations: &Annotations) -> Result<Imported> {
    memory::check(bytes.len(), 24, "import it")?;
    let tiles = detour_file::parse(bytes)?;
    let mut ground = Vec::new();
    let mut links = Vec::new();
    for tile in &tiles {
        let [x, z] = tile.header.coord;
        let in_tile = || format!("tile ({x}, {z})");
        ground.extend(polygons_of(tile, up).with_context(in_tile)?);
        links.extend(links_of(tile, up).with_context(in_tile)?);
    }
    let tags: BTreeSet<u32> =
        ground.iter().map(DetourPolygon::tag).filter(|&tag| tag != 0).collect();
    let bounds = Aabb::around(ground.iter().flat_map(|polygon| polygon.data().points()));
    let settings = settings_for(&tiles, &bounds, up)?;
    let mut warnings = Vec::new();
    warnings.extend(
        (!annotations.areas.is_empty())
            .then(|| "area rules are left out, since Detour's polygons have no names".into()),
    );
    let navmesh = ForeignNavMesh {
        polygons: ground.iter().map(DetourPolygon::data).collect(),
        // Detour joins two tiles' edges if they come within twice the climb.
        step: 2.0 * tiles[0].header.agent_climb,
        weld_distance: 0.0,
        links,
        flags: tags.into_iter().map(|tag| [tag, tag % NO_FLAGS_TAG]).collect(),
        warnings,
    };
    navmesh.into_tiles(&settings, annotations)
}

/// Settings for the tiles' agent, on a grid whose borders are Detour's own if its tiles are square.
fn settings_for(tiles: &[DetourTile], bounds: &Aabb, up: UpAxis) -> Result<BakeSettings> {
    ensure!(!bounds.is_empty(), "it has no polygons");
    let header = &tiles[0].header;
    let mut settings = BakeSettings::for_agent(
        header.agent_radius,
        header.agent_height,
        header.agent_climb.min(header.agent_height),
    );
    settings.up = up;
    settings.grid().context("its agent")?;

    // The two tiles that are farthest apart give the tiles' side most exactly.
    let corner = |tile: &DetourTile| Vec3::from(tile.header.bounds[0]);
    let size = Vec3::from(header.bounds[1]) - corner(&tiles[0]);
    let side_by = |tile: &DetourTile, axis: usize| {
        let steps = i64::from(tile.header.coord[axis]) - i64::from(header.coord[axis]);
        let length = (corner(tile) - corner(&tiles[0])).to_array()[2 * axis];
        (steps.unsigned_abs(), length / steps as f32)
    };
    let farthest =
        tiles.iter().flat_map(|tile| [0, 1].map(|axis| side_by(tile, axis))).max_by_key(|it| it.0);
    // A lone tile's ground may reach its far sides, which then mustn't be borders.
    let side = farthest.filter(|it| it.0 > 0).map_or(1.01 * size.x.max(size.z), |it| it.1);
    ensure!(side > 0.0 && side.is_finite(), "its tiles have no size");

    let cells = (side * header.quantization_factor).round();
    let cells = cells
        .clamp(1.0, (Limit::TileSide.maximum() / 2) as f32)
        .min((64.0 * side / header.agent_radius).floor().max(1.0));
    settings.tile_cells = cells as u32;
    settings.cell_size = Some(side / cells);
    settings.origin = up.to_world(Vec3 { y: 0.0, ..corner(&tiles[0]) });
    settings.cell_height = Some(cell_height(&settings, bounds));
    Ok(settings)
}

/// A polygon of the ground, in the level's own axes.
struct DetourPolygon {
    record: DtPoly,
    corners: Vec<Vec3>,
    surface: Vec<[Vec3; 3]>,
}

impl DetourPolygon {
    fn tag(&self) -> u32 {
        match self.record.flags.into() {
            DEFAULT_FLAGS => 0,
            0 => NO_FLAGS_TAG,
            flags => flags,
        }
    }

    fn data(&self) -> PolygonData<'_> {
        let walls =
            self.record.neighbors.iter().rfold(0, |bits, &it| bits << 1 | u32::from(it == 0));
        let data = PolygonData::new(&self.corners).with_surface(&self.surface).with_walls(walls);
        data.with_area(area_of(&self.record)).with_tag(self.tag())
    }
}

fn area_of(polygon: &DtPoly) -> Area {
    Area::new(polygon.area % DtPoly::OFF_MESH_CONNECTION).unwrap_or_default()
}

fn polygons_of(tile: &DetourTile, up: UpAxis) -> Result<Vec<DetourPolygon>> {
    const DAMAGED: &str = "a polygon names a vertex or a triangle that isn't there";
    let point = |list: &[[f32; 3]], index: usize| {
        let point = Vec3::from(*list.get(index).context(DAMAGED)?);
        ensure!(
            point.to_array().iter().all(|it| it.abs() <= MAX_COORDINATE),
            "a vertex is not within 1e9"
        );
        Ok(up.to_world(point))
    };
    let mut triangles_left = tile.detail_triangles.len();
    let convert = |(index, record): (usize, &DtPoly)| {
        let indices =
            record.vertices.get(..record.len.into()).filter(|it| it.len() >= 3).context(DAMAGED)?;
        let corners = indices
            .iter()
            .map(|&it| point(&tile.vertices, it.into()))
            .collect::<Result<Vec<_>>>()?;
        let mut surface = Vec::new();
        if let Some(detail) = tile.details.get(index) {
            let count = usize::from(detail.triangles);
            // If polygons could share their triangles, a small file could take any amount of memory.
            triangles_left = triangles_left.checked_sub(count).context(DAMAGED)?;
            let triangles = tile
                .detail_triangles
                .get(detail.first_triangle as usize..)
                .and_then(|it| it.get(..count));
            let vertex = |number: u8| match usize::from(number).checked_sub(corners.len()) {
                Some(added) => point(&tile.detail_vertices, detail.first_vertex as usize + added),
                None => Ok(corners[usize::from(number)]),
            };
            for &[a, b, c, _] in triangles.context(DAMAGED)? {
                surface.push([vertex(a)?, vertex(b)?, vertex(c)?]);
            }
        }
        Ok(DetourPolygon { record: *record, corners, surface })
    };
    tile.polygons
        .iter()
        .enumerate()
        .filter(|(_, it)| it.area < DtPoly::OFF_MESH_CONNECTION)
        .map(convert)
        .collect()
}

fn links_of(tile: &DetourTile, up: UpAxis) -> Result<Vec<Link>> {
    let links = tile.connections.iter().map(|connection| {
        let polygon = tile
            .polygons
            .get(usize::from(connection.polygon))
            .context("a connection has no polygon")?;
        let [start, end] = connection.ends.map(|end| up.to_world(end.into()));
        let mut link = Link::one_way(connection.id, start, end, connection.radius);
        link.is_two_way = connection.is_two_way & 1 == 1;
        link.validate()?;
        Ok(link.with_area(area_of(polygon)).with_flags(polygon.flags.into()))
    });
    links.collect()
}
