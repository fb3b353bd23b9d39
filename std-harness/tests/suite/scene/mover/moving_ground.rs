//! The mover on lifts and platforms.

use fastrand::Rng;
use trailcast::{Geometry, Scene, Shape, ShapeHandle, Vec3};

use super::stage::*;
use crate::support::*;

/// A scene with a platform whose top is at the origin: a box, a closed mesh or a sheet.
fn platform(stage: &Stage, rng: &mut Rng) -> (Scene<Vec<u8>>, ShapeHandle) {
    let mut scene = shapes::empty_scene(2);
    let span = [-3.0, 3.0];
    let (geometry, center) = match rng.u8(..3) {
        0 => (Geometry::cuboid([3.0, 0.1, 3.0]), -0.1),
        1 => (scene.add_mesh(&mesh(&closed_box(span, [-0.5, 0.0], span))).unwrap().into(), 0.0),
        _ => (scene.add_mesh(&mesh(&floor(span, 0.0, span))).unwrap().into(), 0.0),
    };
    let shape = Shape::new(0, geometry).with_transform(stage.to_world);
    let handle = scene.add_shape(&shape.at(stage.to_world.apply([0.0, center, 0.0]))).unwrap();
    (scene, handle)
}

fn shift(scene: &mut Scene<Vec<u8>>, shape: ShapeHandle, offset: Vec3) {
    scene.move_shape(shape, scene.shape(shape).unwrap().transform.position + offset).unwrap();
}

/// A platform's motion in one frame: up, down, sideways or slanting.
fn random_motion(rng: &mut Rng) -> Vec3 {
    let any = random::point(rng, 1.0).to_array();
    let direction = pick(rng, [[0.0, 1.0, 0.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0], any]);
    Vec3::from(direction) * pick(rng, [0.001, 0.01, 0.1, 0.1, 0.3, 1.0])
}

#[test]
fn a_mover_that_adds_its_platforms_motion_keeps_its_place_and_is_grounded_in_every_frame() {
    for_each_stage(200, |stage, rng| {
        let (mut scene, platform) = platform(stage, rng);
        let mut mover = stage.mover_on(&scene, [0.0; 3]);
        let motion = random_motion(rng);
        let stride = Vec3::new(pick(rng, [0.0, 0.03]), 0.0, 0.0);
        for frame in 1..=40_u8 {
            shift(&mut scene, platform, stage.vector(motion));
            let gravity = Vec3::new(0.0, -stage.gravity, 0.0);
            let movement = stage.advance(&mut mover, &scene, motion + stride + gravity);
            let expected = (motion + stride) * f32::from(frame) + Vec3::new(0.0, stage.skin(), 0.0);
            let found = stage.position(&mover);
            require!(
                movement.ground.is_some() && found.distance(expected) < 2e-3,
                "{motion:?}, frame {frame}: {found:?} for {expected:?}, {movement:?}"
            );
        }
        shift(&mut scene, platform, stage.vector([0.0, 0.1, 0.0]));
        let jump = stage.advance(&mut mover, &scene, [0.0, 0.15, 0.0]);
        let error = jump.offset.distance(stage.vector([0.0, 0.15, 0.0])) / stage.to_world.scale.x;
        require!(jump.ground.is_none() && error < 1e-3, "{jump:?}");
        Ok(())
    });
}
