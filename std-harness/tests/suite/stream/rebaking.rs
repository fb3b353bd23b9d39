//! The streamer rebakes exactly the tiles that an edit reaches, and ends with a fresh bake's bytes.

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, Baker, Focus, Geometry, Motion, Obstacle, PathStatus, STEP_OVERSHOOT,
    Scene, SceneSize, Selection, Shape, Source, Stage, Streamer, StreamerSize, TileCoord, UpAxis,
    Vec3, Volume, WithVolumes,
};

use crate::support::{
    streaming::{StreamedNavMesh, cylinder_obstacle, empty_navmesh, floor_scene},
    *,
};

/// Asserts that the loaded tiles, and paths over them, equal those of a fresh bake.
fn assert_fresh(
    streamed: &StreamedNavMesh,
    source: &impl Source,
    settings: &BakeSettings,
    mut random_position: impl FnMut() -> Vec3,
) {
    let navmesh = &streamed.navmesh;
    let volumes = streamed.streamer.obstacles().map(|(_, volume)| volume).collect::<Vec<_>>();
    assert_eq!(navmesh.next_wanted(&streamed.foci), Ok(None));
    let mut baker = baker(settings);
    let mut fresh = empty_navmesh(settings, 60, 999_999);
    for coord in navmesh.coords().rev() {
        let tile = baker.bake(coord, &WithVolumes::new(source, &volumes)).unwrap();
        assert_eq!(
            navmesh.tile(coord).map(|tile| tile.as_bytes()),
            Some(tile.as_bytes()).filter(|_| !tile.is_empty()),
            "tile {coord}"
        );
        fresh.add_tile(&tile).unwrap();
    }
    fresh.set_flags(3, navmesh.flags(3)).and_then(|()| fresh.update_islands(u32::MAX)).unwrap();
    for seed in 0..20 {
        let [from, to] = [seed, seed + 20].map(|seed| {
            navmesh
                .navigator()
                .random_point(seed)
                .map_or_else(&mut random_position, |point| point.position)
        });
        assert_eq!(find_path(navmesh, from, to), find_path(&fresh, from, to));
    }
}

#[test]
fn an_edit_rebakes_just_the_tiles_that_it_reaches() {
    let mut scene = floor_scene();
    let mut streamed =
        StreamedNavMesh::new(&person_settings(), 16, 1, Focus::new([19.2, 0.0, 19.2], 12.0));
    assert_eq!(streamed.settle(&scene), 16);
    let elsewhere = streamed.navmesh.nearest([22.0, 0.0, 16.0], [1.0; 3]).unwrap().unwrap().polygon;

    let handle = streamed.streamer.add_obstacle(cylinder_obstacle(16.0, 16.0, 1.0)).unwrap();
    assert_eq!(streamed.settle(&scene), 1);
    streamed.streamer.replace_obstacle(handle, cylinder_obstacle(16.0, 16.0, 1.0)).unwrap();
    assert_eq!(streamed.settle(&scene), 0);
    streamed.streamer.replace_obstacle(handle, cylinder_obstacle(12.8, 25.6, 1.0)).unwrap();
    assert_eq!(streamed.settle(&scene), 5);

    let cube =
        scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0; 3])).at([9.6, 1.0, 9.6])).unwrap();
    assert_eq!((streamed.settle(&scene), height(&streamed.navmesh, [9.6, 0.0, 9.6])), (1, None));
    scene.move_shape(cube, [9.6, 1.0, 12.8]).unwrap();
    assert_eq!(
        (streamed.settle(&scene), height(&streamed.navmesh, [9.6, 0.0, 9.6])),
        (2, Some(0.0))
    );
    scene.add_shape(&Shape::new(2, Geometry::sphere(1.0)).at([50.0, 1.0, 50.0])).unwrap();
    assert_eq!(streamed.settle(&scene), 0);
    // A false alarm bakes nothing.
    streamed.streamer.invalidate(&Aabb::new([22.0, 0.0, 16.0], [22.5, 0.0, 16.5]));
    assert!(streamed.settle(&scene) == 0 && streamed.navmesh.navigator().can_enter(elsewhere));
}

