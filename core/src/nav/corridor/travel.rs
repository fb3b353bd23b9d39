//! An agent that just walks its path: how it goes on, when it is there, and when to plan again.

use super::{Corridor, MAX_STRIDE};
use crate::{
    error::{Result, require},
    math::Vec2,
    memory::{Storage, StorageMut},
    nav::{NavFilter, Navigator, PathStatus, Waypoint, WaypointKind},
};

impl<S: StorageMut> Corridor<S> {
    /// Walks the agent so far along its path, round 32 corners at most. It stops at the route's
    /// [end](WaypointKind::End) or at [a link](WaypointKind::LinkStart), and then returns which.
    /// With no route it stays where it is.
    ///
    /// # Errors
    /// The distance is negative or NaN, or [`Self::move_to`] fails.
    pub fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        mut distance: f32,
    ) -> Result<Option<WaypointKind>> {
        require(distance >= 0.0, "a distance", "zero or more")?;
        let mut corners = 0;
        while corners < MAX_STRIDE
            && let &[next] = self.corners(navigator, &mut [Waypoint::default()])?.found()
        {
            let here = self.position.position;
            let gap = here.distance(next.position);
            if gap > distance {
                self.move_to(navigator, here.lerp(next.position, distance / gap))?;
                break;
            }
            self.move_to(navigator, next.position)?;
            if next.kind != WaypointKind::Corner {
                return Ok(Some(next.kind));
            }
            (distance, corners) = (distance - gap, corners + 1);
        }
        Ok(None)
    }
}

impl<S: Storage> Corridor<S> {
    /// Whether its route was [complete](PathStatus::Complete), and the agent is at the end of it.
    pub fn has_arrived(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        self.status() == Some(PathStatus::Complete) && self.is_at_target(navigator)
    }

    /// Whether it is time to [follow](Self::follow) a new route to the same goal: it has no
    /// [valid](Self::is_valid) one, its route fell short and the navmesh has changed since, or it
    /// has walked the part that it had room for.
    pub fn needs_route(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let could_get_farther = match self.plan {
            None => true,
            Some((PathStatus::Complete, _)) => false,
            Some((PathStatus::OutputFull, _)) => self.is_at_target(navigator),
            Some((_, revision)) => revision != navigator.map.tables.revision,
        };
        could_get_farther || !self.is_valid(navigator)
    }

    /// Within a quarter of a cell in plan, and on the same storey.
    fn is_at_target(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let grid = navigator.map.grid();
        let gap = grid.up().to_y_up(self.target.position - self.position.position);
        Vec2::of(gap).distance(Vec2::default()) <= 0.25 * grid.cell_size()
            && gap.y.abs() < 0.5 * grid.agent_height()
    }
}
