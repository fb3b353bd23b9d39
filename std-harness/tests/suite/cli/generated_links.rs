//! `--drop`, `--jump-length` and `--jump-height` in every command that they touch.

use serde_json::{Value, json};
use trailcast::{Triangle, draw::Color};

use crate::support::{
    folder::{Folder, number},
    pictures::{pixels_in, png_frames},
    *,
};

const AGENT: &str = "--agent-radius 0.4 --agent-height 1.8 --agent-climb 0.4";
const JUMPS: &str = "--drop 4 --jump-length 2.5";

/// The sample level's perch, and a point of the courtyard below it.
const PERCH: &str = "23,3.6,12.3";
const YARD: &str = "22,0,18.5";

fn baked() -> Folder {
    let folder = Folder::new();
    folder.json(&format!("bake level.obj -o level.nav {AGENT} {JUMPS}"));
    folder
}

fn kinds(path: &Value) -> Vec<&str> {
    path["links"].as_array().unwrap().iter().map(|link| link["kind"].as_str().unwrap()).collect()
}

#[test]
fn flags_config_keys_and_an_agent_s_keys_give_the_same_stored_links() {
    let folder = baked();
    let report = folder.json("inspect level.nav");
    let [links, drops, jumps] = ["links", "drops", "jumps"].map(|key| number(&report[key]));
    assert!(drops > 0.0 && jumps > 0.0 && links == drops + jumps);
    let stored = ["drop", "jump_length", "jump_height"].map(|key| number(&report["settings"][key]));
    assert_eq!(stored, [4.0, 2.5, 0.0]);

    folder.write("keys.toml", "drop = 4\njump_length = 2.5\n");
    folder.json(&format!("bake level.obj -o keys.nav {AGENT} --config keys.toml --threads 1"));
    let agent = "[[agents]]\nname = 'cat'\nradius = 0.4\nheight = 1.8\nclimb = 0.4\ndrop = 4\n";
    folder.write("agent.toml", format!("drop = 1\njump_length = 2.5\n{agent}"));
    folder.json("bake level.obj -o agent.nav --config agent.toml");
    assert!(
        ["keys.nav", "agent.cat.nav"].iter().all(|it| folder.read(it) == folder.read("level.nav"))
    );
    folder.fails("bake level.obj -o level.nav --drop -1", 2, "the drop");
}

#[test]
fn a_path_lists_its_links_and_can_leave_out_or_price_each_kind() {
    let folder = baked();
    let path = |ends: [&str; 2], flags: &str| {
        folder.json(format!("path level.nav --from {} --to {} {flags}", ends[0], ends[1]).trim())
    };
    let [up, down] = [path([YARD, PERCH], ""), path([PERCH, YARD], "")];
    assert_eq!((kinds(&up), kinds(&down)), (vec!["jump"], vec!["drop"]));
    let link = &down["links"][0];
    let points = down["points"].as_array().unwrap();
    assert!(points.windows(2).any(|it| it[0] == link["from"] && it[1] == link["to"]));
    assert_near(number(&link["way"][0][1]) - number(&link["way"][3][1]), 3.6, 1e-3);

    for flags in ["--exclude drop", "--cost drop=100", "--cost drop=inf"] {
        assert_eq!(kinds(&path([PERCH, YARD], flags)), ["jump"], "{flags}");
    }
    let stranded = path([PERCH, YARD], "--exclude drop --exclude jump");
    assert_eq!((&stranded["status"], &stranded["links"]), (&json!("unreachable"), &json!([])));
    folder.fails(
        "path level.nav --from 0,0,0 --to 1,0,1 --exclude leap",
        2,
        "drop, jump or custom",
    );

    folder.write("pairs.csv", format!("{PERCH},{YARD}\n"));
    let mut in_batch = down;
    in_batch["line"] = 1.into();
    assert_eq!(folder.json("path level.nav --batch pairs.csv"), in_batch);
}

