//! Why a bake gave nothing: the likely cause, from the level's size and the way that it faces.

use trailcast::{Settings, UpAxis, Vec3};

use crate::level::{Level, area_vector};

/// The likeliest cause, and what to try.
pub(crate) fn empty_bake(level: &Level, settings: &Settings) -> String {
    let [up, down] = [1.0, -1.0].map(|sign| gentle_area(level, settings.up, sign, settings));
    let size = level.bounds().size();
    let cell = settings.cell_size.unwrap_or(settings.agent_radius / 2.0);
    // The side of the smallest square floor that leaves a region after its edges are taken off.
    let least_side =
        2.0 * settings.agent_radius + cell * ((settings.min_region_cells as f32).sqrt() + 2.0);
    let scale = format!(
        "the level is only {} by {} by {} units, and an agent of radius {} and height {} needs a floor of about \
         {least_side:.2} by {least_side:.2}. Check the scale: enlarge the level with --scale, or give --agent-radius, \
         --agent-height and --agent-climb in its units",
        size.x, size.y, size.z, settings.agent_radius, settings.agent_height
    );

    if size.max_element() < 1.5 * least_side {
        scale
    } else if let Some(doubt) = other_axis_if_flatter(level, settings, 2.0) {
        doubt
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

/// A doubt about a bake that gave something. Walls may well outnumber floors, so it takes far more
/// to raise one.
pub(crate) fn wrong_up_axis(level: &Level, settings: &Settings) -> Option<String> {
    other_axis_if_flatter(level, settings, 10.0)
}

/// Advice to change the up axis, if `factor` times as much ground is gentle by the other one.
fn other_axis_if_flatter(level: &Level, settings: &Settings, factor: f64) -> Option<String> {
    let (other, name) = if settings.up == UpAxis::Y { (UpAxis::Z, "z") } else { (UpAxis::Y, "y") };
    let [up, down] = [1.0, -1.0].map(|sign| gentle_area(level, settings.up, sign, settings));
    (gentle_area(level, other, 1.0, settings) > factor * up.max(down)).then(|| {
        format!("most of the level's flat ground faces +{name}. Check the up axis: try --up {name}")
    })
}

/// The area of the triangles that face along an axis, within the slope limit.
fn gentle_area(level: &Level, axis: UpAxis, sign: f32, settings: &Settings) -> f64 {
    let up = axis.to_world(Vec3::new(0.0, sign, 0.0));
    let cosine = f64::from(settings.max_slope_degrees).to_radians().cos();
    let dot =
        |left: [f64; 3], right: [f64; 3]| (0..3).map(|axis| left[axis] * right[axis]).sum::<f64>();
    let areas = level
        .triangles()
        .map(area_vector)
        .map(|normal| (dot(normal, up.to_array().map(f64::from)), dot(normal, normal).sqrt()));
    areas.filter(|(upward, area)| *upward > cosine * area).map(|(_, area)| area).sum()
}
