//! `trailcast explain`: the cause, stage and setting that it names, and whether its advice works.

use serde_json::{Value, json};
use trailcast::Vec3;

use super::levels::{obj, pond_level};
use crate::support::{folder::*, *};

/// A report's cause, stage and setting, with `-` for each that is absent.
pub(super) fn cause_stage_setting(report: &Value) -> String {
    ["cause", "stage", "setting"].map(|key| report[key].as_str().unwrap_or("-")).join(" ")
}

#[test]
fn explain_names_the_stage_that_removed_a_point_and_the_setting_to_change() {
    let folder = Folder::new();
    let objects = [
        ("ground", floor([0.0, 40.0], 0.0, [0.0, 12.0])),
        ("shelf", closed_box([2.0, 6.0], [1.6, 1.8], [2.0, 6.0])),
        ("bank", slope([8.0, 11.0], [0.0, 3.6], [2.0, 6.0])),
        ("wall", closed_box([14.0, 14.4], [0.0, 3.0], [2.0, 6.0])),
        ("crate", closed_box([15.6, 18.3], [0.0, 2.6], [2.0, 4.8])),
        ("hut", closed_box([22.0, 28.0], [0.0, 4.0], [2.0, 8.0])),
        ("flipped", floor([46.0, 42.0], 0.0, [0.0, 4.0])),
        ("lava", floor([50.0, 56.0], 0.0, [0.0, 6.0])),
        ("lava", floor([37.0, 39.0], 0.0, [2.0, 4.0])),
        ("beam", closed_box([8.0, 10.0], [2.0125, 2.5], [8.0, 10.0])),
    ];
    let config = "solid = ['hut']
        areas = [{ object = 'lava', area = 'blocked' }]
        volumes = [{ base = [34, -1, 6], radius = 2, height = 2, area = 'blocked' }]";
    for (up, to_world) in
        [("y", (|at| at) as fn(Vec3) -> Vec3), ("z", |at| Vec3::new(at.x, -at.z, at.y))]
    {
        folder.write(
            "a.obj",
            obj(&objects.clone().map(|(name, triangles)| (name, transformed(triangles, to_world)))),
        );
        folder.write(
            "a.toml",
            if up == "y" { config.into() } else { config.replace("34, -1, 6", "34, -6, -1") },
        );
        for (point, expected, message_part) in [
            ([30.0, 0.5, 10.0], "walkable - -", "at a height of 0"),
            (
                [4.0, 0.0, 4.0],
                "headroom filter --agent-height",
                "headroom 1.6 is under the agent's height 2",
            ),
            ([9.0, 0.0, 9.0], "headroom filter --agent-height", "a skin of 0.015 above and below"),
            ([9.5, 1.8, 4.0], "slope filter --max-slope", "\"bank\", 50.2 degrees"),
            ([14.2, 0.0, 4.0], "obstructed rasterize -", "up to 3"),
            ([14.8, 0.0, 4.0], "radius erode --agent-radius", "radius 0.6"),
            // The margin ends within this point's cell, which is kept.
            ([14.98, 0.0, 4.0], "radius erode --agent-radius", "radius 0.6"),
            ([30.0, 0.0, 0.1], "ledge filter --agent-climb", "climb 0.9"),
            ([16.9, 2.6, 3.4], "small_island regions --min-region-area", "64 cells"),
            ([25.0, 0.0, 5.0], "inside_solid filter --solid", ""),
            ([34.0, 0.0, 6.0], "blocked mark --config", ""),
            ([44.0, 0.0, 2.0], "winding filter -", "\"flipped\" faces down"),
            ([53.0, 0.0, 3.0], "blocked filter --config", "\"lava\""),
            ([38.0, 0.0, 3.0], "blocked filter --config", "\"lava\""),
            ([30.0, 9.0, 10.0], "no_ground rasterize -", "nearest surface is at a height of 0"),
            ([-90.0, 0.0, 0.0], "no_ground rasterize -", "no geometry"),
            ([25.0, 4.0, 5.0], "not_reachable - --keep-reachable", ""),
        ] {
            let [at, kept] = [point, [30.0, 0.0, 10.0]]
                .map(|at| to_world(at.into()).to_array().map(|at| at.to_string()).join(","));
            let report = folder.json(&format!(
                "explain a.obj --up {up} --config a.toml --keep-reachable {kept} --at {at}"
            ));
            assert_eq!(
                (cause_stage_setting(&report), &report["walkable"]),
                (expected.into(), &json!(expected.starts_with("walkable"))),
                "{report}"
            );
            assert!(report["explanation"].as_str().unwrap().contains(message_part), "{report}");
        }
    }
}

