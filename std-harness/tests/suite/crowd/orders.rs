//! Each kind of order, and each of an agent's settings.

use trailcast::{CrowdAgent, CrowdAgentSettings, CrowdEvent, CrowdStatus, PathStatus, Vec3};

use super::{CheckedCrowd, FRAME, PERSON, at, field};
use crate::support::{
    assert_near,
    crowd_scenarios::{Scenario, block, distance_beside, rectangles, rooms},
    quad,
};

#[test]
fn a_lone_agent_keeps_to_its_speed_and_acceleration_and_reports_its_arrival_once() {
    let navmesh = field(20.0);
    for [speed, acceleration] in [[3.5, 8.0], [1.0, 0.5], [12.0, 40.0]] {
        let mut run = CheckedCrowd::new(&navmesh, 1);
        let settings = CrowdAgentSettings::new(0.6, speed, acceleration);
        let agent = run.send_as(&settings, at(-15.0, 0.0), at(15.0, 0.0));
        assert_eq!(run.agent(agent).status, CrowdStatus::WaitingForRoute);
        let mut seconds = 0.0;
        while run.events.is_empty() && seconds < 60.0 {
            let before = run.agent(agent).velocity;
            run.run(&navmesh, FRAME);
            let after = run.agent(agent).velocity;
            assert!(after.length() <= speed);
            assert!(after.distance(before) <= 1.001 * acceleration * FRAME, "{before:?} {after:?}");
            seconds += FRAME;
        }
        // Speeding up and braking each lose half of the time that they take.
        assert_near(seconds, (30.0 / speed + speed / acceleration).into(), 0.9);
        run.run(&navmesh, 3.0);
        run.assert_arrived(agent, at(15.0, 0.0));
        assert_eq!(run.events, [(agent, CrowdEvent::Arrived)]);
    }
}

#[test]
fn an_agent_that_cannot_arrive_goes_near_and_says_why() {
    let islands = rectangles(&[[[-10.0, 0.0], [-5.0, 5.0]], [[4.0, 14.0], [-5.0, 5.0]]]);
    let navmesh = Scenario::new("", islands, [], 0.0).bake();
    let mut run = CheckedCrowd::new(&navmesh, 2);
    let over_the_gap = run.send(at(-8.0, 2.0), at(9.0, 2.0));
    let into_the_void = run.send(at(-8.0, -2.0), at(-8.0, -70.0));
    run.run(&navmesh, 5.0);
    assert_eq!(run.agent(over_the_gap).status, CrowdStatus::Blocked(PathStatus::Unreachable));
    assert!(run.agent(over_the_gap).position.x > -1.5);
    assert_eq!(run.agent(into_the_void).status, CrowdStatus::Blocked(PathStatus::EndOffMesh));
    assert_eq!(run.events, []);
}

#[test]
fn chasers_keep_up_with_a_driven_agent_and_stop_when_it_is_removed() {
    let navmesh = field(30.0);
    let mut run = CheckedCrowd::new(&navmesh, 7);
    let player = run.crowd.add(at(0.0, 0.0), &PERSON).unwrap();
    for start in block(-8.0, [2, 3], 2.0) {
        let chaser = run.crowd.add(start, &PERSON).unwrap();
        run.crowd.chase(chaser, player).unwrap();
    }
    for velocity in [at(2.0, 0.0), at(0.0, 2.0), at(-2.0, 0.0), Vec3::ZERO] {
        run.crowd.drive(player, velocity).unwrap();
        run.run(&navmesh, 8.0);
        let position = run.agent(player).position;
        for agent in run.states() {
            assert!(distance_beside(agent.position, position) < 6.5, "{agent:?} {position:?}");
        }
    }
    assert!(distance_beside(run.agent(player).position, at(0.0, 16.0)) < 1.0);
    assert!(run.states()[1..].iter().all(|it| it.status == CrowdStatus::Arrived));

    run.crowd.remove(player).unwrap();
    run.run(&navmesh, 1.0);
    let before = run.states();
    run.crowd.add(at(20.0, 20.0), &PERSON).unwrap();
    run.run(&navmesh, 2.0);
    assert_eq!(run.states()[1..], before);
}

