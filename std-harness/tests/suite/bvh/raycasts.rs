//! Raycasts against one mesh: agreement with brute force, ranges, ties and invalid input.

use fastrand::Rng;
use trailcast::{Error, MeshData, Query, Ray, Triangle, Vec3};
use trailcast_std::level::build_mesh;

use crate::support::*;

#[test]
fn rays_equal_brute_force_at_any_scale() {
    let mut rng = Rng::with_seed(10);
    let mut hits = 0;
    let mut misses = 0;
    for round in 0..45 {
        let scale = [1e-3, 1.0, 1e3][round % 3];
        let count = [1, 9, 70, 600, 2500][round % 5];
        let triangles = random::soup(&mut rng, count, 5.0 * scale, scale);
        let mesh = mesh(&triangles);
        for _ in 0..400 {
            let ray = Ray::new(
                random::point(&mut rng, 6.0 * scale),
                random::point(&mut rng, 1.0),
                9.0 * scale,
            )
            .unwrap();
            let Some(expected) = reference::crossings(&triangles, &ray) else { continue };
            let found = mesh.raycast(&ray);
            assert_eq!(
                (found.is_some(), mesh.is_hit(&ray)),
                (!expected.is_empty(), !expected.is_empty())
            );
            misses += usize::from(found.is_none());
            let Some(found) = found else { continue };
            let tolerance = 1e-4 * f64::from(scale);
            assert_near(found.distance, expected[0].distance, tolerance);
            assert_near(
                found.position.distance(ray.at(expected[0].distance as f32)),
                0.0,
                tolerance,
            );
            let expected =
                expected.iter().find(|crossing| crossing.triangle == found.triangle).unwrap();
            assert_near(found.distance, expected.distance, tolerance);
            assert_eq!(found.entering, expected.entering);
            for axis in 0..3 {
                let side = if expected.entering { 1.0 } else { -1.0 };
                assert_near(found.normal.to_array()[axis], side * expected.normal[axis], 1e-4);
                assert_near(found.barycentrics[axis], expected.barycentrics[axis], 2e-3);
            }
            hits += 1;
        }
    }
    assert!(hits > 3000 && misses > 3000, "{hits} hits, {misses} misses");
}