#[test]
fn keep_reachable_follows_links_their_own_way() {
    let folder = Folder::new();
    let keeps_the_perch = |flags: &str| {
        folder.json(&format!("bake level.obj -o kept.nav {AGENT} {flags} --keep-reachable {YARD}"));
        folder.json(&format!("path kept.nav --from {YARD} --to {PERCH}"))["status"] == "complete"
    };
    assert!(keeps_the_perch(JUMPS) && !keeps_the_perch("--drop 4"));
    let from_the_perch = folder.json(&format!("path kept.nav --from {PERCH} --to {YARD}"));
    assert_eq!(from_the_perch["status"], "start_off_mesh");
}

#[test]
fn pictures_draw_each_kind_in_its_colour() {
    let folder = baked();
    folder.json(&format!("render level.obj -o level.png {AGENT} {JUMPS}"));
    let image = &png_frames(&folder.read("level.png"))[0].0;
    assert!([Color::DROP, Color::JUMP].iter().all(|&it| pixels_in(image, it).len() > 100));
}

#[test]
fn explain_names_the_least_settings_that_join_two_points() {
    let folder = Folder::new();
    let slab = |x: [f32; 2], y: f32| -> Vec<Triangle> { floor(x, y, [0.0, 6.0]) };
    for (gap, rise, own, expected) in [
        (0.0, -3.0, "", &[("--drop", 3.0)][..]),
        (2.0, 0.0, "", &[("--jump-length", 2.0)]),
        (0.0, 2.5, "", &[("--jump-height", 2.5)]),
        (2.0, -3.0, "", &[("--drop", 3.0), ("--jump-length", 2.0)]),
        (2.0, -3.0, " --drop 5", &[("--jump-length", 2.0)]),
        (0.0, 2.5, " --drop 5", &[("--jump-height", 2.5)]),
    ] {
        folder.write_level(
            "two.obj",
            &[slab([0.0, 6.0], 0.0), slab([6.0 + gap, 14.0], rise)].concat(),
        );
        let call = format!("explain two.obj --at 3,0,3 --to 11,{rise},3 {AGENT}");
        let report = folder.json(&format!("{call}{own}"));
        let changes = report["link_changes"].as_array().unwrap();
        assert_eq!(
            (changes.len(), &report["setting"]),
            (expected.len(), &json!(expected[0].0)),
            "{report}"
        );
        let mut flags = String::new();
        for (change, &(flag, value)) in changes.iter().zip(expected) {
            assert_eq!(change["setting"], flag, "{report}");
            assert_near(number(&change["value"]), value, 0.4);
            flags += &format!(" {flag} {}", number(&change["value"]) as f32);
        }
        assert!(folder.run(&format!("{call}{own}"), 0)[0].contains(&format!("change  {flags}\n")));
        assert_eq!(folder.json(&format!("{call}{own}{flags}"))["connected"], true);
    }
}

#[test]
fn explain_names_a_jump_beside_a_higher_climb_and_none_for_a_sealed_room() {
    let folder = Folder::new();
    let ground = floor([0.0, 14.0], 0.0, [0.0, 8.0]);
    folder.write_level(
        "step.obj",
        &[ground.clone(), closed_box([7.0, 14.0], [0.0, 0.7], [0.0, 8.0])].concat(),
    );
    let report = folder.json(&format!("explain step.obj --at 3,0,3 --to 11,0.7,3 {AGENT}"));
    assert_eq!(report["setting"], "--agent-climb");
    assert_eq!(report["link_changes"][0]["setting"], "--jump-height");

    folder.write_level(
        "room.obj",
        &[ground, closed_box([7.0, 13.0], [-1.0, 3.0], [1.0, 7.0])].concat(),
    );
    let report = folder.json(&format!("explain room.obj --at 3,0,3 --to 10,0,4 {AGENT}"));
    assert_eq!(report["link_changes"], json!([]));
}

#[test]
fn the_budget_has_room_for_the_links() {
    let folder = baked();
    let links = folder.json("inspect level.nav")["links"].clone();
    let budget = folder.json(&format!("budget level.obj {AGENT} {JUMPS}"));
    assert!(["stored", "live", "baked"].iter().all(|way| budget[way]["links"] == links));
    let [constants, _] = folder.run(&format!("budget level.obj {AGENT} {JUMPS} --rust"), 0);
    let generator = format!(".with_generated_links({})", budget["baked"]["links_per_tile"]);
    assert!(
        constants.contains("settings.max_drop = 4.0;")
            && constants.matches(&generator).count() == 2
    );
}
