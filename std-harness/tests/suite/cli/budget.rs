//! `trailcast budget` and `trailcast mesh`: their files, their constants and their errors.

use serde_json::Value;
use trailcast::{Mesh, NavMesh, NavMeshSize, PathQuery, PathStatus, Ray, SceneSize, TileSet, Vec3};

use crate::support::folder::*;

fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

#[test]
fn the_files_match_bake_and_mesh_and_load_in_the_printed_sizes() {
    let folder = Folder::new();
    folder.write(
        "jump.toml",
        "[[links]]\nfrom = [15.5, 3.6, 9.5]\nto = [15.5, 0, 15]\ntwo_way = true",
    );
    let budget =
        folder.json("budget level.obj --config jump.toml --shapes 2 --compact --out new/folder");
    folder.run("bake level.obj --config jump.toml -o level.nav", 0);
    let written = folder.json("mesh level.obj --compact -o level.mesh");
    let [mesh, nav] = ["level.mesh", "level.nav"].map(|name| {
        assert_eq!(folder.read(name), folder.read(&format!("new/folder/{name}")));
        folder.read(name)
    });
    assert_eq!(
        [&budget["mesh_file_bytes"], &budget["nav_file_bytes"]].map(count),
        [mesh.len(), nav.len()]
    );
    assert_eq!(count(&budget["scene"]["bytes"]), SceneSize::new(3, 1, 0).storage_bytes());
    let [constants, _] =
        folder.run("budget level.obj --config jump.toml --shapes 2 --compact --rust", 0);
    assert_eq!(constants.as_bytes(), folder.read("new/folder/budget.rs"));

    let upwards = Ray::new([10.0, 1.0, 10.0], [0.0, 1.0, 0.0], 9.0).unwrap();
    let hit = Mesh::from_bytes(mesh).unwrap().raycast(&upwards).unwrap();
    assert_eq!(written["objects"][usize::from(hit.material)], "upper_floor");

    let stored = &budget["stored"];
    let set = TileSet::from_bytes(nav).unwrap();
    let size = NavMeshSize::new(count(&stored["tiles"]), 0)
        .with_links(1)
        .with_islands(count(&stored["polygons"]));
    let mut navmesh =
        NavMesh::with_tile_set(set, &size, vec![0; count(&stored["navmesh_bytes"])]).unwrap();
    navmesh.load_all().unwrap();
    assert!(navmesh.has_islands());
    let mut scratch = vec![0; count(&stored["search_scratch_bytes"])];
    for seed in 0..200 {
        let [from, to] =
            [seed, seed + 200].map(|seed| navmesh.navigator().random_point(seed).unwrap().position);
        let query = PathQuery::new(from, to).or_nearest();
        let points = &mut [Vec3::ZERO; 32];
        let status = navmesh.find_path(&query, &mut scratch, points).unwrap().status;
        assert!(matches!(status, PathStatus::Complete | PathStatus::Unreachable), "{status:?}");
    }
}

#[test]
fn the_settings_as_rust_compile_to_those_of_the_bake() {
    macro_rules! compiled_and_quoted {
        ($($source:tt)*) => { (const { $($source)* }, stringify!($($source)*)) };
    }
    let (settings, source) = compiled_and_quoted! {{
        let mut settings = trailcast::BakeSettings::for_agent(0.5, 1.5, 0.25);
        settings.max_slope_degrees = 30.0;
        settings.strict_clearance = true;
        settings.up = trailcast::UpAxis::Z;
        settings.origin = trailcast::Vec3 { x: -1.0, y: 1e-7, z: 0.0 };
        settings.bounds = Some(trailcast::Aabb {
            min: trailcast::Vec3 { x: 0.0, y: 0.0, z: 0.0 },
            max: trailcast::Vec3 { x: 9.0, y: 8.0, z: 0.0 }
        });
        settings.cell_size = Some(0.2);
        settings.cell_height = Some(0.1);
        settings.tile_cells = 0;
        settings.max_edge_length = Some(5.0);
        settings.max_edge_error_cells = 1.0;
        settings.max_polygon_corners = 4;
        settings.min_region_cells = 2;
        settings.merge_region_cells = 3;
        settings.detail_spacing_cells = 0;
        settings.detail_error_cells = 2.0;
        settings
    }};
    let folder = Folder::new();
    folder.write("flat.obj", "o \"quoted\\\"one\nv 0 0 0\nv 9 0 0\nv 9 8 0\nv 0 8 0\nf 1 2 3 4");
    let flags = "--agent-radius 0.5 --agent-height 1.5 --agent-climb 0.25 --max-slope 30 --strict-clearance --up z \
        --origin -1,1e-7,0 --cell-size 0.2 --cell-height 0.1 --tile-size 0 --max-edge-length 5 --max-edge-error 1 \
        --max-polygon-corners 4 --min-region-area 2 --merge-region-area 3 --detail-spacing 0 --detail-error 2";
    let [constants, _] = folder.run(&format!("budget flat.obj --rust --out . {flags}"), 0);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    assert!(
        squeezed(&constants).contains(&format!("BakeSettings={};", squeezed(source))),
        "{constants}"
    );
    assert!(constants.contains(r#""\"quoted\\\"one","#), "{constants}");
    assert_eq!(
        *TileSet::from_bytes(folder.read("level.nav")).unwrap().grid(),
        settings.grid().unwrap()
    );
}

#[test]
fn what_cannot_be_measured_or_written_is_reported() {
    let folder = Folder::new();
    folder.fails("budget level.obj --rust --json", 2, "don't go together");
    folder.fails("budget level.obj --agent a:0.3,1,0.2 --agent b:1,2,0.5", 2, "several agents");
    folder.fails("budget level.obj --scale 0.001", 1, "nothing is walkable");
    folder.fails("budget level.obj --out level.obj", 1, "can't make the folder level.obj");
    folder.fails("mesh level.obj -o level.obj", 1, "is an input");
    let [_, warning] = folder.run("budget level.obj --solid pillars", 0);
    assert!(warning.contains("leave them out"), "{warning}");
}
