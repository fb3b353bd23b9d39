//! Baking real levels, which `TRAILCAST_DATA` locates: beside Recast, against raycasts, and the size
//! of the result.

use std::{collections::HashMap, f32::consts::TAU};

use trailcast::{BakeSettings, Mesh, MoverSettings, PathQuery, PathStatus, Ray, TileSet, Vec3};
use trailcast_std::{Level, LoadedNavMesh, navmesh::load_all};

use crate::support::{
    data::{LEVELS, pairs, read_level, table},
    mover_driver::follow_path,
    *,
};

fn number(row: &HashMap<String, String>, column: &str) -> f32 {
    row[column].parse().unwrap()
}

fn bake_level(level: &Level, settings: &BakeSettings) -> TileSet<Vec<u8>> {
    let set = trailcast_std::bake::bake(level, settings, &Default::default()).unwrap().set;
    set.tiles().for_each(|tile| tile.unwrap().validate().unwrap());
    set
}

/// Our paths beside Detour's, between a level's pairs of points.
#[derive(Debug, Default)]
struct PathComparison {
    pairs: usize,
    /// Our length over Detour's where both have a path, in ascending order.
    ratios: Vec<f32>,
    only_ours: usize,
    /// Why the mover failed on paths that only we have.
    unwalkable: Vec<String>,
    only_detours: Vec<String>,
}

impl PathComparison {
    fn new(name: &str, level: &Level, navmesh: &LoadedNavMesh) -> Self {
        let scene = level.scene().unwrap();
        let mover = MoverSettings::from(&BakeSettings::default());
        let mut scratch = vec![0; navmesh.search_scratch_bytes()];
        let mut points = vec![Vec3::ZERO; navmesh.most_points()];
        let mut comparison = Self::default();
        for pair in pairs(name) {
            let [from, to] = [["sx", "sy", "sz"], ["ex", "ey", "ez"]]
                .map(|columns| columns.map(|column| number(&pair, column)));
            let path = navmesh.find_path(&PathQuery::new(from, to), &mut scratch, &mut points);
            let path = path.unwrap();
            comparison.pairs += 1;
            match (path.status, pair["reachable"] == "1") {
                (PathStatus::Complete, true) => {
                    comparison.ratios.push(path.length() / number(&pair, "length"));
                }
                (PathStatus::Complete, false) => {
                    comparison.only_ours += 1;
                    comparison.unwalkable.extend(follow_path(&scene, &mover, path.points).err());
                }
                (status, true) => {
                    comparison.only_detours.push(format!("{name}: {from:?} to {to:?}: {status:?}"));
                }
                (_, false) => {}
            }
        }
        comparison.ratios.sort_by(f32::total_cmp);
        comparison
    }

    fn percentile(&self, percent: usize) -> Option<f32> {
        self.ratios.get(self.ratios.len() * percent / 100).copied()
    }
}

