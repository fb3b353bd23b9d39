//! A navmesh that is kept current: foci, obstacles and a scene that changes.

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, Baker, Buffer, Error, Focus, Geometry, Motion, Obstacle, PathStatus,
    STEP_OVERSHOOT, Scene, SceneSize, Selection, Shape, Source, Stage, Streamer, StreamerSize,
    TileCoord, UpAxis, Vec3, Volume, WithVolumes,
};

use crate::support::{living::*, random, *};

#[test]
fn two_obstacles_shut_a_corridor_by_the_agents_radius_and_either_alone_does_not() {
    let ground = floor([0.0, 10.0], 0.0, [0.0, 4.0]);
    for removed in 0..2 {
        let mut living = Living::new(&person(), 9, 2, Focus::over(bounds(&ground)));
        let posts = [0.85, 3.15].map(|z| living.streamer.add_obstacle(post(5.0, z, 0.85)).unwrap());
        living.settle(&ground[..]);
        let status =
            |living: &Living| route(&living.navmesh, [1.0, 0.0, 2.0], [9.0, 0.0, 2.0]).status;
        assert_eq!(status(&living), PathStatus::Unreachable);
        living.streamer.remove_obstacle(posts[removed]).unwrap();
        // The old tile stays in use until the new one is ready.
        assert!(living.step(&ground[..], 1).due > 0 && status(&living) == PathStatus::Unreachable);
        living.settle(&ground[..]);
        assert_eq!(status(&living), PathStatus::Complete);
    }
}

#[test]
fn obstacles_far_from_all_tiles_come_and_go_and_a_fifth_of_four_is_refused() {
    let ground = floor([0.0, 6.0], 0.0, [0.0, 6.0]);
    let mut living = Living::new(&person(), 4, 4, Focus::over(bounds(&ground)));
    living.settle(&ground[..]);
    for _ in 0..100 {
        let handle = living.streamer.add_obstacle(post(500.0, 500.0, 1.0)).unwrap();
        assert_eq!(living.settle(&ground[..]), 0);
        living.streamer.remove_obstacle(handle).unwrap();
        assert_eq!(living.streamer.remove_obstacle(handle), Err(Error::StaleHandle));
    }
    let corners = [0, 1, 2, 3, 4, 5, 6, 7, 8_u8]
        .map(|step| (0.69 * f32::from(step)).sin_cos())
        .map(|(x, z)| Vec3::new(x, 0.0, z));
    let crooked = [corners[0], corners[4], corners[2], corners[6]];
    for unsound in
        [post(f32::NAN, 0.0, 1.0), post(0.0, 0.0, -1.0), Obstacle::prism(&crooked, 0.0, 1.0)]
    {
        assert!(matches!(living.streamer.add_obstacle(unsound), Err(Error::Invalid { .. })));
    }
    let too_round = living.streamer.add_obstacle(Obstacle::prism(&corners, 0.0, 1.0));
    assert_eq!(too_round, Err(Error::Full { buffer: Buffer::ObstacleCorners, had: 8, needed: 9 }));
    let added = [(); 5].map(|()| living.streamer.add_obstacle(post(500.0, 500.0, 1.0)).err());
    assert_eq!(
        added,
        [
            None,
            None,
            None,
            None,
            Some(Error::Full { buffer: Buffer::Obstacles, had: 4, needed: 5 })
        ]
    );
}

#[test]
fn an_obstacle_blocks_the_floors_whose_headroom_it_is_in() {
    let storeys = [0.0, 3.0].map(|y| floor([0.0, 6.0], y, [0.0, 6.0])).concat();
    let blocked = |bottom: f32, top: f32| {
        let obstacle = [Obstacle::cuboid(Aabb::new([2.0, bottom, 2.0], [4.0, top, 4.0])).into()];
        let navmesh = trailcast_harness::navmesh::load_all(bake_within(
            &WithVolumes::new(&storeys[..], &obstacle),
            &bounds(&storeys),
            &person(),
        ))
        .unwrap();
        [0.0, 3.0].map(|y| height(&navmesh, [1.7, y, 3.0]).is_none())
    };
    assert_eq!(
        [blocked(0.0, 0.1), blocked(1.65, 2.5), blocked(1.85, 2.5), blocked(2.0, 3.5)],
        [[true, false], [true, false], [false, false], [false, true]]
    );
}

