//! Finds which setting would join two points, by rebaking with each setting relaxed in turn.
//!
//! The closest points of two islands need not show what separates them: a floor is closest to the
//! floor above it, whatever is wrong with the stairs.

use anyhow::Result;
use trailcast::{BakeSettings, Markers, NavPoint, PathQuery, PathStatus, Stage, Vec3, Waypoint};

use super::{Diagnosis, Explainer, rounded};
use crate::{bake, navmesh::load_all};

/// A flag, and a function that relaxes its setting.
type Relaxation = (&'static str, fn(&mut BakeSettings));

/// The relaxations to try, with the likeliest culprits first.
const RELAXATIONS: [Relaxation; 8] = [
    ("--min-region-area", |settings| settings.min_region_cells = 0),
    ("--cell-size", |settings| settings.cell_size = settings.cell_size.map(|cell| 0.5 * cell)),
    ("--agent-radius", |settings| settings.agent_radius = 0.0),
    // By default, cells shrink with the radius.
    ("--agent-radius", |settings| {
        settings.agent_radius = 0.0;
        settings.cell_size = settings.cell_size.map(|cell| 0.5 * cell);
    }),
    ("--agent-radius", |settings| {
        settings.agent_radius = 0.0;
        settings.min_region_cells = 0;
    }),
    ("--max-slope", |settings| settings.max_slope_degrees = 90.0),
    ("--agent-height", |settings| {
        settings.agent_height = settings.agent_climb.max(0.25 * settings.agent_height);
    }),
    ("--agent-climb", |settings| settings.agent_climb = settings.agent_height),
];

/// The number of cell heights in the agent's climb, when a finer heightfield is tried.
const CELLS_PER_CLIMB: f32 = 20.0;

fn lower_cells(settings: &mut BakeSettings) {
    settings.cell_height = Some(settings.agent_climb / CELLS_PER_CLIMB);
}

impl Explainer<'_> {
    /// Returns `closest`, the diagnosis at the islands' closest points, if relaxing its setting
    /// joins the ends. Otherwise looks for another setting that does, and diagnoses that.
    pub(super) fn remedy(&mut self, closest: Diagnosis, ends: [NavPoint; 2]) -> Result<Diagnosis> {
        // If finer cells fix it, the step is within the agent's climb, and raising the climb is bad
        // advice.
        if closest.setting == Some("--agent-climb") && self.path_with(lower_cells, ends)?.is_some()
        {
            let explanation = format!(
                "the step there is within the agent's climb {}, but not as cells {} high count it; cells {} high join them",
                rounded(self.settings.agent_climb),
                rounded(self.unpruned.grid().cell_height()),
                rounded(self.settings.agent_climb / CELLS_PER_CLIMB),
            );
            let stage = Some((Stage::Rasterize, Some("--cell-height")));
            let diagnosis = self.diagnosis("cell_size", stage, Vec3::ZERO, explanation);
            return Ok(Diagnosis { position: closest.position, ..diagnosis });
        }
        // The radius is blamed whenever nothing else is wrong, so that diagnosis is only a guess.
        let is_named = |flag: &str| closest.setting == Some(flag) && closest.cause != "radius";
        let (named, others): (Vec<Relaxation>, Vec<Relaxation>) =
            RELAXATIONS.iter().partition(|(flag, _)| is_named(flag));
        for (flag, relax) in named.iter().chain(&others) {
            if let Some(path) = self.path_with(*relax, ends)? {
                return if is_named(flag) {
                    Ok(closest)
                } else {
                    self.diagnose_path(&path, flag, ends[0])
                };
            }
        }
        Ok(match closest.cause {
            "radius" => {
                let explanation =
                    "no one setting joins them, and the ground between them has no one fault"
                        .into();
                Diagnosis { cause: "unknown", stage: None, setting: None, explanation, ..closest }
            }
            _ if named.is_empty() => closest,
            _ => {
                let explanation = format!(
                    "no one setting joins them; where they come closest, {}",
                    closest.explanation
                );
                Diagnosis { setting: None, explanation, ..closest }
            }
        })
    }

    /// Rebakes with a setting relaxed. If a path then joins the ends, returns points along it,
    /// about a cell apart and with y up.
    fn path_with(
        &self,
        relax: fn(&mut BakeSettings),
        ends: [NavPoint; 2],
    ) -> Result<Option<Vec<Vec3>>> {
        let mut settings = self.settings;
        let grid = self.unpruned.grid();
        settings.cell_size = Some(grid.cell_size());
        settings.cell_height = Some(grid.cell_height());
        relax(&mut settings);
        // A relaxed setting may exceed a limit, which only means that this attempt tells nothing.
        let Ok(baked) = bake::bake_unpruned(self.source, &settings, self.options) else {
            return Ok(None);
        };
        let navmesh = load_all(baked.set)?;
        let mut scratch = vec![0; PathQuery::scratch_bytes(usize::MAX)];
        let navigator = navmesh.navigator();
        let route = navigator
            .find_route(&PathQuery::new(ends[0].position, ends[1].position), &mut scratch)?;
        let mut buffer = vec![Waypoint::default(); 2 * route.polygons.len() + 2];
        let waypoints = navigator.waypoints(&route, Markers::Polygons, &mut buffer)?;
        let samples = waypoints.found().windows(2).flat_map(|ends| {
            let [from, to] = [ends[0], ends[1]].map(|end| grid.up().to_y_up(end.position));
            let steps = (from.distance(to) / grid.cell_size()).ceil().max(1.0) as u16;
            (0..steps).map(move |step| from.lerp(to, (f32::from(step) + 0.5) / f32::from(steps)))
        });
        Ok((route.status == PathStatus::Complete).then(|| samples.collect()))
    }

    /// Diagnoses the point at which `path`, found with `flag` relaxed, last leaves the start's
    /// island.
    fn diagnose_path(
        &mut self,
        path: &[Vec3],
        flag: &'static str,
        start: NavPoint,
    ) -> Result<Diagnosis> {
        let grid = *self.unpruned.grid();
        let margin = grid.agent_radius() + 2.0 * grid.cell_size();
        let reach = grid
            .up()
            .to_world(Vec3::new(margin, grid.agent_climb() + grid.cell_height(), margin))
            .abs();
        let is_on_start_island = |&point: &Vec3| {
            let near = self.unpruned.nearest(grid.up().to_world(point), reach).ok().flatten();
            near.is_some_and(|near| {
                self.unpruned.island(near.polygon) == self.unpruned.island(start.polygon)
            })
        };
        let beyond_island = &path[path.iter().rposition(is_on_start_island).unwrap_or(0)..];
        let at = beyond_island.first().copied().unwrap_or(grid.up().to_y_up(start.position));
        if flag == "--agent-radius" {
            return Ok(self.too_narrow(at));
        }
        if flag == "--cell-size" {
            let explanation = format!(
                "the way between them is lost in cells of {}, and found in cells half as wide",
                rounded(grid.cell_size())
            );
            return Ok(self.diagnosis(
                "cell_size",
                Some((Stage::Rasterize, Some(flag))),
                at,
                explanation,
            ));
        }
        // The fault may lie within the margin that counts as the start's island, so search the path
        // backwards too.
        for &point in beyond_island.iter().chain(path.iter().rev()) {
            let diagnosis = self.diagnose_point(point)?;
            if diagnosis.setting == Some(flag) {
                return Ok(diagnosis);
            }
        }
        let explanation = format!("the way between them is shut here, and easing {flag} opens it");
        Ok(Diagnosis { setting: Some(flag), ..self.diagnosis("setting", None, at, explanation) })
    }
}
