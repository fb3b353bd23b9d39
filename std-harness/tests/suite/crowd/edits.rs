//! Edits between steps, bad input, and what must not change a run.

use crate::support::SLACK;
use trailcast::{
    BakeSettings, Buffer, Crowd, CrowdAgentSettings, CrowdSize, CrowdStatus, Error, PathStatus,
    UpAxis, Vec3,
};

use super::{CheckedCrowd, FRAME, PERSON, at, field};
use crate::support::{
    crowd_scenarios::{OwnedNavMesh, SPEED, Scenario, block, distance_beside, rooms},
    transformed,
};

/// Two blocks that are sent through each other.
fn meeting(navmesh: &OwnedNavMesh, slots: usize, place: impl Fn(Vec3) -> Vec3) -> CheckedCrowd {
    let mut run = CheckedCrowd::new(navmesh, slots);
    for start in block(-5.0, [2, 4], 2.0) {
        run.send(place(start), place(start * -1.0));
        run.send(place(start * -1.0), place(start));
    }
    run
}

#[test]
fn a_full_pool_a_stale_handle_or_a_nan_changes_nothing() {
    let navmesh = field(12.0);
    let mut run = meeting(&navmesh, 17, |it| it);
    let stale = run.crowd.add(at(9.0, 9.0), &PERSON).unwrap();
    run.crowd.remove(stale).unwrap();
    let live = run.crowd.add(at(9.0, 9.0), &PERSON).unwrap();
    run.run(&navmesh, 1.0);
    let mut untouched = run.clone();

    let crowd = &mut run.crowd;
    let full = Error::Full { buffer: Buffer::CrowdAgents, had: 17, needed: 18 };
    assert_eq!(crowd.add(at(0.0, 9.0), &PERSON), Err(full));
    let with_stale = [
        crowd.remove(stale),
        crowd.configure(stale, &PERSON),
        crowd.replan(stale),
        crowd.teleport(stale, Vec3::ZERO),
        crowd.send_to(stale, Vec3::ZERO),
        crowd.chase(stale, live),
        crowd.chase(live, stale),
        crowd.drive(stale, Vec3::ZERO),
        crowd.stop(stale),
        crowd.place(stale, Vec3::ZERO, Vec3::ZERO),
        crowd.finish_link(stale),
        crowd.agent(stale).map(drop),
    ];
    assert_eq!(with_stale, [Err(Error::StaleHandle); 12]);
    for bad in [f32::NAN, f32::INFINITY, -2e9] {
        let point = at(1.0, bad);
        let invalid = [
            crowd.add(point, &PERSON).map(drop),
            crowd.configure(live, &CrowdAgentSettings::new(bad, 1.0, 1.0)),
            crowd.configure(live, &CrowdAgentSettings::new(1.0, bad, 1.0)),
            crowd.configure(live, &CrowdAgentSettings::new(1.0, 1.0, bad)),
            crowd.teleport(live, point),
            crowd.send_to(live, point),
            crowd.drive(live, point),
            crowd.place(live, point, Vec3::ZERO),
            crowd.place(live, Vec3::ZERO, point),
            crowd.step(&navmesh, bad, 100).map(drop),
            crowd.chase(live, live),
            crowd.finish_link(live),
        ];
        assert!(invalid.iter().all(|it| matches!(it, Err(Error::Invalid { .. }))), "{invalid:?}");
    }
    let other = Scenario::new("", rooms(1.0, 2.0), [], 0.0);
    let other = other.bake_with(&BakeSettings::for_agent(0.3, 1.0, 0.2));
    assert!(crowd.step(&other, FRAME, 100).is_err());

    run.run(&navmesh, 3.0);
    untouched.run(&navmesh, 3.0);
    assert_eq!(run.states(), untouched.states());
}

#[test]
fn storage_is_exactly_as_large_as_its_size_says() {
    let navmesh = field(4.0);
    let size = CrowdSize::new(10, 2400);
    let needed = size.storage_bytes() - SLACK;
    let short = Crowd::new(navmesh.grid(), &size, vec![0; needed - 4]).map(drop);
    assert_eq!(short, Err(Error::Full { buffer: Buffer::CrowdStorage, had: needed - 4, needed }));
    assert_eq!(CrowdSize::new(usize::MAX, 0).storage_bytes(), 0);

    // The manual gives this figure.
    let each = CrowdSize::new(1024, 0).storage_bytes() / 1024;
    assert!((1120..=1160).contains(&each), "{each}");
}

#[test]
fn neither_spare_slots_nor_the_up_axis_change_a_run() {
    let level = Scenario::new("", rooms(1.2, 2.4), [], 0.0);
    let navmesh = level.bake();
    let [mut tight, mut roomy] = [16, 1000].map(|slots| meeting(&navmesh, slots, |it| it));
    tight.run(&navmesh, 5.0);
    roomy.run(&navmesh, 5.0);
    assert_eq!(tight.states(), roomy.states());

    let turn = |point| UpAxis::Z.to_world(point);
    let mut settings = BakeSettings::default();
    settings.up = UpAxis::Z;
    let turned = Scenario { floor: transformed(level.floor.clone(), turn), ..level };
    let turned = turned.bake_with(&settings);
    let mut crowd = meeting(&turned, 16, turn).crowd;
    crowd.step(&turned, 0.0, 1).unwrap();
    (0..150).for_each(|_| _ = crowd.step(&turned, FRAME, 2000).unwrap());
    for ((_, agent), upright) in crowd.agents().zip(tight.states()) {
        assert_eq!(agent.position, turn(upright.position));
    }
}

