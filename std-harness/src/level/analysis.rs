//! Guesses a level's up axis, units and winding from its triangles alone, for `trailcast inspect`.

use std::fmt;

use serde::Serialize;
use trailcast::{Mesh, Ray, UpAxis, Vec3};

use super::{Level, area_vector, up_name};

/// A triangle within this angle of horizontal counts as a floor or a ceiling.
const FLAT_DEGREES: f32 = 45.0;

/// The number of area-weighted floor samples at which headroom is measured.
const HEADROOM_SAMPLES: usize = 256;

#[derive(Serialize)]
pub(crate) struct LevelAnalysis {
    likely_up: &'static str,
    likely_units: &'static str,
    /// The factor that converts the likely units to metres.
    likely_scale: f64,
    /// For open ground, the winding seen from above. For closed surfaces, whether normals point
    /// inward or outward.
    winding: &'static str,
    area_facing_up: f64,
    area_facing_down: f64,
    /// Edges shared by two triangles whose windings disagree.
    flipped_edges: usize,
    degenerate_triangles: usize,
}

impl LevelAnalysis {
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
            // Floors and ceilings have similar areas, and only the user knows whether they bound
            // solids or rooms.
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

/// The total areas of the triangles that face up and that face down, counting only those less steep
/// than `max_slope_degrees`.
pub(crate) fn flat_areas(level: &Level, up: Vec3, max_slope_degrees: f32) -> [f64; 2] {
    let cosine = f64::from(max_slope_degrees).to_radians().cos();
    let mut areas = [0.0; 2];
    for (upward, area) in level.triangles().map(|triangle| projected_area(triangle, up)) {
        areas[usize::from(upward < 0.0)] += if upward.abs() > cosine * area { area } else { 0.0 };
    }
    areas
}

/// A triangle's signed area projected along `up`, negative if it faces down; and its true area.
fn projected_area(triangle: [Vec3; 3], up: Vec3) -> (f64, f64) {
    let normal = glam::DVec3::from(area_vector(triangle));
    (normal.dot(up.to_array().map(f64::from).into()), normal.length())
}

/// Picks the axis with the most flat area, since floors usually outweigh the walls that face any
/// one way. In a tower the walls win. But x is never up, so a tower's up axis is the one whose flat
/// area is least like x's.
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

/// The likely units, and their length in metres. The guess uses headroom, since a storey is
/// about three metres high, or the level's width if it has no ceilings.
fn likely_units(level: &Level, mesh: &Mesh<Vec<u8>>, up: UpAxis) -> (&'static str, f64) {
    let width = level.bounds().size().max_element();
    let (length, ranges) = match median_headroom(level, mesh, up.vector()) {
        Some(headroom) => (headroom, [0.3..25.0, 150.0..1200.0, 1200.0..25_000.0]),
        None => (width, [1.0..1500.0, 0.0..0.0, 4000.0..f32::MAX]),
    };
    let units = [("metres", 1.0), ("centimetres", 0.01), ("millimetres", 0.001)];
    ranges.iter().position(|range| range.contains(&length)).map_or(("unknown", 1.0), |at| units[at])
}

/// The median distance from the floor to the ceiling, if at least a quarter of the floor has one.
fn median_headroom(level: &Level, mesh: &Mesh<Vec<u8>>, up: Vec3) -> Option<f32> {
    let floor_area =
        |triangle| Some(projected_area(triangle, up)).filter(|&(upward, area)| upward > 0.9 * area);
    let floors =
        || level.triangles().filter_map(|triangle| Some((triangle, floor_area(triangle)?.1)));
    let spacing = floors().map(|(_, area)| area).sum::<f64>() / HEADROOM_SAMPLES as f64;
    let lift = 1e-4 * level.bounds().size().max_element();
    let mut area_so_far = 0.0;
    let mut heights = Vec::new();
    for ([a, b, c], area) in floors() {
        let samples = ((area_so_far + area) / spacing) as usize - (area_so_far / spacing) as usize;
        area_so_far += area;
        if samples > 0 {
            let ray = Ray::new((a + b + c) / 3.0 + up * lift, up, f32::INFINITY).ok();
            // A back-face hit means that the sample is inside a solid.
            let ceiling = ray.and_then(|ray| mesh.raycast(&ray)).filter(|hit| hit.entering);
            heights
                .extend(ceiling.iter().flat_map(|hit| std::iter::repeat_n(hit.distance, samples)));
        }
    }
    heights.sort_by(f32::total_cmp);
    (4 * heights.len() >= HEADROOM_SAMPLES).then(|| heights[heights.len() / 2])
}

/// The signed volume of the triangles, which is negative if their normals point inward.
fn enclosed_volume(level: &Level) -> f64 {
    let middle = level.bounds().center();
    level.triangles().map(|triangle| projected_area(triangle, triangle[0] - middle).0 / 3.0).sum()
}

/// Counts the edges that their two triangles traverse in the same direction. With consistent
/// winding they traverse it in opposite directions.
fn flipped_edges(level: &Level) -> usize {
    // Many files repeat a vertex for each face, so weld the vertices that share a position.
    let position_bits =
        |&vertex: &u32| level.vertices[vertex as usize].map(|part| (part + 0.0).to_bits());
    let mut by_position: Vec<u32> = (0..level.vertices.len() as u32).collect();
    by_position.sort_unstable_by_key(position_bits);
    let mut welded = vec![0; by_position.len()];
    for same in by_position.chunk_by(|a, b| position_bits(a) == position_bits(b)) {
        same.iter().for_each(|&vertex| welded[vertex as usize] = same[0]);
    }
    let triangles = level.indices().map(|triangle| triangle.map(|vertex| welded[vertex as usize]));
    let triangles = triangles.filter(|[a, b, c]| a != b && b != c && c != a);
    let edges = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<_> =
        edges.map(|(from, to)| ([from.min(to), from.max(to)], from < to)).collect();
    edges.sort_unstable();
    let is_flipped =
        |uses: &&[([u32; 2], bool)]| matches!(uses, [first, second] if first == second);
    edges.chunk_by(|a, b| a.0 == b.0).filter(is_flipped).count()
}

/// Whether a triangle is a point or a line, to within the rounding error of its longest edge.
fn is_degenerate([a, b, c]: [Vec3; 3]) -> bool {
    let longest = f64::from(a.distance(b).max(b.distance(c)).max(c.distance(a)));
    2.0 * projected_area([a, b, c], Vec3::ZERO).1 <= f64::from(f32::EPSILON) * longest * longest
}

impl fmt::Display for LevelAnalysis {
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
