//! Nearest points, paths and their statuses.

use fastrand::Rng;
use trailcast::{
    Area, Error, NavMesh, NavMeshSize, PathQuery, PathStatus, Tile, TileCoord, TileSet, Triangle,
    Vec3,
};

use crate::support::{random, *};

fn corridor(obstacle: Vec<Triangle>) -> Vec<Triangle> {
    [floor([0.0, 128.0], 0.0, [0.0, 3.0]), block([40.0, 40.1], [0.0, 3.0], [0.0, 1.4]), obstacle]
        .concat()
}

#[test]
fn out_of_nodes_complete_and_unreachable_are_told_apart() {
    let find = |triangles: &[Triangle], nodes: usize| {
        let navmesh = navmesh(triangles, &person());
        let mut points = [Vec3::ZERO; 16];
        let query = PathQuery::new([1.0, 0.0, 1.5], [127.0, 0.0, 1.5]).or_nearest();
        let path = navmesh
            .find_path(&query, &mut vec![0; PathQuery::scratch_bytes(nodes)], &mut points)
            .unwrap();
        (path.status, path.length())
    };
    let open = corridor(vec![]);
    let walled = corridor(block([60.0, 60.1], [0.0, 3.0], [0.0, 3.0]));
    assert_eq!(find(&open, 8).0, PathStatus::OutOfNodes);
    assert_eq!(find(&open, 1024).0, PathStatus::Complete);
    assert_near(find(&open, 1024).1, 126.0, 0.02);
    // It gets as far as the agent's radius from the wall.
    assert_eq!(find(&walled, 1024).0, PathStatus::Unreachable);
    assert_near(find(&walled, 1024).1, 58.6, 0.2);
}

#[test]
fn a_polygon_with_dozens_of_ways_out_takes_each() {
    let mut settings = person();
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
    let navmesh = navmesh(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), &person());
    let mut random = Rng::with_seed(80);
    assert_near(route(&navmesh, [1.0, 0.0, 1.0], [29.0, 0.0, 12.0]).length, 30.083, 1e-3);
    // On tiles' borders and corners too.
    let mut coordinate = || {
        if random.bool() {
            6.4 * f32::from(random.u8(1..5))
        } else {
            random::between(&mut random, 1.0, 29.0)
        }
    };
    for _ in 0..2000 {
        let [from, to] = [(); 2].map(|()| Vec3::new(coordinate(), 0.0, coordinate()));
        let route = route(&navmesh, from, to);
        assert_eq!(route.status, PathStatus::Complete);
        assert_near(route.length, from.distance(to).into(), 1e-3);
    }
}

#[test]
fn a_path_bends_at_an_obstacles_corners_and_nowhere_else() {
    let mut settings = person();
    settings.agent_radius = 0.0;
    let navmesh = navmesh(
        &[
            floor([0.0, 40.0], 0.0, [0.0, 20.0]),
            solid(block([19.0, 21.0], [0.0, 3.0], [4.0, 17.0])),
        ]
        .concat(),
        &settings,
    );
    let route = route(&navmesh, [2.0, 0.0, 8.0], [38.0, 0.0, 8.0]);
    let expected =
        [[2.0, 0.0, 8.0], [19.0, 0.0, 4.0], [21.0, 0.0, 4.0], [38.0, 0.0, 8.0]].map(Vec3::from);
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
    let route = route(&navmesh(&triangles, &person()), [11.0, 0.0, 6.0], [11.0, 5.1, 6.8]);
    assert_eq!(route.status, PathStatus::Complete);
    assert!(route.length > 17.0 && route.points.iter().any(|point| point.x < 3.5), "{route:?}");
}

#[test]
fn the_nearest_point_is_as_near_as_any_polygon_comes() {
    let mut random = Rng::with_seed(81);
    let pad = |_| {
        let at = random::point(&mut random, 15.0);
        floor([at.x, at.x + 3.5], (at.y / 3.0).round() * 3.0, [at.z, at.z + 3.5])
    };
    let mut settings = person();
    settings.agent_climb = 0.0;
    let navmesh = navmesh(&(0..40).flat_map(pad).collect::<Vec<_>>(), &settings);
    let polygons: Vec<Vec<Vec3>> = navmesh
        .tiles()
        .flat_map(|tile| tile.polygons())
        .map(|polygon| polygon.corners().collect())
        .collect();
    for _ in 0..2000 {
        let point = random::point(&mut random, 22.0);
        let distance_to = |corners: &Vec<Vec3>| {
            let edges = || {
                corners
                    .iter()
                    .zip(corners.iter().cycle().skip(1))
                    .map(|(&from, &to)| (to - from, point - from))
            };
            let to_edge = |(edge, offset): (Vec3, Vec3)| {
                offset.distance(edge * (offset.dot(edge) / edge.dot(edge)).clamp(0.0, 1.0))
            };
            let is_over = edges().all(|(edge, offset)| edge.cross(offset).y >= 0.0);
            if is_over {
                (point.y - corners[0].y).abs()
            } else {
                edges().map(to_edge).fold(f32::MAX, f32::min)
            }
        };
        let expected = polygons.iter().map(distance_to).fold(f32::MAX, f32::min);
        for reach in [expected + 0.01, 1e6] {
            assert_near(
                navmesh.nearest(point, [reach; 3]).unwrap().unwrap().position.distance(point),
                expected.into(),
                1e-4,
            );
        }
        assert_eq!(
            navmesh
                .nearest(point, [0.5 * expected - 0.001; 3].map(|reach| reach.max(0.0)))
                .unwrap(),
            None
        );
    }
}

