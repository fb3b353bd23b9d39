//! When a path follower searches again.
//!
//! A route that can't be walked is replaced at once. One that might only be bettered waits for
//! [`PLAN_INTERVAL`], since a search for an unreachable target covers a whole island.

use super::heading::body_reach;
use crate::{
    error::{Error, Result},
    math::{Vec3, max},
    memory::{Storage, StorageMut},
    nav::{
        corridor::Corridor,
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus},
    },
};

/// The fewest calls between a plan and the next one that is optional.
const PLAN_INTERVAL: u32 = 16;

/// A route this many times as long as the straight line is worth a new search when the navmesh
/// changes, since a door may have opened.
const ROUNDABOUT_RATIO: f32 = 1.5;

/// A follower's last plan, and what has happened since.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlanHistory {
    query: PathQuery,
    calls: u32,
    /// The target at the last call.
    target: Vec3,
    /// How far the target has travelled. A corridor that trails it takes all its detours.
    drift: f32,
    /// Whether the corridor ends on the target's ground.
    pub(super) holds_target: bool,
    /// Whether the plan left the body with nowhere to go.
    pub(super) is_staying: bool,
    /// Whether the route's end was within the body's reach from the first.
    began_near_end: bool,
    /// The navmesh's revision at the plan, if the route is roundabout.
    roundabout_at: Option<u32>,
}

impl PlanHistory {
    /// Plans a route from the corridor's position.
    pub(super) fn plan(
        corridor: &mut Corridor<impl StorageMut>,
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
        scratch: &mut [u8],
    ) -> Result<Self> {
        let query = PathQuery { from: corridor.position().position, ..*query };
        let status = corridor.plan_with(navigator, &query, scratch)?;
        let holds_target = status == PathStatus::Complete;
        let has_end = holds_target
            || corridor.can_get_farther()
            || (status == PathStatus::Unreachable && query.always_searches);
        let is_roundabout =
            corridor.distance_left(navigator)? > ROUNDABOUT_RATIO * query.from.distance(query.to);
        Ok(Self {
            query,
            calls: 0,
            target: query.to,
            drift: 0.0,
            holds_target,
            is_staying: !has_end && corridor.is_at_target(navigator),
            began_near_end: is_near_end(corridor, navigator),
            roundabout_at: is_roundabout.then_some(navigator.tiles.revision()),
        })
    }

    /// Brings the corridor up to date with the query, and returns whether it will do without a new
    /// plan.
    pub(super) fn keep_up(
        &mut self,
        corridor: &mut Corridor<impl StorageMut>,
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
    ) -> Result<bool> {
        let has_same_options = PathQuery { from: query.from, to: query.to, ..self.query } == *query;
        if !has_same_options || corridor.is_broken(navigator) {
            return Ok(false);
        }
        self.calls = self.calls.wrapping_add(1);
        match self.follow_target(corridor, navigator, query) {
            Err(Error::Full { .. }) => return Ok(false),
            result => result?,
        }
        if self.is_plan_due(corridor, navigator, query) {
            return Ok(false);
        }
        if self.calls.is_multiple_of(PLAN_INTERVAL) {
            // This undoes the detours of a body that was pushed. The route is sound without it.
            let _ = corridor.shorten(navigator);
        }
        Ok(true)
    }

    fn follow_target(
        &mut self,
        corridor: &mut Corridor<impl StorageMut>,
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
    ) -> Result<()> {
        let travelled = core::mem::replace(&mut self.target, query.to).distance(query.to);
        self.drift += travelled;
        if travelled > 0.0 && corridor.status() == Some(PathStatus::Complete) {
            let ground = navigator.snap_for(query, query.to)?;
            self.holds_target = ground.is_some();
            ground.map(|ground| corridor.move_target(navigator, ground)).transpose()?;
        }
        Ok(())
    }

    fn is_plan_due(
        &self,
        corridor: &Corridor<impl Storage>,
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
    ) -> bool {
        let far = max(navigator.tiles.grid().agent_height(), 0.5 * query.from.distance(query.to));
        let is_part_walked = corridor.can_get_farther() && is_near_end(corridor, navigator);
        let is_needed = corridor.is_broken(navigator)
            || (is_part_walked && (!self.began_near_end || corridor.is_at_target(navigator)))
            || (!self.holds_target && self.query.to.distance(query.to) > far);
        let might_help = || {
            let allowed_drift = if self.holds_target { far } else { 0.0 };
            is_part_walked
                || self.drift > allowed_drift
                || self.roundabout_at.is_some_and(|at| at != navigator.tiles.revision())
                || corridor.needs_route(navigator)
        };
        is_needed || (self.calls >= PLAN_INTERVAL && might_help())
    }
}

fn is_near_end(
    corridor: &Corridor<impl Storage>,
    navigator: &Navigator<'_, impl NavFilter>,
) -> bool {
    let gap = corridor.position().position.distance(corridor.target().position);
    gap <= body_reach(navigator.tiles.grid())
}
