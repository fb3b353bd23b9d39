//! Meshes and scenes as sources, when a program pulls from them itself.

use trailcast::{Aabb, Chunk, Cursor, Scene, SceneSize, Shape, Source, Supply, Transform};

use crate::support::*;

fn cube(half_side: f32) -> Aabb {
    Aabb::new([-half_side; 3], [half_side; 3])
}

fn count_triangles(source: &impl Source, bounds: &Aabb) -> usize {
    let mut cursor = Cursor::default();
    let mut count = 0;
    loop {
        let mut chunk = Chunk::default();
        let room = chunk.room();
        let supply = source.pull(bounds, &mut cursor, &mut chunk).unwrap();
        count += room - chunk.room();
        if supply == Supply::Done {
            return count;
        }
    }
}

#[test]
fn an_unbounded_box_holds_every_triangle_and_a_nan_box_holds_none() {
    let mesh = mesh(&tiled_floor(5));
    let size = SceneSize::of([&mesh]).and_shapes(1);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let handle = scene.add_mesh(&mesh).unwrap();
    for (id, scale) in [(0, 1e-6), (1, 1e6)] {
        let transform = Transform::at([1.0, 2.0, 3.0]).with_scale([scale; 3]);
        scene.add_shape(&Shape::new(id, handle).with_transform(transform)).unwrap();
    }
    for half_side in [1e12, f32::MAX, f32::INFINITY] {
        assert_eq!(count_triangles(&mesh, &cube(half_side)), 50);
        assert_eq!(count_triangles(&scene, &cube(half_side)), 100);
        assert_eq!(scene.fingerprint(&cube(half_side)), scene.fingerprint(&scene.bounds()));
    }
    assert_eq!(count_triangles(&mesh, &cube(f32::NAN)), 0);
    assert_eq!(count_triangles(&scene, &cube(f32::NAN)), 0);
    assert_eq!(scene.fingerprint(&cube(f32::NAN)), scene.fingerprint(&Aabb::EMPTY));
}
