//! Where a ray leaves a solid.

use fastrand::Rng;
use trailcast::{Geometry, Hit, HitBuffer, Query, Ray, Scene, Shape, Vec3};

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
        let (mut random, style) = (
            Rng::with_seed(seed),
            [Style::Any, Style::Square, Style::Degenerate][seed as usize % 3],
        );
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
        let (far, back) = (Piece::point(widen(ray.at(20.0))), widen(-ray.direction()));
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
    assert_eq!(from(3.5, 2.0, Query::new()), [(0.0, false), (0.5, false)]);
    assert_eq!(from(4.0, 2.0, Query::new()), [(0.0, false)]);
}
