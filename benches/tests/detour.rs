//! Checks that Detour loads our exported tile sets, that we import Recast's, and that its queries and
//! ours agree on both.

#[path = "../../std-harness/tests/suite/support/data.rs"]
mod data;

use std::f32::consts::TAU;

use fastrand::Rng;
use trailcast::{Area, BakeSettings, Link, PathQuery, PathStatus, UpAxis, Vec3};
use trailcast_benches::{
    peers::{recast::Detour, tile_set::DetourTileSet},
    town,
};
use trailcast_harness::level::sample;
use trailcast_std::{
    BakeOptions, Level, LoadedNavMesh, World,
    annotations::Annotations,
    bake::{bake_source, source::LevelSource},
    export::detour::{self, PolygonFlagRules},
    import,
    level::Object,
    navmesh::load_all,
    read::{gset, obj},
};

use data::{LEVELS, pairs, read_level, table};

const HALF_EXTENTS: [f32; 3] = [2.0, 4.0, 2.0];

fn bake(level: &Level, annotations: &Annotations, settings: &BakeSettings) -> LoadedNavMesh {
    let baked = bake_source(
        &LevelSource::new(level, annotations).unwrap(),
        settings,
        &BakeOptions::default(),
    );
    load_all(baked.unwrap().set).unwrap()
}

fn load(navmesh: &LoadedNavMesh, flags: &PolygonFlagRules) -> DetourTileSet {
    DetourTileSet::new(&detour::write(navmesh, flags).unwrap()).expect("Detour loads it")
}