#[test]
fn an_edit_rebakes_just_the_tiles_that_it_reaches() {
    let mut scene = plaza();
    let mut living = Living::new(&person(), 16, 1, Focus::new([19.2, 0.0, 19.2], 12.0));
    assert_eq!(living.settle(&scene), 16);
    let elsewhere = living.navmesh.nearest([22.0, 0.0, 16.0], [1.0; 3]).unwrap().unwrap().polygon;

    let handle = living.streamer.add_obstacle(post(16.0, 16.0, 1.0)).unwrap();
    assert_eq!(living.settle(&scene), 1);
    living.streamer.replace_obstacle(handle, post(16.0, 16.0, 1.0)).unwrap();
    assert_eq!(living.settle(&scene), 0);
    living.streamer.replace_obstacle(handle, post(12.8, 25.6, 1.0)).unwrap();
    assert_eq!(living.settle(&scene), 5);

    let cube =
        scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0; 3])).at([9.6, 1.0, 9.6])).unwrap();
    assert_eq!((living.settle(&scene), height(&living.navmesh, [9.6, 0.0, 9.6])), (1, None));
    scene.move_shape(cube, [9.6, 1.0, 12.8]).unwrap();
    assert_eq!((living.settle(&scene), height(&living.navmesh, [9.6, 0.0, 9.6])), (2, Some(0.0)));
    scene.add_shape(&Shape::new(2, Geometry::sphere(1.0)).at([50.0, 1.0, 50.0])).unwrap();
    assert_eq!(living.settle(&scene), 0);
    // A tile that comes out the same is left in place.
    living.streamer.invalidate(&Aabb::new([22.0, 0.0, 16.0], [22.5, 0.0, 16.5]));
    assert!(living.settle(&scene) == 1 && living.navmesh.navigator().can_enter(elsewhere));
}

#[test]
fn shapes_that_are_not_selected_are_not_baked_and_dirty_nothing() {
    let mut scene = plaza();
    let runner =
        Shape::new(1, Geometry::cuboid([1.0; 3])).with_motion(Motion::Dynamic).with_layers(2);
    let runner = scene.add_shape(&runner.at([9.6, 1.0, 9.6])).unwrap();
    let [mut by_motion, mut by_layer] =
        [(); 2].map(|()| Living::new(&person(), 4, 0, Focus::new([9.6, 0.0, 9.6], 1.0)));
    for (x, baked) in [(9.6, 1), (9.0, 0)] {
        scene.move_shape(runner, [x, 1.0, 9.6]).unwrap();
        assert_eq!(
            [
                by_motion.settle(&Selection::of(&scene).only(Motion::Static)),
                by_layer.settle(&Selection::of(&scene).layers(1))
            ],
            [baked; 2]
        );
        assert_eq!(
            [&by_motion, &by_layer].map(|living| height(&living.navmesh, [9.6, 0.0, 9.6])),
            [Some(0.0); 2]
        );
    }
}

#[test]
fn a_tile_that_never_stops_changing_starves_no_other() {
    let mut scene = plaza();
    let lift = scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0; 3]))).unwrap();
    for budget in [1500, 40_000] {
        let mut living = Living::new(&person(), 25, 0, Focus::new([16.0, 0.0, 16.0], 9.0));
        for frame in 0..2000_u16 {
            scene.move_shape(lift, [16.0, 1.0 + 0.001 * f32::from(frame), 16.0]).unwrap();
            assert!(living.step(&scene, budget).work < budget + STEP_OVERSHOOT);
        }
        assert!(living.navmesh.coords().filter(|&tile| tile != TileCoord::new(2, 2)).count() == 8);
    }
}

#[test]
fn after_any_edits_loads_and_unloads_the_tiles_and_paths_are_a_fresh_bakes() {
    for (seed, mut random) in seeds(16).map(|seed| (seed, Rng::with_seed(seed))) {
        let mut settings = person();
        (settings.tile_cells, settings.strict_clearance) =
            ([16, 32][seed as usize % 2], seed % 3 == 0);
        settings.up = if seed % 4 == 1 { UpAxis::Z } else { UpAxis::Y };
        let up = settings.up;
        let ground = mesh(&moved(random::level(&mut random), |at| {
            up.to_world(at * Vec3::new(2.0, 1.0, 2.0))
        }));
        let size = SceneSize::of([&ground]).and_shapes(8);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        let handle = scene.add_mesh(&ground).unwrap();
        scene.add_shape(&Shape::new(99, handle)).unwrap();

        let place =
            |random: &mut Rng| up.to_world(random::point(random, 13.0) * Vec3::new(1.0, 0.05, 1.0));
        let mut living = Living::new(&settings, 60, 6, Focus::new(place(&mut random), 6.0));
        living.foci.push(Focus::new(place(&mut random), 2.0));
        for edit in 1..=120 {
            let at = place(&mut random);
            let id = random.u32(..8);
            let size = random::between(&mut random, 0.1, 2.0);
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
                living.streamer.obstacles().nth(random.usize(..6)).map(|(handle, _)| handle);
            match (random.u8(..7), obstacle, scene.find_shape(id)) {
                (0 | 1, None, _) => _ = living.streamer.add_obstacle(volume),
                (0, Some(handle), _) => living.streamer.remove_obstacle(handle).unwrap(),
                (1, Some(handle), _) => living.streamer.replace_obstacle(handle, volume).unwrap(),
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
                    living.foci[id as usize % 2] = Focus::new(at, [6.0, 2.0][id as usize % 2]);
                }
                (5, ..) => _ = living.navmesh.remove_tile(living.navmesh.grid().tile_at(at)),
                _ => living.navmesh.set_flags(3, id % 2).unwrap(),
            }
            for _ in 0..random.u8(..4) {
                living.step(&scene, [1, 900, 9000, 90_000][random.usize(..4)]);
            }
            if edit % 30 == 0 {
                living.settle(&scene);
                assert_fresh(&living, &scene, &settings, || place(&mut random));
            }
        }
    }
}

