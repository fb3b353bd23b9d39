//! The mover on lifts and platforms.

use fastrand::Rng;
use trailcast::{Geometry, Rotation, Scene, Shape, ShapeHandle, Transform, Vec3};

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

#[test]
fn a_rider_keeps_its_place_on_a_platform_that_moves_turns_and_tilts() {
    for_each_stage(300, |stage, rng| {
        stage.rides_ground = true;
        let (mut scene, platform) = platform(stage, rng);
        let skin = stage.skin();
        let scale = stage.to_world.scale.x;
        let center = Vec3::new(1.5, stage.radius + skin, -1.0);
        let mut mover = stage.mover_on(&scene, [center.x, 0.0, center.z]);
        let start = scene.shape(platform).unwrap().transform;
        let motion = random_motion(rng) * pick(rng, [0.0, 1.0, 1.0]);
        let spin = pick(rng, [0.0, 0.01, -0.2]);
        let tilt = pick(rng, [0.0, 0.0, 0.01]);
        let up = stage.vector([0.0, 1.0, 0.0]) / scale;
        let mut facing = stage.vector([1.0, 0.0, 0.0]) / scale;
        for frame in (1..=40_u8).map(f32::from) {
            let turn = Rotation::about(up, spin * frame)
                * Rotation::about(stage.vector([0.0, 0.0, 1.0]), tilt * frame);
            let position = start.position + stage.vector(motion) * frame;
            let moved = Transform { position, rotation: turn * start.rotation, ..start };
            scene.set_transform(platform, moved).unwrap();
            let movement = stage.advance(&mut mover, &scene, [0.0, -stage.gravity, 0.0]);
            facing = movement.turned * facing;

            let expected = position + turn * (stage.to_world.apply(center) - start.position);
            let error = expected.distance(mover.position() + up * stage.radius * scale) / scale;
            require!(
                movement.ground.is_some()
                    && error < 3e-3
                    && movement.carried.distance(movement.offset) < 1e-3 * scale
                    && facing.distance(turn * stage.vector([1.0, 0.0, 0.0]) / scale) < 1e-3,
                "{motion:?}, spin {spin}, tilt {tilt}, frame {frame}: off by {error}"
            );
        }
        Ok(())
    });
}

#[test]
fn a_rider_walks_and_jumps_relative_to_its_platform() {
    for_each_stage(100, |stage, rng| {
        stage.rides_ground = true;
        let (mut scene, platform) = platform(stage, rng);
        let mut mover = stage.mover_on(&scene, [0.0; 3]);
        let motion = random_motion(rng);
        for frame in 1..=21_u8 {
            shift(&mut scene, platform, stage.vector(motion));
            let jump = if frame == 21 { 0.05 } else { 0.0 };
            let movement = stage.advance(&mut mover, &scene, [0.1, jump, 0.0]);
            let expected = (motion + Vec3::new(0.1, 0.0, 0.0)) * f32::from(frame)
                + Vec3::new(0.0, stage.skin() + jump, 0.0);
            let found = stage.position(&mover);
            require!(
                movement.ground.is_some() == (jump == 0.0) && found.distance(expected) < 2e-3,
                "{motion:?}, frame {frame}: {found:?} for {expected:?}"
            );
        }
        Ok(())
    });
}

#[test]
fn a_platform_carries_its_rider_through_no_wall_floor_or_ceiling() {
    for_each_stage(100, |stage, rng| {
        stage.rides_ground = true;
        let (mut scene, platform) = platform(stage, rng);
        let room = mesh(&closed_box([-2.0, 2.0], [-1.0, 3.0], [-2.0, 2.0]));
        let room = scene.add_mesh(&room).unwrap();
        scene.add_shape(&Shape::new(1, room).with_transform(stage.to_world)).unwrap();
        let mut mover = stage.mover_on(&scene, [0.0; 3]);
        let motion = random_motion(rng);
        for frame in 0..60 {
            shift(&mut scene, platform, stage.vector(motion));
            stage.advance(&mut mover, &scene, [0.0, -0.1, 0.0]);
            let at = stage.position(&mover);
            require!(
                at.x.abs().max(at.z.abs()) <= 2.0 - stage.radius
                    && (-1.0..=3.0 - stage.height).contains(&at.y),
                "{motion:?}, frame {frame}: {at:?}"
            );
        }
        Ok(())
    });
}

#[test]
fn a_rider_falls_when_its_platform_is_removed() {
    for_each_stage(10, |stage, rng| {
        stage.rides_ground = true;
        let (mut scene, platform) = platform(stage, rng);
        let mut mover = stage.mover_on(&scene, [0.0; 3]);
        scene.remove_shape(platform).unwrap();
        let movement = stage.advance(&mut mover, &scene, [0.0, -0.1, 0.0]);
        require!(movement.ground.is_none() && movement.carried == Vec3::ZERO, "{movement:?}");
        Ok(())
    });
}
