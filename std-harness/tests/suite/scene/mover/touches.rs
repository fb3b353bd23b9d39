//! The shapes that a move reports.

use fastrand::Rng;
use trailcast::{Geometry, Hit, HitBuffer, Query, Response, Scene, Shape, Vec3};

use super::person_at;
use crate::support::*;

const FLOOR: u32 = 9;
const COIN: u32 = 8;
const KERB: u32 = 7;
const ZONE: u32 = 6;
const WALL: u32 = 5;
const GHOST: u32 = 4;
const COIN_BEYOND_WALL: u32 = 3;

fn response(shape: &Shape) -> Response {
    match shape.id {
        COIN | ZONE | COIN_BEYOND_WALL => Response::Touch,
        GHOST => Response::Ignore,
        _ => Response::Block,
    }
}

/// Shapes along x, in the order of their constants.
fn course() -> Scene<Vec<u8>> {
    let mut scene = shapes::empty_scene(8);
    for (id, geometry, at) in [
        (FLOOR, Geometry::cuboid([20.0, 1.0, 20.0]), [0.0, -1.0, 0.0]),
        (COIN, Geometry::sphere(0.1), [1.5, 1.0, 0.0]),
        (KERB, Geometry::cuboid([0.5, 0.3, 9.0]), [3.0, 0.0, 0.0]),
        (ZONE, Geometry::cuboid([1.0, 2.0, 9.0]), [6.0, 0.0, 0.0]),
        (WALL, Geometry::cuboid([0.1, 3.0, 9.0]), [7.0, 0.0, 0.0]),
        (GHOST, Geometry::sphere(1.0), [4.0, 1.0, 0.0]),
        (COIN_BEYOND_WALL, Geometry::sphere(0.1), [7.3, 1.0, 0.0]),
    ] {
        scene.add_shape(&Shape::new(id, geometry).at(at)).unwrap();
    }
    scene
}

fn ids(hits: &HitBuffer<Vec<Hit>>) -> Vec<u32> {
    hits.touches().iter().map(|hit| hit.id).collect()
}

#[test]
fn a_move_lists_each_shape_that_it_touched_once_in_order_and_flags_those_with_no_slot() {
    let touched = [FLOOR, COIN, KERB, ZONE, WALL];
    for slots in 0..7 {
        let mut hits = HitBuffer::new(vec![Hit::EMPTY; slots]);
        let query = Query::new().filter(response);
        let mut mover = person_at([0.0, 0.01, 0.0]);
        mover.advance_with_touches(&course(), &query, [9.0, -0.1, 0.0], &mut hits).unwrap();
        assert_eq!(ids(&hits), touched[..slots.min(touched.len())]);
        assert_eq!(hits.overflow(), slots < touched.len());
        if let Some(coin) = hits.touches().get(1) {
            assert_near(coin.distance, 1.5 - 0.1 - 0.41, 1e-3);
        }
    }
}

#[test]
fn a_mover_at_rest_lists_its_ground_the_trigger_that_it_is_in_and_what_pushes_it() {
    let mut scene = course();
    let mut hits = HitBuffer::new(vec![Hit::EMPTY; 8]);
    let mut mover = person_at([6.0, 0.01, 0.0]);
    for (wall, expected) in [(7.0, vec![ZONE, FLOOR]), (6.3, vec![WALL, ZONE, FLOOR])] {
        scene.move_shape(scene.find_shape(WALL).unwrap(), [wall, 0.0, 0.0]).unwrap();
        let query = Query::new().filter(response);
        mover.advance_with_touches(&scene, &query, Vec3::ZERO, &mut hits).unwrap();
        assert_eq!(ids(&hits), expected);
    }
}

#[test]
fn listing_touches_changes_no_move_and_misses_no_ground_wall_or_ceiling() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let triangles = random::level(rng);
        let parts: Vec<_> = (0..).zip(triangles.chunks(6).map(<[_]>::to_vec)).collect();
        let scene = scene(&parts);
        let mut hits = HitBuffer::new(vec![Hit::EMPTY; parts.len()]);
        let mut mover = person_at([0.0, 9.0, 0.0]);
        for _ in 0..500 {
            let displacement = random::point(rng, 0.5) - Vec3::new(0.0, 0.3, 0.0);
            let mut twin = mover;
            let movement =
                mover.advance_with_touches(&scene, &Query::new(), displacement, &mut hits).unwrap();
            assert_eq!(twin.advance(&scene, &Query::new(), displacement), Ok(movement));
            let contacts = [movement.ground, movement.wall, movement.ceiling];
            assert!(contacts.iter().flatten().all(|hit| ids(&hits).contains(&hit.id)));
            assert!(twin == mover && !hits.overflow());
        }
    }
}
