//! Queries along and around the surface, against brute force on the same polygons.

use std::collections::HashSet;

use fastrand::Rng;
use trailcast::{
    Aabb, Buffer, Error, FloodQuery, PathQuery, PathStatus, PolygonRef, Segment, TileCoord, Vec3,
};

use crate::support::{
    random,
    shortest::Shortest,
    yard::{Yard, gap_to, plan},
    *,
};

fn scratch() -> Vec<u8> {
    vec![0xa5; PathQuery::scratch_bytes(2048)]
}

#[test]
fn a_lone_square_has_its_height_on_every_edge_and_takes_a_start_from_outside() {
    let navmesh = written::rectangles(&[[[0, 4], [0, 4]]], 1, 0);
    let navigator = navmesh.navigator();
    let square = all_polygons(&navmesh)[0];
    for (x, z) in (0..9_u8).map(|index| (2.0 * f32::from(index % 3), 2.0 * f32::from(index / 3))) {
        assert_eq!(navigator.height(square, [x, 7.0, z]), Ok(Some(1.0)));
        assert_eq!(height(&navmesh, [x, 1.2, z]), Some(1.0));
    }
    assert_eq!(navigator.height(square, [4.01, 1.0, 2.0]), Ok(None));
    let snapped = navigator.nearest([9.0, 1.0, 2.0], [6.0; 3]).unwrap().unwrap();
    assert_eq!(
        (snapped.position, Ok(snapped)),
        (Vec3::new(4.0, 1.0, 2.0), navigator.nearest_in(square, [9.0, 5.0, 2.0]))
    );
    let route = route(&navmesh, snapped.position, [1.0, 1.0, 2.0]);
    assert_eq!((route.status, route.length), (PathStatus::Complete, 3.0));
}

#[test]
fn among_many_separate_polygons_the_one_below_is_the_nearest() {
    let squares: Vec<_> = (0..225)
        .map(|index| [index % 15, index / 15].map(|step| [2 * step, 2 * step + 1]))
        .collect();
    let navmesh = written::rectangles(&squares, 0, -1);
    for ([x, z], polygon) in squares.iter().zip(all_polygons(&navmesh)) {
        let above = Vec3::new(x[0] as f32 + 0.5, 0.3, z[0] as f32 + 0.5);
        let found = navmesh.nearest(above, [100.0; 3]).unwrap().unwrap();
        assert_eq!((found.polygon, found.position.distance(above)), (polygon, 0.3));
    }
}

#[test]
fn a_ray_stays_on_the_mesh_and_stops_only_where_it_would_leave() {
    let mut blocked = 0;
    for mut yard in seeds(12).map(Yard::new) {
        for _ in 0..60 {
            let from = yard.point();
            let to = random::point(&mut yard.random, 15.0) + 13.0;
            let mut room = [PolygonRef::NONE; 99];
            let (hit, through) =
                yard.navmesh.navigator().raycast_through(&from, to, &mut room).unwrap();
            let end = hit.end.position;
            let to = Vec3 { y: 0.0, ..to };
            let heading = (to - from.position).normalized().unwrap();
            assert!(
                yard.is_clear(from.position, end)
                    && (end - from.position).cross(heading).length() < 1e-3
            );
            assert_eq!(
                [through.found()[0], *through.found().last().unwrap()],
                [from.polygon, hit.end.polygon]
            );
            assert_near(hit.cost, from.position.distance(end).into(), 1e-3);
            match hit.wall {
                None => assert_eq!(end, to),
                Some(wall) => {
                    let leaves = |way: Vec3| {
                        [3e-4, 1e-3, 1e-2].iter().any(|&step| yard.gap(end + way * step) > 0.0)
                    };
                    let mut corners = yard.polygons.iter().flat_map(|(_, corners)| corners);
                    let is_at_vertex = corners.any(|&corner| {
                        (corner[0] - f64::from(end.x)).hypot(corner[1] - f64::from(end.z)) < 1e-3
                    });
                    assert!(leaves(heading) && (is_at_vertex || leaves(-wall.normal)));
                    assert!(
                        wall.normal.dot(heading) < 0.0 && (wall.distance - hit.cost).abs() < 1e-3
                    );
                    blocked += 1;
                }
            }
        }
    }
    assert!(blocked > 200);
}

