//! Corridors whose goals move, or can't be reached.

use std::cell::Cell;

use trailcast::{
    Corridor, Ground, Link, NavFilter, PathQuery, PathStatus, Search, TileCoord, Vec3, WaypointKind,
};
use trailcast_std::LoadedNavMesh;

use super::{
    DOOR, balcony, corridor_between, editable_navmesh, long_floor, room_navmesh, walker_settings,
};
use crate::support::{flat_level::FlatLevel, *};

/// Walks prey along its path, and asserts that a hunter's target stays on it.
fn assert_target_keeps_up(navmesh: &LoadedNavMesh, [from, to]: [Vec3; 2], stride: f32) {
    let navigator = navmesh.navigator();
    let mut prey = corridor_between(navmesh, from, to);
    let mut hunter = corridor_between(navmesh, from, from);
    for _ in 0..2000 {
        let stop = prey.advance(&navigator, stride).unwrap();
        let target = hunter.move_target(&navigator, prey.position()).unwrap().position;
        let lag = target.distance(prey.position().position);
        assert!(lag < 1e-3 && !hunter.needs_route(&navigator), "{lag} at {target:?} by {stride}");
        if stop.is_some() {
            return;
        }
    }
    panic!("the prey never arrived");
}

#[test]
fn a_target_stays_on_prey_that_rounds_a_box() {
    for degrees in (0..180_u8).step_by(5) {
        let (sine, cosine) = f32::from(degrees).to_radians().sin_cos();
        let obstacle = transformed(closed_box([-0.5, 0.5], [0.0, 1.5], [-0.2, 0.2]), |at| {
            Vec3::new(4.6 + at.x * cosine - at.z * sine, at.y, 7.0 + at.x * sine + at.z * cosine)
        });
        let level = [floor([0.0, 12.0], 0.0, [0.0, 12.0]), obstacle].concat();
        let navmesh = navmesh(&level, &walker_settings());
        for stride in [0.03, 0.1, 0.37, 1.0] {
            let ends = [[1.0, 0.0, 7.0], [11.0, 0.0, 7.0]].map(Vec3::from);
            assert_target_keeps_up(&navmesh, ends, stride);
        }
    }
}

#[test]
fn a_target_stays_on_prey_in_random_levels() {
    for mut flat in seeds(9).map(FlatLevel::new) {
        for stride in [0.05, 0.1, 0.3, 0.6].repeat(5) {
            let ends = [(); 2].map(|()| flat.point().position);
            if find_path(&flat.navmesh, ends[0], ends[1]).status == PathStatus::Complete {
                assert_target_keeps_up(&flat.navmesh, ends, stride);
            }
        }
    }
}

#[test]
fn a_target_that_stops_at_a_wall_or_on_another_storey_needs_a_route() {
    let upstairs = navmesh(&balcony(3.0), &walker_settings());
    for (navmesh, goal) in [(room_navmesh(), [12.0, 0.0, 8.0]), (upstairs, [8.0, 3.0, 2.0])] {
        let navigator = navmesh.navigator();
        let mut agent = corridor_between(&navmesh, [2.0, 0.0, 4.0], [8.0, 0.0, 8.0]);
        agent.move_target(&navigator, goal).unwrap();
        agent.advance(&navigator, f32::INFINITY).unwrap();
        assert!(agent.needs_route(&navigator) && !agent.has_arrived(&navigator));
        assert_ne!(agent.route().status, PathStatus::Complete);

        agent.plan(&navigator, goal, &mut search_scratch()).unwrap();
        agent.advance(&navigator, f32::INFINITY).unwrap();
        assert!(agent.has_arrived(&navigator));
        assert_near(agent.position().position.distance(goal.into()), 0.0, 0.2);
    }
}

#[test]
fn a_target_in_a_walls_margin_or_in_the_air_needs_no_route() {
    let navmesh = room_navmesh();
    let navigator = navmesh.navigator();
    let mut agent = corridor_between(&navmesh, [2.0, 0.0, 4.0], [8.0, 0.0, 8.0]);
    for goal in [[9.8, 0.0, 8.0], [8.0, 1.2, 8.0], [7.0, 4.0, 8.0]] {
        agent.move_target(&navigator, goal).unwrap();
        assert!(!agent.needs_route(&navigator), "{goal:?}");
    }
}

