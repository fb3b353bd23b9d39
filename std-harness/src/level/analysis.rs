//! Guesses a level's up axis, units and winding from its triangles alone, for `trailcast inspect`.

use std::fmt;

use serde::Serialize;
use trailcast::{Mesh, Ray, UpAxis, Vec3};

use trailcast_std::level::{
    Level,
    orientation::{FLAT_DEGREES, LikelyUp, covered_areas, flat_areas, projected_area},
    up_name, welded,
};

/// The number of area-weighted floor samples at which headroom is measured.
const HEADROOM_SAMPLES: usize = 256;

#[derive(Serialize)]
pub(crate) struct LevelAnalysis {
    likely_up: &'static str,
    /// Whether the evidence for that axis is strong. Only then is advice given.
    is_up_sure: bool,
    #[serde(skip)]
    is_up_known: bool,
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
    pub(crate) fn new(level: &Level, mesh: &Mesh<Vec<u8>>, known_up: Option<UpAxis>) -> Self {
        let LikelyUp { axis: up, is_sure: is_up_sure } =
            known_up.map_or_else(|| LikelyUp::of(level), |axis| LikelyUp { axis, is_sure: true });
        let [area_facing_up, area_facing_down] = flat_areas(level, up.vector(), FLAT_DEGREES);
        let (likely_units, likely_scale) = likely_units(level, mesh, up);
        let flipped_edges = flipped_edges(level);
        let [upward, downward] = covered_areas(level.triangles(), up.vector());
        let winding = match flipped_edges {
            _ if downward > 2.0 * upward => "clockwise",
            // Where parts of a level touch, a few edges look flipped by chance.
            count if count * 20 > level.indices().count() => "mixed",
            _ if upward > 2.0 * downward => "anticlockwise",
            // Floors and ceilings have similar areas, and only the user knows whether they bound
            // solids or rooms.
            _ if enclosed_volume(level) < 0.0 => "inward",
            _ => "outward",
        };
        Self {
            likely_up: up_name(up),
            is_up_sure,
            is_up_known: known_up.is_some(),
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
    let welded = welded(&level.vertices);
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
        let advice = if *likely_up == "z" && self.is_up_sure && !self.is_up_known {
            "; give --up z"
        } else {
            ""
        };
        writeln!(out, "likely up      {likely_up}{advice}")?;
        match likely_scale {
            1.0 => writeln!(out, "likely units   {likely_units}")?,
            _ => writeln!(
                out,
                "likely units   {likely_units}; give the agent's size in them, or multiply --scale by {likely_scale}"
            )?,
        }
        let advice = match *winding {
            "clockwise" if self.is_up_sure => "; floors face down, so flip the normals",
            "inward" => "; that is right for rooms, and inside out for solids",
            "outward" => "; that is right for solids, and inside out for rooms",
            "mixed" => "; recalculate the normals",
            _ => "",
        };
        writeln!(out, "winding        {winding}, with {flipped_edges} flipped edges{advice}")?;
        writeln!(out, "degenerate     {} triangles with no area", self.degenerate_triangles)
    }
}
