//! The command's config files, its bake options, and `explain`.

use serde_json::{Value, json};
use trailcast::{Triangle, Vec3};

use crate::support::{folder::*, *};

const PERSON: &str = "--agent-radius 0.4 --agent-height 1.8 --agent-climb 0.4 --cell-height 0.1";

/// An OBJ with an object for each name, of the material that follows any colon in it.
fn obj(objects: &[(&str, Vec<Triangle>)]) -> String {
    let object = |(name, triangles): &(&str, Vec<Triangle>)| {
        let (name, material) = name.split_once(':').unwrap_or((name, ""));
        let face = |triangle: &Triangle| {
            triangle.corners.map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).concat()
                + "f -3 -2 -1\n"
        };
        format!("o {name}\nusemtl {material}\n{}", triangles.iter().map(face).collect::<String>())
    };
    objects.iter().map(object).collect()
}

/// A field of 30 by 20 with a pond, a hut and an island, and a config for it.
fn estate() -> Folder {
    let folder = Folder::new();
    let objects = [
        (
            "field:grass",
            [floor([0.0, 10.0], 0.0, [0.0, 20.0]), floor([14.0, 30.0], 0.0, [0.0, 20.0])].concat(),
        ),
        ("field:water#1", floor([10.0, 14.0], 0.0, [0.0, 14.0])),
        ("bridge", floor([10.0, 14.0], 0.0, [14.0, 20.0])),
        ("hut:wood", block([20.0, 26.0], [0.0, 4.0], [10.0, 16.0])),
        ("island:grass", floor([34.0, 40.0], 0.0, [0.0, 6.0])),
    ];
    folder.write("estate.obj", obj(&objects));
    let config = "
        agent-radius = 0.4
        agent_height = 1.8
        agent_climb = 0.4
        cell_height = 0.1
        solid = ['hu*']

        [[areas]]
        material = 'water*'
        area = 1

        [[volumes]]
        min = [11, -1, 13]
        max = [13, 1, 21]
        tag = 7

        [[links]]
        from = [30, 0, 3]
        to = [
            34, -0.1, 3]
        flags = 2
    ";
    folder.write("estate.toml", config);
    folder
}

#[test]
fn a_configs_areas_volumes_and_links_reach_the_paths() {
    let folder = estate();
    assert_eq!(folder.json("inspect estate.obj")["materials"], json!(["grass", "water#1", "wood"]));
    assert_eq!(folder.json("bake estate.obj -o a.nav --config estate.toml")["links"], 1);
    let across = |flags: &str| folder.json(&format!("path a.nav --from 6,0,5 --to 18,0,5{flags}"));
    assert_near(number(&across("")["length"]), 12.0, 1e-3);
    assert!(number(&across(" --cost 1=20")["length"]) > 22.0);
    assert_eq!(
        [" --shut 7", " --cost 1=inf --shut 7"].map(|flags| across(flags)["status"].clone()),
        ["complete", "unreachable"]
    );
    let status = |call: &str| folder.json(&format!("path a.nav {call}"))["status"].clone();
    let calls = [
        "--from 6,0,5 --to 37,0,3",
        "--from 37,0,3 --to 6,0,5",
        "--from 6,0,5 --to 37,0,3 --exclude 2",
        "--from 6,0,5 --to 23,0,13 --snap 1,1,1",
    ];
    assert_eq!(calls.map(status), ["complete", "unreachable", "unreachable", "end_off_mesh"]);
    folder.fails("path a.nav --from 0,0,0 --to 1,1,1 --cost 64=1", 2, "an area from 0 to 63");
}

