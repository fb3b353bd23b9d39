//! Corridors whose agents the caller steers: corners, moves, shortcuts, links and validity.

use trailcast::{
    Buffer, Corridor, Error, IntoVec3, Link, NavFilter, Navigator, PathQuery, PathStatus,
    TileCoord, Vec3, Waypoint, WaypointKind,
};
use trailcast_std::LoadedNavMesh;

use super::long_floor;
use crate::support::{flat_level::FlatLevel, *};

fn planned_corridor(
    navigator: &Navigator<'_, impl NavFilter>,
    from: impl IntoVec3,
    to: impl IntoVec3,
) -> Corridor<Vec<u8>> {
    let mut corridor = Corridor::new(Vec3::ZERO, vec![0xa5; Corridor::storage_bytes(200)]).unwrap();
    let query = PathQuery::new(from, to).or_nearest();
    corridor
        .follow(navigator, &navigator.find_route(&query, &mut search_scratch()).unwrap())
        .unwrap();
    corridor
}

/// The corridor's string-pulled path: its position, and then all its corners.
fn corridor_path(
    corridor: &Corridor<Vec<u8>>,
    navigator: &Navigator<'_, impl NavFilter>,
) -> Vec<Vec3> {
    let mut buffer = [Waypoint::default(); 99];
    let corners = corridor.corners(navigator, &mut buffer).unwrap();
    [corridor.position().position]
        .into_iter()
        .chain(corners.found().iter().map(|corner| corner.position))
        .collect()
}

/// Steers the agent for its next corner until it arrives. Returns the distance walked.
fn walk(corridor: &mut Corridor<Vec<u8>>, navigator: &Navigator<'_, impl NavFilter>) -> f64 {
    walk_with_noise(corridor, navigator, || Vec3::ZERO)
}

/// Like `walk`, but adds `noise` to each step that doesn't reach its corner.
fn walk_with_noise(
    corridor: &mut Corridor<Vec<u8>>,
    navigator: &Navigator<'_, impl NavFilter>,
    mut noise: impl FnMut() -> Vec3,
) -> f64 {
    let mut walked = 0.0;
    for _ in 0..9999 {
        let here = corridor.position().position;
        let mut buffer = [Waypoint::default()];
        let next = corridor.corners(navigator, &mut buffer).unwrap().found()[0];
        let remaining = length_2d(&[here, next.position]);
        walked += length_2d(&[
            here,
            corridor
                .move_to(
                    navigator,
                    if remaining <= 0.3 {
                        next.position
                    } else {
                        here.lerp(next.position, 0.3 / remaining as f32) + noise()
                    },
                )
                .unwrap()
                .position,
        ]);
        match next.kind {
            WaypointKind::End if remaining < 0.3 => return walked,
            WaypointKind::LinkStart(_) if remaining < 0.3 => {
                assert!(corridor.take_link(navigator).unwrap().is_some());
            }
            _ => {}
        }
    }
    panic!("stuck at {:?} on {:?}", corridor.position(), corridor_path(corridor, navigator));
}

#[test]
fn an_agent_that_steers_for_its_corners_walks_the_paths_length() {
    for (seed, far) in seeds(12).chain([405, 581]).map(|seed| (seed, 9000.0 * (seed % 2) as f32)) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let navmesh = navmesh(
            &transformed(random::level(&mut rng), |at| at + Vec3::new(far, 0.0, -far)),
            &person_settings(),
        );
        let navigator = navmesh.navigator();
        for _ in 0..30 {
            let [from, to] =
                [(); 2].map(|()| navigator.random_point(rng.u64(..)).unwrap().position);
            let mut corridor = planned_corridor(&navigator, from, to);
            let expected = find_path(&navmesh, from, to);
            assert_near(walk(&mut corridor, &navigator), length_2d(&expected.points), 0.02);
            assert_near(
                corridor.position().position.distance(*expected.points.last().unwrap()),
                0.0,
                0.02,
            );
        }
    }
}

