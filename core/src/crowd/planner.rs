//! The queue for routes. Agents take turns with one sliced search, or share a flood from their goal.

use super::{
    body::Role,
    corridor::{AgentCorridor, NewRoute, SPARE_POLYGONS},
    state::{AgentFlags, AgentState, Order, Phase},
    tables::{CrowdContext, CrowdTables},
};
use crate::{
    math::Vec3,
    memory::Aligned,
    nav::{Budget, GoalFlood, NavFilter, PathQuery, PathStatus, Reach, Route, Search},
};

/// With so many requests for one goal, a flood takes less than their searches.
const REQUESTS_FOR_A_FLOOD: u32 = 8;

/// The budget for starting a search, and for taking up a route besides a unit for each of its polygons.
const ROUTE_UNITS: u32 = 8;

/// How many agents can be looked through for one unit of the budget.
const SLOTS_A_UNIT: u32 = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Planner {
    /// False only if no agent wants a route.
    pub(super) has_requests: bool,
    /// The slot whose turn was last.
    cursor: u32,
    job: PlanJob,
}

/// Between steps a search has no scratch of its own: that is in the crowd's storage.
type NoScratch = Aligned<[u8; 0]>;

#[derive(Clone, Debug, Default)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box it with")]
enum PlanJob {
    #[default]
    None,
    /// For the agent at the cursor.
    Search { search: Search<NoScratch>, goal: Vec3 },
    /// For each agent from `next` on that shares it. Their goal may move meanwhile.
    Flood { flood: GoalFlood, goal: Vec3, next: u32 },
}

impl Planner {
    /// The same queue, with no search under way.
    pub(super) fn restarted(&self) -> Self {
        Self { has_requests: self.has_requests, cursor: self.cursor, job: PlanJob::None }
    }

    /// Abandons any search that is for this agent alone.
    pub(super) fn forget(&mut self, slot: u32) {
        if matches!(self.job, PlanJob::Search { .. }) && self.cursor == slot {
            self.job = PlanJob::None;
        }
    }

    /// Also abandons a flood, which may have been made with a filter that has changed.
    pub(super) fn forget_with_flood(&mut self, slot: u32) {
        self.forget(slot);
        if matches!(self.job, PlanJob::Flood { .. }) {
            self.job = PlanJob::None;
        }
    }

    pub(super) fn plan(
        &mut self,
        tables: &mut CrowdTables<'_>,
        context: &CrowdContext<'_, impl NavFilter>,
        budget: &mut Budget,
    ) {
        while self.has_requests && budget.left() > 0 {
            self.job = match core::mem::take(&mut self.job) {
                PlanJob::None => self.next_job(tables, context, budget),
                PlanJob::Search { search, goal } => {
                    tables.search(self.cursor, (search, goal), context, budget)
                }
                job @ PlanJob::Flood { .. } => tables.flood(job, context, budget),
            };
        }
    }

    /// Starts on the next agent that wants a route, round robin.
    fn next_job(
        &mut self,
        tables: &mut CrowdTables<'_>,
        context: &CrowdContext<'_, impl NavFilter>,
        budget: &mut Budget,
    ) -> PlanJob {
        let slots = tables.bodies.len() as u32;
        let mut in_turn = (self.cursor + 1..slots).chain(0..slots.min(self.cursor + 1));
        let Some((slot, state)) = in_turn.find_map(|slot| Some((slot, tables.requester(slot)?)))
        else {
            self.has_requests = false;
            return PlanJob::None;
        };
        self.cursor = slot;
        budget.charge(ROUTE_UNITS);
        let AgentState { goal, filter, .. } = *state;
        let up = context.tiles.grid().up();
        // A flood has one node for each polygon, which is too few where costs differ.
        if state.group.requests >= REQUESTS_FOR_A_FLOOD
            && !state.flags.has(AgentFlags::MISSED_BY_FLOOD)
            && context.filter(state).is_uniform()
            && let Ok(Some(ground)) = context.navigator(state).snap_point(up.to_world(goal))
            && !context.tiles.awaits_tile(goal, Some(up.to_y_up(ground.position)))
            && let Ok(flood) = GoalFlood::new(&context.tiles, &ground, tables.search)
        {
            for state in &mut *tables.states {
                state
                    .flags
                    .set(AgentFlags::SHARES_FLOOD, state.goal == goal && state.filter == filter);
            }
            budget.charge(slots / SLOTS_A_UNIT);
            return PlanJob::Flood { flood, goal, next: 0 };
        }
        let start = tables.bodies.get(slot as usize).map_or(goal, |body| body.position);
        let query = PathQuery::new(up.to_world(start), up.to_world(goal)).or_nearest();
        PlanJob::Search {
            search: Search::new(&query, &mut *tables.search).with_scratch(Aligned([])),
            goal,
        }
    }
}

