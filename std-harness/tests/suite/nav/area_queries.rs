//! Queries around a point: walls, overlaps, neighbourhoods, floods and random points.

use std::collections::HashSet;

use fastrand::Rng;
use trailcast::{Aabb, Buffer, Error, FloodQuery, PathQuery, PolygonRef, Segment, TileCoord, Vec3};

use crate::support::{
    flat_level::{FlatLevel, distance_to_polygon, to_2d},
    shortest_paths::VisibilityGraph,
    *,
};

#[test]
fn segments_make_up_each_outline_and_the_nearest_wall_is_the_nearest_of_them() {
    for mut flat in seeds(9).map(FlatLevel::new) {
        let mut walls = Vec::new();
        for (polygon, corners) in &flat.polygons {
            let mut total = 0.0;
            let check_segment = |Segment { ends: [from, to], beyond, .. }| {
                let outside = to_2d(
                    from.lerp(to, 0.5)
                        + Vec3::new(from.z - to.z, 0.0, to.x - from.x).normalized().unwrap() * 1e-3,
                );
                let container = flat
                    .polygons
                    .iter()
                    .find(|(_, corners)| distance_to_polygon(corners, outside) == 0.0);
                assert_eq!(container.map(|(polygon, _)| *polygon), beyond);
                walls.extend(beyond.is_none().then_some([to_2d(from), to_2d(to)]));
                total += from.distance(to);
            };
            flat.navmesh.navigator().segments(*polygon, check_segment).unwrap();
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            assert_near(total, sides.map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1])).sum(), 1e-3);
        }
        for _ in 0..100 {
            let center = flat.point();
            let least = walls
                .iter()
                .map(|wall| distance_to_polygon(wall, to_2d(center.position)))
                .fold(f64::MAX, f64::min);
            let within = |radius: f32| {
                flat.navmesh
                    .navigator()
                    .nearest_wall(&center, radius, &mut search_scratch())
                    .unwrap()
            };
            let wall = within(f32::INFINITY).unwrap();
            assert_near(wall.distance, least, 1e-4);
            assert_near(
                (wall.position + wall.normal * wall.distance).distance(center.position),
                0.0,
                1e-3,
            );
            assert_eq!(
                [within(wall.distance + 1e-3), within(0.99 * wall.distance)],
                [Some(wall), None]
            );
        }
    }
}

#[test]
fn boxes_and_circles_find_just_the_polygons_that_reach_into_them() {
    for mut flat in seeds(9).map(FlatLevel::new) {
        for _ in 0..100 {
            let center = flat.point().position;
            let radius = random::between(&mut flat.rng, 0.0, 7.0);
            let navigator = flat.navmesh.navigator();
            let mut buffer = [PolygonRef::NONE; 999];
            let check = |found: &[PolygonRef], gap: &dyn Fn(&[[f64; 2]]) -> f64| {
                for (polygon, corners) in
                    flat.polygons.iter().filter(|(_, corners)| gap(corners).abs() > 1e-3)
                {
                    assert_eq!(found.contains(polygon), gap(corners) < 0.0);
                }
            };
            let in_circle = navigator
                .polygons_in_circle(center, radius, 1.0, &mut buffer)
                .unwrap()
                .found()
                .to_vec();
            check(&in_circle, &|corners| {
                distance_to_polygon(corners, to_2d(center)) - f64::from(radius)
            });
            let cut = navigator.polygons_in_circle(center, radius, 1.0, &mut buffer[..1]).unwrap();
            assert_eq!((cut.found(), cut.needed()), (&in_circle[..1], in_circle.len()));
            assert_eq!(cut.overflow(), in_circle.len() > 1);
            assert_eq!(
                navigator
                    .polygons_in_circle(center + Vec3::new(0.0, 1.1, 0.0), radius, 1.0, &mut buffer)
                    .unwrap()
                    .found(),
                []
            );

            // The separating axis test, on the normals of the polygon's edges and of the box's.
            let half = Vec3::new(radius, 1.0, 0.3 * radius);
            let [x, z] = to_2d(center);
            let separation = |corners: &[[f64; 2]]| {
                let edges = corners
                    .iter()
                    .zip(corners.iter().cycle().skip(1))
                    .map(|(a, b)| (b[0] - a[0]).atan2(a[1] - b[1]));
                let along = |(sine, cosine): (f64, f64)| {
                    let farthest = corners
                        .iter()
                        .map(|at| (at[0] - x) * cosine + (at[1] - z) * sine)
                        .fold(f64::MIN, f64::max);
                    -farthest - f64::from(half.x) * cosine.abs() - f64::from(half.z) * sine.abs()
                };
                edges
                    .chain((0..4).map(|quarter| f64::from(quarter) * std::f64::consts::FRAC_PI_2))
                    .map(|angle| along(angle.sin_cos()))
                    .fold(f64::MIN, f64::max)
            };
            check(
                navigator
                    .polygons_in_box(&Aabb::new(center - half, center + half), &mut buffer)
                    .unwrap()
                    .found(),
                &separation,
            );
        }
    }
}

