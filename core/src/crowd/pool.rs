//! The [`Crowd`] type: its agents, and the edits and orders that it takes between steps.

use bytemuck::Zeroable;

use super::{
    CrowdAgent, CrowdAgentSettings, CrowdEvent, CrowdSize,
    body::{AgentBody, Contacts, Role},
    planner::Planner,
    state::{AgentFlags, AgentState, Order, Phase},
    substep::THINK_SECONDS,
    tables::{CrowdLayout, Extremes},
};
use crate::{
    error::{Buffer, Error, Result, require},
    math::{IntoVec3, Vec2, Vec3, max},
    memory::{Handle, Held, Layout, NONE, SLACK, SplitBorrow, Storage, StorageMut, Usage},
    nav::PathQuery,
    tile::Grid,
};

/// Names an agent of a [`Crowd`].
pub type CrowdHandle = Handle<CrowdAgent>;

/// A pool of agents on one navmesh. It keeps no reference to that, and can be cloned for rollback.
///
/// Edits and orders take effect at the next [step](Self::step). A handle that is stale, or a number that
/// isn't finite, is an error that changes nothing.
#[derive(Debug)]
pub struct Crowd<S> {
    pub(super) storage: Held<S>,
    pub(super) layout: CrowdLayout,
    pub(super) grid: Grid,
    pub(super) planner: Planner,
    /// The navmesh's revision at the last step, unless an edit has been made since.
    pub(super) seen_revision: Option<u32>,
    /// The revision at which the agents' ground was last checked.
    pub(super) ground_revision: u32,
    /// As they were at the last step.
    pub(super) extremes: Extremes,
    /// The time until agents with one goal are next counted.
    pub(super) grouping_seconds: f32,
}

impl<S: StorageMut + Clone> Clone for Crowd<S> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone(), planner: self.planner.clone(), ..*self }
    }
}

impl<S: StorageMut> Crowd<S> {
    /// A crowd with no agents, for navmeshes with this grid.
    ///
    /// # Errors
    /// The storage is too small or misaligned, or the size has no room for one node of a search.
    pub fn new(grid: &Grid, size: &CrowdSize, storage: S) -> Result<Self> {
        let storage = Held::new(storage);
        Buffer::SearchScratch.check(size.search_bytes(), PathQuery::scratch_bytes(1) - SLACK)?;
        let mut layout = Layout::over(Buffer::CrowdStorage, storage.bytes(), size.needed_bytes())?;
        Ok(Self {
            layout: size.lay_out(&mut layout),
            storage,
            grid: *grid,
            planner: Planner::default(),
            seen_revision: None,
            ground_revision: 0,
            extremes: Extremes::default(),
            grouping_seconds: 0.0,
        })
    }

    /// Becomes a copy of another crowd, of any size that fits. That one's handles mean the same here.
    /// A search that was under way starts again.
    ///
    /// # Errors
    /// There are fewer slots than the other's [high-water mark](Self::usage), or the grid or the
    /// [room for a route](CrowdSize::with_route_polygons) differs. The crowd is then unchanged.
    pub fn copy_from(&mut self, other: &Crowd<impl Storage>) -> Result<()> {
        self.grid.check_same(&other.grid)?;
        self.layout.copy_from(self.storage.bytes_mut(), &other.layout, other.storage.bytes())?;
        self.planner = other.planner.restarted();
        self.seen_revision = None;
        self.ground_revision = other.ground_revision;
        self.extremes = other.extremes;
        self.grouping_seconds = other.grouping_seconds;
        Ok(())
    }

    /// Adds an agent that stays where it is. Its position [snaps](crate::Navigator::snap_point) to the
    /// ground at the next step. If it overlaps others, they move apart.
    ///
    /// # Errors
    /// No slot is free, or the position or a setting is out of range.
    pub fn add(
        &mut self,
        position: impl IntoVec3,
        settings: &CrowdAgentSettings,
    ) -> Result<CrowdHandle> {
        settings.check()?;
        let position = self.checked(position, "an agent's position")?;
        let body =
            AgentBody { position, role: Role::FIXED, evicted_by: NONE, ..AgentBody::zeroed() };
        let handle: CrowdHandle = self.layout.bodies.insert(self.storage.bytes_mut(), body)?;
        let slot = handle.slot() as usize;
        let (states, contacts) =
            (self.layout.states, self.layout.contacts()).split(self.storage.bytes_mut());
        // Agents take turns to think, so that every frame has the same work.
        let think_seconds = (slot % 16) as f32 * (THINK_SECONDS / 16.0);
        let state = AgentState { think_seconds, ..AgentState::zeroed() };
        states.get_mut(slot).into_iter().for_each(|it| *it = state);
        contacts.get_mut(slot).into_iter().for_each(|it| *it = Contacts::zeroed());
        self.configure(handle, settings).map(|()| handle)
    }