/// Compares every level that has a reference with it.
fn assert_comparable_with_recast(tile_cells: u32) {
    let mut settings = BakeSettings::default();
    settings.tile_cells = tile_cells;
    let levels = table("levels");
    assert_eq!(levels.len(), 7);
    let mut faults = Vec::new();
    let mut pairs = 0;
    let mut only_detours = Vec::new();
    for recast in &levels {
        let name = &recast["name"];
        let level = read_level(&recast["file"], number(recast, "scale").into());
        let navmesh = load_all(bake_level(&level, &settings)).unwrap();
        let paths = PathComparison::new(name, &level, &navmesh);
        let area = walkable_area(&navmesh) / number(recast, "walkable_area");
        let polygons = navmesh.polygons().count() as f32;
        let lengths = paths.percentile(50).zip(paths.percentile(95));
        println!(
            "{name}, tile {tile_cells}: area {area:.3}, polygons {:.2}, lengths {lengths:.3?}; \
             {} pairs only ours, {} only Detour's",
            polygons / number(recast, "polygons"),
            paths.only_ours,
            paths.only_detours.len(),
        );

        // Walls are found within their cells, which wins back ground that Recast gives up.
        let tolerance = number(recast, "area_tolerance");
        if !(1.0 - tolerance..=1.05 + tolerance).contains(&area) {
            faults.push(format!("{name}: {area} times the area"));
        }
        if polygons > 1.7 * number(recast, "polygons") + 10.0 {
            faults.push(format!("{name}: {polygons} polygons"));
        }
        let is_near = |(median, high)| (0.95..=1.02).contains(&median) && high <= 1.03;
        if !lengths.map_or(name == "tower", is_near) {
            faults.push(format!("{name}: {lengths:?} times the lengths"));
        }
        faults.extend(paths.unwalkable.iter().map(|why| format!("{name}: {why}")));
        pairs += paths.pairs;
        only_detours.extend(paths.only_detours);
    }
    // The reference doesn't have Detour's paths, so even those that a mover can't walk count.
    println!("only Detour joins {} of {pairs} pairs: {only_detours:#?}", only_detours.len());
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(200 * only_detours.len() < pairs);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn tiled_levels_have_about_recasts_area_and_paths() {
    assert_comparable_with_recast(32);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn untiled_levels_have_about_recasts_area_and_paths() {
    assert_comparable_with_recast(0);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn agreeing_with_the_body_costs_few_polygons_and_bytes() {
    // What Trailcast 0.1.0 baked for the first eight levels, eroding whole cells as Recast does.
    const WHOLE_CELL_POLYGONS: f32 = 7778.0;
    const WHOLE_CELL_BYTES: f32 = 1_286_028.0;
    let settings = BakeSettings::for_agent(0.4, 1.8, 0.55);
    let mut polygons = 0;
    let mut bytes = 0;
    for &(file, scale) in &LEVELS[..8] {
        let set = bake_level(&read_level(file, scale), &settings);
        polygons += set.polygon_count();
        bytes += set.as_bytes().len();
    }
    let ratios = [polygons as f32 / WHOLE_CELL_POLYGONS, bytes as f32 / WHOLE_CELL_BYTES];
    println!("{polygons} polygons in {bytes} bytes, which is {ratios:.3?} times as many");
    assert!((1.0..=1.35).contains(&ratios[0]) && (1.0..=1.2).contains(&ratios[1]), "{ratios:?}");
}

/// The height of the floor under a point of the navmesh, by a ray from the agent's chest.
fn floor_under(mesh: &Mesh<Vec<u8>>, point: Vec3) -> Option<f32> {
    let ray = Ray::new(point + Vec3::new(0.0, 1.2, 0.0), DOWN, 10.0).unwrap();
    mesh.raycast(&ray).map(|hit| hit.position.y)
}

/// Whether the floor is anywhere steeper than 45° within a cell of a point, by rays along spokes.
fn is_beside_riser(mesh: &Mesh<Vec<u8>>, point: Vec3, cell: f32) -> bool {
    let stride = cell / 8.0;
    (0..16_u8).any(|spoke| {
        let (x, z) = (TAU * f32::from(spoke) / 16.0).sin_cos();
        let at = |index: u8| point + Vec3::new(x, 0.0, z) * (stride * f32::from(index));
        (0..8).any(|index| {
            let floors = floor_under(mesh, at(index)).zip(floor_under(mesh, at(index + 1)));
            floors.is_none_or(|(near, far)| (far - near).abs() > 1.01 * stride)
        })
    })
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_surface_is_within_two_cell_heights_of_downward_rays_except_beside_a_riser() {
    const SAMPLES: u64 = 3000;
    let mut misses = 0;
    for (file, scale) in LEVELS {
        let level = read_level(file, scale);
        let mesh = level.mesh().unwrap();
        let navmesh = load_all(bake_level(&level, &BakeSettings::default())).unwrap();
        let grid = navmesh.grid();
        let errors: Vec<(f32, Vec3)> = (0..SAMPLES)
            .map(|seed| navmesh.navigator().random_point(seed).unwrap().position)
            .filter(|&point| !is_beside_riser(&mesh, point, grid.cell_size()))
            .map(|point| (point.y - floor_under(&mesh, point).unwrap(), point))
            .map(|(error, point)| (error.abs() / grid.cell_height(), point))
            .collect();
        let (worst, point) = errors.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("{file}: {} points, the worst off by {worst:.2} at {point:?}", errors.len());
        assert!(errors.len() as u64 > SAMPLES / 2);
        misses += errors.iter().filter(|(error, _)| *error > 2.0).count();
    }
    assert_eq!(misses, 0);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn heights_at_the_sample_points_of_a_terrain_match_downward_rays() {
    const SPACING: f32 = 6.0 * 0.3;
    const TOLERANCE: f32 = 2.0 * 0.2;
    let level = read_level("undulating.obj", 1.0);
    let mesh = level.mesh().unwrap();
    let bounds = level.bounds();
    let lines = |low: f32, high: f32| {
        ((low / SPACING) as i32..=(high / SPACING) as i32).map(|line| line as f32 * SPACING)
    };
    for tile_cells in [32, 0] {
        let navmesh = bake_and_validate(&level, tile_cells);
        let mut compared = 0;
        let mut worst = 0.0_f32;
        for (x, z) in lines(bounds.min.x, bounds.max.x)
            .flat_map(|x| lines(bounds.min.z, bounds.max.z).map(move |z| (x, z)))
        {
            let above = Vec3::new(x, bounds.max.y + 1.0, z);
            let Some(found) = navmesh.nearest(above, [0.0, 1e3, 0.0]).unwrap() else { continue };
            let ground = floor_under(&mesh, found.position).unwrap();
            compared += 1;
            worst = worst.max((found.position.y - ground).abs());
        }
        println!("{compared} samples, the worst off by {worst}");
        assert!(
            compared > 2500 && worst <= TOLERANCE,
            "{compared} samples, the worst off by {worst}"
        );
    }
}
