//! What became of the ground at one point. All has y up.

use anyhow::Result;
use trailcast::{Area, DropReason, Stage, Triangle, Vec3};

use super::{Explainer, Finding, length, probe::Solid};
use crate::{level::Object, navmesh::LoadedNavMesh};

impl Explainer<'_> {
    pub(super) fn spot(&mut self, point: Vec3) -> Result<Finding> {
        let grid = *self.whole.grid();
        let column = self.probe.column(point)?;
        let climb = grid.agent_climb().max(2.0 * grid.cell_height());
        let level = grid.cell_height();
        let around = column
            .iter()
            .find(|solid| solid.bottom - level <= point.y && point.y + climb < solid.top.y);
        // Ground is looked for an agent's height below the point, and half of that above.
        let gap = |solid: &Solid| (point.y - solid.top.y).max(2.0 * (solid.top.y - point.y));
        let nearest = column.iter().min_by(|left, right| gap(left).total_cmp(&gap(right)));
        let ground = nearest.filter(|solid| gap(solid) <= grid.agent_height().max(2.0 * climb));
        let on_ground = Vec3 {
            y: ground.filter(|_| around.is_none()).map_or(point.y, |solid| solid.top.y),
            ..point
        };

        let up = grid.up();
        let standing = |navmesh: &LoadedNavMesh| {
            navmesh.nearest(up.to_world(on_ground), up.vector() * (climb + level))
        };
        if let Some(found) = standing(&self.whole)? {
            let at = up.to_y_up(found.position);
            if self.kept.as_ref().map(standing).transpose()? == Some(None) {
                let words = "it was baked, but can't be reached from any of the points to keep";
                let finding = self.finding("not_reachable", None, at, words.into());
                return Ok(Finding { setting: Some("--keep-reachable"), ..finding });
            }
            let area = self.whole.polygon(found.polygon)?.area().id();
            return Ok(self.finding(
                "walkable",
                None,
                at,
                format!("it is on the navmesh, at a height of {}, in area {area}", length(at.y)),
            ));
        }
        match (around, ground, nearest) {
            (Some(solid), ..) => Ok(self.covered(solid, point)),
            (_, Some(solid), _) => Ok(self.fate(solid, on_ground)),
            (.., nearest) => {
                let words = nearest.map_or_else(
                    || {
                        "there is no geometry above or below it; check the point, --scale and --up"
                            .into()
                    },
                    |solid| {
                        format!(
                            "there is no ground near it; the nearest surface is at a height of {}",
                            length(solid.top.y)
                        )
                    },
                );
                Ok(self.finding("no_ground", Some((Stage::Rasterize, None)), point, words))
            }
        }
    }

    pub(super) fn covered(&self, solid: &Solid, at: Vec3) -> Finding {
        let words = format!(
            "geometry such as a wall fills the cell, from a height of {} up to {}",
            length(solid.bottom),
            length(solid.top.y)
        );
        self.finding("obstructed", Some((Stage::Rasterize, None)), at, words)
    }

    /// Why the top of a solid is not on the navmesh.
    pub(super) fn fate(&self, solid: &Solid, at: Vec3) -> Finding {
        let settings = self.settings;
        let [radius, height, climb] =
            [settings.agent_radius, settings.agent_height, settings.agent_climb].map(length);
        let (cause, stage, setting, words) = match solid.dropped {
            Some(DropReason::Unwalkable) => return self.unwalkable(solid, at),
            Some(DropReason::InsideSolid) => (
                "inside_solid",
                Stage::Filter,
                Some("--solid"),
                "it is inside an object that is marked solid".into(),
            ),
            Some(DropReason::Headroom(room)) if length(room) < height => (
                "headroom",
                Stage::Filter,
                Some("--agent-height"),
                format!("headroom {} is under the agent's height {height}", length(room)),
            ),
            Some(DropReason::Headroom(room)) => {
                let words = format!(
                    "headroom {} is under the agent's height {height} once that is rounded up to cells",
                    length(room)
                );
                ("headroom", Stage::Filter, Some("--cell-height"), words)
            }
            Some(DropReason::Ledge) => (
                "ledge",
                Stage::Filter,
                Some("--agent-climb"),
                format!("it is on a ledge: the drop beside it is over the agent's climb {climb}"),
            ),
            Some(DropReason::Uneven) => {
                let words = format!(
                    "the ground on either side of it differs by more than the agent's climb {climb}"
                );
                ("uneven", Stage::Filter, Some("--agent-climb"), words)
            }
            Some(DropReason::Eroded) => {
                let words = format!(
                    "it is within the agent's radius {radius} of a wall or a ledge, as cells count it"
                );
                ("radius", Stage::Erode, Some("--agent-radius"), words)
            }
            Some(DropReason::Blocked) => (
                "blocked",
                Stage::Mark,
                Some("--config"),
                "it is in a volume whose area is \"blocked\"".into(),
            ),
            Some(DropReason::SmallIsland) => {
                let words = format!(
                    "its island has fewer than the {} cells of the smallest region",
                    settings.min_region_cells
                );
                ("small_island", Stage::Regions, Some("--min-region-area"), words)
            }
            _ => {
                let words = format!(
                    "its cell is walkable, but was cut off when the outline was straightened by up to {} cells",
                    length(settings.max_edge_error_cells)
                );
                ("simplified", Stage::Simplify, Some("--max-edge-error"), words)
            }
        };
        self.finding(cause, Some((stage, setting)), at, words)
    }

    /// The baker doesn't keep the triangle that made a span, so it is looked for in the level.
    fn unwalkable(&self, solid: &Solid, at: Vec3) -> Finding {
        let up = self.settings.up;
        let most = self.settings.max_slope_degrees;
        let face = |(triangle, object): (Triangle, &Object)| {
            let [a, b, c] = triangle.corners.map(|corner| up.to_y_up(corner) - solid.top);
            let weights = Vec3::new(b.cross(c).y, c.cross(a).y, a.cross(b).y);
            let weights = weights / (weights.x + weights.y + weights.z);
            let rise = weights.dot(Vec3::new(a.y, b.y, c.y));
            let is_here = weights.min(Vec3::ZERO) == Vec3::ZERO
                && (solid.bottom - solid.top.y..=0.0).contains(&rise.min(0.0))
                && rise <= 0.5 * self.whole.grid().cell_height();
            is_here.then_some((
                rise,
                (b - a).cross(c - a).normalized()?.y,
                triangle.area,
                object.name.to_string(),
            ))
        };
        let highest =
            self.site.triangles().filter_map(face).max_by(|left, right| left.0.total_cmp(&right.0));
        let (cause, setting, words) = match highest {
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
            Some((_, upward, _, name)) if upward.acos().to_degrees() >= most - 0.01 => {
                let slope = (upward.acos().to_degrees() * 10.0).round() / 10.0;
                (
                    "slope",
                    Some("--max-slope"),
                    format!(
                        "the slope of \"{name}\", {slope} degrees, is not under the agent's {most}"
                    ),
                )
            }
            _ => (
                "obstructed",
                None,
                "the top of the cell is a wall's edge, or a face that is too steep".into(),
            ),
        };
        self.finding(cause, Some((Stage::Filter, setting)), at, words)
    }
}
