//! A tile's bytes depend only on the geometry near it: not on budgets, order, source or threads.

use fastrand::Rng;
use trailcast::{
    BakeError, Baker, Buffer, Error, Geometry, HeightfieldData, Shape, TileCoord, Transform,
    Triangle, Vec3, WithVolumes,
};
use trailcast_harness::level::sample;
use trailcast_std::bake;

use super::{ChunkedSource, ORIGIN_TILE, bake_in_steps, course::Course};
use crate::support::{
    shapes::{Sampling, TestShape, empty_scene, heightfield},
    *,
};

#[test]
fn bytes_are_the_same_for_any_budget_chunk_size_order_and_source() {
    let mut tiles_with_polygons = 0;
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let mut triangles = random::level(&mut rng);
        let settings = random::settings(&mut rng);
        let expected =
            baker(&settings).bake(ORIGIN_TILE, &triangles[..]).unwrap().as_bytes().to_vec();
        tiles_with_polygons += usize::from(has_polygons(&expected));
        for (budget, chunk) in [(0, 1), (1, 3), (700, 17), (5000, 1000), (u32::MAX, 2)] {
            rng.shuffle(&mut triangles);
            assert_eq!(
                bake_in_steps(&ChunkedSource(&triangles, chunk), &settings, budget).0,
                expected,
                "seed {seed}"
            );
        }

        // Meshes carry no areas, so these start from plain triangles.
        let plain: Vec<_> =
            triangles.iter().map(|triangle| Triangle::new(triangle.corners)).collect();
        let expected = bake_in_steps(&plain[..], &settings, 900).0;
        assert_eq!(bake_in_steps(&mesh(&plain), &settings, 900).0, expected);
        for size in [1, 7, 200] {
            assert_eq!(
                bake_in_steps(
                    &scene(&(0..).zip(plain.chunks(size).map(Vec::from)).collect::<Vec<_>>()),
                    &settings,
                    900
                )
                .0,
                expected
            );
        }
    }
    assert!(tiles_with_polygons > 0);
}

#[test]
fn measured_steps_walls_and_obstacles_are_the_same_for_any_budget_chunk_size_and_order() {
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let course = Course::new(rng);
        let mut triangles = course.triangles();
        let mut volumes = course.volumes;
        let settings = if seed % 2 == 0 { person_settings() } else { random::settings(rng) };
        let source = WithVolumes::new(&triangles[..], &volumes);
        let (expected, _) = bake_in_steps(&source, &settings, u32::MAX);
        assert!(seed % 2 == 1 || has_polygons(&expected));
        for (budget, chunk) in [(0, 1), (1, 3), (700, 17), (5000, 1000), (u32::MAX, 2)] {
            rng.shuffle(&mut triangles);
            rng.shuffle(&mut volumes);
            let chunks = ChunkedSource(&triangles, chunk);
            let (found, _) = bake_in_steps(&WithVolumes::new(&chunks, &volumes), &settings, budget);
            assert!(found == expected, "seed {seed}, budget {budget}");
        }
    }
}

#[test]
fn a_scratch_of_any_size_gives_the_same_bytes_or_says_that_it_is_full() {
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let course = Course::new(rng);
        let triangles = course.triangles();
        let source = WithVolumes::new(&triangles[..], &course.volumes);
        let settings = person_settings();
        let (expected, _) = bake_in_steps(&source, &settings, u32::MAX);
        let mut has_sufficed = false;
        for had in (0..settings.scratch_bytes(2)).step_by(4 * rng.usize(50..70)) {
            let mut baker = Baker::new(&settings, vec![rng.u8(..); had]).unwrap();
            match baker.bake(ORIGIN_TILE, &source) {
                Ok(tile) => {
                    assert!(tile.as_bytes() == expected, "seed {seed}, {had} bytes");
                    has_sufficed = true;
                }
                Err(BakeError {
                    cause: Error::Full { buffer: Buffer::BakeScratch, needed, .. },
                    ..
                }) => assert!(needed > had && !has_sufficed, "seed {seed}, {had} bytes"),
                Err(error) => panic!("seed {seed}, {had} bytes: {error}"),
            }
        }
        assert!(has_sufficed, "seed {seed}");
    }
}

#[test]
fn bytes_are_the_same_for_any_number_of_threads() {
    let with = |threads| {
        bake::bake(
            &sample::level(),
            &person_settings(),
            &bake::BakeOptions { threads, ..Default::default() },
        )
        .unwrap()
    };
    let alone = with(1);
    for together in [2, 3, 16].map(with) {
        assert_eq!(
            (together.set.as_bytes(), together.scratch_peak_bytes),
            (alone.set.as_bytes(), alone.scratch_peak_bytes)
        );
    }
}

#[test]
fn an_edit_changes_only_the_tiles_near_it() {
    let ground = floor([0.0, 25.0], 0.0, [0.0, 25.0]);
    let edited = [
        ground.clone(),
        closed_box([9.0, 10.0], [-50.0, 3.0], [9.0, 10.0]),
        floor([-90.0, -80.0], 7.0, [0.0, 9.0]),
    ]
    .concat();
    let before = bake(&ground, &person_settings());
    let after = bake(&edited, &person_settings());
    let bytes = |set: &trailcast::TileSet<Vec<u8>>, coord| {
        set.tile(coord).unwrap().unwrap().as_bytes().to_vec()
    };
    assert_eq!(
        before
            .coords()
            .filter(|&coord| bytes(&before, coord) != bytes(&after, coord))
            .collect::<Vec<_>>(),
        [TileCoord::new(1, 1)]
    );
}

#[test]
fn a_scene_of_every_kind_of_shape_bakes_as_its_triangles_do() {
    let rng = &mut Rng::with_seed(64);
    let mut scene = empty_scene(30);
    let ground = scene
        .add_mesh(&heightfield(&HeightfieldData::new(&[0.0; 64], 8, [2.0; 2])).unwrap())
        .unwrap();
    scene
        .add_shape(
            &Shape::new(99, ground)
                .with_transform(Transform::at([7.0, 0.0, -7.0]).with_scale([-1.0, 1.0, 1.0])),
        )
        .unwrap();
    scene.add_shape(&Shape::new(98, Geometry::cuboid([1.5; 3])).at([0.0, 1.4, 0.0])).unwrap();
    for (id, kind) in (0..18).zip(shapes::TARGET_KINDS.into_iter().cycle()) {
        let shape = TestShape::random(rng, kind, Sampling::Any, 1.0)
            .at(random::point(rng, 6.0) * Vec3::new(1.0, 0.1, 1.0))
            .shape(&mut scene, id);
        scene.add_shape(&shape).unwrap();
    }
    let of_shape = |(handle, shape): (_, Shape)| {
        scene
            .triangles(handle)
            .unwrap()
            .map(move |corners| Triangle::new(corners).with_solid(shape.solid))
    };
    let triangles: Vec<Triangle> = scene.shapes().flat_map(of_shape).collect();
    let baked = bake_within(&scene, &scene.bounds(), &person_settings());
    assert!(
        baked.as_bytes()
            == bake_within(&triangles[..], &scene.bounds(), &person_settings()).as_bytes()
    );
    let navmesh = trailcast_std::navmesh::load_all(baked).unwrap();
    assert!(walkable_area(&navmesh) > 50.0 && height(&navmesh, Vec3::ZERO).is_none());
}