#[test]
fn an_agent_follows_a_goal_that_moves_in_every_frame_through_a_door() {
    let navmesh = Scenario::new("", rooms(1.2, 1.8), [], 0.0).bake();
    let mut run = CheckedCrowd::new(&navmesh, 1);
    let agent = run.send(at(-14.0, 9.0), at(-10.0, 9.0));
    let way = [at(-10.0, 9.0), at(-3.0, 0.0), at(3.0, 0.0), at(10.0, 9.0)];
    for (leg, frame) in way.windows(2).flat_map(|leg| (1..=120_u8).map(move |it| (leg, it))) {
        let goal = leg[0].lerp(leg[1], f32::from(frame) / 120.0);
        run.crowd.send_to(agent, goal).unwrap();
        run.run(&navmesh, FRAME);
        assert!(distance_beside(run.agent(agent).position, goal) < 5.5);
    }
    run.run(&navmesh, 2.0);
    run.assert_arrived(agent, way[3]);
}

#[test]
fn a_driven_agent_parts_idle_ones_slides_along_a_wall_and_stops_when_told() {
    let navmesh = field(12.0);
    let mut run = CheckedCrowd::new(&navmesh, 10);
    let player = run.crowd.add(at(-9.0, 0.0), &PERSON).unwrap();
    let add = |start| (run.crowd.add(start, &PERSON).unwrap(), start);
    let idle: Vec<_> = block(0.0, [3, 3], 1.3).map(add).collect();
    run.crowd.drive(player, at(100.0, 0.0)).unwrap();
    run.run(&navmesh, 14.0);
    let at_wall = run.agent(player).position;
    assert!((11.0..11.4).contains(&at_wall.x), "{at_wall:?}");
    idle.into_iter().for_each(|(agent, start)| run.assert_arrived(agent, start));

    run.crowd.drive(player, at(2.0, 2.0)).unwrap();
    run.run(&navmesh, 2.0);
    assert!(run.agent(player).velocity.distance(at(0.0, 2.0)) < 0.05);
    run.crowd.stop(player).unwrap();
    run.run(&navmesh, 2.0);
    let stopped = run.agent(player);
    assert_eq!((stopped.velocity, stopped.status), (Vec3::ZERO, CrowdStatus::Arrived));
}

#[test]
fn agents_go_round_those_that_the_game_places() {
    let navmesh = field(20.0);
    let mut run = CheckedCrowd::new(&navmesh, 12);
    let wall: Vec<Vec3> = block(0.0, [1, 5], 1.25).collect();
    for &position in &wall {
        let guard = run.crowd.add(position, &PERSON).unwrap();
        run.crowd.place(guard, position, Vec3::ZERO).unwrap();
    }
    let goal = |start: Vec3| start + at(20.0, 0.0);
    let send = |start| (run.send(start, goal(start)), start);
    let walkers: Vec<_> = block(-8.0, [2, 3], 2.0).map(send).collect();
    run.run(&navmesh, 25.0);
    walkers.into_iter().for_each(|(agent, start)| run.assert_arrived(agent, goal(start)));
    assert!(run.states().iter().zip(wall).all(|(guard, position)| guard.position == position));
}