/// Asserts that Detour has our surface, joins the polygons that we join, and reaches what we reach.
fn assert_same_surface(name: &str, navmesh: &LoadedNavMesh) {
    let detour = load(navmesh, &PolygonFlagRules::default());
    let grid = navmesh.grid();
    let navigator = navmesh.navigator();
    let cell = grid.cell_size();
    let up = grid.up();
    let theirs = |point: Vec3| {
        let nearest = detour.nearest_poly(up.to_y_up(point), [0.01 * cell; 3]);
        let nearest = nearest.unwrap_or_else(|| panic!("{name}: no ground at {point:?}"));
        let gap = up.to_y_up(point).distance(nearest.position.into());
        assert!(gap < 0.05 * cell, "{name}: {nearest:?} for {point:?}");
        nearest
    };
    let centroid = |polygon| {
        let vertices = navmesh.polygon(polygon).unwrap().corners();
        let count = vertices.len() as f32;
        let sum = vertices.fold(Vec3::ZERO, |sum, at| sum + at);
        navigator.nearest_in(polygon, sum / count).unwrap().position
    };
    let mut scratch = vec![0; PathQuery::scratch_bytes(65_535)];
    let mut points = [Vec3::ZERO; 999];
    for seed in 0..400 {
        let [start, end] = [seed, seed + 1].map(|seed| navigator.random_point(seed).unwrap());
        let [from, to] = [start, end].map(|point| centroid(point.polygon));
        theirs(start.position);
        navigator
            .segments(start.polygon, |segment| {
                let Some(next) = segment.beyond.map(centroid) else { return };
                let [portal_end, other_end] = segment.ends;
                // Between tiles, Detour doesn't link a portal this narrow.
                if (up.to_y_up(other_end - portal_end) * Vec3::new(1.0, 0.0, 1.0)).length() < 0.02 {
                    return;
                }
                let path = detour.find_path(&theirs(from), &theirs(next), 0);
                let at_most = 1.5 * (from.distance(portal_end) + portal_end.distance(next))
                    + 2.0 * grid.agent_height();
                assert!(
                    path.is_some_and(|path| path.length <= at_most),
                    "{name}: {from:?} to {next:?}: {path:?}"
                );
            })
            .unwrap();
        let ours = navmesh.find_path(&PathQuery::new(from, to), &mut scratch, &mut points).unwrap();
        let path = detour.find_path(&theirs(from), &theirs(to), 0);
        assert_eq!(
            path.is_some(),
            ours.status == PathStatus::Complete,
            "{name}: {from:?} to {to:?}"
        );
    }
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn detour_reaches_on_each_levels_export_what_we_do() {
    let mut scratch = vec![0; PathQuery::scratch_bytes(65_535)];
    let mut compared = 0;
    for (file, scale) in LEVELS {
        let level = read_level(file, scale);
        let row = table("levels").into_iter().find(|row| row["file"] == file);
        let pairs = row.map(|row| pairs(&row["name"])).unwrap_or_default();
        for tile_cells in [32, 128, 0] {
            let name = format!("{file}, tile {tile_cells}");
            let mut settings = BakeSettings::default();
            settings.tile_cells = tile_cells;
            let navmesh = bake(&level, &Annotations::default(), &settings);
            let export = detour::write(&navmesh, &PolygonFlagRules::default()).unwrap();
            println!("{name}: {:?}", export.warnings);
            let detour = DetourTileSet::new(&export).unwrap();
            for pair in &pairs {
                let [from, to] = [["sx", "sy", "sz"], ["ex", "ey", "ez"]].map(|columns| {
                    let point = columns.map(|column| pair[column].parse::<f32>().unwrap());
                    detour.nearest_poly(point, HALF_EXTENTS)
                });
                let Some((from, to)) = from.zip(to) else { continue };
                let query = PathQuery::new(from.position, to.position);
                let ours = navmesh.navigator().find_route(&query, &mut scratch).unwrap().status;
                let is_reached = detour.find_path(&from, &to, 0).is_some();
                assert_eq!(is_reached, ours == PathStatus::Complete, "{name}: {pair:?}");
                compared += 1;
            }
            assert_same_surface(&name, &navmesh);
        }
    }
    assert!(compared > 3000, "{compared}");
}

#[test]
fn detour_has_our_surface_in_any_units_and_axes() {
    for (up, scale) in [(UpAxis::Y, 1.0), (UpAxis::Z, 1000.0)] {
        for (name, mut level) in [("sample", sample::level()), ("town", town(2))] {
            let to_world = |at: [f32; 3]| (up.to_world(Vec3::from(at) - 15.0) * scale).to_array();
            level.vertices.iter_mut().for_each(|vertex| *vertex = to_world(*vertex));
            let mut settings = BakeSettings::for_agent(0.4 * scale, 1.8 * scale, 0.4 * scale);
            settings.up = up;
            settings.origin = Vec3::splat(0.77 * scale);
            assert_same_surface(name, &bake(&level, &Annotations::default(), &settings));
        }
    }
}

/// A terrain of 60 by 60 unit squares, with `height` giving the height of each vertex.
fn terrain(mut height: impl FnMut(f32, f32) -> f32) -> Level {
    let positions = (0..61 * 61).map(|at: u16| [at / 61, at % 61].map(f32::from));
    let squares = (0..60 * 60).map(|at| at / 60 * 61 + at % 60);
    let triangles =
        squares.flat_map(|at| [[at, at + 1, at + 62], [at, at + 62, at + 61]]).collect();
    Level {
        vertices: positions.map(|[x, z]| [x, height(x, z), z]).collect(),
        objects: vec![Object { triangles, ..Object::default() }],
        ..Level::default()
    }
}

#[test]
fn polygons_are_cut_where_detour_would_lose_a_neighbour_or_overflow_its_detail() {
    let rng = &mut Rng::with_seed(3);
    // A row of pillars beside the tile border at x = 19.2 makes many short edges there.
    let pillars = terrain(|x, z| if x == 20.0 && z % 3.0 == 0.0 { 9.0 } else { 0.0 });
    let hills = terrain(|x, z| {
        2.0 * (z / 4.0).sin() + (x / 3.0).sin() + if rng.u8(..) < 2 { 9.0 } else { 0.0 }
    });
    let bumps = terrain(|x, z| 0.4 * x.sin() * z.sin());
    for (name, level, tile_cells) in
        [("pillars", pillars, 92), ("hills", hills, 96), ("bumps", bumps, 96)]
    {
        let mut settings = BakeSettings::for_agent(0.0, 1.8, 0.3);
        settings.cell_size = Some(0.2);
        settings.cell_height = Some(0.05);
        settings.tile_cells = tile_cells;
        settings.max_slope_degrees = 50.0;
        settings.detail_spacing_cells = 4;
        let navmesh = bake(&level, &Annotations::default(), &settings);
        let polygons: usize = navmesh.tiles().map(|tile| tile.polygons().len()).sum();
        assert!(
            detour::write(&navmesh, &PolygonFlagRules::default()).unwrap().polygons > polygons,
            "{name}"
        );
        assert_same_surface(name, &navmesh);
    }
}

/// A level of boxes, each given by its least and greatest corners and then moved by `place`.
fn boxes(corners: &[[[f32; 3]; 2]], place: impl Fn(Vec3) -> Vec3) -> Level {
    let faces =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let vertices = corners.iter().flat_map(|ends| {
        (0..8).map(|bits| Vec3::new(ends[bits >> 2][0], ends[bits >> 1 & 1][1], ends[bits & 1][2]))
    });
    let quads = (0..corners.len() as u32).flat_map(|at| faces.map(|it| it.map(|it| 8 * at + it)));
    let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Level {
        vertices: vertices.map(|vertex| place(vertex).to_array()).collect(),
        objects: vec![Object { triangles, ..Object::default() }],
        ..Level::default()
    }
}

/// Turns a point about the y axis, and then moves it by `offset`.
fn turned(at: Vec3, angle: f32, offset: Vec3) -> Vec3 {
    let (sine, cosine) = angle.sin_cos();
    Vec3::new(at.x * cosine + at.z * sine, at.y, at.z * cosine - at.x * sine) + offset
}

/// A floor, and a wall across it with a door at the origin.
fn room_with_door(width: f32, depth: f32) -> [[[f32; 3]; 2]; 4] {
    let [x, z] = [0.5 * depth, 0.5 * width];
    [
        [[-5.0, -1.0, -4.0], [5.0, 0.0, 4.0]],
        [[-x, 0.0, -4.0], [x, 3.0, -z]],
        [[-x, 0.0, z], [x, 3.0, 4.0]],
        [[-x, 2.2, -z], [x, 3.0, z]],
    ]
}

#[test]
fn detour_passes_a_narrow_door_that_straddles_a_tile_border_at_any_angle() {
    let rng = &mut Rng::with_seed(4);
    let settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    for round in 0..600 {
        let angle = [0.25 * TAU * f32::from(rng.u8(..4)), 0.125 * TAU, TAU * rng.f32()];
        let angle = angle[(round % 5).min(2)];
        // Four tiles meet at the origin. The door is on one of their borders, or on both.
        let [x, z] = [0.3, [0.3, 6.0][round % 2]].map(|reach| reach * (rng.f32() - 0.5));
        let place = |at: Vec3| turned(at, angle, Vec3::new(x, 0.0, z));
        let level = boxes(&room_with_door(1.15 * 0.8, [0.2, 2.0][round / 2 % 2]), place);
        let navmesh = bake(&level, &Annotations::default(), &settings);
        let export = detour::write(&navmesh, &PolygonFlagRules::default()).unwrap();
        assert_eq!(export.warnings, [""; 0], "round {round}");

        let detour = DetourTileSet::new(&export).unwrap();
        let ends = [-3.0, 3.0].map(|x| place(Vec3::new(x, 0.0, 0.0)));
        let [inside, outside] =
            ends.map(|end| detour.nearest_poly(end, [0.01, 0.2, 0.01]).unwrap());
        for [from, to] in [[&inside, &outside], [&outside, &inside]] {
            let path = detour.find_path(from, to, 0);
            assert!(path.is_some_and(|path| path.length < 7.0), "round {round}: {path:?}");
        }
    }
}

#[test]
fn a_door_that_detour_is_too_coarse_for_is_warned_of() {
    // The door leaves the agent 0.12 of its own lengths, which here is under 0.02.
    let scale = 0.1;
    let level =
        boxes(&room_with_door(1.15 * 0.8, 2.0), |at| (at + Vec3::new(0.0, 0.0, 2.0)) * scale);
    let settings = BakeSettings::for_agent(0.4 * scale, 1.8 * scale, 0.4 * scale);
    let navmesh = bake(&level, &Annotations::default(), &settings);
    let export = detour::write(&navmesh, &PolygonFlagRules::default()).unwrap();
    assert!(export.warnings[0].contains("won't cross 1 portals"), "{:?}", export.warnings);
    let detour = DetourTileSet::new(&export).unwrap();
    let [from, to] = [-0.3, 0.3].map(|x| detour.nearest_poly([x, 0.0, 0.2], [0.02; 3]).unwrap());
    assert!(detour.find_path(&from, &to, 0).is_none());
}

#[test]
fn detour_has_our_surface_among_turned_boxes_on_hills() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let mut level = terrain(|x, z| 1.5 * (z / 4.0).sin() + (x / 3.0).sin());
        for _ in 0..150 {
            let angle = TAU * rng.f32();
            let [x, z, width, depth] = [60.0, 60.0, 4.0, 1.0].map(|most| most * rng.f32());
            let place = |at| turned(at, angle, Vec3::new(x, 0.0, z));
            let pillar = boxes(&[[[0.0, -4.0, 0.0], [width, 9.0, depth]]], place);
            let first = level.vertices.len() as u32;
            let triangles = pillar.objects[0].triangles.iter();
            level.objects[0].triangles.extend(triangles.map(|it| it.map(|index| first + index)));
            level.vertices.extend(pillar.vertices);
        }
        // A slope is not a step, so an agent that climbs next to nothing walks these hills too.
        let mut settings = BakeSettings::for_agent(0.4, 1.8, [0.4, 0.02][seed as usize % 2]);
        settings.tile_cells = [16, 32, 96][seed as usize % 3];
        let navmesh = bake(&level, &Annotations::default(), &settings);
        assert_same_surface(&format!("seed {seed}"), &navmesh);
    }
}

