//! The changes that `trailcast explain` suggests: that each joins the points, that no much smaller
//! one does, and that the smallest is named as the cause.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::{Value, json};
use trailcast::{BakeSettings, Triangle, Vec3};
use trailcast_std::{LoadedNavMesh, bake::bake, navmesh::load_all, read};

use super::{explain::cause_stage_setting, levels::obj};
use crate::support::{data::data, folder::*, *};

const PERSON: &str = "--agent-radius 0.4 --agent-height 1.8 --agent-climb 0.4";

fn ground() -> Vec<Triangle> {
    floor([0.0, 20.0], 0.0, [0.0, 12.0])
}

/// A wall across the ground at x 10 to 10.2, with a doorway between these values of z.
fn wall([low, high]: [f32; 2]) -> Vec<Triangle> {
    [[0.0, low], [high, 12.0]].map(|z| closed_box([10.0, 10.2], [0.0, 5.0], z)).concat()
}

/// A doorway from z 5 to 8, with a lintel at this height.
fn doorway(lintel: f32) -> Vec<Triangle> {
    [wall([5.0, 8.0]), closed_box([10.0, 10.2], [lintel, 5.0], [5.0, 8.0])].concat()
}

fn terrace(x: f32, y: f32) -> Vec<Triangle> {
    closed_box([x, 20.0], [-1.0, y], [0.0, 12.0])
}

/// A report's changes that have a value.
fn changes(report: &Value) -> Vec<(&str, f64)> {
    let changes = report["changes"].as_array().unwrap().iter();
    changes.filter_map(|it| Some((it["setting"].as_str()?, it["value"].as_f64()?))).collect()
}

/// Explains the way across a.obj to a point at this height, and checks with `bake` and `path` that
/// each suggested value joins the points.
#[track_caller]
fn explain(folder: &Folder, flags: &str, y: f32) -> Value {
    let report = folder.json(&format!("explain a.obj --at 3,0,3 --to 17,{y},3 {flags}"));
    assert_eq!(report["connected"], false, "{report}");
    for (flag, value) in changes(&report) {
        let words: Vec<&str> = flags.split(' ').collect();
        let others: Vec<&str> =
            words.chunks(2).filter(|it| it[0] != flag).flatten().copied().collect();
        folder.run(&format!("bake a.obj -o a.nav {} {flag} {value}", others.join(" ")), 0);
        let path = folder.json(&format!("path a.nav --from 3,0,3 --to 17,{y},3"));
        assert_eq!(path["status"], "complete", "{flag} {value}: {report}");
    }
    report
}

/// Checks a report's cause, the range of its first value, some of its words, and that it points
/// within 1 of `x`.
#[track_caller]
fn assert_names(report: &Value, expected: &str, [low, high]: [f64; 2], words: &str, x: f64) {
    assert_eq!(cause_stage_setting(report), expected, "{report}");
    let (flag, value) = changes(report)[0];
    assert!(report["setting"] == flag && (low..=high).contains(&value), "{report}");
    assert!(report["explanation"].as_str().unwrap().contains(words), "{report}");
    assert!((number(&report["position"][0]) - x).abs() <= 1.0, "{report}");
}

#[test]
fn the_smaller_of_a_steep_ramp_and_a_narrow_way_is_the_cause() {
    let folder = Folder::new();
    let report = |degrees: f32, width: f32| {
        let foot = 12.0 - 2.0 / degrees.to_radians().tan();
        let rails = [[7.8, 8.0], [8.0 + width, 8.2 + width]];
        let objects = [
            ("ground", [ground(), terrace(12.0, 2.0)].concat()),
            ("ramp", slope([foot, 12.0], [0.0, 2.0], [1.0, 5.0])),
            ("alley", slope([7.0, 12.0], [0.0, 2.0], [8.0, 8.0 + width])),
            ("rails", rails.map(|z| closed_box([7.0, 12.0], [0.0, 5.0], z)).concat()),
        ];
        folder.write("a.obj", obj(&objects));
        explain(&folder, PERSON, 2.0)
    };
    for degrees in [45.5_f32, 46.0, 52.0] {
        let report = report(degrees, 0.6);
        let words = format!("\"ramp\", {degrees} degrees");
        assert_names(&report, "slope filter --max-slope", [degrees.ceil().into(); 2], &words, 10.5);
        assert!(matches!(changes(&report)[1], ("--agent-radius", 0.25..0.3)), "{report}");
    }
    let text = &folder.run(&format!("explain a.obj --at 3,0,3 --to 17,2,3 {PERSON}"), 0)[0];
    assert!(text.contains("change   --max-slope 52\n  or       --agent-radius 0.2"), "{text}");

    let report = report(70.0, 0.75);
    assert_eq!(cause_stage_setting(&report), "radius erode --agent-radius", "{report}");
    assert_eq!(changes(&report)[1], ("--max-slope", 70.0), "{report}");
}

