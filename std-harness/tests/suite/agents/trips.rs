//! A mover walks random complete paths of whole levels.

use fastrand::Rng;
use trailcast::{BakeSettings, MoverSettings, PathQuery, PathStatus, Scene, Vec3};
use trailcast_harness::level::sample;
use trailcast_std::{LoadedNavMesh, bake, navmesh::load_all};

use super::{LARGE, SMALL};
use crate::support::{
    data::{LEVELS, read_level},
    mover_driver::{follow_path, steer_along},
    *,
};

const AGENTS: [BakeSettings; 3] = [BakeSettings::for_agent(0.4, 1.8, 0.55), LARGE, SMALL];

/// Up to `count` complete paths between random points, none of them a straight line.
fn random_paths(navmesh: &LoadedNavMesh, count: usize, rng: &mut Rng) -> Vec<Vec<Vec3>> {
    let navigator = navmesh.navigator();
    let ends: Vec<_> = (0..3 * count).filter_map(|_| navigator.random_point(rng.u64(..))).collect();
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut points = vec![Vec3::ZERO; navmesh.most_points()];
    (0..20 * ends.len())
        .filter_map(|_| {
            let [from, to] = [(); 2].map(|()| ends[rng.usize(..ends.len())].position);
            let path = navmesh.find_path(&PathQuery::new(from, to), &mut scratch, &mut points);
            let path = path.unwrap();
            (path.status == PathStatus::Complete && path.points.len() > 2)
                .then(|| path.points.to_vec())
        })
        .take(count)
        .collect()
}

/// How a mover is driven along a path.
#[derive(Clone, Copy, Debug)]
enum Driver {
    Waypoints,
    PathFollower,
}

#[derive(Debug)]
struct Trips {
    driver: Driver,
    count: usize,
    stuck: Vec<String>,
}

impl Trips {
    fn new(driver: Driver) -> Self {
        Self { driver, count: 0, stuck: Vec::new() }
    }

    fn walk(
        &mut self,
        name: &str,
        scene: &Scene<Vec<u8>>,
        navmesh: &LoadedNavMesh,
        paths: &[Vec<Vec3>],
    ) {
        let grid = navmesh.grid();
        let radius = grid.agent_radius();
        let mover = MoverSettings::for_agent(radius, grid.agent_height(), grid.agent_climb());
        let faults = paths.iter().filter_map(|points| match self.driver {
            Driver::Waypoints => follow_path(scene, &mover, points).err(),
            Driver::PathFollower => steer_along(scene, navmesh, &mover, points).err(),
        });
        self.stuck.extend(faults.map(|why| format!("{name}, radius {radius}: {why}")));
        self.count += paths.len();
    }

    #[track_caller]
    fn assert_at_most_one_in_a_thousand_sticks(&self, least_count: usize) {
        let Self { driver, count, stuck } = self;
        println!("{} of {count} trips by {driver:?} stuck: {stuck:#?}", stuck.len());
        assert!(*count >= least_count, "only {count} trips");
        assert!(1000 * stuck.len() <= *count, "{} of {count} trips stuck", stuck.len());
    }
}

fn trips_on_random_levels(driver: Driver, levels: u64) -> Trips {
    let mut trips = Trips::new(driver);
    for seed in seeds(levels) {
        let mut rng = Rng::with_seed(seed);
        let triangles = random::level(&mut rng);
        let navmesh = navmesh(&triangles, &AGENTS[seed as usize % 3]);
        let paths = random_paths(&navmesh, 12, &mut rng);
        trips.walk(&format!("seed {seed}"), &scene(&[(0, triangles)]), &navmesh, &paths);
    }
    trips
}

fn trips_on_real_levels(driver: Driver, paths_per_bake: usize) -> Trips {
    let mut trips = Trips::new(driver);
    let mut rng = Rng::with_seed(1);
    for (file, scale) in LEVELS {
        let level = read_level(file, scale);
        let scene = level.scene().unwrap();
        for settings in &AGENTS {
            let baked = bake::bake(&level, settings, &Default::default()).unwrap();
            let navmesh = load_all(baked.set).unwrap();
            let paths = random_paths(&navmesh, paths_per_bake, &mut rng);
            assert!(!paths.is_empty(), "{file} has no paths for {settings:?}");
            trips.walk(file, &scene, &navmesh, &paths);
        }
    }
    trips
}

#[test]
fn a_mover_walks_the_complete_paths_of_random_levels() {
    trips_on_random_levels(Driver::Waypoints, 200).assert_at_most_one_in_a_thousand_sticks(2000);
}

#[test]
fn a_path_follower_brings_a_mover_to_its_target_on_random_levels_and_the_sample() {
    let mut trips = trips_on_random_levels(Driver::PathFollower, 90);
    let level = sample::level();
    let scene = level.scene().unwrap();
    for settings in &AGENTS {
        let baked = bake::bake(&level, settings, &Default::default()).unwrap();
        let navmesh = load_all(baked.set).unwrap();
        let paths = random_paths(&navmesh, 20, &mut Rng::with_seed(1));
        trips.walk("the sample", &scene, &navmesh, &paths);
    }
    trips.assert_at_most_one_in_a_thousand_sticks(1000);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn a_mover_walks_the_complete_paths_of_the_real_levels() {
    trips_on_real_levels(Driver::Waypoints, 100).assert_at_most_one_in_a_thousand_sticks(2000);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn a_path_follower_brings_a_mover_to_its_target_on_the_real_levels() {
    trips_on_real_levels(Driver::PathFollower, 35).assert_at_most_one_in_a_thousand_sticks(1000);
}