#[test]
fn a_neighbourhood_keeps_to_one_storey_and_to_its_own_side_of_a_wall() {
    let spiral = navmesh(&random::spiral(1.0, 4.0, 3.0), &person_settings());
    let center = spiral.nearest([-2.5, 1.5, 0.0], [1.0; 3]).unwrap().unwrap();
    let mut buffer = [PolygonRef::NONE; 999];
    let near =
        spiral.navigator().neighborhood(&center, 99.0, &mut search_scratch(), &mut buffer).unwrap();
    let outlines: Vec<Vec<_>> = near
        .found()
        .iter()
        .map(|&polygon| spiral.polygon(polygon).unwrap().corners().map(to_2d).collect())
        .collect();
    let layers = |angle: f64| {
        outlines
            .iter()
            .filter(|corners| {
                distance_to_polygon(corners, [2.5 * angle.cos(), 2.5 * angle.sin()]) == 0.0
            })
            .count()
    };
    let layers: Vec<usize> = (0..62).map(|step| layers(0.05 + 0.1 * f64::from(step))).collect();
    assert!(
        near.found()[0] == center.polygon
            && layers.iter().all(|&count| count <= 1)
            && layers.iter().sum::<usize>() > 45
    );

    let rooms = navmesh(
        &[floor([0.0, 30.0], 0.0, [0.0, 30.0]), closed_box([15.0, 15.1], [0.0, 3.0], [0.0, 25.0])]
            .concat(),
        &person_settings(),
    );
    let [center, behind] =
        [14.0, 16.0].map(|x| rooms.nearest([x, 0.0, 9.0], [1.0; 3]).unwrap().unwrap());
    let mut holds_behind = |radius: f32| {
        rooms
            .navigator()
            .neighborhood(&center, radius, &mut search_scratch(), &mut buffer)
            .unwrap()
            .found()
            .contains(&behind.polygon)
    };
    assert_eq!([holds_behind(8.0), holds_behind(20.0)], [false, true]);
    let cramped = rooms
        .navigator()
        .neighborhood(&center, 20.0, &mut search_scratch()[..48], &mut buffer)
        .unwrap_err();
    assert_eq!(cramped, Error::Full { buffer: Buffer::SearchScratch, had: 48, needed: 72 });
}

#[test]
fn a_floods_costs_and_routes_are_nearly_the_shortest() {
    let mut costs = Vec::new();
    let mut lengths = Vec::new();
    for mut flat in seeds(9).map(FlatLevel::new) {
        let from = flat.point();
        let goals = [(); 200].map(|()| flat.point());
        let navigator = flat.navmesh.navigator();
        let mut scratch = search_scratch();
        let flood = navigator.flood(&FloodQuery::new(&from), &mut scratch).unwrap();
        for (goal, least) in
            goals.iter().zip(VisibilityGraph::new(&flat.navmesh).lengths(&from, &goals))
        {
            let mut polygons = [PolygonRef::NONE; 99];
            let mut buffer = [trailcast::Waypoint::default(); 99];
            let found =
                flood.cost_to(goal).unwrap().zip(flood.route_to(goal, &mut polygons).unwrap());
            assert_eq!(found.is_some(), least.is_finite());
            let Some((cost, route)) = found else { continue };
            let waypoints =
                navigator.waypoints(&route, trailcast::Markers::None, &mut buffer).unwrap();
            let points: Vec<Vec3> =
                waypoints.found().iter().map(|waypoint| waypoint.position).collect();
            assert_eq!([points[0], *points.last().unwrap()], [from.position, goal.position]);
            assert!(f64::from(cost) > 0.99 * least - 0.05, "{cost} is under {least}");
            costs.push(f64::from(cost) / least);
            lengths.push(length_2d(&points) / least);
        }
        let all: Vec<_> = flood.reached().collect();
        let mut scratch = vec![0; PathQuery::scratch_bytes(999)];
        let near: HashSet<_> = navigator
            .flood(&FloodQuery::new(&from).within_cost(9.0), &mut scratch)
            .unwrap()
            .reached()
            .map(|it| it.polygon)
            .collect();
        assert_eq!(near, all.iter().filter(|it| it.cost <= 9.0).map(|it| it.polygon).collect());
        for reached in navigator
            .flood(&FloodQuery::new(&from).within_radius(5.0), &mut scratch)
            .unwrap()
            .reached()
        {
            let (_, corners) =
                flat.polygons.iter().find(|(polygon, _)| *polygon == reached.polygon).unwrap();
            assert!(distance_to_polygon(corners, to_2d(from.position)) <= 5.001);
        }
    }
    let [cost, length] = [costs, lengths].map(|mut ratios| {
        ratios.sort_by(f64::total_cmp);
        ratios[ratios.len() * 95 / 100]
    });
    assert!(cost < 1.1 && length < 1.05, "95% of costs are within {cost}, and of lengths {length}");
}

