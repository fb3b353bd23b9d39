//! Explains whether the ground at one point is walkable. All positions have y up.

use anyhow::Result;
use trailcast::{DropReason, MoverSettings, NavPoint, Stage, Vec3};

use super::{Diagnosis, Explainer, probe::ProbedSpan, rounded};
use trailcast_std::LoadedNavMesh;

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
            (_, Some(span), _) => Ok(self.diagnose_span(span, on_ground)),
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

    /// Explains why `at`, on top of a span, is not on the navmesh.
    #[deny(clippy::wildcard_enum_match_arm, reason = "each `DropReason` needs its own words")]
    pub(super) fn diagnose_span(&self, span: &ProbedSpan, at: Vec3) -> Diagnosis {
        let settings = &self.baseline.settings;
        let [radius, height, climb] =
            [settings.agent_radius, settings.agent_height, settings.agent_climb].map(rounded);
        let (reason, stage) = match span.dropped {
            Some(dropped) => dropped,
            None if self.probe.is_in_raw_contour(span, at) => {
                let explanation = format!(
                    "it was cut off when the outline was straightened by up to {} cells",
                    rounded(settings.max_edge_error_cells)
                );
                let removal = Some((Stage::Simplify, Some("--max-edge-error")));
                return self.diagnosis("simplified", removal, at, explanation);
            }
            None => (DropReason::Eroded, Stage::Erode),
        };
        let unknown = || ("unknown", None, format!("the baker dropped it as {reason:?}"));
        let (cause, setting, explanation) = match reason {
            DropReason::Unwalkable => return self.unwalkable(span, at),
            DropReason::InsideSolid => (
                "inside_solid",
                Some("--solid"),
                "it is inside an object that is marked solid".into(),
            ),
            DropReason::Headroom(headroom) => {
                let headroom = rounded(headroom);
                let mut explanation =
                    format!("headroom {headroom} is under the agent's height {height}");
                if headroom >= height {
                    let skin = rounded(MoverSettings::from(settings).skin);
                    explanation += &format!(" with a skin of {skin} above and below");
                }
                ("headroom", Some("--agent-height"), explanation)
            }
            DropReason::Lintel => (
                "headroom",
                Some("--agent-height"),
                format!(
                    "an agent of height {height} would meet the ceiling there while its feet were on the higher ground nearby"
                ),
            ),
            DropReason::Ledge => (
                "ledge",
                Some("--agent-climb"),
                format!("it is on a ledge: the drop beside it is over the agent's climb {climb}"),
            ),
            DropReason::Eroded => (
                "radius",
                Some("--agent-radius"),
                format!(
                    "it is within the margin that the agent's radius {radius} keeps from walls, obstacles, ledges and unwalkable ground"
                ),
            ),
            DropReason::Blocked => {
                ("blocked", Some("--config"), "it is in a volume whose area is \"blocked\"".into())
            }
            DropReason::SmallIsland => (
                "small_island",
                Some("--min-region-area"),
                format!(
                    "its island has fewer than the {} cells of the smallest region",
                    settings.min_region_cells
                ),
            ),
            // The probe reads each cell from its own tile, never from a neighbour's border.
            DropReason::Rim => unknown(),
            _ => unknown(),
        };
        self.diagnosis(cause, Some((stage, setting)), at, explanation)
    }
}
