//! Raycasts and sliding moves along the navmesh, compared with brute force on the same polygons.

use fastrand::Rng;
use trailcast::{PathQuery, PolygonRef, Vec3};

use crate::support::{flat_level::FlatLevel, *};

#[test]
fn a_ray_stays_on_the_mesh_and_stops_only_where_it_would_leave() {
    let mut blocked = 0;
    for mut flat in seeds(12).map(FlatLevel::new) {
        for _ in 0..60 {
            let from = flat.point();
            let to = random::point(&mut flat.rng, 15.0) + 13.0;
            let mut buffer = [PolygonRef::NONE; 99];
            let (hit, through) =
                flat.navmesh.navigator().raycast_through(&from, to, &mut buffer).unwrap();
            let end = hit.end.position;
            let to = Vec3 { y: 0.0, ..to };
            let heading = (to - from.position).normalized().unwrap();
            assert!(
                flat.is_clear(from.position, end)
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
                    let leaves = |direction: Vec3| {
                        [3e-4, 1e-3, 1e-2]
                            .iter()
                            .any(|&step| flat.distance_to_navmesh(end + direction * step) > 0.0)
                    };
                    let mut corners = flat.polygons.iter().flat_map(|(_, corners)| corners);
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
fn a_ray_follows_every_segment_of_a_path_though_they_run_along_walls_and_graze_corners() {
    let mut segments = 0;
    for seed in seeds(40) {
        let mut rng = Rng::with_seed(seed);
        let navmesh = navmesh(&random::level(&mut rng), &random::settings(&mut rng));
        let navigator = navmesh.navigator();
        let mut scratch = search_scratch();
        for _ in 0..40 {
            let [Some(from), Some(to)] = [(); 2].map(|()| navigator.random_point(rng.u64(..)))
            else {
                break;
            };
            let route = navigator
                .find_route(&PathQuery::new(from.position, to.position), &mut scratch)
                .unwrap();
            let mut buffer = [trailcast::Waypoint::default(); 99];
            for ends in navigator
                .waypoints(&route, trailcast::Markers::None, &mut buffer)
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
                segments += 1;
            }
        }
    }
    assert!(segments > 2000, "{segments}");
}

#[test]
fn a_ray_along_a_border_changes_sides_to_pass_walls_on_either() {
    // The border between two rows of tiles is z = 6, and a gap in each row ends on it.
    let rectangles = [[[0, 8], [0, 6]], [[9, 25], [0, 6]], [[0, 16], [6, 12]], [[17, 25], [6, 12]]];
    let navmesh = synthetic_tiles::navmesh_of_rectangles(&rectangles, 0, 6);
    let cast = |z: f32| {
        navmesh.navigator().raycast(
            &navmesh.nearest([1.0, 0.0, z], [0.0, 1.0, 0.0]).unwrap().unwrap(),
            [24.0, 0.0, z],
        )
    };
    assert_eq!([5.9, 6.0, 6.1].map(|z| cast(z).unwrap().end.position.x.round()), [8.0, 24.0, 16.0]);
}

#[test]
fn a_move_slides_until_no_step_along_the_mesh_brings_its_target_nearer() {
    let open = navmesh(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), &person_settings());
    let slid = |to: [f32; 3]| {
        open.navigator()
            .move_along(&open.nearest([2.0, 0.0, 2.0], [1.0; 3]).unwrap().unwrap(), to)
            .unwrap()
            .position
    };
    let edge = LEDGE_MARGIN as f32;
    assert_near(slid([25.0, 9.0, -40.0]).distance([25.0, 0.0, edge].into()), 0.0, 1e-4);
    assert_near(slid([99.0, 0.0, -40.0]).distance([30.0 - edge, 0.0, edge].into()), 0.0, 1e-4);

    for mut flat in seeds(12).map(FlatLevel::new) {
        for _ in 0..100 {
            let from = flat.point();
            let to = Vec3 { y: 0.0, ..from.position + random::point(&mut flat.rng, 5.0) };
            let navigator = flat.navmesh.navigator();
            let end = navigator.move_along(&from, to).unwrap().position;
            assert!(
                flat.distance_to_navmesh(end) < 3e-4
                    && end.distance(to)
                        <= navigator.raycast(&from, to).unwrap().end.position.distance(to) + 3e-4
            );
            let ring: Vec<Vec3> = (0..64_u8)
                .map(|step| (f32::from(step) * 0.098).sin_cos())
                .map(|(x, z)| end + Vec3::new(x, 0.0, z) * 1e-3)
                .collect();
            let on_mesh: Vec<bool> =
                ring.iter().map(|&beside| flat.distance_to_navmesh(beside) == 0.0).collect();
            // Two polygons that only touch at a vertex have no portal between them.
            let is_pinched =
                (0..64).filter(|&at| on_mesh[at] != on_mesh[(at + 1) % 64]).count() > 2;
            // A slide never moves away from its target to get round a vertex, however near that is.
            let to_corner = |corner: &[f64; 2]| {
                (corner[0] - f64::from(end.x)).hypot(corner[1] - f64::from(end.z))
            };
            let is_by_corner = flat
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
