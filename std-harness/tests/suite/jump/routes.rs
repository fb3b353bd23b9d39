//! Which links are kept, and how paths and filters treat them.

use trailcast::{AreaFilter, Markers, Mover, MoverSettings, Query, Volume, WaypointKind};

use super::*;

/// Two floors with a gap of 1.5 between them, and a bridge over it at z = `bridge`.
fn bridged(bridge: f32) -> Vec<Triangle> {
    let sides = [[-5.0, 0.0], [1.5, 6.5]].map(|x| floor(x, 0.0, [0.0, bridge + 2.0]));
    [sides.concat(), floor([0.0, 1.5], 0.0, [bridge, bridge + 2.0])].concat()
}

#[test]
fn no_link_is_made_where_a_short_walk_does_as_well() {
    assert_eq!(generated(&linked(&bridged(2.0), &ATHLETE)), []);
    let links = generated(&linked(&bridged(30.0), &ATHLETE));
    assert!(links.iter().all(|link| link.ends[0].z < 28.0));
    assert!((4..=24).contains(&links.len()), "{}", links.len());

    let pillar = solid(closed_box([9.0, 10.0], [-1.0, 0.9], [9.0, 10.0]));
    let yard = [floor([0.0, 20.0], 0.0, [0.0, 20.0]), pillar].concat();
    assert_eq!(generated(&linked(&yard, &ATHLETE)), []);
}

#[test]
fn a_walk_through_a_door_makes_no_link_needless() {
    let level = bridged(2.0);
    let door = [Volume::cuboid(Aabb::new([0.6, -1.0, 2.0], [0.9, 2.0, 4.0])).with_tag(5)];
    let set = bake_set(&WithVolumes::new(&level[..], &door), &bounds(&level), &ATHLETE);
    let mut navmesh = load_all(set).unwrap();
    navmesh.set_flags(5, 0).unwrap();
    assert_eq!(find_path(&navmesh, [-3.0, 0.0, 3.0], [4.0, 0.0, 3.0]).status, PathStatus::Complete);
}

#[test]
fn a_filter_prices_or_excludes_each_kind() {
    // The way down is a drop, or a jump across and then a long ramp.
    let level = [
        floor([0.0, 6.0], 3.0, [0.0, 6.0]),
        floor([0.0, 6.0], 3.0, [7.5, 10.0]),
        slope([6.0, 26.0], [3.0, 0.0], [7.5, 10.0]),
        floor([-6.0, 32.0], 0.0, [-6.0, 16.0]),
    ];
    let navmesh = linked(&level.concat(), &jumper([4.0, 2.0, 0.0]));
    let kinds_taken = |costs: &[(LinkKind, f32)]| {
        let price = |filter: AreaFilter, &(kind, cost)| filter.with_link_cost(kind, cost).unwrap();
        let filter = costs.iter().fold(AreaFilter::new(), price);
        let [from, to] = [[3.0, 3.0, 3.0], [3.0, 0.0, -4.0]];
        (find_path_with(&navmesh, &filter, from, to).status == PathStatus::Complete).then(|| {
            let waypoints = waypoints_with(&navmesh, &filter, Markers::None, from, to);
            let kind_of = |kind| match kind {
                WaypointKind::LinkStart(id) => navmesh.link(id).map(|link| link.kind()),
                _ => None,
            };
            waypoints.iter().filter_map(|waypoint| kind_of(waypoint.kind)).collect::<Vec<_>>()
        })
    };
    let [drop, jump] = [LinkKind::Drop, LinkKind::Jump];
    assert_eq!(kinds_taken(&[]), Some(vec![drop]));
    assert_eq!(kinds_taken(&[(drop, 2.0), (jump, f32::INFINITY)]), Some(vec![drop]));
    assert_eq!(kinds_taken(&[(drop, 100.0)]), Some(vec![jump]));
    assert_eq!(kinds_taken(&[(drop, f32::INFINITY)]), Some(vec![jump]));
    assert_eq!(kinds_taken(&[(drop, f32::INFINITY), (jump, f32::INFINITY)]), None);
    assert!(AreaFilter::new().with_link_cost(drop, -1.0).is_err());
}

#[test]
fn a_generated_id_gives_way_to_the_caller_s() {
    let level = platforms(0);
    let mut navmesh = with_room(bake_set(&level[..], &bounds(&level), &ATHLETE), 1);
    let before = generated(&navmesh);
    let own = Link::one_way(before[3].id, [-1.0, 0.0, -1.0], [25.0, 0.0, 25.0], 0.5);
    navmesh.add_link(&own).unwrap();
    assert_eq!(navmesh.link(own.id), Some(own));
    let ends =
        |links: &[Link]| links.iter().map(|it| format!("{:?}", it.ends)).collect::<HashSet<_>>();
    assert_eq!(ends(&generated(&navmesh)), ends(&before));
    assert!(navmesh.add_link(&own).is_err());
}

#[test]
fn a_mover_follows_each_way_to_its_end() {
    let level = platforms(1);
    let scene = scene(&[(0, level.clone())]);
    let links = generated(&linked(&level, &ATHLETE));
    assert!(links.len() > 30);
    for link in links {
        let way = link.way(UpAxis::Y).unwrap();
        let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), way[0]).unwrap();
        for point in way {
            mover.advance(&scene, &Query::new(), point - mover.position()).unwrap();
        }
        assert!(mover.position().distance(link.ends[1]) < 0.03, "{link:?}: {:?}", mover.position());
    }
}
