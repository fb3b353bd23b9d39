//! Finding paths: their corners, their statuses and partial paths.

use fastrand::Rng;
use trailcast::{
    Area, Error, Markers, NavMesh, NavMeshSize, PathQuery, PathStatus, TileCoord, Triangle, Vec3,
    Waypoint,
};

use crate::support::*;

fn hallway(obstacle: Vec<Triangle>) -> Vec<Triangle> {
    [
        floor([0.0, 128.0], 0.0, [0.0, 3.0]),
        closed_box([40.0, 40.1], [0.0, 3.0], [0.0, 1.4]),
        obstacle,
    ]
    .concat()
}

#[test]
fn out_of_nodes_complete_and_unreachable_are_told_apart() {
    let find = |triangles: &[Triangle], nodes: usize| {
        let navmesh = navmesh(triangles, &person_settings());
        let mut points = [Vec3::ZERO; 16];
        let query = PathQuery::new([1.0, 0.0, 1.5], [127.0, 0.0, 1.5]).or_nearest();
        let path = navmesh
            .find_path(&query, &mut vec![0; PathQuery::scratch_bytes(nodes)], &mut points)
            .unwrap();
        (path.status, path.length())
    };
    let open = hallway(vec![]);
    let walled = hallway(closed_box([60.0, 60.1], [0.0, 3.0], [0.0, 3.0]));
    assert_eq!(find(&open, 8).0, PathStatus::OutOfNodes);
    assert_eq!(find(&open, 1024).0, PathStatus::Complete);
    assert_near(find(&open, 1024).1, 126.0, 0.02);
    // The partial path ends the agent's radius from the wall.
    assert_eq!(find(&walled, 1024).0, PathStatus::Unreachable);
    assert_near(find(&walled, 1024).1, 58.6, 0.2);
}

#[test]
fn a_polygon_with_dozens_of_portals_is_left_through_each() {
    let mut settings = person_settings();
    settings.tile_cells = 160;
    let stripe = |index: u8| {
        let z = f32::from(index);
        let area = Area::new(1 + index % 2).unwrap();
        floor([32.0, 40.0], 0.0, [z, z + 1.0])
            .into_iter()
            .map(move |triangle| triangle.with_area(area))
    };
    // The first tile is baked without the stripes beside it, so its edge is in one piece.
    let mut baker = baker(&settings);
    let size = NavMeshSize::new(2, 20_000);
    let mut navmesh = NavMesh::new(baker.grid(), &size, vec![0; size.storage_bytes()]).unwrap();
    let hall = floor([-8.0, 32.0], 0.0, [-8.0, 40.0]);
    let striped = hall.into_iter().chain((0..32).flat_map(stripe)).collect();
    for (x, triangles) in [(0, floor([-8.0, 40.0], 0.0, [-8.0, 40.0])), (1, striped)] {
        navmesh.add_tile(&baker.bake(TileCoord::new(x, 0), &triangles[..]).unwrap()).unwrap();
    }
    for z in (1..31_u8).map(|stripe| f32::from(stripe) + 0.5) {
        let query = PathQuery::new([31.0, 0.0, z], [36.0, 0.0, z]);
        let scratch = &mut vec![0; 9999];
        let found = navmesh.navigator().find_route(&query, scratch).unwrap();
        assert_eq!((found.status, found.polygons.len()), (PathStatus::Complete, 2), "{z}");
        assert!(found.nodes > 30, "{found:?}");
    }
}

#[test]
fn paths_across_open_tiles_are_straight() {
    let navmesh = navmesh(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), &person_settings());
    let mut rng = Rng::with_seed(80);
    assert_near(find_path(&navmesh, [1.0, 0.0, 1.0], [29.0, 0.0, 12.0]).length, 30.083, 1e-3);
    // Half of the coordinates lie on tile borders.
    let mut coordinate = || {
        if rng.bool() {
            6.4 * f32::from(rng.u8(1..5))
        } else {
            random::between(&mut rng, 1.0, 29.0)
        }
    };
    for _ in 0..2000 {
        let [from, to] = [(); 2].map(|()| Vec3::new(coordinate(), 0.0, coordinate()));
        let route = find_path(&navmesh, from, to);
        assert_eq!(route.status, PathStatus::Complete);
        assert_near(route.length, from.distance(to).into(), 1e-3);
    }
}

#[test]
fn a_path_bends_at_an_obstacles_corners_and_nowhere_else() {
    let mut settings = person_settings();
    settings.agent_radius = 0.0;
    let navmesh = navmesh(
        &[
            floor([0.0, 40.0], 0.0, [0.0, 20.0]),
            solid(closed_box([19.0, 21.0], [0.0, 3.0], [4.0, 17.0])),
        ]
        .concat(),
        &settings,
    );
    let route = find_path(&navmesh, [2.0, 0.0, 8.0], [38.0, 0.0, 8.0]);
    // Even with no radius, a contour keeps a 64th of a cell from a wall.
    let gap = 0.2 / 64.0;
    let corners = [[2.0, 8.0], [19.0 - gap, 4.0 - gap], [21.0 + gap, 4.0 - gap], [38.0, 8.0]];
    let expected = corners.map(|[x, z]| Vec3::new(x, 0.0, z));
    assert_eq!(route.points.len(), 4);
    assert!(
        route.points.iter().zip(expected).all(|(found, expected)| found.distance(expected) < 1e-4),
        "{route:?}"
    );
}

