//! Raycasts against placed shapes, with answers worked by hand.

use std::f32::consts::FRAC_PI_4;

use trailcast::{
    Convex, Geometry, Hit, HitBuffer, Query, Ray, Response, Rotation, Scene, Shape, Transform,
    Triangle, Vec3,
};

use super::{ALONG_X, UP, sweep};
use crate::support::{shapes::empty_scene, *};

fn scene_of(shapes: &[Shape]) -> Scene<Vec<u8>> {
    let mut scene = empty_scene(shapes.len());
    shapes.iter().for_each(|shape| _ = scene.add_shape(shape).unwrap());
    scene
}

#[test]
fn a_ray_beside_a_capsule_misses_going_away_and_hits_coming_back() {
    let lying = Transform::IDENTITY.with_rotation(Rotation::between(UP, ALONG_X));
    let scene = scene_of(&[Shape::new(0, Geometry::capsule(0.5, 2.0)).with_transform(lying)]);
    let cast = |direction| {
        scene.raycast_block(&Ray::new([0.0, 0.45, 0.45], direction, 9.0).unwrap(), &Query::new())
    };
    assert_eq!(cast([0.0, 1.0, 1.0]), None);
    assert_near(cast([0.0, -1.0, -1.0]).unwrap().distance, 0.1364, 1e-4);
}

#[test]
fn the_range_is_in_the_worlds_units_under_an_uneven_scale() {
    let mut scene = empty_scene(1);
    let mesh = scene
        .add_mesh(&mesh(&[Triangle::new([[-1.0, -1.0, 0.2], [1.0, -1.0, 0.2], [0.0, 1.0, 1.8]])]))
        .unwrap();
    scene
        .add_shape(
            &Shape::new(0, mesh).with_transform(Transform::IDENTITY.with_scale([1.0, 2.0, 5.0])),
        )
        .unwrap();
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    for (range, count) in [(4.0, 0), (6.0, 1)] {
        scene.raycast(
            &Ray::new(Vec3::ZERO, [0.0, 0.0, 1.0], range).unwrap(),
            &Query::new().no_block(true).every_crossing(true),
            &mut hits,
        );
        assert_eq!(hits.touches().len(), count);
    }
    assert_near(hits.touches()[0].distance, 5.0, 1e-4);
}

#[test]
fn a_tilted_box_found_last_purges_the_touches_behind_it() {
    let tilted =
        Transform::at([100.0; 3]).with_rotation(Rotation::about([0.0, 0.0, 1.0], FRAC_PI_4));
    let lid = Shape::new(0, Geometry::cuboid([10.0, 1.0, 10.0])).at([0.0, 100.0, 0.0]);
    let pane = Shape::new(1, Geometry::cuboid([5.0, 1.0, 5.0])).at([0.0, 10.0, 0.0]);
    let slab = Shape::new(2, Geometry::cuboid([200.0, 1.0, 200.0])).with_transform(tilted);
    for order in permutations(&[lid, pane, slab]) {
        let distances = |touching: &[u32]| {
            let filter = |shape: &Shape| {
                if touching.contains(&shape.id) { Response::Touch } else { Response::Block }
            };
            let mut hits = HitBuffer::new([Hit::EMPTY; 10]);
            scene_of(&order).raycast(
                &Ray::new([0.0, -10.0, 0.0], UP, 1e4).unwrap(),
                &Query::new().filter(filter),
                &mut hits,
            );
            hits.touches()
                .iter()
                .chain(hits.block())
                .map(|hit| (hit.distance * 1e4).round() / 1e4)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            [distances(&[1]), distances(&[1, 2])],
            [vec![8.5858], vec![8.5858, 19.0, 109.0]]
        );
    }
}

#[test]
fn a_mirrored_mesh_keeps_its_outside_and_back_faces_are_culled_by_it() {
    for scale in [[1.0, 1.0, 1.0], [-1.0, 2.0, 1.0], [-1.0, -1.0, -1.0]] {
        let mut scene = empty_scene(1);
        let cube =
            scene.add_mesh(&mesh(&closed_box([-1.0, 1.0], [-1.0, 1.0], [-1.0, 1.0]))).unwrap();
        scene
            .add_shape(&Shape::new(0, cube).with_transform(Transform::IDENTITY.with_scale(scale)))
            .unwrap();
        for (x, is_outside) in [(-3.0, true), (0.0, false)] {
            let ball = Convex::sphere([x, 0.1, 0.2], 0.1).unwrap();
            let hits = |query: Query| {
                let closest = scene.closest_point([x, 0.1, 0.2], 2.5, &query).unwrap();
                [
                    scene.raycast_block(&Ray::new([x, 0.1, 0.2], ALONG_X, 9.0).unwrap(), &query),
                    sweep(&scene, ball, ALONG_X, 9.0, query),
                    closest,
                ]
            };
            assert_eq!(hits(Query::new()).map(|hit| hit.unwrap().entering), [is_outside; 3]);
            assert_eq!(
                hits(Query::new().cull_back_faces(true)).map(|hit| hit.is_some()),
                [is_outside; 3]
            );
            assert_eq!(hits(Query::new())[0].unwrap().normal, -Vec3::from(ALONG_X));
        }
    }
}
