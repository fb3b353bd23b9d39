//! `trailcast raycast`, `sweep` and `overlap`, and batches of queries and paths.

use serde_json::{Value, json};

use crate::support::{folder::*, *};

#[test]
fn raycast_picks_touches_by_name_and_a_miss_is_not_an_error() {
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
fn a_long_batch_of_rays_prints_what_single_rays_do() {
    let folder = Folder::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let row = |_| {
        let [x, y, z] = [40.0, 6.0, 30.0].map(|size| size * rng.f32());
        let [dx, dy, dz] = [(); 3].map(|()| rng.f32() - 0.5);
        format!("{x},{y},{z},{dx},{dy},{dz}\n")
    };
    folder.write("rays.csv", (0..5000).map(row).collect::<String>());
    for flags in ["", "--any-hit", "--cull-back-faces --max-distance 5", "--every-crossing"] {
        let call = format!("raycast level.obj --batch rays.csv {flags}");
        let [batched, _] = folder.run(call.trim(), 0);
        // With `--touch` the rays are cast one by one, even if it matches nothing.
        let [singles, _] = folder.run(&format!("{} --touch nothing", call.trim()), 0);
        assert_eq!(batched.lines().count(), 5000);
        assert!(batched.matches("distance").count() > 1000 && batched == singles, "{flags}");
    }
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
        ("cylinder:0.4,0.5", 2.5),
        ("cylinder:0.4,0.5 --up z", 2.6),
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