fn assert_fresh(
    living: &Living,
    source: &impl Source,
    settings: &BakeSettings,
    mut place: impl FnMut() -> Vec3,
) {
    let navmesh = &living.navmesh;
    let volumes = living.streamer.obstacles().map(|(_, volume)| volume).collect::<Vec<_>>();
    assert_eq!(navmesh.next_wanted(&living.foci), Ok(None));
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
            navmesh.navigator().random_point(seed).map_or_else(&mut place, |point| point.position)
        });
        assert_eq!(route(navmesh, from, to), route(&fresh, from, to));
    }
}

#[test]
fn a_fixed_pool_follows_a_focus_and_one_that_is_too_small_is_an_error() {
    let scene = plaza();
    let at = |x: f32| Focus::new([x, 0.0, 30.0], 7.0);
    let tiles = Focus::most_tiles(7.0, person().tile_size());
    for slots in [tiles, 99] {
        let mut living = Living::new(&person(), slots, 0, at(0.0));
        for x in (0..200_u8).map(|step| 0.3 * f32::from(step)) {
            living.foci[0] = at(x);
            living.settle(&scene);
            assert!(
                living
                    .navmesh
                    .coords()
                    .all(|tile| (6.4 * tile.x as f32 + 3.2 - x).abs() < 7.0 + 3.2 + 6.4)
            );
            assert_eq!(height(&living.navmesh, [x + 4.0, 0.0, 36.9]).is_some(), x < 59.5);
        }
    }

    let mut living = Living::new(&person(), 4, 0, at(30.0));
    let error = living.streamer.step(&mut living.navmesh, &scene, &living.foci, 99).unwrap_err();
    assert_eq!(
        (error.tile, error.cause),
        (None, Error::Full { buffer: Buffer::StreamedTiles, had: 4, needed: 9 })
    );
    living.foci[0] = Focus::new([3.0, 0.0, 3.0], 1.0);
    assert_eq!(living.settle(&scene), 1);
    assert!(
        living
            .streamer
            .step(&mut living.navmesh, &scene, &[Focus::new([f32::NAN; 3], 1.0)], 99)
            .is_err()
    );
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
            Baker::new(&person(), vec![0; scratch]).unwrap(),
            &size,
            vec![0; size.storage_bytes()],
        )
        .unwrap();
        let mut navmesh = empty_navmesh(&person(), 3, pool);
        let steps = [(); 9].map(|()| streamer.step(&mut navmesh, &ground[..], &focus, u32::MAX));
        let errors: Vec<_> = steps
            .iter()
            .filter_map(|step| step.err())
            .map(|error| (error.tile, error.stage))
            .collect();
        assert_eq!(errors, [(Some(TileCoord::new(1, 0)), stage)]);
        assert_eq!(steps[8].map(|progress| (progress.failed, progress.is_settled)), Ok((1, true)));
        assert_eq!(
            route(&navmesh, [1.0, 0.0, 3.0], [18.0, 0.0, 3.0]).status,
            PathStatus::TileNotLoaded
        );
    }
}

#[test]
fn agents_of_several_sizes_share_one_scene_and_each_finds_its_own_way() {
    // A wall with a gap of 1.2, and one of 4.
    let mut scene = plaza();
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
        let mut living = Living::new(
            &BakeSettings::for_agent(radius, 2.0, 0.4),
            99,
            0,
            Focus::over(Aabb::new([0.1; 3], [20.0; 3])),
        );
        living.settle(&scene);
        Some(route(&living.navmesh, [5.0, 0.0, 5.6], [15.0, 0.0, 5.6]))
            .filter(|route| route.status == PathStatus::Complete)
            .map(|route| route.length > 20.0)
    });
    assert_eq!(lengths, [Some(false), Some(true), None]);
}
