//! Crowds
//!
//! Many agents on one navmesh, who avoid each other and never overlap. Orders take effect at the
//! next step.

use trailcast::{
    Crowd, CrowdAgent, CrowdAgentSettings, CrowdEvent, CrowdHandle, CrowdSize, CrowdStatus,
    PathQuery,
};

use crate::{
    corridor::{
        TC_AGENT_ARRIVED, TC_AGENT_BLOCKED, TC_AGENT_MOVING, TC_AGENT_ON_LINK, TC_AGENT_WAITING,
        tc_agent_status,
    },
    ffi::{
        Def, Definition, Failure, In, Memory, Mut, Object, Out, Ref, Result, Room, object_bytes,
        require,
    },
    math::{id_of, tc_vec3},
    nav_filter::tc_nav_filter,
    navmesh::{CoreNavMesh, tc_navmesh},
    path::{path_status, tc_path_status},
    status::{call, measure, tc_status},
};

/// A pool of agents. It keeps no pointer to its navmesh.
pub struct tc_crowd(pub(crate) Crowd<&'static mut [u8]>);

impl Object for tc_crowd {
    const NAME: [u8; 4] = *b"crwd";
}

/// Names an agent of a crowd.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_agent_id {
    bits: u64,
}

id_of!(tc_agent_id, CrowdHandle);

/// The most filters that a crowd's agents can choose from.
pub const TC_MAX_CROWD_FILTERS: u32 = 32;

/// What a crowd has room for.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_crowd_def {
    /// Set by the default.
    pub size: u32,
    /// As given to the default.
    pub max_agents: usize,
    /// Of its route, each agent holds 64.
    pub route_polygons: usize,
    /// With 0, ample for the navmesh as it is now.
    pub scratch_bytes: usize,
}

impl Definition for tc_crowd_def {}

/// An agent's size and abilities, in the world's units and seconds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_agent_def {
    /// Set by the default.
    pub size: u32,
    /// What it keeps clear of other agents.
    pub radius: f32,
    /// Its top speed.
    pub speed: f32,
    /// How fast it changes its velocity.
    pub acceleration: f32,
    /// With 0, it waits for `tc_crowd_finish_link`.
    pub link_speed: f32,
    /// Which of a step's filters it takes: 0.
    pub filter: u8,
    /// It gives way to a higher one: 0.
    pub priority: u8,
}

impl Definition for tc_agent_def {}

/// An agent, as the last step left it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_agent {
    /// Which one it is.
    pub id: tc_agent_id,
    /// Of its feet.
    pub position: tc_vec3,
    /// It is level.
    pub velocity: tc_vec3,
    /// The next of its path.
    pub corner: tc_vec3,
    /// Along its path.
    pub distance_left: f32,
    /// How it is getting on.
    pub status: tc_agent_status,
    /// If it is blocked, why.
    pub reason: tc_path_status,
    /// If it is on a link, that link's number.
    pub link: u32,
}

/// What can happen to an agent.
pub type tc_event_kind = u32;
/// It has arrived, for the first time.
pub const TC_EVENT_ARRIVED: tc_event_kind = 0;
/// Play the jump or the climb.
pub const TC_EVENT_LINK_STARTED: tc_event_kind = 1;
/// It is at the link's far end.
pub const TC_EVENT_LINK_ENDED: tc_event_kind = 2;

/// Something that happened in the last step.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_event {
    /// To whom.
    pub agent: tc_agent_id,
    /// What.
    pub kind: tc_event_kind,
    /// The link's number, if any.
    pub link: u32,
}

/// Room for so many agents.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_def_default(max_agents: usize) -> tc_crowd_def {
    tc_crowd_def { size: tc_crowd_def::SIZE, max_agents, route_polygons: 64, scratch_bytes: 0 }
}

/// The memory that a crowd on this navmesh takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_bytes(navmesh: Ref<tc_navmesh>, def: Def<tc_crowd_def>) -> usize {
    measure(|| {
        Ok(object_bytes::<tc_crowd>(def.get()?.crowd_size(&navmesh.get()?.0)?.storage_bytes()))
    })
}

/// Makes a crowd with no agents, for navmeshes with this one's settings.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_create(
    navmesh: Ref<tc_navmesh>,
    def: Def<tc_crowd_def>,
    memory: Memory,
    bytes: usize,
    crowd: Out<Mut<tc_crowd>>,
) -> tc_status {
    call(|| {
        let tc_navmesh(navmesh) = navmesh.get()?;
        let size = def.get()?.crowd_size(navmesh)?;
        // SAFETY: it is the caller's length for the object's memory.
        Room::create(unsafe { memory.claim(bytes) }?, size.storage_bytes(), crowd, |storage| {
            Ok(tc_crowd(Crowd::new(navmesh.grid(), &size, storage)?))
        })
    })
}

