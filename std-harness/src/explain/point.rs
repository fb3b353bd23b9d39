//! Explains whether the ground at one point is walkable. All positions have y up.

use anyhow::Result;
use trailcast::{Area, DropReason, NavPoint, Stage, Triangle, Vec3};

use super::{Diagnosis, Explainer, probe::ProbedSpan, rounded};
use crate::{level::Object, navmesh::LoadedNavMesh};

impl Explainer<'_> {
    pub(super) fn diagnose_point(&mut self, point: Vec3) -> Result<Diagnosis> {
        let grid = *self.unpruned.grid();
        let column = self.probe.column(point)?;
        let climb = grid.agent_climb().max(2.0 * grid.cell_height());
        let cell_height = grid.cell_height();
        let enclosing = column
            .iter()
            .find(|span| span.bottom - cell_height <= point.y && point.y + climb < span.top.y);
        // As in snapping, ground under the point comes before a storey over it.
        let drop = |span: &ProbedSpan| point.y - span.top.y;
        let reach = -(grid.agent_climb() + cell_height)..=grid.agent_height();
        let in_reach = || column.iter().filter(|span| reach.contains(&drop(span)));
        let ground = in_reach()
            .rfind(|span| span.bottom - cell_height <= point.y)
            .or_else(|| in_reach().next());
        let nearest =
            column.iter().min_by(|left, right| drop(left).abs().total_cmp(&drop(right).abs()));
        let on_ground = Vec3 {
            y: ground.filter(|_| enclosing.is_none()).map_or(point.y, |span| span.top.y),
            ..point
        };

        let up = grid.up();
        let nearest_on = |navmesh: &LoadedNavMesh| {
            let is_plumb = |found: &NavPoint| {
                let offset = up.to_y_up(found.position) - point;
                offset.x.hypot(offset.z) <= 1e-3 * grid.cell_size()
            };
            navmesh.snap_point(up.to_world(point)).map(|found| found.filter(is_plumb))
        };
        if let Some(found) = nearest_on(&self.unpruned)? {
            let at = up.to_y_up(found.position);
            if self.pruned.as_ref().map(nearest_on).transpose()? == Some(None) {
                let explanation =
                    "it was baked, but can't be reached from any of the points to keep";
                let diagnosis = self.diagnosis("not_reachable", None, at, explanation.into());
                return Ok(Diagnosis { setting: Some("--keep-reachable"), ..diagnosis });
            }
            let area = self.unpruned.polygon(found.polygon)?.area().id();
            return Ok(self.diagnosis(
                "walkable",
                None,
                at,
                format!("it is on the navmesh, at a height of {}, in area {area}", rounded(at.y)),
            ));
        }
        // The navmesh's surface only approximates the span's top, and may be just out of reach.
        let is_baked =
            self.unpruned.nearest(up.to_world(on_ground), up.vector() * climb)?.is_some();
        match (enclosing, ground.filter(|_| !is_baked), nearest) {
            (Some(span), ..) => Ok(self.obstructed(span, point)),
            (_, Some(span), _) => Ok(self.diagnose_dropped_span(span, on_ground)),
            (.., nearest) => {
                let explanation = nearest.map_or_else(
                    || {
                        "there is no geometry above or below it; check the point, --scale and --up"
                            .into()
                    },
                    |span| {
                        format!(
                            "there is no ground near it; the nearest surface is at a height of {}",
                            rounded(span.top.y)
                        )
                    },
                );
                Ok(self.diagnosis("no_ground", Some((Stage::Rasterize, None)), point, explanation))
            }
        }
    }

    /// Reports that `at` is inside a solid span.
    pub(super) fn obstructed(&self, span: &ProbedSpan, at: Vec3) -> Diagnosis {
        let explanation = format!(
            "geometry such as a wall fills the cell, from a height of {} up to {}",
            rounded(span.bottom),
            rounded(span.top.y)
        );
        self.diagnosis("obstructed", Some((Stage::Rasterize, None)), at, explanation)
    }

    /// Explains why the top of a span is not on the navmesh.
    pub(super) fn diagnose_dropped_span(&self, span: &ProbedSpan, at: Vec3) -> Diagnosis {
        let settings = self.settings;
        let [radius, height, climb] =
            [settings.agent_radius, settings.agent_height, settings.agent_climb].map(rounded);
        let (cause, stage, setting, explanation) = match span.dropped {
            Some(DropReason::Unwalkable) => return self.unwalkable(span, at),
            Some(DropReason::InsideSolid) => (
                "inside_solid",
                Stage::Filter,
                Some("--solid"),
                "it is inside an object that is marked solid".into(),
            ),
            Some(DropReason::Headroom(headroom)) if rounded(headroom) < height => (
                "headroom",
                Stage::Filter,
                Some("--agent-height"),
                format!("headroom {} is under the agent's height {height}", rounded(headroom)),
            ),
            Some(DropReason::Headroom(headroom)) => {
                let explanation = format!(
                    "headroom {} is under the agent's height {height} once that is rounded up to cells",
                    rounded(headroom)
                );
                ("headroom", Stage::Filter, Some("--cell-height"), explanation)
            }
            Some(DropReason::Ledge) => (
                "ledge",
                Stage::Filter,
                Some("--agent-climb"),
                format!("it is on a ledge: the drop beside it is over the agent's climb {climb}"),
            ),
            Some(DropReason::Lintel) => {
                let explanation = format!(
                    "the ground on either side of it differs by more than the agent's climb {climb}"
                );
                ("uneven", Stage::Filter, Some("--agent-climb"), explanation)
            }
            Some(DropReason::Eroded) => {
                let explanation = format!(
                    "it is within the agent's radius {radius} of a wall or a ledge, as cells count it"
                );
                ("radius", Stage::Erode, Some("--agent-radius"), explanation)
            }
            Some(DropReason::Blocked) => (
                "blocked",
                Stage::Mark,
                Some("--config"),
                "it is in a volume whose area is \"blocked\"".into(),
            ),
            Some(DropReason::SmallIsland) => {
                let explanation = format!(
                    "its island has fewer than the {} cells of the smallest region",
                    settings.min_region_cells
                );
                ("small_island", Stage::Regions, Some("--min-region-area"), explanation)
            }
            _ => {
                let explanation = format!(
                    "its cell is walkable, but was cut off when the outline was straightened by up to {} cells",
                    rounded(settings.max_edge_error_cells)
                );
                ("simplified", Stage::Simplify, Some("--max-edge-error"), explanation)
            }
        };
        self.diagnosis(cause, Some((stage, setting)), at, explanation)
    }

    /// Explains a span that was rasterised as unwalkable. The baker doesn't record which triangle
    /// made a span, so this searches the level for it.
    fn unwalkable(&self, span: &ProbedSpan, at: Vec3) -> Diagnosis {
        let up = self.settings.up;
        let max_slope = self.settings.max_slope_degrees;
        let under_span = |(triangle, object): (Triangle, &Object)| {
            let [a, b, c] = triangle.corners.map(|vertex| up.to_y_up(vertex) - span.top);
            let weights = Vec3::new(b.cross(c).y, c.cross(a).y, a.cross(b).y);
            let weights = weights / (weights.x + weights.y + weights.z);
            let rise = weights.dot(Vec3::new(a.y, b.y, c.y));
            let is_here = weights.min(Vec3::ZERO) == Vec3::ZERO
                && (span.bottom - span.top.y..=0.0).contains(&rise.min(0.0))
                && rise <= 0.5 * self.unpruned.grid().cell_height();
            is_here.then_some((
                rise,
                (b - a).cross(c - a).normalized()?.y,
                triangle.area,
                object.name.to_string(),
            ))
        };
        let highest = self
            .source
            .triangles()
            .filter_map(under_span)
            .max_by(|left, right| left.0.total_cmp(&right.0));
        let (cause, setting, explanation) = match highest {
            Some((_, _, Area::BLOCKED, name)) => (
                "blocked",
                Some("--config"),
                format!("the area of \"{name}\" is \"blocked\" there"),
            ),
            Some((_, ..0.0, _, name)) => (
                "winding",
                None,
                format!(
                    "\"{name}\" faces down there; a floor's corners must run anticlockwise seen from above"
                ),
            ),
            Some((_, upward, _, name)) if upward.acos().to_degrees() >= max_slope - 0.01 => {
                let slope = (upward.acos().to_degrees() * 10.0).round() / 10.0;
                (
                    "slope",
                    Some("--max-slope"),
                    format!(
                        "the slope of \"{name}\", {slope} degrees, is not under the agent's {max_slope}"
                    ),
                )
            }
            _ => (
                "obstructed",
                None,
                "the top of the cell is a wall's edge, or a face that is too steep".into(),
            ),
        };
        self.diagnosis(cause, Some((Stage::Filter, setting)), at, explanation)
    }
}
