//! An agent that just walks its path: how it goes on, when it is there, and when to plan again.

use super::{Corridor, MAX_STRIDE, Plan};
use crate::{
    error::{Error, Result, require},
    math::{Vec2, Vec3, min},
    memory::{Storage, StorageMut},
    nav::{NavFilter, Navigator, PathStatus, Waypoint, WaypointKind},
};

/// A move through too many polygons is halved, so many times at most.
const HALVINGS: u32 = 12;

impl<S: StorageMut> Corridor<S> {
    /// Walks the agent so far along its path, measured in straight lines between the corners. It
    /// stops at the route's [end](WaypointKind::End) or at [a link](WaypointKind::LinkStart), and
    /// then returns which. It also stops at a door that has shut, and with no route it stays.
    ///
    /// Its position is rounded to `f32`, so far from the origin a tiny step is lost.
    ///
    /// # Errors
    /// The distance is negative or NaN, the stretch ahead is stale, or the corridor has no room for
    /// even a short move. The agent keeps what it had walked.
    pub fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        mut distance: f32,
    ) -> Result<Option<WaypointKind>> {
        require(distance >= 0.0, "a distance", "zero or more")?;
        // Nearly every hop leaves a polygon behind.
        for _ in 0..self.len + MAX_STRIDE {
            let &[next] = self.corners(navigator, &mut [Waypoint::default()])?.found() else {
                break;
            };
            let gap = self.position.position.distance(next.position);
            let Some(hop) = self.hop(navigator, next.position, min(gap, distance))? else { break };
            distance -= hop;
            if hop == gap && next.kind != WaypointKind::Corner {
                return Ok(Some(next.kind));
            } else if hop < gap && distance == 0.0 {
                break;
            }
        }
        Ok(None)
    }

    /// Goes towards a corner by `length`, or as much of it as one move can. Returns how far that
    /// was, unless something stopped it.
    fn hop(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        corner: Vec3,
        mut length: f32,
    ) -> Result<Option<f32>> {
        let here = self.position.position;
        let mut halvings = 0;
        let gap = here.distance(corner);
        loop {
            let aim = if length < gap { here.lerp(corner, length / gap) } else { corner };
            match self.move_to(navigator, aim) {
                Err(Error::Full { .. }) if halvings < HALVINGS => {
                    (length, halvings) = (0.5 * length, halvings + 1);
                }
                moved => return moved.map(|_| self.is_over(navigator, aim).then_some(length)),
            }
        }
    }
}

impl<S: Storage> Corridor<S> {
    /// Whether its route was [complete](PathStatus::Complete), and the agent is at the end of it.
    pub fn has_arrived(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        self.status() == Some(PathStatus::Complete) && self.is_at_target(navigator)
    }

    /// Whether it is time to [plan](Self::plan) a new route to the same goal. That is when it has
    /// had none, or its route is no longer [valid](Self::is_valid). If its route fell short, it is
    /// also when the navmesh has changed, or it has walked all that it or its search had room for.
    pub fn needs_route(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let Some(Plan { status, revision, leads_on }) = self.plan else { return true };
        let is_found = matches!(status, PathStatus::Complete | PathStatus::OutputFull);
        (leads_on && self.is_at_target(navigator))
            || (!is_found && revision != navigator.map.tables.revision)
            || (self.len > 0 && !self.is_valid(navigator))
    }

    pub(super) fn is_at_target(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let grid = navigator.map.grid();
        let target = self.target.position;
        let rise = grid.up().to_y_up(target - self.position.position).y;
        self.is_over(navigator, target) && rise.abs() < 0.5 * grid.agent_height()
    }

    /// Within a quarter of a cell in plan, but for rounding.
    fn is_over(&self, navigator: &Navigator<'_, impl NavFilter>, point: Vec3) -> bool {
        let grid = navigator.map.grid();
        let gap = Vec2::of(grid.up().to_y_up(point - self.position.position));
        gap.distance(Vec2::default())
            <= 0.25 * grid.cell_size() + 2.0 * f32::EPSILON * point.reach()
    }
}