#[test]
fn detour_passes_a_door_so_far_out_that_floats_merge_its_corners() {
    let rng = &mut Rng::with_seed(5);
    for round in 0..100 {
        let angle = TAU * rng.f32();
        let offset = Vec3::new(100_000.0 + 6.4 * rng.f32(), 0.0, -200_000.0 + 6.4 * rng.f32());
        let place = |at: Vec3| turned(at, angle, offset);
        let level = boxes(&room_with_door(1.4, 0.2), place);
        let navmesh =
            bake(&level, &Annotations::default(), &BakeSettings::for_agent(0.4, 1.8, 0.4));
        let detour = load(&navmesh, &PolygonFlagRules::default());
        let [from, to] = [-3.0, 3.0]
            .map(|x| detour.nearest_poly(place(Vec3::new(x, 0.0, 0.0)), [0.2; 3]).unwrap());
        assert!(detour.find_path(&from, &to, 0).is_some(), "round {round}");
    }
}

#[test]
fn areas_flags_and_links_reach_detour() {
    let pad = |x: f32, z: f32| {
        format!(
            "v {x} 0 {z}\nv {x} 0 {1}\nv {0} 0 {1}\nv {0} 0 {z}\nf -4 -3 -2 -1\n",
            x + 7.0,
            z + 7.0
        )
    };
    let pad_origins = (0..9_u8).map(|at| [at / 3, at % 3].map(|step| f32::from(step) * 9.6 - 8.4));
    let level =
        obj::parse(pad_origins.clone().map(|[x, z]| pad(x, z)).collect::<String>().as_bytes(), 1.0)
            .unwrap();
    let volumes =
        "f a\nv 4 1 -1 1\n0 0 0\n0 0 9\n3 0 9\n3 0 0\nv 4 3 -1 1\n6 0 0\n6 0 9\n9 0 9\n9 0 0";
    let volumes = gset::parse(volumes.as_bytes(), 1.0).unwrap().volumes;
    let center = Vec3::new(4.7, 0.0, 4.7);
    let ends = pad_origins.map(|[x, z]| Vec3::new(x + 3.5, 1.0, z + 3.5));
    let link = |(id, end): (u32, Vec3)| {
        let link = if id % 2 == 0 { Link::two_way } else { Link::one_way }(id, center, end, 0.6);
        link.with_area(Area::new(5).unwrap()).with_flags(8).into()
    };
    let annotations = Annotations {
        volumes,
        links: (1..).zip(ends.clone()).map(link).collect(),
        ..Annotations::default()
    };
    let flags =
        PolygonFlagRules { by_area: vec![(Area::new(1).unwrap(), 2)], by_tag: vec![(1001, 5)] };
    let detour = load(&bake(&level, &annotations, &BakeSettings::default()), &flags);

    let nearest = |point: Vec3| detour.nearest_poly(point, [0.1, 2.0, 0.1]).unwrap();
    let areas_and_flags =
        [2.5, 4.7, 7.0].map(|x| nearest(Vec3 { x, ..center })).map(|it| (it.area, it.flags));
    assert_eq!(areas_and_flags, [(1, 2), (0, 1), (3, 5)]);
    for (id, end) in (1..).zip(ends).filter(|&(id, _)| id != 5) {
        let link = |from, to, excluded| {
            detour.find_path(&nearest(from), &nearest(to), excluded).map(|path| path.link)
        };
        assert_eq!(
            [link(center, end, 0), link(end, center, 0), link(center, end, 8)],
            [Some(id), (id % 2 == 0).then_some(id), None]
        );
    }
}

