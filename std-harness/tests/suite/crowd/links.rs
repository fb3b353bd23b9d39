//! Agents take links one at a time, and tell the game.

use trailcast::{
    AreaFilter, BakeSettings, CrowdEvent, CrowdStatus, DEFAULT_FLAGS, Link, LinkKind, NavMesh,
    NavMeshSize, PathStatus, UpAxis, Vec3,
};

use super::{CheckedCrowd, FRAME, PERSON, at};
use crate::support::{
    bake,
    crowd_scenarios::{OwnedNavMesh, Scenario, block, rectangles},
    floor,
};

const BRIDGE: u32 = 5;

fn linked(islands: &[[[f32; 2]; 2]], links: &[Link]) -> OwnedNavMesh {
    let tiles = bake(&rectangles(islands), &BakeSettings::default());
    let size = NavMeshSize::of(&tiles).with_links(links.len());
    let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    links.iter().for_each(|link| navmesh.add_link(link).unwrap());
    navmesh
}

/// Two islands, and a link between them.
fn bridged() -> OwnedNavMesh {
    let islands = [[[-16.0, -2.0], [-6.0, 6.0]], [[2.0, 16.0], [-6.0, 6.0]]];
    linked(&islands, &[Link::two_way(BRIDGE, at(-3.0, 0.0), at(3.0, 0.0), 1.0)])
}

#[test]
fn agents_from_both_sides_take_a_link_one_at_a_time() {
    let navmesh = bridged();
    let mut run = CheckedCrowd::new(&navmesh, 12);
    let starts = block(-9.0, [2, 3], 2.0).flat_map(|start| [start, start * -1.0]);
    let trips: Vec<_> = starts.map(|start| (run.send(start, start * -1.0), start)).collect();
    run.run(&navmesh, 60.0);
    trips.into_iter().for_each(|(agent, start)| run.assert_arrived(agent, start * -1.0));

    run.events.retain(|(_, event)| *event != CrowdEvent::Arrived);
    assert_eq!(run.events.len(), 24);
    for pair in run.events.chunks(2) {
        let events = [CrowdEvent::LinkStarted(BRIDGE), CrowdEvent::LinkEnded(BRIDGE)];
        assert_eq!(pair, events.map(|event| (pair[0].0, event)));
    }
}

#[test]
fn an_agent_with_no_speed_on_links_waits_for_the_game_to_play_one() {
    let navmesh = bridged();
    let mut run = CheckedCrowd::new(&navmesh, 1);
    let mut settings = PERSON;
    settings.link_speed = 0.0;
    let agent = run.send_as(&settings, at(-9.0, 0.0), at(9.0, 0.0));
    run.run(&navmesh, 10.0);
    assert_eq!(run.agent(agent).status, CrowdStatus::OnLink(BRIDGE));
    assert!(run.agent(agent).position.distance(at(-3.0, 0.0)) <= PERSON.radius);

    run.crowd.finish_link(agent).unwrap();
    run.run(&navmesh, FRAME);
    assert_eq!(run.events.last(), Some(&(agent, CrowdEvent::LinkEnded(BRIDGE))));
    assert!(run.agent(agent).position.distance(at(3.0, 0.0)) < 0.01);
    run.run(&navmesh, 4.0);
    run.assert_arrived(agent, at(9.0, 0.0));
}

#[test]
fn an_agent_finishes_a_link_that_is_removed_under_it_and_the_next_is_blocked() {
    let mut navmesh = bridged();
    let mut run = CheckedCrowd::new(&navmesh, 2);
    let [first, second] = [-5.0, -12.0].map(|x| run.send(at(x, 0.0), at(-x, 0.0)));
    run.run(&navmesh, 1.5);
    assert_eq!(run.agent(first).status, CrowdStatus::OnLink(BRIDGE));
    navmesh.remove_link(BRIDGE).unwrap();
    run.run(&navmesh, 6.0);
    run.assert_arrived(first, at(5.0, 0.0));
    assert_eq!(run.agent(second).status, CrowdStatus::Blocked(PathStatus::Unreachable));
}

#[test]
fn a_drop_is_played_along_its_clear_way_unless_the_agents_filter_excludes_it() {
    let level = [floor([-10.0, 0.0], 3.0, [-6.0, 6.0]), floor([-2.0, 12.0], 0.0, [-6.0, 6.0])];
    let mut settings = BakeSettings::default();
    settings.max_drop = 4.0;
    let navmesh = Scenario::new("", level.concat(), [], 0.0).bake_with(&settings);
    let timid = AreaFilter::new().with_link_cost(LinkKind::Drop, f32::INFINITY).unwrap();
    let filters = [AreaFilter::new(), timid];
    let mut run = CheckedCrowd::new(&navmesh, 2);
    let [bold, timid] = [(0, -3.0), (1, 3.0)].map(|(filter, z)| {
        let mut settings = PERSON;
        settings.filter = filter;
        run.send_as(&settings, Vec3::new(-6.0, 3.0, z), at(8.0, z))
    });
    let mut frames_falling = 0;
    for _ in 0..300 {
        run.run_with(&navmesh, &filters, FRAME);
        let agent = run.agent(bold);
        if let CrowdStatus::OnLink(id) = agent.status
            && agent.position.y < 2.9
        {
            let [.., end] = navmesh.link(id).unwrap().way(UpAxis::Y).unwrap();
            assert!((agent.position.x - end.x).hypot(agent.position.z - end.z) < 0.01);
            frames_falling += 1;
        }
    }
    assert!(frames_falling > 20);
    run.assert_arrived(bold, at(8.0, -3.0));
    assert_eq!(run.agent(timid).status, CrowdStatus::Blocked(PathStatus::Unreachable));
}