#[test]
fn an_agent_arrives_over_ground_of_many_costs_whether_it_steers_well_or_badly() {
    let areas = [1, 2, 3].map(|id| trailcast::Area::new(id).unwrap());
    let filter = areas
        .iter()
        .zip([1.5, 10.0, 0.7])
        .fold(trailcast::AreaFilter::new(), |filter, (&area, cost)| {
            filter.with_cost(area, cost).unwrap()
        });
    for mut rng in seeds(12).map(fastrand::Rng::with_seed) {
        let triangles = flat_level::triangles(&mut rng);
        let patch = |index: usize| {
            let center = Vec3 { y: -1.0, ..random::point(&mut rng, 11.0) + 13.0 };
            let size = random::between(&mut rng, 1.0, 4.0);
            let round = trailcast::Volume::cylinder(center, size, 2.0).with_area(areas[index % 3]);
            if index < 3 {
                round
            } else {
                trailcast::Volume::cuboid(trailcast::Aabb::centered(center, [size, 2.0, 3.0]))
                    .with_area(areas[index % 3])
            }
        };
        let volumes: Vec<_> = (0..8).map(patch).collect();
        let set = bake_within(
            &trailcast::WithVolumes::new(&triangles[..], &volumes),
            &bounds(&triangles),
            &person_settings(),
        );
        let navmesh = trailcast_std::navmesh::load_all(set).unwrap();
        let navigator = navmesh.navigator_with(&filter);
        for noise in [0.0, 0.1].repeat(15) {
            let [from, to] =
                [(); 2].map(|()| navigator.random_point(rng.u64(..)).unwrap().position);
            let mut corridor = planned_corridor(&navigator, from, to);
            let planned = length_2d(&corridor_path(&corridor, &navigator));
            let walked =
                walk_with_noise(&mut corridor, &navigator, || random::point(&mut rng, noise));
            assert!(walked < 1.5 * planned + 2.0, "{walked} for {planned}");
        }
    }
}

#[test]
fn a_corridor_stays_walkable_when_both_its_ends_are_pushed_about_and_shortening_only_helps() {
    let mut before = 0.0;
    let mut after = 0.0;
    for mut flat in seeds(9).map(FlatLevel::new) {
        for _ in 0..8 {
            let [from, to] = [(); 2].map(|()| flat.point().position);
            let navigator = flat.navmesh.navigator();
            let mut corridor = planned_corridor(&navigator, from, to);
            for _ in 0..30 {
                corridor
                    .move_to(
                        &navigator,
                        corridor.position().position + random::point(&mut flat.rng, 2.5),
                    )
                    .unwrap();
                corridor
                    .move_target(
                        &navigator,
                        corridor.target().position + random::point(&mut flat.rng, 0.5),
                    )
                    .unwrap();
                assert!(corridor.is_valid(&navigator));
            }
            let long = corridor_path(&corridor, &navigator);
            (0..9).for_each(|_| corridor.shorten(&navigator).unwrap());
            let short = corridor_path(&corridor, &navigator);
            assert!([&long, &short].iter().all(|corridor_path| {
                corridor_path.windows(2).all(|ends| flat.is_clear(ends[0], ends[1]))
            }));
            assert!(
                length_2d(&short) <= length_2d(&long) + 1e-3
                    && short.last() == Some(&corridor.target().position)
            );
            // The pushes wind a route round pillars, which no shortcut undoes. So it may stay far
            // longer than a new route, but its next corners are all at walls.
            for bend in short.windows(3).take(4) {
                assert!(flat.bends_at_wall(bend), "{bend:?}");
            }
            before += length_2d(&long);
            after += length_2d(&short);
        }
    }
    assert!(after < before - 5.0, "{before} became {after}");
}

#[test]
fn a_corridor_that_was_led_round_a_pillar_is_cut_short_unless_that_costs_more() {
    let water = trailcast::Area::new(1).unwrap();
    let pond = [trailcast::Volume::cuboid(trailcast::Aabb::new([5.0, -1.0, 0.0], [7.0, 1.0, 5.0]))
        .with_area(water)];
    let triangles = [
        floor([0.0, 12.0], 0.0, [0.0, 12.0]),
        solid(closed_box([5.5, 6.5], [0.0, 3.0], [5.5, 6.5])),
    ]
    .concat();
    let set = bake_within(
        &trailcast::WithVolumes::new(&triangles[..], &pond),
        &bounds(&triangles),
        &person_settings(),
    );
    let navmesh = trailcast_std::navmesh::load_all(set).unwrap();
    let navigator = navmesh.navigator();
    let mut corridor = planned_corridor(&navigator, [10.0, 0.0, 2.0], [10.0, 0.0, 2.0]);
    for to in [[10.0, 0.0, 9.0], [2.0, 0.0, 9.0], [2.0, 0.0, 2.0]] {
        corridor.move_to(&navigator, to).unwrap();
    }
    corridor
        .shorten(
            &navmesh.navigator_with(trailcast::AreaFilter::new().with_cost(water, 9.0).unwrap()),
        )
        .unwrap();
    assert!(length_2d(&corridor_path(&corridor, &navigator)) > 12.0);
    corridor.shorten(&navigator).unwrap();
    assert_eq!(
        corridor_path(&corridor, &navigator),
        [[2.0, 0.0, 2.0], [10.0, 0.0, 2.0]].map(Vec3::from)
    );
}

