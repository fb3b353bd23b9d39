//! The mover on shapes that are blocked ground.

use trailcast::{Area, Geometry, IntoVec3, Mover, Scene, Shape, Transform, Triangle, Vec3};

use super::stage::*;
use crate::support::*;

/// A floor, which is shape 0, and room for more.
fn level(stage: &Stage) -> Scene<Vec<u8>> {
    let mut scene = shapes::empty_scene(12);
    add_mesh(stage, &mut scene, &floor([-20.0, 20.0], 0.0, [-20.0, 20.0]), Area::GROUND);
    scene
}

fn add(stage: &Stage, scene: &mut Scene<Vec<u8>>, shape: Geometry, at: impl IntoVec3, area: Area) {
    let transform = Transform { position: stage.to_world.apply(at), ..stage.to_world };
    let id = scene.shapes().count() as u32;
    scene.add_shape(&Shape::new(id, shape).with_transform(transform).with_area(area)).unwrap();
}

fn add_mesh(stage: &Stage, scene: &mut Scene<Vec<u8>>, triangles: &[Triangle], area: Area) {
    let mesh = scene.add_mesh(&mesh(triangles)).unwrap();
    add(stage, scene, mesh.into(), Vec3::ZERO, area);
}

/// Falls under gravity for five seconds at most. Returns the id of the first ground.
fn fall(stage: &Stage, mover: &mut Mover, scene: &Scene<Vec<u8>>, rate: u16) -> Option<u32> {
    (1..5 * rate).find_map(|frame| {
        let drop = 9.8 * f32::from(frame) / f32::from(rate).powi(2);
        stage.advance(mover, scene, [0.0, -drop, 0.0]).ground.map(|ground| ground.id)
    })
}

#[test]
fn the_mover_slides_off_a_blocked_shape_to_the_floor_even_beside_a_wall() {
    for_each_stage(200, |stage, rng| {
        let mut scene = level(stage);
        let half = pick(rng, [0.3, 0.5, 1.0, 2.0]);
        let height = pick(rng, [0.2, 1.0, 2.0]);
        let span = [-half, half];
        let kind = rng.u8(..4);
        let solid = match kind {
            0 => Geometry::capsule(half, 0.5),
            1 => Geometry::sphere(half),
            2 => Geometry::cuboid([half, height, half]),
            _ => scene.add_mesh(&mesh(&closed_box(span, [0.0, height], span))).unwrap().into(),
        };
        add(stage, &mut scene, solid, Vec3::ZERO, Area::BLOCKED);
        if rng.bool() {
            let wall = Geometry::cuboid([1.0, 9.0, 9.0]);
            add(stage, &mut scene, wall, [half + 1.7, 0.0, 0.0], Area::GROUND);
        }
        let start = Vec3 { y: 3.0, ..random::point(rng, half) * pick(rng, [0.0, 1.0, 1.0]) };
        let mut mover = stage.mover_at(start);
        let rate = pick(rng, [20, 60, 240]);
        let ground = fall(stage, &mut mover, &scene, rate);
        let end = stage.position(&mover);
        require!(ground == Some(0), "kind {kind}, {half} by {height}, from {start:?}: {end:?}");
        Ok(())
    });
}

#[test]
fn the_mover_does_not_step_up_onto_a_blocked_shape() {
    for_each_stage(100, |stage, rng| {
        let height = stage.climb * pick(rng, [0.35, 0.6, 1.0]);
        let is_mesh = rng.bool();
        let heading = random::between(rng, -60.0, 60.0);
        for area in [Area::GROUND, Area::BLOCKED] {
            let mut scene = level(stage);
            if is_mesh {
                add_mesh(stage, &mut scene, &floor([0.0, 8.0], height, [-9.0, 9.0]), area);
            } else {
                add(stage, &mut scene, Geometry::cuboid([4.0, height, 9.0]), [4.0, 0.0, 0.0], area);
            }
            let mut mover = stage.mover_on(&scene, [-1.0, 0.0, 0.0]);
            let airborne = stage.walk(&mut mover, &scene, heading, 4.0);
            let end = stage.position(&mover);
            require!(
                airborne == 0 && (end.y < 0.02) == (area == Area::BLOCKED),
                "{height} of {area:?} at {heading}: {end:?}, {airborne} frames in the air"
            );
        }
        Ok(())
    });
}

#[test]
fn the_mover_crosses_and_lands_on_a_blocked_floor_that_is_level_with_the_ground() {
    for_each_stage(100, |stage, rng| {
        let height = pick(rng, [0.0, 0.01, 0.03]);
        let mut scene = shapes::empty_scene(12);
        let banks = [[-9.0, 0.0], [4.0, 13.0]].map(|x| floor(x, 0.0, [-9.0, 9.0]));
        add_mesh(stage, &mut scene, &banks.concat(), Area::GROUND);
        if rng.bool() {
            add_mesh(stage, &mut scene, &floor([0.0, 4.0], height, [-9.0, 9.0]), Area::BLOCKED);
        } else {
            for x in [0.5, 1.5, 2.5, 3.5] {
                let tile = Geometry::cuboid([0.5, 0.5, 9.0]);
                add(stage, &mut scene, tile, [x, height - 0.5, 0.0], Area::BLOCKED);
            }
        }
        let mut mover = stage.mover_on(&scene, [-1.0, 0.0, 0.0]);
        let airborne = stage.walk(&mut mover, &scene, 0.0, 6.0);
        let end = stage.position(&mover);
        require!(airborne == 0 && (end.x - 5.0).abs() < 0.01, "{height}: {end:?}, {airborne}");

        let end = stage.position(&stage.mover_on(&scene, [1.7, 0.0, 0.0]));
        require!((end.x - 1.7).abs() < 1e-3, "{height}: it landed at {end:?}");
        Ok(())
    });
}

#[test]
fn the_mover_rests_on_blocked_heads_only_while_there_is_no_way_down() {
    for_each_stage(30, |stage, rng| {
        let mut scene = level(stage);
        let head = Geometry::capsule(0.4, 0.5);
        add(stage, &mut scene, head, [0.0, 0.9, 0.0], Area::BLOCKED);
        let shaft = closed_box([-0.7, 0.7], [-1.0, 9.0], [-0.7, 0.7]);
        add_mesh(stage, &mut scene, &shaft, Area::GROUND);
        let mut mover = stage.mover_at(Vec3 { y: 3.0, ..random::point(rng, 0.05) });
        require!(fall(stage, &mut mover, &scene, 60).is_some(), "it never lands in the shaft");
        scene.remove_shape(scene.find_shape(2).unwrap()).unwrap();
        let ground = fall(stage, &mut mover, &scene, 60);
        require!(ground == Some(0), "it stays at {:?}", stage.position(&mover));
        Ok(())
    });
}

#[test]
fn the_mover_does_not_lodge_between_another_character_and_a_wall() {
    for_each_stage(100, |stage, rng| {
        let mut scene = level(stage);
        add(stage, &mut scene, Geometry::capsule(0.4, 0.5), [0.0, 0.9, 0.0], Area::BLOCKED);
        let wall = stage.radius + random::between(rng, 0.1, 0.7);
        let geometry = Geometry::cuboid([1.0, 9.0, 9.0]);
        add(stage, &mut scene, geometry, [wall + 1.0, 0.0, 0.0], Area::GROUND);
        let mut mover = stage.mover_at([0.05, 3.0, pick(rng, [0.0, 0.01])]);
        let ground = fall(stage, &mut mover, &scene, 60);
        require!(ground == Some(0), "a wall at {wall}: {:?}", stage.position(&mover));
        Ok(())
    });
}
