//! The `trailcast` command, as a user runs it.

use serde_json::{Value, json};
use trailcast::Vec3;

use crate::support::{folder::*, *};

#[test]
fn the_demo_goes_upstairs_shoots_through_glass_and_writes_what_it_says() {
    let folder = Folder::new();
    let demo = folder.json("demo --out a/b");
    assert_eq!(demo["route"]["status"], "complete");
    assert_near(number(&demo["route"]["points"].as_array().unwrap().last().unwrap()[1]), 3.6, 0.2);
    assert_eq!(
        [&demo["shot"]["touches"][1]["name"], &demo["shot"]["block"]["name"]],
        ["glass_screen", "building_wall"]
    );
    let files: Vec<_> = demo["paths"]
        .as_array()
        .unwrap()
        .iter()
        .map(|path| folder.read(path.as_str().unwrap()))
        .collect();
    assert_eq!(files.iter().filter(|file| file.starts_with(b"\x89PNG")).count(), 3);

    folder.json("bake a/b/level.obj -o again.nav");
    assert_eq!(folder.read("again.nav"), folder.read("a/b/level.nav"));
}

#[test]
fn inspect_measures_a_level_in_scaled_units_and_a_navmesh_as_bake_did() {
    let folder = Folder::new();
    folder.write_level("box.obj", &block([-1.0, 1.0], [0.0, 3.0], [0.0, 4.0]));
    let level = folder.json("inspect box.obj --scale 2");
    assert_eq!((&level["triangles"], number(&level["surface_area"])), (&json!(12), 208.0));
    assert_eq!(level["bounds"], json!({"min": [-2.0, 0.0, 0.0], "max": [2.0, 6.0, 8.0]}));

    let baked = folder.json("bake level.obj -o level.nav");
    let inspected = folder.json("inspect level.nav");
    assert!(
        ["tiles", "polygons", "walkable_area"]
            .iter()
            .all(|&key| baked[key] == inspected[key] && number(&baked[key]) > 1.0)
    );
}

#[test]
fn raycast_sorts_shapes_by_name_and_a_miss_is_an_answer() {
    let folder = Folder::new();
    let shot = "raycast level.obj --from 17,2,25 --dir 0,0,-5 --touch glass* --touch foliage_?ush";
    let answer = folder.json(shot);
    assert_eq!(
        [&answer["touches"][0]["name"], &answer["touches"][1]["name"]],
        ["glass_screen", "glass_window"]
    );
    assert_eq!(
        (&answer["block"]["normal"], &answer["overflow"]),
        (&json!([0.0, 0.0, 1.0]), &json!(false))
    );
    assert_near(number(&answer["block"]["distance"]), 23.6, 1e-4);
    assert_eq!(folder.json(&format!("{shot} --capacity 1"))["overflow"], true);
    assert_eq!(
        folder.json(&format!("{shot} --every-crossing"))["touches"].as_array().unwrap().len(),
        4
    );
    assert_eq!(
        folder.json(&format!("{shot} --max-distance 5")),
        json!({"block": null, "touches": [], "overflow": false})
    );
    assert!(
        folder.run("raycast level.obj --from -1,0,0 --dir -1,0,0 --touch typo", 0)[1]
            .contains("matches no shape")
    );
}

#[test]
fn a_batch_gives_a_line_of_json_for_each_row() {
    let folder = Folder::new();
    folder.json("bake level.obj -o level.nav");
    folder.write(
        "rows.csv",
        "ax,ay,az,bx,by,bz\n3,0,24,15.5,3.6,9.5\n-99,1,0,3,0,24\n3,1,24,0,-99,0\n",
    );
    let column = |call: &str, pointer: &str| -> Vec<Value> {
        let lines = folder.run(call, 0)[0].clone();
        lines
            .lines()
            .map(|line| {
                serde_json::from_str::<Value>(line).unwrap().pointer(pointer).cloned().into()
            })
            .collect()
    };
    assert_eq!(
        column("path level.nav --batch rows.csv", "/status"),
        ["complete", "start_off_mesh", "end_off_mesh"]
    );
    assert_eq!(
        column("path level.nav --batch rows.csv --snap 200,200,200", "/status"),
        ["complete"; 3]
    );
    assert_eq!(
        column("path level.nav --batch rows.csv --max-nodes 2", "/status")[0],
        "out_of_nodes"
    );
    assert_eq!(
        column("path level.nav --batch rows.csv --max-points 2", "/status")[0],
        "output_full"
    );
    assert_eq!(
        column("raycast level.obj --batch rows.csv", "/block/distance"),
        [json!(0.0), Value::Null, json!(1.0)]
    );
}

