//! Routes are planned within a budget, in turn, and by one flood for one goal.

use trailcast::{BakeSettings, CrowdSize, CrowdStatus, PathQuery, Vec3};

use super::{CheckedCrowd, at};
use crate::support::{
    crowd_scenarios::{OwnedNavMesh, block},
    find_path, floor, length_2d, navmesh,
};

/// A hall at negative x, and from it a corridor that winds between so many walls.
fn winding(walls: u8) -> (OwnedNavMesh, Vec3) {
    let mut level = floor([-30.0, 0.0], 0.0, [-12.0, 12.0]);
    for wall in 0..walls {
        let x = 6.0 * f32::from(wall);
        let gap = if wall % 2 == 0 { [7.0, 12.0] } else { [-12.0, -7.0] };
        level.extend(floor([x, x + 1.0], 0.0, gap));
        level.extend(floor([x + 1.0, x + 6.0], 0.0, [-12.0, 12.0]));
    }
    let mut settings = BakeSettings::default();
    settings.tile_cells = 16;
    (navmesh(&level, &settings), at(6.0 * f32::from(walls) - 2.5, 0.0))
}

/// Plans, with no time passing. Returns the work, once it has checked each step's and each route's.
fn plan(navmesh: &OwnedNavMesh, goal_of: impl Fn(Vec3) -> Vec3, budget: u32) -> u32 {
    let mut run = CheckedCrowd::new(navmesh, 100);
    let starts = block(-4.0, [10, 10], 2.0);
    starts.clone().for_each(|start| _ = run.send(start, goal_of(start)));
    let mut work = 0;
    loop {
        let progress = run.crowd.step(navmesh, 0.0, budget).unwrap();
        assert!(progress.work <= budget);
        work += progress.work;
        let is_any_waiting =
            run.states().iter().any(|it| it.status == CrowdStatus::WaitingForRoute);
        assert!(progress.is_planning || !is_any_waiting);
        if !progress.is_planning {
            break;
        }
    }
    for (agent, start) in run.states().iter().zip(starts) {
        let shortest = length_2d(&find_path(navmesh, start, goal_of(start)).points);
        assert!((0.99..1.05).contains(&(f64::from(agent.distance_left) / shortest)), "{agent:?}");
    }
    work
}

#[test]
fn agents_with_one_goal_share_a_flood_and_every_step_keeps_to_its_budget() {
    let (navmesh, end) = winding(4);
    for budget in [1, 50, 900] {
        let shared = plan(&navmesh, |_| end, budget);
        let apart = plan(&navmesh, |start| end + start * 0.01, budget);
        assert!(2 * shared < apart, "{shared} against {apart}");
    }
}

#[test]
fn a_route_that_is_longer_than_an_agents_slots_or_the_search_is_followed_in_parts() {
    let (navmesh, end) = winding(16);
    let whole = navmesh.search_scratch_bytes();
    for (agents, search_bytes) in [(1, whole), (12, whole), (1, PathQuery::scratch_bytes(60))] {
        let size = CrowdSize::new(agents, search_bytes).with_route_polygons(32);
        let mut run = CheckedCrowd::with_size(&navmesh, &size);
        block(-4.0, [4, 3], 2.0).take(agents).for_each(|start| _ = run.send(start, end));
        run.run(&navmesh, 110.0);
        for agent in run.states() {
            assert_eq!(agent.status, CrowdStatus::Arrived, "{agent:?}");
            assert!(agent.position.distance(end) < 4.5, "{agent:?}");
        }
    }
}

#[test]
fn agents_get_their_routes_from_a_flood_that_takes_many_frames_while_its_goal_moves() {
    let (navmesh, end) = winding(4);
    let mut run = CheckedCrowd::new(&navmesh, 20);
    let agents: Vec<_> = block(-4.0, [4, 5], 2.0).map(|start| run.send(start, end)).collect();
    for frame in 0..150_u8 {
        let goal = end + at(0.0, 0.03 * f32::from(frame));
        agents.iter().for_each(|&agent| run.crowd.send_to(agent, goal).unwrap());
        run.crowd.step(&navmesh, 1.0 / 30.0, 30).unwrap();
    }
    assert!(run.states().iter().all(|it| it.status == CrowdStatus::Moving));
}

#[test]
fn a_new_goal_ends_the_search_for_the_last() {
    let (navmesh, end) = winding(4);
    let mut run = CheckedCrowd::new(&navmesh, 1);
    let agent = run.send(at(-10.0, 0.0), end);
    assert!(run.crowd.step(&navmesh, 0.0, 20).unwrap().is_planning);
    run.crowd.send_to(agent, at(-20.0, 0.0)).unwrap();
    run.crowd.step(&navmesh, 0.0, u32::MAX).unwrap();
    assert!(run.agent(agent).corner.distance(at(-20.0, 0.0)) < 0.01);
}
