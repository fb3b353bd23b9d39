//! Corridors that move their own agents by a distance, and ask when a new route is needed.

use trailcast::{
    Aabb, Corridor, DEFAULT_FLAGS, Error, IntoVec3, Link, NavMesh, NavMeshSize, PathQuery,
    PathStatus, Volume, Waypoint, WaypointKind, WithVolumes,
};
use trailcast_std::LoadedNavMesh;

use super::DOOR;
use crate::support::{flat_level::FlatLevel, *};

fn empty_corridor(at: impl IntoVec3, polygons: usize) -> Corridor<Vec<u8>> {
    Corridor::new(at, vec![0xa5; Corridor::storage_bytes(polygons)]).unwrap()
}

/// Runs the manual's agent loop for some frames. Returns how many routes were planned.
fn run_agent(
    agent: &mut Corridor<Vec<u8>>,
    navmesh: &LoadedNavMesh,
    goal: [f32; 3],
    frames: u32,
) -> u32 {
    let navigator = navmesh.navigator();
    let mut scratch = vec![0xa5; navmesh.search_scratch_bytes()];
    let mut plans = 0;
    for _ in 0..frames {
        if agent.needs_route(&navigator) {
            let query = PathQuery::new(agent.position(), goal).or_nearest();
            agent.follow(&navigator, &navigator.find_route(&query, &mut scratch).unwrap()).unwrap();
            plans += 1;
        }
        if let Some(WaypointKind::LinkStart(_)) = agent.advance(&navigator, 0.5).unwrap() {
            agent.take_link(&navigator).unwrap();
        }
    }
    plans
}

/// A hallway along x, with a door at 20, and a gap from 60 to 64.
fn hallway() -> LoadedNavMesh {
    let floors = [[0.0, 60.0], [64.0, 80.0]].map(|x| floor(x, 0.0, [0.0, 4.0])).concat();
    let door =
        [Volume::cuboid(Aabb::centered([20.0, 1.0, 2.0], [0.1, 1.0, 2.0])).with_tag(DOOR).grown()];
    let set =
        bake_within(&WithVolumes::new(&floors[..], &door), &bounds(&floors), &person_settings());
    let size = NavMeshSize::of(&set).with_links(1);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
}

#[test]
fn steps_of_any_length_add_up_to_the_path() {
    for mut flat in seeds(9).map(FlatLevel::new) {
        for step in [0.07, 0.5, 3.0, f32::INFINITY].repeat(8) {
            let [from, to] = [flat.point(), flat.point()];
            let path = find_path(&flat.navmesh, from, to);
            let navigator = flat.navmesh.navigator();
            let mut agent = empty_corridor(from, 200);
            let mut scratch = vec![0; flat.navmesh.search_scratch_bytes()];
            let found = navigator.find_route(&PathQuery::new(from, to).or_nearest(), &mut scratch);
            agent.follow(&navigator, &found.unwrap()).unwrap();

            let mut steps = 1.0;
            while agent.advance(&navigator, step).unwrap().is_none() {
                assert!(
                    flat.distance_to_navmesh(agent.position().position) < 1e-3 && steps < 9999.0
                );
                steps += 1.0;
            }
            // A corridor may find a shortcut that the search missed, but never takes a longer path.
            let most = (path.length / step + 0.02).ceil().max(1.0);
            let least = from.position.distance(agent.position().position) / step - 0.02;
            assert!((least..=most).contains(&steps), "{steps} of {step} for {path:?}");
            assert!(agent.position().position.distance(*path.points.last().unwrap()) < 1e-3);
            assert_eq!(agent.has_arrived(&navigator), path.status == PathStatus::Complete);
        }
    }
}

#[test]
fn an_agent_waits_at_a_shut_door_and_goes_on_when_the_door_opens() {
    let mut navmesh = hallway();
    let mut agent = empty_corridor([2.0, 0.0, 2.0], 64);
    let goal = [40.0, 0.0, 2.0];
    assert_eq!((agent.status(), run_agent(&mut agent, &navmesh, goal, 10)), (None, 1));
    assert_near(agent.position().position.x, 7.0, 1e-3);

    navmesh.set_flags(DOOR, 0).unwrap();
    assert_eq!(run_agent(&mut agent, &navmesh, goal, 100), 1);
    assert_near(agent.position().position.x, 19.4, 0.11);
    assert!(
        agent.status() == Some(PathStatus::Unreachable) && !agent.has_arrived(&navmesh.navigator())
    );

    navmesh.set_flags(DOOR, DEFAULT_FLAGS).unwrap();
    assert_eq!(run_agent(&mut agent, &navmesh, goal, 100), 1);
    assert!(agent.has_arrived(&navmesh.navigator()));
}

#[test]
fn a_small_corridor_takes_a_long_route_in_parts_and_over_a_link() {
    let mut navmesh = hallway();
    let mut agent = empty_corridor([2.0, 0.0, 2.0], 3);
    let goal = [75.0, 0.0, 2.0];
    navmesh.add_link(&Link::one_way(1, [59.0, 0.0, 2.0], [65.0, 0.0, 2.0], 0.5)).unwrap();
    assert!(run_agent(&mut agent, &navmesh, goal, 200) > 3);
    assert!(agent.has_arrived(&navmesh.navigator()));
    assert!(agent.position().position.distance(goal.into()) < 1e-3);
}

