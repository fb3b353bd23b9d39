//! Finds and describes the barrier that a change removes. All positions have y up.
//!
//! The path that the change opens is laid over the navmesh of a change that just falls short. Where
//! it leaves the start's island is the barrier that needs the whole change.

use anyhow::{Context, Result};
use trailcast::{DropReason, Markers, PathQuery, Stage, Vec3, Waypoint};

use super::{
    Diagnosis, Explainer,
    change::{AnnotationList, Change, Setting},
    probe::ProbedSpan,
    relax::Remedy,
    rounded,
    surface::Face,
    trial::reached_from,
};
use trailcast_std::LoadedNavMesh;

impl Explainer<'_> {
    /// Explains what parts two points, given in world space, that `remedy` joins.
    pub(super) fn diagnose_barrier(
        &mut self,
        remedy: Remedy,
        ends: [Vec3; 2],
    ) -> Result<Diagnosis> {
        let stretch = self.shut_stretch(remedy, ends)?;
        let middle = stretch[stretch.len() / 2];
        let grid = self.baseline.grid;
        let found = match remedy.change {
            Change::Set(Setting::Slope, degrees) => Some(self.steep_face(&stretch, degrees)),
            Change::Set(Setting::Climb, climb) => Some(self.high_step(&stretch, climb)?),
            Change::Set(Setting::Height, height) => Some(self.low_ceiling(&stretch, height)?),
            Change::Set(Setting::Radius, _) => Some(self.too_narrow(middle)),
            Change::Set(setting @ (Setting::CellSize | Setting::CellHeight), _) => {
                let cells = match setting {
                    Setting::CellSize => format!("{} wide", rounded(grid.cell_size())),
                    _ => format!("{} high", rounded(grid.cell_height())),
                };
                let is_luck = self.baseline.departure(remedy.change) <= 0.1;
                let explanation = if is_luck {
                    format!("the way between them opens or shuts by where the cells, {cells}, fall")
                } else {
                    format!("the way between them is lost in cells {cells}")
                };
                let removal = Some((Stage::Rasterize, None));
                Some(self.diagnosis("cell_size", removal, middle, explanation))
            }
            Change::Set(Setting::MinRegion, _) => {
                self.dropped_near(&stretch, "small_island", DropReason::SmallIsland)?
            }
            Change::Set(Setting::Drop | Setting::JumpLength | Setting::JumpHeight, _) => None,
            Change::Remove(AnnotationList::Volumes) => {
                self.dropped_near(&stretch, "blocked", DropReason::Blocked)?
            }
            Change::Remove(AnnotationList::Areas) => {
                self.dropped_near(&stretch, "blocked", DropReason::Unwalkable)?
            }
            Change::Remove(AnnotationList::Solids) => {
                self.dropped_near(&stretch, "inside_solid", DropReason::InsideSolid)?
            }
        };
        let diagnosis = found.unwrap_or_else(|| {
            self.diagnosis("setting", None, middle, "the way between them is shut here".into())
        });
        Ok(Diagnosis { setting: Some(remedy.change.flag()), ..diagnosis })
    }

    /// Points along the path that a remedy opens, from the last that the start reaches without it to
    /// the first on other ground. There is at least one.
    fn shut_stretch(&self, remedy: Remedy, ends: [Vec3; 2]) -> Result<Vec<Vec3>> {
        let joined =
            self.bake_with(remedy.change, None)?.context("a trial bake can't be repeated")?;
        let near_miss = remedy.near_miss.map(|it| self.bake_with(it, None)).transpose()?.flatten();
        let apart = near_miss.as_ref().unwrap_or(&self.unpruned);
        let grid = apart.grid();
        let path = path_samples(&joined, ends, 0.5 * grid.cell_size())?;

        let sideways = grid.agent_radius() - joined.grid().agent_radius() + 0.5 * grid.cell_size();
        let reach = grid.up().to_world(Vec3::new(sideways, 2.0 * grid.cell_height(), sideways));
        let ground_at = |&point| apart.nearest(point, reach.abs());
        let grounds = path.iter().map(ground_at).collect::<Result<Vec<_>, _>>()?;
        let home =
            apart.snap_point(ends[0])?.map(|start| reached_from(apart, &start)).transpose()?;
        let home = home.unwrap_or_default();
        let first = grounds.iter().rposition(|it| it.is_some_and(|it| home.contains(&it.polygon)));
        let first = first.unwrap_or(0);
        let last = (first + 1..path.len()).find(|&at| grounds[at].is_some());
        let stretch = &path[first..=last.unwrap_or(path.len() - 1)];
        Ok(stretch.iter().map(|&point| grid.up().to_y_up(point)).collect())
    }

    /// How far from a stretch its barrier can be: a wall's margin, and the cells' rounding.
    fn barrier_reach(&self) -> f32 {
        self.baseline.grid.agent_radius() + 2.0 * self.baseline.grid.cell_size()
    }

    /// Blames the steepest face near a stretch that a limit of `degrees` makes walkable.
    fn steep_face(&self, stretch: &[Vec3], degrees: f32) -> Diagnosis {
        let own = self.baseline.settings.max_slope_degrees;
        let middle = stretch[stretch.len() / 2];
        let reach = self.barrier_reach() + self.baseline.grid.agent_climb();
        let near = |face: Face<'_>| {
            let pairs = stretch.iter().map(|&point| (point, face.closest_point(point)));
            let (distance, at) = pairs
                .map(|(point, closest)| (point.distance(closest), closest))
                .min_by(|left, right| left.0.total_cmp(&right.0))?;
            // Faces that need the same whole degree are as steep as each other.
            let rank = (-(face.slope_degrees - 0.01).ceil(), distance);
            (distance <= reach).then(|| (rank, self.too_steep(&face, at)))
        };
        self.faces()
            .filter(|face| face.slope_degrees > own && face.slope_degrees <= degrees + 0.01)
            .filter_map(near)
            .reduce(|best, next| if next.0 < best.0 { next } else { best })
            .map(|(_, diagnosis)| diagnosis)
            .unwrap_or_else(|| {
                let explanation =
                    format!("the ground rises more steeply than the agent's {own} degrees");
                self.diagnosis("slope", Some((Stage::Link, None)), middle, explanation)
            })
    }

    /// Blames the highest rise along a stretch that a climb of `climb` passes.
    fn high_step(&mut self, stretch: &[Vec3], climb: f32) -> Result<Diagnosis> {
        let grid = self.baseline.grid;
        let mut tops = Vec::new();
        for &point in stretch {
            let column = self.probe.column(point)?.into_iter().map(|span| span.top);
            let offset = |top: &Vec3| (top.y - point.y).abs();
            tops.extend(column.min_by(|left, right| offset(left).total_cmp(&offset(right))));
        }
        let rises = tops.windows(2).map(|pair| {
            let upper = if pair[0].y > pair[1].y { pair[0] } else { pair[1] };
            ((pair[1].y - pair[0].y).abs(), upper)
        });
        let highest = rises.max_by(|left, right| left.0.total_cmp(&right.0));
        let (rise, at) = highest.unwrap_or((0.0, stretch[0]));
        // Between the tops of cells, a step also has the rise of any slope that it stands on.
        let rise = rise.min(climb);
        if rise > grid.agent_climb() {
            return Ok(self.too_high_a_step(rise, at));
        }
        let explanation = format!(
            "a bank or rough ground rises by more than the agent's climb {} between footholds",
            rounded(grid.agent_climb())
        );
        Ok(self.diagnosis("uneven", Some((Stage::Link, None)), at, explanation))
    }

    /// Blames the lowest ceiling near a stretch that an agent of this `height` passes under.
    fn low_ceiling(&mut self, stretch: &[Vec3], height: f32) -> Result<Diagnosis> {
        let own = self.baseline.grid.agent_height();
        let headroom = |span: &ProbedSpan| match span.dropped? {
            (DropReason::Headroom(headroom), _) if headroom >= height => Some(headroom),
            (DropReason::Lintel, _) => Some(own),
            _ => None,
        };
        let spans = self.spans_near(stretch)?;
        let lowest = spans
            .iter()
            .filter_map(|span| Some((headroom(span)?, span)))
            .min_by(|left, right| left.0.total_cmp(&right.0));
        Ok(match lowest {
            Some((_, span)) => self.diagnose_span(span, span.top),
            None => {
                let explanation = format!(
                    "the gap between the higher floor and the lower ceiling is under the agent's height {}",
                    rounded(own)
                );
                let middle = stretch[stretch.len() / 2];
                self.diagnosis("headroom", Some((Stage::Link, None)), middle, explanation)
            }
        })
    }

    /// Diagnoses the nearest span to a stretch that was dropped for this reason and has this cause.
    fn dropped_near(
        &mut self,
        stretch: &[Vec3],
        cause: &str,
        reason: DropReason,
    ) -> Result<Option<Diagnosis>> {
        let spans = self.spans_near(stretch)?;
        Ok(spans
            .iter()
            .filter(|span| span.dropped.is_some_and(|(dropped, _)| dropped == reason))
            .map(|span| self.diagnose_span(span, span.top))
            .find(|diagnosis| diagnosis.cause == cause))
    }

    /// The spans of a stretch's own storey that are within reach of it, nearest first.
    fn spans_near(&mut self, stretch: &[Vec3]) -> Result<Vec<ProbedSpan>> {
        let grid = self.baseline.grid;
        let cells = (self.barrier_reach() / grid.cell_size()).ceil() as i16;
        let storey = grid.agent_climb().max(0.5 * grid.agent_height());
        let mut spans = Vec::new();
        for &point in stretch {
            for (x, z) in (-cells..=cells).flat_map(|x| (-cells..=cells).map(move |z| (x, z))) {
                let offset = Vec3::new(x.into(), 0.0, z.into()) * grid.cell_size();
                let column = self.probe.column(point + offset)?.into_iter();
                let level = column.filter(|span| (span.top.y - point.y).abs() <= storey);
                spans.extend(level.map(|span| (span.top.distance(point), span)));
            }
        }
        spans.sort_by(|left, right| left.0.total_cmp(&right.0));
        Ok(spans.into_iter().map(|(_, span)| span).collect())
    }
}

/// Points on the navmesh along the path between two ends, no more than `spacing` apart. Unlike the
/// rest of this file's, they are in world space.
fn path_samples(navmesh: &LoadedNavMesh, [from, to]: [Vec3; 2], spacing: f32) -> Result<Vec<Vec3>> {
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; PathQuery::scratch_bytes(usize::MAX)];
    let route = navigator.find_route(&PathQuery::new(from, to), &mut scratch)?;
    let mut buffer = vec![Waypoint::default(); 2 * route.polygons.len() + 2];
    let waypoints = navigator.waypoints(&route, Markers::Polygons, &mut buffer)?;
    let plumb = navmesh.grid().up().vector() * (0.5 * navmesh.grid().agent_height());
    let mut samples = vec![waypoints.found().first().map_or(from, |start| start.position)];
    for pair in waypoints.found().windows(2) {
        let [from, to] = [pair[0].position, pair[1].position];
        let steps = (from.distance(to) / spacing).ceil() as u16;
        for step in 1..=steps {
            let point = from.lerp(to, f32::from(step) / f32::from(steps));
            samples.push(navmesh.nearest(point, plumb)?.map_or(point, |ground| ground.position));
        }
    }
    Ok(samples)
}
