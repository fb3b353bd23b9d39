//! Config files and the flags that match them: settings, areas, solids, volumes, links and agents.

use serde_json::{Value, json};

use super::levels::pond_level;
use crate::support::{folder::*, *};

const PERSON: &str = "--agent-radius 0.4 --agent-height 1.8 --agent-climb 0.4 --cell-height 0.1";

#[test]
fn a_config_file_sets_what_flags_do_and_flags_win() {
    let folder = Folder::new();
    folder.write("agent.toml", "agent_radius = 0.3\nagent_height = 9\ntile_size = 0\n");
    folder.json("bake level.obj -o file.nav --config agent.toml --agent-height 1.5");
    folder.json("bake level.obj -o flags.nav --agent-radius 0.3 --agent-height 1.5 --tile-size 0");
    assert_eq!(folder.read("file.nav"), folder.read("flags.nav"));
    folder.write("typo.toml", "\nagent_raduis = 1\n");
    folder.fails("bake level.obj -o x.nav --config typo.toml", 1, "line 2");
}

#[test]
fn a_configs_areas_volumes_and_links_reach_the_paths() {
    let folder = pond_level();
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
    let folder = pond_level();
    let area = |flags: &str| {
        number(&folder.json(&format!("bake estate.obj -o a.nav {flags}"))["walkable_area"])
    };
    // The hut and the island are both 6 square. The hut's roof has ledges, and its inside walls.
    let inside = (6.0 - 2.0 * WALL_MARGIN).powi(2);
    let [roof, island] = [between_ledges(6.0).powi(2); 2];
    let all = area(PERSON);
    assert_near(all - area(&format!("{PERSON} --solid hut")), inside, 0.5);
    assert_near(
        all - area(&format!("{PERSON} --keep-reachable 6,0,5")),
        inside + roof + island,
        0.5,
    );
    assert_near(
        all - area(&format!("{PERSON} --keep-reachable 6,0,5 --keep-reachable 23,4,13")),
        inside + island,
        0.5,
    );
    assert_near(all - area("--config estate.toml --keep-reachable 6,0,5"), inside + roof, 0.5);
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
    let folder = pond_level();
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
fn an_invalid_annotation_is_reported_with_its_line_or_number() {
    let folder = pond_level();
    for (config, message_part) in [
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
        folder.fails("bake estate.obj -o a.nav --config bad.toml", 1, message_part);
    }
    folder.write("loose.toml", "[[links]]\nid = 5\nfrom = [5, 0, 5]\nto = [50, 0, 50]");
    assert!(
        folder.run("bake estate.obj -o a.nav --config loose.toml", 0)[1]
            .contains("link 5 has an end with no navmesh")
    );
}
