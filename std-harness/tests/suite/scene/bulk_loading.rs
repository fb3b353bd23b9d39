//! Loading a scene's shapes in bulk, and editing it afterwards.

use fastrand::Rng;
use trailcast::{Buffer, Error, Geometry, Query, Ray, Scene, SceneSize, Shape, Vec3};

use crate::support::{shapes::empty_scene, *};

/// A scene with no room to spare, since a load borrows the end of its tree's table.
fn scene_for(shapes: usize) -> Scene<Vec<u8>> {
    let size = SceneSize::new(shapes, 0, 0);
    Scene::new(&size, vec![0xa5; size.storage_bytes()]).unwrap()
}

fn balls(ids: std::ops::Range<u32>, mut place: impl FnMut(u32) -> Vec3) -> Vec<Shape> {
    ids.map(|id| Shape::new(id, Geometry::sphere(0.5)).at(place(id))).collect()
}

fn one_by_one(shapes: &[Shape]) -> Scene<Vec<u8>> {
    let mut scene = scene_for(shapes.len());
    shapes.iter().for_each(|shape| _ = scene.add_shape(shape).unwrap());
    scene
}

#[test]
fn any_number_of_shapes_loads_however_they_lie() {
    let rng = &mut Rng::with_seed(1);
    for count in (0..=600).chain([2560, 2561, 4095, 4096, 4097, 32_768, 32_769]) {
        let layout = if count > 600 { 0..4 } else { count % 4..count % 4 + 1 };
        for layout in layout {
            let shapes = balls(0..count, |id| match layout {
                0 => random::point(rng, 50.0),
                1 => Vec3::ZERO,
                2 => Vec3::splat(1e8 * 0.8_f32.powi(id as i32 % 300)),
                _ => random::point(rng, 1.0) + Vec3::splat(if id % 97 == 0 { 1e6 } else { 0.0 }),
            });
            let mut scene = scene_for(shapes.len());
            scene.add_shapes(&shapes).unwrap();
            scene.validate().unwrap();
            let stats = scene.stats();
            let levels = (1..).find(|&levels| 8_u32.pow(levels) >= count).unwrap();
            assert_eq!(stats.leaves, shapes.len());
            assert!(count == 0 || stats.max_depth == levels + 1, "{count}: {stats:?}");
        }
    }
}

#[test]
fn a_loaded_tree_is_smaller_and_answers_as_a_grown_one_through_later_edits() {
    let rng = &mut Rng::with_seed(2);
    let shapes = balls(0..3000, |_| random::point(rng, 15.0));
    let mut scenes = [scene_for(shapes.len()), one_by_one(&shapes)];
    scenes[0].add_shapes(&shapes).unwrap();
    let [loaded, grown] = scenes.each_ref().map(Scene::stats);
    assert!(loaded.max_depth < grown.max_depth, "{loaded:?} {grown:?}");
    assert!(loaded.surface_area_cost < 0.9 * grown.surface_area_cost, "{loaded:?} {grown:?}");

    let mut hits = 0;
    for step in 0..8000 {
        let id = rng.u32(..3000);
        let to = random::point(rng, 15.0);
        let is_removal = rng.bool();
        let ray = Ray::new(random::point(rng, 15.0), random::point(rng, 1.0), 30.0).unwrap();
        let [found, expected] = scenes.each_mut().map(|scene| {
            match scene.find_shape(id) {
                Some(handle) if is_removal => _ = scene.remove_shape(handle).unwrap(),
                Some(handle) => scene.move_shape(handle, to).unwrap(),
                None => scene.add_shapes(&[shapes[id as usize].at(to)]).unwrap(),
            }
            if step % 100 == 0 {
                scene.validate().unwrap();
            }
            scene.raycast_block(&ray, &Query::new()).map(|hit| (hit.id, hit.distance))
        });
        assert_eq!(found, expected, "step {step}");
        hits += usize::from(found.is_some());
    }
    assert!(hits > 2000, "{hits} hits");
}

#[test]
fn a_load_keeps_the_shapes_and_handles_that_were_there() {
    let in_a_row = |id: u32| Vec3::new(2.0 * id as f32, 0.0, 0.0);
    for added in [1, 10, 200] {
        let mut scene = empty_scene(300);
        let empty = scene.add_mesh(&mesh(&[])).unwrap();
        scene.add_shapes(&balls(0..90, in_a_row)).unwrap();
        scene.remove_shape(scene.find_shape(5).unwrap()).unwrap();
        let before: Vec<_> = scene.shapes().collect();
        let shapes = [balls(90..90 + added, in_a_row), vec![Shape::new(999, empty)]].concat();
        scene.add_shapes(&shapes).unwrap();

        scene.validate().unwrap();
        assert!(before.iter().all(|&(handle, shape)| scene.shape(handle) == Ok(shape)));
        for id in 0..95 + added {
            let ray = Ray::new(in_a_row(id) + Vec3::new(0.0, 2.0, 0.0), DOWN, 9.0).unwrap();
            let hit = scene.raycast_block(&ray, &Query::new()).map(|hit| hit.id);
            assert_eq!(hit, (id != 5 && id < 90 + added).then_some(id));
        }
    }
}

#[test]
fn a_load_with_one_bad_shape_adds_none() {
    let mut scene = empty_scene(50);
    let floor = scene.add_mesh(&mesh(&tiled_floor(1))).unwrap();
    scene.add_shapes(&balls(0..10, |_| Vec3::ZERO)).unwrap();
    let before: Vec<_> = scene.shapes().collect();
    let good = [balls(10..30, |_| Vec3::ZERO), vec![Shape::new(30, floor)]].concat();
    let ball = |id, radius| Shape::new(id, Geometry::sphere(radius));
    let bad_size = scene.add_shape(&ball(99, -1.0)).unwrap_err();
    for (last, error) in [
        (vec![ball(3, 1.0)], Error::DuplicateId(3)),
        (vec![ball(12, 1.0)], Error::DuplicateId(12)),
        (vec![ball(99, -1.0)], bad_size),
        (
            balls(40..65, |_| Vec3::ZERO),
            Error::Full { buffer: Buffer::Shapes, had: 50, needed: 56 },
        ),
    ] {
        assert_eq!(scene.add_shapes(&[good.clone(), last].concat()), Err(error));
        scene.validate().unwrap();
        assert_eq!(scene.shapes().collect::<Vec<_>>(), before);
    }
    assert_eq!(scene.remove_mesh(floor), Ok(()), "no shape uses the mesh");
}