#[test]
fn a_step_over_the_climb_needs_its_own_height() {
    let folder = Folder::new();
    for step in [0.42, 0.5, 1.3] {
        // The lower step on the way is over the climb too, but isn't the one that sets the value.
        let top = 0.415 + step;
        folder.write_level("a.obj", &[ground(), terrace(6.0, 0.415), terrace(12.0, top)].concat());
        let report = explain(&folder, PERSON, top);
        let range = [f64::from(step) - 0.015, f64::from(step) + 0.015];
        let x = if step > 0.45 { 12.0 } else { number(&report["position"][0]) };
        assert_names(&report, "step link --agent-climb", range, "over the agent's climb 0.4", x);
        assert_eq!(changes(&report).len(), 1, "{report}");
    }
}

#[test]
fn a_lintel_needs_the_height_and_two_skins() {
    let folder = Folder::new();
    for (lintel, words) in [(1.5, "is under the agent's height 1.8"), (1.815, "a skin of 0.01")] {
        folder.write_level("a.obj", &[ground(), doorway(lintel)].concat());
        let range = [f64::from(lintel) - 0.05, f64::from(lintel) - 0.0199];
        let report = explain(&folder, PERSON, 0.0);
        assert_names(&report, "headroom filter --agent-height", range, words, 10.1);
    }
}

#[test]
fn a_lintel_before_a_step_is_too_low_for_the_raised_body() {
    let folder = Folder::new();
    folder.write_level("a.obj", &[ground(), doorway(1.9), terrace(10.65, 0.35)].concat());
    let report = explain(&folder, PERSON, 0.35);
    assert_names(&report, "headroom link --agent-height", [1.53, 1.79], "higher ground", 10.1);
    let point = folder.json(&format!("explain a.obj --at 10.1,0,6.5 {PERSON}"));
    assert_eq!(cause_stage_setting(&point), "headroom link --agent-height", "{point}");
}

#[test]
fn a_short_agents_default_climb_shrinks_with_the_suggested_height() {
    let folder = Folder::new();
    let flags = "--agent-radius 0.2 --agent-height 0.6";
    // The climb is 0.27, and 0.2 for an agent that fits under the lintel.
    for (step, count) in [(0.15, 1), (0.25, 0)] {
        folder.write_level("a.obj", &[ground(), doorway(0.46), terrace(14.0, step)].concat());
        let report = explain(&folder, flags, step);
        assert_eq!(changes(&report).len(), count, "{report}");
    }
}

#[test]
fn finer_cells_are_suggested_only_for_a_door_that_the_body_fits() {
    let folder = Folder::new();
    for width in [0.5, 0.7, 0.8] {
        folder.write_level("a.obj", &[ground(), wall([6.03, 6.03 + width])].concat());
        let report = explain(&folder, PERSON, 0.0);
        let range = [2.3, 2.05].map(|radii| f64::from(width) / radii);
        assert_names(&report, "radius erode --agent-radius", range, "too narrow", 10.1);
        assert_eq!(changes(&report).len(), 1, "{report}");
    }
    folder.write_level("a.obj", &[ground(), wall([6.03, 7.03])].concat());
    let report = explain(&folder, &format!("{PERSON} --cell-size 1.3"), 0.0);
    assert_eq!(cause_stage_setting(&report), "cell_size rasterize --cell-size", "{report}");
}

