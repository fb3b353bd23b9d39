//! Adding, moving and removing meshes, hulls and shapes. A refused edit changes nothing.

use std::collections::BTreeMap;

use fastrand::Rng;
use trailcast::{
    Buffer, Convex, Error, Geometry, Query, Ray, Rotation, Scene, SceneSize, Shape, Transform,
};

use super::ALONG_X;
use crate::support::{shapes::hull, *};

#[test]
fn a_long_run_of_edits_agrees_with_casting_at_each_mesh_alone() {
    let mut rng = Rng::with_seed(30);
    let mut lump = |count| {
        let center = random::point(&mut rng, 8.0);
        mesh(&transformed(random::soup(&mut rng, count, 1.0, 1.5), |at| at + center))
    };
    let meshes: Vec<_> = (0..200).map(|index| lump(index % 30)).collect();
    let size = SceneSize::new(120, 120, 90_000);
    let mut scene = Scene::new(&size, vec![0xa5; size.storage_bytes()]).unwrap();
    let mut present = BTreeMap::new();
    let mut refusals = 0;
    for _ in 0..6000 {
        let id = rng.u32(..200);
        if let Some(handle) = present.remove(&id) {
            let shape = scene.remove_shape(handle).unwrap();
            let Geometry::Mesh(mesh) = shape.geometry else { panic!("{shape:?}") };
            scene.remove_mesh(mesh).unwrap();
            assert_eq!(scene.remove_shape(handle), Err(Error::StaleHandle));
            assert_eq!(scene.add_shape(&shape), Err(Error::StaleHandle));
        } else if let Ok(mesh) = scene.add_mesh(&meshes[id as usize]) {
            present.insert(
                id,
                scene.add_shape(&Shape::new(id, mesh).with_layers(1 << (id % 3))).unwrap(),
            );
        } else {
            refusals += 1;
        }
        assert_eq!(scene.find_shape(id), present.get(&id).copied());

        let ray =
            Ray::new(random::point(&mut rng, 9.0), random::point(&mut rng, 1.0), 30.0).unwrap();
        let seen = present.iter().filter(|&(id, _)| id % 3 != 1);
        let hits = seen.filter_map(|(&id, &handle)| {
            Some((meshes[id as usize].raycast(&ray)?.distance, handle))
        });
        let found = scene.raycast_block(&ray, &Query::new().layers(0b101));
        assert_eq!(
            found.map(|hit| (hit.distance, hit.shape)),
            hits.min_by(|left, right| left.0.total_cmp(&right.0))
        );
    }
    assert!(refusals > 100 && scene.usage().mesh_bytes.high_water > 89_000);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let cube = mesh(&closed_box([0.0, 1.0], [0.0, 1.0], [0.0, 1.0]));
    let bytes = cube.as_bytes().len();
    let size = SceneSize::new(2, 2, cube.as_bytes().len());
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let shared = scene.add_mesh(&cube).unwrap();
    scene.add_shape(&Shape::new(5, shared)).unwrap();
    assert_eq!(scene.add_shape(&Shape::new(5, shared)), Err(Error::DuplicateId(5)));
    scene.add_shape(&Shape::new(4, shared)).unwrap();
    let before = (scene.usage(), scene.shapes().collect::<Vec<_>>());

    assert_eq!(
        scene.add_shape(&Shape::new(3, shared)),
        Err(Error::Full { buffer: Buffer::Shapes, had: 2, needed: 3 })
    );
    assert_eq!(
        scene.add_mesh(&cube),
        Err(Error::Full { buffer: Buffer::MeshPool, had: bytes, needed: 2 * bytes })
    );
    assert_eq!(scene.remove_mesh(shared), Err(Error::MeshInUse));
    assert!(matches!(scene.add_mesh_in_place(0), Err(Error::Damaged(_))));
    assert_eq!((scene.usage(), scene.shapes().collect()), before);
    assert_eq!(
        scene
            .raycast_block(&Ray::new([0.5, 3.0, 0.5], DOWN, 9.0).unwrap(), &Query::new())
            .unwrap()
            .id,
        4
    );
}

#[test]
fn meshes_are_used_in_place_from_read_only_bytes() {
    let [low, high] = [0.0, 2.0].map(|y| mesh(&floor([0.0, 1.0], y, [0.0, 1.0])));
    let flash = [low.as_bytes(), high.as_bytes()].concat();
    let size = SceneSize::new(2, 2, 0);
    let mut scene = Scene::with_rom(&size, vec![0; size.storage_bytes()], &flash[..]).unwrap();
    for (offset, distance) in [(0, 3.0), (low.as_bytes().len() as u32, 1.0)] {
        let mesh = scene.add_mesh_in_place(offset).unwrap();
        scene.add_shape(&Shape::new(offset, mesh)).unwrap();
        let hit =
            scene.raycast_block(&Ray::new([0.5, 3.0, 0.5], DOWN, 9.0).unwrap(), &Query::new());
        assert_eq!(hit.unwrap().distance, distance);
    }
    assert_eq!(scene.usage().mesh_bytes.high_water, 0);
}

