//! Checks that Detour loads our exported tile sets, and that its queries on them agree with ours.

#[path = "../../std-harness/tests/suite/support/data.rs"]
mod data;

use fastrand::Rng;
use trailcast::{Area, BakeSettings, Link, PathQuery, PathStatus, UpAxis, Vec3};
use trailcast_benches::{peers::tile_set::DetourTileSet, town};
use trailcast_harness::{
    bake::{BakeOptions, annotations::Annotations, bake_source, source::LevelSource},
    export::detour::{self, PolygonFlagRules},
    level::{Level, Object, sample},
    navmesh::{LoadedNavMesh, load_all},
    read::{self, gset, obj},
};

use data::{data, pairs, table};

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
                let portal_end = segment.ends[0];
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
fn detours_paths_on_each_levels_export_reach_what_they_do_on_recasts_bake() {
    for (row, tile_cells) in
        table("levels").iter().flat_map(|row| [32, 128, 0].map(|cells| (row, cells)))
    {
        let level =
            read::level(&data(&format!("levels/{}", row["file"])), row["scale"].parse().unwrap());
        let mut settings = BakeSettings::default();
        settings.tile_cells = tile_cells;
        let navmesh = bake(&level.unwrap(), &Annotations::default(), &settings);
        let detour = load(&navmesh, &PolygonFlagRules::default());
        let pairs = pairs(&row["name"]);
        let mismatches = pairs.iter().filter(|pair| {
            let nearest = |columns: [&str; 3]| {
                detour
                    .nearest_poly(columns.map(|it| pair[it].parse::<f32>().unwrap()), HALF_EXTENTS)
            };
            let ends = nearest(["sx", "sy", "sz"]).zip(nearest(["ex", "ey", "ez"]));
            ends.is_none_or(|(from, to)| {
                detour.find_path(&from, &to, 0).is_some() != (pair["reachable"] == "1")
            })
        });
        let mismatches = mismatches.count();
        let name = format!("{}, tile {tile_cells}", row["name"]);
        println!("{name}: {mismatches} of {} pairs are wrong", pairs.len());
        assert!(mismatches <= 2, "{name}: {mismatches} pairs are wrong");
        assert_same_surface(&name, &navmesh);
    }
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
