//! A streamer keeps the links that a whole bake would give.

use trailcast::{
    Focus, LiveSize, Obstacle, Scene, SceneSize, Shape, Streamer, StreamerSize, Volume,
};

use super::*;
use crate::support::{
    stored_level::{LiveLevel, box_shape},
    streaming::StreamedNavMesh,
};

fn platform_scene(seed: u64) -> Scene<Vec<u8>> {
    let mesh = mesh(&platforms(seed));
    let size = SceneSize::new(20, 1, mesh.as_bytes().len());
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let handle = scene.add_mesh(&mesh).unwrap();
    scene.add_shape(&Shape::new(0, handle)).unwrap();
    scene
}

fn live(scene: &Scene<Vec<u8>>) -> LiveLevel {
    let set = bake_set(scene, &scene.bounds(), &ATHLETE);
    let (navmesh, streamer) = set.into_live(&LiveSize::new(36, 6), |it| vec![0xa5; it]).unwrap();
    LiveLevel { navmesh, streamer, foci: vec![Focus::over(scene.bounds())] }
}

fn streamed(focus: Focus) -> StreamedNavMesh {
    let size = NavMeshSize::new(49, 200_000).with_links(400);
    let navmesh = NavMesh::new(&ATHLETE.grid().unwrap(), &size, vec![0xa5; size.storage_bytes()]);
    let size = StreamerSize::new(49, 6).with_generated_links(64);
    let streamer = Streamer::new(baker(&ATHLETE), &size, vec![0xa5; size.storage_bytes()]);
    StreamedNavMesh { navmesh: navmesh.unwrap(), streamer: streamer.unwrap(), foci: vec![focus] }
}

#[track_caller]
fn assert_fresh(level: &StreamedNavMesh<impl Storage>, scene: &Scene<Vec<u8>>) {
    let obstacles: Vec<Volume<'_>> = level.streamer.obstacles().map(|(_, it)| it).collect();
    let whole = bake_set(&WithVolumes::new(scene, &obstacles), &scene.bounds(), &ATHLETE);
    let [found, expected] = [generated(&level.navmesh), whole.links().collect()];
    let differing =
        |these: &[Link], those: &[Link]| these.iter().find(|it| !those.contains(it)).copied();
    assert_eq!([differing(&found, &expected), differing(&expected, &found)], [None; 2]);
}

/// Adds, moves or removes a shape or an obstacle.
fn edit(
    level: &mut StreamedNavMesh<impl Storage>,
    scene: &mut Scene<Vec<u8>>,
    rng: &mut fastrand::Rng,
    id: u32,
) {
    let corner = Vec3::new(22.0 * rng.f32(), 3.0 * rng.f32(), 22.0 * rng.f32());
    let block = Aabb::new(
        corner,
        corner + Vec3::new(3.0 * rng.f32(), 2.0 * rng.f32(), 3.0 * rng.f32()) + 0.05,
    );
    let oldest = level.streamer.obstacles().next().map(|(handle, _)| handle);
    let is_full = level.streamer.obstacles().count() == 6;
    match (rng.u8(..4), oldest) {
        (0, _) => drop(scene.add_shape(&box_shape(id, &block)).unwrap()),
        (1, Some(oldest)) => {
            level.streamer.replace_obstacle(oldest, Obstacle::cuboid(block)).unwrap();
        }
        (choice, Some(oldest)) if choice == 2 || is_full => {
            level.streamer.remove_obstacle(oldest).unwrap();
        }
        _ => drop(level.streamer.add_obstacle(Obstacle::cuboid(block)).unwrap()),
    }
}

fn follows_edits(mut level: StreamedNavMesh<impl Storage>, mut scene: Scene<Vec<u8>>, seed: u64) {
    let rng = &mut fastrand::Rng::with_seed(seed);
    level.settle(&scene);
    assert_fresh(&level, &scene);
    for id in 1..16 {
        edit(&mut level, &mut scene, rng, id);
        if id % 3 == 0 {
            level.settle(&scene);
            assert_fresh(&level, &scene);
        }
        for _ in 0..rng.u8(..40) {
            level.step(&scene, rng.u32(..6000));
        }
    }
}

#[test]
fn a_stored_level_and_a_streamed_one_follow_edits() {
    for seed in seeds(4) {
        let scene = platform_scene(seed);
        follows_edits(live(&scene), scene.clone(), seed);
        follows_edits(streamed(Focus::over(scene.bounds())), scene, seed);
    }
}

#[test]
fn an_unchanged_level_keeps_its_stored_links_without_work() {
    let scene = platform_scene(0);
    let mut level = live(&scene);
    let revision = level.navmesh.revision();
    assert_eq!((level.settle(&scene), level.navmesh.revision()), (0, revision));
}

