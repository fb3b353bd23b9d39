//! Where a path's ends go by default: to the ground under them, or out of a wall's margin.

use fastrand::Rng;
use trailcast::{
    Aabb, BakeSettings, Corridor, PathQuery, PathStatus, Search, TileCoord, Triangle, UpAxis, Vec3,
    Volume, WithVolumes,
};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use crate::support::*;

/// Radius, height and climb: the default agent, two people, a low wide robot, and one in
/// millimetres.
const AGENTS: [[f32; 3]; 5] =
    [[0.6, 2.0, 0.9], [0.4, 1.8, 0.4], [0.3, 1.7, 0.3], [0.5, 0.4, 0.05], [400.0, 1800.0, 400.0]];

/// The status and the end of a route, on which whole and sliced searches must agree.
fn outcome(navmesh: &LoadedNavMesh, query: PathQuery) -> (PathStatus, Option<Vec3>) {
    let navigator = navmesh.navigator();
    let mut scratch = search_scratch();
    let route = navigator.find_route(&query, &mut scratch).unwrap();
    let mut search = Search::new(&query, search_scratch());
    while search.step(&navigator, 3).unwrap().is_none() {}
    assert_eq!(search.route(), Some(route));
    (route.status, (!route.polygons.is_empty()).then_some(route.end.position))
}

fn snapped(navmesh: &LoadedNavMesh, point: [f32; 3]) -> Option<Vec3> {
    navmesh.snap_point(point).unwrap().map(|ground| ground.position)
}

#[test]
fn a_goal_on_a_platform_with_no_navmesh_is_not_moved_to_the_floor_below() {
    for y in [2.3, 2.8, 3.5, 3.9] {
        let level = [floor([0.0, 20.0], 0.0, [0.0, 20.0]), floor([9.0, 11.0], y, [9.0, 11.0])];
        let navmesh = navmesh(&level.concat(), &BakeSettings::default());
        let [from, to] = [[3.0, 0.0, 3.0], [10.0, y, 10.0]];
        let query = PathQuery::new(from, to);
        let below = Some(Vec3::new(10.0, 0.0, 10.0));
        assert_eq!(outcome(&navmesh, query), (PathStatus::EndOffMesh, None));
        assert_eq!(outcome(&navmesh, query.or_nearest()), (PathStatus::EndOffMesh, below));
        assert_eq!(
            outcome(&navmesh, query.snap_within([2., 4., 2.])),
            (PathStatus::Complete, below)
        );
        let back = PathQuery::new(to, from).or_nearest();
        assert_eq!(outcome(&navmesh, back), (PathStatus::StartOffMesh, None));

        let mut agent = Corridor::new(from, vec![0; Corridor::storage_bytes(64)]).unwrap();
        let status = agent.plan(&navmesh.navigator(), to, &mut search_scratch());
        assert_eq!(status, Ok(PathStatus::EndOffMesh));
    }
}

#[test]
fn a_goal_sealed_between_thin_walls_is_not_moved_through_them() {
    let mut rng = Rng::with_seed(12);
    for [radius, height, climb] in AGENTS {
        for gap in [1.2, 1.67, 2.0, 2.3, 3.0, 6.0].map(|radii| radii * radius) {
            let side = 24.0 * radius;
            let thickness = radius / 3.0;
            let inner = (10.0 + rng.f32()) * radius;
            let wall = |x: f32| closed_box([x, x + thickness], [0.0, 3.0 * height], [0.0, side]);
            let level =
                [floor([0.0, side], 0.0, [0.0, side]), wall(inner - thickness), wall(inner + gap)];
            let navmesh = navmesh(&level.concat(), &BakeSettings::for_agent(radius, height, climb));
            for x in [inner + 0.6 * radius, inner + 0.5 * gap] {
                let query = PathQuery::new([4.0 * radius, 0.0, 0.5 * side], [x, 0.0, 0.5 * side]);
                assert_ne!(outcome(&navmesh, query).0, PathStatus::Complete, "{radius} {gap}");
                let (status, end) = outcome(&navmesh, query.or_nearest());
                assert_ne!(status, PathStatus::Complete, "{radius} {gap}");
                assert!(end.is_some_and(|end| end.x < inner), "{radius} {gap}: {end:?}");
            }
        }
    }
}

#[test]
fn the_default_reach_is_a_cylinder_that_is_deeper_than_it_is_high() {
    for [radius, height, climb] in AGENTS {
        for (up, cell_size) in [(UpAxis::Y, 0.5 * radius), (UpAxis::Z, 2.0 * radius)] {
            let mut settings = BakeSettings::for_agent(radius, height, climb);
            settings.up = up;
            settings.cell_size = Some(cell_size);
            let span = [0.0, 20.0 * cell_size];
            let navmesh =
                navmesh(&transformed(floor(span, 0.0, span), |at| up.to_world(at)), &settings);
            let far = up.to_world(Vec3::new(-span[1], 0.0, -span[1]));
            let corner = navmesh.nearest(far, [1e6; 3]).unwrap().unwrap().position;
            let sideways = (1.75 * radius).max(cell_size);
            for limit in [
                Vec3::new(0.0, height, 0.0),
                Vec3::new(0.0, -climb - height / 10.0, 0.0),
                Vec3::new(-1.0, 0.0, -1.0).normalized().unwrap() * sideways,
            ] {
                let finds = |part: f32| {
                    navmesh.snap_point(corner + up.to_world(limit * part)).unwrap().is_some()
                };
                assert_eq!([0.99, 1.01].map(finds), [true, false], "{radius} {up:?} {limit:?}");
            }
        }
    }
}

