//! Where a ray leaves a solid, and the thickness between its entering and leaving hits.

use fastrand::Rng;
use trailcast::{Geometry, Hit, HitBuffer, Query, Ray, Response, Scene, SceneSize, Shape, Vec3};

use crate::support::{
    reference::to_f64,
    separating_axes::RoundedHull,
    shapes::{SOLID_KINDS, Sampling, TestShape, empty_scene},
    *,
};

fn crossings(scene: &Scene<Vec<u8>>, ray: &Ray, query: Query) -> Vec<Hit> {
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.raycast(ray, &query.no_block(true).every_crossing(true), &mut hits);
    hits.touches().to_vec()
}

/// Each touched shape's id and thickness. Shape 9 blocks.
fn thicknesses(scene: &Scene<Vec<u8>>, ray: &Ray, slots: usize) -> Vec<(u32, f32)> {
    let filter = |shape: &Shape| if shape.id == 9 { Response::Block } else { Response::Touch };
    let mut hits = HitBuffer::new(vec![Hit::EMPTY; slots]);
    scene.raycast(ray, &Query::new().every_crossing(true).filter(filter), &mut hits);
    hits.thicknesses(ray).map(|(hit, length)| (hit.id, (length * 1e3).round() / 1e3)).collect()
}

#[test]
fn a_ray_that_enters_a_solid_leaves_it_where_brute_force_finds_it() {
    let mut pierced = 0;
    for seed in seeds(2000) {
        let mut rng = Rng::with_seed(seed);
        let sampling =
            [Sampling::Any, Sampling::AxisAligned, Sampling::Degenerate][seed as usize % 3];
        let test_shape = TestShape::random(&mut rng, SOLID_KINDS[seed as usize % 4], sampling, 1.0);
        let origin = Vec3::new(9.0, 0.0, 0.0) + sampling.point(&mut rng, 2.0);
        let ray = Ray::new(origin, sampling.point(&mut rng, 0.6) - origin, 99.0).unwrap();
        let found = crossings(&test_shape.scene_alone(1), &ray, Query::new());
        if found.is_empty() {
            continue;
        }
        let [entering, leaving] = found[..] else { panic!("{seed}: {found:?}") };
        assert!(entering.entering && !leaving.entering && entering.distance <= leaving.distance);

        // The leaving hit lies between those of a slightly smaller and a slightly larger solid.
        let far = RoundedHull::point(to_f64(ray.at(20.0)));
        let back = to_f64(-ray.direction());
        let left_at = |threshold: f64| {
            far.time_of_impact(&test_shape.parts()[0], back, threshold)
                .map(|distance| 20.0 - distance)
        };
        let distance = f64::from(leaving.distance);
        assert!(distance <= left_at(1e-4).unwrap() + 1e-4, "{seed}");
        if let Some(least) = left_at(-1e-4) {
            assert!(
                distance >= least - 1e-4 && leaving.normal.dot(ray.direction()) < 0.0,
                "{seed}"
            );
            pierced += 1;
        }
    }
    assert!(pierced > 400, "{pierced}");
}

#[test]
fn a_leaving_hit_obeys_the_range_and_culling_and_follows_a_start_inside() {
    let mut scene = empty_scene(2);
    scene.add_shape(&Shape::new(0, Geometry::cuboid([1.0; 3])).at([3.0, 0.0, 0.0])).unwrap();
    scene.add_shape(&Shape::new(1, Geometry::cuboid([0.0, 1.0, 1.0])).at([8.0, 0.0, 0.0])).unwrap();
    let from = |x: f32, range: f32, query: Query| -> Vec<(f32, bool)> {
        let ray = Ray::new([x, 0.0, 0.0], [1.0, 0.0, 0.0], range).unwrap();
        crossings(&scene, &ray, query).iter().map(|hit| (hit.distance, hit.entering)).collect()
    };
    assert_eq!(
        from(0.0, 9.0, Query::new()),
        [(2.0, true), (4.0, false), (8.0, true), (8.0, false)]
    );
    assert_eq!(from(0.0, 3.0, Query::new()), [(2.0, true)]);
    assert_eq!(from(0.0, 9.0, Query::new().cull_back_faces(true)), [(2.0, true), (8.0, true)]);
    assert_eq!(from(3.5, 2.0, Query::new()), [(0.0, true), (0.5, false)]);
    assert_eq!(from(4.0, 2.0, Query::new()), [(0.0, true), (0.0, false)]);
}

#[test]
fn thickness_counts_from_a_start_inside_and_up_to_the_block_the_range_or_the_last_slot() {
    let mut scene = empty_scene(4);
    for (id, from, to) in [(1, -1.0, 2.0), (0, 2.0, 8.0), (2, 1.0, 3.0), (9, 5.0, 6.0)] {
        let slab = Geometry::cuboid([0.5 * (to - from), 1.0, 1.0]);
        scene.add_shape(&Shape::new(id, slab).at([0.5 * (from + to), 0.0, 0.0])).unwrap();
    }
    let ray = |range| Ray::new([0.0; 3], [1.0, 0.0, 0.0], range).unwrap();
    assert_eq!(thicknesses(&scene, &ray(99.0), 8), [(1, 2.0), (2, 2.0), (0, 3.0)]);
    assert_eq!(thicknesses(&scene, &ray(1.5), 8), [(1, 1.5), (2, 0.5)]);
    assert_eq!(thicknesses(&scene, &ray(99.0), 2), [(1, 2.0), (2, 1.0)]);
}

#[test]
fn a_closed_mesh_is_as_thick_as_the_box_that_it_outlines_even_at_a_graze() {
    let cube = mesh(&closed_box([-1.0, 1.0], [-1.0, 1.0], [-1.0, 1.0]));
    let size = SceneSize::of([&cube]).and_shapes(1);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let cube = scene.add_mesh(&cube).unwrap();
    scene.add_shape(&Shape::new(0, Geometry::Mesh(cube))).unwrap();
    scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0; 3]))).unwrap();
    let mut rng = Rng::with_seed(1);
    for round in 0..4000 {
        let origin = Sampling::Any.point(&mut rng, 3.0);
        let on_edge = Vec3::new(1.0, 2.0 * rng.f32() - 1.0, 1.0);
        let aim = if round % 2 == 0 { on_edge } else { Sampling::Any.point(&mut rng, 1.0) };
        let mut lengths = [0.0; 2];
        for (id, length) in thicknesses(&scene, &Ray::new(origin, aim - origin, 99.0).unwrap(), 8) {
            lengths[id as usize] = length;
        }
        assert!((lengths[0] - lengths[1]).abs() < 3e-3, "{round}: {lengths:?}");
    }
}