#[test]
fn a_navmesh_remembers_that_z_is_up() {
    let folder = Folder::new();
    folder.write_level(
        "z.obj",
        &moved(floor([0.0, 20.0], 3.0, [0.0, 20.0]), |at| Vec3::new(at.x, -at.z, at.y)),
    );
    folder.json("bake z.obj --up z -o z.nav");
    let path = folder.json("path z.nav --from 2,-2,6.5 --to 5,-6,3");
    assert_eq!(
        (&path["points"], number(&path["length"])),
        (&json!([[2.0, -2.0, 3.0], [5.0, -6.0, 3.0]]), 5.0)
    );
}

#[test]
fn a_bake_that_yields_nothing_fails_with_the_likely_cause_and_keeps_the_old_file() {
    let folder = Folder::new();
    let ground = floor([0.0, 20.0], 0.0, [0.0, 20.0]);
    folder.write("old.nav", "old");
    type Mistake = fn(Vec3) -> Vec3;
    let mistakes: [(Mistake, &str); 4] = [
        (|at| at * 0.01, "Check the scale"),
        (|at| at * 1000.0, "use --scale"),
        (|at| Vec3::new(at.x, -at.z, at.y), "try --up z"),
        (|at| Vec3 { x: -at.x, ..at }, "Check the winding"),
    ];
    for (mistake, words) in mistakes {
        folder.write_level("wrong.obj", &moved(ground.clone(), mistake));
        folder.fails("bake wrong.obj -o old.nav", 1, words);
    }
    assert_eq!(folder.read("old.nav"), b"old");
}

#[test]
fn a_bake_of_almost_nothing_warns_of_the_up_axis() {
    let folder = Folder::new();
    let yard = [floor([0.0, 40.0], 0.0, [0.0, 40.0]), block([9.0, 15.0], [0.0, 6.0], [9.0, 15.0])];
    folder.write_level("z.obj", &moved(yard.concat(), |at| Vec3::new(at.x, -at.z, at.y)));
    assert!(folder.run("bake z.obj -o z.nav", 0)[1].contains("try --up z"));
    assert_eq!(folder.run("bake z.obj -o z.nav --up z", 0)[1], "");
}

#[test]
fn ground_beyond_the_grids_reach_is_an_error_until_the_origin_is_moved() {
    let folder = Folder::new();
    let pad = |x: f32| floor([x, x + 20.0], 0.0, [0.0, 20.0]);
    folder.write_level("apart.obj", &[pad(0.0), pad(2e6)].concat());
    folder.fails("bake apart.obj -o x.nav", 1, "--origin 1000010,0,10");
    let area =
        number(&folder.json("bake apart.obj -o x.nav --origin 1000010,0,10")["walkable_area"]);
    // Each side loses three cells, of which the first may be only partly covered.
    assert!((18.2..18.8).contains(&(area / 2.0).sqrt()), "{area}");
}

#[test]
fn a_short_agent_climbs_less_by_default_and_never_more_than_its_height() {
    let folder = Folder::new();
    folder.json("bake level.obj -o default.nav --agent-height 0.5");
    folder.json("bake level.obj -o given.nav --agent-height 0.5 --agent-climb 0.225");
    assert_eq!(folder.read("default.nav"), folder.read("given.nav"));
    folder.fails("bake level.obj -o x.nav --agent-climb 2.5", 2, "no more than its height");
}

#[test]
fn a_binary_level_and_an_output_over_the_input_are_refused() {
    let folder = Folder::new();
    folder.write("level.glb", b"glTF\x02\0\0\0\nf 1\n");
    folder.fails("inspect level.glb", 1, "is it cut short?");
    folder.fails("bake level.obj -o ./level.obj", 1, "is an input");
    assert!(folder.read("level.obj").is_ascii());
}

#[test]
fn the_reported_scratch_suffices_and_too_little_is_an_error() {
    let folder = Folder::new();
    let peak = folder.json("bake level.obj -o free.nav")["scratch_peak_bytes"].clone();
    assert!(
        number(
            &folder.json(&format!("bake level.obj -o exact.nav --memory {peak}"))["scratch_peak_bytes"]
        ) <= number(&peak)
    );
    assert_eq!(folder.read("exact.nav"), folder.read("free.nav"));
    folder.fails("bake level.obj -o small.nav --memory 9000", 1, "raise --memory");
}

#[test]
fn a_config_file_sets_what_flags_do_and_flags_win() {
    let folder = Folder::new();
    folder.write("agent.toml", "agent_radius = 0.3\nagent-height = 9\ntile_size = 0\n");
    folder.json("bake level.obj -o file.nav --config agent.toml --agent-height 1.5");
    folder.json("bake level.obj -o flags.nav --agent-radius 0.3 --agent-height 1.5 --tile-size 0");
    assert_eq!(folder.read("file.nav"), folder.read("flags.nav"));
    folder.write("typo.toml", "\nagent_raduis = 1\n");
    folder.fails("bake level.obj -o x.nav --config typo.toml", 1, "line 2");
}