#[test]
fn of_two_storeys_within_climb_the_nearer_is_snapped_to() {
    let mut settings = person();
    (settings.agent_height, settings.agent_climb) = (0.7, 0.6);
    let storeys = [0.0, 0.8].map(|y| floor([0.0, 6.0], y, [0.0, 6.0])).concat();
    let navmesh = navmesh(&storeys, &settings);
    assert_eq!([0.3, 0.5].map(|y| height(&navmesh, [3.0, y, 3.0])), [Some(0.0), Some(0.8)]);
}

#[test]
fn a_long_thin_reach_finds_ground_that_is_not_the_nearest() {
    // Its long side, once eroded, runs through (8, 0, 10) or thereabouts.
    let wedge = [Triangle::new([[0.0, 0.0, 0.0], [0.0, 0.0, 19.0], [19.0, 0.0, 0.0]])];
    let navmesh = navmesh(&wedge, &untiled(&wedge, person()));
    let found = navmesh.nearest([10.0, 0.0, 10.0], [5.0, 1.0, 0.1]).unwrap().unwrap().position;
    assert_near(found.z, 9.9, 1e-3);
    assert_near(found.x, 8.4, 0.4);
    assert_eq!(height(&navmesh, found - Vec3::new(0.01, 0.0, 0.0)), Some(0.0));
    assert_eq!(height(&navmesh, found + Vec3::new(0.01, 0.0, 0.0)), None);
}

#[test]
fn a_partial_path_ends_at_the_nearest_point_that_can_be_reached() {
    let wall = block([15.0, 15.1], [0.0, 3.0], [0.0, 30.0]);
    let navmesh = navmesh(&[floor([0.0, 30.0], 0.0, [0.0, 30.0]), wall].concat(), &person());
    let mut random = Rng::with_seed(83);
    for _ in 0..200 {
        let [from, to] =
            [1.0, 16.0].map(|x| Vec3::new(x + 13.0 * random.f32(), 0.0, 1.0 + 28.0 * random.f32()));
        let route = route(&navmesh, from, to);
        assert_eq!(route.status, PathStatus::Unreachable);
        assert_near(route.points.last().unwrap().distance(Vec3 { x: 14.6, ..to }), 0.0, 1e-3);
    }
}

#[test]
fn a_path_to_a_point_above_one_of_its_corners_takes_every_turn() {
    // Both turns of the spiral have their corners in the same places.
    let spiral = random::spiral(1.0, 4.0, 3.0);
    let navmesh = navmesh(&spiral, &person());
    let foot = [2.5, 0.2, 0.9];
    let climb = route(&navmesh, foot, [2.5, 5.8, -0.9]);
    assert!(climb.status == PathStatus::Complete && climb.points.len() > 8);
    for corners in 2..=climb.points.len() {
        let part = route(&navmesh, foot, climb.points[corners - 1]);
        assert_eq!(part.points[..part.points.len() - 1], climb.points[..corners - 1]);
    }
}

#[test]
fn a_step_without_headroom_is_walked_round_along_either_axis() {
    // Each side of the step has headroom, but not the way from one to the other.
    let step = [
        floor([0.0, 6.0], 0.0, [0.0, 6.0]),
        floor([4.0, 3.0], 1.8, [3.0, 3.2]),
        floor([3.0, 4.0], 0.2, [3.2, 3.4]),
    ];
    let mut settings = person();
    (settings.agent_radius, settings.merge_region_cells) = (0.0, 10_000);
    for turn in [|at| at, |at: Vec3| Vec3::new(at.z, at.y, 6.0 - at.x)] {
        let navmesh = navmesh(&moved(step.concat(), turn), &settings);
        let [from, to] = [[3.4, 0.0, 3.1], [3.4, 0.2, 3.3]].map(|end| turn(end.into()));
        let route = route(&navmesh, from, to);
        assert_eq!(route.points.len(), 3);
        assert_near(route.points[1].distance(turn(Vec3::new(3.0, 0.0, 3.2))), 0.0, 1e-4);
    }
}

fn empty_navmesh(set: &TileSet<Vec<u8>>) -> NavMesh<Vec<u8>> {
    let size = NavMeshSize::new(99, set.as_bytes().len());
    NavMesh::new(set.grid(), &size, vec![0xa5; size.storage_bytes()]).unwrap()
}

