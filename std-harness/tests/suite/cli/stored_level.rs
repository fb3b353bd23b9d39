//! What `bake` stores of a level, what `inspect` and `render` show of it, and a program that makes
//! the command's files live.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use trailcast::{
    Aabb, Baker, Focus, Mesh, NavMesh, NavMeshSize, Obstacle, PathStatus, Scene, SceneSize, Shape,
    Streamer, StreamerSize, TileSet, Triangle,
};
use trailcast_harness::level::sample;
use trailcast_std::{level::Object, read};

use crate::support::{folder::*, stored_level::*, *};

const PERSON: &str = "--agent-radius 0.4 --agent-height 1.8 --agent-climb 0.4";

/// Writes named objects as an OBJ file.
fn write_objects(folder: &Folder, name: &str, objects: &[(&str, Vec<Triangle>)]) {
    let mut level = level(&objects.iter().flat_map(|(_, part)| part.clone()).collect::<Vec<_>>());
    let mut indices = level.objects[0].triangles.clone().into_iter();
    let object = |(name, part): &(&str, Vec<Triangle>)| Object {
        name: (*name).into(),
        triangles: indices.by_ref().take(part.len()).collect(),
        ..Object::default()
    };
    level.objects = objects.iter().map(object).collect();
    folder.write(name, sample::to_obj(&level));
}

fn set_in(folder: &Folder, name: &str) -> TileSet<Vec<u8>> {
    TileSet::from_bytes(folder.read(name)).unwrap()
}

#[test]
fn a_configs_door_areas_and_solids_outlive_a_rebake_from_the_mesh_file() {
    let room = Room::variants(1).next().unwrap();
    let folder = Folder::new();
    let shed = box_triangles(&Aabb::new([3., 0., 5.5], [6.5, 3., 9.5]));
    // A sign on the shed has the very triangles of its roof.
    let sign = shed[6..8].to_vec();
    write_objects(
        &folder,
        "room.obj",
        &[("room", room.triangles()), ("strip", room.strip()), ("shed", shed), ("sign", sign)],
    );
    let mut obj = String::from_utf8(folder.read("room.obj")).unwrap();
    obj = obj.replace("o strip\n", "usemtl lava\n").replace("o shed\n", "o shed\nusemtl wood\n");
    folder.write("painted.obj", obj);
    let door = "[[volumes]]\nmin = [9.5, 0, 3]\nmax = [10.5, 2, 5]\ntag = 7";
    for (level, config, mesh_flags) in [
        ("room.obj", door, ""),
        ("room.obj", "[[areas]]\nobject = 'strip'\narea = 'blocked'", " --compact"),
        ("painted.obj", "[[areas]]\nmaterial = 'lava'\narea = 'blocked'", " --leaf-size 2"),
    ] {
        folder.write("room.toml", config);
        folder
            .run(&format!("bake {level} -o room.nav --config room.toml --solid shed {PERSON}"), 0);
        folder.run(&format!("mesh {level} -o room.mesh{mesh_flags}"), 0);
        let mesh = Mesh::from_bytes(folder.read("room.mesh")).unwrap();
        let size = SceneSize::of([&mesh]);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        let handle = scene.add_mesh(&mesh).unwrap();
        scene.add_shape(&Shape::new(0, handle)).unwrap();

        // The command's own bake of the level with a barrel in it.
        let barrel = "[[volumes]]\nbase = [7, 0, 5]\nradius = 0.5\nheight = 1\narea = 'blocked'\ngrown = true";
        folder.write("room.toml", format!("{config}\n{barrel}"));
        folder
            .run(&format!("bake {level} -o fresh.nav --config room.toml --solid shed {PERSON}"), 0);
        let fresh = set_in(&folder, "fresh.nav");
        for source in [&mesh as &dyn trailcast::Source, &scene] {
            let mut live = LiveLevel::open(set_in(&folder, "room.nav"), 4, room.bounds());
            live.navmesh.set_flags(DOOR, 0).unwrap();
            assert_eq!(live.settle(source), 0);
            live.streamer.add_obstacle(room.barrel(7., 5.)).unwrap();
            assert!((2..=4).contains(&live.settle(source)));
            assert_eq!(room.crossing(&live.navmesh), PathStatus::Unreachable);
            assert_eq!(height(&live.navmesh, [4.5, 0., 7.5]), None);
            let tiles = live.navmesh.tiles().map(|tile| tile.as_bytes());
            assert!(tiles.eq(fresh.tiles().map(|tile| tile.unwrap().as_bytes())));
        }
    }
}

