//! Paths
//!
//! A search that doesn't reach its goal still returns `TC_OK`. Its `tc_path_status` says why not.

use bytemuck::{cast, cast_slice_mut};
use trailcast::{Markers, PathQuery, PathStatus, Route, Search, Vec3, Waypoint, WaypointKind};

use crate::{
    ffi::{
        Def, Definition, In, Memory, Mut, Object, Out, Ref, Result, Room, object_bytes, require,
    },
    math::{tc_area, tc_vec3},
    nav_filter::{FilteredNavigator, navigator, tc_nav_filter, tc_polygon_id},
    navmesh::tc_navmesh,
    status::{call, tc_status},
};

/// A search for a path, in steps of bounded work.
pub struct tc_search {
    pub(crate) search: Search<&'static mut [u8]>,
}

impl Object for tc_search {
    const NAME: [u8; 4] = *b"srch";
}

/// How a search ended.
pub type tc_path_status = u32;
/// No search has ended yet.
pub const TC_PATH_NONE: tc_path_status = 0;
/// The path reaches its end.
pub const TC_PATH_COMPLETE: tc_path_status = 1;
/// No path does.
pub const TC_PATH_UNREACHABLE: tc_path_status = 2;
/// There is no ground near the start.
pub const TC_PATH_START_OFF_MESH: tc_path_status = 3;
/// There is none near the end.
pub const TC_PATH_END_OFF_MESH: tc_path_status = 4;
/// A tile that it needs isn't loaded.
pub const TC_PATH_TILE_NOT_LOADED: tc_path_status = 5;
/// The scratch ran out.
pub const TC_PATH_OUT_OF_NODES: tc_path_status = 6;
/// Only its first part fitted.
pub const TC_PATH_OUTPUT_FULL: tc_path_status = 7;
/// A corridor's route has been broken.
pub const TC_PATH_STOPPED: tc_path_status = 8;

/// Options of a search, to combine with `|`.
pub type tc_path_flags = u32;
/// Gets as near as it can to any goal.
pub const TC_PATH_OR_NEAREST: tc_path_flags = 1;
/// Gives no points unless it arrives.
pub const TC_PATH_OR_NOTHING: tc_path_flags = 2;
/// Shorter in clutter, for more nodes.
pub const TC_PATH_THOROUGH: tc_path_flags = 4;

/// The ends of a path to find.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_path_query {
    /// Set by the default.
    pub size: u32,
    /// It is snapped to the ground.
    pub from: tc_vec3,
    /// Likewise.
    pub to: tc_vec3,
    /// None by default.
    pub flags: tc_path_flags,
    /// Unless NULL, how far to look for ground.
    pub reach: In<tc_vec3>,
}

impl Definition for tc_path_query {}

/// What a search found.
#[derive(Default)]
#[repr(C)]
pub struct tc_path {
    /// Whether it reaches its end.
    pub status: tc_path_status,
    /// The same, however few points fitted.
    pub route_status: tc_path_status,
    /// How many points were written.
    pub count: usize,
    /// How many the whole path has.
    pub needed: usize,
    /// Of the whole path, by the filter.
    pub cost: f32,
    /// Through the points that were written.
    pub length: f32,
}

/// Why a path has a waypoint.
pub type tc_waypoint_kind = u32;
/// The path starts here.
pub const TC_WAYPOINT_START: tc_waypoint_kind = 0;
/// It turns.
pub const TC_WAYPOINT_CORNER: tc_waypoint_kind = 1;
/// It goes on into another area or tag.
pub const TC_WAYPOINT_CROSSING: tc_waypoint_kind = 2;
/// It takes a link to the next waypoint.
pub const TC_WAYPOINT_LINK_START: tc_waypoint_kind = 3;
/// The link ends.
pub const TC_WAYPOINT_LINK_END: tc_waypoint_kind = 4;
/// The path ends.
pub const TC_WAYPOINT_END: tc_waypoint_kind = 5;

/// A point of a path, and what happens there.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_waypoint {
    /// At the height of the surface.
    pub position: tc_vec3,
    /// Why it is there.
    pub kind: tc_waypoint_kind,
    /// At either end of a link, its number.
    pub link: u32,
    /// Of the ground from here on.
    pub area: tc_area,
    /// That ground's polygon or link.
    pub polygon: tc_polygon_id,
}

/// A path between two points, each snapped as `tc_navmesh_nearest` does it.
#[unsafe(no_mangle)]
pub extern "C" fn tc_path_query_default(from: tc_vec3, to: tc_vec3) -> tc_path_query {
    tc_path_query { size: tc_path_query::SIZE, from, to, flags: 0, reach: In::NULL }
}

