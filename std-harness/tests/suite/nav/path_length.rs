//! Paths are nearly the shortest on their polygons, whatever the polygons' sizes.

use fastrand::Rng;
use trailcast::{Vec3, Volume};
use trailcast_std::read;

use super::{ROAD, WATER, area_box, open_floor};
use crate::support::{data::data, flat_level::FlatLevel, *};

#[test]
fn a_path_over_open_ground_is_straight_whatever_the_tiles_and_equal_areas() {
    let mut rng = Rng::with_seed(100);
    let navmesh = open_floor(&[
        area_box([10.0, 14.0], [3.0, 8.0], WATER),
        Volume::cylinder(Vec3::new(20.0, -1.0, 20.0), 5.0, 2.0).with_area(ROAD),
    ]);
    let across = find_path(&navmesh, [1.0, 0.0, 1.0], [29.0, 0.0, 12.0]);
    assert_eq!(across.points.len(), 2);
    assert_near(across.length, 30.083, 1e-3);

    let mut small = person_settings();
    small.tile_cells = 7;
    for navmesh in [navmesh, crate::support::navmesh(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), &small)]
    {
        for _ in 0..3000 {
            let [from, to] =
                [(); 2].map(|()| Vec3 { y: 0.0, ..random::point(&mut rng, 14.0) + 15.0 });
            assert_eq!(find_path(&navmesh, from, to).points, [from, to]);
        }
    }
}

#[test]
fn the_shorter_side_of_an_obstacle_is_taken_whatever_the_sizes_of_the_polygons() {
    let large = [
        [[0, 19], [4, 10]],
        [[0, 19], [0, 4]],
        [[19, 21], [0, 4]],
        [[21, 40], [0, 4]],
        [[21, 40], [4, 10]],
    ];
    let small = (0..400)
        .map(|index| (index % 40, 10 + index / 40))
        .filter(|&(x, z)| !(19..21).contains(&x) || z >= 17);
    let polygons: Vec<_> = small.map(|(x, z)| [[x, x + 1], [z, z + 1]]).chain(large).collect();
    let navmesh = synthetic_tiles::navmesh_of_rectangles(&polygons, 0, 10);
    let middle = find_path(&navmesh, [2.0, 0.0, 10.0], [38.0, 0.0, 10.0]);
    assert_eq!(middle.points[1..3], [[19.0, 0.0, 4.0], [21.0, 0.0, 4.0]].map(Vec3::from));
    assert_near(middle.length, 38.056, 1e-3);
    // The paths round the two sides are equal at z = 10.5. Within 1.5%, either will do.
    for (z, [from, to]) in (20..90)
        .map(|step| 0.2 * f64::from(step))
        .zip([[2.0, 38.0], [38.0, 2.0]].into_iter().cycle())
        .filter(|(z, _)| *z < 17.0)
    {
        let shorter = 2.0 + 2.0 * (z - 4.0).min(17.0 - z).hypot(17.0);
        let tolerance = if (z - 10.5).abs() < 0.45 { 0.015 * shorter } else { 1e-3 };
        assert_near(
            find_path(&navmesh, [from, 0.0, z as f32], [to, 0.0, z as f32]).length,
            shorter,
            tolerance,
        );
    }
}

#[test]
fn paths_in_random_levels_are_nearly_the_shortest_and_bend_only_at_walls() {
    let mut excess = Vec::new();
    for mut flat in seeds(12).map(FlatLevel::new) {
        excess.extend(shortest_paths::excess(&flat.navmesh, 10, 20));
        for _ in 0..30 {
            let ends = [(); 2].map(|()| flat.point().position);
            let points = find_path(&flat.navmesh, ends[0], ends[1]).points;
            assert!(points.windows(2).all(|ends| flat.is_clear(ends[0], ends[1])));
            for bend in points.windows(3) {
                assert!(flat.bends_at_wall(bend), "{bend:?}");
            }
        }
    }
    for seed in seeds(20) {
        let navmesh = navmesh(&random::level(&mut Rng::with_seed(seed)), &person_settings());
        excess.extend(shortest_paths::excess(&navmesh, 10, 10));
    }
    excess.sort_by(f64::total_cmp);
    let [at_95, at_99] = [95, 99].map(|percent| excess[excess.len() * percent / 100]);
    assert!(at_95 <= 0.01 && at_99 <= 0.05, "95% are within {at_95}, and 99% within {at_99}");
}

/// The bounds are just above the figures of docs/performance.md, under "Path length".
/// The README promises 1.2% at the 99th percentile.
#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn paths_are_nearly_the_shortest_on_their_polygons() {
    // Each row has a level, its scale, its tile size, the fewest reachable pairs, and the greatest
    // excess in percent at the 95th percentile, at the 99th and at worst.
    let rows = [
        ("nav_test", 1.0, 32, 1100, [0.01, 1.15, 7.1]),
        ("nav_test", 1.0, 0, 1070, [0.01, 0.76, 4.9]),
        ("undulating", 1.0, 32, 3990, [0.01, 0.41, 2.3]),
        ("undulating", 1.0, 0, 3990, [0.04, 0.38, 11.5]),
        ("pandora", 0.125, 32, 1200, [0.01, 0.02, 6.3]),
        ("pandora", 0.125, 0, 1220, [0.01, 0.73, 6.6]),
    ];
    for (name, scale, tile_cells, min_pairs, limits) in rows {
        let level = read::level(&data(&format!("levels/{name}.obj")), scale).unwrap();
        let excess = shortest_paths::excess(&bake_and_validate(&level, tile_cells), 100, 40);
        let measured = [95, 99, 100].map(|rank| 100.0 * excess[(excess.len() - 1) * rank / 100]);
        let [at_95, at_99, worst] = measured;
        let figures = format!(
            "{name}, tile {tile_cells}: of {} paths, 95% are within {at_95:.3}% of the shortest, \
             99% within {at_99:.3}%, and all within {worst:.3}%",
            excess.len()
        );
        println!("{figures}");
        let is_within_limits = measured.iter().zip(limits).all(|(&found, limit)| found <= limit);
        assert!(
            excess.len() >= min_pairs && is_within_limits,
            "{figures}; expected {min_pairs} paths within {limits:?}%"
        );
    }
}