#[test]
fn flags_keep_what_is_reachable_mark_solids_and_keep_strictly_clear() {
    let folder = estate();
    let area = |flags: &str| {
        number(&folder.json(&format!("bake estate.obj -o a.nav {flags}"))["walkable_area"])
    };
    // The hut's inside and roof, and the island, are each about 4.8 square.
    let all = area(PERSON);
    assert_near(all - area(&format!("{PERSON} --solid hut")), 23.0, 2.0);
    assert_near(all - area(&format!("{PERSON} --keep-reachable 6,0,5")), 69.0, 5.0);
    assert_near(
        all - area(&format!("{PERSON} --keep-reachable 6,0,5 --keep-reachable 23,4,13")),
        46.0,
        4.0,
    );
    assert_near(all - area("--config estate.toml --keep-reachable 6,0,5"), 46.0, 4.0);
    assert_eq!(folder.json("path a.nav --from 6,0,5 --to 37,0,3")["status"], "complete");
    assert!(area(&format!("{PERSON} --strict-clearance")) < all);
    folder.fails(
        "bake estate.obj -o a.nav --keep-reachable 99,0,-5",
        1,
        "99,0,-5, is not on the navmesh",
    );
    assert!(
        folder.run("bake estate.obj -o a.nav --solid shed", 0)[1]
            .contains("\"shed\" matches no object")
    );
}

#[test]
fn each_of_several_agents_gets_the_file_that_it_would_alone() {
    let folder = estate();
    let rat = "[[agents]]\nname = 'rat'\nradius = 0.2\nheight = 0.5\nclimb = 0.1";
    let ox = "[[agents]]\nname = 'ox'\nradius = 1\nheight = 2\nclimb = 0.5";
    folder.write("two.toml", [rat, ox].join("\n"));
    for agents in ["--config two.toml", "--agent rat:0.2,0.5,0.1 --agent ox:1,2,0.5"] {
        let lines =
            folder.run(&format!("bake estate.obj -o all.nav --json {agents}"), 0)[0].clone();
        let paths: Vec<Value> = lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["path"].clone())
            .collect();
        assert_eq!(paths, ["all.rat.nav", "all.ox.nav"]);
        folder
            .json("bake estate.obj -o ox.nav --agent-radius 1 --agent-height 2 --agent-climb 0.5");
        assert_eq!(folder.read("all.ox.nav"), folder.read("ox.nav"));
    }
    folder.fails("explain estate.obj --at 1,0,1 --config two.toml", 2, "several agents");
    let beside_edge = |flags: &str| {
        folder.json(&format!("explain estate.obj --at 5,0,1 --config two.toml {flags}"))["walkable"]
            .clone()
    };
    assert_eq!(
        ["--agent rat", "--agent ox", "--agent ox --agent-radius 0.3"].map(beside_edge),
        [true, false, true]
    );
    folder.fails("bake estate.obj -o a.nav --agent cat", 2, "no config has an agent cat");
    folder.fails("bake estate.obj -o a.nav --agent ../up:1,2,0.5", 2, "letters, digits");
    folder.fails("bake estate.obj -o a.nav --agent a:1,2,0.5 --agent a:1,3,0.5", 2, "given twice");
}

#[test]
fn a_fault_in_a_config_is_named_with_its_place() {
    let folder = estate();
    for (config, words) in [
        ("[[areas]]\nobject = 'hut'\narea = 64", "line 3"),
        ("[[areas]]\nobjects = 'hut'\narea = 1", "no key `objects`"),
        ("\n[[volumes]]\nmin = [0, 0, 0]\nradius = 1", "a volume has min and max"),
        ("[[volumes]]\nbase = [0, 0, 0]\nradius = -1\nheight = 1", "volume 1: a volume must be"),
        (
            "[[volumes]]\noutline = [[0,0,0], [4,0,0], [1,0,1], [0,0,4]]\nbottom = 0\ntop = 1",
            "convex",
        ),
        ("[[links]]\nfrom = [0, 0]\nto = [1, 1, 1]", "three numbers"),
        (
            "links = [{ from = [0,0,0], to = [1,1,1], id = 2 }, { from = [-1,0,0], to = [1,1,1] }]",
            "link 2: another has the id 2",
        ),
        ("solid = ['[']", "line 1"),
        ("areas = [{ area = 'blocked' }]", "take away all the ground"),
    ] {
        folder.write("bad.toml", config);
        folder.fails("bake estate.obj -o a.nav --config bad.toml", 1, words);
    }
    folder.write("loose.toml", "[[links]]\nid = 5\nfrom = [5, 0, 5]\nto = [50, 0, 50]");
    assert!(
        folder.run("bake estate.obj -o a.nav --config loose.toml", 0)[1]
            .contains("link 5 has an end with no navmesh")
    );
}