#[test]
fn failures_exit_with_1_and_wrong_calls_with_2() {
    let folder = Folder::new();
    folder.write("bad.obj", "v 0 0 0\nv 1 oops 0\n");
    folder.fails("inspect bad.obj", 1, "bad.obj: line 2: \"oops\" is not a number");
    folder.fails("inspect absent.obj", 1, "absent.obj");
    folder.fails("path level.obj --from 0,0,0 --to 1,1,1", 1, "trailcast bake");
    folder.fails("bake level.obj -o absent/level.nav", 1, "can't write");
    folder.fails("bake level.obj -o x.nav --agent-radius -1", 2, "radius");
    folder.fails("raycast level.obj --from 0,0,0 --dir 0,0,0", 2, "zero");
    folder.fails("raycast level.obj --from 0,nan,0 --dir 0,1,0", 2, "three numbers");
    folder.fails("path level.nav --from 0,0,0", 2, "--to");
}

#[test]
fn sweeps_take_each_solid_a_skin_and_a_batch() {
    let folder = Folder::new();
    let fall = |flags: &str| {
        folder
            .json(&format!("sweep level.obj --from 10,3,24 --dir 0,-2,0 --max-distance 9 {flags}"))
    };
    for (flags, distance) in [
        ("sphere:0.5", 2.5),
        ("capsule:0.4,0.5", 2.1),
        ("capsule:0.4,0.5 --up z", 2.6),
        ("box:1,0.25,1 --skin 0.1", 2.65),
    ] {
        let block = &fall(&format!("--shape {flags}"))["block"];
        assert_near(number(&block["distance"]), distance, 1e-5);
        assert_eq!((&block["name"], &block["normal"]), (&json!("ground"), &json!([0.0, 1.0, 0.0])));
    }
    assert_near(number(&fall("--shape box:0.1,3.1,0.1 --depth")["block"]["depth"]), 0.1, 1e-5);
    assert_eq!(
        fall("--shape sphere:0.5 --touch ground")["touches"][0]["position"],
        json!([10.0, 0.0, 24.0])
    );

    folder.write("rows.csv", "x,y,z,dx,dy,dz\n10,0.5,24,1,0,0\n10,0.5,24,0,-1,0\n");
    let [lines, _] = folder
        .run("sweep level.obj --shape sphere:0.5 --max-distance 2 --sliding --batch rows.csv", 0);
    let blocks: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["block"]["distance"].clone())
        .collect();
    assert_eq!(blocks, [Value::Null, json!(0.0)]);
    for shape in ["sphere", "sphere:-1", "capsule:1", "box:1,1,nan", "cone:1"] {
        folder.fails(
            &format!("sweep level.obj --shape {shape} --from 0,0,0 --dir 1,0,0"),
            2,
            "capsule:R,HALF_LENGTH",
        );
    }
}

#[test]
fn overlaps_list_shapes_with_their_depths() {
    let folder = Folder::new();
    let call = "overlap level.obj --shape sphere:0.5 --at 10,0.4,26.4";
    let both = folder.json(call);
    let one = folder.json(&format!("{call} --capacity 1"));
    let touches = both["touches"].as_array().unwrap();
    assert_eq!(
        touches.iter().map(|touch| &touch["name"]).collect::<Vec<_>>(),
        ["ground", "courtyard_wall"]
    );
    assert_near(number(&touches[0]["depth"]), 0.1, 1e-5);
    assert_near(number(&touches[1]["depth"]), 0.3, 1e-5);
    assert_eq!(
        (&both["overflow"], &one["overflow"], &one["touches"]),
        (&json!(false), &json!(true), &json!([touches[0]]))
    );
    assert_eq!(
        folder.run("overlap level.obj --shape box:1,1,1 --at -5,-5,-5", 0)[0].trim(),
        "touch  nothing"
    );
}

#[test]
fn inspect_describes_the_tree_that_its_flags_ask_for() {
    let folder = Folder::new();
    folder.write_level("tiles.obj", &tiled_floor(4));
    let tree = |flags: &str| folder.json(&format!("inspect tiles.obj{flags}"))["tree"].clone();
    assert_eq!(
        [&tree("")["nodes"], &tree("")["leaves"], &tree("")["max_depth"], &tree("")["bytes"]],
        [1, 4, 2, 64 + 224 + 4 * 320]
    );
    assert_eq!(tree(" --compact")["bytes"], 64 + 224 + 4 * 60 + 25 * 12);
    assert_eq!(
        tree(" --split center --leaf-size 2")["leaves_by_size"],
        json!([0, 16, 0, 0, 0, 0, 0, 0])
    );
    folder.fails("inspect tiles.obj --leaf-size 2 --max-depth 2", 1, "a tree's depth");
}