#[test]
fn a_point_on_a_body_goes_to_its_own_storey_under_a_low_ceiling() {
    for [radius, height, climb] in AGENTS {
        let span = [0.0, 20.0 * radius];
        let middle = 10.0 * radius;
        let upper = 1.3 * height;
        let wall = closed_box([4.0 * radius, 5.0 * radius], [0.0, 1.1 * height], span);
        let level = [floor(span, 0.0, span), floor(span, upper, span), wall].concat();
        let navmesh = navmesh(&level, &BakeSettings::for_agent(radius, height, climb));
        for x in [middle, 5.9 * radius] {
            let height_of = |y| snapped(&navmesh, [x, y, middle]).unwrap().y;
            for part in [0.0, 0.5, 0.7, 0.9, 0.99] {
                // The robot is too low for its margin to be told from a slope.
                if x == middle || height > 2.0 * radius {
                    assert_near(height_of(part * height), 0.0, 0.11 * f64::from(height));
                }
                assert_near(
                    height_of(upper + part * height),
                    upper.into(),
                    0.11 * f64::from(height),
                );
            }
        }
    }
}

#[test]
fn a_point_on_a_body_over_a_slope_goes_straight_down() {
    let navmesh = navmesh(&slope([0.0, 20.0], [0.0, 16.0], [0.0, 20.0]), &person_settings());
    let mut rng = Rng::with_seed(13);
    for _ in 0..2000 {
        let [x, z] = [(); 2].map(|()| random::between(&mut rng, 2.0, 18.0));
        let ground = snapped(&navmesh, [x, 0.8 * x + 1.6 * rng.f32(), z]).unwrap();
        assert_eq!([ground.x, ground.z], [x, z]);
    }
}

#[test]
fn a_point_against_a_wall_leaves_the_margin_on_its_own_side() {
    let level =
        [floor([0.0, 12.0], 0.0, [0.0, 12.0]), closed_box([6.0, 6.2], [0.0, 3.0], [0.0, 12.0])];
    let navmesh = navmesh(&level.concat(), &person_settings());
    for y in [0.0, 0.9, 1.7] {
        assert!(snapped(&navmesh, [5.98, y, 6.0]).is_some_and(|ground| ground.x < 6.0));
        assert!(snapped(&navmesh, [6.22, y, 6.0]).is_some_and(|ground| ground.x > 6.2));
    }
}

#[test]
fn an_agent_leaves_a_deep_doorway_that_has_shut_but_no_path_ends_in_it() {
    let hall: Vec<Triangle> = floor([0.0, 20.0], 0.0, [0.0, 6.0]);
    let door = [Volume::cuboid(Aabb::new([9.4, -1.0, 0.0], [10.6, 1.0, 6.0])).with_tag(7).grown()];
    let set = bake_within(&WithVolumes::new(&hall[..], &door), &bounds(&hall), &person_settings());
    let mut navmesh = load_all(set).unwrap();
    navmesh.set_flags(7, 0).unwrap();
    let [inside, outside] = [[9.85, 0.0, 3.0], [3.0, 0.0, 3.0]];
    assert_eq!(outcome(&navmesh, PathQuery::new(inside, outside)).0, PathStatus::Complete);
    assert_eq!(outcome(&navmesh, PathQuery::new(outside, inside)).0, PathStatus::EndOffMesh);
}

#[test]
fn an_end_on_the_border_of_a_missing_tile_stands_on_the_loaded_one() {
    let placements = [(UpAxis::Y, 0.0), (UpAxis::Z, 0.0), (UpAxis::Y, 0.37), (UpAxis::Y, -777.7)];
    for ([radius, height, climb], (up, offset)) in
        AGENTS.into_iter().flat_map(|agent| placements.map(|placement| (agent, placement)))
    {
        let mut settings = BakeSettings::for_agent(radius, height, climb);
        let [side, _] = settings.tile_size();
        let in_world = |x: f32, z: f32| up.to_world(Vec3::new(x + offset, 0.0, z + offset) * side);
        settings.up = up;
        settings.origin = in_world(0.0, 0.0);
        let ground = transformed(floor([-1.0, 2.0], 0.0, [-1.0, 2.0]), |at| in_world(at.x, at.z));
        let mut navmesh = navmesh(&ground, &settings);
        assert!(navmesh.remove_tile(TileCoord::new(0, 0)));

        let home = in_world(-0.5, -0.5);
        let statuses = |end: Vec3| {
            let queries = [PathQuery::new(home, end), PathQuery::new(end, home)];
            let with_reach = queries.map(|query| query.snap_within([radius; 3]));
            [queries, with_reach].map(|queries| queries.map(|query| outcome(&navmesh, query).0))
        };
        let places = [0.0, 0.3, 1.0].into_iter().flat_map(|x| [0.0, 0.3, 1.0].map(|z| [x, z]));
        for [x, z] in places.filter(|&place| place != [0.3; 2]) {
            let on_border = in_world(x, z);
            assert_eq!(statuses(on_border), [[PathStatus::Complete; 2]; 2], "{on_border:?}");
            let inside = on_border.lerp(in_world(0.5, 0.5), 0.01);
            assert_eq!(statuses(inside), [[PathStatus::TileNotLoaded; 2]; 2], "{inside:?}");
        }
    }
}