#[test]
fn an_agent_arrives_at_a_target_that_was_unreachable_and_has_come_near() {
    let mut shut = room_navmesh();
    shut.set_flags(DOOR, 0).unwrap();
    for navmesh in [shut, divided_floor(10.0)] {
        let navigator = navmesh.navigator();
        let mut agent =
            Corridor::new([2.0, 0.0, 4.0], vec![0; Corridor::storage_bytes(64)]).unwrap();
        let status = agent.plan(&navigator, [18.0, 0.0, 4.0], &mut search_scratch()).unwrap();
        assert_eq!([status, agent.route().status], [PathStatus::Unreachable; 2]);
        agent.move_target(&navigator, [18.0, 0.0, 4.0]).unwrap();
        assert!(!agent.needs_route(&navigator), "that goal has just been tried");

        agent.move_target(&navigator, [6.0, 0.0, 5.0]).unwrap();
        agent.advance(&navigator, f32::INFINITY).unwrap();
        assert!(agent.has_arrived(&navigator) && agent.route().status == PathStatus::Complete);
        assert_near(agent.position().position.distance([6.0, 0.0, 5.0].into()), 0.0, 1e-3);
    }
}

/// A floor of 40 by 10, which a wall cuts in two at `x`.
fn divided_floor(x: f32) -> LoadedNavMesh {
    let wall = closed_box([x - 0.1, x + 0.1], [0.0, 3.0], [0.0, 10.0]);
    editable_navmesh(&[floor([0.0, 40.0], 0.0, [0.0, 10.0]), wall].concat())
}

#[test]
fn an_agent_goes_near_or_stays_as_it_is_told_whether_the_islands_are_fresh_or_stale() {
    let mut navmesh = divided_floor(20.0);
    let query = PathQuery::new([2.0, 0.0, 5.0], [38.0, 0.0, 5.0]);
    for is_fresh in [true, false] {
        assert_eq!(navmesh.has_islands(), is_fresh);
        let untold = if is_fresh { 2.0 } else { 19.4 };
        let navigator = navmesh.navigator();
        for (query, x) in [(query, untold), (query.or_nothing(), 2.0), (query.or_nearest(), 19.4)] {
            let mut agent =
                Corridor::new(Vec3::ZERO, vec![0; Corridor::storage_bytes(64)]).unwrap();
            let status = agent.plan_with(&navigator, &query, &mut search_scratch());
            agent.advance(&navigator, f32::INFINITY).unwrap();
            assert!(status == Ok(PathStatus::Unreachable) && !agent.needs_route(&navigator));
            assert_near(agent.position().position.x, x, 0.21);
        }
        navmesh.load_tile(TileCoord::new(0, 0)).unwrap();
    }
}

#[test]
fn only_an_agent_that_is_told_to_stay_does_not_walk_up_to_a_shut_door() {
    let mut navmesh = room_navmesh();
    navmesh.set_flags(DOOR, 0).unwrap();
    let query = PathQuery::new([2.0, 0.0, 4.0], [18.0, 0.0, 4.0]);
    for _fresh_and_then_stale in 0..2 {
        let navigator = navmesh.navigator();
        for (query, x) in [(query, 9.4), (query.or_nothing(), 2.0)] {
            let mut agent =
                Corridor::new(Vec3::ZERO, vec![0; Corridor::storage_bytes(64)]).unwrap();
            agent.plan_with(&navigator, &query, &mut search_scratch()).unwrap();
            agent.advance(&navigator, f32::INFINITY).unwrap();
            assert_near(agent.position().position.x, x, 0.21);
        }
        let mut search = Search::new(&query.or_nothing(), search_scratch());
        let route = search.step(&navigator, u32::MAX).unwrap().unwrap();
        assert!(route.status == PathStatus::Unreachable && route.polygons.is_empty());
        navmesh.load_tile(TileCoord::new(0, 0)).unwrap();
    }
}

#[test]
fn a_search_towards_another_island_says_when_it_is_cut_short_and_the_agent_goes_on() {
    let floors =
        [floor([0.0, 100.0], 0.0, [0.0, 100.0]), floor([105.0, 115.0], 0.0, [90.0, 100.0])];
    let navmesh = navmesh(&floors.concat(), &walker_settings());
    let navigator = navmesh.navigator();
    for nodes in [8, 13, 50] {
        let mut scratch = vec![0; PathQuery::scratch_bytes(nodes)];
        let mut agent =
            Corridor::new([2.0, 0.0, 2.0], vec![0; Corridor::storage_bytes(64)]).unwrap();
        let mut statuses = Vec::new();
        while agent.needs_route(&navigator) {
            let query = PathQuery::new(agent.position(), [110.0, 0.0, 95.0]).or_nearest();
            statuses.push(agent.plan_with(&navigator, &query, &mut scratch).unwrap());
            agent.advance(&navigator, f32::INFINITY).unwrap();
            assert!(statuses[0] == PathStatus::OutOfNodes && statuses.len() < 40, "{statuses:?}");
        }
        assert_near(agent.position().position.distance([99.5, 0.0, 95.0].into()), 0.0, 0.21);
    }
}

