//! Navmeshes from elsewhere: drawn meshes, and our own exports.

use fastrand::Rng;
use trailcast::{BakeSettings, PathStatus, Triangle, UpAxis, Vec3};
use trailcast_harness::level::sample;
use trailcast_std::{
    Annotations, Level, World,
    export::{detour, obj},
    import, read,
};

use super::assert_fails;
use crate::support::{
    assert_near,
    data::{LEVELS, read_level},
    floor,
    folder::{Folder, number},
    height, length_2d, level, person_settings, quad, seeds, slope, transformed, walkable_area,
};

fn world_of(imported: import::Imported) -> World {
    imported.tiles.tiles().for_each(|tile| tile.unwrap().validate().unwrap());
    World::from_tiles(imported.tiles).unwrap()
}

fn drawn(triangles: &[Triangle], settings: &BakeSettings) -> World {
    world_of(import::drawn(&level(triangles), settings, &Annotations::default()).unwrap())
}

#[test]
fn a_drawn_navmesh_keeps_its_area_and_its_narrow_strip_however_it_is_turned() {
    // The strip meets each room in the middle of an edge.
    let rooms = [
        floor([0.0, 5.0], 0.0, [0.0, 5.0]),
        slope([5.0, 10.0], [0.0, 1.0], [2.0, 2.3]),
        floor([10.0, 15.0], 1.0, [0.0, 5.0]),
    ];
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let (sine, cosine) = (if seed < 2 { 0.0 } else { rng.f32() * 7.0 }).sin_cos();
        let shift =
            Vec3::new(rng.f32(), rng.f32(), rng.f32()) * [0.0, 30.0, 2000.0][seed as usize % 3];
        let mut settings = BakeSettings::default();
        settings.up = [UpAxis::Y, UpAxis::Z][seed as usize % 2];
        settings.tile_cells = [32, 4, 9, 50, 256][seed as usize % 5];
        let place = |at: Vec3| {
            settings.up.to_world(
                Vec3::new(cosine * at.x - sine * at.z, at.y, sine * at.x + cosine * at.z) + shift,
            )
        };
        let mut triangles = transformed(rooms.concat(), place);
        triangles.iter_mut().filter(|_| rng.bool()).for_each(|triangle| triangle.corners.reverse());
        let world = drawn(&triangles, &settings);
        assert_near(walkable_area(world.navmesh()), 51.5, 0.1);

        let path = world
            .find_path(place(Vec3::new(1.0, 0.0, 5.0)), place(Vec3::new(14.0, 1.0, 5.0)))
            .unwrap();
        assert_eq!(path.status, PathStatus::Complete, "seed {seed}");
        let points: Vec<Vec3> = path.points.iter().map(|&it| settings.up.to_y_up(it)).collect();
        assert_near(length_2d(&points), 5.0 + 2.0 * 4.0_f64.hypot(2.7), 0.02);
    }
}

#[test]
fn a_drawn_terrain_with_holes_keeps_its_heights_and_joins_just_the_faces_that_share_an_edge() {
    const SIDE: usize = 12;
    for seed in seeds(30) {
        let mut rng = Rng::with_seed(seed);
        let mut vertex = |at: usize| {
            [
                (at / (SIDE + 1)) as f32 + 0.4 * rng.f32(),
                0.6 * rng.f32(),
                (at % (SIDE + 1)) as f32 + 0.4 * rng.f32(),
            ]
        };
        let vertices: Vec<[f32; 3]> = (0..(SIDE + 1).pow(2)).map(&mut vertex).collect();
        let cells: Vec<usize> = (0..SIDE * SIDE)
            .map(|at| at / SIDE * (SIDE + 1) + at % SIDE)
            .filter(|_| rng.f32() < 0.65)
            .collect();
        let faces =
            |at: usize| quad([at, at + 1, at + SIDE + 2, at + SIDE + 1].map(|it| vertices[it]));
        let triangles: Vec<Triangle> = cells.iter().copied().flat_map(faces).collect();
        let mut settings = person_settings();
        settings.cell_height = None;
        settings.tile_cells = rng.u32(4..40);
        let world = drawn(&triangles, &settings);

        let middle = |triangle: &Triangle| {
            triangle.corners.into_iter().fold(Vec3::ZERO, |sum, it| sum + it / 3.0)
        };
        for point in triangles.iter().map(middle) {
            assert_near(height(world.navmesh(), point).unwrap(), point.y.into(), 0.02);
        }
        let mut reached = vec![cells[cells.len() / 2]];
        while let Some(&next) = cells.iter().find(|it| {
            !reached.contains(it)
                && reached.iter().any(|own| [1, SIDE + 1].contains(&own.abs_diff(**it)))
        }) {
            reached.push(next);
        }
        for cell in &cells {
            let [from, to] = [reached[0], *cell].map(|it| middle(&faces(it)[0]));
            let status = world.find_path(from, to).unwrap().status;
            assert_eq!(
                status == PathStatus::Complete,
                reached.contains(cell),
                "seed {seed}, cell {cell}"
            );
        }
    }
}