#[test]
fn agents_on_links_that_cross_take_turns() {
    let island = |[x, z]: [f32; 2]| [[x - 2.0, x + 2.0], [z - 2.0, z + 2.0]];
    let centers = [[-6.0, 0.0], [16.0, 0.0], [0.0, -6.0], [0.0, 16.0]];
    let ends = centers.map(|[x, z]| at(x, z));
    let links = [Link::one_way(1, ends[0], ends[1], 1.0), Link::one_way(2, ends[2], ends[3], 1.0)];
    let navmesh = linked(&centers.map(island), &links);
    let mut run = CheckedCrowd::new(&navmesh, 2);
    let agents = [0, 2].map(|start| (run.send(ends[start], ends[start + 1]), ends[start + 1]));
    run.run(&navmesh, 15.0);
    agents.into_iter().for_each(|(agent, goal)| run.assert_arrived(agent, goal));
}

#[test]
fn a_teleport_cancels_the_finish_of_a_link() {
    let navmesh = bridged();
    let mut run = CheckedCrowd::new(&navmesh, 1);
    let mut settings = PERSON;
    settings.link_speed = 0.0;
    let agent = run.send_as(&settings, at(-6.0, 0.0), at(9.0, 0.0));
    run.run(&navmesh, 3.0);
    run.crowd.finish_link(agent).unwrap();
    run.crowd.teleport(agent, at(-6.0, 0.0)).unwrap();
    run.run(&navmesh, 5.0);
    assert_eq!(run.agent(agent).status, CrowdStatus::OnLink(BRIDGE));
}

#[test]
fn no_agent_starts_on_a_link_that_has_just_been_shut() {
    for frames in 15..45_u8 {
        let mut navmesh = bridged();
        let mut run = CheckedCrowd::new(&navmesh, 1);
        run.send(at(-6.0, 0.0), at(9.0, 0.0));
        run.run(&navmesh, f32::from(frames) * FRAME);
        run.events.clear();
        assert!(navmesh.set_link_flags(BRIDGE, 0));
        run.run(&navmesh, 1.0);
        assert!(run.events.iter().all(|it| it.1 != CrowdEvent::LinkStarted(BRIDGE)), "{frames}");
    }
}

#[test]
fn an_agent_whose_landing_stays_taken_lets_another_go() {
    let islands =
        [[[-10.0, -2.0], [-8.0, 8.0]], [[2.0, 10.0], [2.0, 8.0]], [[2.0, 10.0], [-8.0, -2.0]]];
    let link = |id, z: f32| Link::one_way(id, at(-3.0, -z), at(3.0, z), 1.0);
    let navmesh = linked(&islands, &[link(1, 5.0), link(2, -5.0)]);
    let mut run = CheckedCrowd::new(&navmesh, 3);
    run.send(at(-3.0, -5.0), at(8.0, 5.0));
    let second = run.send(at(-8.0, 5.0), at(8.0, -5.0));
    let guard = run.crowd.add(at(3.0, 5.0), &PERSON).unwrap();
    run.crowd.place(guard, at(3.0, 5.0), Vec3::ZERO).unwrap();
    run.run(&navmesh, 12.0);
    run.assert_arrived(second, at(8.0, -5.0));
}

#[test]
fn an_agent_learns_of_a_way_that_opens_while_it_is_on_a_link() {
    let islands = [-12.0, 0.0, 12.0].map(|x| [[x - 4.0, x + 4.0], [-4.0, 4.0]]);
    let link = |id, x: f32| Link::one_way(id, at(x - 3.0, 0.0), at(x + 3.0, 0.0), 1.0);
    let mut navmesh = linked(&islands, &[link(1, -6.0), link(2, 6.0)]);
    assert!(navmesh.set_link_flags(2, 0));
    let mut run = CheckedCrowd::new(&navmesh, 1);
    let agent = run.send(at(-10.0, 0.0), at(12.0, 0.0));
    run.run(&navmesh, 1.2);
    assert_eq!(run.agent(agent).status, CrowdStatus::OnLink(1));
    assert!(navmesh.set_link_flags(2, DEFAULT_FLAGS));
    run.run(&navmesh, 12.0);
    run.assert_arrived(agent, at(12.0, 0.0));
}