#[test]
fn shapes_that_are_not_selected_are_not_baked_and_dirty_nothing() {
    let mut scene = floor_scene();
    let dynamic_shape =
        Shape::new(1, Geometry::cuboid([1.0; 3])).with_motion(Motion::Dynamic).with_layers(2);
    let dynamic_shape = scene.add_shape(&dynamic_shape.at([9.6, 1.0, 9.6])).unwrap();
    let [mut by_motion, mut by_layer] = [(); 2]
        .map(|()| StreamedNavMesh::new(&person_settings(), 4, 0, Focus::new([9.6, 0.0, 9.6], 1.0)));
    for (x, baked) in [(9.6, 1), (9.0, 0)] {
        scene.move_shape(dynamic_shape, [x, 1.0, 9.6]).unwrap();
        assert_eq!(
            [
                by_motion.settle(&Selection::of(&scene).only(Motion::Static)),
                by_layer.settle(&Selection::of(&scene).layers(1))
            ],
            [baked; 2]
        );
        assert_eq!(
            [&by_motion, &by_layer].map(|streamed| height(&streamed.navmesh, [9.6, 0.0, 9.6])),
            [Some(0.0); 2]
        );
    }
}

#[test]
fn a_tile_that_never_stops_changing_starves_no_other() {
    let mut scene = floor_scene();
    let lift = scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0; 3]))).unwrap();
    for budget in [1500, 40_000] {
        let mut streamed =
            StreamedNavMesh::new(&person_settings(), 25, 0, Focus::new([16.0, 0.0, 16.0], 9.0));
        for frame in 0..2000_u16 {
            scene.move_shape(lift, [16.0, 1.0 + 0.001 * f32::from(frame), 16.0]).unwrap();
            assert!(streamed.step(&scene, budget).work < budget + STEP_OVERSHOOT);
        }
        assert!(
            streamed.navmesh.coords().filter(|&tile| tile != TileCoord::new(2, 2)).count() == 8
        );
    }
}

#[test]
fn after_any_edits_loads_and_unloads_the_tiles_and_paths_are_a_fresh_bakes() {
    let mut tiles_compared = 0;
    for (seed, mut rng) in seeds(16).map(|seed| (seed, Rng::with_seed(seed))) {
        let mut settings = person_settings();
        settings.tile_cells = [16, 32][seed as usize % 2];
        settings.strict_clearance = seed % 3 == 0;
        settings.up = if seed % 4 == 1 { UpAxis::Z } else { UpAxis::Y };
        let up = settings.up;
        let ground = mesh(&transformed(random::level(&mut rng), |at| {
            up.to_world(at * Vec3::new(2.0, 1.0, 2.0))
        }));
        let size = SceneSize::of([&ground]).and_shapes(8);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        let handle = scene.add_mesh(&ground).unwrap();
        scene.add_shape(&Shape::new(99, handle)).unwrap();

        let random_position =
            |rng: &mut Rng| up.to_world(random::point(rng, 13.0) * Vec3::new(1.0, 0.05, 1.0));
        let mut streamed =
            StreamedNavMesh::new(&settings, 60, 6, Focus::new(random_position(&mut rng), 6.0));
        streamed.foci.push(Focus::new(random_position(&mut rng), 2.0));
        for edit in 1..=120 {
            let at = random_position(&mut rng);
            let id = rng.u32(..8);
            let size = random::between(&mut rng, 0.1, 2.0);
            let outline = [[0.0, 0.0, 0.0], [size, 0.0, 1.0], [0.0, 0.0, 2.0]]
                .map(|corner| at + up.to_world(corner.into()));
            let volume: Volume<'_> = match id % 4 {
                0 => Obstacle::cylinder(at, size, 2.0).into(),
                1 => Obstacle::cuboid(Aabb::new(at - size, at + size)).into(),
                2 => Obstacle::prism(&outline, -1.0, 2.0).into(),
                _ => Volume::cylinder(at - up.vector(), 2.0 * size, 3.0)
                    .with_area(Area::new(1).unwrap())
                    .with_tag(id),
            };
            let obstacle =
                streamed.streamer.obstacles().nth(rng.usize(..6)).map(|(handle, _)| handle);
            match (rng.u8(..7), obstacle, scene.find_shape(id)) {
                (0 | 1, None, _) => _ = streamed.streamer.add_obstacle(volume),
                (0, Some(handle), _) => streamed.streamer.remove_obstacle(handle).unwrap(),
                (1, Some(handle), _) => streamed.streamer.replace_obstacle(handle, volume).unwrap(),
                (2 | 3, _, None) => {
                    _ = scene
                        .add_shape(
                            &Shape::new(
                                id,
                                [Geometry::sphere(size), Geometry::cuboid([size; 3])]
                                    [id as usize % 2],
                            )
                            .at(at),
                        )
                        .unwrap();
                }
                (2, _, Some(shape)) => _ = scene.remove_shape(shape).unwrap(),
                (3, _, Some(shape)) => scene.move_shape(shape, at).unwrap(),
                (4, ..) => {
                    streamed.foci[id as usize % 2] = Focus::new(at, [6.0, 2.0][id as usize % 2]);
                }
                (5, ..) => _ = streamed.navmesh.remove_tile(streamed.navmesh.grid().tile_at(at)),
                _ => streamed.navmesh.set_flags(3, id % 2).unwrap(),
            }
            for _ in 0..rng.u8(..4) {
                streamed.step(&scene, [1, 900, 9000, 90_000][rng.usize(..4)]);
            }
            if edit % 30 == 0 {
                streamed.settle(&scene);
                assert_fresh(&streamed, &scene, &settings, || random_position(&mut rng));
                tiles_compared += streamed.navmesh.tiles().count();
            }
        }
    }
    assert!(tiles_compared > 0);
}

