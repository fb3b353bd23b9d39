//! One step of a crowd, at a glance.

use super::{
    Crowd, CrowdProgress,
    body::Role,
    state::{AgentFlags, Order},
    substep::{Substep, THINK_SECONDS},
    tables::{CrowdContext, Extremes},
};
use crate::{
    error::{Error, Result, require},
    math::{ceil, clamp, max},
    memory::{Handle, Storage, StorageMut},
    nav::{Budget, NavFilter, NavMesh},
};

/// The longest time that one step may be given.
const MAX_SECONDS: f32 = 60.0;

/// A step is split into substeps, at least so many a second, and more for agents that would otherwise go
/// over half their radius in one.
const SUBSTEP_RATES: [f32; 2] = [24.0, 240.0];

impl<S: StorageMut> Crowd<S> {
    /// Moves every agent on by `seconds`, and plans routes for up to `budget` nodes. Agents whose routes
    /// don't fit in that wait their turn. A long time is split into substeps.
    ///
    /// # Errors
    /// The time isn't from zero to a minute, the navmesh has another grid, or an agent's filter isn't the
    /// first. Nothing has moved.
    pub fn step(
        &mut self,
        navmesh: &NavMesh<impl Storage, impl Storage>,
        seconds: f32,
        budget: u32,
    ) -> Result<CrowdProgress> {
        self.step_with(navmesh, &[()], seconds, budget)
    }

    /// As [`Self::step`], with the filters that agents [choose from](crate::CrowdAgentSettings::filter).
    ///
    /// # Errors
    /// As [`Self::step`], or an agent's filter isn't in the list.
    pub fn step_with<F: NavFilter>(
        &mut self,
        navmesh: &NavMesh<impl Storage, impl Storage>,
        filters: &[F],
        seconds: f32,
        budget: u32,
    ) -> Result<CrowdProgress> {
        require(
            (0.0..=MAX_SECONDS).contains(&seconds),
            "a crowd's time step",
            "from zero to 60 seconds",
        )?;
        self.grid.check_same(navmesh.grid())?;
        let extremes = self.seen_revision.map_or_else(|| self.find_extremes(), |_| self.extremes);
        let has_filters = usize::from(extremes.filter) < filters.len();
        let first_filter = filters.first().filter(|_| has_filters);
        let first_filter = first_filter.ok_or(Error::Invalid {
            what: "an agent's filter",
            expected: "one of those that the step is given",
        })?;
        self.extremes = extremes;
        self.advance(
            &CrowdContext { tiles: navmesh.loaded_tiles(), first_filter, filters },
            seconds,
            budget,
        )
    }

    fn advance<F: NavFilter>(
        &mut self,
        context: &CrowdContext<'_, F>,
        seconds: f32,
        budget: u32,
    ) -> Result<CrowdProgress> {
        let Extremes { radius, speed, radii_a_second, .. } = self.extremes;
        let [least_rate, most_rate] = SUBSTEP_RATES;
        let substeps = ceil(seconds * clamp(2.0 * radii_a_second, least_rate, most_rate));
        let seconds = seconds / substeps.max(1) as f32;
        let reaction_seconds = max(seconds, 1.0 / 30.0);
        let substep = Substep {
            seconds,
            reaction_seconds,
            longest_move: speed * reaction_seconds,
            widest_radius: radius,
            storey: self.grid.agent_height(),
        };
        let is_edited = self.seen_revision.is_none();
        if is_edited {
            self.stop_chasing_the_removed();
        }

        let tables = &mut self.layout.borrow(self.storage.bytes_mut());
        let mut left = Budget::new(budget.max(1));
        tables.states.iter_mut().for_each(|state| state.flags.set(AgentFlags::EVENTS, false));
        if self.seen_revision.replace(context.tiles.revision()) != Some(context.tiles.revision()) {
            self.planner.has_requests |= tables.check_ground(context, self.ground_revision);
            self.ground_revision = context.tiles.revision();
        }
        for index in 0..substeps.max(1) {
            self.grouping_seconds -= seconds;
            if self.grouping_seconds <= 0.0 || (index == 0 && self.planner.has_requests) {
                self.grouping_seconds = THINK_SECONDS;
                tables.count_groups();
            }
            self.planner.plan(tables, context, &mut left);
            if seconds > 1e-9 {
                tables.grid.sort(tables.bodies, &substep);
                self.planner.has_requests |= tables.steer(context, &substep);
                if context.tiles.has_links() || tables.states.iter().any(|it| it.phase.holds_link())
                {
                    tables.share_links(&context.tiles, &substep);
                }
                let ranked = tables.find_contacts_and_rank(&substep);
                tables.solve(ranked, &substep);
                tables.move_bodies(ranked, context, &substep);
            }
        }
        Ok(CrowdProgress {
            work: budget.max(1) - left.left(),
            is_planning: self.planner.has_requests,
        })
    }

    fn find_extremes(&self) -> Extremes {
        let bytes = self.storage.bytes();
        let agents = self
            .layout
            .bodies
            .used_values()
            .slice(bytes)
            .iter()
            .zip(self.layout.states.slice(bytes));
        agents.filter(|(body, _)| body.role != Role::FREE).fold(
            Extremes::default(),
            |most, (body, state)| Extremes {
                radius: max(most.radius, body.radius),
                speed: max(most.speed, body.speed),
                radii_a_second: max(most.radii_a_second, body.speed / body.radius),
                filter: most.filter.max(state.filter),
            },
        )
    }

    fn stop_chasing_the_removed(&mut self) {
        let states = self.layout.states.with_len(self.usage().high_water);
        for slot in 0..states.len() {
            let bytes = self.storage.bytes_mut();
            let chaser = states.slice(bytes).get(slot).filter(|state| state.order == Order::CHASE);
            let target = chaser.map(|state| Handle::<()>::new(state.target[0], state.target[1]));
            if target.is_some_and(|target| self.layout.bodies.get(bytes, target).is_err())
                && let Some(state) = states.slice_mut(bytes).get_mut(slot)
            {
                state.start_afresh(Order::STAY);
            }
        }
    }
}