/// Finds the cheapest path or one close to it, and writes its start, its corners, the ends of its
/// links and its end. `tc_navmesh_scratch_bytes` sizes the scratch.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_find_path(
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    query: Def<tc_path_query>,
    scratch: Memory,
    scratch_bytes: usize,
    points: Out<tc_vec3>,
    capacity: usize,
    path: Out<tc_path>,
) -> tc_status {
    call(|| {
        let tc_navmesh(navmesh) = navmesh.get()?;
        let query = query.get()?.query()?;
        let out = path.slot()?;
        // SAFETY: each is the caller's length for it, and neither is kept.
        let (scratch, points) = unsafe { (scratch.claim(scratch_bytes)?, points.slice(capacity)?) };
        let path = match filter.optional()? {
            None => navmesh.find_path(&query, scratch, cast_slice_mut(points)),
            Some(filter) => {
                (filter.find_path)(filter, navmesh, &query, scratch, cast_slice_mut(points))
            }
        }?;
        out.set(tc_path {
            status: path_status(Some(path.status)),
            route_status: path_status(Some(path.route_status)),
            count: path.points.len(),
            needed: path.points_needed,
            cost: path.cost,
            length: path.length(),
        })
    })
}

/// As `tc_navmesh_find_path`, but its points say where links start and where areas and tags change.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_find_waypoints(
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    query: Def<tc_path_query>,
    scratch: Memory,
    scratch_bytes: usize,
    waypoints: Out<tc_waypoint>,
    capacity: usize,
    path: Out<tc_path>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        let query = query.get()?.query()?;
        // SAFETY: each is the caller's length for it, and neither is kept.
        let (scratch, waypoints) =
            unsafe { (scratch.claim(scratch_bytes)?, waypoints.slice(capacity)?) };
        path.slot()?.set(path_of(&navigator, &navigator.find_route(&query, scratch)?, waypoints)?)
    })
}

/// The memory of a search with so much scratch, such as `tc_navmesh_scratch_bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_search_bytes(scratch_bytes: usize) -> usize {
    object_bytes::<tc_search>(scratch_bytes.max(PathQuery::scratch_bytes(1)))
}

/// Makes a search that has yet to take a step. The rest of its memory is its scratch. For another
/// query, make it again in the same memory.
#[unsafe(no_mangle)]
pub extern "C" fn tc_search_create(
    query: Def<tc_path_query>,
    memory: Memory,
    bytes: usize,
    search: Out<Mut<tc_search>>,
) -> tc_status {
    call(|| {
        let query = query.get()?.checked()?;
        // SAFETY: it is the caller's length for the object's memory.
        Room::create(
            unsafe { memory.claim(bytes) }?,
            PathQuery::scratch_bytes(1),
            search,
            |scratch| Ok(tc_search { search: Search::new(&query, scratch) }),
        )
    })
}

/// Expands up to `budget` nodes, or one with a budget of 0. The path's status is `TC_PATH_NONE`
/// until the search has ended, and it is then as `tc_navmesh_find_waypoints` gives it. Each step
/// takes the same navmesh and filter.
#[unsafe(no_mangle)]
pub extern "C" fn tc_search_step(
    search: Mut<tc_search>,
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    budget: u32,
    waypoints: Out<tc_waypoint>,
    capacity: usize,
    path: Out<tc_path>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        // SAFETY: it is the caller's count of them.
        let waypoints = unsafe { waypoints.slice(capacity) }?;
        path.slot()?.set(match search.get()?.search.step(&navigator, budget)? {
            Some(route) => path_of(&navigator, &route, waypoints)?,
            None => tc_path::default(),
        })
    })
}

impl tc_path_query {
    #[inline]
    fn query(&self) -> Result<PathQuery> {
        let has = |flag: tc_path_flags| self.flags & flag != 0;
        let is_known = self.flags < 8 && !(has(TC_PATH_OR_NEAREST) && has(TC_PATH_OR_NOTHING));
        require(is_known, "a path's flags", "tc_path_flags, and not both nearest and nothing")?;
        let query = PathQuery::new(self.from, self.to);
        let query = if has(TC_PATH_OR_NEAREST) { query.or_nearest() } else { query };
        let query = if has(TC_PATH_OR_NOTHING) { query.or_nothing() } else { query };
        let query = if has(TC_PATH_THOROUGH) { query.thorough() } else { query };
        Ok(self.reach.optional()?.map_or(query, |reach| query.snap_within(reach)))
    }

