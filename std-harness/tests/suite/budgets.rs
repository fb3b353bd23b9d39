//! What `trailcast budget` prints is what a device needs, and `trailcast mesh` what it holds.

use fastrand::Rng;
use serde_json::Value;
use trailcast::{
    Baker, Buffer, Error, Focus, Mesh, NavMesh, NavMeshSize, Obstacle, PathQuery, PathStatus, Ray,
    Scene, SceneSize, Settings, Shape, Source, Streamer, StreamerSize, TileSet, Vec3,
};
use trailcast_harness::{budget::Baking, level::Level, read, sample};

use crate::support::{folder::*, *};

/// A program that bakes a level, in buffers of just the sizes that it is given.
struct Device {
    navmesh: NavMesh<Vec<u8>>,
    streamer: Streamer<Vec<u8>>,
    focus: Focus,
}

impl Device {
    fn new(mesh: &Mesh<Vec<u8>>, settings: &Settings, sizes: &Baking, obstacles: usize) -> Self {
        let baker = Baker::new(settings, vec![0xa5; sizes.scratch_bytes]).unwrap();
        let (room, roster) = (sizes.navmesh(), StreamerSize::new(sizes.tile_slots, obstacles));
        Self {
            navmesh: NavMesh::new(baker.grid(), &room, vec![0xa5; room.bytes()]).unwrap(),
            streamer: Streamer::new(baker, &roster, vec![0xa5; roster.bytes()]).unwrap(),
            focus: Focus::over(mesh.bounds()),
        }
    }

