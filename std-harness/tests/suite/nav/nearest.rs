//! Snapping a point to the nearest polygon, and heights on a polygon.

use fastrand::Rng;
use trailcast::{BakeSettings, PathStatus, Triangle, UpAxis, Vec3};

use crate::support::*;

#[test]
fn the_nearest_point_is_as_near_as_any_polygon_comes() {
    let mut rng = Rng::with_seed(81);
    let pad = |_| {
        let at = random::point(&mut rng, 15.0);
        floor([at.x, at.x + 3.5], (at.y / 3.0).round() * 3.0, [at.z, at.z + 3.5])
    };
    let mut settings = person_settings();
    settings.agent_climb = 0.0;
    let navmesh = navmesh(&(0..40).flat_map(pad).collect::<Vec<_>>(), &settings);
    let polygons: Vec<Vec<Vec3>> = navmesh
        .tiles()
        .flat_map(|tile| tile.polygons())
        .map(|polygon| polygon.corners().collect())
        .collect();
    for _ in 0..2000 {
        let point = random::point(&mut rng, 22.0);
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
    let mut settings = person_settings();
    settings.agent_height = 0.7;
    settings.agent_climb = 0.6;
    let storeys = [0.0, 0.8].map(|y| floor([0.0, 6.0], y, [0.0, 6.0])).concat();
    let navmesh = navmesh(&storeys, &settings);
    assert_eq!([0.3, 0.5].map(|y| height(&navmesh, [3.0, y, 3.0])), [Some(0.0), Some(0.8)]);
}

#[test]
fn a_long_thin_search_box_finds_ground_that_is_not_the_nearest() {
    // The wedge's long side, once eroded, runs through (8, 0, 10) or thereabouts.
    let wedge = [Triangle::new([[0.0, 0.0, 0.0], [0.0, 0.0, 19.0], [19.0, 0.0, 0.0]])];
    let navmesh = navmesh(&wedge, &untiled(&wedge, person_settings()));
    let found = navmesh.nearest([10.0, 0.0, 10.0], [5.0, 1.0, 0.1]).unwrap().unwrap().position;
    assert_near(found.z, 9.9, 1e-3);
    assert_near(found.x, 8.4, 0.4);
    assert_eq!(height(&navmesh, found - Vec3::new(0.01, 0.0, 0.0)), Some(0.0));
    assert_eq!(height(&navmesh, found + Vec3::new(0.01, 0.0, 0.0)), None);
}

#[test]
fn a_lone_square_has_its_height_on_every_edge_and_takes_a_start_from_outside() {
    let navmesh = synthetic_tiles::navmesh_of_rectangles(&[[[0, 4], [0, 4]]], 1, 0);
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
    let route = find_path(&navmesh, snapped.position, [1.0, 1.0, 2.0]);
    assert_eq!((route.status, route.length), (PathStatus::Complete, 3.0));
}

#[test]
fn among_many_separate_polygons_the_one_below_is_the_nearest() {
    let squares: Vec<_> = (0..225)
        .map(|index| [index % 15, index / 15].map(|step| [2 * step, 2 * step + 1]))
        .collect();
    let navmesh = synthetic_tiles::navmesh_of_rectangles(&squares, 0, -1);
    for ([x, z], polygon) in squares.iter().zip(all_polygons(&navmesh)) {
        let above = Vec3::new(x[0] as f32 + 0.5, 0.3, z[0] as f32 + 0.5);
        let found = navmesh.nearest(above, [100.0; 3]).unwrap().unwrap();
        assert_eq!((found.polygon, found.position.distance(above)), (polygon, 0.3));
    }
}

#[test]
fn a_low_wide_robot_in_millimetres_finds_ground_from_beside_a_wall() {
    let mut settings = BakeSettings::for_agent(170.0, 90.0, 18.0);
    settings.up = UpAxis::Z;
    let room =
        transformed(floor([0.0, 4000.0], 0.0, [-4000.0, 0.0]), |point| UpAxis::Z.to_world(point));
    let path = find_path(&navmesh(&room, &settings), [2000.0, 20.0, 0.0], [2000.0, 2000.0, 0.0]);
    assert_eq!(path.status, PathStatus::Complete);
    assert_eq!(settings.grid().unwrap().snap_reach(), Vec3::new(297.5, 297.5, 90.0));
}