#[test]
fn agents_added_on_top_of_each_other_part_within_two_seconds() {
    let navmesh = field(20.0);
    for (count, spread) in [(2, 0.0), (8, 0.0), (20, 0.0), (40, 6.0)] {
        let mut rng = fastrand::Rng::with_seed(count);
        let mut run = CheckedCrowd::new(&navmesh, 40);
        for _ in 0..count {
            run.crowd.add(at(rng.f32(), rng.f32()) * spread, &PERSON).unwrap();
        }
        run.run(&navmesh, 2.0);
        assert!(run.overlaps().iter().all(|&depth| depth < 1e-4), "{count} agents");
        run.run(&navmesh, 30.0);
        assert!(run.states().iter().all(|it| it.velocity == Vec3::ZERO), "{count} agents");
    }
}

#[test]
fn an_agent_that_grows_or_is_teleported_on_to_others_gets_room() {
    let navmesh = field(12.0);
    let mut run = CheckedCrowd::new(&navmesh, 26);
    let add = |start| run.crowd.add(start, &PERSON).unwrap();
    let agents: Vec<_> = block(3.0, [5, 5], 1.5).map(add).collect();
    run.run(&navmesh, 0.5);
    run.crowd.configure(agents[12], &CrowdAgentSettings::new(2.0, SPEED, 8.0)).unwrap();
    run.crowd.teleport(agents[0], at(1.5, 1.5)).unwrap();
    run.run(&navmesh, 2.0);
    assert!(run.overlaps().iter().all(|&depth| depth < 1e-4));
}

#[test]
fn a_teleported_agent_goes_on_to_its_goal_and_one_off_the_navmesh_says_so() {
    let navmesh = field(12.0);
    let mut run = CheckedCrowd::new(&navmesh, 1);
    let agent = run.send(at(-9.0, 0.0), at(9.0, 0.0));
    run.run(&navmesh, 1.0);
    run.crowd.teleport(agent, at(90.0, 0.0)).unwrap();
    run.run(&navmesh, 1.0);
    let lost = run.agent(agent);
    assert_eq!(lost.status, CrowdStatus::Blocked(PathStatus::StartOffMesh));
    assert_eq!(lost.position, at(90.0, 0.0));

    run.crowd.teleport(agent, at(9.0, 9.0)).unwrap();
    run.run(&navmesh, 4.0);
    run.assert_arrived(agent, at(9.0, 0.0));
}

#[test]
fn a_long_step_scatters_no_one() {
    let navmesh = field(12.0);
    for seconds in [0.5, 3.0, 60.0] {
        let mut run = meeting(&navmesh, 16, |it| it);
        let starts = run.states();
        for _ in 0..(15.0_f32 / seconds).ceil() as u32 {
            let before = run.states();
            run.crowd.step(&navmesh, seconds, u32::MAX).unwrap();
            assert!(run.overlaps().iter().all(|&depth| depth < 1e-4));
            for (before, after) in before.iter().zip(run.states()) {
                assert!(distance_beside(before.position, after.position) <= SPEED * seconds);
            }
        }
        for ((agent, _), start) in run.crowd.agents().zip(starts) {
            run.assert_arrived(agent, start.position * -1.0);
        }
    }
}

#[test]
fn agents_arrive_far_from_the_origin_at_a_high_rate_and_in_millimetres() {
    for (offset, scale, rate) in
        [(40_000.0, 1.0, 144.0), (600.0, 1.0, 5000.0), (0.0, 1000.0, 30.0), (0.0, 0.01, 30.0)]
    {
        let place = |point: Vec3| point * scale + at(offset, offset);
        let level = Scenario::new("", transformed(rooms(1.2, 1.8), place), [], 0.0);
        let navmesh =
            level.bake_with(&BakeSettings::for_agent(0.6 * scale, 2.0 * scale, 0.9 * scale));
        let mut run = CheckedCrowd::new(&navmesh, 12);
        let settings = CrowdAgentSettings::new(0.6 * scale, SPEED * scale, 8.0 * scale);
        let starts = block(-7.0, [2, 3], 2.0).flat_map(|start| [start, start * -1.0]);
        starts
            .clone()
            .for_each(|start| _ = run.send_as(&settings, place(start), place(start * -1.0)));
        for _ in 0..(25.0 * rate) as u32 {
            run.crowd.step(&navmesh, 1.0 / rate, 1000).unwrap();
        }
        for (agent, start) in run.states().iter().zip(starts) {
            assert_eq!(agent.status, CrowdStatus::Arrived, "{offset} {scale}: {agent:?}");
            assert!(agent.position.distance(place(start * -1.0)) < 0.35 * scale, "{agent:?}");
        }
    }
}