/// As `tc_scene_copy`. Both must have the same `route_polygons`, and navmeshes of the same
/// settings.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_copy(crowd: Mut<tc_crowd>, original: Ref<tc_crowd>) -> tc_status {
    call(|| {
        let (copy, original) = crowd.with_original(&original)?;
        Ok(copy.0.copy_from(&original.0)?)
    })
}

/// Moves every agent on by `seconds`, and plans routes for up to `budget` nodes, or one with a
/// budget of 0. `filters` may be NULL, with a count of 0, unless an agent takes any but the first.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_step(
    crowd: Mut<tc_crowd>,
    navmesh: Ref<tc_navmesh>,
    filters: In<Ref<tc_nav_filter>>,
    filter_count: usize,
    seconds: f32,
    budget: u32,
) -> tc_status {
    call(|| {
        let tc_crowd(crowd) = crowd.get()?;
        let tc_navmesh(navmesh) = navmesh.get()?;
        if filter_count == 0 {
            return Ok(crowd.step(navmesh, seconds, budget).map(drop)?);
        }
        let mut checked = [tc_nav_filter::NONE; TC_MAX_CROWD_FILTERS as usize];
        require(
            filter_count <= checked.len(),
            "a crowd's filters",
            "TC_MAX_CROWD_FILTERS at most",
        )?;
        // SAFETY: it is the caller's count of them.
        for (checked, filter) in checked.iter_mut().zip(unsafe { filters.slice(filter_count) }?) {
            *checked = filter.optional()?.unwrap_or(tc_nav_filter::NONE);
        }
        Ok(crowd.step_with(navmesh, &checked[..filter_count], seconds, budget).map(drop)?)
    })
}

/// An agent that takes links at its top speed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_agent_def_default(radius: f32, speed: f32, acceleration: f32) -> tc_agent_def {
    let CrowdAgentSettings { link_speed, filter, priority, .. } =
        CrowdAgentSettings::new(radius, speed, acceleration);
    tc_agent_def {
        size: tc_agent_def::SIZE,
        radius,
        speed,
        acceleration,
        link_speed,
        filter,
        priority,
    }
}

/// Adds an agent that stays where it is.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_add_agent(
    crowd: Mut<tc_crowd>,
    def: Def<tc_agent_def>,
    position: tc_vec3,
    agent: Out<tc_agent_id>,
) -> tc_status {
    call(|| agent.slot()?.set(crowd.get()?.0.add(position, &def.get()?.settings()?)?.into()))
}

/// Removes an agent.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_remove_agent(crowd: Mut<tc_crowd>, agent: tc_agent_id) -> tc_status {
    call(|| Ok(crowd.get()?.0.remove(agent.into())?))
}

/// Changes an agent's size and abilities.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_set_agent(
    crowd: Mut<tc_crowd>,
    agent: tc_agent_id,
    def: Def<tc_agent_def>,
) -> tc_status {
    call(|| Ok(crowd.get()?.0.configure(agent.into(), &def.get()?.settings()?)?))
}

/// Sends an agent to a point, which may move a little in each frame.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_send_to(
    crowd: Mut<tc_crowd>,
    agent: tc_agent_id,
    goal: tc_vec3,
) -> tc_status {
    call(|| Ok(crowd.get()?.0.send_to(agent.into(), goal)?))
}

/// Sends an agent after another.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_chase(
    crowd: Mut<tc_crowd>,
    agent: tc_agent_id,
    target: tc_agent_id,
) -> tc_status {
    call(|| Ok(crowd.get()?.0.chase(agent.into(), target.into())?))
}

/// Has an agent go at a velocity, as a player does.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_drive(
    crowd: Mut<tc_crowd>,
    agent: tc_agent_id,
    velocity: tc_vec3,
) -> tc_status {
    call(|| Ok(crowd.get()?.0.drive(agent.into(), velocity)?))
}

/// Has an agent stay where it is. It still makes way for others.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_stop(crowd: Mut<tc_crowd>, agent: tc_agent_id) -> tc_status {
    call(|| Ok(crowd.get()?.0.stop(agent.into())?))
}

/// Says where the game itself has moved an agent. The others avoid it, and the crowd doesn't move
/// it.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_place(
    crowd: Mut<tc_crowd>,
    agent: tc_agent_id,
    position: tc_vec3,
    velocity: tc_vec3,
) -> tc_status {
    call(|| Ok(crowd.get()?.0.place(agent.into(), position, velocity)?))
}

/// Puts an agent somewhere else, from where it goes on to its goal.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_teleport(
    crowd: Mut<tc_crowd>,
    agent: tc_agent_id,
    position: tc_vec3,
) -> tc_status {
    call(|| Ok(crowd.get()?.0.teleport(agent.into(), position)?))
}

