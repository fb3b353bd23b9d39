//! Guesses about a level from its triangles alone: which way is up, its units, and its winding.

use std::fmt;

use serde::Serialize;
use trailcast::{Mesh, Ray, UpAxis, Vec3};

use super::{Level, area_vector, up_name};

/// Faces are floors or ceilings if they are within this of level.
const FLAT_DEGREES: f32 = 45.0;

/// How many floor triangles are asked what is above them.
const SAMPLES: usize = 256;

#[derive(Serialize)]
pub(crate) struct Survey {
    likely_up: &'static str,
    likely_units: &'static str,
    /// What brings those units to metres.
    likely_scale: f64,
    /// Of open ground as it is seen from above, or else which way closed surfaces face.
    winding: &'static str,
    area_facing_up: f64,
    area_facing_down: f64,
    /// Edges on which two faces meet, one of them turned over.
    flipped_edges: usize,
    degenerate_triangles: usize,
}

impl Survey {
    /// `mesh` holds all the level's triangles.
    pub(crate) fn new(level: &Level, mesh: &Mesh<Vec<u8>>) -> Self {
        let up = likely_up(level);
        let [area_facing_up, area_facing_down] = flat_areas(level, up.vector(), FLAT_DEGREES);
        let (likely_units, likely_scale) = likely_units(level, mesh, up);
        let flipped_edges = flipped_edges(level);
        let winding = match flipped_edges {
            _ if area_facing_down > 2.0 * area_facing_up => "clockwise",
            // Where parts of a level touch, a few edges look flipped by chance.
            count if count * 20 > level.indices().count() => "mixed",
            _ if area_facing_up > 2.0 * area_facing_down => "anticlockwise",
            // Floors and ceilings alike: only the user knows whether they are solids or rooms.
            _ if enclosed_volume(level) < 0.0 => "inward",
            _ => "outward",
        };
        Self {
            likely_up: up_name(up),
            likely_units,
            likely_scale,
            winding,
            area_facing_up,
            area_facing_down,
            flipped_edges,
            degenerate_triangles: level.triangles().filter(|&it| is_degenerate(it)).count(),
        }
    }
}

/// The areas of the triangles that face along `up` and against it, within a slope.
pub(crate) fn flat_areas(level: &Level, up: Vec3, max_slope_degrees: f32) -> [f64; 2] {
    let cosine = f64::from(max_slope_degrees).to_radians().cos();
    let mut areas = [0.0; 2];
    for (upward, area) in level.triangles().map(|triangle| facing(triangle, up)) {
        areas[usize::from(upward < 0.0)] += if upward.abs() > cosine * area { area } else { 0.0 };
    }
    areas
}

/// A triangle's area as seen from above, which is negative if it faces down, and its whole area.
fn facing(triangle: [Vec3; 3], up: Vec3) -> (f64, f64) {
    let normal = glam::DVec3::from(area_vector(triangle));
    (normal.dot(up.to_array().map(f64::from).into()), normal.length())
}

/// Floors mostly outweigh the walls that face any one way, and levels are wider than they are tall.
/// A tower has neither, but x is level in any case: up is then the axis that is least like it.
fn likely_up(level: &Level) -> UpAxis {
    let axes = [Vec3::new(1.0, 0.0, 0.0), UpAxis::Y.vector(), UpAxis::Z.vector()];
    let [x, y, z] = axes.map(|axis| flat_areas(level, axis, FLAT_DEGREES).iter().sum::<f64>());
    let is_tower = x > 2.0 * y.min(z) && (x / y.max(z)).ln().abs() < 0.3;
    let size = level.bounds().size();
    let is_taller_in_y = size.y > 1.3 * size.x;
    let is_taller_in_z = size.z > 1.3 * size.x;
    let is_z_up = if is_tower && (if y < z { is_taller_in_y } else { is_taller_in_z }) {
        z < y
    } else {
        z > y
    };
    if is_z_up { UpAxis::Z } else { UpAxis::Y }
}

/// A storey is some three metres high. With no ceilings to go by, the width must do.
fn likely_units(level: &Level, mesh: &Mesh<Vec<u8>>, up: UpAxis) -> (&'static str, f64) {
    let width = level.bounds().size().max_element();
    let (length, ranges) = match usual_headroom(level, mesh, up.vector()) {
        Some(headroom) => (headroom, [0.3..25.0, 150.0..1200.0, 1200.0..25_000.0]),
        None => (width, [1.0..1500.0, 0.0..0.0, 4000.0..f32::MAX]),
    };
    let units = [("metres", 1.0), ("centimetres", 0.01), ("millimetres", 0.001)];
    ranges.iter().position(|range| range.contains(&length)).map_or(("unknown", 1.0), |at| units[at])
}

