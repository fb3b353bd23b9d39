//! Explains unwalkable ground from the level's triangles, since the baker doesn't record which
//! triangle made a span. All positions have y up.

use trailcast::{Area, Stage, Vec3};

use super::{Diagnosis, Explainer, probe::ProbedSpan, rounded};
use trailcast_std::level::Object;

/// A triangle that isn't degenerate, with the object that it belongs to.
pub(super) struct Face<'a> {
    corners: [Vec3; 3],
    normal: Vec3,
    /// Over 90 if it faces down.
    pub(super) slope_degrees: f32,
    is_blocked: bool,
    object: &'a Object,
}

impl Face<'_> {
    pub(super) fn closest_point(&self, point: Vec3) -> Vec3 {
        let [a, b, c] = self.corners;
        let edges = [[a, b], [b, c], [c, a]];
        if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(self.normal) >= 0.0) {
            return point - self.normal * (point - a).dot(self.normal);
        }
        let nearer = |best: Vec3, next: Vec3| {
            if next.distance(point) < best.distance(point) { next } else { best }
        };
        edges.into_iter().map(|edge| closest_on_segment(edge, point)).fold(a, nearer)
    }

    /// How far the face is above a point, if it is straight above or below it.
    fn height_over(&self, point: Vec3) -> Option<f32> {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let weights = Vec3::new(b.cross(c).y, c.cross(a).y, a.cross(b).y);
        let weights = weights / (weights.x + weights.y + weights.z);
        let is_over = weights.to_array().iter().all(|&weight| weight >= 0.0);
        is_over.then(|| weights.dot(Vec3::new(a.y, b.y, c.y)))
    }
}

pub(super) fn closest_on_segment([start, end]: [Vec3; 2], point: Vec3) -> Vec3 {
    let along = end - start;
    start.lerp(end, ((point - start).dot(along) / along.dot(along)).clamp(0.0, 1.0))
}

impl Explainer<'_> {
    pub(super) fn faces(&self) -> impl Iterator<Item = Face<'_>> {
        let up = self.baseline.settings.up;
        self.source.triangles().filter_map(move |(triangle, object)| {
            let corners @ [a, b, c] = triangle.corners.map(|corner| up.to_y_up(corner));
            let normal = (b - a).cross(c - a).normalized()?;
            let slope_degrees = normal.x.hypot(normal.z).atan2(normal.y).to_degrees();
            let is_blocked = triangle.area == Area::BLOCKED;
            Some(Face { corners, normal, slope_degrees, is_blocked, object })
        })
    }

    /// Explains a span that was rasterised as unwalkable.
    pub(super) fn unwalkable(&self, span: &ProbedSpan, at: Vec3) -> Diagnosis {
        let grid = &self.baseline.grid;
        let slack = 0.5 * grid.cell_height();
        // A blocked face blocks every cell that it touches, and whatever lies within a climb above.
        let blocks = |face: &Face<'_>| {
            let offset = face.closest_point(span.top) - span.top;
            offset.x.hypot(offset.z) <= 0.71 * grid.cell_size()
                && (-grid.agent_climb() - slack..=slack).contains(&offset.y)
        };
        if let Some(face) = self.faces().find(|face| face.is_blocked && blocks(face)) {
            let explanation = format!("the area of \"{}\" is \"blocked\" there", face.object.name);
            let removal = Some((Stage::Filter, Some("--config")));
            return self.diagnosis("blocked", removal, at, explanation);
        }
        let within_span = span.bottom - span.top.y - slack..=slack;
        let highest = self
            .faces()
            .filter_map(|face| Some((face.height_over(span.top)?, face)))
            .filter(|(height, _)| within_span.contains(height))
            .max_by(|left, right| left.0.total_cmp(&right.0));
        let (cause, explanation) = match highest {
            Some((_, face)) if face.normal.y < 0.0 => (
                "winding",
                format!(
                    "\"{}\" faces down there; a floor's corners must run anticlockwise seen from above",
                    face.object.name
                ),
            ),
            Some((_, face)) if face.slope_degrees > self.baseline.settings.max_slope_degrees => {
                return self.too_steep(&face, at);
            }
            _ => (
                "obstructed",
                "the top of the cell is a wall's edge, or a face that is too steep".into(),
            ),
        };
        self.diagnosis(cause, Some((Stage::Filter, None)), at, explanation)
    }

    pub(super) fn too_steep(&self, face: &Face<'_>, at: Vec3) -> Diagnosis {
        let limit = self.baseline.settings.max_slope_degrees;
        let tenths = (face.slope_degrees * 10.0).round() / 10.0;
        let slope = rounded(if tenths > limit { tenths } else { face.slope_degrees });
        let name = &face.object.name;
        let explanation =
            format!("the slope of \"{name}\", {slope} degrees, is over the agent's {limit}");
        self.diagnosis("slope", Some((Stage::Filter, Some("--max-slope"))), at, explanation)
    }
}