#[test]
fn a_ray_follows_every_stretch_of_a_path_though_they_run_along_walls_and_graze_corners() {
    let mut stretches = 0;
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let navmesh = navmesh(&random::level(&mut random), &random::settings(&mut random));
        let navigator = navmesh.navigator();
        let mut scratch = scratch();
        for _ in 0..40 {
            let [Some(from), Some(to)] = [(); 2].map(|()| navigator.random_point(random.u64(..)))
            else {
                break;
            };
            let route = navigator
                .find_route(&PathQuery::new(from.position, to.position), &mut scratch)
                .unwrap();
            let mut room = [trailcast::Waypoint::default(); 99];
            for ends in navigator
                .waypoints(&route, trailcast::Markers::None, &mut room)
                .unwrap()
                .found()
                .windows(2)
            {
                let start = navigator.nearest_in(ends[0].polygon, ends[0].position).unwrap();
                assert_eq!(
                    navigator.raycast(&start, ends[1].position).unwrap().wall,
                    None,
                    "seed {seed}: {ends:?}"
                );
                stretches += 1;
            }
        }
    }
    assert!(stretches > 2000, "{stretches}");
}

#[test]
fn a_ray_along_a_border_changes_sides_to_pass_walls_on_either() {
    // The border between two rows of tiles is z = 6.4, and each wall's clearance ends on it.
    let walls =
        [block([8.0, 9.0], [0.0, 3.0], [0.0, 6.0]), block([16.0, 17.0], [0.0, 3.0], [6.8, 12.0])];
    let navmesh =
        navmesh(&[floor([0.0, 25.0], 0.0, [0.0, 12.0]), walls.concat()].concat(), &person());
    let cast = |z: f32| {
        navmesh.navigator().raycast(
            &navmesh.nearest([1.0, 0.0, z], [0.0, 1.0, 0.0]).unwrap().unwrap(),
            [24.0, 0.0, z],
        )
    };
    assert_eq!([6.3, 6.4, 6.5].map(|z| cast(z).unwrap().end.position.x.round()), [8.0, 24.0, 16.0]);
}

#[test]
fn a_move_slides_until_no_step_along_the_mesh_brings_its_target_nearer() {
    let open = navmesh(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), &person());
    let slid = |to: [f32; 3]| {
        open.navigator()
            .move_along(&open.nearest([2.0, 0.0, 2.0], [1.0; 3]).unwrap().unwrap(), to)
            .unwrap()
            .position
    };
    assert_near(slid([25.0, 9.0, -40.0]).distance([25.0, 0.0, 0.6].into()), 0.0, 1e-4);
    assert_near(slid([99.0, 0.0, -40.0]).distance([29.4, 0.0, 0.6].into()), 0.0, 1e-4);

    for mut yard in seeds(12).map(Yard::new) {
        for _ in 0..100 {
            let from = yard.point();
            let to = Vec3 { y: 0.0, ..from.position + random::point(&mut yard.random, 5.0) };
            let navigator = yard.navmesh.navigator();
            let end = navigator.move_along(&from, to).unwrap().position;
            assert!(
                yard.gap(end) < 3e-4
                    && end.distance(to)
                        <= navigator.raycast(&from, to).unwrap().end.position.distance(to) + 3e-4
            );
            let ring: Vec<Vec3> = (0..64_u8)
                .map(|step| (f32::from(step) * 0.098).sin_cos())
                .map(|(x, z)| end + Vec3::new(x, 0.0, z) * 1e-3)
                .collect();
            let on_mesh: Vec<bool> = ring.iter().map(|&beside| yard.gap(beside) == 0.0).collect();
            // Two polygons that only touch at a vertex have no way between them.
            let is_pinched =
                (0..64).filter(|&at| on_mesh[at] != on_mesh[(at + 1) % 64]).count() > 2;
            // Nor does a slide go away from its target to get round a corner, however near.
            let to_corner = |corner: &[f64; 2]| {
                (corner[0] - f64::from(end.x)).hypot(corner[1] - f64::from(end.z))
            };
            let is_by_corner = yard
                .polygons
                .iter()
                .flat_map(|(_, corners)| corners)
                .any(|corner| (1e-4..1e-3).contains(&to_corner(corner)));
            let mut steps = ring.iter().zip(on_mesh).filter(|(_, is_on_mesh)| *is_on_mesh);
            assert!(
                is_pinched
                    || is_by_corner
                    || steps.all(|(beside, _)| beside.distance(to) > end.distance(to) - 1e-4),
                "{from:?} to {to:?}"
            );
        }
    }
}