#[test]
fn an_idle_agent_gets_out_of_the_way_of_a_cart_that_the_game_moves() {
    let navmesh = field(12.0);
    let mut run = CheckedCrowd::new(&navmesh, 2);
    let cart = run.crowd.add(at(-8.0, 0.0), &CrowdAgentSettings::new(1.5, 2.0, 1.0)).unwrap();
    let idle = run.crowd.add(at(0.0, 0.0), &PERSON).unwrap();
    for frame in 0..300_u16 {
        run.crowd
            .place(cart, at(-8.0 + 2.0 * FRAME * f32::from(frame), 0.0), at(2.0, 0.0))
            .unwrap();
        assert!(run.overlaps()[0] < 0.02, "frame {frame}");
        run.run(&navmesh, FRAME);
    }
    run.assert_arrived(idle, at(0.0, 0.0));
}

#[test]
fn the_higher_priority_goes_first_through_a_passage() {
    let navmesh = Scenario::new("", rooms(3.0, 1.2), [], 0.0).bake();
    for first in [0, 1] {
        let mut run = CheckedCrowd::new(&navmesh, 2);
        let agents = [(0, -9.0), (1, 9.0)].map(|(index, x)| {
            let mut settings = PERSON;
            settings.priority = u8::from(index == first);
            run.send_as(&settings, at(x, 0.0), at(-x, 0.0))
        });
        run.run(&navmesh, 15.0);
        let arrivals = [first, 1 - first].map(|index| (agents[index], CrowdEvent::Arrived));
        assert_eq!(run.events, arrivals);
    }
}

#[test]
fn a_cluster_closes_up_as_the_game_removes_those_at_its_goal() {
    let navmesh = field(20.0);
    let mut run = CheckedCrowd::new(&navmesh, 36);
    block(-6.0, [6, 6], 2.0).for_each(|start| _ = run.send(start, at(8.0, 0.0)));
    run.run(&navmesh, 20.0);
    for left in (0..36_u8).rev() {
        let distance = |(_, agent): &(_, CrowdAgent)| agent.position.distance(at(8.0, 0.0));
        // The others would fill a disc of this radius, if they covered 60% of it.
        let radius = 0.6 * (f32::from(left) / 0.6).sqrt();
        assert!(run.crowd.agents().all(|it| distance(&it) < radius + 1.0), "{left}");
        let next = run.crowd.agents().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
        run.crowd.remove(next.0).unwrap();
        run.run(&navmesh, 3.0);
    }
}

#[test]
fn agents_that_cannot_reach_a_goal_keep_nobody_from_it() {
    let islands = rectangles(&[[[-14.0, 0.0], [-8.0, 8.0]], [[4.0, 24.0], [-5.0, 5.0]]]);
    let navmesh = Scenario::new("", islands, [], 0.0).bake();
    let mut run = CheckedCrowd::new(&navmesh, 21);
    block(-3.0, [4, 5], 2.0).for_each(|start| _ = run.send(start, at(9.0, 0.0)));
    run.run(&navmesh, 10.0);
    let agent = run.send(at(20.0, 0.0), at(9.0, 0.0));
    run.run(&navmesh, 6.0);
    run.assert_arrived(agent, at(9.0, 0.0));
}

#[test]
fn a_goal_just_behind_a_wall_is_reported_only_once_it_is_reached() {
    let u_turn =
        [[[-6.0, -0.1], [0.0, 12.0]], [[0.1, 6.0], [0.0, 12.0]], [[-6.0, 6.0], [12.0, 16.0]]];
    let wall = quad([[0.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 3.0, 12.0], [0.0, 0.0, 12.0]]);
    let navmesh = Scenario::new("", [rectangles(&u_turn), wall].concat(), [], 0.0).bake();
    let mut run = CheckedCrowd::new(&navmesh, 1);
    let agent = run.crowd.add(at(-0.65, 3.0), &PERSON).unwrap();
    run.run(&navmesh, 1.0);
    run.crowd.send_to(agent, at(1.2, 3.0)).unwrap();
    run.run(&navmesh, 3.0);
    assert_eq!(run.events, []);
    run.run(&navmesh, 6.0);
    run.assert_arrived(agent, at(1.2, 3.0));
    assert_eq!(run.events, [(agent, CrowdEvent::Arrived)]);
}
