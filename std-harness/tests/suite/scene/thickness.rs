//! Where a ray leaves a solid, and how thick that makes it.

use fastrand::Rng;
use trailcast::{Geometry, Hit, HitBuffer, Query, Ray, Response, Scene, SceneSize, Shape, Vec3};

use crate::support::{
    bodies::{Body, SOLIDS, Style, empty_scene},
    exact::Piece,
    reference::widen,
    *,
};

fn crossings(scene: &Scene<Vec<u8>>, ray: &Ray, query: Query) -> Vec<Hit> {
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.raycast(ray, &query.no_block(true).every_crossing(true), &mut hits);
    hits.touches().to_vec()
}

#[test]
fn every_way_in_has_a_way_out_where_brute_force_finds_it() {
    let mut pierced = 0;
    for seed in seeds(2000) {
        let mut random = Rng::with_seed(seed);
        let style = [Style::Any, Style::Square, Style::Degenerate][seed as usize % 3];
        let body = Body::random(&mut random, SOLIDS[seed as usize % 4], style, 1.0);
        let origin = Vec3::new(9.0, 0.0, 0.0) + style.point(&mut random, 2.0);
        let ray = Ray::new(origin, style.point(&mut random, 0.6) - origin, 99.0).unwrap();
        let found = crossings(&body.alone(1), &ray, Query::new());
        if found.is_empty() {
            continue;
        }
        let [way_in, way_out] = found[..] else { panic!("{seed}: {found:?}") };
        assert!(way_in.entering && !way_out.entering && way_in.distance <= way_out.distance);

        // It lies between where the solid is left if it is a little smaller, and a little larger.
        let far = Piece::point(widen(ray.at(20.0)));
        let back = widen(-ray.direction());
        let left_at = |level: f64| far.travel(&body.pieces()[0], back, level).map(|way| 20.0 - way);
        let distance = f64::from(way_out.distance);
        assert!(distance <= left_at(1e-4).unwrap() + 1e-4, "{seed}");
        if let Some(least) = left_at(-1e-4) {
            assert!(
                distance >= least - 1e-4 && way_out.normal.dot(ray.direction()) < 0.0,
                "{seed}"
            );
            pierced += 1;
        }
    }
    assert!(pierced > 400, "{pierced}");
}

#[test]
fn a_way_out_obeys_the_range_and_culling_and_follows_a_start_inside() {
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

/// Each touched shape's id and thickness. Shape 9 blocks.
fn thicknesses(scene: &Scene<Vec<u8>>, ray: &Ray, slots: usize) -> Vec<(u32, f32)> {
    let filter = |shape: &Shape| if shape.id == 9 { Response::Block } else { Response::Touch };
    let mut hits = HitBuffer::new(vec![Hit::EMPTY; slots]);
    scene.raycast(ray, &Query::new().every_crossing(true).filter(filter), &mut hits);
    hits.thicknesses(ray).map(|(hit, length)| (hit.id, (length * 1e3).round() / 1e3)).collect()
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
    let cube = mesh(&block([-1.0, 1.0], [-1.0, 1.0], [-1.0, 1.0]));
    let size = SceneSize::of([&cube]).and_shapes(1);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let cube = scene.add_mesh(&cube).unwrap();
    scene.add_shape(&Shape::new(0, Geometry::Mesh(cube))).unwrap();
    scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0; 3]))).unwrap();
    let mut random = Rng::with_seed(1);
    for round in 0..4000 {
        let origin = Style::Any.point(&mut random, 3.0);
        let on_edge = Vec3::new(1.0, 2.0 * random.f32() - 1.0, 1.0);
        let aim = if round % 2 == 0 { on_edge } else { Style::Any.point(&mut random, 1.0) };
        let mut lengths = [0.0; 2];
        for (id, length) in thicknesses(&scene, &Ray::new(origin, aim - origin, 99.0).unwrap(), 8) {
            lengths[id as usize] = length;
        }
        assert!((lengths[0] - lengths[1]).abs() < 3e-3, "{round}: {lengths:?}");
    }
}
