//! Giving a corridor a route, and telling when it needs another.

use super::state::{Corridor, PlanOutcome, SPARE_POLYGONS};
use crate::{
    error::Result,
    math::{IntoVec3, Vec3, max},
    memory::{Storage, StorageMut},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus, Route},
        tiles::{NavPoint, PolygonRef},
    },
};

impl<S: StorageMut> Corridor<S> {
    /// Replaces the corridor's route, puts the agent at its start, and returns its status. If the
    /// route has no polygons, the agent stays where it is and goes nowhere.
    ///
    /// If the route is too long, the corridor takes its first part and returns
    /// [`PathStatus::OutputFull`]. The target is then a point of the path, where the corridor
    /// [needs](Self::needs_route) a new route.
    ///
    /// # Errors
    /// The route is stale. The corridor keeps the one that it had.
    pub fn follow(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        route: &Route<'_>,
    ) -> Result<PathStatus> {
        let prefix = navigator.route_prefix(route, self.slots.len() - SPARE_POLYGONS)?;
        let length_beyond = if prefix.end == route.end {
            0.0
        } else {
            max(navigator.route_length(route)? - navigator.route_length(&prefix)?, 0.0)
        };
        if prefix.polygons.is_empty() {
            let is_on_ground = navigator.can_enter(self.position.polygon);
            self.target = self.position;
            self.len = self.len.min(is_on_ground.into());
        } else {
            navigator.tiles.anchor(&prefix.start)?;
            self.edit(|buffer| buffer.splice(0..buffer.len, prefix.polygons))?;
            self.position = prefix.start;
            self.target = prefix.end;
        }
        // A search that was cut short ends at its nearest point to the goal, so a new search from
        // there may get farther.
        let can_get_farther = match prefix.status {
            PathStatus::OutputFull => true,
            PathStatus::OutOfNodes | PathStatus::Stopped => !self.is_at_target(navigator),
            _ => false,
        };
        let outcome = PlanOutcome::new(prefix.status, navigator.tiles.revision());
        // A route that falls short doesn't name its goal, so take it to be the one that was missed.
        let goal = self.missed_goal().filter(|_| prefix.status != PathStatus::Complete);
        self.last_plan = Some(PlanOutcome {
            route_status: route.status,
            route_len: route.polygons.len() as u32,
            can_get_farther,
            goal,
            length_beyond,
            ..outcome
        });
        self.valid_at = None;
        self.note_validity(navigator);
        Ok(prefix.status)
    }

    /// [Plans](Self::plan_with) a route from where the agent is, with a query's defaults.
    ///
    /// # Errors
    /// As [`Navigator::find_route`]. The corridor keeps the route that it had.
    pub fn plan(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        goal: impl IntoVec3,
        scratch: &mut [u8],
    ) -> Result<PathStatus> {
        self.plan_with(navigator, &PathQuery::new(self.position, goal), scratch)
    }

    /// [Finds a route](Navigator::find_route) and [follows](Self::follow) it. The agent is put at
    /// the query's start, which is usually its own [position](Self::position). If the ground there
    /// has been taken from under it, it is [recovered](Self::recover) first. If the filter only
    /// refuses that ground, the agent moves no farther than the start of any path would.
    ///
    /// If the goal can't be reached, the agent goes as near as it can with
    /// [`PathQuery::or_nearest`], and stays with [`PathQuery::or_nothing`]. With neither, it goes
    /// as near as it can unless [islands](crate::NavMesh::update_islands) refuse the goal, which
    /// stale ones never do.
    ///
    /// # Errors
    /// As [`Navigator::find_route`]. The corridor keeps the route that it had.
    pub fn plan_with(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
        scratch: &mut [u8],
    ) -> Result<PathStatus> {
        let own_ground = self.own_ground(navigator, query)?;
        let from = own_ground.map_or(query.from, |ground| ground.position);
        let query = PathQuery { from, ..*query };
        let route = navigator.find_route(&query, scratch)?;
        let status = self.follow(navigator, &route)?;
        let stand = match own_ground {
            _ if !route.polygons.is_empty() => None,
            None => navigator.snap_for(&query, from)?,
            ground => ground,
        };
        if let Some(ground) = stand {
            self.stand_on(ground)?;
            self.last_plan = Some(PlanOutcome::new(status, navigator.tiles.revision()));
            self.note_validity(navigator);
        }
        self.last_plan = self.last_plan.map(|plan| PlanOutcome { goal: Some(query.to), ..plan });
        Ok(status)
    }

