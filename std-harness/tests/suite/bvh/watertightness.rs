//! No ray leaks between triangles that share an edge or a vertex, or hits such a seam twice.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use trailcast::{Hit, HitBuffer, Query, Ray, Triangle, Vec3};

use crate::support::{
    shapes::{Sampling, ShapeKind, TestGeometry, TestShape},
    *,
};

/// A closed, lumpy ball that is star-shaped about every point near its centre.
fn lumpy_ball(rng: &mut Rng, rings: usize) -> Vec<Triangle> {
    let radii: Vec<f32> = (0..rings * rings).map(|_| 1.0 + rng.f32() / rings as f32).collect();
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
    let mut rng = Rng::with_seed(11);
    let unit = [-1.0, 1.0];
    let mut cast = 0;
    let shapes = [
        lumpy_ball(&mut rng, 9),
        lumpy_ball(&mut rng, 60),
        closed_box(unit, unit, unit),
        closed_box([-900.0, 700.0], unit, unit),
    ];
    let placements = [
        (1.0, Vec3::ZERO),
        (1e-3, Vec3::ZERO),
        (1e3, Vec3::ZERO),
        (1.0, Vec3::new(1000.3, -70.1, 333.3)),
    ];
    for (shape, (scale, center)) in
        shapes.iter().flat_map(|shape| placements.map(|placement| (shape, placement)))
    {
        let triangles = transformed(shape.clone(), |corner| corner * scale + center);
        let mesh = mesh(&triangles);
        let scene = scene(&[(0, triangles.clone())]);
        let every = Query::new().no_block(true).every_crossing(true);
        let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
        for round in 0..64_000 {
            let corners = triangles[rng.usize(..triangles.len())].corners;
            let corner = rng.usize(..3);
            let target = corners[corner]
                .lerp(corners[(corner + 1) % 3], [0.0, 0.5, rng.f32(), rng.f32()][round % 4]);
            let origin = center + random::point(&mut rng, 0.1 * scale) * f32::from(round % 5 != 0);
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
    let rng = &mut Rng::with_seed(14);
    let mut crossed = 0;
    let every = Query::new().no_block(true).every_crossing(true);
    let mut hits = HitBuffer::new([Hit::EMPTY; 8]);
    for _ in 0..60 {
        let triangles = lumpy_ball(rng, 9);
        let transform = TestShape::random(rng, ShapeKind::Mesh, Sampling::Any, 1.0)
            .at(random::point(rng, 9.0))
            .transform;
        let test_shape = TestShape {
            geometry: TestGeometry::Mesh(triangles.clone(), mesh(&triangles)),
            transform,
        };
        let scene = test_shape.scene_alone(0);
        let in_world = transformed(triangles, |corner| {
            test_shape.to_world(corner).map(|part| part as f32).into()
        });
        let mirrors = transform.scale.to_array().iter().product::<f32>() < 0.0;
        for _ in 0..300 {
            let [from, to, _] = in_world[rng.usize(..in_world.len())].corners;
            let at_seam = Ray::new(
                transform.position,
                from.lerp(to, rng.f32().powi(9)) - transform.position,
                9.0,
            )
            .unwrap();
            scene.raycast(&at_seam, &every, &mut hits);
            assert!(matches!(hits.touches(), [hit] if !hit.entering), "{at_seam:?}");

            let ray = Ray::new(
                transform.position + random::point(rng, 2.0),
                random::point(rng, 1.0),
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
                    reference::dot(reference::to_f64(hit.normal), expected.normal),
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
fn no_ray_leaks_at_the_near_end_of_a_very_long_edge() {
    let mut rng = Rng::with_seed(12);
    let mesh = mesh(&closed_box([-3000.0, 5000.0], [0.0, 1.0], [0.0, 1.0]));
    for _ in 0..100_000 {
        let origin = Vec3::new(0.0, 0.02, 0.02) + random::point(&mut rng, 0.01);
        let target = Vec3::new(random::between(&mut rng, -0.3, 0.3), 0.0, 0.0);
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
