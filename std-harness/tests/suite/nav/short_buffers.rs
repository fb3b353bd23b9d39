//! Paths, waypoints and corridors that run out of room still say how the search ended, and how much
//! room they needed.

use trailcast::{Corridor, Markers, PathQuery, PathStatus, Vec3, Waypoint};
use trailcast_std::LoadedNavMesh;

use super::*;

const START: [f32; 3] = [1.0, 0.0, 1.0];
const GOALS: [([f32; 3], PathStatus); 2] =
    [([39.0, 0.0, 1.0], PathStatus::Complete), ([52.0, 0.0, 1.0], PathStatus::Unreachable)];

/// A slalom round three walls, and an island beyond its end.
fn slalom() -> LoadedNavMesh {
    let walls = [(10.0, [0.0, 7.0]), (20.0, [3.0, 10.0]), (30.0, [0.0, 7.0])]
        .map(|(x, z)| closed_box([x, x + 0.2], [0.0, 3.0], z));
    let floors = [[0.0, 40.0], [50.0, 55.0]].map(|x| floor(x, 0.0, [0.0, 10.0]));
    navmesh(&[floors.concat(), walls.concat()].concat(), &walker_settings())
}

#[test]
fn a_path_that_doesn_t_fit_keeps_its_route_s_status_and_counts_its_points() {
    let navmesh = slalom();
    let mut scratch = search_scratch();
    for (goal, status) in GOALS {
        let query = PathQuery::new(START, goal).or_nearest();
        let mut buffer = [Vec3::ZERO; 64];
        let whole = navmesh.find_path(&query, &mut scratch, &mut buffer).unwrap();
        let len = whole.points.len();
        assert!(len >= 5 && whole.status == status);
        for room in 0..=len {
            let mut buffer = vec![Vec3::ZERO; room];
            let path = navmesh.find_path(&query, &mut scratch, &mut buffer).unwrap();
            assert_eq!(path.status, if room < len { PathStatus::OutputFull } else { status });
            assert_eq!((path.route_status, path.points_needed), (status, len));
            assert_eq!(path.points, &whole.points[..room]);
        }
    }
}

#[test]
fn waypoints_that_don_t_fit_are_counted_but_a_corridor_s_corners_stop_early() {
    let navmesh = slalom();
    let navigator = navmesh.navigator();
    let corridor = corridor_between(&navmesh, START, GOALS[0].0);
    let route = corridor.route();
    for markers in [Markers::None, Markers::Polygons] {
        let mut buffer = [Waypoint::default(); 99];
        let whole = navigator.waypoints(&route, markers, &mut buffer).unwrap().found();
        for room in 0..=whole.len() {
            let mut buffer = vec![Waypoint::default(); room];
            let some = navigator.waypoints(&route, markers, &mut buffer).unwrap();
            assert_eq!((some.found(), some.needed()), (&whole[..room], whole.len()));
            assert_eq!(some.overflow(), room < whole.len());
        }
    }
    let mut buffer = [Waypoint::default(); 2];
    let corners = corridor.corners(&navigator, &mut buffer).unwrap();
    assert_eq!((corners.found().len(), corners.needed(), corners.overflow()), (2, 3, true));
}

#[test]
fn a_small_corridor_keeps_its_route_s_status_and_names_the_size_that_holds_it() {
    let navmesh = slalom();
    let navigator = navmesh.navigator();
    for (goal, status) in GOALS {
        let planned = |polygons: usize| {
            let storage = vec![0; Corridor::storage_bytes(polygons)];
            let mut corridor = Corridor::new(START, storage).unwrap();
            let query = PathQuery::new(START, goal).or_nearest();
            corridor.plan_with(&navigator, &query, &mut search_scratch()).unwrap();
            corridor
        };
        let small = planned(3);
        assert_eq!(small.status(), Some(PathStatus::OutputFull));
        assert_eq!(small.route_status(), Some(status));
        let exact = planned(small.polygons_needed());
        assert_eq!((exact.status(), exact.route_status()), (Some(status), Some(status)));
        assert_eq!(exact.route().polygons.len(), small.polygons_needed());
    }
}