#[test]
fn blocked_ground_in_a_doorway_is_the_cause_before_a_much_smaller_agent() {
    let folder = Folder::new();
    let flags = format!("{PERSON} --config a.toml");
    let room = [ground(), wall([5.0, 8.0])].concat();
    for y in [0.0, 0.05] {
        let sheet = floor([9.5, 10.7], y, [5.0, 8.0]);
        folder.write("a.obj", obj(&[("room", room.clone()), ("sheet", sheet)]));
        folder.write("a.toml", "areas = [{ object = 'sheet', area = 'blocked' }]");
        let report = explain(&folder, &flags, 0.0);
        assert_eq!(cause_stage_setting(&report), "blocked filter --config", "{report}");
        assert!(report["explanation"].as_str().unwrap().contains("\"sheet\""), "{report}");
        assert_eq!(report["changes"], json!([{ "setting": "--config", "remove": "areas" }]));
    }
    folder.write_level("a.obj", &room);
    let obstacle = "min = [9.8, 0, 5], max = [10.4, 1, 7.4], area = 'blocked', grown = true";
    folder.write("a.toml", format!("volumes = [{{ {obstacle} }}]"));
    let report = explain(&folder, &flags, 0.0);
    assert_eq!(cause_stage_setting(&report), "blocked mark --config", "{report}");
    assert_eq!(report["changes"][0]["remove"], "volumes", "{report}");
    assert!(matches!(changes(&report)[..], [("--agent-radius", 0.2..0.3)]), "{report}");
}

#[test]
fn an_end_that_is_off_the_navmesh_gets_a_value_too() {
    let folder = Folder::new();
    let shelf = closed_box([14.0, 20.0], [1.5, 5.0], [0.0, 12.0]);
    folder.write_level("a.obj", &[ground(), shelf].concat());
    let report = explain(&folder, PERSON, 0.0);
    assert_eq!(report["walkable"], false);
    assert_names(&report, "headroom filter --agent-height", [1.45, 1.48], "headroom 1.4", 17.0);
}

#[test]
fn no_change_is_suggested_for_two_barriers_of_different_kinds() {
    let folder = Folder::new();
    folder.write_level("a.obj", &[ground(), doorway(1.5), terrace(14.0, 0.6)].concat());
    let report = explain(&folder, PERSON, 0.6);
    assert_eq!([&report["changes"], &report["setting"]], [&json!([]), &Value::Null], "{report}");
}

/// The field that a flag sets.
fn field<'a>(settings: &'a mut BakeSettings, flag: &str) -> &'a mut f32 {
    match flag {
        "--max-slope" => &mut settings.max_slope_degrees,
        "--agent-climb" => &mut settings.agent_climb,
        "--agent-height" => &mut settings.agent_height,
        "--agent-radius" => &mut settings.agent_radius,
        "--cell-size" => settings.cell_size.insert(settings.agent_radius / 2.0),
        "--cell-height" => settings.cell_height.insert(settings.agent_height / 10.0),
        _ => panic!("{flag} can't join two points on a level with no links"),
    }
}

/// The settings with a flag given, and the ratio between its greater value and its lesser.
fn with_flag(mut settings: BakeSettings, flag: &str, value: f64) -> (BakeSettings, f64) {
    let ratio = value / f64::from(std::mem::replace(field(&mut settings, flag), value as f32));
    (settings, ratio.max(1.0 / ratio))
}

/// Every pair of a navmesh's islands, as a random point on each, in random order.
fn unreachable_pairs(navmesh: &LoadedNavMesh, rng: &mut Rng) -> Vec<[Vec3; 2]> {
    let mut polygons: Vec<_> = navmesh.polygons().collect();
    rng.shuffle(&mut polygons);
    let mut islands = HashSet::new();
    let mut points = Vec::new();
    for (reference, polygon) in polygons {
        if islands.insert(navmesh.island(reference)) {
            let sum = polygon.corners().fold(Vec3::ZERO, |sum, corner| sum + corner);
            let middle = sum / polygon.corners().len() as f32;
            points.push(navmesh.navigator().nearest_in(reference, middle).unwrap().position);
        }
    }
    let pairs = (0..points.len()).flat_map(|to| (0..to).map(move |from| [from, to]));
    let mut pairs: Vec<_> = pairs.map(|ends| ends.map(|end| points[end])).collect();
    rng.shuffle(&mut pairs);
    pairs
}