#[test]
fn a_tile_that_fails_is_reported_once_and_the_others_go_on() {
    let tower =
        (0..40_u8).flat_map(|storey| floor([8.0, 11.0], 2.0 * f32::from(storey), [1.0, 5.0]));
    let ground: Vec<_> = floor([0.0, 19.0], 0.0, [0.0, 6.0]).into_iter().chain(tower).collect();
    let size = StreamerSize::new(3, 0);
    let focus = [Focus::over(bounds(&ground))];
    for (scratch, pool, stage) in [(60_000, 99_999, Some(Stage::Filter)), (999_999, 2000, None)] {
        let mut streamer = Streamer::new(
            Baker::new(&person_settings(), vec![0; scratch]).unwrap(),
            &size,
            vec![0; size.storage_bytes()],
        )
        .unwrap();
        let mut navmesh = empty_navmesh(&person_settings(), 3, pool);
        let steps = [(); 9].map(|()| streamer.step(&mut navmesh, &ground[..], &focus, u32::MAX));
        let errors: Vec<_> = steps
            .iter()
            .filter_map(|step| step.err())
            .map(|error| (error.tile, error.stage))
            .collect();
        assert_eq!(errors, [(Some(TileCoord::new(1, 0)), stage)]);
        assert_eq!(steps[8].map(|progress| (progress.failed, progress.is_settled)), Ok((1, true)));
        assert_eq!(
            find_path(&navmesh, [1.0, 0.0, 3.0], [18.0, 0.0, 3.0]).status,
            PathStatus::TileNotLoaded
        );
    }
}

#[test]
fn agents_of_several_sizes_share_one_scene_and_each_finds_its_own_path() {
    // A wall with a gap of 1.2, and one of 4.
    let mut scene = floor_scene();
    for (id, [low, high]) in (1..).zip([[0.0, 5.0], [6.2, 14.0], [18.0, 64.0]]) {
        scene
            .add_shape(&Shape::new(id, Geometry::cuboid([0.2, 3.0, (high - low) / 2.0])).at([
                10.0,
                3.0,
                (high + low) / 2.0,
            ]))
            .unwrap();
    }
    let lengths = [0.2, 1.0, 2.2].map(|radius| {
        let mut streamed = StreamedNavMesh::new(
            &BakeSettings::for_agent(radius, 2.0, 0.4),
            99,
            0,
            Focus::over(Aabb::new([0.1; 3], [20.0; 3])),
        );
        streamed.settle(&scene);
        Some(find_path(&streamed.navmesh, [5.0, 0.0, 5.6], [15.0, 0.0, 5.6]))
            .filter(|route| route.status == PathStatus::Complete)
            .map(|route| route.length > 20.0)
    });
    assert_eq!(lengths, [Some(false), Some(true), None]);
}
