//! Strict clearance keeps the navmesh a whole agent radius from every obstacle.

use fastrand::Rng;
use trailcast::{Obstacle, Vec3, WithVolumes};
use trailcast_harness::navmesh::{LoadedNavMesh, load_all};

use crate::support::*;

/// The least 2D distance between the navmesh's ground-floor polygons and some convex outlines.
fn clearance(navmesh: &LoadedNavMesh, outlines: &[Vec<[f64; 2]>]) -> f64 {
    let polygons = navmesh
        .tiles()
        .flat_map(|tile| tile.polygons())
        .filter(|polygon| polygon.corners().all(|corner| corner.y < 1.0));
    let distance = |first: &[[f64; 2]], second: &[[f64; 2]]| {
        first
            .iter()
            .map(|&corner| flat_level::distance_to_polygon(second, corner))
            .fold(f64::MAX, f64::min)
    };
    let gaps = polygons.flat_map(|polygon| {
        let corners: Vec<_> = polygon.corners().map(flat_level::to_2d).collect();
        outlines
            .iter()
            .map(move |outline| distance(&corners, outline).min(distance(outline, &corners)))
    });
    gaps.fold(f64::MAX, f64::min)
}

#[test]
fn strict_clearance_keeps_the_whole_radius_from_a_pillar() {
    let triangles =
        [floor([0.0, 6.0], 0.0, [0.0, 6.0]), closed_box([2.9, 3.1], [0.0, 3.0], [2.9, 3.1])]
            .concat();
    let pillar = [vec![[2.9, 2.9], [2.9, 3.1], [3.1, 3.1], [3.1, 2.9]]];
    let mut settings = person_settings();
    settings.cell_size = Some(0.02);
    settings.agent_radius = 1.0;
    assert!(clearance(&navmesh(&triangles, &settings), &pillar) < 0.95);
    settings.strict_clearance = true;
    for settings in [settings, untiled(&triangles, settings)] {
        let navmesh = navmesh(&triangles, &settings);
        let gap = clearance(&navmesh, &pillar);
        assert!(
            (0.9999..1.02).contains(&gap) && walkable_area(&navmesh) >= 11.0,
            "{gap}, {}",
            walkable_area(&navmesh)
        );
    }
}

#[test]
fn strict_clearance_holds_for_any_pillars_obstacles_and_settings() {
    for mut rng in seeds(30).map(Rng::with_seed) {
        let mut settings = random::settings(&mut rng);
        settings.agent_radius = 0.1 * f32::from(rng.u8(1..12));
        settings.strict_clearance = true;
        let triangles = flat_level::triangles(&mut rng);
        let roofs = triangles.iter().filter(|triangle| triangle.bounds().min.y > 1.0);
        let mut outlines: Vec<Vec<_>> =
            roofs.map(|triangle| triangle.corners.map(flat_level::to_2d).into()).collect();
        let at = random::point(&mut rng, 9.0) + 13.0;
        let wedge = [at, at + Vec3::new(0.3, 0.0, 3.0), at + Vec3::new(2.0, 0.0, 0.7)];
        outlines.push(wedge.map(flat_level::to_2d).into());
        let obstacles = [Obstacle::prism(&wedge, 0.0, 1.0).into()];
        let navmesh = load_all(bake_within(
            &WithVolumes::new(&triangles[..], &obstacles),
            &bounds(&triangles),
            &settings,
        ))
        .unwrap();
        let gap = clearance(&navmesh, &outlines) - f64::from(settings.agent_radius);
        assert!((-1e-3..0.25).contains(&gap), "{gap} more than the radius with {settings:?}");
    }
}
