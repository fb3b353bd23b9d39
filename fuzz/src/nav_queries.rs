//! Runs every kind of navmesh query. Each must return without a panic on any navmesh that loads.

use trailcast::{
    AreaFilter, Corridor, FloodQuery, Markers, NavMesh, PathFollower, PathQuery, PolygonRef,
    Storage, Vec3, Waypoint,
};

use crate::dirty_buffer;

/// Runs the queries between two points, with `nodes` search nodes. It stops at the first error,
/// which corrupt tiles may well give.
pub fn run_nav_queries(
    navmesh: &NavMesh<Vec<u8>, impl Storage>,
    filter: &AreaFilter,
    [from, to]: [Vec3; 2],
    nodes: usize,
) -> trailcast::Result<()> {
    let navigator = navmesh.navigator_with(filter);
    let radius = from.distance(to);
    let mut scratch = dirty_buffer(PathQuery::scratch_bytes(nodes));
    let mut polygons = [PolygonRef::NONE; 32];
    let query = PathQuery::new(from, to).or_nearest();
    let nodes_used =
        navigator.find_path(&query, &mut scratch, &mut [Vec3::ZERO; 32]).map(|path| path.nodes)?;
    assert!(nodes_used <= nodes);
    let Some(start) = navmesh.nearest(from, [navmesh.grid().agent_height(); 3])? else {
        return Ok(());
    };

    navigator.raycast_through(&start, to, &mut polygons)?;
    navigator.move_through(&start, to, &mut polygons)?;
    navigator.segments(start.polygon, drop)?;
    navigator.nearest_wall(&start, radius, &mut scratch)?;
    navigator.neighborhood(&start, radius, &mut scratch, &mut polygons)?;
    navigator.polygons_in_circle(from, radius, radius, &mut polygons)?;
    navigator.random_point_near(&start, radius, nodes as u64, &mut scratch)?;
    if let Some(goal) = navigator.random_point(nodes as u64) {
        navigator.flood(&FloodQuery::new(&start), &mut scratch)?.route_to(&goal, &mut polygons)?;
    }

    let route = navigator.find_route(&query, &mut scratch)?;
    navigator.route_cost(&route)?;
    let mut waypoints = [Waypoint::default(); 8];
    navigator.waypoints(&route, Markers::default(), &mut waypoints)?;
    let mut corridor = Corridor::new(Vec3::ZERO, dirty_buffer(Corridor::storage_bytes(16)))?;
    corridor.follow(&navigator, &route)?;
    for _ in 0..4 {
        let next =
            corridor.corners(&navigator, &mut waypoints)?.found().first().map(|it| it.position);
        corridor.move_to(&navigator, next.unwrap_or(to))?;
        corridor.take_link(&navigator)?;
        corridor.shorten(&navigator)?;
    }
    corridor.distance_left(&navigator)?;
    corridor.move_target(&navigator, from)?;
    corridor.recover(&navigator)?;

    // The body is now and then thrown off its way, and the target comes to meet it.
    let mut follower = PathFollower::new(corridor.into_storage())?;
    let mut body = from;
    for frame in 0..20_u8 {
        let target = to.lerp(from, f32::from(frame) / 64.0);
        let heading = follower.steer(&navigator, &PathQuery::new(body, target), &mut scratch)?;
        assert!(heading.direction.length() < 1.001 && heading.distance >= 0.0);
        assert!(follower.plans() <= u32::from(frame) + 1);
        body = if frame % 8 == 7 { body.lerp(to, 0.5) } else { body + heading.step(radius / 8.0) };
    }
    Ok(())
}