/// The median distance from a floor to what is above it, if a quarter of the floor has anything.
fn usual_headroom(level: &Level, mesh: &Mesh<Vec<u8>>, up: Vec3) -> Option<f32> {
    let floor_area =
        |triangle| Some(facing(triangle, up)).filter(|&(upward, area)| upward > 0.9 * area);
    let floors =
        || level.triangles().filter_map(|triangle| Some((triangle, floor_area(triangle)?.1)));
    let spacing = floors().map(|(_, area)| area).sum::<f64>() / SAMPLES as f64;
    let lift = 1e-4 * level.bounds().size().max_element();
    let mut passed = 0.0;
    let mut heights = Vec::new();
    for ([a, b, c], area) in floors() {
        let samples = ((passed + area) / spacing) as usize - (passed / spacing) as usize;
        passed += area;
        if samples > 0 {
            let ray = Ray::new((a + b + c) / 3.0 + up * lift, up, f32::INFINITY).ok();
            // From inside a solid, a ray meets the back of a face.
            let ceiling = ray.and_then(|ray| mesh.raycast(&ray)).filter(|hit| hit.entering);
            heights
                .extend(ceiling.iter().flat_map(|hit| std::iter::repeat_n(hit.distance, samples)));
        }
    }
    heights.sort_by(f32::total_cmp);
    (4 * heights.len() >= SAMPLES).then(|| heights[heights.len() / 2])
}

/// Negative if faces point into the space that they enclose.
fn enclosed_volume(level: &Level) -> f64 {
    let middle = level.bounds().center();
    level.triangles().map(|triangle| facing(triangle, triangle[0] - middle).0 / 3.0).sum()
}

/// Two faces that agree run along the edge between them in opposite directions.
fn flipped_edges(level: &Level) -> usize {
    // Many files repeat a vertex for each face, so each is named by the first at its place.
    let place = |&vertex: &u32| level.vertices[vertex as usize].map(|part| (part + 0.0).to_bits());
    let mut by_place: Vec<u32> = (0..level.vertices.len() as u32).collect();
    by_place.sort_unstable_by_key(place);
    let mut names = vec![0; by_place.len()];
    for same in by_place.chunk_by(|a, b| place(a) == place(b)) {
        same.iter().for_each(|&vertex| names[vertex as usize] = same[0]);
    }
    let triangles = level.indices().map(|triangle| triangle.map(|vertex| names[vertex as usize]));
    let triangles = triangles.filter(|[a, b, c]| a != b && b != c && c != a);
    let edges = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<_> =
        edges.map(|(from, to)| ([from.min(to), from.max(to)], from < to)).collect();
    edges.sort_unstable();
    let is_flipped =
        |uses: &&[([u32; 2], bool)]| matches!(uses, [first, second] if first == second);
    edges.chunk_by(|a, b| a.0 == b.0).filter(is_flipped).count()
}

/// Whether it is a point or a line, to within the rounding of its longest edge.
fn is_degenerate([a, b, c]: [Vec3; 3]) -> bool {
    let longest = f64::from(a.distance(b).max(b.distance(c)).max(c.distance(a)));
    2.0 * facing([a, b, c], Vec3::ZERO).1 <= f64::from(f32::EPSILON) * longest * longest
}

impl fmt::Display for Survey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { likely_up, likely_units, likely_scale, winding, flipped_edges, .. } = self;
        let advice = if *likely_up == "z" { "; give --up z" } else { "" };
        writeln!(out, "likely up      {likely_up}{advice}")?;
        match likely_scale {
            1.0 => writeln!(out, "likely units   {likely_units}")?,
            _ => writeln!(
                out,
                "likely units   {likely_units}; give the agent's size in them, or multiply --scale by {likely_scale}"
            )?,
        }
        let advice = match *winding {
            "clockwise" => "; floors face down, so flip the normals",
            "inward" => "; that is right for rooms, and inside out for solids",
            "outward" => "; that is right for solids, and inside out for rooms",
            "mixed" => "; recalculate the normals",
            _ => "",
        };
        writeln!(out, "winding        {winding}, with {flipped_edges} flipped edges{advice}")?;
        writeln!(out, "degenerate     {} triangles with no area", self.degenerate_triangles)
    }
}
