//! RecastDemo's `.gset`.

use std::fs;

use trailcast::BakeSettings;
use trailcast_std::read::{self, gset};

use super::assert_fails;
use crate::support::{
    assert_near, floor,
    folder::{Folder, number},
};

const SETTINGS: &str =
    "s 0.2 0.1 1.8 0.4 0.4 45.0 8.0 20.0 12.0 1.3 6.0 6.0 1.0 0 0 0 0 20 2 6 48.0";
const LINK_AND_VOLUME: &str =
    "c 7 0 3  13 2 3  0.6 0 5 8\nv 4 3 -1 1\n3 0 -1\n3 0 7\n4 0 7\n4 0 -1\n";

/// A level of two floors and a `.gset` of `rows`, in RecastDemo's folder layout.
fn recast_demo_folder(rows: &str) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.0.path().join("Meshes")).unwrap();
    let floors = [floor([0.0, 8.0], 0.0, [0.0, 6.0]), floor([12.0, 20.0], 2.0, [0.0, 6.0])];
    folder.write_level("Meshes/two floors.obj", &floors.concat());
    folder.write("Meshes/a.gset", rows);
    folder
}

#[test]
fn a_gset_bakes_with_its_settings_volumes_and_links() {
    let folder = recast_demo_folder(
        &format!("f Meshes\\two floors.obj\n{SETTINGS}\n{LINK_AND_VOLUME}").replace('\n', "\r\n"),
    );
    let report = folder.json("bake Meshes/a.gset -o a.nav");
    assert!(
        report["agent_radius"] == 0.4 && report["cell_height"] == 0.1 && report["tiles"] == 3,
        "{report}"
    );
    let status = |call: &str| folder.json(&format!("path a.nav {call}"))["status"].clone();
    assert_eq!(status("--from 1,0,3 --to 18,2,3"), "complete");
    assert_eq!(status("--from 18,2,3 --to 1,0,3"), "unreachable");
    assert_eq!(status("--from 1,0,3 --to 18,2,3 --exclude 8"), "unreachable");
    assert_eq!(status("--from 1,0,3 --to 6,0,3 --shut 1000"), "unreachable");
    let link = read::navmesh(&folder.0.path().join("a.nav")).unwrap().link(1000).unwrap();
    assert_eq!((link.area.id(), link.flags, link.radius), (5, 8, 0.6));

    assert_eq!(folder.json("bake Meshes/a.gset -o a.nav --agent-radius 0.2")["agent_radius"], 0.2);
    let scaled = folder.json("bake Meshes/a.gset -o a.nav --scale 100");
    assert_near(number(&scaled["walkable_area"]) / number(&report["walkable_area"]), 1e4, 1.0);
    assert_eq!(status("--from 100,0,300 --to 1800,200,300"), "complete");
    assert_eq!(
        folder.json("raycast Meshes/a.gset --from 1,5,1 --dir 0,-1,0")["block"]["distance"],
        5.0
    );
}

#[test]
fn the_mesh_is_found_beside_the_gset_and_the_bounds_clip_the_level() {
    let folder = recast_demo_folder(&format!(
        "f C:/Recast/Bin/Meshes/two floors.obj\n{}",
        SETTINGS.replace("20 2 6 48.0", "5 2 6 0")
    ));
    let report = folder.json("bake Meshes/a.gset -o a.nav");
    assert!(report["tiles"] == 1 && number(&report["bounds"]["max"][0]) <= 5.0, "{report}");
    folder.write("Meshes/a.gset", "f lost.obj");
    folder.fails("bake Meshes/a.gset -o a.nav", 1, "its mesh, lost.obj, can't be found");
    folder.write("Meshes/a.gset", "f a.gset");
    folder.fails("bake Meshes/a.gset -o a.nav", 1, "is a .gset too");
}

#[test]
fn settings_are_converted_as_recast_demo_does() {
    let parse = |row: &str| gset::parse(format!("f a.obj\n{row}").as_bytes(), 1.0).unwrap();
    assert_eq!(parse("").settings, BakeSettings::default());
    let gset = parse("s 0.25 0.1 1.5 0.5 0.3 30 3 11 7 2.5 0 0.5 2 1 1 2 3 9 8 7 64");
    let mut expected = BakeSettings::for_agent(0.5, 1.5, 0.3);
    expected.cell_size = Some(0.25);
    expected.cell_height = Some(0.1);
    expected.max_slope_degrees = 30.0;
    expected.min_region_cells = 9;
    expected.merge_region_cells = 121;
    expected.tile_cells = 64;
    expected.max_edge_length = Some(7.0);
    expected.max_edge_error_cells = 2.5;
    expected.detail_spacing_cells = 0;
    expected.detail_error_cells = 2.0;
    expected.origin = [1., 2., 3.].into();
    expected.bounds = Some(trailcast::Aabb::new([1., 2., 3.], [9., 8., 7.]));
    assert_eq!(gset.settings, expected);
    assert!(gset.warnings[0].contains("watershed"));
}

#[test]
fn a_fault_in_a_gset_names_its_line_and_cause() {
    for (rows, message_part) in [
        ("s 1 2 3", "line 2: a row of settings takes 21 numbers, and has 3"),
        ("c 0 0 0 1 1 1 0.6 1 64 8", "line 2: an area is a number from 0 to 63"),
        ("v 4000000000 1 0 1\n0 0 0", "counts 4000000000 points, and the file ends after 1"),
        ("v 3 1 0 1\n0 0 0\n1 0 x\n", "on line 4: \"x\" is not a number"),
        ("c 0 0 0 1 1 1e39 0.6 1 0 8", "line 2: a link's end"),
        ("x", "line 2: a row starts with"),
    ] {
        assert_fails(gset::parse(format!("f a.obj\n{rows}").as_bytes(), 1.0), message_part);
    }
}

#[test]
fn volumes_that_recast_demo_makes_impassable_are_impassable() {
    let folder = Folder::new();
    folder.write_level("floor.obj", &floor([0.0, 20.0], 0.0, [0.0, 20.0]));
    let bake = |area: u8| {
        folder.write(
            "a.gset",
            format!("f floor.obj\nv 4 {area} -1 1\n8 0 -1\n8 0 21\n12 0 21\n12 0 -1\n"),
        );
        let report = folder.json("bake a.gset -o a.nav");
        (
            number(&report["walkable_area"]),
            folder.json("path a.nav --from 3,0,9 --to 17,0,9")["status"].clone(),
        )
    };
    let (area, status) = bake(0);
    // Recast leaves 263.5. We also block the cells that the volume only reaches into.
    assert!((263.5 - 2.0 * 0.3 * 18.3..=263.5).contains(&area), "{area}");
    assert!(status == "unreachable" && folder.json("inspect a.nav")["islands"] == 2);
    assert!(bake(5).1 == "unreachable" && bake(2).1 == "complete");
}

#[test]
fn a_flag_mends_a_setting_that_is_out_of_range() {
    let folder = recast_demo_folder(&format!(
        "f two floors.obj\n{}",
        SETTINGS.replace("1.8 0.4 0.4", "0.8 0.4 0.9")
    ));
    folder.fails("bake Meshes/a.gset -o a.nav", 1, "a.gset: the agent's climb");
    assert_eq!(folder.json("bake Meshes/a.gset -o a.nav --agent-climb 0.3")["agent_climb"], 0.3);
    folder.fails("bake Meshes/a.gset -o a.nav --up z", 2, "always has y up");
}