#[test]
fn explain_finds_where_two_islands_come_closest_and_its_advice_joins_them() {
    let folder = Folder::new();
    let ground = || floor([0.0, 20.0], 0.0, [0.0, 20.0]);
    let wall = |[low, high]: [f32; 2]| {
        [
            closed_box([10.0, 10.4], [0.0, 4.0], [0.0, low]),
            closed_box([10.0, 10.4], [0.0, 4.0], [high, 20.0]),
        ]
        .concat()
    };
    let terrace = |y: f32| {
        [floor([0.0, 10.0], 0.0, [0.0, 20.0]), closed_box([10.0, 20.0], [-1.0, y], [0.0, 20.0])]
            .concat()
    };
    let banked = [
        floor([0.0, 9.0], 0.0, [0.0, 20.0]),
        slope([9.0, 11.0], [0.0, 2.4], [0.0, 20.0]),
        floor([11.0, 20.0], 2.4, [0.0, 20.0]),
    ];
    let cases = [
        ([ground(), wall([12.0, 13.0])].concat(), 0.0, "radius erode --agent-radius", Some("0.2")),
        (
            [ground(), wall([11.0, 14.0]), closed_box([10.0, 10.4], [1.6, 4.0], [11.0, 14.0])]
                .concat(),
            0.0,
            "headroom filter --agent-height",
            Some("1.5"),
        ),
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
        (terrace(5.0), 5.0, "cliff link --jump-height", Some("5")),
        ([ground(), wall([12.0, 12.0])].concat(), 0.0, "obstructed rasterize -", None),
        (
            [0.0, 11.0].map(|x| floor([x, x + 9.0], 0.0, [0.0, 20.0])).concat(),
            0.0,
            "gap rasterize --jump-length",
            Some("2"),
        ),
        (
            [ground(), floor([12.0, 20.0], 6.0, [0.0, 20.0])].concat(),
            6.0,
            "storeys - --jump-height",
            Some("6"),
        ),
    ];
    for (index, (triangles, y, expected, remedy)) in cases.into_iter().enumerate() {
        folder.write_level("a.obj", &triangles);
        let call = format!("explain a.obj --at 4,0,5 --to 16,{y},5");
        let report = folder.json(&call);
        assert_eq!(
            (cause_stage_setting(&report), &report["connected"]),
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
fn explain_follows_links() {
    let folder = pond_level();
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

#[test]
fn a_point_with_no_ground_of_its_own_is_not_taken_to_the_floor_below_or_through_a_wall() {
    let folder = Folder::new();
    let ground = floor([0.0, 20.0], 0.0, [0.0, 20.0]);
    let platform = floor([9.0, 11.0], 3.5, [9.0, 11.0]);
    let walls = [10.0, 11.2].map(|x| closed_box([x, x + 0.2], [0.0, 3.0], [0.0, 20.0])).concat();
    for (extra, goal) in [(platform, "10,3.5,10"), (walls, "10.7,0,10")] {
        folder.write_level("a.obj", &[ground.clone(), extra].concat());
        let report = folder.json(&format!("explain a.obj --at 3,0,3 --to {goal}"));
        assert_eq!([&report["walkable"], &report["connected"]], [false, false], "{report}");
        let cause = report["cause"].as_str().unwrap();
        assert!(["radius", "small_island"].contains(&cause), "{report}");

        folder.run("bake a.obj -o a.nav", 0);
        let path = format!("path a.nav --from 3,0,3 --to {goal}");
        assert_eq!(folder.json(&path)["status"], "end_off_mesh");
        assert_ne!(folder.json(&format!("{path} --snap 2,4,2"))["status"], "end_off_mesh");
        let keep = "bake a.obj -o b.nav --keep-reachable";
        folder.fails(&format!("{keep} {goal}"), 1, "the nearest ground is at");
        folder.run(&format!("{keep} 3,1.7,3"), 0);
    }
}

#[test]
fn a_point_is_walkable_only_within_the_heights_that_a_path_snaps_from() {
    let folder = Folder::new();
    folder.write_level("a.obj", &floor([0.0, 20.0], 0.0, [0.0, 20.0]));
    let causes = [-0.8, -0.5, 1.7, 1.9].map(|y| {
        let agent = "--agent-radius 0.4 --agent-height 1.8 --agent-climb 0.4";
        folder.json(&format!("explain a.obj --at 5,{y},5 {agent}"))["cause"].clone()
    });
    assert_eq!(causes, ["no_ground", "walkable", "walkable", "no_ground"]);
}