#[test]
fn the_rules_find_their_triangles_in_a_scene_of_the_levels_objects() {
    let folder = Folder::new();
    folder.write("rules.toml", "[[areas]]\nobject = 'ramp*'\narea = 5");
    folder.run("bake level.obj -o level.nav --config rules.toml --solid * --scale 1.7", 0);
    let level = read::level(&folder.0.path().join("level.obj"), 1.7).unwrap();
    let mut live = LiveLevel::open(set_in(&folder, "level.nav"), 0, level.bounds());
    assert_eq!(live.settle(&level.scene().unwrap()), 0);
    assert_eq!(folder.json("inspect level.nav")["triangle_rules"], level.indices().count());
}

#[test]
fn inspect_gives_settings_and_volumes_that_bake_the_same_file_again() {
    let folder = Folder::new();
    let volumes = "[[volumes]]\nmin = [2, -1, 11]\nmax = [5, 1, 13.5]\ntag = 7\n\
        [[volumes]]\nbase = [4, 0, 22]\nradius = 0.5\nheight = 2\narea = 'blocked'\ngrown = true\n\
        [[volumes]]\noutline = [[20, 0, 20], [24, 0, 20], [20, 0, 23]]\nbottom = -1\ntop = 1\narea = 3\ntag = 9";
    folder.write("given.toml", volumes);
    let flags = "--max-slope 33 --tile-size 24 --strict-clearance --bounds 1,-2,1:30,9,26 --detail-error 0.5";
    folder.run(&format!("bake level.obj -o first.nav --config given.toml {PERSON} {flags}"), 0);

    let report = folder.json("inspect first.nav");
    assert_eq!([&report["settings"]["max_slope"], &report["settings"]["agent_climb"]], [33.0, 0.4]);
    assert_eq!(
        report["volumes"][1],
        json!({"min": [2., -1., 11.], "max": [5., 1., 13.5], "tag": 7, "grown": false})
    );
    let mut config = report["settings"].clone();
    config["volumes"] = report["volumes"].clone();
    folder.write("again.toml", toml::to_string(&config).unwrap());
    folder.run("bake level.obj -o second.nav --config again.toml", 0);
    let [first, second] = ["first.nav", "second.nav"].map(|name| set_in(&folder, name));
    let [first, second] =
        [&first, &second].map(|set| set.tiles().map(|tile| tile.unwrap().as_bytes()));
    assert!(first.eq(second));

    let [text, _] = folder.run("inspect first.nav", 0);
    for line in [
        "  agent_climb = 0.4\n",
        "  tile_size = 24\n",
        "volumes        3\n",
        "  box 2,-1,11 to 5,1,13.5, tag 7\n",
        "radius 0.5, height 2, blocked, grown\n",
    ] {
        assert!(text.contains(line), "{text}");
    }
    folder.write("old.nav", include_bytes!("../../stored/v1/level.nav"));
    let old = folder.json("inspect old.nav");
    assert_eq!([&old["settings"], &old["volumes"]], [&Value::Null, &json!([])]);
}

#[test]
fn islands_are_counted_measured_and_coloured() {
    let folder = Folder::new();
    let pads = [[0., 8.], [10., 30.], [32., 42.]].map(|x| floor(x, 0.0, [0., 10.]));
    folder.write_level("pads.obj", &pads.concat());
    folder.write("jump.toml", "[[links]]\nfrom = [7, 0, 5]\nto = [11, 0, 5]");
    let area = |width: f64| between_ledges(width) * between_ledges(10.0);
    for (flags, islands, largest) in
        [("", 3, area(20.0)), (" --config jump.toml", 2, area(20.0) + area(8.0))]
    {
        let baked = folder.json(&format!("bake pads.obj -o pads.nav {PERSON}{flags}"));
        for report in [baked, folder.json("inspect pads.nav")] {
            assert_eq!(report["islands"], islands);
            assert_near(number(&report["largest_island_area"]), largest, 0.1);
        }
        let fills = |flag: &str| {
            folder.run(&format!("render pads.nav -o pads.png --top-down --no-legend{flag}"), 0);
            let (image, _) = pictures::png_frames(&folder.read("pads.png")).remove(0);
            let [width, height] = image.size;
            let row: Vec<_> = (0..width).map(|x| image.color_at([x, height / 2 + 20])).collect();
            let runs = row.chunk_by(PartialEq::eq).filter(|run| run.len() > 20);
            runs.map(|run| run[0]).collect::<BTreeSet<_>>().len()
        };
        assert_eq!(fills(" --islands") - fills(""), islands - 1);
    }
    folder.fails("render pads.obj -o pads.png --islands --no-navmesh", 2, "cannot be used with");
}