/// Explains pairs of points on a game map that one of some `small_changes`, smallest first, is
/// found to join by baking with each. Returns the causes.
fn check_game_map(name: &str, own: BakeSettings, small_changes: &[(&str, f64)]) -> Vec<Value> {
    let path = data(&format!("levels/{name}.obj"));
    let level = read::level(&path, 0.125).unwrap();
    let bake_with = |settings: &BakeSettings| {
        load_all(bake(&level, settings, &Default::default()).unwrap().set).unwrap()
    };
    let joins = |navmesh: &LoadedNavMesh, ends: [Vec3; 2]| {
        let [from, to] = ends.map(|end| navmesh.island(navmesh.snap_point(end).unwrap()?.polygon));
        from.is_some() && from == to
    };
    let navmesh = bake_with(&own);
    let relaxed = small_changes.iter().map(|&(flag, value)| with_flag(own, flag, value).0);
    let relaxed: Vec<_> = relaxed.map(|settings| bake_with(&settings)).collect();
    let flags = format!(
        "--json --scale 0.125 --agent-radius {} --agent-height {} --agent-climb {} --max-slope {}",
        own.agent_radius, own.agent_height, own.agent_climb, own.max_slope_degrees
    );

    // Few pairs are so nearly joined, so take the first for each change.
    let mut wanted = vec![seeds(1).count(); small_changes.len()];
    let mut causes = Vec::new();
    for ends in unreachable_pairs(&navmesh, &mut Rng::with_seed(1)) {
        let least = relaxed.iter().position(|navmesh| joins(navmesh, ends));
        let Some(least) = least.filter(|&at| wanted[at] > 0 && !joins(&navmesh, ends)) else {
            continue;
        };
        wanted[least] -= 1;
        let [from, to] = ends.map(|Vec3 { x, y, z }| format!("{x},{y},{z}"));
        let call = ["explain", path.to_str().unwrap(), "--at", &from, "--to", &to];
        let call: Vec<&str> = call.into_iter().chain(flags.split(' ')).collect();
        let report: Value = serde_json::from_str(&Folder::new().run_words(&call, 0)[0]).unwrap();
        let (flag, value) = small_changes[least];
        let context = format!("{}, which {flag} {value} joins: {report}", call.join(" "));
        println!("{context}");

        let suggested = changes(&report);
        for &(flag, value) in &suggested {
            assert!(joins(&bake_with(&with_flag(own, flag, value).0), ends), "{context}");
        }
        let &(named, named_value) = suggested.first().expect(&context);
        let excess = with_flag(own, named, named_value).1 - with_flag(own, flag, value).1;
        assert!(report["setting"] == named && excess <= 1e-6, "{context}");
        assert!(least > 0 || report["cause"] == "slope", "{context}");
        causes.push(report["cause"].clone());
    }
    causes
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn on_game_maps_no_smaller_change_than_the_named_one_joins_two_points() {
    // The maps have many ramps of 45 degrees, which this limit just cuts.
    let mut cautious = BakeSettings::default();
    cautious.max_slope_degrees = 44.0;
    let for_cautious = [
        ("--max-slope", 45.0),
        ("--agent-height", 1.9),
        ("--agent-radius", 0.55),
        ("--agent-climb", 1.1),
        ("--agent-radius", 0.47),
    ];
    let person = BakeSettings::for_agent(0.4, 1.8, 0.4);
    let for_person = [
        ("--max-slope", 46.0),
        ("--agent-height", 1.7),
        ("--agent-radius", 0.36),
        ("--max-slope", 55.0),
        ("--agent-climb", 0.51),
        ("--agent-height", 1.3),
    ];
    let mut causes = Vec::new();
    for name in ["dutility", "steelribs", "auster", "pandora"] {
        causes.extend(check_game_map(name, cautious, &for_cautious));
        causes.extend(check_game_map(name, person, &for_person));
    }
    assert!(["slope", "step"].iter().all(|&cause| causes.contains(&json!(cause))), "{causes:?}");
}