#[test]
fn the_smallest_corridor_walks_each_path_in_parts_with_no_detour() {
    let mut parts = 0;
    for mut flat in seeds(9).map(FlatLevel::new) {
        for _ in 0..30 {
            let [from, to] = [flat.point(), flat.point()];
            let path = find_path(&flat.navmesh, from, to);
            let navigator = flat.navmesh.navigator();
            let mut agent = empty_corridor(from, 0);
            let mut length = 0.0;
            let mut scratch = vec![0; flat.navmesh.search_scratch_bytes()];
            while path.status == PathStatus::Complete && !agent.has_arrived(&navigator) {
                assert!(agent.needs_route(&navigator) && length <= 1.05 * path.length, "{path:?}");
                agent.plan(&navigator, to, &mut scratch).unwrap();
                let start = agent.position().position;
                let mut corners = [Waypoint::default(); 8];
                let corners = agent.corners(&navigator, &mut corners).unwrap();
                let end = corners.found().iter().fold(start, |from, corner| {
                    length += from.distance(corner.position);
                    corner.position
                });
                assert_eq!(agent.advance(&navigator, f32::INFINITY), Ok(Some(WaypointKind::End)));
                assert!(end != start || agent.has_arrived(&navigator), "{path:?}");
                parts += 1;
            }
        }
    }
    assert!(parts > 400, "{parts}");
}

#[test]
fn a_search_with_few_nodes_gets_there_in_stages_and_then_rests() {
    let navmesh = hallway();
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; PathQuery::scratch_bytes(4)];
    let mut agent = empty_corridor([2.0, 0.0, 2.0], 64);
    let mut statuses = Vec::new();
    while agent.needs_route(&navigator) && statuses.len() < 99 {
        statuses.push(agent.plan(&navigator, [58.0, 0.0, 2.0], &mut scratch).unwrap());
        agent.advance(&navigator, f32::INFINITY).unwrap();
    }
    assert!(statuses[0] == PathStatus::OutOfNodes && statuses.len() < 20, "{statuses:?}");
    assert!(agent.has_arrived(&navigator));
}

#[test]
fn one_step_goes_straight_through_any_number_of_polygons() {
    let navmesh = navmesh(&floor([0.0, 900.0], 0.0, [0.0, 4.0]), &person_settings());
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut agent = empty_corridor([2.0, 0.0, 2.0], 999);
    agent.plan(&navigator, [898.0, 0.0, 2.0], &mut scratch).unwrap();
    assert!(agent.route().polygons.len() > 100);
    assert_eq!(agent.advance(&navigator, 600.0), Ok(None));
    assert_near(agent.position().position.x, 602.0, 1e-2);
    assert_eq!(agent.advance(&navigator, f32::INFINITY), Ok(Some(WaypointKind::End)));
}

#[test]
fn a_door_that_shuts_stops_an_agent_that_has_not_planned_again() {
    let mut navmesh = hallway();
    let mut agent = empty_corridor([2.0, 0.0, 2.0], 64);
    navmesh.add_link(&Link::one_way(1, [59.0, 0.0, 2.0], [65.0, 0.0, 2.0], 0.5)).unwrap();
    run_agent(&mut agent, &navmesh, [75.0, 0.0, 2.0], 1);
    navmesh.set_flags(DOOR, 0).unwrap();
    assert_eq!(agent.advance(&navmesh.navigator(), 99.0), Ok(None));
    assert_near(agent.position().position.x, 19.4, 0.11);
}

#[test]
fn a_plan_that_fails_and_a_teleport_each_drop_the_old_route() {
    let mut navmesh = hallway();
    let mut agent = empty_corridor([2.0, 0.0, 2.0], 64);
    assert!(matches!(
        agent.move_to(&navmesh.navigator(), [3.0, 0.0, 2.0]),
        Err(Error::Invalid { .. })
    ));
    run_agent(&mut agent, &navmesh, [40.0, 0.0, 2.0], 2);
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let nowhere = [0.0, 50.0, 0.0];
    let here = agent.position();
    let none = navigator.find_route(&PathQuery::new(here, nowhere), &mut scratch).unwrap();
    assert_eq!(agent.follow(&navigator, &none), Ok(PathStatus::EndOffMesh));
    assert_eq!((run_agent(&mut agent, &navmesh, nowhere, 9), agent.position()), (0, here));
    agent.teleport(here);
    assert_eq!(run_agent(&mut agent, &navmesh, nowhere, 9), 1);

    // The agent stands still with no error, even once the tile under it is removed.
    navmesh.remove_tile(navmesh.grid().tile_at(here));
    run_agent(&mut agent, &navmesh, nowhere, 9);
    assert_eq!(agent.position().position, here.position);

    agent.teleport([70.0, 0.0, 2.0]);
    assert_eq!(run_agent(&mut agent, &navmesh, [75.0, 0.0, 2.0], 11), 1);
    assert!(agent.has_arrived(&navmesh.navigator()));
}
