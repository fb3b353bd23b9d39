//! Rays against one mesh.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use trailcast::{Error, Hit, HitBuffer, Mesh, MeshData, Query, Ray, Triangle, Vec3};
use trailcast_harness::level::build_mesh;

use crate::support::{
    bodies::{Body, Form, Kind, Style},
    random, reference, *,
};

#[test]
fn rays_equal_brute_force_at_any_scale() {
    let mut random = Rng::with_seed(10);
    let mut hits = 0;
    let mut misses = 0;
    for round in 0..45 {
        let scale = [1e-3, 1.0, 1e3][round % 3];
        let count = [1, 9, 70, 600, 2500][round % 5];
        let triangles = random::soup(&mut random, count, 5.0 * scale, scale);
        let mesh = mesh(&triangles);
        for _ in 0..400 {
            let ray = Ray::new(
                random::point(&mut random, 6.0 * scale),
                random::point(&mut random, 1.0),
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

/// A closed, lumpy ball, all of which can be seen from near its middle.
fn lumpy_ball(random: &mut Rng, rings: usize) -> Vec<Triangle> {
    let radii: Vec<f32> = (0..rings * rings).map(|_| 1.0 + random.f32() / rings as f32).collect();
    let at = |ring: usize, step: usize| {
        if ring.is_multiple_of(rings) {
            return [0.0, if ring == 0 { 1.0 } else { -1.0 }, 0.0];
        }
        let down = PI * ring as f32 / rings as f32;
        let round = TAU * (step % rings) as f32 / rings as f32;
        (Vec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin())
            * radii[ring * rings + step % rings])
            .to_array()
    };
    let squares = (0..rings * rings).map(|index| (index / rings, index % rings));
    squares
        .flat_map(|(ring, step)| {
            quad([at(ring, step), at(ring, step + 1), at(ring + 1, step + 1), at(ring + 1, step)])
        })
        .collect()
}

#[test]
fn no_ray_leaks_through_an_edge_or_a_vertex_and_each_crosses_once() {
    let mut random = Rng::with_seed(11);
    let unit = [-1.0, 1.0];
    let mut cast = 0;
    let shapes = [
        lumpy_ball(&mut random, 9),
        lumpy_ball(&mut random, 60),
        block(unit, unit, unit),
        block([-900.0, 700.0], unit, unit),
    ];
    let places = [
        (1.0, Vec3::ZERO),
        (1e-3, Vec3::ZERO),
        (1e3, Vec3::ZERO),
        (1.0, Vec3::new(1000.3, -70.1, 333.3)),
    ];
    for (shape, (scale, center)) in
        shapes.iter().flat_map(|shape| places.map(|place| (shape, place)))
    {
        let triangles = moved(shape.clone(), |corner| corner * scale + center);
        let mesh = mesh(&triangles);
        let scene = scene(&[(0, triangles.clone())]);
        let every = Query::new().no_block(true).every_crossing(true);
        let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
        for round in 0..64_000 {
            let corners = triangles[random.usize(..triangles.len())].corners;
            let corner = random.usize(..3);
            let target = corners[corner]
                .lerp(corners[(corner + 1) % 3], [0.0, 0.5, random.f32(), random.f32()][round % 4]);
            let origin =
                center + random::point(&mut random, 0.1 * scale) * f32::from(round % 5 != 0);
            let ray = Ray::new(origin, target - origin, f32::INFINITY).unwrap();
            let hit = mesh.raycast(&ray).unwrap_or_else(|| panic!("{ray:?} leaked"));
            assert_near(hit.distance / origin.distance(target), 1.0, 1e-3);
            scene.raycast(&ray, &every, &mut hits);
            assert_eq!(hits.touches().len(), 1, "{ray:?}");
            cast += 1;
        }
    }
    assert!(cast >= 1_000_000);
}

#[test]
fn rays_through_a_turned_stretched_or_mirrored_mesh_equal_brute_force_and_never_leak() {
    let random = &mut Rng::with_seed(14);
    let mut crossed = 0;
    let every = Query::new().no_block(true).every_crossing(true);
    let mut hits = HitBuffer::new([Hit::EMPTY; 8]);
    for _ in 0..60 {
        let triangles = lumpy_ball(random, 9);
        let transform = Body::random(random, Kind::Mesh, Style::Any, 1.0)
            .at(random::point(random, 9.0))
            .transform;
        let body = Body { form: Form::Mesh(triangles.clone(), mesh(&triangles)), transform };
        let scene = body.alone(0);
        let in_world =
            moved(triangles, |corner| body.to_world(corner).map(|part| part as f32).into());
        let mirrors = transform.scale.to_array().iter().product::<f32>() < 0.0;
        for _ in 0..300 {
            let [from, to, _] = in_world[random.usize(..in_world.len())].corners;
            let at_seam = Ray::new(
                transform.position,
                from.lerp(to, random.f32().powi(9)) - transform.position,
                9.0,
            )
            .unwrap();
            scene.raycast(&at_seam, &every, &mut hits);
            assert!(matches!(hits.touches(), [hit] if !hit.entering), "{at_seam:?}");

            let ray = Ray::new(
                transform.position + random::point(random, 2.0),
                random::point(random, 1.0),
                3.0,
            )
            .unwrap();
            let Some(expected) = reference::crossings(&in_world, &ray) else { continue };
            scene.raycast(&ray, &every, &mut hits);
            assert_eq!(hits.touches().len(), expected.len());
            for (hit, expected) in hits.touches().iter().zip(expected) {
                assert_eq!(
                    (hit.triangle, hit.entering),
                    (expected.triangle, expected.entering != mirrors)
                );
                assert_near(hit.distance, expected.distance, 1e-4);
                assert_near(
                    reference::dot(reference::widen(hit.normal), expected.normal),
                    if expected.entering { 1.0 } else { -1.0 },
                    1e-6,
                );
                crossed += 1;
            }
        }
    }
    assert!(crossed > 1000, "{crossed}");
}

#[test]
fn a_ray_through_a_sliver_hits_where_the_sliver_is() {
    let random = &mut Rng::with_seed(15);
    let mut hits = 0;
    for _ in 0..40_000 {
        let [a, b, origin] = [(); 3].map(|()| random::point(random, 3.0));
        let sliver = Triangle::new([a, b, a.lerp(b, random.f32()) + random::point(random, 1e-6)]);
        let target = a.lerp(b, random.f32());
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
fn no_ray_leaks_at_the_near_end_of_a_very_long_edge() {
    let mut random = Rng::with_seed(12);
    let mesh = mesh(&block([-3000.0, 5000.0], [0.0, 1.0], [0.0, 1.0]));
    for _ in 0..100_000 {
        let origin = Vec3::new(0.0, 0.02, 0.02) + random::point(&mut random, 0.01);
        let target = Vec3::new(random::between(&mut random, -0.3, 0.3), 0.0, 0.0);
        assert!(mesh.is_hit(&Ray::new(origin, target - origin, f32::INFINITY).unwrap()));
    }
}

#[test]
fn rays_down_at_the_seams_of_a_grid_hit_once_with_either_zero() {
    let scene = scene(&[(0, tiled_floor(8))]);
    let mut hits = HitBuffer::new([Hit::EMPTY; 8]);
    for (x, z) in
        (1..16_u8).flat_map(|x| (1..16_u8).map(move |z| (0.5 * f32::from(x), 0.5 * f32::from(z))))
    {
        for direction in
            [[0.0, -1.0, 0.0], [-0.0, -1.0, 0.0], [0.0, -1.0, -0.0], [-0.0, -1.0, -0.0]]
        {
            let ray = Ray::new([x, 3.0, z], direction, 10.0).unwrap();
            assert_eq!(scene.raycast_block(&ray, &Query::new()).unwrap().distance, 3.0);
            scene.raycast(&ray, &Query::new().no_block(true).every_crossing(true), &mut hits);
            assert_eq!(hits.touches().iter().map(|hit| hit.distance).collect::<Vec<_>>(), [3.0]);
        }
    }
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
    let mut random = Rng::with_seed(13);
    let tilt = |corner: Vec3| Vec3::new(corner.x, 0.3 * corner.x - 0.2 * corner.z, corner.z);
    let mut triangles = moved(random::soup(&mut random, 150, 3.0, 3.0), tilt);
    triangles.extend_from_within(..50);
    let (whole, singles): (_, Vec<_>) = (mesh(&triangles), triangles.chunks(1).map(mesh).collect());
    for round in 0..3000 {
        let origin = random::point(&mut random, 4.0);
        let target = tilt(random::point(&mut random, 3.0));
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
fn inputs_that_defeat_the_heuristic_still_give_a_tree_within_its_limits() {
    let pane = |x: f32| Triangle::new([[x, -x, -x], [x, -x, x], [x, x, 0.0]]);
    let nested: Vec<_> = (0..3000).map(|step| pane(1e-9 * 1.0138_f32.powi(step))).collect();
    let scattered_nines = (0..9000_u16)
        .map(|index| pane(f32::from(index / 9 + 1).powi(3) * 0.5 + f32::from(index % 9 / 8)))
        .collect();
    for triangles in [nested, vec![pane(1.0); 5000], scattered_nines] {
        let built = mesh(&triangles);
        let loaded = Mesh::from_bytes(built.as_bytes()).unwrap();
        assert_eq!(loaded.triangles().count(), triangles.len());
        assert_eq!(
            loaded
                .raycast(&Ray::new(Vec3::ZERO, [1.0, 0.0, 0.0], f32::MAX).unwrap())
                .unwrap()
                .triangle,
            0
        );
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
fn unsound_rays_and_meshes_are_errors() {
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
    let fault = |data: MeshData<'_>| build_mesh(&data).unwrap_err();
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
