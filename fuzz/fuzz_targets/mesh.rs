//! Forged meshes, heightfields and hulls: whatever loads answers every query.
//!
//! The bytes are the data, and its last ones are also the dice for the queries.
#![no_main]

use std::ops::ControlFlow;

use trailcast::{
    Cast, Containment, Convex, Hit, HitBuffer, Hull, Mesh, Query, Scene, SceneSize, Shape, Sweep,
    Transform, Vec3,
};
use trailcast_fuzz::{Dice, rubbish, stored::resealed, world::with_cast};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let data = resealed(bytes);
    let backwards = bytes.iter().rev().take(200).copied().collect::<Vec<u8>>();
    let dice = &mut Dice(&backwards);
    if let Ok(mesh) = Mesh::from_bytes(&data[..]) {
        ask_mesh(&mesh, dice);
    } else if let Ok(hull) = Hull::from_bytes(&data[..]) {
        ask_hull(&hull, dice);
    }
});

fn ask_mesh(mesh: &Mesh<&[u8]>, dice: &mut Dice<'_>) {
    let is_valid = mesh.validate().is_ok();
    let count = mesh.triangle_count();
    assert!(!is_valid || mesh.triangles().count() <= count);
    assert!(mesh.stats().bytes <= mesh.as_bytes().len());
    let _ = mesh.traverse(|_| Containment::Intersects, |_, _, _| ControlFlow::<()>::Continue(()));
    let _ = mesh.triangle_pairs(mesh, dice.point(1.0), 0.1, |_| ControlFlow::<()>::Continue(()));
    let is_known = |hit: Option<Hit>| hit.is_none_or(|hit| (hit.triangle as usize) < count);
    for _ in 0..4 {
        assert!(is_known(mesh.closest_point(dice.point(4.0), 1e9).expect("a sound point")));
        with_cast(dice, (Vec3::ZERO, 4.0), |cast| match cast {
            Cast::Ray(ray) => {
                assert!(is_known(mesh.raycast(ray)));
                assert!(mesh.is_hit(ray) == mesh.raycast(ray).is_some() || !is_valid);
            }
            Cast::Sweep(sweep) => assert!(is_known(mesh.sweep(sweep))),
            Cast::Overlap(solid) => _ = mesh.overlaps(solid),
            _ => {}
        });
    }
    let size = SceneSize::of([mesh]);
    let mut scene = Scene::new(&size, rubbish(size.storage_bytes())).expect("room");
    let handle = scene.add_mesh(mesh).expect("room");
    ask_scene(scene, Shape::new(0, handle), dice);
}

fn ask_hull(hull: &Hull<&[u8]>, dice: &mut Dice<'_>) {
    if let Ok(solid) = Convex::hull(dice.point(2.0), hull) {
        solid.separation(&solid);
        let sweep = Sweep::new(solid, dice.point(1.0), 9.0);
        let _ =
            sweep.map(|sweep| Convex::hull(Vec3::ZERO, hull).map(|other| sweep.cast_at(&other)));
    }
    let size = SceneSize::new(1, 0, 0).and_hull(hull);
    let mut scene = Scene::new(&size, rubbish(size.storage_bytes())).expect("room");
    let handle = scene.add_hull(hull).expect("room");
    ask_scene(scene, Shape::new(0, handle), dice);
}

fn ask_scene(mut scene: Scene<Vec<u8>>, shape: Shape, dice: &mut Dice<'_>) {
    let Ok(handle) = scene.add_shape(
        &shape.with_transform(Transform::at(dice.point(1.0)).with_rotation(dice.rotation())),
    ) else {
        return;
    };
    scene.triangles(handle).expect("a live shape").for_each(drop);
    for _ in 0..4 {
        let query =
            Query::new().no_block(dice.flip()).every_crossing(dice.flip()).depth(dice.flip());
        with_cast(dice, (Vec3::ZERO, 4.0), |cast| {
            scene.gather(cast, &query, &mut HitBuffer::new([Hit::EMPTY; 3]))
        });
    }
}