    /// Removes an agent. Any that chase it stay where they are.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove(&mut self, agent: CrowdHandle) -> Result<()> {
        self.edit(agent)?.0.role = Role::FREE;
        self.planner.forget(agent.slot());
        self.layout.bodies.remove(self.storage.bytes_mut(), agent).map(drop)
    }

    /// Changes an agent's settings.
    ///
    /// # Errors
    /// The handle is stale, or a setting is out of range.
    pub fn configure(&mut self, agent: CrowdHandle, settings: &CrowdAgentSettings) -> Result<()> {
        settings.check()?;
        let (body, state) = self.edit(agent)?;
        body.radius = settings.radius;
        body.speed = settings.speed;
        body.acceleration = settings.acceleration;
        state.link_speed = settings.link_speed;
        state.priority = settings.priority;
        if core::mem::replace(&mut state.filter, settings.filter) != settings.filter {
            self.replan(agent)?;
        }
        Ok(())
    }

    /// Has an agent plan again, as it must after what its filter passes or charges has changed.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn replan(&mut self, agent: CrowdHandle) -> Result<()> {
        let (_, state) = self.edit(agent)?;
        state.flags.set(AgentFlags::HAS_NEW_FILTER, true);
        state.lose_route();
        self.planner.forget_with_flood(agent.slot());
        Ok(())
    }

    /// Puts an agent somewhere else, at rest. It goes on from there to any goal that it hadn't reached.
    ///
    /// # Errors
    /// The handle is stale, or the position is out of range.
    pub fn teleport(&mut self, agent: CrowdHandle, position: impl IntoVec3) -> Result<()> {
        let position = self.checked(position, "an agent's position")?;
        let (body, state) = self.edit(agent)?;
        body.position = position;
        body.velocity = Vec2::ZERO;
        let has_arrived = state.order == Order::GO && state.flags.has(AgentFlags::HAS_ARRIVED);
        state.leave_ground(Phase::OFF_MESH);
        state.start_afresh(if has_arrived { Order::STAY } else { state.order });
        self.planner.forget(agent.slot());
        Ok(())
    }

    /// Sends an agent to a point. That may move a little in each frame, at little cost.
    ///
    /// # Errors
    /// The handle is stale, or the goal is out of range.
    pub fn send_to(&mut self, agent: CrowdHandle, goal: impl IntoVec3) -> Result<()> {
        let goal = self.checked(goal, "an agent's goal")?;
        self.head_for(agent, Order::GO, goal)
    }

    /// Sends an agent after another, which may be one that the game [places](Self::place). It has arrived
    /// while the two nearly touch.
    ///
    /// # Errors
    /// A handle is stale, or the two are the same.
    pub fn chase(&mut self, agent: CrowdHandle, target: CrowdHandle) -> Result<()> {
        let goal = self.layout.bodies.get(self.storage.bytes(), target)?.position;
        require(agent != target, "the agent to chase", "another one")?;
        self.edit(agent)?.1.target = [target.slot(), target.generation()];
        self.head_for(agent, Order::CHASE, goal)
    }

    /// Has an agent go at a level velocity, as a player does, up to its top speed. It slides along walls,
    /// pushes other agents aside, and takes no links.
    ///
    /// # Errors
    /// The handle is stale, or the velocity is out of range.
    pub fn drive(&mut self, agent: CrowdHandle, velocity: impl IntoVec3) -> Result<()> {
        let velocity = self.checked(velocity, "an agent's velocity")?;
        let (_, state) = self.edit(agent)?;
        if state.order != Order::DRIVE {
            state.start_afresh(Order::DRIVE);
        }
        state.goal = velocity;
        Ok(())
    }

    /// Has an agent stay where it is. It still makes way for others, and then comes back.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn stop(&mut self, agent: CrowdHandle) -> Result<()> {
        self.edit(agent)?.1.start_afresh(Order::STAY);
        Ok(())
    }

    /// Says where the game itself has moved an agent, on the navmesh or off it, and how fast it is going.
    /// The others avoid it, and the crowd never moves it until it is given another order.
    ///
    /// # Errors
    /// The handle is stale, or a vector is out of range.
    pub fn place(
        &mut self,
        agent: CrowdHandle,
        position: impl IntoVec3,
        velocity: impl IntoVec3,
    ) -> Result<()> {
        let position = self.checked(position, "an agent's position")?;
        let velocity = self.checked(velocity, "an agent's velocity")?;
        let (body, state) = self.edit(agent)?;
        body.position = position;
        body.velocity = Vec2::from_xz(velocity);
        state.leave_ground(Phase::OFF_MESH);
        state.start_afresh(Order::PLACED);
        Ok(())
    }

    /// Puts an agent that is on a link at its far end, in the first step in which there is room.
    ///
    /// # Errors
    /// The handle is stale, or the agent isn't on a link.
    pub fn finish_link(&mut self, agent: CrowdHandle) -> Result<()> {
        self.layout.bodies.get(self.storage.bytes(), agent)?;
        let is_crossing = self.state(agent).is_some_and(|state| state.phase == Phase::CROSSING);
        require(is_crossing, "an agent whose link is finished", "on a link")?;
        self.edit(agent)?.1.flags.set(AgentFlags::FINISHES_LINK, true);
        Ok(())
    }

    /// A goal near the last keeps the route, whose end will slide after it.
    fn head_for(&mut self, agent: CrowdHandle, order: Order, goal: Vec3) -> Result<()> {
        let (body, state) = self.edit(agent)?;
        let near = max(0.25 * state.corridor.distance_left(body.center()), 4.0 * body.radius);
        let is_new = !state.order.has_goal() || state.goal.distance(goal) > near;
        if is_new {
            state.start_afresh(order);
        } else if state.flags.has(AgentFlags::IS_IDLE)
            || order == Order::GO && state.goal != goal && state.flags.has(AgentFlags::HAS_ARRIVED)
        {
            state.set_out();
        }
        state.order = order;
        state.goal = goal;
        if is_new {
            self.planner.forget(agent.slot());
        }
        Ok(())
    }

    fn checked(&self, vector: impl IntoVec3, what: &'static str) -> Result<Vec3> {
        Ok(self.grid.up().to_y_up(vector.into_vec3().checked(what)?))
    }

    fn edit(&mut self, agent: CrowdHandle) -> Result<(&mut AgentBody, &mut AgentState)> {
        self.layout.bodies.get(self.storage.bytes(), agent)?;
        self.seen_revision = None;
        let tables = (self.layout.bodies.used_values(), self.layout.states);
        let (bodies, states) = tables.split(self.storage.bytes_mut());
        let slot = agent.slot() as usize;
        bodies.get_mut(slot).zip(states.get_mut(slot)).ok_or(Error::StaleHandle)
    }
}

