//! `trailcast export`. Detour itself loads the tile sets in `benches/tests/detour.rs`.

use fastrand::Rng;
use trailcast::{Aabb, BakeSettings, PathStatus};
use trailcast_std::{export::detour, navmesh::load_all, read};

use super::assert_fails;
use crate::support::{folder::Folder, *};

#[test]
fn the_obj_has_the_navmeshs_surface_facing_up() {
    let folder = Folder::new();
    let baked = folder.json("bake level.obj -o a.nav");
    folder.json("export a.nav --format obj -o a.txt");
    let level = read::level(&folder.0.path().join("a.txt"), 1.0).unwrap();
    let area: f32 = level.triangles().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).y).sum();
    assert_near(area, folder::number(&baked["walkable_area"]), 0.01);
}

#[test]
fn the_tile_set_has_recast_demos_header_and_whole_tiles() {
    let folder = Folder::new();
    let tiles = folder.json("bake level.obj -o a.nav")["tiles"].as_u64().unwrap() as usize;
    folder.json("export a.nav --format detour -o a.bin");
    let bytes = folder.read("a.bin");
    let word = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    assert_eq!(
        (&bytes[..4], word(4), word(8), word(32) * word(36)),
        (&b"TESM"[..], 1, tiles, 1 << 22)
    );
    let end = (0..tiles).fold(40, |at, index| {
        assert_eq!(
            (word(at), &bytes[at + 8..][..4], word(at + 12)),
            ((1 << 22) + index * word(36), &b"VAND"[..], 7)
        );
        at + 8 + word(at + 4)
    });
    assert_eq!(end, bytes.len());
}

#[test]
fn what_detour_cannot_hold_is_an_error_that_leaves_no_file() {
    let folder = Folder::new();
    for (link, message_part) in [
        ("to = [33, 0, 3]", "link 1 goes from tile (0, 2) to tile (3, 0)"),
        ("to = [6, 0, 24]\nflags = 65536", "link 1 has the flags 0x10000"),
    ] {
        folder.write("a.toml", format!("[[links]]\nfrom = [3, 0, 24]\n{link}"));
        folder.json("bake level.obj -o a.nav --config a.toml");
        folder.fails("export a.nav --format detour -o a.bin", 1, message_part);
    }
    folder.fails("export a.nav -o a.bin --area-flags 1=65536", 2, "16 bits");
    assert!(!folder.0.path().join("a.bin").exists());
}

#[test]
fn too_many_tiles_with_too_many_polygons_are_refused() {
    let mut settings = BakeSettings::for_agent(0.0, 1.0, 0.1);
    settings.cell_size = Some(1.0);
    settings.tile_cells = 12;
    settings.min_region_cells = 0;
    // 16,641 tiles take 15 bits, and 144 polygons in one of them take 8.
    let pad = |x: f32, y: f32, z: f32| floor([x + 0.5, x + 3.5], y, [z + 0.5, z + 3.5]);
    let pads = (0..129 * 129)
        .flat_map(|at: u16| pad(f32::from(at % 129 * 12), 0.0, f32::from(at / 129 * 12)));
    let stack = (0..144).flat_map(|at: u8| {
        pad(f32::from(at % 2 * 6), f32::from(2 + at / 4 * 2), f32::from(at / 2 % 2 * 6))
    });
    let baked = trailcast_std::bake::bake(
        &level(&pads.chain(stack).collect::<Vec<_>>()),
        &settings,
        &Default::default(),
    );
    assert_fails(
        detour::write(&load_all(baked.unwrap().set).unwrap(), &Default::default()),
        "16641 tiles need 15",
    );
}

#[test]
fn storeys_that_detour_would_join_are_refused() {
    let storeys = [0.0, 2.0].map(|y| floor([0.0, 12.0], y, [0.0, 5.0])).concat();
    let mut settings = person_settings();
    settings.agent_climb = 1.2;
    let navmesh = navmesh(&storeys, &settings);
    assert_eq!(
        find_path(&navmesh, [2.0, 0.0, 2.0], [9.0, 2.0, 2.0]).status,
        PathStatus::Unreachable
    );
    assert_fails(detour::write(&navmesh, &Default::default()), "would join two storeys at 6.40,");
}

#[test]
fn random_levels_export_at_a_persons_settings() {
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let mut settings = person_settings();
        settings.tile_cells = [16, 32, 64][rng.usize(..3)];
        let navmesh = navmesh(&random::level(rng), &settings);
        let export = detour::write(&navmesh, &Default::default())
            .unwrap_or_else(|error| panic!("{seed}: {error:#}"));
        // Only a polygon under a cell wide may be left out.
        let sizes = navmesh.polygons().map(|(_, polygon)| Aabb::around(polygon.corners()).size());
        assert!(export.polygons >= sizes.filter(|size| size.x.max(size.z) >= 0.2).count());
    }
}
