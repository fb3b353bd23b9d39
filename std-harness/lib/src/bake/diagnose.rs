//! Diagnoses a bake that is empty or suspect, from the level's size, its triangles' normals and the
//! settings.

use trailcast::{Aabb, BakeSettings, Grid, Limit, Vec3};

use super::{bins::TileBin, source::LevelSource};
use crate::level::{
    Level,
    orientation::{LikelyUp, face_down, flat_areas, other_axis},
    up_name,
};

/// What follows "nothing is walkable": the likeliest cause, and what to try.
pub(super) fn empty_bake(source: &LevelSource<'_>, settings: &BakeSettings) -> String {
    if let Some(bounds) = settings.bounds.filter(|bounds| !bounds.contains(&source.bounds)) {
        let [given, whole] =
            [bounds, source.bounds].map(|it| format!("{}:{}", point(it.min), point(it.max)));
        return format!(
            " within the bounds {given}, and the level spans {whole}; widen `BakeSettings::bounds`, or leave it out to \
             learn of any other cause"
        );
    }
    if source.level.map.is_some() {
        return format!(
            ": no free space of the map is wide enough for a robot of radius {}. Check `BakeSettings::agent_radius`, and \
             the map's resolution",
            settings.agent_radius
        );
    }
    format!(": {}", unwalkable_level(source.level, settings))
}

/// The error for a tile whose triangles span too many cell heights.
pub(super) fn tall_tile(bin: &TileBin<'_>, grid: &Grid) -> String {
    let Aabb { min, max } = Aabb::around(bin.triangles().flat_map(|triangle| triangle.corners));
    format!(
        "tile {} has triangles from {} to {}, which is more than {} cell heights of {}; remove any stray \
         vertex, cut the level with `BakeSettings::bounds`, or raise `BakeSettings::cell_height`",
        bin.coord,
        point(min),
        point(max),
        Limit::TileHeight.maximum(),
        grid.cell_height()
    )
}

fn point(Vec3 { x, y, z }: Vec3) -> String {
    format!("{x},{y},{z}")
}

fn unwalkable_level(level: &Level, settings: &BakeSettings) -> String {
    let [up, _] = flat_areas(level, settings.up.vector(), settings.max_slope_degrees);
    let size = level.bounds().size();
    let cell = settings.grid().map_or(0.0, |grid| grid.cell_size());
    // The side of the smallest square floor that still leaves a region after erosion.
    let min_side =
        2.0 * settings.agent_radius + cell * ((settings.min_region_cells as f32).sqrt() + 2.0);
    let scale = format!(
        "the level is only {} by {} by {} units, and an agent of radius {} and height {} needs a floor of about \
         {min_side:.2} by {min_side:.2}. Check the scale: enlarge the level with \
         `LevelOptions::scale`, or give `BakeSettings::agent_radius`, \
         `BakeSettings::agent_height` and `BakeSettings::agent_climb` in its units",
        size.x, size.y, size.z, settings.agent_radius, settings.agent_height
    );

    if size.max_element() < 1.5 * min_side {
        scale
    } else if let Some(advice) = other_axis_if_flatter(level, settings, 2.0) {
        advice
    } else if face_down(level.triangles(), settings.up.vector())
        && LikelyUp::of(level).axis == settings.up
    {
        "its flat faces point down. Check the winding: a floor's corners must run anticlockwise seen from above, \
         so flip the normals and export it again"
            .into()
    } else if up == 0.0 {
        format!(
            "no face is less steep than {} degrees. Check the up axis (`BakeSettings::up`), or raise `BakeSettings::max_slope_degrees`",
            settings.max_slope_degrees
        )
    } else {
        format!(
            "it has {up:.1} square units of gentle ground, but none is wide and high enough for an agent of radius {} \
             and height {}. Check the scale (`LevelOptions::scale`), the agent's size, the up \
             axis (`BakeSettings::up`) and the faces' winding",
            settings.agent_radius, settings.agent_height
        )
    }
}

/// A warning if a bake that isn't empty seems to have the wrong up axis. Walls may well outweigh
/// floors, so the threshold is far higher than for an empty bake.
pub(super) fn wrong_up_axis(level: &Level, settings: &BakeSettings) -> Option<String> {
    other_axis_if_flatter(level, settings, 10.0)
}

/// Advice to change the up axis, if the other axis gives over `factor` times as much ground within
/// the slope limit, and is surely up.
fn other_axis_if_flatter(level: &Level, settings: &BakeSettings, factor: f64) -> Option<String> {
    let other = other_axis(settings.up);
    let name = up_name(other);
    let [up, down] = flat_areas(level, settings.up.vector(), settings.max_slope_degrees);
    let [ground, _] = flat_areas(level, other.vector(), settings.max_slope_degrees);
    let is_surely_up =
        || matches!(LikelyUp::of(level), LikelyUp { axis, is_sure: true } if axis == other);
    (level.map.is_none() && ground > factor * up.max(down) && is_surely_up()).then(|| {
        format!("most of the level's flat ground faces +{name}. Check the up axis: try `BakeSettings::up` {name}")
    })
}
