//! Corridors and followers
//!
//! A corridor holds one agent's route, and keeps it under the agent and its target as they move. A
//! follower does all of that for a body that moves itself, and plans when it must.

use trailcast::{Corridor, FollowerStatus, PathFollower, PathQuery, Waypoint};

use crate::{
    ffi::{Bool, Def, Memory, Mut, Object, Out, Ref, Room, invalid, object_bytes},
    math::tc_vec3,
    nav_filter::{navigator, tc_nav_filter},
    navmesh::tc_navmesh,
    path::{
        TC_WAYPOINT_CORNER, path_status, tc_path_query, tc_path_status, tc_search, tc_waypoint,
        tc_waypoint_kind, waypoint_kind,
    },
    status::{call, tc_status},
    surface::tc_nav_point,
};

/// The polygons between an agent and its target.
pub struct tc_corridor(pub(crate) Corridor<&'static mut [u8]>);

impl Object for tc_corridor {
    const NAME: [u8; 4] = *b"corr";
}

/// Steers a body, such as a mover or a robot, to a target that may move too.
pub struct tc_follower(PathFollower<&'static mut [u8]>);

impl Object for tc_follower {
    const NAME: [u8; 4] = *b"foll";
}

/// The most corners that `tc_corridor_get_corners` gives.
pub const TC_MAX_CORNERS: u32 = 16;

/// What `tc_corridor_get_info` gives.
#[repr(C)]
pub struct tc_corridor_info {
    /// Where the agent is.
    pub position: tc_nav_point,
    /// Where the corridor ends.
    pub target: tc_nav_point,
    /// Whether that is the goal, and if not, why.
    pub status: tc_path_status,
    /// Whether the agent is at its goal.
    pub has_arrived: Bool,
    /// Whether it is time to plan again.
    pub needs_route: Bool,
}

/// How a follower's body or an agent of a crowd is getting on.
pub type tc_agent_status = u32;
/// It is on its way.
pub const TC_AGENT_MOVING: tc_agent_status = 0;
/// It is at its goal, or has none.
pub const TC_AGENT_ARRIVED: tc_agent_status = 1;
/// It is crossing a link.
pub const TC_AGENT_ON_LINK: tc_agent_status = 2;
/// It can't arrive, and goes on once it can.
pub const TC_AGENT_BLOCKED: tc_agent_status = 3;
/// In a crowd, it has no route yet.
pub const TC_AGENT_WAITING: tc_agent_status = 4;
/// A follower's body has left the ground.
pub const TC_AGENT_OFF_MESH: tc_agent_status = 5;

/// Where a body should go in this frame.
#[repr(C)]
pub struct tc_heading {
    /// How it is getting on.
    pub status: tc_agent_status,
    /// If it is blocked, why.
    pub reason: tc_path_status,
    /// If it is on a link, that link's number.
    pub link: u32,
    /// A level unit vector, or zero to stand still.
    pub direction: tc_vec3,
    /// The farthest to go before asking again.
    pub distance: f32,
    /// What it is heading for.
    pub point: tc_vec3,
}

/// The memory of a corridor that holds so many polygons. It takes a longer route in parts.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_bytes(polygons: usize) -> usize {
    object_bytes::<tc_corridor>(Corridor::storage_bytes(polygons))
}

/// Makes a corridor for an agent at `position`, with no route.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_create(
    position: tc_vec3,
    memory: Memory,
    bytes: usize,
    corridor: Out<Mut<tc_corridor>>,
) -> tc_status {
    call(|| {
        // SAFETY: it is the caller's length for the object's memory.
        Room::create(
            unsafe { memory.claim(bytes) }?,
            Corridor::storage_bytes(0),
            corridor,
            |storage| Ok(tc_corridor(Corridor::new(position.checked()?, storage)?)),
        )
    })
}

/// Finds a route and follows it. The agent is put at the query's start. `status` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_plan(
    corridor: Mut<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    query: Def<tc_path_query>,
    scratch: Memory,
    scratch_bytes: usize,
    status: Out<tc_path_status>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        let query = query.get()?.checked()?;
        let status = status.optional()?;
        // SAFETY: it is the caller's length for the scratch, which isn't kept.
        let scratch = unsafe { scratch.claim(scratch_bytes) }?;
        status.set(path_status(Some(corridor.get()?.0.plan_with(&navigator, &query, scratch)?)))
    })
}

/// As `tc_corridor_plan`, with the route of a search that has ended.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_follow(
    corridor: Mut<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    search: Ref<tc_search>,
    status: Out<tc_path_status>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        let route =
            search.get()?.search.route().ok_or(invalid("a search", "one that has ended"))?;
        status.optional()?.set(path_status(Some(corridor.get()?.0.follow(&navigator, &route)?)))
    })
}

/// Where the agent is, and how its route stands.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_get_info(
    corridor: Ref<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    info: Out<tc_corridor_info>,
) -> tc_status {
    call(|| {
        let tc_corridor(corridor) = corridor.get()?;
        let navigator = navigator(&navmesh, &filter)?;
        info.slot()?.set(tc_corridor_info {
            position: corridor.position().into(),
            target: corridor.target().into(),
            status: path_status(corridor.status()),
            has_arrived: corridor.has_arrived(&navigator).into(),
            needs_route: corridor.needs_route(&navigator).into(),
        })
    })
}

