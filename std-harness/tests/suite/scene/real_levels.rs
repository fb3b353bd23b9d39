//! Other people's levels: agreement with Recast and Detour, and the mover in a dungeon.

use std::collections::HashMap;

use trailcast::{BakeSettings, MeshData, Mover, MoverSettings, PathStatus, Ray, Triangle, Vec3};
use trailcast_harness::{
    bake::{Options, bake},
    level::{Level, build_mesh},
    navmesh::{LoadedNavMesh, load_all},
    read::{self},
};

use crate::support::{
    DOWN,
    data::{data, pairs, table},
    route, shortest, walkable_area, walking,
};

fn bake_and_validate(level: &Level, tile_cells: u32) -> LoadedNavMesh {
    let mut settings = BakeSettings::default();
    settings.tile_cells = tile_cells;
    let baked = bake(level, &settings, &Options::default()).unwrap();
    assert!(
        tile_cells == 0 || baked.scratch_peak_bytes <= 64 * 1024,
        "{} bytes of scratch",
        baked.scratch_peak_bytes
    );
    baked.set.tiles().for_each(|tile| tile.unwrap().validate().unwrap());
    load_all(baked.set).unwrap()
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn every_level_agrees_with_recast_tiled_and_untiled() {
    let levels = table("levels");
    assert_eq!(levels.len(), 7);
    for (recast, tile_cells) in levels.iter().flat_map(|row| [(row, 32), (row, 0)]) {
        let number =
            |row: &HashMap<String, String>, column: &str| row[column].parse::<f32>().unwrap();
        let level = read::level(
            &data(&format!("levels/{}", recast["file"])),
            number(recast, "scale").into(),
        )
        .unwrap();
        let navmesh = bake_and_validate(&level, tile_cells);

        let mut wrong = 0;
        let mut ratios = Vec::new();
        for pair in pairs(&recast["name"]) {
            let [from, to] = [["sx", "sy", "sz"], ["ex", "ey", "ez"]]
                .map(|columns| columns.map(|column| number(&pair, column)));
            let route = route(&navmesh, from, to);
            match (route.status, pair["reachable"] == "1") {
                (PathStatus::Complete, true) => ratios.push(route.length / number(&pair, "length")),
                (PathStatus::Unreachable, false) => {}
                _ => wrong += 1,
            }
        }
        ratios.sort_by(f32::total_cmp);
        let percentile = |percent: usize| ratios.get(ratios.len() * percent / 100).copied();
        let median = percentile(50);
        let percentile_95 = percentile(95);
        let area = walkable_area(&navmesh) / number(recast, "walkable_area");
        let polygons = navmesh.tiles().map(|tile| tile.polygons().len()).sum::<usize>() as f32;

        let figures = format!(
            "{}, tile {tile_cells}: area {area:.3}, {wrong} wrong, length {median:.3?} and {percentile_95:.3?}, {polygons} polygons",
            recast["name"]
        );
        println!("{figures}");
        assert!((area - 1.0).abs() <= number(recast, "area_tolerance") && wrong <= 2, "{figures}");
        let is_near = median
            .zip(percentile_95)
            .map(|(median, high)| (0.95..=1.02).contains(&median) && high <= 1.03);
        assert!(is_near.unwrap_or(recast["name"] == "tower"), "{figures}");
        assert!(polygons <= 1.25 * number(recast, "polygons") + 10.0, "{figures}");
    }
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn paths_are_nearly_the_shortest_on_their_polygons() {
    for (name, scale) in [("nav_test", 1.0), ("undulating", 1.0), ("pandora", 0.125)] {
        let level = read::level(&data(&format!("levels/{name}.obj")), scale).unwrap();
        for tile_cells in [32, 0] {
            let excess = shortest::excess(&bake_and_validate(&level, tile_cells), 100, 40);
            let percentile = |percent: usize| 100.0 * excess[(excess.len() - 1) * percent / 100];
            let figures = format!(
                "{name}, tile {tile_cells}: of {} paths, 95% are within {:.3}% of the shortest, 99% within {:.3}%, and all within {:.3}%",
                excess.len(),
                percentile(95),
                percentile(99),
                percentile(100)
            );
            println!("{figures}");
            assert!(
                excess.len() > 500 && percentile(95) <= 1.0 && percentile(99) <= 5.0,
                "{figures}"
            );
        }
    }
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn heights_at_the_sample_points_of_a_terrain_match_downward_rays() {
    const SPACING: f32 = 6.0 * 0.3;
    const TOLERANCE: f32 = (1.0 + 2.0) * 0.2;
    let level = read::level(&data("levels/undulating.obj"), 1.0).unwrap();
    let mesh = level.mesh().unwrap();
    let bounds = level.bounds();
    let lines = |low: f32, high: f32| {
        ((low / SPACING) as i32..=(high / SPACING) as i32).map(|line| line as f32 * SPACING)
    };
    for navmesh in [32, 0].map(|tile_cells| bake_and_validate(&level, tile_cells)) {
        let mut compared = 0;
        let mut worst = 0.0_f32;
        for (x, z) in lines(bounds.min.x, bounds.max.x)
            .flat_map(|x| lines(bounds.min.z, bounds.max.z).map(move |z| (x, z)))
        {
            let above = Vec3::new(x, bounds.max.y + 1.0, z);
            let Some(found) = navmesh.nearest(above, [0.0, 1e3, 0.0]).unwrap() else { continue };
            let ground = mesh.raycast(&Ray::new(above, DOWN, 1e3).unwrap()).unwrap();
            (compared, worst) =
                (compared + 1, worst.max((found.position.y - ground.position.y).abs()));
        }
        println!("{compared} samples, the worst off by {worst}");
        assert!(
            compared > 2500 && worst <= TOLERANCE,
            "{compared} samples, the worst off by {worst}"
        );
    }
}

/// The dungeon, and the paths that its navmesh gives between random points of its polygons.
fn dungeon_routes(count: usize) -> (Level, Vec<Vec<Vec3>>) {
    let level = read::level(&data("levels/dungeon.obj"), 1.0).unwrap();
    let navmesh = bake_and_validate(&level, 32);
    let mut random = fastrand::Rng::with_seed(70);
    let surface =
        navmesh.tiles().flat_map(|tile| tile.polygons()).flat_map(|polygon| polygon.surface());
    let places: Vec<Vec3> = surface.map(|[a, b, c]| (a + b + c) / 3.0).collect();
    let routes = std::iter::repeat_with(|| {
        route(&navmesh, places[random.usize(..places.len())], places[random.usize(..places.len())])
    });
    let routes = routes
        .filter(|route| route.status == PathStatus::Complete && route.length > 10.0)
        .map(|route| route.points)
        .take(count)
        .collect();
    (level, routes)
}

/// The default agent, for which the navmesh is baked.
fn dungeon_mover() -> MoverSettings {
    MoverSettings::for_agent(0.6, 2.0, 0.9)
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_mover_takes_100_000_steps_in_the_dungeon_without_passing_through_a_triangle() {
    let (level, routes) = dungeon_routes(200);
    let triangles: Vec<Triangle> = level.triangles().map(Triangle::new).collect();
    let starts: Vec<Vec3> =
        routes.iter().map(|points| points[0] + Vec3::new(0.0, 0.3, 0.0)).collect();
    let mover = Mover::new(&dungeon_mover(), Vec3::ZERO).unwrap();
    let travelled =
        walking::wander(&triangles, &mover, &starts, 100_000, &mut fastrand::Rng::with_seed(71));
    println!("the mover wandered {travelled:.0} m");
    assert!(travelled > 10_000.0);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_mover_arrives_along_200_of_the_dungeons_paths() {
    let (level, routes) = dungeon_routes(200);
    let scene = level.scene().unwrap();
    let faults: Vec<String> = routes
        .iter()
        .filter_map(|points| walking::follow(&scene, &dungeon_mover(), points).err())
        .collect();
    let climbing = routes
        .iter()
        .filter(|points| points.iter().any(|point| point.y > points[0].y + 3.0))
        .count();
    println!("{climbing} of the mover's paths climb more than 3 m");
    assert!(faults.is_empty() && climbing > 40, "{} faults: {faults:#?}", faults.len());
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn every_level_is_a_small_mesh_and_a_smaller_compact_one() {
    for row in table("levels") {
        let level = read::level(&data(&format!("levels/{}", row["file"])), 1.0).unwrap();
        let indices: Vec<[u32; 3]> = level.indices().collect();
        let data = MeshData::new(&level.vertices, &indices);
        let [plain, compact] = [data, data.compact(true)].map(|data| build_mesh(&data).unwrap());
        assert!(
            plain.as_bytes().len() <= 56 * indices.len()
                && compact.as_bytes().len() <= 32 * indices.len(),
            "{}",
            row["name"]
        );
        assert!(compact.triangles().eq(plain.triangles()) && compact.validate().is_ok());
    }
}
