//! Agents react to doors, obstacles and tiles that come and go.

use trailcast::{
    Aabb, BakeSettings, CrowdStatus, DEFAULT_FLAGS, Focus, Obstacle, PathStatus, Vec3, Volume,
    WithVolumes,
};
use trailcast_std::navmesh::load_all;

use super::{CheckedCrowd, FRAME, PERSON, at};
use crate::support::{
    bake_within, bounds,
    crowd_scenarios::{block, rectangles, rooms},
    streaming::{StreamedNavMesh, cylinder_obstacle},
};

#[test]
fn agents_turn_to_another_door_wait_at_a_shut_one_and_go_on_when_it_opens() {
    let level = [rooms(1.2, 1.8), rectangles(&[[[-1.2, 1.2], [10.0, 13.6]]])].concat();
    let door = |tag, z: f32| {
        Volume::cuboid(Aabb::new([-0.3, -1.0, z - 3.0], [0.3, 2.0, z + 3.0])).with_tag(tag)
    };
    let doors = [door(1, 0.0), door(2, 11.8)];
    let source = WithVolumes::new(&level[..], &doors);
    let mut navmesh =
        load_all(bake_within(&source, &bounds(&level), &BakeSettings::default())).unwrap();
    let mut run = CheckedCrowd::new(&navmesh, 6);
    let goal = |start: Vec3| start + at(34.0, 0.0);
    let trips: Vec<_> = block(-20.0, [2, 3], 2.0).map(|it| (run.send(it, goal(it)), it)).collect();
    run.run(&navmesh, 1.0);

    navmesh.set_flags(1, 0).unwrap();
    run.run(&navmesh, 1.0);
    assert!(run.states().iter().all(|it| it.corner.z > 10.0 && it.status == CrowdStatus::Moving));

    navmesh.set_flags(2, 0).unwrap();
    run.run(&navmesh, 20.0);
    for agent in run.states() {
        assert_eq!(agent.status, CrowdStatus::Blocked(PathStatus::Unreachable));
        assert!((-5.0..0.0).contains(&agent.position.x), "{agent:?}");
    }

    navmesh.set_flags(1, DEFAULT_FLAGS).unwrap();
    run.run(&navmesh, 15.0);
    trips.into_iter().for_each(|(agent, start)| run.assert_arrived(agent, goal(start)));
}

#[test]
fn agents_go_round_a_building_that_lands_ahead_and_leave_one_that_lands_on_them() {
    let level = rectangles(&[[[-24.0, 24.0], [-14.0, 14.0]]]);
    let focus = Focus::over(bounds(&level));
    let mut world = StreamedNavMesh::new(&BakeSettings::default(), 64, 2, focus);
    world.settle(&level[..]);
    let mut run = CheckedCrowd::new(&world.navmesh, 20);
    let goal = |start: Vec3| start + at(30.0, 0.0);
    let trips: Vec<_> = block(-12.0, [4, 5], 2.0).map(|it| (run.send(it, goal(it)), it)).collect();
    run.run(&world.navmesh, 1.0);

    let building = Aabb::new([0.0, 0.0, -5.0], [6.0, 3.0, 5.0]);
    let on_one = run.states()[2].position;
    world.streamer.add_obstacle(Obstacle::cuboid(building)).unwrap();
    world.streamer.add_obstacle(cylinder_obstacle(on_one.x, on_one.z, 0.5)).unwrap();
    world.settle(&level[..]);
    for _ in 0..750 {
        run.run(&world.navmesh, FRAME);
        for agent in run.states() {
            let Vec3 { x, z, .. } = agent.position;
            assert!((x - x.clamp(0.0, 6.0)).hypot(z - z.clamp(-5.0, 5.0)) >= 0.59, "{agent:?}");
            assert!(agent.position.distance(on_one) >= 1.09, "{agent:?}");
        }
    }
    trips.into_iter().for_each(|(agent, start)| run.assert_arrived(agent, goal(start)));
}

#[test]
fn agents_cross_a_world_that_is_streamed_in_round_them() {
    let level = rectangles(&[[[-10.0, 150.0], [-6.0, 6.0]]]);
    let mut world =
        StreamedNavMesh::new(&BakeSettings::default(), 96, 0, Focus::new(Vec3::ZERO, 20.0));
    let mut run = CheckedCrowd::new(&world.navmesh, 7);
    let goal = |start: Vec3| start + at(140.0, 0.0);
    let trips: Vec<_> = block(0.0, [2, 3], 2.0).map(|it| (run.send(it, goal(it)), it)).collect();
    let left_behind = run.send(at(-7.0, 0.0), at(-7.0, 3.0));
    run.run(&world.navmesh, FRAME);
    let unloaded = CrowdStatus::Blocked(PathStatus::TileNotLoaded);
    assert!(run.states().iter().all(|it| it.status == unloaded));

    for _ in 0..30 * 60 {
        world.foci =
            [run.states()[1].position, at(140.0, 0.0)].map(|it| Focus::new(it, 20.0)).into();
        world.step(&level[..], 100_000);
        run.run(&world.navmesh, FRAME);
    }
    trips.into_iter().for_each(|(agent, start)| run.assert_arrived(agent, goal(start)));
    assert_eq!(run.agent(left_behind).status, unloaded);

    world.foci = vec![Focus::new(Vec3::ZERO, 20.0)];
    world.settle(&level[..]);
    run.run(&world.navmesh, 1.0);
    run.assert_arrived(left_behind, at(-7.0, 3.0));
}

#[test]
fn an_idle_agent_that_a_building_lands_on_stays_beside_it() {
    let level = rectangles(&[[[-12.0, 12.0]; 2]]);
    let mut world =
        StreamedNavMesh::new(&BakeSettings::default(), 16, 1, Focus::over(bounds(&level)));
    world.settle(&level[..]);
    let mut run = CheckedCrowd::new(&world.navmesh, 1);
    let agent = run.crowd.add(at(1.0, 0.0), &PERSON).unwrap();
    run.run(&world.navmesh, 1.0);
    world.streamer.add_obstacle(cylinder_obstacle(0.0, 0.0, 2.5)).unwrap();
    world.settle(&level[..]);
    run.run(&world.navmesh, 2.0);
    run.assert_arrived(agent, at(3.2, 0.0));
}
