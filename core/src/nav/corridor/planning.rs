//! Giving a corridor a route, and telling when it needs another.

use super::state::{Corridor, PlanOutcome, SPARE_POLYGONS};
use crate::{
    error::Result,
    math::IntoVec3,
    memory::{Storage, StorageMut},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus, Route},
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
        let revision = navigator.tiles.revision();
        self.last_plan = Some(PlanOutcome { status: prefix.status, revision, can_get_farther });
        Ok(prefix.status)
    }

    /// [Finds a route](Navigator::find_route) from where the agent is, and [follows](Self::follow)
    /// it.
    ///
    /// # Errors
    /// As [`Navigator::find_route`]. The corridor keeps the route that it had.
    pub fn plan(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        goal: impl IntoVec3,
        scratch: &mut [u8],
    ) -> Result<PathStatus> {
        self.follow(
            navigator,
            &navigator.find_route(&PathQuery::new(self.position, goal), scratch)?,
        )
    }
}

impl<S: Storage> Corridor<S> {
    /// Whether the route was [complete](PathStatus::Complete), and the agent is at its end.
    pub fn has_arrived(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        self.status() == Some(PathStatus::Complete) && self.is_at_target(navigator)
    }

    /// Whether it is time to [plan](Self::plan) a new route to the same goal. That is so if the
    /// corridor has had no route, or its route is no longer [valid](Self::is_valid). If the route
    /// fell short of the goal, it is also so once the navmesh has changed, or once the agent has
    /// walked all that the corridor or the search had room for.
    pub fn needs_route(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let Some(PlanOutcome { status, revision, can_get_farther }) = self.last_plan else {
            return true;
        };
        let is_found = matches!(status, PathStatus::Complete | PathStatus::OutputFull);
        (can_get_farther && self.is_at_target(navigator))
            || (!is_found && revision != navigator.tiles.revision())
            || (self.len > 0 && !self.is_valid(navigator))
    }

    /// Whether the corridor has a route that can still be followed: no tile or link of it has
    /// changed, and no door on it has shut. That can change only with the
    /// [revision](crate::NavMesh::revision).
    pub fn is_valid(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let tiles = &navigator.tiles;
        let (Ok(start), Ok(end)) = (tiles.anchor(&self.position), tiles.anchor(&self.target))
        else {
            return false;
        };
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
            && tiles.legs(start, self.polygons(), end).all(|leg| leg.is_ok())
    }
}