/// Imports Recast's bake of a level, and compares paths between the pairs and between random points.
fn assert_import_agrees(name: &str, level: &Level, mut pairs: Vec<[Vec3; 2]>) {
    let detour = Detour::new(&level.vertices, &level.indices().collect::<Vec<_>>(), u16::MAX);
    let imported = import::detour(&detour.save(), UpAxis::Y, &Annotations::default()).unwrap();
    imported.tiles.tiles().for_each(|tile| tile.unwrap().validate().expect(name));
    let world = World::from_tiles(imported.tiles).unwrap();
    let random = |seed| world.navmesh().navigator().random_point(seed).unwrap().position;
    pairs.extend((0..1000).map(|seed| [seed, seed + 1].map(random)));

    let mut ratios = Vec::new();
    let mut gaps = Vec::new();
    for ends in &pairs {
        let [Some(from), Some(to)] = ends.map(|end| detour.nearest(end)) else { continue };
        let ours = world.find_path(from, to).unwrap();
        let theirs = detour.path(from, to);
        assert_eq!(
            ours.status == PathStatus::Complete,
            theirs.is_some(),
            "{name}: {from:?} to {to:?}"
        );
        gaps.push(ours.points[0].distance(from));
        ratios.extend(theirs.filter(|&it| it > 1.0).map(|length| ours.length() / length));
    }
    let gap = gaps.into_iter().fold(0.0, f32::max);
    ratios.sort_by(f32::total_cmp);
    let [least, median, most] = [0, ratios.len() / 2, ratios.len() - 1].map(|at| ratios[at]);
    println!(
        "{name}: {} paths, ours over Detour's {least:.3}, {median:.4}, {most:.3}; points {gap:.3} apart",
        ratios.len()
    );
    assert!((0.99..=1.001).contains(&median) && least > 0.7 && most < 1.07 && gap < 0.04, "{name}");
}