/// Writes the next corners to steer for, up to `TC_MAX_CORNERS`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_get_corners(
    corridor: Ref<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    corners: Out<tc_waypoint>,
    capacity: usize,
    count: Out<usize>,
) -> tc_status {
    call(|| {
        let count = count.slot()?;
        // SAFETY: it is the caller's count of them.
        let corners = unsafe { corners.slice(capacity) }?;
        let mut slots = [Waypoint::default(); TC_MAX_CORNERS as usize];
        let slots = &mut slots[..capacity.min(TC_MAX_CORNERS as usize)];
        let found = corridor.get()?.0.corners(&navigator(&navmesh, &filter)?, slots)?.found();
        corners.iter_mut().zip(found).for_each(|(corner, &found)| *corner = found.into());
        count.set(found.len())
    })
}

/// Walks the agent `distance` along its path. `stop`, which may be NULL, is `TC_WAYPOINT_END` or
/// `TC_WAYPOINT_LINK_START` if it stopped at one, and else `TC_WAYPOINT_CORNER`. Where a tile
/// ahead has been replaced, the agent stops with `TC_ERROR_STALE_ID`, and needs a new route.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_advance(
    corridor: Mut<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    distance: f32,
    stop: Out<tc_waypoint_kind>,
) -> tc_status {
    call(|| {
        let stop = stop.optional()?;
        let kind = corridor.get()?.0.advance(&navigator(&navmesh, &filter)?, distance)?;
        stop.set(kind.map_or(TC_WAYPOINT_CORNER, |kind| waypoint_kind(kind).0))
    })
}

/// Slides the agent towards where it has steered itself. `point` is where it ends, and may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_move_to(
    corridor: Mut<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    position: tc_vec3,
    point: Out<tc_nav_point>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        point.optional()?.set(corridor.get()?.0.move_to(&navigator, position.checked()?)?.into())
    })
}

/// The same, for a goal that moves.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_move_target(
    corridor: Mut<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    position: tc_vec3,
    point: Out<tc_nav_point>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        point
            .optional()?
            .set(corridor.get()?.0.move_target(&navigator, position.checked()?)?.into())
    })
}

/// Puts the agent at the far end of the link that it has reached. `point` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_take_link(
    corridor: Mut<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    point: Out<tc_nav_point>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        point.optional()?.set(corridor.get()?.0.take_link(&navigator)?.into())
    })
}

/// Takes out the bends that moving has left in the next few corners.
#[unsafe(no_mangle)]
pub extern "C" fn tc_corridor_shorten(
    corridor: Mut<tc_corridor>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
) -> tc_status {
    call(|| Ok(corridor.get()?.0.shorten(&navigator(&navmesh, &filter)?)?))
}

/// The memory of a follower whose corridor holds so many polygons.
#[unsafe(no_mangle)]
pub extern "C" fn tc_follower_bytes(polygons: usize) -> usize {
    object_bytes::<tc_follower>(Corridor::storage_bytes(polygons))
}

/// Makes a follower. After a teleport or a change of filter, make it again in the same memory.
#[unsafe(no_mangle)]
pub extern "C" fn tc_follower_create(
    memory: Memory,
    bytes: usize,
    follower: Out<Mut<tc_follower>>,
) -> tc_status {
    call(|| {
        // SAFETY: it is the caller's length for the object's memory.
        Room::create(
            unsafe { memory.claim(bytes) }?,
            Corridor::storage_bytes(0),
            follower,
            |storage| Ok(tc_follower(PathFollower::new(storage)?)),
        )
    })
}

/// Says where the body should go now. Call it for each move, with a query from its feet to its
/// target.
#[unsafe(no_mangle)]
pub extern "C" fn tc_follower_steer(
    follower: Mut<tc_follower>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    query: Def<tc_path_query>,
    scratch: Memory,
    scratch_bytes: usize,
    heading: Out<tc_heading>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        let query = query.get()?.checked()?;
        let out = heading.slot()?;
        // SAFETY: it is the caller's length for the scratch, which isn't kept.
        let scratch =
            unsafe { scratch.claim_at_least(scratch_bytes, PathQuery::scratch_bytes(1)) }?;
        let heading = follower.get()?.0.steer(&navigator, &query, scratch)?;
        let (status, reason, link) = match heading.status {
            FollowerStatus::Arrived => (TC_AGENT_ARRIVED, None, 0),
            FollowerStatus::OnLink(link) => (TC_AGENT_ON_LINK, None, link),
            FollowerStatus::Blocked(reason) => (TC_AGENT_BLOCKED, Some(reason), 0),
            FollowerStatus::OffMesh => (TC_AGENT_OFF_MESH, None, 0),
            _ => (TC_AGENT_MOVING, None, 0),
        };
        out.set(tc_heading {
            status,
            reason: path_status(reason),
            link,
            direction: heading.direction.into(),
            distance: heading.distance,
            point: heading.point.into(),
        })
    })
}
