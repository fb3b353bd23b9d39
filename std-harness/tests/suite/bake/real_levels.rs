//! Baking real levels, which `TRAILCAST_DATA` locates: agreement with Recast and with raycasts.

use std::collections::HashMap;

use trailcast::{PathStatus, Ray, Vec3};
use trailcast_harness::read;

use crate::support::{
    data::{data, pairs, table},
    *,
};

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
            let route = find_path(&navmesh, from, to);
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
            compared += 1;
            worst = worst.max((found.position.y - ground.position.y).abs());
        }
        println!("{compared} samples, the worst off by {worst}");
        assert!(
            compared > 2500 && worst <= TOLERANCE,
            "{compared} samples, the worst off by {worst}"
        );
    }
}