#[test]
fn a_ray_through_a_sliver_hits_where_the_sliver_is() {
    let rng = &mut Rng::with_seed(15);
    let mut hits = 0;
    for _ in 0..40_000 {
        let [a, b, origin] = [(); 3].map(|()| random::point(rng, 3.0));
        let sliver = Triangle::new([a, b, a.lerp(b, rng.f32()) + random::point(rng, 1e-6)]);
        let target = a.lerp(b, rng.f32());
        let along = (b - a).normalized().unwrap();
        let ray = Ray::new(origin, target - origin, 99.0).unwrap();
        if let Some(hit) = mesh(&[sliver]).raycast(&ray) {
            assert!(
                (hit.position - a).cross(along).length() < 1e-4
                    && hit.normal.dot(along).abs() < 1e-3,
                "{sliver:?}: {hit:?}"
            );
            hits += 1;
        }
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn an_empty_tree_misses_and_degenerate_triangles_are_passed_over() {
    let ray = Ray::new([1.0, 3.0, 1.0], DOWN, 10.0).unwrap();
    assert_eq!(mesh(&[]).raycast(&ray), None);
    assert_eq!(scene(&[(0, vec![])]).raycast_block(&ray, &Query::new()), None);
    let triangles = [
        Triangle::new([[1.0, 2.0, 1.0]; 3]),
        Triangle::new([[0.0, 1.0, 0.0], [1.0, 1.0, 1.0], [2.0, 1.0, 2.0]]),
        Triangle::new([[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 0.0]]),
    ];
    let hit = mesh(&triangles).raycast(&ray).unwrap();
    assert_eq!((hit.distance, hit.triangle, hit.normal), (3.0, 2, Vec3::new(0.0, 1.0, 0.0)));
}

#[test]
fn the_range_includes_both_its_ends_and_a_mesh_includes_its_rim() {
    let mesh = mesh(&floor([0.0, 4.0], 0.0, [0.0, 4.0]));
    let cast = |origin: [f32; 3], range| {
        mesh.raycast(&Ray::new(origin, DOWN, range).unwrap()).map(|hit| hit.distance)
    };
    assert_eq!(
        [cast([1.0, 2.0, 2.0], 2.0), cast([1.0, 2.0, 2.0], 1.999), cast([1.0, 0.0, 2.0], 0.0)],
        [Some(2.0), None, Some(0.0)]
    );
    for [x, z] in [[0.0, 0.0], [0.0, 4.0], [4.0, 0.0], [4.0, 4.0], [4.0, 1.0]] {
        assert_eq!(cast([x, 2.0, z], 9.0), Some(2.0));
    }
}

#[test]
fn among_coplanar_triangles_the_winner_is_the_same_in_any_tree() {
    let mut rng = Rng::with_seed(13);
    let tilt = |corner: Vec3| Vec3::new(corner.x, 0.3 * corner.x - 0.2 * corner.z, corner.z);
    let mut triangles = transformed(random::soup(&mut rng, 150, 3.0, 3.0), tilt);
    triangles.extend_from_within(..50);
    let whole = mesh(&triangles);
    let singles: Vec<_> = triangles.chunks(1).map(mesh).collect();
    for round in 0..3000 {
        let origin = random::point(&mut rng, 4.0);
        let target = tilt(random::point(&mut rng, 3.0));
        let origin = if round % 3 == 0 { tilt(origin) } else { origin };
        let ray = Ray::new(origin, target - origin, 100.0).unwrap();
        let alone = (0..)
            .zip(&singles)
            .filter_map(|(index, single)| Some((single.raycast(&ray)?.distance, index)));
        let expected = alone.min_by(|left, right| left.partial_cmp(right).unwrap());
        assert_eq!(whole.raycast(&ray).map(|hit| (hit.distance, hit.triangle)), expected);
    }
}

#[test]
fn hits_carry_their_triangles_material() {
    let level = level(&floor([0.0, 4.0], 0.0, [0.0, 4.0]));
    let mesh = build_mesh(
        &MeshData::new(&level.vertices, &level.objects[0].triangles).with_materials(&[7, 9]),
    )
    .unwrap();
    let material =
        |x, z| mesh.raycast(&Ray::new([x, 1.0, z], DOWN, 2.0).unwrap()).unwrap().material;
    assert_eq!([material(1.0, 3.0), material(3.0, 1.0)], [7, 9]);
}

#[test]
fn invalid_rays_and_meshes_are_errors() {
    let nan = [f32::NAN, 0.0, 0.0];
    let up = [0.0, 1.0, 0.0];
    let rays = [
        (nan, up, 1.0),
        ([1e30; 3], up, 1.0),
        (up, nan, 1.0),
        (up, [0.0; 3], 1.0),
        (up, [f32::INFINITY; 3], 1.0),
        (up, up, -1.0),
        (up, up, f32::NAN),
    ];
    for (origin, direction, range) in rays {
        assert!(matches!(Ray::new(origin, direction, range), Err(Error::Invalid { .. })));
    }
    let fault = |data: MeshData<'_>| build_mesh(&data).unwrap_err().downcast::<Error>().unwrap();
    assert_eq!(
        fault(MeshData::new(&[up], &[[0, 0, 0], [0, 3, 0]])),
        Error::BadIndex { triangle: 1, vertex: 3 }
    );
    assert!(matches!(fault(MeshData::new(&[up, nan], &[[0, 1, 0]])), Error::Invalid { .. }));
    assert!(matches!(
        fault(MeshData::new(&[up], &[[0, 0, 0]]).with_materials(&[1, 2])),
        Error::Invalid { .. }
    ));
}