#[test]
fn a_wall_in_a_gap_takes_the_links_away_until_it_goes() {
    let mut scene = shapes::empty_scene(3);
    // The gap is a whole tile with no ground.
    for (id, x) in [(1, [0.0, 6.0]), (2, [13.2, 19.0])] {
        scene.add_shape(&box_shape(id, &Aabb::new([x[0], -1.0, 0.0], [x[1], 0.0, 6.0]))).unwrap();
    }
    let set = bake_set(&scene, &scene.bounds(), &jumper([0.0, 8.0, 0.0]));
    let before: Vec<Link> = set.links().collect();
    let mut level = LiveLevel::open(set, 8, scene.bounds());
    level.settle(&scene);
    let wall = Aabb::new([9.5, -2.0, -1.0], [9.6, 4.0, 7.0]);

    let obstacle = level.streamer.add_obstacle(Obstacle::cuboid(wall)).unwrap();
    level.settle(&scene);
    assert!(!before.is_empty() && generated(&level.navmesh).is_empty());
    level.streamer.remove_obstacle(obstacle).unwrap();
    level.settle(&scene);
    assert_eq!(generated(&level.navmesh), before);

    let shape = scene.add_shape(&box_shape(3, &wall)).unwrap();
    level.settle(&scene);
    assert_eq!(generated(&level.navmesh), []);
    scene.remove_shape(shape).unwrap();
    level.settle(&scene);
    assert_eq!(generated(&level.navmesh), before);
}

#[test]
fn links_come_and_go_with_the_tiles_round_a_focus() {
    let mut scene = platform_scene(1);
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut streamed = streamed(Focus::new([0.0; 3], 5.0));
    let mut stored = live(&scene);
    for id in 1..8 {
        let focus = Focus::new([24.0 * rng.f32(), 0.0, 24.0 * rng.f32()], 5.0);
        (streamed.foci, stored.foci) = (vec![focus], vec![focus]);
        edit(&mut stored, &mut scene, rng, id);
        streamed.settle(&scene);
        stored.settle(&scene);
        let grid = *streamed.navmesh.grid();
        let is_loaded = |link: &Link| streamed.navmesh.tile(grid.tile_at(link.ends[0])).is_some();
        assert!(generated(&streamed.navmesh).iter().all(is_loaded));
    }
    streamed.foci = vec![Focus::over(scene.bounds())];
    stored.foci = streamed.foci.clone();
    streamed.settle(&scene);
    stored.settle(&scene);
    assert_fresh(&streamed, &scene);
    assert_fresh(&stored, &scene);
}

#[test]
fn a_link_goes_with_a_platform_that_is_removed_while_out_of_focus() {
    let mut scene = shapes::empty_scene(2);
    scene.add_shape(&box_shape(0, &Aabb::new([0.0, -1.0, 0.0], [12.0, 0.0, 6.0]))).unwrap();
    let everywhere = Aabb::new([0.0; 3], [19.0, 0.0, 6.0]);
    let mut level = LiveLevel::open(bake_set(&scene, &scene.bounds(), &ATHLETE), 8, everywhere);
    let platform = box_shape(1, &Aabb::new([14.0, -1.0, 1.0], [18.0, 0.0, 5.0]));
    let platform = scene.add_shape(&platform).unwrap();
    level.settle(&scene);
    assert_ne!(generated(&level.navmesh), []);
    level.foci = vec![Focus::new([2.0, 0.0, 3.0], 1.0)];
    level.settle(&scene);
    scene.remove_shape(platform).unwrap();
    level.foci = vec![Focus::over(everywhere)];
    level.settle(&scene);
    assert_eq!(generated(&level.navmesh), []);
}

#[test]
fn a_game_that_is_saved_at_any_moment_gets_the_right_links() {
    let mut scene = platform_scene(3);
    let mut level = live(&scene);
    level.settle(&scene);
    let rng = &mut fastrand::Rng::with_seed(3);
    for id in 1..9 {
        edit(&mut level, &mut scene, rng, id);
        for _ in 0..rng.u8(..30) {
            level.step(&scene, 8000);
        }
        level = level.reloaded(36);
        level.settle(&scene);
        assert_fresh(&level, &scene);
    }
}

#[test]
fn a_streamer_needs_room_for_links_only_if_its_settings_generate_them() {
    let size = StreamerSize::new(4, 0);
    let refusal = Streamer::new(baker(&ATHLETE), &size, vec![0; size.storage_bytes()]).unwrap_err();
    assert!(refusal.to_string().contains("with_generated_links"), "{refusal}");
}