    /// As [`Self::query`], for a call that would change something before the core refuses it.
    pub(crate) fn checked(&self) -> Result<PathQuery> {
        self.from.checked()?;
        self.to.checked()?;
        let reach = self.reach.optional()?.unwrap_or_default().checked()?;
        require(reach == reach.abs(), "a reach", "zero or more")?;
        self.query()
    }
}

pub(crate) fn path_status(status: Option<PathStatus>) -> tc_path_status {
    match status {
        None => TC_PATH_NONE,
        Some(PathStatus::Complete) => TC_PATH_COMPLETE,
        Some(PathStatus::Unreachable) => TC_PATH_UNREACHABLE,
        Some(PathStatus::StartOffMesh) => TC_PATH_START_OFF_MESH,
        Some(PathStatus::EndOffMesh) => TC_PATH_END_OFF_MESH,
        Some(PathStatus::TileNotLoaded) => TC_PATH_TILE_NOT_LOADED,
        Some(PathStatus::OutOfNodes) => TC_PATH_OUT_OF_NODES,
        Some(PathStatus::OutputFull) => TC_PATH_OUTPUT_FULL,
        Some(_) => TC_PATH_STOPPED,
    }
}

fn path_of(
    navigator: &FilteredNavigator<'_>,
    route: &Route<'_>,
    out: &mut [tc_waypoint],
) -> Result<tc_path> {
    let [count, needed] = write_waypoints(navigator, route, out)?;
    let legs =
        out[..count].windows(2).map(|leg| [0, 1].map(|end| cast::<_, Vec3>(leg[end].position)));
    let route_status = path_status(Some(route.status));
    Ok(tc_path {
        status: if needed > count { TC_PATH_OUTPUT_FULL } else { route_status },
        route_status,
        count,
        needed,
        cost: route.cost.unwrap_or(0.0),
        length: legs.fold(0.0, |length, [from, to]| length + from.distance(to)),
    })
}

/// Has the core write a route's waypoints into the caller's array, and converts them there. Returns
/// how many fitted, and how many there are.
fn write_waypoints(
    navigator: &FilteredNavigator<'_>,
    route: &Route<'_>,
    out: &mut [tc_waypoint],
) -> Result<[usize; 2]> {
    const _: () = assert!(size_of::<Waypoint>() <= size_of::<tc_waypoint>());
    const _: () = assert!(align_of::<Waypoint>() <= align_of::<tc_waypoint>());

    // Counting first refuses a stale route before the array is written, and spares a long array.
    let needed = navigator.waypoints(route, Markers::Areas, &mut [])?.needed();
    let capacity = out.len().min(needed);
    let array = out.as_mut_ptr();
    let slots = array.cast::<Waypoint>();
    // SAFETY: the array has room for as many `Waypoint`s, and each is written before it is
    // borrowed.
    let written = navigator.waypoints(route, Markers::Areas, unsafe {
        (0..capacity).for_each(|index| slots.add(index).write(Waypoint::default()));
        core::slice::from_raw_parts_mut(slots, capacity)
    })?;
    let counts @ [count, _] = [written.found().len(), written.needed()];
    for index in (0..count).rev() {
        // SAFETY: the slice is done with. Going backwards, a `tc_waypoint` covers no earlier
        // `Waypoint`.
        unsafe { array.add(index).write(slots.add(index).read().into()) };
    }
    Ok(counts)
}

impl From<Waypoint> for tc_waypoint {
    fn from(waypoint: Waypoint) -> Self {
        let (kind, link) = waypoint_kind(waypoint.kind);
        let area = waypoint.area.id().into();
        Self {
            position: waypoint.position.into(),
            kind,
            link,
            area,
            polygon: waypoint.polygon.into(),
        }
    }
}

/// The kind, and its link's number or 0.
pub(crate) fn waypoint_kind(kind: WaypointKind) -> (tc_waypoint_kind, u32) {
    match kind {
        WaypointKind::Start => (TC_WAYPOINT_START, 0),
        WaypointKind::Crossing => (TC_WAYPOINT_CROSSING, 0),
        WaypointKind::LinkStart(link) => (TC_WAYPOINT_LINK_START, link),
        WaypointKind::LinkEnd(link) => (TC_WAYPOINT_LINK_END, link),
        WaypointKind::End => (TC_WAYPOINT_END, 0),
        _ => (TC_WAYPOINT_CORNER, 0),
    }
}