fn summary(report: &Value) -> String {
    ["cause", "stage", "setting"].map(|key| report[key].as_str().unwrap_or("-")).join(" ")
}

#[test]
fn explain_names_the_stage_that_removed_a_point_and_the_setting_to_change() {
    let folder = Folder::new();
    let objects = [
        ("ground", floor([0.0, 40.0], 0.0, [0.0, 12.0])),
        ("shelf", block([2.0, 6.0], [1.6, 1.8], [2.0, 6.0])),
        ("bank", slope([8.0, 11.0], [0.0, 3.6], [2.0, 6.0])),
        ("wall", block([14.0, 14.4], [0.0, 3.0], [2.0, 6.0])),
        ("crate", block([15.6, 18.3], [0.0, 2.6], [2.0, 4.8])),
        ("hut", block([22.0, 28.0], [0.0, 4.0], [2.0, 8.0])),
        ("flipped", floor([46.0, 42.0], 0.0, [0.0, 4.0])),
        ("lava", floor([50.0, 56.0], 0.0, [0.0, 6.0])),
    ];
    let config = "solid = ['hut']
        areas = [{ object = 'lava', area = 'blocked' }]
        volumes = [{ base = [34, -1, 6], radius = 2, height = 2, area = 'blocked' }]";
    for (up, turn) in
        [("y", (|at| at) as fn(Vec3) -> Vec3), ("z", |at| Vec3::new(at.x, -at.z, at.y))]
    {
        folder.write(
            "a.obj",
            obj(&objects.clone().map(|(name, triangles)| (name, moved(triangles, turn)))),
        );
        folder.write(
            "a.toml",
            if up == "y" { config.into() } else { config.replace("34, -1, 6", "34, -6, -1") },
        );
        for (point, expected, words) in [
            ([30.0, 0.5, 10.0], "walkable - -", "at a height of 0"),
            (
                [4.0, 0.0, 4.0],
                "headroom filter --agent-height",
                "headroom 1.6 is under the agent's height 2",
            ),
            ([9.5, 1.8, 4.0], "slope filter --max-slope", "\"bank\", 50.2 degrees"),
            ([14.2, 0.0, 4.0], "obstructed rasterize -", "up to 3"),
            ([14.8, 0.0, 4.0], "radius erode --agent-radius", "radius 0.6"),
            ([30.0, 0.0, 0.1], "ledge filter --agent-climb", "climb 0.9"),
            ([16.9, 2.6, 3.4], "small_island regions --min-region-area", "64 cells"),
            ([25.0, 0.0, 5.0], "inside_solid filter --solid", ""),
            ([34.0, 0.0, 6.0], "blocked mark --config", ""),
            ([44.0, 0.0, 2.0], "winding filter -", "\"flipped\" faces down"),
            ([53.0, 0.0, 3.0], "blocked filter --config", "\"lava\""),
            ([30.0, 9.0, 10.0], "no_ground rasterize -", "nearest surface is at a height of 0"),
            ([-90.0, 0.0, 0.0], "no_ground rasterize -", "no geometry"),
            ([25.0, 4.0, 5.0], "not_reachable - --keep-reachable", ""),
        ] {
            let [at, kept] = [point, [30.0, 0.0, 10.0]]
                .map(|at| turn(at.into()).to_array().map(|at| at.to_string()).join(","));
            let report = folder.json(&format!(
                "explain a.obj --up {up} --config a.toml --keep-reachable {kept} --at {at}"
            ));
            assert_eq!(
                (summary(&report), &report["walkable"]),
                (expected.into(), &json!(expected.starts_with("walkable"))),
                "{report}"
            );
            assert!(report["explanation"].as_str().unwrap().contains(words), "{report}");
        }
    }
}