#[test]
fn segments_make_up_each_outline_and_the_nearest_wall_is_the_nearest_of_them() {
    for mut yard in seeds(9).map(Yard::new) {
        let mut walls = Vec::new();
        for (polygon, corners) in &yard.polygons {
            let mut total = 0.0;
            let note = |Segment { ends: [from, to], beyond, .. }| {
                let outside = plan(
                    from.lerp(to, 0.5)
                        + Vec3::new(from.z - to.z, 0.0, to.x - from.x).normalized().unwrap() * 1e-3,
                );
                let holder =
                    yard.polygons.iter().find(|(_, corners)| gap_to(corners, outside) == 0.0);
                assert_eq!(holder.map(|(polygon, _)| *polygon), beyond);
                walls.extend(beyond.is_none().then_some([plan(from), plan(to)]));
                total += from.distance(to);
            };
            yard.navmesh.navigator().segments(*polygon, note).unwrap();
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            assert_near(total, sides.map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1])).sum(), 1e-3);
        }
        for _ in 0..100 {
            let center = yard.point();
            let least = walls
                .iter()
                .map(|wall| gap_to(wall, plan(center.position)))
                .fold(f64::MAX, f64::min);
            let within = |radius: f32| {
                yard.navmesh.navigator().nearest_wall(&center, radius, &mut scratch()).unwrap()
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
fn the_edge_of_the_loaded_tiles_is_a_wall_that_says_so() {
    let mut navmesh = navmesh(&floor([0.0, 19.0], 0.0, [0.0, 6.0]), &person());
    navmesh.remove_tile(TileCoord::new(1, 0));
    let navigator = navmesh.navigator();
    let from = navmesh.nearest([6.0, 0.0, 3.0], [1.0; 3]).unwrap().unwrap();
    let walls = [[18.0, 0.0, 3.0], [-9.0, 0.0, 3.0]]
        .map(|to| navigator.raycast(&from, to).unwrap().wall.unwrap());
    assert_eq!(walls.map(|wall| (wall.is_unloaded, wall.normal.x)), [(true, -1.0), (false, 1.0)]);
    assert!(navigator.nearest_wall(&from, 9.0, &mut scratch()).unwrap().unwrap().is_unloaded);
    assert_eq!(
        navigator.flood(&FloodQuery::new(&from), &mut scratch()).unwrap().status(),
        PathStatus::TileNotLoaded
    );
}

#[test]
fn boxes_and_circles_find_just_the_polygons_that_reach_into_them() {
    for mut yard in seeds(9).map(Yard::new) {
        for _ in 0..100 {
            let center = yard.point().position;
            let radius = random::between(&mut yard.random, 0.0, 7.0);
            let navigator = yard.navmesh.navigator();
            let mut room = [PolygonRef::NONE; 999];
            let check = |found: &[PolygonRef], gap: &dyn Fn(&[[f64; 2]]) -> f64| {
                for (polygon, corners) in
                    yard.polygons.iter().filter(|(_, corners)| gap(corners).abs() > 1e-3)
                {
                    assert_eq!(found.contains(polygon), gap(corners) < 0.0);
                }
            };
            let in_circle = navigator
                .polygons_in_circle(center, radius, 1.0, &mut room)
                .unwrap()
                .found()
                .to_vec();
            check(&in_circle, &|corners| gap_to(corners, plan(center)) - f64::from(radius));
            let cut = navigator.polygons_in_circle(center, radius, 1.0, &mut room[..1]).unwrap();
            assert_eq!((cut.found(), cut.needed()), (&in_circle[..1], in_circle.len()));
            assert_eq!(cut.overflow(), in_circle.len() > 1);
            assert_eq!(
                navigator
                    .polygons_in_circle(center + Vec3::new(0.0, 1.1, 0.0), radius, 1.0, &mut room)
                    .unwrap()
                    .found(),
                []
            );

            // Two convex shapes are as far apart as they are along the best of many directions.
            let half = Vec3::new(radius, 1.0, 0.3 * radius);
            let [x, z] = plan(center);
            let apart = |corners: &[[f64; 2]]| {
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
                    .polygons_in_box(&Aabb::new(center - half, center + half), &mut room)
                    .unwrap()
                    .found(),
                &apart,
            );
        }
    }
}

#[test]
fn a_neighbourhood_keeps_to_one_storey_and_to_its_own_side_of_a_wall() {
    let spiral = navmesh(&random::spiral(1.0, 4.0, 3.0), &person());
    let center = spiral.nearest([-2.5, 1.5, 0.0], [1.0; 3]).unwrap().unwrap();
    let mut room = [PolygonRef::NONE; 999];
    let near = spiral.navigator().neighborhood(&center, 99.0, &mut scratch(), &mut room).unwrap();
    let outlines: Vec<Vec<_>> = near
        .found()
        .iter()
        .map(|&polygon| spiral.polygon(polygon).unwrap().corners().map(plan).collect())
        .collect();
    let layers = |angle: f64| {
        outlines
            .iter()
            .filter(|corners| gap_to(corners, [2.5 * angle.cos(), 2.5 * angle.sin()]) == 0.0)
            .count()
    };
    let layers: Vec<usize> = (0..62).map(|step| layers(0.05 + 0.1 * f64::from(step))).collect();
    assert!(
        near.found()[0] == center.polygon
            && layers.iter().all(|&count| count <= 1)
            && layers.iter().sum::<usize>() > 45
    );

    let rooms = navmesh(
        &[floor([0.0, 30.0], 0.0, [0.0, 30.0]), block([15.0, 15.1], [0.0, 3.0], [0.0, 25.0])]
            .concat(),
        &person(),
    );
    let [center, behind] =
        [14.0, 16.0].map(|x| rooms.nearest([x, 0.0, 9.0], [1.0; 3]).unwrap().unwrap());
    let mut holds_behind = |radius: f32| {
        rooms
            .navigator()
            .neighborhood(&center, radius, &mut scratch(), &mut room)
            .unwrap()
            .found()
            .contains(&behind.polygon)
    };
    assert_eq!([holds_behind(8.0), holds_behind(20.0)], [false, true]);
    let cramped =
        rooms.navigator().neighborhood(&center, 20.0, &mut scratch()[..48], &mut room).unwrap_err();
    assert_eq!(cramped, Error::Full { buffer: Buffer::SearchScratch, had: 48, needed: 72 });
}

#[test]
fn a_floods_costs_and_routes_are_nearly_the_shortest() {
    let mut costs = Vec::new();
    let mut lengths = Vec::new();
    for mut yard in seeds(9).map(Yard::new) {
        let from = yard.point();
        let goals = [(); 200].map(|()| yard.point());
        let navigator = yard.navmesh.navigator();
        let mut scratch = scratch();
        let flood = navigator.flood(&FloodQuery::new(&from), &mut scratch).unwrap();
        for (goal, least) in goals.iter().zip(Shortest::new(&yard.navmesh).lengths(&from, &goals)) {
            let mut polygons = [PolygonRef::NONE; 99];
            let mut room = [trailcast::Waypoint::default(); 99];
            let found =
                flood.cost_to(goal).unwrap().zip(flood.route_to(goal, &mut polygons).unwrap());
            assert_eq!(found.is_some(), least.is_finite());
            let Some((cost, route)) = found else { continue };
            let waypoints =
                navigator.waypoints(&route, trailcast::Markers::None, &mut room).unwrap();
            let points: Vec<Vec3> =
                waypoints.found().iter().map(|waypoint| waypoint.position).collect();
            assert_eq!([points[0], *points.last().unwrap()], [from.position, goal.position]);
            assert!(f64::from(cost) > 0.99 * least - 0.05, "{cost} is under {least}");
            costs.push(f64::from(cost) / least);
            lengths.push(plan_length(&points) / least);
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
                yard.polygons.iter().find(|(polygon, _)| *polygon == reached.polygon).unwrap();
            assert!(gap_to(corners, plan(from.position)) <= 5.001);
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
    let navmesh = written::rectangles(&small.chain([[[0, 8], [0, 8]]]).collect::<Vec<_>>(), 0, 8);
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
    let mut scratch = scratch();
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
fn stale_points_and_unsound_arguments_are_refused() {
    let mut navmesh = navmesh(&floor([0.0, 12.0], 0.0, [0.0, 6.0]), &person());
    let point = navmesh.nearest([3.0, 0.0, 3.0], [1.0; 3]).unwrap().unwrap();
    let mut scratch = scratch();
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
    assert_near(navigator.move_along(&point, [1e9, 0.0, 3.0]).unwrap().position.x, 11.4, 1e-4);
    navmesh.load_tile(TileCoord::new(0, 0)).unwrap();
    assert_eq!(navmesh.navigator().raycast(&point, Vec3::ZERO), Err(Error::StaleHandle));
    let mut random = Rng::with_seed(1);
    for bits in (0..10_000).map(|_| random.u64(..4) << 32 | u64::from(random.u32(..) | 0x8000_0000))
    {
        assert!(!navmesh.navigator().can_enter(PolygonRef::from_bits(bits)));
    }
}