#[test]
fn bounds_cut_the_level_as_a_flag_or_as_a_key() {
    let folder = Folder::new();
    let storeys = [0.0, 5.0].map(|y| floor([-20., 20.], y, [-20., 20.]));
    folder.write_level("flat.obj", &storeys.concat());
    folder.write("points.toml", "bounds = [[-4, -1, -2], [6, 3, 4]]");
    folder.write("text.toml", "bounds = '-4,-1,-2:6,3,4'");
    let ways = [
        "--bounds -4,-1,-2:6,3,4",
        "--bounds 6,3,-2:-4,-1,4",
        "--config points.toml",
        "--config text.toml",
    ];
    for way in
        ways.into_iter().chain(["--bounds -4,0,-2:6,0,4", "--tile-size 0 --bounds -4,-1,-2:6,3,4"])
    {
        let report = folder.json(&format!("bake flat.obj -o flat.nav {PERSON} {way}"));
        assert_near(
            number(&report["walkable_area"]),
            between_ledges(10.0) * between_ledges(6.0),
            0.1,
        );
    }

    let bounds = ways[0];
    for (at, cause) in
        [("0,0,0", "walkable"), ("9,0,0", "bounds"), ("5.9,0,0", "bounds"), ("0,5,0", "bounds")]
    {
        assert_eq!(
            folder.json(&format!("explain flat.obj --at {at} {bounds}"))["cause"],
            cause,
            "{at}"
        );
    }
    assert_eq!(
        folder.json(&format!("explain flat.obj --at 0,0,0 --to 9,0,0 {bounds}"))["setting"],
        "--bounds"
    );
    assert_eq!(folder.json(&format!("budget flat.obj {bounds}"))["stored"]["tiles"], 4);
    folder.fails(
        "bake flat.obj -o flat.nav --bounds 50,0,50:60,9,60",
        1,
        "the level spans -20,0,-20:20,5,20",
    );
    folder.fails("bake flat.obj -o flat.nav --bounds 1,2,3", 2, "two corners");
    folder.write("bad.toml", "bounds = [1, 2, 3]");
    folder.fails(
        "bake flat.obj -o flat.nav --config bad.toml",
        1,
        "line 1: the bounds are two corners",
    );
}

#[test]
fn the_budgets_sizes_for_a_live_level_hold_wherever_obstacles_move() {
    let folder = Folder::new();
    folder.write(
        "door.toml",
        "keep_reachable = [[3, 0, 24]]\nsolid = ['building*']\n\
         [[volumes]]\nmin = [6, 0, 12.6]\nmax = [9.4, 2.7, 13]\ntag = 7",
    );
    let budget =
        folder.json("budget level.obj --config door.toml --tile-size 16 --obstacles 1 --out .");
    let size = |key: &str| budget["live"][key].as_u64().unwrap() as usize;
    let mesh = Mesh::from_bytes(folder.read("level.mesh")).unwrap();
    let set = set_in(&folder, "level.nav");
    assert_eq!(budget["section_bytes"], set.section_bytes());
    let settings = set.settings().unwrap().unwrap();
    let room = NavMeshSize::new(size("tile_slots"), size("tile_pool_bytes"))
        .with_islands(size("polygons"));
    let mut navmesh =
        NavMesh::with_tile_set(set, &room, vec![0xa5; size("navmesh_bytes")]).unwrap();
    let baker = Baker::new(&settings, vec![0xa5; size("bake_scratch_bytes")]).unwrap();
    let room = StreamerSize::new(size("streamer_slots"), 1);
    let mut streamer = Streamer::new(baker, &room, vec![0xa5; size("streamer_bytes")]).unwrap();
    let barrel = streamer.add_obstacle(Obstacle::cylinder([3., 0., 24.], 0.6, 2.0)).unwrap();
    for seed in seeds(150) {
        while !streamer
            .step(&mut navmesh, &mesh, &[Focus::over(mesh.bounds())], 50_000)
            .unwrap()
            .is_settled
        {}
        let ground = navmesh.navigator().random_point(seed).unwrap().position;
        streamer.replace_obstacle(barrel, Obstacle::cylinder(ground, 0.6, 2.0)).unwrap();
    }
    assert!(navmesh.has_islands() && navmesh.usage().tile_bytes.high_water > 0);
}