#[test]
fn storeys_that_cross_a_border_together_are_not_joined() {
    // A ramp runs along the border between two tiles, over a floor, and is reached only at its
    // foot.
    let triangles =
        [floor([0.0, 19.0], 0.0, [0.0, 13.0]), slope([2.0, 18.0], [0.0, 9.0], [4.4, 8.4])].concat();
    let route =
        find_path(&navmesh(&triangles, &person_settings()), [11.0, 0.0, 6.0], [11.0, 5.1, 6.8]);
    assert_eq!(route.status, PathStatus::Complete);
    assert!(route.length > 17.0 && route.points.iter().any(|point| point.x < 3.5), "{route:?}");
}

#[test]
fn a_partial_path_ends_at_the_nearest_point_that_can_be_reached() {
    let wall = closed_box([15.0, 15.1], [0.0, 3.0], [0.0, 30.0]);
    let navmesh =
        navmesh(&[floor([0.0, 30.0], 0.0, [0.0, 30.0]), wall].concat(), &person_settings());
    let mut rng = Rng::with_seed(83);
    for _ in 0..200 {
        let [from, to] =
            [1.0, 16.0].map(|x| Vec3::new(x + 13.0 * rng.f32(), 0.0, 1.0 + 28.0 * rng.f32()));
        let route = find_path(&navmesh, from, to);
        assert_eq!(route.status, PathStatus::Unreachable);
        let nearest = Vec3 { x: 15.0 - WALL_MARGIN as f32, ..to };
        assert_near(route.points.last().unwrap().distance(nearest), 0.0, 1e-3);
    }
}

#[test]
fn a_path_to_a_point_above_one_of_its_corners_takes_every_turn() {
    // Both turns of the spiral have their corners at the same 2D positions.
    let spiral = random::spiral(1.0, 4.0, 3.0);
    let navmesh = navmesh(&spiral, &person_settings());
    let foot = [2.5, 0.2, 0.9];
    let climb = find_path(&navmesh, foot, [2.5, 5.8, -0.9]);
    assert!(climb.status == PathStatus::Complete && climb.points.len() > 8);
    for corners in 2..=climb.points.len() {
        let part = find_path(&navmesh, foot, climb.points[corners - 1]);
        assert_eq!(part.points[..part.points.len() - 1], climb.points[..corners - 1]);
    }
}

#[test]
fn a_step_without_headroom_is_walked_round_along_either_axis() {
    // Each side of the step has headroom, but the move from one side to the other has none.
    let step = [
        floor([0.0, 6.0], 0.0, [0.0, 6.0]),
        floor([4.0, 3.0], 1.8, [3.0, 3.2]),
        floor([3.0, 4.0], 0.2, [3.2, 3.4]),
    ];
    let mut settings = person_settings();
    settings.agent_radius = 0.0;
    settings.merge_region_cells = 10_000;
    for turn in [|at| at, |at: Vec3| Vec3::new(at.z, at.y, 6.0 - at.x)] {
        let navmesh = navmesh(&transformed(step.concat(), turn), &settings);
        let [from, to] = [[3.4, 0.0, 3.1], [3.4, 0.2, 3.3]].map(|end| turn(end.into()));
        let route = find_path(&navmesh, from, to);
        // The contour goes round the step's end at a 64th of a cell on each axis.
        let end = turn(Vec3::new(3.0, 0.0, 3.2));
        let bends = &route.points[1..route.points.len() - 1];
        let is_at_end = |&bend: &Vec3| length_2d(&[bend, end]) < 0.2 / 64.0 * 1.42;
        assert!(!bends.is_empty() && bends.iter().all(is_at_end), "{route:?}");
    }
}

#[test]
fn waypoints_that_do_not_fit_are_cut_and_a_broken_route_is_refused() {
    let navmesh = navmesh(&random::spiral(1.0, 4.0, 3.0), &person_settings());
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; PathQuery::scratch_bytes(999)];
    let found = navigator
        .find_route(&PathQuery::new([2.5, 0.2, 0.9], [2.5, 5.8, -0.9]), &mut scratch)
        .unwrap();
    let mut buffer = [Waypoint::default(); 99];
    let whole = navigator.waypoints(&found, Markers::None, &mut buffer).unwrap().found().to_vec();
    assert_eq!(
        whole.iter().map(|waypoint| waypoint.position).collect::<Vec<_>>(),
        find_path(&navmesh, [2.5, 0.2, 0.9], [2.5, 5.8, -0.9]).points
    );
    for len in 0..=whole.len() {
        let part = navigator.waypoints(&found, Markers::None, &mut buffer[..len]).unwrap();
        assert_eq!((part.found(), part.overflow()), (&whole[..len], len < whole.len()));
    }
    let gapped = [&found.polygons[..2], &found.polygons[5..]].concat();
    for polygons in [&gapped[..], &found.polygons[1..]] {
        let broken = navigator.waypoints(
            &trailcast::Route::new(found.start, found.end, polygons),
            Markers::None,
            &mut buffer,
        );
        assert!(matches!(broken, Err(Error::Invalid { .. })));
    }
}
