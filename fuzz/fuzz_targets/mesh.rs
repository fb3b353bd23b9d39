//! Corrupt meshes, heightfields and hulls with valid checksums: whatever loads answers every query.
//!
//! The bytes are the stored data. The last 200, read backwards, also choose the queries.
#![no_main]

use std::ops::ControlFlow;

use trailcast::{
    Cast, Containment, Convex, HeightfieldPatch, Hit, HitBuffer, Hull, Mesh, Query, Scene,
    SceneSize, Shape, Sweep, Transform, Vec3,
};
use trailcast_fuzz::{
    FuzzInput, checksums::with_valid_checksums, dirty_buffer, generate::with_cast,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let data = with_valid_checksums(bytes);
    let backwards = bytes.iter().rev().take(200).copied().collect::<Vec<u8>>();
    let input = &mut FuzzInput(&backwards);
    if let Ok(mesh) = Mesh::from_bytes(&data[..]) {
        query_mesh(&mesh, input);
        edit_heights(&data, input);
    } else if let Ok(hull) = Hull::from_bytes(&data[..]) {
        query_hull(&hull, input);
    }
});

fn query_mesh(mesh: &Mesh<&[u8]>, input: &mut FuzzInput<'_>) {
    let is_valid = mesh.validate().is_ok();
    let count = mesh.triangle_count();
    assert!(!is_valid || mesh.triangles().count() <= count);
    mesh.triangle(input.below(64) as u32);
    assert!(mesh.stats().bytes <= mesh.as_bytes().len());
    let _ = mesh.traverse(|_| Containment::Intersects, |_, _, _| ControlFlow::<()>::Continue(()));
    let _ = mesh.triangle_pairs(mesh, input.point(1.0), 0.1, |_| ControlFlow::<()>::Continue(()));
    let is_known = |hit: Option<Hit>| hit.is_none_or(|hit| (hit.triangle as usize) < count);
    for _ in 0..4 {
        assert!(is_known(mesh.closest_point(input.point(4.0), 1e9).expect("a sound point")));
        with_cast(input, (Vec3::ZERO, 4.0), |cast| match cast {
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
    let mut scene = Scene::new(&size, dirty_buffer(size.storage_bytes())).expect("room");
    let handle = scene.add_mesh(mesh).expect("room");
    query_scene(scene, Shape::new(0, handle), input);
}

/// An edit leaves a heightfield that loads, and as valid as it was.
fn edit_heights(bytes: &[u8], input: &mut FuzzInput<'_>) {
    let mut mesh = Mesh::from_bytes(bytes.to_vec()).expect("a mesh that has loaded");
    let was_valid = mesh.validate().is_ok();
    let heights: Vec<f32> = (0..input.below(10)).map(|_| input.up_to(4.0)).collect();
    let holes: Vec<bool> = (0..input.below(5)).map(|_| input.boolean()).collect();
    let patch = HeightfieldPatch::new([input.below(8), input.below(8)], &heights, input.below(4));
    if mesh.edit_heights(&patch.with_holes(&holes)).is_err() {
        assert!(bytes.starts_with(mesh.as_bytes()));
    }
    assert!(!was_valid || mesh.validate().is_ok());
}

fn query_hull(hull: &Hull<&[u8]>, input: &mut FuzzInput<'_>) {
    if let Ok(solid) = Convex::hull(input.point(2.0), hull) {
        solid.separation(&solid);
        let sweep = Sweep::new(solid, input.point(1.0), 9.0);
        let _ =
            sweep.map(|sweep| Convex::hull(Vec3::ZERO, hull).map(|other| sweep.cast_at(&other)));
    }
    let size = SceneSize::new(1, 0, 0).and_hull(hull);
    let mut scene = Scene::new(&size, dirty_buffer(size.storage_bytes())).expect("room");
    let handle = scene.add_hull(hull).expect("room");
    query_scene(scene, Shape::new(0, handle), input);
}

fn query_scene(mut scene: Scene<Vec<u8>>, shape: Shape, input: &mut FuzzInput<'_>) {
    let Ok(handle) = scene.add_shape(
        &shape.with_transform(Transform::at(input.point(1.0)).with_rotation(input.rotation())),
    ) else {
        return;
    };
    scene.triangles(handle).expect("a live shape").for_each(drop);
    for _ in 0..4 {
        let query = Query::new()
            .no_block(input.boolean())
            .every_crossing(input.boolean())
            .depth(input.boolean());
        with_cast(input, (Vec3::ZERO, 4.0), |cast| {
            scene.gather(cast, &query, &mut HitBuffer::new([Hit::EMPTY; 3]))
        });
    }
}
