//! Keeps each agent on ground that exists, and its route valid and joined to it and to its goal.

use bytemuck::Zeroable;

use super::{
    body::{AgentBody, Role},
    corridor::AgentCorridor,
    ground::{CurrentPolygon, LocalBoundary},
    state::{AgentFlags, AgentState, Order, Phase},
    tables::{CrowdContext, CrowdTables},
};
use crate::{
    math::{Vec2, max},
    nav::{NavFilter, PathStatus, PolygonRef},
};

/// An agent asks for the next part of its route when it has so few polygons left.
const LOW_POLYGONS: usize = 8;

impl CrowdTables<'_> {
    /// Catches up with edits of the crowd, and of the navmesh since it had `revision`. Returns whether any
    /// agent wants a route.
    pub(super) fn check_ground(
        &mut self,
        context: &CrowdContext<'_, impl NavFilter>,
        revision: u32,
    ) -> bool {
        let tiles = &context.tiles;
        let mut has_requests = false;
        for (slot, (body, state)) in self.bodies.iter_mut().zip(&mut *self.states).enumerate() {
            if body.role == Role::FREE || state.order == Order::PLACED {
                continue;
            }
            let has_new_filter = state.flags.has(AgentFlags::HAS_NEW_FILTER);
            let polygon = state.ground.polygon;
            if state.phase.is_on_ground() && (has_new_filter || revision != tiles.revision()) {
                if !context.navigator(state).can_enter(polygon) {
                    state.leave_ground(Phase::STRANDED);
                    state.lose_route();
                } else if has_new_filter || tiles.has_changed_since(polygon.index.slot(), revision)
                {
                    state.walls = LocalBoundary::zeroed();
                }
            }
            state.flags.set(AgentFlags::HAS_NEW_FILTER, false);
            if revision != tiles.revision() && state.corridor.status() != PathStatus::Complete {
                state.flags.set(AgentFlags::MAY_HAVE_NEW_ROUTE, true);
            }
            let has_failed =
                state.corridor.status() != PathStatus::Complete && state.corridor.len() == 0;
            let would_fail_again =
                has_failed && state.corridor.revision == tiles.revision() && !has_new_filter;
            if [Phase::OFF_MESH, Phase::STRANDED].contains(&state.phase) && !would_fail_again {
                state.find_ground(body, context);
            }
            state.stay_if_told(body, context, self.routes.of(slot));
            has_requests |= state.flags.has(AgentFlags::WANTS_ROUTE);
        }
        has_requests
    }
}

impl AgentState {
    pub(super) fn find_ground(
        &mut self,
        body: &mut AgentBody,
        context: &CrowdContext<'_, impl NavFilter>,
    ) {
        let navigator = context.navigator(self);
        let tiles = &context.tiles;
        let up = tiles.grid().up();
        let ground = match self.phase {
            Phase::STRANDED => navigator.way_out(up.to_world(body.position)),
            _ => navigator.snap_point(up.to_world(body.position)),
        };
        let Ok(Some(ground)) = ground else {
            let awaits_tile = tiles.is_missing(tiles.grid().tile_at_y_up(body.position));
            self.corridor = AgentCorridor::zeroed();
            self.corridor.revision = tiles.revision();
            self.corridor.set_status(if awaits_tile {
                PathStatus::TileNotLoaded
            } else {
                PathStatus::StartOffMesh
            });
            body.velocity = Vec2::ZERO;
            return;
        };
        // Rounding mustn't nudge an agent whose tile was only baked again, or it could overlap another.
        let found = up.to_y_up(ground.position);
        if !(found - body.position).all_within(tiles.rounding_at(found)) {
            body.position = found;
        }
        self.ground = CurrentPolygon::on(tiles, ground.polygon);
        self.walls = LocalBoundary::zeroed();
        self.phase = Phase::WALKING;
        if self.corridor.has_corner == 0 {
            self.corridor = AgentCorridor::zeroed();
        }
        self.wake();
        self.lose_route();
    }

    /// Gives an agent that is to stay the place where it can stop as its goal.
    pub(super) fn stay_if_told(
        &mut self,
        body: &AgentBody,
        context: &CrowdContext<'_, impl NavFilter>,
        slots: &mut [PolygonRef],
    ) {
        let stopping = 0.5 * body.velocity.length_squared() / body.acceleration;
        if self.order == Order::STAY && self.phase.is_on_ground() && stopping < 0.01 * body.radius {
            self.order = Order::GO;
            self.goal = body.position;
            self.corridor = AgentCorridor::standing(
                &context.tiles,
                &self.ground.point(&context.tiles, body.position),
                slots,
            );
            self.flags.set(AgentFlags::HAS_ARRIVED, true);
            self.flags.set(AgentFlags::IS_IDLE, true);
            self.flags.set(AgentFlags::WANTS_ROUTE, false);
            self.settle(body, 0.0);
        }
    }

    /// Checks the route against the navmesh, and makes it follow the agent and its goal.
    pub(super) fn tend_route(
        &mut self,
        body: &AgentBody,
        context: &CrowdContext<'_, impl NavFilter>,
        slots: &mut [PolygonRef],
    ) {
        let tiles = &context.tiles;
        let falls_short = self.corridor.status() != PathStatus::Complete;
        // A search that failed may have been a long one, so it isn't made again at every think.
        if self.thinks == 0 && self.flags.has(AgentFlags::MAY_HAVE_NEW_ROUTE) {
            self.flags.set(AgentFlags::MAY_HAVE_NEW_ROUTE, false);
            self.ask_for_route();
        }
        if !self.corridor.is_still_valid((&context.navigator(self), tiles), slots) {
            self.lose_route();
        }
        let mut has_goal_moved = false;
        if self.goal != self.corridor.goal {
            let moved = self.goal.distance(self.corridor.goal);
            let leeway = max(0.25 * self.corridor.distance_left(body.center()), 4.0 * body.radius);
            has_goal_moved =
                self.corridor.is_partial == 0 && !falls_short && self.corridor.len() > 0;
            self.corridor.goal = self.goal;
            self.corridor.drift += moved;
            // Keeping up with a goal is progress.
            self.distance_before += moved;
            let has_followed = has_goal_moved
                && self.corridor.move_goal(&context.navigator(self), self.goal, slots);
            if self.corridor.drift > leeway || (self.corridor.is_partial == 0 && !has_followed) {
                self.flags.set(AgentFlags::MAY_HAVE_NEW_ROUTE, falls_short);
                if !falls_short {
                    self.ask_for_route();
                }
            }
        }
        let tolerance = 0.5 * body.radius;
        let here = (body.center(), self.ground.polygon);
        if self.corridor.len() > 0
            && (has_goal_moved || !self.corridor.is_on_course(tiles, here, slots, tolerance))
        {
            self.follow_route(body, context, slots);
        }
        if self.corridor.is_partial != 0 && self.corridor.len() <= LOW_POLYGONS {
            self.ask_for_route();
        }
    }

    pub(super) fn follow_route(
        &mut self,
        body: &AgentBody,
        context: &CrowdContext<'_, impl NavFilter>,
        slots: &mut [PolygonRef],
    ) {
        let navigator = context.navigator(self);
        let here = self.ground.point(&context.tiles, body.position);
        if !(self.corridor.is_still_valid((&navigator, &context.tiles), slots)
            && self.corridor.follow(&navigator, &here, slots))
        {
            self.lose_route();
        }
    }
}