#[test]
fn an_agent_that_passes_the_corner_of_four_tiles_on_the_other_side_is_not_sent_back() {
    let navmesh = long_floor();
    let navigator = navmesh.navigator();
    let mut corridor = planned_corridor(&navigator, [10.0, 0.0, 3.0], [15.0, 0.0, 3.0]);
    for to in [[10.0, 0.0, 9.0], [14.0, 0.0, 9.0]] {
        corridor.move_to(&navigator, to).unwrap();
        assert_eq!(corridor_path(&corridor, &navigator), [to, [15.0, 0.0, 3.0]].map(Vec3::from));
    }
}

#[test]
fn a_corridor_takes_links_and_notices_what_changes_on_it() {
    let make = || {
        let mut navmesh = long_floor();
        navmesh.remove_tile(TileCoord::new(9, 0));
        navmesh.remove_tile(TileCoord::new(9, 1));
        navmesh.add_link(&Link::one_way(4, [50.0, 0.0, 3.0], [70.0, 0.0, 3.0], 0.1)).unwrap();
        let corridor = planned_corridor(&navmesh.navigator(), [1.0, 0.0, 3.0], [100.0, 0.0, 3.0]);
        (navmesh, corridor)
    };
    let survives = |edit: &dyn Fn(&mut LoadedNavMesh)| {
        let (mut navmesh, corridor) = make();
        edit(&mut navmesh);
        corridor.is_valid(&navmesh.navigator())
    };
    let reloads = [(3, 1), (19, 0), (3, 0), (12, 0)]
        .map(|(x, z)| survives(&|navmesh| _ = navmesh.load_tile(TileCoord::new(x, z))));
    assert_eq!(reloads, [true, true, false, false]);
    assert!(
        !survives(&|navmesh| _ = navmesh.set_link_flags(4, 0))
            && !survives(&|navmesh| _ = navmesh.remove_link(4))
    );

    let (navmesh, mut corridor) = make();
    struct NoLinks;
    impl NavFilter for NoLinks {
        fn toll(&self, _: &trailcast::Ground<'_>, to: &trailcast::Ground<'_>) -> f32 {
            to.link().map_or(0.0, |_| f32::INFINITY)
        }
    }
    assert!(!corridor.is_valid(&navmesh.navigator_with(NoLinks)));
    assert_near(walk(&mut corridor, &navmesh.navigator()), 49.0 + 30.0, 1e-2);
    assert_eq!(corridor.take_link(&navmesh.navigator()), Ok(None));
}

#[test]
fn a_small_corridor_takes_the_start_of_a_long_route_and_loses_nothing_when_full() {
    let navmesh = long_floor();
    let mut scratch = search_scratch();
    let navigator = navmesh.navigator();
    let mut corridor = Corridor::new(Vec3::ZERO, vec![0; Corridor::storage_bytes(3)]).unwrap();
    assert!(!corridor.is_valid(&navigator));
    let route = navigator
        .find_route(&PathQuery::new([100.0, 0.0, 3.0], [127.0, 0.0, 3.0]), &mut scratch)
        .unwrap();
    assert_eq!(corridor.follow(&navigator, &route), Ok(PathStatus::OutputFull));
    assert!(corridor.is_valid(&navigator) && corridor.route().polygons == &route.polygons[..3]);
    let pushed = corridor.move_to(&navigator, [1.0, 0.0, 3.0]);
    assert!(matches!(pushed, Err(Error::Full { buffer: Buffer::Route, had: 11, .. })));
    assert!(corridor.is_valid(&navigator) && corridor.position() == route.start);
    assert!(matches!(
        Corridor::new(Vec3::ZERO, vec![0; 64]),
        Err(Error::Full { buffer: Buffer::Route, .. })
    ));
}