#[test]
fn load_order_leaves_no_trace_in_paths() {
    let mut random = Rng::with_seed(82);
    // Symmetric, so that there are ties to break.
    let posts = (0..9_u8).map(|index| {
        [index % 3, index / 3].map(|step| [5.4, 7.4].map(|at| at + 6.4 * f32::from(step)))
    });
    let set = bake(
        &[
            floor([0.0, 25.6], 0.0, [0.0, 25.6]),
            posts.flat_map(|[x, z]| block(x, [0.0, 3.0], z)).collect(),
        ]
        .concat(),
        &person(),
    );
    let mut tiles: Vec<Tile<'_>> = set.tiles().map(Result::unwrap).collect();
    let places: Vec<_> = (0..16_u8)
        .map(|index| [3.2 + 6.4 * f32::from(index % 4), 0.0, 3.2 + 6.4 * f32::from(index / 4)])
        .collect();
    let all_routes = |navmesh: &NavMesh<Vec<u8>>| {
        places
            .iter()
            .flat_map(|&from| places.iter().map(move |&to| route(navmesh, from, to)))
            .collect::<Vec<_>>()
    };

    let mut navmesh = empty_navmesh(&set);
    tiles.iter().for_each(|tile| navmesh.add_tile(tile).unwrap());
    let expected = all_routes(&navmesh);
    for _ in 0..8 {
        random.shuffle(&mut tiles);
        tiles[..9].iter().for_each(|tile| assert!(navmesh.remove_tile(tile.coord())));
        random.shuffle(&mut tiles);
        tiles.iter().for_each(|tile| navmesh.add_tile(tile).unwrap());
        assert_eq!(all_routes(&navmesh), expected);
    }
}

#[test]
fn a_missing_tile_is_told_from_an_empty_one() {
    let triangles = floor([0.0, 19.0], 0.0, [0.0, 6.0]);
    let set = bake(&triangles, &person());
    let middle = TileCoord::new(1, 0);
    let west = [1.0, 0.0, 3.0];
    let between = [9.0, 0.0, 3.0];
    let east = [18.0, 0.0, 3.0];
    let outside = [50.0, 0.0, 50.0];

    let mut copied = empty_navmesh(&set);
    set.tiles().for_each(|tile| copied.add_tile(&tile.unwrap()).unwrap());
    assert_eq!(route(&copied, west, outside).status, PathStatus::TileNotLoaded);
    copied.set_extent(set.grid().tiles_in(&bounds(&triangles)));
    assert_eq!(
        [route(&copied, outside, west).status, route(&copied, west, outside).status],
        [PathStatus::StartOffMesh, PathStatus::EndOffMesh]
    );
    copied.remove_tile(middle);
    let partial = route(&copied, west, east);
    assert_eq!(
        (partial.status, partial.points.last()),
        (PathStatus::TileNotLoaded, Some(&Vec3::new(6.4, 0.0, 3.0)))
    );
    copied.add_tile(&baker(&person()).bake(middle, &mesh(&[])).unwrap()).unwrap();
    assert_eq!(
        [route(&copied, west, east).status, route(&copied, west, between).status],
        [PathStatus::Unreachable, PathStatus::EndOffMesh]
    );

    let size = NavMeshSize::of(&set);
    let mut in_place = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    assert_eq!(
        [0, 2, 3].map(|x| in_place.load_tile(TileCoord::new(x, 0))),
        [Ok(true), Ok(true), Ok(false)]
    );
    let statuses = [between, east, outside].map(|end| route(&in_place, west, end).status);
    assert_eq!(
        statuses,
        [PathStatus::TileNotLoaded, PathStatus::TileNotLoaded, PathStatus::EndOffMesh]
    );
    in_place.load_tile(middle).unwrap();
    assert_eq!(
        (route(&in_place, west, east).status, in_place.usage().tile_bytes.high_water),
        (PathStatus::Complete, 0)
    );
}

#[test]
fn stale_references_other_settings_and_unsound_points_are_refused() {
    let triangles = floor([0.0, 6.0], 0.0, [0.0, 6.0]);
    let set = bake(&triangles, &person());
    let mut navmesh = empty_navmesh(&set);
    let tile = set.tiles().next().unwrap().unwrap();
    navmesh.add_tile(&tile).unwrap();
    let reference = navmesh.nearest([3.0, 0.0, 3.0], [1.0; 3]).unwrap().unwrap().polygon;
    assert_eq!(navmesh.polygon(reference).unwrap().corners().len(), 4);
    navmesh.add_tile(&tile).unwrap();
    assert_eq!(navmesh.polygon(reference).unwrap_err(), Error::StaleHandle);

    let mut other = person();
    other.max_slope_degrees = 30.0;
    assert_eq!(
        navmesh.add_tile(&bake(&triangles, &other).tiles().next().unwrap().unwrap()),
        Err(Error::OtherSettings)
    );

    let query = PathQuery::new(Vec3::ZERO, Vec3::ZERO);
    for query in [
        PathQuery::new([f32::NAN; 3], Vec3::ZERO),
        PathQuery::new(Vec3::ZERO, [f32::INFINITY; 3]),
        query.snap_within([-1.0; 3]),
    ] {
        assert!(matches!(
            navmesh.find_path(&query, &mut vec![0; 999], &mut []),
            Err(Error::Invalid { .. })
        ));
    }
}