    /// Bakes until all is current, or gives the buffer that ran out.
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

#[test]
fn the_sizes_suffice_from_a_mesh_or_a_scene_and_a_word_less_does_not() {
    for seed in seeds(12) {
        let random = &mut Rng::with_seed(seed);
        let (level, settings) = match seed {
            0 => (sample::level(), Settings::default()),
            _ => (level(&random::level(random)), person()),
        };
        let mesh = level.tagged_mesh(seed % 2 == 1).unwrap();
        let sizes = Baking::measure(&level, &mesh, &settings, 0).unwrap();
        let outcome = |sizes: Baking| Device::new(&mesh, &settings, &sizes, 0).settle(&mesh);

        let mut device = Device::new(&mesh, &settings, &sizes, 0);
        let room = SceneSize::new(1, 1, 0);
        let mut scene = Scene::with_rom(&room, vec![0; room.bytes()], mesh.as_bytes()).unwrap();
        let in_place = scene.add_mesh_in_place(0).unwrap();
        scene.add_shape(&Shape::new(0, in_place)).unwrap();
        assert_eq!(device.settle(&scene), Ok(()), "seed {seed}");
        assert!(device.navmesh.has_islands());
        assert_eq!(device.navmesh.usage().tile_bytes.used, sizes.contents.bytes);

        for spare in [0, 4, random.usize(..4000)] {
            assert_eq!(
                outcome(Baking { scratch_bytes: sizes.scratch_bytes + spare, ..sizes }),
                Ok(()),
                "seed {seed}"
            );
        }
        let mut short = Baking { scratch_bytes: sizes.scratch_bytes - 4, ..sizes };
        assert_eq!(outcome(short), Err(Buffer::BakeScratch), "seed {seed}");
        if sizes.contents.bytes > 0 {
            (short.scratch_bytes, short.contents.bytes) =
                (sizes.scratch_bytes, sizes.contents.bytes - 4);
            assert_eq!(outcome(short), Err(Buffer::TilePool), "seed {seed}");
        }
    }
}

#[test]
fn the_room_for_obstacles_holds_wherever_they_drop() {
    drop_obstacles_all_over(&sample::level());
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_room_for_obstacles_holds_on_real_levels() {
    for name in ["nav_test", "dungeon", "undulating", "building"] {
        drop_obstacles_all_over(&read::level(&data(&format!("levels/{name}.obj")), 1.0).unwrap());
    }
}

fn drop_obstacles_all_over(level: &Level) {
    let (mesh, settings) = (level.tagged_mesh(false).unwrap(), Settings::default());
    for obstacles in [1, 4] {
        let sizes = Baking::measure(level, &mesh, &settings, obstacles).unwrap();
        let mut device = Device::new(&mesh, &settings, &sizes, obstacles);
        let (mut dropped, mut fails) = (Vec::new(), Vec::new());
        for seed in seeds(300) {
            if dropped.len() == obstacles {
                device.streamer.remove_obstacle(dropped.remove(0)).unwrap();
            }
            if let Some(spot) = device.navmesh.navigator().random_point(seed) {
                let obstacle =
                    Obstacle::cylinder(spot.position, settings.agent_radius, settings.agent_height);
                dropped.push(device.streamer.add_obstacle(obstacle).unwrap());
            }
            fails.extend(device.settle(&mesh).err());
        }
        assert_eq!(fails, []);
        assert_eq!(dropped.len(), obstacles);
    }
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

#[test]
fn the_files_are_those_of_bake_and_mesh_and_are_used_in_the_printed_room() {
    let folder = Folder::new();
    folder.write(
        "jump.toml",
        "[[links]]\nfrom = [15.5, 3.6, 9.5]\nto = [15.5, 0, 15]\ntwo_way = true",
    );
    let budget =
        folder.json("budget level.obj --config jump.toml --shapes 2 --compact --out new/folder");
    folder.run("bake level.obj --config jump.toml -o level.nav", 0);
    let written = folder.json("mesh level.obj --compact -o level.mesh");
    let [mesh, nav] = ["level.mesh", "level.nav"].map(|name| {
        assert_eq!(folder.read(name), folder.read(&format!("new/folder/{name}")));
        folder.read(name)
    });
    assert_eq!(
        [&budget["mesh_file_bytes"], &budget["nav_file_bytes"]].map(count),
        [mesh.len(), nav.len()]
    );
    assert_eq!(count(&budget["scene"]["bytes"]), SceneSize::new(3, 1, 0).bytes());
    let [constants, _] =
        folder.run("budget level.obj --config jump.toml --shapes 2 --compact --rust", 0);
    assert_eq!(constants.as_bytes(), folder.read("new/folder/budget.rs"));

    let upwards = Ray::new([10.0, 1.0, 10.0], [0.0, 1.0, 0.0], 9.0).unwrap();
    let hit = Mesh::from_bytes(mesh).unwrap().raycast(&upwards).unwrap();
    assert_eq!(written["objects"][usize::from(hit.material)], "upper_floor");

    let (stored, set) = (&budget["stored"], TileSet::from_bytes(nav).unwrap());
    let size = NavMeshSize::new(count(&stored["tiles"]), 0)
        .with_links(1)
        .with_islands(count(&stored["polygons"]));
    let mut navmesh =
        NavMesh::with_set(set, &size, vec![0; count(&stored["navmesh_bytes"])]).unwrap();
    navmesh.load_all().unwrap();
    assert!(navmesh.has_islands());
    let mut scratch = vec![0; count(&stored["search_scratch_bytes"])];
    for seed in 0..200 {
        let [from, to] =
            [seed, seed + 200].map(|seed| navmesh.navigator().random_point(seed).unwrap().position);
        let (query, points) =
            (PathQuery::new(from, to).as_near_as_possible(), &mut [Vec3::ZERO; 32]);
        let status = navmesh.find_path(&query, &mut scratch, points).unwrap().status;
        assert!(matches!(status, PathStatus::Complete | PathStatus::Unreachable), "{status:?}");
    }
}

#[test]
fn the_settings_as_rust_compile_to_those_of_the_bake() {
    macro_rules! compiled_and_quoted {
        ($($source:tt)*) => { (const { $($source)* }, stringify!($($source)*)) };
    }
    let (settings, source) = compiled_and_quoted! {{
        let mut settings = trailcast::Settings::for_agent(0.5, 1.5, 0.25);
        settings.max_slope_degrees = 30.0;
        settings.strict_clearance = true;
        settings.up = trailcast::UpAxis::Z;
        settings.origin = trailcast::Vec3 { x: -1.0, y: 1e-7, z: 0.0 };
        settings.bounds = Some(trailcast::Aabb {
            min: trailcast::Vec3 { x: 0.0, y: 0.0, z: 0.0 },
            max: trailcast::Vec3 { x: 9.0, y: 8.0, z: 0.0 }
        });
        settings.cell_size = Some(0.2);
        settings.cell_height = Some(0.1);
        settings.tile_cells = 0;
        settings.max_edge_length = Some(5.0);
        settings.max_edge_error_cells = 1.0;
        settings.max_polygon_corners = 4;
        settings.min_region_cells = 2;
        settings.merge_region_cells = 3;
        settings.detail_spacing_cells = 0;
        settings.detail_error_cells = 2.0;
        settings
    }};
    let folder = Folder::new();
    folder.write("flat.obj", "o \"quoted\\\"one\nv 0 0 0\nv 9 0 0\nv 9 8 0\nv 0 8 0\nf 1 2 3 4");
    let flags = "--agent-radius 0.5 --agent-height 1.5 --agent-climb 0.25 --max-slope 30 --strict-clearance --up z \
        --origin -1,1e-7,0 --cell-size 0.2 --cell-height 0.1 --tile-size 0 --max-edge-length 5 --max-edge-error 1 \
        --max-polygon-corners 4 --min-region-area 2 --merge-region-area 3 --detail-spacing 0 --detail-error 2";
    let [constants, _] = folder.run(&format!("budget flat.obj --rust --out . {flags}"), 0);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    assert!(
        squeezed(&constants).contains(&format!("Settings={};", squeezed(source))),
        "{constants}"
    );
    assert!(constants.contains(r#""\"quoted\\\"one","#), "{constants}");
    assert_eq!(
        *TileSet::from_bytes(folder.read("level.nav")).unwrap().grid(),
        settings.grid().unwrap()
    );
}

#[test]
fn what_cannot_be_measured_or_written_is_said() {
    let folder = Folder::new();
    folder.fails("budget level.obj --rust --json", 2, "don't go together");
    folder.fails("budget level.obj --agent a:0.3,1,0.2 --agent b:1,2,0.5", 2, "several agents");
    folder.fails("budget level.obj --scale 0.001", 1, "nothing is walkable");
    folder.fails("budget level.obj --out level.obj", 1, "can't make level.obj");
    folder.fails("mesh level.obj -o level.obj", 1, "is the input");
    let [_, warning] = folder.run("budget level.obj --solid pillars", 0);
    assert!(warning.contains("leave them out"), "{warning}");
}