/// Has an agent plan again, as it must after its filter has changed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_replan(crowd: Mut<tc_crowd>, agent: tc_agent_id) -> tc_status {
    call(|| Ok(crowd.get()?.0.replan(agent.into())?))
}

/// Puts an agent that is on a link at its far end, once there is room.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_finish_link(crowd: Mut<tc_crowd>, agent: tc_agent_id) -> tc_status {
    call(|| Ok(crowd.get()?.0.finish_link(agent.into())?))
}

/// One agent's state.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_get_agent(
    crowd: Ref<tc_crowd>,
    agent: tc_agent_id,
    state: Out<tc_agent>,
) -> tc_status {
    call(|| state.slot()?.set((agent.into(), crowd.get()?.0.agent(agent.into())?).into()))
}

/// Writes every agent's state. Too small an array is `TC_ERROR_FULL`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_get_agents(
    crowd: Ref<tc_crowd>,
    agents: Out<tc_agent>,
    capacity: usize,
    count: Out<usize>,
) -> tc_status {
    call(|| {
        let tc_crowd(crowd) = crowd.get()?;
        // SAFETY: it is the caller's count of them.
        let agents = unsafe { agents.slice(capacity) }?;
        write_all(crowd.agents().map(tc_agent::from), crowd.usage().used, agents, count)
    })
}

/// Writes what happened in the last step. Room for three events for each agent is enough.
#[unsafe(no_mangle)]
pub extern "C" fn tc_crowd_get_events(
    crowd: Ref<tc_crowd>,
    events: Out<tc_event>,
    capacity: usize,
    count: Out<usize>,
) -> tc_status {
    call(|| {
        let tc_crowd(crowd) = crowd.get()?;
        // SAFETY: it is the caller's count of them.
        let events = unsafe { events.slice(capacity) }?;
        write_all(crowd.events().map(tc_event::from), crowd.events().count(), events, count)
    })
}

/// Writes all `len` of some items and their number, or nothing.
fn write_all<T>(
    items: impl Iterator<Item = T>,
    len: usize,
    out: &mut [T],
    count: Out<usize>,
) -> Result {
    let count = count.slot()?;
    if len > out.len() {
        return Err(Failure::TooFew { had: out.len(), needed: len });
    }
    out.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    count.set(len)
}

impl tc_crowd_def {
    fn crowd_size(&self, navmesh: &CoreNavMesh) -> Result<CrowdSize> {
        // A live navmesh gains polygons.
        let scratch_bytes = match self.scratch_bytes {
            0 => {
                navmesh.search_scratch_bytes().saturating_mul(2).max(PathQuery::scratch_bytes(4096))
            }
            bytes => bytes,
        };
        let size =
            CrowdSize::new(self.max_agents, scratch_bytes).with_route_polygons(self.route_polygons);
        require(size.storage_bytes() > 0, "a crowd", "under 4 GiB").map(|()| size)
    }
}

impl tc_agent_def {
    fn settings(&self) -> Result<CrowdAgentSettings> {
        let has_filter = u32::from(self.filter) < TC_MAX_CROWD_FILTERS;
        require(has_filter, "an agent's filter", "below TC_MAX_CROWD_FILTERS")?;
        let mut settings = CrowdAgentSettings::new(self.radius, self.speed, self.acceleration);
        settings.link_speed = self.link_speed;
        settings.filter = self.filter;
        settings.priority = self.priority;
        Ok(settings)
    }
}

impl From<(CrowdHandle, CrowdAgent)> for tc_agent {
    fn from((handle, agent): (CrowdHandle, CrowdAgent)) -> Self {
        let (status, reason, link) = match agent.status {
            CrowdStatus::Arrived => (TC_AGENT_ARRIVED, None, 0),
            CrowdStatus::OnLink(link) => (TC_AGENT_ON_LINK, None, link),
            CrowdStatus::Blocked(reason) => (TC_AGENT_BLOCKED, Some(reason), 0),
            CrowdStatus::WaitingForRoute => (TC_AGENT_WAITING, None, 0),
            _ => (TC_AGENT_MOVING, None, 0),
        };
        Self {
            id: handle.into(),
            position: agent.position.into(),
            velocity: agent.velocity.into(),
            corner: agent.corner.into(),
            distance_left: agent.distance_left,
            status,
            reason: path_status(reason),
            link,
        }
    }
}

impl From<(CrowdHandle, CrowdEvent)> for tc_event {
    fn from((handle, event): (CrowdHandle, CrowdEvent)) -> Self {
        let (kind, link) = match event {
            CrowdEvent::LinkStarted(link) => (TC_EVENT_LINK_STARTED, link),
            CrowdEvent::LinkEnded(link) => (TC_EVENT_LINK_ENDED, link),
            _ => (TC_EVENT_ARRIVED, 0),
        };
        Self { agent: handle.into(), kind, link }
    }
}
