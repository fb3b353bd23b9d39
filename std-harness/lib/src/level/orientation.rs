//! Guesses which way is up in a level, and whether its floors face down.

use glam::{DVec3, Vec3Swizzles};
use trailcast::{UpAxis, Vec3};

use super::{Level, area_vector};

/// A triangle within this angle of horizontal counts as a floor or a ceiling.
pub const FLAT_DEGREES: f32 = 45.0;

/// The likelier up axis, and whether the evidence for it is strong enough to give advice on.
#[derive(Clone, Copy, Debug)]
pub struct LikelyUp {
    pub axis: UpAxis,
    pub is_sure: bool,
}

impl LikelyUp {
    /// Floors usually outweigh the walls that face any one way. In a street or a corridor they don't,
    /// but there the floor is what shows from above.
    pub fn of(level: &Level) -> Self {
        let axes = [Vec3::new(1.0, 0.0, 0.0), UpAxis::Y.vector(), UpAxis::Z.vector()];
        let [x, y, z] = axes.map(|axis| flat_areas(level, axis, FLAT_DEGREES).iter().sum::<f64>());
        // In a tower the walls win. But x is never up, so up is the axis that is least like x.
        let is_tower = x > 2.0 * y.min(z) && (x / y.max(z)).ln().abs() < 0.3;
        let size = level.bounds().size();
        let is_tall = (if y < z { size.y } else { size.z }) > 1.3 * size.x;
        let by_area =
            if (is_tower && is_tall) == (z < y) && z != y { UpAxis::Z } else { UpAxis::Y };

        let lead = open_ground(level, by_area) - open_ground(level, other_axis(by_area));
        let is_clear = y.max(z) > 1.5 * y.min(z) && !(is_tower && is_tall);
        // Seen along an axis, a lone wall is no less flat than a floor.
        let has_only_floors = y.max(z) > 10.0 * y.min(z).max(x);
        Self {
            axis: if lead < -0.5 { other_axis(by_area) } else { by_area },
            is_sure: is_clear && (lead > 0.1 || (lead >= 0.0 && has_only_floors)),
        }
    }
}

pub fn other_axis(up: UpAxis) -> UpAxis {
    if up == UpAxis::Y { UpAxis::Z } else { UpAxis::Y }
}

/// The total areas of the triangles that face up and that face down, counting only those less steep
/// than `max_slope_degrees`.
pub fn flat_areas(level: &Level, up: Vec3, max_slope_degrees: f32) -> [f64; 2] {
    let cosine = f64::from(max_slope_degrees).to_radians().cos();
    let mut areas = [0.0; 2];
    for (upward, area) in level.triangles().map(|triangle| projected_area(triangle, up)) {
        areas[usize::from(upward < 0.0)] += if upward.abs() > cosine * area { area } else { 0.0 };
    }
    areas
}

/// The areas that the triangles which face up, and those which face down, cover on the ground plane.
/// A closed surface covers as much each way, whatever its shape.
pub fn covered_areas(triangles: impl Iterator<Item = [Vec3; 3]>, up: Vec3) -> [f64; 2] {
    let mut areas = [0.0; 2];
    for (upward, _) in triangles.map(|triangle| projected_area(triangle, up)) {
        areas[usize::from(upward < 0.0)] += upward.abs();
    }
    areas
}

/// Whether some triangles are mostly open ground that faces down.
pub fn face_down(triangles: impl Iterator<Item = [Vec3; 3]>, up: Vec3) -> bool {
    let [upward, downward] = covered_areas(triangles, up);
    downward > 2.0 * upward
}

/// A triangle's signed area projected along `up`, negative if it faces down; and its true area.
pub fn projected_area(triangle: [Vec3; 3], up: Vec3) -> (f64, f64) {
    let normal = DVec3::from(area_vector(triangle));
    (normal.dot(widened(up)), normal.length())
}

fn widened(vector: Vec3) -> DVec3 {
    vector.to_array().map(f64::from).into()
}

/// The share of the level's box in which, seen from above, flat ground in its lower half shows.
fn open_ground(level: &Level, up: UpAxis) -> f64 {
    const SIDE: usize = 32;
    let bounds = level.bounds();
    let [first, second] = [bounds.min, bounds.max].map(|corner| widened(up.to_y_up(corner)));
    let low = first.min(second);
    let size = (first - second).abs().max(DVec3::splat(f64::MIN_POSITIVE));
    // The height of the highest surface at each sample, from 0 to 1, and whether it is flat.
    let mut tops = [[(f64::NEG_INFINITY, false); SIDE]; SIDE];
    for triangle in level.triangles() {
        let (upward, area) = projected_area(triangle, up.vector());
        let [a, b, c] = triangle.map(|vertex| (widened(up.to_y_up(vertex)) - low) / size);
        let [first, end] = [a.min(b).min(c), a.max(b).max(c)]
            .map(|corner| (corner.xz() * SIDE as f64).round().as_usizevec2());
        for (row, tops) in tops.iter_mut().enumerate().take(end.y).skip(first.y) {
            for (column, top) in tops.iter_mut().enumerate().take(end.x).skip(first.x) {
                let sample = (DVec3::new(column as f64, -0.5, row as f64) + 0.5) / SIDE as f64;
                let weights =
                    [[b, c], [c, a], [a, b]].map(|[p, q]| (p - sample).cross(q - sample).y);
                let weights = DVec3::from(weights) / weights.iter().sum::<f64>();
                let height = weights.dot(DVec3::new(a.y, b.y, c.y));
                if weights.cmpge(DVec3::ZERO).all() && height > top.0 {
                    *top = (height, upward.abs() > 0.7 * area);
                }
            }
        }
    }
    let is_ground = |&&(height, is_flat): &&(f64, bool)| is_flat && height <= 0.5;
    tops.as_flattened().iter().filter(is_ground).count() as f64 / (SIDE * SIDE) as f64
}
