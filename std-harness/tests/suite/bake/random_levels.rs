//! Random levels under random settings: boxes, ramps, holes, spirals and overlapping storeys.

use fastrand::Rng;
use trailcast::{BakeSettings, Event, PathStatus, Triangle, Vec3};

use trailcast_harness::bake::Options;

use crate::support::{random, *};

/// Names the seed if the test fails.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("with seed {}", self.0);
        }
    }
}

/// Runs `check` on `count` levels, or on as many as `TRAILCAST_SEEDS` says.
fn for_each_level(count: u64, check: impl Fn(&mut Rng, Vec<Triangle>, BakeSettings)) {
    for_each_seed(seeds(count), check);
}

fn for_each_seed(
    seeds: impl IntoIterator<Item = u64>,
    check: impl Fn(&mut Rng, Vec<Triangle>, BakeSettings),
) {
    for seed in seeds.into_iter().map(Seed) {
        let mut random = Rng::with_seed(seed.0);
        let triangles = random::level(&mut random);
        let settings = random::settings(&mut random);
        check(&mut random, triangles, settings);
    }
}

/// Baking validates each tile.
fn check_tiles(_: &mut Rng, triangles: Vec<Triangle>, settings: BakeSettings) {
    for tile in bake(&triangles, &settings).tiles() {
        assert!(tile.unwrap().walkable_area() > 0.0);
    }
}

#[test]
fn every_tile_is_valid() {
    for_each_level(600, check_tiles);
}

#[test]
#[ignore = "it takes some ten minutes of CPU time"]
fn a_hundred_thousand_levels_bake_to_valid_tiles() {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for first in 0..threads as u64 {
            scope.spawn(move || for_each_seed((first..100_000).step_by(threads), check_tiles));
        }
    });
}

#[test]
fn a_hole_that_is_a_slit_is_bridged_from_its_tip() {
    for_each_seed([3296], check_tiles);
}

#[test]
fn a_slit_between_two_turns_of_a_spiral_is_never_simplified_away() {
    for_each_seed([76_938, 89_699], check_tiles);
}

#[test]
fn detail_stays_on_its_storey_where_a_spiral_overhangs_itself() {
    for_each_seed([647, 696, 4290, 5186, 7740, 9991], check_tiles);
}

#[test]
fn steps_as_high_as_the_agent_do_not_drag_a_storey_into_the_one_below() {
    for_each_seed(0..100, |random, triangles, mut settings| {
        (settings.agent_radius, settings.agent_climb) = (0.2, settings.agent_height);
        check_tiles(random, triangles, settings);
    });
}

/// The middle of each cell that was given a region.
fn walkable_cells(triangles: &[Triangle], settings: &BakeSettings) -> Vec<Vec3> {
    let mut cells = Vec::new();
    observe(triangles, &untiled(triangles, *settings), |event| {
        if let Event::Open { position, region: Some(_), .. } = event {
            cells.push(position);
        }
    });
    cells
}

#[test]
fn with_no_tolerance_the_polygons_are_exactly_the_walkable_cells() {
    for_each_level(60, |_, triangles, mut settings| {
        (settings.max_edge_error_cells, settings.min_region_cells) = (0.0, 0);
        let navmesh = navmesh(&triangles, &settings);
        let cells = walkable_cells(&triangles, &settings);
        assert_near(walkable_area(&navmesh), 0.04 * cells.len() as f64, 0.01);
    });
}

#[test]
fn tiles_connect_the_same_places_as_one_tile_and_paths_stay_on_the_mesh() {
    for_each_level(60, |random, triangles, mut settings| {
        (settings.max_edge_error_cells, settings.min_region_cells, settings.agent_climb) =
            (0.0, 0, 0.4);
        (settings.detail_spacing_cells, settings.detail_error_cells) = (1, 1.0);
        let tiled = navmesh(&triangles, &settings);
        let whole = navmesh(&triangles, &untiled(&triangles, settings));
        let cells = walkable_cells(&triangles, &settings);
        for _ in 0..cells.len().min(30) {
            let [from, to] = [(); 2].map(|()| cells[random.usize(..cells.len())]);
            let (route, expected) = (route(&tiled, from, to), route(&whole, from, to));
            assert_eq!(route.status, expected.status, "{from:?} to {to:?}");
            assert!(matches!(route.status, PathStatus::Complete | PathStatus::Unreachable));
            for leg in route.points.windows(2) {
                let is_over_mesh = |step: u8| {
                    tiled
                        .nearest(leg[0].lerp(leg[1], f32::from(step) / 16.0), [0.002, 20.0, 0.002])
                        .unwrap()
                        .is_some()
                };
                assert!((0..=16).all(is_over_mesh), "{leg:?} leaves the mesh");
            }
        }
    });
}

#[test]
fn sorting_triangles_by_the_tiles_that_they_affect_loses_none() {
    for seed in seeds(12) {
        let random = &mut Rng::with_seed(seed);
        let triangles = random::level(random);
        let settings = random::settings(random);
        let mut baker = baker(&settings);
        for coord in baker.grid().tiles_in(&bounds(&triangles)).iter() {
            let affects =
                |triangle: &Triangle| baker.tiles_affected(&triangle.bounds()).contains(coord);
            let own: Vec<Triangle> = triangles.iter().copied().filter(affects).collect();
            let [whole, sorted] = [&triangles, &own]
                .map(|source| baker.bake(coord, &source[..]).unwrap().as_bytes().to_vec());
            assert!(whole == sorted, "tile {coord} with seed {seed}");
        }
    }
}

#[test]
fn a_border_far_wider_than_a_tile_bakes_just_the_tiles_under_the_level() {
    let mut settings = person();
    (settings.tile_cells, settings.border_cells) = (4, Some(40));
    let triangles =
        [floor([0.1, 3.1], 0.0, [0.1, 3.1]), floor([90.0, 93.0], 0.0, [0.1, 3.1])].concat();
    let options = Options { threads: 2, ..Options::default() };
    let baked = trailcast_harness::bake::bake(&level(&triangles), &settings, &options).unwrap();
    assert_eq!(baked.set.as_bytes(), bake(&triangles, &settings).as_bytes());
    assert!(baked.set.coords().len() > 20 && options.progress.length() == Some(4 * (4 + 5)));
}

#[test]
fn a_setting_beyond_any_tile_acts_as_one_that_is_merely_large() {
    let triangles = random::level(&mut Rng::with_seed(1));
    let polygons = |length: f32, cells: u32| {
        let mut settings = person();
        (settings.max_edge_length, settings.max_edge_error_cells) = (Some(length), length);
        (settings.detail_error_cells, settings.detail_spacing_cells) = (length, cells);
        settings.merge_region_cells = cells;
        let navmesh = navmesh(&triangles, &settings);
        let polygons = navmesh.tiles().flat_map(|tile| tile.polygons());
        polygons.map(|polygon| polygon.corners().collect()).collect::<Vec<Vec<Vec3>>>()
    };
    assert_eq!(polygons(1e9, u32::MAX), polygons(1000.0, 100_000));
}