/// Exports a level's navmesh in both formats, and imports each again.
fn assert_imports_back(name: &str, level: &Level, settings: &BakeSettings) {
    let world = World::bake(level, settings).unwrap();
    let none = Annotations::default();
    let tiles = detour::write(world.navmesh(), &detour::PolygonFlagRules::default()).unwrap().bytes;
    let mesh = read::obj::parse(obj::write(world.navmesh()).as_bytes(), 1.0).unwrap();
    for (format, imported) in [
        ("Detour", import::detour(&tiles, settings.up, &none)),
        ("OBJ", import::drawn(&mesh, settings, &none)),
    ] {
        let back = World::from_tiles(imported.unwrap().tiles).unwrap();
        assert_near(walkable_area(back.navmesh()) / walkable_area(world.navmesh()), 1.0, 1e-3);
        let [mut length, mut length_back] = [0.0; 2];
        for seed in 0..300 {
            let [from, to] = [seed, seed + 1]
                .map(|it| world.navmesh().navigator().random_point(it).unwrap().position);
            let [path, path_back] = [&world, &back].map(|it| it.find_path(from, to).unwrap());
            assert_eq!(path.status, path_back.status, "{name} as {format}: {from:?} to {to:?}");
            if path.status == PathStatus::Complete {
                length += path.length();
                length_back += path_back.length();
            }
        }
        assert_near(length_back / length, 1.0, 0.005);
    }
}

#[test]
fn an_export_imports_back_with_either_axis_up() {
    for up in [UpAxis::Y, UpAxis::Z] {
        let mut level = sample::level();
        level.vertices.iter_mut().for_each(|vertex| *vertex = up.to_world((*vertex).into()).into());
        let mut settings = person_settings();
        settings.up = up;
        assert_imports_back("the sample", &level, &settings);
    }
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn every_real_levels_export_imports_back() {
    for (file, scale) in LEVELS {
        assert_imports_back(file, &read_level(file, scale), &BakeSettings::default());
    }
}

#[test]
fn areas_doors_and_links_survive_the_commands_export_and_import() {
    let folder = Folder::new();
    folder.write_level(
        "a.obj",
        &[floor([0.0, 12.0], 0.0, [0.0, 6.0]), floor([16.0, 22.0], 2.0, [0.0, 6.0])].concat(),
    );
    let link = "[[links]]\nid = 9\nfrom = [11, 0, 3]\nto = [17, 2, 3]\nflags = 8\n";
    folder.write(
        "a.toml",
        format!("{link}[[volumes]]\nmin = [4, -1, -1]\nmax = [6, 1, 7]\narea = 3\ntag = 5"),
    );
    folder.json("bake a.obj -o a.nav --config a.toml");
    for (file, flags) in [("a.bin", " --tag-flags 5=5"), ("drawn.obj", "")] {
        folder.json(&format!("export a.nav -o {file}{flags}"));
        assert_eq!(folder.json(&format!("import {file} -o b.nav --guide"))["links"], 1);
        for call in ["", " --cost 3=10", " --shut 5", " --exclude 8"] {
            let [path, back] = ["a", "b"].map(|name| {
                folder.json(&format!("path {name}.nav --from 2,0,3 --to 20,2,3{call}"))
            });
            assert!(
                path["status"] == back["status"]
                    && path["links"][0]["id"] == back["links"][0]["id"],
                "{back}"
            );
            assert_near(number(&back["cost"]), number(&path["cost"]), 0.05);
        }
        assert_eq!(folder.json("path b.nav --from 20,2,3 --to 2,0,3")["status"], "unreachable");
    }
    folder.fails("import a.bin -o b.nav --agent-radius 1", 2, "bring their own agent");
    folder.fails("import a.bin -o a.bin", 1, "is an input");
    folder.fails("path a.bin --from 0,0,0 --to 1,0,1", 1, "trailcast import");

    let bytes = folder.read("a.bin");
    let import = |bytes: &[u8]| import::detour(bytes, UpAxis::Y, &Annotations::default());
    assert!((0..bytes.len()).all(|len| import(&bytes[..len]).is_err()));
    assert_fails(import(&bytes[..bytes.len() - 4]), "cut short");
    assert_fails(import(b"TEST\x01\0\0\0"), "a tile cache");
}
