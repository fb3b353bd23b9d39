//! Properties of random levels under random settings: boxes, ramps, holes, spirals and storeys.

use fastrand::Rng;
use trailcast::{BakeSettings, Event, PathStatus, Stage, Triangle, Vec3};

use crate::support::*;

/// Names the seed if the test fails.
struct SeedReporter(u64);

impl Drop for SeedReporter {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("with seed {}", self.0);
        }
    }
}

/// Runs `check` on the level and settings of each seed. `check` returns how many tiles with
/// polygons it examined, and the total must not be zero, so that no test passes vacuously.
fn for_each_level(
    seeds: impl IntoIterator<Item = u64>,
    check: impl Fn(&mut Rng, Vec<Triangle>, BakeSettings) -> usize,
) {
    let mut tiles = 0;
    for seed in seeds.into_iter().map(SeedReporter) {
        let mut rng = Rng::with_seed(seed.0);
        let triangles = random::level(&mut rng);
        let settings = random::settings(&mut rng);
        tiles += check(&mut rng, triangles, settings);
    }
    assert!(tiles > 0, "no level gave a tile with polygons");
}

/// Bakes a level, which validates each tile. Returns how many tiles have polygons.
fn check_tiles(_: &mut Rng, triangles: Vec<Triangle>, settings: BakeSettings) -> usize {
    let set = bake(&triangles, &settings);
    assert!(set.tiles().all(|tile| tile.unwrap().walkable_area() > 0.0));
    set.coords().len()
}

/// The centre of each span that was given a region.
fn walkable_cells(triangles: &[Triangle], settings: &BakeSettings) -> Vec<Vec3> {
    let mut cells = Vec::new();
    observe(triangles, &untiled(triangles, *settings), |event| {
        if let Event::Open { position, region: Some(_), .. } = event {
            cells.push(position);
        }
    });
    cells
}

/// The area within the raw contours of all tiles.
fn traced_area(triangles: &[Triangle], settings: &BakeSettings) -> f64 {
    let mut area = 0.0;
    let mut is_traced = false;
    let mut observer = |event: Event<'_>| match event {
        Event::Started(_) => is_traced = false,
        Event::Edge { from, to, .. } if !is_traced => {
            area += 0.5 * f64::from(from.z + to.z) * f64::from(to.x - from.x);
        }
        Event::Finished(Stage::Trace) => is_traced = true,
        _ => {}
    };
    let mut baker = baker(settings);
    for coord in baker.grid().tiles_in(&bounds(triangles)).iter() {
        baker.start(coord);
        assert!(baker.step(triangles, u32::MAX, &mut observer).unwrap().tile.is_some());
    }
    area
}

#[test]
fn every_tile_is_valid() {
    for_each_level(seeds(600), check_tiles);
}

#[test]
#[ignore = "it takes some ten minutes of CPU time"]
fn a_hundred_thousand_levels_bake_to_valid_tiles() {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for first in 0..threads as u64 {
            scope.spawn(move || for_each_level((first..100_000).step_by(threads), check_tiles));
        }
    });
}

#[test]
fn steps_as_high_as_the_agent_do_not_drag_a_storey_into_the_one_below() {
    for_each_level(0..100, |rng, triangles, mut settings| {
        settings.agent_radius = 0.2;
        settings.agent_climb = settings.agent_height;
        check_tiles(rng, triangles, settings)
    });
}

#[test]
fn with_no_tolerance_the_polygons_are_exactly_the_traced_ground() {
    for_each_level(seeds(60), |_, triangles, mut settings| {
        settings.max_edge_error_cells = 0.0;
        settings.min_region_cells = 0;
        let navmesh = navmesh(&triangles, &settings);
        assert_near(walkable_area(&navmesh), traced_area(&triangles, &settings), 0.01);
        navmesh.tiles().count()
    });
}

#[test]
fn with_no_tolerance_tiles_have_one_tiles_ground_except_within_two_cells_of_their_borders() {
    for_each_level(seeds(60), |_, triangles, mut settings| {
        settings.max_edge_error_cells = 0.0;
        settings.min_region_cells = 0;
        let tiled = navmesh(&triangles, &settings);
        let whole = navmesh(&triangles, &untiled(&triangles, settings));
        let [side, _] = settings.tile_size();
        let is_inner = |at: f32| (0.401..side - 0.401).contains(&at.rem_euclid(side));
        for (one, other) in [(&tiled, &whole), (&whole, &tiled)] {
            let corners = one.polygons().flat_map(|(_, polygon)| polygon.corners());
            for corner in corners.filter(|corner| is_inner(corner.x) && is_inner(corner.z)) {
                assert!(other.nearest(corner, [1e-3, 1.0, 1e-3]).unwrap().is_some(), "{corner:?}");
            }
        }
        tiled.tiles().count()
    });
}

#[test]
fn tiles_connect_the_same_points_as_one_tile_and_paths_stay_on_the_mesh() {
    for_each_level(seeds(60), |rng, triangles, mut settings| {
        settings.max_edge_error_cells = 0.0;
        settings.min_region_cells = 0;
        settings.agent_climb = 0.4;
        settings.detail_spacing_cells = 1;
        settings.detail_error_cells = 1.0;
        let tiled = navmesh(&triangles, &settings);
        let whole = navmesh(&triangles, &untiled(&triangles, settings));
        let cells = walkable_cells(&triangles, &settings);
        for _ in 0..cells.len().min(30) {
            let [from, to] = [(); 2].map(|()| cells[rng.usize(..cells.len())]);
            let expected = find_path(&whole, from, to);
            let route = find_path(&tiled, from, to);
            assert_eq!(route.status, expected.status, "{from:?} to {to:?}");
            assert!(matches!(route.status, PathStatus::Complete | PathStatus::Unreachable));
            for segment in route.points.windows(2) {
                let is_over_mesh = |step: u8| {
                    tiled
                        .nearest(
                            segment[0].lerp(segment[1], f32::from(step) / 16.0),
                            [0.002, 20.0, 0.002],
                        )
                        .unwrap()
                        .is_some()
                };
                assert!((0..=16).all(is_over_mesh), "{segment:?} leaves the mesh");
            }
        }
        tiled.tiles().count()
    });
}

#[test]
fn sorting_triangles_by_the_tiles_that_they_affect_loses_none() {
    for_each_level(seeds(12), |_, triangles, settings| {
        let mut tiles = 0;
        let mut baker = baker(&settings);
        for coord in baker.grid().tiles_in(&bounds(&triangles)).iter() {
            let affects =
                |triangle: &Triangle| baker.tiles_affected(&triangle.bounds()).contains(coord);
            let own: Vec<Triangle> = triangles.iter().copied().filter(affects).collect();
            let [whole, sorted] = [&triangles, &own]
                .map(|source| baker.bake(coord, &source[..]).unwrap().as_bytes().to_vec());
            assert!(whole == sorted, "tile {coord}");
            tiles += usize::from(has_polygons(&whole));
        }
        tiles
    });
}