    /// Drops the route, and puts the agent on the nearest ground of its own storey, as when an
    /// obstacle has landed on it. Returns that point. If there is none within 16 of the agent's
    /// heights, or the agent's tile isn't loaded, nothing changes.
    ///
    /// # Errors
    /// The agent's position isn't finite.
    pub fn recover(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
    ) -> Result<Option<NavPoint>> {
        let ground = navigator.nearest_on_storey(self.position.position)?;
        ground.map(|ground| self.relocate(navigator, ground)).transpose()?;
        Ok(ground)
    }

    /// Puts the agent on ground that its route doesn't lead to, so that it needs a new one.
    pub(in crate::nav) fn relocate(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        ground: NavPoint,
    ) -> Result<()> {
        self.last_plan = Some(PlanOutcome::outdated(navigator.tiles.revision()));
        self.stand_on(ground)
    }

    /// Checks the route once after each change to the navmesh, so that [`Self::needs_route`]
    /// needn't.
    pub(super) fn note_validity(&mut self, navigator: &Navigator<'_, impl NavFilter>) {
        let revision = Some(navigator.tiles.revision());
        if self.valid_at != revision && self.is_valid(navigator) {
            self.valid_at = revision;
        }
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The ground that a query moves one of its ends to.
    pub(in crate::nav) fn snap_for(
        &self,
        query: &PathQuery,
        end: Vec3,
    ) -> Result<Option<NavPoint>> {
        query.reach.map_or_else(|| self.snap_point(end), |reach| self.nearest(end, reach))
    }
}

impl<S: Storage> Corridor<S> {
    /// Whether the route was [complete](PathStatus::Complete), and the agent is at its end.
    pub fn has_arrived(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        self.status() == Some(PathStatus::Complete) && self.is_at_target(navigator)
    }

    /// Whether it is time to [plan](Self::plan) a new route. That is so if the corridor has had no
    /// route, its route is no longer [valid](Self::is_valid), or its agent or its target has moved
    /// where it couldn't follow. If the route fell short of the goal, it is also so once the
    /// navmesh has changed, or once the agent has walked all that the corridor or the search had
    /// room for.
    ///
    /// It looks at no polygon unless the navmesh has changed since the corridor was last planned or
    /// moved. So after a change of filter, ask [`Self::is_valid`].
    pub fn needs_route(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let falls_short = |plan: PlanOutcome| {
            let is_found = matches!(plan.status, PathStatus::Complete | PathStatus::OutputFull);
            (plan.can_get_farther && self.is_at_target(navigator))
                || (!is_found && plan.revision != navigator.tiles.revision())
        };
        self.last_plan.is_some_and(falls_short) || self.is_broken(navigator)
    }

    /// Whether the agent can't go on without a new route.
    pub(in crate::nav) fn is_broken(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let is_unchecked = self.len > 0 && self.valid_at != Some(navigator.tiles.revision());
        self.last_plan.is_none_or(|plan| plan.is_outdated)
            || (is_unchecked && !self.is_valid(navigator))
    }

    /// Whether the route ends short of its goal only for lack of room, so that a new route from its
    /// end leads on.
    pub(in crate::nav) fn can_get_farther(&self) -> bool {
        self.last_plan.is_some_and(|plan| plan.can_get_farther)
    }

    /// The goal that the target couldn't be moved to, if that is why a route is needed.
    pub(super) fn missed_goal(&self) -> Option<Vec3> {
        self.last_plan.filter(|plan| plan.is_outdated)?.goal
    }

    /// The agent's ground, if it has had some and the query starts from it.
    fn own_ground(
        &self,
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
    ) -> Result<Option<NavPoint>> {
        let NavPoint { position, polygon } = self.position;
        if query.from != position || polygon == PolygonRef::NONE {
            Ok(None)
        } else if navigator.can_enter(polygon) {
            Ok(Some(self.position))
        } else {
            navigator.way_out(position)
        }
    }

    /// Whether the corridor has a route that can still be followed: no tile or link of it has
    /// changed, and no door on it has shut. That can change only with the
    /// [revision](crate::NavMesh::revision).
    pub fn is_valid(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let tiles = &navigator.tiles;
        let Ok(ends) = tiles.route_ends(&self.route()) else { return false };
        let mut steps = self.polygons().iter().zip(self.polygons().iter().skip(1));
        let can_step = |(&from, &to)| {
            navigator
                .ground(from)
                .ok()
                .zip(navigator.ground(to).ok())
                .is_some_and(|(from, to)| navigator.step_cost(&from, &to).is_some())
        };
        navigator.can_enter(self.position.polygon)
            && steps.all(can_step)
            && tiles.legs(&ends, self.polygons()).all(|leg| leg.is_ok())
    }
}