impl CrowdTables<'_> {
    /// The agent in a slot, if it wants a route and has ground to start from.
    fn requester(&self, slot: u32) -> Option<&AgentState> {
        let state = self
            .states
            .get(slot as usize)
            .filter(|state| state.flags.has(AgentFlags::WANTS_ROUTE))?;
        (self.bodies.get(slot as usize)?.role != Role::FREE && state.phase.is_on_ground())
            .then_some(state)
    }

    /// Goes on with one agent's search, and returns what is left of the job.
    fn search(
        &mut self,
        slot: u32,
        (search, goal): (Search<NoScratch>, Vec3),
        context: &CrowdContext<'_, impl NavFilter>,
        budget: &mut Budget,
    ) -> PlanJob {
        let Some(state) = self.requester(slot) else { return PlanJob::None };
        let navigator = context.navigator(state);
        let mut search = search.with_scratch(&mut *self.search);
        let found = search.advance(&navigator, Some(budget)).map(|()| search.route());
        let slots = self.routes.of(slot as usize);
        let room = slots.len().saturating_sub(SPARE_POLYGONS);
        let route = match found {
            Ok(None) => return PlanJob::Search { search: search.with_scratch(Aligned([])), goal },
            Ok(Some(route)) => route,
            Err(_) => Route::none(PathStatus::Stopped),
        };
        let len =
            slots.iter_mut().take(room).zip(route.polygons).map(|(slot, &it)| *slot = it).count();
        let route = NewRoute {
            status: route.status,
            ends: [route.start, route.end],
            len,
            is_whole: len == route.polygons.len(),
            length: route.cost.unwrap_or(0.0),
        };
        self.give_route(slot, (&route, goal), context, budget);
        PlanJob::None
    }

    /// Goes on with a flood, and returns what is left of the job.
    fn flood(
        &mut self,
        job: PlanJob,
        context: &CrowdContext<'_, impl NavFilter>,
        budget: &mut Budget,
    ) -> PlanJob {
        let PlanJob::Flood { mut flood, goal, next } = job else { return job };
        let tiles = &context.tiles;
        if !flood.is_current(tiles, self.search) {
            return PlanJob::None;
        }
        for slot in next..self.bodies.len() as u32 {
            let shares = |state: &&AgentState| state.flags.has(AgentFlags::SHARES_FLOOD);
            let Some(state) = self.requester(slot).filter(shares) else { continue };
            let Some(body) = self.bodies.get(slot as usize) else { break };
            let start = state.ground.point(tiles, body.position);
            let polygon = start.polygon.index;
            let reach = match budget.left() {
                0 => Ok(Reach::OutOfBudget),
                _ => flood.reach(&context.navigator(state), polygon, self.search, budget),
            };
            let slots = self.routes.of(slot as usize);
            let room = slots.len().saturating_sub(SPARE_POLYGONS);
            let slots = slots.get_mut(..room).unwrap_or_default();
            if reach == Ok(Reach::OutOfBudget) {
                return PlanJob::Flood { flood, goal, next: slot };
            } else if let Ok(Reach::Reached(length)) = reach
                && let Ok((len, is_whole)) = flood.write_route(tiles, polygon, self.search, slots)
            {
                let ends = [start, flood.goal(tiles)];
                let route = NewRoute { status: PathStatus::Complete, ends, len, is_whole, length };
                self.give_route(slot, (&route, goal), context, budget);
            }
            if let Some(state) = self.states.get_mut(slot as usize) {
                state
                    .flags
                    .set(AgentFlags::MISSED_BY_FLOOD, state.flags.has(AgentFlags::WANTS_ROUTE));
            }
        }
        PlanJob::None
    }

    /// Starts an agent on the route that is now in its slots.
    fn give_route(
        &mut self,
        slot: u32,
        (route, goal): (&NewRoute, Vec3),
        context: &CrowdContext<'_, impl NavFilter>,
        budget: &mut Budget,
    ) {
        budget.charge(ROUTE_UNITS + route.len as u32);
        let slot = slot as usize;
        let Some((body, state)) = self.bodies.get(slot).zip(self.states.get_mut(slot)) else {
            return;
        };
        let tiles = &context.tiles;
        let slots = self.routes.of(slot);
        state.flags.set(AgentFlags::WANTS_ROUTE, false);
        state.flags.set(AgentFlags::MISSED_BY_FLOOD, false);
        let here = state.ground.point(tiles, body.position);
        let corridor = AgentCorridor::along((&context.navigator(state), tiles), route, goal, slots);
        state.corridor = corridor.unwrap_or_else(|| {
            let mut corridor = AgentCorridor::standing(tiles, &here, slots);
            corridor.goal = goal;
            corridor.set_status(if route.len == 0 { route.status } else { PathStatus::Stopped });
            corridor
        });
        if state.flags.has(AgentFlags::IS_IDLE) && route.status != PathStatus::Complete {
            return state.start_afresh(Order::STAY);
        }
        // A search that ran out of nodes may get farther from where it ended.
        if route.status == PathStatus::OutOfNodes && state.corridor.len() > 1 {
            state.corridor.is_partial = 1;
        }
        if route.ends[0] != here {
            state.follow_route(body, context, slots);
        }
        if state.phase == Phase::CLAIMING {
            state.phase = Phase::WALKING;
        }
        if state.phase == Phase::SETTLED
            && state.corridor.distance_left(body.center()) > state.leash
        {
            state.wake();
        }
        state.distance_before = f32::INFINITY;
    }
}