#[test]
fn a_move_keeps_rotation_and_scale_and_a_new_shape_is_in_the_first_layer_only() {
    let mut scene = shapes::empty_scene(1);
    let turned = Transform::IDENTITY
        .with_rotation(Rotation::about([0.0, 0.0, 1.0], 1.0))
        .with_scale([2.0; 3]);
    let shape = scene.add_shape(&Shape::new(0, Geometry::capsule(1.0, 1.0))).unwrap();
    scene.set_transform(shape, turned).unwrap();
    scene.move_shape(shape, [5.0, 0.0, 0.0]).unwrap();
    assert_eq!(
        scene.shape(shape).unwrap().transform,
        Transform { position: [5.0, 0.0, 0.0].into(), ..turned }
    );

    let ball = Convex::sphere([5.0, 0.0, 0.0], 0.1).unwrap();
    assert_eq!(
        [1, !1].map(|mask| scene.overlaps(&ball, &Query::new().layers(mask))),
        [true, false]
    );
}

#[test]
fn cubes_come_and_go_a_thousand_times_in_fixed_storage() {
    let size = SceneSize::new(8, 0, 0);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let cube = |index: u8| {
        Shape::new(index.into(), Geometry::cuboid([0.5; 3])).at([2.0 * f32::from(index), 0.0, 0.0])
    };
    let cast = |scene: &Scene<_>| {
        scene
            .raycast_block(&Ray::new([-5.0, 0.0, 0.0], ALONG_X, 99.0).unwrap(), &Query::new())
            .unwrap()
            .distance
    };
    scene.add_shape(&cube(3)).unwrap();
    for _ in 0..1000 {
        let others = [0, 1, 2, 4, 5, 6, 7].map(|index| scene.add_shape(&cube(index)).unwrap());
        assert_eq!(cast(&scene), 4.5);
        others.into_iter().for_each(|handle| _ = scene.remove_shape(handle).unwrap());
        assert_eq!(cast(&scene), 10.5);
    }
    assert_eq!((scene.usage().shapes.high_water, scene.validate()), (8, Ok(())));
}

#[test]
fn a_hull_is_used_in_place() {
    let tetrahedron = hull(&[[0., 0., 0.], [2., 0., 0.], [0., 2., 0.], [0., 0., 2.]]).unwrap();
    let size = SceneSize::new(1, 1, 0);
    let mut scene =
        Scene::with_rom(&size, vec![0; size.storage_bytes()], tetrahedron.as_bytes()).unwrap();
    assert!(scene.add_mesh_in_place(0).is_err());
    scene
        .add_hull_in_place(0)
        .and_then(|tetrahedron| scene.add_shape(&Shape::new(0, tetrahedron)))
        .unwrap();
    assert_near(
        scene
            .raycast_block(&Ray::new([0.5, 3.0, 0.5], DOWN, 9.0).unwrap(), &Query::new())
            .unwrap()
            .distance,
        2.0,
        1e-6,
    );
}

#[test]
fn invalid_shapes_and_moves_are_refused_and_change_no_byte() {
    let size = trailcast::SceneSize::new(3, 1, 999);
    let fill = |bytes| {
        let mut scene = Scene::new(&size, bytes).unwrap();
        let hull = scene
            .add_hull(
                &crate::support::shapes::hull(&[[0.; 3], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]])
                    .unwrap(),
            )
            .unwrap();
        let handles = [Shape::new(0, Geometry::sphere(1.0)), Shape::new(1, hull)]
            .map(|shape| scene.add_shape(&shape).unwrap());
        (scene, hull, handles)
    };
    let [mut before, mut after] = [(); 2].map(|()| vec![0; size.storage_bytes()]);
    fill(&mut before[..]);
    let (mut scene, hull, [ball, rock]) = fill(&mut after[..]);

    let nan = [f32::NAN, 0.0, 0.0];
    let at = Transform::IDENTITY;
    let transforms = [
        Transform::at(nan),
        Transform::at([2e9; 3]),
        at.with_rotation([f32::NAN; 4]),
        at.with_scale(nan),
        at.with_scale([0.0; 3]),
        at.with_scale([1.0, 2.0, 1.0]),
    ];
    for transform in transforms {
        assert!(
            matches!(scene.set_transform(ball, transform), Err(Error::Invalid { .. })),
            "{transform:?}"
        );
        assert!(matches!(
            scene.add_shape(&Shape::new(5, Geometry::capsule(1.0, 1.0)).with_transform(transform)),
            Err(Error::Invalid { .. })
        ));
    }
    for geometry in [
        Geometry::sphere(-1.0),
        Geometry::capsule(1.0, f32::NAN),
        Geometry::cuboid([1.0, f32::INFINITY, 1.0]),
        Geometry::cuboid([1e4; 3]),
    ] {
        assert!(
            matches!(
                scene.replace_shape(
                    rock,
                    &Shape::new(1, geometry).with_transform(at.with_scale([1e6; 3]))
                ),
                Err(Error::Invalid { .. })
            ),
            "{geometry:?}"
        );
    }
    assert_eq!(scene.replace_shape(rock, &Shape::new(0, hull)), Err(Error::DuplicateId(0)));
    assert_eq!(
        scene.add_shape(&Shape::new(5, trailcast::MeshHandle::from_bits(hull.to_bits()))),
        Err(Error::StaleHandle)
    );
    assert_eq!(scene.remove_hull(hull), Err(Error::MeshInUse));
    assert!(before == after);
}
