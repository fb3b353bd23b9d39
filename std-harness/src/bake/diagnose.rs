//! Diagnoses a bake that is empty or suspect, from the level's size, its triangles' normals and the
//! settings.

use trailcast::{BakeSettings, UpAxis};

use crate::level::{Level, analysis::flat_areas, up_name};

/// The likeliest cause of an empty bake, and what to try.
pub(crate) fn empty_bake(level: &Level, settings: &BakeSettings) -> String {
    let [up, down] = flat_areas(level, settings.up.vector(), settings.max_slope_degrees);
    let size = level.bounds().size();
    let cell = settings.cell_size.unwrap_or(settings.agent_radius / 2.0);
    // The side of the smallest square floor that still leaves a region after erosion.
    let min_side =
        2.0 * settings.agent_radius + cell * ((settings.min_region_cells as f32).sqrt() + 2.0);
    let scale = format!(
        "the level is only {} by {} by {} units, and an agent of radius {} and height {} needs a floor of about \
         {min_side:.2} by {min_side:.2}. Check the scale: enlarge the level with --scale, or give --agent-radius, \
         --agent-height and --agent-climb in its units",
        size.x, size.y, size.z, settings.agent_radius, settings.agent_height
    );

    if size.max_element() < 1.5 * min_side {
        scale
    } else if let Some(advice) = other_axis_if_flatter(level, settings, 2.0) {
        advice
    } else if down > 2.0 * up {
        "its flat faces point down. Check the winding: a floor's corners must run anticlockwise seen from above, \
         so flip the normals and export it again"
            .into()
    } else if up == 0.0 {
        format!(
            "no face is less steep than {} degrees. Check the up axis (--up), or raise --max-slope",
            settings.max_slope_degrees
        )
    } else {
        format!(
            "it has {up:.1} square units of gentle ground, but none is wide and high enough for an agent of radius {} \
             and height {}. Check the scale (--scale), the agent's size, the up axis (--up) and the faces' winding",
            settings.agent_radius, settings.agent_height
        )
    }
}

/// A warning if a bake that isn't empty seems to have the wrong up axis. Walls may well outweigh
/// floors, so the threshold is far higher than for an empty bake.
pub(crate) fn wrong_up_axis(level: &Level, settings: &BakeSettings) -> Option<String> {
    other_axis_if_flatter(level, settings, 10.0)
}

/// Advice to change the up axis, if the other axis gives over `factor` times as much ground within
/// the slope limit.
fn other_axis_if_flatter(level: &Level, settings: &BakeSettings, factor: f64) -> Option<String> {
    let other = if settings.up == UpAxis::Y { UpAxis::Z } else { UpAxis::Y };
    let name = up_name(other);
    let [up, down] = flat_areas(level, settings.up.vector(), settings.max_slope_degrees);
    (flat_areas(level, other.vector(), settings.max_slope_degrees)[0] > factor * up.max(down)).then(
        || {
            format!(
                "most of the level's flat ground faces +{name}. Check the up axis: try --up {name}"
            )
        },
    )
}
