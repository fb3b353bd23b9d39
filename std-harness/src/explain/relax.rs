//! Which setting would join two points, found by baking again with each one eased as far as it
//! goes.
//!
//! Two islands need not be parted where they come closest: a floor is nearest to the one above it,
//! whatever is wrong with the stairs.

use anyhow::Result;
use trailcast::{BakeSettings, Markers, NavPoint, PathQuery, PathStatus, Stage, Vec3, Waypoint};

use super::{Explainer, Finding, length};
use crate::{bake, navmesh::load_all};

/// The flag, and what easing it does. The likeliest to be at fault come first.
type Trial = (&'static str, fn(&mut BakeSettings));

const TRIALS: [Trial; 8] = [
    ("--min-region-area", |settings| settings.min_region_cells = 0),
    ("--cell-size", |settings| settings.cell_size = settings.cell_size.map(|cell| 0.5 * cell)),
    ("--agent-radius", |settings| settings.agent_radius = 0.0),
    // By default, cells shrink with the radius.
    ("--agent-radius", |settings| {
        (settings.agent_radius, settings.cell_size) =
            (0.0, settings.cell_size.map(|cell| 0.5 * cell));
    }),
    ("--agent-radius", |settings| (settings.agent_radius, settings.min_region_cells) = (0.0, 0)),
    ("--max-slope", |settings| settings.max_slope_degrees = 90.0),
    ("--agent-height", |settings| {
        settings.agent_height = settings.agent_climb.max(0.25 * settings.agent_height);
    }),
    ("--agent-climb", |settings| settings.agent_climb = settings.agent_height),
];

const LEVELS_IN_A_CLIMB: f32 = 20.0;

fn lower_cells(settings: &mut BakeSettings) {
    settings.cell_height = Some(settings.agent_climb / LEVELS_IN_A_CLIMB);
}

impl Explainer<'_> {
    /// What was found where the islands come closest, if its setting joins them; or else a reason
    /// whose setting does.
    pub(super) fn remedy(&mut self, closest: Finding, ends: [NavPoint; 2]) -> Result<Finding> {
        // A step that the agent can take is no reason to overstate its climb.
        if closest.setting == Some("--agent-climb") && self.way_with(lower_cells, ends)?.is_some() {
            let explanation = format!(
                "the step there is within the agent's climb {}, but not as cells {} high count it; cells {} high join them",
                length(self.settings.agent_climb),
                length(self.whole.grid().cell_height()),
                length(self.settings.agent_climb / LEVELS_IN_A_CLIMB),
            );
            let stage = Some((Stage::Rasterize, Some("--cell-height")));
            let finding = self.finding("cell_size", stage, Vec3::ZERO, explanation);
            return Ok(Finding { position: closest.position, ..finding });
        }
        // The radius is blamed wherever nothing else is wrong, so that is only a guess.
        let is_named = |flag: &str| closest.setting == Some(flag) && closest.cause != "radius";
        let (named, others): (Vec<Trial>, Vec<Trial>) =
            TRIALS.iter().partition(|(flag, _)| is_named(flag));
        for (flag, ease) in named.iter().chain(&others) {
            if let Some(way) = self.way_with(*ease, ends)? {
                return if is_named(flag) {
                    Ok(closest)
                } else {
                    self.fault_on(&way, flag, ends[0])
                };
            }
        }
        Ok(match closest.cause {
            "radius" => {
                let explanation =
                    "no one setting joins them, and the ground between them has no one fault"
                        .into();
                Finding { cause: "unknown", stage: None, setting: None, explanation, ..closest }
            }
            _ if named.is_empty() => closest,
            _ => {
                let explanation = format!(
                    "no one setting joins them; where they come closest, {}",
                    closest.explanation
                );
                Finding { setting: None, explanation, ..closest }
            }
        })
    }

    /// Points along a path between the ends, about a cell apart and with y up, if there is one.
    fn way_with(
        &self,
        ease: fn(&mut BakeSettings),
        ends: [NavPoint; 2],
    ) -> Result<Option<Vec<Vec3>>> {
        let mut settings = self.settings;
        let grid = self.whole.grid();
        (settings.cell_size, settings.cell_height) =
            (Some(grid.cell_size()), Some(grid.cell_height()));
        ease(&mut settings);
        // Such extremes may pass a limit, which only means that this trial tells nothing.
        let Ok(baked) = bake::bake_everything(self.site, &settings, self.options) else {
            return Ok(None);
        };
        let navmesh = load_all(baked.set)?;
        let mut scratch = vec![0; PathQuery::scratch_bytes(usize::MAX)];
        let navigator = navmesh.navigator();
        let route = navigator
            .find_route(&PathQuery::new(ends[0].position, ends[1].position), &mut scratch)?;
        let mut room = vec![Waypoint::default(); 2 * route.polygons.len() + 2];
        let waypoints = navigator.waypoints(&route, Markers::Polygons, &mut room)?;
        let samples = waypoints.found().windows(2).flat_map(|ends| {
            let [from, to] = [ends[0], ends[1]].map(|end| grid.up().to_y_up(end.position));
            let steps = (from.distance(to) / grid.cell_size()).ceil().max(1.0) as u16;
            (0..steps).map(move |step| from.lerp(to, (f32::from(step) + 0.5) / f32::from(steps)))
        });
        Ok((route.status == PathStatus::Complete).then(|| samples.collect()))
    }

    /// What a setting does to a way, just after that way has left the start's island for good.
    fn fault_on(&mut self, way: &[Vec3], flag: &'static str, start: NavPoint) -> Result<Finding> {
        let grid = *self.whole.grid();
        let beside = grid.agent_radius() + 2.0 * grid.cell_size();
        let reach = grid
            .up()
            .to_world(Vec3::new(beside, grid.agent_climb() + grid.cell_height(), beside))
            .abs();
        let is_home = |&point: &Vec3| {
            let near = self.whole.nearest(grid.up().to_world(point), reach).ok().flatten();
            near.is_some_and(|near| {
                self.whole.island(near.polygon) == self.whole.island(start.polygon)
            })
        };
        let parting = &way[way.iter().rposition(is_home).unwrap_or(0)..];
        let at = parting.first().copied().unwrap_or(grid.up().to_y_up(start.position));
        if flag == "--agent-radius" {
            return Ok(self.too_narrow(at));
        }
        if flag == "--cell-size" {
            let words = format!(
                "the way between them is lost in cells of {}, and found in cells half as wide",
                length(grid.cell_size())
            );
            return Ok(self.finding("cell_size", Some((Stage::Rasterize, Some(flag))), at, words));
        }
        // The island's own margin may hide the fault, so the way is searched backwards too.
        for &point in parting.iter().chain(way.iter().rev()) {
            let finding = self.spot(point)?;
            if finding.setting == Some(flag) {
                return Ok(finding);
            }
        }
        let words = format!("the way between them is shut here, and easing {flag} opens it");
        Ok(Finding { setting: Some(flag), ..self.finding("setting", None, at, words) })
    }
}
