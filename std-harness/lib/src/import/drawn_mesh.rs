//! Converts a level whose triangles are the navmesh itself.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use trailcast::{Area, BakeSettings, Link, PolygonData, Vec3};

use super::tiling::{ForeignNavMesh, Imported, cell_height};
use crate::{
    annotations::Annotations,
    bake::source::LevelSource,
    level::{
        Level, Object,
        orientation::{LikelyUp, covered_areas},
        up_name,
    },
    memory, names,
};

/// Imports a navmesh that was drawn as a mesh. Every triangle is ground, however it is wound.
///
/// Triangles are joined where their edges run along each other, within the agent's climb in height.
/// The settings give that agent, the up axis and the grid. An object, a group or a material whose name
/// is like `area_3_tag_7` gives its triangles that area and tag, unless a rule gives another area, and a
/// [line](Level::lines) named like `link_5_two_way` becomes a link.
///
/// # Errors
/// A setting is out of range, or the mesh passes a limit or has no area on the ground.
pub fn drawn(
    level: &Level,
    settings: &BakeSettings,
    annotations: &Annotations,
) -> Result<Imported> {
    ensure!(level.map.is_none(), "this is an occupancy map, which is baked and not imported");
    memory::check(level.triangle_count(), 256, "import it; simplify it")?;
    let source = LevelSource::new(level, annotations)?;
    let triangles: Vec<[Vec3; 3]> = level.triangles().collect();
    let kinds = level.objects.iter().flat_map(|object| {
        object.material_runs().flat_map(move |(material, run)| {
            std::iter::repeat_n(
                named_kind(object, material.map(|it| &*level.materials[it])),
                run.len(),
            )
        })
    });
    // A modeller makes a face double-sided by repeating it.
    let mut seen = HashSet::new();
    let mut is_new = |corners: &[Vec3; 3]| {
        let mut bits = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        bits.sort_unstable();
        seen.insert(bits)
    };
    let all = triangles.iter().zip(kinds).enumerate();
    let polygons =
        all.filter(|(_, (corners, _))| is_new(corners)).map(|(index, (corners, (area, tag)))| {
            let by_rule = Some(source.triangle(index).area).filter(|&area| area != Area::GROUND);
            PolygonData::new(corners).with_area(by_rule.unwrap_or(area)).with_tag(tag)
        });
    let polygons: Vec<_> = polygons.collect();

    let settings = fitted(settings, &source)?;
    let grid = settings.grid()?;
    let links = (1..).zip(&level.lines).map(|(number, line)| {
        let id = names::number_after("link", &line.name).unwrap_or(number);
        let radius = grid.agent_radius() + 3.0 * grid.cell_size();
        names::as_named(Link::one_way(id, line.ends[0], line.ends[1], radius), &line.name)
    });
    let mut warnings = level.warnings.clone();
    warnings.extend(source.unmatched_patterns());
    let LikelyUp { axis, is_sure } = LikelyUp::of(level);
    if is_sure && axis != settings.up {
        warnings
            .push(format!("most of its ground faces +{}; check `BakeSettings::up`", up_name(axis)));
    }
    let navmesh = ForeignNavMesh {
        polygons,
        step: settings.agent_climb,
        weld_distance: grid.cell_size() / 64.0,
        links: links.collect(),
        flags: Vec::new(),
        warnings,
    };
    let mut imported = navmesh.into_tiles(&settings, &level.annotated(annotations.clone()))?;
    let faulty = imported.tiles.tiles().flatten().find(|tile| tile.validate().is_err());
    imported.warnings.extend(faulty.map(|tile| {
        let Vec3 { x, y, z } = grid.footprint(tile.coord()).center();
        format!("some faces overlap, as in the tile round {x},{y},{z}; faces are joined only along their edges")
    }));
    Ok(imported)
}

/// The area and the tag that the names of an object and a material give.
fn named_kind(object: &Object, material: Option<&str>) -> (Area, u32) {
    let all = || material.into_iter().chain(object.names());
    let tag = all().find_map(|name| names::number_after("tag", name));
    (all().find_map(names::area_in).unwrap_or_default(), tag.unwrap_or(0))
}

/// The settings with a low cell height, and with tiles that hold a few hundred triangles each, unless
/// others were chosen.
fn fitted(settings: &BakeSettings, source: &LevelSource<'_>) -> Result<BakeSettings> {
    let mut fitted = *settings;
    fitted.bounds = None;
    fitted.cell_height = settings.cell_height.or(Some(cell_height(settings, &source.bounds)));
    if settings.tile_cells == 0 || settings.tile_cells == BakeSettings::default().tile_cells {
        fitted.tile_cells = 1;
        let area: f64 = covered_areas(source.level.triangles(), settings.up.vector()).iter().sum();
        let side = (256.0 * area / source.triangle_count() as f64).sqrt();
        let cells = (side as f32 / fitted.grid()?.cell_size()) as u32;
        fitted.tile_cells = cells.clamp(4, 256).next_power_of_two();
    }
    Ok(fitted)
}
