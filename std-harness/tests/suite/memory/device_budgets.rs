//! The sizes that `trailcast budget` measures are enough for a device to bake the level.

use fastrand::Rng;
use trailcast::{
    BakeSettings, Baker, Buffer, Error, Focus, Mesh, NavMesh, Obstacle, Scene, SceneSize, Shape,
    Source, Streamer, StreamerSize,
};
use trailcast_harness::level::sample;
use trailcast_std::{Level, bake::budget::DeviceBakeBudget, read};

use crate::support::*;

/// A device that bakes a level in buffers of exactly the budgeted sizes.
struct Device {
    navmesh: NavMesh<Vec<u8>>,
    streamer: Streamer<Vec<u8>>,
    focus: Focus,
}

impl Device {
    fn new(
        mesh: &Mesh<Vec<u8>>,
        settings: &BakeSettings,
        sizes: &DeviceBakeBudget,
        obstacles: usize,
    ) -> Self {
        let baker = Baker::new(settings, vec![0xa5; sizes.scratch_bytes]).unwrap();
        let navmesh_size = sizes.navmesh();
        let streamer_size = StreamerSize::new(sizes.tile_slots, obstacles);
        Self {
            navmesh: NavMesh::new(
                baker.grid(),
                &navmesh_size,
                vec![0xa5; navmesh_size.storage_bytes()],
            )
            .unwrap(),
            streamer: Streamer::new(
                baker,
                &streamer_size,
                vec![0xa5; streamer_size.storage_bytes()],
            )
            .unwrap(),
            focus: Focus::over(mesh.bounds()),
        }
    }

    /// Bakes until every tile is current. The error names the buffer that ran out.
    fn settle(&mut self, source: &impl Source) -> Result<(), Buffer> {
        loop {
            match self.streamer.step(&mut self.navmesh, source, &[self.focus], 3000) {
                Ok(progress) if progress.is_settled => return Ok(()),
                Ok(_) => {}
                Err(error) => match error.cause {
                    Error::Full { buffer, .. } => return Err(buffer),
                    _ => panic!("{error}"),
                },
            }
        }
    }
}

fn drop_obstacles_all_over(level: &Level) {
    let mesh = level.mesh_with_object_ids(|data| data).unwrap();
    let settings = BakeSettings::default();
    for obstacles in [1, 4] {
        let sizes = DeviceBakeBudget::measure(level, &mesh, &settings, obstacles).unwrap();
        let mut device = Device::new(&mesh, &settings, &sizes, obstacles);
        let mut dropped = Vec::new();
        let mut full_buffers = Vec::new();
        for seed in seeds(300) {
            if dropped.len() == obstacles {
                device.streamer.remove_obstacle(dropped.remove(0)).unwrap();
            }
            if let Some(point) = device.navmesh.navigator().random_point(seed) {
                let obstacle = Obstacle::cylinder(
                    point.position,
                    settings.agent_radius,
                    settings.agent_height,
                );
                dropped.push(device.streamer.add_obstacle(obstacle).unwrap());
            }
            full_buffers.extend(device.settle(&mesh).err());
        }
        assert_eq!(full_buffers, []);
        assert_eq!(dropped.len(), obstacles);
    }
}

#[test]
fn the_sizes_suffice_from_a_mesh_or_a_scene_and_a_word_less_does_not() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (level, settings) = match seed {
            0 => (sample::level(), BakeSettings::default()),
            _ => (level(&random::level(rng)), person_settings()),
        };
        let mesh = level.mesh_with_object_ids(|data| data.compact(seed % 2 == 1)).unwrap();
        let sizes = DeviceBakeBudget::measure(&level, &mesh, &settings, 0).unwrap();
        let outcome =
            |sizes: DeviceBakeBudget| Device::new(&mesh, &settings, &sizes, 0).settle(&mesh);

        let mut device = Device::new(&mesh, &settings, &sizes, 0);
        let size = SceneSize::new(1, 1, 0);
        let mut scene =
            Scene::with_rom(&size, vec![0; size.storage_bytes()], mesh.as_bytes()).unwrap();
        let in_place = scene.add_mesh_in_place(0).unwrap();
        scene.add_shape(&Shape::new(0, in_place)).unwrap();
        assert_eq!(device.settle(&scene), Ok(()), "seed {seed}");
        assert!(device.navmesh.has_islands());
        assert_eq!(device.navmesh.usage().tile_bytes.used, sizes.totals.bytes);

        for spare in [0, 4, rng.usize(..4000)] {
            assert_eq!(
                outcome(DeviceBakeBudget { scratch_bytes: sizes.scratch_bytes + spare, ..sizes }),
                Ok(()),
                "seed {seed}"
            );
        }
        let mut short = DeviceBakeBudget { scratch_bytes: sizes.scratch_bytes - 4, ..sizes };
        assert_eq!(outcome(short), Err(Buffer::BakeScratch), "seed {seed}");
        if sizes.totals.bytes > 0 {
            short.scratch_bytes = sizes.scratch_bytes;
            short.totals.bytes = sizes.totals.bytes - 4;
            assert_eq!(outcome(short), Err(Buffer::TilePool), "seed {seed}");
        }
    }
}

#[test]
fn the_budget_for_obstacles_holds_wherever_they_drop() {
    drop_obstacles_all_over(&sample::level());
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_budget_for_obstacles_holds_on_real_levels() {
    for name in ["nav_test", "dungeon", "undulating", "building"] {
        drop_obstacles_all_over(
            &read::level(&data::data(&format!("levels/{name}.obj")), 1.0).unwrap(),
        );
    }
}
