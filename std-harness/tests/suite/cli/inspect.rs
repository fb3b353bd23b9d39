//! `trailcast inspect`.

use serde_json::json;

use crate::support::{folder::*, *};

#[test]
fn inspect_measures_a_level_in_scaled_units_and_a_navmesh_as_bake_did() {
    let folder = Folder::new();
    folder.write_level("box.obj", &closed_box([-1.0, 1.0], [0.0, 3.0], [0.0, 4.0]));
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