#[test]
fn recasts_tiles_import_with_detours_paths() {
    assert_import_agrees("the sample", &sample::level(), Vec::new());
    assert_import_agrees("the town", &town(2), Vec::new());
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn recasts_tiles_of_each_level_import_with_detours_paths() {
    for (file, scale) in LEVELS {
        let row = table("levels").into_iter().find(|row| row["file"] == file);
        let ends = row.map(|row| pairs(&row["name"])).unwrap_or_default().into_iter().map(|pair| {
            [["sx", "sy", "sz"], ["ex", "ey", "ez"]]
                .map(|columns| columns.map(|it| pair[it].parse::<f32>().unwrap()).into())
        });
        assert_import_agrees(file, &read_level(file, scale), ends.collect());
    }
}

#[test]
fn a_link_of_a_wide_radius_stays_in_place_among_many_polygons() {
    let mut text = String::from("v 0 0 0\nv 0 0 60\nv 60 0 60\nv 60 0 0\nf 1 2 3 4\n");
    for [x, z] in (0..196).map(|at| [at / 14, at % 14].map(|it| 4 + 4 * it)) {
        text +=
            &format!("v {x} 0 {z}\nv {x}.5 0 {z}\nv {x}.5 3 {z}.5\nv {x} 3 {z}.5\nf -1 -2 -3 -4\n");
    }
    let ends = [[42.2, 0.0, 42.2], [54.2, 0.0, 54.2]].map(Vec3::from);
    let annotations = Annotations {
        links: vec![Link::one_way(7, ends[0], ends[1], 30.0).into()],
        ..Annotations::default()
    };
    let mut settings = BakeSettings::default();
    settings.tile_cells = 256;
    let navmesh = bake(&obj::parse(text.as_bytes(), 1.0).unwrap(), &annotations, &settings);
    let detour = load(&navmesh, &PolygonFlagRules::default());
    let [from, to] = ends.map(|end| detour.nearest_poly(end, HALF_EXTENTS).unwrap());
    let path = detour.find_path(&from, &to, 0).unwrap();
    assert!(navmesh.polygons().count() > 400 && path.link == 7, "{path:?}");
    assert!((path.length - ends[0].distance(ends[1])).abs() < 0.05, "{path:?}");
}