#[test]
fn explain_finds_where_two_islands_come_closest_and_its_advice_joins_them() {
    let folder = Folder::new();
    let ground = || floor([0.0, 20.0], 0.0, [0.0, 20.0]);
    let wall = |[low, high]: [f32; 2]| {
        [block([10.0, 10.4], [0.0, 4.0], [0.0, low]), block([10.0, 10.4], [0.0, 4.0], [high, 20.0])]
            .concat()
    };
    let terrace = |y: f32| {
        [floor([0.0, 10.0], 0.0, [0.0, 20.0]), block([10.0, 20.0], [-1.0, y], [0.0, 20.0])].concat()
    };
    let banked = [
        floor([0.0, 9.0], 0.0, [0.0, 20.0]),
        slope([9.0, 11.0], [0.0, 2.4], [0.0, 20.0]),
        floor([11.0, 20.0], 2.4, [0.0, 20.0]),
    ];
    let cases = [
        ([ground(), wall([12.0, 13.0])].concat(), 0.0, "radius erode --agent-radius", Some("0.2")),
        (
            [ground(), wall([11.0, 14.0]), block([10.0, 10.4], [1.6, 4.0], [11.0, 14.0])].concat(),
            0.0,
            "headroom filter --agent-height",
            Some("1.5"),
        ),
        (
            [ground(), wall([12.1, 13.75])].concat(),
            0.0,
            "cell_size rasterize --cell-size",
            Some("0.15"),
        ),
        (terrace(0.85), 0.85, "cell_size rasterize --cell-height", Some("0.045")),
        (terrace(1.2), 1.2, "step link --agent-climb", Some("1.3")),
        (banked.concat(), 2.4, "slope filter --max-slope", Some("55")),
        (
            [
                ground(),
                floor([12.0, 20.0], 3.0, [0.0, 20.0]),
                slope([4.0, 12.0], [0.0, 3.0], [14.1, 15.3]),
            ]
            .concat(),
            3.0,
            "radius erode --agent-radius",
            Some("0.2"),
        ),
        (terrace(5.0), 5.0, "cliff link -", None),
        ([ground(), wall([12.0, 12.0])].concat(), 0.0, "obstructed rasterize -", None),
        (
            [0.0, 11.0].map(|x| floor([x, x + 9.0], 0.0, [0.0, 20.0])).concat(),
            0.0,
            "gap rasterize -",
            None,
        ),
        ([ground(), floor([12.0, 20.0], 6.0, [0.0, 20.0])].concat(), 6.0, "storeys - -", None),
    ];
    for (index, (triangles, y, expected, remedy)) in cases.into_iter().enumerate() {
        folder.write_level("a.obj", &triangles);
        let call = format!("explain a.obj --at 4,0,5 --to 16,{y},5");
        let report = folder.json(&call);
        assert_eq!(
            (summary(&report), &report["connected"]),
            (expected.into(), &json!(false)),
            "{report}"
        );
        assert!(index > 1 || (11.0..14.0).contains(&number(&report["closest"][0][2])), "{report}");
        if let Some(value) = remedy {
            assert_eq!(
                folder.json(&format!("{call} {} {value}", report["setting"].as_str().unwrap()))["connected"],
                true,
                "{report}"
            );
        }
    }
}

#[test]
fn a_climb_that_cells_round_far_down_is_warned_of() {
    let folder = Folder::new();
    let warning =
        |flags: &str| folder.run(&format!("bake level.obj -o a.nav {flags}"), 0)[1].clone();
    assert!(warning("--agent-climb 0.375 --cell-height 0.25").contains("0.375 counts as 0.25"));
    assert_eq!(warning("--agent-climb 0.5 --cell-height 0.25"), "");
}

#[test]
fn explain_follows_links() {
    let folder = estate();
    folder.write("loose.toml", "links = [{ from = [30.5, 0, 3], to = [34, 0, 3], radius = 0.2 }]");
    let loose = folder.json("explain estate.obj --config loose.toml --at 6,0,5 --to 37,0,3");
    assert!(
        loose["explanation"].as_str().unwrap().starts_with("link 1 has an end with no navmesh"),
        "{loose}"
    );
    let ask = |ends: &str| {
        folder.run(&format!("explain estate.obj --config estate.toml {ends}"), 0)[0].clone()
    };
    assert!(ask("--at 6,0,5 --to 37,0,3").starts_with("connected"));
    assert!(ask("--at 37,0,3 --to 6,0,5").starts_with("not connected: link 1 is one-way"));
    assert!(ask("--at 6,0,5 --to 99,0,0").starts_with("not walkable: there is no geometry"));
}