#[test]
fn random_points_are_even_by_area_and_repeat_with_their_seed() {
    // One large polygon with two thirds of the area, and 32 small ones.
    let small = (0..32).map(|index| [[index % 8, index % 8 + 1], [8 + index / 8, 9 + index / 8]]);
    let navmesh = synthetic_tiles::navmesh_of_rectangles(
        &small.chain([[[0, 8], [0, 8]]]).collect::<Vec<_>>(),
        0,
        8,
    );
    let navigator = navmesh.navigator();
    assert_eq!(navigator.random_point(5), navigator.random_point(5));
    let mut counts = [0; 96];
    for Vec3 { x, z, .. } in (0..48_000).map(|seed| navigator.random_point(seed).unwrap().position)
    {
        counts[x as usize + 8 * z as usize] += 1;
    }
    // The standard deviation is 22.
    assert!(counts.iter().all(|count| (410..590).contains(count)), "{counts:?}");

    let center = navigator.nearest([1.0, 0.0, 7.5], [1.0; 3]).unwrap().unwrap();
    let mut scratch = search_scratch();
    let points: Vec<Vec3> = (0..8000)
        .map(|seed| navigator.random_point_near(&center, 2.0, seed, &mut scratch).unwrap().position)
        .collect();
    assert!(points.iter().all(|point| point.distance(center.position) < 2.0 && point.x >= 0.0));
    // The mesh's edge cuts a segment of 2.457 off the circle.
    let within_1 = points.iter().filter(|point| point.distance(center.position) < 1.0).count();
    assert_near(
        within_1 as f64 / 8000.0,
        std::f64::consts::PI / (4.0 * std::f64::consts::PI - 2.457),
        0.02,
    );
    assert_eq!(navigator.random_point_near(&center, 0.0, 1, &mut scratch), Ok(center));
}

#[test]
fn stale_points_and_invalid_arguments_are_refused() {
    let mut navmesh = navmesh(&floor([0.0, 12.0], 0.0, [0.0, 6.0]), &person_settings());
    let point = navmesh.nearest([3.0, 0.0, 3.0], [1.0; 3]).unwrap().unwrap();
    let mut scratch = search_scratch();
    let navigator = navmesh.navigator();
    let mut elsewhere = point;
    elsewhere.position.x = 11.0;
    let faults = [
        navigator.raycast(&point, [f32::NAN; 3]).err(),
        navigator.move_along(&elsewhere, Vec3::ZERO).err(),
        navigator.nearest_wall(&point, f32::NAN, &mut scratch).err(),
        navigator.random_point_near(&point, -1.0, 0, &mut scratch).err(),
        navigator.flood(&FloodQuery::new(&point).within_cost(f32::NAN), &mut scratch).err(),
        navigator.polygons_in_box(&Aabb::EMPTY, &mut []).err(),
        navigator.polygons_in_circle(Vec3::ZERO, f32::INFINITY, 1.0, &mut []).err(),
    ];
    assert!(faults.iter().all(|fault| matches!(fault, Some(Error::Invalid { .. }))), "{faults:?}");
    assert_eq!(
        navigator.raycast(&point, point.position).map(|hit| (hit.end, hit.wall)),
        Ok((point, None))
    );
    let farthest = navigator.move_along(&point, [1e9, 0.0, 3.0]).unwrap().position;
    assert_near(farthest.x, 12.0 - LEDGE_MARGIN, 1e-4);
    navmesh.load_tile(TileCoord::new(0, 0)).unwrap();
    assert_eq!(navmesh.navigator().raycast(&point, Vec3::ZERO), Err(Error::StaleHandle));
    let mut rng = Rng::with_seed(1);
    for bits in (0..10_000).map(|_| rng.u64(..4) << 32 | u64::from(rng.u32(..) | 0x8000_0000)) {
        assert!(!navmesh.navigator().can_enter(PolygonRef::from_bits(bits)));
    }
}
