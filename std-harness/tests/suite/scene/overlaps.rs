//! Overlaps, penetration depths and depenetration, with answers worked by hand.

use trailcast::{Convex, Query, Response, Shape, Triangle, Vec3};

use super::{ALONG_X, UP, boxes, overlap_touches, sweep};
use crate::support::*;

#[test]
fn a_capsule_that_lies_in_a_triangle_is_pushed_straight_out() {
    let scene =
        scene(&[(0, vec![Triangle::new([[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 0.0]])])]);
    let capsule = Convex::capsule([1.0, 0.1, 1.0], [2.0, 0.1, 1.0], 0.25).unwrap();
    let plain = sweep(&scene, capsule, ALONG_X, 1.0, Query::new()).unwrap();
    assert_eq!((plain.distance, plain.normal, plain.depth), (0.0, -Vec3::from(ALONG_X), 0.0));
    for hit in [
        sweep(&scene, capsule, ALONG_X, 1.0, Query::new().depth(true)).unwrap(),
        overlap_touches(&scene, &capsule, Query::new().depth(true))[0],
    ] {
        assert_eq!((hit.distance, hit.normal), (0.0, UP));
        assert_near(hit.depth, 0.15, 1e-6);
    }
    assert!(scene.push_out(&capsule, &Query::new()).offset.distance(UP * 0.15) < 1e-5);
}

#[test]
fn a_capsule_overlaps_a_huge_cube_at_every_depth() {
    for scene in boxes([0.0, -40.0, 0.0], [40.0; 3]) {
        let capsule =
            |y: f32| Convex::capsule([0.0, y - 0.5, 0.0], [0.0, y + 0.5, 0.0], 0.4).unwrap();
        let is_solid = scene.shapes().all(|(_, shape)| shape.solid);
        for y in (-80..=85_i8).map(|step| 0.01 * f32::from(step)) {
            let found = overlap_touches(&scene, &capsule(y), Query::new().depth(true));
            assert!(found.len() == 1 && scene.overlaps(&capsule(y), &Query::new()), "at {y}");
            let push = scene.push_out(&capsule(y), &Query::new());
            assert!(
                push.is_free
                    && (!is_solid && y <= 0.0 || push.offset.distance(UP * (0.9 - y)) < 1e-4),
                "at {y}: {push:?}"
            );
        }
        assert_eq!(overlap_touches(&scene, &capsule(0.95), Query::new()), []);
    }
}

#[test]
fn pushing_out_ends_in_corners_and_deep_in_small_triangles_and_says_when_it_cannot() {
    let ball = Convex::sphere([0.2, 0.3, 4.0], 0.5).unwrap();
    let wall = |x: f32| quad([[x, 0.0, 0.0], [x, 4.0, 0.0], [x, 4.0, 8.0], [x, 0.0, 8.0]]);
    let corner = scene(&[(0, tiled_floor(8)), (1, wall(0.0))]).push_out(&ball, &Query::new());
    assert!(corner.is_free && corner.offset.distance([0.3, 0.2, 0.0].into()) < 1e-4, "{corner:?}");

    let sunk = Convex::capsule([4.2, -0.4, 4.3], [4.2, 0.6, 4.3], 0.2).unwrap();
    let up = scene(&[(0, tiled_floor(8))]).push_out(&sunk, &Query::new());
    assert!(up.is_free && up.offset.distance(UP * 0.6) < 1e-4, "{up:?}");

    let slot = scene(&[(0, wall(0.0)), (1, wall(0.6))]);
    assert!(!slot.push_out(&Convex::sphere([0.2, 2.0, 4.0], 0.5).unwrap(), &Query::new()).is_free);
    let through_all = slot.push_out(&ball, &Query::new().filter(|_: &Shape| Response::Touch));
    assert_eq!((through_all.is_free, through_all.offset), (true, Vec3::ZERO));
}