impl<S: Storage> Crowd<S> {
    /// One agent's state.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn agent(&self, agent: CrowdHandle) -> Result<CrowdAgent> {
        let body = self.layout.bodies.get(self.storage.bytes(), agent)?;
        Ok(self.report(body, self.state(agent).ok_or(Error::StaleHandle)?))
    }

    /// Every agent's state, in the order of their slots.
    pub fn agents(&self) -> impl Iterator<Item = (CrowdHandle, CrowdAgent)> + Clone {
        let bodies = self.layout.bodies.iter(self.storage.bytes());
        bodies.filter_map(|(agent, body)| Some((agent, self.report(body, self.state(agent)?))))
    }

    /// What happened in the last step. An agent takes one link at most in a step, so none is missed.
    pub fn events(&self) -> impl Iterator<Item = (CrowdHandle, CrowdEvent)> {
        self.layout.bodies.iter(self.storage.bytes()).flat_map(|(agent, _)| {
            let (flags, id) = self
                .state(agent)
                .map_or((AgentFlags::zeroed(), 0), |it| (it.flags, it.traversal.id));
            let events = [
                (AgentFlags::LINK_STARTED, CrowdEvent::LinkStarted(id)),
                (AgentFlags::LINK_ENDED, CrowdEvent::LinkEnded(id)),
                (AgentFlags::ARRIVED, CrowdEvent::Arrived),
            ];
            events
                .into_iter()
                .filter(move |&(flag, _)| flags.has(flag))
                .map(move |(_, event)| (agent, event))
        })
    }

    /// How many of the slots for agents are filled.
    pub fn usage(&self) -> Usage {
        self.layout.bodies.usage()
    }

    /// The grid of the crowd's navmesh.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
    }

    fn state(&self, agent: CrowdHandle) -> Option<&AgentState> {
        self.layout.states.slice(self.storage.bytes()).get(agent.slot() as usize)
    }

    fn report(&self, body: &AgentBody, state: &AgentState) -> CrowdAgent {
        let up = self.grid.up();
        let corner =
            if state.corridor.has_corner != 0 { state.corridor.corner } else { body.center() };
        CrowdAgent {
            position: up.to_world(body.position),
            velocity: up.to_world(body.velocity.at_height(0.0)),
            radius: body.radius,
            status: state.status(),
            corner: up.to_world(corner.at_height(body.position.y)),
            distance_left: state.corridor.distance_left(body.center()),
        }
    }
}
