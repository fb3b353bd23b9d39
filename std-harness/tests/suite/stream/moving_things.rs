//! A tile that changes in every frame is still baked, a few frames stale.

use fastrand::Rng;
use trailcast::{
    Aabb, Chunk, Cursor, Focus, Geometry, PathStatus, Result, STEP_OVERSHOOT, Scene, SceneSize,
    Shape, Source, Supply, TileCoord, Triangle, Vec3, Volume, WithVolumes,
};

use crate::support::{stored_level::*, streaming::*, *};

/// The middle of tile (7, 7), and a point on the floor of that tile which nothing comes near.
const MIDDLE: Vec3 = Vec3::new(48.0, 0.0, 48.0);
const CORNER: Vec3 = Vec3::new(45.2, 0.0, 45.2);

/// Circles the middle of the tile once in 600 frames.
fn position(frame: u16) -> Vec3 {
    let (sine, cosine) = (f32::from(frame) / 95.5).sin_cos();
    MIDDLE + Vec3::new(cosine, 0.0, sine) * 1.2
}

/// Two floors of 100 by 100, of which the upper is at y = 0.
fn two_storeys() -> Scene<Vec<u8>> {
    let size = SceneSize::new(3, 0, 0);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    for (id, y) in [(0, 0.0), (1, -4.0)] {
        scene.add_shape(&box_shape(id, &Aabb::new([0., y - 1., 0.], [100., y, 100.]))).unwrap();
    }
    scene
}

/// Plays 600 frames. `step` moves something to a point, and steps the streamer. Returns the most
/// frames between two bakes of the tile, once the others have had 200 frames.
fn longest_wait(live: &mut LiveLevel, mut step: impl FnMut(&mut LiveLevel, Vec3)) -> u16 {
    let mut last = (0, Vec::new());
    let mut longest = 0;
    for frame in 0..600 {
        step(live, position(frame));
        let Some(tile) = live.navmesh.tile(TileCoord::new(7, 7)) else { continue };
        tile.validate().unwrap();
        if last.1 != tile.as_bytes() {
            last = (frame, tile.as_bytes().to_vec());
            let downstairs = MIDDLE - Vec3::new(0.0, 4.0, 0.0);
            let across = [-2.8, 2.8].map(|by| downstairs + Vec3::new(by, 0.0, by));
            assert_eq!(
                find_path(&live.navmesh, across[0], across[1]).points.len(),
                2,
                "frame {frame}"
            );
            assert_eq!(
                find_path(&live.navmesh, CORNER, MIDDLE * 2.0 - CORNER).status,
                PathStatus::Complete
            );
        }
        if frame > 200 {
            longest = longest.max(frame - last.0);
            assert_eq!(height(&live.navmesh, position(last.0)), None, "frame {frame}");
        }
    }
    longest
}

/// The two storeys made live, or with no tile baked yet.
fn level(is_stored: bool) -> LiveLevel {
    let scene = two_storeys();
    let near = Aabb::centered(MIDDLE, [9.0; 3]);
    let baked = if is_stored { near } else { Aabb::EMPTY };
    LiveLevel::open(bake_set(&scene, &baked, &person_settings()), 16, near)
}

#[test]
fn a_capsule_that_never_rests_has_its_tile_baked_within_the_budget() {
    // At the least budget, a tile that isn't stored still takes turns with the others' first bakes.
    for (budget, most_frames) in [(60_000, [3, 3]), (20_000, [10, 10]), (5000, [40, 70])] {
        for (is_stored, most_frames) in [true, false].into_iter().zip(most_frames) {
            let mut scene = two_storeys();
            let capsule = scene.add_shape(&Shape::new(2, Geometry::capsule(0.4, 0.5))).unwrap();
            let mut live = level(is_stored);
            let waited = longest_wait(&mut live, |live, at| {
                scene.move_shape(capsule, at + Vec3::new(0.0, 0.9, 0.0)).unwrap();
                assert!(live.step(&scene, budget).work <= budget + STEP_OVERSHOOT);
            });
            assert!(waited <= most_frames, "{waited} frames at a budget of {budget}");
            live.settle(&scene);
            live.assert_fresh(&scene, &Aabb::centered(MIDDLE, [9.0; 3]), &person_settings());
        }
    }
}