#[test]
fn the_distance_left_counts_links_and_what_the_corridor_has_no_room_for() {
    let mut navmesh = long_floor();
    (0..2).for_each(|z| _ = navmesh.remove_tile(TileCoord::new(9, z)));
    navmesh.add_link(&Link::one_way(4, [50.0, 0.0, 3.0], [70.0, 0.0, 3.0], 0.1)).unwrap();
    let navigator = navmesh.navigator();
    for polygons in [3, 200] {
        let storage = vec![0; Corridor::storage_bytes(polygons)];
        let mut agent = Corridor::new([1.0, 0.0, 3.0], storage).unwrap();
        for _ in 0..100 {
            if agent.needs_route(&navigator) {
                agent.plan(&navigator, [100.0, 0.0, 3.0], &mut search_scratch()).unwrap();
            }
            let expected = 100.0 - f64::from(agent.position().position.x);
            assert_near(agent.distance_left(&navigator).unwrap(), expected, 1e-2);
            if let Some(WaypointKind::LinkStart(_)) = agent.advance(&navigator, 1.3).unwrap() {
                agent.take_link(&navigator).unwrap();
            }
        }
        assert!(agent.has_arrived(&navigator));
    }
}

#[test]
fn asking_whether_a_route_is_needed_looks_at_no_polygon_while_the_navmesh_is_unchanged() {
    struct Counting<'a>(&'a Cell<u32>);
    impl NavFilter for Counting<'_> {
        fn passes(&self, ground: &Ground<'_>) -> bool {
            self.0.set(self.0.get() + 1);
            ground.flags() != 0
        }
    }
    let looks = |agent: &Corridor<Vec<u8>>, navmesh: &LoadedNavMesh| {
        let count = Cell::new(0);
        assert!(!agent.needs_route(&navmesh.navigator_with(Counting(&count))));
        count.get()
    };
    let mut navmesh = long_floor();
    let mut agent = corridor_between(&navmesh, [1.0, 0.0, 3.0], [100.0, 0.0, 3.0]);
    assert_eq!(looks(&agent, &navmesh), 0);
    navmesh.set_flags(DOOR, 0).unwrap();
    assert!(looks(&agent, &navmesh) > 0);
    agent.advance(&navmesh.navigator(), 0.1).unwrap();
    assert_eq!(looks(&agent, &navmesh), 0);
}

#[test]
fn a_target_too_high_or_too_low_to_snap_is_followed_but_not_reached() {
    let level = [floor([0.0, 20.0], 0.0, [0.0, 20.0]), floor([9.5, 10.5], 3.5, [9.5, 10.5])];
    let navmesh = navmesh(&level.concat(), &walker_settings());
    let navigator = navmesh.navigator();
    for y in [2.0, 3.5, 100.0, -0.8, -50.0] {
        let goal = [10.0, y, 10.0];
        let mut planner = corridor_between(&navmesh, [3.0, 0.0, 3.0], [4.0, 0.0, 4.0]);
        let mut hunter = planner.clone();
        let status = planner.plan(&navigator, goal, &mut search_scratch());
        assert_eq!(status, Ok(PathStatus::EndOffMesh));
        for agent in [&mut planner, &mut hunter] {
            agent.move_target(&navigator, goal).unwrap();
            agent.advance(&navigator, f32::INFINITY).unwrap();
            assert_eq!(agent.status(), Some(PathStatus::EndOffMesh), "{y}");
            assert!(!agent.has_arrived(&navigator) && !agent.needs_route(&navigator));
        }
        assert_near(hunter.position().position.distance([10.0, 0.0, 10.0].into()), 0.0, 0.1);
        hunter.move_target(&navigator, [10.0, 0.0, 10.0]).unwrap();
        assert!(hunter.has_arrived(&navigator));
    }
}

#[test]
fn an_agent_that_follows_its_own_searches_does_not_keep_asking_for_unreachable_prey() {
    let mut navmesh = room_navmesh();
    navmesh.set_flags(DOOR, 0).unwrap();
    let navigator = navmesh.navigator();
    let mut hunter = corridor_between(&navmesh, [2.0, 0.0, 4.0], [3.0, 0.0, 4.0]);
    let mut scratch = search_scratch();
    for prey in [[18.0, 0.0, 4.0], [14.0, 0.0, 8.0]] {
        let mut searches = 0;
        for _ in 0..50 {
            hunter.move_target(&navigator, prey).unwrap();
            if hunter.needs_route(&navigator) {
                let query = PathQuery::new(hunter.position(), prey);
                let route = navigator.find_route(&query, &mut scratch).unwrap();
                hunter.follow(&navigator, &route).unwrap();
                searches += 1;
            }
            hunter.advance(&navigator, 0.1).unwrap();
        }
        assert_eq!((searches, hunter.status()), (1, Some(PathStatus::Unreachable)));
    }
}