#[test]
fn so_has_an_obstacle_or_a_volume() {
    let scene = two_storeys();
    let barrel = |at: Vec3| Volume::from(cylinder_obstacle(at.x, at.z, 0.4));
    let mut live = level(true);
    let handle = live.streamer.add_obstacle(barrel(MIDDLE)).unwrap();
    let as_obstacle = longest_wait(&mut live, |live, at| {
        live.streamer.replace_obstacle(handle, barrel(at)).unwrap();
        live.step(&scene, 10_000);
    });
    let as_volume = longest_wait(&mut level(true), |live, at| {
        live.step(&WithVolumes::new(&scene, &[barrel(at)]), 10_000);
    });
    assert!(as_obstacle.max(as_volume) <= 16, "{as_obstacle} and {as_volume} frames");
}

/// A source whose cursors die with each edit, as its trait allows.
struct Brittle {
    triangles: Vec<Triangle>,
    revision: u64,
}

impl Source for Brittle {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        let [next, born] = cursor.0;
        assert!(next == 0 || born == self.revision, "a cursor outlived an edit");
        cursor.0[1] = self.revision;
        self.triangles.pull(bounds, cursor, chunk)
    }

    fn revision(&self) -> u64 {
        self.revision
    }
}

#[test]
fn a_source_of_the_callers_own_is_never_given_a_cursor_from_before_an_edit() {
    let storey = |y: f32| transformed(tiled_floor(8), |at| at + Vec3::new(44.0, y, 44.0));
    let mut source = Brittle { triangles: Vec::new(), revision: 0 };
    let mut live = level(false);
    live.foci = vec![Focus::new(MIDDLE, 1.0)];
    let waited = longest_wait(&mut live, |live, at| {
        let post = closed_box([at.x - 0.4, at.x + 0.4], [0.0, 2.0], [at.z - 0.4, at.z + 0.4]);
        source.triangles = [storey(0.0), solid(post), storey(-4.0)].concat();
        source.revision += 1;
        live.step(&source, 5000);
    });
    assert!(waited <= 20, "{waited} frames");
}

#[test]
fn a_tile_that_was_baked_from_a_moving_world_is_not_trusted_after_loading() {
    let mut scene = two_storeys();
    let capsule = scene.add_shape(&Shape::new(2, Geometry::capsule(0.4, 0.5))).unwrap();
    let mut live = level(true);
    let mut places = [0, 300].map(|frame| position(frame) + Vec3::new(0.0, 0.9, 0.0));
    for _ in 0..40 {
        places.reverse();
        scene.move_shape(capsule, places[0]).unwrap();
        live.step(&scene, 9000);
        let mut loaded = live.reloaded(16);
        loaded.settle(&scene);
        loaded.assert_fresh(&scene, &Aabb::centered(MIDDLE, [1.0; 3]), &person_settings());
    }
}

#[test]
fn a_world_that_is_thrown_about_in_every_frame_gives_valid_tiles_and_then_the_right_ones() {
    let mut baked = 0;
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let settings = person_settings();
        let parts = [0, 1].map(|id| (id, random::level(rng)));
        let mut scene = scene(&parts);
        let view = Aabb::new([1.0; 3], [7.0, 1.0, 2.0]);
        let mut live = LiveLevel::open(bake_set(&scene, &view, &settings), 200, view);
        let barrel = live.streamer.add_obstacle(cylinder_obstacle(0.0, 0.0, 1.0)).unwrap();
        let meshes = [0, 1].map(|id| scene.shape(scene.find_shape(id).unwrap()).unwrap().geometry);
        let reach = [0.05, 1.0, 6.0][seed as usize % 3];
        for _ in 0..300 {
            let id = rng.u32(..2);
            let at = random::point(rng, reach);
            let shape = Shape::new(id, meshes[rng.usize(..2)]).at(at).with_solid(rng.u8(..9) == 0);
            scene.replace_shape(scene.find_shape(id).unwrap(), &shape).unwrap();
            let moved = cylinder_obstacle(3.0 + at.x, 3.0 + at.z, rng.f32());
            live.streamer.replace_obstacle(barrel, moved).unwrap();
            baked += live.step(&scene, [1, 2000, 9000, 40_000][rng.usize(..4)]).baked;
            live.navmesh.tiles().for_each(|tile| tile.validate().unwrap());
        }
        live.settle(&scene);
        live.assert_fresh(&scene, &view, &settings);
    }
    assert!(baked > 100, "{baked}");
}
